"""The inputs as numbered bins, which is how the search sees them."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench import api
from workbench.api import cases
from workbench.api.kernels import starts_of
from workbench.api.rules import Condition


class Bins(NamedTuple):
    """Column ``j`` owns the bins from ``starts[j]`` to before ``starts[j + 1]``; the last of them
    is for missing values. ``of_row[row, j]`` is a cell's bin, and ``highest[bin]`` the highest
    cell that a bin holds. The cells are there too, because one column of them is read faster."""

    of_row: api.Array
    starts: api.Ints
    is_nominal: api.Bools
    highest: api.Floats
    by_column: api.Floats


class Grid:
    """A bin is a nominal value, or a run of the sorted numbers."""

    def __init__(self, data: api.Examples, thresholds: int) -> None:
        self._ranges = [
            None if column.is_nominal else _ranges(cells, data.weights, thresholds)
            for column, cells in zip(data.inputs, data.by_column, strict=True)
        ]
        sizes = [
            len(column.values if ranges is None else ranges[0])
            for column, ranges in zip(data.inputs, self._ranges, strict=True)
        ]
        starts = starts_of(np.array(sizes, np.int64) + 1)
        of_row = np.empty((len(data), len(sizes)), np.uint32)
        highest = np.full(starts[-1], np.nan)
        for column, (cells, ranges) in enumerate(zip(data.by_column, self._ranges, strict=True)):
            own = cells if ranges is None else np.searchsorted(ranges[1], cells)
            of_row[:, column] = starts[column] + np.where(np.isnan(cells), sizes[column], own)
            own_bins = slice(starts[column], starts[column + 1] - 1)
            highest[own_bins] = np.arange(sizes[column]) if ranges is None else ranges[1]
        is_nominal = np.array([column.is_nominal for column in data.inputs], bool)
        self.bins = Bins(of_row, starts, is_nominal, highest, data.by_column)

    @cached_property
    def n_tests(self) -> int:
        """How many different tests a rule can choose from."""
        is_filled = np.zeros(self.bins.starts[-1], bool)
        is_filled[self.bins.of_row] = True
        has_gaps = is_filled[self.bins.starts[1:] - 1]
        n_known = np.add.reduceat(is_filled, self.bins.starts[:-1], dtype=np.int64) - has_gaps
        splits = np.where(self.bins.is_nominal & (n_known > 2), n_known, (n_known - 1).clip(0))
        return int((2 * splits * (1 + has_gaps) + 2 * has_gaps).sum())

    def condition(self, column: int, at: int, beyond: int, negated: int, missing: int) -> Condition:
        """A test of the search as a condition. See ``search`` for the arguments."""
        start, stop = self.bins.starts[column : column + 2].tolist()
        ranges, or_missing = self._ranges[column], bool(missing)
        if ranges is None:
            codes = () if at == stop - 1 else (at - start,)
            return Condition(column, codes=codes, negated=bool(negated), or_missing=or_missing)
        if at == stop - 1:
            return Condition(column, low=math.inf, or_missing=True)
        threshold = _between(float(ranges[1][at - start]), float(ranges[0][beyond - start]))
        if negated:
            return Condition(column, low=threshold, or_missing=or_missing)
        return Condition(column, high=threshold, or_missing=or_missing)


def _ranges(
    cells: api.Floats, weights: api.Floats, thresholds: int
) -> tuple[api.Floats, api.Floats]:
    """The lowest and the highest number of each bin."""
    known, reached = cases.equal_frequency_ends(cells, weights, min(thresholds + 1, len(cells)))
    if not len(known):
        return known, known
    ends = np.arange(len(known))
    if len(ends) > thresholds + 1:
        # A value that fills several steps gets a bin to itself.
        before = reached[1:][np.diff(reached) == 0] - 1
        ends = np.union1d(reached, before[before >= 0])
    return known[np.append(0, ends[:-1] + 1)], known[ends]


def _between(low: float, high: float) -> float:
    """A short number near the middle, which is at least ``low`` and below ``high``."""
    middle, leeway = low / 2 + high / 2, high / 8 - low / 8
    if leeway > 0:
        middle = round(middle, -math.floor(math.log10(2 * leeway)))
    return middle if low <= middle < high else low
