"""The best split of each nominal column at each node: a branch per value, or two subsets."""

from typing import NamedTuple

import numpy as np

from workbench.data.arrays import Array, Bools, Floats, Ints
from workbench.learning.kernels import lean_kernel
from workbench.learning.trees.criteria import (
    SQUARED_ERROR,
    pair_purity,
    purity,
    weight_in,
    xlogx,
)
from workbench.learning.trees.scanning import (
    GAIN,
    KNOWN,
    LEFT_CLASS,
    PURITY,
    SPLIT_INFO,
    WEIGHT_SLACK,
    Entries,
    Limits,
    add_entries,
    count_known,
    largest_slot,
)
from workbench.learning.trees.sorting import HALF

MOST_ENUMERATED_VALUES = 12


class Groups(NamedTuple):
    """Room for the values found at one node: their codes, sums and weights, and for dividing
    them. ``sums_of`` holds the sums of all, the left and the right values."""

    codes: Ints
    sums: Floats
    weights: Floats
    side: Ints
    order: Ints
    sort_key: Floats
    sums_of: Floats

    @classmethod
    def sized(cls, n_values: int, n_sums: int) -> "Groups":
        size = n_values + 1
        codes, side, order = np.zeros((3, size), np.int64)
        weights, sort_key = np.zeros((2, size))
        sums, sums_of = np.zeros((size, n_sums)), np.zeros((3, n_sums))
        return cls(codes, sums, weights, side, order, sort_key, sums_of)


@lean_kernel
def count_groups(keys: Array, entries: Entries, limits: Limits, groups: Groups) -> int:
    """Sum a node's entries by value, and return the number of values that have any weight."""
    stop = len(keys) if limits.missing_branch else count_known(keys)
    known = groups.sums_of[0]
    known[:] = 0.0
    count = start = 0
    while start < stop:
        code, end = keys[start] >> HALF, start + 1
        while end < stop and keys[end] >> HALF == code:
            end += 1
        sums = groups.sums[count]
        sums[:] = 0.0
        add_entries(sums, keys[start:end], 1.0, entries, limits.criterion)
        groups.codes[count], groups.weights[count] = code, weight_in(sums, limits.criterion)
        _add(known, sums, 1.0)
        count += groups.weights[count] > 0
        start = end
    return count


@lean_kernel
def search_values(
    keys: Array,
    columns: Ints,
    allowed: Bools,
    entries: Entries,
    limits: Limits,
    table: Floats,
    groups: Groups,
    found: Floats,
) -> None:
    """Fill ``found[column, node]`` for splits with a branch per value. Two branches must reach
    the least weight."""
    for column in columns:
        for node in range(len(entries.starts)):
            if not allowed[node, column]:
                continue
            result = found[column, node]
            count = _start(keys, column, node, entries, limits, table, groups, result)
            total, n_heavy = 0.0, 0
            for group in range(count):
                weight = groups.weights[group]
                total += purity(groups.sums[group], weight, limits.criterion, table)
                result[SPLIT_INFO] += xlogx(weight, table)
                n_heavy += weight >= limits.min_leaf - WEIGHT_SLACK
            if n_heavy >= 2:
                result[GAIN] = total - result[PURITY]


@lean_kernel
def search_subsets(
    keys: Array,
    columns: Ints,
    allowed: Bools,
    entries: Entries,
    limits: Limits,
    table: Floats,
    groups: Groups,
    found: Floats,
) -> None:
    """Fill ``found[column, node]`` for splits into two sets of values."""
    for column in columns:
        for node in range(len(entries.starts)):
            if not allowed[node, column]:
                continue
            result = found[column, node]
            count = _start(keys, column, node, entries, limits, table, groups, result)
            best = best_subset(count, limits, table, groups)
            if best == -np.inf:
                continue
            left = groups.sums_of[1]
            left[:] = 0.0
            for group in range(count):
                _add(left, groups.sums[group], 1.0 - groups.side[group])
            weight = weight_in(left, limits.criterion)
            result[GAIN], result[LEFT_CLASS] = best - result[PURITY], largest_slot(left)
            result[SPLIT_INFO] = xlogx(weight, table) + xlogx(result[KNOWN] - weight, table)


@lean_kernel
def list_values(
    keys: Array,
    columns: Ints,
    nodes: Ints,
    entries: Entries,
    limits: Limits,
    groups: Groups,
    code_starts: Ints,
    codes: Ints,
) -> None:
    """List the values that each of the given columns has at its node."""
    for test in range(len(nodes)):
        own = keys[columns[test], entries.starts[nodes[test]] : entries.stops[nodes[test]]]
        count = count_groups(own, entries, limits, groups)
        for group in range(count):
            codes[code_starts[test] + group] = groups.codes[group]
        code_starts[test + 1] = code_starts[test] + count


