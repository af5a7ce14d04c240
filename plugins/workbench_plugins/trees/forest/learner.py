"""Growing a random forest, and measuring it on the rows that each tree left out."""

import math
from dataclasses import dataclass

import numpy as np

from workbench import api
from workbench.api import trees
from workbench_plugins.trees.forest import ForestModel, ForestParams, voting
from workbench_plugins.trees.forest.bootstrap import bootstrap
from workbench_plugins.trees.forest.choosing import Chooser, Slots
from workbench_plugins.trees.forest.gaps import Filled
from workbench_plugins.trees.forest.grove import Grove

_SHARE_FOR_GROWING = 0.95
# For rows in time order: the last share of them, and the extra trees, that measure importance.
_LATEST_SHARE, _TREES_PER_EXTRA = 0.25, 4
# Unpruned trees are deep, and every level of a batch has a fixed cost, so batches are large.
_ROWS_IN_BATCH, _SLOTS_IN_BATCH = 60_000, 1_000_000


@dataclass(frozen=True)
class _Batch:
    """``left_out`` has a row of bits for each tree; ``rises`` a row for each that left any out."""

    grove: Grove
    left_out: api.Array
    rises: api.Floats
    gains: api.Floats


def fit(data: api.Examples, params: ForestParams, context: api.Context) -> ForestModel:
    assert data.target is not None
    filled, n_inputs = Filled.of(data), _inputs_per_split(data, params)
    slots = Slots.of(filled, n_inputs, context.threads)
    unsorted = trees.SortedColumns(np.empty((0, len(data)), np.uint64), 0)
    min_leaf = params.min_leaf or (1 if data.n_classes else 2)
    criterion = params.criterion if data.n_classes else "squared-error"
    rule = trees.SplitRule(criterion, min_leaf, subsets=True)
    n_rows = min(_ROWS_IN_BATCH, _SLOTS_IN_BATCH // len(slots.columns))
    n_cells = n_rows * len(data.inputs)
    batches = [*trees.batches(data, params.trees, n_cells)]
    n_kept, latest = len(batches), None
    if (times := data.times) is not None and times.min() < times.max():
        # A tree knows the past and future of its out-of-bag rows, so extra trees are tested.
        latest = api.holdout(data, _LATEST_SHARE, context.rng)
        batches += trees.batches(data, math.ceil(params.trees / _TREES_PER_EXTRA), n_cells)
    # Each batch has its own generator, so the order in which threads take them does not matter.
    generators, done = context.rng.spawn(len(batches)), np.zeros(len(batches))

    def grow_batch(index: int) -> _Batch:
        rng = generators[index]
        split = latest if index >= n_kept else None
        weights = data.weights if split is None else split.training_weights(data)
        drawn, left_out = bootstrap(data, weights, len(batches[index]), params.sample_share, rng)
        if latest is not None:
            left_out[:] = False
        if split is not None:
            left_out[:, split.test] = True
        draws, whole = list(drawn), drawn.sum()
        chooser = Chooser(filled, slots, rule, sum(map(np.count_nonzero, draws)), rng)

        def choose(level: trees.Level) -> trees.Splits:
            done[index] = 1 - level.weight.sum() / whole
            context.progress(_SHARE_FOR_GROWING * done.mean(), "Growing trees")
            return chooser.choose(level)

        grown = trees.grow_together(
            filled.data,
            unsorted,
            draws,
            choose,
            undecided="largest",
            min_split=2 * min_leaf,
            max_depth=params.max_depth,
        )
        done[index] = 1
        return _measured(grown, left_out, filled, data, rng)

    parts = api.map_threads(grow_batch, range(len(batches)), context.threads)
    kept = parts[:n_kept]
    grove = Grove.joined([part.grove for part in kept])
    left_out = np.concatenate([part.left_out for part in kept])
    weight, loss = voting.out_of_bag(grove, data, left_out, context.part(_SHARE_FOR_GROWING, 1))
    errors = np.divide(loss, weight, out=np.full(len(loss), np.nan), where=weight > 0)
    rises = np.array([own for part in parts for own in part.rises] or [np.zeros(len(data.inputs))])
    gains = np.sum([part.gains for part in kept], axis=0)
    return ForestModel(
        data.inputs,
        data.target,
        grove,
        n_inputs,
        oob_errors=errors if data.n_classes else np.sqrt(errors),
        importance=rises.mean(axis=0),
        importance_error=rises.std(axis=0) / math.sqrt(max(len(rises) - 1, 1)),
        impurity_share=gains / (gains.sum() or 1),
        is_in_time_order=latest is not None,
    )


def _inputs_per_split(data: api.Examples, params: ForestParams) -> int:
    n_inputs = len(data.inputs)
    usual = math.isqrt(n_inputs) if data.n_classes else math.ceil(n_inputs / 3)
    return min(params.inputs_per_split or max(usual, 2), n_inputs)


def _measured(
    grown: list[api.Tree],
    left_out: api.Bools,
    filled: Filled,
    data: api.Examples,
    rng: np.random.Generator,
) -> _Batch:
    tests = filled.restored(trees.Tests.joined([tree.tests for tree in grown]))
    totals = np.concatenate([tree.totals for tree in grown])
    grove = Grove.of(grown, tests, totals)
    left_out = left_out & (data.weights > 0)
    rises = voting.shuffling_losses(grove, data, left_out, rng)
    gains = np.bincount(tests.column, _gains(grove, totals, data), len(data.inputs))
    return _Batch(grove, np.packbits(left_out, axis=1), rises, np.asarray(gains, np.float64))


def _gains(grove: Grove, totals: api.Floats, data: api.Examples) -> api.Floats:
    """The fall in Gini impurity or squared error that each test brings, summed over its rows."""
    if data.n_classes:
        weight = np.einsum("ij->i", totals)
        impurity = weight - np.einsum("ij,ij->i", totals, totals) / weight
    else:
        impurity = totals[:, api.rules.SQUARES]
    children = np.delete(impurity, grove.roots[:-1])
    return np.asarray(np.maximum(impurity[grove.links >= 0] - children[::2] - children[1::2], 0))
