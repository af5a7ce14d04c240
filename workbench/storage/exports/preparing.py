"""The recipe and the host's own steps, as the first stages of a plan."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from workbench.api.structures import Plan
from workbench.data.cells.missing import markers_unknown_to
from workbench.data.cells.numbers import read_numbers
from workbench.data.cells.spelling import FIRST_SPELLINGS
from workbench.data.columns import Column
from workbench.data.examples import Examples
from workbench.data.loading import GIVEN_MARKERS
from workbench.data.readers.table import UTC_TIMES
from workbench.engine.models.fitted import FittedModel
from workbench.engine.plugins.blame import blaming
from workbench.engine.recipes.fitted_steps import needed_for
from workbench.errors import WorkbenchError
from workbench.learning.formulas.building import call, cell, field
from workbench.learning.formulas.dates import read_date, read_local_date
from workbench.learning.formulas.tree import Call, Constant, Field, Node, names_in
from workbench.learning.preparation import Step


def prepare(plan: Plan, model: FittedModel) -> set[str]:
    """Give the plan the technique's inputs. Returns the sources that keep unseen labels."""
    sources, recipe = needed_for(model.inputs, model.recipe)
    table = _Table(plan, sources)
    made: set[str] = set()
    for own in recipe:
        if own.step and own.step.takes_new_labels:
            table.open({name for names in own.writes.values() for name in names} - made)
        made |= own.writes.keys()
    open_sources = {c.name for c in sources if c.is_nominal and table.labels[c.name] is None}
    for column in sources:
        if column.name in open_sources and FIRST_SPELLINGS not in model.reading:
            unknown = markers_unknown_to(column.labels)
            table.leave_out(column.name, [Constant(marker, "text") for marker in unknown])
    if markers := json.loads(model.reading.get(GIVEN_MARKERS, "[]")):
        for column in sources:
            if not column.is_nominal or column.name in open_sources:
                table.leave_out(column.name, _as_cells(markers, column, model.reading))
    for own in recipe:
        assert own.step
        table.apply(own.title, own.step, own.reads, list(own.writes))
    inputs, fields = model.inputs, [table.read(column) for column in model.inputs]
    for step in model.steps:
        outputs = step.transform(Examples.unlabelled(np.zeros((len(inputs), 0)), inputs)).inputs
        # Positions stand for the names here, which an indicator may share with another column.
        numbered = [replace(column, name=str(at)) for at, column in enumerate(inputs)]
        known = {str(at): own for at, own in enumerate(fields)}
        pairs = zip(outputs, _formulas("The preparation", step, numbered), strict=True)
        fields = [plan.define(column.name, _renamed(formula, known)) for column, formula in pairs]
        inputs = outputs
    plan.inputs, plan.fields = inputs, fields
    return open_sources


class _Table:
    """The field behind each column as the recipe goes on, and the labels that each field can
    hold; None where that may be any."""

    def __init__(self, plan: Plan, sources: Sequence[Column]) -> None:
        self._plan = plan
        self._fields = {column.name: field(column) for column in sources}
        self.labels: dict[str, set[str] | None] = {c.name: set(c.labels) for c in sources}

    def open(self, names: set[str]) -> None:
        self.labels |= dict.fromkeys(names & self._fields.keys())

    def leave_out(self, name: str, cells: Sequence[Constant]) -> None:
        """Make these values of a column missing."""
        if cells:
            own = self._fields[name]
            kept = self._plan.define(name, call("if", call("not", call("in", own, *cells)), own))
            self._fields[name], self.labels[kept.name] = kept, self.labels[name]

    def read(self, column: Column, takes_new_labels: bool = False) -> Field:
        own = self._fields[column.name]
        if own.type != field(column).type:
            raise WorkbenchError(
                f"The model cannot be exported: “{column.name}” changes its kind within the recipe."
            )
        possible = self.labels[own.name]
        if not column.is_nominal or takes_new_labels:
            return own
        if possible is not None and possible <= set(column.labels):
            return own
        is_known = call("in", own, *column.labels) if column.values else Constant(0, "condition")
        known = self._plan.define(f"{column.name} known", call("if", is_known, own), column)
        self.labels[known.name] = set(column.labels)
        return known

    def apply(self, title: str, step: Step, reads: Sequence[Column], writes: list[str]) -> None:
        fields = {
            column.name: self.read(column, step.takes_new_labels)
            for column in reads
            if column.name in self._fields
        }
        made = {}
        for name, formula in zip(writes, _formulas(title, step, reads), strict=True):
            if fields.keys() >= set(names_in(formula)):  # else the model has no use for it
                made[name] = self._define(name, _renamed(formula, fields))
        self._fields |= made

    def _define(self, name: str, formula: Node) -> Field:
        own = self._plan.define(name, formula)
        possible = self._possible(formula) if formula.type == "text" else set()
        if own is not formula and (possible is None or "" in possible):
            own = self._plan.define(name, call("if", call("!=", own, ""), own))
        self.labels[own.name] = possible
        return own

    def _possible(self, node: Node) -> set[str] | None:
        if not isinstance(node, Call):
            return self.labels[node.name] if isinstance(node, Field) else {str(node.value)}
        if node.function not in ("if", "coalesce"):
            return None
        parts = [self._possible(own) for own in node.arguments if own.type == "text"]
        return None if None in parts else {label for part in parts for label in part or ()}


def _as_cells(markers: list[str], column: Column, reading: Mapping[str, str]) -> list[Constant]:
    """What the user's markers of missing values, such as -99, are in a column of this kind."""
    if column.is_nominal:
        return [Constant(marker, "text") for marker in markers]
    values = read_numbers(pa.array(markers)).by_convention[reading.get("decimal", ".")].tolist()
    if column.kind == "date":
        read = read_date if UTC_TIMES in reading else read_local_date
        values = [read(marker) for marker in markers if "-" in marker]
    return [cell(column, value) for value in values if value is not None and np.isfinite(value)]


def _formulas(title: str, step: Step, inputs: Sequence[Column]) -> list[Node]:
    with blaming(title):
        formulas = step.formulas(inputs)
    if formulas is None:
        raise WorkbenchError(
            f"The model cannot be exported: the step “{title}” does not give its formulas."
        )
    return formulas


def _renamed(node: Node, fields: Mapping[str, Field]) -> Node:
    if isinstance(node, Call):
        return replace(node, arguments=tuple(_renamed(own, fields) for own in node.arguments))
    return fields[node.name] if isinstance(node, Field) else node
