"""Sets of baskets, with a bit for each, and their weights."""

from collections.abc import Iterable
from functools import cached_property, reduce

import numpy as np

from workbench.api import Array, Baskets, Ints
from workbench.api.kernels import inline_kernel, lean_kernel, ones_in, starts_of


def whole_weights(baskets: Baskets) -> tuple[Ints, int]:
    """The weights in fixed point, as kernels add them up, and the number that stands for 1.

    The array is empty if every basket counts once.
    """
    if baskets.weights is None:
        return np.zeros(0, np.int64), 1
    one = Baskets.STEPS_PER_WEIGHT if baskets.is_sampled else 1
    return (baskets.weights * one).astype(np.int64), one


@inline_kernel
def shared_ones(one: Array, other: Array) -> int:
    """The number of baskets in both sets. ``other`` may run on beyond ``one``."""
    count = 0
    for word in range(len(one)):
        count += ones_in(one[word] & other[word])
    return count


@lean_kernel
def weigh_shared(one: Array, other: Array, weights: Ints) -> int:
    """The weight of the baskets in both sets."""
    total = 0
    for position in range(len(one)):
        word = one[position] & other[position]
        while word:
            rest = word - np.uint64(1)
            total += weights[np.uint64(64 * position + ones_in(~word & rest))]
            word &= rest
    return total


@lean_kernel
def shared_weight(one: Array, other: Array, weights: Ints) -> int:
    return weigh_shared(one, other, weights) if len(weights) else shared_ones(one, other)


class Covers:
    """The baskets that hold some items, as bitsets."""

    def __init__(self, baskets: Baskets) -> None:
        self.baskets, self._of_item = baskets, dict[int, Array]()
        self._weights, self._one = whole_weights(baskets)

    def holders(self, item: int) -> Ints:
        owners, offsets = self._by_item
        return owners[offsets[item] : offsets[item + 1]]

    def of(self, items: Iterable[int]) -> Array:
        return reduce(np.bitwise_and, map(self._of, items))

    def weight(self, cover: Array, other: Array | None = None) -> float:
        """Of the baskets in the cover, or in both covers."""
        total = shared_weight(cover, cover if other is None else other, self._weights)
        return total if self._one == 1 else total / self._one

    def positions(self, cover: Array) -> Ints:
        return np.flatnonzero(np.unpackbits(cover.view(np.uint8), bitorder="little"))

    @cached_property
    def _by_item(self) -> tuple[Ints, Ints]:
        baskets = self.baskets
        owners = np.repeat(np.arange(len(baskets)), np.diff(baskets.starts))
        keys = baskets.members.astype(np.min_scalar_type(len(baskets.items)))  # to sort faster
        return owners[np.argsort(keys, kind="stable")], starts_of(baskets.counts)

    def _of(self, item: int) -> Array:
        if item not in self._of_item:
            holds = np.zeros((len(self.baskets) + 63) // 64 * 64, bool)
            holds[self.holders(item)] = True
            self._of_item[item] = np.packbits(holds, bitorder="little").view(np.uint64)
        return self._of_item[item]
