"""ReliefF and RReliefF: a good input differs between near rows only if their targets differ."""

import numpy as np
from scipy.spatial.distance import cdist

from workbench import api
from workbench.api import cases
from workbench_plugins.preparation.selection.choice import at_most

_MOST_ROWS = 5_000
_PERIODS = 10
_MOST_PROBES = 1_000
_LEAST_PROBES = 100
_MOST_DIFFERENCES = 500_000_000
_CELLS_AT_ONCE = 500_000


class _Space:
    """Inputs that differ by 0 to 1. A gap differs as much as two random rows do on average."""

    def __init__(self, data: api.Examples) -> None:
        self._is_nominal = np.array([column.is_nominal for column in data.inputs])
        pairs = list(zip(data.by_column, self._is_nominal, strict=True))
        scaled = np.array([cells if nominal else _unit(cells) for cells, nominal in pairs])
        self._points = np.ascontiguousarray(scaled.T)
        self._has_gaps = np.isnan(scaled).any(axis=1)
        self._usual = np.zeros(len(scaled))
        for at in np.flatnonzero(self._has_gaps):
            self._usual[at] = _mean_difference(scaled[at], self._is_nominal[at])
        self._numbers = np.ascontiguousarray(self._points[:, ~self._is_nominal & ~self._has_gaps])
        self._labels = np.ascontiguousarray(self._points[:, self._is_nominal & ~self._has_gaps])

    def distances(self, probes: api.Ints) -> api.Floats:
        """From each probe to every row; to itself, infinite."""
        total = np.zeros((len(probes), len(self._points)))
        if self._numbers.size:
            total += cdist(self._numbers[probes], self._numbers, "cityblock")
        if self._labels.size:
            total += cdist(self._labels[probes], self._labels, "hamming") * self._labels.shape[1]
        for at in np.flatnonzero(self._has_gaps):
            cells = self._points[:, at].copy()
            total += _bounded(cells[probes, None] - cells, self._usual[at])
        total[np.arange(len(probes)), probes] = np.inf
        return total.round(9)

    def differences(self, probes: api.Ints, near: api.Ints) -> api.Floats:
        """By probe, neighbour and input."""
        return _bounded(self._points[near] - self._points[probes, None], self._usual)


def _bounded(differences: api.Floats, usual: api.Floats) -> api.Floats:
    return np.where(np.isnan(differences), usual, np.minimum(abs(differences), 1))


def _unit(cells: api.Floats) -> api.Floats:
    low, high = np.fmin.reduce(cells) / 2, np.fmax.reduce(cells) / 2
    return np.asarray((cells / 2 - low) / ((high - low) or 1))


def _mean_difference(cells: api.Floats, is_nominal: bool) -> float:
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    if len(values) < 2:
        return 0.0
    shares = counts / counts.sum()
    if is_nominal:
        return float(1 - np.square(shares).sum())
    below = shares.cumsum()[:-1]
    return float((2 * below * (1 - below) * np.diff(values)).sum())


def _nearest(distances: api.Floats, count: int) -> api.Ints:
    """Of equally near rows, the first are taken."""
    count = min(count, distances.shape[1])
    reach = np.partition(distances, count - 1, axis=1)[:, count - 1, None]
    within, tied = distances < reach, distances == reach
    within |= tied & (tied.cumsum(axis=1, dtype=np.int32) <= count - within.sum(axis=1)[:, None])
    return np.nonzero(within)[1].reshape(-1, count)


def _periods(data: api.Examples) -> api.Ints | None:
    if (times := data.times) is None or times.min() == times.max():
        return None
    ranks = np.unique(times, return_inverse=True)[1]
    return np.asarray(ranks * _PERIODS // (ranks.max() + 1))


def relief_scores(data: api.Examples, neighbours: int, context: api.Context) -> api.Floats:
    data = cases.expanded(at_most(_MOST_ROWS, data, context.rng), _MOST_ROWS)
    groups, periods = cases.groups_of(data), _periods(data)
    space, weights = _Space(data), data.weights / data.weights.sum()
    count = min(max(_MOST_DIFFERENCES // data.X.size, _LEAST_PROBES), _MOST_PROBES)
    probes = np.arange(len(data))
    if count < len(data):
        probes = np.flatnonzero(api.stratified_share(data.y, count / len(data), context.rng))
    classes = data.y if data.n_classes else np.zeros(len(data), np.int64)
    priors, numbers = np.bincount(classes, weights), _unit(data.y.astype(np.float64))

    # For neighbours whose target is unlike the probe's, and for those alike: their weighted
    # differences in each input, and their weight.
    sums, totals = np.zeros((2, len(data.inputs))), np.zeros(2)
    size = _CELLS_AT_ONCE // max(len(data), neighbours * len(data.inputs)) + 1
    for start in range(0, len(probes), size):
        context.progress(start / len(probes), "Comparing near rows")
        block = probes[start : start + size]
        distances = space.distances(block)
        # A row's own group and period are near it and share its target, whatever the inputs mean.
        if groups is not None:
            distances[groups[block, None] == groups] = np.inf
        if periods is not None:
            distances[periods[block, None] <= periods] = np.inf
        for own in np.flatnonzero(priors):
            members = np.flatnonzero(classes == own)
            near = members[_nearest(distances[:, members], neighbours)]
            say = weights[near] * np.isfinite(np.take_along_axis(distances, near, axis=1))
            say *= weights[block, None] / np.maximum(say.sum(axis=1, keepdims=True), 1e-300)
            if data.n_classes:
                unlike = (classes[block, None] != own) * 1.0
                others = np.maximum(1 - priors[classes[block, None]], 1e-12)
                say *= np.where(unlike, priors[own] / others, 1)
            else:
                unlike = abs(numbers[near] - numbers[block, None])
            parts = np.array([say * unlike, say * (1 - unlike)])
            sums += np.einsum("spn,pni->si", parts, space.differences(block, near))
            totals += parts.sum(axis=(1, 2))
    means = sums / np.maximum(totals, 1e-300)[:, None]
    return np.asarray(means[0] - means[1])
