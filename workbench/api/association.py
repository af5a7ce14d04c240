"""Item sets and association rules as flat arrays, and the view that lists rules."""

from collections.abc import Iterable, Sequence
from dataclasses import field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.api.views import TableColumn, View
from workbench.data.arrays import Array, Bools, Floats, Ints
from workbench.data.baskets import Baskets
from workbench.data.records import Record
from workbench.data.soundness import require, require_positions, require_shape, require_starts
from workbench.learning.ragged import ranges, starts_of


class ItemSets(Record):
    """Set ``s`` holds ``members[starts[s]:starts[s + 1]]``, which are ascending positions in
    ``items``, and lies in ``counts[s]`` baskets, by weight. No set is empty."""

    items: tuple[str, ...]
    starts: Ints
    members: Ints
    counts: Array

    def verify(self) -> None:
        require_shape(len(self), self.counts)
        require_starts(self.starts, len(self), len(self.members))
        require_positions(self.members, len(self.items))
        require_positions(self.sizes - 1, len(self.items))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def members_of(self, index: int) -> list[int]:
        return list(self.members[self.starts[index] : self.starts[index + 1]].tolist())

    def text(self, index: int) -> str:
        return ", ".join(self.items[item] for item in self.members_of(index))

    def names(self) -> Array:
        """Each set as a tuple of names."""
        names = np.array(self.items, object)[self.members].tolist()
        bounds = zip(self.starts[:-1].tolist(), self.starts[1:].tolist(), strict=True)
        return np.fromiter((tuple(names[start:stop]) for start, stop in bounds), object, len(self))

    def with_any(self, wanted: Bools) -> Bools:
        """Which sets hold one of the ``wanted`` items."""
        return np.asarray(np.logical_or.reduceat(wanted[self.members], self.starts[:-1]))

    def take(self, chosen: Ints) -> "ItemSets":
        sizes = self.sizes[chosen]
        members = self.members[ranges(self.starts[chosen], sizes)]
        return ItemSets(self.items, starts_of(sizes), members, self.counts[chosen])

    def places(self) -> Ints:
        """Each set's place in dictionary order."""
        last = len(self.members) - 1
        columns = [
            np.where(self.sizes > k, self.members[np.minimum(self.starts[:-1] + k, last)], -1)
            for k in reversed(range(self.sizes.max(initial=1)))
        ]
        return np.argsort(np.lexsort(columns)).astype(np.int32)


