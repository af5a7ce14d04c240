"""Merging the categories of one input into groups that differ in their target.

A group is known by its first category. In an ordered input the missing category, which is the
last, floats: it may join any group.
"""

from typing import NamedTuple

import numpy as np

from workbench import api
from workbench.api.kernels import lean_kernel
from workbench_plugins.trees.chaid.significance import run_test, weight_of

MOST_CATEGORIES = 64
_MOST_DIVIDED_EVERY_WAY = 10
_SLACK = 1e-6


class Rule(NamedTuple):
    """The levels are logarithms; ``resplit_level`` is minus infinity for no re-splitting."""

    test: int
    merge_level: float
    resplit_level: float
    min_leaf: float
    exhaustive: bool
    ordered: bool


class Room(NamedTuple):
    """Space to work in. ``group_of`` has an item per category, and ``heads`` lists the groups.

    ``sums[head]`` is a group's row of the table, and ``likeness[a, b]`` the log p of two groups,
    or NaN until it is needed.
    """

    group_of: api.Ints
    heads: api.Ints
    members: api.Ints
    sums: api.Floats
    table: api.Floats
    likeness: api.Floats

    @classmethod
    def sized(cls, n_sums: int) -> "Room":
        size = MOST_CATEGORIES + 1
        group_of, heads, members = np.zeros((3, size), np.int64)
        sums, table = np.zeros((2, size, n_sums))
        return cls(group_of, heads, members, sums, table, np.zeros((size, size)))


@lean_kernel
def merge_nodes(
    starts: api.Ints,
    sums: api.Floats,
    has_missing: api.Bools,
    rule: Rule,
    room: Room,
    branches: api.Ints,
    results: api.Floats,
) -> None:
    """Merge the categories ``starts[n]:starts[n + 1]`` of each node ``n``.

    Fills each category's branch, and each node's number of groups and what ``run_test`` gives.
    """
    for node in range(len(results)):
        own = slice(starts[node], starts[node + 1])
        floats = rule.ordered and has_missing[node]
        _merge(sums[own], floats, rule, room, branches[own], results[node])


@lean_kernel
def _merge(
    sums: api.Floats, floats: bool, rule: Rule, room: Room, branches: api.Ints, result: api.Floats
) -> None:
    size = len(sums)
    floating = size - 1 if floats else -1
    for category in range(size):
        room.group_of[category] = category
    for category in range(size):
        _total(sums, category, room)
    resplits_left = size  # merging and re-splitting could otherwise go round in circles
    while True:
        count = _list_groups(size, room)
        if count < 2:
            return
        first, second, log_p = _most_alike(count, size, floating, rule, room)
        small = _smallest_too_small(count, rule, room)
        is_settled = count == 2 or log_p <= rule.merge_level
        if small < 0 and (is_settled or rule.exhaustive):
            _keep_if_best(count, rule, room, branches, result)
            if not rule.exhaustive:
                return
        if count == 2:
            return
        if small >= 0 and is_settled:
            first, second, _ = _most_alike(count, small, floating, rule, room)
        for category in range(size):
            if room.group_of[category] == second:
                room.group_of[category] = first
        _total(sums, first, room)
        if rule.resplit_level > -np.inf and resplits_left and not is_settled:
            resplits_left -= _resplit(sums, first, floating, rule, room)


@lean_kernel
def _total(sums: api.Floats, head: int, room: Room) -> None:
    """Sum a group that has changed, and forget how like the others it was."""
    room.sums[head, :] = 0.0
    for category in range(len(sums)):
        room.likeness[head, category] = room.likeness[category, head] = np.nan
        if room.group_of[category] == head:
            _add(room.sums[head], sums[category])


@lean_kernel
def _add(total: api.Floats, part: api.Floats) -> None:
    for slot in range(len(total)):
        total[slot] += part[slot]


