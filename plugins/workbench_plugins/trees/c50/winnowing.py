"""Setting aside the attributes that a trial tree, grown on half the rows, finds no use for."""

from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api import rules, trees
from workbench_plugins.trees.c50.growing import Grower
from workbench_plugins.trees.c50.model import Winnowing

_SLACK = 1e-9


def winnow(grower: Grower, context: api.Context) -> Winnowing | None:
    """None where the trial tree is one leaf, and so says nothing of any attribute."""
    data = grower.data
    if len(data) < 2:
        return None
    split = api.holdout(data, 0.5, context.rng)
    if data.times is None:  # of an odd number of rows, the half that was drawn is learnt from
        split = api.Split(split.test, split.training, split.test_factors, split.training_factors)
    weights, held_out = split.training_weights(data), split.test_rows(data)

    def error(tree: api.Tree) -> float:
        wrong = rules.first_largest(trees.predict(tree, held_out)) != held_out.y
        return float(np.average(wrong, weights=held_out.weights))

    everything = np.ones(len(data.inputs), bool)
    grown = grower.grown(weights, everything, context.part(0, 0.4))
    tree = grower.locally_pruned(grown, weights)
    if len(tree) == 1:
        return None
    unused = ~np.isin(np.arange(len(data.inputs)), grown.tests.column)
    base, rise = error(tree), np.where(unused, np.nan, 0.0)
    tested = np.unique(tree.tests.column)
    for done, column in enumerate(tested):
        context.progress(0.4 + 0.2 * done / len(tested), "Winnowing")
        rise[column] = error(_blind_to(tree, column)) - base
    harmful = rise < -_SLACK
    if harmful.any():
        kept = ~unused & ~harmful
        rebuilt = grower.grown(weights, kept, context.part(0.6, 1))
        if not kept.any() or error(grower.locally_pruned(rebuilt, weights)) > base + _SLACK:
            harmful = ~everything
    return Winnowing(unused, harmful, rise)


def _blind_to(tree: api.Tree, column: int) -> api.Tree:
    """The tree as it would act if the column's values were all missing."""
    tests, own = tree.tests, tree.tests.column == column
    listed = np.repeat(own, np.diff(tests.code_starts))
    blind = replace(
        tests,
        threshold=np.where(own, np.nan, tests.threshold),
        other=np.where(own, trees.NO_BRANCH, tests.other),
        code_branch=np.where(listed, trees.NO_BRANCH, tests.code_branch),
    )
    return replace(tree, tests=blind)
