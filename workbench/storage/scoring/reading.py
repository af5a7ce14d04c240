"""One reading of the new rows as a model's examples, with a count of what it cannot use.

Each block is read under the conventions that were likeliest when the reading began, and leaves its
evidence. If the evidence of all the blocks points elsewhere, the source has to be read again.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.data.arrays import Bools
from workbench.data.cells.drafts import Draft
from workbench.data.cells.evidence import Evidence, settle
from workbench.data.cells.inference import examine
from workbench.data.cells.missing import without_markers
from workbench.data.cells.plain import PlainNumbers
from workbench.data.columns import Column, label_of
from workbench.data.dataset import Dataset
from workbench.data.examples import encode
from workbench.data.kinds import as_texts, kind_of
from workbench.engine.models.fitted import FittedModel
from workbench.storage.scoring.results import Scored, Unseen
from workbench.storage.scoring.screening import Screening, unusable_columns
from workbench.storage.scoring.source import Block, Rows

_EXAMPLES = 3
_ROWS_FOR_EXAMPLES = 1_000


class Misread(Exception):
    """The rows so far were read under the wrong conventions. ``right`` has those of each
    column, and ``is_final`` says that all the rows have had their say."""

    def __init__(self, right: dict[str, str], is_final: bool) -> None:
        self.right, self.is_final = right, is_final


class Batch(NamedTuple):
    """A block that begins at row ``start``, as it is and typed. ``is_far`` has a line of flags
    for each source column, and ``share`` of the source has been read."""

    table: pa.Table
    data: Dataset
    is_far: Bools
    start: int
    share: float

    def head(self, count: int) -> "Batch":
        data = self.data.take(np.arange(min(len(self.data), count)))
        return self._replace(table=self.table[:count], data=data, is_far=self.is_far[:, :count])


class Reading:
    """``found`` gives each of the model's columns its name in the rows. Unless the ``settled``
    conventions are final, the reading may end in ``Misread``."""

    def __init__(
        self,
        rows: Rows,
        model: FittedModel,
        found: Mapping[str, str],
        settled: Mapping[str, str],
        is_final: bool,
    ) -> None:
        self._model, columns = model, model.sources
        self._rows, self._columns, self._found, self._is_final = rows, columns, found, is_final
        self._evidence = {
            own.name: Evidence(found[own.name], own.kind, rows.conventions)
            for own in columns
            if not own.is_nominal
        }
        self._used = {n: settled.get(n, own.first_guess) for n, own in self._evidence.items()}
        self._is_first = not settled
        self._unseen: dict[str, Unseen] = {}
        self.screening = Screening(model, found)
        self.counts = Scored()

    def __iter__(self) -> Iterator[Batch]:
        for block in self._rows.blocks():
            start, data = self.counts.rows, self._typed(block)
            if self._is_first:  # most files show their conventions at once
                self._check_conventions(at_end=False)
                self._is_first = False
            is_far = self.screening.far_cells(data, start)
            self.counts.rows_out_of_range += int(is_far.any(axis=0).sum())
            yield Batch(block.table, data, is_far, start, block.share)
        self._check_conventions(at_end=True)
        counts = self.counts
        counts.unseen = list(self._unseen.values())
        counts.out_of_range = self.screening.out_of_range
        counts.unusable = unusable_columns(self._model, self._found, self.screening.tally, counts)
        counts.remarks += [note.text for note in self._rows.notes()]

    def _check_conventions(self, at_end: bool) -> None:
        right = {}
        for name, possible in settle(self._evidence).items():
            if at_end:
                self._evidence[name].require_settled(possible)
            is_at_stake = self._evidence[name].votes.total() and self._used[name] not in possible
            right[name] = possible[0] if is_at_stake else self._used[name]
        if not self._is_final and right != self._used:
            raise Misread(right, at_end)

    def _typed(self, block: Block) -> Dataset:
        typed, is_affected = {}, np.zeros(len(block.table), bool)
        tally = self.screening.tally
        for at, column in enumerate(self._columns):
            cells = block.cells(self._found[column.name])
            typed[column.name], is_unseen = self._column(column, cells)
            tally.empty[at] += np.count_nonzero(typed[column.name].isna().to_numpy() & ~is_unseen)
            tally.unseen[at] += np.count_nonzero(is_unseen)
            if is_unseen.any():
                self._count(column.name, cells, is_unseen)
                is_affected |= is_unseen
        self.counts.rows += len(is_affected)
        self.counts.rows_with_unseen += int(is_affected.sum())
        frame = pd.DataFrame(typed, pd.RangeIndex(len(is_affected)), copy=False)
        return Dataset(frame, dict.fromkeys(typed, "input"))

    def _column(self, column: Column, cells: Any) -> tuple["pd.Series[Any]", Bools]:
        name, conventions = column.name, self._rows.conventions
        unread = np.zeros(len(cells), bool)
        if not column.is_nominal and not isinstance(cells, pa.ChunkedArray):
            series = pd.Series(cells, copy=False)
            cells = cells if kind_of(series) == column.kind else as_texts(series)
        mark = self._used[name] if column.kind == "numeric" else "."
        if isinstance(cells, pa.ChunkedArray):
            read = examine(name, cells, column.kind, replace(conventions, decimal=mark))
            if isinstance(read, PlainNumbers):
                if read.mark:
                    self._evidence[name].add_plain(cells, read.values, read.mark)
                cells = read.values
            elif not isinstance(read, Draft):
                cells = read
            elif read.readings is None:
                cells = read.labels
            else:
                self._evidence[name].add(read.texts, read.counts, read.readings)
                cells = read.cells(read.readings.by_convention[self._used[name]])
                unread = (read.counts > 0)[read.codes] & np.isnan(cells)
        if conventions.missing:
            cells = without_markers(cells, conventions.missing, mark)
        typed = pd.Series(cells, name=name, copy=False)
        if column.values:  # free text, of which a model keeps no cell, cannot be unseen
            is_present = typed.notna().to_numpy()
            unread = is_present & np.isnan(encode(typed.to_frame(), [column]).by_column[0])
        elif column.kind == "numeric":
            unread = unread | np.isinf(typed.to_numpy())
        return typed, unread

    def _count(self, name: str, cells: Any, is_unseen: Bools) -> None:
        own = self._unseen.setdefault(name, Unseen(self._found[name], 0, []))
        own.count += int(is_unseen.sum())
        if len(own.examples) < _EXAMPLES:
            taken = cells.take(np.flatnonzero(is_unseen)[:_ROWS_FOR_EXAMPLES])
            some = taken.to_pylist() if isinstance(taken, pa.ChunkedArray) else list(taken)
            shown = (label_of(value).strip()[:40] for value in some)
            own.examples = list(dict.fromkeys([*own.examples, *shown]))[:_EXAMPLES]
