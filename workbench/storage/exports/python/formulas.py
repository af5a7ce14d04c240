"""Formulas and conditions as Python expressions on ``x``, the values so far."""

import math
from collections.abc import Sequence

from workbench.data.columns import Column
from workbench.errors import WorkbenchError
from workbench.learning.conditions import Condition
from workbench.learning.formulas.tree import Call, Constant, Field, Node

_LONGEST_CHAIN = 20  # Python's compiler recurses on a + b + …
_COMPARISONS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_TAKING_MISSING = {
    "if": "choose",
    "coalesce": "coalesce",
    "missing": "is_missing",
    "and": "all_hold",
    "or": "any_holds",
    "count_truth": "float",
}
_ON_KNOWN = {
    **{symbol: f"operator.{name}" for symbol, name in _COMPARISONS.items()},
    **{name: f"math.{name}" for name in ("floor", "ceil", "sqrt", "exp", "log10")},
    **{name: name for name in ("min", "max", "abs", "left", "right", "respell", "plain_spelling")},
    **{name: name for name in ("read_local_date", "read_date", "write_date", "read_truth")},
    **{
        part: f"lambda days: moment(days).{part}"
        for part in ("year", "month", "day", "hour", "minute", "second")
    },
    "/": "operator.truediv",
    "^": "math.pow",
    "mod": "operator.mod",
    "not": "operator.not_",
    "&": "joined",
    "round": "rounded",
    "log": "logarithm",
    "number": "read_number",
    "text": "write_number",
    "lower": "str.lower",
    "upper": "str.upper",
    "trim": "lambda text: ' '.join(text.split())",
    "length": "len",
    "mid": "middle",
    "replace": "replaced",
    "contains": "lambda text, part: part.lower() in text.lower()",
    "starts_with": "lambda text, part: text.lower().startswith(part.lower())",
    "ends_with": "lambda text, part: text.lower().endswith(part.lower())",
    "date": "date_of",
    "quarter": "lambda days: (moment(days).month + 2) // 3",
    "week": "lambda days: moment(days).isocalendar()[1]",
    "day_of_year": "lambda days: moment(days).timetuple().tm_yday",
    "weekday": "lambda days: moment(days).isoweekday()",
    "whole_day": "lambda days: milliseconds(days) // 86_400_000",
    "write_truth": "lambda truth: 'yes' if truth else 'no'",
    "position": "lambda text, *labels: labels.index(text)",
}


def literal(value: float | str) -> str:
    if isinstance(value, str):
        return repr(str(value))
    return repr(float(value)) if math.isfinite(value) else f"float('{value}')"


def set_of(values: Sequence[float | str]) -> str:
    return "{" + ", ".join(map(literal, values)) + "}" if values else "()"


def value_of(name: str) -> str:
    return f"x[{literal(name)}]"


def expression(node: Node) -> str:
    if isinstance(node, Constant):
        return literal(node.value)
    if isinstance(node, Field):
        return value_of(node.name)
    if node.function in ("+", "*", "negate"):
        return f"{'in_calendar' if node.type == 'date' else 'finite'}({_arithmetic(node)})"
    arguments = [expression(own) for own in node.arguments]
    is_comparison = node.function in _COMPARISONS or node.function == "in"
    if is_comparison and node.arguments[0].type == "date":
        arguments = [f"known(milliseconds, {own})" for own in arguments]
    if node.function == "in":
        return f"among({arguments[0]}, {{{', '.join(arguments[1:])}}})"
    if node.function in _TAKING_MISSING:
        return f"{_TAKING_MISSING[node.function]}({', '.join(arguments)})"
    if node.function not in _ON_KNOWN:
        raise WorkbenchError(f"The function {node.function} cannot be exported to Python.")
    return f"known({_ON_KNOWN[node.function]}, {', '.join(arguments)})"


def _arithmetic(node: Call) -> str:
    """An overflow survives sums and products, so it is looked for once, outside them."""
    terms = []
    for own in node.arguments:
        if isinstance(own, Call) and own.function in ("+", "*", "negate") and own.type != "date":
            binds_closer = (own.function, node.function) == ("*", "+")
            terms.append(_arithmetic(own) if binds_closer else f"({_arithmetic(own)})")
        else:
            terms.append(expression(own))
    if node.function == "negate":
        return f"-{terms[0]}"
    if len(terms) > _LONGEST_CHAIN:
        return f"{'total' if node.function == '+' else 'product'}({', '.join(terms)})"
    return f" {node.function} ".join(terms)


def test_of(condition: Condition, column: Column, name: str) -> str:
    """True where the condition holds. Every comparison with a missing value is false."""
    value, low, high = value_of(name), condition.low, condition.high
    if column.is_nominal:
        labels = [column.format(code) for code in condition.codes]
        test = f"{value} in {set_of(labels)}"
        if condition.negated:
            test = f"among({value}, {set_of(labels)}) == 0"
        elif len(labels) == 1:
            test = f"{value} == {literal(labels[0])}"
    else:
        above, below = ("<=", "<") if condition.strict else ("<", "<=")
        test = f"{literal(low)} {above} {value} {below} {literal(high)}"
        if low == -math.inf:
            test = f"{value} {below} {literal(high)}"
        elif high == math.inf:
            test = f"{value} {above.replace('<', '>')} {literal(low)}"
    return f"({test} or is_missing({value}))" if condition.or_missing else test
