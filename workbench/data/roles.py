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
_MOST_CLASS_NUMBERS = 10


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
    """The last input that is named like a target, or else the last input that varies."""
    inputs = [name for name, role in roles.items() if role == "input"]
    if len(inputs) < 2:
        return None
    named = [name for name in inputs if is_named_like_target(name)]
    for name in [*reversed(named), *reversed(inputs)]:
        known = frame[name].dropna()
        if len(known) and (known != known.iloc[0]).any():
            return name
    return None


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
