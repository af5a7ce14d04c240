"""Rows that a report puts around its data: units under the header, and totals at the end."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools
from workbench.data.cells.numbers import read_numbers
from workbench.data.columns import Note

_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|totale?|合計|合计|總計|总计|総計):?")
_UNIT = re.compile(r"-|[\[(].*[\])]|[^\d]{1,12}[23]?")
_MISSING = re.compile(r"(?i)\?|n/?a|nan|null|none|#.*")
_ROWS_TO_COMPARE = 5


def without_margins(table: pa.Table) -> tuple[pa.Table, list[Note]]:
    """A table of text without such rows, and a note on each that was left out."""
    notes = []
    if len(table) > 2 and _is_units_row(table):
        notes.append(Note("The row under the header holds units, so it is left out."))
        table = table.slice(1)
    if len(table) > 2 and _is_total_row(table):
        notes.append(Note("The last row holds totals, so it is left out."))
        table = table.slice(0, len(table) - 1)
    return table, notes


def _row(table: pa.Table, row: int) -> list[str]:
    return [(column[row].as_py() or "").strip() for column in table.columns]


def _are_numbers(cells: list[str]) -> Bools:
    return read_numbers(pa.array(cells, pa.string())).readable()


def _is_units_row(table: pa.Table) -> bool:
    """Short words above two or more columns of numbers, and nothing else."""
    first = _row(table, 0)
    if _are_numbers(first).any():
        return False
    below = [_row(table, row) for row in range(1, min(len(table), _ROWS_TO_COMPARE + 1))]
    holds_numbers = np.mean([_are_numbers(cells) for cells in below], axis=0) > 0.5
    units = [cell for cell, numeric in zip(first, holds_numbers, strict=True) if numeric and cell]
    others = [cell for cell, numeric in zip(first, holds_numbers, strict=True) if not numeric]
    return (
        len(units) >= 2
        and all(_UNIT.fullmatch(cell) and not _MISSING.fullmatch(cell) for cell in units)
        and all(cell in ("", "-") or cell[0] in "[(" for cell in others)
    )


def _is_total_row(table: pa.Table) -> bool:
    """A word such as "Total" that no other row has, followed only by numbers."""
    filled = [(index, cell) for index, cell in enumerate(_row(table, len(table) - 1)) if cell]
    if len(filled) < 2 or not _TOTAL.fullmatch(filled[0][1]):
        return False
    labels = table.column(filled[0][0])
    is_unique = pc.sum(pc.equal(labels, labels[-1])).as_py() == 1
    return bool(is_unique and _are_numbers([cell for _, cell in filled[1:]]).all())
