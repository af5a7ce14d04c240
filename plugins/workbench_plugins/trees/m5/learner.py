"""Fitting and applying an M5 model tree."""

from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api import explanations as why
from workbench.api import trees
from workbench.api.soundness import require_alike
from workbench_plugins.trees.m5 import M5Params
from workbench_plugins.trees.m5.coding import Coding
from workbench_plugins.trees.m5.equations import Equations, Terms, widened
from workbench_plugins.trees.m5.fitting import estimated_error
from workbench_plugins.trees.m5.growing import ModelTree, grow, pruning_charge

_SMOOTHINGS = (15.0, 8.0, 4.0, 2.0, 1.0, 0.0)


class M5Model(api.TreeModel):
    """``equations`` are smoothed, one per node; ``own`` are the nodes' before smoothing."""

    coding: Coding
    equations: Equations
    own: Equations
    estimates: api.Floats
    limits: tuple[float, float] | None
    min_leaf: int
    smoothing: float

    def verify_for(self, data: api.Examples) -> None:
        require_alike([*self.tree.inputs, self.tree.target], [*data.inputs, data.target])
        require_alike(self.coding.inputs, data.inputs)
        self.equations.verify_for(len(self.tree), self.coding)

    def predict(self, data: api.Examples) -> api.Floats:
        leaves = trees.nodes_reached(self.tree, self.coding.filled(data))
        values = self.equations.values(leaves, self.coding.coded(data))
        return np.clip(values, *self.limits) if self.limits else values

    def explain(self, data: api.Examples) -> api.View:
        filled, coded = self.coding.filled(data), self.coding.coded(data)
        lines, terms = why.path_lines(self.tree, data, used=filled), self.equations.terms
        own = self.equations.coefficients[trees.nodes_reached(self.tree, filled)[0]]
        total = own[-1:]
        lines.append(why.Line("The leaf's equation starts at", estimate=total))
        for term in np.flatnonzero(own[:-1]).tolist():
            effect = own[term] * terms.values(term, coded, slice(None))[0]
            total, size = total + effect, api.format_number(abs(own[term]), 15)
            text = f"{'−' if own[term] < 0 else '+'} {size} × {terms.label(term, self.coding)}"
            value = why.value_of(data, int(terms.columns[term]), filled)
            lines.append(why.Line(text, value, total, effect=effect))
        caption = "The tests lead to a leaf, with the mean at each. Its equation then predicts."
        if self.limits and not self.limits[0] <= total[0] <= self.limits[1]:
            caption += " The result is held at the limit of what the model may predict."
        return why.explanation("Test or term", lines, data, self.predict(data), caption)

    def reasons(self, data: api.Examples) -> list[str]:
        def equation(leaf: int) -> str:
            return self.equations.texts(self.coding, np.array([leaf]))[0]

        return why.path_reasons(self.tree, self.coding.filled(data), equation)


def fit(data: api.Examples, params: M5Params, context: api.Context) -> M5Model:
    coding = Coding.fit(data)
    coded = coding.coded(data)
    grown = grow(coded, coding, params.min_leaf, params.prune, context)
    tree, errors = grown.tree, grown.typical_errors(grown.tree.totals)
    smoothing = _best_smoothing(grown, coded) if params.smoothing is None else params.smoothing
    own = grown.equations
    blended = replace(own, coefficients=_smoothed(tree, own.coefficients, smoothing))
    return M5Model(
        replace(tree, inputs=data.inputs, tests=coding.tests(tree.tests)),
        coding,
        blended.given(_settled(tree, blended.terms)).rounded(coded, errors),
        own.rounded(coded, errors),
        grown.estimates,
        None if params.extrapolation is None else widened(data.y, params.extrapolation),
        params.min_leaf,
        smoothing,
    )


def _settled(tree: api.Tree, terms: Terms) -> api.Floats:
    """For each node, the values of the terms that its path settles."""
    settled = np.full((len(tree), len(terms)), np.nan)
    if not np.isnan(terms.cuts).all():
        for node in range(1, len(tree)):
            own = terms.settled_by(tree.condition(node))
            settled[node] = np.fmax(settled[tree.parent[node]], own)
    return settled


def _best_smoothing(grown: ModelTree, coded: api.Examples) -> float:
    """The constant of least estimated error: training error, raised for the blend's parameters.

    The paper's 15 suits noisy data, but blurs leaves that fit their rows closely.
    """
    tree, own = grown.tree, grown.equations
    leaves = trees.nodes_reached(tree, coded)
    sizes_per_row = ((own.n_terms + 2) / tree.weight)[:, None]

    def estimate(smoothing: float) -> float:
        blended = replace(own, coefficients=_smoothed(tree, own.coefficients, smoothing))
        squares = np.sum(coded.weights * (coded.y - blended.values(leaves, coded)) ** 2)
        size = np.sum(coded.weights * _smoothed(tree, sizes_per_row, smoothing)[leaves, 0])
        return estimated_error(squares, tree.weight[0], size, 2 * pruning_charge(coded))

    return min(_SMOOTHINGS, key=estimate)


def _smoothed(tree: api.Tree, own: api.Floats, smoothing: float) -> api.Floats:
    """Each node's figures after p' = (n p + k q) / (n + k) is applied up to the root."""
    passed = tree.weight / (tree.weight + smoothing)
    share, inherited = np.ones(len(tree)), np.zeros_like(own)
    for level in list(tree.levels())[1:]:
        parents = tree.parent[level]
        share[level] = share[parents] * passed[level]
        lost = share[parents] - share[level]
        inherited[level] = inherited[parents] + lost[:, None] * own[parents]
    return np.asarray(inherited + share[:, None] * own)
