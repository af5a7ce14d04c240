"""Apache Parquet."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from workbench.data.columns import Note
from workbench.data.readers.frames import typed_column
from workbench.data.readers.limits import check_shape, check_size
from workbench.data.readers.table import RawTable, ReadOptions, distinct_names, respaced
from workbench.errors import WorkbenchError

_WHOLE_NUMBERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    try:
        table = _read(path)
        kept, notes = [], []
        for name, cells in zip(table.column_names, table.columns, strict=True):
            name = "index" if name == "__index_level_0__" else name  # pandas' row labels
            if (column := _column(name, cells, options.binary_singles)) is None:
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


def _read(path: Path) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as stream:
        file = ParquetFile(stream)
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


def _column(name: str, cells: pa.ChunkedArray, binary_singles: bool = False) -> Any:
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
    return typed_column(series.rename(name), binary_singles)
