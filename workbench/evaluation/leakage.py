"""Finding inputs that give the target away."""

import numpy as np

from workbench.data.arrays import Floats
from workbench.data.examples import Examples

_FIRST_LOOK = 500
_LEAST_ROWS = 10


def copies_of_target(data: Examples) -> list[str]:
    """The inputs that are the target under other labels or in other units."""
    if len(data) < _LEAST_ROWS:
        return []
    y = data.y.astype(np.float64)
    step = max(1, len(data) // _FIRST_LOOK)
    is_copy = _same_classes if data.n_classes else _same_numbers
    return [
        column.name
        for column, cells in zip(data.inputs, data.by_column, strict=True)
        if np.mean(~np.isnan(cells[::step])) > 0.9
        and is_copy(cells[::step], y[::step])
        and is_copy(cells, y)
        and np.ptp(y[~np.isnan(cells)]) > 0
    ]


def _same_classes(cells: Floats, y: Floats) -> bool:
    known = ~np.isnan(cells)
    values, classes = np.unique(cells[known]), np.unique(y[known])
    return len(values) == len(classes) == len(np.unique(cells[known] + 1j * y[known]))


def _same_numbers(cells: Floats, y: Floats) -> bool:
    known = ~np.isnan(cells)
    if np.ptp(cells[known]) == 0 or np.ptp(y[known]) == 0:
        return bool(np.ptp(cells[known]) == np.ptp(y[known]))
    with np.errstate(all="ignore"):
        return bool(abs(np.corrcoef(cells[known], y[known])[0, 1]) > 1 - 1e-7)
