"""The space in which rows are clustered: wild cells clipped, flags alike, missing cells skipped."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.data.arrays import Floats, Ints
from workbench.data.examples import Examples
from workbench.errors import WorkbenchError, listed
from workbench.learning.centres import measure_known, nearest
from workbench.learning.preparation import Scale

_TAIL = 0.01
_FENCE = 2  # in widths of the range between the tails
_SUSPECT_DEVIATIONS = 6  # a column within these is not searched for wild cells
_FEWEST_CASES = 20
_FEWEST_OF_A_GROUP = 5
_DONORS, _FEWEST_DONORS = 128, 16
_ROWS_AT_ONCE = 512


class Space(NamedTuple):
    """The ``scale`` and ``limits`` of a ``CentresModel``, and the training rows as ``points``, in
    which missing cells are NaN."""

    scale: Scale
    limits: Floats
    points: Floats
    has_missing: bool

    @classmethod
    def fit(cls, data: Examples, scaled: bool, threads: int = 1) -> "Space":
        if not data.inputs:
            raise WorkbenchError("The inputs have no values, so there is nothing to cluster.")
        limits, scale = np.tile([[-np.inf], [np.inf]], len(data.inputs)), Scale.unchanged(data)
        if scaled:
            _narrow_to_tame_cells(limits, data, threads)
            data = clipped(data, limits)
            scale = _scale_with_flags(data, threads)
        has_missing = bool(Scale.moments(data, threads).has_gaps.any())
        return cls(scale, limits, scale.points(data, threads), has_missing)

    def completed(self, rng: np.random.Generator) -> Floats:
        """The points, with each missing cell taken from a similar row (hot-deck imputation).

        Unlike a mean, this piles no rows up between the clusters.
        """
        if not self.has_missing:
            return self.points
        with threadpool_limits(1):  # more threads round differently, and crawl on small matrices
            return self._from_donors(rng)

    def _from_donors(self, rng: np.random.Generator) -> Floats:
        points, is_known = self.points.copy(), ~np.isnan(self.points)
        donors = rng.permutation(len(points))[:_DONORS]
        for axis in np.flatnonzero(is_known[donors].sum(axis=0) < _FEWEST_DONORS):
            more = rng.permutation(np.flatnonzero(is_known[:, axis]))[:_FEWEST_DONORS]
            donors = np.append(donors, more[: _FEWEST_DONORS - is_known[donors, axis].sum()])
        given, has = np.nan_to_num(points[donors]), is_known[donors].astype(np.float64)
        takers = np.flatnonzero(~is_known.all(axis=1))
        for rows in np.split(takers, range(_ROWS_AT_ONCE, len(takers), _ROWS_AT_ONCE)):
            cells, known = np.nan_to_num(points[rows]), is_known[rows].astype(np.float64)
            with np.errstate(all="ignore"):
                squares = (cells**2 @ has.T + known @ given.T**2 - 2 * cells @ given.T) / (
                    known @ has.T
                )
            # Donors that share no known cell with a row come last, in random order.
            is_apart = ~np.isfinite(squares)
            squares[is_apart] = 1e300 * (1 + rng.random(int(is_apart.sum())))
            best = squares.argmin(axis=1)
            cells = np.where(known, cells, given[best])
            is_open = (known == 0) & (has[best] == 0)  # the nearest donor lacks these too
            for axis in np.flatnonzero(is_open.any(axis=0) & has.any(axis=0)):
                lacking, able = np.flatnonzero(is_open[:, axis]), np.flatnonzero(has[:, axis])
                cells[lacking, axis] = given[able[squares[lacking][:, able].argmin(axis=1)], axis]
            points[rows] = cells
        return points


def clipped(data: Examples, limits: Floats | None) -> Examples:
    if limits is None or np.isinf(limits).all():
        return data
    return data.with_inputs(np.clip(data.by_column, *limits[:, :, None]), data.inputs)


def describe_limits(data: Examples, limits: Floats | None) -> str:
    if limits is None or np.isinf(limits).all():
        return ""
    names = listed(data.inputs[at].name for at in np.flatnonzero(np.isfinite(limits).any(axis=0)))
    return f"Wild values in {names} count as the nearest ordinary value."


def nearest_by_known(
    points: Floats, centres: Floats, scale: Scale | None = None, threads: int = 1
) -> tuple[Ints, Floats]:
    """As ``nearest``, but a point with missing cells is measured on its known cells."""
    labels, squares = nearest(points, centres, scale, threads)
    if len(rows := np.flatnonzero(np.isinf(squares))):
        own = points[rows] if scale is None else (points[rows] - scale.offsets) / scale.divisors
        measure_known(np.ascontiguousarray(own), np.array(centres), rows, labels, squares)
    return labels, squares


def filled_from_centres(points: Floats, centres: Floats) -> Floats:
    """Missing cells take the value of the row's own centre, which then stays its nearest."""
    if not (is_missing := np.isnan(points)).any():
        return points
    return np.where(is_missing, centres[nearest_by_known(points, centres)[0]], points)


