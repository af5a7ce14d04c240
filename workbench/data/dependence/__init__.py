"""Finding out whether a table's rows are independent, and if not, how they must be divided."""

import numpy as np

from workbench.data.arrays import Ints
from workbench.data.dataset import Dataset
from workbench.data.dependence.groups import find_groups
from workbench.data.dependence.order import find_order, is_series
from workbench.data.examples import Dependence


def find_dependence(data: Dataset) -> Dependence:
    """The groups and the order in time that a fair test of predictions has to keep."""
    groups, names, has_copies = find_groups(data)
    times, time_column = find_order(data, groups)
    if times is None and not names and is_series(data):
        times = np.arange(len(data))
    return Dependence(by_row(data, groups), names, has_copies, by_row(data, times), time_column)


def by_row(data: Dataset, keys: Ints | None) -> Ints | None:
    """A key for each row of ``data``, placed at its position in the table as it was read."""
    if keys is None:
        return None
    placed = np.zeros(int(data.rows.max()) + 1, np.int64)
    placed[data.rows] = keys
    return placed
