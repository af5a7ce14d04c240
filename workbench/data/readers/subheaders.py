"""Rows under a header that are no data: units, a translation, or Orange's declarations."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from workbench.data.arrays import Bools
from workbench.data.cells.dates import read_dates
from workbench.data.cells.missing import MISSING
from workbench.data.cells.numbers import read_numbers
from workbench.data.cells.spelling import matches
from workbench.data.columns import Kind, Role
from workbench.errors import AmbiguityError

_ROWS_COMPARED = 20
_NO_VALUE = (
    rf"[\[(]?(?:{MISSING}|(?i:blank|n/?d|n\.d\.|x)|[*.…]+|#.*|[無无缺]|不[詳详明]|未知)[\])]?"
)
_UNIT = re.compile(r"[\[(].*[\])]|[^\d]{1,12}[23]?")
_SURE_UNIT = re.compile(
    r"[\[(].*[\])]|.*[%°/$€£¥²³µ].*|[a-z]{1,2}[23]?|USD|EUR|GBP|kWh|mph|ppm|[公毫]?[斤克米分里升]|[元歲岁]"
    r"|(?i:(year|month|day|hour|minute|min|second|sec|dollar|euro|gram|metre|meter|lb)s?|percent)"
)
_NOT_LATIN = re.compile(r"[\u0370-\u1dff\u3040-\ud7ff]")
_ORANGE_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["d", "discrete"], "nominal"),
    **dict.fromkeys(["c", "continuous"], "numeric"),
    **dict.fromkeys(["s", "string", "text"], "text"),
}
_ORANGE_ROLES: dict[str, Role] = {
    **dict.fromkeys(["c", "class"], "target"),
    **dict.fromkeys(["m", "meta", "i", "ignore"], "ignored"),
    **dict.fromkeys(["w", "weight"], "weight"),
}


class Declared(NamedTuple):
    """The kinds and roles that a header states, by the position of the column."""

    kinds: dict[int, Kind]
    roles: dict[int, Role]


def orange_declarations(types: list[str], flags: list[str]) -> Declared | None:
    """The second and third line of a .tab file. A type may be a list of the column's values."""
    types, words = [cell.strip() for cell in types], [cell.split() for cell in flags]
    named = sum(cell in {*_ORANGE_KINDS, "t", "time"} for cell in types)
    if (
        not all(cell in {*_ORANGE_KINDS, "t", "time", ""} or " " in cell for cell in types)
        or not all(word in _ORANGE_ROLES or "=" in word for cell in words for word in cell)
        or (all(len(cell) == 1 for cell in flags) and flags)  # a row of one-letter codes
        or not (["class"] in words or (named > 1 and 2 * named >= len(types)))
    ):
        return None
    kinds = {n: _ORANGE_KINDS.get(t, "nominal") for n, t in enumerate(types) if t not in "time"}
    roles = {n: _ORANGE_ROLES[w] for n, cell in enumerate(words) for w in cell if "=" not in w}
    return Declared(kinds, roles)


def are_values(cells: list[str]) -> Bools:
    texts = pa.array([cell.strip() for cell in cells], pa.string())
    return read_numbers(texts).readable() | read_dates(texts).readable()


def are_words(cells: list[str], markers: tuple[str, ...] = ()) -> Bools:
    """Which cells could name something: they are no number, date or marker of a missing value."""
    stripped = [cell.strip() for cell in cells]
    is_missing = matches(pa.array(stripped, pa.string()), _NO_VALUE)
    is_given = np.array([cell in markers for cell in stripped], bool)
    return np.asarray(~(are_values(cells) | is_missing | is_given))


def value_columns(rows: list[list[str]]) -> Bools:
    """Which columns of a table's first rows hold more numbers and dates than words."""
    cells = [cell for row in rows[:_ROWS_COMPARED] for cell in row]
    values, words = (own(cells).reshape(-1, len(rows[0])) for own in (are_values, are_words))
    return np.asarray(values.sum(axis=0) > words.sum(axis=0))


def describe_subheader(
    titles: list[str], line: int, rows: list[list[str]], markers: tuple[str, ...], n_above: int
) -> str | None:
    """What the first of the rows holds, if it is no data. ``line`` is its number, and
    ``n_above`` counts the subheaders before it."""
    first, below = [cell.strip() for cell in rows[0]], rows[1:]
    if len(first) > 1 and all(re.fullmatch(r"[-=]{3,}", cell) for cell in first):
        return "a rule"
    if len(below) < 2 or are_values(first).any():
        return None
    is_word, has_values = are_words(first, markers), value_columns(below)
    # A word that is met again in its column is one of that column's values.
    if any(row[n].strip() == first[n] for n in np.flatnonzero(is_word) for row in below):
        return None
    above_values = [first[n] for n in np.flatnonzero(is_word & has_values)]
    others = [first[n] for n in np.flatnonzero(~has_values)]
    has_markers = any(first[n] not in ("", "-") for n in np.flatnonzero(~is_word))
    if (
        len(above_values) > 1
        and not has_markers
        and all(map(_UNIT.fullmatch, above_values))
        and all(cell in ("", "-") or cell[0] in "[(" for cell in others)
    ):
        # "kg, cm" are units, but "absent, sick" may be answers.
        is_sure = any(map(_SURE_UNIT.fullmatch, above_values))
        return "units" if is_sure else _ask(line, n_above, above_values[0])
    words = np.flatnonzero(is_word)
    if len({first[n] for n in words}) < max(2, 0.8 * sum(bool(own.strip()) for own in titles)):
        return None
    foreign = [n for n in words if _is_latin(first[n]) != _is_latin(titles[n])]
    is_translation = 2 * len(foreign) > len(words)
    n_unlike = len(above_values) + sum(
        not has_values[n] and all(_is_latin(row[n]) != _is_latin(first[n]) for row in below)
        for n in (foreign if is_translation else ())
    )
    evidence = n_unlike + is_translation * (n_unlike > 0)
    # In the header's own script, single words may be answers, however many there are.
    are_phrases = 2 * sum(" " in first[n] for n in words) >= len(words)
    # And above only a few rows of words, it may be a row in another language.
    stands_out = bool(above_values) or 2 * len(below) >= _ROWS_COMPARED
    is_sure = evidence > 2 and stands_out and (is_translation or are_phrases)
    if evidence >= 2 and not is_sure:
        return _ask(line, n_above, (above_values or first)[0])
    return "a second header" if is_sure else None


def _is_latin(text: str) -> bool:
    return _NOT_LATIN.search(text) is None


def _ask(line: int, n_above: int, word: str) -> str:
    raise AmbiguityError(
        f"Line {line:,} has words such as “{word}”, unlike the rows below it. "
        "Is it part of the header?",
        "subheaders",
        {"It is part of the header": str(n_above + 1), "It is a row of data": str(n_above)},
    )
