"""Parquet."""

import json
from contextlib import suppress
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.readers.parquet import CATEGORIES
from workbench.data.writers.table import Output

_GROUP_ROWS = 250_000


def write_parquet(output: Output, file: BinaryIO) -> list[str]:
    import pyarrow.parquet

    fields, columns = zip(*map(_stored, output.table.schema, output.table.columns), strict=True)
    table = pa.record_batch(list(columns), pa.schema(fields))
    # Looking for repeats among measurements takes most of the time, and seldom finds any.
    repeating = [own.name for own in table.schema if not pyarrow.types.is_floating(own.type)]
    with pyarrow.parquet.ParquetWriter(file, table.schema, use_dictionary=repeating) as writer:
        for start in range(0, len(table), _GROUP_ROWS):
            output.progress(start / len(table))
            writer.write_batch(table.slice(start, _GROUP_ROWS))
    return []


def _stored(field: pa.Field, cells: pa.Array) -> tuple[pa.Field, pa.Array]:
    """Whole numbers are integers. Categories that are numbers or booleans become a plain column,
    which lists them."""
    if cells.type == pa.float64() and cells.null_count < len(cells):
        with suppress(pa.ArrowInvalid):  # a fraction, or too large a number to be exact
            if max(map(abs, pc.min_max(cells).as_py().values())) <= 2**53:
                return field.with_type(pa.int64()), cells.cast(pa.int64())
    if not pa.types.is_dictionary(cells.type):
        return field, cells
    own = cells.dictionary.type
    if pa.types.is_temporal(own):  # as categories, times would lose their zone
        return field.with_type(own), cells.dictionary_decode()
    if not (pa.types.is_integer(own) or pa.types.is_floating(own) or pa.types.is_boolean(own)):
        return field, cells
    listed = json.dumps({"values": cells.dictionary.to_pylist(), "ordered": cells.type.ordered})
    return pa.field(field.name, own, metadata={CATEGORIES: listed}), cells.dictionary_decode()
