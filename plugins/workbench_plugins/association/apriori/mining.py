"""Finding the frequent item sets, level by level."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from workbench import api
from workbench.api.kernels import starts_of
from workbench_plugins.association.apriori import counting
from workbench_plugins.association.apriori.sets import Level, SetTree
from workbench_plugins.association.bitsets import whole_weights

_CANDIDATES_PER_TASK = 1 << 15
_OCCURRENCES_PER_TASK = 1 << 16
_WORDS_PER_STEP = 4  # of bitsets, which are compared in the time that counting one pair takes
_MOST_NODES = 2**31 - 2

Occurrences = tuple[api.Ints, api.Ints, api.Ints]  # see counting.rank_baskets


def bytes_per_set(size: int) -> int:
    """A node and its links to subsets, twice over while a level is put together."""
    return 2 * (16 + 4 * size)


class _OutOfRoomError(Exception):
    pass


def _tasks(work: api.Ints, most: int) -> list[tuple[int, int, int]]:
    """Ranges of about ``most`` work, each with its total."""
    done = starts_of(work)
    cuts = np.unique(np.append(np.searchsorted(done, np.arange(0, done[-1], most)), len(work)))
    return [(low, high, int(done[high] - done[low])) for low, high in pairwise(cuts.tolist())]


class Miner:
    """Mines the ``chosen`` items of the baskets, within ``memory`` bytes.

    Each ``grow`` adds one level, whole or not at all, so ``sets`` is exact up to its longest size.
    No set of those sizes that was left out is in more baskets than ``best_missed``. Baskets count
    by their weights, which the nodes hold in fixed point.
    """

    def __init__(
        self,
        baskets: api.Baskets,
        min_count: float,
        memory: float,
        context: api.Context,
        chosen: api.Ints | None = None,
    ) -> None:
        self._baskets, self._min_count, self._memory = baskets, min_count, memory
        self._context, totals = context, baskets.item_totals
        self._weights, self._one = whole_weights(baskets)
        self._least = math.ceil(min(min_count, baskets.total + 1) * self._one)
        self._type: Any = np.int32 if baskets.weights is None else np.int64
        chosen = np.flatnonzero(totals >= min_count) if chosen is None else chosen
        self._ranking = chosen[np.argsort(totals[chosen], kind="stable")]
        self._counts, n = baskets.counts[self._ranking], len(chosen)
        self._levels = [Level(len(baskets.items), len(baskets.items), n)]
        # Untouched pages cost nothing, so the tree never has to move.
        capacity = min(1 + n + int(memory // bytes_per_set(2)), _MOST_NODES)
        self._nodes = np.empty((3, capacity), self._type)
        self._first_child = np.empty(capacity + 1, np.int32)
        self._nodes[:, 0] = 0, -1, baskets.total * self._one
        self._nodes[:, 1 : n + 1] = np.zeros(n), np.arange(n), totals[self._ranking] * self._one
        self._first_child[:2] = 1, n + 1
        self._start, self._stop = 1, n + 1  # the nodes of the last level
        self._subsets = np.empty((0, 1), np.int32)
        self._listed: Occurrences | None = None
        self.ran_out = False
        self.best_missed = totals.max(where=totals < min_count, initial=0).item()
        self._missed = [round(self.best_missed * self._one)]

    @property
    def sets(self) -> SetTree:
        parent, item, count = self._nodes[:, : self._stop]
        parent, item = (nodes.astype(np.int32, copy=False) for nodes in (parent, item))
        count = count if self._one == 1 else count / self._one
        named = self._baskets.items, self._ranking
        return SetTree(*named, parent, item, count, list(self._levels), self._min_count)

    def mine(self, max_length: int | None) -> SetTree:
        while len(self._levels) != max_length and self.grow():
            pass
        return self.sets

    def grow(self, most: float = np.inf) -> bool:
        """Add the next level, unless it has no candidates, or over ``most`` sets, or no room."""
        size = len(self._levels) + 1
        ends = self._first_child[1:].take(self._nodes[0, self._start : self._stop])
        joins = np.subtract(ends, np.arange(self._start + 1, self._stop + 1, dtype=np.int32))
        if not joins.any():
            return False
        try:
            if size == 3:
                self._make_bitsets()
            most = min(most, self._memory // bytes_per_set(size), _MOST_NODES - self._stop)
            parts, counted = (self._pairs if size == 2 else self._longer)(joins, most)
        except _OutOfRoomError:
            self.ran_out = True
            return False
        start, kept = self._stop, sum(part.shape[1] for part in parts)
        np.concatenate(parts, axis=1, out=self._nodes[:, start : start + kept])
        parents = self._nodes[0, start : start + kept] - self._start
        children = np.bincount(parents, minlength=len(joins))
        self._first_child[self._start + 1 : start + 1] = start + np.cumsum(children)
        self._start, self._stop = start, start + kept
        self._memory -= kept * bytes_per_set(size)
        self._levels.append(Level(int(joins.sum()), counted, kept))
        self.best_missed = max(self._missed) / self._one
        return True

    def _share_out(
        self, joins: api.Ints, most: float, count: Callable[[int, int, int], api.Ints]
    ) -> list[api.Ints]:
        tasks, kept = _tasks(joins, _CANDIDATES_PER_TASK), []
        text = f"Counting sets of {len(self._levels) + 1} items"

        def run(task: tuple[int, int, int]) -> api.Ints:
            found = count(*task)
            kept.append(found.shape[1])
            if sum(kept) > most:
                raise _OutOfRoomError
            self._context.progress(len(kept) / len(tasks), text)
            return found

        return api.map_threads(run, tasks, self._context.threads)

    def _pairs(self, joins: api.Ints, most: float) -> tuple[list[api.Ints], int]:
        """Pairs are counted in the baskets themselves, unless those are dense: on sparse data
        most pairs never occur."""
        baskets, n = self._baskets, len(self._ranking)
        words, length = (len(baskets) + 63) // 64, self._counts.sum() / len(baskets)
        if n**2 * words < _WORDS_PER_STEP * len(baskets) * length**2:
            bits = np.zeros((n + 1, words), np.uint64)
            counting.mark_baskets(baskets.starts, baskets.members, self._rank_of(), bits)
            parts = self._share_out(joins, most, partial(self._dense_pairs, bits))
        else:
            count = partial(self._sparse_pairs, self._occurrences(), self._tail_weights)
            parts = self._share_out(joins + self._counts // 4, most, count)
        self._subsets = np.concatenate([part[1] + 1 for part in parts], dtype=np.int32).reshape(
            -1, 1
        )
        return parts, int(joins.sum())

    def _dense_pairs(self, bits: api.Array, low: int, high: int, work: int) -> api.Ints:
        tally = np.full((high - low, len(self._ranking)), -1, self._type)
        counting.count_pairs_by_bits(low, bits, self._weights, tally)
        kept = np.flatnonzero(tally >= self._least)
        self._missed.append(int((tally * (tally < self._least)).max()))
        first, second = np.divmod(kept, len(self._ranking))
        return np.array([first + low + 1, second, tally.take(kept)], self._type)

    def _sparse_pairs(
        self, occurrences: Occurrences, weights: api.Ints, low: int, high: int, work: int
    ) -> api.Ints:
        tally = np.zeros(len(self._ranking) + 1, self._type)
        found = np.empty((3, work), self._type)
        kept, missed = counting.count_pairs(
            low, high, self._least, *occurrences, weights, tally, found
        )
        self._missed.append(missed)
        return found[:, :kept] + np.array([[1], [0], [0]], np.int32)  # a rank's node is one up

    def _rank_of(self) -> api.Ints:
        rank_of = np.full(len(self._baskets.items), -1, np.int32)
        rank_of[self._ranking] = np.arange(len(self._ranking))
        return rank_of

    def _occurrences(self) -> Occurrences:
        if self._listed is None:
            baskets, n, offsets = self._baskets, len(self._ranking), starts_of(self._counts)
            tails = np.empty(offsets[-1], np.uint32)
            ranked = np.full(len(baskets.members) + len(baskets), n, np.uint32)  # n ends a basket
            ends = (baskets.starts[:-1] + np.arange(len(baskets))).astype(np.uint32)
            given = baskets.starts, baskets.members, self._rank_of()
            counting.rank_baskets(*given, offsets[:-1].copy(), ends, ranked, tails)
            self._listed = offsets, tails, ranked
        return self._listed

    @cached_property
    def _tail_weights(self) -> api.Ints:
        """The weight of the basket of each occurrence."""
        if not len(self._weights):
            return self._weights
        return np.repeat(self._weights, np.diff(self._baskets.starts) + 1)[self._occurrences()[1]]

    def _make_bitsets(self) -> None:
        n = len(self._ranking)
        partners = np.diff(self._first_child[1 : n + 2])
        self._blocks = starts_of((partners > 1) * (partners + 1) * ((self._counts + 63) // 64))
        self._memory -= 8 * int(self._blocks[-1])
        if self._memory < 0:
            raise _OutOfRoomError
        self._bits = np.zeros(self._blocks[-1], np.uint64)
        tree, occurrences = (self._nodes[1], self._first_child, self._blocks), self._occurrences()

        def fill(task: tuple[int, int, int]) -> None:
            rows = np.zeros(n + 1, np.int64)
            counting.fill_bitsets(*task[:2], *occurrences, *tree, rows, self._bits)

        tasks = _tasks(self._counts * (partners > 1), _OCCURRENCES_PER_TASK)
        api.map_threads(fill, tasks, self._context.threads)

    def _longer(self, joins: api.Ints, most: float) -> tuple[list[api.Ints], int]:
        size, start = len(self._levels), self._start
        subsets: dict[int, api.Ints] = {}
        counted, width = [], (self._counts.max() + 63) // 64
        covers = self._blocks, self._bits, self._occurrences()[0], self._tail_weights

        def count(low: int, high: int, work: int) -> api.Ints:
            scratch = np.zeros((4, len(self._ranking) + 1), np.int64)
            stack = np.empty((size + 1, width), np.uint64)
            stack[1] = ~np.uint64(0)
            found, links = np.empty((3, work), self._type), np.empty((work, size), np.int32)
            tree = self._nodes, self._first_child, self._subsets[low:high]
            room = scratch, stack, found, links
            kept, tried, missed = counting.extend_sets(
                start + low, start + high, self._least, *tree, *covers, *room
            )
            counted.append(tried)
            self._missed.append(missed)
            is_sparse = 2 * kept < work  # then copies are worth it, to free the rest
            subsets[low] = np.array(links[:kept], copy=is_sparse)
            return np.array(found[:, :kept], copy=is_sparse)

        parts = self._share_out(joins, most, count)
        self._subsets = np.concatenate([subsets[low] for low in sorted(subsets)])
        return parts, sum(counted)
