"""The baseline of a leaderboard: guessing without inputs, on the rows that the runs tested."""

from dataclasses import replace

import numpy as np

from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.comparison.entries import Entry
from workbench.evaluation.regression import RegressionEvaluation
from workbench.evaluation.results import Evaluation


def baseline_of(model: Evaluation, by_cost: bool = False) -> Entry:
    """Always guessing the mean, the commonest class or, ``by_cost``, the cheapest class."""
    guesses = model.guessed
    if isinstance(model, RegressionEvaluation):
        errors, parts = np.abs(model.actual - guesses), model.sampling.parts
        sums = [np.bincount(parts, model.weights * term) for term in (errors**2, errors, 1)]
        by_part = np.column_stack(sums[:2]) / sums[2][:, None]
        title = "The mean so far" if np.ptp(guesses) else "Always the mean"
        return Entry(title, replace(model, predicted=guesses, part_errors=by_part))
    assert isinstance(model, ClassEvaluation)
    if by_cost and model.costs is not None:
        totals = model.matrix.sum(axis=1) @ model.costs[:, : model.n_known]
        guesses = np.full(len(guesses), totals.argmin())
    guesses = guesses.astype(np.int64)
    guessing = _at_chance(model.with_predicted(guesses))
    if np.ptp(guesses):
        return Entry("The commonest class so far", guessing)
    return Entry(f"Always “{model.target.format(guesses[0])}”", guessing)


def _at_chance(model: ClassEvaluation) -> ClassEvaluation:
    """With the same probabilities for every row, so that each AUC is a half."""
    return replace(
        model,
        probabilities=np.broadcast_to(1 / len(model.matrix), model.probabilities.shape),
        areas=[None if area is None else 0.5 for area in model.areas],
        part_areas=model.part_areas * 0 + 0.5,
        ranked=model.ranked and _at_chance(model.ranked),
    )
