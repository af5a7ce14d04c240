"""Scoring a file in the window."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction

from workbench.engine.sharing.run_result import ModelRef
from workbench.errors import WorkbenchError
from workbench.gui.panels.scoring import ScoringDialog
from workbench.gui.previewing import refuses_preview
from workbench.gui.state.project import folder_beside
from workbench.gui.state.scoring import BUSY, ScoringDraft, why_not_score
from workbench.gui.state.session import Session
from workbench.gui.widgets.basics import tip
from workbench.gui.widgets.files import ask_for_data, ask_to_open

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow


class Scoring:
    """``action`` scores with the run that is shown, and ``saved_action`` with a model file."""

    def __init__(self, session: Session, window: "MainWindow") -> None:
        self._session, self._window = session, window
        self.dialog: ScoringDialog | None = None
        self.action = QAction("Score a &file…", window)
        self.saved_action = QAction("Score with a saved &model…", window)
        self.action.triggered.connect(self._score_with_run)
        self.saved_action.triggered.connect(self._choose_model)
        for signal in (session.run_shown, session.activity_changed):
            signal.connect(self._enable)
        session.cleared.connect(self._close)
        self._enable()

    def open_model(self, path: Path) -> None:
        """Ask for a file to score with a saved model."""
        self._begin(path, f"Choose a file to score with {path.name}", str(path.parent))

    def _score_with_run(self) -> None:
        if (run := self._session.shown) is not None and not refuses_preview(self._window):
            self._begin(run.model, f"Choose a file to score with {run.title}", self._folder())

    def _choose_model(self) -> None:
        formats = {"Models": [".wbm"]}
        if path := ask_to_open(self._window, "Choose a saved model", self._folder(), formats):
            self.open_model(path)

    def _folder(self) -> str:
        return str(folder_beside(self._session.data, self._session))

    def _begin(self, model: ModelRef | Path, title: str, folder: str) -> None:
        session = self._session
        if session.activity is not None:
            session.failed.emit(WorkbenchError(BUSY), {})
            return
        added = session.catalogue.formats if session.catalogue else None
        if (source := ask_for_data(self._window, title, folder, added)) is None:
            return
        draft = ScoringDraft(session, model, source, self._window)
        self.dialog = dialog = ScoringDialog(draft, self._window)
        draft.setParent(dialog)
        dialog.finished.connect(self._forget)
        draft.look()
        dialog.show()

    def _close(self) -> None:
        if self.dialog is not None:
            self.dialog.reject()

    def _forget(self) -> None:
        if self.dialog is not None:
            self.dialog.deleteLater()
        self.dialog = None

    def _enable(self) -> None:
        busy = BUSY if self._session.activity is not None else ""
        for action, obstacle, purpose in (
            (self.action, why_not_score(self._session), "Add this run’s predictions to a file"),
            (self.saved_action, busy, "Add a saved model’s predictions to a file"),
        ):
            action.setEnabled(not obstacle)
            action.setToolTip(tip(obstacle or purpose))
            action.setStatusTip(obstacle)
