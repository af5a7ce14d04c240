"""What runs inside a worker process."""

import contextlib
import errno
import gc
import multiprocessing
import os
import signal
import threading
import time
import traceback
from dataclasses import field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.data.records import Record, pack
from workbench.engine.plugins.blame import own_traceback
from workbench.engine.plugins.current import use_registry
from workbench.engine.processes import pipes
from workbench.engine.processes.leftovers import kill_children, remove_files
from workbench.errors import AmbiguityError, WorkbenchError, WorkerError

if TYPE_CHECKING:
    from workbench.api.charts import ChartView
    from workbench.api.context import Progress
    from workbench.engine.plugins.registry import Registry

_SECONDS_BETWEEN_REPORTS = 0.1
# With Python's 700, a sixth of the start-up goes on searching the imports for garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class Failure(Record):
    """An error as text: a plugin's own exception class would import the plugin in the parent."""

    message: str
    details: str = ""
    option: str = ""
    choices: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, AmbiguityError):
            return cls(error.question, option=error.option, choices=error.choices)
        if isinstance(error, MemoryError):
            return cls("There is not enough memory for this.")
        if not isinstance(error, WorkbenchError):
            details = "".join(traceback.format_exception(error))
            return cls(f"Something went wrong: {type(error).__name__}: {error}", details)
        if isinstance(error, WorkerError):
            return cls(str(error), error.details)
        cause = error.__cause__
        return cls(str(error), own_traceback(cause) if cause else "")

    def as_error(self) -> WorkbenchError:
        if self.option:
            return AmbiguityError(self.message, self.option, self.choices)
        return WorkerError(self.message, self.details)


class Host:
    """What a task gets from the process that it runs in."""

    def __init__(self, pipe: Any) -> None:
        self._pipe = pipe
        self._sending = threading.Lock()
        self._next_report = 0.0
        self._unsent_chart: ChartView | None = None
        self.disabled: dict[str, str] = {}
        self.is_watched = False
        self.folder: Path | None = None
        self.arguments: tuple[object, ...] = ()

    @property
    def scratch(self) -> Path:
        """This task's folder. If the task succeeds, it lasts as long as the parent does."""
        assert self.folder is not None
        self.folder.mkdir(exist_ok=True)
        return self.folder

    @cached_property
    def registry(self) -> "Registry":
        from workbench.engine.plugins.registry import Registry

        registry = Registry(self.disabled, lambda name: self.send("loading", [name]))
        self.send("loading", [])
        return registry

    def report(self, progress: "Progress", always: bool = False) -> None:
        """Send a few reports a second. A chart that is held back goes with the next one."""
        chart = self._unsent_chart = progress.chart or self._unsent_chart
        if self.is_watched and (always or time.monotonic() >= self._next_report):
            progress, self._unsent_chart = replace(progress, chart=chart), None
            self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            self.send("progress", pack(progress))

    def send(self, kind: str, content: object) -> None:
        with self._sending:
            pipes.send(self._pipe, (kind, content))


def serve(pipe: Any, scratch: Path | None) -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # The parent decides what Ctrl+C means, and must be outlived if its terminal closes.
    for name in {"SIGINT", "SIGHUP"} & set(signal.Signals.__members__):
        signal.signal(signal.Signals[name], signal.SIG_IGN)
    with contextlib.suppress(OSError):  # a windowed program has no standard streams
        os.dup2(2, 1)  # a plugin's prints must not mix with a command's output
    host = Host(pipe)
    threading.Thread(target=_exit_with_parent, args=(host, scratch), daemon=True).start()
    use_registry(lambda: host.registry)
    while True:
        try:
            task, host.arguments, host.folder, host.disabled, host.is_watched = pipes.receive(pipe)
        except (EOFError, OSError):
            _exit_with_parent(host, scratch)
        try:
            host.send("result", pack(task(host, *host.arguments)))
        except (Exception, SystemExit) as error:
            with contextlib.suppress(OSError):
                host.send("failure", pack(Failure.of(_in_plain_words(error, scratch))))
        host.arguments = ()  # they may hold a table's files open
        gc.collect(1)  # a few objects can hold large arrays


def _in_plain_words(error: BaseException, scratch: Path | None) -> BaseException:
    """Errors about a user's files are worded where they arise, which leaves the working files."""
    if scratch is None or not isinstance(error, OSError):
        return error
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        cause = "its disk is full. Free some space and try again"
    elif scratch.name in str(error) and error.errno:
        cause = os.strerror(error.errno).lower()
    else:
        return error
    return WorkbenchError(
        f"The temporary folder {scratch.parent} cannot be used: {cause}. "
        "Your work is still open, and you can save the project on another disk."
    )


def _exit_with_parent(host: Host, scratch: Path | None) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    try:
        kill_children(os.getpid())
        remove_files(scratch, host.arguments)
    finally:
        os._exit(0)
