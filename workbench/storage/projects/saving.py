"""From the window's work to a project file."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

from workbench.api.context import Progress
from workbench.api.technique import Request
from workbench.api.views import TextView, View
from workbench.data.records import DamagedError, Packed, Record, pack, unpack
from workbench.engine.processes.worker_process import Host
from workbench.engine.sharing.held_files import is_readable, read_packed
from workbench.engine.sharing.run_result import RunResult
from workbench.engine.sharing.shared_data import SharedData, read_cells
from workbench.engine.tasks import run_tasks
from workbench.errors import WorkbenchError
from workbench.storage.archive import ChangedError, write_archive
from workbench.storage.projects.cells import stored_cells
from workbench.storage.projects.stored import (
    INDEX,
    PROJECT_FILE,
    StoredProject,
    StoredRun,
    StoredTable,
)
from workbench.storage.projects.work import Work, views_file
from workbench.storage.verifying import verify

Settings = TypeVar("Settings", bound=Record)
_SHARE_OF_VIEWS = 0.4


class Parts(Mapping[str, Packed]):
    """The parts of a project, each made when it is asked for, with the index last.

    Any other part is named after the working file that it comes from, which never changes. So
    what several runs share is stored once, and a name always stands for the same content.
    """

    def __init__(
        self,
        work: Work,
        progress: Callable[[float], None] = lambda share: None,
        drawn: Mapping[Path, Packed] | None = None,
    ) -> None:
        """``drawn`` holds views that could not be written to their working files."""
        self._progress, self._drawn = progress, drawn or {}
        self._makers: dict[str, Callable[[], Packed]] = {}
        self._tables: list[StoredTable] = []
        self._positions: dict[str, int] = {}
        data, runs = self._table(work.data), [self._run(run) for run in work.runs]
        tunings = {name: own and _well_typed(own) for name, own in work.setup.tunings.items()}
        setup = replace(work.setup, validation=_well_typed(work.setup.validation), tunings=tunings)
        index = pack(StoredProject(self._tables, data, runs, setup, work.arrangement))
        verify(unpack(index))  # what could not be opened must not replace a file that can
        self._makers[INDEX] = lambda: index

    def __len__(self) -> int:
        return len(self._makers)

    def __iter__(self) -> Iterator[str]:
        for done, name in enumerate(self._makers):
            self._progress(done / len(self))
            yield name

    def __getitem__(self, name: str) -> Packed:
        return self._makers[name]()

    def _part(self, noun: str, file: str | Path, make: Callable[[], Packed]) -> str:
        name = f"{noun}-{Path(file).stem}"
        self._makers[name] = make
        return name

    def _cells(self, file: str) -> str:
        def make() -> Packed:
            return pack({name: stored_cells(own) for name, own in read_cells(file).items()})

        return file and self._part("cells", file, make)

    def _table(self, data: SharedData) -> int:
        table = StoredTable(
            data.name,
            data.n_rows,
            [self._cells(file) for file in data.files],
            self._cells(data.weights_file),
            self._cells(data.kept_file),
            data.columns,
            data.roles,
            data.notes,
            data.reading,
            data.target_is_suggested,
            data.chosen_kinds,
            data.suggested_layout,
            data.origin,
            self._table(data.source) if data.source else None,
            data.steps,
        )
        position = self._positions.setdefault(pack(table).text, len(self._tables))
        if position == len(self._tables):
            self._tables.append(table)
        return position

    def _run(self, run: RunResult) -> StoredRun:
        views = views_file(run)
        return StoredRun(
            replace(run.spec, validation=_well_typed(run.spec.validation)),
            run.title,
            run.task,
            self._table(run.data),
            self._table(run.prepared),
            self._table(run.viewed),
            self._table(run.tested),
            self._part("model", run.model_file, partial(read_packed, Path(run.model_file))),
            self._part("report", views, partial(pack, run.report)),
            self._part("views", views, lambda: self._drawn.get(views) or read_packed(views))
            if views in self._drawn or is_readable(views)
            else self._part("view", views, partial(pack, [run.first_view])),
            run.params,
            run.summary,
            run.advice,
            run.n_rows_used,
            run.tabs,
            run.seconds,
            run.edit_kinds,
        )


def _well_typed(settings: Settings) -> Settings:
    """A form holds whatever was typed. What is not even of the right type takes its default."""
    kept: dict[str, Any] = {}
    hints = get_type_hints(type(settings))
    for own in fields(settings):  # type: ignore[arg-type]
        try:
            verify(getattr(settings, own.name), hints[own.name])
        except DamagedError:
            continue
        kept[own.name] = getattr(settings, own.name)
    return type(settings)(**kept)


def save_project(host: Host, work: Work, path: Path) -> str | None:
    """Gives the file's new revision, or None if it is no longer that of ``work`` and was left."""

    def report(share: float) -> None:
        host.report(Progress(share, f"Saving {path.name}"))

    drawn: dict[Path, Packed] = {}
    for done, run in enumerate(work.runs):
        report(_SHARE_OF_VIEWS * done / len(work.runs))
        if not is_readable(file := views_file(run)):
            with suppress(OSError):  # saving must not depend on the temporary folder
                drawn[file] = _views(host, run)
                _keep(drawn[file], file)
                del drawn[file]
    parts = Parts(
        work, lambda share: report(_SHARE_OF_VIEWS + (1 - _SHARE_OF_VIEWS) * share), drawn
    )
    about = {"data": work.data.name, "techniques": [run.spec.technique for run in work.runs]}
    try:
        return write_archive(path, PROJECT_FILE, parts, about, work.revision)
    except ChangedError:
        return None


def _views(host: Host, run: RunResult) -> Packed:
    def drawn(tab: int) -> View | None:
        if run.tabs[tab].slow or run.unavailable:
            return None
        try:
            return run_tasks.reopened(host, run.model).render(tab, Request()).for_display()
        except WorkbenchError as error:
            return TextView(str(error))

    return pack([run.first_view, *map(drawn, range(1, len(run.tabs)))])


def _keep(views: Packed, path: Path) -> None:
    draft = path.with_stem(f"{path.stem}-draft")  # Stop may come at any moment
    try:
        views.write(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
