"""The Results tab: a sentence, the model's views beside its evaluation, and selected rows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSplitter, QStackedWidget, QWidget

from workbench.data.arrays import Ints
from workbench.data.columns import format_number
from workbench.engine.tasks import RunResult
from workbench.gui.panels.data import SelectedRows
from workbench.gui.panels.evaluation import EvaluationPanel
from workbench.gui.panels.model_tabs import ModelTabs
from workbench.gui.state.session import Session
from workbench.gui.widgets.basics import clear, column, label, panel, placeholder, tool_button
from workbench.gui.widgets.notice import Notice

_EVALUATION_WIDTH = 300
_WIDTH_PER_CLASS = 38


class ResultsPage(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._run: RunResult | None = None
        self._evaluated_for: object = None
        self.tabs: ModelTabs | None = None
        self.evaluation: EvaluationPanel | None = None
        self.headline = label(style="headline", wrap=True)
        self._about = label(style="muted", wrap=True)
        self._warnings = column(gap=4)
        self.stale = Notice("", actions={"Run again": self._run_again})
        self.rows = SelectedRows()

        self._model_box = column()
        self._side = QScrollArea(widgetResizable=True)
        self._side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._side.setMinimumWidth(_EVALUATION_WIDTH)
        self._across = _splitter(Qt.Orientation.Horizontal, panel(self._model_box), self._side)
        self._down = _splitter(Qt.Orientation.Vertical, self._across, self.rows)
        self._down.setSizes([1000, 170])
        heading = (self.headline, self._about, self._warnings, self.stale)
        box = column(panel(column(*heading, margin=(12, 10, 12, 8), gap=4), "heading"), gap=0)
        box.addWidget(self._down, 1)
        self.addWidget(placeholder("Choose a technique and press Run. Its result appears here."))
        self.addWidget(panel(box))
        session.run_shown.connect(self._show_run)
        session.setup_changed.connect(self._refresh)

    def _show_run(self) -> None:
        run = self._session.shown
        if run is self._run:
            return
        if self.tabs is not None:
            self.tabs.abandon()
        clear(self._model_box)
        self.rows.hide()
        self._run, self.tabs, self._evaluated_for = run, None, None
        self.setCurrentIndex(int(run is not None))
        if run is None:
            return
        self._about.setText(_about(run))
        self._refresh()
        self.tabs = ModelTabs(run, self._session.jobs)
        widen = tool_button("dock-right", "Show or hide the evaluation", self._toggle_evaluation)
        self.tabs.setCornerWidget(widen)
        self.tabs.selection_made.connect(self.rows.await_rows)
        target = run.evaluation.target.name
        self.tabs.rows_found.connect(lambda rows: self.rows.present(run.data, rows, target))
        self.tabs.failed.connect(lambda error: self._session.failed.emit(error, {}))
        self._model_box.addWidget(self.tabs)
        self.tabs.currentChanged.connect(lambda tab: self._side.setHidden(run.tabs[tab].wide))
        self._side.show()
        extra = _WIDTH_PER_CLASS * max(0, len(run.evaluation.target.values) - 3)
        width = min(_EVALUATION_WIDTH + extra, max(_EVALUATION_WIDTH, self.width() * 11 // 20))
        self._across.setSizes([self.width() - width, width])

    def _refresh(self) -> None:
        if self._run is None:
            return
        staleness = self._session.staleness(self._run)
        self.stale.message.setText(staleness)
        self.stale.setVisible(bool(staleness))
        evaluation = self._session.evaluation_of(self._run)
        if self._evaluated_for == (evaluated_for := [getattr(evaluation, "positive", None)]):
            return
        self._evaluated_for = evaluated_for
        self.headline.setText(evaluation.headline)
        clear(self._warnings)
        if evaluation.warnings:
            self._warnings.addWidget(Notice(" ".join(evaluation.warnings), "warning"))
        self.evaluation = EvaluationPanel(evaluation)
        self.evaluation.rows_chosen.connect(self._list_tested_rows)
        self._side.setWidget(self.evaluation)

    def _list_tested_rows(self, rows: Ints, description: str) -> None:
        assert self._run is not None and self.tabs is not None
        self.tabs.forget_selection()
        self.rows.await_rows(description)
        self.rows.present(self._run.tested, rows, self._run.evaluation.target.name)

    def _toggle_evaluation(self) -> None:
        self._side.setVisible(self._side.isHidden())

    def _run_again(self) -> None:
        assert self._run is not None
        self._session.choose(technique=self._run.spec.technique)
        self._session.run()


def _splitter(orientation: Qt.Orientation, main: QWidget, side: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    splitter.addWidget(main)
    splitter.addWidget(side)
    splitter.setStretchFactor(0, 1)
    return splitter


def _about(run: RunResult) -> str:
    sizes = (
        f"{name.replace('_', ' ')} {format_number(value, 4)}"
        for name, value in run.summary.items()
        if isinstance(value, int | float) and not isinstance(value, bool)
    )
    return " · ".join([f"{run.title} on {run.data.name}", *sizes, f"{run.seconds:.2f} s"])
