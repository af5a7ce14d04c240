"""Finding reasons why a score would not hold on new rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.data.arrays import Array, Bools, Floats, Ints
from workbench.data.columns import Column
from workbench.data.dependence.copies import find_copies
from workbench.data.examples import Examples
from workbench.data.weighted import mid_ranks, value_counts, weights_at
from workbench.learning.mdl import mdl_cuts

_FIRST_LOOK = 2_000
_LEAST_ROWS = 10
_LEAST_ROWS_IN_ORDER = 30
_ROWS_PER_VALUE = 5
_MOST_BANDS = 20
_LEAST_BITS = 5
_NUMBERS_TO_ROUND, _LEVELS = 3, 9_973
_COPY = "copies the target"


class _Tolerance(NamedTuple):
    """How far a rule may fall short. ``exceptions`` is a share of the errors of always guessing
    the commonest class, and ``correlation`` is the least for a numeric target."""

    exceptions: float
    correlation: float


_EXACT, _EXACT_AT_FIRST_LOOK = _Tolerance(0.01, 0.99999), _Tolerance(0.1, 0.9999)
_NEAR, _NEAR_AT_FIRST_LOOK = _Tolerance(0.05, 0.99), _Tolerance(0.2, 0.95)


def copies_of_target(data: Examples) -> dict[str, str]:
    """The inputs that give the target away, each with words that say how, to follow its name."""
    return _matches(data, _EXACT, _EXACT_AT_FIRST_LOOK)


def near_copies_of_target(data: Examples) -> list[str]:
    """The inputs that alone nearly decide the target."""
    return list(_matches(data, _NEAR, _NEAR_AT_FIRST_LOOK))


def _matches(data: Examples, tolerance: _Tolerance, at_first_look: _Tolerance) -> dict[str, str]:
    if data.n_cases < _LEAST_ROWS or data.target is None or np.ptp(data.y) == 0:
        return {}
    # Among many inputs, a match has to be that much less likely to be chance.
    least_bits = _LEAST_BITS + np.log2(len(data.inputs) or 1)
    target, data = data.target, _without_stray_classes(data)
    weights = None if np.all(data.weights == 1) else data.weights
    few, found = _first_look(data, weights), {}
    is_large = len(few) < len(data)
    first = _Judge(target, data.y[few], at_first_look, -np.inf)
    final = _Judge(target, data.y, tolerance, least_bits, weights, data.counts)
    for column, cells in zip(data.inputs, data.by_column, strict=True):
        if (not is_large or first.how(column, cells[few])) and (how := final.how(column, cells)):
            found[column.name] = how
    return found


def _without_stray_classes(data: Examples) -> Examples:
    """A few mistyped labels must not hide a match with the real classes."""
    if not data.n_classes:
        return data
    sizes = np.bincount(data.y, data.counts)
    is_stray = (sizes < _LEAST_ROWS) & (_LEAST_ROWS * sizes < sizes.max())
    if np.count_nonzero(~is_stray) < 2 or not sizes[is_stray].any():
        return data
    return data.take(np.flatnonzero(~is_stray[data.y]))


def _first_look(data: Examples, weights: Floats | None) -> Ints:
    """Rows from all over the table and from every class, which clear most inputs quickly."""
    if data.n_classes:
        groups = data.y.astype(np.min_scalar_type(data.n_classes))
    else:
        groups = (data.y == np.median(data.y)).astype(np.uint8)  # it may be nearly always 0
    parts = np.split(groups.argsort(kind="stable"), np.bincount(groups).cumsum()[:-1])
    each = max(_FIRST_LOOK // len(parts), _LEAST_ROWS)
    if weights is not None:
        steps = (np.arange(each) + 0.5) / each
        reaches = [(rows, weights[rows].cumsum()) for rows in parts if len(rows)]
        parts = [rows[reach.searchsorted(steps * reach[-1])] for rows, reach in reaches]
    return np.concatenate([rows[:: len(rows) // each | 1] for rows in parts])


class _Judge:
    """Looks for a rule from one input to the target that is within the ``tolerance``, and that
    chance would meet less than once in 2 ** ``least_bits`` tries.

    Exceptions are measured by ``weights``, and chance by the ``counts`` of separate cases.
    """

    def __init__(
        self,
        target: Column,
        y: Array,
        tolerance: _Tolerance,
        least_bits: float,
        weights: Floats | None = None,
        counts: Floats | None = None,
    ) -> None:
        self._weights, self._counts = weights, counts
        self._n_cases = len(y) if counts is None else float(counts.sum())
        self._target, self._y = target, y
        self._tolerance, self._least_bits = tolerance, least_bits

    def how(self, column: Column, cells: Floats) -> str:
        if self._target.is_nominal:
            return self._by_gaps(cells) or self._by_values(column, cells)
        return self._as_number(column, cells)

    def _by_gaps(self, cells: Floats) -> str:
        missing = np.isnan(cells)
        if not missing.any():
            return ""
        sizes = np.bincount(self._y, self._weights)
        for rows, state in ((missing, "missing"), (~missing, "filled in")):
            inside = np.bincount(self._y[rows], weights_at(self._weights, rows), len(sizes))
            own = int((2 * inside - sizes).argmax())
            is_own = self._y == own
            is_match = np.average(rows == is_own, weights=self._weights) > 0.5
            if is_match and self._decides(rows.astype(np.int64), is_own.astype(np.int64)):
                return f"is {state} just when the target is “{self._target.format(own)}”"
        return ""

    def _by_values(self, column: Column, cells: Floats) -> str:
        values, n_classes = pd.factorize(cells)[0] + 1, np.count_nonzero(np.bincount(self._y))
        if values.max() <= n_classes + 1:
            is_copy = self._decides(values, self._y, leniency=2)
            return _COPY * is_copy
        if not column.is_nominal and (cuts := self._thresholds(cells, self._y)):
            where = f"at {column.format(cuts[0])}" if len(cuts) == 1 else "into ranges"
            return f"gives the target away when it is cut {where}"
        # A first look sees too few rows to tell whether a label recurs.
        recurs = values.max() * _ROWS_PER_VALUE <= self._n_cases
        may_recur = recurs or (self._least_bits < 0 and column.is_nominal)
        is_mapping = may_recur and self._decides(values, self._y)
        return "has values that each go with one class of the target" * bool(is_mapping)

    def _as_number(self, column: Column, cells: Floats) -> str:
        known = ~np.isnan(cells)
        if np.average(known, weights=self._weights) < 0.9 or np.ptp(self._y[known]) == 0:
            return ""
        if known.all():
            return self._as_known_number(column, cells)
        sizes = weights_at(self._weights, known), weights_at(self._counts, known)
        judge = _Judge(self._target, self._y[known], self._tolerance, self._least_bits, *sizes)
        return judge._as_known_number(column, cells[known])

    def _as_known_number(self, column: Column, cells: Floats) -> str:
        # A few points lie near a line by chance, though hardly on it.
        is_telling = self._tolerance != _NEAR or self._n_cases >= _LEAST_ROWS_IN_ORDER
        if is_telling and self._in_line(cells, self._y):
            return _COPY
        values = pd.factorize(cells)[0]
        if values.max() < _MOST_BANDS:
            return "names ranges of the target" * bool(self._thresholds(self._y, values))
        if column.is_nominal or self._n_cases < _LEAST_ROWS_IN_ORDER:
            return ""
        ranks = mid_ranks(cells, self._weights), mid_ranks(self._y, self._weights)
        return "is the target on another scale" * self._in_line(*ranks)

    def _in_line(self, first: Array, second: Array) -> bool:
        with np.errstate(all="ignore"):
            (xx, xy), (_, yy) = np.cov(first, second, ddof=0, aweights=self._weights)
            is_close = abs(xy / np.sqrt(xx) / np.sqrt(yy)) > self._tolerance.correlation
            return bool(is_close and xx and yy)

    def _thresholds(self, numbers: Floats, classes: Ints) -> list[float]:
        """The few cuts of ``numbers`` that decide the classes, if there are such."""
        n_classes = int(classes.max()) + 1
        weights = np.ones(len(classes)) if self._weights is None else self._weights
        cuts = mdl_cuts(numbers, classes, weights, n_classes)
        if not len(cuts):
            return []
        ranges = np.where(np.isnan(numbers), len(cuts) + 1, cuts.searchsorted(numbers))
        # An exception can earn cuts of its own, but only ranges of some size make a rule.
        sizes = np.bincount(ranges, self._counts)
        is_simple = np.count_nonzero(sizes >= _ROWS_PER_VALUE) <= 2 * n_classes + 1
        price = len(cuts) * np.log2(self._n_cases)
        return cuts.tolist() if is_simple and self._decides(ranges, classes, price) else []

    def _decides(self, groups: Ints, classes: Ints, price: float = 0, leniency: int = 1) -> bool:
        """Whether a row's group tells its class. ``price`` is the bits spent on choosing groups."""
        sizes = np.bincount(classes, self._weights)
        keys = groups * len(sizes) + classes
        pairs, totals = value_counts(keys, self._weights)
        order = np.lexsort((-totals, pairs // len(sizes)))
        commonest = order[np.diff(pairs[order] // len(sizes), prepend=-1) > 0]
        wrong, by_guessing = sizes.sum() - totals[commonest].sum(), sizes.sum() - sizes.max()
        if not by_guessing or wrong > leniency * self._tolerance.exceptions * by_guessing:
            return False
        right, sizes = (
            value_counts(keys, self._counts)[1][commonest],
            np.bincount(classes, self._counts),
        )
        # The first row of a group agrees with it for free.
        surprise = -np.log2(sizes[pairs[commonest] % len(sizes)] / self._n_cases)
        return bool(((right - 1) * surprise).sum() - price >= self._least_bits)


def copies_of_training(tested: Examples, training: Examples) -> Bools:
    """Which test rows are training rows, in a table whose rows do not recur by nature."""
    pairs = zip([*training.by_column, training.y], [*tested.by_column, tested.y], strict=True)
    columns = [np.concatenate(pair, dtype=np.float64) for pair in pairs]
    measured = [
        cells for cells, own in zip(columns, training.inputs, strict=False) if not own.is_nominal
    ]
    # A file may have been saved with fewer digits. Several numbers still tell rows apart.
    for cells in measured if len(measured) >= _NUMBERS_TO_ROUND else ():
        known = cells[~np.isnan(cells)]
        if len(known) and 0 < (spread := np.ptp(np.quantile(known, [0.1, 0.9]))) < np.inf:
            np.rint((cells - known[0]) / spread * _LEVELS, out=cells)
    counts = None
    if training.counts is not None:
        counts = np.concatenate([training.counts, tested.weights])
    most_labels = max(len(own.values) for own in training.inputs)
    if (groups := find_copies(columns, counts, most_labels)) is None:
        return np.zeros(len(tested), bool)
    return np.isin(groups[len(training) :], groups[: len(training)])
