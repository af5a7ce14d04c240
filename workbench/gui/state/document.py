"""The open data set, and the changes that can be undone."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from PySide6.QtCore import QObject, Signal

from workbench.api.context import Progress
from workbench.data.columns import Kind, Role
from workbench.engine.sharing.origin import Origin
from workbench.engine.sharing.shared_data import SharedData
from workbench.engine.tasks import file_tasks, recipe_tasks
from workbench.errors import WorkbenchError, WorkerError
from workbench.gui.state.activity import Activity
from workbench.gui.state.jobs import Jobs, Result, Ticket
from workbench.gui.state.logins import Logins
from workbench.gui.state.read_options import changed, ways_out

# "same" reads the open source again, but as other data if it no longer has the open columns.
_Mode: TypeAlias = Literal["other", "again", "same"]
_PASTED_SAMPLE = 100_000
_NO_TABLE = "The clipboard holds no table. Copy a header and at least one row."


class _Change(NamedTuple):
    text: str
    task: Callable[..., SharedData]
    arguments: tuple[object, ...]
    then: Callable[[], None]
    seen: Callable[[SharedData], SharedData]


def _unsaved(path: Path, error: BaseException) -> BaseException:
    """An error that does not name the file, such as a worker's death, must tell its fate."""
    if path.name in str(error):
        return error
    old = f", and the earlier {path.name} is as it was" * path.is_file()
    details = error.details if isinstance(error, WorkerError) else ""
    return WorkerError(f"Nothing was saved{old}. {error}", details)


def _is_same_source(first: str, second: str) -> bool:
    """By name alone: even to look at a file on a share would contact its host."""
    return Path(first).absolute() == Path(second).absolute()


def _columns_read(data: SharedData) -> set[str]:
    """Without those that the user has added, such as clusters."""
    return set(data.origin.roles if data.origin else ())


def _is_same_reading(first: SharedData, second: SharedData) -> bool:
    """Whether an unchanged file has given the same table again, which leaves nothing to undo."""
    one, other = (
        (data.origin and data.origin.stamp, data.reading, data.roles) for data in (first, second)
    )
    return one == other and bool(second.origin and second.origin.is_file)


