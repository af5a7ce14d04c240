"""From a model's predictions to their evaluation, or to one metric of them."""

import numpy as np

from workbench.data.arrays import Array, Bools, Floats, Ints
from workbench.data.examples import Examples
from workbench.evaluation.classification import (
    ClassEvaluation,
    class_index,
    confusion_matrices,
    metric_from_matrix,
)
from workbench.evaluation.metrics import NUMBER_METRICS, area_under_roc, regression_metrics
from workbench.evaluation.regression import RegressionEvaluation
from workbench.evaluation.results import Evaluation
from workbench.evaluation.sampling import Sampling, members
from workbench.learning.totals import MEAN, totals_of


def score_predictions(
    training: Examples,
    tested: Examples,
    predicted: Array,
    probabilities: Floats | None,
    method: str,
    positive: object,
    sampling: Sampling | None = None,
) -> Evaluation:
    """Evaluate predictions for ``tested``, whose target may have classes beyond the training's."""
    assert training.target is not None and tested.target is not None
    y, weights, guess = tested.y, tested.weights, guess_from(training)
    sampling = sampling or Sampling.of(tested)
    common = (method, list[str](), list[str](), tested.target, tested.rows, y, predicted, weights)
    if probabilities is None:
        errors = np.abs(y - predicted)
        sums = [np.bincount(sampling.parts, weights * own) for own in (errors**2, errors, 1)]
        by_part = np.column_stack(sums[:2]) / sums[2][:, None]
        return RegressionEvaluation(*common, guess, sampling, by_part)
    size, known = tested.n_classes, probabilities.shape[1]
    probabilities = np.pad(probabilities, ((0, 0), (0, size - known)))
    matrix, part_matrices = confusion_matrices(y, predicted, weights, size, sampling)
    areas, by_part = _areas(tested, probabilities, sampling, len(part_matrices))
    scores = (probabilities, matrix, areas, class_index(tested.target, positive))
    return ClassEvaluation(*common, guess, sampling, *scores, part_matrices, by_part, known)


def guess_from(training: Examples) -> float:
    """The commonest class, or the mean."""
    assert training.target is not None
    totals = totals_of(training.y, training.weights, training.target)
    return int(totals.argmax()) if training.n_classes else float(totals[MEAN])


def _areas(
    tested: Examples, probabilities: Floats, sampling: Sampling, n_parts: int
) -> tuple[list[float | None], Floats]:
    """Each class's AUC, in all and in each part. Models of different splits score on different
    scales, so rows are compared within a split, and each split counts by its rows of the class."""
    size = tested.n_classes

    def areas_of(rows: Ints | slice) -> Floats:
        shares, y, weights = probabilities[rows].T, tested.y[rows], tested.weights[rows]
        found = np.full(size, np.nan)
        for k in np.unique(y) if np.ptp(y) else ():
            found[k] = area_under_roc(shares[k], y == k, weights)
        return found

    if (splits := sampling.splits) is None:
        whole = areas_of(slice(None))
        by_part = np.array([areas_of(rows) for rows in members(sampling.parts)[:n_parts]])
    else:
        by_split = np.array([areas_of(rows) for rows in members(splits)])
        cells = np.bincount(splits * size + tested.y, tested.weights, by_split.size)
        sizes = cells.reshape(by_split.shape) * ~np.isnan(by_split)
        part_of = np.zeros(len(by_split), np.int64)
        part_of[splits] = sampling.parts

        def mean(own: Bools | slice) -> Floats:
            totals = sizes[own].sum(axis=0)
            sums = np.nansum(by_split[own] * sizes[own], axis=0)
            return np.asarray(sums / np.where(totals > 0, totals, np.nan))

        whole, by_part = mean(slice(None)), np.array([mean(part_of == n) for n in range(n_parts)])
    return [None if np.isnan(own) else float(own) for own in whole], by_part.reshape(-1, size)


def score_of(
    metric: str, tested: Examples, predicted: Array, probabilities: Floats | None, positive: int
) -> float:
    """One metric of some predictions, without the rest of an evaluation; NaN if undefined."""
    y, weights, size = tested.y, tested.weights, tested.n_classes
    if metric in NUMBER_METRICS:
        value = regression_metrics(y, predicted, weights)[metric].value
    elif metric == "auc" and probabilities is not None:
        value = area_under_roc(probabilities[:, positive], y == positive, weights)
    else:
        matrix = np.bincount(y * size + predicted, weights, size**2).reshape(size, size)
        value = metric_from_matrix(metric, matrix.astype(np.float64), positive)
    return np.nan if value is None else value
