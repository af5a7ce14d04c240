"""CSV and other delimited text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench.data.columns import Note, counted
from workbench.data.readers.headers import Line, find_start
from workbench.data.readers.margins import without_margins
from workbench.data.readers.table import RawTable, ReadOptions, distinct_names
from workbench.data.readers.text import read_utf8
from workbench.errors import WorkbenchError

DELIMITERS = ",;\t|"
MOST_CELL_CHARACTERS = 1_000_000
_HEAD_RECORDS = 100
_DELIMITER_SAMPLE_CHARACTERS = 8_000
_NO_HEADER = "The first row looks like data, so the columns are numbered."
_NO_DELIMITER = "No delimiter was found, so each line is one cell."
_SEP_LINE = re.compile(rb'"?sep=(.)"?[,;]*(?:\r\n?|\n)')


def read_delimited(path: Path, options: ReadOptions) -> RawTable:
    content, encoding = read_utf8(
        path, options.encoding, likely=options.expected.reading.get("encoding")
    )
    content, delimiter = find_delimiter(content, options.delimiter)
    head = list(islice(filled_lines(content, delimiter), _HEAD_RECORDS + (options.header_row or 0)))
    if not head:
        raise WorkbenchError("The file is empty: it holds only separators.")
    first, has_header = find_start(head, options)
    if has_header and first is head[-1]:
        raise WorkbenchError("The file has a header but no rows.")
    skipped_lines = first.last_number if has_header else first.number - 1
    table, left_out = without_margins(
        _read_body(content, delimiter, skipped_lines, len(first.cells))
    )

    titles = first.cells if has_header else [""] * len(first.cells)
    kept = [
        position
        for position, title in enumerate(titles)
        if title.strip() or table.column(position).null_count < len(table)
    ]
    names, notes = distinct_names(titles[position] for position in kept)
    if not has_header:
        notes = [Note(_NO_HEADER, fix_reading={"header_row": first.number})]
    if len(names) == 1 and len(names[0].split()) > 1 and len(head[-1].cells[0].split()) > 1:
        notes.append(Note(_NO_DELIMITER, fix_reading={"delimiter": " "}))
    if above := head.index(first):
        notes.append(Note(f"Skipped {counted(above, 'line')} of text above the table."))
    return RawTable(
        {name: table.column(position) for name, position in zip(names, kept, strict=True)},
        notes + left_out,
        {"encoding": encoding, "delimiter": delimiter},
        usual_decimal="." if delimiter == "," else None,
    )


def find_delimiter(content: bytes, chosen: str | None) -> tuple[bytes, str]:
    """The content without a spreadsheet's ``sep=`` line, and its delimiter."""
    if declared := _SEP_LINE.match(content):
        # An empty line takes its place, so that messages count lines as an editor does.
        return b"\n" + content[declared.end() :], chosen or declared.group(1).decode()
    if chosen:
        return content, chosen
    lines = content[: 2**20].decode(errors="ignore").splitlines()[:_HEAD_RECORDS]
    ends = np.cumsum([len(line) for line in lines])
    sample = "\n".join(lines[: max(3, int(np.searchsorted(ends, _DELIMITER_SAMPLE_CHARACTERS)))])
    present = [mark for mark in DELIMITERS if mark in sample]
    if len(present) < 2:
        return content, present[0] if present and _splits_most(sample, present[0]) else ","
    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    return content, (dialect and dialect.delimiter) or max(present, key=sample.count)


def _splits_most(sample: str, mark: str) -> bool:
    """Whether a mark is on most lines, as opposed to inside the odd cell of a single column."""
    lines = [line for line in sample.splitlines() if line.strip()]
    return mark in lines[0] or 2 * sum(mark in line for line in lines) > len(lines)


def filled_lines(content: bytes, delimiter: str) -> Iterator[Line]:
    """The records that are not blank. Slow but exact: it names the line of any fault."""
    csv.field_size_limit(MOST_CELL_CHARACTERS)
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    reader = csv.reader(text, delimiter=delimiter, strict=True, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Line(number, reader.line_num, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        cause = "a quote that is not closed properly"
        if "limit" in str(error):
            cause = f"an unclosed quote, or a cell of over {MOST_CELL_CHARACTERS:,} characters"
        raise WorkbenchError(f"Line {number:,} has {cause}.") from error


def _read_body(content: bytes, delimiter: str, skipped_lines: int, width: int) -> pa.Table:
    """The rows as columns of text, with null for an empty cell and no wholly empty row."""
    table = _read_regular(content, delimiter, skipped_lines, width)
    if table is None:
        table = _read_irregular(content, delimiter, skipped_lines, width)
    if all(column.null_count for column in table.columns):
        filled = np.zeros(len(table), bool)
        for column in table.columns:
            filled |= np.asarray(pc.is_valid(column))
        table = table.filter(filled)
    return table


def _read_regular(
    content: bytes, delimiter: str, skipped_lines: int, width: int
) -> pa.Table | None:
    """The fast reading, for files with one record a line; None for any other."""
    quoted = b'"' in content
    if quoted and delimiter.encode() + b' "' in content:
        return None
    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(content),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=skipped_lines, block_size=2**23),
            pyarrow.csv.ParseOptions(delimiter=delimiter),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except (pa.ArrowInvalid, ValueError):
        return None
    longest = max(pc.max(pc.binary_length(cells)).as_py() or 0 for cells in table.columns)
    if longest > MOST_CELL_CHARACTERS:
        return None
    # Arrow lets an unclosed quote swallow the rows after it.
    if quoted and (content.count(b'"') % 2 or any(map(_has_line_break, table.columns))):
        return None
    return table


def _has_line_break(cells: pa.ChunkedArray) -> bool:
    texts = (bytes(chunk.buffers()[2] or b"") for chunk in cells.chunks)
    return any(b"\n" in text or b"\r" in text for text in texts)


def _read_irregular(content: bytes, delimiter: str, skipped_lines: int, width: int) -> pa.Table:
    lines = (line for line in filled_lines(content, delimiter) if line.number > skipped_lines)
    columns: list[list[pa.Array]] = [[] for _ in range(width)]
    while block := [_cells(line, width) for line in islice(lines, 50_000)]:
        for chunks, cells in zip(columns, zip(*block, strict=True), strict=True):
            chunks.append(pa.array([cell or None for cell in cells], pa.string()))
    return pa.table({str(n): pa.chunked_array(c, pa.string()) for n, c in enumerate(columns)})


def _cells(line: Line, width: int) -> list[str]:
    if len(line.cells) < width or any(cell.strip() for cell in line.cells[width:]):
        raise WorkbenchError(
            f"The number of fields on line {line.number:,} is {len(line.cells):,}, "
            f"but the header has {width:,}."
        )
    return line.cells[:width]
