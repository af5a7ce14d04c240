"""Kernels that count item sets. Items are ranks here, from the rarest up.

A set's rarest item comes first, and its bitset spans only the baskets with that item. So bitsets
are short on sparse data too. See ``SetTree`` for the nodes.

``weights`` are in fixed point, and empty if every basket counts once. They go with ``tails``,
except where bitsets span all the baskets.
"""

import numpy as np

from workbench.api import Array, Ints
from workbench.api.kernels import lean_kernel
from workbench_plugins.association.bitsets import shared_ones, weigh_shared


@lean_kernel
def rank_baskets(
    starts: Ints, members: Ints, rank_of: Ints, cursors: Ints, ends: Ints, ranked: Ints, tails: Ints
) -> None:
    """Write each basket's ranks to ``ranked`` in order, and to ``tails`` where the rest of the
    basket starts after each occurrence of each rank.

    ``cursors`` start at each rank's part of ``tails``, and ``ends`` at each basket's of ``ranked``.
    """
    for basket in range(len(starts) - 1):
        for item in members[starts[basket] : starts[basket + 1]]:
            rank = rank_of[np.uint32(item)]
            if rank >= 0:
                tails[np.uint64(cursors[rank])] = basket
                cursors[rank] += 1
    start = 0
    for rank in range(len(cursors)):
        own = tails[start : cursors[rank]]
        for position in range(len(own)):
            basket = own[position]
            ranked[ends[basket]] = rank
            ends[basket] += 1
            own[position] = ends[basket]
        start = cursors[rank]


@lean_kernel
def count_pairs(
    low: int,
    high: int,
    least: int,
    offsets: Ints,
    tails: Ints,
    ranked: Ints,
    weights: Ints,
    tally: Ints,
    found: Ints,
) -> tuple[int, int]:
    """Write a column (first, second, count) for each frequent pair whose first rank is in range.
    Gives their number, and the highest count of the others."""
    n_found, missed, end = 0, 0, len(tally) - 1
    for first in range(low, high):
        own = tails[offsets[first] : offsets[first + 1]]
        if len(weights):
            for at in range(offsets[first], offsets[first + 1]):
                position = np.uint64(tails[at])
                while ranked[position] != end:
                    tally[ranked[position]] += weights[at]
                    position += np.uint64(1)
        else:
            # Taking the first rank of every tail beforehand lets the baskets load in parallel.
            for tail in own:
                tally[ranked[tail]] += 1
            for tail in own:
                position = np.uint64(tail)
                while ranked[position] != end:
                    position += np.uint64(1)
                    tally[ranked[position]] += 1
        for second in range(first + 1, end):
            if tally[second] >= least:
                found[0, n_found], found[1, n_found] = first, second
                found[2, n_found] = tally[second]
                n_found += 1
            else:
                missed = max(missed, tally[second])
            tally[second] = 0
    return n_found, missed


@lean_kernel
def fill_bitsets(
    low: int,
    high: int,
    offsets: Ints,
    tails: Ints,
    ranked: Ints,
    item: Ints,
    first_child: Ints,
    blocks: Ints,
    row_of: Ints,
    bits: Array,
) -> None:
    """Give each first rank a block with a bitset for each of its frequent pairs. Row 0 of the
    block takes the bits of all other items, which saves a test."""
    for first in range(low, high):
        block, own = bits[blocks[first] : blocks[first + 1]], tails[offsets[first] :]
        if len(block):
            count = offsets[first + 1] - offsets[first]
            partners = item[first_child[first + 1] : first_child[first + 2]]
            for row in range(len(partners)):
                row_of[partners[row]] = (row + 1) * ((count + 63) >> 6)
            for basket in range(count):  # first, as in count_pairs
                word = row_of[ranked[own[basket]]] + (basket >> 6)
                block[np.uint64(word)] |= np.uint64(1) << np.uint64(basket & 63)
            for basket in range(count):
                position, bit = np.uint64(own[basket]), np.uint64(1) << np.uint64(basket & 63)
                while ranked[position] != len(row_of) - 1:
                    position += np.uint64(1)
                    block[np.uint64(row_of[ranked[position]] + (basket >> 6))] |= bit
            for partner in partners:
                row_of[partner] = 0


