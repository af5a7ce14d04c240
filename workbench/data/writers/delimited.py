"""CSV and tab-separated text, in UTF-8."""

import codecs
import os
from functools import partial
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools
from workbench.data.cells.guards import are_formulas
from workbench.data.columns import counted
from workbench.data.writers.table import (
    TEXT,
    Output,
    filled,
    joined,
    shortest_times,
    spelt,
    spread,
    values_of,
    with_values,
)

# Other delimiters are quoted too, so that no program takes one of them for the file's own.
_NEEDS_QUOTES = r'[",;|\t\r\n]|^\s|\s$'
_FORMULA_STARTS = b"=+@- \t\r\n\f"
_MAY_NEED_QUOTES = b'",;|\t\r\n\f '
_MOVED_AT_ONCE = 2**24


class DelimitedWriter:
    """Writes tables one after another, under the header of the first. A stream that cannot be
    rewritten, and which no spreadsheet opens, gets no byte order mark.

    With ``guards_twice``, '+ve gets a second apostrophe, so that it reads back with its own.
    Without it, cells that are copied from a guarded file stay as they are.
    """

    def __init__(
        self, delimiter: str, file: BinaryIO, exact: bool, guards_twice: bool = False
    ) -> None:
        self._may_start_formula = np.isin(
            np.arange(256), list(_FORMULA_STARTS + b"'" * guards_twice)
        )
        self._delimiter, self._file, self._exact = delimiter, file, exact
        self._has_header, self._may_need_mark = False, file.readable()
        self.n_formulas = 0

    @property
    def notes(self) -> list[str]:
        if not self.n_formulas:
            return []
        return [
            f"An apostrophe was put before {counted(self.n_formulas, 'cell')} that a spreadsheet "
            "would run as a formula. The other formats keep such text as it is."
        ]

    def write(self, output: Output) -> None:
        if not self._has_header:
            titles = self._escaped(pa.array(output.table.column_names, TEXT)).to_pylist()
            self._file.write(f"{self._delimiter.join(titles)}\n".encode())
            self._has_header = True
        columns = [self._escaped(cells) for cells in output.table.columns]
        self._file.writelines(output.in_blocks(columns, partial(_lines, self._delimiter)))

    def _escaped(self, cells: pa.Array) -> pa.Array:
        values = shortest_times(values_of(cells))
        if values.type != TEXT or not len(values):
            return with_values(cells, values)
        # Patterns are slow, so the bytes are asked first whether any cell can match.
        _, offsets, content = values.buffers()
        bounds = np.frombuffer(offsets, np.int64)[values.offset :][: len(values) + 1]
        characters = bytes(memoryview(content or b"")[bounds[0] : bounds[-1]])
        if self._may_need_mark and not characters.isascii():
            self._mark_as_utf8()
        if not self._exact:
            firsts = np.frombuffer(characters + b"0", np.uint8)[bounds[:-1] - bounds[0]]
            is_formula = self._may_start_formula[firsts]
            is_formula[is_formula] = are_formulas(values.filter(is_formula))
            if is_formula.any():
                self.n_formulas += spread(cells, pa.array(is_formula)).true_count
                values = pc.if_else(is_formula, joined("'", values), values)
        if any(mark in characters for mark in _MAY_NEED_QUOTES):
            needs_quotes = _matches(values, _NEEDS_QUOTES)
            if needs_quotes.any():
                quoted = joined('"', pc.replace_substring(values, '"', '""'), '"')
                values = pc.if_else(needs_quotes, quoted, values)
        return with_values(cells, values)

    def _mark_as_utf8(self) -> None:
        """Put a byte order mark before what has been written. Without it, Excel garbles anything
        but ASCII."""
        file, mark = self._file, codecs.BOM_UTF8
        for start in reversed(range(0, file.tell(), _MOVED_AT_ONCE)):
            file.seek(start)
            moved = file.read(_MOVED_AT_ONCE)
            file.seek(start + len(mark))
            file.write(moved)
        file.seek(0)
        file.write(mark)
        file.seek(0, os.SEEK_END)
        self._may_need_mark = False


def _write(delimiter: str, output: Output, file: BinaryIO) -> list[str]:
    writer = DelimitedWriter(delimiter, file, output.exact, guards_twice=True)
    writer.write(output)
    return writer.notes


def _matches(texts: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(texts, pattern).fill_null(False))


def _lines(delimiter: str, block: list[pa.Array]) -> pa.Array:
    texts = filled([spelt(cells) for cells in block], "", "?")
    return joined(joined(*texts, between=delimiter), "\n")


write_csv = partial(_write, ",")
write_tsv = partial(_write, "\t")
