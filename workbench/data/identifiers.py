"""Telling identifiers from categories and measurements, by their names and values."""

import re
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats, Ints
from workbench.data.kinds import kind_of

_NUMBERED = re.compile(
    r"(?i:(^|[\W_])(id|key|no|nr|num|number|row|code|uuid|guid)\W*$|^(row\W?_?)?index$)|[a-z](Id|ID|No)$"
    r"|^(?i:id)[\W_]|^Unnamed: \d+$|^#$|編號|编号|番号|序號|序号"
)
_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)\W*$|^id[\W_])|[a-z](Id|ID)$|編號|编号")
_PEOPLE = (
    "cust|customer|client|patient|subj|subject|user|person|participant|respondent|individual|member"
    "|客戶|客户|顧客|顾客|會員|会员|病人|患者"
)
_PERSON = re.compile(
    rf"(?i)id|{_PEOPLE}|({_PEOPLE}|account|borrower|employee|household|player|student|visitor"
    r"|device|invoice|order|session|speaker|transaction|trip|visit)"
    r"[\W_]*(id|no|nr|num|number|code|key|name|編號|编号|代號)\W*"
)
_PLACE_OR_TIME = re.compile(
    r"(?i)zip|post_?(al|code)|plz|郵|邮|(^|[\W_])(date|year|yr|month|week|day)"
)
TIME_NAME = re.compile(
    r"(?i)(calendar|fiscal|sale|sold)?[\W_]*(year|yr|quarter|month|week|day|date|time|period|t|ts|epoch)"
    r"[\W_]*(month|mo|sold|stamp|key|index)?|[年月日週][份度期]?|年月日?"
)
_ROWS_TO_TELL_CODES = 10
_ROWS_TO_TELL_TEXT = 50_000
_FIRST_LOOK = 1_000
_LEAST_DISTINCT = 0.95
_LEAST_PEOPLE = 10
_TIES_TO_MISS = 20
_MOST_RANKS = 200
_WIDEST_STEP = 10
_YEARS = (1_700, 2_100)
FEW_CATEGORIES, MOST_CATEGORIES = 25, 50
MOST_ROWS_IN_GROUP = 20


def identifies_rows(column: "pd.Series[Any]", table_width: int) -> bool:
    """Whether nearly every row has a value of its own, which says nothing about it."""
    name, kind = str(column.name), kind_of(column)
    named = bool(_NUMBERED.search(name) or _PERSON.fullmatch(name))
    if kind == "date" or len(column) < (3 if named else _ROWS_TO_TELL_CODES):
        return False
    if kind == "numeric" and not _are_whole(column.to_numpy()):
        return False
    if kind == "numeric" and not named:
        return _may_count(column, table_width) and _is_counter(column.to_numpy())
    if kind == "nominal" and len(column.cat.categories) < _LEAST_DISTINCT * len(column):
        return False
    # A few repeats, as from a duplicated row, do not make an identifier a category.
    if kind == "text":  # it is set aside either way, so its first rows tell enough
        column = column.head(_ROWS_TO_TELL_TEXT)
    return column.nunique() >= _LEAST_DISTINCT * len(column)


def identifies_groups(column: "pd.Series[Any]", table_width: int) -> bool:
    """Whether its values stand for customers, patients or the like, each with a few rows. New
    rows will be of new ones, whereas a real category, such as the store, will be met again."""
    name, kind = str(column.name), kind_of(column)
    is_person, is_id = bool(_PERSON.fullmatch(name)), bool(_ID.search(name))
    if (
        kind == "date"
        or (kind == "text" and not (is_person or is_id))
        or _PLACE_OR_TIME.search(name)
    ):
        return False
    if table_width <= 2:  # it is the only input
        return False
    if kind == "numeric":
        is_large = _may_count(column, table_width) and column.iloc[0] > _FIRST_LOOK
        is_named = is_person or is_id or _NUMBERED.search(name)
        if not ((is_named or is_large) and _are_whole(column.to_numpy())):
            return False
    elif kind == "nominal" and len(column.cat.categories) < _LEAST_PEOPLE:
        return False
    codes, values = pd.factorize(column)
    are_codes = all(re.search(r"\d", str(value)) for value in values[:_LEAST_PEOPLE])
    if is_person and len(values) >= (_LEAST_PEOPLE if are_codes else FEW_CATEGORIES + 1):
        return True
    if len(values) <= MOST_CATEGORIES or len(column) > MOST_ROWS_IN_GROUP * len(values):
        return False
    if kind == "numeric" and not is_id:
        return have_like_sizes(codes) and _is_counter(np.asarray(values))
    return is_id or have_like_sizes(codes) or (are_codes and stand_together(codes))


def have_like_sizes(codes: Ints) -> bool:
    """Whether groups are more alike in size than they could be if rows were drawn one by one."""
    sizes = np.bincount(codes[codes >= 0])
    return bool(sizes.mean() >= 1.5 and sizes.var() < (sizes.mean() - 1) / 3)


def stand_together(codes: Ints) -> bool:
    """Whether the rows of each group follow each other. ``codes`` count from 0."""
    known = codes[codes >= 0]
    runs = 1 + np.count_nonzero(known[1:] != known[:-1])
    return bool(1.5 * runs <= len(known) and runs <= 1.1 * (known.max() + 1))


def _are_whole(values: Floats) -> bool:
    parts = values[:_FIRST_LOOK], values[_FIRST_LOOK:]
    return not any(np.any(part > np.floor(part)) for part in parts)


def _may_count(column: "pd.Series[Any]", table_width: int) -> bool:
    """In a narrow table, small whole numbers may well be the only real input."""
    name = str(column.name)
    if TIME_NAME.fullmatch(name) or _PLACE_OR_TIME.search(name) or name.casefold() == "age":
        return False
    if _YEARS[0] < column.iloc[0] < _YEARS[1] and _YEARS[0] < column.iloc[-1] < _YEARS[1]:
        return False
    return bool(table_width > 3 or name == "column 1" or column.iloc[0] > _FIRST_LOOK)


def _is_counter(values: Floats) -> bool:
    """Counting up steadily, or without the ties that so dense a measurement would have. The
    latter holds for a counter after its rows have been thinned, shuffled or put together."""
    first = values[:_FIRST_LOOK]
    if np.isnan(first).any() or len(np.unique(first)) < _LEAST_DISTINCT * len(first):
        return False
    steps = np.diff(values)
    if np.all(steps == 1):
        return True
    is_serial = values[0] > _FIRST_LOOK and len(values) >= 2 * MOST_CATEGORIES and steps.min() > 0
    if is_serial and steps.max() < _WIDEST_STEP * steps.mean():  # a sorted measurement has tails
        return True
    if len(values) < _MOST_RANKS and steps.min() < 0:  # such as each country's rank in wealth
        return False
    gaps = np.diff(np.sort(values))
    ties, expected = np.count_nonzero(gaps == 0), len(values) / (2 * np.median(gaps[gaps > 0]))
    return bool(expected >= _TIES_TO_MISS and ties <= expected / _TIES_TO_MISS)
