"""Averaging the trees' predictions, for new rows and for rows that a tree did not learn from."""

from typing import NamedTuple

import numpy as np

from workbench import api
from workbench.api.kernels import inline_kernel, lean_kernel, pick
from workbench.api.trees import NO_BRANCH, TestArrays, branch_of, branches_of
from workbench_plugins.trees.forest.grove import Grove, Nodes

_ROWS_IN_BLOCK = 65_536
_MOST_ROWS_SHUFFLED = 500


class _Room(NamedTuple):
    rows: api.Ints
    branches: api.Ints
    waiting: api.Ints

    @classmethod
    def sized(cls, size: int) -> "_Room":
        rows, branches = np.empty((2, size), np.int64)
        return cls(rows, branches, np.empty((size + 1, 3), np.int64))


def predict(grove: Grove, data: api.Examples, n_slots: int) -> api.Floats:
    sums, room = np.zeros((len(data), n_slots)), _Room.sized(min(len(data), _ROWS_IN_BLOCK))
    nodes, tests = grove.arrays()
    for start in range(0, len(data), _ROWS_IN_BLOCK):
        rows = np.arange(start, min(start + _ROWS_IN_BLOCK, len(data)))
        for tree in range(len(grove)):
            room.rows[: len(rows)] = rows
            _add_votes(nodes, tests, tree, data.by_column, len(rows), room, sums)
    return sums / len(grove)


