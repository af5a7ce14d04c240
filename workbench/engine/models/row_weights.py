"""A table's weights as techniques get them."""

import numpy as np

from workbench.data.arrays import Floats
from workbench.data.columns import counted
from workbench.data.dataset import Dataset
from workbench.data.weights import without_unit
from workbench.errors import WorkbenchError

_NEGLIGIBLE = 1e-30  # of the greatest weight; products of smaller shares vanish
_LEAST_ROWS = 10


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
    notes = ["The weights are sampling weights, scaled to average 1."]
    if (is_negligible := (weights > 0) & (weights / weights.max() < _NEGLIGIBLE)).any():
        weights[is_negligible] = 0
        if np.count_nonzero(weights) < _LEAST_ROWS:
            where = "".join(f" in “{name}”" for name in data.names_with("weight"))
            raise WorkbenchError(
                f"Row {data.rows[weights.argmax()] + 1:,} has the weight {weights.max():g}{where}, "
                "beside which the other rows count for nothing. Correct it, or use no weights."
            )
        notes.append(f"A weight under {_NEGLIGIBLE} of the greatest counts as none.")
    return without_unit(weights), notes
