"""Judging rules on the rows in which all their columns are known."""

from typing import NamedTuple

import numpy as np

from workbench import api
from workbench.api.kernels import lean_kernel
from workbench_plugins.association.bitsets import Covers, shared_weight, whole_weights
from workbench_plugins.association.chance import excess


class Judged(NamedTuple):
    """For each rule: the weight with ``both`` sides, its ``margins`` as in ``AssociationRules``,
    and in standard deviations the ``evidence`` for its weakest item."""

    both: api.Floats
    margins: api.Floats
    evidence: api.Floats

    @property
    def surplus(self) -> api.Floats:
        """How many more rows hold both sides than chance would give."""
        total, left, right = self.margins.T
        return np.asarray(self.both - left * right / np.where(total, total, 1))


class KnownRows:
    """For each attribute, the rows in which it is known. ``missing`` is the weight of the others,
    for each item. An attribute with a single value is a tick box: a blank there means "no"."""

    def __init__(self, covers: Covers, attributes: api.Ints) -> None:
        self.covers, self.attributes, baskets = covers, attributes, covers.baskets
        holds = np.zeros((attributes.max() + 1, (len(baskets) + 63) // 64 * 64), bool)
        owners = np.repeat(np.arange(len(baskets)), np.diff(baskets.starts))
        holds[attributes[baskets.members], owners] = True
        is_tick_box = np.bincount(attributes) == 1
        holds[is_tick_box, : len(baskets)] = True
        self.bits = np.packbits(holds, axis=1, bitorder="little").view(np.uint64)
        missing = baskets.total - np.bincount(attributes, baskets.item_totals)
        self.missing = np.where(is_tick_box, 0, missing)[attributes]

    @classmethod
    def of(cls, covers: Covers) -> "KnownRows | None":
        """None for plain baskets, and for a table without missing values."""
        baskets = covers.baskets
        if not baskets.attributes:
            return None
        attributes = np.unique(baskets.attributes, return_inverse=True)[1]
        n_rows = len(baskets) if baskets.weights is None else np.count_nonzero(baskets.weights)
        if len(baskets.members) == n_rows * (attributes.max() + 1):
            return None
        has_gaps = np.bincount(attributes, baskets.counts) < n_rows
        return cls(covers, attributes) if has_gaps[np.bincount(attributes) > 1].any() else None

    def judge(self, starts: api.Ints, members: api.Ints, shares: api.Floats) -> Judged:
        """Rule ``r`` has the sides ``2r`` and ``2r + 1`` of the sets in ``starts`` and ``members``,
        and ``shares[r]`` independent cases per unit of weight."""
        items, slots = np.unique(members, return_inverse=True)
        room, found = np.empty((4, self.bits.shape[1]), np.uint64), np.empty((len(shares), 5))
        if len(items):
            bits = np.array([self.covers.of([item]) for item in items.tolist()])
            known, (weights, one) = self.attributes[members], whole_weights(self.covers.baskets)
            _judge(starts, slots, bits, known, self.bits, weights, one, shares, room, found)
        return Judged(found[:, 0], found[:, 1:4], found[:, 4])


@lean_kernel
def _meet(bits: api.Array, slots: api.Ints, skip: int, among: api.Array, met: api.Array) -> None:
    for word in range(len(met)):
        met[word] = among[word]
    for place in range(len(slots)):
        if place != skip:
            holders = bits[slots[place]]
            for word in range(len(met)):
                met[word] &= holders[word]


@lean_kernel
def _judge(
    starts: api.Ints, slots: api.Ints, bits: api.Array, attributes: api.Ints, known_bits: api.Array,
    weights: api.Ints, one: int, shares: api.Floats, room: api.Array, found: api.Floats,
) -> None:  # fmt: skip
    known, rest = room[2], room[3]
    for rule in range(len(found)):
        own, first = found[rule], starts[2 * rule]
        columns = attributes[first : starts[2 * rule + 2]]
        _meet(known_bits, columns, 0, known_bits[columns[0]], known)
        for side in range(2):
            items = slots[starts[2 * rule + side] : starts[2 * rule + side + 1]]
            _meet(bits, items, -1, known, room[side])
            own[2 + side] = shared_weight(room[side], known, weights) / one
        own[0] = shared_weight(room[0], room[1], weights) / one
        own[1] = shared_weight(known, known, weights) / one
        own[4] = excess(own[0], own[2], own[3], own[1], shares[rule]) if own[1] else 0.0
        for side in range(2):
            items = slots[starts[2 * rule + side] : starts[2 * rule + side + 1]]
            for skip in range(len(items)):
                if len(items) > 1 and own[4] > 0:
                    _meet(bits, items, skip, known, rest)
                    total = shared_weight(rest, rest, weights) / one
                    other = shared_weight(rest, room[1 - side], weights) / one
                    own[4] = min(own[4], excess(own[0], own[2 + side], other, total, shares[rule]))
