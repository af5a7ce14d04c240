"""Fitting and applying an M5 model tree."""

from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api import rules, trees
from workbench_plugins.trees.m5 import M5Params
from workbench_plugins.trees.m5.coding import Coding
from workbench_plugins.trees.m5.equations import Equations, widened
from workbench_plugins.trees.m5.growing import evenly_weighted, grow


class M5Model(api.TreeModel):
    """``equations`` are smoothed, one per node; ``own`` are the nodes' before smoothing."""

    coding: Coding
    equations: Equations
    own: Equations
    estimates: api.Floats
    limits: tuple[float, float] | None
    min_leaf: int
    smoothing: float

    def predict(self, data: api.Examples) -> api.Floats:
        leaves = trees.nodes_reached(self.tree, self.coding.filled(data))
        values = self.equations.values(leaves, self.coding.coded(data))
        return np.clip(values, *self.limits) if self.limits else values


def fit(data: api.Examples, params: M5Params, context: api.Context) -> M5Model:
    coding = Coding.fit(data)
    coded = evenly_weighted(coding.coded(data))
    grown = grow(coded, coding, params.min_leaf, params.prune, context)
    tree, errors = grown.tree, grown.typical_errors(grown.tree.totals)
    totals = tree.totals.copy()
    totals[:, [rules.WEIGHT, rules.SQUARES]] *= data.weights.mean()
    return M5Model(
        replace(tree, inputs=data.inputs, tests=coding.tests(tree.tests), totals=totals),
        coding,
        smoothed(tree, grown.equations, params.smoothing).rounded(coded, errors),
        grown.equations.rounded(coded, errors),
        grown.estimates,
        None if params.extrapolation is None else widened(data.y, params.extrapolation),
        params.min_leaf,
        params.smoothing,
    )


def smoothed(tree: api.Tree, own: Equations, smoothing: float) -> Equations:
    """Each node's equation with p' = (n p + k q) / (n + k) applied all the way to the root."""
    passed = tree.weight / (tree.weight + smoothing)
    share, inherited = np.ones(len(tree)), np.zeros_like(own.coefficients)
    for level in list(tree.levels())[1:]:
        parents = tree.parent[level]
        share[level] = share[parents] * passed[level]
        lost = share[parents] - share[level]
        inherited[level] = inherited[parents] + lost[:, None] * own.coefficients[parents]
    return replace(own, coefficients=inherited + share[:, None] * own.coefficients)
