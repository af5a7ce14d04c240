"""Editing a tree by hand."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np

from workbench.api.context import Context
from workbench.api.model import Model, TreeModel
from workbench.api.technique import ChosenSplit, Technique
from workbench.data.columns import format_number, label_of
from workbench.data.examples import Examples
from workbench.data.options import validated
from workbench.data.records import Record
from workbench.engine.models.fitted import FittedModel
from workbench.engine.plugins.blame import blaming
from workbench.errors import WorkbenchError, suggest
from workbench.learning.trees.structure import EditKind, Tree

KINDS: tuple[EditKind, ...] = get_args(EditKind)


class TreeEdit(Record):
    """``node`` is a number in the tree as the edits before this one left it."""

    kind: EditKind
    node: int = 0
    column: str | None = None
    threshold: float | None = None


def edit(
    kind: str, /, *, node: int | str = 0, column: object = None, threshold: Any = None
) -> TreeEdit:
    """A change to a tree, for ``edits``. Nodes count level by level from the root, 0.

    "prune" makes the node a leaf. "split" gives it the best split on a ``column``, or one at a
    ``threshold``, with leaves below. "grow" lets the technique carry on from the leaves under it.
    """
    if kind not in KINDS:
        raise WorkbenchError(f"An edit is “prune”, “split” or “grow”, not “{kind}”.")
    if not label_of(node).strip().isdecimal():
        raise WorkbenchError(f"A node is a whole number of 0 or more, not “{node}”.")
    if kind == "split" and column is None:
        raise WorkbenchError("Name the column to split on.")
    if kind != "split" and (column is not None or threshold is not None):
        raise WorkbenchError(f"Only “split” takes a column or a threshold, not “{kind}”.")
    name = None if column is None else label_of(column)
    return TreeEdit(kind, int(label_of(node)), name, _number(threshold))


def _number(threshold: Any) -> float | None:
    if threshold is None:
        return None
    try:
        value = float(threshold)
    except (TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise WorkbenchError(f"A threshold is a number, not “{threshold}”.")
    return value


def edit_kinds(technique: Technique, model: Model) -> list[EditKind]:
    """A model that predicts in its own way must also say how it takes a new branch."""
    if not isinstance(model, TreeModel):
        return []
    is_plain = type(model).predict is TreeModel.predict and model.tree.verdicts is None
    if not is_plain and technique.graft is None:
        return []
    return list(KINDS) if technique.regrow else ["prune"]


@dataclass
class EditHistory:
    """The model as fitted and after each edit, so that another edit, or an undo, fits nothing."""

    edits: list[TreeEdit] = field(default_factory=list)
    models: list[FittedModel] = field(default_factory=list)

    def replay(
        self,
        technique: Technique,
        fit: Callable[[], FittedModel],
        data: Examples,
        edits: Sequence[TreeEdit],
        new_context: Callable[[], Context],
    ) -> FittedModel:
        """The model that ``fit`` makes of ``data``, after each of the edits."""
        if not all(isinstance(own, TreeEdit) for own in edits):
            raise WorkbenchError("Each of the edits is made with workbench.edit.")
        if not self.models:
            self.models.append(_ready(technique, fit(), data))
        for done, own in enumerate(edits):
            if done < len(self.edits) and vars(self.edits[done]) == vars(own):
                continue
            del self.edits[done:], self.models[done + 1 :]
            fitted = self.models[-1]
            # Each edit has a fresh random stream, so it does not matter which were remembered.
            model = _Editor(
                technique, fitted, fitted.prepared_for_training(data), new_context()
            ).apply(own)
            self.edits.append(own)
            self.models.append(replace(fitted, model=model))
        return self.models[len(edits)]


def _ready(technique: Technique, fitted: FittedModel, data: Examples) -> FittedModel:
    from workbench.learning.trees.growing import recounted

    model = fitted.model
    if not edit_kinds(technique, model):
        raise WorkbenchError(
            f"{technique.title} cannot be edited by hand: its model is not one plain tree."
        )
    assert isinstance(model, TreeModel)
    if technique.regrow is None or np.isclose(model.tree.weight[0], data.weights.sum()):
        return fitted
    # It was grown on a window or a growing set, but new branches will count every row.
    return replace(
        fitted, model=replace(model, tree=recounted(model.tree, fitted.prepared_for_training(data)))
    )


@dataclass(frozen=True)
class _Editor:
    technique: Technique
    fitted: FittedModel
    data: Examples
    context: Context

    def apply(self, own: TreeEdit) -> TreeModel:
        model, node = self.fitted.model, own.node
        assert isinstance(model, TreeModel)
        tree = model.tree
        if not 0 <= node < len(tree):
            raise WorkbenchError(f"There is no node {node}: the last is {len(tree) - 1:,}.")
        if own.kind not in edit_kinds(self.technique, model):
            raise WorkbenchError(f"A tree of {self.technique.title} can only be pruned.")
        if reason := why_not(own.kind, tree, node):
            raise WorkbenchError(f"Cannot {own.kind} node {node}. {reason}")
        with blaming(self.technique.title):
            if own.kind == "grow":
                return self._grown(model, node)
            if own.kind == "prune":
                branch = TreeModel(tree.leaf(node))
            else:
                branch = self._branch(model, node, self._split(tree, own), self.context)
            return self._grafted(model, node, branch, own.kind)

    def _grown(self, model: TreeModel, node: int) -> TreeModel:
        # From the last leaf back, because a graft changes only the numbers after its own.
        grown, leaves = model, _mixed_leaves(model.tree, node)[::-1]
        for done, leaf in enumerate(leaves):
            context = self.context.part(done / len(leaves), (done + 1) / len(leaves))
            if len((branch := self._branch(model, leaf, None, context)).tree) > 1:
                grown = self._grafted(grown, leaf, branch, "grow")
        if grown is model:
            raise WorkbenchError(
                f"{self.technique.title} finds no further split worth keeping under node {node}. "
                "You can still choose one yourself."
            )
        return grown

    def _grafted(self, model: TreeModel, node: int, branch: TreeModel, kind: EditKind) -> TreeModel:
        if self.technique.graft is None:
            model = replace(model, tree=model.tree.grafted(node, branch.tree)[0])
        else:
            model = self.technique.graft(model, node, branch)
        return replace(model, tree=replace(model.tree, edits=model.tree.edits | {node: kind}))

    def _branch(
        self, model: TreeModel, node: int, split: ChosenSplit | None, context: Context
    ) -> TreeModel:
        assert self.technique.regrow is not None
        params = validated(self.technique.params, self.fitted.params, "parameter")
        return self.technique.regrow(model, self.data, node, split, params, context)

    def _split(self, tree: Tree, own: TreeEdit) -> ChosenSplit:
        from workbench.learning.trees.routing import rows_at

        names, name = [column.name for column in tree.inputs], str(own.column)
        if name not in names:
            raise WorkbenchError(f"The tree has no input “{name}”. {suggest(name, names)}")
        position, threshold = names.index(name), own.threshold
        if threshold is None:
            return ChosenSplit(position)
        if tree.inputs[position].kind != "numeric":
            raise WorkbenchError(
                f"{self.technique.title} does not treat “{name}” as a number, so it takes no "
                "threshold."
            )
        cells = self.data.by_column[position, rows_at(tree, self.data, own.node)[0]]
        cells = cells[~np.isnan(cells)]
        is_low = cells < threshold if tree.strict else cells <= threshold
        if is_low.all() or not is_low.any():
            raise WorkbenchError(
                f"A threshold of {format_number(threshold)} on “{name}” does not divide the rows "
                f"of node {own.node}."
            )
        return ChosenSplit(position, threshold)


def why_not(kind: EditKind, tree: Tree, node: int) -> str:
    """What in the tree itself rules out an edit; empty if nothing does."""
    if kind == "prune":
        return "It is a leaf already." if tree.is_leaf[node] else ""
    if tree.weight[node] == 0:
        return "No training rows reach it."
    if tree.error[node] <= 0:
        return "Its rows all have the same target."
    if kind == "grow" and not _mixed_leaves(tree, node):
        return "In each leaf under it, the rows all have the same target."
    return ""


def _mixed_leaves(tree: Tree, node: int) -> list[int]:
    below = tree.subtree(node)
    return list(below[tree.is_leaf[below] & (tree.error[below] > 0)].tolist())
