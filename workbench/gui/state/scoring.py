"""One file on its way to being scored: the preview, the user's choices, and the saving."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.data.columns import counted
from workbench.engine.sharing.origin import Origin
from workbench.engine.sharing.run_result import ModelRef
from workbench.engine.tasks import file_tasks
from workbench.gui.state.activity import Activity
from workbench.gui.state.jobs import Ticket
from workbench.gui.state.read_options import changed
from workbench.gui.state.session import Session
from workbench.storage.scoring import tasks
from workbench.storage.scoring.results import Preview, Scored

BUSY = "Wait for the work in progress, or stop it."


def why_not_score(session: Session) -> str:
    """What stands in the way of scoring with the run that is shown; empty if nothing does."""
    if session.shown is None:
        return "Run a technique first, or choose Run ▸ Score with a saved model."
    if session.shown.unavailable:
        return session.shown.unavailable
    if session.shown.goal == "associate":
        return "Association rules find patterns; they cannot score rows."
    return BUSY if session.activity is not None else ""


class ScoringDraft(QObject):
    """``origin`` holds the reader's options, and ``rename`` the columns that stand in.
    ``is_accepted`` says that the user wants the rows scored in spite of unusable columns."""

    changed = Signal()
    saved = Signal()

    def __init__(
        self, session: Session, model: ModelRef | Path, source: Path, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._session, self.model, self.source = session, model, source
        self.origin = Origin.of(str(source), {})
        self.rename: dict[str, str] = {}
        self.preview: Preview | None = None
        self.is_accepted = False
        self.error: BaseException | None = None
        self._ticket: Ticket | None = None
        session.activity_changed.connect(self.changed)
        jobs = session.jobs
        self._listing = jobs.submit(jobs.viewer, file_tasks.parts, str(source), done=self._list)

    @property
    def activity(self) -> Activity | None:
        """The work in progress, if it is this file's."""
        running = self._session.running
        return running if running is not None and running.ticket is self._ticket else None

    @property
    def _options(self) -> dict[str, Any]:
        return self.origin.options | {"rename": self.rename}

    def why_not_save(self) -> str:
        if self._session.activity is not None:
            return BUSY
        if self.preview is None:
            return "The file has not been read."
        if self.preview.missing:
            return "The model needs the missing columns."
        is_refused = self.preview.counts.unusable and not self.is_accepted
        return "Correct the file, or press Score anyway." if is_refused else ""

    def accept(self) -> None:
        self.is_accepted = True
        self.changed.emit()

    def look(self, **changes: Any) -> None:
        """Read the file, with these options changed."""
        if self._session.activity is None:
            self.origin.options = changed(self.origin.options, changes)
            if changes.keys() - {"decimal", "date_order", "missing"}:
                self.rename = {}  # the columns may be others now
            self.preview, self.is_accepted = None, False
            self._work("Reading", tasks.preview, self._options, done=self._show)

    def use(self, own: str, wanted: str) -> None:
        self.rename = self.rename | {own: wanted}
        self.look()

    def save(self, output: Path, reasons: bool, exact: bool) -> None:
        if self.preview is not None and not self.why_not_save():
            counts = self.preview.counts
            options = self._options | {"reasons": reasons, "exact": exact}
            options["accept"] = [found.column for found in counts.unusable]
            options["mark"] = True if counts.out_of_range else None  # which spares a second pass
            self._work("Scoring", tasks.score, output, options, done=partial(self._tell, output))

    def stop(self) -> None:
        if self.activity is not None:
            self._session.stop()

    def close(self) -> None:
        self._listing.drop()
        self.stop()

    def fail(self, error: BaseException) -> None:
        self.error = error
        self.changed.emit()

    def _work(self, text: str, task: Any, *arguments: object, done: Any) -> None:
        self.error, session = None, self._session
        text = f"{text} {self.source.name}"
        session.work(text, task, self.model, self.source, *arguments, done=done, failed=self.fail)
        self._ticket = session.running.ticket if session.running else None
        self.changed.emit()

    def _list(self, parts: list[str]) -> None:
        self.origin.parts = parts
        self.changed.emit()

    def _show(self, preview: Preview) -> None:
        self.preview = preview
        self.changed.emit()

    def _tell(self, output: Path, scored: Scored) -> None:
        news = f"Saved {counted(scored.rows, 'scored row')} as {output.name}."
        self._session.told.emit(" ".join([news, *scored.notes]))
        self.saved.emit()