def out_of_bag(
    grove: Grove, data: api.Examples, left_out: api.Array, context: api.Context
) -> tuple[api.Floats, api.Floats]:
    """After each tree, the weight of the rows with a vote so far, and the sum of their losses.

    ``left_out[tree]`` has a bit for each row.
    """
    nodes, tests = grove.arrays()
    sums, y = np.zeros((len(data), data.n_classes or 1)), data.y.astype(np.float64)
    votes, losses = np.zeros((2, len(data)))

    def changes(start: int) -> api.Floats:
        size = min(_ROWS_IN_BLOCK, len(data) - start)
        room, found = _Room.sized(size), np.zeros((len(grove), 2))
        for tree in range(len(grove)):
            bits = np.unpackbits(left_out[tree, start // 8 :], count=size)
            rows = np.flatnonzero(bits.view(bool)) + start
            room.rows[: len(rows)] = rows
            _add_votes(nodes, tests, tree, data.by_column, len(rows), room, sums)
            found[tree] = _rescore(rows, sums, y, data.weights, data.n_classes > 0, votes, losses)
            context.progress((start + size * tree / len(grove)) / len(data), "Out-of-bag score")
        return found

    blocks = api.map_threads(changes, range(0, len(data), _ROWS_IN_BLOCK), context.threads)
    weight, loss = np.sum(blocks, axis=0).cumsum(axis=0).T
    return weight, np.maximum(loss, 0)


def shuffling_losses(
    grove: Grove, tree: int, data: api.Examples, unseen: api.Ints, rng: np.random.Generator
) -> api.Floats:
    """How much a tree's mean loss on ``unseen`` rows rises when each input is shuffled."""
    rows = rng.choice(unseen, min(len(unseen), _MOST_ROWS_SHUFFLED), replace=False)
    rises, last_row = np.zeros(len(data.inputs)), np.full(len(data.inputs), -1)
    # Donors come from the whole table, so that even a single unseen row tells something.
    donors, weights = rng.integers(len(data), size=len(rows)), data.weights[rows]
    cases = rows, donors, data.y[rows].astype(np.float64), weights / weights.sum()
    _shuffle(*grove.arrays(), tree, data.by_column, *cases, data.n_classes > 0, last_row, rises)
    return rises


@lean_kernel
def _add_votes(
    nodes: Nodes,
    tests: TestArrays,
    tree: int,
    by_column: api.Floats,
    count: int,
    room: _Room,
    sums: api.Floats,
) -> None:
    """Send ``room.rows[:count]`` down a tree together, which reads each node only once."""
    waiting, n_waiting = room.waiting, int(count > 0)
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = nodes.roots[tree], 0, count
    while n_waiting:
        n_waiting -= 1
        node, start, stop = waiting[n_waiting, 0], waiting[n_waiting, 1], waiting[n_waiting, 2]
        while nodes.links[node] >= 0:
            test = np.int64(nodes.links[node])
            rows, branches = room.rows[start:stop], room.branches[start:stop]
            branches_of(tests, test, test + 1, by_column, rows, branches)
            middle = start + _divide(rows, branches, np.int64(nodes.heavier[test]))
            node = 2 * test + tree + 1
            if middle == start:
                node += 1
            elif middle < stop:
                waiting[n_waiting, 0], waiting[n_waiting, 1] = node + 1, middle
                waiting[n_waiting, 2], stop = stop, middle
                n_waiting += 1
        leaf = ~nodes.links[node]
        for item in range(nodes.estimate_starts[leaf], nodes.estimate_starts[leaf + 1]):
            for row in room.rows[start:stop]:
                sums[row, nodes.slots[item]] += nodes.estimates[item]


@inline_kernel
def _divide(rows: api.Ints, branches: api.Ints, heavier: int) -> int:
    """Put the rows of branch 0 first, without a jump, and return how many they are."""
    n_left = np.uint64(0)
    for index in range(len(rows)):
        branch = pick(branches[index] == NO_BRANCH, heavier, branches[index])
        rows[index], rows[n_left] = rows[n_left], rows[index]
        n_left += np.uint64(1 - branch)
    return np.int64(n_left)  # type: ignore[return-value]


@lean_kernel
def _rescore(
    rows: api.Ints,
    sums: api.Floats,
    y: api.Floats,
    weights: api.Floats,
    has_classes: bool,
    votes: api.Floats,
    losses: api.Floats,
) -> tuple[float, float]:
    """Count a new vote for each row; return the rise in scored weight and in total loss."""
    new_weight = change = 0.0
    for row in rows:
        new_weight += weights[row] * (votes[row] == 0)
        votes[row] += 1
        likeliest = 0
        for slot in range(1, sums.shape[1]):
            likeliest = pick(sums[row, slot] > sums[row, likeliest] + 1e-9, slot, likeliest)
        loss = (
            1.0 * (likeliest != y[row])
            if has_classes
            else (sums[row, 0] / votes[row] - y[row]) ** 2
        )
        change += weights[row] * (loss - losses[row])
        losses[row] = loss
    return new_weight, change


@lean_kernel
def _shuffle(
    nodes: Nodes,
    tests: TestArrays,
    tree: int,
    by_column: api.Floats,
    rows: api.Ints,
    donors: api.Ints,
    y: api.Floats,
    weights: api.Floats,
    has_classes: bool,
    last_row: api.Ints,
    rises: api.Floats,
) -> None:
    """Only the inputs on a row's path can change its leaf, and only from where they are met."""
    for case in range(len(rows)):
        row, node = rows[case], nodes.roots[tree]
        leaf = _leaf(nodes, tests, tree, node, by_column, row, np.int64(-1), row)
        usual = _loss(nodes, leaf, y[case], has_classes)
        while nodes.links[node] >= 0:
            test = np.int64(nodes.links[node])
            column = np.int64(tests.column[test])
            if last_row[column] != row:
                last_row[column] = row
                leaf = _leaf(nodes, tests, tree, node, by_column, row, column, donors[case])
                rises[column] += weights[case] * (_loss(nodes, leaf, y[case], has_classes) - usual)
            node = _child(nodes, tests, tree, test, by_column, row)


@lean_kernel
def _leaf(
    nodes: Nodes,
    tests: TestArrays,
    tree: int,
    node: int,
    by_column: api.Floats,
    row: int,
    swapped: int,
    donor: int,
) -> int:
    """The leaf below ``node`` of a row that takes its value of ``swapped`` from another."""
    while nodes.links[node] >= 0:
        test = np.int64(nodes.links[node])
        source = pick(tests.column[test] == swapped, donor, row)
        node = _child(nodes, tests, tree, test, by_column, source)
    return ~nodes.links[node]  # type: ignore[no-any-return]


@inline_kernel
def _child(
    nodes: Nodes, tests: TestArrays, tree: int, test: int, by_column: api.Floats, row: int
) -> int:
    branch = branch_of(tests, test, test + 1, by_column, row)
    return 2 * test + tree + 1 + (nodes.heavier[test] if branch == NO_BRANCH else branch)


@inline_kernel
def _loss(nodes: Nodes, leaf: int, y: float, has_classes: bool) -> float:
    """The share of a leaf's vote that is wrong, or its squared error."""
    if not has_classes:
        return (nodes.estimates[leaf] - y) ** 2  # type: ignore[no-any-return]
    right = 0.0
    for item in range(nodes.estimate_starts[leaf], nodes.estimate_starts[leaf + 1]):
        right += nodes.estimates[item] * (nodes.slots[item] == y)
    return 1 - right
