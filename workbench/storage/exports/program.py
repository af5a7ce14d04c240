"""A fitted model as a list of stages that no format is needed to understand."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.api.model import AssociationModel, CentresModel, Model, TreeModel
from workbench.api.structures import (
    Definition,
    ModelRules,
    ModelTree,
    Plan,
    Rules,
    Stage,
    Trees,
    number,
    weighted_sum,
)
from workbench.data.columns import Column
from workbench.engine.models.fitted import FittedModel
from workbench.engine.plugins.blame import blaming
from workbench.engine.plugins.current import registry
from workbench.errors import WorkbenchError
from workbench.evaluation.rule import Rule
from workbench.learning.formulas.building import call, field
from workbench.learning.formulas.tree import Field, Node, names_in
from workbench.storage.exports.preparing import prepare


@dataclass(frozen=True)
class Program:
    """The ``stages`` run in order, on fields that start as the ``sources`` of those names.

    In a source, an infinite number is missing. So is a label that its column lacks, unless the
    column is among the ``open_sources``. Only what the prediction uses is listed.

    ``outputs`` hold each class's probability, or the one number or cluster. For classes, the
    ``deciding`` definitions then give ``choice``, the position of the predicted one. That is
    simply the likeliest, the first on a tie, if ``takes_likeliest``.
    """

    title: str
    target: Column | None
    sources: list[Column]
    open_sources: set[str]
    stages: list[Stage]
    outputs: list[Field]
    deciding: list[Stage]
    choice: Field | None
    takes_likeliest: bool


def titles_of(model: FittedModel) -> dict[str, str]:
    """Each source column's name as the training file spelt it."""
    spelt = json.loads(model.reading.get("titles", "{}"))
    return {own.name: spelt.get(own.name, own.name) for own in model.sources}


def program_of(model: FittedModel) -> Program:
    """Describe a model exactly, or say why that cannot be done."""
    if isinstance(model.model, AssociationModel):
        raise WorkbenchError(f"{model.title} finds patterns; it has no prediction to export.")
    if model.rule:
        model.rule.require_row_by_row()
    plan = Plan(model.target, (column.name for column in model.sources))
    open_sources = prepare(plan, model)
    outputs = [plan.define("result", formula) for formula in _outputs(model, plan)]
    n_classes = len(model.target.values) if model.target else 0
    if len(outputs) != (n_classes or 1):
        raise WorkbenchError(f"{model.title} did not describe one result for each class.")
    if model.calibration is not None:
        if type(model.model).decide is Model.decide:
            plan.preferences = plan.preferences or [*outputs]
        outputs = plan.shares(model.calibration.amounts([*outputs]))
    n_stages = len(plan.stages)
    choice = _choice(model, plan, outputs) if n_classes else None
    needed = {own.name for own in [*outputs, choice] if own}
    deciding = _used(plan.stages[n_stages:], needed)
    stages = _used(plan.stages[:n_stages], needed)
    sources = [column for column in model.sources if column.name in needed]
    takes_likeliest = model.rule is None and plan.preferences in (None, outputs)
    parts = sources, open_sources & needed, stages, outputs, deciding, choice, takes_likeliest
    return Program(model.title, model.target, *parts)


def names_made(stage: Stage) -> list[str]:
    return stage.names if isinstance(stage, Trees | Rules) else [stage.name]


def names_read(stage: Stage) -> set[str]:
    formulas: Sequence[Node] = ()
    match stage:
        case Definition():
            return set(names_in(stage.formula))
        case Trees():
            tested = np.concatenate([tree.tests.column for tree in stage.trees])
        case ModelTree():
            tested, formulas = stage.tree.tests.column, list(stage.equations.values())
        case Rules():
            tested = stage.rules.conditions.columns[stage.rules.members]
        case ModelRules():
            tested, formulas = stage.rules.conditions.columns[stage.rules.members], stage.equations
    in_formulas = {name for formula in formulas for name in names_in(formula)}
    return in_formulas | {stage.fields[at].name for at in np.unique(tested).tolist()}


def _used(stages: Sequence[Stage], needed: set[str]) -> list[Stage]:
    """The stages behind the ``needed`` names, to which it adds those that they read."""
    kept = []
    for stage in reversed(stages):
        if needed.intersection(names_made(stage)):
            needed |= names_read(stage)
            kept.append(stage)
    return kept[::-1]


def _outputs(fitted: FittedModel, plan: Plan) -> Sequence[Node]:
    model, kind = fitted.model, type(fitted.model)
    if structure := registry()[fitted.technique].structure:
        with blaming(fitted.title):
            return structure(model, plan)
    if isinstance(model, TreeModel) and kind.predict is TreeModel.predict:
        return plan.trees([model.tree], [model.tree.estimates])
    is_usual = kind.predict is CentresModel.predict
    if isinstance(model, CentresModel) and is_usual and type(model).points is CentresModel.points:
        return [_nearest_centre(model, plan)]
    raise WorkbenchError(
        f"{fitted.title} cannot be exported: it does not describe its model as trees, rules or "
        "formulas. Save the model, and score files with that."
    )


def _nearest_centre(model: CentresModel, plan: Plan) -> Field:
    named = [Column(own.name) for own in plan.fields]
    if model.limits is not None:
        for position, (low, high) in enumerate(model.limits.T.tolist()):
            for function, limit in (("max", low), ("min", high)):
                if np.isfinite(limit):
                    formula = call(function, field(named[position]), limit)
                    title = f"{plan.inputs[position].name} clipped"
                    named[position] = Column(plan.define(title, formula).name)
    pairs = zip(plan.inputs, model.scale.formulas(named), strict=True)
    point = [plan.define(f"{column.name} scaled", formula) for column, formula in pairs]
    closeness = []
    for centre in model.centres.tolist():
        gaps = [call("+", own, -middle) for own, middle in zip(point, centre, strict=True)]
        if model.limits is not None:
            gaps = [call("coalesce", gap, 0) for gap in gaps]
        squares = call("+", *(call("*", gap, gap) for gap in gaps))
        closeness.append(plan.define("closeness", call("negate", squares)))
    # Where the squares overflow, no centre is nearer than the first.
    return plan.define("cluster", call("coalesce", plan.first_largest(closeness, 0), 0))


def _choice(model: FittedModel, plan: Plan, probabilities: Sequence[Field]) -> Field:
    if model.rule:
        return _ruled(model.rule, plan, probabilities)
    if type(model.model).decide is not Model.decide and plan.preferences is None:
        raise WorkbenchError(
            f"{model.title} cannot be exported: it does not describe how it chooses a class."
        )
    return plan.first_largest(plan.preferences or probabilities)


def _ruled(rule: Rule, plan: Plan, probabilities: Sequence[Field]) -> Field:
    def rounded(value: Node) -> Node:
        return call("floor", call("+", call("*", value, 1e12), 0.5))

    if rule.costs is not None:
        costs = rule.costs / (np.abs(rule.costs).max() or 1)
        expected = (weighted_sum(own, probabilities) for own in costs.T)
        return plan.first_largest((call("negate", rounded(own)) for own in expected), 0)
    other: Node = number(1 - rule.positive if len(probabilities) == 2 else 0)
    if len(probabilities) > 2:
        others = [rounded(own) for own in probabilities]
        others[rule.positive] = number(-1)
        other = plan.first_largest(others, 0)
    is_called = call(">=", probabilities[rule.positive], rule.threshold)
    return plan.define("choice", call("if", is_called, rule.positive, other))
