"""The window's work as a project: where it is saved, and whether it has changed since."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.data.records import pack
from workbench.engine.sharing.shared_data import SharedData
from workbench.gui.state.session import Session
from workbench.gui.state.setup import Setup
from workbench.storage.projects import opening, recovery, saving
from workbench.storage.projects.stored import Arrangement, StoredSetup
from workbench.storage.projects.work import Work
from workbench_resources import SAMPLES


def folder_beside(data: SharedData | None, session: Session) -> Path:
    """Where file dialogs start: beside the data, unless that is in a folder of the program's."""
    origin = data.as_read.origin if data else None
    if origin is None or not origin.is_file or not origin.path:
        return Path()
    folder = Path(origin.path).parent
    is_ours = folder.is_relative_to(session.jobs.scratch) or folder == SAMPLES[0].path.parent
    return Path() if is_ours else folder


class Project(QObject):
    """``arranged`` tells how the window looks now. ``filed`` gives a path that has been used."""

    changed = Signal()
    restored = Signal(object)
    filed = Signal(Path)

    def __init__(self, session: Session, arranged: Callable[[], Arrangement]) -> None:
        super().__init__(session)
        self._session, self._arranged = session, arranged
        self.path: Path | None = None
        self._saved: object = None
        self._revision = ""
        self._is_recovered = False
        for signal in (session.runs_changed, session.setup_changed):
            signal.connect(self.changed)

    @property
    def name(self) -> str:
        data = self._session.data
        return self.path.name if self.path else data.name if data else ""

    @property
    def is_unsaved(self) -> bool:
        """A file that has only been opened and looked at is no work to lose."""
        session = self._session
        if session.data is None:
            return False
        if self.path is None:
            return self._is_recovered or bool(session.runs) or session.document.is_changed
        return self._state() != self._saved

    def work(self) -> Work:
        session = self._session
        assert session.data is not None
        setup = StoredSetup(**vars(session.setup))
        return Work(session.data, list(session.runs), setup, self._arranged())

    def save(
        self,
        path: Path,
        then: Callable[[], object] = lambda: None,
        if_changed: Callable[[], object] | None = None,
    ) -> None:
        """If something else has saved this project's file meanwhile, ``if_changed`` is called
        instead. Without that, the file is replaced."""
        state, document = self._state(), self._session.document
        is_own = self.path is not None and path.resolve() == self.path.resolve()
        expected = self._revision if is_own and if_changed else ""

        def done(revision: str | None) -> None:
            if revision is None:
                assert if_changed is not None
                if_changed()
                return
            self.path, self._revision = path.absolute(), revision
            self._saved, self._is_recovered = state, False
            document.saved.emit(f"Saved {path.name}.")
            self.filed.emit(path)
            self.changed.emit()
            then()

        work = replace(self.work(), revision=expected, lost=self._session.files.lost())
        document.write(path, saving.save_project, work, done)

    def start(self, data: SharedData | None) -> None:
        """A new project, with this data or none."""
        self.path, self._is_recovered = None, False
        self._session.start(data)
        if data is not None:
            self._session.document.opened.emit()

    def open(self, path: Path) -> None:
        def done(work: Work) -> None:
            self._take(work, path.absolute())
            self.filed.emit(path)

        self._session.document.fetch(f"Opening {path.name}", done, opening.open_project, path)

    def recover(self, folder: Path, then: Callable[[], None]) -> None:
        def done(work: Work) -> None:
            self._take(work, None)
            then()

        self._session.document.fetch("Restoring the work", done, recovery.recover, folder)

    def _take(self, work: Work, path: Path | None) -> None:
        shown = None if work.arrangement.run is None else work.runs[work.arrangement.run]
        self._session.restore(work.data, work.runs, Setup(**vars(work.setup)), shown)
        self.path, self._saved, self._is_recovered = path, self._state(), path is None
        self._revision = work.revision
        self.restored.emit(work.arrangement)
        self.changed.emit()
        if work.notes:
            self._session.told.emit(" ".join(work.notes))

    def _state(self) -> object:
        """Looking around, even at other techniques, changes nothing."""
        session, data = self._session, self._session.data
        table = data and (data.as_read.files, data.as_read.roles, data.weighting, data.recipe)
        runs = [(run.model_file, run.spec) for run in session.runs]
        choices = vars(session.setup) | {"goal": None, "technique": None}
        return pack((table, runs, choices)).text
