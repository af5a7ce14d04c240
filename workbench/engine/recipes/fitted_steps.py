"""What a recipe has learnt, in the form that travels with a model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.columns import Column, Role
from workbench.data.dataset import Dataset
from workbench.data.examples import Encoded, Examples, decode, encode, with_new_labels
from workbench.data.records import Record
from workbench.data.soundness import require
from workbench.engine.plugins.blame import blaming
from workbench.errors import WorkbenchError
from workbench.learning.preparation import Step


class FittedStep(Record):
    """``writes`` maps each column that ``step`` makes to those that it is made from.

    A step on rows has no ``step`` and writes nothing, so it leaves new rows as they are.
    It is applied to a test file only if it ``chooses_test_rows``.
    """

    id: str
    title: str
    description: str
    reads: tuple[Column, ...]
    step: Step | None
    writes: dict[str, list[str]]
    chooses_test_rows: bool = True

    def verify(self) -> None:
        sources = {name for own in self.writes.values() for name in own}
        require(sources <= {column.name for column in self.reads}, "it uses a column that it lacks")
        require(all(column.kind != "text" for column in self.reads), "it reads free text")

    def columns_for(self, table: Dataset) -> dict[str, Any]:
        """The columns that the step makes of a table. One that it lacks counts as missing."""
        if self.step is None:
            return {}
        reads = list(self.reads)
        used = {name for sources in self.writes.values() for name in sources} & table.roles.keys()
        present = [at for at, column in enumerate(reads) if column.name in used]
        if self.step.takes_new_labels:
            for at in present:
                reads[at] = with_new_labels(reads[at], table.frame[reads[at].name])
        cells = encode(table.frame, [reads[at] for at in present], table.conventions).by_column
        if len(present) < len(reads):
            cells, known = np.full((len(reads), len(table)), np.nan), cells
            cells[present] = known
        made = transformed(self.title, self.step, Examples.unlabelled(cells, reads))
        if len(made.inputs) != len(self.writes):
            raise WorkbenchError(f"{self.title} made other columns than it did in training.")
        with blaming(self.title):
            return dict(zip(self.writes, decoded(made), strict=True))

    def added_to(self, table: Dataset) -> Dataset:
        """A table of new rows, whose roles do not matter, with the step's columns."""
        made = self.columns_for(table)
        others = table.frame.drop(columns=[name for name in made if name in table.roles])
        frame = pd.concat([others, pd.DataFrame(made, copy=False)], axis=1) if made else others
        roles: dict[str, Role] = dict.fromkeys(made, "input")
        return replace(table, frame=frame, roles=roles | table.roles)


def transformed(title: str, step: Step, data: Examples) -> Examples:
    with blaming(title):
        made = step.transform(data)
    if not isinstance(made, Examples) or made.by_column.shape != (len(made.inputs), len(data)):
        raise WorkbenchError(f"{title} did not return Examples with a cell for every row.")
    return made


def decoded(data: Examples) -> list[Any]:
    return [decode(*pair) for pair in zip(data.by_column, data.inputs, strict=True)]


def needed_for(
    columns: Iterable[Column], steps: Sequence[FittedStep]
) -> tuple[list[Column], list[FittedStep]]:
    """The columns of the file, and the steps, from which ``columns`` come."""
    needed = {column.name: column for column in columns}
    used: list[FittedStep] = []
    for step in reversed(steps):
        if made := [name for name in step.writes if needed.pop(name, None)]:
            sources = {source for name in made for source in step.writes[name]}
            needed |= {column.name: column for column in step.reads if column.name in sources}
            used.insert(0, step)
    return list(needed.values()), used


def encode_through(
    steps: Sequence[FittedStep], table: Dataset, inputs: Sequence[Column]
) -> Encoded:
    """A model's inputs from new rows, with counts of the cells that could not be used."""
    sources, steps = needed_for(inputs, steps)
    if not steps:
        return encode(table.frame, inputs, table.conventions)
    as_read = encode(table.frame, sources, table.conventions)
    for step in steps:
        table = step.added_to(table)
    made = encode(table.frame, inputs, table.conventions)
    # A step can give a new label a meaning, so those are counted where they end up too.
    relabelled = {c.name for s in steps if s.step and s.step.takes_new_labels for c in s.reads}
    unseen = {name: count for name, count in as_read.unseen.items() if name not in relabelled}
    return replace(made, unseen=unseen | made.unseen, infinite=as_read.infinite | made.infinite)
