"""The Results tab: a sentence, the model's views beside its evaluation, and selected rows."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QScrollArea, QSplitter, QStackedWidget, QWidget

from workbench.api.technique import Selection
from workbench.data.arrays import Ints
from workbench.data.columns import counted, format_count, format_number
from workbench.engine.running.describing import size_of
from workbench.engine.sharing.run_result import RunResult
from workbench.engine.sharing.shared_data import SharedData
from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.clusters import ClusterReport
from workbench.evaluation.report import Report
from workbench.evaluation.results import Evaluation
from workbench.gui.panels.clusters import ClusterPanel
from workbench.gui.panels.data import SelectedRows
from workbench.gui.panels.evaluation import ClassPanel, RegressionPanel
from workbench.gui.panels.live import LiveChart
from workbench.gui.panels.model_tabs import ModelTabs
from workbench.gui.panels.report import ReportPanel
from workbench.gui.panels.tree_editor import TreeEditor
from workbench.gui.state.remedies import is_balanced, is_constant, remedies, remove_rule
from workbench.gui.state.session import Session
from workbench.gui.widgets.basics import (
    clear,
    column,
    label,
    paint_later,
    panel,
    placeholder,
    tip,
    tool_button,
)
from workbench.gui.widgets.notice import Notice

_EVALUATION_WIDTH = 300
_AROUND_NAMES, _WIDEST_NAME = 96, 66
_REGRESSION_WIDTH = 275
_ABBREVIATIONS = {"sse": "SSE", "oob": "out-of-bag", "rmse": "RMSE"}
_BALANCED = "It learnt from balanced classes."
_AS_SAVED = "The run is shown as it was saved, and stays in the project."


class ResultsPage(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._run: RunResult | None = None
        self._evaluated_for: object = None
        self._warned_for: object = None
        self._side_is_outdated = False
        self.tabs: ModelTabs | None = None
        self.editor: TreeEditor | None = None
        self.evaluation: ReportPanel | None = None
        self.headline = label(style="headline", wrap=True)
        self._about = label(style="muted", wrap=True)
        self._warnings = column(gap=4)
        self.stale = Notice("", actions={"Run again": self._run_again})
        self.rows = SelectedRows()

        self._model_box = column()
        self._side = QScrollArea(widgetResizable=True)
        self._side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._across = _splitter(Qt.Orientation.Horizontal, panel(self._model_box), self._side)
        self._down = _splitter(Qt.Orientation.Vertical, self._across, self.rows)
        self._down.setSizes([1000, 170])
        heading = (self.headline, self._about, self._warnings, self.stale)
        self._heading = panel(column(*heading, margin=(12, 10, 12, 8), gap=4), "heading")
        box = column(self._heading, gap=0)
        box.addWidget(self._down, 1)
        self.addWidget(placeholder("Choose a technique and press Run. Its result appears here."))
        self.addWidget(panel(box))
        self.rows.table.chosen.connect(lambda row: self.follow_row(self.rows.source, row))
        self.live = LiveChart()
        self.addWidget(self.live)
        # The side panel gets a turn of the event loop to itself, and so does painting.
        self._panel_due = QTimer(self, singleShot=True, interval=1)
        self._panel_due.timeout.connect(self._fill_side)
        session.activity_changed.connect(self._follow_progress)
        session.activity_changed.connect(self._allow_actions)
        session.run_shown.connect(self._show_run)
        session.setup_changed.connect(self._refresh)

    @property
    def is_complete(self) -> bool:
        return self.updatesEnabled() and not self._panel_due.isActive()

    def showEvent(self, event: QShowEvent) -> None:
        if self._side_is_outdated:
            self.setUpdatesEnabled(False)
            self._panel_due.start()

    def _show_run(self) -> None:
        run = self._session.shown
        if run is self._run:
            return
        if self.tabs is not None:
            self.tabs.abandon()
        self.editor = self.evaluation = None
        self.setUpdatesEnabled(False)
        self._panel_due.start()
        clear(self._model_box)
        self.rows.hide()
        self._run, self.tabs, self._evaluated_for, self._warned_for = run, None, None, None
        self.setCurrentIndex(int(run is not None))
        if run is None:
            return
        self._about.setText(_about(run))
        self._about.setToolTip(tip(_particulars(run)))
        self.tabs = ModelTabs(run, self._session.jobs)
        self._refresh()
        self.tabs.selection_made.connect(self.rows.await_rows)
        self.tabs.selection_found.connect(lambda found: self._present_rows(run.viewed, found))
        self.tabs.failed.connect(lambda error: self._session.failed.emit(error, {}))
        editable = replace(run, edit_kinds=[]) if run.unavailable else run
        self.editor = TreeEditor(self._session, editable, self.tabs)
        self._model_box.addWidget(self.tabs, 1)
        self._model_box.addWidget(self.editor)
        self._side.setVisible(has_side := isinstance(run.report, ClusterReport | Evaluation))
        if has_side:
            widen = tool_button("dock-right", "Show or hide the side panel", self._toggle_side)
            self.tabs.setCornerWidget(widen)
            self.tabs.currentChanged.connect(lambda tab: self._side.setHidden(run.tabs[tab].wide))
            width = self._side_width(run)
            self._side.setMinimumWidth(min(width, _EVALUATION_WIDTH))
            self._across.setSizes([self.width() - width, width])

    def _side_width(self, run: RunResult) -> int:
        """Room for the confusion matrix with its names, while the model keeps nearly half."""
        if not isinstance(report := run.report, ClassEvaluation):
            return _REGRESSION_WIDTH if run.task == "regression" else _EVALUATION_WIDTH
        measure, labels = self.fontMetrics().horizontalAdvance, report.target.labels
        cell = max(measure(format_count(report.matrix.sum())), measure("00")) + 16
        names = min(max(map(measure, labels)), _WIDEST_NAME) + _AROUND_NAMES
        wanted = names + cell * len(labels) + max(cell, measure("Total") + 16)
        return max(_EVALUATION_WIDTH, min(wanted, self.width() * 11 // 20))

    def _refresh(self) -> None:
        if (run := self._run) is None:
            return
        staleness = self._session.staleness(run)
        self.stale.message.setText(staleness)
        self.stale.setVisible(bool(staleness) and not run.unavailable)
        report = self._session.report_of(run)
        self._warn(run, report)
        if self._evaluated_for == (evaluated_for := [getattr(report, "positive", None)]):
            return
        self._evaluated_for = evaluated_for
        if isinstance(report, ClassEvaluation) and self.tabs is not None:
            self.tabs.follow_positive(report.positive_index)
        self.headline.setMinimumHeight(0)
        self.headline.setText(report.headline)
        self._panel_due.start()

    def _fill_side(self) -> None:
        paint_later(self)
        self._side_is_outdated = not self.isVisible()
        run = None if self._side_is_outdated else self._run
        self.evaluation = self._panel_for(run, self._session.report_of(run)) if run else None
        if self.evaluation is not None:
            self.evaluation.rows_chosen.connect(self._list_reported_rows)
        self._side.setWidget(self.evaluation or QWidget())
        self._allow_actions()

    def _warn(self, run: RunResult, report: Report) -> None:
        warnings, fixes = report.warnings, remedies(self._session, run, report)
        if self._warned_for == (warned_for := [warnings, list(fixes)]):
            return
        self._warned_for = warned_for
        clear(self._warnings)
        if run.unavailable:
            self._warnings.addWidget(Notice(f"{run.unavailable} {_AS_SAVED}"))
            fixes = {}
        if warnings:
            self._warnings.addWidget(Notice(" ".join(warnings), "warning", fixes))
        for advice in run.advice:
            fix = partial(self._session.run_again, run, advice.params)
            actions = (
                {advice.action or "Try it": fix} if advice.params and not run.unavailable else {}
            )
            self._warnings.addWidget(Notice(advice.text, "warning", actions))

    def _preview_headline(self, text: str) -> None:
        # A sentence that loses a line must not move the slider from under the pointer.
        self.headline.setMinimumHeight(self.headline.height())
        self.headline.setText(text)

    def _allow_actions(self) -> None:
        for own in self._heading.findChildren(QPushButton):
            own.setEnabled(self._session.activity is None)
        if isinstance(self.evaluation, ClassPanel):
            is_usable = self._run is not None and not self._run.unavailable
            self.evaluation.decision.allow_applying(is_usable and self._session.running is None)

    def _panel_for(self, run: RunResult, report: Report) -> ReportPanel | None:
        if isinstance(report, ClusterReport):
            clusters = ClusterPanel(report)
            clusters.column_wanted.connect(partial(self._session.add_clusters, run))
            return clusters
        if isinstance(report, ClassEvaluation):
            classes = ClassPanel(report, run.spec.decision, is_constant(run))
            classes.headline_changed.connect(self._preview_headline)
            classes.decision.apply_wanted.connect(partial(self._session.apply_decision, run))
            # Queued, because showing another run deletes the button that asked for it.
            removal = partial(remove_rule, self._session, run)
            classes.decision.removal_wanted.connect(lambda: QTimer.singleShot(0, self, removal))
            return classes
        return RegressionPanel(report) if isinstance(report, Evaluation) else None

    def _list_reported_rows(self, rows: Ints, description: str) -> None:
        assert self._run is not None and self.tabs is not None
        self.tabs.forget_selection()
        self.rows.await_rows(description)
        self._present_rows(self._run.tested, Selection(rows))

    def _present_rows(self, data: SharedData, found: Selection) -> None:
        assert self._run is not None
        target = self._run.data.target if self._run.goal == "predict" else None
        noun = (
            "row"
            if data.files[0] in (self._run.data.files[0], self._run.tested.files[0])
            else "basket"
        )
        self.rows.present(data, found, target.name if target else None, noun)

    def follow_row(self, table: SharedData | None, row: int) -> None:
        """Tell the views of a row that was clicked, if it is one of the run's own."""
        if (
            self._run
            and self.tabs is not None
            and table
            and table.files[0] == self._run.data.files[0]
        ):
            self.tabs.follow_row(row)

    def _toggle_side(self) -> None:
        self._side.setVisible(self._side.isHidden())

    def _run_again(self) -> None:
        assert self._run is not None
        self._session.run_again(self._run)

    def _follow_progress(self) -> None:
        """While a running technique sends a chart, that takes the last result's place."""
        running = self._session.running
        if running is not None and self.tabs is not None:
            self.tabs.stop_slow_views()
        self.live.follow(running.chart if running else None)
        self.setCurrentIndex(2 if self.live.chart else int(self._run is not None))


