"""Charts of any association rules."""

import numpy as np

from workbench import api

_USUAL_IN_GRAPH, _MOST_IN_GRAPH = 20, 80


def scatter(rules: api.AssociationRules) -> api.View:
    support, confidence, lift = map(rules.measure, ("support", "confidence", "lift"))
    return api.ChartView(
        [api.Scatter(support, confidence, np.arange(len(rules)), values=lift, label="Lift")],
        "Support",
        "Confidence",
        percent_x=True,
        percent_y=True,
        caption="Each point is a rule: common to the right, reliable at the top.",
    )


def select_rule(rules: api.AssociationRules, data: api.Baskets, rule: int) -> api.Selection:
    return api.Selection(data.holding(rules.members_of(rule)), rules.describe(rule))


def graph(lists: list[api.AssociationRules], data: api.Baskets, request: api.Request) -> api.View:
    """The first rules of each list, with arrows from each IF item to each THEN item."""
    most = min(max(map(len, lists)), _MOST_IN_GRAPH)
    n_shown = request.option("rules", min(most, _USUAL_IN_GRAPH))
    arrows: dict[tuple[int, int], tuple[float, float]] = {}
    for position, rules in enumerate(lists):
        leverage, lift = rules.measure("leverage"), rules.measure("lift")
        # Later lists add only a few; an even number keeps both directions of a pair.
        for rule in range(min(len(rules), 2 * (n_shown // 6 + 1) if position else n_shown)):
            for start in rules.sides.members_of(rules.left[rule]):
                for end in rules.sides.members_of(rules.right[rule]):
                    arrows.setdefault((start, end), (abs(leverage[rule]), lift[rule]))
    items, edges = np.unique(list(arrows), return_inverse=True)
    strengths, lifts = np.array(list(arrows.values())).T
    names = [data.items[item] for item in items]
    mark = api.Graph(
        names, data.item_totals[items], edges.reshape(-1, 2), strengths, lifts, items=items
    )
    return api.ChartView(
        [mark],
        caption=(
            "Arrows lead from IF to THEN: blue where items attract, orange where they compete. "
            "Width is leverage, and a circle's size its item's support."
        ),
        controls=[api.Slider("rules", "Rules", 1, most, n_shown)],
    )


def select_item(model: api.Model, data: api.Baskets, item: int) -> api.Selection:
    return api.Selection(data.holding([item]), data.items[item])
