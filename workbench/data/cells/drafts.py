"""Deciding one column's kind from all of its cells."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.cells.dates import DATE_WORDS, are_year_spans, read_dates, to_moments
from workbench.data.cells.distinct import distinct_texts
from workbench.data.cells.evidence import Evidence
from workbench.data.cells.missing import (
    ALWAYS_MISSING,
    MISSING_AMONG_VALUES,
    are_markers,
    missing_categories,
)
from workbench.data.cells.numbers import (
    NUMBER_WORDS,
    are_codes,
    currencies,
    read_durations,
    read_numbers,
)
from workbench.data.cells.spelling import (
    Conventions,
    Readings,
    matches,
    to_floats,
    with_plain_digits,
)
from workbench.data.columns import Kind, Note, counted
from workbench.errors import WorkbenchError, listed

READ_AS_MISSING = "read as missing."
_MOST_STRAYS = 0.05
_RARE = 0.01
_FEW_STRAYS = 3
_FEW_VALUES = 10
_MOST_CATEGORIES = 100  # beyond this, a column whose cells mostly differ is free text
PROBE_SIZE = 200
_MAYBE_VALUE = f"(?s)(?:[^A-Za-z]|{NUMBER_WORDS}|{DATE_WORDS}).*"


@dataclass
class Draft:
    """A column as distinct texts, before the table's conventions are settled."""

    texts: pa.Array
    codes: Ints
    counts: Floats
    kind: Kind = "nominal"
    readings: Readings | None = None
    note: Note | None = None
    labels: Any = None
    evidence: Evidence | None = None

    def cells(self, values: Floats) -> Any:
        """The whole column, from a value for each text."""
        values = np.where(self.counts > 0, values, np.nan)
        return (to_moments(values) if self.kind == "date" else values)[self.codes]


def values_of(name: str, draft: Draft, values: Floats) -> Any:
    values = np.where(draft.counts > 0, values, np.nan)
    draft.note = _unread_note(name, draft, values) or _percent_note(name, draft, values)
    if draft.counts.any() and np.isnan(values).all():
        what = "a number" if draft.kind == "numeric" else "a date"
        first = _first_of(draft, draft.counts > 0)
        raise WorkbenchError(f"“{name}” cannot be {draft.kind}: {first} is not {what}.")
    return draft.cells(values)


def draft_of(
    name: str, cells: pa.ChunkedArray, kind: Kind | None, conventions: Conventions
) -> Draft:
    texts, codes = distinct_texts(cells, kind != "nominal", conventions.is_guarded)
    counts = np.bincount(codes, minlength=len(texts)).astype(np.float64)
    counts[are_markers(texts, ALWAYS_MISSING)] = 0
    if conventions.missing:
        counts[np.asarray(pc.is_in(texts, pa.array(conventions.missing, texts.type)))] = 0
    if kind not in ("numeric", "date") and not conventions.first_spellings:
        counts[missing_categories(texts, counts > 0, conventions.labels.get(name))] = 0
    draft = Draft(texts, codes, counts, kind or "nominal")
    if kind in ("nominal", "text"):
        return draft
    value_counts = np.where(are_markers(texts, MISSING_AMONG_VALUES), 0.0, counts)
    if kind is not None or not counts.any():
        kind = kind or "numeric"
        return Draft(texts, codes, value_counts, kind, _read(texts, kind, conventions))

    present = value_counts > 0
    probe = texts.take(np.flatnonzero(present)[:PROBE_SIZE])
    candidate = _likely_kind(probe, texts, conventions)
    if candidate == "date" and _are_account_codes(name, probe, conventions):
        candidate = None
    if candidate == "numeric" and are_codes(texts, counts):
        if matches(probe, r"\d+\.\d+").all():
            text = f"“{name}” has zeros in front, so it is read as codes rather than numbers."
            draft.note = Note(text, name, "numeric")
    elif candidate:
        readings = _read(texts, candidate, conventions)
        evidence = Evidence(name, candidate, conventions)
        evidence.add(texts, value_counts, readings)
        values = readings.by_convention[evidence.possible()[0]]
        stray = present & np.isnan(values)
        # A date in another order puts all the others in doubt.
        is_mixed = candidate == "date" and bool((stray & _are_dates(readings)).any())
        if is_mixed or not _are_slips(texts, counts, stray):
            _note_strays(name, draft, candidate, stray)
        elif candidate == "numeric" and len(signs := currencies(texts.filter(~stray))) > 1:
            text = f"“{name}” mixes currencies ({listed(signs)}), so it is set aside as text."
            return Draft(texts, codes, counts, "text", note=Note(text, name, "numeric"))
        else:
            return Draft(texts, codes, value_counts, candidate, readings, evidence=evidence)
    distinct = np.count_nonzero(counts)
    if distinct > max(_MOST_CATEGORIES, counts.sum() / 2):
        draft.kind = "text"
    return draft


