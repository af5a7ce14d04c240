"""Handing tasks to a Dask cluster. What runs on its workers is in ``cluster_worker``."""

import re
import time
import weakref
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from workbench.api.context import Listener, Progress
from workbench.data.columns import counted
from workbench.data.records import unpack
from workbench.engine.plugins.fingerprints import workbench_fingerprint
from workbench.engine.plugins.registry import Registry
from workbench.engine.processes import cluster_worker
from workbench.engine.processes.worker_process import Failure
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from distributed import Future

Result = TypeVar("Result")

_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9A-Fa-f:]+\]):\d{1,5}")
_SECONDS_TO_CONNECT = 5
_SECONDS_WITHOUT_WORKERS = 60
_SECONDS_BETWEEN_LOOKS = 0.02
_connected: dict[str, "Cluster"] = {}


class ClusterError(WorkbenchError):
    """The cluster as a whole cannot be used."""


def check_address(address: object) -> None:
    if not isinstance(address, str) or not _ADDRESS.fullmatch(address):
        raise ClusterError(f"A scheduler's address is like tcp://host:8786, not {address!r}.")


def cluster_at(address: str) -> "Cluster":
    """One connection serves the whole process, for as long as it holds."""
    check_address(address)
    if address not in _connected or _connected[address].client.status != "running":
        _connected[address] = Cluster(address)
    return _connected[address]


def describe(host: object, address: str) -> str:
    """As a worker's task: connect, and say what is there."""
    if not (threads := cluster_at(address).client.nthreads()):
        raise ClusterError(f"The cluster at {address} has no workers.")
    workers, total = counted(len(threads), "worker"), counted(sum(threads.values()), "thread")
    return f"Connected to {address}: {workers} with {total}."


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import dask.config
            from distributed import Client
        except ImportError:
            raise ClusterError(
                "A cluster needs Dask. Install the workbench with its “cluster” extra."
            ) from None
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"})
        self.address = address
        self._last_shared: tuple[weakref.ref[Any], Future] | None = None
        try:
            # Everything goes through the scheduler, the one host that the user has named.
            self.client: Client = Client(
                address, timeout=_SECONDS_TO_CONNECT, set_as_default=False, direct_to_workers=False
            )
        except Exception as error:
            raise ClusterError(f"No Dask scheduler answers at {address}: {error}") from None

    def require(self, registry: Registry, technique: str, steps: Collection[str]) -> None:
        """Every worker must have the same workbench, and plugins for these, as are here."""
        catalogue = registry.catalogue()
        plugins = [own.plugin for own in catalogue.techniques if own.id == technique]
        plugins += [own.plugin for own in catalogue.steps if own.id in steps]
        found = self.client.run(cluster_worker.plugin_stamps, on_error="return")
        if not found:
            raise ClusterError(f"The cluster at {self.address} has no workers.")
        for worker, stamps in sorted(found.items()):
            if not isinstance(stamps, dict):
                raise WorkbenchError(f"The workbench does not run on the worker {worker}: {stamps}")
            if stamps.get(cluster_worker.HOST) != workbench_fingerprint():
                raise WorkbenchError(
                    f"The worker {worker} has another version of the workbench. "
                    "Install the same one there, and restart the worker."
                )
            for plugin in plugins:
                if plugin not in stamps:
                    raise WorkbenchError(f"The worker {worker} lacks the plugin {plugin}.")
                if stamps[plugin] != registry.stamps[plugin]:
                    raise WorkbenchError(
                        f"The worker {worker} has another version of the plugin {plugin}. "
                        "Install the same one there, and restart the worker."
                    )

    def share(self, value: object) -> "Future":
        """Send a large value once, for tasks to take as an argument.

        It goes as a task, which the scheduler keeps. Scattered data would die with its worker.
        """
        if self._last_shared is None or self._last_shared[0]() is not value:
            sent = self.client.submit(cluster_worker.as_it_is, value, pure=False)
            self._last_shared = weakref.ref(value), sent
        return self._last_shared[1]

    def submit(
        self, task: Callable[..., Result], calls: Iterable[Sequence[object]]
    ) -> "Sent[Result]":
        """Start ``task(listener, *arguments)`` for the arguments of each call."""
        submit = self.client.submit
        return Sent(self, [submit(cluster_worker.call, task, *own, pure=False) for own in calls])


class Sent(Generic[Result]):
    """Tasks under way. They are given up when this object is, or when the process ends."""

    def __init__(self, cluster: Cluster, futures: "list[Future]") -> None:
        self._cluster, self._futures = cluster, futures
        self.seconds_saved = 0.0  # what the tasks took there, less the wait for them here

    def results(self, listener: Listener | None, noun: str) -> list[Result]:
        waiting, found = dict(enumerate(self._futures)), dict[int, Result]()
        count, started = len(waiting), time.monotonic()
        last_seen = started
        try:
            while waiting:
                for number in [number for number, own in waiting.items() if own.done()]:
                    found[number] = self._result(waiting.pop(number))
                if listener:
                    text = f"{noun} {min(len(found) + 1, count):,} of {count:,} on the cluster"
                    listener(Progress(len(found) / count, text))
                if time.monotonic() - last_seen > 1:
                    last_seen = self._seen_workers(last_seen)
                time.sleep(_SECONDS_BETWEEN_LOOKS * bool(waiting))
        finally:
            self._futures.clear()
            for future in waiting.values():
                with suppress(Exception):
                    future.cancel()
        self.seconds_saved -= time.monotonic() - started
        return [found[number] for number in range(count)]

    def _result(self, future: "Future") -> Result:
        from distributed import KilledWorker

        try:
            packed, seconds = future.result()
        except KilledWorker:
            raise WorkbenchError(
                "Each worker that tried this task died. A plugin may have crashed, or the workers "
                "may have too little memory."
            ) from None
        except Exception as error:
            raise WorkbenchError(
                f"The cluster at {self._cluster.address} failed: {error}"
            ) from None
        self.seconds_saved += seconds
        result: Result = unpack(packed)
        if isinstance(result, Failure):
            raise result.as_error()
        return result

    def _seen_workers(self, last_seen: float) -> float:
        """Lost workers are waited for, because their supervisors restart them."""
        with suppress(OSError):  # a lost scheduler fails the futures
            if self._cluster.client.nthreads():
                return time.monotonic()
        if time.monotonic() - last_seen > _SECONDS_WITHOUT_WORKERS:
            raise WorkbenchError(f"The cluster at {self._cluster.address} has no workers left.")
        return last_seen
