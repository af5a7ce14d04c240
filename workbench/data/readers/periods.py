"""Dates, periods and durations, which SPSS and Stata store as numbers with a display format."""

import re

import numpy as np

from workbench.data.arrays import Array, Floats

_SPSS_EPOCH, _STATA_EPOCH = np.datetime64("1582-10-14", "us"), np.datetime64("1960-01-01", "us")
_SPSS_DATE = re.compile(r"[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR")
_SPSS_DURATION = re.compile(r"[DM]?TIME")
_STATA_UNIT = re.compile(r"%-?(?:t([cCdwmqhy])|d)")
_STATA_DURATION = re.compile(r"%-?t[cC][HhMmSs:.]+")
_MONTHS = {"m": 1, "q": 3, "h": 6, "y": 12}
_DAY = 86_400
_MOST_YEARS = 10_000


def is_time(display_format: str) -> bool:
    return any(own.match(display_format) for own in (_SPSS_DATE, _SPSS_DURATION, _STATA_UNIT))


def as_times(numbers: Floats, display_format: str) -> Array:
    """Durations, or dates with each period as its first day. OverflowError past the calendar."""
    if _SPSS_DURATION.match(display_format):
        return _duration(numbers)
    if _STATA_DURATION.fullmatch(display_format):
        return _duration(numbers / 1000)
    stata = _STATA_UNIT.match(display_format)
    dates = _stata_dates(numbers, stata[1] or "d") if stata else _SPSS_EPOCH + _duration(numbers)
    if np.any((dates < np.datetime64("0001")) | (dates >= np.datetime64("10000"))):
        raise OverflowError
    return dates


def _stata_dates(numbers: Floats, unit: str) -> Array:
    if unit in "cC":
        return _STATA_EPOCH + _duration(numbers / 1000)
    whole = np.floor(numbers)
    if unit == "d":
        return _STATA_EPOCH + _duration(whole * _DAY)
    if unit == "w":  # every year has 52 weeks, of which the last is longer
        return _month(whole // 52 * 12) + _duration(whole % 52 * 7 * _DAY)
    return _month((whole - 1960 * (unit == "y")) * _MONTHS[unit])


def _month(since_1960: Floats) -> Array:
    if np.any(np.abs(since_1960) > _MOST_YEARS * 12):
        raise OverflowError
    return np.asarray(np.datetime64("1960-01") + since_1960.astype("m8[M]"), "M8[us]")


def _duration(seconds: Floats) -> Array:
    if np.any(np.abs(seconds) > _MOST_YEARS * 366 * _DAY):
        raise OverflowError
    # The whole seconds go apart, as a double cannot count the microseconds of centuries.
    fraction, whole = np.modf(seconds)
    return np.asarray(whole.astype("m8[s]") + np.rint(fraction * 1e6).astype("m8[us]"))
