"""CART (Breiman, Friedman, Olshen and Stone, 1984)."""

from dataclasses import replace
from typing import Any, Literal, Self

from workbench import api


class CartParams(api.ProbabilityParams):
    criterion: Literal["gini", "twoing"] = api.param(
        "gini",
        "Gini seeks pure branches; twoing seeks two balanced groups of classes.",
        labels={"gini": "Gini", "twoing": "Twoing"},
        when={"task": ["classification"]},
    )
    prune: Literal["cv", "test-set", "none"] = api.param(
        "cv",
        "How the size of the tree is chosen.",
        title="Pruning",
        labels={"cv": "Cross-validation", "test-set": "Test set", "none": "None"},
    )
    one_se: bool = api.param(
        False,
        "Take the smallest tree within one standard error of the least error.",
        title="1-SE rule",
        when={"prune": ["cv", "test-set"]},
    )
    min_leaf: int | None = api.param(
        None,
        "The fewest rows in a leaf. By default 1 for classes, and 5 for a numeric target.",
        title="Rows per leaf",
        none="Automatic",
        low=1,
        tune=[1, 3, 10, 30],
    )
    min_split: int = api.param(
        2,
        "The fewest rows in a node that may be split.",
        title="Rows to split",
        low=2,
        advanced=True,
    )
    max_depth: int | None = api.param(
        None, "The most splits on a path.", title="Depth limit", low=1, advanced=True
    )
    surrogates: int = api.param(
        5, "How many stand-in splits a node keeps for missing values.", low=0, advanced=True
    )
    prune_folds: int = api.param(
        10,
        "The folds of the cross-validation that chooses the size.",
        title="Pruning folds",
        low=2,
        high=100,
        advanced=True,
        when={"prune": ["cv"]},
    )
    test_share: float = api.param(
        0.33,
        "The share of the training rows that is held back to choose the size.",
        title="Test set share",
        above=0,
        below=1,
        when={"prune": ["test-set"]},
    )


class PruningCurve(api.Record):
    """The nested subtrees from the largest to the root alone.

    ``alphas`` are in training errors (or squared error) per leaf; the errors are means per row.
    """

    alphas: api.Floats
    leaves: api.Ints
    training_error: api.Floats
    held_out_error: api.Floats
    standard_error: api.Floats
    chosen: int


class CartModel(api.TreeModel):
    criterion: str
    min_leaf: int
    curve: PruningCurve | None

    def summary(self) -> dict[str, Any]:
        if self.curve is None:
            return super().summary()
        return super().summary() | {"alpha": float(self.curve.alphas[self.curve.chosen])}

    def grafted(self, node: int, branch: api.TreeModel) -> Self:
        # The curve is of the subtrees of the tree as it was grown.
        return replace(self, tree=self.tree.grafted(node, branch.tree)[0], curve=None)


def _fit(data: api.Examples, params: CartParams, context: api.Context) -> api.Model:
    from workbench_plugins.trees.cart.learner import fit

    return fit(data, params, context)


def _regrow(
    model: CartModel,
    data: api.Examples,
    node: int,
    split: "api.trees.ChosenSplit | None",
    params: CartParams,
    context: api.Context,
) -> api.TreeModel:
    from workbench_plugins.trees.cart.learner import regrow

    return regrow(model, data, node, split, params, context)


def _working(model: CartModel, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.trees.cart.learner import working

    return working(model, data, request.node)


def _pruning_curve(model: CartModel, data: api.Examples, request: api.Request) -> api.View:
    curve = model.curve
    assert curve is not None
    leaves = int(curve.leaves[curve.chosen])
    return api.ChartView(
        [
            api.Line("Held-out rows", curve.leaves, curve.held_out_error, curve.standard_error),
            api.Line("Training rows", curve.leaves, curve.training_error),
            api.Guide(f"Chosen: {api.counted(leaves, 'leaf', 'leaves')}", leaves),
        ],
        x_label="Leaves",
        y_label="Error rate" if data.n_classes else "Mean squared error",
        log_x=bool(curve.leaves[0] > 30),
        percent_y=bool(data.n_classes),
        caption=(
            "A larger tree always fits the training rows better. The size is chosen on rows that "
            "were held out; the band is one standard error."
        ),
    )


CART = api.Technique(
    "cart",
    "CART",
    _fit,
    summary="A binary tree for classes or numbers",
    help=(
        "CART grows a large tree of two-way splits, on a threshold or on two sets of categories, "
        "and then cuts it back to the size that does best on rows that it did not learn from. "
        "For a numeric target it splits on squared error, and a leaf predicts the mean.\n\n"
        "A row whose value is missing follows a surrogate, a split on another attribute that "
        "imitates the real one; failing that, it follows the larger branch."
    ),
    params=CartParams,
    tasks=["classification", "regression"],
    capabilities=api.Capabilities(nominal=True, missing=True, weights=True, threads=True),
    memory=lambda size, params: 14 * size.cells + 8 * size.rows * size.classes,
    traits=api.Traits(
        explains="fully",
        accuracy="usual",
        quick_up_to=200_000,
        split_rule="Gini, twoing or squared error",
        branching="Two",
        pruning="Cost-complexity",
        missing_values="Surrogate splits",
    ),
    regrow=_regrow,
    graft=CartModel.grafted,
    renderers=[
        api.TREE_RENDERER,
        api.RULES_RENDERER,
        api.Renderer("Working", _working, follows_node=True, wide=True),
        api.Renderer("Pruning", _pruning_curve, applies=lambda model: model.curve is not None),
    ],
)
