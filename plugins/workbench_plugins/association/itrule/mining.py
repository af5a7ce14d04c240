"""The best rules of some baskets, one length after another."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from workbench import api
from workbench_plugins.association.bitsets import Covers, whole_weights
from workbench_plugins.association.itrule.search import Problem, search_from
from workbench_plugins.association.known import KnownRows


class Rule(NamedTuple):
    """The ``conditions`` make the ``item`` more likely, or less unless it ``rises``."""

    j: float
    conditions: tuple[int, ...]
    item: int
    rises: bool

    def rank(self) -> tuple[object, ...]:
        """A sort key that puts the best first, and of equal rules the shorter."""
        return -round(self.j, 12), len(self.conditions), self[1:]


class Ranking(NamedTuple):
    """Rules, best first, with a row of ``tallies`` and a floor for each length that was searched.

    If the work limit ended the search, it did so in the last of those lengths.
    """

    rules: list[Rule]
    tallies: api.Ints
    floors: api.Floats
    complete: bool


class _Search(NamedTuple):
    """The ``claims`` whose attributes are known in the same rows; None stands for all rows."""

    problem: Problem
    claims: api.Ints
    is_known: api.Bools | None


def _by_known_rows(
    attributes: api.Ints, known: KnownRows | None
) -> Iterator[tuple[api.Ints, api.Bools | None]]:
    if known is None:
        yield np.arange(len(attributes)), None
        return
    alike: dict[bytes, list[int]] = {}
    for attribute in np.unique(attributes).tolist():
        alike.setdefault(known.bits[attribute].tobytes(), []).append(attribute)
    for bits, group in alike.items():
        is_known = np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little").view(bool)
        yield np.flatnonzero(np.isin(attributes, group)), is_known


class Miner:
    """Searches for rules that conclude the ``wanted`` items. In plain baskets, each item is an
    attribute of its own. A conclusion is sought in the rows where its attribute is known."""

    def __init__(
        self, covers: Covers, wanted: api.Bools, distinct: bool, known: KnownRows | None = None
    ) -> None:
        self._covers, self._distinct, baskets = covers, distinct, covers.baskets
        weights, one = whole_weights(baskets)
        counts, total = baskets.item_totals * one, baskets.total * one
        self.attributes = np.unique(baskets.attributes or baskets.items, return_inverse=True)[1]
        self._items = np.argsort(counts, kind="stable")
        rank_of = np.argsort(self._items)
        totals = total - (known.missing * one if known else np.zeros_like(counts))
        self._varies = counts < totals
        wanted = wanted & self._varies
        # To make one of two values less likely is to make the other more likely.
        has_twin = np.bincount(self.attributes, wanted)[self.attributes] == 2
        can_fall = wanted & ~(has_twin & (np.bincount(self.attributes)[self.attributes] == 2))
        self._claimed, falls = np.nonzero(np.column_stack([wanted, can_fall]))
        self._rises, among = falls == 0, totals[self._claimed]
        hits = np.where(falls, among - counts[self._claimed], counts[self._claimed])
        shared = (
            np.array(baskets.starts),
            rank_of.astype(np.uint32)[baskets.members],
            self.attributes[self._items],
        )
        self._searches = [
            _Search(
                Problem(
                    *shared,
                    rank_of[self._claimed[claims]],
                    self._rises[claims],
                    np.log2(among / hits)[claims] / total,
                    np.log2(among / (among - hits))[claims] / total,
                    (hits / among)[claims],
                    distinct,
                    weights,
                    total,
                ),
                claims,
                is_known,
            )
            for claims, is_known in _by_known_rows(self.attributes[self._claimed], known)
        ]

    def n_possible(self, length: int) -> int:
        """At most how many rules of so many conditions there are to choose from."""
        return len(self._claimed) * math.comb(int(self._varies.sum()), length)

    def best(self, count: int, max_conditions: int, steps: int, context: api.Context) -> Ranking:
        """Short rules come first: they raise the floor that prunes the long ones, and win ties."""
        heap, rules = np.zeros(count), list[Rule]()
        tallies, floors = np.zeros((max_conditions, 3), np.int64), []
        firsts = np.flatnonzero(self._varies[self._items] | (not self._distinct))[::-1]
        for length, tally in enumerate(tallies, 1):
            found, text = [np.zeros(0)], f"Rules of {api.counted(length, 'condition')}"
            for (done, first), search in product(enumerate(firsts.tolist()), self._searches):
                context.progress((length - 1 + done / len(firsts)) / max_conditions, text)
                baskets = self._covers.holders(self._items[first])
                if search.is_known is not None:
                    baskets = baskets[search.is_known[baskets]]
                if not len(baskets):
                    continue
                own, taken = search_from(search.problem, first, baskets, length, heap, tally, steps)
                own[1 :: length + 2] = search.claims[own[1 :: length + 2].astype(np.int64)]
                found.append(own)
                if (steps := steps - taken) < 0:
                    break
            table = np.concatenate(found).reshape(-1, length + 2)
            rules += self._rules(table[table[:, 0] >= heap[0]])
            floors.append(heap[0])
            if steps < 0:
                break
        rules.sort(key=Rule.rank)
        return Ranking(rules[:count], tallies[: len(floors)], np.array(floors), steps >= 0)

    def _rules(self, table: api.Floats) -> list[Rule]:
        claims = table[:, 1].astype(np.int64)
        conditions = np.sort(self._items[table[:, 2:].astype(np.int64)]).tolist()
        items, rises = self._claimed[claims].tolist(), self._rises[claims].tolist()
        return list(map(Rule, table[:, 0].tolist(), map(tuple, conditions), items, rises))
