"""Rows that a report puts among its data: repeats of the header, and footnotes at the end."""

import re

from workbench.data.columns import Note, counted

ROWS_JUDGED = 60
_FOOTNOTE = re.compile(
    r"(?i)((data )?sources?|notes?|quelle|fuente|資料來源|備註|註|注) ?[:：]|[*#©] ?[^\W\d]+ "
    r"|(report )?(generated|exported|printed|created|downloaded)( on| by| at| from|:| \d)"
    r"|\(?\d+ rows?( affected| selected)?\)?\.?$|end of (report|file|data)|page \d+ of \d+$|```$"
)


def footnotes(rows: list[list[str]]) -> tuple[int, list[Note]]:
    """How many of a table's last rows are remarks, and a note on them."""
    end = len(rows)
    while end > 1 and len(rows[0]) > 1 and _stands_alone(rows[end - 1]):
        end -= 1
    if not (count := len(rows) - end):
        return 0, []
    first = next(cell for cell in rows[end] if cell.strip())[:40]
    return count, [Note(f"Skipped {counted(count, 'line')} below the table: “{first}”.")]


def skipped_notes(n_empty: int, n_headers: int) -> list[Note]:
    empty = [Note(f"Skipped {counted(n_empty, 'empty row')}.")] * (n_empty > 0)
    return empty + [Note(f"Skipped {counted(n_headers, 'repeat')} of the header.")] * (
        n_headers > 0
    )


def repeats_header(cells: list[str], titles: list[str]) -> bool:
    """As on each page of a report, or in files that were joined, byte order marks and all."""
    pairs = zip(cells, titles, strict=True)
    return len(titles) > 1 and all(cell.strip('\ufeff" ') == own.strip('" ') for cell, own in pairs)


def is_footnote(cells: list[str]) -> bool:
    """Whether a line starts as a remark under a table does, such as "Source: …"."""
    return _FOOTNOTE.match("".join(cells).strip()) is not None


def _stands_alone(cells: list[str]) -> bool:
    return not any(cell.strip() for cell in cells[1:]) and is_footnote(cells)
