"""Opening delimited text: how it parts and quotes its cells, for tables and baskets alike."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, chain, pairwise, zip_longest
from pathlib import Path

import pyarrow as pa

from workbench.data.cells.dates import read_dates
from workbench.data.cells.numbers import read_numbers
from workbench.data.readers.table import ReadOptions
from workbench.data.readers.text import TextFile
from workbench.errors import WorkbenchError

DELIMITERS = ",;\t|"
_SAMPLE_LINES, _LINES_JUDGED, _CHARACTERS_JUDGED = 500, 100, 8_000
_SEP_LINE = re.compile(rb'"?sep=([^\r\n"\x80-\xff])"?[,;]*(?=[\r\n])')
_OTHER_FORMATS = {
    rb"(?is)\s*(<\?xml.{0,400})?<(!doctype html|html|table|head|meta|body)\b|MIME-Version:": (
        "a web page (HTML)"
    ),
    rb"\s*<\?xml": "XML",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON",
    rb"%PDF-": "a PDF document",
}
_WORD = re.compile(r"""\"[^"]*"|'[^']*'(?!\S)|\S+""")
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+\.?(?:[eE][-+]?\d+)?")


class DelimitedText:
    """A file's text in the usual dialect: cells in double quotes, and no stray marks at line ends.

    Unless the user or the file names the delimiter, it is that of a table, whose columns may be
    aligned, or the one that ``choose`` picks from the first lines.
    In ``chunks``, the cells are parted by ``separator``. Lines keep their numbers.
    """

    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        choose: Callable[[list[str]], str] | None = None,
        is_held: bool = True,
    ) -> None:
        likely = options.expected.reading.get("encoding")
        self.file = file = TextFile(path, options.encoding, likely, is_held)
        for pattern, what in _OTHER_FORMATS.items():
            if re.match(pattern, file.start):
                raise WorkbenchError(
                    f"The file holds {what}, which cannot be read as a table. "
                    "Open it in a spreadsheet program and save it as .xlsx or .csv."
                )
        declared = _SEP_LINE.match(file.start)
        self._skipped = declared.end() if declared else 0
        start = file.start[self._skipped :]
        lines = re.split(r"\r\n?|\n", start.decode(errors="ignore"), maxsplit=_SAMPLE_LINES)
        self.lines = lines = [line for line in lines[:_SAMPLE_LINES] if line.strip()] or [""]
        # A spreadsheet that took the lines for one column pads them with its own delimiter.
        bare = [line.rstrip(",;") for line in lines]
        is_padded = any(mark in bare[0] for mark in DELIMITERS)
        mark = options.delimiter or (
            declared[1].decode()
            if declared
            else (choose or _table_delimiter)(bare if is_padded else lines)
        )
        self.delimiter = self.separator = mark
        self._rewrites: list[Callable[[bytes], bytes]] = []
        padding = lines[0][-1:]
        if padding in {",", ";"} - {mark} and _most(lines, f"{padding}$", 1 / 3):
            self._rewrites.append(partial(re.compile(rf"{padding}+(?![^\r\n])".encode()).sub, b""))
        if mark.isascii() and (quoted := _single_quoted_cells(start, mark)):
            self._rewrites.append(partial(quoted.sub, _in_double_quotes))
        if mark == " " and not choose and (gutters := _gutters(lines)):
            self.separator = "\t"
            self._rewrites.append(partial(_with_tabs_in, gutters))

    def chunks(self, size: int) -> Iterator[bytes]:
        parts = self.file.chunks(size)
        parts = chain([next(parts)[self._skipped :]], parts)
        for rewrite in self._rewrites:
            parts = map(rewrite, parts)
        return parts


def _table_delimiter(lines: list[str]) -> str:
    ends = accumulate(map(len, lines[:_LINES_JUDGED]))
    lines = lines[: max(3, sum(end < _CHARACTERS_JUDGED for end in ends))]
    sample = "\n".join(lines)
    present = [mark for mark in DELIMITERS if mark in sample]
    # A mark in the odd cell of a single column parts nothing.
    parting = [mark for mark in present if mark in lines[0] or _most(lines, re.escape(mark))]
    in_first = [mark for mark in present if mark in lines[0]]
    is_marked = bool(in_first) or (bool(parting) and not _is_spaced_evenly(lines))
    if (
        _most(lines, rf'^ *{_NUMBER.pattern}  +{_NUMBER.pattern}(?!\S)|^"[^"]*" +["\w-]')
        or (
            not in_first
            and _most(lines, "  ")
            and (_gutters(lines) or (" " in lines[0].strip() and _is_spaced_evenly(lines)))
        )
        or (not is_marked and _are_columns(lines))
    ):
        return " "
    if len(present) < 2:
        return parting[0] if parting else ","
    if len(in_first) == 1 and len({line.count(in_first[0]) for line in lines}) == 1:
        return in_first[0]  # beyond doubt, and the detector takes as long as 100,000 rows
    import clevercsv  # slow to load

    try:
        dialect = clevercsv.Detector().detect(sample, delimiters=present)
    except clevercsv.Error:
        dialect = None
    return (dialect and dialect.delimiter) or max(present, key=sample.count)


