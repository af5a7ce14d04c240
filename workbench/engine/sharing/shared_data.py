"""A data set in memory-mapped files, which the window and its workers all read without a copy."""

import uuid
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.api.views import View
from workbench.data.arrays import Ints
from workbench.data.basket_layouts import Layout, is_for_association, suggest_layout
from workbench.data.columns import Column, Note, Role, format_moment, format_number
from workbench.data.dataset import Dataset
from workbench.data.profile import Profile, profile_columns
from workbench.data.records import Record, pack
from workbench.data.weights import Weighting
from workbench.engine.recipes.prepared import StepSpec
from workbench.engine.sharing.held_files import content_of
from workbench.engine.sharing.origin import Origin


class ShownStep(Record):
    """A step with what it did to all the rows. ``columns`` are those before it, and it
    ``decides`` the roles of some."""

    spec: StepSpec
    title: str
    description: str
    columns: dict[str, Column]
    decides: list[str]
    view: View | None


class SharedData(Record):
    """Everything about a data set except its cells, which are in ``files``.

    A later file overrides the columns that it holds, so a change writes only what changed.
    After ``steps``, ``source`` is the table as it was read, and every row keeps its position.
    """

    files: tuple[str, ...]
    weights_file: str
    name: str
    n_rows: int
    columns: dict[str, Column]
    roles: dict[str, Role]
    notes: tuple[Note, ...]
    reading: dict[str, str]
    target_is_suggested: bool
    chosen_kinds: list[str]
    suggested_positive: str | None
    suggested_layout: Layout
    profiles: dict[str, Profile]
    is_baskets: bool
    origin: Origin | None = None
    kept_file: str = ""
    source: "SharedData | None" = None
    steps: tuple[ShownStep, ...] = ()
    weighting: Weighting | None = None

    @classmethod
    def of(
        cls,
        data: Dataset,
        folder: Path,
        earlier: "SharedData | None" = None,
        rewritten: Collection[str] = (),
    ) -> "SharedData":
        """Share ``data``, which may be a change to an ``earlier`` one."""
        columns, n_rows = cls.columns_of(data), earlier.n_rows if earlier else len(data)
        files, weights_file = (earlier.files, earlier.weights_file) if earlier else ((), "")
        known = {name: vars(column) for name, column in earlier.columns.items()} if earlier else {}
        changed = [n for n, own in columns.items() if n in rewritten or vars(own) != known.get(n)]
        if changed:
            files = (*files, write_cells({n: _to_arrow(data, n, n_rows) for n in changed}, folder))
        if not earlier and data.file_weights is not None:
            weights_file = write_cells({"weight": pa.array(data.file_weights)}, folder)
        layout = earlier.suggested_layout if earlier else suggest_layout(data)
        return cls(
            files,
            weights_file,
            data.name,
            n_rows,
            columns,
            data.roles,
            data.notes,
            data.reading,
            data.target_is_suggested,
            sorted(data.chosen_kinds),
            data.suggested_positive(),
            layout,
            profile_columns(data),
            is_for_association(data, layout),
            earlier.origin if earlier else None,
            write_cells({"row": pa.array(data.rows)}, folder) if len(data) < n_rows else "",
            weighting=data.weighting,
        )

    @staticmethod
    def columns_of(data: Dataset) -> dict[str, Column]:
        return {
            name: Column(name, "text") if kind == "text" else data.column(name)
            for name, kind in data.kinds.items()
        }

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_cells"}

    @property
    def target(self) -> Column | None:
        return next((self.columns[n] for n, role in self.roles.items() if role == "target"), None)

    @property
    def rows(self) -> Ints:
        """The positions of the rows that no step has left out."""
        return (
            read_cells(self.kept_file)["row"].to_numpy()
            if self.kept_file
            else np.arange(self.n_rows)
        )

    @property
    def n_kept(self) -> int:
        return len(self.rows) if self.kept_file else self.n_rows

    @property
    def as_read(self) -> "SharedData":
        return self.source or self

    @property
    def recipe(self) -> tuple[StepSpec, ...]:
        return tuple(step.spec for step in self.steps)

    def same_as(self, other: "SharedData") -> bool:
        first, second = (
            (own.as_read.files, own.as_read.roles, own.weighting, pack(own.recipe).text)
            for own in (self, other)
        )
        return first == second

    def text(self, name: str, row: int) -> str | None:
        """A cell as it is shown; None if it is missing."""
        value, column = self._cells[name][row].as_py(), self.columns[name]
        if value is None or value != value:
            return None
        if column.kind == "nominal":
            return column.format(value) if value >= 0 else None
        if column.kind == "date":
            return format_moment(value)
        return format_number(value, 15) if column.kind == "numeric" else str(value)

    def release(self) -> None:
        """Unmap the files, until a cell is next read."""
        for own in (self, self.as_read):
            vars(own).pop("_cells", None)

    def open(self) -> Dataset:
        cells = {name: from_arrow(self._cells[name], c) for name, c in self.columns.items()}
        weights = read_cells(self.weights_file)["weight"].to_numpy() if self.weights_file else None
        described = (self.roles, self.name, self.notes, self.reading, weights)
        chosen = frozenset(self.chosen_kinds)
        data = Dataset(
            pd.DataFrame(cells, copy=False), *described, self.target_is_suggested, chosen
        )
        return data.take(self.rows) if self.kept_file else data

    @cached_property
    def _cells(self) -> dict[str, pa.ChunkedArray]:
        return {name: cells for file in self.files for name, cells in read_cells(file).items()}


def _to_arrow(data: Dataset, name: str, n_rows: int) -> pa.Array:
    cells = data.frame[name]
    if len(cells) < n_rows:
        cells = cells.set_axis(pd.Index(data.rows)).reindex(range(n_rows))
    if data.kinds[name] == "nominal":
        return pa.array(cells.cat.codes.to_numpy())
    return pa.array(cells.to_numpy() if data.kinds[name] == "numeric" else cells)


def from_arrow(cells: pa.ChunkedArray, column: Column) -> Any:
    if column.kind == "nominal":
        values = pd.Index(column.values)
        return pd.Categorical.from_codes(np.asarray(cells), values, ordered=column.ordered)
    return pd.array(cells, dtype="str") if column.kind == "text" else cells.to_numpy()


def write_cells(columns: dict[str, pa.Array], folder: Path) -> str:
    path, table = str(folder / f"{uuid.uuid4().hex}.arrow"), pa.table(columns)
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)
    return path


def read_cells(path: str) -> dict[str, pa.ChunkedArray]:
    table = pa.ipc.open_file(content_of(Path(path))).read_all()
    return dict(zip(table.column_names, table.columns, strict=True))
