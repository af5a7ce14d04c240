"""Fitting: weigh the classes by cost, winnow, then learn one member or boost several."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench import api
from workbench.api import cases
from workbench_plugins.trees.c50 import C50Params
from workbench_plugins.trees.c50.boosting import boost
from workbench_plugins.trees.c50.costs import class_factors, cost_matrix
from workbench_plugins.trees.c50.growing import Grower, globally_pruned, held_to, rounded
from workbench_plugins.trees.c50.model import C50Model, Costs, Member, TreeMember, Trials
from workbench_plugins.trees.c50.rule_sets import rule_set, value_counts
from workbench_plugins.trees.c50.winnowing import winnow

# Later trees have a tenth more leaves than the first, and a few spare in case that is tiny.
_LATER_SIZE, _SPARE_LEAVES = 1.1, 4
# Each leaf's rule is tried on every row, so a huge tree is cut back first to keep the time linear.
_MOST_LEAF_ROWS, _ALWAYS_ALLOWED_LEAVES = 300_000_000, 2_000


def fit(data: api.Examples, params: C50Params, context: api.Context) -> C50Model:
    assert data.target is not None
    matrix = cost_matrix(params.costs, data.target)
    costs = Costs(matrix, class_factors(matrix, data))
    data = replace(data, weights=data.weights * costs.factors[data.y])
    grower, winnowing = Grower.of(data, params, context.threads), None
    if params.winnow:
        share = 1 / (params.trials + 1)
        winnowing, context = winnow(grower, context.part(0, share)), context.part(share, 1)
    allowed = winnowing.kept if winnowing else np.ones(len(data.inputs), bool)
    learner = _Learner(grower, allowed, params.global_pruning and matrix is None)
    if params.trials > 1:
        trials = boost(data, costs, params.trials, learner.member, context)
    else:
        member = learner.member(data.weights, context)
        assert member is not None
        trials = Trials([member], [], [])
    present = np.bincount(data.y, minlength=data.n_classes) > 0
    return C50Model(trials, costs, present, winnowing, params.min_leaf, params.subsets)


@dataclass
class _Learner:
    grower: Grower
    allowed: api.Bools
    prunes_globally: bool
    most_leaves: float | None = None

    @cached_property
    def n_values(self) -> api.Ints:
        return value_counts(self.grower.data)

    def member(self, weights: api.Floats, context: api.Context) -> Member | None:
        """The next tree or rule set; None if it is not the first and has no structure."""
        grower, growing = self.grower, 0.4 if self.grower.params.rules else 0.9
        is_first = self.most_leaves is None
        grown_on = weights if is_first else rounded(weights, cases.case_counts(grower.data))
        tree = grower.grown(grown_on, self.allowed, context.part(0, growing))
        tree = grower.locally_pruned(tree, weights)
        if grower.params.rules:
            tree = held_to(tree, max(_ALWAYS_ALLOWED_LEAVES, _MOST_LEAF_ROWS / len(weights)))
        elif self.prunes_globally and self.most_leaves is None:
            tree = globally_pruned(tree)
        if self.most_leaves is None:
            self.most_leaves = np.ceil(_LATER_SIZE * tree.is_leaf.sum()) + _SPARE_LEAVES
        elif len(tree := held_to(tree, self.most_leaves)) == 1:
            return None
        if not grower.params.rules:
            return TreeMember(tree)
        return rule_set(tree, grower.weighted(weights), self.n_values, context.part(growing, 1))
