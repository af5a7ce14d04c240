"""What scoring reports."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import field, replace

from workbench.data.columns import counted
from workbench.data.records import Record
from workbench.errors import WorkbenchError, listed

_MOST_COLUMNS = 5


class Unseen(Record):
    """A column's cells that the model cannot use: new labels, or words among numbers or dates."""

    column: str
    count: int
    examples: list[str]

    def __str__(self) -> str:
        examples = listed(f"“{own}”" for own in self.examples)
        return f"{self.count:,} in “{self.column}”, such as {examples}"


class OutOfRange(Record):
    """A column's cells that lie far outside its ``training_range``."""

    column: str
    count: int
    training_range: str
    example: str

    def __str__(self) -> str:
        return (
            f"{self.count:,} in “{self.column}” (trained on {self.training_range}), "
            f"such as {self.example}"
        )


class Unusable(Record):
    """A column that is empty, unseen or out of range in nearly every row."""

    column: str
    reason: str


class UnusableColumnsError(WorkbenchError):
    """The refusal of ``columns``, which can be overruled."""

    columns: Sequence[Unusable] = ()


def require_usable(source: str, unusable: Sequence[Unusable], accepted: Collection[str]) -> None:
    if refused := [found for found in unusable if found.column not in accepted]:
        names = [found.column for found in refused]
        flags = " ".join(f"--accept {shlex.quote(name)}" for name in names)
        error = UnusableColumnsError(
            f"{source}: {reasons_text(refused)} To score it anyway, give {flags} on the command "
            f"line, or accept={names!r} in Python."
        )
        error.columns = refused
        raise error


def reasons_text(unusable: Sequence[Unusable]) -> str:
    reasons = [found.reason for found in unusable[:_MOST_COLUMNS]]
    if others := [f"“{found.column}”" for found in unusable[_MOST_COLUMNS:]]:
        reasons.append(f"Also unusable: {listed(others)}.")
    return " ".join(reasons)


class Scored(Record):
    """The counts and notes of a scoring. ``added`` names the new columns, among them any
    ``mark_column``. ``formulas`` counts the cells that got an apostrophe, and ``remarks`` are the
    notes on everything but unseen values, far values and unusable columns."""

    rows: int = 0
    added: list[str] = field(default_factory=list)
    unseen: list[Unseen] = field(default_factory=list)
    rows_with_unseen: int = 0
    formulas: int = 0
    remarks: list[str] = field(default_factory=list)
    out_of_range: list[OutOfRange] = field(default_factory=list)
    rows_out_of_range: int = 0
    mark_column: str = ""
    unusable: list[Unusable] = field(default_factory=list)

    @classmethod
    def together(cls, parts: list["Scored"]) -> "Scored":
        unseen: dict[str, Unseen] = {}
        for own in (own for part in parts for own in part.unseen):
            unseen.setdefault(own.column, Unseen(own.column, 0, own.examples)).count += own.count
        far: dict[str, OutOfRange] = {}
        for found in (found for part in parts for found in part.out_of_range):
            far.setdefault(found.column, replace(found, count=0)).count += found.count
        return cls(
            sum(part.rows for part in parts),
            parts[0].added,
            list(unseen.values()),
            sum(part.rows_with_unseen for part in parts),
            sum(part.formulas for part in parts),
            list(dict.fromkeys(remark for part in parts for remark in part.remarks)),
            list(far.values()),
            sum(part.rows_out_of_range for part in parts),
            parts[0].mark_column,
        )

    @property
    def warning(self) -> str:
        if not self.unseen:
            return ""
        rows = counted(self.rows_with_unseen, "row has", "rows have")
        return (
            f"{rows} unseen or unreadable values: {_by_column(self.unseen)}. These rows are "
            "scored too, with such a value as missing unless a step gives it a meaning."
        )

    @property
    def range_warning(self) -> str:
        if not self.out_of_range:
            return ""
        rows = counted(self.rows_out_of_range, "row lies", "rows lie")
        marked = f", and are marked in “{self.mark_column}”" if self.mark_column else ""
        return (
            f"{rows} far outside the training range: {_by_column(self.out_of_range)}. "
            f"Such predictions can be far off{marked}."
        )

    @property
    def notes(self) -> list[str]:
        warnings = reasons_text(self.unusable), self.warning, self.range_warning
        return [*filter(None, warnings), *self.remarks]

    def __str__(self) -> str:
        return " ".join([f"Scored {counted(self.rows, 'row')}.", *self.notes])


def _by_column(findings: Sequence[Unseen | OutOfRange]) -> str:
    more = len(findings) - _MOST_COLUMNS
    text = "; ".join(map(str, findings[:_MOST_COLUMNS]))
    return text + (f"; and in {counted(more, 'more column')}" if more > 0 else "")


class Preview(Record):
    """``columns`` holds the first rows of the output as text. While ``missing`` names a column,
    with its likely match among the ``spare`` ones, nothing is counted or predicted."""

    model_title: str
    counts: Scored
    columns: list[tuple[str, list[str | None]]]
    has_reasons: bool = False
    missing: dict[str, str | None] = field(default_factory=dict)
    spare: list[str] = field(default_factory=list)
