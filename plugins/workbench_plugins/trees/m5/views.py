"""The tree and its rules with their equations, and the working behind one node."""

from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api import rules, trees
from workbench_plugins.trees.m5.equations import reading_note
from workbench_plugins.trees.m5.growing import LEAST_SPREAD, OWN, SUBTREE, split_rule
from workbench_plugins.trees.m5.learner import M5Model
from workbench_plugins.trees.working import judge_by_gain


def tree(model: M5Model, data: api.Examples, request: api.Request) -> api.View:
    leaves = np.flatnonzero(model.tree.is_leaf)
    conclusions = [""] * len(model.tree)
    for leaf, text in zip(leaves, model.equations.texts(model.coding, leaves), strict=True):
        conclusions[leaf] = text
    caption = "Under each leaf is the equation that predicts. Click the leaf to read all of it."
    return api.TreeView(model.tree, conclusions=conclusions, caption=caption)


def leaf_rules(model: M5Model, data: api.Examples, request: api.Request) -> api.View:
    paths, leaves = model.tree.rules()
    reached = trees.nodes_reached(model.tree, data)
    misses = np.bincount(reached, data.weights * np.abs(model.predict(data) - data.y))
    meaning = "The equation's mean absolute error on the training rows that it covers."
    error = api.TableColumn("Error", misses[leaves] / paths.coverage, help=meaning)
    sentences = [
        "One rule for each leaf" + ", with smoothing included" * (model.smoothing > 0) + "."
    ]
    sentences.append(reading_note(model.equations, model.coding))
    if model.limits:
        low, high = (api.format_number(limit, 6) for limit in model.limits)
        sentences.append(f"Predictions are kept between {low} and {high}.")
    equations = model.equations.texts(model.coding, leaves)
    caption = " ".join(filter(None, sentences))
    return api.RulesView(paths, model.tree, leaves, equations, [error], caption=caption)


def working(model: M5Model, data: api.Examples, request: api.Request) -> api.View:
    return api.StackView(
        [_splits(model, data, request.node), _smoothing(model, data, request.node)]
    )


def _splits(model: M5Model, data: api.Examples, node: int) -> api.View:
    if model.tree.error[node] <= 0:
        return api.TextView("All the rows of this node have the same target, so it is a leaf.")
    rows, weights = trees.rows_at(model.tree, data, node)
    coded = replace(model.coding.coded(data.take(rows)), weights=weights / data.weights.mean())
    level = trees.level_at(model.tree, coded, 0)
    candidates = trees.Candidates.search(level, split_rule(model.min_leaf))
    valid = np.flatnonzero(candidates.gain[0] > -np.inf)
    tests = candidates.tests(np.zeros(len(valid), np.int64), valid)
    shown, spread = model.coding.tests(tests), _spread(coded, np.ones(len(coded), bool))
    labels = [""] * len(data.inputs)
    gains, reductions = np.full((2, len(data.inputs)), np.nan)
    for test, position in enumerate(valid.tolist()):
        labels[position] = shown.condition(test, 0, False).label(data.inputs[position])
        left = coded.by_column[position] <= tests.threshold[test]
        share = np.average(left, weights=weights)
        after = share * _spread(coded, left) + (1 - share) * _spread(coded, ~left)
        gains[position], reductions[position] = candidates.gain[0, position], spread - after
    winner = int(candidates.best()[0])
    reason, remarks = judge_by_gain(candidates, winner, "variance decrease")
    place = f"The node {model.tree.premise(node)}" if node else "The root"
    heading = (
        f"{place} has {api.counted(weights.sum(), 'row')}, "
        f"with standard deviation {api.format_number(spread, 4)}."
    )
    meaning = "The standard deviation, less the weighted mean of the two branches'."
    columns = [
        api.TableColumn("Attribute", [column.name for column in data.inputs]),
        api.TableColumn("Split", labels),
        api.TableColumn("Variance decrease", gains),
        api.TableColumn("SD reduction", reductions, help=meaning),
        api.TableColumn("Remark", remarks),
    ]
    caption = f"{heading} {reason} {_verdict(model, node, winner)}".strip()
    return api.TableView(columns, None if winner == trees.NO_SPLIT else winner, caption=caption)


def _spread(data: api.Examples, chosen: api.Bools) -> float:
    totals = rules.totals_of(data.y[chosen], data.weights[chosen], api.Column(""))
    return float(np.sqrt(totals[rules.SQUARES] / totals[rules.WEIGHT]))


def _verdict(model: M5Model, node: int, winner: int) -> str:
    own, subtree = model.estimates[node, [OWN, SUBTREE]]
    if np.isnan(subtree):
        if winner == trees.NO_SPLIT:
            return ""
        return f"It is a leaf, because its deviation is under {LEAST_SPREAD:.0%} of the root's."
    figures = (
        f"The estimated error is {_figure(own)} with one equation, "
        f"and {_figure(subtree)} with the subtree"
    )
    if model.tree.is_leaf[node]:
        return f"{figures}, so the subtree was pruned."
    return f"{figures}, so the split stays." if subtree < own else f"{figures}; pruning is off."


def _figure(error: float) -> str:
    return api.format_number(error, 4) if np.isfinite(error) else "unbounded"


def _smoothing(model: M5Model, data: api.Examples, node: int) -> api.View:
    """The equations on the way to a node, and the share of each in its smoothed one."""
    path = np.array([0, *model.tree.path(node)])
    n = model.tree.weight[path[1:]] / data.weights.mean()
    reaching = np.cumprod([1, *(n / (n + model.smoothing))])
    shares = reaching - np.append(reaching[1:], 0)
    conditions = [model.tree.condition(step) for step in path[1:]]
    names = ["All rows", *(own.describe(data.inputs[own.column]) for own in conditions), "Smoothed"]
    texts = model.own.texts(model.coding, path) + model.equations.texts(model.coding, path[-1:])
    columns = [
        api.TableColumn("Node", names),
        api.TableColumn("Rows", np.append(model.tree.weight[path], np.nan), "count"),
        api.TableColumn("Share", np.append(shares, np.nan), "percent", "Its part in the blend."),
        api.TableColumn(f"{model.tree.target.name} =", texts),
    ]
    constant = api.format_number(model.smoothing)
    caption = f"Smoothing blends the equations on the path, counting a parent's as {constant} rows."
    return api.TableView(columns, len(path), wrapped=[3], caption=caption)
