"""What runs on the workers of a Dask cluster."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from workbench.api.context import Progress
from workbench.api.technique import Technique
from workbench.data.records import Packed, pack
from workbench.engine.plugins.current import registry
from workbench.engine.plugins.fingerprints import workbench_fingerprint
from workbench.engine.processes.worker_process import Failure
from workbench.errors import WorkbenchError

Value = TypeVar("Value")

HOST = "workbench"  # its stamp is listed with those of the plugins

_one_at_a_time = threading.Lock()


def plugin_stamps() -> dict[str, str]:
    return registry().stamps | {HOST: workbench_fingerprint()}


def as_it_is(value: Value) -> Value:
    return value


def guarding(technique: Technique) -> AbstractContextManager[object]:
    """A worker runs its tasks on threads, which not every technique can bear."""
    return nullcontext() if technique.capabilities.threads else _one_at_a_time


def call(task: Callable[..., Any], *arguments: object) -> tuple[Packed, float]:
    """The task's result or ``Failure``, and its seconds."""
    from distributed import get_worker

    worker, started = get_worker(), time.perf_counter()
    state = worker.state.tasks[worker.get_current_task()]

    def end_if_unwanted(progress: Progress) -> None:
        if state.state == "cancelled":  # Dask cannot interrupt a thread
            raise WorkbenchError("It was stopped.")

    try:
        packed = pack(task(end_if_unwanted, *arguments))
    except (Exception, SystemExit) as error:
        packed = pack(Failure.of(error))
    return packed, time.perf_counter() - started
