"""Counts, ranks and quantiles, where a weight stands for that many rows and None for one each."""

import numpy as np

from workbench.data.arrays import Array, Bools, Floats, Ints


def weights_at(weights: Floats | None, rows: Ints | Bools | slice) -> Floats | None:
    return None if weights is None else weights[rows]


def effective(weights: Floats) -> Floats:
    """Sampling weights, scaled to add up to Kish's effective sample size."""
    return weights * float(weights.sum() / (weights @ weights or 1))


def value_counts(values: Array, weights: Floats | None) -> tuple[Array, Array]:
    """The distinct values in order, and the weight of each."""
    if weights is None:
        return np.unique(values, return_counts=True)
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, np.bincount(places, weights)


def mid_ranks(values: Array, weights: Floats | None) -> Floats:
    """The weight below each value, and half of that which is tied with it. NaN stays NaN."""
    places = np.unique(values, return_inverse=True)[1]
    sizes = np.bincount(places, weights)
    return np.where(np.isnan(values), np.nan, (sizes.cumsum() - sizes / 2)[places])


class Distribution:
    """The known ``values`` in order, with their ``weights``, which add up to ``total``."""

    def __init__(self, cells: Floats, weights: Floats | None) -> None:
        order = slice(None) if weights is None else np.argsort(cells)
        values = np.sort(cells) if weights is None else cells[order]
        self.values: Floats = values[: np.searchsorted(values, np.nan)]
        self.weights = None if weights is None else weights[order][: len(self.values)]
        self._reach = None if self.weights is None else np.append(0, self.weights.cumsum())
        self.total = float(len(self.values) if self._reach is None else self._reach[-1])

    def starts(self) -> Ints:
        """The position of the first of each run of equal values."""
        return np.flatnonzero(np.append(True, self.values[1:] != self.values[:-1]))

    def before(self, positions: Ints) -> Array:
        """The weight of the values before these positions."""
        return positions if self._reach is None else self._reach[positions]

    def position(self, weight: float) -> int:
        """The position of the value that follows this much weight."""
        found = weight if self._reach is None else self._reach.searchsorted(weight, "right") - 1
        return int(np.clip(found, 0, len(self.values) - 1))

    def quantile(self, share: float) -> float:
        """The mean over one row's worth of weight. For whole weights, that is the linear
        interpolation of NumPy, R and Excel on the repeated values."""
        start = share * max(self.total - 1, 0)
        first, last = self.position(start), self.position(start + 1)
        parts = np.diff(np.clip(self.before(np.arange(first, last + 2)) - start, 0, 1))
        halves = self.values[first : last + 1] / 2  # so that extreme values cannot overflow
        return float(self.values[first] + (halves - halves[0]) @ parts * 2)
