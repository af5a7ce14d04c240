"""Finding where a table starts, and whether its first line names the columns."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.data.arrays import Array, Floats
from workbench.data.cells.dates import read_dates
from workbench.data.cells.missing import MISSING
from workbench.data.cells.numbers import read_numbers
from workbench.data.cells.spelling import matches
from workbench.data.columns import Note, counted
from workbench.data.readers.margins import repeats_header
from workbench.data.readers.subheaders import (
    Declared,
    are_values,
    are_words,
    describe_subheader,
    orange_declarations,
    value_columns,
)
from workbench.data.readers.table import RawTable, ReadOptions, distinct_names, respaced
from workbench.errors import WorkbenchError

HEAD_RECORDS = 100
NO_ROWS = "The file has a header but no rows."
_NO_HEADER = "The first row looks like data, so the columns are numbered."
_MOST_COLUMNS_JUDGED = 200
_ROWS_TO_JUDGE_WORDS = 8
_LEAST_ROWS_ON_A_PAGE = 2
_MOST_SUBHEADERS = 3
_TICKS = {"1", "1.0", "x", "y", "yes", "t", "true", "v", "✓", "✔", "是"}


class Line(NamedTuple):
    """A sheet's row, or a delimited record, which spans several lines when a quoted cell does."""

    number: int
    last_number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - list(map(str.strip, self.cells)).count("")


class Start(NamedTuple):
    """A table's first line, and how many lines of text stand above it.

    A header reaches down to ``first.last_number``. In a table that ``holds_ticks`` and nothing
    else, an empty row is data: a basket without a purchase.
    """

    first: Line
    has_header: bool
    is_guessed: bool
    n_above: int
    notes: tuple[Note, ...] = ()
    declared: Declared = Declared({}, {})
    holds_ticks: bool = False

    @property
    def titles(self) -> list[str]:
        return self.first.cells if self.has_header else [""] * len(self.first.cells)

    @property
    def lines_above_body(self) -> int:
        return self.first.last_number if self.has_header else self.first.number - 1

    def table(self, columns: list[Any], is_empty: list[bool]) -> RawTable:
        """The columns under their names, without those that have neither a name nor a cell."""
        titles = self.titles
        kept = [n for n, title in enumerate(titles) if title.strip() or not is_empty[n]]
        names, notes = distinct_names(titles[position] for position in kept)
        if not self.has_header:
            fix: dict[str, str | int] = {"header_row": self.first.number}
            notes = [Note(_NO_HEADER, fix_reading=fix)] if self.is_guessed else []
        if self.n_above:
            notes.append(Note(f"Skipped {counted(self.n_above, 'line')} of text above the table."))
        reading = {"header_row": str(self.first.number if self.has_header else 0)}
        reading |= respaced(titles)
        name_of = dict(zip(kept, names, strict=True))
        return RawTable(
            {name: columns[n] for n, name in name_of.items()},
            [*notes, *self.notes],
            reading,
            kinds={name_of[n]: own for n, own in self.declared.kinds.items() if n in name_of},
            roles={name_of[n]: own for n, own in self.declared.roles.items() if n in name_of},
        )

    def below(self, head: list[Line]) -> list[Line]:
        return [line for line in head if line.number > self.lines_above_body]

    def down_to(self, number: int) -> "Start":
        return self._replace(first=self.first._replace(last_number=number))


def find_start(
    head: list[Line], options: ReadOptions, join_merged: Callable[[Start], Start] | None = None
) -> Start:
    """``join_merged`` adds the row below to a header in which a sheet has merged cells."""
    first, has_header = _first_line(head, options)
    start = Start(first, has_header, options.header_row is None, head.index(first))
    if has_header:
        joined = join_merged(start) if join_merged else start
        start = _under_group_titles(start, head) if joined is start else joined
        start = _with_subheaders(start, head, options)
    if not (body := start.below(head)):
        raise WorkbenchError(NO_ROWS)
    marks = {cell.strip().lower() for line in body for cell in line.cells} - {""}
    has_gaps = any(line.filled < start.first.filled for line in body)
    return start._replace(holds_ticks=has_gaps and len(marks) == 1 and marks <= _TICKS)


