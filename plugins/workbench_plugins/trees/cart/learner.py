"""Growing a CART tree and choosing its size."""

from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from workbench import api
from workbench.api import cases, rules, trees
from workbench_plugins.trees.by_hand import chosen_split, depth_left
from workbench_plugins.trees.cart import CartModel, CartParams, PruningCurve
from workbench_plugins.trees.cart.cost_complexity import Sequence
from workbench_plugins.trees.working import Judgement, judge_by_gain, working_view


class _Tested(NamedTuple):
    """A fold's test rows: their ``losses`` at each alpha, their weight, and the sum of their cases'
    squared weights, which gives the effective sample size."""

    losses: api.Floats
    weight: float
    squares: float

    @classmethod
    def of(cls, sequence: Sequence, test: api.Examples, alphas: api.Floats) -> "_Tested":
        squares = np.sum(test.weights**2 / cases.case_counts(test))
        return cls(sequence.losses(test, alphas), test.weights.sum(), squares)


def fit(data: api.Examples, params: CartParams, context: api.Context) -> CartModel:
    if params.prune == "none" or len(data) < 2:
        tree, curve = _grow(data, _growing(data, params), context), None
    else:
        tree, curve = (_cross_validate if params.prune == "cv" else _hold_out)(
            data, params, context
        )
    return CartModel(tree, params.criterion, _min_leaf(data, params), curve)


def regrow(
    model: CartModel,
    data: api.Examples,
    node: int,
    split: trees.ChosenSplit | None,
    params: CartParams,
    context: api.Context,
) -> api.TreeModel:
    if split is None:
        rows = trees.examples_at(model.tree, data, node)
        limit = {"max_depth": depth_left(model.tree, node, params.max_depth)}
        tree = fit(rows, params.model_copy(update=limit), context).tree
        return api.TreeModel(trees.recounted(tree, rows) if params.prune == "test-set" else tree)
    level = trees.level_at(model.tree, data, node)
    chosen = chosen_split(level, _rule(data, model.criterion, model.min_leaf), split)
    return api.TreeModel(
        trees.stump(level, trees.with_surrogates(level, chosen, params.surrogates))
    )


def _min_leaf(data: api.Examples, params: CartParams) -> int:
    # Squared error favours cutting off single outliers, whose means then predict badly.
    return params.min_leaf or (1 if data.n_classes else 5)


def _rule(data: api.Examples, criterion: str, min_leaf: int) -> trees.SplitRule:
    if not data.n_classes:
        return trees.SplitRule("squared-error", min_leaf, subsets=True)
    return trees.SplitRule("gini" if criterion == "gini" else "twoing", min_leaf, subsets=True)


def _growing(
    data: api.Examples, params: CartParams, gaps: api.Bools | None = None
) -> dict[str, Any]:
    """The arguments with which the host grows CART trees. With ``gaps``, only splits on the columns
    that it marks get surrogates."""
    rule = _rule(data, params.criterion, _min_leaf(data, params))

    def choose(level: trees.Level) -> trees.Splits:
        candidates = trees.Candidates.search(level, rule)
        splits = candidates.splits(candidates.best())
        return trees.with_surrogates(level, splits, params.surrogates, gaps)

    limits = {"min_split": max(params.min_split, 2 * rule.min_leaf), "max_depth": params.max_depth}
    return {"choose": choose, "undecided": "largest", "strict": True, **limits}


def _grow(
    data: api.Examples,
    growing: dict[str, Any],
    context: api.Context,
    columns: trees.SortedColumns | None = None,
) -> api.Tree:
    return trees.grow(
        data, **growing, columns=columns, threads=context.threads, progress=context.progress
    )


def _hold_out(
    data: api.Examples, params: CartParams, context: api.Context
) -> tuple[api.Tree, PruningCurve]:
    split = api.holdout(data, params.test_share, context.rng)
    rows, test = split.training_rows(data), split.test_rows(data)
    sequence = Sequence.of(_grow(rows, _growing(rows, params), context))
    curve = _curve(sequence, [_Tested.of(sequence, test, sequence.alphas)], params.one_se)
    return sequence.subtree(curve.alphas[curve.chosen]), curve


