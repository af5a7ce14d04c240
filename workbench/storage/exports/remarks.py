"""What a reader of a model's trees or rules has to know besides them."""

from workbench.api.structures import Definition
from workbench.api.views import RulesView, TreeView
from workbench.data.columns import Column, Kind, format_number
from workbench.engine.models.fitted import FittedModel
from workbench.engine.recipes.fitted_steps import needed_for
from workbench.learning.formulas.tree import Call, Constant, Field
from workbench.storage.exports.program import Program

_READINGS = {
    "exclusive": "A row meets at most one rule.",
    "ordered": "The first rule that a row meets decides.",
    "voting": "All the rules that a row meets vote.",
    "nearest": "The first rule with the largest share of its conditions met decides.",
}
_UNDECIDED = {
    "blend": "goes down every branch, in proportion to their training rows, and the results are "
    "averaged",
    "largest": "takes the branch with the most training rows",
    "stop": "is predicted from the training rows that reached that test",
}


def recipe_notes(model: FittedModel) -> list[str]:
    steps = needed_for(model.inputs, model.recipe)[1]
    before = [step.description or step.title for step in steps]
    before += filter(None, (step.describe() for step in model.steps))
    return [f"Before the tests: {text}" for text in before]


def program_notes(program: Program) -> list[str]:
    """The values that stand in for missing ones, and the limits of a predicted number."""
    kinds: dict[str, Kind] = {"date": "date", "number": "numeric"}
    fills, notes = [], []
    for stage in program.stages:
        match stage:
            case Definition(formula=Call("coalesce", [Field(name), Constant(value, kind)])):
                shown = (
                    value
                    if isinstance(value, str)
                    else Column("", kinds.get(kind, "numeric")).format(value)
                )
                fills += [f"{name} = {shown}"] * (stage.name.startswith(name))
            case Definition(
                name, Call("min", [Call("max", [_, Constant(float(low))]), Constant(float(high))])
            ) if name == program.outputs[0].name:
                notes.append(
                    f"Predictions are kept between {format_number(low)} and {format_number(high)}."
                )
    return [f"A missing value is first replaced: {'; '.join(fills)}."] * bool(fills) + notes


def decision_text(model: FittedModel) -> str:
    assert model.rule is not None and model.target is not None
    rule, labels = model.rule, model.target.labels
    if rule.top_rows:
        return (
            f"“{labels[rule.positive]}” for a table's top {rule.top_rows:,} by its probability, "
            "and else the likeliest other class"
        )
    if rule.costs is None:
        return (
            f"“{labels[rule.positive]}” where its probability is at least "
            f"{format_number(rule.threshold)}, and else the likeliest other class"
        )
    costs = (
        f"“{predicted}” for an actual “{actual}” costs {format_number(cost)}"
        for actual, row in zip(labels, rule.costs.tolist(), strict=True)
        for predicted, cost in zip(labels, row, strict=True)
        if cost
    )
    return f"the class of least expected cost, where predicting {'; '.join(costs)}"


def tree_notes(views: list[TreeView]) -> list[str]:
    tree, notes = views[0].tree, []
    if len(views) > 1:
        notes.append(f"The {len(views)} trees predict together; no one of them decides.")
    if views[0].conclusions:
        return [*notes, "A condition in [brackets] is 1 if true, else 0. days(…) counts from 1970."]
    has_surrogates = len(tree.tests) > int((~tree.is_leaf).sum())
    tried = "is sent by surrogate tests, which are not shown, and failing those " * has_surrogates
    fate = _UNDECIDED[tree.undecided]
    return [*notes, f"A row whose value is missing or new, and fits no branch, {tried}{fate}."]


def rule_notes(views: list[RulesView]) -> list[str]:
    captions = [view.caption or _READINGS[view.rules.reading] for view in views]
    if len(views) > 1:
        captions = [f"Rule set {number}: {text}" for number, text in enumerate(captions, 1)]
    return [
        *captions,
        "A value that is missing or new meets only a condition that mentions “missing”.",
    ]
