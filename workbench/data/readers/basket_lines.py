"""Text files with one basket a line."""

import csv
import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.columns import Note
from workbench.data.readers.dialects import DELIMITERS, DelimitedText
from workbench.data.readers.table import RawTable, ReadOptions
from workbench.data.readers.text import CHUNK_BYTES
from workbench.errors import WorkbenchError

CHINESE_LIST_MARKS = "、，；"
_HEAD_BYTES, _HEAD_LINES = 200_000, 500
_MOST_TITLES = 4
_DECIMAL = re.compile(r"-?\d+[.,]\d+")
_LONE_TITLE = re.compile(
    r"(?i)(item|product|basket|transaction)s?([ _]?list)?|(購買|购买)?(商品|品項|品项)(清單|清单)?"
)
_NUMBERED_TITLE = re.compile(r"(?i)(item|product|商品)[ _]?\(?\w?\d*\)?s?")
_QUOTED_OR_LIST_MARK = re.compile(f'("[^"]*")|[{CHINESE_LIST_MARKS}]')


def read_basket_lines(path: Path, options: ReadOptions) -> RawTable:
    """A table whose one column holds the file's lines."""
    text = DelimitedText(path, options, _delimiter_of)
    lines, notes = _basket_lines(b"".join(text.chunks(CHUNK_BYTES)))
    if not lines:
        raise WorkbenchError("The file is empty: it holds only separators.")
    del lines[: options.header_row or 0]
    delimiter = text.separator
    if numbered := _without_row_numbers(lines, delimiter):
        notes.append(Note("The number that starts each line is no item."))
        title, body = numbered
        if title is not None:
            notes.append(Note("The first line is a header, so it is left out."))
        lines = body
    lines, delimiter = _as_lists(lines, delimiter)
    if options.header_row is None and (body := _without_header(lines, delimiter)) is not lines:
        notes.append(Note("The first line is a header, so it is left out."))
        lines = body
    if not lines:
        raise WorkbenchError("The file has a header but no baskets.")
    reading = {"encoding": text.file.encoding, "delimiter": delimiter, "layout": "lines"}
    notes.insert(0, Note("Each line is read as a basket of items."))
    return RawTable({"basket": pd.array(lines, dtype="str")}, notes, reading)


def _basket_lines(content: bytes) -> tuple[list[str], list[Note]]:
    """The lines without titles, comments and blank ones. One of empty cells is an empty basket."""
    given = content.decode().replace("\r\n", "\n").replace("\r", "\n").split("\n")
    lines = [line.strip(f'{DELIMITERS} "') and line for line in given]
    start = next((n for n, line in enumerate(lines) if line), len(lines))
    head = [line.strip(DELIMITERS) for line in lines[start : start + _MOST_TITLES + 1]]
    titles = head[: head.index("")] if "" in head else []
    below = lines[start + len(titles) :][:_HEAD_LINES]
    # A basket of one item has no mark either, but that item recurs, and so would blank lines.
    if len(below) < 10 or "" in below[2:-2] or any(own in line for own in titles for line in below):
        titles = []
    titles = titles if all(mark not in own for own in titles for mark in DELIMITERS) else []
    start = next((n for n in range(start + len(titles), len(lines)) if lines[n]), len(lines))
    kept = [line for line, raw in zip(lines[start:], given[start:], strict=True) if raw.strip(" ")]
    n_blank = len(lines) - start - len(kept) - (not given[-1])
    end = next((n for n in range(len(kept), 0, -1) if kept[n - 1]), 0)
    if all(kept[:end]):
        del kept[end:]  # a spreadsheet's unused rows
    comments = next((n for n, line in enumerate(kept) if not line.startswith("# ")), 0)
    skipped = {"line{} of text above the baskets": len(titles) + comments, "blank line{}": n_blank}
    notes = [
        Note(f"Skipped {n:,} {what.format('s' * (n > 1))}.") for what, n in skipped.items() if n > 0
    ]
    return kept[comments:], notes


def _without_row_numbers(lines: list[str], delimiter: str) -> tuple[str | None, list[str]] | None:
    """The header, if there is one, and what follows the numbers, if each line starts with its own.

    Where the items are numbers too, those in front must count the lines.
    """
    pattern = re.compile(rf'\s*"?([^\W\d]{{0,8}}[-_#]?)(\d+)[.:]?"?(?:{re.escape(delimiter)}|$)')
    has_header = bool(lines) and not pattern.match(lines[0])
    body = [line for line in lines[has_header:] if line]
    head = body[:_HEAD_LINES]
    if len(head) < 3 or len({own[0] for own in map(pattern.match, head) if own}) < len(head):
        return None
    found = [own for own in map(pattern.match, body) if own]
    numbers = [int(own[2]) for own in found]
    if len(set(numbers)) < len(body) or len({own[1] for own in found}) > 1:
        return None
    rests = [line[own.end() :] for line, own in zip(body, found, strict=True)]
    items = {item for line in rests[:_HEAD_LINES] for item in _items(line, delimiter)}
    counts_up = len(body) > 9 and numbers == [*range(numbers[0], numbers[0] + len(body))]
    is_like_items = any((own := pattern.match(i)) and own[1] == found[0][1] for i in items)
    if not items or (is_like_items and not counts_up):
        return None
    return (lines[0] if has_header else None), rests


def _as_lists(lines: list[str], delimiter: str) -> tuple[list[str], str]:
    """The lines with one mark between their items, and that mark."""
    if all(re.fullmatch(r'"[^"]*"|[^",;]*', line) for line in lines):
        lines = [line.strip('"') for line in lines]  # a spreadsheet's single column of lists
        if not any(delimiter in line for line in lines[:_HEAD_LINES]):
            delimiter = _delimiter_of(lines[:_HEAD_LINES], delimiter)
    whole = "\n".join(lines)
    if any(mark in whole for mark in CHINESE_LIST_MARKS):
        lines = _QUOTED_OR_LIST_MARK.sub(lambda own: own[1] or delimiter, whole).split("\n")
    return lines, delimiter


