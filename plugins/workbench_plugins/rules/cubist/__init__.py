"""Rules with linear models, after Quinlan's Cubist."""

from typing import Any

from workbench import api


class CubistParams(api.PredictorParams):
    committees: int = api.param(
        1,
        "How many rule sets are averaged. Each learns to make up for the one before.",
        title="Committee size",
        low=1,
        high=100,
        tune=[1, 5, 20],
    )
    neighbours: int = api.param(
        0,
        "How many of the nearest training rows correct a prediction.",
        low=0,
        high=9,
        tune=[0, 3, 9],
    )
    max_rules: int = api.param(100, "The most rules in each set.", title="Rule limit", low=1)
    extrapolation: float = api.param(
        1.0,
        "How far a rule's value may lie outside its rows' targets, as a share of their range.",
        low=0,
        advanced=True,
    )
    min_rows: int | None = api.param(
        None,
        "The fewest rows that a rule covers. By default 1% of them, but from 3 to 20.",
        title="Rows per rule",
        none="Automatic",
        low=1,
        advanced=True,
    )


def _fit(data: api.Examples, params: CubistParams, context: api.Context) -> api.Model:
    from workbench_plugins.rules.cubist.learner import fit

    return fit(data, params, context)


def _rules(model: Any, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.rules.cubist.views import member_rules

    return member_rules(model, data, request)


def _usage(model: Any, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.rules.cubist.views import usage

    return usage(model, data, request)


CUBIST = api.Technique(
    "cubist",
    "Cubist-style rules",
    _fit,
    summary="Overlapping rules with equations",
    help=(
        "This predicts a number in the manner of Cubist, though not with the same rules. It grows "
        "a model tree, turns each path into a rule with a linear equation, and drops the "
        "conditions and rules that do not earn their place. Rules can then overlap: a row gets the "
        "average of all that it meets, each kept near the range of its own training targets.\n\n"
        "A committee averages several rule sets, which is often more accurate but harder to read. "
        "Neighbours correct a prediction by the errors made on the most similar training rows.\n\n"
        "A missing number counts as its column's mean, and a missing category as one more category."
    ),
    params=CubistParams,
    tasks=["regression"],
    capabilities=api.Capabilities(nominal=True, missing=True, weights=True, threads=True),
    memory=lambda size, params: 25 * size.cells,
    traits=api.Traits(
        explains="partly",
        accuracy="high",
        quick_up_to=50_000,
        split_rule="Variance decrease",
        branching="Overlapping rules",
        pruning="Drops conditions and rules",
        missing_values="Mean, or own category",
    ),
    structure=api.lazy_structure(f"{__name__}.exporting", "structure"),
    renderers=[api.Renderer("Rules", _rules), api.Renderer("Attribute usage", _usage)],
)
