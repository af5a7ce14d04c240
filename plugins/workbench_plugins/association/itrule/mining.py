"""The best rules of some baskets, one length after another."""

import math
from typing import NamedTuple

import numpy as np

from workbench import api
from workbench_plugins.association.bitsets import Covers, whole_weights
from workbench_plugins.association.itrule.search import Problem, search_from


class Rule(NamedTuple):
    """The ``conditions`` make the ``item`` more likely, or less unless it ``rises``."""

    j: float
    conditions: tuple[int, ...]
    item: int
    rises: bool


class Ranking(NamedTuple):
    """Rules, best first, with a row of ``tallies`` and a floor for each length that was searched.

    If the work limit ended the search, it did so in the last of those lengths.
    """

    rules: list[Rule]
    tallies: api.Ints
    floors: api.Floats
    complete: bool


class Miner:
    """Searches for rules that conclude the ``wanted`` items. In plain baskets, each item is an
    attribute of its own."""

    def __init__(self, covers: Covers, wanted: api.Bools, distinct: bool) -> None:
        self._covers, baskets = covers, covers.baskets
        weights, one = whole_weights(baskets)
        counts, total = baskets.item_totals * one, baskets.total * one
        self.attributes = np.unique(baskets.attributes or baskets.items, return_inverse=True)[1]
        self._items = np.argsort(counts, kind="stable")
        rank_of = np.argsort(self._items)
        self._varies = counts < total
        wanted = wanted & self._varies
        # To make one of two values less likely is to make the other more likely.
        has_twin = np.bincount(self.attributes, wanted)[self.attributes] == 2
        can_fall = wanted & ~(has_twin & (np.bincount(self.attributes)[self.attributes] == 2))
        self._claimed, falls = np.nonzero(np.column_stack([wanted, can_fall]))
        hits = np.where(falls, total - counts[self._claimed], counts[self._claimed])
        self._problem = Problem(
            np.array(baskets.starts),
            rank_of.astype(np.uint32)[baskets.members],
            self.attributes[self._items],
            rank_of[self._claimed],
            falls == 0,
            np.log2(total / hits) / total,
            np.log2(total / (total - hits)) / total,
            hits / total,
            distinct,
            weights,
            total,
        )

    def n_possible(self, length: int) -> int:
        """At most how many rules of so many conditions there are to choose from."""
        return len(self._claimed) * math.comb(int(self._varies.sum()), length)

    def best(self, count: int, max_conditions: int, steps: int, context: api.Context) -> Ranking:
        """Short rules come first: they raise the floor that prunes the long ones, and win ties."""
        heap, rules = np.zeros(count), list[Rule]()
        tallies, floors = np.zeros((max_conditions, 3), np.int64), []
        firsts = np.flatnonzero(self._varies[self._items] | (not self._problem.distinct))[::-1]
        for length, tally in enumerate(tallies, 1):
            found, text = [np.zeros(0)], f"Rules of {api.counted(length, 'condition')}"
            for done, first in enumerate(firsts.tolist()):
                context.progress((length - 1 + done / len(firsts)) / max_conditions, text)
                baskets = self._covers.holders(self._items[first])
                own, taken = search_from(self._problem, first, baskets, length, heap, tally, steps)
                found.append(own)
                if (steps := steps - taken) < 0:
                    break
            table = np.concatenate(found).reshape(-1, length + 2)
            rules += self._rules(table[table[:, 0] >= heap[0]])
            floors.append(heap[0])
            if steps < 0:
                break
        rules.sort(key=lambda rule: (-round(rule.j, 12), len(rule.conditions), rule[1:]))
        return Ranking(rules[:count], tallies[: len(floors)], np.array(floors), steps >= 0)

    def _rules(self, table: api.Floats) -> list[Rule]:
        claims = table[:, 1].astype(np.int64)
        conditions = np.sort(self._items[table[:, 2:].astype(np.int64)]).tolist()
        items, rises = self._claimed[claims].tolist(), self._problem.rises[claims].tolist()
        return list(map(Rule, table[:, 0].tolist(), map(tuple, conditions), items, rises))
