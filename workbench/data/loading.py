"""From a file, a database or a DataFrame to a data set."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard

import pandas as pd
import pyarrow as pa

from workbench.data.blocks import gather_numbers
from workbench.data.cells.drafts import READ_AS_MISSING
from workbench.data.cells.guards import unguarded_names
from workbench.data.cells.inference import type_columns
from workbench.data.cells.missing import without_markers
from workbench.data.cells.plain import PlainNumbers
from workbench.data.columns import KINDS, Column, Kind, Note, Role
from workbench.data.dataset import Dataset
from workbench.data.kinds import holds_codes
from workbench.data.options import validated
from workbench.data.readers.basket_lines import holds_basket_lines, read_basket_lines
from workbench.data.readers.databases.reading import (
    database_name,
    database_tables,
    is_database,
    read_database,
)
from workbench.data.readers.formats import DELIMITED, WORKBOOK, format_of
from workbench.data.readers.frames import read_frame
from workbench.data.readers.subtotals import drop_subtotals
from workbench.data.readers.suffixes import SUFFIXES as SUFFIXES
from workbench.data.readers.table import Expected, Progress, RawTable, ReadOptions, unwatched
from workbench.data.readers.workbooks import sheet_names
from workbench.data.weights import Weighting
from workbench.errors import AmbiguityError, WorkbenchError

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Dataset

GIVEN_MARKERS = "given_missing"
_NA_COLUMNS = "na_columns"
_MOST_MARKERS_SHOWN = 20


def load(
    source: Source,
    target: str | None = None,
    *,
    kinds: Mapping[str, Kind] | None = None,
    roles: Mapping[str, Role] | None = None,
    weights: Weighting | None = None,
    progress: Progress = unwatched,
    **options: Any,
) -> Dataset:
    """Read a file, a database or a DataFrame.

    Kinds, roles and the target are suggested unless given. ``options`` override what the reader
    guesses: ``encoding``, ``delimiter``, ``header_row``, ``subheaders``, ``decimal``,
    ``date_order``, ``missing``, ``sheet``, ``table`` and ``query``.
    ``baskets=True`` reads each line as a basket of items.
    ``keep_totals=True`` keeps the rows that add up other rows.
    ``weights`` says whether row weights are "counts" or "sampling" weights; else it is inferred.
    ``progress`` is called with the share that is done, or None, and what is being done.
    """
    kinds = {str(name): kind for name, kind in (kinds or {}).items()}
    data = (
        source
        if isinstance(source, Dataset)
        else read_table(source, kinds, options, progress=progress)
    )
    for name, kind in kinds.items():
        if data.kinds.get(name) != kind or name not in data.chosen_kinds:
            data = data.with_kind(name, kind)
    for name, role in (roles or {}).items():
        data = data.with_role(str(name), role)
    if weights is not None:
        data = data.with_weighting(weights)
    if target is not None:
        return data.with_role(str(target), "target")
    return data if isinstance(source, Dataset) else data.with_suggested_target()


def load_any(source: Source, target: str | None = None, **options: Any) -> Dataset:
    """Like ``load``, but a file that looks like one basket a line is read as that."""
    if is_file(source) and target is None and "baskets" not in options:
        path = Path(source)
        reading = {
            n: value for n, value in options.items() if n not in ("kinds", "roles", "weights")
        }
        with naming(path.name):
            chosen = validated(ReadOptions, reading, "reader option")
            options["baskets"] = format_of(path) is DELIMITED and holds_basket_lines(path, chosen)
    return load(source, target, **options)


def read_table(
    source: str | os.PathLike[str] | pd.DataFrame,
    kinds: Mapping[str, Kind],
    options: Mapping[str, Any],
    other_kind: Kind | None = None,
    progress: Progress = unwatched,
) -> Dataset:
    """A data set without a target. Columns of text get the kind that ``kinds`` names, or else
    ``other_kind``, or else the one that fits."""
    wishes = {"progress": progress, "kinds": kinds, "other_kind": other_kind}
    chosen = validated(ReadOptions, {**wishes, **options}, "reader option")
    if isinstance(source, pd.DataFrame):
        return _typed(read_frame(source, chosen), "data", chosen)
    if not isinstance(source, str | os.PathLike):
        raise WorkbenchError(f"Data must be a path or a DataFrame, not {type(source).__name__}.")
    chosen.progress(None, "Opening")
    name = Path(source).name if is_file(source) else database_name(source)
    with naming(name):
        if is_file(source):
            raw = read_file(Path(source), chosen)
        else:
            raw = read_database(source, chosen)
            raw.reading.setdefault("format", "Database")
        return _typed(raw, name, chosen)


def parts_of(source: Source) -> list[str]:
    """The names of a workbook's sheets or a database's tables; none for any other source."""
    if is_file(source):
        path = Path(source)
        with naming(path.name):
            return sheet_names(path) if format_of(path) is WORKBOOK else []
    if not isinstance(source, str | os.PathLike):
        return []
    with naming(database_name(source)):
        return database_tables(source)


def read_like(source: Source, columns: Iterable[Column], reading: Mapping[str, str]) -> Dataset:
    """New rows for a model: its columns get their kinds, and the others stay text.

    Where the rows alone leave a spelling ambiguous, that of the training file applies. So do
    the missing markers that the user gave for it.
    """
    if isinstance(source, Dataset):
        return _with_known_na(source, columns)
    columns = list(columns)
    kinds = {column.name: column.kind for column in columns}
    labels = {column.name: column.labels for column in columns}
    expected = Expected(frozenset(kinds), dict(reading), labels)
    options = {"expected": expected, "missing": json.loads(reading.get(GIVEN_MARKERS, "[]"))}
    return read_table(source, kinds, options, other_kind="text")


def _with_known_na(data: Dataset, columns: Iterable[Column]) -> Dataset:
    """Give back the NA that loading read as missing, where a model knows it as a category."""
    emptied = json.loads(data.reading.get(_NA_COLUMNS, "[]"))
    restored = {
        own.name: data.frame[own.name].astype(object).fillna("NA").astype("category")
        for own in columns
        if own.name in emptied and own.name in data.roles and "NA" in own.values
    }
    return replace(data, frame=data.frame.assign(**restored)) if restored else data


def unread_notes(data: Dataset, columns: Iterable[Column]) -> list[str]:
    """The notes on cells of these columns that did not fit their kind."""
    names = {column.name for column in columns}
    return [n.text for n in data.notes if n.column in names and n.text.endswith(READ_AS_MISSING)]


def is_file(source: Source) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike) and not is_database(source)


def read_file(path: Path, options: ReadOptions) -> RawTable:
    own = format_of(path)
    if options.table or options.query:
        raise WorkbenchError("It is not a database, so it has no tables and takes no query.")
    if options.sheet and own is not WORKBOOK:
        raise WorkbenchError("It is not a workbook, so it has no sheets.")
    raw = (read_basket_lines if options.baskets else own.read)(path, options)
    if own in (DELIMITED, WORKBOOK) and not (options.baskets or options.keep_totals):
        drop_subtotals(raw)
    raw.reading = {"format": "Basket lines" if options.baskets else own.title} | raw.reading
    return raw


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put the source's name in front of any reading error."""
    try:
        yield
    except AmbiguityError as error:
        raise AmbiguityError(f"{name}: {error.question}", error.option, error.choices) from None
    except WorkbenchError as error:
        raise WorkbenchError(f"{name}: {error}") from None
    except OSError as error:
        raise WorkbenchError(f"{name}: The file cannot be opened: {error.strerror}.") from None


