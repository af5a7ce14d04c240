"""Random forests (Breiman, 2001)."""

import math
from typing import Any, Literal

from workbench import api
from workbench.api.soundness import require_alike, require_positions, require_shape
from workbench_plugins.trees.forest.grove import Grove


class ForestParams(api.ProbabilityParams):
    trees: int = api.param(100, "More trees are steadier, and take longer.", low=1, high=10_000)
    inputs_per_split: int | None = api.param(
        None,
        "How many random inputs each node chooses from. By default the square root of their "
        "number, or a third of it for a numeric target.",
        title="Inputs per split",
        none="Automatic",
        low=1,
    )
    min_leaf: int | None = api.param(
        None,
        "The fewest rows in a leaf. By default 1 for classes, and 2 for a numeric target.",
        title="Rows per leaf",
        none="Automatic",
        low=1,
        tune=[1, 3, 10, 30],
    )
    max_depth: int | None = api.param(
        None, "The most splits on a path.", title="Depth limit", low=1, advanced=True
    )
    sample_share: float = api.param(
        1.0,
        "The size of each tree's sample, as a share of the rows. Smaller is quicker.",
        title="Sample size",
        above=0,
        high=1,
        advanced=True,
    )
    criterion: Literal["gini", "entropy"] = api.param(
        "gini",
        "The impurity that a split lowers.",
        labels={"gini": "Gini", "entropy": "Entropy"},
        advanced=True,
        when={"task": ["classification"]},
    )


class ForestModel(api.Model):
    """``oob_errors[k]`` is the error rate or RMSE of the first ``k + 1`` trees, each voting on the
    rows that it left out. The other arrays have an item per input. Rows in time order have no
    such errors, and their importance is measured on the latest rows."""

    inputs: tuple[api.Column, ...]
    target: api.Column
    grove: Grove
    inputs_per_split: int
    oob_errors: api.Floats
    importance: api.Floats
    importance_error: api.Floats
    impurity_share: api.Floats
    is_in_time_order: bool = False

    def verify_for(self, data: api.Examples) -> None:
        require_alike([*self.inputs, self.target], [*data.inputs, data.target])
        require_positions(self.grove.arrays()[1].column, len(data.inputs))
        require_positions(self.grove.slots, data.n_classes or 1)
        require_shape(len(self.grove), self.oob_errors)
        require_shape(len(data.inputs), self.importance, self.importance_error, self.impurity_share)

    def predict(self, data: api.Examples) -> api.Array:
        from workbench_plugins.trees.forest.voting import predict

        means = predict(self.grove, data, len(self.target.values) or 1)
        return means if self.target.is_nominal else means[:, 0]

    def explain(self, data: api.Examples) -> api.View:
        from workbench_plugins.trees.forest.explaining import explain

        return explain(self, data)

    def summary(self) -> dict[str, Any]:
        sizes = {
            "trees": len(self.grove),
            "leaves": len(self.grove.leaf_rows),
            "inputs_per_split": self.inputs_per_split,
        }
        if math.isnan(error := float(self.oob_errors[-1])):
            return sizes
        return sizes | (
            {"oob_accuracy": 1 - error} if self.target.is_nominal else {"oob_rmse": error}
        )


def _fit(data: api.Examples, params: ForestParams, context: api.Context) -> api.Model:
    from workbench_plugins.trees.forest.learner import fit

    return fit(data, params, context)


def _importance(model: ForestModel, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.trees.forest.views import importance

    return importance(model)


def _inputs(model: ForestModel, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.trees.forest.views import inputs_table

    return inputs_table(model)


def _error_curve(model: ForestModel, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.trees.forest.views import error_curve

    return error_curve(model)


def _single_tree(model: ForestModel, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.trees.forest.views import single_tree

    return single_tree(model, request.option("tree", 1))


FOREST = api.Technique(
    "forest",
    "Random forest",
    _fit,
    summary="Many varied trees that vote",
    help=(
        "A random forest grows many unpruned trees, each on its own random sample of the rows and "
        "choosing from a random few inputs at each node, and averages their predictions. It is "
        "often the most accurate technique, but cannot be read as rules.\n\n"
        "Each tree leaves out about a third of the rows. These out-of-bag rows give a score, and "
        "show how much each input matters. Each split learns which way missing values go."
    ),
    params=ForestParams,
    tasks=["classification", "regression"],
    capabilities=api.Capabilities(nominal=True, missing=True, weights=True, threads=True),
    memory=lambda size, params: (
        8 * size.cells
        + size.rows
        * (40 * size.classes + 20 * params.trees * params.sample_share / (params.min_leaf or 1))
    ),
    traits=api.Traits(
        explains="no",
        accuracy="high",
        quick_up_to=100_000,
        split_rule="Gini or squared error, on random inputs",
        branching="Two",
        pruning="None; trees are averaged",
        missing_values="Sent the way that fits best",
    ),
    structure=api.lazy_structure(f"{__name__}.exporting", "structure"),
    renderers=[
        api.Renderer("Importance", _importance),
        api.Renderer("Inputs", _inputs),
        api.Renderer("Out of bag", _error_curve),
        api.Renderer("Trees", _single_tree),
    ],
)
