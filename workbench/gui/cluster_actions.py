"""Choosing a cluster, and scoring a folder of files with or without one."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QMenu, QWidget

from workbench.engine.processes import cluster
from workbench.engine.sharing.run_result import ModelRef
from workbench.errors import WorkbenchError
from workbench.gui.state.preferences import Preferences
from workbench.gui.state.scoring import BUSY, why_not_score
from workbench.gui.state.session import Session
from workbench.gui.widgets.basics import STRETCH, add_field, button, column, form, label, row
from workbench.gui.widgets.menus import add_action
from workbench.storage.scoring import tasks
from workbench.storage.scoring.results import Scored, Unusable, reasons_text

_ABOUT = (
    "A Dask cluster can do the fits of tests, comparisons, tuning and experiments, and score "
    "folders. It gets your data and can run code on this computer, so use only one that you trust."
)


class ClusterDialog(QDialog):
    def __init__(self, session: Session, preferences: Preferences, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._preferences = session, preferences
        self.setWindowTitle("Use a cluster")
        self.setMinimumWidth(480)
        self.address = QLineEdit(preferences.scheduler, placeholderText="tcp://host:8786")
        self._failure = label(style="warning", wrap=True)
        self._connect = button("Connect", self._try, "primary")
        self._connect.setDefault(True)
        fields = form()
        add_field(fields, "Scheduler", self.address, "The address that dask scheduler prints.")
        buttons = row(button("This computer only", self._leave), STRETCH, self._connect)
        about = label(_ABOUT, "muted", wrap=True)
        self.setLayout(column(about, fields, self._failure, buttons, margin=14, gap=10))
        session.activity_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self._connect.setEnabled(self._session.activity is None)

    def _try(self) -> None:
        address = self.address.text().strip()

        def done(description: str) -> None:
            self._preferences.scheduler = address
            self._session.use_scheduler(address)
            self._session.told.emit(description)
            self.accept()

        def failed(error: BaseException) -> None:
            self._failure.setText(str(error))

        self._failure.clear()
        self._session.work("Connecting", cluster.describe, address, done=done, failed=failed)

    def _leave(self) -> None:
        self._session.use_scheduler(None)
        self.accept()


class ClusterActions:
    def __init__(
        self, menu: QMenu, session: Session, preferences: Preferences, window: QWidget
    ) -> None:
        self._session, self._preferences, self._window = session, preferences, window
        self.dialog: ClusterDialog | None = None
        self.score = add_action(menu, "Score a f&older of Parquet files…", self._score_folder)
        menu.addSeparator()
        self.choose = add_action(menu, "Use a &cluster…", self._choose)
        for signal in (session.run_shown, session.activity_changed):
            signal.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.score.setEnabled(not why_not_score(self._session))

    def _choose(self) -> None:
        self.dialog = self.dialog or ClusterDialog(self._session, self._preferences, self._window)
        self.dialog.show()

    def _score_folder(self) -> None:
        run, start = self._session.shown, str(self._preferences.folder)
        source = QFileDialog.getExistingDirectory(self._window, "The folder to score", start)
        output = source and QFileDialog.getExistingDirectory(
            self._window, "An empty folder for the scored files", str(Path(source).parent)
        )
        if output and run is not None:
            self._score(run.model, source, output, accept=False)

    def _score(self, model: ModelRef, source: str, output: str, accept: bool) -> None:
        session = self._session

        def done(outcome: Scored | list[Unusable]) -> None:
            if isinstance(outcome, Scored):
                session.told.emit(f"{outcome} Saved in {output}.")
            else:
                anyway = {"Score anyway": partial(self._score, model, source, output, True)}
                session.failed.emit(WorkbenchError(reasons_text(outcome)), anyway)

        if session.running is not None:
            session.failed.emit(WorkbenchError(BUSY), {})
            return
        arguments = model, source, output, session.scheduler, accept
        session.work("Scoring the folder", tasks.score_folder, *arguments, done=done)