def _even_rows(lines: list[Line], width: int) -> list[list[str]]:
    """Only as many columns as it takes to judge."""
    return [line.cells[:_MOST_COLUMNS_JUDGED] for line in lines if len(line.cells) == width]


def _under_group_titles(start: Start, head: list[Line]) -> Start:
    """A line with gaps holds group titles if the next has names in those gaps, above numbers."""
    upper = [cell.strip() for cell in start.titles]
    if all(upper[1:]) or len(below := start.below(head)) < 3:
        return start
    lower = [cell.strip() for cell in below[0].cells]
    upper += [""] * (len(lower) - len(upper))
    rows = _even_rows(below, len(lower))
    if len(upper) > len(lower) or len(rows) < 3 or are_values(rows[0]).any():
        return start
    is_name, has_values = are_words(rows[0]), value_columns(rows[1:])
    is_name |= np.array([cell.strip().lower() == "x" for cell in rows[0]])
    gaps = [n for n in range(1, len(is_name)) if not upper[n] and lower[n]]
    if not (gaps and is_name[gaps].all() and has_values.any() and is_name[has_values].any()):
        return start
    names = [name for name in lower if name]
    if len(set(names)) < len(names):
        groups = pd.Series([title or None for title in upper], dtype=object).ffill().fillna("")
        titles = [f"{g} {n}" if n else top for g, n, top in zip(groups, lower, upper, strict=True)]
    else:
        titles = [name or top for name, top in zip(lower, upper, strict=True)]
    if titles != lower:
        return start._replace(first=Line(start.first.number, below[0].last_number, titles))
    return start._replace(first=below[0], n_above=start.n_above + 1) if start.is_guessed else start


def _with_subheaders(start: Start, head: list[Line], options: ReadOptions) -> Start:
    below = start.below(head)
    if options.subheaders is not None:
        if not (skipped := below[: options.subheaders]):
            return start
        text = f"Left out {counted(len(skipped), 'line')} under the header, as part of it."
        notes = (*start.notes, Note(text, fix_reading={"subheaders": 0}))
        return start.down_to(skipped[-1].last_number)._replace(notes=notes)
    if len(below) > 1:
        third = start.first.last_number + 2  # a line without flags is empty, and not in the head
        flags = below[1].cells if below[1].number == third else []
        if declared := orange_declarations(below[0].cells, flags):
            note = Note("Kinds and roles are those that Orange’s header declares.")
            return start.down_to(third)._replace(declared=declared, notes=(note,))
    width, titles = len(start.titles), start.titles[:_MOST_COLUMNS_JUDGED]
    for n, line in enumerate(below[:_MOST_SUBHEADERS]):
        if len(line.cells) != width:
            break
        rows = _even_rows(below[n:], width)
        if not (what := describe_subheader(titles, line.number, rows, options.missing, n)):
            break
        text = f"Line {line.number:,} holds {what}, so it is left out."
        note = Note(text, fix_reading={"subheaders": n})
        start = start.down_to(line.last_number)._replace(notes=(*start.notes, note))
    return start


