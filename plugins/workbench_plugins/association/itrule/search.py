"""Kernels of the depth-first search. Items are ranks here, from the rarest up.

A rule's conditions ascend, and bitsets span only the baskets that hold its first. So they are
short on sparse data too. On many baskets, they are narrowed again to those that hold the second.

The bound is taken for each direction apart. A rule's *hits* are its baskets with the concluded
item, or without it where the claim is that it gets less likely. No extension can do better than
keep all the hits and nothing else, which is worth hits × log(1 / usual share of hits).
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.api import Array, Bools, Floats, Ints
from workbench.api.kernels import inline_kernel, kernel, lean_kernel, ones_in
from workbench_plugins.association.bitsets import shared_ones, weigh_shared
from workbench_plugins.association.itrule.model import ENTERED, EXAMINED, PRUNED

MARGIN = 1 + 1e-10  # a smaller gain is rounding error
_STEPS_PER_RULE = 8
_STEPS_PER_WEIGHTED_WORD = 8
_FEWEST_WORDS_NARROWED = 32


class Problem(NamedTuple):
    """The baskets, each item's attribute, and the claims that a rule may make.

    Claim ``c`` is that ``items[c]`` gets more likely, or less unless ``rises[c]``. ``hit_bits[c]``
    and ``miss_bits[c]`` are the surprise of one hit and of one miss, over the ``total`` weight.
    ``shares[c]`` is the usual share of hits. ``weights`` are in fixed point, and empty if every
    basket counts once.
    """

    starts: Ints
    members: Ints
    attributes: Ints
    items: Ints
    rises: Bools
    hit_bits: Floats
    miss_bits: Floats
    shares: Floats
    distinct: bool
    weights: Ints
    total: int


@inline_kernel
def j_measure(problem: Problem, claim: int, hits: int, covered: int) -> float:
    """In bits; 0 where the baskets do not bear the claim out."""
    n_baskets, misses = problem.total, covered - hits
    own_bits = -math.log2(hits / covered) / n_baskets
    if own_bits * MARGIN >= problem.hit_bits[claim]:
        return 0.0
    j = hits * (problem.hit_bits[claim] - own_bits)
    if misses:
        j += misses * (problem.miss_bits[claim] + math.log2(misses / covered) / n_baskets)
    return float(j)


@inline_kernel
def _falls_short(share: float, hits: int, covered: int, bits: float) -> bool:
    """Whether a rule surely tells less than so many bits in all. Chi-square is never below the
    divergence that J measures, and needs no logarithm."""
    excess = max(hits - covered * share, 0.0)
    return excess * excess < 0.69 * bits * covered * share * (1 - share)  # just under log(2)


@kernel
def search_from(
    problem: Problem,
    first: int,
    baskets: Ints,
    length: int,
    heap: Floats,
    tally: Ints,
    allowed: int,
) -> tuple[Floats, int]:
    """The rules of ``length`` conditions that begin with ``first``, which lies in ``baskets``.

    ``heap`` holds the best J values so far, least first. Returns J, the claim and the conditions
    of each rule that entered it, end to end, and the steps taken; it stops past ``allowed``.
    """
    n_items, n_claims = len(problem.attributes), len(problem.items)
    n_baskets = len(problem.starts) - 1
    found = [0.0 for _ in range(0)]
    together = np.zeros(n_items, np.int64)
    steps = n_items + n_claims
    weights, covered = _weights_of(problem, baskets), 0
    for basket in baskets:
        steps += problem.starts[basket + 1] - problem.starts[basket]
        weight = problem.weights[basket] if len(weights) else 1
        covered += weight
        for place in range(problem.starts[basket], problem.starts[basket + 1]):
            together[problem.members[place]] += weight
    # For each depth: the claims still alive, their hits, and their best J with fewer conditions.
    alive, hits = np.empty((length + 1, n_claims), np.int64), np.empty((length + 1, n_claims))
    records, n_alive = np.zeros((length + 1, n_claims)), np.zeros(length + 1, np.int64)
    for claim in range(n_claims):
        alive[0, claim], hits[0, claim] = claim, problem.total
    n_alive[0] = n_claims
    path, sizes = np.zeros(length, np.int64), np.zeros(length, np.int64)
    path[0] = first
    slots: Ints = together
    bits = np.zeros((0, 0), np.uint64)
    first_slots, first_bits, first_weights = slots, bits, weights
    covers = np.zeros((length, (len(baskets) + 63) // 64), np.uint64)
    depth, n_covered = 0, len(baskets)  # ``covered`` is their weight
    while depth >= 0 and steps <= allowed:
        is_last = depth == length - 1
        rows = together, slots, bits, weights, covers[depth], covered
        state = alive, hits, records, n_alive[depth]
        n_kept, taken = _try_claims(problem, path[depth], depth, is_last, rows, state, heap, tally)
        steps += taken
        if is_last:
            for place in range(n_kept):
                found.append(records[length, place])
                found.append(float(alive[length, place]))
                for condition in path:
                    found.append(float(condition))
        elif n_kept:
            n_alive[depth + 1], sizes[depth] = n_kept, covered
            if depth == 0 or (depth == 1 and _pays_to_narrow(problem, bits, n_covered, n_kept)):
                own_baskets = _among(baskets, covers[1], n_covered) if depth else baskets
                weights = _weights_of(problem, own_baskets)
                claims = alive[depth + 1, :n_kept]
                slots, bits = _bitsets(problem, path[depth], own_baskets, together, claims, heap)
                reading = n_covered * len(problem.members) // n_baskets
                steps += 2 * (reading if depth else steps) + bits.size
                for word in range(bits.shape[1]):
                    covers[depth, word] = bits[slots[path[depth]], word]
                if depth == 0:
                    first_slots, first_bits = slots, bits
            depth += 1
            path[depth] = path[depth - 1]
        covered = 0
        while depth > 0 and not covered:
            path[depth] += 1
            if path[depth] == n_items:
                depth -= 1
                if depth == 1:
                    slots, bits, weights = first_slots, first_bits, first_weights
            elif slots[path[depth]] and _is_new_attribute(problem.attributes, path, depth):
                added = bits[slots[path[depth]]]
                covered = n_covered = _keep_both(added, covers[depth - 1], covers[depth])
                if len(weights):
                    covered = weigh_shared(added, covers[depth], weights)
                steps += bits.shape[1] + _STEPS_PER_RULE
                if problem.distinct and covered == sizes[depth - 1]:
                    covered = 0  # the condition changes nothing, here or in any extension
            steps += 1
        if depth == 0:
            break
    flat = np.empty(len(found))
    for place, value in enumerate(found):
        flat[place] = value
    return flat, steps


@lean_kernel
def _try_claims(
    problem: Problem,
    condition: int,
    depth: int,
    is_last: bool,
    rows: tuple[Ints, Ints, Array, Ints, Array, int],
    state: tuple[Ints, Floats, Floats, int],
    heap: Floats,
    tally: Ints,
) -> tuple[int, int]:
    """Pass on to the next depth the claims that are worth extending, or after the last condition
    those that enter the heap, with their J as their record. Gives their number, and the steps."""
    (together, slots, bits, weights, cover, covered), (alive, hits, records, n_alive) = rows, state
    attribute, n_baskets = problem.attributes[condition], problem.total
    n_kept = n_examined = n_pruned = both = 0
    last_item, steps = -1, _STEPS_PER_RULE * n_alive
    for place in range(n_alive):
        claim, record = alive[depth, place], records[depth, place]
        item, worth = problem.items[claim], problem.hit_bits[claim]
        bar = max(heap[0], record) * MARGIN
        if problem.attributes[item] == attribute:
            continue
        n_examined += 1
        own = 0
        if min(covered, hits[depth, place]) * worth > bar:
            if depth == 0:
                both = together[item]
            elif item != last_item and len(weights):
                last_item, both = item, weigh_shared(bits[slots[item]], cover, weights)
                steps += _STEPS_PER_WEIGHTED_WORD * bits.shape[1]
            elif item != last_item:
                last_item, both = item, shared_ones(bits[slots[item]], cover)
                steps += bits.shape[1]
            own = both if problem.rises[claim] else covered - both
        if own * worth <= bar:
            n_pruned += 1
            continue
        steps += 2 * _STEPS_PER_RULE
        if is_last and _falls_short(problem.shares[claim], own, covered, bar * n_baskets):
            continue
        j = j_measure(problem, claim, own, covered)
        if is_last:
            if j <= bar:
                continue
            _replace_least(heap, j)
        alive[depth + 1, n_kept], hits[depth + 1, n_kept] = claim, own
        records[depth + 1, n_kept] = max(record, j) if problem.distinct or is_last else 0.0
        n_kept += 1
    if is_last:
        tally[EXAMINED] += n_examined
        tally[PRUNED] += n_pruned
        tally[ENTERED] += n_kept
    return n_kept, steps


@inline_kernel
def _pays_to_narrow(problem: Problem, bits: Array, covered: int, n_claims: int) -> bool:
    """Whether reading the covered baskets again costs less than the words that it would save."""
    n_slots, words = bits.shape
    reading = covered * len(problem.members) / len(problem.starts) + len(problem.attributes)
    saved = n_slots * min(n_slots, n_claims) * (words - covered / 64)
    return bool(words >= _FEWEST_WORDS_NARROWED and 32 * reading < saved)


@kernel
def _weights_of(problem: Problem, baskets: Ints) -> Ints:
    weights = np.empty(len(baskets) if len(problem.weights) else 0, np.int64)
    for position in range(len(weights)):
        weights[position] = problem.weights[baskets[position]]
    return weights


@kernel
def _among(baskets: Ints, cover: Array, count: int) -> Ints:
    chosen, done = np.empty(count, np.int64), 0
    for position, word in enumerate(cover):
        while word:
            rest = word - np.uint64(1)
            chosen[done] = baskets[64 * position + ones_in(~word & rest)]
            word, done = word & rest, done + 1
    return chosen


@kernel
def _bitsets(
    problem: Problem, first: int, baskets: Ints, together: Ints, claims: Ints, heap: Floats
) -> tuple[Ints, Array]:
    """A bitset for each item that can still matter. The others share the empty one, in slot 0."""
    slots, worth = np.zeros(len(together), np.int64), 0.0
    for claim in claims:
        slots[problem.items[claim]] = 1
        worth = max(worth, problem.hit_bits[claim])
    n_slots = 1
    for item, count in enumerate(together):
        can_extend = item > first and count * worth > heap[0]
        is_needed = count > 0 and (slots[item] > 0 or item == first or can_extend)
        slots[item] = n_slots if is_needed else 0
        n_slots += is_needed
    bits = np.zeros((n_slots, (len(baskets) + 63) // 64), np.uint64)
    for position, basket in enumerate(baskets):
        word, bit = position >> 6, np.uint64(1) << np.uint64(position & 63)
        for place in range(problem.starts[basket], problem.starts[basket + 1]):
            bits[slots[problem.members[place]], word] |= bit
    for word in range(bits.shape[1]):
        bits[0, word] = 0
    return slots, bits


@inline_kernel
def _is_new_attribute(attributes: Ints, path: Ints, depth: int) -> bool:
    is_new = True
    for earlier in range(depth):
        is_new &= attributes[path[earlier]] != attributes[path[depth]]
    return is_new


@inline_kernel
def _keep_both(one: Array, other: Array, both: Array) -> int:
    count = 0
    for word in range(len(one)):
        both[word] = one[word] & other[word]
        count += ones_in(both[word])
    return count


@lean_kernel
def _replace_least(heap: Floats, value: float) -> None:
    place = 0
    while 2 * place + 1 < len(heap):
        left, right = 2 * place + 1, min(2 * place + 2, len(heap) - 1)
        child = right if heap[right] < heap[left] else left
        if heap[child] >= value:
            break
        heap[place], place = heap[child], child
    heap[place] = value
