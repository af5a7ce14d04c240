"""Fitting and evaluating a technique on a data set."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, TypeVar

import numpy as np

from workbench.api.context import Context, Listener
from workbench.api.model import AssociationModel
from workbench.api.technique import GOALS
from workbench.data.arrays import Floats
from workbench.data.baskets import Baskets
from workbench.data.dataset import Dataset
from workbench.data.examples import Examples, encode
from workbench.data.loading import Source, read_like
from workbench.data.options import validated
from workbench.engine.models.fitted import FittedModel
from workbench.engine.models.problem import (
    Problem,
    labelled_examples,
    pose,
    tested_examples,
    with_target_for,
)
from workbench.engine.models.real_counts import real_counts
from workbench.engine.models.training_ranges import TrainingRanges
from workbench.engine.models.tree_editing import EditHistory
from workbench.engine.plugins.blame import blaming
from workbench.engine.plugins.registry import Registry
from workbench.engine.processes.cluster import Sent, check_address
from workbench.engine.recipes.fitted_steps import needed_for
from workbench.engine.recipes.prepared import Prepared, StepSpec, TrainingRows
from workbench.engine.recipes.recipe import Recipe, context_for
from workbench.engine.running import memory
from workbench.engine.running.calibration import calibration_of, real_training_rows
from workbench.engine.running.folds import Folds, dependence_of
from workbench.engine.running.spec import RunSpec
from workbench.engine.running.spreading import send
from workbench.engine.running.testing import evaluate, try_split
from workbench.engine.running.tuning import Tuner
from workbench.errors import WorkbenchError
from workbench.evaluation.calibration import Calibration
from workbench.evaluation.classification import ClassEvaluation, class_index
from workbench.evaluation.decisions import Rule, decided
from workbench.evaluation.report import OwnReport, Report
from workbench.learning.resampling import Split, holdout

Result = TypeVar("Result")

_CELLS_WORTH_THREADS = 20_000
_OF_OWN_MODEL = ("training", "test-file")


class Run:
    """One technique with its settings on one data set. The same seed gives the same results.

    Each part is worked out when it is first asked for, and reports to the ``listener``. With the
    address of a ``scheduler``, its cluster does the fits that test and tune.
    """

    def __init__(
        self,
        registry: Registry,
        spec: RunSpec,
        data: Dataset | Baskets,
        steps: Sequence[StepSpec] = (),
        test: Source | None = None,
        scheduler: str | None = None,
    ) -> None:
        if not isinstance(spec.seed, int | np.integer) or spec.seed < 0:
            raise WorkbenchError(
                f"The seed must be a whole number of 0 or more, not {spec.seed!r}."
            )
        if steps and isinstance(data, Baskets):
            raise WorkbenchError("Steps prepare a table, not baskets.")
        if scheduler is not None:
            check_address(scheduler)
        self.registry, self.scheduler = registry, scheduler
        self.spec, self.technique = spec, registry[spec.technique]
        self._sent: dict[object, Sent[Any]] = {}
        self.params = validated(self.technique.params, spec.params, "parameter")
        self.listener: Listener | None = None
        self.edit_history = EditHistory()
        self.predicts = GOALS[self.technique.tasks[0]] == "predict"
        posed = (
            data.with_suggested_target()
            if self.predicts and isinstance(data, Dataset) and steps
            else None
        )
        self.recipe = Recipe(steps, registry, posed)
        self.data, self._test = data, spec.validation.test_path if test is None else test
        spec.validation.check()
        if not self.predicts and (spec.tuning or spec.decision or spec.edits is not None):
            raise WorkbenchError(
                f"{self.technique.title} predicts no target, so it cannot be tuned, edited or "
                "given a decision rule."
            )

    def restored(
        self,
        table: Dataset,
        model: FittedModel,
        training: TrainingRows | None,
        evaluation: Report | None,
    ) -> "Run":
        """The run with what it found earlier, where ``table`` is the one after its steps."""
        self.prepared, self.undecided_model = Prepared(table, model.recipe, training), model
        self.problem = pose(table, self.technique, self.spec.layout, training)
        self.calibration = model.calibration
        if evaluation is not None:
            self.undecided_report = evaluation
        return self

    @cached_property
    def _base(self) -> Prepared:
        """The table after the steps that learn nothing. Its rows are the ones to divide."""
        if isinstance(self.data, Baskets):
            raise WorkbenchError(f"{self.technique.title} needs a table, not baskets.")
        data = self.data
        if self.recipe:
            data = (
                data.with_suggested_target() if self.predicts else data.without_suggested_target()
            )
        base = self.recipe.fixed(data, self.listener)
        if not self.predicts:
            return base
        found = partial(dependence_of, base.table.with_suggested_target(), self.spec.validation)
        table = base.table
        if self.recipe.learns:
            table = with_target_for(self.technique, table)[0].with_weighting(table.weighting)
        return replace(base, table=table, find_dependence=cache(found))

    @cached_property
    def _base_problem(self) -> Problem:
        return self._pose(replace(self._base, training=None))

    @cached_property
    def folds(self) -> Folds:
        base = self._base
        if self.recipe.learns:
            target = base.table.column(str(base.table.target))
            answers = base.with_dependence(labelled_examples(base.table, [], target)[0])
        else:
            base = replace(base, table=self._base_problem.table)
            answers = self._base_problem.examples
        validation = self.spec.validation
        return Folds(base, self.recipe, answers, validation, len(self.data), self.spec.seed)

    @cached_property
    def positive(self) -> str | None:
        target = self.folds.answers.target
        if self.spec.positive is None or target is None or not target.is_nominal:
            return self.folds.base.table.suggested_positive()
        return target.labels[class_index(target, self.spec.positive)]

    @cached_property
    def held_out(self) -> Split | None:
        """A tree that is edited by hand is itself tested, so it must not see those rows."""
        validation = self.spec.validation
        if self.spec.edits is None or validation.method not in ("split", "groups", "time"):
            return None
        answers = self.folds.answers
        if validation.method == "split" and answers.find_dependence().is_found:
            rng = np.random.default_rng(self.spec.seed)
            return holdout(answers, 1 - validation.train_share, rng)
        return self.folds.plan.splits[-1]

    @cached_property
    def prepared(self) -> Prepared:
        """The table after every step, each fitted to the model's training rows."""
        base = self._base
        if self.held_out is not None:
            base = base.learning_from(self.held_out.training_rows(self.folds.answers))
        return self.recipe.advance(base, self._context())

    @cached_property
    def problem(self) -> Problem:
        if isinstance(self.data, Baskets):
            return pose(self.data, self.technique)
        prepared = self.prepared
        if self.recipe.learns or prepared.training is not None:
            problem = self._pose(prepared)
        else:
            problem = self._base_problem
        return replace(problem, notes=prepared.notes + problem.notes)

    def fits_at_once(self) -> int:
        """How many splits can be fitted side by side. Refuses the run if not even one can."""
        data, repeats = self.problem.examples, self.spec.validation.repeats
        room = memory.room_for_splits(self.technique, self.params, data, repeats)
        is_large = data.by_column.size > _CELLS_WORTH_THREADS
        return room if self.technique.capabilities.threads and is_large else 1

    def _pose(self, prepared: Prepared) -> Problem:
        memory.require_for_encoding(self.technique, prepared.table)
        problem = pose(prepared.table, self.technique, self.spec.layout, prepared.training)
        if not self.predicts:
            return problem
        return replace(problem, given=prepared.with_dependence(problem.examples))

    @cached_property
    def undecided_model(self) -> FittedModel:
        """The model before any decision rule."""
        problem, context = self.problem, self._context()
        if isinstance(problem.given, Examples):
            memory.require_for_fit(self.technique, self.params, problem.given)

        def fit() -> FittedModel:
            model = self._fit(problem.given, self.held_out, context)
            if self.spec.tuning is None:
                return replace(model, calibration=self.calibration)
            params = validated(self.technique.params, model.params, "parameter")
            return replace(model, calibration=calibration_of(self, params))

        if self.spec.edits is None:
            model = fit()
        else:
            model = self.edit_history.replay(
                self.technique, fit, problem.examples, self.spec.edits, self._context
            )
        steps = () if problem.data is None else self.prepared.steps
        sources = needed_for(model.inputs, steps)[0]
        notes = [own.describe() for own in (model.tuned, model.calibration) if own]
        return replace(
            model,
            real_counts=self._real_counts(model),
            ranges=TrainingRanges.of(sources, self.data, problem.given, bool(steps)),
            notes=problem.notes + model.notes + notes,
            reading=problem.data.reading if problem.data is not None else {},
            recipe=steps,
        )

    @cached_property
    def calibration(self) -> Calibration | None:
        if self.spec.tuning is not None:  # which must first choose the parameters
            return self.undecided_model.calibration
        return calibration_of(self, self.params) if self.predicts else None

    def _real_counts(self, model: FittedModel) -> dict[str, Floats] | None:
        if not self.predicts or (real := real_training_rows(self)) is None:
            return None
        rows = TrainingRows.like(real).of(
            tested_examples(self.problem.table, self.problem.examples)[0]
        )
        return real_counts(model.model, model.prepared_for_training(rows))

    @cached_property
    def undecided_report(self) -> Report:
        """The evaluation of a prediction, or else a description of what was found."""
        if self.predicts:
            return evaluate(self)
        if self.problem.task == "clustering":
            return self.problem.describe_clusters(self.model)
        own = self.model.model
        assert isinstance(own, AssociationModel)
        with blaming(self.technique.title):
            return OwnReport("Association", self.model.notes, [], own.headline(), own.score())

    @cached_property
    def _decided(self) -> tuple[Rule, Report]:
        assert self.spec.decision is not None
        if not isinstance(report := self.undecided_report, ClassEvaluation):
            raise WorkbenchError("A decision rule needs a target with classes.")
        return decided(
            report.with_positive(self.spec.positive or report.positive), self.spec.decision
        )

    @cached_property
    def model(self) -> FittedModel:
        """The model of all the usable rows."""
        model = self.undecided_model
        return model if self.spec.decision is None else replace(model, rule=self._decided[0])

    @cached_property
    def report(self) -> Report:
        return self.undecided_report if self.spec.decision is None else self._decided[1]

    @cached_property
    def test_table(self) -> Dataset:
        """The separate test rows, as they were read."""
        if isinstance(self._test, str) and not self._test:
            raise WorkbenchError("Choose the file of test rows.")
        data, steps = self.problem.table, self.prepared.steps
        used = [name for name, role in data.roles.items() if role in ("input", "target", "weight")]
        columns, _ = needed_for(map(data.column, used), steps)
        known = {column.name: column for step in reversed(steps) for column in step.reads}
        table = read_like(self._test, [*known.values(), *columns], data.reading)
        encode(
            table.frame.head(1), needed_for(self.problem.examples.inputs, steps)[0]
        )  # names gaps
        for name in data.names_with("weight"):
            table = table.with_role(name, "weight") if name in table.roles else table
        if table.weights is not None and data.weighting:
            table = replace(table, reading=table.reading | {"weights": data.weighting})
        return replace(table, source_rows=None)

    @property
    def is_tested_apart(self) -> bool:
        """Whether models are fitted just for the test, as opposed to testing the run's own."""
        is_own = self.spec.edits is not None or self.spec.validation.method in _OF_OWN_MODEL
        return self.predicts and not is_own

    def each(
        self, work: Callable[["Run", int, Context], Result], count: int, noun: str
    ) -> list[Result]:
        """``work(run, number, context)`` for ``count`` numbers, on threads or on the cluster."""
        if self.scheduler is None:
            at_once = self.fits_at_once()
            return self.folds.map(partial(work, self), count, at_once, self.listener, noun)
        if work not in self._sent:
            self._sent[work] = send(self, work, count)
        return self._sent[work].results(self.listener, noun)

    def send_ahead(self) -> None:
        """Have the cluster, if there is one, start on the test while other work goes on here."""
        if self.scheduler is not None and self.is_tested_apart and try_split not in self._sent:
            self._sent[try_split] = send(self, try_split, len(self.folds.plan.splits))

    @property
    def seconds_saved(self) -> float:
        """What to add to the time that the run took here, for the time of all its work."""
        return sum(own.seconds_saved for own in self._sent.values())

    def learn(self, split: Split, context: Context) -> tuple[FittedModel, Examples]:
        """Steps, tuning and technique from a split's training rows alone, and its test rows."""
        share = 0.5 * self.recipe.learns
        training, tested = self.folds.examples(split, context.part(0, share))
        return self._fit(training, split, context.part(share, 1)), tested

    @cached_property
    def tuner(self) -> Tuner:
        return Tuner.of(self.technique, self.spec, self.folds, self.positive)

    def _fit(self, data: Examples | Baskets, outer: Split | None, context: Context) -> FittedModel:
        if self.spec.tuning is None:
            return FittedModel.fit(self.technique, self.params, data, context)
        seed = int(context.rng.integers(2**63))
        if self.scheduler is not None and outer is None:
            count = len(self.tuner.splits(self.folds.whole))
            scores = self.each(partial(_score_inner_split, seed), count, "Tuning on fold")
        else:
            scores = self.tuner.scores(outer or self.folds.whole, seed, context.part(0, 0.95))
        params, tuned = self.tuner.choose(scores)
        model = FittedModel.fit(self.technique, params, data, context.part(0.95, 1))
        return replace(model, tuned=tuned)

    def _context(self) -> Context:
        return context_for(self.spec.seed, 0, listener=self.listener)


def _score_inner_split(seed: int, run: Run, number: int, context: Context) -> list[float]:
    split = run.tuner.splits(run.folds.whole)[number]
    return run.tuner.score_split(split, (seed, number), context)
