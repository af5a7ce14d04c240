"""The window's jobs that make a run and show its model."""

import time
import uuid
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.api.cluster_views import cluster_name
from workbench.api.context import Progress
from workbench.api.technique import Request, Selection
from workbench.api.views import Region, TextView, View
from workbench.data.baskets import Baskets
from workbench.data.dataset import Dataset
from workbench.data.loading import load
from workbench.data.records import DamagedError, Packed, pack, unpack
from workbench.engine.models.tree_editing import EditHistory, edit_kinds
from workbench.engine.processes.worker_process import Host
from workbench.engine.running.runs import Run
from workbench.engine.running.spec import RunSpec
from workbench.engine.sharing.run_result import ModelRef, RunResult, Tab
from workbench.engine.sharing.shared_data import SharedData
from workbench.engine.tasks.recipe_tasks import share_prepared, with_recipe
from workbench.engine.tasks.showing import ShownModel
from workbench.errors import WorkbenchError
from workbench.evaluation.report import Report


def wake(host: Host) -> None:
    """Nothing: starting the process and importing this module is the point."""


def warm_up(host: Host, technique_id: str, task: str) -> None:
    """Run a technique on a tiny table, so that its kernels are compiled or loaded."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=40)
    y = x + rng.normal(size=40) if task == "regression" else np.where(x > 0, "high", "low")
    table = pd.DataFrame({"x": x, "sign": np.where(x + rng.normal(size=40) > 0, "a", "b"), "y": y})
    run = Run(host.registry, RunSpec(technique_id), load(table, "y"))
    if task != "association":
        with _announcing_compiles(host, technique_id):
            run.model.apply(run.problem.examples)


def _announcing_compiles(host: Host, technique_id: str) -> AbstractContextManager[None]:
    from workbench.engine.processes.compiling import (
        announcing_compiles,  # the window must not load Numba
    )

    return announcing_compiles(host, host.registry[technique_id].title)


def run(
    host: Host,
    spec: RunSpec,
    data: SharedData,
    test: SharedData | None = None,
    scheduler: str | None = None,
) -> RunResult:
    """``test`` stands in for the file of test rows."""
    with _announcing_compiles(host, spec.technique):
        return _run(host, spec, data, test, scheduler)


def _run(
    host: Host, spec: RunSpec, data: SharedData, test: SharedData | None, scheduler: str | None
) -> RunResult:
    started, test_rows = time.perf_counter(), test.open() if test else None
    current = Run(host.registry, spec, data.as_read.open(), data.recipe, test_rows, scheduler)
    if spec.edits is not None:
        current.edit_history = _edit_history(spec, data)
    first_share = 1 / (1 + len(current.folds.plan.splits)) if current.is_tested_apart else 1.0
    current.send_ahead()
    if current.is_tested_apart and scheduler is None:
        current.fits_at_once()  # too little memory for the test is found before the first fit

    def listen(start: float, share: float, text: str) -> None:
        def report(progress: Progress, always: bool = False) -> None:
            fraction = start + share * (progress.fraction or 0)
            host.report(Progress(fraction, progress.text or text, progress.chart), always)

        current.listener = report
        report(Progress(), always=True)

    listen(0, first_share, f"Fitting {current.technique.title}")
    is_tested_on_file = current.predicts and spec.validation.method == "test-file"
    if is_tested_on_file and test is None:
        test = SharedData.of(current.test_table, host.scratch)
    model, table = current.undecided_model, data
    learns_otherwise = current.recipe.learns and (spec.seed or current.held_out)
    if data.steps and (
        learns_otherwise or not current.predicts or current.prepared.passed is not None
    ):
        table = share_prepared(host, data.as_read, current.prepared, data.steps)
    listen(first_share, 1 - first_share, "Testing" if current.predicts else "Describing the result")
    report = current.report

    path = host.scratch / f"{uuid.uuid4().hex}.npz"
    evaluation = current.undecided_report if current.predicts else None
    pack((model, current.prepared.training, evaluation)).write(path)
    shown = ShownModel(current)
    try:
        first_view = shown.render(0, Request()).for_display()
    except WorkbenchError as error:
        first_view = TextView(str(error))
    viewed, given = table, current.problem.given
    n_rows_used = len(current.folds.answers) if current.predicts else len(given)
    if isinstance(given, Baskets) and not given.attributes:
        frame, n_rows_used = given.as_frame(), table.n_kept
        viewed = SharedData.of(Dataset(frame, dict.fromkeys(frame.columns, "input")), host.scratch)
    return RunResult(
        spec,
        "Edited " * (spec.edits is not None) + current.technique.title,
        current.problem.task,
        data,
        table,
        viewed,
        test or table,
        str(path),
        model.params,
        model.summary,
        report,
        model.advice,
        n_rows_used,
        [
            Tab(
                own.title,
                own.follows_node,
                own.follows_row,
                own.wide,
                own.select is not None,
                own.slow,
            )
            for own in shown.renderers
        ],
        first_view,
        time.perf_counter() - started + current.seconds_saved,
        edit_kinds(current.technique, model.model) if current.predicts else [],
    )


_last_edited: dict[str, EditHistory] = {}


def _edit_history(spec: RunSpec, data: SharedData) -> EditHistory:
    """Runs that differ only in their edits or decision rule start from the same tree."""
    source = data.as_read
    key = pack(
        (
            replace(spec, edits=[], decision=None),
            source.files,
            source.roles,
            data.recipe,
            data.weighting,
        )
    )
    if key.text not in _last_edited:
        _last_edited.clear()
    return _last_edited.setdefault(key.text, EditHistory())


def decide(host: Host, model: ModelRef) -> Report:
    """The report of a finished run under the decision rule of ``model.spec``; nothing is fitted."""
    return reopened(host, model).run.report


def render(host: Host, model: ModelRef, tab: int, request: Request) -> View:
    shown = reopened(host, model)
    shown.run.listener = host.report
    return shown.render(tab, request).for_display()


def select(
    host: Host, model: ModelRef, tab: int, request: Request, item: int | Region
) -> Selection:
    return reopened(host, model).select(tab, request, item)


def forget(host: Host, model_file: str) -> None:
    _last_shown.clear()
    Path(model_file).unlink(missing_ok=True)
    with suppress(OSError):  # other files may share it
        Path(model_file).parent.rmdir()


def add_clusters(host: Host, data: SharedData, model: ModelRef, as_target: bool) -> SharedData:
    """The data with a column of each row's cluster."""
    shown = reopened(host, model)
    labels = shown.fitted.predict(model.data.as_read.open())
    cells = (
        labels.where(labels >= 0)
        .astype("category")
        .cat.rename_categories(lambda k: cluster_name(int(k)))
    )
    table = data.as_read.open()
    if as_target and table.target and not table.target_is_suggested:
        table = table.with_role(table.target, "ignored")  # the clusters were made without it
    table = table.with_column("cluster", cells, "target" if as_target else "ignored")
    return with_recipe(host, SharedData.of(table, host.scratch, data.as_read), data.recipe)


_last_shown: dict[tuple[str, str], ShownModel] = {}


def reopened(host: Host, model: ModelRef) -> ShownModel:
    """A finished run. Runs that differ only in their decision rule share a file."""
    if model.unavailable:
        raise WorkbenchError(model.unavailable)
    key = model.model_file, pack(model.spec).text
    if key not in _last_shown:
        _last_shown.clear()
        stored = unpack(Packed.read(Path(model.model_file)), *host.registry.packages)
        data, test = model.data, model.test.open() if model.test else None
        run = Run(host.registry, model.spec, data.as_read.open(), data.recipe, test)
        _check_columns(run.restored(data.open(), *stored))
        _last_shown[key] = ShownModel(run)
    return _last_shown[key]


def _check_columns(run: Run) -> None:
    """Both may have come from a project file, and kernels do not check their indices."""
    if isinstance(given := run.problem.given, Baskets):
        return
    first, second = (
        [(c.name, c.is_nominal, len(c.values)) for c in (*own.inputs, own.target) if c]
        for own in (given, run.undecided_model)
    )
    if first != second:
        raise DamagedError("a model does not fit the columns of its data")
