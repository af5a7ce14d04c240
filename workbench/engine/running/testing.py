"""Scoring a run on rows that it did not learn from."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.api.context import Context
from workbench.data.arrays import Array, Floats, Ints
from workbench.data.columns import counted, format_share, label_of
from workbench.data.dependence import by_row, find_dependence
from workbench.data.dependence.groups import repeating
from workbench.data.examples import Dependence, Examples
from workbench.data.loading import unread_notes
from workbench.data.records import Record
from workbench.engine.models.problem import tested_examples
from workbench.engine.recipes.prepared import TrainingRows
from workbench.errors import WorkbenchError
from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.leakage import copies_of_target, copies_of_training
from workbench.evaluation.predictions import guess_from, score_predictions
from workbench.evaluation.results import Evaluation
from workbench.evaluation.sampling import Sampling
from workbench.evaluation.validation import Plan, groups_text
from workbench.learning.resampling import Resampling, Split

if TYPE_CHECKING:
    from workbench.engine.running.runs import Run

_ALL_COPIES = "Every test row is a training row too, so these figures are optimistic."
_OPTIMISTIC = "Tested on the training rows, so these figures are optimistic."
_REFITTED = (
    "The steps are described for all the rows; each test had its own, from its training rows."
)
_RETUNED = "Each test tuned the parameters again, on its own training rows."
_AVERAGED = "A row that was tested several times counts once in all, so counts are averages."
_WEAR = "Each edit that is kept or undone for its score makes that score a little more optimistic."
_MANY_EDITS = 10
_SHARE_OF_NOTE = 0.1
_LEAST_CASES_TO_RANK = 4


class _Tested(Record):
    """One split's predictions. ``guess`` is the baseline's, where that knows only the past."""

    rows: Ints
    weights: Floats
    predicted: Array
    probabilities: Floats | None
    notes: list[str]
    overlap: float
    guess: float | None


class TestRows(NamedTuple):
    rows: Examples
    notes: list[str]
    is_held_out: bool


def evaluate(run: "Run") -> Evaluation:
    positive = run.positive  # a mistake in it is found before the work, not after
    leaks = [
        f"“{name}” {how}, so these figures will not hold without it."
        for name, how in copies_of_target(run.problem.examples).items()
    ]
    result = _of_splits(run, positive) if run.is_tested_apart else _of_own_model(run, positive)
    return replace(result, cautions=leaks + _ignored_dependence(run) + result.cautions)


def _ignored_dependence(run: "Run") -> list[str]:
    """A warning where the user has chosen random splits for rows that are not independent."""
    validation = run.spec.validation
    is_random = validation.method in ("split", "bootstrap", "leave-one-out") or (
        validation.independent and validation.method == "cv"
    )
    if not is_random or run.spec.edits is not None:
        return []
    found = find_dependence(run.folds.base.table)
    if found.times is not None:
        order = found.order_name
        return [
            f"The target follows {order}, which this test ignores, so it is probably optimistic."
        ]
    if found.groups is not None:
        return [f"This test does not keep {groups_text(found)} together, so it may be optimistic."]
    return []


def own_test_rows(run: "Run") -> TestRows:
    """The rows that test the run's own model: a file's, those held out, or the training rows."""
    training = run.problem.examples
    if run.spec.validation.method == "test-file":
        return _rows_of_test_file(run)
    tested, _ = tested_examples(run.problem.table, training)
    if run.held_out is None:
        return TestRows(tested, [], False)
    held_out = TrainingRows.like(run.held_out.test_rows(run.folds.answers))
    return TestRows(
        replace(held_out.of(tested), find_dependence=training.find_dependence), [], True
    )


def _rows_of_test_file(run: "Run") -> TestRows:
    training, table = run.problem.examples, run.recipe.replay(run.prepared.steps, run.test_table)
    tested, notes = tested_examples(table, training)
    notes += unread_notes(run.test_table, run.undecided_model.sources)
    is_held_out = True
    if not run.spec.validation.independent:
        is_copy = copies_of_training(tested, training)
        is_held_out = not is_copy.all()
        if is_held_out and is_copy.any():
            copies = counted(is_copy.sum(), "copy of a training row", "copies of training rows")
            tested, notes = tested.take(np.flatnonzero(~is_copy)), [f"Left out {copies}.", *notes]
        ids = [name for name in run.problem.table.names_with("id") if name in table.roles]
        found = Dependence(by_row(table, next(iter(repeating(table, ids).values()), None)))
        tested = replace(tested, find_dependence=lambda: found)
    return TestRows(tested, [f"Test rows: {note}" for note in notes], is_held_out)


def _of_own_model(run: "Run", positive: str | None) -> Evaluation:
    model, (tested, notes, is_held_out) = run.undecided_model, own_test_rows(run)
    method, cautions, known = "Training set (optimistic)", [_OPTIMISTIC], run.folds.answers
    if run.spec.validation.method == "test-file":
        method, cautions = f"Tested on {run.test_table.name}", [] if is_held_out else [_ALL_COPIES]
    elif run.held_out is not None:
        method, cautions = _held_out_method(run, tested), []
        known = run.held_out.training_rows(known)
    if run.spec.validation.method == "test-file" and is_held_out:
        cautions += _shared_groups(run, tested)
    if run.spec.edits and is_held_out:
        worn = f"The tree has had {counted(len(run.spec.edits), 'edit')} by hand. {_WEAR}"
        (cautions if len(run.spec.edits) >= _MANY_EDITS else notes).append(worn)
    sampling = Sampling.of(tested, is_held_out=is_held_out, groups=tested.groups)
    result = score_predictions(known, tested, *model.apply(tested), method, positive, sampling)
    return replace(result, notes=model.notes + notes, cautions=cautions)


def _shared_groups(run: "Run", tested: Examples) -> list[str]:
    """The file may well be next month's rows of the same customers, so they are still scored."""
    training, test = run.problem.table, run.test_table.take(tested.rows)
    for name in repeating(training, [n for n in training.names_with("id") if n in test.roles]):
        known, new = (own.frame[name].dropna().map(label_of) for own in (training, test))
        if (share := new.isin(known).sum() / len(test)) >= _SHARE_OF_NOTE:
            return [
                f"{format_share(share)} of the test rows have a “{name}” that the model learnt "
                "from, so these figures will not hold for new ones."
            ]
    return []


