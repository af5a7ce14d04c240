"""A table's weights as techniques get them."""

import numpy as np

from workbench.data.arrays import Floats
from workbench.data.columns import counted
from workbench.data.dataset import Dataset
from workbench.data.weights import without_unit
from workbench.errors import WorkbenchError


def row_weights(data: Dataset) -> tuple[Floats, list[str]]:
    """A weight for each row, which is 0 where it has none, and a note on what they mean."""
    if data.weights is None:
        return np.ones(len(data)), []
    weights = np.where(np.isnan(data.weights), 0.0, data.weights)
    if len(bad := np.flatnonzero((weights < 0) | np.isinf(weights))):
        row, weight = data.rows[bad[0]] + 1, weights[bad[0]]
        raise WorkbenchError(f"Row {row:,} has the weight {weight:g}; a weight is 0 or more.")
    if data.weighting == "counts" or not weights.any():
        return weights, [f"The weights are counts, of {counted(weights.sum(), 'case')} in all."]
    return without_unit(weights), ["The weights are sampling weights, scaled to average 1."]
