"""Delimited text a block of rows at a time, with every cell as the file spells it."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.columns import Note
from workbench.data.readers.ahead import Crew
from workbench.data.readers.csv_blocks import records, text_blocks, without_empty_rows
from workbench.data.readers.dialects import DelimitedText
from workbench.data.readers.headers import HEAD_RECORDS, NO_ROWS, Line, find_start
from workbench.data.readers.limits import check_shape
from workbench.data.readers.margins import ROWS_JUDGED, footnotes, repeats_header, skipped_notes
from workbench.data.readers.table import ReadOptions
from workbench.errors import WorkbenchError

BLOCK_BYTES = 2**22


class DelimitedStream:
    """A table in a text file, to load or to score. It can be read more than once.

    ``notes`` names the rows that were left out, once the last block is out and ``is_read``.
    """

    def __init__(self, path: Path, options: ReadOptions, is_held: bool = True) -> None:
        self.text = text = DelimitedText(path, options, is_held=is_held)
        self.usual_decimal = "." if text.delimiter == "," else None
        self.notes: list[Note] = []
        self.is_read = False
        filled = (line for line in records(text.chunks(2**20), text.separator) if line.filled)
        head = list(islice(filled, HEAD_RECORDS + (options.header_row or 0)))
        if not head:
            raise WorkbenchError("The file is empty: it holds only separators.")
        is_quoted = all(line.startswith('"') for line in text.lines[-2:])
        # Among bare commas, one more field in each row may as well be a decimal comma.
        head = _with_row_names(head) if is_quoted or text.delimiter != "," else head
        self.head, self._least = _evened(head)
        self.start = find_start(self.head, options)
        check_shape(1, len(self.start.titles))

    def blocks(self, size: int | None = None, crew: Crew | None = None) -> Iterator[pa.Table]:
        """The rows, without empty ones, repeats of the header and footnotes."""
        start, chunks = self.start, self.text.chunks(size or BLOCK_BYTES)
        least = max(self._least, _used_width(start.titles))
        shape = (min(least, len(start.titles)), len(start.titles))
        held, n_empty, n_headers, self.is_read = None, 0, 0, False
        for whole in text_blocks(chunks, self.text.separator, start.lines_above_body, shape, crew):
            filled = whole if start.holds_ticks else without_empty_rows(whole)
            block = _without_headers(filled, start.titles)
            n_empty += len(whole) - len(filled)
            n_headers += len(filled) - len(block)
            if held is not None and len(block) < ROWS_JUDGED:
                held = pa.concat_tables([held, block])
            elif len(block):
                if held is not None:
                    yield held
                held = block
        if held is None:
            raise WorkbenchError(NO_ROWS)
        count, notes = footnotes(_rows(held.slice(max(len(held) - ROWS_JUDGED, 0))))
        self.notes, self.is_read = notes + skipped_notes(n_empty, n_headers), True
        yield held.slice(0, len(held) - count)

    def void_columns(self) -> list[bool]:
        """Which columns have neither a title nor a cell, as after a trailing comma."""
        void = [not title.strip() for title in self.start.titles]
        blocks = self.blocks()
        while any(void) and (block := next(blocks, None)) is not None:
            void = [own and block[n].null_count == len(block) for n, own in enumerate(void)]
        return void


def _used_width(cells: list[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def _with_row_names(head: list[Line]) -> list[Line]:
    """R writes a name in front of each row, and no title above the names."""
    first, *rows = head
    width = len(first.cells) + 1
    if (
        first.filled == width - 1
        and all(len(row.cells) == width for row in rows)
        and 2 * sum(_used_width(row.cells) == width for row in rows) > len(rows)
        and len({row.cells[0] for row in rows}) == len(rows) > 1
        # A title above a table of two columns is followed by a header, not by a row's name.
        and (width > 2 or rows[0].cells[0].isdecimal())
    ):
        return [first._replace(cells=["", *first.cells]), *rows]
    return head


def _evened(head: list[Line]) -> tuple[list[Line], int]:
    """The lines without regard to stray delimiters at their ends, and the cells a row must have."""
    below = head[len(head) // 2 :]
    least = max(_used_width(line.cells) for line in below)
    width = max(least, sorted(len(line.cells) for line in below)[len(below) // 2])
    return [
        line._replace(cells=(line.cells + [""] * width)[:width])
        if len(line.cells) >= least and _used_width(line.cells) <= width
        else line._replace(cells=line.cells[: _used_width(line.cells)])
        for line in head
    ], least


def _without_headers(block: pa.Table, titles: list[str]) -> pa.Table:
    named = [position for position, title in enumerate(titles) if title.strip()]
    if len(named) < 2:
        return block
    is_alike = pc.equal(block.column(named[-1]), titles[named[-1]])
    if not pc.any(is_alike).as_py():
        return block
    is_header = np.array(pc.fill_null(is_alike, False))
    is_header[is_header] = [repeats_header(row, titles) for row in _rows(block.filter(is_header))]
    return block.filter(~is_header)


def _rows(block: pa.Table) -> list[list[str]]:
    columns = [cells.to_pylist() for cells in block.columns]
    return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]