def _cross_validate(
    data: api.Examples, params: CartParams, context: api.Context
) -> tuple[api.Tree, PruningCurve]:
    splits = api.cross_validation(data, params.prune_folds, context.rng)
    n_folds = len(splits)
    columns = trees.SortedColumns.of(data, context.threads)
    # Most splits will be pruned, so only those surrogates that these rows need are found at first.
    # To a fold's tree, a label that a node has not met is a gap too.
    gaps = np.array([np.isnan(cells).any() for cells in data.by_column])
    gaps |= np.array([column.is_nominal for column in data.inputs])
    growing, done = _growing(data, params, gaps), count(2)

    def grown(folds: range, threads: int = 1) -> list[api.Tree]:
        weightings = [
            splits[n].training_weights(data) if n < n_folds else data.weights.copy() for n in folds
        ]
        return trees.grow_together(data, columns, weightings, **growing, threads=threads)

    def losses_of(folds: range, own_trees: list[api.Tree]) -> list[_Tested]:
        tested = []
        for fold, tree in zip(folds, own_trees, strict=True):
            context.progress(next(done) / (n_folds + 1))
            # Errors are sums over rows, so a fold with fewer rows needs a smaller price per leaf.
            alphas = middles * (tree.weight[0] / main.tree.weight[0])
            tested.append(_Tested.of(Sequence.of(tree), splits[fold].test_rows(data), alphas))
        return tested

    if len(trees.batches(data, n_folds + 1)) == 1:
        *fold_trees, whole = grown(range(n_folds + 1), context.threads)
    else:
        first_part, fold_trees = context.part(0, 1 / (n_folds + 1)), []
        whole = _grow(data, growing, first_part, columns.take([np.arange(len(data))]))
    main = Sequence.of(whole)
    # Each subtree stands for a range of alphas; the folds are pruned at its geometric middle.
    middles = np.append(np.sqrt(main.alphas[:-1]) * np.sqrt(main.alphas[1:]), np.inf)
    batches = trees.batches(data, n_folds)
    tested = api.map_threads(
        lambda folds: losses_of(folds, fold_trees or grown(folds)), batches, context.threads
    )
    is_grouped = cases.groups_of(data) is not None
    curve = _curve(main, [*chain(*tested)], params.one_se, is_grouped)

    def complete(level: trees.Level, splits: trees.Splits) -> trees.Splits:
        return trees.with_surrogates(level, splits.without_surrogates(), params.surrogates)

    tree = main.subtree(curve.alphas[curve.chosen])
    if params.surrogates and not gaps[tree.tests.column].all():
        tree = trees.retraced(tree, data, columns, complete, context.threads)
    return tree, curve


def _curve(
    sequence: Sequence, folds: list[_Tested], one_se: bool, is_grouped: bool = False
) -> PruningCurve:
    tree, alphas = sequence.tree, sequence.alphas
    losses, weights, squares = map(np.array, zip(*folds, strict=True))
    weight = weights.sum()  # forward in time, the first period is never tested
    error, mean_square = np.maximum(losses.sum(axis=0) / weight, 0)
    variance = np.maximum(mean_square - error**2, 0) * squares.sum()
    if is_grouped and len(folds) > 1:  # a group's rows err together, which shows between folds
        between = np.square(losses[:, 0] - weights[:, None] * error).sum(axis=0)
        variance = np.maximum(variance, between * len(folds) / (len(folds) - 1))
    standard_error = np.sqrt(variance) / weight
    least = int(np.argmin(error))
    limit = error[least] + one_se * standard_error[least] + 1e-12 * error[-1]
    return PruningCurve(
        alphas,
        np.rint(sequence.sum_over_leaves(np.ones(len(tree)), alphas)).astype(np.int64),
        np.maximum(sequence.sum_over_leaves(tree.error, alphas), 0) / tree.weight[0],
        error,
        standard_error,
        chosen=int(np.flatnonzero(error <= limit)[-1]),
    )


def working(model: CartModel, data: api.Examples, node: int) -> api.View:
    rule = _rule(data, model.criterion, model.min_leaf)
    measure = {"gini": "Gini decrease", "twoing": "twoing score"}.get(rule.criterion)

    def judge(level: trees.Level) -> Judgement:
        candidates = trees.Candidates.search(level, rule)
        winner = int(candidates.best()[0])
        gain = np.where(candidates.gain[0] > -np.inf, np.maximum(candidates.gain[0], 0), np.nan)
        if measure:
            meaning = f"The {measure} times the node's rows."
            own = [api.TableColumn("Improvement", gain * level.weight[0], help=meaning)]
        else:
            share = gain * level.weight[0] / level.totals[0, rules.SQUARES]
            own = [
                api.TableColumn("Variance decrease", gain),
                api.TableColumn("Improvement", share, "percent", "The share of the variance."),
            ]
        verdict = judge_by_gain(candidates, winner, measure or "variance decrease")
        return Judgement(candidates, winner, *verdict, own)

    return working_view(model.tree, data, node, judge)
