"""CN2's rules as a table, and the search that found one of them."""

import numpy as np

from workbench import api
from workbench.api.rules import describe_all, first_largest, rows_meeting
from workbench_plugins.rules.cn2.learner import Coverer
from workbench_plugins.rules.cn2.measures import ANY_CLASS
from workbench_plugins.rules.cn2.model import Cn2Model
from workbench_plugins.rules.cn2.params import Cn2Params
from workbench_plugins.rules.cn2.search import BEST, PARENT, QUALITY, START

_CAPTIONS = {
    "ordered": (
        "Read from the top: the first rule that matches decides. A rule's figures are from the "
        "training rows that no rule above it took."
    ),
    "voting": (
        "Each rule that matches adds the class counts of its training rows, and the largest sum "
        "wins. If none matches, the commonest class does."
    ),
}
_MEANINGS = {
    "m-estimate": "The m-estimate: accuracy, drawn towards the class's usual share.",
    "laplace": "Laplace accuracy: (correct + 1) / (covered + classes).",
    "entropy": "Entropy: how mixed the classes are, in bits. Lower is better.",
}
_CHANCE = "The chance of so unusual a mix of classes among rows drawn at random, {}."
_ADJUSTED = "Bonferroni-adjusted for all the rules of this length that could have been chosen"
_UNADJUSTED = "not adjusted for the many rules that were tried; train the model again to adjust it"


def rules(model: Cn2Model) -> api.View:
    extra = _measures(model, model.qualities, model.p_values, model.p_is_adjusted)
    return api.RulesView(model.rules, extra=extra, caption=_CAPTIONS[model.rules.reading])


def select_rule(model: Cn2Model, data: api.Examples, rule: int) -> api.Selection:
    if model.rules.reading == "voting" and rule == model.default:
        rows: api.Ints = np.flatnonzero(~model.votes(data).any(axis=1))
    else:
        rows = api.RulesView(model.rules).rows(data, rule)
    return api.Selection(rows, model.rules.describe(rule))


def _measures(
    model: Cn2Model, qualities: api.Floats, p_values: api.Floats, is_adjusted: bool
) -> list[api.TableColumn]:
    name = model.params["quality"]
    if name == "entropy":  # the search holds it negated, and reflected for a class in the minority
        is_reflected = (qualities < -1) & (not model.params["ordered"])
        qualities = np.where(is_reflected, qualities + 2, np.abs(qualities))
    chances = ["" if np.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}" for p in p_values]
    return [
        api.TableColumn("Quality", qualities, help=_MEANINGS[name]),
        api.TableColumn(
            "p", chances, "figure", _CHANCE.format(_ADJUSTED if is_adjusted else _UNADJUSTED)
        ),
    ]


def working(model: Cn2Model, data: api.Examples, request: api.Request) -> api.View:
    """Repeat the search for one rule, and list each step's beam."""
    rule = min(request.option("rule", 1), model.default) - 1
    coverer = Coverer(data, Cn2Params(**model.params))
    wanted = ANY_CLASS if coverer.params.ordered else int(model.rules.outcomes[rule])
    rows = coverer.rows
    for earlier in range(rule):
        if wanted in (ANY_CLASS, model.rules.outcomes[earlier]):
            covered = rows_meeting(model.rules.conditions_of(earlier), data, rows)
            rows = coverer.without(rows, covered, wanted)
    goal = coverer.goal(rows, wanted)
    trail = coverer.search(rows, goal, coverer.new_tally())[0]
    same = [p for p in range(START + 1, len(trail)) if (trail[p] == trail[BEST]).all()]
    chosen = same[0] if same else BEST
    tests = {p: coverer.conditions(trail, p) for p in [*range(START, len(trail)), chosen]}
    shown = sorted(tests, key=lambda p: (len(tests[p]), -trail[p, QUALITY]))
    notes, position = {chosen: "Chosen"}, chosen
    while (position := int(trail[position, PARENT])) > START:
        notes[position] = "Leads to it"
    members = {p: rows_meeting(tests[p], data, rows) for p in shown}
    counts = np.array([coverer.counts(members[p]) for p in shown])
    labels = first_largest(counts) if wanted == ANY_CLASS else np.full(len(shown), wanted)
    coverage, target = counts.sum(axis=1), model.rules.target
    p_values = np.array([coverer.p_value(members[p], goal, len(tests[p])) for p in shown])
    return api.TableView(
        [
            api.TableColumn("Step", np.array([len(tests[p]) for p in shown]), "count"),
            api.TableColumn("IF", [describe_all(tests[p], data.inputs) or "always" for p in shown]),
            api.TableColumn(f"THEN {target.name}", [target.format(label) for label in labels]),
            api.TableColumn("Coverage", coverage * model.row_weight, "count"),
            api.TableColumn("Accuracy", counts[range(len(shown)), labels] / coverage, "percent"),
            *_measures(model, trail[shown, QUALITY], p_values, is_adjusted=True),
            api.TableColumn("Outcome", [notes.get(p, "") for p in shown]),
        ],
        highlight=shown.index(chosen),
        wrapped=[1],
        caption=f"Rule {rule + 1}, from {api.counted(len(rows), 'row')}. {_method(coverer.params)}",
        controls=[api.Slider("rule", "Rule", 1, model.default, rule + 1)],
    )


def _method(params: Cn2Params) -> str:
    check = " A further test must help more than chance would." * params.check_conditions
    return (
        "Each step adds a test to the rules of the step before, and keeps the best "
        f"{params.beam_width} that still make errors.{check} The best "
        f"{'significant ' if params.significance else ''}rule of any step is chosen."
    )
