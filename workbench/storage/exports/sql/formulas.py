"""Formulas and conditions as SQL. NULL is missing, and spreads as a missing value does."""

import math
import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache, partial, reduce

from workbench.data.columns import Column
from workbench.errors import WorkbenchError
from workbench.learning.conditions import Condition
from workbench.learning.formulas.building import call
from workbench.learning.formulas.functions import COMPARISONS
from workbench.learning.formulas.operations import read_number
from workbench.learning.formulas.tree import Call, Constant, Field, Node
from workbench.storage.exports.sql.dialects import MILLISECONDS, REAL, Dialect
from workbench.storage.exports.sql.query import Query, Sql, quoted

_CHAINS = {"+": " + ", "*": " * ", "&": " || ", "and": " AND ", "or": " OR "}
_SEARCHES = ("contains", "starts_with", "ends_with")
# SQLite lowers only A to Z. These are the two other letters whose small forms hold any of a to z.
_LOWER = "LOWER(REPLACE(REPLACE({0}, '\u212a', 'k'), '\u0130', 'i\u0307'))"
_TITLES = {"plain_spelling": "merging labels by their spelling", "respell": "this comparison"}


def real(value: float) -> str:
    """Always with a point or an exponent, so that no division is one of integers."""
    return repr(float(value)) if math.isfinite(value) else "-9e999" if value < 0 else "9e999"


@lru_cache(10_000)
def _limit(value: float) -> str:
    """A number to the last bit. SQLite reads a few shortest spellings one bit off."""
    with closing(sqlite3.connect(":memory:")) as database:
        is_exact = database.execute(f"SELECT {real(value)}").fetchone()[0] == value
    return real(value) if is_exact else f"{value:.17e}"


