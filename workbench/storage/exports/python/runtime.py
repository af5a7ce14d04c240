"""The helpers of an exported Python module, which gets a copy of those that it uses.

They need only the standard library of Python 3.9. A missing value of any type is NaN.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from functools import cache, reduce
from operator import add, mul
from typing import Any
from unicodedata import normalize

from workbench.data.columns import label_finder

MISSING = math.nan
EPOCH = datetime(1970, 1, 1)
BLANKS = (
    "",
    "?",
    "#N/A",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
)


def is_missing(value: Any) -> bool:
    return bool(value != value)


def cell_text(value: Any) -> str:
    """A cell as text, which is empty if the cell is."""
    if value is None or type(value).__name__ == "NAType" or is_missing(value):
        return ""
    text = re.sub(r'^="(0\d*)"$', r"\1", normalize("NFC", label_of(value).strip()))
    return "" if text in BLANKS else text


def by_name(row: Mapping[Any, Any]) -> dict[Any, Any]:
    """A column's name has single spaces in the model, whatever it has in the row."""
    return {**{" ".join(str(name).split()): value for name, value in row.items()}, **row}


def label_of(value: Any) -> str:
    if type(value).__name__ in ("float32", "float16"):
        value = float(str(value))
    elif isinstance(value, Decimal) and value.is_finite():
        value = int(value) if value == int(value) else float(value)
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else repr(float(value))
    return str(value)


def number_in(row: Mapping[str, Any], name: str) -> float:
    """A word such as NA is missing. 1,234 could be either of two numbers, so it is an error."""
    value = row.get(name)
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    try:
        is_single = type(value).__name__ in ("float32", "float16")
        return finite(float(str(value) if is_single else value))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        if re.search(r"\d", cell_text(value)):
            raise ValueError(f"{name} must be a plain number, not {value!r}.") from None
        return MISSING


def date_in(row: Mapping[str, Any], name: str, read: Any = None) -> float:
    """Days since 1970, from a date or from text with the year first."""
    text = cell_text(row.get(name))
    days = (read or read_local_date)(text)
    if days is None and re.search(r"\d", text):
        raise ValueError(f"{name} must be a date such as 2024-01-31, not {text!r}.")
    return MISSING if days is None else days


def label_in(value: Any, labels: Collection[str], keeps_new: bool = False) -> Any:
    """The label that a cell stands for: 7 finds 007, and SOUTH finds South."""
    if isinstance(value, str) and value in labels:
        return value
    if not (text := cell_text(value)):
        return MISSING
    if text in labels:
        return text
    if (label := cached_finder(frozenset(labels))(text)) is not None:
        return label
    return text if keeps_new else MISSING


@cache
def cached_finder(labels: frozenset[str]) -> Any:
    return label_finder(labels)


def descend(node: Any, x: Mapping[str, Any], size: int) -> list[float]:
    """A tree's estimates. A node returns the next node, a tuple of estimates, or a list: its
    weight, and then the weights of the branches that share the row, each with its branch."""
    sums, waiting = [0.0] * size, [(node, 1.0)]
    while waiting:
        node, share = waiting.pop()
        while callable(node):
            node = node(x)
        if isinstance(node, list):
            total, *others, (weight, heaviest) = node
            waiting += [(branch, share * own / total) for own, branch in others]
            waiting.append((heaviest, share * (weight / total)))
        else:
            sums = [own + share * node[at] for at, own in enumerate(sums)]
    return sums


def combined(combine: Callable[..., float], rows: Iterable[Any], size: int) -> list[float]:
    return reduce(lambda sums, row: list(map(combine, sums, row)), rows, [0.0] * size)


def mean_of_trees(roots: Sequence[Any], x: Mapping[str, Any], size: int) -> list[float]:
    sums = combined(add, (descend(root, x, size) for root in roots), size)
    return [own / len(roots) for own in sums]


def nearest_rule(rules: Iterable[tuple[list[bool], Any]], size: int) -> Any:
    """The estimates of the first rule with the largest share of its conditions met."""
    closest, chosen = 0.0, [0.0] * size
    for met, estimates in rules:
        share = sum(met) / len(met) if met else 1e-9
        if share > closest:
            closest, chosen = share, estimates
    return chosen


def mean_of(values: Iterable[float]) -> float:
    found = list(values)
    return total(*found) / len(found) if found else MISSING


def finite(value: float) -> float:
    return value if math.isfinite(value) else MISSING


def total(*terms: float) -> float:
    return reduce(add, terms)


def product(*terms: float) -> float:
    return reduce(mul, terms)


def known(function: Callable[..., Any], *values: Any) -> Any:
    """The function's result; missing if any value is, or if there is no finite result."""
    if any(map(is_missing, values)):
        return MISSING
    try:
        result = function(*values)
    except (ArithmeticError, ValueError):
        return MISSING
    if result is None:
        return MISSING
    return result if isinstance(result, str) else finite(float(result))


def choose(*cases: Any) -> Any:
    """Pairs of a condition and a value, then perhaps the value for all other rows."""
    for at in range(0, len(cases) - 1, 2):
        if cases[at] != 0:
            return cases[at + 1] if cases[at] == 1 else MISSING
    return cases[-1] if len(cases) % 2 else MISSING


def coalesce(*values: Any) -> Any:
    return next((value for value in values if not is_missing(value)), MISSING)


def among(value: Any, values: Collection[Any]) -> float:
    return MISSING if is_missing(value) else float(value in values)


def all_hold(*conditions: float) -> float:
    return 0.0 if 0 in conditions else product(*conditions)


def any_holds(*conditions: float) -> float:
    return 1.0 if 1 in conditions else total(*conditions)


def rounded(value: float, digits: float = 0) -> float:
    digits = max(-308, min(308, int(digits)))
    up, down = 10.0 ** max(digits, 0), 10.0 ** max(-digits, 0)
    scaled = abs(value) * up / down
    if scaled >= 1e15:
        return value
    return math.copysign(math.floor(scaled + 0.5 + math.ulp(scaled)) * down / up, value)


def logarithm(value: float, base: float | None = None) -> float:
    return math.log(value) if base is None else math.log10(value) / math.log10(base)


def read_number(text: str) -> float | None:
    is_number = re.fullmatch(r"(?a)[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", text.strip())
    return float(text) if is_number and math.isfinite(float(text)) else None


def write_number(value: float) -> str:
    if value != 0 and not 1e-6 <= abs(value) < 1e15:
        return f"{value:.15g}"
    return f"{Decimal(f'{value + 0.0:.15g}'):f}"


def read_local_date(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text.strip()).replace(tzinfo=None)
    except ValueError:
        return None
    return (moment - EPOCH) / timedelta(days=1)


def read_date(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text.strip())
        if moment.tzinfo:
            moment = moment.astimezone(timezone(timedelta())).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
    return (moment - EPOCH) / timedelta(days=1)


def write_date(days: float) -> str:
    return str(EPOCH + timedelta(seconds=round(days * 86_400))).removesuffix(" 00:00:00")


def milliseconds(days: float) -> int:
    return round(days * 86_400_000)


def moment(days: float) -> datetime:
    return EPOCH + timedelta(milliseconds=milliseconds(days))


def in_calendar(days: float) -> float:
    return days if -719_162 <= days < 2_932_897 - 1e-5 else MISSING


def date_of(year: float, month: float, day: float) -> float | None:
    if year % 1 or month % 1 or day % 1:
        return None
    return (datetime(int(year), int(month), int(day)) - EPOCH).days
