"""Pearson's and Spearman's correlations, each over the rows that have both values."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.data.arrays import Floats, Ints
from workbench.data.weighted import mid_ranks, weights_at
from workbench.learning.threads import available_cores, map_threads

_CELLS_IN_BLOCK = 100_000
_COLUMNS_WORTH_THREADS = 200
_LEAST_KEPT_VARIANCE = 1e-6


class Correlations:
    """All pairs at once, by matrix products. ``counts`` holds the rows, or ``cases``, behind each.

    Where missing values leave a pair only some rows, its ranks change, and its sums can cancel.
    Its entry in ``values`` is then an estimate, until ``settle`` has worked it out by itself.
    """

    def __init__(
        self,
        columns: list[Floats],
        by_rank: bool,
        weights: Floats | None = None,
        cases: Floats | None = None,
    ) -> None:
        self._by_rank, self._weights = by_rank, weights
        rank = _ranks if weights is None else partial(mid_ranks, weights=weights)
        self._columns = map_threads(rank, columns, available_cores()) if by_rank else columns
        # On small products, BLAS threads spend far longer waiting for each other than working.
        with threadpool_limits(1 if len(columns) < _COLUMNS_WORTH_THREADS else None):
            counts, sums, squares, products = _moments(self._columns, weights)
            self.counts = counts if cases is weights else _moments(columns, cases)[0]
        with np.errstate(invalid="ignore", divide="ignore"):
            spreads = squares - sums**2 / counts
            values = (products - sums * sums.T / counts) / np.sqrt(spreads * spreads.T)
        self.values: Floats = np.where(np.isfinite(values), np.clip(values, -1, 1), np.nan)
        doubtful = self.counts < self.counts.diagonal()[:, None]
        cancels = ~(spreads > _LEAST_KEPT_VARIANCE * squares)
        doubtful = (doubtful & by_rank) | (cancels & (doubtful | (weights is not None)))
        self._is_estimate = doubtful | doubtful.T

    def settle(self, pairs: list[tuple[int, int]]) -> None:
        pairs = [pair for pair in pairs if self._is_estimate[pair]]
        found = map_threads(self._alone, pairs, available_cores())
        for (a, b), value in zip(pairs, found, strict=True):
            self.values[a, b] = self.values[b, a] = value
            self._is_estimate[a, b] = self._is_estimate[b, a] = False

    def _alone(self, pair: tuple[int, int]) -> float:
        x, y = (self._columns[position] for position in pair)
        gaps = np.flatnonzero(np.isnan(x) | np.isnan(y))
        if len(gaps) == len(x):
            return np.nan
        centred = _centred_ranks if self._by_rank else _centred
        if self._weights is not None:
            centred = self._centred_by_weight
        x, y = centred(x, gaps), centred(y, gaps)
        xx, yy, xy = (float(np.einsum("i,i", a, b)) for a, b in ((x, x), (y, y), (x, y)))
        return float(np.clip(xy / (xx * yy) ** 0.5, -1, 1)) if xx and yy else np.nan

    def _centred_by_weight(self, cells: Floats, gaps: Ints) -> Floats:
        """Times the root of each weight, so that products carry the weight."""
        assert self._weights is not None
        cells, weights = _centred(cells, gaps), np.delete(self._weights, gaps)
        cells = mid_ranks(cells, weights) if self._by_rank else cells
        cells -= cells[0]  # a constant becomes exactly 0
        return np.asarray((cells - np.average(cells, weights=weights)) * np.sqrt(weights))


def _moments(
    columns: list[Floats], weights: Floats | None
) -> tuple[Floats, Floats, Floats, Floats]:
    """``[a, b]`` sums 1, a, a² and ab over the rows that have both, a block of rows at a time."""
    size, n_rows = len(columns), len(columns[0])
    scales, centres = np.array(map_threads(_scale_and_centre, columns, available_cores())).T
    counts, sums, squares, products = np.zeros((4, size, size))
    step = max(_CELLS_IN_BLOCK // size, 1_000)
    for start in range(0, n_rows, step):
        block = np.array([cells[start : start + step] for cells in columns])
        block /= scales[:, None]
        block -= centres[:, None]
        own = weights_at(weights, slice(start, start + step))
        if (missing := np.isnan(block)).any() or own is not None:
            block[missing] = 0
            known = (~missing).astype(np.float64)
            weighted = known if own is None else known * own
            counts += known @ weighted.T
            sums += block @ weighted.T
            squares += block**2 @ weighted.T
        else:
            counts += block.shape[1]
            sums += block.sum(axis=1)[:, None]
            squares += np.einsum("ij,ij->i", block, block)[:, None]
        products += block @ (block if own is None else block * own).T
    return counts, sums, squares, products


def _scale_and_centre(cells: Floats) -> tuple[float, float]:
    """Dividing by the one and taking away the other leaves small numbers, and a constant at 0."""
    low, high = (end.reduce(cells, initial=np.nan) for end in (np.fmin, np.fmax))
    if not low < high:
        return 1.0, float(low)
    scale = 2.0 ** (int(np.frexp(max(-low, high))[1]) - 1)
    scaled = cells / scale
    centre = scaled.mean()
    return scale, float(scaled[~np.isnan(scaled)].mean() if np.isnan(centre) else centre)


def _centred(cells: Floats, gaps: Ints) -> Floats:
    cells = np.delete(cells, gaps)
    scale, centre = _scale_and_centre(cells)
    return cells / scale - centre


def _ranks(cells: Floats) -> Floats:
    """Twice each value's rank from 0, which is whole even where ties share their mean rank."""
    rows = np.flatnonzero(~np.isnan(cells))  # NaN makes NumPy's sort several times slower
    rows = rows[np.argsort(cells[rows])]
    ordered, ranks = cells[rows], np.full(len(cells), np.nan)
    if (is_new := ordered[1:] != ordered[:-1]).all():
        ranks[rows] = np.arange(0.0, 2 * len(rows), 2)
    else:
        starts = np.flatnonzero(np.append(True, is_new))
        runs = np.diff(starts, append=len(rows))
        ranks[rows] = np.repeat(2 * starts + runs - 1, runs)
    return ranks


def _centred_ranks(ranks: Floats, gaps: Ints) -> Floats:
    """The ranks without the rows ``gaps``, which get 0. No sort is needed: each rank only falls
    by the values below it that have gone, and by half of those that it was tied with."""
    with np.errstate(invalid="ignore"):
        places = ranks.astype(np.int32) >> 1
    gone = np.sort(places[gaps][~np.isnan(ranks[gaps])])
    lengths = np.diff(gone, prepend=-1, append=len(ranks))
    below = np.repeat(np.arange(len(gone) + 1, dtype=np.int32), lengths)
    falls = below[:-1] + below[1:] + np.int32(len(ranks) - len(gaps) - 1)
    centred = ranks - falls.take(places, mode="clip")
    centred[gaps] = 0
    return centred