def known_means(points: Floats, weights: Floats, labels: Ints, centres: Floats) -> Floats:
    """Each cluster's mean of its known cells. Where it has none, its centre stays."""
    means = centres.copy()
    for axis, cells in enumerate(points.T):
        is_known = ~np.isnan(cells)
        sizes = np.bincount(labels, weights * is_known, len(centres))
        sums = np.bincount(labels, weights * np.where(is_known, cells, 0), len(centres))
        np.divide(sums, sizes, out=means[:, axis], where=sizes > 0)
    return means


def _narrow_to_tame_cells(limits: Floats, data: Examples, threads: int) -> None:
    """A cell is wild if it lies far beyond the tails of its column. Rows that do so in several
    columns are a remote group, if there are enough of them."""
    if data.n_cases < _FEWEST_CASES:
        return
    found = Scale.moments(data, threads)
    reach = np.maximum(found.highs - found.means, found.means - found.lows)
    usual = min(_SUSPECT_DEVIATIONS, 0.6 * np.sqrt(data.n_cases)) * found.spreads
    wild, times_wild = {}, np.zeros(len(data), np.int32)
    for position in np.flatnonzero(reach > usual):
        cells = data.by_column[position]
        is_known = ~np.isnan(cells)
        counts = None if data.counts is None else data.counts[is_known]
        n_known = is_known.sum() if counts is None else counts.sum()
        if data.inputs[position].is_indicator or n_known < _FEWEST_CASES:
            continue
        tail = max(_TAIL, 1.5 / n_known)
        ends = np.quantile(cells[is_known], [tail, 1 - tail], method="inverted_cdf", weights=counts)
        if margin := _FENCE * (ends[1] - ends[0]):
            wild[position] = (cells < ends[0] - margin) | (cells > ends[1] + margin)
            times_wild += wild[position]
    is_remote = times_wild > 1
    if data.weights[is_remote].sum() < _FEWEST_OF_A_GROUP:
        is_remote[:] = False
    for position, is_wild in wild.items():
        tame = data.by_column[position][~is_wild | is_remote]
        ends = np.array([np.nanmin(tame), np.nanmax(tame)])
        is_cut = ends != [found.lows[position], found.highs[position]]
        limits[is_cut, position] = ends[is_cut]


def _scale_with_flags(data: Examples, threads: int) -> Scale:
    """The values of a two-valued number end up as far apart as two categories, √2."""
    scale, found = Scale.fit(data, threads), Scale.moments(data, threads)
    divisors = scale.divisors.copy()
    # Only a column of two values has the largest variance that its mean and range allow.
    largest = np.sqrt(abs(found.highs - found.means)) * np.sqrt(abs(found.means - found.lows))
    for position in np.flatnonzero((found.spreads > 0) & (found.spreads > 0.999 * largest)):
        cells, low, high = data.by_column[position], found.lows[position], found.highs[position]
        if not (data.inputs[position].is_indicator or ((low < cells) & (cells < high)).any()):
            divisors[position] = (high - low) / np.sqrt(2)
    return Scale(scale.offsets, divisors)
