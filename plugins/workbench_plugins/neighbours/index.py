"""The training rows, arranged for the search."""

from collections.abc import Callable

import numpy as np

from workbench import api
from workbench_plugins.neighbours.screen import GROUP, LANES
from workbench_plugins.neighbours.search import find_nearest
from workbench_plugins.neighbours.space import Sketch, Space

_BATCH = 128  # queries that share each leaf while it is in the cache
_SAMPLE = 64


class Index:
    """A k-d tree of the distinct points, with the sum of the ``totals`` of each one's rows."""

    def __init__(self, space: Space, points: api.Floats, totals: api.Floats) -> None:
        points, totals = _distinct(points, totals)
        self._sketch = Sketch(space, points)
        sketches = self._sketch.of(points)
        width = sketches.shape[1]
        # Boxes rule out little where there are many axes, so leaves are larger there.
        self._depth = (len(points) // (128 if width < 8 else 512)).bit_length()
        n_leaves = 1 << self._depth
        leaf_size = -(-len(points) // (n_leaves * LANES)) * LANES
        order = self._divide(sketches, leaf_size)
        points, self.totals = points[order], totals[order]
        # A sum of n products is off by at most n roundings of its terms' size.
        rounding = (width + 16) * 2.0**-21
        self._metric = len(space.numeric), space.mismatch, rounding

        # A point p scores |p|² − 2p·q against a query q. Spare places never pass the screen.
        lines = np.empty((n_leaves * leaf_size, width + 1), np.float32)
        lines[: len(order), :-1] = sketches = sketches[order]
        own = _norms(sketches) + np.minimum(points[:, -1], 1e30)
        lines[: len(order), -1] = own * (1 - rounding)
        lines[len(order) :] = [*sketches[-1], np.inf]
        tiles = lines.reshape(n_leaves, -1, LANES, width + 1).transpose(0, 1, 3, 2).copy()
        self._tree = _boxes(tiles[:, :, :-1]), tiles, points, self.totals

    def _divide(self, sketches: api.Array, leaf_size: int) -> api.Ints:
        """Order the points so that each node's are together, cut on their widest axis."""
        order = np.arange(len(sketches))
        self._axes = np.zeros(1 << self._depth, np.int64)
        self._cuts = np.full(1 << self._depth, np.inf)
        for node in range(1, 1 << self._depth):
            level = node.bit_length() - 1
            size = leaf_size << (self._depth - level)
            own = order[(node - (1 << level)) * size :][:size]
            if len(own) > size // 2:
                axis = np.ptp(sketches[own[:: len(own) // _SAMPLE + 1]], axis=0).argmax()
                own[:] = own[np.argpartition(sketches[own, axis], size // 2)]
                self._axes[node], self._cuts[node] = axis, sketches[own[size // 2], axis]
        return order

    def _homes(self, sketches: api.Array) -> api.Ints:
        rows, nodes = np.arange(len(sketches)), np.ones(len(sketches), np.int64)
        for _ in range(self._depth):
            nodes = 2 * nodes + (sketches[rows, self._axes[nodes]] >= self._cuts[nodes])
        return nodes - (1 << self._depth)

    def poll(
        self,
        queries: api.Floats,
        k: int,
        count: Callable[[api.Floats, api.Floats], api.Floats],
        threads: int,
    ) -> api.Floats:
        """For each query, ``count(squares, totals)`` of its ``k`` nearest points, nearest first.
        The last one's totals include those of any others that are just as near."""
        sketches = self._sketch.of(queries)
        homes = self._homes(sketches)
        order = np.argsort(homes, kind="stable")
        results = np.empty((len(queries), self.totals.shape[1]))

        def poll_batch(start: int) -> None:
            rows = order[start : start + _BATCH]
            rows = np.pad(rows, (0, -len(rows) % GROUP), "edge")
            home = int(homes[rows[len(rows) // 2]])
            results[rows] = count(*self._nearest(queries[rows], sketches[rows], home, k))

        api.map_threads(poll_batch, range(0, len(queries), _BATCH), threads)
        return results

    def _nearest(
        self, queries: api.Floats, sketches: api.Array, home: int, k: int
    ) -> tuple[api.Floats, api.Floats]:
        size = len(queries)
        squares = np.full((size, min(k, len(self.totals))), np.inf)
        found, tied = np.zeros(squares.shape, np.int64), np.zeros((size, self.totals.shape[1]))
        factors = np.hstack([-2 * sketches, np.ones((size, 1), np.float32)])
        batch = queries, sketches, factors, _norms(sketches), home
        room = np.full(size, np.inf), np.full(size, np.inf, np.float32)
        find_nearest(self._tree, self._metric, batch, room, squares, found, tied)
        ranked = np.arange(size)[:, None], np.argsort(squares, axis=1, kind="stable")
        totals = self.totals[found[ranked]]
        totals[:, -1] += tied
        return squares[ranked], totals


def _norms(sketches: api.Array) -> api.Floats:
    return np.asarray(np.einsum("ij,ij->i", sketches, sketches, dtype=np.float64))


def _distinct(points: api.Floats, totals: api.Floats) -> tuple[api.Floats, api.Floats]:
    """Merge equal points, which would otherwise all have to be measured as ties."""
    if len(np.unique(points[:, 0])) == len(points):
        return points, totals
    whole_rows = points.view(f"V{points[0].nbytes}").ravel()
    _, firsts, groups = np.unique(whole_rows, return_index=True, return_inverse=True)
    return points[firsts], np.column_stack([np.bincount(groups, part) for part in totals.T])


def _boxes(tiles: api.Array) -> api.Array:
    """The lowest and highest coordinates under each node."""
    size = len(tiles)
    boxes = np.zeros((2 * size, 2, tiles.shape[2]), np.float32)
    boxes[size:, 0], boxes[size:, 1] = tiles.min(axis=1).min(axis=2), tiles.max(axis=1).max(axis=2)
    while size := size // 2:
        left, right = boxes[2 * size : 4 * size : 2], boxes[2 * size + 1 : 4 * size : 2]
        boxes[size : 2 * size, 0] = np.minimum(left[:, 0], right[:, 0])
        boxes[size : 2 * size, 1] = np.maximum(left[:, 1], right[:, 1])
    return boxes
