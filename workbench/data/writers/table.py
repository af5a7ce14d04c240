"""What a writer takes, and the spelling of cells that the writers share."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Floats
from workbench.data.kinds import as_texts
from workbench.data.readers.table import distinct_names
from workbench.errors import WorkbenchError

Report: TypeAlias = Callable[[float], None]

TEXT = pa.large_string()
_BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Output:
    """``table`` holds numbers, times, text and dictionaries, with null where a cell is missing."""

    table: pa.RecordBatch
    name: str
    weights: Floats | None
    exact: bool
    progress: Report

    def in_blocks(
        self, columns: list[pa.Array], spell: Callable[[list[pa.Array]], pa.Array]
    ) -> Iterator[pa.Buffer]:
        """The bytes of the lines that ``spell`` makes of each block of rows, in order."""
        n_rows, size = len(self.table), max(100, _BLOCK_CELLS // len(columns))

        def block(start: int) -> pa.Buffer:
            lines = spell([cells.slice(start, size) for cells in columns])
            whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
            return pc.binary_join(whole, pa.scalar("", TEXT))[0].as_buffer()

        threads = pa.cpu_count()
        with ThreadPoolExecutor(threads) as pool:
            waiting = []
            for start in range(0, n_rows, size):
                waiting.append(pool.submit(block, start))
                if len(waiting) > threads:
                    yield waiting.pop(0).result()
                    self.progress(start / n_rows)
            yield from (future.result() for future in waiting)


def arrow_table(frame: pd.DataFrame, keeps_types: bool = False) -> pa.RecordBatch:
    """``keeps_types`` is for a format that has booleans, durations and time zones."""
    if not len(frame.columns):
        raise WorkbenchError("There are no columns to save.")
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        names = distinct_names(names)[0]
    return pa.record_batch([_column(cells, keeps_types) for _, cells in frame.items()], names)


def _column(cells: "pd.Series[Any]", keeps_types: bool) -> pa.Array:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes = cells.cat.codes.to_numpy()
        values = _column(cells.cat.categories.to_series(), keeps_types)
        positions = pa.array(codes, mask=codes < 0)
        return pa.DictionaryArray.from_arrays(positions, values, ordered=cells.cat.ordered)
    if cells.dtype.kind == "M":
        moments = pd.DatetimeIndex(pd.to_datetime(cells)).as_unit("us")
        return pa.array(moments if keeps_types else moments.tz_localize(None))
    if cells.dtype.kind == "m" and not keeps_types:
        cells = pd.to_timedelta(cells).dt.total_seconds() / 86_400
    if keeps_types and pd.api.types.infer_dtype(cells) == "boolean":
        return pa.array(cells.astype(object), pa.bool_(), from_pandas=True)
    if cells.dtype.kind == "f":
        return pa.array(cells.to_numpy(np.float64, na_value=np.nan), from_pandas=True)
    if cells.dtype.kind in "ium":
        return pa.table({"cells": cells})["cells"].combine_chunks()
    try:
        return as_texts(cells).combine_chunks()
    except (TypeError, UnicodeError):
        raise WorkbenchError(
            f"“{cells.name}” holds lists or other cells that are not text."
        ) from None


def values_of(cells: pa.Array) -> pa.Array:
    """A dictionary's distinct values, or any other column's cells."""
    return cells.dictionary if pa.types.is_dictionary(cells.type) else cells


def with_values(cells: pa.Array, values: pa.Array) -> pa.Array:
    """A column with a changed copy of its ``values_of``."""
    is_coded = pa.types.is_dictionary(cells.type)
    return pa.DictionaryArray.from_arrays(cells.indices, values) if is_coded else values


def spread(cells: pa.Array, per_value: pa.Array) -> pa.Array:
    """Something that is known of a column's ``values_of``, for each of its rows."""
    return per_value.take(cells.indices) if pa.types.is_dictionary(cells.type) else per_value


def shortest_times(cells: pa.Array) -> pa.Array:
    """Times in the coarsest unit that loses nothing; any other column as it is."""
    if pa.types.is_timestamp(cells.type):
        for coarser in (pa.date32(), pa.timestamp("s"), pa.timestamp("ms")):
            if (rounded := cells.cast(coarser, safe=False)).cast(cells.type).equals(cells):
                return rounded
    return cells


def spelt(cells: pa.Array) -> pa.Array:
    """Cells as text. A number gets the fewest digits that read back as the same number."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    texts = cells.cast(TEXT)
    if pa.types.is_floating(cells.type):
        # Arrow would give an exponent to an eleven-digit account number.
        numbers = cells.to_numpy(zero_copy_only=False)
        is_long = (np.abs(numbers) >= 1e10) & (np.abs(numbers) < 1e15)
        if (is_long := is_long & (numbers == np.floor(numbers))).any():
            whole = pa.array(np.where(is_long, numbers, 0).astype(np.int64))
            return pc.if_else(is_long, whole.cast(TEXT), texts)
    return texts


def filled(block: list[pa.Array], gap: str, empty_row: str) -> list[pa.Array]:
    """Spelt cells with ``gap`` for each null. Readers skip a row with nothing in it, so such a
    row starts with ``empty_row``."""
    first, *others = block
    if all(cells.null_count for cells in block):
        is_empty = reduce(pc.and_, (cells.is_null() for cells in block))
        first = pc.if_else(is_empty, pa.scalar(empty_row, TEXT), first)
    return [cells.fill_null(gap) for cells in (first, *others)]


def joined(*parts: pa.Array | str, between: str = "") -> pa.Array:
    """Each row's parts as one text; null where any part is."""
    texts = [pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, between)]
    return pc.binary_join_element_wise(*texts)
