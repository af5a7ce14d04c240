"""Comparing new rows with the training rows: single far values, and columns that are unusable."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.data.arrays import Bools, Ints
from workbench.data.columns import Column, format_number, format_share
from workbench.data.dataset import Dataset
from workbench.data.examples import encode
from workbench.data.records import Record
from workbench.engine.models.fitted import FittedModel
from workbench.engine.models.training_ranges import TrainingRanges, outside
from workbench.storage.scoring.results import OutOfRange, Scored, Unusable

_LEAST_ROWS = 20  # fewer can all be odd by chance
_NEARLY_ALL = 0.9
_MOSTLY = 0.5


class Tally(Record):
    """For each source column, how many cells are empty, unseen, or beyond its plausible limits."""

    empty: Ints
    unseen: Ints
    implausible: Ints

    @classmethod
    def together(cls, parts: Sequence["Tally"]) -> "Tally":
        return cls(*np.sum([(p.empty, p.unseen, p.implausible) for p in parts], axis=0))


class Screening:
    """Running counts over the blocks of one source. ``found`` gives its names for the columns."""

    def __init__(self, model: FittedModel, found: Mapping[str, str]) -> None:
        self._ranges, self._columns, self._found = model.ranges, model.sources, found
        self._ranged = [at for at, column in enumerate(self._columns) if not column.is_nominal]
        self.tally = Tally(*np.zeros((3, len(self._columns)), np.int64))
        self._far: dict[int, OutOfRange] = {}

    @property
    def out_of_range(self) -> list[OutOfRange]:
        return [self._far[at] for at in sorted(self._far)]

    def far_cells(self, data: Dataset, start: int) -> Bools:
        """Count a block that begins at row ``start``, and give a line of flags for each column."""
        is_far = np.zeros((len(self._columns), len(data)), bool)
        if (ranges := self._ranges) is None or not (ranged := self._ranged):
            return is_far
        cells = encode(data.frame, [self._columns[at] for at in ranged]).by_column
        self.tally.implausible[ranged] += outside(cells, ranges.plausible_limits[ranged]).sum(1)
        is_far[ranged] = outside(cells, ranges.far_limits[ranged])
        for line in np.flatnonzero(is_far[ranged].any(axis=1)):
            rows = np.flatnonzero(is_far[at := ranged[line]])
            if at not in self._far:
                column, first = self._columns[at], int(rows[0])
                example = f"{_shown(column, cells[line, first])} in row {start + first + 1:,}"
                trained = _range_text(ranges, column, at)
                self._far[at] = OutOfRange(self._found[column.name], 0, trained, example)
            self._far[at].count += len(rows)
        return is_far


def unusable_columns(
    model: FittedModel, found: Mapping[str, str], tally: Tally, counts: Scored
) -> list[Unusable]:
    """Columns that are empty, unseen or out of range in nearly every row, unlike in training."""
    ranges, rows, idle, unusable = model.ranges, counts.rows, model.idle_sources, []
    examples = {unseen.column: unseen.examples[0] for unseen in counts.unseen}
    for at, column in enumerate(model.sources):
        name = found.get(column.name, column.name)
        empty, unseen, implausible = tally.empty[at], tally.unseen[at], tally.implausible[at]
        filled = rows - empty
        if not column.is_nominal and 0 < unseen == filled:
            what = "numbers" if column.kind == "numeric" else "dates"
            text = (
                f"The model needs {what} in “{name}”, "
                f"which holds only cells such as “{examples[name]}”."
            )
        elif ranges is None or column.name in idle:
            continue
        elif _is_nearly_all(empty, rows) and ranges.missing_shares[at] < _MOSTLY:
            text = (
                f"“{name}” is empty in {empty:,} of {rows:,} rows, against "
                f"{format_share(ranges.missing_shares[at])} in training."
            )
        elif not _is_nearly_all(unseen + implausible, filled) or ranges.new_shares[at] >= _MOSTLY:
            continue
        elif unseen > implausible:
            what = "a category that the model has not seen" if column.is_nominal else "unreadable"
            text = f"“{name}” is {what} in {unseen:,} of {rows:,} rows, such as “{examples[name]}”."
        else:
            text = (
                f"“{name}” is outside its training range, {_range_text(ranges, column, at)}, "
                f"in {implausible:,} of {rows:,} rows. Is it in another unit?"
            )
        unusable.append(Unusable(name, text))
    return unusable


def _is_nearly_all(count: int, total: int) -> bool:
    return total >= _LEAST_ROWS and count >= _NEARLY_ALL * total


def _range_text(ranges: TrainingRanges, column: Column, at: int) -> str:
    return f"{_shown(column, ranges.low[at])} to {_shown(column, ranges.high[at])}"


def _shown(column: Column, cell: float) -> str:
    return column.format(cell) if column.kind == "date" else format_number(cell, 6)
