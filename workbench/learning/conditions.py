"""A test on one column, as rules and tree branches state it."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from workbench.data.arrays import Bools, Floats
from workbench.data.columns import Column
from workbench.errors import listed


class Condition(NamedTuple):
    """On a number: ``low < x <= high``, or ``low <= x < high`` if ``strict``.

    On a nominal column: the value is among ``codes``, or with ``negated`` is not. A missing
    value satisfies only a condition with ``or_missing``.
    """

    column: int
    low: float = -math.inf
    high: float = math.inf
    strict: bool = False
    codes: tuple[int, ...] = ()
    negated: bool = False
    or_missing: bool = False

    def holds(self, cells: Floats, column: Column) -> Bools:
        if column.is_nominal:
            found = np.isin(cells, self.codes) != self.negated
        elif self.strict:
            found = (self.low <= cells) & (cells < self.high)
        else:
            found = (self.low < cells) & (cells <= self.high)
        return np.where(np.isnan(cells), self.or_missing, found)

    def describe(self, column: Column) -> str:
        """The whole condition: "age ≤ 43", "sex = Male"."""
        if not column.is_nominal and self._presence:
            return f"{column.name} is {self._presence}"
        if not column.is_nominal and math.isfinite(self.low) and math.isfinite(self.high):
            before, after = ("≤", "<") if self.strict else ("<", "≤")
            low, high = column.format(self.low), column.format(self.high)
            return self._or_missing(f"{low} {before} {column.name} {after} {high}")
        if not column.is_nominal:
            return f"{column.name} {self.label(column)}"
        if not self.codes:
            return f"{column.name} is {self.label(column)}"
        values = listed((column.format(code) for code in self.codes), limit=30)
        if len(self.codes) > 1:
            test = f"{'not in' if self.negated else 'in'} {{{values}}}"
        elif column.ordered and values[:1] in ("≤", ">", "(") and not self.negated:
            test = f"in {values}" if values[0] == "(" else values  # a bin's label is a range
        else:
            test = f"{'≠' if self.negated else '='} {values}"
        return self._or_missing(f"{column.name} {test}")

    def label(self, column: Column) -> str:
        """The condition without the column's name, short enough for a tree's branch."""
        if not column.is_nominal:
            if self._presence:
                return self._presence
            if math.isfinite(self.low) and math.isfinite(self.high):
                ends = f"{column.format(self.low)}, {column.format(self.high)}"
                return self._or_missing(f"[{ends})" if self.strict else f"({ends}]")
            if math.isfinite(self.high):
                return self._or_missing(f"{'<' if self.strict else '≤'} {column.format(self.high)}")
            return self._or_missing(f"{'≥' if self.strict else '>'} {column.format(self.low)}")
        if self.negated:
            return self._or_missing("any other")
        if not self.codes:
            return "missing"
        return self._or_missing(listed((column.format(code) for code in self.codes), limit=4))

    @property
    def _presence(self) -> str:
        """The word for a range that holds no number, or every number."""
        if self.low >= self.high and self.or_missing:
            return "missing"
        if (self.low, self.high) == (-math.inf, math.inf):
            return "anything" if self.or_missing else "known"
        return ""

    def _or_missing(self, text: str) -> str:
        return f"{text} or missing" if self.or_missing else text

    def narrowed(self, other: "Condition") -> "Condition":
        """The condition that holds where this one and another on the same column both do."""
        own, others = set(self.codes), set(other.codes)
        if self.negated:
            codes = own | others if other.negated else others - own
        else:
            codes = own - others if other.negated else own & others
        return self._replace(
            low=max(self.low, other.low),
            high=min(self.high, other.high),
            codes=tuple(sorted(codes)),
            negated=self.negated and other.negated,
            or_missing=self.or_missing and other.or_missing,
        )


def merged(conditions: Iterable[Condition]) -> list[Condition]:
    """One condition per column, in order of first mention."""
    by_column: dict[int, Condition] = {}
    for condition in conditions:
        earlier = by_column.get(condition.column)
        by_column[condition.column] = earlier.narrowed(condition) if earlier else condition
    return list(by_column.values())


def describe_all(conditions: Iterable[Condition], inputs: Sequence[Column]) -> str:
    return " AND ".join(c.describe(inputs[c.column]) for c in merged(conditions))
