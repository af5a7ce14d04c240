"""What a model's source columns held in training, to judge new rows by."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from workbench.data.arrays import Bools, Floats
from workbench.data.baskets import Baskets
from workbench.data.columns import Column, counted
from workbench.data.dataset import Dataset
from workbench.data.examples import Examples, encode
from workbench.data.records import Record
from workbench.data.soundness import require, require_shape, require_type
from workbench.errors import listed

_MARGIN = 0.25  # of the range's width: beyond it, a value is far outside
_TREND_REACH = 10  # how many widths a column with a trend may have moved on
_TREND_CORRELATION = 0.8
_TREND_ROWS = 500
_MANY_CATEGORIES = 20
_CALENDAR_YEARS = 25
# Numbers that are moments, as (least, greatest, one year): 2024, 202401, 20240131 and Unix times.
_CALENDARS = (
    (1800, 2100, 1),
    (1800e2, 2100e2, 1e2),
    (1800e4, 2100e4, 1e4),
    (9e8, 2.5e9, 3.2e7),
    (9e11, 2.5e12, 3.2e10),
)
_PERIOD = re.compile(r"(?<![a-z])(year|yr|quarter|month|week|day|date|period)(?![a-z])", re.I)


class TrainingRanges(Record):
    """The training range and the shares of missing and new values of each source column.

    ``low`` and ``high`` are NaN for a nominal or empty column. ``new_shares`` estimate how often a
    further row brings a new category. A column ``has_trend`` if it rises or falls down the table.
    """

    names: list[str]
    is_date: Bools
    low: Floats
    high: Floats
    missing_shares: Floats
    new_shares: Floats
    has_trend: Bools

    def verify(self) -> None:
        numbers = (self.low, self.high, self.missing_shares, self.new_shares)
        require_shape(len(self.names), self.is_date, self.has_trend, *numbers)
        require_type(np.float64, *numbers)
        require_type(np.bool_, self.is_date, self.has_trend)

    def verify_for(self, sources: Sequence[Column]) -> None:
        require(self.names == [c.name for c in sources], "its ranges are those of other columns")

    @classmethod
    def of(
        cls,
        sources: Sequence[Column],
        table: Dataset | Baskets,
        training: Examples | Baskets,
        has_steps: bool,
    ) -> "TrainingRanges | None":
        """From the rows of ``table``, as it was read, that are among the ``training`` rows."""
        if isinstance(table, Baskets) or isinstance(training, Baskets):
            return None
        cells, counts = training.by_column, training.counts
        if has_steps:
            rows, first = np.unique(training.rows, return_index=True)
            cells = encode(table.frame, sources, table.conventions).by_column
            if len(rows) < len(table):
                cells = cells.take(np.flatnonzero(np.isin(table.rows, rows)), axis=1)
            counts = None if counts is None else counts[first]
        low, high = np.fmin.reduce(cells, axis=1), np.fmax.reduce(cells, axis=1)
        missing = np.array([np.count_nonzero(np.isnan(column)) for column in cells])
        new_shares = np.zeros(len(sources))
        for at, column in enumerate(sources):
            if column.is_nominal:
                low[at] = high[at] = np.nan
                new_shares[at] = _new_share(cells[at], counts)
        is_date = np.array([column.kind == "date" for column in sources], bool)
        names, shares = [column.name for column in sources], missing / cells.shape[1]
        return cls(names, is_date, low, high, shares, new_shares, _have_trend(cells, low, high))

    @cached_property
    def _calendar_margins(self) -> Floats:
        """How far dates and years may lie outside their range, as time goes on; 0 for others."""
        year = np.where(self.is_date, 365.25, 0.0)
        for least, greatest, length in _CALENDARS:
            year[~self.is_date & (self.low >= least) & (self.high <= greatest)] = length
        return _CALENDAR_YEARS * year

    @cached_property
    def _widths(self) -> Floats:
        """NaN for a constant, from which no model learns, so that no value of it is outside."""
        with np.errstate(over="ignore"):
            widths = self.high - self.low
        return np.where(widths > 1e-12 * np.abs(self.high), widths, np.nan)

    @cached_property
    def far_limits(self) -> Floats:
        """For each column, the two values beyond which a single row is marked."""
        margins = np.maximum(_MARGIN * self._widths, self._calendar_margins)
        with np.errstate(over="ignore"):
            return np.column_stack([self.low - margins, self.high + margins])

    @cached_property
    def plausible_limits(self) -> Floats:
        """For each column, the two values beyond which a whole file is not expected to lie."""
        moves_on = self.has_trend | [bool(_PERIOD.search(name)) for name in self.names]
        with np.errstate(over="ignore", invalid="ignore"):
            reach = np.where(moves_on, _TREND_REACH, 0) * self._widths
            lowest, highest = self.low - reach, self.high + reach
        lowest = np.where(self.low > 0, np.maximum(lowest, self.low / 10), lowest)  # other units
        is_calendar = self._calendar_margins[:, None] > 0
        return np.where(is_calendar, self.far_limits, np.column_stack([lowest, highest]))

    def far_outside(self, cells: Floats) -> Bools:
        """Which of the encoded cells, a line for each source column, lie far outside the range."""
        return outside(cells, self.far_limits)

    def notes(self, table: Dataset, sources: Sequence[Column]) -> list[str]:
        """A count of the rows of ``table`` that lie far outside the range, if there are any."""
        ranged = np.flatnonzero(~np.isnan(self._widths))
        cells = encode(
            table.frame, [sources[int(at)] for at in ranged], table.conventions
        ).by_column
        is_far = outside(cells, self.far_limits[ranged])
        if not is_far.any():
            return []
        rows = counted(int(is_far.any(axis=0).sum()), "row lies", "rows lie")
        names = listed(f"“{self.names[at]}”" for at in ranged[is_far.any(axis=1)])
        return [f"{rows} far outside the training range of {names}."]


def outside(cells: Floats, limits: Floats) -> Bools:
    return (cells < limits[:, :1]) | (cells > limits[:, 1:])


def _new_share(cells: Floats, counts: Floats | None) -> float:
    """The share of cells whose category occurs once (the Good-Turing estimate) or, if greater,
    that of the last fifth whose category no earlier row has, as with repeated customers."""
    is_known = ~np.isnan(cells)
    codes = cells[is_known].astype(np.intp)
    if not len(codes):
        return 1.0
    sizes = np.bincount(codes, None if counts is None else counts[is_known])
    share = float(np.count_nonzero(sizes == 1) / sizes.sum())
    if np.count_nonzero(sizes) < _MANY_CATEGORIES:  # a sorted table would mislead
        return share
    cut = len(codes) * 4 // 5
    is_new = np.bincount(codes[:cut], minlength=len(sizes)) == 0
    return max(share, float(is_new[codes[cut:]].mean()))


def _have_trend(cells: Floats, low: Floats, high: Floats) -> Bools:
    """Whether each column is correlated with the row number, on evenly spaced rows."""
    sample = cells[:, :: max(cells.shape[1] // _TREND_ROWS, 1)]
    position = np.linspace(-1, 1, sample.shape[1])
    with np.errstate(all="ignore"):
        scaled = (sample - low[:, None]) / (high - low)[:, None]
        means = np.nansum(scaled, axis=1) / np.isfinite(scaled).sum(axis=1)
        centred = np.nan_to_num(scaled - means[:, None])
        norms = np.sqrt((centred**2).sum(axis=1) * (position**2).sum())
        return np.asarray(np.abs((centred * position).sum(axis=1)) > _TREND_CORRELATION * norms)
