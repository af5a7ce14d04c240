"""The history of runs."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.engine.running.describing import settings_of
from workbench.engine.sharing.run_result import RunResult
from workbench.evaluation.comparison.entries import metric_of
from workbench.evaluation.results import Evaluation
from workbench.gui.state.session import Session
from workbench.gui.widgets.basics import column, placeholder
from workbench.gui.widgets.cards import Card, CardList
from workbench.gui.widgets.menus import REMOVE_KEYS


class RunHistory(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.list = CardList("Runs")
        self._empty = placeholder("Every run is kept here, with its score.")
        self.setLayout(column(self._empty, self.list))
        remove = QAction("Remove this run", self.list)
        remove.setShortcuts(REMOVE_KEYS)
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        remove.triggered.connect(session.remove_shown)
        self.list.addAction(remove)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.chosen.connect(session.show)
        for signal in (session.runs_changed, session.run_shown, session.setup_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        runs = self._session.runs
        self._empty.setVisible(not runs)
        self.list.setVisible(bool(runs))
        self.list.fill_lazily(runs[::-1], self._card, self._session.shown)

    def _card(self, run: RunResult) -> Card:
        stale = self._session.staleness(run)
        settings = ", ".join(settings_of(run.spec))
        brief, report = [settings or run.data.name], self._session.report_of(run)
        score = report.score
        if isinstance(report, Evaluation):
            validation = run.spec.validation
            is_one_part = run.spec.edits is not None and validation.method in ("groups", "time")
            test = validation.brief(report.sampling.groups is not None, report.sampling.is_forward)
            test = f"held out by {validation.column}" if is_one_part else test
            brief = [settings, report.target.name, test]
            if metric_of(report) == "auc":
                # Accuracy hides a rare class, and AUC does not show what a decision rule does.
                metric = report.details["f1" if run.spec.decision else "auc"]
                score = f"{metric.title} {metric.text}"
        full = [
            f"{run.title} on {run.data.name}",
            run.report.method,
            settings,
            stale,
            run.unavailable,
        ]
        state = "view only" if run.unavailable else "stale" if stale else ""
        subtitle = " · ".join(filter(None, [state, *brief]))
        tooltip = "\n".join(filter(None, full))
        return Card(run, run.title, subtitle, score, tooltip, bool(stale))
