"""Dates and times as people and spreadsheets write them."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Array, Bools, Floats
from workbench.data.cells.spelling import (
    Conventions,
    Readings,
    matches,
    to_floats,
    with_plain_digits,
)

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAYS = "mon|tue|wed|thu|fri|sat|sun"
_WEEKDAY = rf"(?:(?:{_DAYS})[a-z]*,? )?"
DATE_WORDS = rf"(?i:{_DAYS}|{'|'.join(_MONTHS)}|q\d)"  # the only words that can start a date
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r"[ \x{202f}]?(?P<half>am|pm)? ?"
    r"(?:z|utc|(?P<zone_sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_SHORT_DOTTED = r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)"
# In the last layout either of ``first`` and ``then`` may be the day.
_LAYOUTS = [
    r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)[日.]?",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    _SHORT_DOTTED,
    rf"{_WEEKDAY}(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?{_MONTH_NAME},?[- /]?{_YEAR}",
    rf"{_WEEKDAY}{_MONTH_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
    rf"(?P<first>\d\d?)[-/](?P<then>\d\d?)[-/]{_YEAR}",
]
# Without a day, only a likely year tells a date from a part number such as 4711-03.
_LIKELY_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_ERA = "(?:中華)?民國 ?"
_ROC_YEAR = r"(?:0\d|1[0-4])\d"
_PERIODS = [
    rf"{_LIKELY_YEAR}[-/](?P<month>\d\d)",
    rf"{_LIKELY_YEAR}(?:[- ]?m|年 ?)(?P<month>\d\d?)月?",
    rf"(?P<month>\d\d?)[-/]{_LIKELY_YEAR}",
    rf"{_MONTH_NAME},?[- /]?{_LIKELY_YEAR}",
    rf"{_LIKELY_YEAR}[- /]?{_MONTH_NAME}",
    rf"{_LIKELY_YEAR}[- /]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[- /]?{_LIKELY_YEAR}",
    rf"{_LIKELY_YEAR}[- ]?w(?P<week>\d\d?)(?:-(?P<day>[1-7]))?",
    rf"{_ERA}(?P<roc>\d{{1,3}}) ?年 ?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?日{_TIME})?",
    rf"(?P<roc>{_ROC_YEAR})年 ?(?P<month>\d\d?)月",
]
# Only the date orders "ymd" and "roc" read these.
_YEARS_FIRST = [
    rf"(?P<year>\d\d|{_ROC_YEAR})[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)日?{_TIME}",
    rf"(?P<year>\d\d|{_ROC_YEAR})\.(?P<month>\d\d)\.(?P<day>\d\d){_TIME}",
]
ISO = r"[1-9]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?"
DOTTED = r"\d\d?\.\d\d?\.\d\d.*"
_FIRST_SHORT_YEAR = 1930  # as in spreadsheets
_YEAR_BEFORE_ROC = 1911


def read_dates(texts: pa.Array, conventions: Conventions | None = None) -> Readings:
    """Read texts under each date order, as seconds since 1970 on their own zone's clock.

    Dates with dots are never month first, unless the user says so. A period is its first day.
    """
    conventions = conventions or Conventions()
    day_first = _iso_seconds(texts)
    if not np.isnan(day_first).any():
        return Readings(dict.fromkeys(("dmy", "mdy", "ymd", "roc"), day_first))
    month_first, is_read = day_first.copy(), ~np.isnan(day_first)
    has_year_last = np.zeros(len(texts), bool)
    texts = pc.utf8_lower(with_plain_digits(texts))
    periods = [] if conventions.first_spellings else _PERIODS
    for layout in [*(own + _TIME for own in _LAYOUTS), *periods]:
        is_short_dotted = layout.startswith(_SHORT_DOTTED)
        if conventions.date_order == "mdy" and layout.startswith("(?P<day>"):
            layout = layout.replace("<day>", "<first>").replace("<month>", "<then>")
        found, parts = _find(texts, layout, ~is_read, conventions)
        if not len(found):
            continue
        if "then" in parts:
            day_first[found] = _seconds(parts | {"month": parts["then"], "day": parts["first"]})
            month_first[found] = _seconds(parts | {"month": parts["first"], "day": parts["then"]})
        else:
            day_first[found] = month_first[found] = _seconds(parts)
        has_year_last[found] = is_short_dotted or "then" in parts
        is_read[found] = ~(np.isnan(day_first[found]) & np.isnan(month_first[found]))

    year_first = np.where(has_year_last, np.nan, day_first)
    taiwanese, unlikely = year_first.copy(), {"roc"}
    is_doubtful = np.zeros(len(texts), bool)
    is_known = not conventions.first_spellings or conventions.date_order in ("ymd", "roc")
    for layout in _YEARS_FIRST if is_known else []:
        found, parts = _find(texts, layout, np.isnan(taiwanese), conventions)
        if not len(found):
            continue
        written = parts["written_year"]
        year_first[found] = np.where(parts["year"] > written, _seconds(parts), np.nan)
        taiwanese[found] = _seconds(parts | {"year": written + _YEAR_BEFORE_ROC})
        # 31/01/24 is seldom of 1931, and 31/02/24 is more often a slip.
        is_month_end = (written == 30) | (written == 31)
        is_doubtful[found] = (is_month_end | (written == 29)) & ~is_read[found]
        if is_month_end.any() or layout is _YEARS_FIRST[-1]:
            unlikely.add("ymd")
    orders = {"dmy": day_first, "mdy": month_first, "ymd": year_first, "roc": taiwanese}
    return Readings(orders, frozenset(unlikely), is_doubtful)


def are_year_spans(texts: pa.Array) -> bool:
    """Whether these are seasons or school years: 2008-09 and 2009-10 are no months."""
    if not matches(texts, r"\d{4}[-/]\d\d").all():
        return False
    return all((int(text[:4]) + 1) % 100 == int(text[5:]) for text in texts.to_pylist())


def to_moments(seconds: Floats) -> Array:
    """Seconds since 1970 as datetime64, with NaT for NaN."""
    return np.round(seconds * 1e6).astype("datetime64[us]")


def _iso_seconds(texts: pa.Array) -> Floats:
    """The quick way for the commonest spelling. One impossible date leaves all to the patterns."""
    seconds = np.full(len(texts), np.nan)
    is_iso = matches(texts, ISO)
    with suppress(pa.ArrowInvalid):
        moments = texts.filter(is_iso).cast(pa.timestamp("us"))
        seconds[is_iso] = np.asarray(moments.cast(pa.int64())) / 1e6
    return seconds


def _find(
    texts: pa.Array, layout: str, among: Bools, conventions: Conventions
) -> tuple[Array, dict[str, Floats]]:
    """The positions of the texts in this layout, and their parts as numbers."""
    found = np.flatnonzero(among)
    if len(found):
        found = found[matches(texts.take(found), layout)]
    if not len(found):
        return found, {}
    groups = pc.extract_regex(texts.take(found), f"^{layout}$")
    parts: dict[str, Floats] = {}
    for field, written in zip(groups.type, groups.flatten(), strict=True):
        if field.name.startswith("zone") and not conventions.utc_times:
            continue
        if field.name == "name":
            parts["month"] = np.asarray(pc.index_in(written, pa.array(_MONTHS))) + 1.0
        elif field.name in ("half", "zone_sign"):
            places = pc.index_in(written, pa.array(["", "pm", "+", "am", "-"], written.type))
            parts[field.name] = np.array([0.0, 1, 1, -1, -1]).take(np.asarray(places))
        else:
            lengths = np.asarray(pc.binary_length(written))
            values = np.nan_to_num(to_floats(written, lengths > 0), nan=field.name == "day")
            parts[field.name] = values
            if field.name == "year":
                in_century = _FIRST_SHORT_YEAR + (values - _FIRST_SHORT_YEAR) % 100
                parts |= {
                    "year": np.where(lengths == 2, in_century, values),
                    "written_year": values,
                }
    return found, parts


def _seconds(parts: dict[str, Floats]) -> Floats:
    year = parts["roc"] + _YEAR_BEFORE_ROC if "roc" in parts else parts["year"]
    month = parts.get("month", 3 * parts.get("quarter", np.ones(len(year))) - 2)
    days = (parts.get("day", np.ones(len(year))) - 1).astype(np.int64)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    dates = months.astype("datetime64[D]")
    if "week" in parts:  # an ISO week belongs to the year of its Thursday
        thursdays = np.busday_offset(dates, parts["week"].astype(int) - 1, "forward", "Thu")
        dates = thursdays - 3 + days
        valid = thursdays.astype("datetime64[Y]") == months.astype("datetime64[Y]")
    else:
        dates = dates + days
        valid = (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == months)
    names = ("half", "hour", "minute", "second", "zone_sign", "zone_hour", "zone_minute")
    half, hour, minute, second, sign, zone_hour, zone_minute = (parts.get(n, 0) for n in names)
    hour = np.where(half == 0, hour, hour % 12 + 12 * (half > 0))
    valid &= (year >= 1) & (hour < 24) & (minute < 60) & (second < 61)
    zone = sign * (zone_hour * 60 + zone_minute)
    minutes = (dates.astype(np.int64) * 24 + hour) * 60 + minute - zone
    return np.where(valid, minutes * 60 + second, np.nan)
