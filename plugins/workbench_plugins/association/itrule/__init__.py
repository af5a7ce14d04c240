"""ITRULE (Smyth and Goodman, 1992)."""

from workbench import api
from workbench_plugins.association import charts
from workbench_plugins.association.itrule import views
from workbench_plugins.association.itrule.model import ItruleModel
from workbench_plugins.association.itrule.params import ItruleParams


def _fit(data: api.Baskets, params: ItruleParams, context: api.Context) -> api.Model:
    from workbench_plugins.association.itrule.learner import fit

    return fit(data, params, context)


def _has_rules(model: ItruleModel) -> bool:
    return bool(model.rules)


ITRULE = api.Technique(
    "itrule",
    "ITRULE",
    _fit,
    summary="The few most informative rules",
    help=(
        "ITRULE ranks rules by their J-measure: how often the IF side applies, times how much it "
        "changes the chance of the THEN side. There is no support or confidence to choose; you say "
        "how many rules you want. They conclude any attribute or item, or only your target.\n\n"
        "A rule can be informative because it makes its conclusion less likely, so read its "
        "direction. A bound on what further conditions could add prunes the search without losing "
        "a rule. Each rule is tested against chance. The result is a ranking, not a classifier."
    ),
    params=ItruleParams,
    tasks=["association"],
    traits=api.Traits(
        explains="fully",
        quick_up_to=100_000,
        split_rule="J-measure",
        branching="Rules, depth first",
        pruning="Bound on J",
        missing_values="Not an item",
    ),
    renderers=[
        api.Renderer("Rules", views.rules),
        api.Renderer(
            "J-measure", views.j_measure, wide=True, select=views.select_rule, applies=_has_rules
        ),
        api.Renderer(
            "Scatter",
            lambda model, data, request: charts.scatter(model.rules),
            select=views.select_rule,
            applies=_has_rules,
        ),
        api.Renderer(
            "Graph",
            lambda model, data, request: charts.graph([model.rules], data, request),
            select=charts.select_item,
            applies=_has_rules,
        ),
        api.Renderer("Working", views.working),
    ],
)