def _splitter(orientation: Qt.Orientation, main: QWidget, side: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    splitter.addWidget(main)
    splitter.addWidget(side)
    splitter.setStretchFactor(0, 1)
    return splitter


def _about(run: RunResult) -> str:
    clusters = run.summary.get("sizes") if run.goal == "cluster" else None
    size = counted(len(clusters), "cluster") if isinstance(clusters, list) else size_of(run.summary)
    for name, title in (("sse", "SSE"), ("fitness", "fitness")):
        if isinstance(value := run.summary.get(name), float):
            size += f", {title} {format_number(value, 5)}"
    work = "built and tested" if run.goal == "predict" else "found"
    took = f"{work} in {run.seconds:,.2f} s"
    about = f"{run.title} on {run.data.name}: {', '.join(filter(None, [size.lstrip(', '), took]))}."
    if run.task == "classification" and is_balanced(run):
        return f"{about} {_BALANCED}"
    # Association has no side panel for its notes.
    return "\n".join([about, " ".join(run.report.notes)]) if run.goal == "associate" else about


def _particulars(run: RunResult) -> str:
    """Every number in the model's summary, one to a line."""
    lines = []
    for name, value in run.summary.items():
        if isinstance(value, int | float) and not isinstance(value, bool):
            title = " ".join(_ABBREVIATIONS.get(word, word) for word in name.split("_"))
            figure = f"{value:,}" if isinstance(value, int) else format_number(value, 4)
            lines.append(f"{title[:1].upper()}{title[1:]}: {figure}")
    return "\n".join(lines)
