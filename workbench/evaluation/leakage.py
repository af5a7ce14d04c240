"""Finding reasons why a score would not hold on new rows."""

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats
from workbench.data.examples import Examples

_FIRST_LOOK = 2_000
_LEAST_ROWS = 10
_NEARLY_ALL = 0.99


def copies_of_target(data: Examples) -> list[str]:
    """The inputs that are, or nearly are, the target under other labels or in other units."""
    if len(data) < _LEAST_ROWS:
        return []
    is_copy = _same_classes if data.n_classes else _same_numbers
    step = len(data) // _FIRST_LOOK | 1
    return [
        column.name
        for column, cells in zip(data.inputs, data.by_column, strict=True)
        if is_copy(cells[::step], data.y[::step]) is not False and is_copy(cells, data.y)
    ]


def _same_classes(cells: Floats, y: Floats) -> bool | None:
    """None where the rows hold a single class, and so cannot tell."""
    values, (classes, own) = pd.factorize(cells)[0] + 1, np.unique(y, return_inverse=True)
    if values.max() > len(classes) + 1:
        return False
    counts = np.bincount(values * len(classes) + own, minlength=(values.max() + 1) * len(classes))
    wrong = len(y) - counts.reshape(-1, len(classes)).max(axis=1).sum()
    by_guessing = len(y) - np.bincount(own).max()
    return bool(wrong <= 2 * (1 - _NEARLY_ALL) * by_guessing) if by_guessing else None


def _same_numbers(cells: Floats, y: Floats) -> bool | None:
    known = ~np.isnan(cells)
    if known.mean() < 0.9:
        return False
    if np.ptp(y[known]) == 0:
        return None
    with np.errstate(all="ignore"):
        return bool(abs(np.corrcoef(cells[known], y[known])[0, 1]) > 1 - 1e-5)


def repeats_training(tested: Examples, training: Examples) -> bool:
    """Whether the test rows are training rows, in a table whose rows do not recur by nature."""

    def hashes(data: Examples) -> "pd.Series[int]":
        return pd.util.hash_pandas_object(pd.DataFrame(data.X, copy=False), index=False)

    seen = hashes(training)
    return bool(hashes(tested).isin(seen).mean() > 0.5 + seen.duplicated(keep=False).mean() / 2)
