"""Trees, rule sets and boosting in the manner of Quinlan's C5.0."""

from functools import partial

from workbench import api


class C50Params(api.ProbabilityParams):
    trials: int = api.param(
        1,
        "Boost: learn this many trees or rule sets, each attending to the errors of the last, and "
        "let them vote. Ten is usual; 1 turns boosting off.",
        title="Boosting trials",
        low=1,
        high=100,
        tune=[1, 10],
    )
    rules: bool = api.param(
        False, "Turn the tree into a smaller set of simplified rules that vote.", title="Rule set"
    )
    winnow: bool = api.param(
        False,
        "First set aside the attributes that a trial tree finds useless or harmful.",
        title="Winnow attributes",
    )
    costs: str | None = api.param(
        None,
        "What errors cost, with the actual class first: “yes predicted as no = 5”, or for short "
        "“yes as no = 5”. Put semicolons between several. Any other error costs 1.",
        title="Error costs",
        none="e.g. yes as no = 5",
    )
    confidence: float = api.param(
        0.25,
        "The confidence level of local pruning. A smaller value prunes more.",
        above=0,
        below=1,
        advanced=True,
        tune=[0.05, 0.25, 0.5],
    )
    min_leaf: int = api.param(
        2,
        "A split needs two branches with at least this many rows.",
        title="Rows per leaf",
        low=1,
        advanced=True,
        tune=[2, 10, 30],
    )
    subsets: bool = api.param(
        True,
        "Let values of a category that behave alike share a branch.",
        title="Group values",
        advanced=True,
    )
    global_pruning: bool = api.param(
        True,
        "After local pruning, remove the weakest subtrees until the training error has grown by "
        "one standard error. It is skipped when costs are given.",
        advanced=True,
        when={"rules": [False]},
    )


def _fit(data: api.Examples, params: C50Params, context: api.Context) -> api.Model:
    from workbench_plugins.trees.c50.learner import fit

    return fit(data, params, context)


_view = partial(api.lazy_render, f"{__name__}.views")

C50 = api.Technique(
    "c50",
    "C5.0-style",
    _fit,
    summary="Trees or rules; boosting and costs",
    help=(
        "The successor of C4.5. Values of a category that behave alike share a branch, and a "
        "second, global pruning makes the tree smaller.\n\n"
        "A rule set is usually shorter and easier to read than the tree. Boosting is usually more "
        "accurate, but gives several trees or rule sets to read. Winnowing helps where many "
        "columns are irrelevant. With error costs, such as “yes predicted as no = 5”, it predicts "
        "the class of least expected cost.\n\n"
        "It follows descriptions of C5.0, and can give other trees and rules than that program."
    ),
    params=C50Params,
    capabilities=api.Capabilities(nominal=True, missing=True, weights=True, threads=True),
    memory=lambda size, params: 16 * size.cells + 20 * size.rows * size.classes,
    traits=api.Traits(
        explains="partly",
        accuracy="usual",
        quick_up_to=1_000_000,
        split_rule="Gain ratio",
        branching="Groups of values; two for numbers",
        pruning="Estimated errors, then global",
        missing_values="Spread over the branches",
    ),
    structure=api.lazy_structure(f"{__name__}.exporting", "structure"),
    renderers=[
        api.Renderer("Tree", _view("tree"), applies=lambda model: not model.has_rules),
        api.Renderer("Rules", _view("rule_list")),
        api.Renderer(
            "Working",
            _view("working"),
            follows_node=True,
            wide=True,
            applies=lambda model: len(model.members) == 1 and not model.has_rules,
        ),
        api.Renderer("Boosting", _view("boosting"), applies=lambda model: len(model.members) > 1),
        api.Renderer("Attributes", _view("attributes")),
    ],
)