@lean_kernel
def mark_baskets(starts: Ints, members: Ints, rank_of: Ints, bits: Array) -> None:
    """Give each rank a bitset of all the baskets. The last takes the items of rank -1."""
    for basket in range(len(starts) - 1):
        for item in members[starts[basket] : starts[basket + 1]]:
            bits[rank_of[np.uint32(item)], basket >> 6] |= np.uint64(1) << np.uint64(basket & 63)


@lean_kernel
def count_pairs_by_bits(low: int, bits: Array, weights: Ints, tally: Ints) -> None:
    """Fill ``tally[first - low, second]`` for each second rank above the first."""
    for second in range(low + 1, tally.shape[1]):
        for first in range(low, min(low + len(tally), second)):
            if len(weights):
                tally[first - low, second] = weigh_shared(bits[first], bits[second], weights)
            else:
                tally[first - low, second] = shared_ones(bits[first], bits[second])


@lean_kernel
def extend_sets(
    low: int,
    high: int,
    least: int,
    nodes: Ints,
    first_child: Ints,
    subsets: Ints,
    blocks: Ints,
    bits: Array,
    offsets: Ints,
    weights: Ints,
    scratch: Ints,
    stack: Array,
    found: Ints,
    found_subsets: Ints,
) -> tuple[int, int, int]:
    """Join each node in range with its later siblings, prune, and count. Gives the numbers of sets
    kept and counted, and the highest count that was too low.

    ``subsets[node - low, j]`` is the node that lacks item ``j``, for each item but the last. A kept
    set gets such a row, and a column (parent, item, count). ``stack[d]`` is the bitset of the
    first ``d`` items, and is kept for as long as the nodes share them.
    """
    parent, item = nodes[0], nodes[1]
    size = subsets.shape[1] + 1
    path, cursors, stops, row_of = scratch[0], scratch[1], scratch[2], scratch[3]
    n_kept = n_counted = missed = width = 0
    for node in range(low, high):
        last_sibling = first_child[np.uint32(parent[np.uint32(node)] + 1)]
        if node + 1 == last_sibling:
            continue
        own = subsets[node - low]
        for j in range(size - 1):
            cursors[j] = first_child[np.uint32(own[j])]
            stops[j] = first_child[np.uint32(own[j] + 1)]
        for sibling in range(node + 1, last_sibling):
            added, is_pruned = item[np.uint32(sibling)], False
            links = found_subsets[np.uint32(n_kept)]
            for j in range(size - 1):
                at = cursors[j]
                while at < stops[j] and item[np.uint32(at)] < added:
                    at += 1
                if at == stops[j] or item[np.uint32(at)] != added:
                    cursors[j], is_pruned = at, True
                    break
                links[j], cursors[j] = at, at + 1
            if is_pruned:
                continue

            depth, above = size, node
            while depth > 0 and path[depth] != above:
                path[depth], above, depth = above, parent[above], depth - 1
            if depth == 0:
                first = path[1]
                width = (offsets[first] - offsets[first - 1] + 63) >> 6
                for row, pair in enumerate(range(first_child[first], first_child[first + 1])):
                    row_of[item[pair]] = blocks[first - 1] + (row + 1) * width
            for d in range(max(depth, 1) + 1, size + 1):
                longer, shorter, row_bits = stack[d], stack[d - 1], bits[row_of[item[path[d]]] :]
                for word in range(width):
                    longer[word] = shorter[word] & row_bits[word]

            cover, added_bits = stack[size, :width], bits[row_of[np.uint32(added)] :]
            if len(weights):
                together = weigh_shared(cover, added_bits, weights[offsets[path[1] - 1] :])
            else:
                together = shared_ones(cover, added_bits)
            links[size - 1] = sibling
            found[0, n_kept], found[1, n_kept], found[2, n_kept] = node, added, together
            n_kept += together >= least
            n_counted += 1
            missed = max(missed, together * (together < least))
    return n_kept, n_counted, missed
