"""How a chromosome spells an element.

A nominal input has one slot, and a number has two: its lower and its upper bound. Each slot is a
pair of genes: a switch, off for "?", and a choice among the slot's conditions. A switched-off
choice is still inherited, so a mutation can bring back what an ancestor had.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench import api
from workbench.api import genetic
from workbench.api.rules import Condition

MOST_CUTS = 127
MOST_VALUES = 100
_MOST_FIRST_CONDITIONS = 3
_LEAPS_PER_MUTATION = 0.25


@dataclass(frozen=True)
class Slot:
    """``bits`` has, for each condition, a bit per row that says whether the row meets it.
    A ``condition`` is made only on demand: a wide table has too many."""

    condition: Callable[[int], Condition]
    bits: api.Array
    is_bound: bool


def packed(flags: api.Bools) -> api.Array:
    """64 flags of the last axis to a word."""
    octets = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64) * 8), np.uint8)
    octets[..., : -(-flags.shape[-1] // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return octets.view(np.uint64)


def slots_of(data: api.Examples, plain_values: bool) -> list[Slot]:
    """With ``plain_values``, a nominal slot offers neither "is not" nor "is missing"."""
    slots = []
    for position, (column, cells) in enumerate(zip(data.inputs, data.by_column, strict=True)):
        if column.is_nominal:
            if conditions := _value_conditions(position, cells, data.weights, plain_values):
                bits = packed(np.array([c.holds(cells, column) for c in conditions]))
                slots.append(Slot(conditions.__getitem__, bits, False))
        elif len(cuts := _cuts(cells, data.y)):
            above = packed(cells > cuts[:, None])
            slots.append(Slot(partial(_bound, position, cuts, True), above, True))
            below = ~above & packed(~np.isnan(cells))
            slots.append(Slot(partial(_bound, position, cuts, False), below, True))
    return slots


def _bound(position: int, cuts: api.Floats, is_lower: bool, choice: int) -> Condition:
    cut = float(cuts[choice])
    return Condition(position, low=cut) if is_lower else Condition(position, high=cut)


def _value_conditions(
    position: int, cells: api.Floats, weights: api.Floats, plain: bool
) -> list[Condition]:
    known = cells[~np.isnan(cells)].astype(np.int64)
    counts = np.bincount(known, weights[~np.isnan(cells)])
    commonest = np.argsort(-counts, kind="stable")[:MOST_VALUES]
    codes = np.sort(commonest[counts[commonest] > 0]).tolist()
    conditions = [Condition(position, codes=(code,)) for code in codes]
    if not plain and len(codes) > 2:
        conditions += [condition._replace(negated=True) for condition in conditions]
    if not plain and len(known) < len(cells):
        conditions.append(Condition(position, or_missing=True))
    return conditions if len(conditions) > 1 else []


def _cuts(cells: api.Floats, y: api.Ints) -> api.Floats:
    """Short decimals between neighbouring values, spread over the places where classes meet."""
    order = np.argsort(cells)[: np.count_nonzero(~np.isnan(cells))]
    if not len(order):
        return np.zeros(0)
    values, y = cells[order], y[order]
    starts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    least, most = np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)
    places = starts[1:][(least[:-1] != most[1:]) | (most[:-1] != least[1:])]
    if len(places) > MOST_CUTS:
        places = places[np.linspace(0, len(places) - 1, MOST_CUTS).round().astype(np.int64)]
    below, above = values[places - 1], values[places]
    with np.errstate(all="ignore"):
        scale = 10 ** np.maximum(-np.floor(np.log10(above / 2 - below / 2)), 0)
        cuts = np.round((below / 2 + above / 2) * scale) / scale
    return np.asarray(np.where((below <= cuts) & (cuts < above), cuts, below))


class Elements:
    """All that an element can say about some rows. ``starts`` are the slots' first conditions."""

    def __init__(self, slots: list[Slot]) -> None:
        self._conditions = [slot.condition for slot in slots]
        self.bits = np.concatenate([slot.bits for slot in slots])
        self.sizes = np.array([len(slot.bits) for slot in slots])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.columns = np.array([slot.condition(0).column for slot in slots])
        is_bound = np.array([slot.is_bound for slot in slots])
        # A bound is a real gene, so that it mutates to its neighbours; its whole part counts.
        high = np.column_stack([np.ones(len(slots)), self.sizes - np.where(is_bound, 0.01, 1)])
        is_real = np.column_stack([np.zeros(len(slots), bool), is_bound])
        self.genes = genetic.Genes(np.zeros(high.size), high.ravel(), is_real.ravel(), block=2)

    def spelt(self, members: api.Array) -> api.Ints:
        """The positions of each member's conditions, padded with -1."""
        flat = members.reshape(-1, members.shape[-1])
        member, slot = _switched_on(flat)
        place = np.arange(len(member)) - member.searchsorted(member)
        found = np.full((len(flat), place.max(initial=0) + 1), -1, np.int32)
        found[member, place] = self.starts[slot] + flat[member, 2 * slot + 1].astype(np.int64)
        return found.reshape(*members.shape[:-1], -1)

    def conditions_at(self, positions: api.Ints) -> list[Condition]:
        positions = positions[positions >= 0]
        slots = self.starts.searchsorted(positions, "right") - 1
        pairs = zip(slots.tolist(), (positions - self.starts[slots]).tolist(), strict=True)
        return [self._conditions[slot](choice) for slot, choice in pairs]

    def length_in_bits(self, positions: api.Ints) -> float:
        """What it takes to name each condition's slot, and then the condition."""
        slots = self.starts.searchsorted(positions[positions >= 0], "right") - 1
        return float(np.log2(len(self.sizes) * self.sizes[slots]).sum())


