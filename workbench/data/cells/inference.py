"""Deciding each column's kind from all of its cells."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.cells.dates import read_dates, to_moments
from workbench.data.cells.numbers import looks_like_code, read_numbers
from workbench.data.cells.spelling import Readings, matches, to_floats
from workbench.data.columns import Kind, Note, counted
from workbench.errors import AmbiguityError, WorkbenchError

_ALWAYS_MISSING = r"|\?|#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)"
# Words that mean "missing" among numbers and dates, but may be real categories: NA is Namibia.
_MISSING_AMONG_VALUES = r"(?i:n/?a|n\.a\.|nan|nat|null|none|nil|missing|unknown|<na>|\\N)|-+|[–—.]"
MISSING = f"{_ALWAYS_MISSING}|{_MISSING_AMONG_VALUES}"
READ_AS_MISSING = "read as missing."
_MOST_STRAYS = 0.05
_LEAST_PADDED = 0.05
_FEW_VALUES = 10
_MOST_CATEGORIES = 100  # beyond this, a column whose cells mostly differ is free text
_PROBE_SIZE = 200

_QUESTIONS = {
    "numeric": (
        "decimal",
        "In column “{name}”, the mark in {example} may be a decimal or a thousands mark.",
        {"Decimal point (1,234.5)": ".", "Decimal comma (1.234,5)": ","},
    ),
    "date": (
        "date_order",
        "In column “{name}”, the day/month order of dates such as {example} is unclear.",
        {"Day first (31/12/2024)": "dmy", "Month first (12/31/2024)": "mdy"},
    ),
}


@dataclass(frozen=True)
class Conventions:
    """How numbers and dates are spelt, where that is known.

    ``usual_decimal`` applies only when nothing in the table settles the mark.
    """

    decimal: str | None = None
    date_order: str | None = None
    usual_decimal: str | None = "."


@dataclass
class TypedColumns:
    values: dict[str, Any] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    conventions: dict[str, str] = field(default_factory=dict)


@dataclass
class _Draft:
    """A column as distinct texts, before the table's conventions are settled."""

    texts: pa.Array
    codes: Ints
    counts: Floats
    kind: Kind = "nominal"
    readings: Readings | None = None
    note: Note | None = None


def type_columns(
    columns: Mapping[str, pa.ChunkedArray], conventions: Conventions, kinds: Mapping[str, Kind]
) -> TypedColumns:
    """Type columns of text. Those named in ``kinds`` get that kind; cells that do not fit it
    become missing, with a note."""

    def examine(name: str) -> Floats | _Draft:
        plain = None
        if kinds.get(name, "numeric") == "numeric" and conventions.decimal != ",":
            plain = _plain_numbers(columns[name], conventions, forced=name in kinds)
        return _draft(name, columns[name], kinds.get(name)) if plain is None else plain

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        examined = dict(zip(columns, pool.map(examine, columns), strict=True))
    evidence = _evidence(list(examined.values()))
    typed = TypedColumns()
    for option, _, choices in _QUESTIONS.values():
        if len(proven := evidence.intersection(choices.values())) == 1:
            typed.conventions[option] = proven.pop()
    for name, column in examined.items():
        if not isinstance(column, _Draft):
            typed.values[name] = column
            continue
        if column.readings is None:
            typed.values[name] = _labels(column)
        else:
            option = _QUESTIONS[column.kind][0]
            convention = _convention(name, column, column.readings, conventions, evidence)
            values = column.readings.by_convention[convention]
            if column.readings.disputed().any():
                typed.conventions[option] = convention
            column.note = _unread_note(name, column, values)
            if column.counts.any() and np.isnan(values).all():
                what = "a number" if column.kind == "numeric" else "a date"
                first = _first_of(column, column.counts > 0)
                raise WorkbenchError(f"“{name}” cannot be {column.kind}: {first} is not {what}.")
            cells = values[column.codes]
            typed.values[name] = to_moments(cells) if column.kind == "date" else cells
        typed.notes += [column.note] if column.note else []
    return typed


