"""What a reader takes and what it hands back."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, field_validator

from workbench.data.arrays import Floats
from workbench.data.cells.singles import BINARY_SINGLES
from workbench.data.cells.spelling import FIRST_SPELLINGS, Conventions
from workbench.data.columns import Kind, Note, Role, label_of
from workbench.data.readers.limits import check_shape

# Hears the share of the work that is done, if that is known, and what is being done.
Progress: TypeAlias = Callable[[float | None, str], None]

# In a ``reading``, this says to move times with a zone to UTC, as the first release did.
UTC_TIMES = "utc_times"
# What a model or a project of the first release adds to its ``reading``.
FIRST_RELEASE_READING = {BINARY_SINGLES: "yes", UTC_TIMES: "yes", FIRST_SPELLINGS: "yes"}


def unwatched(share: float | None, activity: str) -> None:
    """The progress of a reading that nobody follows."""


@dataclass(frozen=True)
class Expected:
    """What is known of new rows from a model's training file: hints, where options are orders."""

    names: frozenset[str] = frozenset()
    reading: dict[str, str] = field(default_factory=dict)
    labels: dict[str, Any] = field(default_factory=dict)


class ReadOptions(BaseModel):
    """Overrides for what a reader would guess."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    encoding: str | None = None
    delimiter: str | None = Field(None, min_length=1, max_length=1)
    header_row: int | None = Field(None, ge=0)
    subheaders: int | None = Field(None, ge=0)
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd", "roc"] | None = None
    missing: tuple[str, ...] = ()
    sheet: str | None = Field(None, coerce_numbers_to_str=True)
    table: str | None = None
    query: str | None = None
    keep_totals: bool = False
    baskets: bool = False
    expected: Expected = Field(default_factory=Expected, exclude=True)
    progress: Progress = Field(unwatched, exclude=True)
    kinds: dict[str, Any] = Field(default_factory=dict, exclude=True)
    other_kind: Kind | None = Field(None, exclude=True)

    @property
    def binary_singles(self) -> bool:
        """Whether the rows are for a model that knows single precision by its binary values."""
        return BINARY_SINGLES in self.expected.reading

    @property
    def utc_times(self) -> bool:
        """Whether the rows are for a model that knows times with a zone by their time in UTC."""
        return UTC_TIMES in self.expected.reading

    def may_be_numeric(self, name: str) -> bool:
        """False for a column that is wanted as another kind, and so as the file spells it."""
        return self.kinds.get(name, self.other_kind) in (None, "numeric")

    def conventions(self, usual_decimal: str | None, delimiter: str | None) -> Conventions:
        """The user's spellings, then the training file's, then the format's usual one."""
        earlier = self.expected.reading
        # A file with another delimiter comes from another program, with its own decimal mark.
        if usual_decimal is None or delimiter == earlier.get("delimiter"):
            usual_decimal = earlier.get("decimal") or usual_decimal
        return Conventions(
            self.decimal,
            self.date_order,
            usual_decimal,
            earlier.get("date_order"),
            self.missing,
            self.expected.labels,
            is_guarded=delimiter is not None and FIRST_SPELLINGS not in earlier,
            utc_times=self.utc_times,
            first_spellings=FIRST_SPELLINGS in earlier,
        )

    @field_validator("delimiter")
    @classmethod
    def _is_usable(cls, delimiter: str | None) -> str | None:
        if delimiter and delimiter in '"\r\n\0':
            raise ValueError("a quote or a line’s end cannot separate cells")
        return delimiter

    @field_validator("missing", mode="before")
    @classmethod
    def _as_markers(cls, given: Any) -> tuple[str, ...]:
        if isinstance(given, str):
            given = given.split(",")
        elif not isinstance(given, Iterable):
            given = [] if given is None else [given]
        return tuple(dict.fromkeys(text for marker in given if (text := label_of(marker).strip())))


@dataclass
class RawTable:
    """Named columns: Arrow text that is still to be typed, or typed NumPy or pandas arrays.

    ``kinds`` and ``roles`` are those that the file itself declares.
    """

    columns: dict[str, Any]
    notes: list[Note] = field(default_factory=list)
    reading: dict[str, str] = field(default_factory=dict)
    weights: Floats | None = None
    usual_decimal: str | None = "."
    kinds: dict[str, Kind] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)


def respaced(titles: Iterable[str]) -> dict[str, str]:
    """For ``reading``: the titles whose spacing was tidied, which exports must still spell."""
    spelt: dict[str, str] = {}
    for title in titles:
        spelt.setdefault(" ".join(title.split()), title)
    changed = {name: title for name, title in spelt.items() if name and name != title}
    return {"titles": json.dumps(changed)} if changed else {}


def distinct_names(names: Iterable[str]) -> tuple[list[str], list[Note]]:
    """Column names that are neither blank nor repeated, with a note on each change."""
    given = [" ".join(name.split()) for name in names]
    check_shape(0, len(given))
    reserved = set(given)
    repeats: dict[str, int] = {}
    result: dict[str, None] = {}
    notes = []
    for position, name in enumerate(given, start=1):
        base = unique = name or f"column {position}"
        while unique in result or (unique != name and unique in reserved):
            repeats[base] = repeats.get(base, 1) + 1
            unique = f"{base} ({repeats[base]})"
        if unique != name:
            cause = f"repeats the name “{name}”" if name else "has no name"
            notes.append(Note(f"Column {position} {cause}, so it is called “{unique}”."))
        result[unique] = None
    return list(result), notes
