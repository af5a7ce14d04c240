"""What the learning curve and permutation importance share: splits, samples and scores."""

import warnings
from dataclasses import replace

import numpy as np

from workbench.api.technique import Request
from workbench.api.views import Pick
from workbench.data.arrays import Array, Floats
from workbench.data.columns import counted
from workbench.data.examples import Examples
from workbench.engine.running.runs import Run
from workbench.errors import WorkbenchError
from workbench.evaluation import metrics
from workbench.evaluation.classification import class_index
from workbench.learning.resampling import Split

_OWN_FOLDS = 5
_LEAST_TESTED = 10
_SMALL, _LARGE = 5_000, 100_000


def splits_of(run: Run) -> tuple[list[Split], str]:
    """Some of the run's own splits, or new folds where it has none of use, and which they are."""
    method, count = run.spec.validation.method, len(run.folds.answers)
    is_costly = run.spec.tuning is not None or count > _LARGE
    most = 3 if is_costly else 5 if count > _SMALL else 10
    if method not in ("training", "test-file", "leave-one-out"):
        own, is_forward = run.folds.plan.splits, run.folds.plan.cases.times is not None
        # Forward in time, it is the last splits that learn from most of the rows.
        splits = [own[n] for n in (range(len(own))[-3:] if is_forward else range(len(own))[:most])]
        if len(splits) == len(own):
            return splits, f"the run's {counted(len(own), 'split')}".replace(" 1 ", " ")
        if sum(len(split.test) for split in splits) >= _LEAST_TESTED * 3:
            return splits, f"{len(splits)} of the run's {len(own):,} splits"
    splits = run.folds.inner(run.folds.whole, _OWN_FOLDS)[-most:]
    return splits, f"{counted(len(splits), 'new fold')} of the training rows"


def sampled(rows: Examples, most: int, rng: np.random.Generator) -> Examples:
    """About ``most`` rows at most. Rare classes are kept whole, and weights make up for it."""
    if len(rows) <= most:
        return rows
    classes = rows.y if rows.n_classes else np.zeros(len(rows), np.int64)
    sizes = np.bincount(classes)
    quotas = np.minimum(sizes, -(-most // np.count_nonzero(sizes)))
    shuffled = rng.permutation(len(rows))
    order = shuffled[np.argsort(classes[shuffled], kind="stable")]
    ranks = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    kept = np.sort(order[ranks < np.repeat(quotas, sizes)])
    stands_for = sizes[classes[kept]] / quotas[classes[kept]]
    return replace(rows.take(kept), weights=rows.weights[kept] * stands_for)


class Scorer:
    """Every metric of a run's target at once, so that choosing another needs no new fit.

    ``positive`` is the position of a class to score in place of the run's own.
    """

    def __init__(self, run: Run, positive: int | None = None) -> None:
        if not run.predicts:
            raise WorkbenchError(f"{run.technique.title} predicts no target, so it has no score.")
        self._answers = answers = run.folds.answers
        assert answers.target is not None
        if positive is not None and positive >= answers.n_classes:
            raise WorkbenchError("No training row has the positive class.")
        self._label = run.positive if positive is None else answers.target.labels[positive]
        self._positive = class_index(answers.target, self._label) if answers.n_classes else 0
        self.names = list(metrics.CLASS_METRICS if answers.n_classes else metrics.NUMBER_METRICS)

    def scores(self, tested: Examples, predicted: Array, probabilities: Floats | None) -> Floats:
        """In the order of ``names``; NaN is undefined."""
        y, weights, size, positive = tested.y, tested.weights, tested.n_classes, self._positive
        if probabilities is None:
            found = metrics.regression_metrics(y, predicted, weights)
        else:
            cells = np.bincount(y * size + predicted, weights, size**2)
            matrix = cells.reshape(size, size).astype(np.float64)
            area = metrics.area_under_roc(probabilities[:, positive], y == positive, weights)
            found = metrics.overall_metrics(matrix)
            found |= metrics.class_metrics(metrics.Counts.of(matrix, positive), area, "")
        return np.array([found[name].value for name in self.names], np.float64)

    def metric(self, wanted: str | None) -> str:
        return metrics.metric_for(wanted, self._answers.y, self._answers.n_classes, self._positive)

    def title(self, metric: str) -> str:
        is_overall = metric in ("accuracy", "error_rate", "kappa", *metrics.NUMBER_METRICS)
        return metrics.TITLES[metric] + ("" if is_overall else f" of “{self._label}”")

    def pick(self, request: Request) -> Pick:
        chosen = request.option("metric", self.names.index(self.metric(None)))
        return Pick("metric", "Metric", [metrics.TITLES[name] for name in self.names], chosen)


def mean_and_spread(scores: Floats) -> tuple[Floats, Floats]:
    """Over the first axis, of the scores that are defined."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmean(scores, axis=0), np.nanstd(scores, axis=0, ddof=1)
