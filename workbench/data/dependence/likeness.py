"""How alike some pairs of rows are in one column."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats, Ints
from workbench.data.dataset import Dataset

_MOST_PAIRS = 20_000
_LEAST_PAIRS = 20
_STANDARD_ERRORS = 4


class Pairs(NamedTuple):
    """The positions of the two rows of each pair."""

    first: Ints
    second: Ints


class Likeness(NamedTuple):
    """A correlation, where 0 is as alike as any two rows and 1 is equal, from ``n_pairs``."""

    value: float
    n_pairs: int

    def gain_over(self, other: "Likeness") -> float:
        """The share of the other's unlikeness that is gone here; 0 unless chance is ruled out."""
        count = min(self.n_pairs, other.n_pairs)
        if count < _LEAST_PAIRS or other.value >= 1:
            return 0.0
        gain = (self.value - other.value) / (1 - other.value)
        return gain if gain * count**0.5 > _STANDARD_ERRORS else 0.0


def cells_of(data: Dataset, name: str) -> Floats:
    """Numbers that are equal where the column's cells are, and NaN where those are missing."""
    cells, kind = data.frame[name], data.kinds[name]
    if kind == "numeric":
        return cells.to_numpy(np.float64)
    if kind == "date":
        return np.asarray((cells - cells.min()).dt.total_seconds(), np.float64)
    codes = cells.cat.codes.to_numpy() if kind == "nominal" else pd.factorize(cells)[0]
    return np.where(codes < 0, np.nan, codes)


def likeness(cells: Floats, is_nominal: bool, pairs: Pairs) -> Likeness:
    """Cohen's kappa for categories, and for numbers the correlation of their ranks."""
    stride = len(pairs.first) // _MOST_PAIRS + 1
    both = np.array([cells[pairs.first[::stride]], cells[pairs.second[::stride]]])
    both = both[:, ~np.isnan(both).any(axis=0)]
    _, codes, sizes = np.unique(both, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return Likeness(0.0, 0)
    codes = codes.reshape(both.shape)
    if is_nominal:
        apart, by_chance = np.mean(codes[0] != codes[1]), 1 - sizes @ sizes / both.size**2
    else:
        ranks = (np.cumsum(sizes) - sizes / 2)[codes]
        apart, by_chance = np.mean((ranks[0] - ranks[1]) ** 2), 2 * ranks.var()
    # Where one value is nearly all, only the others are evidence.
    n_pairs = min(both.shape[1], 5 * int(both.size - sizes.max()))
    return Likeness(float(1 - apart / by_chance), n_pairs)


def likeness_in(data: Dataset, name: str, pairs: Pairs) -> Likeness:
    return likeness(cells_of(data, name), data.kinds[name] in ("nominal", "text"), pairs)
