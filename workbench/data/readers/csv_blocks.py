"""Splitting delimited text into cells: quickly where that is sure to be exact."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench.data.readers.ahead import Crew
from workbench.data.readers.headers import Line
from workbench.data.readers.limits import MOST_CELL_CHARACTERS
from workbench.data.readers.margins import is_footnote
from workbench.data.readers.text import count_lines
from workbench.errors import WorkbenchError

_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_CELLS_IN_SLOW_BLOCK = 500_000
_MOST_LINES_HELD_BACK = 200


def records(chunks: Iterable[bytes], delimiter: str, first: int = 1) -> Iterator[Line]:
    """Every record but blank lines. Slow but exact: it names the line of any fault."""
    csv.field_size_limit(MOST_CELL_CHARACTERS)
    texts = (io.TextIOWrapper(io.BytesIO(chunk), "utf-8", newline="") for chunk in chunks)
    lines: Iterable[str] = chain.from_iterable(texts)
    if delimiter == " ":
        lines = (line.replace("\t", " ").rstrip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    number = first
    try:
        for cells in reader:
            if cells:
                yield Line(number, first + reader.line_num - 1, cells)
            number = first + reader.line_num
    except csv.Error as error:
        cause = "a quote that is not closed properly"
        if "limit" in str(error):
            cause = f"an unclosed quote, or a cell of over {MOST_CELL_CHARACTERS:,} characters"
        raise WorkbenchError(f"Line {number:,} has {cause}.") from error


def text_blocks(
    chunks: Iterator[bytes],
    delimiter: str,
    skipped_lines: int,
    widths: tuple[int, int],
    crew: Crew | None = None,
) -> Iterator[pa.Table]:
    """The rows as columns of text, with null for an empty cell.

    ``widths`` are the fewest fields that a row may have, and the number of columns.
    """
    least, width = widths

    def split(chunk: bytes) -> tuple[bytes, bool, pa.Table | None, int]:
        is_closed = _is_well_quoted(chunk, delimiter)
        table = _quick_block(chunk, delimiter, width) if is_closed else None
        return chunk, is_closed, table, count_lines(chunk)

    number = skipped_lines + 1
    chunks = _ending_outside_quotes(_after_lines(chunks, skipped_lines))
    splits = crew.ahead(split, chunks) if crew else map(split, chunks)
    for chunk, is_closed, table, n_lines in splits:
        if not is_closed:
            # Its last record may run on, so no later chunk is known to start with a record.
            rest = chain([chunk], (own[0] for own in splits))
            yield from _exact_blocks(records(rest, delimiter, number), least, width)
        elif table is None:
            yield from _exact_blocks(records([chunk], delimiter, number), least, width)
        elif len(table):
            yield table
        number += n_lines


def _after_lines(chunks: Iterator[bytes], skipped: int) -> Iterator[bytes]:
    for chunk in chunks:
        if skipped:
            lines = list(islice(_LINE.finditer(chunk), skipped))
            chunk, skipped = chunk[lines[-1].end() if lines else 0 :], skipped - len(lines)
        yield chunk


def _ending_outside_quotes(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Hold back the start of a cell that spans lines, for the chunk in which it ends."""
    held = b""
    for chunk in chunks:
        chunk, held = held + chunk, b""
        if b'"' in chunk and chunk.count(b'"') % 2:
            start = len(chunk)
            for _ in range(_MOST_LINES_HELD_BACK):
                start = chunk.rfind(b"\n", 0, max(start - 1, 0)) + 1
                if start and chunk.count(b'"', start) % 2:
                    chunk, held = chunk[:start], chunk[start:]
                    break
        yield chunk
    yield held


def _is_well_quoted(chunk: bytes, delimiter: str) -> bool:
    """Arrow lets an unclosed quote swallow the rows after it, so it is given none."""
    if b'"' not in chunk or (delimiter.isascii() and _quotes_only_wrap_cells(chunk, delimiter)):
        return True
    ends = rf"\x{{{ord(delimiter):x}}}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
    whole = pa.array([chunk], pa.large_binary()).view(pa.large_string())
    return bool(pc.match_substring_regex(whole, rf"^(?:{cell}[{ends}])*{cell}$")[0].as_py())


def _quotes_only_wrap_cells(chunk: bytes, delimiter: str) -> bool:
    """The usual case, which takes a third of the pattern's time. A doubled quote counts as one
    that closes and one that opens."""
    codes = np.frombuffer(chunk, np.uint8)
    outside = np.flatnonzero(codes == ord('"'))
    outside[0::2] -= 1
    outside[1::2] += 1
    is_edge = np.isin(np.arange(256), list(f'{delimiter}\r\n"'.encode()))
    return len(outside) % 2 == 0 and bool(is_edge.take(codes.take(outside, mode="clip")).all())


def _quick_block(chunk: bytes, delimiter: str, width: int) -> pa.Table | None:
    """None unless every record has the same number of cells."""
    if delimiter == " ":
        return None  # a run of spaces is one delimiter
    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(chunk),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=len(chunk) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=b'"' in chunk),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except (pa.ArrowInvalid, ValueError):
        return None
    columns = table.columns
    large = (cells for cells in columns if cells.nbytes > MOST_CELL_CHARACTERS)
    if any(
        (pc.max(pc.binary_length(cells)).as_py() or 0) > MOST_CELL_CHARACTERS for cells in large
    ):
        return None
    return table


def without_empty_rows(block: pa.Table) -> pa.Table:
    empty = np.arange(len(block))
    for cells in block.itercolumns():
        own = cells.take(empty) if len(empty) < len(block) else cells
        empty = empty[np.asarray(pc.fill_null(pc.utf8_is_space(own), True))]
        if not len(empty):
            return block
    return block.filter(np.bincount(empty, minlength=len(block)) == 0)


def _exact_blocks(lines: Iterator[Line], least: int, width: int) -> Iterator[pa.Table]:
    rows = _rows(lines, least, width)
    while block := list(islice(rows, max(_CELLS_IN_SLOW_BLOCK // width, 1_000))):
        columns = (
            pa.array([cell or None for cell in c], pa.string()) for c in zip(*block, strict=True)
        )
        yield pa.table({str(position): cells for position, cells in enumerate(columns)})


def _rows(lines: Iterator[Line], least: int, width: int) -> Iterator[list[str]]:
    footnote = None
    for line in lines:
        is_short = len(line.cells) < least
        if (is_short or footnote) and not line.filled:
            continue
        if is_short and is_footnote(line.cells):
            footnote = footnote or line
            yield [", ".join(line.cells)] + [""] * (width - 1)
        elif footnote or is_short or any(cell.strip() for cell in line.cells[width:]):
            line = footnote or line
            raise WorkbenchError(
                f"The number of fields on line {line.number:,} is {len(line.cells):,}, "
                f"but the header has {width:,}."
            )
        else:
            yield line.cells[:width] + [""] * (width - len(line.cells))