def _with_codes_as_categories(data: Dataset, declared: set[str]) -> Dataset:
    for name in data.names_with("input"):
        if name not in declared and holds_codes(name, data.frame):
            text = f"“{name}” is named like a code, so it is read as categories."
            changed = data.with_kind(name, "nominal")
            notes = (*data.notes, Note(text, name, "numeric"))
            data = replace(changed, notes=notes, chosen_kinds=data.chosen_kinds)
    return data


def _typed(raw: RawTable, name: str, options: ReadOptions) -> Dataset:
    conventions = options.conventions(raw.usual_decimal, raw.reading.get("delimiter"))
    columns = raw.columns
    if conventions.is_guarded and (renamed := unguarded_names(columns, options.expected.names)):
        columns = {renamed.get(key, key): columns.pop(key) for key in list(columns)}
    order = list(columns)
    untyped = pa.ChunkedArray | PlainNumbers
    texts = {key: columns.pop(key) for key in order if isinstance(columns[key], untyped)}
    has_texts = bool(texts)
    kinds = raw.kinds | options.kinds
    forced = {key: kind for key in texts if (kind := kinds.get(key, options.other_kind)) in KINDS}
    typed = type_columns(
        texts, conventions, forced, lambda share: options.progress(share, "Finding the kinds")
    )
    columns = {key: (columns if key in columns else typed.values).pop(key) for key in order}

    reading = raw.reading | typed.conventions
    if "delimiter" in reading and raw.usual_decimal and has_texts:
        reading.setdefault("decimal", raw.usual_decimal)
    reading |= options.model_dump(include={"decimal", "date_order"}, exclude_none=True)
    met = sorted(typed.markers.difference(options.missing))[:_MOST_MARKERS_SHOWN]
    reading["missing"] = ",".join([*options.missing, *met])
    if typed.na_columns:
        reading[_NA_COLUMNS] = json.dumps(typed.na_columns)
    if options.missing:
        reading[GIVEN_MARKERS] = json.dumps(options.missing)
        for key, cells in columns.items():
            columns[key] = without_markers(cells, options.missing, reading.get("decimal", "."))

    pa.default_memory_pool().release_unused()
    gather_numbers(columns)
    pa.default_memory_pool().release_unused()
    data = Dataset.with_suggested_roles(
        pd.DataFrame(columns, copy=False),
        raw.notes + typed.notes,
        forced,
        name=name,
        reading=reading,
        file_weights=raw.weights,
    )
    if options.other_kind is None and reading.get("format") != "ARFF":  # which declares its kinds
        data = _with_codes_as_categories(data, {*kinds, *raw.roles})
    for key, role in raw.roles.items():
        if role != "target" or (options.other_kind is None and data.kinds[key] != "date"):
            data = data.with_role(key, role)
    return data
