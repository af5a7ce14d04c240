"""From a project file to the window's work. Nothing is fitted, and no other file is read."""

import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from workbench.api.context import Progress
from workbench.api.views import TextView, View
from workbench.data.records import DamagedError, Packed, unpack
from workbench.engine.models.fitted import FittedModel
from workbench.engine.processes.worker_process import Host
from workbench.engine.recipes.prepared import TrainingRows
from workbench.engine.sharing.run_result import RunResult
from workbench.engine.sharing.shared_data import SharedData, write_cells
from workbench.errors import WorkbenchError, listed
from workbench.evaluation.report import Report
from workbench.evaluation.validation import Validation
from workbench.storage.archive import open_archive
from workbench.storage.models import verified
from workbench.storage.projects.reading import Contents
from workbench.storage.projects.stored import PROJECT_FILE, StoredRun, StoredTable
from workbench.storage.projects.work import Work, views_file
from workbench.storage.verifying import verify

_Model = tuple[FittedModel, TrainingRows | None, Report | None]


def open_project(host: Host, path: Path) -> Work:
    with open_archive(path, PROJECT_FILE) as archive:
        work = restore(host, archive.__getitem__, path.name)
        return replace(work, revision=archive.revision)


def restore(host: Host, part: Callable[[str], Packed], name: str) -> Work:
    restorer = _Restorer(host, Contents(part))
    index, runs = restorer.contents.index, []
    count = len(index.tables) + len(index.runs)
    for done, table in enumerate(index.tables):
        host.report(Progress(done / count, f"Opening {name}"))
        restorer.add_table(table)
    for done, run in enumerate(index.runs, len(index.tables)):
        host.report(Progress(done / count, f"Opening {name}"))
        runs.append(restorer.run(run))
    data = restorer.tables[index.data]
    setup = replace(index.setup, validation=restorer.with_own_test(index.setup.validation))
    notes = []
    if absent := restorer.absent_steps(data):
        notes.append(
            f"The plugin of the step {listed(absent)} is not installed. The table is shown as it "
            "was saved; to run anything on it, install the plugin or remove the step."
        )
    return Work(data, runs, setup, index.arrangement, notes)


class _Restorer:
    """Writes each part to a working file once, under a new name: a file's names are no paths."""

    def __init__(self, host: Host, contents: Contents) -> None:
        self._host, self.contents = host, contents
        self._catalogue = host.registry.catalogue()
        self.tables: list[SharedData] = []
        self._files = {"": ""}
        self._models: dict[str, tuple[str, str]] = {}
        validations = (run.spec.validation for run in contents.index.runs)
        paths = dict.fromkeys(own.test_path for own in validations if own.method == "test-file")
        self._tests = {
            path: f"(project {number})/{PureWindowsPath(path).name}"
            for number, path in enumerate(paths, 1)
        }

    def with_own_test(self, validation: Validation) -> Validation:
        """The path of a test file gives way to a name for its rows in the project."""
        return replace(validation, test_path=self._tests.get(validation.test_path, ""))

    def absent_steps(self, data: SharedData) -> list[str]:
        known = {info.id for info in self._catalogue.steps}
        return [f"“{step.title}”" for step in data.steps if step.spec.id not in known]

    def add_table(self, table: StoredTable) -> None:
        data = self.contents.dataset(table)
        stored = SharedData(
            tuple(map(self._file, table.cells)),
            self._file(table.weights),
            table.name,
            table.n_rows,
            SharedData.columns_of(data),
            table.roles,
            table.notes,
            table.reading,
            table.target_is_suggested,
            table.chosen_kinds,
            None,
            table.layout,
            {},
            False,
            table.origin and table.origin.restored(),
        )
        source = None if table.source is None else self.tables[table.source]
        described = SharedData.of(data, self._host.scratch, stored)
        self.tables.append(replace(described, source=source, steps=table.steps))

    def run(self, stored: StoredRun) -> RunResult:
        data, packed_views = self.tables[stored.data], self.contents.part(stored.views)
        if stored.model not in self._models:
            self._models[stored.model] = self._model(stored, data)
        model_file, unavailable = self._models[stored.model]
        views = [_checked(view) for view in unpack(packed_views)]
        run = RunResult(
            replace(stored.spec, validation=self.with_own_test(stored.spec.validation)),
            stored.title,
            stored.task,
            data,
            self.tables[stored.prepared],
            self.tables[stored.viewed],
            self.tables[stored.tested],
            model_file,
            stored.params,
            stored.summary,
            self.contents.report(stored),
            stored.advice,
            stored.n_rows_used,
            stored.tabs,
            views[0] or TextView(""),
            stored.seconds,
            stored.edit_kinds,
            unavailable,
            views if unavailable else [],
        )
        if len(views) == len(stored.tabs):
            packed_views.write(views_file(run))
        return run

    def _file(self, part: str) -> str:
        if part not in self._files:
            self._files[part] = write_cells(self.contents.cells(part), self._host.scratch)
        return self._files[part]

    def _model(self, run: StoredRun, data: SharedData) -> tuple[str, str]:
        """Its file, and why it cannot be used, if so. It is then kept, but never unpacked again."""
        packed = self.contents.part(run.model)
        path = self._host.scratch / f"{uuid.uuid4().hex}.npz"
        packed.write(path)
        if all(info.id != run.spec.technique for info in self._catalogue.techniques):
            return str(path), f"The plugin of {run.title} is not installed."
        if absent := self.absent_steps(data):
            return str(path), f"The plugin of the step {listed(absent)} is not installed."
        try:
            verified(packed, _Model)
        except WorkbenchError as error:
            return str(path), f"The model of {run.title} cannot be read. {error}"
        return str(path), ""


def _checked(view: View | None) -> View | None:
    """One view that a plugin made badly must not cost the user the project."""
    try:
        verify(view, View | None)
    except DamagedError as error:
        return TextView(f"This view cannot be shown. {error}")
    return view