class AssociationRules(Record):
    """Rule ``r`` reads "if ``sides[left[r]]`` then ``sides[right[r]]``", and ``counts[r]`` of the
    ``n_baskets`` hold both sides. Rules are listed in this order, so put the best first.
    Baskets count by their weights, so counts are fractions under sampling weights.

    A rule is ``redundant`` if one with part of its left side, and the same right side, is at least
    as confident. ``extra`` adds measures of the technique's own, with a number for each rule.

    ``known_margins`` is for rules that are judged on the rows where their columns are known. It has
    a row for each rule: the weight of those rows, and of those with its left and its right side.
    """

    sides: ItemSets
    left: Ints
    right: Ints
    counts: Array
    n_baskets: int
    redundant: Bools | None = None
    extra: list[TableColumn] = field(default_factory=list)
    known_margins: Floats | None = None

    def verify(self) -> None:
        require_shape(len(self), self.left, self.right, self.counts)
        require_positions(np.append(self.left, self.right), len(self.sides))
        require(0 < self.n_baskets < 2**63, "it has no baskets")
        if self.known_margins is not None:
            require_shape((len(self), 3), self.known_margins)
        if self.redundant is not None:
            require_shape(len(self), self.redundant)
        require_shape(len(self), *(np.asarray(column.values) for column in self.extra))

    @classmethod
    def of(
        cls, baskets: Baskets, rules: Iterable[tuple[Sequence[int], Sequence[int]]]
    ) -> "AssociationRules":
        """Count a few rules, each given as the items of its left and its right side."""
        sides = [sorted(side) for rule in rules for side in rule]
        both = [[*left, *right] for left, right in zip(sides[::2], sides[1::2], strict=True)]
        counts = np.array([baskets.weight_of(baskets.holding(items)) for items in sides + both])
        members = np.array([item for side in sides for item in side], np.int32)
        starts = starts_of(np.array([*map(len, sides)], np.int64))
        sets = ItemSets(baskets.items, starts, members, counts[: len(sides)])
        left = np.arange(0, len(sides), 2)
        return cls(sets, left, left + 1, counts[len(sides) :], baskets.total)

    def __len__(self) -> int:
        return len(self.counts)

    def describe(self, rule: int) -> str:
        return f"{self.sides.text(self.left[rule])} → {self.sides.text(self.right[rule])}"

    def members_of(self, rule: int) -> list[int]:
        return self.sides.members_of(self.left[rule]) + self.sides.members_of(self.right[rule])

    @property
    def margins(self) -> Floats:
        """Three lines: the baskets that each rule is judged on, and those with either side."""
        if self.known_margins is not None:
            return self.known_margins.T
        sides = self.sides.counts[self.left], self.sides.counts[self.right]
        return np.array([np.full(len(self), self.n_baskets), *sides], np.float64)

    @cached_property
    def measures(self) -> dict[str, TableColumn]:
        """Every measure, by its name in lower case."""
        total, both = float(self.n_baskets), self.counts.astype(np.float64)
        n, left, right = self.margins
        # Whole counts are multiplied first, so that independence gives a lift of exactly 1.
        with np.errstate(divide="ignore", invalid="ignore"):
            confidence, lift = both / left, both * n / (left * right)
            conviction = np.where(both == left, np.inf, (n - right) * left / (n * (left - both)))
        leverage = (both * n - left * right) / (n * total)
        columns = [
            TableColumn("Count", both, "count", "The baskets that hold both sides."),
            TableColumn(
                "Support", both / total, "percent", "The share of baskets with both sides."
            ),
            TableColumn(
                "Coverage", left / total, "percent", "The share of baskets with the IF side."
            ),
            TableColumn("Confidence", confidence, "percent", _CONFIDENCE),
            TableColumn("Lift", lift, help=_LIFT),
            TableColumn("Leverage", leverage, help=_LEVERAGE),
            TableColumn("Conviction", conviction, help=_CONVICTION),
        ]
        if self.known_margins is not None:
            columns.append(TableColumn("Known", n, "count", _KNOWN))
        return {column.name.lower(): column for column in columns + self.extra}

    def measure(self, name: str) -> Array:
        return np.asarray(self.measures[name].values)

    def frame(self) -> pd.DataFrame:
        """A row for each rule: its sides as tuples of names, and its measures."""
        names = self.sides.names()
        sides = {"antecedent": names[self.left], "consequent": names[self.right]}
        measures = {name: self.measure(name) for name in self.measures} | {"count": self.counts}
        flags = {} if self.redundant is None else {"redundant": self.redundant}
        return pd.DataFrame(sides | measures | flags)


_CONFIDENCE = "Of the baskets with the IF side, the share that hold the THEN side too."
_LIFT = "Confidence over the THEN side's usual share. Below 1, the sides avoid each other."
_KNOWN = "The rows in which all the rule's columns are known. It is judged on these alone."
_LEVERAGE = "Support minus the support that unrelated sides would have."
_CONVICTION = "How many times more often the rule would fail if its sides were unrelated."


class AssociationView(View):
    """A table of rules that can be sorted and filtered. A rule's rows hold both of its sides.

    The host sets ``side_places``, by which the sides sort.
    """

    rules: AssociationRules
    side_places: Ints | None = None

    def rows(self, data: Baskets, item: int) -> Ints:
        return data.holding(self.rules.members_of(item))

    def for_display(self) -> "AssociationView":
        return replace(self, side_places=self.rules.sides.places())
