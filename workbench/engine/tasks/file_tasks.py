"""The window's jobs that read and write data files."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.api.context import Progress
from workbench.data.columns import Kind
from workbench.data.dataset import Dataset
from workbench.data.loading import load_any, parts_of, read_table
from workbench.data.readers import table
from workbench.data.readers.databases.reading import database_tables
from workbench.data.writers import save
from workbench.engine.processes.worker_process import Host
from workbench.engine.sharing.origin import Origin
from workbench.engine.sharing.shared_data import SharedData
from workbench.engine.tasks.recipe_tasks import with_recipe
from workbench.errors import AmbiguityError, WorkbenchError


def open_data(host: Host, source: str, options: dict[str, Any]) -> SharedData:
    origin = Origin.of(source, {key: own for key, own in options.items() if key != "target"})
    data = load_any(source, progress=_reporter(host, origin), **options)
    return _shared(host, data, source, replace(origin, roles=data.roles))


def read_again(host: Host, earlier: SharedData, source: str, options: dict[str, Any]) -> SharedData:
    """The data under other options, with its steps, and the kinds and roles that still fit."""
    recipe, earlier, origin = earlier.recipe, earlier.as_read, Origin.of(source, options)
    kinds = {name: earlier.columns[name].kind for name in earlier.chosen_kinds}
    progress = _reporter(host, origin)
    if earlier.reading.get("layout") == "lines":  # under other options it may be a table
        data = load_any(source, progress=progress, **options)
    else:
        data = _read_with_kinds(source, kinds, options, progress)
    for name in kinds.keys() - data.chosen_kinds:
        with suppress(WorkbenchError):  # the column has gone, or holds something else now
            data = data.with_kind(name, kinds[name])
    data = data.with_suggested_target()
    origin.roles = data.roles
    suggested = earlier.origin.roles if earlier.origin else {}
    for name, role in earlier.roles.items():
        if role != suggested.get(name) or (role == "target" and not earlier.target_is_suggested):
            with suppress(WorkbenchError):
                data = data.with_role(name, role)
    if "weights" in earlier.reading:
        with suppress(WorkbenchError):
            data = data.with_weighting(earlier.weighting)
    return with_recipe(host, _shared(host, data, source, origin), recipe)


def _read_with_kinds(
    source: str, kinds: dict[str, Kind], options: dict[str, Any], progress: table.Progress
) -> Dataset:
    """Kinds that are given while reading keep the file's spelling, but they may no longer fit."""
    try:
        return read_table(source, kinds, options, progress=progress)
    except WorkbenchError as error:
        if isinstance(error, AmbiguityError) or not kinds:
            raise
    return read_table(source, {}, options, progress=progress)


def _shared(host: Host, data: Dataset, source: str, origin: Origin) -> SharedData:
    host.report(Progress(None, f"Describing the columns of {origin.name}"))
    origin.parts = parts(host, source)
    return replace(SharedData.of(data, host.scratch), origin=origin)


def _reporter(host: Host, origin: Origin) -> table.Progress:
    name = origin.name
    return lambda share, text: host.report(Progress(share, f"{name}: {text}"))


def parts(host: Host, source: str) -> list[str]:
    """A source's sheets or tables, if they can be listed."""
    try:
        return parts_of(source)
    except WorkbenchError:
        return []


def tables(host: Host, source: str) -> list[str]:
    return database_tables(source)


def keep_pasted(host: Host, text: str) -> str:
    """Put pasted text in a file, from which it can be read in several ways like any other."""
    path = Path(tempfile.mkdtemp(dir=host.scratch), "Clipboard")
    path.write_bytes(text.encode(errors="replace"))
    return str(path)


def save_data(host: Host, data: SharedData, path: Path) -> list[str]:
    def report(fraction: float) -> None:
        host.report(Progress(fraction, f"Saving {path.name}"))

    source = data.origin.path if data.origin and data.origin.is_file else None
    return save(data.open(), path, source=source, progress=report)
