"""From a sheet's cells to a table, by the same rules as for delimited text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.data.cells.numbers import MAYBE_THOUSANDS, read_numbers
from workbench.data.columns import Note, counted, format_moment, label_of
from workbench.data.readers.headers import HEAD_RECORDS, Line, Start, find_start
from workbench.data.readers.margins import ROWS_JUDGED, footnotes, skipped_notes
from workbench.data.readers.table import RawTable, ReadOptions

Place = tuple[int, int]
_NUMBERS = {float, int}
_EMPTY = type(None)


@dataclass
class Sheet:
    """The rows that are not empty, by their place from 0. Their cells start at ``first_column``."""

    name: str
    rows: dict[int, list[Any]]
    first_column: int
    merged: Sequence[tuple[Place, Place]] = field(default_factory=list)

    @property
    def likeness(self) -> tuple[int, int]:
        """How much this is like a table and not a cover: its rows of several cells, then all."""
        head = islice(self.rows.values(), HEAD_RECORDS)
        return sum(len(row) - row.count(None) > 1 for row in head), len(self.rows)

    @property
    def is_table(self) -> bool:
        """Two columns of a few rows may be no more than a cover's "Author: …" and "Date: …"."""
        head = islice(self.rows.values(), HEAD_RECORDS)
        widths = [len(row) - row.count(None) for row in head]
        return sum(width > 2 for width in widths) > 1 or self.likeness[0] > 2 or len(widths) > 20

    @property
    def has_gaps(self) -> bool:
        return any(None in row for row in self.rows.values())

    def pad(self, cells: Iterable[tuple[int, int, int]]) -> None:
        """Give numbers the leading zeros that the sheet shows."""
        for index, column, digits in cells:
            row, position = self.rows.get(index, []), column - self.first_column
            if 0 <= position < len(row) and type(row[position]) in _NUMBERS:
                row[position] = label_of(row[position]).zfill(digits)

    def table(self, options: ReadOptions) -> RawTable:
        head = islice(self.rows.items(), HEAD_RECORDS + (options.header_row or 0))
        lines = [Line(index + 1, index + 1, list(map(_text, row))) for index, row in head]
        start = find_start(lines, options, lambda found: self._with_second_header(found, lines))
        places = [index for index in self.rows if index >= start.lines_above_body]
        count, notes = footnotes(self._texts(places[-ROWS_JUDGED:]))
        places = places[: len(places) - count]
        notes += self._fill_merged(places[0], places[-1])
        if start.holds_ticks:
            places = list(range(start.lines_above_body, places[-1] + 1))
            self.rows = dict.fromkeys(places, [None] * len(start.titles)) | self.rows
        n_empty = places[-1] - places[0] + 1 - len(places)
        header = self.rows[start.first.number - 1] if start.has_header else []
        body = [n for n in places if len(header) < 2 or self.rows[n] != header] or places
        notes += skipped_notes(n_empty, len(places) - len(body))
        places = body
        columns, is_empty = [], []
        for position, cells in enumerate(zip(*(self.rows[n] for n in places), strict=True)):
            options.progress(position / len(start.titles), "Reading the columns")
            types = set(map(type, cells)) - {_EMPTY}
            if error := next((own for own in types if own.__name__ == "CellError"), None):
                notes.append(self._error_note(cells, error, places, position))
                cells = tuple(None if type(cell) is error else cell for cell in cells)
            title = " ".join(start.titles[position].split())
            is_numeric = start.declared.kinds.get(position, "numeric") == "numeric"
            is_numeric &= options.may_be_numeric(title)
            columns.append(_column(cells, types - {error}, options.decimal, is_numeric))
            is_empty.append(not types)
        table = start.table(columns, is_empty)
        table.notes += notes
        table.usual_decimal = None
        return table

    def _with_second_header(self, start: Start, lines: list[Line]) -> Start:
        """Titles merged across columns, over a row of words, are the first half of each name."""
        below = lines[start.n_above + 1 :]
        spans = [
            range(left - self.first_column, right - self.first_column + 1)
            for (top, left), (bottom, right) in self.merged
            if top == bottom == start.first.number - 1 and self.first_column <= left < right
        ]
        if not (start.has_header and spans and len(below) > 1):
            return start
        cells, upper = self.rows[below[0].number - 1], list(start.titles)
        for span in spans:
            if span.stop > len(cells) or not all(isinstance(cells[n], str) for n in span):
                return start
            upper[span.start : span.stop] = [upper[span.start]] * len(span)
        # A row of data would have a value under the titles that stand alone.
        if any(
            cell
            for n, cell in enumerate(cells)
            if start.titles[n] and not any(n in s for s in spans)
        ):
            return start
        titles = [f"{first} {second}" for first, second in zip(upper, below[0].cells, strict=True)]
        return start._replace(first=Line(start.first.number, below[0].number, titles))

    def _texts(self, places: list[int]) -> list[list[str]]:
        """Rows as text, from the first column that any of them uses."""
        rows = [list(map(_text, self.rows[index])) for index in places]
        used = (n for n, cells in enumerate(zip(*rows, strict=True)) if any(cells))
        first = next(used, 0)
        return [row[first:] for row in rows]

    def _fill_merged(self, first: int, last: int) -> list[Note]:
        """A cell that is merged down several rows holds for each of them."""
        filled = []
        for (top, left), (bottom, _) in self.merged:
            position = left - self.first_column
            if first <= top < bottom and 0 <= position < len(self.rows.get(top, [])):
                filled.append(self._address(top, position))
                for index in range(top + 1, min(bottom, last) + 1):
                    if index in self.rows:
                        self.rows[index][position] = self.rows[top][position]
        text = "Merged cells, such as {}, are repeated in each of their rows."
        return [Note(text.format(address)) for address in filled[:1]]

    def _error_note(
        self, cells: Sequence[Any], error: type, places: list[int], position: int
    ) -> Note:
        found = [row for row, cell in enumerate(cells) if type(cell) is error]
        others = f" (and {counted(len(found) - 1, 'other error')} below)" if len(found) > 1 else ""
        address = self._address(places[found[0]], position)
        return Note(f"{cells[found[0]].value} in {address}{others} was read as missing.")

    def _address(self, index: int, position: int) -> str:
        letters, column = "", self.first_column + position + 1
        while column:
            column, letter = divmod(column - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{index + 1}"


def _text(cell: Any) -> str:
    """A cell as a spreadsheet would write it to a CSV file."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime):
        return format_moment(cell)
    if isinstance(cell, timedelta):
        return label_of(cell / timedelta(days=1))
    return label_of(getattr(cell, "value", cell))


def _column(
    cells: Sequence[Any], types: set[type], decimal: str | None, may_be_numeric: bool
) -> Any:
    """Numbers as they are stored, or else text for the shared typing."""
    if types and types <= _NUMBERS and may_be_numeric:
        values = np.array(cells, np.float64)
        known = values[np.isfinite(values)]
        if not (np.any(known >= 1e15) and np.all(known % 1 == 0) and known.max() < 1e20):
            return values
    texts = list(cells) if types <= {str} else [_text(cell) for cell in cells]
    if types & {float, timedelta} and may_be_numeric:
        _respell_numbers(texts, cells, decimal)
    return pa.chunked_array([pa.array(texts, pa.string())])


def _respell_numbers(texts: list[str], cells: Sequence[Any], decimal: str | None) -> None:
    """Give stored numbers the decimal mark of the numbers typed as text among them."""
    typed = [cell.strip() for cell in cells if isinstance(cell, str)]
    readings = read_numbers(pa.array(typed, pa.string()))
    stored = [row for row, cell in enumerate(cells) if isinstance(cell, float | timedelta)]
    if 2 * (len(stored) + readings.readable().sum()) < len(stored) + len(typed):
        return  # a column of words
    mark = decimal or readings.fitting(np.ones(len(typed)))[0]
    is_unclear = re.compile(MAYBE_THOUSANDS).fullmatch
    for row in stored:
        # One more zero says that the mark of 1.234 is no thousands mark.
        texts[row] = (texts[row] + "0" * bool(is_unclear(texts[row]))).replace(".", mark)
