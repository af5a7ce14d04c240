"""Apriori (Agrawal and Srikant, 1994)."""

from workbench import api
from workbench_plugins.association import charts
from workbench_plugins.association.apriori import views
from workbench_plugins.association.apriori.model import AprioriModel
from workbench_plugins.association.apriori.params import AprioriParams


def _fit(data: api.Baskets, params: AprioriParams, context: api.Context) -> api.Model:
    from workbench_plugins.association.apriori.learner import fit

    return fit(data, params, context)


def _graph(model: AprioriModel, data: api.Baskets, request: api.Request) -> api.View:
    return charts.graph([own for own in (model.rules, model.competing) if own], data, request)


APRIORI = api.Technique(
    "apriori",
    "Apriori",
    _fit,
    summary="Which items go together, and which compete",
    help=(
        "Apriori counts single items, then pairs of the frequent ones, then triples, and so on: a "
        "set can be frequent only if all its subsets are. Each frequent set is then divided into "
        "rules, “if these items, then those”.\n\n"
        "Without a support it finds the best rules: those that hold in the most baskets beyond "
        "what chance would give, and in which every item adds something. With a support it finds "
        "every rule within your limits. Items that avoid each other are listed under Competing."
    ),
    params=AprioriParams,
    tasks=["association"],
    traits=api.Traits(
        explains="fully",
        quick_up_to=200_000,
        split_rule="Support, confidence",
        branching="Item sets, level by level",
        pruning="Infrequent subsets",
        missing_values="Not an item",
    ),
    renderers=[
        api.Renderer("Rules", views.rules, applies=lambda model: model.rules is not None),
        api.Renderer("Competing", views.competing, applies=lambda model: model.rules is not None),
        api.Renderer("Item sets", views.item_sets, select=views.select_set),
        api.Renderer(
            "Scatter",
            lambda model, data, request: charts.scatter(model.rules),
            select=lambda model, data, rule: charts.select_rule(model.rules, data, rule),
            applies=lambda model: bool(model.rules),
        ),
        api.Renderer(
            "Graph",
            _graph,
            select=charts.select_item,
            applies=lambda model: bool(model.rules or model.competing),
        ),
        api.Renderer("Working", views.working),
    ],
)
