"""Filtering and sorting association rules, in array operations only."""

import re
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from workbench.api.association import AssociationView
from workbench.data.arrays import Array, Bools, Ints

Side: TypeAlias = Literal["either", "left", "right"]
Direction: TypeAlias = Literal["any", "attract", "compete"]


@dataclass(frozen=True)
class RuleFilter:
    """``items`` are names or parts of names, with commas between; all must be on the ``side``.

    ``bounds`` holds the least and the greatest value of measures; None is no bound.
    """

    items: str = ""
    side: Side = "either"
    direction: Direction = "any"
    hides_redundant: bool = False
    bounds: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)


class RuleList:
    """The columns are the two sides and then the measures."""

    def __init__(self, view: AssociationView) -> None:
        self.rules = view.rules
        self._places = view.rules.sides.places() if view.side_places is None else view.side_places
        self._names = [name.casefold() for name in view.rules.sides.items]
        self._order: Ints = np.arange(len(view.rules))
        self._passes: Bools = np.ones(len(view.rules), bool)

    @property
    def shown(self) -> Ints:
        return self._order[self._passes[self._order]]

    def keys(self, column: int) -> Array:
        if column < 2:
            return np.asarray(self._places[self.rules.right if column else self.rules.left])
        values = self.rules.measure(list(self.rules.measures)[column - 2])
        return np.unique(values, return_inverse=True)[1] if values.dtype.kind == "U" else values

    def sort(self, column: int, descending: bool) -> None:
        """Ties keep the technique's order."""
        # A key's float32 bits and its position share one integer, which sorts several times
        # faster than a stable argsort and is still finer than any figure that is shown.
        keys = self.keys(column).astype(np.float32) * (-1 if descending else 1) + np.float32(0)
        bits = keys.view(np.int32)
        bits ^= (bits >> 31) & np.int32(2**31 - 1)
        packed = bits.astype(np.int64) << 32
        packed |= np.arange(len(keys))
        packed.sort()
        self._order = packed.astype(np.int32)

    def filter(self, wanted: RuleFilter) -> None:
        rules, passes = self.rules, np.ones(len(self.rules), bool)
        sides = {"left": [rules.left], "right": [rules.right], "either": [rules.left, rules.right]}
        for items in self._named(wanted.items):
            holds = rules.sides.with_any(items)
            passes &= np.any([holds[side] for side in sides[wanted.side]], axis=0)
        if wanted.direction != "any":
            lift = rules.measure("lift")
            passes &= lift > 1 if wanted.direction == "attract" else lift < 1
        if wanted.hides_redundant and rules.redundant is not None:
            passes &= ~rules.redundant
        for name, (low, high) in wanted.bounds.items():
            # The slack keeps a bound inclusive where 70% is typed as 70 / 100.
            if low is not None:
                passes &= rules.measure(name) >= low - abs(low) * 1e-12
            if high is not None:
                passes &= rules.measure(name) <= high + abs(high) * 1e-12
        self._passes = passes

    def _named(self, text: str) -> list[Bools]:
        """For each term, the item with that very name, or else all whose names contain it."""
        text = text.casefold().strip()
        terms = [text] if text in self._names else re.split(r"\s*[,，]\s*", text)
        return [
            np.array([term == name if is_name else term in name for name in self._names], bool)
            for term, is_name in ((term, term in self._names) for term in terms if term)
        ]
