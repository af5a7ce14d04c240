"""What the data check reports."""

from collections.abc import Iterable
from dataclasses import field
from typing import Any, Literal, TypeAlias

from workbench.data.columns import Role
from workbench.data.records import Record
from workbench.errors import listed

Severity: TypeAlias = Literal["serious", "warning", "hint"]
Topic: TypeAlias = Literal[
    "giveaway",
    "identifier",
    "duplicates",
    "spelling",
    "rare",
    "imbalance",
    "empty",
    "constant",
    "magnitude",
    "outlier",
    "categories",
    "copy",
    "decisive",
]
MOST_APART = 5  # more findings of one kind than this are shown as one
_LONGEST_NAME = 60


class Fix(Record):
    """New ``roles`` for some columns, or else a ``step`` with its ``params`` for the recipe."""

    title: str
    roles: dict[str, Role] = field(default_factory=dict)
    step: str = ""
    params: dict[str, Any] = field(default_factory=dict)


class Finding(Record):
    """The ``title`` says what was found and where, and ``detail`` why it matters."""

    topic: Topic
    severity: Severity
    title: str
    detail: str
    columns: list[str]
    fixes: list[Fix]

    @property
    def text(self) -> str:
        return f"{self.title}. {self.detail}"

    def __str__(self) -> str:
        return self.text


def quoted(names: Iterable[str]) -> str:
    return listed(f"“{name[:_LONGEST_NAME]}{'…' * (len(name) > _LONGEST_NAME)}”" for name in names)


def set_aside(names: list[str], role: Role = "ignored") -> Fix:
    return Fix("Set it aside" if len(names) == 1 else "Set them aside", dict.fromkeys(names, role))
