"""Dates, held as days since 1970."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import numpy as np

from workbench.data.arrays import Array, Floats
from workbench.data.columns import EPOCH

_FIRST_DAY = (datetime.min - EPOCH).days
_LAST_DAY = (datetime.max - EPOCH).days
_MILLISECONDS_A_DAY = 86_400_000


def read_local_date(text: str) -> float | None:
    """Only year first, since 01/02/2024 is two different days. A time keeps its own clock."""
    try:
        moment = datetime.fromisoformat(text.strip()).replace(tzinfo=None)
    except ValueError:
        return None
    return (moment - EPOCH) / timedelta(days=1)


def read_date(text: str) -> float | None:
    """The same in UTC, which the formulas of the first release's models call."""
    try:
        moment = datetime.fromisoformat(text.strip())
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
    return (moment - EPOCH) / timedelta(days=1)


def milliseconds(days: Floats) -> Floats:
    """Whole ones, because a third of a day is not exactly eight hours in floating point."""
    return np.round(days * _MILLISECONDS_A_DAY)


def within_calendar(days: Floats) -> Floats:
    return np.where((days >= _FIRST_DAY) & (days < _LAST_DAY + 1 - 1e-5), days, np.nan)


def whole_day(days: Floats) -> Floats:
    return np.floor(milliseconds(days) / _MILLISECONDS_A_DAY)


def date_of(year: Floats, month: Floats, day: Floats) -> Floats:
    """Missing where there is no such day."""
    exists = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    exists = exists & (year % 1 == 0) & (month % 1 == 0) & (day % 1 == 0)
    months = np.where(exists, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    first, following = (
        (months + later).astype("M8[M]").astype("M8[D]").astype(np.int64) for later in (0, 1)
    )
    return np.where(exists & (day <= following - first), first + day - 1, np.nan)


def _count(moments: Array, unit: str, within: str | None = None) -> Array:
    """Whole units since 1970, or since the start of the longer unit."""
    counts = moments.astype(f"M8[{unit}]").astype(np.int64)
    return counts - _count(moments.astype(f"M8[{within}]"), unit) if within else counts


def _iso_week(moments: Array) -> Array:
    days = _count(moments, "D")
    thursday = (days - (days + 3) % 7 + 3).astype("M8[D]")
    return np.asarray(_count(thursday, "D", "Y") // 7 + 1)


PARTS: dict[str, Callable[[Array], Array]] = {
    "year": lambda moments: _count(moments, "Y") + 1970,
    "quarter": lambda moments: _count(moments, "M") % 12 // 3 + 1,
    "month": lambda moments: _count(moments, "M") % 12 + 1,
    "week": _iso_week,
    "day": lambda moments: _count(moments, "D", "M") + 1,
    "day_of_year": lambda moments: _count(moments, "D", "Y") + 1,
    "weekday": lambda moments: (_count(moments, "D") + 3) % 7 + 1,
    "hour": lambda moments: _count(moments, "h") % 24,
    "minute": lambda moments: _count(moments, "m") % 60,
    "second": lambda moments: _count(moments, "s") % 60,
}


def part_of(part: str, days: Floats) -> Floats:
    moments = milliseconds(np.nan_to_num(days)).astype(np.int64).astype("M8[ms]")
    return np.where(np.isnan(days), np.nan, PARTS[part](moments))
