"""Apache Parquet."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.columns import Note
from workbench.data.readers.frames import typed_column
from workbench.data.readers.limits import check_shape, check_size
from workbench.data.readers.table import RawTable, ReadOptions, distinct_names, respaced
from workbench.errors import WorkbenchError

# Parquet has categories only for text. Those of other types are listed in a field's metadata.
CATEGORIES = b"workbench.categories"

_WHOLE_NUMBERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    try:
        table = _read(path)
        kept, notes = [], []
        for field, cells in zip(table.schema, table.columns, strict=True):
            name = "index" if field.name == "__index_level_0__" else field.name  # pandas' labels
            if (categories := _categories(field, cells)) is not None:
                kept.append((name, categories))
            elif (column := _column(name, cells, options)) is None:
                notes.append(Note(f"“{name}” holds lists or binary data, so it is left out."))
            else:
                kept.append((name, column))
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise WorkbenchError(
            "This is not a Parquet file, or it is damaged or cut short."
        ) from error
    if not kept or not len(table):
        raise WorkbenchError("The table has no rows or no columns.")
    names, renamed = distinct_names(name for name, _ in kept)
    columns = dict(zip(names, (cells for _, cells in kept), strict=True))
    return RawTable(columns, renamed + notes, respaced(name for name, _ in kept))


@contextmanager
def open_parquet(path: Path, **settings: Any) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    # Not a Python file. Arrow's threads may let go of it after the read, which needs the
    # interpreter, and aborts the process if that is shutting down.
    with pa.OSFile(os.fsencode(path)) as stream:
        # Nanoseconds end in 2262, and Spark's tables often hold the year 9999.
        yield ParquetFile(stream, coerce_int96_timestamp_unit="us", **settings)


def _read(path: Path) -> pa.Table:
    with open_parquet(path) as file:
        groups = [file.metadata.row_group(n) for n in range(file.metadata.num_row_groups)]
        rows = max(file.metadata.num_rows, sum(group.num_rows for group in groups))
        check_shape(rows, file.metadata.num_columns)
        check_size(sum(group.total_byte_size for group in groups))
        table = file.read()
    table.validate(full=True)
    if len(table) != rows:
        raise ValueError(f"{len(table)} of {rows} rows were found")
    while any(pa.types.is_struct(own) for own in table.schema.types):
        table = table.flatten()
    return table


def _categories(field: pa.Field, cells: pa.ChunkedArray) -> pd.Categorical | None:
    """The categories that were saved, unless another program has since changed the column."""
    try:
        saved = json.loads((field.metadata or {})[CATEGORIES])
        codes = pc.index_in(cells, pa.array(saved["values"], cells.type))
        if codes.null_count > cells.null_count:
            return None
        positions = codes.fill_null(-1).to_numpy()
        values: Any = pd.Index(saved["values"])
        if pa.types.is_boolean(cells.type):
            values = values.astype(object)  # as those of any other column of booleans are
        return pd.Categorical.from_codes(positions, values, ordered=saved["ordered"])
    except (KeyError, TypeError, ValueError, pa.ArrowException):
        return None


def _column(name: str, cells: pa.ChunkedArray, options: ReadOptions) -> Any:
    if pa.types.is_nested(cells.type):
        return None
    is_text = "string" in str(cells.type) or "binary" in str(cells.type)
    if (is_text or pa.types.is_decimal(cells.type)) and not pa.types.is_dictionary(cells.type):
        try:
            texts = cells.cast(pa.large_string())
        except pa.ArrowInvalid:
            return None
        if is_text or cells.type.scale <= 0:
            return texts
        cells = texts.cast(pa.float64())  # exact, unlike a cast from the decimal itself
    series = cells.to_pandas(date_as_object=False, types_mapper=_WHOLE_NUMBERS.get)
    if pa.types.is_boolean(cells.type):
        series = series.astype("boolean")  # with a null among them, they come as objects
    return typed_column(series.rename(name), options)