class Document(QObject):
    """A failed read or change leaves ``data`` as it was."""

    changed = Signal()
    opened = Signal()
    other_data_read = Signal(object)  # it takes the place of the open data only in a new project
    saved = Signal(str)  # news of work that has been kept
    activity_changed = Signal()
    failed = Signal(object, object)  # the error, and what each of the user's ways out would do
    unread = Signal(object, object)  # follows a failed read: its Origin, and retry(**changes)

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.data: SharedData | None = None
        self.activity: Activity | None = None
        self._earlier: list[SharedData] = []
        self._undone: list[SharedData] = []
        self._changes: deque[_Change] = deque()
        self.logins = Logins()
        self._options_in_flight: dict[str, Any] | None = None
        self._saving: Ticket | None = None

    def open(self, source: Path | str, **options: Any) -> None:
        """Read a file or a database. The open one is read again, and keeps its steps."""
        name, origin = self.logins.keep(str(source)), self.data.origin if self.data else None
        if origin is not None and _is_same_source(name, origin.path):
            self._read(name, options, "same")
        else:
            self._read(name, options, "other")

    def paste(self, text: str, is_of_cells: bool) -> None:
        """Read a table in text."""
        lines = text[:_PASTED_SAMPLE].strip().splitlines()
        if len(lines) < 2 and len(text) < _PASTED_SAMPLE:
            self.failed.emit(WorkbenchError(_NO_TABLE), {})
            return
        # Spreadsheets copy with tabs, and a single column of 1,5 must not be split at its commas.
        has_tabs = is_of_cells or all("\t" in line for line in lines[:2])
        options = {"encoding": "utf-8"} | ({"delimiter": "\t"} if has_tabs else {})
        self._interrupt()
        read = partial(self._read, options=options, mode="other")
        self._start("Pasting", read, self._fail, file_tasks.keep_pasted, text)

    def fetch(
        self, text: str, done: Callable[[Result], None], task: Callable[..., Result], path: Path
    ) -> None:
        """Read something that ``done`` will ``replace`` the data with."""
        self._interrupt()
        self._start(text, done, self._fail, task, path)

    def replace(self, data: SharedData | None) -> None:
        self._interrupt()
        self._earlier = []
        self._finish(data)

    def save(
        self,
        path: Path,
        task: Callable[..., list[str]] = file_tasks.save_data,
        content: object = None,
    ) -> None:
        """Save the data, or else ``content`` by ``task(host, content, path)``, giving notes."""

        def tell(notes: list[str]) -> None:
            self.saved.emit(" ".join([f"Saved {path.name}.", *notes]))

        self.write(path, task, content or self.data, tell)

    def write(
        self,
        path: Path,
        task: Callable[..., Result],
        content: object,
        then: Callable[[Result], None],
    ) -> None:
        """Run ``task(host, content, path)``, which no read interrupts."""

        def end() -> None:
            is_shown = self._shows_saving
            self._saving = None
            if is_shown:
                self.activity = None
                self._next_change()
                self.activity_changed.emit()

        def done(result: Result) -> None:
            end()
            then(result)

        def failed(error: BaseException) -> None:
            end()
            self.failed.emit(_unsaved(path, error), {})

        text = f"Saving {path.name}"
        self._saving = self._start(text, done, failed, task, content, path, is_save=True)

    def change_column(self, name: str, kind: Kind | None = None, role: Role | None = None) -> None:
        if kind is not None:
            self.change(f"Changing {name}", recipe_tasks.change_kind, name, kind)
        if role is not None:
            self.change(f"Changing {name}", recipe_tasks.change_roles, {name: role})

    def change(
        self,
        text: str,
        task: Callable[..., SharedData],
        *arguments: object,
        then: Callable[[], None] = lambda: None,
        seen: Callable[[SharedData], SharedData] = lambda data: data,
    ) -> None:
        """Queue ``task(host, seen(data), *arguments)``, which gives the changed data."""
        self._changes.append(_Change(text, task, arguments, then, seen))
        self._next_change()

    def reopen(self, **changes: Any) -> None:
        """Read again with other options, keeping the user's choices. This can be undone."""
        if self.data is not None and (origin := self.data.origin) is not None:
            options = changed(self._options_in_flight or origin.options, changes)
            self._read(origin.path, options, "again")
            self._options_in_flight = options

    @property
    def is_changed(self) -> bool:
        return bool(self._earlier)

    @property
    def tables(self) -> list[SharedData]:
        """The data, and all that Undo and Redo can bring back."""
        return [*self._earlier, self.data, *self._undone] if self.data else []

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier) and self.activity is None

    @property
    def can_redo(self) -> bool:
        return bool(self._undone) and self.activity is None

    def undo(self) -> None:
        if self.can_undo and self.data is not None:
            self._finish(self._earlier.pop(), [*self._undone, self.data])

    def redo(self) -> None:
        if self.can_redo and self.data is not None:
            self._earlier.append(self.data)
            self._finish(self._undone[-1], self._undone[:-1])

    def stop(self) -> None:
        if self.activity is not None:
            self.activity.ticket.stop()
        if self._shows_saving:
            self._saving = None
        self._become_idle()

    @property
    def is_saving(self) -> bool:
        return self._saving is not None

    @property
    def _shows_saving(self) -> bool:
        return bool(self._saving and self.activity and self.activity.ticket is self._saving)

    def _interrupt(self) -> None:
        """Make way for a read. A file that is being saved is finished first."""
        if self.activity is not None and not self._shows_saving:
            self.activity.ticket.stop()
        self._become_idle()

    def _read(self, source: str, options: dict[str, Any], mode: _Mode) -> None:
        self._interrupt()
        before, used = self.data, options
        if before is not None and before.origin is not None and mode != "other":
            tables = None, before.origin.options.get("table"), before.reading.get("table")
            if options.get("table") not in tables:  # one database holds many unrelated tables
                mode = "other"
            elif mode == "same":
                used = changed(before.origin.options, options | {"target": None})
        origin = Origin.of(source, used)

        def done(data: SharedData) -> None:
            self._changes.clear()  # they were meant for the table that is being replaced
            if before is None:
                self._finish(data)
                self.opened.emit()
            elif mode == "other":
                self._become_idle()
                self.other_data_read.emit(data)
            elif mode == "same" and _columns_read(before) - _columns_read(data):
                self._read(source, options, "other")
            else:
                if mode == "again" or self._earlier or not _is_same_reading(before, data):
                    self._earlier.append(before)
                self._finish(data)
                self.opened.emit()

        def retry(**changes: Any) -> None:
            self._read(source, changed(options, changes), mode)

        def report(error: BaseException, parts: list[str]) -> None:
            origin.parts = parts
            self._fail(error, ways_out(error, retry))
            self.unread.emit(origin, retry)

        def failed(error: BaseException) -> None:
            if mode == "same":  # the steps or the import settings no longer fit
                self._read(source, options, "other")
            elif origin.is_file:
                shown = partial(report, error)
                self._start(text, shown, lambda _: shown([]), file_tasks.parts, source)
            else:  # a server that has just refused is not asked again
                report(error, [])

        text, arguments = f"Reading {origin.name}", (self.logins.full(source), used)
        if mode != "other":
            self._start(text, done, failed, file_tasks.read_again, before, *arguments)
        else:
            self._start(text, done, failed, file_tasks.open_data, *arguments)

    def _next_change(self) -> None:
        if self.activity is not None or not self._changes or self.data is None:
            return
        before, change = self.data, self._changes.popleft()

        def done(data: SharedData) -> None:
            self._earlier.append(before)
            self._finish(data)
            change.then()

        given = change.seen(before)
        self._start(change.text, done, self._fail, change.task, given, *change.arguments)

    def _start(
        self,
        text: str,
        done: Callable[[Result], None],
        failed: Callable[[BaseException], None],
        task: Callable[..., Result],
        *arguments: object,
        is_save: bool = False,
    ) -> Ticket:
        def advance(progress: Progress) -> None:
            activity.advance(progress)
            self.activity_changed.emit()

        # What follows a save must wait for it, so both go to one worker.
        keeps_order = is_save or self.is_saving
        worker = self._jobs.viewer if keeps_order else self._jobs.readiest
        ticket = self._jobs.submit(
            worker, task, *arguments, done=done, failed=failed, progress=advance
        )
        self.activity = activity = Activity(ticket, Progress(None, text))
        self.activity_changed.emit()
        return ticket

    def _finish(self, data: SharedData | None, undone: Sequence[SharedData] = ()) -> None:
        self._options_in_flight, self._undone = None, list(undone)
        self.data, self.activity = data, None
        self.changed.emit()
        self._next_change()
        self.activity_changed.emit()

    def _fail(
        self, error: BaseException, actions: dict[str, Callable[[], None]] | None = None
    ) -> None:
        self._become_idle()
        self.failed.emit(error, actions or {})

    def _become_idle(self) -> None:
        self.activity = self._options_in_flight = None
        self._changes.clear()
        self.activity_changed.emit()
