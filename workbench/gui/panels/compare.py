"""The Compare tab."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QFontMetrics, QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.api.charts import ChartView
from workbench.api.views import TableView
from workbench.data.columns import counted
from workbench.engine.sharing.run_result import RunResult
from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.comparison.leaderboard import BASELINE, Leaderboard
from workbench.evaluation.curves import CURVES, REGRESSION_CURVES, curve_chart
from workbench.gui.panels.batch import BatchProgress, TableOverChart, TechniqueTicks
from workbench.gui.panels.ranking_bar import RankingBar
from workbench.gui.state.background import Latest
from workbench.gui.state.comparison import Comparison
from workbench.gui.state.session import Session
from workbench.gui.views.chart.widget import ChartWidget
from workbench.gui.widgets.basics import (
    Choice,
    button,
    column,
    label,
    panel,
    placeholder,
    row,
    tip,
    tool_button,
)
from workbench.gui.widgets.tables import Field, FieldModel, Index, Table

_EMPTY = "Tick some techniques and run them, or press Try all. They are ranked on the same folds."
_MOST_CURVES = 6
_CELL_PADDING = 20


class _Ranking(NamedTuple):
    runs: list[RunResult]
    board: Leaderboard
    view: TableView
    headline: str


def _rank(runs: list[RunResult], board: Leaderboard, against: str | None) -> _Ranking:
    if position := [own.position for own in board.standings if own.name == against]:
        board = replace(board, against=position[0])
    return _Ranking(runs, board, board.view(), board.headline)


class _Standings(FieldModel):
    """A ranking in which only the lines of runs can be selected."""

    def __init__(self, fields: list[Field], is_run: list[bool]) -> None:
        super().__init__(fields, np.arange(len(is_run)), highlight=-1)
        self._is_run = is_run

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_run = index.isValid() and self._is_run[index.row()]
        return super().flags(index) if is_run else Qt.ItemFlag.ItemIsEnabled


class ComparePage(QWidget):
    """The ranking. Its highlighted line is the session's current run, and no other."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.state = state = Comparison(session, self)
        self.ranking: _Ranking | None = None
        self._ranker = Latest(self, self._show_failure)
        self._plotter = Latest(self, self._show_no_chart)
        self._curve = ""
        self.ticks = TechniqueTicks(4)
        self.run_button = button("Run ticked", lambda: state.run(self.ticks.ticked))
        self.all_button = button("Try all", lambda: state.run(self.ticks.boxes), "primary")
        self.progress = BatchProgress(state.batch, session)
        self.headline = label(style="headline", wrap=True)
        self.bar = RankingBar()
        self.note = label(style="muted", wrap=True)
        self.table = Table()
        self._method = label(style="muted", wrap=True)
        self.open_button = button("Open result", self._open_chosen, "small")
        self.again_button = button("", lambda: state.run_again(self._outdated()), "small")
        self.curves = Choice(self._choose_curve)
        self.curves.setAccessibleName("Curve")
        self.curves.setFixedWidth(200)
        self.chart = ChartWidget(ChartView([]))
        self._empty = placeholder(_EMPTY)

        enlarge = tool_button("dock-top", "Show or hide the table", self._toggle_table)
        buttons = self.again_button, self.open_button, enlarge
        tools = row(self.curves, self._method, *buttons, margin=(10, 4, 4, 0))
        tools.setStretch(1, 1)
        self._halves = TableOverChart(self.table, panel(column(tools, self.chart, gap=0)))
        body = column(column(self.headline, self.bar, self.note, margin=(10, 0, 10, 0)))
        body.addWidget(self._halves, 1)
        self._body = panel(body)
        choosing = row(self.ticks, column(self.all_button, self.run_button, gap=3))
        choosing.setStretch(0, 1)
        box = column(column(choosing, self.progress, margin=(10, 8, 10, 2)))
        box.addWidget(self._empty, 1)
        box.addWidget(self._body, 1)
        self.setLayout(box)

        self.table.doubleClicked.connect(self._open_line)
        self.table.chosen.connect(self._choose_line)
        self.table.clicked.connect(lambda index: self._choose_line(index.row()))
        session.run_shown.connect(self._follow_current)
        state.batch.changed.connect(self._follow_batch)
        self.chart.failed.connect(lambda error: session.failed.emit(error, {}))
        for signal in (state.changed, self.bar.changed):
            signal.connect(self._refresh)
        for signal in (self.ticks.changed, session.activity_changed):
            signal.connect(self._enable_buttons)

    @property
    def is_current(self) -> bool:
        return not (self._ranker.is_busy or self._plotter.is_busy)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        self.ticks.offer(self.state.techniques)
        self._enable_buttons()
        if (board := self.state.board()) is None:
            self._ranker.drop()
            failures = [f"{own.title}: {own.failure}" for own in self.state.failures]
            self._show_nothing("\n".join(failures) or _EMPTY)
            return
        if self.ranking is None:
            self._show_nothing("")
        else:
            self._announce(self.ranking)  # it stays in view while the next one is worked out
        board = self.bar.applied_to(board)
        self._ranker.start(
            partial(_rank, self.state.runs, board, self.bar.reference), self._show_ranking
        )

    def _show_nothing(self, text: str) -> None:
        self.ranking = None
        self._empty.setText(text)
        self._empty.show()
        self._body.hide()

    def _show_failure(self, error: BaseException) -> None:
        self._show_nothing(f"These runs cannot be ranked: {error}")

    def _show_ranking(self, ranking: _Ranking) -> None:
        self.ranking, view = ranking, ranking.view
        self._empty.hide()
        self._body.show()
        self._announce(ranking)
        self._method.setText(ranking.board.method)
        self.note.setText(ranking.board.note)
        self.note.setVisible(bool(ranking.board.note))
        self.bar.offer_references([own.name for own in ranking.board.standings])
        fields = [replace(Field.of(own), keys=None) for own in view.columns]
        runs = [self._run_at(line) for line in range(len(view.columns[0].values))]
        self.table.present(_Standings(fields, [run is not None for run in runs]))
        self.table.wrap(view.wrapped, 90)
        self._halves.fit()
        if self.state.awaits_leader and self.state.batch.current is None:
            leader = next(filter(None, runs), None)
            if leader is not None and not self.state.why_not_current(leader):
                self.state.choose(leader)
        self._highlight_current()
        self._enable_buttons()
        self._plot()

    def _announce(self, ranking: _Ranking) -> None:
        basis = ranking.runs[ranking.board.basis or 0]
        self.headline.setText(self.state.why_not_current(basis) or ranking.headline)

    def _make_room_for_bold(self, view: TableView, line: int) -> None:
        font = self.table.font()
        font.setBold(True)
        for at, own in enumerate(view.columns):
            if at not in view.wrapped:
                needed = QFontMetrics(font).horizontalAdvance(own.text(line) or "") + _CELL_PADDING
                self.table.setColumnWidth(at, max(self.table.columnWidth(at), needed))

    def _toggle_table(self) -> None:
        self.table.setVisible(self.table.isHidden())
        self._halves.fit()

    def _choose_curve(self, kind: str) -> None:
        self._curve = kind
        self._plot()

    def _follow_batch(self) -> None:
        if self.state.batch.current is None:
            self._refresh()

    def _choose_line(self, line: int) -> None:
        if (run := self._run_at(line)) is not None:
            self.state.choose(run)

    def _highlight_current(self) -> None:
        if self.ranking is None or (standings := self.table.source) is None:
            return
        current, lines = self._chosen_run, range(len(standings.items))
        line = next((line for line in lines if current and self._run_at(line) is current), -1)
        standings.highlight = line
        with QSignalBlocker(self.table):  # this is no choice of the user's
            if line < 0:
                self.table.clearSelection()
            else:
                self.table.selectRow(line)
                self._make_room_for_bold(self.ranking.view, line)
        self.table.viewport().update()

    def _follow_current(self) -> None:
        if not self.isVisible():
            return
        self._highlight_current()
        self._enable_buttons()
        if self.ranking and len(self.ranking.board.standings) > _MOST_CURVES + 1:
            self._plot()

    def _plot(self) -> None:
        """The best few runs, and the selected one."""
        if self.ranking is None:
            return
        runs = [own for own in self.ranking.board.standings if own.position != BASELINE]
        chosen, results = self._chosen_run, self.ranking.runs
        drawn = runs[:_MOST_CURVES]
        drawn += [own for own in runs[_MOST_CURVES:] if results[own.position] is chosen]
        kinds = CURVES if isinstance(runs[0].evaluation, ClassEvaluation) else REGRESSION_CURVES
        kind = self._curve if self._curve in kinds else next(iter(kinds))
        self.curves.offer(dict(kinds), kind)
        evaluations, names = [own.evaluation for own in drawn], [own.name for own in drawn]
        self._plotter.start(partial(curve_chart, kind, evaluations, names), self._show_chart)

    def _show_chart(self, chart: ChartView) -> None:
        self.curves.setToolTip(tip(chart.caption))
        self.chart.replace_view(replace(chart, caption=""))

    def _show_no_chart(self, error: BaseException) -> None:
        self.chart.replace_view(ChartView([], caption=f"This chart cannot be drawn: {error}"))

    def _run_at(self, line: int) -> RunResult | None:
        """None for the baseline and for failures."""
        if self.ranking is None or self.ranking.view.items is None or line < 0:
            return None
        position, runs = int(self.ranking.view.items[line]), self.ranking.runs
        return runs[position] if 0 <= position < len(runs) else None

    @property
    def _chosen_run(self) -> RunResult | None:
        shown = self._session.shown
        return shown if self.ranking and shown in self.ranking.runs else None

    def _open_line(self, index: QModelIndex) -> None:
        if self._run_at(index.row()) is not None:
            self._open_chosen()

    def _open_chosen(self) -> None:
        if self._chosen_run in self.state.runs:
            self._session.show(self._chosen_run)

    def _outdated(self) -> list[RunResult]:
        """The runs that are listed apart; all of them if even the ranked folds are old."""
        if self.ranking is None:
            return []
        runs, board = self.ranking.runs, self.ranking.board
        if not self.state.has_todays_folds(runs[board.basis or 0]):
            return runs
        return [runs[position] for position in board.apart]

    def _enable_buttons(self) -> None:
        if not self.isVisible():
            return
        reason = self._session.why_not_test()
        n_again = len(self.state.repeats_of(self._outdated()))
        reasons = {
            self.all_button: reason,
            self.run_button: reason or ("" if self.ticks.ticked else "Tick some techniques."),
            self.again_button: reason,
            self.open_button: "" if self._chosen_run else "Select a run in the table.",
        }
        for own, text in reasons.items():
            own.setEnabled(not text)
            own.setToolTip(tip(text))
        self.again_button.setText(f"Repeat {counted(n_again, 'run')} on the current folds")
        self.again_button.setVisible(bool(n_again))
