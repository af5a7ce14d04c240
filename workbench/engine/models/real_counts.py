"""Showing the trees and rules of a balanced model with the real rows that they hold."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from workbench.api.model import Model
from workbench.api.views import RulesView, StackView, TreeView, View
from workbench.data.arrays import Floats
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.learning.rules import RuleSet
from workbench.learning.trees.structure import Tree

Shown = TypeVar("Shown", bound=View)

_REAL = "Counts are of the real rows; each class was chosen with the classes balanced."
_BALANCED = "Counts are of the balanced rows."


def real_counts(model: Model, rows: Examples) -> dict[str, Floats]:
    """The class counts among ``rows`` in each tree and rule set, by a digest of its own counts."""
    from workbench.learning.trees.growing import recounted  # loads Numba

    found = {}
    for part in _parts(model):
        if [own.name for own in part.inputs] == [own.name for own in rows.inputs]:
            found[_key(part)] = (
                recounted(part, rows).totals if isinstance(part, Tree) else _covered(part, rows)
            )
    return found


def with_real_counts(view: Shown, counts: Mapping[str, Floats] | None) -> Shown:
    """``counts`` is None for a model that was not balanced."""
    if counts is None or not isinstance(view, TreeView | RulesView | StackView):
        return view
    if isinstance(view, StackView):
        return replace(view, views=[with_real_counts(own, counts) for own in view.views])
    part = view.tree if isinstance(view, TreeView) else view.tree or view.rules
    totals = counts.get(_key(part))
    if totals is None or totals.shape != part.totals.shape:
        return replace(view, caption=f"{view.caption} {_BALANCED}".strip())
    caption = f"{view.caption} {_REAL}".strip()
    if isinstance(view, TreeView):
        tree = replace(view.tree, totals=totals, verdicts=view.tree.outcomes)
        return replace(view, tree=tree, caption=caption)
    totals = totals if view.tree is None else totals[view.leaves]
    return replace(view, rules=replace(view.rules, totals=totals), caption=caption)


def _parts(value: object) -> Iterator[Tree | RuleSet]:
    if isinstance(value, Tree | RuleSet):
        yield value
    elif isinstance(value, Record | list | tuple):
        for part in value.stored_fields().values() if isinstance(value, Record) else value:
            yield from _parts(part)


def _key(part: Tree | RuleSet) -> str:
    return hashlib.sha256(np.ascontiguousarray(part.totals).data).hexdigest()[:16]


def _covered(rules: RuleSet, rows: Examples) -> Floats:
    deciding, totals = rules.deciding(rows), np.zeros(rules.totals.shape)
    for rule in range(len(rules)):
        is_own = rules.reading in ("ordered", "nearest") or not rules.conditions_of(rule)
        covered = deciding == rule if is_own else rules.covers(rule, rows)
        totals[rule] = np.bincount(rows.y[covered], rows.weights[covered], rows.n_classes)
    return totals
