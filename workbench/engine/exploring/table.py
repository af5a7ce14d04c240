"""The table that is explored, with what several views need to know about it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

from workbench.data.arrays import Array, Bools, Floats, Ints
from workbench.data.columns import Column, counted, format_number
from workbench.data.dataset import Dataset
from workbench.data.examples import encode
from workbench.data.weighted import Distribution, effective, weights_at
from workbench.engine.exploring.binning import tally
from workbench.engine.exploring.coefficients import Correlations
from workbench.engine.models.row_weights import row_weights

_ROWS_FOR_RANKING = 20_000
_BANDS, _BANDS_FOR_RANKING = 4, 10
_REMEMBERED_COLUMNS = 12
_FAR_WIDTHS = 5


@dataclass(frozen=True)
class Categories:
    """``codes`` are positions in ``labels``, or -1 for a missing value."""

    codes: Ints
    labels: list[str]
    weights: Floats | None

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes + 1, self.weights, len(self.labels) + 1)[1:]

    def take(self, rows: Ints) -> "Categories":
        return Categories(self.codes[rows], self.labels, weights_at(self.weights, rows))

    def commonest(self, most: int, by_size: bool = False) -> tuple["Categories", Ints]:
        """At most ``most`` categories that occur, and the position that each had before.

        If there are more, the last is all the others, with -1, and ``by_size`` sorts the rest.
        """
        kept = np.flatnonzero(self.counts)
        n_others = len(kept) - most + 1 if len(kept) > most else 0
        if n_others:
            kept = np.argsort(-self.counts, kind="stable")[: most - 1]
            kept = kept if by_size else np.sort(kept)
        places = np.append(np.full(len(self.labels), len(kept)), -1)
        places[kept] = np.arange(len(kept))
        labels = [self.labels[code] for code in kept]
        if n_others:
            labels, kept = [*labels, f"({n_others:,} others)"], np.append(kept, -1)
        return Categories(places[self.codes], labels, self.weights), kept


class Explored:
    """A data set whose columns are encoded when they are first needed.

    Rows without weight are left out. ``counts`` are the ``weights`` if those count cases.
    """

    def __init__(self, data: Dataset) -> None:
        self.weights = None if data.weights is None else row_weights(data)[0]
        self.counts: Floats | None = None
        self.n_weightless = 0
        if self.weights is not None:
            data = data.with_weighting(data.weighting)  # or fewer rows could change the inference
            kept = np.flatnonzero(self.weights)
            if n_weightless := len(data) - len(kept):
                data, self.weights = data.take(kept), self.weights[kept]
            self.counts = self.weights if data.weighting == "counts" else None
            self.n_weightless = n_weightless
        self.data, self.unit = data, "row" if self.counts is None else "case"
        self.correlations: dict[str, Correlations] = {}  # by method, as ranking is slow
        remembered = lru_cache(_REMEMBERED_COLUMNS)
        self.cells = remembered(self._cells)
        self.categories = remembered(self._categories)
        self.usual_range = remembered(self._usual_range)

    def __len__(self) -> int:
        return len(self.data)

    def size(self, rows: Ints | Bools | None = None) -> int:
        """How many rows these are, or in a table of counts how many cases. None is all."""
        if self.counts is not None:
            return int((self.counts if rows is None else self.counts[rows]).sum())
        if rows is None:
            return len(self)
        return int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows)

    def counted(self, rows: Ints | Bools | None = None) -> str:
        return counted(self.size(rows), self.unit)

    def evidence(self, rows: Ints | Bools | slice) -> Floats | None:
        """The weights of these rows, scaled to the number of independent cases they are worth."""
        weights = weights_at(self.weights, rows)
        return effective(weights) if weights is not None and self.counts is None else weights

    def distribution(self, name: str, rows: Bools | None = None) -> Distribution:
        """Of a column's known values, or of ``rows`` that have one."""
        cells = self.cells(name)
        if rows is None and self.weights is None:
            return Distribution(cells, None)
        rows = ~np.isnan(cells) if rows is None else rows
        return Distribution(cells[rows], self.evidence(rows))

    def is_number(self, name: str) -> bool:
        """Whether the column lies on a scale, as dates do too."""
        return self.data.kinds[name] in ("numeric", "date")

    def column(self, name: str) -> Column:
        if self.is_number(name):
            return self.data.column(name)
        return Column(name, "nominal", tuple(self.categories(name).labels))

    def show(self, name: str, value: float, digits: int = 6) -> str:
        """A value of a numeric or date column."""
        if self.data.kinds[name] == "date":
            return self.column(name).format(value)
        return format_number(value, digits)

    @cached_property
    def names(self) -> list[str]:
        """The target, the inputs that say most about it, and then the columns that are set aside.

        No number is shown for this order, so a large table is judged by a sample.
        """
        data, target = self.data, self.data.target
        if len(data) > _ROWS_FOR_RANKING:
            rows = np.random.default_rng(0).choice(len(data), _ROWS_FOR_RANKING, replace=False)
            data = data.take(np.sort(rows))
        sample = Explored(data)
        weights = sample.evidence(slice(None))
        classes = sample._coarse_codes(target) if target else np.zeros(len(data), np.int64)

        def place(name: str) -> tuple[int, float]:
            if name == target:
                return 0, 0
            if data.roles[name] != "input":
                return 2, 0
            codes = sample._coarse_codes(name)
            if not codes.any() or codes.min() == codes.max():
                return 3, 0
            return 1, -_association(codes, classes, weights) if target else 0

        # The weight column, weighted by itself, would mislead.
        names = [name for name, role in data.roles.items() if role != "weight"]
        return sorted(names or data.roles, key=place)

    @cached_property
    def suggested(self) -> list[str]:
        """``names`` with the target last."""
        return sorted(self.names, key=lambda name: name == self.data.target)

    @cached_property
    def numbers(self) -> list[str]:
        return [name for name in self.names if self.is_number(name)]

    def _cells(self, name: str) -> Floats:
        """Numbers, days or positions of labels. Missing and infinite values are NaN."""
        if self.is_number(name):
            return np.asarray(encode(self.data.frame, [self.column(name)]).by_column[0])
        codes = self.categories(name).codes
        return np.where(codes < 0, np.nan, codes)

    def _categories(self, name: str) -> Categories:
        """A column's labels; for numbers, a few bands of about equal size."""
        cells = self.data.frame[name]
        if self.data.kinds[name] == "nominal":
            labels = self.data.column(name).labels
            return Categories(cells.cat.codes.to_numpy().astype(np.int64), labels, self.weights)
        if self.data.kinds[name] == "text":
            positions, values = pd.factorize(cells)
            return Categories(positions.astype(np.int64), values.tolist(), self.weights)
        codes, ends = _bands(self.cells(name), self.weights, _BANDS)
        texts = [dict.fromkeys(self.show(name, end, 10) for end in pair) for pair in ends]
        return Categories(codes, [" to ".join(pair) for pair in texts], self.weights)

    def _usual_range(self, name: str) -> tuple[float, float]:
        """The limits beyond which a few values would squeeze the rest of a chart into a corner."""
        known = Distribution(self.cells(name), self.weights)
        if not self.is_number(name) or (total := round(known.total)) < 10:
            return -np.inf, np.inf
        tail = max(total // 20, 1)
        low, high = (float(known.values[known.position(end)]) for end in (tail, total - tail - 1))
        if low == high:
            return -np.inf, np.inf
        return low - _FAR_WIDTHS * (high - low), high + _FAR_WIDTHS * (high - low)

    def _coarse_codes(self, name: str) -> Ints:
        """A few codes from 0 up, of which 0 is missing."""
        if self.is_number(name):
            return _bands(self.cells(name), self.weights, _BANDS_FOR_RANKING)[0] + 1
        return self.categories(name).commonest(3 * _BANDS_FOR_RANKING)[0].codes + 1


def _bands(
    cells: Floats, weights: Floats | None, count: int
) -> tuple[Ints, list[tuple[float, float]]]:
    """Each cell's band, and each band's least and greatest value. Equal values share a band."""
    missing = np.isnan(cells)
    spread = Distribution(cells[~missing], weights_at(weights, ~missing))
    known = spread.values
    if len(known) == 0:
        return np.full(len(cells), -1), []
    starts = spread.starts()
    if len(starts) > count:
        wanted = np.searchsorted(spread.before(starts), np.arange(count) * spread.total / count)
        starts = np.unique(starts[np.minimum(wanted, len(starts) - 1)])
    codes = np.zeros(len(cells), np.int8)
    for start in starts[1:]:
        codes += cells >= known[start]
    codes[missing] = -1
    ends = [(known[start], known[end - 1]) for start, end in pairwise([*starts, len(known)])]
    return codes.astype(np.int64), ends


def _association(codes: Ints, classes: Ints, weights: Floats | None) -> float:
    """The G statistic of their cross-table, less what chance gives a table of that size."""
    counts = tally(codes, codes.max() + 1, classes, classes.max() + 1, weights)
    across, down, seen = counts.sum(axis=1), counts.sum(axis=0), counts > 0
    expected = np.outer(across, down) / counts.sum()
    freedom = (np.count_nonzero(across) - 1) * (np.count_nonzero(down) - 1)
    return float(2 * counts[seen] @ np.log(counts[seen] / expected[seen]) - 2 * freedom)