def _held_out_method(run: "Run", tested: Examples) -> str:
    found, rows = tested.find_dependence(), counted(tested.n_cases, "row")
    if found.times is not None:
        order = found.order_name
        return f"Tested on the last {rows} by {order}, trained on those before"
    if found.groups is not None:
        return f"Tested on {rows} held out, keeping {groups_text(found)} together"
    return run.folds.plan.description


def try_split(run: "Run", number: int, context: Context) -> _Tested | None:
    return _try(run, run.folds.plan.splits[number], context)


def _try_larger_fold(run: "Run", number: int, context: Context) -> _Tested | None:
    return _try(run, _larger_folds(run)[number], context)


def _larger_folds(run: "Run") -> Resampling:
    cases = run.folds.plan.cases
    units = len(cases) if cases.groups is None else int(cases.groups.max()) + 1
    count = min(max(units // _LEAST_CASES_TO_RANK, 2), 10)
    return cases.folds(count, np.random.default_rng(run.spec.seed))


def _try(run: "Run", split: Split, context: Context) -> _Tested | None:
    model, tested = run.learn(split, context)
    if not len(tested):
        return None
    training = split.training_rows(run.folds.targets)
    guess = None if run.folds.plan.cases.times is None else guess_from(training)
    overlap = (len(split.test) if tested.counts is None else tested.n_cases) / training.n_cases
    return _Tested(tested.rows, tested.weights, *model.apply(tested), model.notes, overlap, guess)


def _of_splits(run: "Run", positive: str | None) -> Evaluation:
    plan = run.folds.plan
    result = _pooled(run, run.each(try_split, len(plan.splits), "Testing fold"), positive)
    notes = run.problem.notes + result.notes + [_REFITTED] * run.recipe.learns
    notes += [_RETUNED] * bool(run.spec.tuning)
    notes += [run.calibration.describe()] if run.calibration else []
    if isinstance(result, ClassEvaluation) and _cannot_rank(plan, result):
        count = len(_larger_folds(run))
        ranked = _pooled(run, run.each(_try_larger_fold, count, "Ranking fold"), positive)
        assert isinstance(ranked, ClassEvaluation)
        result = replace(result, ranked=ranked, areas=ranked.areas)
        notes.append(
            f"AUC and its curves are from {count} larger folds, which have rows to compare."
        )
    return replace(result, notes=notes)


def _cannot_rank(plan: Plan, result: ClassEvaluation) -> bool:
    """AUC compares rows that one model has scored, so a split needs several, of two classes."""
    if plan.cases.times is not None or len(plan.splits) == 1 or np.ptp(result.actual) == 0:
        return False
    n_cases = result.weights.sum() if result.sampling.has_counts else len(result.rows)
    is_tiny = n_cases < _LEAST_CASES_TO_RANK * len(plan.splits)
    return bool(is_tiny or any(result.areas[own] is None for own in np.unique(result.actual)))


def _pooled(run: "Run", outcomes: list[_Tested | None], positive: str | None) -> Evaluation:
    answers, plan = run.folds.answers, run.folds.plan
    if not (parts := [own for own in outcomes if own is not None]):
        raise WorkbenchError("The steps leave no row to test.")
    positions = np.searchsorted(answers.rows, np.concatenate([own.rows for own in parts]))
    order = np.argsort(positions, kind="stable")

    def joined(name: str) -> Array:
        return np.concatenate([getattr(own, name) for own in parts])[order]

    positions, weights = positions[order], joined("weights")
    splits = np.repeat(np.arange(len(parts)), [len(own.rows) for own in parts])[order]
    tested = run.folds.targets.take(positions)
    times = np.maximum(np.round(np.bincount(positions, weights)[positions] / tested.weights, 9), 1)
    tested = replace(tested, weights=weights / times)
    overlap = float(np.mean([own.overlap for own in parts]))
    is_grouped = plan.cases.groups is not None and run.spec.validation.keeps_dependence
    sampling = Sampling.of(tested, splits, overlap, groups=tested.groups if is_grouped else None)
    sampling = replace(sampling, is_forward=plan.cases.times is not None)
    probabilities = joined("probabilities") if answers.n_classes else None
    if probabilities is not None and run.calibration is not None:
        probabilities = run.calibration.apply(probabilities)
    result = score_predictions(
        answers, tested, joined("predicted"), probabilities, plan.description, positive, sampling
    )
    if sampling.is_forward:
        guesses = np.array([own.guess for own in parts], answers.y.dtype)
        result = replace(result, guess=float(guesses[-1]), guesses=guesses[splits])
    return replace(result, notes=parts[0].notes + [_AVERAGED] * bool(times.max() > 1))
