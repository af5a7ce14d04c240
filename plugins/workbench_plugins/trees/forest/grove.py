"""Many two-way trees, packed into a fraction of the room that ``Tree`` objects would take."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench import api
from workbench.api.soundness import (
    require,
    require_positions,
    require_shape,
    require_starts,
    require_type,
)

if TYPE_CHECKING:
    from workbench.api.trees import TestArrays
    from workbench_plugins.trees.forest.walking import Routes

_TYPES = (np.uint32, np.float64, np.int8, np.int8, np.int64, np.int32, np.int8)  # of the tests


class Nodes(NamedTuple):
    """The part of a ``Grove`` that kernels need beside its tests."""

    roots: api.Ints
    links: api.Array
    heavier: api.Array
    estimate_starts: api.Array
    slots: api.Array
    estimates: api.Floats


class Grove(api.Record):
    """Nodes, tests and leaves are each numbered through all the trees, level by level in each.

    Tree ``k`` has the nodes ``roots[k]:roots[k + 1]``. A node's link is its test ``t`` or, if
    negative, the complement of its leaf. The children of that test are the nodes ``2t + k + 1``
    and the next; a row that it does not decide takes the ``heavier`` branch. ``tests`` holds the
    fields of ``TestArrays``, in narrower types.

    Leaf ``f`` has the ``estimates[estimate_starts[f]:estimate_starts[f + 1]]``: the shares of the
    classes ``slots`` that it holds, or its mean. ``leaf_squares`` is empty for classes.
    """

    roots: api.Ints
    links: api.Array
    heavier: api.Array
    tests: tuple[api.Array, ...]
    estimate_starts: api.Array
    slots: api.Array
    estimates: api.Floats
    leaf_rows: api.Array
    leaf_squares: api.Floats

    def verify(self) -> None:
        nodes, tests = self.arrays()
        node_types = (np.int64, np.int32, np.int8, np.int32, np.uint16, np.float64)
        for kind, array in zip((*node_types, *_TYPES), (*nodes, *tests), strict=True):
            require_type(kind, array)
            require_shape(len(array), array)
        tests.verify(2)
        require_shape(len(tests.column), self.heavier)
        require_positions(self.heavier, 2)
        require_shape(len(self.slots), self.estimates)
        require_starts(self.estimate_starts, len(self.leaf_rows), len(self.slots))
        require_starts(self.roots, max(len(self), 1), len(self.links))

        is_leaf, numbers = self.links < 0, np.arange(len(self.heavier), dtype=np.int32)
        splits, leaves = np.flatnonzero(~is_leaf), ~self.links.compress(is_leaf)
        require(np.array_equal(self.links[splits], numbers), "its tests are out of order")
        require(
            np.array_equal(leaves, np.arange(len(self.leaf_rows))), "its leaves are out of order"
        )
        n_splits = np.diff(splits.searchsorted(self.roots))
        require((np.diff(self.roots) == 2 * n_splits + 1).all(), "a tree lacks nodes")
        lefts = 2 * numbers + np.repeat(np.arange(1, len(self) + 1), n_splits)
        require((lefts > splits).all(), "a node lies below itself")

    def __len__(self) -> int:
        return len(self.roots) - 1

    def arrays(self) -> tuple[Nodes, "TestArrays"]:
        nodes = Nodes(*(getattr(self, name) for name in Nodes._fields))
        return nodes, api.trees.TestArrays(*self.tests)

    @cached_property
    def routes(self) -> "Routes":
        from workbench_plugins.trees.forest.walking import Routes  # loads Numba

        return Routes.of(self)

    @classmethod
    def of(cls, grown: Sequence[api.Tree], tests: "api.trees.Tests", totals: api.Floats) -> "Grove":
        """``tests`` and ``totals`` are those of all the trees in turn."""
        starts_of = api.kernels.starts_of
        sizes = np.array([len(tree) for tree in grown])
        is_leaf = np.concatenate([tree.is_leaf for tree in grown])
        links = np.where(is_leaf, -np.cumsum(is_leaf), np.cumsum(~is_leaf) - 1)
        lefts = 2 * np.arange(len(tests)) + np.repeat(np.arange(len(sizes)), sizes // 2) + 1
        own = totals[is_leaf]
        if grown[0].target.is_nominal:
            weight = np.einsum("ij->i", totals)
            leaves, slots = np.nonzero(own)
            estimates, squares = own[leaves, slots] / weight[is_leaf][leaves], np.zeros(0)
        else:
            weight = totals[:, api.rules.WEIGHT]
            leaves, slots = np.arange(len(own)), np.zeros(len(own), np.int64)
            estimates, squares = own[:, api.rules.MEAN].copy(), own[:, api.rules.SQUARES].copy()
        return cls(
            starts_of(sizes),
            links.astype(np.int32),
            (weight[lefts + 1] > weight[lefts]).astype(np.int8),
            tuple(
                part.astype(kind) for part, kind in zip(tests.arrays(False), _TYPES, strict=True)
            ),
            starts_of(np.bincount(leaves)).astype(np.int32),
            slots.astype(np.uint16),
            estimates,
            weight[is_leaf].astype(np.int32 if weight.max() < 2**31 else np.int64),
            squares,
        )

    @classmethod
    def joined(cls, parts: Sequence["Grove"]) -> "Grove":
        links, n_tests, n_leaves = [], 0, 0
        for part in parts:
            links.append(np.where(part.links < 0, part.links - n_leaves, part.links + n_tests))
            n_tests, n_leaves = n_tests + len(part.heavier), n_leaves + len(part.leaf_rows)
        by_field = zip(*(part.tests for part in parts), strict=True)
        tests = tuple(
            _joined_starts(own) if name == "code_starts" else np.concatenate(own)
            for name, own in zip(api.trees.TestArrays._fields, by_field, strict=True)
        )
        plain = ("heavier", "slots", "estimates", "leaf_rows", "leaf_squares")
        return cls(
            roots=_joined_starts([part.roots for part in parts]),
            links=np.concatenate(links),
            tests=tests,
            estimate_starts=_joined_starts([part.estimate_starts for part in parts]),
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in plain},
        )

    def tree(self, index: int, inputs: tuple[api.Column, ...], target: api.Column) -> api.Tree:
        """One of the trees in full."""
        links = self.links[self.roots[index] : self.roots[index + 1]].astype(np.int64)
        is_leaf, leaves, own = links < 0, ~links[links < 0], links[links >= 0]
        narrow = self.arrays()[1]
        wide = api.trees.Tests(
            **narrow._asdict(), n_branches=np.broadcast_to(2, len(self.heavier))
        ).take(own)
        fields = {
            name: part.astype(np.int64) for name, part in vars(wide).items() if name != "threshold"
        }
        tests = api.trees.Tests(threshold=wide.threshold, **fields)

        totals = np.zeros((len(links), len(target.values) or 3))
        starts = self.estimate_starts[leaves[0] : leaves[-1] + 2]
        listed, rows = slice(starts[0], starts[-1]), self.leaf_rows[leaves]
        if target.is_nominal:
            nodes, sizes = (np.repeat(a, np.diff(starts)) for a in (np.flatnonzero(is_leaf), rows))
            totals[nodes, self.slots[listed]] = np.rint(self.estimates[listed] * sizes)
        else:
            totals[is_leaf] = np.column_stack(
                [rows, self.estimates[listed], self.leaf_squares[leaves]]
            )
        test_starts = api.kernels.starts_of((~is_leaf).astype(np.int64))
        tree = api.Tree(inputs, target, test_starts, tests, totals, "largest")
        for level in reversed(list(tree.levels())[1:]):
            left, right = totals[level][::2], totals[level][1::2]
            totals[tree.parent[level][::2]] = (
                left + right if target.is_nominal else _pooled(left, right)
            )
        return tree


def _joined_starts(parts: Sequence[api.Array]) -> api.Array:
    offsets = np.cumsum([0, *(part[-1] for part in parts)]).tolist()
    shifted = [part[1:] + offset for part, offset in zip(parts, offsets, strict=False)]
    return np.concatenate([parts[0][:1], *shifted])


def _pooled(left: api.Floats, right: api.Floats) -> api.Floats:
    """The weight, mean and squares of two sets of rows together."""
    weight, gap = left[:, 0] + right[:, 0], right[:, 1] - left[:, 1]
    share = right[:, 0] / weight
    squares = left[:, 2] + right[:, 2] + gap**2 * left[:, 0] * share
    return np.column_stack([weight, left[:, 1] + gap * share, squares])