def _switched_on(members: api.Array) -> tuple[api.Ints, api.Ints]:
    """The member and the slot of each condition in use."""
    return np.divmod((members.reshape(-1)[::2] != 0).nonzero()[0], members.shape[1] // 2)


class Guesses:
    """Draws slots, and conditions within them, by the conditions' ``odds``.

    Among many inputs, a blind mutation would seldom hit one that matters.
    """

    def __init__(self, elements: Elements, odds: api.Floats) -> None:
        self._starts, self._sizes = elements.starts, elements.sizes
        self._reach = np.r_[0, np.cumsum(odds)]
        self._slot_reach = np.cumsum(np.maximum.reduceat(odds, self._starts) ** 2)

    def first_members(self, count: int, rng: np.random.Generator) -> api.Floats:
        """Members with a few conditions each."""
        members = np.zeros((count, 2 * len(self._starts)))
        members[:, 1::2] = self._choices(np.tile(np.arange(len(self._starts)), (count, 1)), rng)
        for used in range(_MOST_FIRST_CONDITIONS):
            takers = np.arange(used * count // _MOST_FIRST_CONDITIONS, count)
            members[takers, 2 * self._slots(len(takers), rng)] = 1
        return members

    def leap(self, members: api.Floats, rate: float, rng: np.random.Generator) -> api.Floats:
        """Some members gain a condition, or have one redrawn, and some lose one."""
        chance = _LEAPS_PER_MUTATION * min(rate * members.shape[1], 1)
        members = members.copy()
        losers, slots = _switched_on(members)
        is_lost = rng.random(len(slots)) * len(slots) < chance * len(members)
        members[losers[is_lost], 2 * slots[is_lost]] = 0
        takers = np.flatnonzero(rng.random(len(members)) < chance)
        drawn = self._slots(len(takers), rng)
        members[takers, 2 * drawn], members[takers, 2 * drawn + 1] = 1, self._choices(drawn, rng)
        return members

    def _slots(self, count: int, rng: np.random.Generator) -> api.Ints:
        return np.asarray(self._slot_reach.searchsorted(rng.random(count) * self._slot_reach[-1]))

    def _choices(self, slots: api.Ints, rng: np.random.Generator) -> api.Ints:
        starts, sizes = self._starts[slots], self._sizes[slots]
        low, high = self._reach[starts], self._reach[starts + sizes]
        drawn = self._reach.searchsorted(low + rng.random(slots.shape) * (high - low), "right")
        return np.asarray(np.minimum(drawn - starts, sizes) - 1)


def distances(members: api.Floats) -> api.Floats:
    """For each pair, the share of the slots that either uses which only one of them uses."""
    switches = members[:, ::2]
    both, used = switches @ switches.T, switches.sum(axis=1)
    either = used + used[:, None] - both
    return np.asarray((either - both) / np.maximum(either, 1))
