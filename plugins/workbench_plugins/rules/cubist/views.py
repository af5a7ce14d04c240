"""One member's rules, and how much the rules use each attribute."""

import numpy as np

from workbench import api
from workbench_plugins.rules.cubist.model import CubistModel
from workbench_plugins.trees.m5.equations import reading_note


def member_rules(model: CubistModel, data: api.Examples, request: api.Request) -> api.View:
    size = len(model.members)
    number = min(max(request.option("member", 1), 1), size)
    member = model.members[number - 1]
    equations = member.equations.texts(model.coding, np.arange(len(member.rule_set)))
    ranges = [" to ".join(api.format_number(end, 6) for end in ends) for ends in member.limits]
    meaning = "The rule's mean absolute error on the training rows that it covers."
    sentences = [
        "A row gets the average of all the rules that it meets, or "
        f"{api.format_number(member.default, 4)} if it meets none.",
        f"The {size} members are averaged." * (size > 1),
        "This one learnt to make up for the one before; its errors are on that adjusted target."
        * (number > 1),
        f"The {api.counted(model.correction.k, 'nearest training row')} then adjust the result."
        if model.correction
        else "",
        reading_note(member.equations, model.coding),
    ]
    return api.RulesView(
        member.rule_set,
        conclusions=[
            f"{text}, kept within {own}" for text, own in zip(equations, ranges, strict=True)
        ],
        extra=[api.TableColumn("Error", member.errors, help=meaning)],
        caption=" ".join(filter(None, sentences)),
        controls=[api.Slider("member", "Member", 1, size, number)] if size > 1 else [],
    )


def usage(model: CubistModel, data: api.Examples, request: api.Request) -> api.View:
    in_conditions, in_equations = np.zeros((2, len(data.inputs)))
    for member in model.members:
        rule_set, equations = member.rule_set, member.equations
        for rule, coverage in enumerate(rule_set.coverage):
            in_conditions[[own.column for own in rule_set.conditions_of(rule)]] += coverage
            used = np.flatnonzero(equations.coefficients[rule, :-1])
            in_equations[np.unique(equations.terms.columns[used])] += coverage
    whole = sum(member.rule_set.coverage.sum() for member in model.members)
    order = np.argsort(-(in_conditions + in_equations), kind="stable")
    parts = {
        "In conditions": in_conditions[order] / whole,
        "In equations": in_equations[order] / whole,
    }
    return api.TableView(
        [
            api.TableColumn("Attribute", [data.inputs[position].name for position in order]),
            *(api.TableColumn(name, own, "percent", shades=own) for name, own in parts.items()),
        ],
        caption=(
            "How often an attribute is used when a rule applies to a training row"
            + ", over all members" * (len(model.members) > 1)
            + "."
        ),
    )