def split_lines(lines: "pd.Series[Any]", delimiter: str) -> pa.Array:
    """The items of each line, as an Arrow array of lists."""
    lines = lines.astype("str").fillna("")
    texts = pa.chunked_array([pa.array(lines)]).combine_chunks()
    if pc.any(pc.match_substring(texts, '"')).as_py():
        return pa.array([_items(line, delimiter) for line in lines], pa.list_(pa.string()))
    return pc.split_pattern(texts, delimiter)


def holds_basket_lines(path: Path, options: ReadOptions) -> bool:
    """Whether a file's lines are lists of recurring items, not the rows of a table."""
    text = DelimitedText(path, options, _delimiter_of)
    lines, delimiter = (
        _basket_lines(next(text.chunks(_HEAD_BYTES)))[0][:_HEAD_LINES],
        text.separator,
    )
    if numbered := _without_row_numbers(lines, delimiter):
        title, rests = numbered
        # Under names of their own, these are the identifiers and the columns of a table.
        names = _items(title or "", delimiter)[1:]
        are_places = all(map(str.isdecimal, names)) and not re.search(r"\d", rests[0])
        is_list = len(names) == 1 and _LONE_TITLE.fullmatch(names[0]) and '"' not in "".join(rests)
        if are_places or is_list or all(map(_NUMBERED_TITLE.fullmatch, names)):
            lines = rests
    lists, mark = _as_lists(lines, delimiter)
    if any(own in line for line in lines for own in CHINESE_LIST_MARKS):
        # The same marks stand in sentences, and in the cells of tables.
        items = [item for line in lists for item in _items(line, mark)]
        is_table = all(delimiter in line for line in lines) and '"' not in lines[-1][:1]
        if is_table or len(set(items)) > 0.7 * len(items):
            return _are_baskets(lines, delimiter)
    return _are_baskets(lists, mark)


def _are_baskets(lines: list[str], delimiter: str) -> bool:
    body = _without_header([line for line in lines if line], delimiter)
    rows = [row for line in body if (row := _items(line, delimiter))]
    lengths = Counter(map(len, rows))
    if len(rows) < 3 or max(lengths) < 2:
        return False
    counts = Counter(item for row in rows for item in set(row))
    has_header = all(counts[item] == 1 for item in rows[0])
    if delimiter == " ":
        is_plain = not any(map(_DECIMAL.fullmatch, counts)) and _share_with_repeats(rows) <= 0.3
        return is_plain and (not has_header or all(item.isdecimal() for item in counts))
    gap = re.compile(rf"(^|[{delimiter}])[{delimiter}]+[^{delimiter}]")
    # A stray separator makes a row longer than the header, but only here and there.
    overlong = sum(len(row) > len(rows[0]) for row in rows)
    if any(map(gap.search, body)) or (has_header and overlong <= 0.02 * len(rows)):
        return False
    # A table's rows keep to one length, and its cells to their columns.
    if max(Counter(line.count(delimiter) for line in body).values()) < 0.5 * len(body):
        return max(lengths.values()) < 0.5 * len(rows)
    places = Counter(item for item, _ in {(i, n) for row in rows for n, i in enumerate(row)})
    wandering = sum(counts[item] for item, n in places.items() if n > 1) / counts.total()
    if _share_with_repeats(rows) > 0.3 or any(map(_DECIMAL.fullmatch, counts)):
        return False
    if max(lengths.values()) < 0.8 * len(rows):
        return wandering > 0.3
    are_words = not any(item.isdecimal() for item in counts)
    return are_words and not has_header and wandering > 0.8 and _share_with_repeats(rows) < 0.02


def _share_with_repeats(rows: list[list[str]]) -> float:
    return sum(len(set(row)) < len(row) for row in rows) / len(rows)


def _delimiter_of(lines: list[str], otherwise: str = " ") -> str:
    """The mark that most lines have. A comma also stands for the Chinese marks."""
    mark = max(DELIMITERS, key=lambda mark: sum(mark in line for line in lines))
    if any(mark in line for line in lines):
        return mark
    return "," if any(own in line for line in lines for own in CHINESE_LIST_MARKS) else otherwise


def _items(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " "), [])
    return [cell.strip() for cell in cells if cell.strip()]


def _without_header(lines: list[str], delimiter: str) -> list[str]:
    """The same list, unless it starts with "Products", "Item 1, Item 2, …" or "0, 1, 2, …"."""
    first = _items(lines[0], delimiter) if lines else []
    below = {item for line in lines[1:_HEAD_LINES] for item in _items(line, delimiter)}
    has_counts = len(first) > 2 and first[0].lower() == "item(s)"
    titles = first[has_counts:]
    if not titles or not below or below.intersection(titles):
        return lines
    numbers = [re.sub(r"\D", "", title) for title in titles]
    counts_up = any(numbers == [*map(str, range(n, n + len(titles)))] for n in (0, 1))
    if len(titles) == 1:
        is_header = _LONE_TITLE.fullmatch(titles[0]) is not None
    elif titles == numbers:
        is_header = counts_up and not any(item.isdecimal() for item in below)
    else:
        is_header = counts_up and all(map(_NUMBERED_TITLE.fullmatch, titles))
    if not is_header:
        return lines
    return [line.partition(delimiter)[2] for line in lines[1:]] if has_counts else lines[1:]