def _first_line(head: list[Line], options: ReadOptions) -> tuple[Line, bool]:
    """The first of the lines that belongs to the table, and whether it is a header."""
    if options.header_row:
        for line in head:
            if line.number == options.header_row:
                return line, True
        raise WorkbenchError(
            f"Line {options.header_row:,} is blank or absent, so it is not the header."
        )
    for above, line in zip([head[0], *head], head if options.expected.names else [], strict=False):
        if options.expected.names <= {" ".join(cell.split()) for cell in line.cells}:
            # Some of its names may stand a line higher, beside group titles.
            pairs = zip(above.cells, line.cells, strict=False)
            if above.filled < 2 or not any(top.strip() and not name.strip() for top, name in pairs):
                return line, True
    usual = Counter(line.filled for line in head[len(head) // 2 :]).most_common(1)[0][0]
    width = Counter(len(line.cells) for line in head[len(head) // 2 :]).most_common(1)[0][0]

    def is_title(line: Line) -> bool:
        if line.cells[0].startswith("#") and len(line.cells) != width:
            return True
        if not line.cells[0].strip() and line.filled == len(line.cells) - 1 == width - 1:
            return False  # the header of a table with unnamed row labels
        is_caption = any(cell.strip().endswith((":", "：")) for cell in line.cells[:2])
        return line.filled < usual and line.filled <= max(1 + is_caption, usual // 3)

    start = next((index for index, line in enumerate(head[:-1]) if not is_title(line)), 0)
    # Short lines of any kind are titles if a blank line parts them from a full header.
    full = next(index for index, line in enumerate(head) if line.filled >= usual)
    is_apart = start < full < len(head) - 1 and head[full].number > head[full - 1].last_number + 1
    if is_apart and _is_header(head[full], head[full + 1 :]):
        start = full
    return head[start], options.header_row is None and _is_header(head[start], head[start + 1 :])


def _is_header(first: Line, below: list[Line]) -> bool:
    """A line is a header unless it holds values and fits the columns under it."""
    rows = [line.cells for line in (first, *below) if len(line.cells) == len(first.cells)]
    others = [row for row in rows[1:] if not repeats_header(row, first.cells)]
    # A first row of data may recur too, but then its words also occur apart.
    is_apart = not any(
        a and a == b for row in others for a, b in zip(row, first.cells, strict=True)
    )
    if is_apart and len(others) >= _LEAST_ROWS_ON_A_PAGE * (len(rows) - len(others)):
        rows = [first.cells, *others]
    if len(rows) < 2:
        return True
    half = _MOST_COLUMNS_JUDGED // 2
    cells = np.array([row[:half] + row[half:][-half:] for row in rows], object)
    texts = pa.array([cell.strip() for cell in cells.ravel()], pa.string())
    numbers = np.fmax(*read_numbers(texts).by_convention.values()).reshape(cells.shape)
    is_number, is_date = ~np.isnan(numbers), read_dates(texts).readable().reshape(cells.shape)
    is_word = ~(is_number | is_date | matches(texts, MISSING).reshape(cells.shape))
    if not (is_number[0] | is_date[0]).any():
        return len(rows) <= _ROWS_TO_JUDGE_WORDS or not all(map(_belongs, cells.T))
    has_numbers, has_dates = (kind[1:].mean(axis=0) > 0.5 for kind in (is_number, is_date))
    if (is_word[0] & (has_numbers | has_dates)).any() or (is_date[0] & has_numbers).any():
        return True
    if len(rows) > _ROWS_TO_JUDGE_WORDS:
        for column in cells.T[is_word[0]]:
            counts = Counter(column)
            if counts[column[0]] == 1 and sum(n == 1 for n in counts.values()) == 1:
                return True  # the one word that never recurs among categories
    return _are_labels(numbers[:, is_number[0] & has_numbers])


def _belongs(column: Array) -> bool:
    """Whether a column's first word is one of its values, or a code spelt like the next."""
    first, second = (re.sub(r"\d+", "0", cell) for cell in column[:2])
    return column[0] in column[1:] or (first == second and "0" in first)


def _are_labels(numbers: Floats) -> bool:
    """Whether the first row is years, wavelengths or positions: rising, and unlike the rest."""
    first, rest = numbers[0], numbers[1:]
    if len(first) < 2 or np.any(np.diff(first) <= 0):
        return False
    if len(first) > 2 and first[0] != 1 and np.all(np.diff(first) == 1):
        return True
    if first[0] >= 1900 and first[-1] <= 2100 and not np.any(first % 1):
        return not np.any((rest >= 1900) & (rest <= 2100)) or _are_far(first, rest)
    return _are_far(first, rest)


def _are_far(first: Floats, rest: Floats) -> bool:
    low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
    reach = high - low
    return len(rest) > 3 and bool(np.all((first < low - reach) | (first > high + reach)))
