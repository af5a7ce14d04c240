"""Rows that add up other rows, as a report has after each of its groups."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.cells.numbers import read_numbers
from workbench.data.cells.plain import PlainNumbers
from workbench.data.cells.spelling import Readings, matches
from workbench.data.columns import Note, counted
from workbench.data.readers.table import RawTable

_LABEL = (
    r"(?i:.*(?:\b(?:sub)?total[es]?|summe|ergebnis|[小合總总総集][計计]):?\s*"
    r"|\s*(?:sub-?total|total (?:for|of)|(?:zwischen)?summe)\b.*|\s*total:? .{1,30})"
)
# Most columns hold no part of such a label, and searching their bytes is quicker than the pattern.
_CLUES = [clue.encode() for clue in ("otal", "OTAL", "umme", "rgebnis", "計", "计")]
_LAST_LABEL = r"(?i:\s*(?:sum|gesamt|insgesamt|all|overall|[總总]和|共[計计]):?\s*)"
_AVERAGE = r"(?i:\s*(?:average|mean|avg):?\s*)"
_ROUNDING = 1e-3
_LAST_ROWS = 20
_ROWS_BEYOND_CHANCE = 5


def drop_subtotals(table: RawTable) -> None:
    """Leave out the rows that are labelled as totals and do add up the rows above them.

    The last row may also be an average, or have no label. A word alone drops no row:
    Total is also a company.
    """
    texts = [cells for cells in table.columns.values() if isinstance(cells, pa.ChunkedArray)]
    if not texts or len(texts[0]) < 3:
        return
    is_suspect = np.zeros(len(texts[0]), bool)
    for cells in texts:
        is_suspect |= _labelled(cells)
    is_named = bool(is_suspect[-1])
    last = pc.fill_null(_plain(texts[0].slice(max(len(is_suspect) - _LAST_ROWS, 0))), "")
    is_blank, is_average = matches(last, r"\s*"), matches(last, _AVERAGE)
    ends = (is_blank, is_average, matches(last, _LAST_LABEL))
    is_suspect[-1] |= any(own[-1] and not own[:-1].any() for own in ends)
    if not is_suspect.any():
        return
    rows = np.flatnonzero(is_suspect)
    columns = (_numbers(cells, rows) for cells in table.columns.values())
    is_total = _add_up(
        (own for own in columns if own is not None), is_suspect, is_average[-1], is_named
    )
    totals, others = rows[is_total], rows[~is_total]
    # A label on many rows is a category.
    if 0 < 4 * len(others) < len(is_suspect) and (label := _label(texts, others[0])):
        text = f"“{label}” looks like a subtotal but is no sum of the rows above, so it stays."
        table.notes.append(Note(f"{text} A filter step can leave out such rows."))
    if not len(totals):
        return
    example = f", such as “{label}”" if (label := _label(texts, totals[0])) else ""
    text = f"Skipped {counted(len(totals), 'row')} summing up the rows above{example}."
    table.notes.append(Note(text, fix_reading={"keep_totals": True}))
    is_kept = np.ones(len(is_suspect), bool)
    is_kept[totals] = False
    for name, cells in table.columns.items():
        if isinstance(cells, PlainNumbers):
            cells.replace(cells.values[is_kept])
        else:
            is_array = isinstance(cells, np.ndarray)
            table.columns[name] = cells[is_kept] if is_array else _plain(cells).filter(is_kept)


def _label(texts: list[pa.ChunkedArray], row: int) -> str:
    cells = pa.array([own[row].as_py() for own in texts], pa.string())
    return next((own.strip()[:80] for own in cells.filter(matches(cells, _LABEL)).to_pylist()), "")


def _plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return cells.cast(pa.string()) if pa.types.is_dictionary(cells.type) else cells


def _labelled(cells: pa.ChunkedArray) -> Bools:
    for chunk in cells.chunks:
        characters = bytes(getattr(chunk, "dictionary", chunk).buffers()[2] or b"")
        # A single byte is found many times faster than a word.
        if any(all(b in characters for b in clue) and clue in characters for clue in _CLUES):
            texts, codes = _distinct(cells)
            return matches(texts, _LABEL)[codes]
    return np.zeros(len(cells), bool)


def _distinct(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """The different texts, and each cell's place among them."""
    encoded = cells.dictionary_encode().combine_chunks()
    texts = pa.concat_arrays([encoded.dictionary, pa.array([""], encoded.dictionary.type)])
    return texts, np.asarray(pc.fill_null(encoded.indices, len(texts) - 1))


def _numbers(cells: Any, rows: Ints) -> Floats | None:
    """A column's values, if it has any in these rows."""
    if isinstance(cells, PlainNumbers):
        return cells.values
    if isinstance(cells, np.ndarray):
        return cells
    if not _read(_distinct(_plain(cells.take(rows)))[0]).readable().any():
        return None
    texts, codes = _distinct(cells)
    readings, counts = _read(texts), np.bincount(codes, minlength=len(texts)).astype(float)
    return readings.by_convention[readings.fitting(counts)[0]][codes]


def _read(texts: pa.Array) -> Readings:
    return read_numbers(pc.utf8_trim_whitespace(texts))


def _add_up(
    columns: Iterable[Floats], is_suspect: Bools, ends_with_means: bool, is_named: bool
) -> Bools:
    """Which suspects hold, in at least half of their numbers, the sums of the rows since the
    suspect before, or else of all the rows above."""
    rows = np.flatnonzero(is_suspect)
    agreeing, filled = np.zeros((2, len(rows)))
    for values in columns:
        is_counted = np.isfinite(values) & ~is_suspect
        sums = np.cumsum(np.where(is_counted, values, 0))[rows]
        if ends_with_means:
            sums[-1] /= max(is_counted.sum(), 1)
        own = values[rows]
        is_filled = np.isfinite(own) & (own != 0)
        fits = np.isclose(own, [np.diff(sums, prepend=0), sums], _ROUNDING, 0).any(axis=0)
        agreeing += fits & is_filled
        filled += is_filled
    is_total: Bools = (agreeing > 0) & (2 * agreeing >= filled)
    # Beside a sum there are often means and ratios, and a long column adds up by no accident.
    if is_named and len(rows) == 1 and rows[0] >= _ROWS_BEYOND_CHANCE:
        is_total = agreeing > 0
    # Where "Total" is only a name, the odd row adds up by chance.
    has_groups = (np.diff(rows, prepend=-1)[is_total] > 2).any()
    return is_total & (has_groups and 2 * is_total.sum() > len(rows))
