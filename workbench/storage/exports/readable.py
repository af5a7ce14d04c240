"""A model's trees and rules as its own tabs show them, with the classes that it predicts."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn, TypeVar

from workbench.api.technique import Request
from workbench.api.views import RulesView, Slider, TreeView, View
from workbench.data.columns import Column
from workbench.engine.models.fitted import FittedModel
from workbench.engine.models.real_counts import with_real_counts
from workbench.engine.plugins.blame import blaming
from workbench.engine.plugins.current import registry
from workbench.errors import WorkbenchError
from workbench.learning.conditions import Condition
from workbench.learning.rules import RuleSet
from workbench.learning.trees.structure import Tree
from workbench.storage.exports.conclusions import conclusions_of
from workbench.storage.exports.program import program_of
from workbench.storage.exports.remarks import (
    decision_text,
    program_notes,
    recipe_notes,
    rule_notes,
    tree_notes,
)

MOST_NODES = 500_000

_Shown = TypeVar("_Shown", bound=View)
_Part = TypeVar("_Part")


class _RowsWanted(Exception):
    pass


class _NoRows:
    """A model does not keep its training rows, so a view that reads them is passed over."""

    def __getattr__(self, name: str) -> NoReturn:
        raise _RowsWanted

    def __len__(self) -> int:
        raise _RowsWanted


@dataclass(frozen=True)
class Readable:
    """A model has ``trees`` or else ``rule_sets``, or neither."""

    trees: list[TreeView]
    rule_sets: list[RulesView]
    notes: list[str]


def readable(model: FittedModel) -> Readable:
    trees = _trees(model)
    rule_sets = [] if trees else _rule_sets(model)
    if not trees and not rule_sets:
        return Readable([], [], [])
    trees = [with_real_counts(own, model.real_counts) for own in trees]
    rule_sets = [with_real_counts(own, model.real_counts) for own in rule_sets]
    try:
        program = program_of(model)
    except WorkbenchError:
        program = None
    settled = conclusions_of(program) if program else None
    choices = settled.choices if settled else None
    sizes = [len(view.tree) for view in trees] + [len(view.rules) for view in rule_sets]
    is_decided = choices is not None and sizes == [len(choices)]
    if choices is not None and is_decided:
        trees = [replace(own, tree=replace(own.tree, verdicts=choices)) for own in trees]
        rule_sets = [replace(own, rules=replace(own.rules, outcomes=choices)) for own in rule_sets]
    notes = tree_notes(trees) if trees else rule_notes(rule_sets)
    notes += recipe_notes(model) + (program_notes(program) if program else [])
    if model.rule is not None:
        caution = (
            "The classes shown follow it." if is_decided else "It overrides the classes shown."
        )
        notes.append(f"Decision rule: {decision_text(model)}. {caution}")
    return Readable(trees, rule_sets, notes)


def _trees(model: FittedModel) -> list[TreeView]:
    views, n_nodes = [], 0
    for view in _views(model, TreeView):
        views.append(view)
        n_nodes += len(view.tree)
        if n_nodes > MOST_NODES:
            raise WorkbenchError(
                f"This model has over {MOST_NODES:,} nodes, which is more than can be listed or "
                "drawn. Fit fewer or smaller trees."
            )
    return views or [TreeView(tree) for tree in held(model.model, Tree)]


def _rule_sets(model: FittedModel) -> list[RulesView]:
    return [*_views(model, RulesView)] or [RulesView(own) for own in held(model.model, RuleSet)]


def held(value: object, kind: type[_Part]) -> list[_Part]:
    """The parts of a kind among a model's own fields, alone or in lists."""
    fields = (getattr(value, name) for name in getattr(value, "__dataclass_fields__", ()))
    parts = (part for own in fields for part in (own if isinstance(own, list | tuple) else [own]))
    return [part for part in parts if isinstance(part, kind)]


def _views(model: FittedModel, kind: type[_Shown]) -> Iterator[_Shown]:
    """The first tab of that kind, at each position of its slider if it has one."""
    for renderer in registry()[model.technique].renderers:
        first = None
        with blaming(f"The {renderer.title} view"):
            with suppress(_RowsWanted):
                if renderer.applies(model.model) and not (renderer.slow or renderer.follows_row):
                    first = renderer.render(model.model, _NoRows(), Request())
            if not isinstance(first, kind):
                continue
            slider = next((own for own in first.controls if isinstance(own, Slider)), None)
            if slider is None:
                yield first
                return
            for number in range(slider.low, slider.high + 1):
                request = Request(options={slider.name: number})
                if isinstance(view := renderer.render(model.model, _NoRows(), request), kind):
                    yield view
            return


def in_full(condition: Condition, column: Column) -> str:
    """A condition with every one of its labels, where the window would cut the list short."""
    if len(condition.codes) < 2:
        return condition.describe(column)
    labels = ", ".join(_set_apart(column.format(code)) for code in condition.codes)
    test = f"{column.name} {'not in' if condition.negated else 'in'} {{{labels}}}"
    return test + " or missing" * condition.or_missing


def _set_apart(label: str) -> str:
    return f"“{label}”" if "," in label else label
