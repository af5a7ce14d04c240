"""The window's two workers, with their answers delivered on the window's thread."""

import atexit
import shutil
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from workbench.engine.processes.worker import Job, Worker, load_plugins
from workbench.gui.state.scratch import lock_of, remove_abandoned, scratch_prefix

if TYPE_CHECKING:  # the workers start before the window has imported the API
    from workbench.api.context import Progress

Result = TypeVar("Result")


@dataclass(eq=False)
class Ticket:
    """A job that has been handed in. Once it is stopped or dropped, no callback is made."""

    worker: Worker
    job: Job[Any] | None = None
    is_wanted: bool = True

    def stop(self) -> None:
        """Give the job up, killing its process if it has started."""
        self.is_wanted = False
        if self.job is not None:
            self.worker.stop(self.job)

    def drop(self) -> None:
        """Give the job up, but let it end by itself if it has started."""
        self.is_wanted = False
        if self.job is not None:
            self.job.future.cancel()


class Jobs(QObject):
    """``runner`` fits. ``viewer`` reads files and renders, so that neither waits for a long run.

    ``ready`` sees each result first, on the worker's own thread. ``prepare`` is called before
    each job is handed in.
    """

    _arrived = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp(prefix=scratch_prefix()))
        self._lock = lock_of(self.scratch)
        self._lock.tryLock(0)
        threading.Thread(target=remove_abandoned, args=(self.scratch.parent,), daemon=True).start()
        self._disabled: dict[str, str] = {}
        self.runner = Worker(self.scratch, self._disabled)
        self.viewer = Worker(self.scratch, self._disabled)
        self._unfinished: dict[Worker, set[Future[Any]]] = {self.runner: set(), self.viewer: set()}
        self.runner.submit(load_plugins)
        self.ready: Callable[[object], None] = lambda result: None
        self.prepare: Callable[[], None] = lambda: None
        self._is_closed = False
        atexit.register(self.close)
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def readiest(self) -> Worker:
        """The viewer, unless it is at work while the runner is idle."""
        is_held_up = self._unfinished[self.viewer] and not self._unfinished[self.runner]
        return self.runner if is_held_up else self.viewer

    def submit(
        self,
        worker: Worker,
        task: Callable[..., Result],
        *arguments: object,
        done: Callable[[Result], None] = lambda result: None,
        failed: Callable[[BaseException], None] = lambda error: None,
        progress: "Callable[[Progress], None] | None" = None,
    ) -> Ticket:
        ticket = Ticket(worker)
        if not self._is_closed:
            with suppress(OSError):  # the temporary folder may have been cleaned
                self.scratch.mkdir(0o700, parents=True, exist_ok=True)
            self.prepare()

        def finish(future: Future[Result]) -> None:
            self._unfinished[worker].discard(future)
            error = CancelledError() if future.cancelled() else future.exception()
            if error is None:
                with suppress(Exception):  # whoever needs the figure will meet the error again
                    self.ready(future.result())
                self._arrived.emit((ticket, done, future.result()))
            elif not isinstance(error, CancelledError):
                self._arrived.emit((ticket, failed, error))

        def listen(report: "Progress") -> None:
            self._arrived.emit((ticket, progress, report))

        ticket.job = worker.submit(task, *arguments, listener=listen if progress else None)
        self._unfinished[worker].add(ticket.job.future)
        ticket.job.future.add_done_callback(finish)
        return ticket

    def restart(self) -> None:
        """New processes, which try every plugin again."""
        self._disabled.clear()
        self.runner.restart()
        self.viewer.restart()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._is_closed = True
        self.runner.close()
        self.viewer.close()
        self._lock.unlock()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _deliver(self, delivery: tuple[Ticket, Callable[[Any], None], object]) -> None:
        ticket, callback, value = delivery
        if ticket.is_wanted and not self._is_closed:
            callback(value)
