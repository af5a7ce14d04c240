"""The compiled product behind principal components."""

import numpy as np

from workbench.api import Floats
from workbench.api.kernels import kernel

_BLOCK = 1_024


@kernel
def project(axes: Floats, cells: Floats) -> Floats:
    """``axes @ cells``, with each sum added from left to right, as an export does.

    BLAS picks its own order, and the last bit then decides a row that lies on a tree's threshold.
    """
    result = np.zeros((len(axes), cells.shape[1]))
    for start in range(0, cells.shape[1], _BLOCK):
        for component in range(len(axes)):
            sums = result[component, start : start + _BLOCK]
            for column in range(len(cells)):
                loading, values = axes[component, column], cells[column, start : start + _BLOCK]
                for row in range(len(sums)):
                    sums[row] += loading * values[row]
    return result