def _read(texts: pa.Array, kind: Kind, conventions: Conventions) -> Readings:
    if kind == "date":
        return read_dates(texts, conventions)
    readings = read_numbers(texts)
    if not conventions.first_spellings and (unread := ~readings.readable()).any():
        durations = read_durations(texts.filter(unread))
        for values in readings.by_convention.values():
            values[unread] = durations
    return readings


def _likely_kind(probe: pa.Array, texts: pa.Array, conventions: Conventions) -> Kind | None:
    """What at least half of a column's first texts can be read as."""
    if not len(probe) or matches(with_plain_digits(probe), _MAYBE_VALUE).mean() < 0.5:
        return None
    if read_numbers(probe).readable().mean() >= 0.5:
        return "numeric"
    if np.isnan(read_durations(probe)).mean() <= 0.5:
        # Only a value beyond 24 hours, or a count of days, tells durations from times of day.
        is_long = np.abs(read_durations(texts)) > 1
        return "numeric" if is_long.any() or matches(probe, ".*day.*").any() else None
    are_dates = read_dates(probe, conventions).readable().mean() >= 0.5
    return "date" if are_dates and not are_year_spans(probe) else None


def _are_account_codes(name: str, probe: pa.Array, conventions: Conventions) -> bool:
    """101-01-01 is a Taiwanese date only if its column's name, or the user, says so."""
    is_named = re.search(r"(?i)date|day|time|[日期時时]", name) is not None
    is_wanted = is_named or conventions.date_order == "roc"
    return not is_wanted and bool(matches(probe, r"\d{3}-\d\d?-\d\d?").all())


def _are_dates(readings: Readings) -> Bools:
    return np.asarray(readings.readable() & ~np.asarray(readings.is_doubtful))


def _are_slips(texts: pa.Array, counts: Floats, stray: Bools) -> bool:
    """Whether the strays are few enough to be read as missing. Those with a digit, such as 3+ or
    C5361, may be categories or codes like the rest, and get less benefit of the doubt."""
    if not stray.any():
        return True
    cells, values = counts[stray].sum(), np.count_nonzero(counts[~stray])
    share, is_rare = cells / counts.sum(), cells <= max(1, _RARE * counts.sum())
    if share > _MOST_STRAYS or values < 2:
        return False
    if matches(texts.filter(stray), r".*\d.*").any():
        return bool(is_rare and values > _FEW_VALUES and stray.sum() <= _FEW_STRAYS)
    return bool(is_rare or values > _FEW_VALUES)


def _note_strays(name: str, draft: Draft, kind: Kind, stray: Bools) -> None:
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


def _unread_note(name: str, draft: Draft, values: Floats) -> Note | None:
    unread = (draft.counts > 0) & np.isnan(values)
    if not unread.any():
        return None
    what = "a number" if draft.kind == "numeric" else "a date"
    return Note(f"In “{name}”, {_first_of(draft, unread)} is not {what}: {READ_AS_MISSING}", name)


def _percent_note(name: str, draft: Draft, values: Floats) -> Note | None:
    """Beside 5%, a bare 6 may well have been meant as 6%."""
    is_percent = np.asarray(pc.match_substring(draft.texts, "%")) & (draft.counts > 0)
    is_bare = ~is_percent & (np.abs(values) > 1)
    if not (is_percent.any() and is_bare.any()):
        return None
    first = _first_of(draft, is_bare)
    return Note(f"In “{name}”, {first} has no % sign, so it is not divided by 100.", name)


def _first_of(draft: Draft, texts: Bools) -> str:
    rows = np.flatnonzero(texts[draft.codes])
    others = f" (and {counted(len(rows) - 1, 'other cell')})" if len(rows) > 1 else ""
    return f"“{draft.texts[draft.codes[rows[0]]].as_py()[:40]}” in row {rows[0] + 1:,}{others}"


def labels_of(draft: Draft) -> Any:
    present = draft.counts > 0
    if draft.kind == "text":
        if (
            len(draft.texts) == len(draft.codes)
            and present.all()
            and (draft.codes[1:] > draft.codes[:-1]).all()
        ):
            return pd.array(draft.texts, dtype="str")
        cells = draft.texts.take(pa.array(draft.codes, mask=~present[draft.codes]))
        return pd.array(cells, dtype="str")
    # Sorted, so that the order of the rows does not decide ties or colours.
    order = np.asarray(pc.sort_indices(draft.texts))
    order = order[present[order]]
    if (is_number := matches(draft.texts, r"-?[0-9]+(\.[0-9]+)?"))[order].all():
        order = order[np.argsort(to_floats(draft.texts, is_number)[order], kind="stable")]
    positions = np.full(len(present), -1, np.min_scalar_type(-1 - len(order)))
    positions[order] = np.arange(len(order))
    categories = pd.Index(draft.texts.take(order), dtype="str")
    return pd.Categorical.from_codes(positions.take(draft.codes), categories, validate=False)