def _plain_numbers(cells: pa.ChunkedArray, conventions: Conventions, forced: bool) -> Floats | None:
    """The quick way for the commonest column; None where it needs a closer look."""
    head = cells.slice(0, _PROBE_SIZE).combine_chunks()
    if (conventions.decimal or conventions.usual_decimal) != ".":
        pointed = matches(head, r".*\..*")
        if not (pointed & ~matches(head, r"[+-]?[1-9]\d{0,2}\.\d{3}")).any():
            return None
    try:
        pc.cast(head, pa.float64())
        values: Floats = pc.cast(cells, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    if forced:
        return values
    whole = values == np.floor(values)
    suspect = whole & (
        np.asarray(pc.fill_null(pc.starts_with(cells, "0"), False)) | (values >= 1e15)
    )
    has_codes = suspect.any() and looks_like_code(pc.unique(cells.filter(suspect))).any()
    return None if has_codes else values


def _draft(name: str, cells: pa.ChunkedArray, kind: Kind | None) -> _Draft:
    encoded = pc.dictionary_encode(pc.fill_null(cells, "").combine_chunks())
    trimmed = pc.dictionary_encode(pc.utf8_trim_whitespace(encoded.dictionary))
    texts = trimmed.dictionary
    codes = np.asarray(trimmed.indices)[np.asarray(encoded.indices)]
    counts = np.bincount(codes, minlength=len(texts)).astype(np.float64)
    counts[matches(texts, _ALWAYS_MISSING)] = 0
    draft = _Draft(texts, codes, counts, kind or "nominal")
    if kind in ("nominal", "text"):
        return draft
    value_counts = np.where(matches(texts, _MISSING_AMONG_VALUES), 0.0, counts)
    if kind is not None:
        reader = read_numbers if kind == "numeric" else read_dates
        return _Draft(texts, codes, value_counts, kind, reader(texts))
    if not counts.any():
        return _Draft(texts, codes, counts, "numeric", read_numbers(texts))

    present = value_counts > 0
    probe = texts.filter(present).slice(0, _PROBE_SIZE)
    candidates: list[tuple[Kind, Any]] = [("numeric", read_numbers), ("date", read_dates)]
    for candidate, read in candidates:
        if len(probe) == 0 or read(probe).readable().mean() < 0.5:
            continue
        if candidate == "numeric" and _are_codes(texts, counts):
            break
        readings = read(texts)
        stray = present & np.isnan(readings.by_convention[readings.fitting(value_counts)[0]])
        if not stray.any():
            return _Draft(texts, codes, value_counts, candidate, readings)
        _note_strays(name, draft, candidate, stray)
    distinct = np.count_nonzero(counts)
    if distinct > max(_MOST_CATEGORIES, counts.sum() / 2):
        draft.kind = "text"
    return draft


def _are_codes(texts: pa.Array, counts: Floats) -> bool:
    """Any 00970 makes a column of codes; a stray 05 among ages does not."""
    is_code = looks_like_code(texts)
    is_short = matches(texts, r"0\d")
    return bool((is_code & ~is_short).any() or counts[is_code].sum() > _LEAST_PADDED * counts.sum())


def _note_strays(name: str, draft: _Draft, kind: Kind, stray: Bools) -> None:
    """A few words among numbers must not make a category of every number."""
    share = draft.counts[stray].sum() / draft.counts.sum()
    if share < 0.5 and np.count_nonzero(draft.counts[~stray]) > max(_FEW_VALUES, stray.sum()):
        draft.kind = "text"
    elif draft.counts[stray].sum() > 1 and share > _MOST_STRAYS:
        return
    what = "numbers" if kind == "numeric" else "dates"
    outcome = "is set aside as text" if draft.kind == "text" else "is read as categories"
    draft.note = Note(
        f"“{name}” holds {what}, except for {_first_of(draft, stray)}, so it {outcome}.", name, kind
    )


def _unread_note(name: str, draft: _Draft, values: Floats) -> Note | None:
    unread = (draft.counts > 0) & np.isnan(values)
    if not unread.any():
        return None
    what = "a number" if draft.kind == "numeric" else "a date"
    return Note(f"In “{name}”, {_first_of(draft, unread)} is not {what}: {READ_AS_MISSING}", name)


def _first_of(draft: _Draft, texts: Bools) -> str:
    rows = np.flatnonzero(texts[draft.codes])
    others = f" (and {counted(len(rows) - 1, 'other cell')})" if len(rows) > 1 else ""
    return f"“{draft.texts[draft.codes[rows[0]]].as_py()[:40]}” in row {rows[0] + 1:,}{others}"


def _evidence(columns: list[Floats | _Draft]) -> set[str]:
    """The conventions that some column proves the table to use."""
    proven = set()
    for column in columns:
        if isinstance(column, _Draft):
            if column.readings and len(fitting := column.readings.fitting(column.counts)) == 1:
                proven.add(fitting[0])
        elif "." not in proven and np.any(column[np.isfinite(column)] % 1):
            proven.add(".")
    return proven


def _convention(
    name: str, draft: _Draft, readings: Readings, conventions: Conventions, evidence: set[str]
) -> str:
    option, question, choices = _QUESTIONS[draft.kind]
    fitting = readings.fitting(draft.counts)
    disputed = np.flatnonzero(readings.disputed())
    if len(fitting) == 1 or len(disputed) == 0:
        return fitting[0]
    if chosen := getattr(conventions, option):
        return str(chosen)
    if len(proven := evidence.intersection(fitting)) == 1:
        return proven.pop()
    if option == "decimal" and conventions.usual_decimal:
        return conventions.usual_decimal
    example = draft.texts[disputed[0]].as_py()
    raise AmbiguityError(question.format(name=name, example=example), option, choices)


def _labels(draft: _Draft) -> Any:
    present = draft.counts > 0
    if draft.kind == "text":
        cells = draft.texts.take(pa.array(draft.codes, mask=~present[draft.codes]))
        return pd.array(cells, dtype="str")
    # Sorted, so that the order of the rows does not decide ties or colours.
    order = np.asarray(pc.sort_indices(draft.texts))
    order = order[present[order]]
    if (is_number := matches(draft.texts, r"-?[0-9]+(\.[0-9]+)?"))[order].all():
        order = order[np.argsort(to_floats(draft.texts, is_number)[order], kind="stable")]
    positions = np.full(len(present), -1)
    positions[order] = np.arange(len(order))
    categories = pd.Index(draft.texts.take(order), dtype="str")
    return pd.Categorical.from_codes(positions[draft.codes], categories)
