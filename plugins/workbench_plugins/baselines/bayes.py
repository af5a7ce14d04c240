"""Naive Bayes: scikit-learn estimates each input's distributions from the rows that have it."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from workbench import api

_FARTHEST = 1e100  # in standard deviations, so that no square overflows
_LEAST_VARIANCE = 1e-9


class Bells(api.Record):
    """A normal curve for each class, in the input's own unit."""

    means: api.Floats
    spreads: api.Floats

    def log_likelihoods(self, cells: api.Floats) -> api.Floats:
        with np.errstate(over="ignore"):
            gaps = (cells - self.means[:, None]) / self.spreads[:, None]
        np.clip(gaps, -_FARTHEST, _FARTHEST, out=gaps)
        gaps *= -0.5 * gaps
        gaps -= np.log(self.spreads)[:, None]
        gaps[:, np.isnan(cells)] = 0
        return gaps


class Shares(api.Record):
    """``log_shares[class, code]``, which is 0 for the codes that are not among those ``seen``."""

    seen: api.Ints
    log_shares: api.Floats

    def log_likelihoods(self, cells: api.Floats) -> api.Floats:
        return self.log_shares[:, np.nan_to_num(cells, nan=-1).astype(np.int64)]


class BayesModel(api.Model):
    """It covers the ``classes`` that training saw, and the inputs that vary."""

    classes: api.Ints
    priors: api.Floats
    distributions: dict[int, Bells | Shares]

    def predict(self, data: api.Examples) -> api.Array:
        scores = np.repeat(np.log(self.priors)[:, None], len(data), axis=1)
        for position, distribution in self.distributions.items():
            scores += distribution.log_likelihoods(data.by_column[position])
        probabilities = np.zeros((len(data), data.n_classes))
        probabilities[:, self.classes] = softmax(scores, axis=0).T
        return probabilities

    def summary(self) -> dict[str, Any]:
        return {"inputs": len(self.distributions), "classes": len(self.classes)}


def fit(data: api.Examples, smoothing: float, context: api.Context) -> BayesModel:
    classes, y = np.unique(data.y, return_inverse=True)
    scale = api.preparation.Scale.fit(data)
    distributions: dict[int, Bells | Shares] = {}
    for position, (column, cells) in enumerate(zip(data.inputs, data.by_column, strict=True)):
        context.progress(position / len(data.inputs), "Estimating the distributions")
        known = ~np.isnan(cells)
        cells, rows = cells[known], (y[known], data.weights[known], len(classes))
        if not len(cells) or cells.min() == cells.max():
            continue
        if column.is_nominal:
            distributions[position] = _shares(cells, *rows, len(column.values), smoothing)
        else:
            mean, unit = scale.offsets[position], scale.divisors[position]
            means, variances = _moments((cells - mean) / unit, *rows)
            distributions[position] = Bells(mean + means * unit, np.sqrt(variances) * unit)
    return BayesModel(classes, np.bincount(y, data.weights) / data.weights.sum(), distributions)


def _moments(
    cells: api.Floats, y: api.Ints, weights: api.Floats, n_classes: int
) -> tuple[api.Floats, api.Floats]:
    """Each class's mean and variance of standardised cells. Those of all the rows stand in where a
    class has too few."""
    present = np.flatnonzero(counts := np.bincount(y, minlength=n_classes))
    fitted = GaussianNB(var_smoothing=0).partial_fit(cells[:, None], y, present, weights)
    means, variances = np.zeros(n_classes), np.ones(n_classes)
    means[present], variances[present] = fitted.theta_[:, 0], fitted.var_[:, 0]
    variances[counts < 2] = 1
    # Numbers recorded in steps are uncertain by that rounding, even if a class has only one value.
    step = np.median(np.diff(np.unique(cells)))
    return means, np.maximum(variances, max(step**2 / 12, _LEAST_VARIANCE))


def _shares(
    cells: api.Floats,
    y: api.Ints,
    weights: api.Floats,
    n_classes: int,
    n_values: int,
    smoothing: float,
) -> Shares:
    pairs = y * n_values + cells.astype(np.int64)
    counts = np.bincount(pairs, weights, n_classes * n_values).reshape(n_classes, n_values)
    seen = np.flatnonzero(counts.any(axis=0))
    each = np.arange(n_classes)
    fitted = MultinomialNB(alpha=smoothing).partial_fit(counts[:, seen], each, each)
    log_shares = np.zeros((n_classes, n_values + 1))  # the last is for a missing value
    log_shares[:, seen] = fitted.feature_log_prob_[:n_classes]
    return Shares(seen, log_shares)
