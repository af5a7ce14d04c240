"""Fitting and evaluating a technique on a data set."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.api.context import Context, Listener, Progress
from workbench.api.model import AssociationModel
from workbench.api.technique import Technique
from workbench.data.arrays import Array, Floats
from workbench.data.basket_layouts import Layout
from workbench.data.baskets import Baskets
from workbench.data.dataset import Dataset
from workbench.data.examples import Examples
from workbench.data.loading import Source, read_like, unread_notes
from workbench.data.options import validated
from workbench.engine.fitted import FittedModel, blaming
from workbench.engine.problem import pose, tested_examples
from workbench.errors import WorkbenchError
from workbench.evaluation.leakage import copies_of_target, repeats_training
from workbench.evaluation.report import OwnReport, Report
from workbench.evaluation.results import Evaluation, class_index, score_predictions
from workbench.evaluation.validation import Validation, plan
from workbench.learning.threads import available_cores, map_threads

_CELLS_WORTH_THREADS = 20_000
_REPEATED = "Most test rows are training rows too, so these figures are optimistic."
_OPTIMISTIC = "Tested on the training rows, so these figures are optimistic."


class Run:
    """One technique with its parameters on one data set. The same seed gives the same results."""

    def __init__(
        self,
        technique: Technique,
        params: Mapping[str, Any],
        data: Dataset | Baskets,
        seed: int = 0,
        layout: Layout | None = None,
    ) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise WorkbenchError(f"The seed must be a whole number of 0 or more, not {seed!r}.")
        self.technique = technique
        self.params = validated(technique.params, params, "parameter")
        self.problem = pose(data, technique, layout)
        self.seed = int(seed)
        self.listener: Listener | None = None

    @cached_property
    def model(self) -> FittedModel:
        """The model of all the usable rows."""
        model = self._fit(self.problem.given, 0, available_cores(), self.listener)
        notes = self.problem.notes + model.notes
        return replace(
            model,
            notes=notes,
            reading=self.problem.data.reading if self.problem.data is not None else {},
        )

    def report(
        self, validation: Validation, positive: object = None, test: Source | None = None
    ) -> Report:
        """The evaluation of a prediction, or else a description of what was found."""
        if self.problem.task == "clustering":
            return self.problem.describe_clusters(self.model)
        if self.problem.task != "association":
            return self._evaluate(validation, positive, test)
        own = self.model.model
        assert isinstance(own, AssociationModel)
        with blaming(self.technique.title):
            return OwnReport("Association", self.model.notes, [], own.headline(), own.score())

    def _evaluate(
        self, validation: Validation, positive: object = None, test: Source | None = None
    ) -> Evaluation:
        """Score the technique on rows that it did not learn from, unless asked for "training"."""
        validation.check()
        training = self.problem.examples
        assert training.target is not None
        if positive is None:
            positive = self.problem.table.suggested_positive()
        elif training.target.is_nominal:
            class_index(training.target, positive)  # fail before the work, not after it
        cautions = [
            f"“{name}” copies the target, so these figures will not hold without it."
            for name in copies_of_target(training)
        ]
        if validation.method == "training":
            tested, method, notes = training, "Training set (optimistic)", self.model.notes
            outcome = self.model.apply(tested)
            cautions.append(_OPTIMISTIC)
        elif validation.method == "test-file":
            table = self.read_test(validation.test_path if test is None else test)
            tested, notes = tested_examples(table, training)
            notes += unread_notes(table, training.inputs)
            notes = self.model.notes + [f"Test rows: {note}" for note in notes]
            cautions += [_REPEATED] * repeats_training(tested, training)
            method, outcome = f"Tested on {table.name}", self.model.apply(tested)
        else:
            tested, method, outcome, notes = self._held_out(validation)
        result = score_predictions(training, tested, *outcome, method, positive)
        return replace(result, notes=notes, cautions=cautions)

    def read_test(self, source: Source) -> Dataset:
        if isinstance(source, str) and not source:
            raise WorkbenchError("Choose the file of test rows.")
        data = self.problem.table
        used = [name for name, role in data.roles.items() if role in ("input", "target", "weight")]
        table = read_like(source, map(data.column, used), data.reading)
        for name in data.names_with("weight"):
            table = table.with_role(name, "weight") if name in table.roles else table
        return table

    def _held_out(
        self, validation: Validation
    ) -> tuple[Examples, str, tuple[Array, Floats | None], list[str]]:
        data = self.problem.examples
        division = plan(validation, data, len(self.problem.table), self.seed)
        pairs, cores = division.pairs, available_cores()
        together = self.technique.capabilities.threads and data.X.size > _CELLS_WORTH_THREADS
        threads = min(cores, len(pairs)) if together else 1
        done = np.zeros(len(pairs))

        def test_fold(fold: int) -> tuple[Array, Floats | None, list[str]]:
            def report(progress: Progress) -> None:
                done[fold] = max(done[fold], progress.fraction or 0)
                if self.listener:
                    text = f"Testing fold {min(int(done.sum()) + 1, len(pairs))} of {len(pairs)}"
                    self.listener(Progress(float(done.mean()), text))

            training, test = pairs[fold]
            model = self._fit(data.take(training), fold + 1, cores // threads, report)
            outcome = model.apply(data.take(test))
            report(Progress(1.0))
            return *outcome, model.notes

        # Folds that run side by side already fill the cores, so BLAS must not add its threads.
        with threadpool_limits(cores // threads) if threads > 1 else nullcontext():
            results = map_threads(test_fold, range(len(pairs)), threads)
        positions = np.concatenate([test for _, test in pairs])
        order = np.argsort(positions)
        predicted = np.concatenate([result[0] for result in results])[order]
        shares = [result[1] for result in results if result[1] is not None]
        probabilities = np.concatenate(shares)[order] if shares else None
        tested = data if len(positions) == len(data) else data.take(positions[order])
        notes = self.problem.notes + results[0][2]
        return tested, division.description, (predicted, probabilities), notes

    def _fit(
        self, data: Examples | Baskets, stream: int, threads: int, listener: Listener | None
    ) -> FittedModel:
        # Each fit has its own random stream, so results do not depend on the order of the fits.
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=[stream]))
        return FittedModel.fit(self.technique, self.params, data, Context(rng, threads, listener))
