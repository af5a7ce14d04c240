"""Excel and OpenDocument workbooks."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from workbench.data.columns import Note
from workbench.data.readers.limits import check_size
from workbench.data.readers.sheets import Sheet
from workbench.data.readers.table import RawTable, ReadOptions
from workbench.data.readers.xlsx_details import UNREADABLE, first_unsolved_formula, padded_cells
from workbench.errors import WorkbenchError, listed, suggest

_MOST_SHEET_CELLS = 100_000_000  # calamine's own limit
_ROWS_BETWEEN_REPORTS = 10_000
_BOOK_MEMBER = r"(?i)workbook\.|^content\.xml$"
_ARCHIVE = "This is a zip archive and not a workbook. Unpack it first."
_PROTECTED = "The workbook is protected by a password. Save a copy without one."


def sheet_names(path: Path) -> list[str]:
    with _opened(path) as book:
        return _worksheets(book)


def read_workbook(path: Path, options: ReadOptions) -> RawTable:
    with _opened(path) as book:
        names = _worksheets(book)
        if options.sheet is not None and options.sheet not in names:
            hint = suggest(options.sheet, names)
            raise WorkbenchError(f"There is no sheet “{options.sheet}”. {hint}")
        tried = [options.sheet] if options.sheet else _shown_first(book, names)
        sheet = None
        for name in tried:
            candidate = _load(book, name, path, options)
            if sheet is None or candidate.likeness > sheet.likeness:
                sheet = candidate
            if sheet.is_table:
                break
        unsolved = sheet and sheet.has_gaps and first_unsolved_formula(path, sheet.name)
    if sheet is None or not sheet.rows:
        raise WorkbenchError(
            f"The {f'sheet “{tried[0]}”' if options.sheet else 'workbook'} is empty."
        )
    table = sheet.table(options)
    table.reading["sheet"] = sheet.name
    if unsolved:
        text = (
            f"Formulas such as the one in {unsolved} have no saved result, so they are missing. "
            "Open the workbook in a spreadsheet program and save it."
        )
        table.notes.append(Note(text))
    if options.sheet is None and (others := [f"“{n}”" for n in names if n != sheet.name]):
        table.notes.insert(0, Note(f"Read the sheet “{sheet.name}”, and not {listed(others)}."))
    return table


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineWorkbook, PasswordError

    members = _members(path)
    check_size(sum(member.file_size for member in members), path.stat().st_size)
    try:
        # From a stream, the library goes by the content and not by the suffix.
        with CalamineWorkbook.from_filelike(_with_agreeing_times(path, members)) as book:
            yield book
    except PasswordError as error:
        raise WorkbenchError(_PROTECTED) from error
    except (WorkbenchError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the library is no Exception
        if "limit" in str(error):
            raise WorkbenchError(
                f"A sheet spans more than the limit of {_MOST_SHEET_CELLS:,} cells. Look for a "
                "stray cell far from the table (Ctrl+End goes there), and delete it."
            ) from error
        if not members and "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
            raise WorkbenchError(_PROTECTED) from error
        if members and not any(re.search(_BOOK_MEMBER, member.filename) for member in members):
            raise WorkbenchError(_ARCHIVE) from error
        raise WorkbenchError("This is not a workbook, or it is damaged or cut short.") from error


def _with_agreeing_times(path: Path, members: list[zipfile.ZipInfo]) -> io.BytesIO:
    """A zip file has each member's time twice. Excel lets the two differ; calamine does not."""
    content = io.BytesIO(path.read_bytes())
    for member in members if content.read(2) == b"PK" else ():
        year, month, day, hour, minute, second = member.date_time
        date, time = (year - 1980) << 9 | month << 5 | day, hour << 11 | minute << 5 | second // 2
        struct.pack_into("<HH", content.getbuffer(), member.header_offset + 10, time, date)
    content.seek(0)
    return content


def _members(path: Path) -> list[zipfile.ZipInfo]:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.infolist()
    except UNREADABLE:
        return []


def _worksheets(book: Any) -> list[str]:
    from python_calamine import SheetTypeEnum

    return [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def _shown_first(book: Any, names: list[str]) -> list[str]:
    from python_calamine import SheetVisibleEnum

    shown = {own.name for own in book.sheets_metadata if own.visible == SheetVisibleEnum.Visible}
    return sorted(names, key=lambda name: name not in shown)


def _load(book: Any, name: str, path: Path, options: ReadOptions) -> Sheet:
    from python_calamine import MergedCellsNotSupported

    options.progress(None, f"Opening the sheet “{name}”")
    try:
        source = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = source.merged_cell_ranges
    except MergedCellsNotSupported:
        source, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    if source.start is None:
        return Sheet(name, {}, 0)
    rows = {}
    # The rows start at the top of the sheet, but the cells at the first column in use.
    for index, row in enumerate(source.iter_rows(preserve_errors=True, empty_as_none=True)):
        if row.count(None) < len(row) and any(_is_filled(cell) for cell in row):
            rows[index] = row
        if index % _ROWS_BETWEEN_REPORTS == 0:
            options.progress(index / (source.end[0] + 1), f"Reading: {index:,} rows")
    sheet = Sheet(name, rows, source.start[1], merged)
    sheet.pad(padded_cells(path, name))
    return sheet


def _is_filled(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None