class Writer:
    """``values`` holds the column of each name that has been computed. The ``extreme``
    names may hold numbers so small or large that any further factor takes them out of range."""

    def __init__(self, query: Query, dialect: Dialect) -> None:
        self.query, self.dialect = query, dialect
        self.values: dict[str, Sql] = {}
        self.extreme: set[str] = set()

    def is_extreme(self, node: Node) -> bool:
        if not isinstance(node, Call):
            return isinstance(node, Field) and node.name in self.extreme
        if node.type != "number":
            return False
        varying = [own for own in node.arguments if not isinstance(own, Constant)]
        match node.function, varying:
            case "exp" | "^", _:
                return True
            case "*", [Call("+") as gap, other] if gap is other:  # a squared distance
                return self.is_extreme(gap)
            case "*", [_, _, *_]:
                return True
            case "/", _ if not isinstance(node.arguments[1], Constant):
                return True
        return any(map(self.is_extreme, varying))

    def text(self, label: str) -> str:
        """Line breaks are spelt out, so that no editor or indentation can change them."""
        parts = [
            f"{self.dialect.character}({ord(part)})" if at % 2 else quoted(part, "'")
            for at, part in enumerate(re.split(r"([\r\n])", label))
        ]
        return parts[0] if len(parts) == 1 else f"({' || '.join(parts)})"

    def labels(self, labels: Iterable[str]) -> Sql:
        return Sql(", ".join(map(self.text, labels)))

    def case(self, cases: Sequence[tuple[Sql, Sql]], otherwise: Sql, gap: str = " ") -> Sql:
        if not cases:
            return otherwise
        whens = "".join(f"{gap}WHEN {{{2 * at}}} THEN {{{2 * at + 1}}}" for at in range(len(cases)))
        template = f"CASE{whens}{gap}ELSE {{{2 * len(cases)}}}{gap.removesuffix('  ')}END"
        parts = (part for case in cases for part in case)
        return self.query.filled(template, *parts, otherwise, title="branch")

    def test(self, condition: Condition, column: Column, name: str) -> Sql:
        """True where the condition holds, and else false or NULL. It can be joined by AND."""
        value, tests = self.values[name], []
        if column.is_nominal and condition.codes:
            labels = self.labels(map(column.format, condition.codes)).text
            if len(condition.codes) > 1:
                tests.append(f"{'NOT ' * condition.negated}IN ({labels})")
            else:
                tests.append(f"{'<>' if condition.negated else '='} {labels}")
        can_hold = bool(tests) or condition.negated
        if not column.is_nominal and (can_hold := condition.low < condition.high):
            if math.isfinite(condition.low):
                tests.append(f"{'>=' if condition.strict else '>'} {_limit(condition.low)}")
            if math.isfinite(condition.high):
                tests.append(f"{'<' if condition.strict else '<='} {_limit(condition.high)}")
        text = " AND ".join(f"{value.text} {own}" for own in tests or ["IS NOT NULL"])
        if condition.or_missing:
            text = f"({text} OR {value.text} IS NULL)" if can_hold else f"{value.text} IS NULL"
        return Sql(text if can_hold or condition.or_missing else "FALSE", 6, value.reads)

    def formula(self, node: Node) -> Sql:
        if isinstance(node, Field):
            return self.values[node.name]
        if isinstance(node, Constant):
            if isinstance(node.value, str):
                return Sql(self.text(node.value))
            is_truth = node.type == "condition"
            return Sql(str(bool(node.value)).upper() if is_truth else _limit(node.value))
        if node.function == "if":
            return self._choice(node)
        if node.function in COMPARISONS or node.function == "in":
            return self._comparison(node, self.formula(_subject(node)))
        if node.function in _SEARCHES:
            return self._search(node)
        if node.function == "log" and len(node.arguments) == 2:
            return self.formula(call("/", *(call("log10", own) for own in node.arguments)))
        parts = [self.formula(own) for own in node.arguments]
        if node.function in self.dialect.guarded and self.is_extreme(node):
            return reduce(partial(self.query.filled, self.dialect.guarded[node.function]), parts)
        return self._call(node, parts)

    def _call(self, node: Call, parts: list[Sql]) -> Sql:
        query, function = self.query, node.function
        if function in _CHAINS:
            return query.chained("({})", _CHAINS[function], parts)
        if function == "coalesce":
            return query.chained("COALESCE({})", ", ", parts)
        if function in ("min", "max"):
            if node.type == "text":
                parts = [query.filled(self.dialect.in_order, part) for part in parts]
            extreme = self.dialect.least if function == "min" else self.dialect.greatest
            return query.chained(extreme, ", ", parts)
        if function == "position":
            whens = " ".join(f"WHEN {{{at}}} THEN {at - 1}.0" for at in range(1, len(parts)))
            return query.filled(f"CASE {{0}} {whens} END", *parts)
        if function == "round":
            return self._rounded(node, parts[0])
        if function not in self.dialect.functions:
            raise self._lacking(_TITLES.get(function, f"the function {function}"))
        return query.filled(self.dialect.functions[function], *parts)

    def _choice(self, node: Call) -> Sql:
        tests, results = node.arguments[0:-1:2], node.arguments[1::2]
        last = self.formula(node.arguments[-1]) if len(node.arguments) % 2 else None
        subjects = {id(_subject(own)) if _is_on_constants(own) else None for own in tests}
        cases: list[tuple[Sql, Sql]] = []
        if len(subjects) == 1 and None not in subjects:
            # Then all the tests are missing together, when their one subject is.
            subject = self.formula(_subject(tests[0]))
            subject = self.query.column("part", subject) if subject.reads else subject
            for test, result in zip(tests, results, strict=True):
                assert isinstance(test, Call)
                cases.append((self._comparison(test, subject), self.formula(result)))
            if last:
                cases.append((self.query.filled("{0} IS NOT NULL", subject), last))
            return self.case(cases, Sql("NULL"))
        for at, (test, result) in enumerate(zip(tests, results, strict=True)):
            holds = self.formula(test)
            if is_followed := last is not None or at + 1 < len(tests):
                holds = self.query.column("test", holds) if holds.depth > 10 else holds
            cases.append((holds, self.formula(result)))
            if is_followed:
                cases.append((self.query.filled("{0} IS NULL", holds), Sql("NULL")))
        return self.case(cases, last or Sql("NULL"))

    def _comparison(self, node: Call, subject: Sql) -> Sql:
        first, *others = node.arguments
        parts = [subject, *map(self.formula, others)]
        template = "({0} " + node.function.replace("!=", "<>") + " {1})"
        if first is not _subject(node):
            # The label is compared with numbers, and equals none if it is no number itself.
            numbers = [read_number(str(own.value)) for own in others if isinstance(own, Constant)]
            if any(own is None or abs(own) >= 1e15 for own in numbers):
                raise self._lacking(_TITLES["respell"])
            number = self.query.filled(self.dialect.functions["number"], subject)
            listed = Sql(", ".join(_limit(own) for own in numbers))
            found = "COALESCE({1} IN ({2}), {0} <> {0})"
            template = f"(NOT {found})" if node.function == "!=" else found
            return self.query.filled(template, subject, number, listed)
        if first.type == "date":
            parts = [self.query.filled(MILLISECONDS, part) for part in parts]
        if first.type == "text" and node.function not in ("=", "!=", "in"):
            parts[0] = self.query.filled(self.dialect.in_order, parts[0])
        if node.function == "in":
            template, parts = (
                "({0} IN ({1}))",
                [parts[0], Sql(", ".join(p.text for p in parts[1:]))],
            )
        return self.query.filled(template, *parts)

    def _search(self, node: Call) -> Sql:
        text, part = node.arguments
        lowered = str(part.value).lower() if isinstance(part, Constant) else None
        if lowered is None or any(not own.isascii() and own != own.upper() for own in lowered):
            raise self._lacking(f"{node.function} with that text, ignoring case")
        subject = self.query.filled(_LOWER, self.formula(text))
        template = self.dialect.functions[node.function]
        return self.query.filled(template, subject, Sql(self.text(lowered)))

    def _rounded(self, node: Call, value: Sql) -> Sql:
        """As ``operations.rounded``; SQL's own ROUND treats halves differently in each database."""
        digits = node.arguments[1] if len(node.arguments) > 1 else Constant(0.0, "number")
        if isinstance(digits, Call) and digits.function == "negate":
            digits, sign = digits.arguments[0], -1
        else:
            sign = 1
        if not isinstance(digits, Constant):
            raise self._lacking("rounding to a varying number of digits")
        places = sign * max(-308, min(308, int(digits.value)))
        up, down = real(10.0 ** max(places, 0)), real(10.0 ** max(-places, 0))
        value = self.query.filled(REAL, value)
        scale = self.dialect.guarded["*" if places > 0 else "/"]
        size = self.query.filled("ABS({0})", value)
        size = self.query.filled(scale, size, Sql(real(10.0 ** abs(places)))) if places else size
        scaled = self.query.column("scaled", size)
        spacing = "POWER(2.0, FLOOR(LN({1}) / LN(2.0)) - 52)"
        whole = f"SIGN({{0}}) * FLOOR({{1}} + 0.5 + {spacing}) * {down} / {up}"
        template = f"CASE WHEN {{1}} < 0.25 THEN 0.0 WHEN {{1}} < 1e15 THEN {whole} ELSE {{0}} END"
        return self.query.filled(template, value, scaled)

    def _lacking(self, what: str) -> WorkbenchError:
        return WorkbenchError(
            f"The model cannot be exported to SQL: {self.dialect.title} has nothing that gives the "
            f"same results as {what} in the recipe. The Python export has."
        )


def _is_on_constants(test: Node) -> bool:
    return (
        isinstance(test, Call)
        and (test.function in COMPARISONS or test.function == "in")
        and all(isinstance(own, Constant) for own in test.arguments[1:])
    )


def _subject(comparison: Node) -> Node:
    assert isinstance(comparison, Call)
    first = comparison.arguments[0]
    return first.arguments[0] if isinstance(first, Call) and first.function == "respell" else first
