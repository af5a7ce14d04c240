"""Single-precision numbers as the decimals that were typed: 0.3, not 0.30000001192."""

import numpy as np
import pyarrow as pa

from workbench.data.arrays import Array, Floats

# In a ``reading``, this says to keep the binary value, as the first release did.
BINARY_SINGLES = "binary_singles"

_BLOCK = 16_384  # stays in the processor's cache
# Exact powers of ten, by the number of decimal places. A negative number counts from the end.
_PLACES = [*range(23), *range(-22, 0)]
_UP = np.array([float(10 ** max(places, 0)) for places in _PLACES])
_DOWN = np.array([float(10 ** max(-places, 0)) for places in _PLACES])


def as_decimals(singles: Array) -> Floats:
    """The double of each number's shortest decimal spelling."""
    if singles.dtype == np.float16:
        return singles.astype(str).astype(np.float64)
    doubles = np.empty(len(singles))
    with np.errstate(all="ignore"):
        for start in range(0, len(singles), _BLOCK):
            doubles[start : start + _BLOCK] = _shortest(singles[start : start + _BLOCK])
    return doubles


def _shortest(singles: Array) -> Floats:
    """Rounds to 6 digits, and then to more until that is the same single. Going through text is
    several times slower, and is left for the sizes at which a power of ten is inexact."""
    doubles = singles.astype(np.float64)
    sizes = np.abs(doubles)
    is_usual = (sizes >= 1e-13) & (sizes < 1e22)
    rows = np.flatnonzero(is_usual)
    places = (5 - np.floor(np.log10(sizes[rows]))).astype(np.intp)
    for _ in range(4):
        up, down, values = _UP[places], _DOWN[places], singles[rows]
        rounded = np.rint(values * up / down) * down / up
        doubles[rows] = rounded
        unsettled = np.flatnonzero(rounded.astype(np.float32) != values)
        rows, places = rows[unsettled], places[unsettled] + 1
    others = np.flatnonzero(~is_usual & (sizes > 0))
    doubles[others] = pa.array(singles[others]).cast(pa.string()).cast(pa.float64()).to_numpy()
    return doubles
