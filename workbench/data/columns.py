"""What is known about a column apart from its values."""

import math
from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from typing import Literal, TypeAlias, get_args
from unicodedata import normalize

import numpy as np

from workbench.data.records import Record
from workbench.data.soundness import require

Kind: TypeAlias = Literal["numeric", "nominal", "date", "text"]
Role: TypeAlias = Literal["input", "target", "id", "weight", "ignored"]
Value: TypeAlias = str | int | float | bool

KINDS: tuple[Kind, ...] = get_args(Kind)
ROLES: tuple[Role, ...] = get_args(Role)
EPOCH = datetime(1970, 1, 1)


class Column(Record):
    """A column as a technique sees it.

    A nominal column's cells are positions in ``values``; a date's are days since 1970. ``ordered``
    says that the values have a natural order, as bins do. An indicator is 1 for one value of a
    nominal column, and 0 for the others.
    """

    name: str
    kind: Kind = "numeric"
    values: tuple[Value, ...] = ()
    ordered: bool = False
    is_indicator: bool = False

    def verify(self) -> None:
        require(self.is_nominal or not self.values, "only a nominal column has labels")
        require(len(set(self.values)) == len(self.values), "a label is there twice")
        require(all(value == value for value in self.values), "a label is NaN")

    @property
    def is_nominal(self) -> bool:
        return self.kind == "nominal"

    @property
    def labels(self) -> list[str]:
        return [label_of(value) for value in self.values]

    def format(self, cell: float) -> str:
        """An encoded cell as the user knows it."""
        if math.isnan(cell):
            return "?"
        if self.is_nominal:
            return label_of(self.values[int(cell)])
        if self.kind == "date":
            return format_moment(EPOCH + timedelta(seconds=round(cell * 86_400)))
        return format_number(cell)


class Note(Record):
    """Something that the reader or the host decided, which the user should know.

    With ``fix_kind``, making ``column`` that kind is the one-click fix; with ``fix_reading``,
    reading the file again with those options is.
    """

    text: str
    column: str | None = None
    fix_kind: Kind | None = None
    fix_reading: dict[str, str | int] | None = None


def require_alike(own: Sequence[Column], given: Sequence[Column | None]) -> None:
    """A model's ``own`` columns must be encoded as those that it will be ``given``."""
    forms = [[c and (c.is_nominal, len(c.values)) for c in columns] for columns in (own, given)]
    require(forms[0] == forms[1], "it was fitted to other columns")


def label_of(value: object) -> str:
    """The text by which a nominal value is shown and matched."""
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if value.is_integer() else repr(float(value))
    return str(value)


def plain_spelling(label: str) -> str:
    """What labels have in common that differ only in case or spaces."""
    return "".join(label.casefold().split())


def format_number(value: float, digits: int = 10) -> str:
    """At most ``digits`` significant digits, with an exponent only for extreme sizes."""
    if value != 0 and not 1e-6 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    digits = max(digits, len(f"{abs(value):.0f}"))
    return np.format_float_positional(value + 0.0, precision=digits, fractional=False, trim="-")


def format_count(weight: float) -> str:
    """A number of rows, which row weights and missing values can make fractional."""
    return f"{weight:,.2f}".rstrip("0").rstrip(".")


def format_share(share: float) -> str:
    """A percentage that is never rounded to a 0% or 100% that it is not."""
    for decimals in range(1, 6):
        if not 0 < share < 1 or 0 < round(100 * share, decimals) < 100:
            break
    return f"{100 * share:z.{decimals}f}%"


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """A count with its noun: "1 row", "5,000 rows"."""
    return f"{format_count(count)} {noun if count == 1 else plural or noun + 's'}"


def format_moment(moment: datetime) -> str:
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def loosely(label: str) -> str:
    """A spreadsheet that has had the file turns 00970 into 970, 1 into 1.0 and True into TRUE."""
    digits = label.strip().removesuffix(".0")
    if digits.isdecimal():
        return digits.lstrip("0")
    return label.lower() if label.lower() in ("true", "false") else label.strip()


def caseless(label: str) -> str:
    """Like ``loosely``, and blind to letter case and to how an accent is encoded."""
    return normalize("NFD", normalize("NFD", loosely(label)).casefold())


def by_form(labels: Collection[str], form: Callable[[str], str]) -> dict[str, str | None]:
    """The label that has each form; None where several share it."""
    found: dict[str, str | None] = {}
    for label in labels:
        key = form(label)
        found[key] = None if key in found else label
    return found


def label_finder(labels: Collection[str]) -> Callable[[str], str | None]:
    """Finds the one label that a text is another spelling of. The closer spelling wins."""
    close, distant = by_form(labels, loosely), by_form(labels, caseless)
    return lambda text: close.get(loosely(text), distant.get(caseless(text)))
