"""Formulas as DerivedFields.

Evaluators disagree on what a comparison with a missing value gives, so every test here first asks
whether its values are known. A condition is the number 1 or 0, or missing.
"""

import sys
from collections.abc import Iterable

from workbench.learning.formulas.tree import Call, Constant, Field, Node
from workbench.storage.exports.pmml.elements import (
    apply,
    constant,
    folded,
    reference,
    refusal,
    tag,
    typed,
)

ZERO, ONE = constant(0), constant(1)

_MOST_NESTED = 30
_WHOLE = 2.0**52  # from here up, a double has no fraction
_STEP = 0.6 * sys.float_info.epsilon
_COMPARISONS = {
    "=": "equal",
    "!=": "notEqual",
    "<": "lessThan",
    "<=": "lessOrEqual",
    ">": "greaterThan",
    ">=": "greaterOrEqual",
}
_ON_TEXT = {"lower": "lowercase", "upper": "uppercase", "&": "concat", "concat": "concat"}


class Fields:
    """The derived fields of a document. ``current`` maps each name in the program to the field
    that holds its value."""

    def __init__(self, sources: Iterable[str], reserved: Iterable[str]) -> None:
        self.current = {name: name for name in sources}
        self._taken = {*self.current, *reserved}
        self._last_number: dict[str, int] = {}
        self._names: dict[str, str] = {}
        self.elements: list[str] = []

    def fresh(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._last_number[wanted] = self._last_number.get(wanted, 1) + 1
            name = f"{wanted} ({self._last_number[wanted]})"
        self._taken.add(name)
        return name

    def derive(self, wanted: str, expression: str, is_text: bool = False) -> str:
        """The name of a field with that value."""
        if expression not in self._names:
            name = self._names[expression] = self.fresh(wanted)
            self._names[reference(name)] = name
            self.elements.append(tag("DerivedField", expression, name=name, **typed(is_text)))
        return self._names[expression]

    def define(self, name: str, expression: str, is_text: bool = False) -> None:
        self.current[name] = self.derive(name, expression, is_text)

    def local(self, current: dict[str, str]) -> "Fields":
        """For the fields of one model, which cannot share a name with these."""
        fields = Fields([], self._taken)
        fields.current = current
        return fields

    def kept(self, expression: str, is_text: bool = False) -> str:
        """The same value, in a form that is cheap to repeat."""
        if expression.startswith(("<Constant", "<FieldRef")):
            return expression
        return reference(self.derive("part", expression, is_text))

    def expression(self, node: Node) -> str:
        if isinstance(node, Field):
            return reference(self.current[node.name])
        if isinstance(node, Constant):
            is_missing = node.value != node.value
            return (
                apply("if", apply("equal", ZERO, ONE), ZERO) if is_missing else constant(node.value)
            )
        return self._call(node)

    def _call(self, call: Call) -> str:
        function, first = call.function, call.arguments[0]
        if function in ("+", "*"):
            return self._chained(function, [*map(self.expression, call.arguments)])
        own = [self.kept(self.expression(node), node.type == "text") for node in call.arguments]
        if first.type == "text" and function in ("<", "<=", ">", ">=", "min", "max"):
            raise refusal("a formula puts text in order, which PMML cannot")
        if function in _COMPARISONS:
            return where_known(own, counted(apply(_COMPARISONS[function], *own)))
        if function in _ON_TEXT:
            return where_known(own, apply(_ON_TEXT[function], *own))
        match function, own:
            case "count_truth", [value]:
                return value
            case "write_truth", [value]:
                words = apply("if", is_equal(value, ONE), constant("yes"), constant("no"))
                return where_known(own, words)
            case "in", _:
                return where_known(own, counted(apply("isIn", *own)))
            case "position", [value, *labels]:
                cases = [(is_equal(value, label), constant(at)) for at, label in enumerate(labels)]
                return self.first_of(cases, None)
            case "missing", [value]:
                return counted(apply("isMissing", value))
            case "not", [value]:
                return apply("-", ONE, value)
            case "and" | "or", _:
                settling = ZERO if function == "and" else ONE
                is_settled = folded("or", [is_equal(value, settling) for value in own])
                return apply("if", is_settled, settling, where_known(own, own[0]))
            case "if", _:
                return self._choice(own)
            case "coalesce", [*values, last]:
                cases = [(apply("isNotMissing", value), value) for value in values]
                return self.first_of(cases, last)
            case "floor", [value]:
                return self._floor(value)
            case "ceil", [value]:
                return apply("-", ZERO, self._floor(self.kept(apply("-", ZERO, value))))
            case "min" | "max" | "abs", _:
                return where_known(own, apply(function, *own))
            case "negate", [value]:
                return apply("-", ZERO, value)
            case "/" | "mod", [value, divisor]:
                result = apply("/" if function == "/" else "modulo", value, divisor)
                is_fixed = divisor.startswith("<Constant") and divisor != ZERO
                return result if is_fixed else _where(divisor, "notEqual", ZERO, result)
            case "round", [value, *_]:
                return self._rounded(value, call.arguments[1:])
            case "sqrt", [value]:
                return _where(value, "greaterOrEqual", ZERO, apply("sqrt", value))
            case "log" | "log10", [value]:
                return _logarithm("ln" if function == "log" else "log10", value)
            case "log", [_, base]:
                ratio = apply("/", *(_logarithm("log10", value) for value in own))
                return _where(base, "notEqual", ONE, ratio)
            case "exp" | "^", _:
                name = function.replace("^", "pow")
                power = tag("Apply", *own, function=name, invalidValueTreatment="asMissing")
                result = self.kept(where_known(own, power))
                largest = constant(sys.float_info.max)
                is_finite = apply("lessOrEqual", apply("abs", result), largest)
                return where_known([result], apply("if", is_finite, result))
        raise refusal(f"it needs the function “{function}”, which PMML has no exact match for")

    def _chained(self, function: str, terms: list[str]) -> str:
        """From left to right, as the model does. PMML's "sum" and "product" skip missing values."""
        result = terms[0]
        for count, term in enumerate(terms[1:], 1):
            result = apply(function, result if count % _MOST_NESTED else self.kept(result), term)
        return result

    def _floor(self, value: str) -> str:
        """JPMML's own "floor" gives a 32-bit integer. Adding 2⁵² rounds a fraction away instead."""
        shift = apply("if", apply("lessThan", value, ZERO), constant(-_WHOLE), constant(_WHOLE))
        nearest = self.kept(where_known([value], apply("-", apply("+", value, shift), shift)))
        below = apply("-", nearest, counted(apply("greaterThan", nearest, value)))
        is_whole = apply("greaterOrEqual", apply("abs", value), constant(_WHOLE))
        return where_known([value], apply("if", is_whole, value, below))

    def _rounded(self, value: str, digits: tuple[Node, ...]) -> str:
        """As ``operations.rounded``. Adding 0.6 of a number's epsilon moves it one step up."""
        places = digits[0].value if digits and isinstance(digits[0], Constant) else 0
        if digits and not isinstance(digits[0], Constant):
            raise refusal("a formula rounds to a number of digits that is not a plain number")
        scale = constant(10.0 ** min(int(places), 308))
        scaled = self.kept(where_known([value], apply("*", apply("abs", value), scale)))
        step = apply("-", apply("+", scaled, apply("*", scaled, constant(_STEP))), scaled)
        whole = self._floor(self.kept(apply("+", apply("+", scaled, constant(0.5)), step)))
        sign = apply("if", apply("lessThan", value, ZERO), constant(-1), ONE)
        result = apply("*", sign, apply("/", whole, scale))
        is_whole = apply("greaterOrEqual", scaled, constant(1e15))
        return where_known([value], apply("if", is_whole, value, result))

    def _choice(self, own: list[str]) -> str:
        """The first test that is not false decides, and gives nothing if it is missing."""
        cases = [
            (apply("not", is_equal(test, ZERO)), where_known([test], value))
            for test, value in zip(own[::2], own[1::2], strict=False)
        ]
        return self.first_of(cases, own[-1] if len(own) % 2 else None)

    def first_of(self, cases: list[tuple[str, str]], last: str | None) -> str:
        """The value of the first test that holds. Halving keeps a long list shallow."""
        if len(cases) > _MOST_NESTED:
            early, late = cases[: len(cases) // 2], cases[len(cases) // 2 :]
            halves = self.first_of(early, None), self.first_of(late, last)
            return apply("if", apply("or", *(test for test, _ in early)), *halves)
        for test, value in reversed(cases):
            last = apply("if", test, value, *([] if last is None else [last]))
        assert last is not None
        return last


def where_known(values: list[str], result: str) -> str:
    known = [apply("isNotMissing", own) for own in values if not own.startswith("<Constant")]
    return apply("if", folded("and", known), result) if known else result


def is_equal(value: str, wanted: str) -> str:
    return apply(
        "if", apply("isMissing", value), apply("equal", ZERO, ONE), apply("equal", value, wanted)
    )


def counted(test: str) -> str:
    return apply("if", test, ONE, ZERO)


def _logarithm(function: str, value: str) -> str:
    return _where(value, "greaterThan", ZERO, apply(function, value))


def _where(value: str, operator: str, bound: str, result: str) -> str:
    return where_known([value], apply("if", apply(operator, value, bound), result))