@lean_kernel
def list_sides(
    keys: Array,
    columns: Ints,
    nodes: Ints,
    entries: Entries,
    limits: Limits,
    table: Floats,
    groups: Groups,
    sides: Ints,
) -> None:
    """The side that the best subset gives to each value that ``list_values`` lists."""
    filled = 0
    for test in range(len(nodes)):
        own = keys[columns[test], entries.starts[nodes[test]] : entries.stops[nodes[test]]]
        count = count_groups(own, entries, limits, groups)
        best_subset(count, limits, table, groups)
        for group in range(count):
            sides[filled + group] = groups.side[group]
        filled += count


@lean_kernel
def best_subset(count: int, limits: Limits, table: Floats, groups: Groups) -> float:
    """The best purity of two sets of the counted values, leaving them in ``groups.side``.

    With two classes or a numeric target the best sets lie along the order of class share or mean.
    With more classes every division of up to twelve values is tried; beyond that, the order of
    each class's share in turn.
    """
    known = groups.sums_of[0]
    n_present = 0
    for total in known:
        n_present += total > 0
    if count < 2:
        return -np.inf
    numeric = limits.criterion == SQUARED_ERROR
    if not numeric and n_present > 2 and count <= MOST_ENUMERATED_VALUES:
        return _try_all(count, limits, table, groups)
    best = -np.inf
    for slot in range(int(numeric), len(known)):
        if numeric or known[slot] > 0:
            best = _try_in_order(count, slot, best, limits, table, groups)
            if n_present <= 2:
                break
    return best


@lean_kernel
def _try_all(count: int, limits: Limits, table: Floats, groups: Groups) -> float:
    _put_all_right(groups)
    best, best_members, members = -np.inf, 0, 0
    # In Gray-code order, each division differs from the last by one value.
    for division in range(1, 1 << (count - 1)):
        group = 0
        while not (division >> group) & 1:
            group += 1
        members ^= 1 << group
        sign = 1.0 if (members >> group) & 1 else -1.0
        score = _move_left(group, sign, best, limits, table, groups)
        if score > best:
            best, best_members = score, members
    for group in range(count):
        groups.side[group] = 1 - ((best_members >> group) & 1)
    return best


@lean_kernel
def _try_in_order(
    count: int, slot: int, best: float, limits: Limits, table: Floats, groups: Groups
) -> float:
    order, key = groups.order, groups.sort_key
    for group in range(count):
        order[group], key[group] = group, groups.sums[group, slot] / groups.weights[group]
    _shell_sort(order[:count], key)
    _put_all_right(groups)
    last_left = -1
    for index in range(count - 1):
        score = _move_left(order[index], 1.0, best, limits, table, groups)
        if score > best:
            best, last_left = score, index
    if last_left >= 0:
        for index in range(count):
            groups.side[order[index]] = index > last_left
    return best


@lean_kernel
def _move_left(
    group: int, sign: float, best: float, limits: Limits, table: Floats, groups: Groups
) -> float:
    """Move a value across, and give the new purity if that is valid and clearly beats ``best``."""
    left, right = groups.sums_of[1], groups.sums_of[2]
    _add(left, groups.sums[group], sign)
    _add(right, groups.sums[group], -sign)
    weights = weight_in(left, limits.criterion), weight_in(right, limits.criterion)
    if min(weights[0], weights[1]) < limits.min_leaf - WEIGHT_SLACK:
        return -np.inf
    score = pair_purity(left, right, weights, limits.criterion, table)
    return score if score > best + limits.tie * (weights[0] + weights[1]) else -np.inf


@lean_kernel
def _start(
    keys: Array,
    column: int,
    node: int,
    entries: Entries,
    limits: Limits,
    table: Floats,
    groups: Groups,
    result: Floats,
) -> int:
    own = keys[column, entries.starts[node] : entries.stops[node]]
    count = count_groups(own, entries, limits, groups)
    result[KNOWN] = weight_in(groups.sums_of[0], limits.criterion)
    result[PURITY] = purity(groups.sums_of[0], result[KNOWN], limits.criterion, table)
    return count


@lean_kernel
def _put_all_right(groups: Groups) -> None:
    for slot in range(groups.sums_of.shape[1]):
        groups.sums_of[1, slot], groups.sums_of[2, slot] = 0.0, groups.sums_of[0, slot]


@lean_kernel
def _add(total: Floats, part: Floats, sign: float) -> None:
    for slot in range(len(total)):
        total[slot] += sign * part[slot]


@lean_kernel
def _shell_sort(order: Ints, key: Floats) -> None:
    """Sort in place: ``np.argsort`` would allocate, and takes over a second to compile."""
    gap = len(order)
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for index in range(gap, len(order)):
            moving, slot = order[index], index
            while slot >= gap and key[order[slot - gap]] > key[moving]:
                order[slot] = order[slot - gap]
                slot -= gap
            order[slot] = moving
