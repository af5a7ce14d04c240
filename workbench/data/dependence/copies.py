"""Telling rows that were entered twice from rows that are alike by nature."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.data.arrays import Array, Floats, Ints

_ROWS_FOR_CHANCES = 2_000
_MOST_COLUMNS_TRIED = 12
_MOST_COPIES = 4
_FEW_KINDS_OF_ROW = 50


def find_copies(columns: Sequence[Floats], counts: Floats | None, most_labels: int) -> Ints | None:
    """A number for each row, which its copies share; None if no row recurs but by nature.
    ``counts`` says how many cases each row stands for, and ``most_labels`` how many the largest
    category has: rows that differ in nothing else are as natural as those labels."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    room = 1.0 if counts is None else 0.0
    for position, cells in enumerate(columns):
        hashes += _hashes(cells, position)
        room *= len(pd.unique(cells[:_ROWS_FOR_CHANCES]))
        if room > 100 * len(hashes) ** 2:  # the first columns usually tell all rows apart
            if pd.Index(hashes).is_unique:
                return None
            room = 0
    equal = pd.factorize(hashes)[0]
    sizes = np.bincount(equal, counts).astype(np.int64)
    if sizes.max() <= 1:
        return None
    is_first = np.diff(np.maximum.accumulate(equal), prepend=-1) > 0
    is_few = len(sizes) <= max(_FEW_KINDS_OF_ROW, most_labels) and sizes.mean() > _MOST_COPIES
    if not (is_few or _recur_by_nature(columns, hashes, is_first, sizes)):
        return equal
    # A coarse table that is there twice over has no row an odd number of times.
    times = int(np.gcd.reduce(sizes))
    if counts is not None or not 1 < times <= _MOST_COPIES or len(sizes) <= _FEW_KINDS_OF_ROW:
        return None
    turns = pd.Series(equal).groupby(equal).cumcount().to_numpy() % (sizes // times)[equal]
    return pd.factorize(equal + len(sizes) * turns)[0]


def _hashes(cells: Floats, position: int) -> Array:
    """A column's share of each row's hash. Shares add up, so one can be taken out again."""
    values = np.where(np.isnan(cells), np.nan, cells + 0.0)  # one NaN, and one zero
    salt = pd.util.hash_array(np.array([position + 1]))
    return np.asarray(pd.util.hash_array(values.view(np.uint64) ^ salt))


def _recur_by_nature(
    columns: Sequence[Floats], hashes: Array, is_first: Array, sizes: Ints
) -> bool:
    """Where rows are equal by chance, others are equal in all but one column. How many of those
    there are, and how often that column agrees, tell how many equal rows to expect."""
    stride = len(hashes) // _ROWS_FOR_CHANCES | 1
    counts = [np.unique(cells[::stride], return_counts=True)[1] for cells in columns]
    agreeing = np.array([own @ own / own.sum() ** 2 for own in counts])
    # Columns that agree about half of the time give the steadiest estimate.
    for at in np.argsort(abs(agreeing - 0.5), kind="stable")[:_MOST_COLUMNS_TRIED].tolist():
        if (chance := min(agreeing[at], 0.8)) > 0.005:
            without = (hashes - _hashes(columns[at], at))[is_first]
            expected = (len(without) - len(pd.unique(without))) * chance / (1 - chance)
            if np.count_nonzero(sizes > 1) <= 3 * expected + 2 * expected**0.5:
                return True
    return False
