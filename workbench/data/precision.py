"""What floating point cannot carry: extreme magnitudes, and differences that are only rounding."""

from collections.abc import Sequence

import numpy as np

from workbench.data.arrays import Floats
from workbench.data.columns import Column
from workbench.errors import WorkbenchError

# A variance of squared errors is a fourth power, which must neither overflow nor vanish.
LARGEST, SMALLEST = 1e60, 1e-60
_ROUNDING = 16 * np.finfo(np.float64).eps
_LARGEST_EXACT = 2.0**53
_LARGEST_RESIDUE = 1e-7  # left by subtracting numbers of up to about a billion
_RESIDUE_BITS = 8


def bounds(cells: Floats) -> tuple[float, float]:
    """The least and the greatest known value; NaN if there is none."""
    low, high = np.fmin.reduce(cells, initial=np.nan), np.fmax.reduce(cells, initial=np.nan)
    return float(low), float(high)


def magnitude_fault(low: float, high: float, smallest: float = SMALLEST) -> str:
    """Why a column with these bounds cannot be used, in words to follow its name; or nothing."""
    farthest = max(low, high, key=abs)
    if abs(farthest) > LARGEST:
        return f"holds {farthest:.3g}, which is too large to compute with (the limit is {LARGEST})"
    if 0 < abs(farthest) < smallest:
        return f"holds only numbers too small to compute with (all are under {smallest})"
    return ""


def rounded_constant(cells: Floats, low: float, high: float) -> float | None:
    """The value of a column with these bounds that varies, but only by rounding error."""
    if not low < high:
        return None
    size = max(-low, high)
    if high - low <= _ROUNDING * size:
        is_exact = size <= _LARGEST_EXACT and low.is_integer() and high.is_integer()
        return None if is_exact else float(np.nanquantile(cells, 0.5, method="lower"))
    if low <= 0 <= high and size < _LARGEST_RESIDUE:
        # Cancellation leaves a few significant bits, while a measurement in tiny units has all.
        digits = np.frexp(cells[~np.isnan(cells)])[0] * 2**_RESIDUE_BITS
        return 0.0 if np.all(digits == np.rint(digits)) else None
    return None


def require_computable(by_column: Floats, columns: Sequence[Column]) -> None:
    """Refuse test rows whose errors would overflow. Their small numbers do no harm."""
    for cells, column in zip(by_column, columns, strict=True):
        if column.kind == "numeric":
            _refuse(column, magnitude_fault(*bounds(cells), smallest=0))


def for_learning(by_column: Floats, columns: Sequence[Column]) -> Floats:
    """Training cells in which a column that is constant but for rounding is constant.
    Extreme magnitudes are refused. The cells are copied only if one changes."""
    result = by_column
    for at, column in enumerate(columns):
        if column.kind != "numeric":
            continue
        cells = by_column[at]
        low, high = bounds(cells)
        if (value := rounded_constant(cells, low, high)) is not None:
            result = by_column.copy() if result is by_column else result
            result[at, ~np.isnan(cells)] = low = high = value
        _refuse(column, magnitude_fault(low, high))
    return result


def _refuse(column: Column, fault: str) -> None:
    if fault:
        raise WorkbenchError(
            f"“{column.name}” {fault}. Correct it, or change its unit with a formula step."
        )
