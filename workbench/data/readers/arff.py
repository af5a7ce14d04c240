"""Weka's attribute-relation file format."""

import io
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench.data.arrays import Floats, Ints
from workbench.data.cells.spelling import matches
from workbench.data.columns import Note, counted
from workbench.data.readers.ahead import Crew
from workbench.data.readers.arff_header import (
    Attribute,
    Lines,
    read_dates,
    read_header,
    tokenised,
    unquote,
)
from workbench.data.readers.headers import NO_ROWS
from workbench.data.readers.limits import check_shape
from workbench.data.readers.table import RawTable, ReadOptions, distinct_names
from workbench.data.readers.text import TextFile
from workbench.errors import WorkbenchError

_ONE_TOKEN = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^ \t,{}'"%]+"""
_ROWS_BETWEEN_REPORTS = 10_000


class _Source:
    """A file's text, which can be read by lines at first and then by chunks."""

    def __init__(self, text: TextFile) -> None:
        self.text = text
        chunks = text.chunks()
        self._chunks = chunks if b"\n" in text.start else (c.replace(b"\r", b"\n") for c in chunks)
        self._current = io.BytesIO()

    def lines(self) -> Iterator[bytes]:
        for chunk in self._chunks:
            self._current = io.BytesIO(chunk)
            yield from iter(self._current.readline, b"")

    def rest(self) -> Iterator[bytes]:
        return chain([self._current.read()], self._chunks)


def read_arff(path: Path, options: ReadOptions) -> RawTable:
    text = TextFile(path, options.encoding)
    source = _Source(text)
    attributes = read_header(tokenised(source.lines()))
    check_shape(0, len(attributes))
    notes = []
    columns, weights = None, None
    bag = next((own for own in attributes if own.members), None)
    if bag is None:
        columns = _plain_columns(source, attributes, options)
    if columns is None:
        lines = tokenised(_Source(text).lines())
        read_header(lines)
    if bag:
        place = attributes.index(bag)
        lines = _flattened(lines, attributes, place)
        attributes = [*attributes[:place], *bag.members, *attributes[place + 1 :]]
        notes.append(
            Note(
                f"Each instance in the bags of “{bag.name}” is a row, which repeats the other "
                "values of its bag."
            )
        )
    if columns is None:
        columns, weights = _any_columns(lines, attributes, options)
    names, renamed = distinct_names(attribute.name for attribute in attributes)
    reading = {"encoding": text.encoding}
    raw = RawTable(dict(zip(names, columns, strict=True)), renamed + notes, reading, weights)
    if bag and place == 1:  # the format puts each bag's identifier before it
        raw.roles[names[0]] = "id"
    return raw


def _plain_columns(
    source: _Source, attributes: list[Attribute], options: ReadOptions
) -> list[Any] | None:
    """The quick way, for faultless rows with one comma between values; None for any others."""
    parts: list[list[Any]] = [[] for _ in attributes]
    rows = 0

    def split(chunk: bytes) -> list[Any]:
        return [
            _numbers(attribute, cells, options) if attribute.type == "numeric" else cells
            for attribute, cells in zip(attributes, _cells(chunk, len(attributes)), strict=True)
        ]

    def whole(place: int) -> Any:
        attribute, own, parts[place] = attributes[place], parts[place], []
        if attribute.type == "numeric":
            return np.concatenate(own)
        chunks = [chunk for cells in own for chunk in cells.chunks]
        return _plain_column(attribute, pa.chunked_array(chunks), options)

    bodies = (re.sub(rb"(?m)^%.*", b"", own) if b"%" in own else own for own in source.rest())
    try:
        with Crew() as crew:
            for block in crew.ahead(split, (own for own in bodies if own and not own.isspace())):
                rows += len(block[0])
                check_shape(rows, len(attributes))
                options.progress(source.text.share_read, f"Reading: {counted(rows, 'row')}")
                for own, cells in zip(parts, block, strict=True):
                    own.append(cells)
            return list(crew.map(whole, range(len(parts)))) if rows else None
    except (pa.ArrowInvalid, WorkbenchError):
        return None


def _cells(body: bytes, width: int) -> list[pa.ChunkedArray]:
    names = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.py_buffer(body),
        pyarrow.csv.ReadOptions(column_names=names, block_size=len(body) + 1, use_threads=False),
        pyarrow.csv.ParseOptions(quote_char=False),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=["?"],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return list(table.columns)


def _numbers(attribute: Attribute, cells: pa.ChunkedArray, options: ReadOptions) -> Any:
    with suppress(pa.ArrowInvalid):
        cells.slice(0, 1).cast(pa.float64())  # a failing cast is slow
        return cells.cast(pa.float64()).to_numpy()
    with suppress(pa.ArrowInvalid):  # as after ", "
        trimmed = pc.utf8_trim(cells, " \t")
        return pc.if_else(pc.equal(trimmed, "?"), None, trimmed).cast(pa.float64()).to_numpy()
    return _plain_column(attribute, cells, options)


