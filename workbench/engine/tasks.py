"""The jobs that the window gives its workers. Each takes the worker's ``Host`` first."""

import time
import uuid
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench.api.context import Progress
from workbench.api.technique import Request
from workbench.api.views import TextView, View
from workbench.data.arrays import Ints
from workbench.data.columns import Kind, Role
from workbench.data.loading import load
from workbench.data.records import Packed, Record, pack, unpack
from workbench.engine.catalogue import Catalogue
from workbench.engine.problem import pose
from workbench.engine.runs import Run
from workbench.engine.shared_data import SharedData
from workbench.engine.showing import ShownModel
from workbench.engine.worker_process import Host
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Evaluation
from workbench.evaluation.validation import Validation


class RunSpec(Record):
    """Everything but the data that decides a run's result."""

    technique: str
    params: dict[str, Any]
    validation: Validation
    positive: str | None = None
    seed: int = 0


class Tab(Record):
    title: str
    follows_node: bool
    wide: bool


class RunResult(Record):
    """A finished run. The model stays in a file, which only workers open.

    ``tested`` is the table that the evaluation's rows refer to.
    """

    spec: RunSpec
    title: str
    data: SharedData
    tested: SharedData
    model_file: str
    summary: dict[str, Any]
    evaluation: Evaluation
    n_rows_used: int
    tabs: list[Tab]
    first_view: View
    seconds: float


def wake(host: Host) -> None:
    """Nothing: starting the process and importing this module is the point."""


def catalogue(host: Host) -> Catalogue:
    return host.registry.catalogue()


def open_data(host: Host, path: str, options: dict[str, Any]) -> SharedData:
    return SharedData.of(load(path, **options), host.scratch)


def change_column(
    host: Host, data: SharedData, name: str, kind: Kind | None, role: Role | None
) -> SharedData:
    changed = load(
        data.open(), kinds={name: kind} if kind else {}, roles={name: role} if role else {}
    )
    return SharedData.of(changed, host.scratch, data)


def warm_up(host: Host, technique_id: str, task: str) -> None:
    """Run a technique on a tiny table, so that its kernels are compiled or loaded."""
    technique, rng = host.registry[technique_id], np.random.default_rng(0)
    x = rng.normal(size=40)
    y = x + rng.normal(size=40) if task == "regression" else np.where(x > 0, "high", "low")
    table = pd.DataFrame({"x": x, "sign": np.where(x + rng.normal(size=40) > 0, "a", "b"), "y": y})
    run = Run(technique, {}, load(table, "y"))
    run.model.apply(run.problem.examples)


def run(host: Host, spec: RunSpec, data: SharedData) -> RunResult:
    started = time.perf_counter()
    technique = host.registry[spec.technique]
    current = Run(technique, spec.params, data.open(), spec.seed)
    validation = spec.validation
    validation.check()
    test = current.read_test(validation.test_path) if validation.method == "test-file" else None
    first_share = 1 / (1 + validation.n_fits)

    def listen(start: float, share: float, text: str) -> None:
        def report(progress: Progress, always: bool = False) -> None:
            fraction = start + share * (progress.fraction or 0)
            shown = Progress(fraction, progress.text or text, progress.chart)
            host.report(shown, always)

        current.listener = report
        report(Progress(), always=True)

    listen(0, first_share, f"Fitting {technique.title}")
    model = current.model
    listen(first_share, 1 - first_share, "Testing")
    evaluation = current.evaluate(validation, spec.positive, test)

    path = host.scratch / f"{uuid.uuid4().hex}.npz"
    pack(model).write(path)
    shown = ShownModel.of(technique, model, current.problem.examples)
    try:
        first_view = shown.render(0, Request())
    except WorkbenchError as error:
        first_view = TextView(str(error))
    return RunResult(
        spec,
        technique.title,
        data,
        data if test is None else SharedData.of(test, host.scratch),
        str(path),
        model.summary,
        evaluation,
        len(current.problem.examples),
        [Tab(own.title, own.follows_node, own.wide) for own in shown.renderers],
        first_view,
        time.perf_counter() - started,
    )


class ModelRef(Record):
    """What a worker needs to show a finished run."""

    technique: str
    model_file: str
    data: SharedData


def render(host: Host, model: ModelRef, tab: int, request: Request) -> View:
    return _reopened(host, model).render(tab, request)


def rows_behind(host: Host, model: ModelRef, tab: int, request: Request, item: int) -> Ints:
    """The rows of the table behind one item of a view."""
    shown = _reopened(host, model)
    return shown.data.rows[shown.render(tab, request).rows(shown.data, item)]


_last_shown: dict[str, ShownModel] = {}


def _reopened(host: Host, model: ModelRef) -> ShownModel:
    if model.model_file not in _last_shown:
        _last_shown.clear()
        technique = host.registry[model.technique]
        package = technique.fit.__module__.partition(".")[0]
        fitted = unpack(Packed.read(Path(model.model_file)), package)
        examples = pose(model.data.open(), technique).examples
        _last_shown[model.model_file] = ShownModel.of(technique, fitted, examples)
    return _last_shown[model.model_file]
