"""Suggesting what each column is for."""

import re
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.columns import Note, Role
from workbench.data.identifiers import identifies_groups, identifies_rows
from workbench.data.kinds import kind_of

_TARGET_NAME = re.compile(
    r"(?i)class|target|label|outcome|response|churn(ed)?|survived|diagnosis|類別|类别|目標|目标"
)
_EVENT_NAME = re.compile(
    r"(?i)((is|has|was)[\W_]?)?(churn|default|fraud|attrition|convert|exit|cancel|readmit|approv)"
    r"(e|ed|led|ted|ulent)?([\W_]?(flag|label|yn))?|(target|label|outcome)[\W_].+|.+[\W_](target|label)"
)
_AMOUNT_NAME = re.compile(
    r"(?i)((sale|sales|selling|sold|house|total)[\W_]?)?(price|sales|revenue|profit)|salary|wage"
    r"|[總总售房][價价]|價格|价格"
)
# Where and when a row is, or how many it stands for, is seldom what anyone wants to predict.
_CIRCUMSTANCE_NAME = re.compile(
    r"(?i)(^|[\W_])(lat|latitude|lon|long|lng|longitude|zip|zipcode|postcode|year|yr|month|weekday)"
    r"($|[\W_])|^(day|hour|minute|week|quarter|name|notes?|comments?|remarks?)$|[經经緯纬]度|備註|备注"
)
_MOST_CLASS_NUMBERS = 10
_MOST_LIKELY_CLASSES = 50


def suggest_role(column: "pd.Series[Any]", table_width: int) -> tuple[Role, Note | None]:
    """The role of a column that the user has said nothing about, and why it is not an input."""
    name = str(column.name)
    if identifies_rows(column, table_width):
        return "id", Note(f"“{name}” identifies the rows, so it is set aside.", name)
    if identifies_groups(column, table_width):
        return "id", Note(f"“{name}” identifies groups of rows, so it is set aside.", name)
    if kind_of(column) == "date":
        return "ignored", Note(f"“{name}” is a date, so it is set aside.", name)
    if kind_of(column) == "text":
        return "ignored", Note(f"“{name}” is free text, so it is set aside.", name)
    return "input", None


def is_named_like_target(name: str) -> bool:
    return _TARGET_NAME.fullmatch(name) is not None


def suggest_target(frame: pd.DataFrame, roles: dict[str, Role]) -> str | None:
    """The input that a person would pick: one that is named like a target or an event; else the
    last likely one if it has classes; else a price or the like; else that last one."""
    inputs = [name for name, role in roles.items() if role == "input"][::-1]
    if len(inputs) < 2:
        return None

    def varies(name: str) -> bool:
        known = frame[name].dropna()
        return bool(len(known) and (known != known.iloc[0]).any())

    def is_likely(name: str) -> bool:
        cells = frame[name]
        is_many = kind_of(cells) == "nominal" and len(cells.cat.categories) > _MOST_LIKELY_CLASSES
        return not (is_many or _CIRCUMSTANCE_NAME.search(name) or 2 * cells.count() < len(cells))

    last = next((name for name in inputs if is_likely(name) and varies(name)), None)
    is_settled = last in inputs[:1] and (
        last == "y" or kind_of(frame[last]) == "nominal" or holds_class_numbers(frame[last])
    )
    candidates = [
        *filter(is_named_like_target, inputs),
        *(filter(_EVENT_NAME.fullmatch, inputs) if last != "y" else []),
        *([] if is_settled else filter(_AMOUNT_NAME.fullmatch, inputs)),
        *filter(None, [last]),
        *inputs,
    ]
    return next(filter(varies, candidates), None)


def holds_class_numbers(column: "pd.Series[Any]") -> bool:
    """Whether a numeric column only numbers some classes, as 0/1, -1/1 or 1/2/3 do."""
    if column.head(1_000).nunique() > _MOST_CLASS_NUMBERS:
        return False
    values = np.sort(column.dropna().unique())
    if not 1 <= len(values) <= _MOST_CLASS_NUMBERS:
        return False
    if values.tolist() in ([0, 1], [-1, 1]):
        return True
    consecutive = values[0] in (0, 1) and np.all(np.diff(values) == 1)
    return bool(consecutive and column.count() >= 3 * len(values))
