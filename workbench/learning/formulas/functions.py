"""Every function and operator: what it takes, what it gives and how it is computed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from workbench.data.columns import Column, plain_spelling
from workbench.learning.formulas import dates
from workbench.learning.formulas import operations as do
from workbench.learning.formulas.cells import is_missing, numbers_from, texts_from
from workbench.learning.formulas.tree import Type

Slot: TypeAlias = Type | Literal["alike"]


@dataclass(frozen=True)
class Function:
    """The last ``optional`` of ``takes`` may be left out, and the last may be one that ``repeats``.

    Values that are "alike" may have any one type, and reach ``compute`` as floats. Only a function
    with a ``usage`` can be called by name.
    """

    takes: tuple[Slot, ...]
    gives: Slot
    compute: Callable[..., Any]
    usage: str = ""
    help: str = ""
    optional: int = 0
    repeats: bool = False

    def slots(self, count: int) -> list[Slot]:
        """What each of so many arguments has to be."""
        if self.compute is do.choose:
            return [self.takes[at % 2 or at == count - 1] for at in range(count)]
        return [*self.takes, *[self.takes[-1]] * count][:count]


def _on_numbers(
    compute: Callable[..., Any], usage: str = "", help: str = "", count: int = 1, **more: Any
) -> Function:
    takes: tuple[Slot, ...] = ("number",)
    return Function(takes * count, "number", compute, usage, help, **more)


def _on_labels(
    takes: tuple[Slot, ...], gives: Type, each: Callable[..., Any], usage: str = "", help: str = ""
) -> Function:
    compute = partial(texts_from, each) if gives == "text" else partial(numbers_from, each)
    return Function(takes, gives, compute, usage, help)


def _on_alike(combine: Callable[..., Any], usage: str, help: str) -> Function:
    return Function(("alike", "alike"), "alike", do.folding(combine), usage, help, repeats=True)


def _position(texts: Any, *labels: Any) -> Any:
    return numbers_from({own.labels[0]: at for at, own in enumerate(labels)}.get, texts)


COMPARISONS = {
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_TEXT: tuple[Slot, ...] = ("text",)
_PART_HELP = {
    "year": "Such as 2024",
    "quarter": "1 to 4",
    "month": "1 to 12",
    "week": "The ISO week, 1 to 53",
    "day": "The day of the month",
    "day_of_year": "1 to 366",
    "weekday": "1 for Monday to 7 for Sunday",
    "hour": "0 to 23",
    "minute": "0 to 59",
    "second": "0 to 59",
}

FUNCTIONS: dict[str, Function] = {
    "+": _on_numbers(do.folding(np.add), repeats=True),
    "*": _on_numbers(do.folding(np.multiply), repeats=True),
    "/": _on_numbers(np.divide, count=2),
    "^": _on_numbers(do.strictly(np.power), count=2),
    "mod": _on_numbers(np.mod, count=2),
    "negate": _on_numbers(np.negative),
    "&": Function(_TEXT, "text", partial(texts_from, do.joined), repeats=True),
    **{
        symbol: Function(("alike", "alike"), "condition", do.strictly(compare))
        for symbol, compare in COMPARISONS.items()
    },
    "in": Function(("alike", "alike"), "condition", do.is_among, repeats=True),
    "and": Function(("condition",), "condition", do.folding(do.both), repeats=True),
    "or": Function(("condition",), "condition", do.folding(do.either), repeats=True),
    "not": Function(("condition",), "condition", lambda condition: 1 - condition),
    "if": Function(
        ("condition", "alike"),
        "alike",
        do.choose,
        "if(test, then, otherwise)",
        "More pairs of test and value may come before the last",
        repeats=True,
    ),
    "missing": Function(
        ("unknown",), "condition", lambda x: 1.0 * is_missing(x), "missing(x)", "Also: x is missing"
    ),
    "coalesce": _on_alike(do.first_known, "coalesce(a, b, …)", "The first that is not missing"),
    "min": _on_alike(np.minimum, "min(a, b, …)", "The least, within the row"),
    "max": _on_alike(np.maximum, "max(a, b, …)", "The greatest, within the row"),
    "abs": _on_numbers(np.abs, "abs(x)", "Without its sign"),
    "round": _on_numbers(do.rounded, "round(x, digits)", "Halves go outwards", count=2, optional=1),
    "floor": _on_numbers(np.floor, "floor(x)", "Rounded down"),
    "ceil": _on_numbers(np.ceil, "ceil(x)", "Rounded up"),
    "sqrt": _on_numbers(np.sqrt, "sqrt(x)", "The square root"),
    "exp": _on_numbers(np.exp, "exp(x)", "e to the power x"),
    "log": _on_numbers(
        do.logarithm, "log(x, base)", "Natural, unless a base is given", count=2, optional=1
    ),
    "log10": _on_numbers(np.log10, "log10(x)", "The logarithm to base 10"),
    "number": _on_labels(_TEXT, "number", do.read_number, "number(text)", "Missing if it is none"),
    "text": _on_labels(("number",), "text", do.write_number, "text(x)", "Any value as text"),
    "lower": _on_labels(_TEXT, "text", str.lower, "lower(text)", "In small letters"),
    "upper": _on_labels(_TEXT, "text", str.upper, "upper(text)", "In capitals"),
    "trim": _on_labels(
        _TEXT, "text", lambda text: " ".join(text.split()), "trim(text)", "Without spare spaces"
    ),
    "length": _on_labels(_TEXT, "number", len, "length(text)", "The number of characters"),
    "left": _on_labels(("text", "number"), "text", do.left, "left(text, n)", "The first n"),
    "right": _on_labels(("text", "number"), "text", do.right, "right(text, n)", "The last n"),
    "mid": _on_labels(
        ("text", "number", "number"), "text", do.middle, "mid(text, start, n)", "Counting from 1"
    ),
    "replace": _on_labels(_TEXT * 3, "text", do.replaced, "replace(text, old, new)", "Everywhere"),
    **{
        name: _on_labels(_TEXT * 2, "condition", test, f"{name}(text, part)", "Ignoring case")
        for name, test in {
            "contains": lambda text, part: part.lower() in text.lower(),
            "starts_with": lambda text, part: text.lower().startswith(part.lower()),
            "ends_with": lambda text, part: text.lower().endswith(part.lower()),
        }.items()
    },
    "date": Function(
        ("number",) * 3,
        "date",
        dates.date_of,
        'date("2024-01-31")',
        "Or date(year, month, day). Of a date: without its time",
    ),
    **{
        part: Function(("date",), "number", partial(dates.part_of, part), f"{part}(date)", help_)
        for part, help_ in _PART_HELP.items()
    },
    # Only checking and fitted steps write these.
    "whole_day": Function(("date",), "date", dates.whole_day),
    "read_local_date": _on_labels(_TEXT, "date", dates.read_local_date),
    "read_date": _on_labels(_TEXT, "date", dates.read_date),
    "write_date": _on_labels(("date",), "text", Column("", "date").format),
    "read_truth": _on_labels(_TEXT, "condition", do.read_truth),
    "write_truth": _on_labels(("condition",), "text", lambda truth: "yes" if truth else "no"),
    "count_truth": Function(("condition",), "number", lambda truth: truth),
    "respell": _on_labels(_TEXT, "text", do.respell),
    "plain_spelling": _on_labels(_TEXT, "text", plain_spelling),
    "position": Function(_TEXT, "number", _position, repeats=True),
}
FUNCTIONS["concat"] = replace(FUNCTIONS["&"], usage="concat(a, b, …)", help="Joined, like a & b")
NAMED = {name: function for name, function in FUNCTIONS.items() if function.usage}
ALIASES = {
    "ln": "log",
    "len": "length",
    "ceiling": "ceil",
    "isblank": "missing",
    "ifs": "if",
    "concatenate": "concat",
    "substitute": "replace",
    "value": "number",
}
