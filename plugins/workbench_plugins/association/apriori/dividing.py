"""Kernels that divide item sets into rules.

``links[link_starts[node] + j]`` is the node that lacks item ``j``, so a node has as many links as
items.
"""

import math

from workbench.api import Bools, Floats, Ints
from workbench.api.kernels import inline_kernel, lean_kernel
from workbench_plugins.association.chance import excess

Tree = tuple[Ints, Ints, Floats, Ints, Ints, Ints]  # counts are floats, whose products fit


@inline_kernel
def _child(node: int, wanted: int, item: Ints, first_child: Ints) -> int:
    low, high = first_child[node], first_child[node + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        if item[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return int(low)


@lean_kernel
def link_subsets(
    parent: Ints, item: Ints, first_child: Ints, link_starts: Ints, links: Ints
) -> None:
    for node in range(1, len(parent)):
        above = links[link_starts[parent[node]] : link_starts[parent[node] + 1]]
        for j in range(len(above)):
            links[link_starts[node] + j] = _child(above[j], item[node], item, first_child)
        links[link_starts[node + 1] - 1] = parent[node]


@inline_kernel
def _read_items(node: int, size: int, parent: Ints, item: Ints, items: Ints) -> None:
    for j in range(size - 1, -1, -1):
        items[j], node = item[node], parent[node]


@lean_kernel
def divide_sets(
    low: int,
    high: int,
    numerator: int,
    denominator: int,
    max_consequent: int,
    tree: Tree,
    scratch: Ints,
    found: Ints,
) -> tuple[int, int]:
    """Write a row (whole, left, right) for each rule that reaches the confidence, until ``found``
    is full. Gives their number, and the first node that is not finished.

    Items move to the right side one at a time. That can only lower the confidence, so a failure
    ends its branch.
    """
    parent, item, count, first_child, link_starts, links = tree
    items, lefts, rights, nexts = scratch[0], scratch[1], scratch[2], scratch[3]
    n_found = 0
    for whole in range(low, high):
        size = link_starts[whole + 1] - link_starts[whole]
        _read_items(whole, size, parent, item, items)
        depth, lefts[0], rights[0], nexts[0] = 0, whole, 0, 0
        while depth >= 0:
            j = nexts[depth]
            if j == size or depth == min(size - 1, max_consequent):
                depth -= 1
                continue
            nexts[depth] += 1
            left = links[link_starts[lefts[depth]] + j - depth]
            if count[whole] * denominator >= numerator * count[left]:
                if n_found == len(found):
                    return n_found, whole
                right = _child(rights[depth], items[j], item, first_child)
                found[n_found, 0], found[n_found, 1], found[n_found, 2] = whole, left, right
                n_found, depth = n_found + 1, depth + 1
                lefts[depth], rights[depth], nexts[depth] = left, right, j + 1
    return n_found, high


@inline_kernel
def _find_positions(
    side: int, whole: int, parent: Ints, item: Ints, link_starts: Ints, positions: Ints
) -> int:
    """Write where each item of a side stands in the whole set, and give the side's size."""
    size = link_starts[side + 1] - link_starts[side]
    i, j = size - 1, link_starts[whole + 1] - link_starts[whole] - 1
    while i >= 0:
        if item[side] == item[whole]:
            positions[i], side, i = j, parent[side], i - 1
        whole, j = parent[whole], j - 1
    return int(size)


@lean_kernel
def mark_redundant(rules: Ints, tree: Tree, scratch: Ints, redundant: Bools) -> None:
    """Mark the rules for which part of the left side gives at least the same confidence."""
    parent, item, count, _, link_starts, links = tree
    positions, lefts, wholes, nexts = scratch[0], scratch[1], scratch[2], scratch[3]
    for rule in range(len(rules)):
        whole, left = rules[rule, 0], rules[rule, 1]
        size = _find_positions(left, whole, parent, item, link_starts, positions)
        # Dropping a single item settles most rules, so that is tried before every subset.
        for most_dropped in (min(1, size - 1), size - 1):
            depth, lefts[0], wholes[0], nexts[0] = 0, left, whole, 0
            while depth >= 0 and not redundant[rule]:
                i = nexts[depth]
                if i == size or depth == most_dropped:
                    depth -= 1
                    continue
                nexts[depth] += 1
                less_left = links[link_starts[lefts[depth]] + i - depth]
                less_whole = links[link_starts[wholes[depth]] + positions[i] - depth]
                redundant[rule] = count[less_whole] * count[left] >= count[whole] * count[less_left]
                depth += 1
                lefts[depth], wholes[depth], nexts[depth] = less_left, less_whole, i + 1


@lean_kernel
def weigh_rules(rules: Ints, tree: Tree, shares: Floats, positions: Ints, evidence: Floats) -> None:
    """Write each rule's weakest ``excess``: that of any one item against the other side, among the
    baskets that hold the rest of its own side."""
    parent, item, count, _, link_starts, links = tree
    for rule in range(len(rules)):
        whole, weakest = rules[rule, 0], math.inf
        for side in rules[rule, 1:]:
            for i in range(_find_positions(side, whole, parent, item, link_starts, positions)):
                rest = count[links[link_starts[side] + i]]
                other = count[links[link_starts[whole] + positions[i]]]
                weakest = min(weakest, excess(count[whole], count[side], other, rest, shares[rule]))
        evidence[rule] = weakest


@lean_kernel
def weigh_pairs(
    both: Floats, a: Floats, b: Floats, total: float, shares: Floats, evidence: Floats
) -> None:
    for pair in range(len(both)):
        evidence[pair] = excess(both[pair], a[pair], b[pair], total, shares[pair])
