"""The encoded rows that techniques learn from and predict."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.data.arrays import Array, Floats, Ints
from workbench.data.blocks import as_block
from workbench.data.cells.dates import read_dates, to_moments
from workbench.data.cells.spelling import Conventions
from workbench.data.columns import EPOCH, Column, counted, format_moment, label_finder, label_of
from workbench.data.kinds import convert, kind_of
from workbench.errors import WorkbenchError, listed, suggest

_ROWS_WORTH_THREADS = 50_000


@dataclass(frozen=True, eq=False)
class Dependence:
    """How the rows of a table depend on each other. The arrays are indexed by ``Examples.rows``.

    Rows with the same number in ``groups`` belong together: they share a value of the
    ``group_columns``, or they are copies. ``times`` ranks the rows by ``time_column``, or by their
    position if that is empty.
    """

    groups: Ints | None = None
    group_columns: tuple[str, ...] = ()
    has_copies: bool = False
    times: Ints | None = None
    time_column: str = ""

    @property
    def order_name(self) -> str:
        return self.time_column or "row order"

    @property
    def is_found(self) -> bool:
        return self.groups is not None or self.times is not None


@dataclass(frozen=True, eq=False, repr=False)
class Examples:
    """Rows as read-only arrays.

    ``by_column[j]`` holds input ``j`` as float64: a number, or for a nominal input a position in
    its values. NaN is missing. ``y`` holds class positions or numbers; it is all zeros where
    there is no target, as at prediction. ``rows`` are the rows' positions in the user's table.

    Read a weight as that many rows: sampling weights average 1. In a table of counts, ``counts``
    holds the number of separate cases in each row, and it is None otherwise.
    """

    by_column: Floats
    inputs: tuple[Column, ...]
    y: Array
    target: Column | None
    weights: Floats
    rows: Ints
    counts: Floats | None = None
    find_dependence: Callable[[], Dependence] = Dependence  # on demand, as few learners need it

    def __post_init__(self) -> None:
        # One memory layout throughout, so that each kernel is compiled once.
        for name in ("by_column", "y", "weights", "rows"):
            array = np.ascontiguousarray(getattr(self, name)).view()
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def X(self) -> Floats:
        """The inputs with one row per example."""
        return self.by_column.T

    @property
    def n_classes(self) -> int:
        """The number of declared classes, which may not all occur; 0 without a nominal target."""
        return len(self.target.values) if self.target else 0

    @property
    def n_cases(self) -> int:
        """The number of rows, or in a table of counts their total."""
        return len(self) if self.counts is None else int(self.counts.sum())

    @property
    def groups(self) -> Ints | None:
        """A number for each row's group, such as its customer; None if rows are independent."""
        groups = self.find_dependence().groups
        return None if groups is None else groups[self.rows]

    @property
    def times(self) -> Ints | None:
        """Each row's rank in time, if later rows must not help to predict earlier ones."""
        times = self.find_dependence().times
        return None if times is None else times[self.rows]

    @cached_property
    def has_missing(self) -> bool:
        return any(np.isnan(cells).any() for cells in self.by_column)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The inputs as pandas columns of labels, numbers and dates."""
        pairs = zip(self.inputs, self.by_column, strict=True)
        return pd.DataFrame({column.name: decode(cells, column) for column, cells in pairs})

    def take(self, positions: Ints) -> "Examples":
        return replace(
            self,
            by_column=self.by_column.take(positions, axis=1),
            y=self.y[positions],
            weights=self.weights[positions],
            rows=self.rows[positions],
            counts=None if self.counts is None else self.counts[positions],
        )

    def as_fold(self, positions: Ints) -> "Examples":
        """Like ``take``, for distinct rows. What depends only on the inputs' order can then be
        worked out once for all folds. Any change to the result cuts that link."""
        fold = self.take(positions)
        FOLD_SOURCES[fold] = self, positions
        return fold

    def with_inputs(self, by_column: Floats, inputs: Sequence[Column]) -> "Examples":
        return replace(self, by_column=by_column, inputs=tuple(inputs))

    def without_target(self) -> "Examples":
        return replace(self, y=np.zeros_like(self.y))

    @classmethod
    def unlabelled(cls, by_column: Floats, inputs: Sequence[Column]) -> "Examples":
        count = by_column.shape[1]
        zeros = np.zeros(count, np.int64)
        return cls(by_column, tuple(inputs), zeros, None, np.ones(count), np.arange(count))


FOLD_SOURCES = WeakKeyDictionary[Examples, tuple[Examples, Ints]]()


@dataclass(frozen=True)
class Encoded:
    """Columns as numbers, and how many cells of each had to count as missing."""

    by_column: Floats
    unseen: dict[str, int]
    infinite: dict[str, int]

    @property
    def notes(self) -> list[str]:
        causes = (("infinite value", self.infinite), ("unseen or unreadable value", self.unseen))
        return [
            f"Treated {counted(sum(counts.values()), cause)} in {listed(counts)} as missing."
            for cause, counts in causes
            if counts
        ]


def encode(
    frame: pd.DataFrame, columns: Sequence[Column], conventions: Conventions | None = None
) -> Encoded:
    """Match ``columns`` in a typed frame by name, and their values by label."""
    if absent := [column.name for column in columns if column.name not in frame]:
        spare = set(frame.columns) - {column.name for column in columns}
        hint = suggest(absent[0], sorted(spare))
        raise WorkbenchError(
            f"The rows lack {listed(f'“{name}”' for name in absent)}, which the model needs. "
            f"{hint if hint.startswith('Did') else ''}".strip()
        )
    sources = [frame[column.name] for column in columns]
    if all(
        c.kind == "numeric" and s.dtype == np.float64 for c, s in zip(columns, sources, strict=True)
    ):
        block = as_block([source.to_numpy() for source in sources])
        if block is not None and not any(np.isinf(cells).any() for cells in block):
            return Encoded(block, {}, {})
    by_column = np.empty((len(columns), len(frame)))
    fill = partial(_fill, conventions=conventions or Conventions())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        each = pool.map if len(frame) > _ROWS_WORTH_THREADS else map
        counts = dict(
            zip([c.name for c in columns], each(fill, by_column, sources, columns), strict=True)
        )
    unseen, infinite = ({name: own[k] for name, own in counts.items() if own[k]} for k in (0, 1))
    return Encoded(by_column, unseen, infinite)


def _fill(
    cells: Floats, source: "pd.Series[Any]", column: Column, conventions: Conventions
) -> tuple[int, int]:
    """Encode one column, and count its unseen and its infinite values."""
    if column.is_nominal:
        positions, codes = _positions(source, column)
        positions.take(codes, out=cells, mode="wrap")
        if not np.isnan(positions[:-1]).any() and kind_of(source) == "nominal":
            return 0, 0
    elif column.kind == "numeric" and source.dtype == np.float64:
        cells[:] = source.to_numpy()
    else:
        typed, _ = convert(source, column.kind, conventions)
        cells[:] = (typed - EPOCH) / pd.Timedelta(days=1) if column.kind == "date" else typed
    if np.isfinite(cells).all():
        return 0, 0
    unseen, infinite = source.count() - np.count_nonzero(~np.isnan(cells)), np.isinf(cells)
    cells[infinite] = np.nan
    return int(unseen), int(infinite.sum())


def with_new_labels(column: Column, cells: "pd.Series[Any]") -> Column:
    """A nominal column, with the labels in ``cells`` that it lacks after its own."""
    if not column.is_nominal:
        return column
    positions, codes = _positions(cells, column)
    added = cells[np.isnan(positions)[codes]].dropna().unique()
    return replace(column, values=(*column.values, *map(label_of, added))) if len(added) else column


def _positions(source: "pd.Series[Any]", column: Column) -> tuple[Floats, Array]:
    """The position of each of the source's labels, then NaN; and each cell's index into those."""
    is_date = kind_of(source) == "date"
    if kind_of(source) != "nominal":
        source, _ = convert(source, "nominal", Conventions())
    cells = cast("pd.Categorical", source.array)
    values = cells.categories.tolist()
    if cells.categories.dtype == "str" and tuple(values) == column.values:
        return np.append(np.arange(len(values)), np.nan), cells.codes
    known: dict[str, float] = {label: position for position, label in enumerate(column.labels)}
    if is_date:  # a category such as 2008-01 has been loaded as a date
        seconds = read_dates(pa.array(column.labels, pa.string())).by_convention["ymd"]
        moments = enumerate(to_moments(seconds).tolist())
        known = {format_moment(own): position for position, own in moments if own} | known
    labels = [label_of(value) for value in values]
    if strange := [label for label in labels if label not in known]:
        find = label_finder(known)
        found = ((label, find(label)) for label in strange)
        known |= {label: np.nan if match is None else known[match] for label, match in found}
    return np.array([*(known[label] for label in labels), np.nan], np.float64), cells.codes


def decode(cells: Array, column: Column) -> Any:
    """Encoded cells as a pandas array of labels, numbers or dates."""
    if column.is_nominal:
        codes = np.nan_to_num(cells, nan=-1).astype(np.int64, copy=False)
        return pd.Categorical.from_codes(codes, pd.Index(column.values), ordered=column.ordered)
    return to_moments(cells * 86_400) if column.kind == "date" else cells
