"""The frequent item sets, as a prefix tree."""

from functools import cached_property

import numpy as np
import pandas as pd

from workbench import api
from workbench.api.soundness import require, require_positions, require_shape


class Level(api.Record):
    """The candidates of one size: ``joined``, ``counted`` after pruning, and ``kept``."""

    joined: int
    counted: int
    kept: int


class SetTree(api.Record):
    """Node 0 is the empty set, and every other node is its ``parent`` plus one ``item``.

    Nodes are in order of size, then parent, then item. An item is a rank, from the rarest up;
    ``ranking`` gives its position in ``items``.
    """

    items: tuple[str, ...]
    ranking: api.Ints
    parent: api.Ints
    item: api.Ints
    count: api.Array
    levels: list[Level]
    min_count: float

    def verify(self) -> None:
        count, kept = len(self.count), [level.kept for level in self.levels]
        require_shape(count, self.parent, self.item, self.count)
        require(min(kept, default=0) >= 0 and sum(kept) == len(self), "its levels do not add up")
        require_positions(self.ranking, len(self.items))
        require_positions(self.item[1:], len(self.ranking))
        require_positions(self.parent[1:], count)
        require((self.sizes[self.parent[1:]] == self.sizes[1:] - 1).all(), "a set has no subset")

    def __len__(self) -> int:
        return len(self.count) - 1

    @property
    def n_baskets(self) -> int:
        return int(self.count[0])

    @property
    def longest(self) -> int:
        return sum(level.kept > 0 for level in self.levels)

    @cached_property
    def sizes(self) -> api.Ints:
        kept = [1, *(level.kept for level in self.levels)]
        return np.repeat(np.arange(len(kept), dtype=np.int32), kept)

    def nodes_of_size(self, size: int) -> range:
        return range(*np.searchsorted(self.sizes, np.array([size, size + 1], np.int32)))

    def flat(self, nodes: api.Ints) -> api.ItemSets:
        sizes = self.sizes[nodes]
        starts = api.kernels.starts_of(sizes)
        members = np.empty(starts[-1], np.int32)
        for size in np.flatnonzero(np.bincount(sizes)):
            chosen = np.flatnonzero(sizes == size)
            rows, above = np.empty((len(chosen), size), np.int32), nodes[chosen]
            for column in range(size):
                rows[:, column], above = self.ranking[self.item[above]], self.parent[above]
            members[starts[chosen, None] + np.arange(size)] = np.sort(rows)
        return api.ItemSets(self.items, starts, members, self.count[nodes])

    def holding(self, item: int) -> api.Bools:
        """Which nodes hold the item at a position in ``items``."""
        holds = np.append(self.ranking == item, False)[self.item]
        for size in range(2, self.longest + 1):
            level = self.nodes_of_size(size)
            holds[level.start : level.stop] |= holds[self.parent[level.start : level.stop]]
        return np.asarray(holds)

    def frame(self) -> pd.DataFrame:
        """A row for each item set: its items as a tuple of names, its size, count and support."""
        sets = self.flat(np.arange(1, len(self) + 1))
        columns = {"items": sets.names(), "size": sets.sizes, "count": sets.counts}
        return pd.DataFrame(columns | {"support": sets.counts / self.n_baskets})
