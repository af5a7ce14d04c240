"""The training and test examples of each split, with the steps fitted inside it."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from workbench.api.context import Context, Listener
from workbench.data.dataset import Dataset
from workbench.data.dependence import by_row, find_dependence
from workbench.data.examples import Dependence, Examples, encode
from workbench.engine.models.problem import inputs_of, labelled_examples
from workbench.engine.recipes.prepared import Prepared
from workbench.engine.recipes.recipe import Recipe, context_for
from workbench.engine.running.progress import map_with_progress
from workbench.errors import WorkbenchError
from workbench.evaluation.validation import Plan, Validation, given_folds, plan
from workbench.learning.resampling import Split, cross_validation
from workbench.learning.threads import available_cores

Result = TypeVar("Result")


@dataclass(frozen=True)
class Folds:
    """``answers`` are the rows of ``base`` that can be scored; a split holds positions in them.
    Where the recipe learns they have no inputs, because each split makes its own."""

    base: Prepared
    recipe: Recipe
    answers: Examples
    validation: Validation
    n_rows_read: int
    seed: int

    @cached_property
    def plan(self) -> Plan:
        folds, ids = self.validation.folds, None
        if self.validation.method == "cv" and isinstance(folds, np.ndarray):
            ids = given_folds(folds, self.n_rows_read)[self.answers.rows]
        return plan(self.validation, self.answers, ids, self.seed)

    @property
    def targets(self) -> Examples:
        """The ``answers`` without any input, so that taking rows of them copies little."""
        return self.answers.with_inputs(self.answers.by_column[:0], [])

    @property
    def whole(self) -> Split:
        """Every row to learn from, and none to test."""
        return Split(np.arange(len(self.answers)), np.arange(0))

    def inner(self, outer: Split, folds: int) -> list[Split]:
        """Cross-validation among a split's training rows, which keeps to any groups or order."""
        rows = outer.training_rows(self.targets)
        if rows.n_cases < 2:
            raise WorkbenchError("One row cannot be divided into training and test rows.")
        own = cross_validation(rows, folds, np.random.default_rng(self.seed))
        return [split.inside(outer) for split in own]

    def examples(self, split: Split, context: Context) -> tuple[Examples, Examples]:
        """The rows to learn from and those to test; a filter can leave none of the latter."""
        answers, recipe, base = self.answers, self.recipe, self.base
        training, tested = split.training_rows(answers), split.test_rows(answers)
        if not recipe.learns:
            return training if base.training is None else base.for_training(training), tested
        own, held_out = (
            base.table.take(np.searchsorted(base.table.rows, answers.rows[positions]))
            for positions in (split.training, split.test)
        )
        prepared = recipe.advance(replace(base, table=own).learning_from(training), context)
        inputs, _ = inputs_of(prepared.table)
        training, _ = labelled_examples(prepared.table, inputs, answers.target)
        held_out = recipe.replay(prepared.steps, held_out, recipe.n_fixed)
        cells = (
            encode(held_out.frame, inputs).by_column if len(held_out) else training.by_column[:, :0]
        )
        tested = tested.take(np.searchsorted(tested.rows, held_out.rows))
        return prepared.for_training(training), tested.with_inputs(cells, inputs)

    def map(
        self,
        work: Callable[[int, Context], Result],
        count: int,
        at_once: int,
        listener: Listener | None,
        noun: str,
    ) -> list[Result]:
        """``work(number, context)`` for each of ``count`` fits, with progress over them all."""
        cores = available_cores()
        threads = min(cores, count, at_once)

        def one(number: int, report: Listener) -> Result:
            return work(number, context_for(self.seed, number + 1, cores // threads, report))

        # Fits that run side by side already fill the cores, so BLAS must not add its threads.
        with threadpool_limits(cores // threads) if threads > 1 else nullcontext():
            return map_with_progress(one, count, threads, listener, noun)


def dependence_of(table: Dataset, validation: Validation) -> Dependence:
    """What the user has said of the rows, or else what the table shows."""
    name, method = validation.column, validation.method
    if method not in ("groups", "time"):
        return Dependence() if validation.independent else find_dependence(table)
    kind = table.kinds[name] if name in table.roles else table.column(name).kind
    if name == table.target:
        raise WorkbenchError(f"“{name}” is the target, so it cannot also divide the rows.")
    cells = table.frame[name]
    if method == "groups":  # rows without a group are one group
        return Dependence(by_row(table, pd.factorize(cells)[0]), (name,))
    if kind not in ("date", "numeric") and not table.column(name).ordered:
        raise WorkbenchError(f"“{name}” must hold dates or numbers to put the rows in time order.")
    used = labelled_examples(table, [], table.column(str(table.target)))[0].rows
    if len(lacking := np.intersect1d(table.rows[cells.isna().to_numpy()], used)):
        raise WorkbenchError(
            f"Row {lacking[0] + 1:,} has no “{name}”, so it has no place in time. "
            f"A filter step with “not missing([{name}])” leaves out such rows."
        )
    return Dependence(times=by_row(table, pd.factorize(cells, sort=True)[0]), time_column=name)
