"""A table part of the way through a recipe."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.columns import Kind, Role
from workbench.data.dataset import Dataset
from workbench.data.examples import Dependence, Examples
from workbench.data.records import Record
from workbench.engine.recipes.fitted_steps import FittedStep
from workbench.errors import WorkbenchError


class StepSpec(Record):
    """A step as the user set it up. ``roles`` and ``kinds`` are for the columns that it makes."""

    id: str
    params: dict[str, Any] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)


class TrainingRows(Record):
    """The rows to learn from, as positions in the table as it was read. They may repeat.
    Without ``weights`` or ``counts``, they keep their own."""

    rows: Ints
    weights: Floats | None = None
    counts: Floats | None = None

    def of(self, data: Examples) -> Examples:
        """Those of the rows that ``data`` still holds."""
        at = np.minimum(np.searchsorted(data.rows, self.rows), len(data) - 1)
        is_held = data.rows[at] == self.rows
        if not is_held.any():
            raise WorkbenchError("The steps leave no row to learn from.")
        own, rows = self._where(is_held), data.take(at[is_held])
        return replace(
            rows,
            weights=rows.weights if own.weights is None else own.weights,
            counts=rows.counts if own.counts is None else own.counts,
        )

    @classmethod
    def like(cls, data: Examples) -> "TrainingRows":
        return cls(data.rows, data.weights, data.counts)

    def among(self, rows: Ints) -> "TrainingRows":
        return self._where(np.isin(self.rows, rows))

    def _where(self, is_kept: Bools) -> "TrainingRows":
        weights, counts = (None if o is None else o[is_kept] for o in (self.weights, self.counts))
        return TrainingRows(self.rows[is_kept], weights, counts)


@dataclass(frozen=True)
class Prepared:
    """A table after some steps, with every row that is tested.

    ``training`` is set once a step has chosen others to learn from, and ``passed`` once a filter
    has done so. ``origins`` maps each computed column to the file's columns behind it.
    """

    table: Dataset
    steps: tuple[FittedStep, ...] = ()
    training: TrainingRows | None = None
    origins: dict[str, frozenset[str]] = field(default_factory=dict)
    passed: Ints | None = None
    find_dependence: Callable[[], Dependence] | None = None

    @property
    def filtered(self) -> Dataset:
        """The table to look at or to save, which has only the rows that every filter keeps."""
        if self.passed is None:
            return self.table
        return self.table.take(np.flatnonzero(np.isin(self.table.rows, self.passed)))

    @property
    def notes(self) -> list[str]:
        return [step.description for step in self.steps if step.description]

    def for_training(self, data: Examples) -> Examples:
        return self.with_dependence(data if self.training is None else self.training.of(data))

    def with_dependence(self, data: Examples) -> Examples:
        return replace(data, find_dependence=self.find_dependence or Dependence)

    def learning_from(self, rows: Examples) -> "Prepared":
        """With only these to learn from, less any that a filter has left out."""
        training = TrainingRows.like(rows)
        return replace(
            self, training=training if self.passed is None else training.among(self.passed)
        )

    def origins_of(self, name: str | None) -> frozenset[str]:
        return frozenset() if name is None else self.origins.get(name, frozenset([name]))

    def with_rows(self, step: FittedStep, positions: Ints) -> "Prepared":
        table = self.table.take(positions).without_labels_lost_from(self.table)
        training = self.training and self.training.among(table.rows)
        return replace(self, table=table, steps=(*self.steps, step), training=training)

    def with_training_filter(self, step: FittedStep, positions: Ints) -> "Prepared":
        rows = self.table.rows[positions]
        passed = rows if self.passed is None else np.intersect1d(self.passed, rows)
        training = TrainingRows(passed) if self.training is None else self.training.among(passed)
        return replace(self, steps=(*self.steps, step), training=training, passed=passed)

    def with_counts(self, counts: Floats) -> "Prepared":
        """A table of counts, with fewer cases in its rows."""
        if not (names := self.table.names_with("weight")):
            return replace(self, table=replace(self.table, file_weights=counts))
        table = replace(self.table, frame=self.table.frame.assign(**{names[0]: counts}))
        return replace(
            self, table=table, origins=self.origins | {names[0]: self.origins_of(names[0])}
        )

    def with_columns(self, step: FittedStep, made: Mapping[str, Any], replaces: bool) -> "Prepared":
        """A new column is an input, unless it is made from the target."""
        table, of_target = self.table, self.origins_of(self.table.target)
        united = cache(lambda sources: frozenset().union(*map(self.origins_of, sources)))
        origins = {name: united(tuple(sources)) for name, sources in step.writes.items()}
        gone = {column.name for column in step.reads if replaces} - set(made)
        for role in ("target", "weight"):
            if lost := gone.intersection(table.names_with(role)):
                raise WorkbenchError(f"It would remove the {role}, “{lost.pop()}”.")
        places: dict[str | None, list[str]] = {}
        for name, sources in step.writes.items():
            if name not in table.roles:
                places.setdefault(sources[0] if sources else None, []).append(name)
        names = [new for old in [*table.roles, None] for new in [old, *places.get(old, [])]]
        roles: dict[str, Role] = {
            name: table.roles.get(name, "input") for name in names if name and name not in gone
        }
        for name, own in origins.items():
            if roles[name] == "input" and own & of_target:
                roles[name] = "ignored"
        frame = pd.DataFrame(
            {name: made[name] if name in made else table.frame[name] for name in roles}, copy=False
        )
        notes = tuple(n for n in table.notes if n.column not in gone and n.column not in made)
        table = replace(table, frame=frame, roles=roles, notes=notes)
        for name in made:
            table.check_role(name, roles[name])
        return replace(self, table=table, steps=(*self.steps, step), origins=self.origins | origins)

    def with_roles(self, roles: Mapping[str, Role]) -> "Prepared":
        """A computed target sets aside whatever it was computed from."""
        table = self.table
        for name, role in sorted(roles.items(), key=lambda pair: pair[1] != "target"):
            if name not in table.roles:
                continue
            table = table.with_role(name, role)
            if role == "target":
                related = [
                    other
                    for other in table.names_with("input")
                    if self.origins_of(other) & self.origins_of(name)
                ]
                table = replace(table, roles=table.roles | dict.fromkeys(related, "ignored"))
        if (target := table.target) is not None and self.origins_of(target) == {target}:
            for name in table.names_with("input"):
                if target in self.origins_of(name):
                    raise WorkbenchError(
                        f"“{name}” is computed from the target, so it cannot be an input."
                    )
        return replace(self, table=table)
