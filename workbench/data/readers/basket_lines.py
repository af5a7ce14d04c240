"""Text files with one basket a line."""

import csv
import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.columns import Note, counted
from workbench.data.readers.delimited import DELIMITERS
from workbench.data.readers.table import RawTable, ReadOptions
from workbench.data.readers.text import read_utf8
from workbench.errors import WorkbenchError

_HEAD_BYTES, _HEAD_LINES = 200_000, 500
_MOST_TITLES = 4
_DECIMAL = re.compile(r"-?\d+[.,]\d+")
_NUMBERED_TITLE = re.compile(r"(?i)(item|product)[ _]?\(?\w?\d*\)?s?")


def read_basket_lines(path: Path, options: ReadOptions) -> RawTable:
    """A table whose one column holds the file's lines."""
    content, encoding = read_utf8(path, options.encoding)
    lines, n_above = _basket_lines(content)
    if not lines:
        raise WorkbenchError("The file is empty: it holds only separators.")
    delimiter = options.delimiter or _delimiter_of(lines[:_HEAD_LINES])
    notes = [Note("Each line is read as a basket of items.")]
    notes += [Note(f"Skipped {counted(n_above, 'line')} of text above the baskets.")] * (
        n_above > 0
    )
    if options.header_row:
        del lines[: options.header_row]
    elif options.header_row is None and _is_header(_items(lines[0], delimiter)):
        notes.append(Note("The first line only numbers the items, so it is left out."))
        del lines[0]
    if not lines:
        raise WorkbenchError("The file has a header but no baskets.")
    reading = {"encoding": encoding, "delimiter": delimiter, "layout": "lines"}
    return RawTable({"basket": pd.array(lines, dtype="str")}, notes, reading)


def _basket_lines(content: bytes) -> tuple[list[str], int]:
    """The lines that are not blank, and how many titles and comments stood above them."""
    lines = [
        line.strip(f"{DELIMITERS} ") and line for line in re.split(r"\r\n?|\n", content.decode())
    ]
    start = int(re.fullmatch("sep=.", lines[0]) is not None)  # a hint for Excel
    head = [line.strip(DELIMITERS) for line in lines[start : start + _MOST_TITLES + 1]]
    titles = head[: head.index("")] if "" in head else []
    below = lines[start + len(titles) :][:_HEAD_LINES]
    # A basket of one item has no mark either, but that item recurs, and so would blank lines.
    if len(below) < 10 or "" in below[2:-2] or any(own in line for own in titles for line in below):
        titles = []
    titles = titles if all(mark not in own for own in titles for mark in DELIMITERS) else []
    filled = [line for line in lines[start + len(titles) :] if line]
    comments = next((n for n, line in enumerate(filled) if not line.startswith("# ")), 0)
    return filled[comments:], len(titles) + comments


def split_lines(lines: "pd.Series[Any]", delimiter: str) -> pa.Array:
    """The items of each line, as an Arrow array of lists."""
    texts = pa.chunked_array([pa.array(lines.astype("str"))]).combine_chunks()
    if pc.any(pc.match_substring(texts, '"')).as_py():
        return pa.array([_items(line, delimiter) for line in lines], pa.list_(pa.string()))
    return pc.split_pattern(texts, delimiter)


def holds_basket_lines(path: Path, options: ReadOptions) -> bool:
    """Whether a file's lines are lists of recurring items, not the rows of a table."""
    content, _ = read_utf8(path, options.encoding, _HEAD_BYTES)
    lines = _basket_lines(content)[0][:_HEAD_LINES]
    delimiter = options.delimiter or _delimiter_of(lines)
    rows = [row for line in lines if (row := _items(line, delimiter))]
    rows = rows[1:] if rows and _is_header(rows[0]) else rows
    if len(rows) < 3 or any(_DECIMAL.fullmatch(item) for row in rows for item in row):
        return False
    lengths = Counter(map(len, rows))
    if max(lengths) < 2 or sum(len(set(row)) < len(row) for row in rows) > 0.3 * len(rows):
        return False
    counts = Counter(item for row in rows for item in set(row))
    has_header = all(counts[item] == 1 for item in rows[0])
    if delimiter == " ":
        return not has_header or all(item.isdecimal() for item in counts)
    # A table's cells keep to their columns, and its rows to one length.
    places = Counter(item for item, _ in {(i, n) for row in rows for n, i in enumerate(row)})
    wandering = sum(counts[item] for item, n in places.items() if n > 1) / counts.total()
    is_ragged = max(lengths.values()) < 0.8 * len(rows)
    has_gaps = any(
        re.search(rf"(^|[{delimiter}])[{delimiter}]+[^{delimiter}]", own) for own in lines
    )
    # A stray separator makes a row longer than the header, but only here and there.
    overlong = sum(len(row) > len(rows[0]) for row in rows)
    is_headed_table = has_header and overlong <= 0.02 * len(rows)
    return is_ragged and wandering > 0.3 and not has_gaps and not is_headed_table


def _delimiter_of(lines: list[str]) -> str:
    """The mark that most lines have; a space only where there is no other."""
    mark = max(DELIMITERS, key=lambda mark: sum(mark in line for line in lines))
    return mark if any(mark in line for line in lines) else " "


def _items(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " "), [])
    return [cell.strip() for cell in cells if cell.strip()]


def _is_header(items: list[str]) -> bool:
    """Such as "Item 1, Item 2, Item 3", counting up from the first."""
    numbers = [re.sub(r"\D", "", item) for item in items]
    counts_up = numbers[-2:] == [str(len(items) - 1), str(len(items))] and len(items) > 3
    return counts_up and all(_NUMBERED_TITLE.fullmatch(item) for item in items)