def _most(lines: list[str], pattern: str, share: float = 0.5) -> bool:
    return sum(re.search(pattern, line) is not None for line in lines) > share * len(lines)


def _is_spaced_evenly(lines: list[str]) -> bool:
    """Whether each line has as many words. R's header has one fewer."""
    first, *rows = (_WORD.findall(line) for line in lines)
    widths, names = {len(row) for row in rows}, {row[0] for row in rows if row}
    return widths <= {len(first)} or (widths == {len(first) + 1} and len(names) == len(rows))


def _are_columns(lines: list[str]) -> bool:
    """Whether spaces part columns, and not the words of one column of names or dates."""
    if _most(lines, r"\S  +\S", 0.8):
        return True
    rows = [_WORD.findall(line) for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    body = [row for row in rows[1:] if len(row) == width]
    if width < 2 or count < 0.8 * len(rows) or not body:
        return False
    whole = pa.array([" ".join(row) for row in body])
    if max(read(whole).readable().mean() for read in (read_numbers, read_dates)) > 0.9:
        return False
    columns = zip(*body, strict=True)
    n_numeric = sum(_most(list(cells), f"^{_NUMBER.pattern}$") for cells in columns)
    has_decimals = _most(lines, r"\d\.\d")
    return n_numeric > 0 and (len(rows[0]) == width or (n_numeric > 1 and has_decimals))


def _gutters(lines: list[str]) -> list[tuple[int, int]]:
    """Where aligned columns are parted: the stretches that are blank in each line.

    There are none if each space parts two cells anyway.
    """
    while _most(lines[1:], "  ") and _is_title(lines[0], lines[-1]):
        lines = lines[1:]
    if len(lines) < 3 or any("\t" in line for line in lines) or _is_spaced_evenly(lines):
        return []
    places = zip_longest(*lines, fillvalue=" ")
    outline = "".join(" " if set(place) == {" "} else "x" for place in places)
    gutters = [gap.span() for gap in re.finditer("(?<=x) +(?=x)", outline)]
    # A strip without a title or without cells is part of its nearer neighbour, as in "New York".
    edges = [0, *(start for start, _ in gutters), len(outline)]
    kept = set(range(len(gutters)))
    for n, (left, right) in enumerate(pairwise(edges)):
        is_filled = [bool(line[left:right].strip()) for line in lines]
        sides = [k for k in (n - 1, n) if k in kept and gutters[k][1] - gutters[k][0] == 1]
        are_row_names = n == 0 and len({line[:right] for line in lines}) == len(lines)
        if sides and not are_row_names and not (is_filled[0] and any(is_filled[1:])):
            kept.remove(sides[-1] if lines[0].startswith(" ") else sides[0])
    return [gutters[n] for n in sorted(kept)]


def _is_title(line: str, row: str) -> bool:
    return line.startswith("#") or ("  " not in line and len(line) < 0.8 * len(row))


def _with_tabs_in(gutters: list[tuple[int, int]], chunk: bytes) -> bytes:
    """A line that fills a gutter is left whole, and so is reported as having too few fields."""
    lines = []
    for line in (own.decode() for own in chunk.splitlines()):
        padded = line.ljust(gutters[-1][1])
        cuts = [max(padded.rfind("  ", a - 1, b), padded.find(" ", a, b)) for a, b in gutters]
        cells = (line[a:b].strip() for a, b in pairwise([0, *cuts, len(line)]))
        lines.append("\t".join(cells) if line.strip() and min(cuts) >= 0 else line)
    return "\n".join([*lines, ""]).encode()


def _single_quoted_cells(start: bytes, delimiter: str) -> re.Pattern[bytes] | None:
    """Their pattern, if the file quotes so and its apostrophes are not just part of the text."""
    mark = re.escape(delimiter)
    opening = rf"(?:(?<![^{mark}\r\n].)|(?<=[{mark}] .))"
    inside = r"(?:[^'\\\r\n]|\\.|''|(?<=\w)'(?=\w))*+"
    cell = re.compile(rf"'{opening}({inside})'(?![^{mark}\r\n])".encode())
    if not cell.search(start):
        return None
    rest, n_cells = cell.subn(b"", start)
    n_others = len(re.findall(f"'{opening}".encode(), rest))
    has_double = re.search(f'"{opening}'.encode(), rest)
    return cell if n_cells > 9 * n_others and not has_double else None


def _in_double_quotes(cell: re.Match[bytes]) -> bytes:
    text = cell[1]
    if b"'" in text or b"\\" in text:
        text = re.sub(rb"""\\(['"\\%])|'(')""", rb"\1\2", text)
    return b'"%b"' % text.replace(b'"', b'""')