@lean_kernel
def _list_groups(size: int, room: Room) -> int:
    count = 0
    for category in range(size):
        if room.group_of[category] == category:
            room.heads[count] = category
            count += 1
    return count


@lean_kernel
def _most_alike(
    count: int, including: int, floating: int, rule: Rule, room: Room
) -> tuple[int, int, float]:
    """The allowed pair of groups with the largest p, the first on a tie. If ``including`` is a
    group, it is one of them."""
    best = (room.heads[0], room.heads[1], -np.inf)
    for left in range(count):
        for right in range(left + 1, count):
            first, second = room.heads[left], room.heads[right]
            if rule.ordered and right > left + 1 and second != floating:
                continue
            if including <= room.heads[count - 1] and including != first and including != second:
                continue
            if np.isnan(room.likeness[first, second]):
                for slot in range(room.table.shape[1]):
                    room.table[0, slot] = room.sums[first, slot]
                    room.table[1, slot] = room.sums[second, slot]
                room.likeness[first, second] = run_test(room.table[:2], rule.test)[3]
            if room.likeness[first, second] > best[2]:
                best = (first, second, room.likeness[first, second])
    return best


@lean_kernel
def _smallest_too_small(count: int, rule: Rule, room: Room) -> int:
    smallest, least = -1, rule.min_leaf - _SLACK
    for head in room.heads[:count]:
        weight = weight_of(room.sums[head], rule.test)
        if weight < least:
            smallest, least = head, weight
    return smallest


@lean_kernel
def _keep_if_best(
    count: int, rule: Rule, room: Room, branches: api.Ints, result: api.Floats
) -> None:
    """Record the present groups, unless an earlier stage had a smaller p."""
    for branch in range(count):
        room.members[room.heads[branch]] = branch
        for slot in range(room.table.shape[1]):
            room.table[branch, slot] = room.sums[room.heads[branch], slot]
    outcome = run_test(room.table[:count], rule.test)
    if outcome[3] <= result[4]:
        result[0] = count
        result[1], result[2], result[3], result[4] = outcome
        for category in range(len(branches)):
            branches[category] = room.members[room.group_of[category]]


@lean_kernel
def _resplit(sums: api.Floats, head: int, floating: int, rule: Rule, room: Room) -> bool:
    """Divide a group of three or more categories in two, if some division is significant."""
    size = 0
    for category in range(len(sums)):
        if room.group_of[category] == head:
            room.members[size] = category
            size += 1
    if size < 3:
        return False
    floats = room.members[size - 1] == floating
    if rule.ordered:
        n_divisions = 2 * size - 3 if floats else size - 1
    else:
        n_divisions = (1 << (size - 1)) - 1 if size <= _MOST_DIVIDED_EVERY_WAY else size
    best, least = -1, rule.resplit_level
    for division in range(n_divisions):
        room.table[:2] = 0.0
        for member in range(size):
            side = _side(member, division, size, rule.ordered)
            _add(room.table[side], sums[room.members[member]])
        smaller = min(weight_of(room.table[0], rule.test), weight_of(room.table[1], rule.test))
        if smaller >= rule.min_leaf - _SLACK:
            log_p = run_test(room.table[:2], rule.test)[3]
            if log_p < least:
                best, least = division, log_p
    if best < 0:
        return False
    other = -1
    for member in range(size):
        if _side(member, best, size, rule.ordered):
            other = room.members[member] if other < 0 else other
            room.group_of[room.members[member]] = other
    _total(sums, head, room)
    _total(sums, other, room)
    return True


@lean_kernel
def _side(member: int, division: int, size: int, ordered: bool) -> int:
    """0 for the members that stay with the first, and 1 for the others."""
    if ordered and division < size - 1:
        return int(member > division)
    if ordered:  # the same cuts again, with the floating member on the lower side
        return int(division - (size - 1) < member < size - 1)
    if size <= _MOST_DIVIDED_EVERY_WAY:
        return (2 * (division + 1) >> member) & 1
    return int((member == division) != (division == 0))
