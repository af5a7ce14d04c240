"""One tree: C4.5's choice with groups of values, then local and global pruning."""

from dataclasses import dataclass, replace

import numpy as np

from workbench import api
from workbench.api import trees
from workbench_plugins.trees.c45.learner import (
    Choice,
    least_gaps,
    split_rule,
    with_observed_thresholds,
)
from workbench_plugins.trees.c45.pruning import collapsed, pruned
from workbench_plugins.trees.c50 import C50Params
from workbench_plugins.trees.cart.cost_complexity import Sequence

_GRAIN = 32
_ROWS_WORTH_ROUNDING = 5_000


def rounded(weights: api.Floats, counts: api.Floats | float = 1.0) -> api.Floats:
    """Weights that make a large tree grow about twice as fast, unless some are too small."""
    each, size = weights / counts, np.broadcast_to(counts, len(weights)).sum()
    if size < _ROWS_WORTH_ROUNDING or each[each > 0].min() < 2 / _GRAIN:
        return weights
    return np.round(each * _GRAIN) / _GRAIN * counts


def choice_at(
    level: trees.Level, n_rows: int, rule: trees.SplitRule, subsets: bool, allowed: api.Bools
) -> Choice:
    search = trees.GroupedCandidates.search if subsets else trees.Candidates.search
    candidates = search(level, rule, np.tile(allowed, (len(level), 1)))
    # Groups are charged for, so a column of many values need not be kept out of the average.
    return Choice.among(candidates, np.inf if subsets else n_rows, mdl_correction=True)


@dataclass(frozen=True)
class Grower:
    """Grows trees on any weighting of the same rows, which are sorted only once."""

    data: api.Examples
    params: C50Params
    gaps: api.Floats
    columns: trees.SortedColumns

    @classmethod
    def of(cls, data: api.Examples, params: C50Params, threads: int) -> "Grower":
        gaps = least_gaps(data)
        return cls(data, params, gaps, trees.SortedColumns.of(data, threads, gaps))

    def weighted(self, weights: api.Floats) -> api.Examples:
        """The rows with other weights, and without those that have none."""
        data = replace(self.data, weights=weights)
        return data if weights.all() else data.take(np.flatnonzero(weights))

    def grown(self, weights: api.Floats, allowed: api.Bools, context: api.Context) -> api.Tree:
        data, params = self.weighted(weights), self.params
        grain = 1 if (weights * _GRAIN % 1).any() else _GRAIN
        rule = replace(split_rule(data, params.min_leaf), grain=grain)

        def choose(level: trees.Level) -> trees.Splits:
            choice = choice_at(level, data.n_cases, rule, params.subsets, allowed)
            return choice.candidates.splits(choice.winners)

        tree = trees.grow(
            data,
            choose,
            undecided="blend",
            min_split=2 * params.min_leaf,
            columns=self.columns.take([np.flatnonzero(weights)]),
            threads=context.threads,
            progress=context.progress,
        )
        return collapsed(tree)

    def locally_pruned(self, tree: api.Tree, weights: api.Floats) -> api.Tree:
        data = self.weighted(weights)
        tree = with_observed_thresholds(tree, data, self.gaps)
        return pruned(tree, data, self.params.confidence, raising=True)


def globally_pruned(tree: api.Tree) -> api.Tree:
    """Remove the weakest subtrees until the training error has grown by one standard error."""
    sequence = Sequence.of(tree)
    errors = sequence.sum_over_leaves(tree.error, sequence.alphas)
    spread = np.sqrt(max(0.0, errors[0] * (1 - errors[0] / tree.weight[0])))
    return sequence.subtree(sequence.alphas[errors <= errors[0] + spread][-1])


def held_to(tree: api.Tree, most_leaves: float) -> api.Tree:
    """Remove the weakest subtrees until at most ``most_leaves`` are left."""
    if tree.is_leaf.sum() <= most_leaves:
        return tree
    sequence = Sequence.of(tree)
    leaves = sequence.sum_over_leaves(np.ones(len(tree)), sequence.alphas)
    return sequence.subtree(sequence.alphas[leaves <= most_leaves][0])
