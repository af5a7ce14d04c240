"""M5 model trees (Quinlan, 1992), with the categories of M5' (Wang and Witten, 1997)."""

from collections.abc import Callable
from typing import Any

from workbench import api


class M5Params(api.PredictorParams):
    min_leaf: int = api.param(
        2, "The fewest rows in a leaf.", title="Rows per leaf", low=1, tune=[2, 5, 15, 50]
    )
    prune: bool = api.param(
        True, "Replace each subtree that one equation is estimated to match.", title="Pruning"
    )
    smoothing: float | None = api.param(
        None,
        "A parent's equation counts as this many rows when it is blended into its child's. "
        "The paper uses 15, and 0 turns smoothing off.",
        none="Automatic",
        low=0,
        tune=[0, 5, 15, 50],
    )
    extrapolation: float | None = api.param(
        1.0,
        "How far a prediction may lie outside the training targets, as a share of their range.",
        none="No limit",
        low=0,
        advanced=True,
    )


def _fit(data: api.Examples, params: M5Params, context: api.Context) -> api.Model:
    from workbench_plugins.trees.m5.learner import fit

    return fit(data, params, context)


def _view(name: str) -> Callable[[Any, api.Examples, api.Request], api.View]:
    def render(model: Any, data: api.Examples, request: api.Request) -> api.View:
        from workbench_plugins.trees.m5 import views

        view: api.View = getattr(views, name)(model, data, request)
        return view

    return render


M5 = api.Technique(
    "m5",
    "M5 model tree",
    _fit,
    summary="A tree with an equation in each leaf",
    help=(
        "M5 predicts a number. It grows a tree of two-way splits, fits a linear equation at every "
        "node from the attributes tested below it, and prunes wherever one equation is estimated "
        "to do as well as the subtree. Each leaf's equation is then smoothed with those above it; "
        "the equations shown are the smoothed ones that predict.\n\n"
        "Categories are ranked by their mean target, and enter equations as conditions that count "
        "1 or 0. A missing number counts as its column's mean, and a missing category as one more "
        "category. Splits are chosen by variance, where the paper uses the standard deviation."
    ),
    params=M5Params,
    tasks=["regression"],
    capabilities=api.Capabilities(nominal=True, missing=True, weights=True, threads=True),
    memory=lambda size, params: 25 * size.cells,
    traits=api.Traits(
        explains="partly",
        accuracy="high",
        quick_up_to=300_000,
        split_rule="Variance decrease",
        branching="Two",
        pruning="Estimated error of equations",
        missing_values="Mean, or own category",
    ),
    structure=api.lazy_structure(f"{__name__}.exporting", "structure"),
    renderers=[
        api.Renderer("Tree", _view("tree")),
        api.Renderer("Rules", _view("leaf_rules"), wide=True),
        api.Renderer("Working", _view("working"), follows_node=True, wide=True),
    ],
)
