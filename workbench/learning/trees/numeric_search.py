"""The best threshold of each numeric column at each node."""

import numpy as np

from workbench.data.arrays import Array, Bools, Floats, Ints
from workbench.learning.kernels import lean_kernel
from workbench.learning.trees.criteria import (
    ACCURACY,
    ENTROPY,
    GINI,
    SQUARED_ERROR,
    pair_purity,
    purity,
    weight_in,
    xlogx,
)
from workbench.learning.trees.scanning import (
    CUTS,
    GAIN,
    KNOWN,
    LEFT_CLASS,
    POSITION,
    PURITY,
    SPLIT_INFO,
    WEIGHT_SLACK,
    Entries,
    Limits,
    add_entries,
    count_known,
    largest_slot,
)
from workbench.learning.trees.sorting import ENTRY_MASK, HALF


@lean_kernel
def search_numbers(
    keys: Array,
    columns: Ints,
    allowed: Bools,
    entries: Entries,
    node_sums: Floats,
    limits: Limits,
    table: Floats,
    scratch: Floats,
    found: Floats,
) -> None:
    """Fill ``found[column, node]``. Of equally good cuts, the lowest wins."""
    criterion = limits.criterion
    left, right = scratch[0], scratch[1]
    for column in columns:
        for node in range(len(node_sums)):
            if not allowed[node, column]:
                continue
            own = keys[column, entries.starts[node] : entries.stops[node]]
            n_known = count_known(own)
            for slot in range(len(left)):
                left[slot], right[slot] = 0.0, node_sums[node, slot]
            add_entries(right, own[n_known:], -1.0, entries, criterion)
            known = weight_in(right, criterion)
            result = found[column, node]
            result[KNOWN], result[PURITY] = known, purity(right, known, criterion, table)
            best, position, left_weight, result[CUTS] = _scan(
                own[:n_known], entries, limits, table, left, right
            )
            if position < 0:
                continue
            result[GAIN] = best - result[PURITY]
            result[POSITION] = entries.starts[node] + position
            result[SPLIT_INFO] = xlogx(left_weight, table) + xlogx(known - left_weight, table)
            if criterion == ACCURACY:
                left[:] = 0.0
                add_entries(left, own[: position + 1], 1.0, entries, criterion)
                result[LEFT_CLASS] = largest_slot(left)


@lean_kernel
def _scan(
    keys: Array, entries: Entries, limits: Limits, table: Floats, left: Floats, right: Floats
) -> tuple[float, int, float, float]:
    """Move entries from right to left, keeping the purity of both up to date in constant time.

    Returns the best purity, the last position on its left, the weight there, and the number of
    valid cuts.
    """
    criterion, step = limits.criterion, np.uint64(limits.step)
    known = weight_in(right, criterion)
    least = max(limits.min_leaf, min(limits.side_share * known, limits.side_cap)) - WEIGHT_SLACK
    margin = limits.tie * known
    left_term = right_term = left_weight = best_left_weight = 0.0
    if criterion == SQUARED_ERROR:
        right_term = right[1]
    elif criterion == GINI or criterion == ENTROPY:
        for count in right:
            right_term += count * count if criterion == GINI else xlogx(count, table)
    best, to_beat, position, cuts = 0.0, -np.inf, -1, 0
    for index in range(len(keys) - 1):
        entry = keys[index] & ENTRY_MASK
        weight = entries.weights[entry]
        left_weight += weight
        right_weight = known - left_weight
        if right_weight < least:
            break
        if criterion == SQUARED_ERROR:
            moved = weight * entries.residuals[entry]
            left_term += moved
            right_term -= moved
        else:
            slot = entries.classes[entry]
            before, after = left[slot], right[slot]
            left[slot], right[slot] = before + weight, after - weight
            if criterion == GINI:
                left_term += weight * (2 * before + weight)
                right_term -= weight * (2 * after - weight)
            elif criterion == ENTROPY:
                left_term += xlogx(before + weight, table) - xlogx(before, table)
                right_term += xlogx(after - weight, table) - xlogx(after, table)
        if left_weight < least or (keys[index + 1] >> HALF) - (keys[index] >> HALF) <= step:
            continue
        cuts += 1
        product = left_weight * right_weight
        if criterion == GINI:
            score = (left_term * right_weight + right_term * left_weight) / product
        elif criterion == SQUARED_ERROR:
            score = (left_term**2 * right_weight + right_term**2 * left_weight) / product
        elif criterion == ENTROPY:
            score = left_term + right_term - xlogx(left_weight, table) - xlogx(right_weight, table)
        else:
            score = pair_purity(left, right, (left_weight, right_weight), criterion, table)
        if score > to_beat:
            best, to_beat, position, best_left_weight = score, score + margin, index, left_weight
    return best, position, best_left_weight, float(cuts)
