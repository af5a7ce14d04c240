"""Histogram bins that start at round numbers, or at the start of a day, month or year."""

import numpy as np

from workbench.data.arrays import Array, Floats, Ints

_SECONDS = (1, 5, 15, 60, 300, 900, 3_600, 10_800, 21_600, 86_400, 172_800, 604_800, 1_209_600)
_MONTHS = (1, 2, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1_000)))
_DAY, _DAYS_IN_MONTH = 86_400, 30.44
_MONDAY = 4 * _DAY  # 1970 began on a Thursday


def tally(bars: Ints, n_bars: int, groups: Ints, n_groups: int, weights: Floats | None) -> Array:
    """``counts[bar, group]``."""
    counts = np.bincount(bars * n_groups + groups, weights, n_bars * n_groups)
    return counts.reshape(n_bars, n_groups)


def binned(cells: Floats, is_date: bool, detail: float, n_cases: int) -> tuple[Ints, Floats]:
    """Each cell's bar, and the edges. Bars of whole numbers are centred on the numbers."""
    wanted = round(float(np.clip(3 * n_cases ** (1 / 3), 8, 50)) * detail)
    is_whole = bool((cells == np.floor(cells)).all())
    find_edges = _date_edges if is_date else _number_edges
    edges = find_edges(float(cells.min()), float(cells.max()), wanted, is_whole)
    return np.searchsorted(edges, cells, side="right") - 1, edges - 0.5 * is_whole


def _number_edges(low: float, high: float, wanted: int, is_whole: bool) -> Floats:
    """About ``wanted`` bins of 1, 2 or 5 times a power of ten. A bin holds its lower edge."""
    rough = (high / wanted - low / wanted) or (1.0 if is_whole else abs(low) / 10)
    rough = max(rough, float(is_whole), max(-low, high) * 1e-14, 1e-300)
    power = int(np.floor(np.log10(rough)))
    step = min((1, 2, 5, 10), key=lambda step: abs(np.log(step * 10.0**power / rough)))
    first, last = (int(np.floor(end / (step * 10.0**power))) for end in (low, high))
    # Read from text, so that an edge at 0.3 is the very number that a file's 0.3 became.
    edges = [float(f"{position * step}e{power}") for position in range(first - 1, last + 3)]
    return _trimmed(np.array(edges), low, high)


def _date_edges(low: float, high: float, wanted: int, is_whole: bool) -> Floats:
    """The same for days since 1970. Weeks start on Monday."""
    rough = max((high - low) / wanted, 1.0 if is_whole else 1 / _DAY)
    if rough < 21:
        step = min(_SECONDS, key=lambda step: abs(np.log(step / _DAY / rough)))
        first, last = (int((end * _DAY - _MONDAY) // step) for end in (low, high))
        return _trimmed((np.arange(first - 1, last + 3) * step + _MONDAY) / _DAY, low, high)
    step = min(_MONTHS, key=lambda step: abs(np.log(step * _DAYS_IN_MONTH / rough)))
    first, last = (int(end / _DAYS_IN_MONTH // step) for end in (low, high))
    months = (np.arange(first - 2, last + 4) * step).astype("datetime64[M]")
    return _trimmed(months.astype("datetime64[D]").astype(np.float64), low, high)


def _trimmed(edges: Floats, low: float, high: float) -> Floats:
    first, last = np.searchsorted(edges, [low, high], side="right")
    return edges[first - 1 : last + 1]
