"""Which reading options apply to a source, and the values to offer for each."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from workbench.data.readers.databases.urls import is_url
from workbench.data.readers.suffixes import SUFFIXES
from workbench.engine.sharing.origin import Origin
from workbench.errors import AmbiguityError

_HEADER_ROWS = 30
_MOST_BUTTON_LETTERS = 84
_TYPING = ("decimal", "date_order", "missing")
_BY_FORMAT = {
    "Delimited text": ("encoding", "delimiter", "header_row", *_TYPING),
    "Workbook": ("sheet", "header_row", *_TYPING),
    "ARFF": ("encoding",),
    "C4.5": ("encoding",),
    "SPSS": ("encoding",),
    "Stata": ("encoding",),
    "SQLite": ("table", *_TYPING),
}


class Option(NamedTuple):
    title: str
    help: str
    labels: dict[Any, str]


OPTIONS = {
    "sheet": Option("Sheet", "The sheet that holds the table.", {}),
    "table": Option("Table", "The database's table or view.", {}),
    "encoding": Option(
        "Encoding",
        "Change this if letters look garbled.",
        {
            "utf-8": "UTF-8",
            "utf-16": "UTF-16",
            "cp1252": "Western",
            "cp1250": "Central European",
            "cp1257": "Baltic",
            "cp1251": "Cyrillic",
            "cp1253": "Greek",
            "cp1254": "Turkish",
            "cp1255": "Hebrew",
            "cp1256": "Arabic",
            "cp874": "Thai",
            "cp1258": "Vietnamese",
            "cp950": "Big5",
            "gb18030": "GB (Chinese)",
            "cp932": "Shift JIS",
            "euc_jp": "EUC-JP",
            "cp949": "Korean",
            "mac_roman": "Mac Roman",
            "cp850": "DOS Western",
        },
    ),
    "delimiter": Option(
        "Delimiter",
        "The mark between the cells of a row.",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space", ":": "Colon"},
    ),
    "header_row": Option(
        "Header",
        "The row that names the columns. Rows above it are skipped.",
        {0: "None"} | {row: f"Row {row}" for row in range(1, _HEADER_ROWS + 1)},
    ),
    "decimal": Option(
        "Decimal mark", "How numbers are written.", {".": "Point (1.5)", ",": "Comma (1,5)"}
    ),
    "date_order": Option(
        "Date order",
        "What 01/02/03 means.",
        {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first", "roc": "Taiwanese year"},
    ),
    "missing": Option(
        "Missing markers",
        "Type more markers of a missing value, with commas between them, and press Enter.",
        {},
    ),
}


def applicable(origin: Origin, reading: Mapping[str, str] | None) -> list[str]:
    """The options worth showing. ``reading`` is None where the source could not be read."""
    if not origin.is_file and not is_url(origin.path):
        return []
    suffix = Path(origin.path.lower().removesuffix(".gz")).suffix
    title = next((title for title, own in SUFFIXES.items() if suffix in own), "Delimited text")
    if is_database(origin, reading) or (origin.parts and title != "Workbook"):
        title = "SQLite"
    names = set(_BY_FORMAT.get(title, ()))
    if reading is not None:
        names = (names & {"missing"}) | reading.keys() | origin.options.keys()
    if not origin.parts or "query" in origin.options:
        names -= {"sheet", "table"}
    return [name for name in OPTIONS if name in names]


def is_database(origin: Origin, reading: Mapping[str, str] | None) -> bool:
    return is_url(origin.path) or bool({"table", "query"} & {*origin.options, *(reading or ())})


def offered(name: str, origin: Origin, reading: Mapping[str, str]) -> tuple[dict[Any, str], Any]:
    """An option's labels by value, and its value now. None leaves it to the reader."""
    labels = OPTIONS[name].labels or {part: part for part in origin.parts}
    value = origin.options.get(name, reading.get(name))
    if name == "header_row" and value is not None:
        value = int(value)
    if value == "utf-8-sig":
        value = "utf-8"
    if value is not None and value not in labels:
        labels = labels | {value: f"Row {value}" if name == "header_row" else str(value)}
    if OPTIONS[name].labels and (value is None or name in origin.options):
        labels = {None: "Automatic"} | labels
    return labels, value


def changed(options: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """``options`` with ``changes``, of which None takes an option away."""
    outdated: dict[str, None] = {}
    if changes.keys() & {"sheet", "table", "query"}:
        outdated = dict.fromkeys(["header_row", "subheaders", "table", "query"])
    return {
        name: own for name, own in {**options, **outdated, **changes}.items() if own is not None
    }


def ways_out(error: BaseException, retry: Callable[..., None]) -> dict[str, Callable[[], None]]:
    """The buttons for a failed read. Answers that do not fit on a line are in the import bar."""
    if not isinstance(error, AmbiguityError):
        is_ragged = "number of fields" in str(error)
        return {"Read as baskets": partial(retry, baskets=True)} if is_ragged else {}
    buttons: dict[str, Callable[[], None]] = {}
    for title, value in error.choices.items():
        if buttons and sum(len(own) + 4 for own in (*buttons, title)) > _MOST_BUTTON_LETTERS:
            break
        buttons[title[:_MOST_BUTTON_LETTERS]] = partial(retry, **{error.option: value})
    return buttons
