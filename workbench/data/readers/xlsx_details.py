"""What calamine does not report of an .xlsx sheet: leading zeros, and formulas with no result."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

# Another kind of workbook, or one that only calamine can read: it opens without these details.
UNREADABLE = (zipfile.BadZipFile, NotImplementedError, KeyError, ValueError, SyntaxError, OSError)
_CELL = rb'<c r="([A-Z]{1,3})(\d+)"[^>]*? s="(%b)"'
_UNSOLVED = re.compile(rb"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>")


def padded_cells(path: Path, sheet: str) -> Iterator[tuple[int, int, int]]:
    """The row, column and number of digits of each cell with a format such as 00000."""
    try:
        with zipfile.ZipFile(path) as archive:
            digits = _digits_by_style(ElementTree.fromstring(archive.read("xl/styles.xml")))
            content = archive.read(_member_of(archive, sheet)) if digits else b""
    except UNREADABLE:
        return
    for letters, row, style in (
        m.groups() for m in re.finditer(_CELL % b"|".join(digits), content)
    ):
        column = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
        yield int(row) - 1, column - 1, digits[style]


def first_unsolved_formula(path: Path, sheet: str) -> str | None:
    """Its address. A program that writes a workbook often leaves the formulas to Excel."""
    try:
        with zipfile.ZipFile(path) as archive:
            content = archive.read(_member_of(archive, sheet))
    except UNREADABLE:
        return None
    for match in _UNSOLVED.finditer(content):
        cell = content[content.rfind(b"<c ", 0, match.start()) : match.start()]
        # An empty text is a result.
        if b't="str"' not in cell and (address := re.search(rb' r="(\w+)"', cell)):
            return address[1].decode()
    return None


def _digits_by_style(styles: ElementTree.Element) -> dict[bytes, int]:
    codes = {
        own.get("numFmtId"): own.get("formatCode", "")
        for own in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(own.get("numFmtId"), "") for own in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % n: len(code) for n, code in enumerate(used) if re.fullmatch("0{2,30}", code)}


def _member_of(archive: zipfile.ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    ids = {
        own.get("name"): value
        for own in book.iterfind("{*}sheets/{*}sheet")
        for key, value in own.items()
        if key.endswith("}id")
    }
    target = {link.get("Id"): link.get("Target", "") for link in links}[ids[sheet]]
    return target[1:] if target.startswith("/") else f"xl/{target}"
