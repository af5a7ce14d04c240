"""From a data set to the examples that a technique can learn from."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.api.model import CentresModel, ClusterModel
from workbench.api.technique import GOALS, Task, Technique
from workbench.data.arrays import Array
from workbench.data.basket_layouts import Layout
from workbench.data.baskets import Baskets
from workbench.data.columns import Column, counted
from workbench.data.dataset import Dataset
from workbench.data.examples import Examples, encode, with_new_labels
from workbench.data.precision import for_learning, require_computable
from workbench.engine.models.basket_problem import baskets_of
from workbench.engine.models.fitted import FittedModel
from workbench.engine.models.row_weights import row_weights
from workbench.engine.plugins.blame import blaming
from workbench.engine.recipes.prepared import TrainingRows
from workbench.errors import WorkbenchError, listed
from workbench.evaluation.clusters import ClusterReport

MOST_CLASSES = 1_000
_MOST_NUMBERS_AS_CLASSES = 20


@dataclass(frozen=True)
class Problem:
    """``data`` is the table as it is used, and ``given`` what the technique gets of it."""

    data: Dataset | None
    task: Task
    given: Examples | Baskets
    notes: list[str]

    @property
    def examples(self) -> Examples:
        assert isinstance(self.given, Examples)
        return self.given

    @property
    def table(self) -> Dataset:
        assert self.data is not None
        return self.data

    def describe_clusters(self, fitted: FittedModel) -> ClusterReport:
        table, examples = self.table, self.examples
        labels, _ = fitted.apply(examples)
        target, classes = None, np.full(len(examples), np.nan)
        if table.target and table.kinds[table.target] == "nominal":
            target = table.column(table.target)
            classes = encode(table.frame, [target]).by_column[0]
            classes = classes[np.searchsorted(table.rows, examples.rows)]
        assert isinstance(fitted.model, ClusterModel)
        model, prepared = fitted.model, fitted.prepared(examples)
        with blaming(fitted.title):
            points = model.points(prepared)
        notes, is_missing = [], None
        if isinstance(model, CentresModel):
            notes = model.describe_space(prepared)
            if model.limits is not None and prepared.has_missing:
                is_missing = np.isnan(prepared.X)
        report = ClusterReport.of(examples, labels, points, target, classes, is_missing)
        return replace(report, notes=[*fitted.notes, *notes])


def pose(
    data: Dataset | Baskets,
    technique: Technique,
    layout: Layout | None = None,
    training: TrainingRows | None = None,
) -> Problem:
    """Check that ``technique`` can work on the data, and encode the rows that it can use."""
    goal = GOALS[technique.tasks[0]]
    if isinstance(data, Baskets):
        if goal != "associate":
            raise WorkbenchError(f"{technique.title} needs a table, not baskets.")
        return Problem(None, "association", data, data.notes)
    if goal == "associate":
        data = data if training is None else data.take(np.searchsorted(data.rows, training.rows))
        baskets = baskets_of(data, layout)
        return Problem(data, "association", baskets, baskets.notes)
    if data.reading.get("layout") == "lines":
        raise WorkbenchError(f"{technique.title} needs a table, but {data.name} holds baskets.")
    problem = _clustering(data) if goal == "cluster" else _prediction(data, technique)
    return problem if training is None else replace(problem, given=training.of(problem.examples))


def _clustering(data: Dataset) -> Problem:
    data = data.without_suggested_target()
    inputs, notes = inputs_of(data)
    if data.target:
        notes.append(f"The target, “{data.target}”, is left out.")
    examples, row_notes = labelled_examples(data, inputs, None)
    return Problem(data, "clustering", examples, notes + row_notes)


def inputs_of(data: Dataset) -> tuple[list[Column], list[str]]:
    inputs = [data.column(name) for name in data.names_with("input")]
    if not inputs:
        raise WorkbenchError("No column is an input. Give at least one the role “input”.")
    unused = data.names_with("id") + data.names_with("ignored")
    return inputs, [f"Not used: {listed(unused, limit=8)}."] * bool(unused)


def with_target_for(technique: Technique, data: Dataset) -> tuple[Dataset, list[str]]:
    """The data with a target of the kind that the technique predicts."""
    data = data.with_suggested_target()
    if data.target is None:
        raise WorkbenchError("Choose a target: the column to predict. It needs an input beside it.")
    if data.kinds[data.target] == "nominal" or "regression" in technique.tasks:
        return data, []
    note = f"The numbers in “{data.target}” are used as classes."
    return _with_numbers_as_classes(data, data.target, technique), [note]


def _prediction(data: Dataset, technique: Technique) -> Problem:
    data, notes = with_target_for(technique, data)
    assert data.target is not None
    target = data.column(data.target)
    if target.is_nominal and "classification" not in technique.tasks:
        raise WorkbenchError(
            f"{technique.title} predicts numbers, but “{target.name}” has classes."
        )
    if len(target.values) > MOST_CLASSES:
        raise WorkbenchError(
            f"“{target.name}” has {len(target.values):,} classes; the limit is {MOST_CLASSES:,}."
        )
    inputs, input_notes = inputs_of(data)
    examples, row_notes = labelled_examples(data, inputs, target)
    if target.is_nominal and np.all(examples.y == examples.y[0]):
        only = target.format(examples.y[0])
        raise WorkbenchError(f"Every “{target.name}” is “{only}”, so there is nothing to learn.")
    task: Task = "classification" if target.is_nominal else "regression"
    return Problem(data, task, examples, notes + input_notes + row_notes)


def _with_numbers_as_classes(data: Dataset, name: str, technique: Technique) -> Dataset:
    distinct = data.frame[name].nunique()
    if name in data.chosen_kinds or distinct > min(_MOST_NUMBERS_AS_CLASSES, len(data) / 2):
        raise WorkbenchError(
            f"{technique.title} predicts classes, but “{name}” is numeric. Choose a technique "
            "that predicts numbers, or make the column nominal."
        )
    return data.with_kind(name, "nominal")


def labelled_examples(
    data: Dataset, inputs: list[Column], target: Column | None
) -> tuple[Examples, list[str]]:
    """The rows to learn from, with notes on whatever was left out. A column that is constant but
    for rounding is made constant, and extreme magnitudes are refused."""
    examples, notes = _usable_rows(data, inputs, target)
    y = examples.y if target is None else for_learning(examples.y[None], [target])[0]
    return replace(examples, by_column=for_learning(examples.by_column, inputs), y=y), notes


def _usable_rows(
    data: Dataset, inputs: list[Column], target: Column | None
) -> tuple[Examples, list[str]]:
    """The rows that have a target and a weight."""
    encoded = encode(data.frame, inputs, data.conventions)
    weights, notes = row_weights(data)
    notes += encoded.notes
    y: Array = np.zeros(len(data), np.int64)
    lacks = {"weight": weights == 0}
    if target is not None:
        y = encode(data.frame, [target], data.conventions).by_column[0]
        lacks = {f"“{target.name}”": np.isnan(y)} | lacks
        y = np.where(np.isnan(y), 0, y).astype(np.int64) if target.is_nominal else y
    left_out = np.zeros(len(data), bool)
    for what, lacking in lacks.items():
        left_out |= lacking
        if left_out.all():
            raise WorkbenchError(f"No row has a {what}.")
        if lacking.any():
            notes.append(f"Left out {counted(lacking.sum(), 'row')} with no {what}.")
    counts = weights if data.weighting == "counts" else None
    examples = Examples(encoded.by_column, tuple(inputs), y, target, weights, data.rows, counts)
    return examples.take(np.flatnonzero(~left_out)) if left_out.any() else examples, notes


def tested_examples(test: Dataset, training: Examples) -> tuple[Examples, list[str]]:
    """The rows of a separate test table. A class that training never saw is added, so that its
    rows count as errors."""
    target = training.target
    assert target is not None
    if target.name not in test.roles:
        raise WorkbenchError(f"The test rows lack the target, “{target.name}”.")
    if target.is_nominal:
        target = with_new_labels(target, test.frame[target.name])
        if len(target.values) > training.n_classes + MOST_CLASSES:
            raise WorkbenchError(f"The test rows' “{target.name}” does not hold the same classes.")
    tested, notes = _usable_rows(test, list(training.inputs), target)
    require_computable(tested.by_column, tested.inputs)
    require_computable(tested.y[None], [target])
    return tested, notes