def _plain_column(attribute: Attribute, cells: pa.ChunkedArray, options: ReadOptions) -> Any:
    encoded = pc.dictionary_encode(pc.utf8_trim(pc.fill_null(cells, "?"), " \t")).combine_chunks()
    if not matches(encoded.dictionary, _ONE_TOKEN).all():
        raise WorkbenchError("A cell is not one value.")
    codes = np.asarray(encoded.indices)
    return _typed(attribute, encoded.dictionary.to_pylist(), codes, range(len(codes)), options)


def _any_columns(
    lines: Lines, attributes: list[Attribute], options: ReadOptions
) -> tuple[list[Any], Floats | None]:
    """The columns and weights. Only the values that are written are held, as rows can be sparse."""
    width = len(attributes)
    numbers, weights, lengths = [], [], []
    cells: list[str] = []
    places, every_place = array("i"), array("i", range(width))
    for number, tokens in lines:
        weights.append(_pop_weight(number, tokens))
        own_places, values = _row(number, tokens, width)
        places.extend(every_place if own_places is None else own_places)
        cells += values
        lengths.append(len(values))
        numbers.append(number)
        if len(numbers) % _ROWS_BETWEEN_REPORTS == 0:
            check_shape(len(numbers), width)
            options.progress(None, f"Reading: {counted(len(numbers), 'row')}")
    if not numbers:
        raise WorkbenchError(NO_ROWS)
    rows, written = np.repeat(np.arange(len(numbers)), lengths), np.array(cells, object)
    by_column = np.split(
        np.argsort(places, kind="stable"), np.cumsum(np.bincount(places, minlength=width))[:-1]
    )
    columns = []
    for attribute, own in zip(attributes, by_column, strict=True):
        own_codes, distinct = pd.factorize(written[own])
        codes = np.full(len(numbers), len(distinct))
        codes[rows[own]] = own_codes
        columns.append(_typed(attribute, [*distinct, attribute.omitted], codes, numbers, options))
    return columns, np.array(weights) if any(weight != 1 for weight in weights) else None


def _flattened(lines: Lines, attributes: list[Attribute], place: int) -> Lines:
    """A row for each instance in a bag, and one of missing values for an empty bag."""
    members = attributes[place].members
    for number, tokens in lines:
        weight = ["{", repr(_pop_weight(number, tokens)), "}"]
        outer = _whole_row(number, tokens, attributes)
        bag = "" if outer[place] == "?" else unquote(outer[place])
        instances = [own for _, own in tokenised(bag.encode().splitlines())]
        for instance in instances or [["?"] * len(members)]:
            _pop_weight(number, instance)
            inner = _whole_row(number, instance, members)
            yield number, [*outer[:place], *inner, *outer[place + 1 :], *weight]


def _whole_row(number: int, tokens: list[str], attributes: list[Attribute]) -> list[str]:
    places, values = _row(number, tokens, len(attributes))
    if places is None:
        return values
    written = dict(zip(places, values, strict=True))
    return [written.get(place, own.omitted) for place, own in enumerate(attributes)]


def _pop_weight(number: int, tokens: list[str]) -> float:
    if len(tokens) < 4 or (tokens[-3], tokens[-1]) != ("{", "}"):
        return 1.0
    weight = tokens[-2]
    del tokens[-3:]
    try:
        return float(weight)
    except ValueError as error:
        raise WorkbenchError(f"The weight {weight} on line {number:,} is not a number.") from error


def _row(number: int, tokens: list[str], width: int) -> tuple[list[int] | None, list[str]]:
    """A row's values, and their attributes' places if it is sparse."""
    if tokens[0] != "{":
        if len(tokens) != width:
            raise WorkbenchError(
                f"The number of values on line {number:,} is {len(tokens):,}, "
                f"but {width:,} attributes are declared."
            )
        return None, tokens
    if tokens[-1] != "}" or len(tokens) % 2:
        raise WorkbenchError(f"The sparse row on line {number:,} is not {{index value, …}}.")
    for index in tokens[1:-1:2]:
        if not (index.isdecimal() and len(index) < 10 and int(index) < width):
            raise WorkbenchError(f"On line {number:,}, {index} is not an attribute's index.")
    return list(map(int, tokens[1:-1:2])), tokens[2:-1:2]


def _typed(
    attribute: Attribute, tokens: list[str], codes: Ints, lines: Sequence[int], options: ReadOptions
) -> Any:
    """A column from its different tokens and each row's place among them."""
    texts = pd.Index([None if token == "?" else unquote(token) for token in tokens], dtype="str")
    if options.missing:
        texts = texts.where(~texts.isin(options.missing))
    values: Any = texts
    fault = ""
    if attribute.type == "nominal":
        labels = pd.Index(attribute.labels, dtype="str")
        values = pd.Categorical.from_codes(labels.get_indexer(texts), labels)
        fault = "is not declared for"
    elif attribute.type == "numeric":
        values = np.array([_number(text) for text in texts])
        texts = texts.where(texts.str.lower() != "nan")
        fault = "is not a number, as it must be in"
    elif attribute.type == "date":
        values = read_dates(texts, attribute)
        fault = f"does not fit the date pattern {attribute.date_pattern} of"
    if len(bad := np.flatnonzero(pd.isna(values) & texts.notna())):
        line = lines[int(np.argmax(codes == bad[0]))]
        raise WorkbenchError(f"“{texts[bad[0]]}” on line {line:,} {fault} “{attribute.name}”.")
    return values[codes]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
