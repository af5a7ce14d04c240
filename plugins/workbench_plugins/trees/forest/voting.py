"""Averaging the trees' predictions, for new rows and for rows that a tree did not learn from."""

import os
from typing import Any

import numpy as np

from workbench import api
from workbench.api.kernels import inline_kernel, lean_kernel, pick
from workbench_plugins.trees.forest.grove import Grove, Nodes
from workbench_plugins.trees.forest.walking import (
    DONOR,
    LANES,
    LINK,
    ROW,
    SWAPPED,
    Routes,
    blank_walks,
    next_link,
    walk,
)

# A block of rows should stay in the processor's cache while every tree reads it.
_CELLS_IN_BLOCK, _FEWEST_ROWS_IN_BLOCK = 650_000, 1_000
_ROWS_WORTH_THREADS = 4_000
_MOST_ROWS_SHUFFLED = 250


def _blocks(data: api.Examples) -> range:
    """Where each block of rows starts. They are even in number, and whole bytes of bits long."""
    n_rows, most = len(data), max(_CELLS_IN_BLOCK // len(data.inputs), _FEWEST_ROWS_IN_BLOCK)
    count = 2 * (n_rows // (2 * most) + 1) if n_rows > _ROWS_WORTH_THREADS else 1
    return range(0, n_rows, 8 * (n_rows // (8 * count) + 1))


def predict(grove: Grove, data: api.Examples, n_slots: int) -> api.Floats:
    sums, blocks = np.zeros((len(data), n_slots)), _blocks(data)
    routes = grove.routes

    def vote(start: int) -> None:
        rows, walks = np.arange(start, min(start + blocks.step, len(data))), blank_walks()
        for tree in range(len(grove)):
            _add_votes(routes, tree, data.by_column, rows, walks, sums)

    api.map_threads(vote, blocks, os.cpu_count() or 1)
    return sums / len(grove)


def each_tree(grove: Grove, data: api.Examples, n_slots: int) -> api.Floats:
    """What every tree predicts for one row."""
    votes, routes = np.zeros((len(grove), 1, n_slots)), grove.routes
    for tree, own in enumerate(votes):
        _add_votes(routes, tree, data.by_column, np.arange(1), blank_walks(), own)
    return votes[:, 0]


def out_of_bag(
    grove: Grove, data: api.Examples, left_out: api.Array, context: api.Context
) -> tuple[api.Floats, api.Floats]:
    """After each tree, the weight of the rows with a vote so far, and the sum of their losses.

    ``left_out[tree]`` has a bit for each row.
    """
    routes = grove.routes
    sums, y = np.zeros((len(data), data.n_classes or 1)), data.y.astype(np.float64)
    votes, losses = np.zeros((2, len(data)))
    blocks = _blocks(data)

    def changes(start: int) -> api.Floats:
        size = min(blocks.step, len(data) - start)
        walks, found = blank_walks(), np.zeros((len(grove), 2))
        for tree in range(len(grove)):
            bits = np.unpackbits(left_out[tree, start // 8 :], count=size)
            rows = np.flatnonzero(bits.view(bool)) + start
            _add_votes(routes, tree, data.by_column, rows, walks, sums)
            found[tree] = _rescore(rows, sums, y, data.weights, data.n_classes > 0, votes, losses)
        context.progress(start / len(data), "Out-of-bag score")
        return found

    by_block = api.map_threads(changes, blocks, context.threads)
    weight, loss = np.sum(by_block, axis=0).cumsum(axis=0).T
    return weight, np.maximum(loss, 0)


def shuffling_losses(
    grove: Grove, data: api.Examples, left_out: api.Bools, rng: np.random.Generator
) -> api.Floats:
    """How much the mean loss on a tree's unseen rows rises when each input is shuffled.

    There is a row of the result for each tree that has any unseen rows.
    """
    routes = grove.routes
    rises, y = np.zeros((len(grove), len(data.inputs))), data.y.astype(np.float64)
    walks, done = blank_walks(), np.empty(len(data.inputs), np.int64)
    # Donors come from the whole table, so that even a single unseen row tells something.
    odds = None if np.all(data.weights == data.weights[0]) else data.weights / data.weights.sum()
    donors = rng.choice(len(data), (len(grove), _MOST_ROWS_SHUFFLED), p=odds)
    for tree, unseen in enumerate(left_out):
        rows = np.flatnonzero(unseen)
        if len(rows) > _MOST_ROWS_SHUFFLED:
            rows = rng.choice(rows, _MOST_ROWS_SHUFFLED, replace=False)
        cases = rows, donors[tree], y, data.weights, data.n_classes > 0
        _shuffle(routes, tree, data.by_column, *cases, walks, done, rises[tree])
    return np.asarray(rises[left_out.any(axis=1)])


@lean_kernel
def _add_votes(
    routes: Routes,
    tree: int,
    by_column: api.Floats,
    rows: api.Ints,
    walks: api.Array,
    sums: api.Floats,
) -> None:
    nodes = routes.nodes
    for start in range(0, len(rows), LANES):
        count = min(LANES, len(rows) - start)
        for lane in range(count):
            walks[LINK, lane], walks[ROW, lane] = nodes.links[nodes.roots[tree]], rows[start + lane]
        walk(routes, tree, by_column, walks, count, False)
        for lane in range(count):
            leaf = ~walks[LINK, lane]
            for item in range(nodes.estimate_starts[leaf], nodes.estimate_starts[leaf + 1]):
                sums[walks[ROW, lane], nodes.slots[item]] += nodes.estimates[item]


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
        likeliest, most = 0, sums[row, 0]
        for slot in range(1, sums.shape[1]):
            likeliest = pick(sums[row, slot] > most + 1e-9, slot, likeliest)
            most = max(most, sums[row, slot])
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
    routes: Routes,
    tree: int,
    by_column: api.Floats,
    rows: api.Ints,
    donors: api.Ints,
    y: api.Floats,
    weights: api.Floats,
    has_classes: bool,
    walks: api.Array,
    done: api.Ints,
    rises: api.Floats,
) -> None:
    """An input changes a row's leaf only from the node where the donor's value turns it aside."""
    done[:], total, nodes = -1, 0.0, routes.nodes
    for row in rows:
        total += weights[row]
    for case in range(len(rows)):
        row, link, count = rows[case], np.int64(nodes.links[nodes.roots[tree]]), np.int64(0)
        while link >= 0:
            column = routes.tests.column[link]
            aside = next_link(routes, tree, link, by_column, donors[case])
            link = next_link(routes, tree, link, by_column, row)
            walks[LINK, count], walks[SWAPPED, count] = aside, column
            walks[ROW, count], walks[DONOR, count] = row, donors[case]
            turns = (aside != link) & (done[column] != row) & (count + 1 < LANES)
            done[column] = pick(turns, row, done[column])
            count += turns
        walk(routes, tree, by_column, walks, count, True)
        usual = _loss(nodes, ~link, y[row], has_classes)
        for lane in range(count):
            loss = _loss(nodes, ~walks[LINK, lane], y[row], has_classes)
            rises[walks[SWAPPED, lane]] += weights[row] / total * (loss - usual)


@inline_kernel
def _loss(nodes: Nodes, leaf: Any, y: float, has_classes: bool) -> float:
    """The share of a leaf's vote that is wrong, or its squared error."""
    if not has_classes:
        return (nodes.estimates[leaf] - y) ** 2  # type: ignore[no-any-return]
    right = 0.0
    for item in range(nodes.estimate_starts[leaf], nodes.estimate_starts[leaf + 1]):
        right += nodes.estimates[item] * (nodes.slots[item] == y)
    return 1 - right
