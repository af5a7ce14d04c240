"""The Experiment tab."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QSizePolicy, QWidget

from workbench.api.charts import ChartView
from workbench.api.views import TableView
from workbench.data.columns import counted
from workbench.errors import WorkbenchError
from workbench.evaluation.comparison.criteria import TITLES
from workbench.evaluation.comparison.experiment import Experiment
from workbench.gui.panels.batch import BatchProgress, TableOverChart, TechniqueTicks
from workbench.gui.state.background import Latest
from workbench.gui.state.experiment import ExperimentPlan, Member
from workbench.gui.state.session import Session
from workbench.gui.views.chart.widget import ChartWidget
from workbench.gui.widgets.basics import (
    STRETCH,
    Choice,
    button,
    clear,
    column,
    label,
    panel,
    placeholder,
    row,
    scrolling,
    tip,
    tool_button,
)
from workbench.gui.widgets.copying import copy_rows
from workbench.gui.widgets.files import ask_where_to_save_data
from workbench.gui.widgets.tables import Field, FieldModel, Table
from workbench_resources import SAMPLES

_EMPTY = "Add several data sets and tick techniques, to see which does best across them all."
_REPEATS = {1: "10 folds", 3: "3 × 10 folds", 10: "10 × 10 folds"}
_MOST_NOTES = 2
_Shown = tuple[TableView, str, list[str], ChartView | None]


def _describe(result: Experiment) -> _Shown:
    return result.view(), result.headline, result.notes, result.chart()


class ExperimentPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.plan = plan = ExperimentPlan(session, self)
        self._describer = Latest(self, self._show_failure)
        self.add_button = button("Add files…", self._ask_for_files, "small")
        samples = [(own.path, own.target) for own in SAMPLES if own.target]
        self.samples_button = button("Add samples", lambda: plan.add(samples), "small")
        self.targets: list[Choice] = []
        self._members = column(gap=3)
        self.ticks = TechniqueTicks(3)
        self.rank_by = Choice(lambda metric: plan.choose(metric=metric))
        self.rank_by.offer(dict([(None, "Suit each target"), *TITLES.items()]), None)
        self.folds = Choice(lambda repeats: plan.choose(repeats=repeats))
        self.folds.offer(_REPEATS, 1)
        self.rank_by.setAccessibleName("Rank by")
        self.folds.setAccessibleName("Test by")
        self.run_button = button("Run experiment", plan.run, "primary")
        self.copy_button = button("Copy", self._copy)
        self.save_button = button("Save…", self._save)
        self.progress = BatchProgress(plan.batch, session)
        self.headline = label(style="headline", wrap=True)
        self.notes = label(style="warning", wrap=True)
        self.table = Table()
        self.chart = ChartWidget(ChartView([]))
        self._empty = placeholder(_EMPTY)

        self._list_members()
        files = scrolling(panel(column(self._members, STRETCH), "page"))
        files.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        heading = label("Data sets and targets", "section")
        choosing = row(gap=16)
        choosing.addLayout(
            column(row(heading, STRETCH, self.add_button, self.samples_button), files), 1
        )
        choosing.addLayout(column(label("Techniques", "section"), self.ticks))
        running = row(
            *(label("Metric", "muted"), self.rank_by, label("Test", "muted"), self.folds),
            *(STRETCH, self.copy_button, self.save_button, self.run_button),
        )
        running.setStretch(4, 1)
        for own in (self.rank_by, self.folds):
            own.setFixedWidth(140)
        self._halves = TableOverChart(self.table, self.chart)
        body = column(column(self.headline, self.notes, margin=(10, 0, 10, 0)))
        body.addWidget(self._halves, 1)
        self._body = panel(body)
        box = column(column(choosing, running, self.progress, margin=(10, 8, 10, 2)))
        box.addWidget(self._empty, 1)
        box.addWidget(self._body, 1)
        self.setLayout(box)

        self.chart.failed.connect(lambda error: session.failed.emit(error, {}))
        self.ticks.changed.connect(lambda: plan.choose(ticked=self.ticks.ticked))
        plan.members_changed.connect(self._list_members)
        plan.changed.connect(self._refresh)
        session.activity_changed.connect(self._enable_buttons)

    @property
    def is_current(self) -> bool:
        return not self._describer.is_busy

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _ask_for_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Add data sets")
        self.plan.add((Path(name), None) for name in names)

    def _list_members(self) -> None:
        clear(self._members)
        self.targets = []
        if not self.plan.members:
            self._members.addWidget(label("None yet.", "muted"))
        for name, member in zip(self.plan.names, self.plan.members, strict=True):
            self._members.addWidget(self._line(name, member))

    def _line(self, name: str, member: Member) -> QWidget:
        data, target = member.data, Choice(partial(self.plan.set_target, member))
        title = label(name, "" if data else "warning")
        title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        about = counted(data.n_rows, "row") if data else member.failure
        title.setToolTip(tip(f"{member.path}\n{about}"))
        columns = data.columns.values() if data else ()
        names = [own.name for own in columns if own.kind in ("nominal", "numeric")]
        target.setPlaceholderText("Choose a target" if data else "Cannot be read")
        target.offer({own: own for own in names}, member.target)
        target.setAccessibleName(f"Target of {name}")
        target.setEnabled(data is not None)
        self.targets.append(target)
        remove = tool_button("close", f"Remove {name}", partial(self.plan.remove, member))
        line = row(title, target, remove)
        line.setStretch(0, 1)
        line.setStretch(1, 1)
        return panel(line)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        self.ticks.offer([info for info in self._session.installed if info.goal == "predict"])
        self._enable_buttons()
        if (result := self.plan.result()) is not None:
            self._describer.start(partial(_describe, result), self._show)
        else:
            self._describer.drop()
            self._show_nothing(_EMPTY)

    def _show_nothing(self, text: str) -> None:
        self._empty.setText(text)
        self._empty.show()
        self._body.hide()

    def _show_failure(self, error: BaseException) -> None:
        self._show_nothing(f"These scores cannot be ranked: {error}")

    def _show(self, shown: _Shown) -> None:
        view, headline, notes, chart = shown
        self._empty.hide()
        self._body.show()
        self.headline.setText(headline)
        more = f" Point here for {len(notes) - _MOST_NOTES} more." * (len(notes) > _MOST_NOTES)
        self.notes.setText("\n".join(note[:200] for note in notes[:_MOST_NOTES]) + more)
        self.notes.setToolTip(tip("\n".join(notes)))
        self.notes.setVisible(bool(notes))
        fields = [replace(Field.of(own), keys=None) for own in view.columns]
        lines = np.arange(len(view.columns[0].values))
        self.table.present(FieldModel(fields, lines, view.highlight))
        self.chart.setVisible(chart is not None)
        self.chart.replace_view(chart or ChartView([]))
        self._halves.fit()

    def _enable_buttons(self) -> None:
        if not self.isVisible():
            return
        busy = "Wait for the work in progress, or stop it." * (self._session.activity is not None)
        empty = "" if self.plan.members and self.plan.techniques else "There is no table yet."
        reasons = {
            self.add_button: busy,
            self.samples_button: busy,
            self.run_button: self.plan.why_not_run(),
            self.copy_button: empty,
            self.save_button: busy or empty,
        }
        for own, text in reasons.items():
            own.setEnabled(not text)
            own.setToolTip(tip(text))

    def _copy(self) -> None:
        if (source := self.table.source) is not None:
            copy_rows(self.table, source.fields, source.items)

    def _save(self) -> None:
        try:
            if (path := ask_where_to_save_data(self, Path("experiment.csv"))) is not None:
                self.plan.save(path)
        except WorkbenchError as error:
            self._session.failed.emit(error, {})
