"""From the values that a database driver gives to columns."""

import json
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.data.columns import label_of

MOST_BINARY_BYTES = 32  # enough for a key or a hash
_LARGEST_EXACT = 2**53
_BINARY = (bytes, bytearray, memoryview)
_TYPES = {
    str: pa.large_string(),
    bool: pa.bool_(),
    date: pa.date32(),
    datetime: pa.timestamp("us"),  # Arrow turns a time with a zone into UTC
    timedelta: pa.duration("us"),
}


def block_of(values: Sequence[Any], utc_times: bool) -> pa.Array | None:
    """Some of a column's values; None if they are pictures, documents or the like."""
    types = set(map(type, values)) - {NoneType}
    if not types:
        return pa.nulls(len(values))
    if types == {datetime} and not utc_times:
        values = [own.replace(tzinfo=None) if own and own.tzinfo else own for own in values]
    if len(types) == 1 and (only := next(iter(types))) in _TYPES:
        return pa.array(values, _TYPES[only])
    if types <= {int, float, Decimal}:
        numbers = np.array(values, np.float64)
        large = (values[int(row)] for row in np.flatnonzero(np.abs(numbers) >= _LARGEST_EXACT))
        if not any(_is_long_whole_number(value) for value in large):
            return pa.array(numbers, from_pandas=True)
    if any(isinstance(value, _BINARY) and len(value) > MOST_BINARY_BYTES for value in values):
        return None
    return _texts(values)


def column_of(blocks: list[pa.Array]) -> Any:
    """A whole column: typed if all its values are of one type, and else text to be typed."""
    types = {block.type for block in blocks} - {pa.null()}
    if len(types) != 1:
        blocks = [b if b.type == pa.large_string() else _texts(b.to_pylist()) for b in blocks]
        types = {pa.large_string()}
    (own,) = types
    cells = pa.chunked_array([block.cast(own) for block in blocks], own)
    if own == pa.bool_():
        return pd.Categorical(cells.to_numpy().astype(object))
    if own == pa.duration("us"):
        return cells.to_numpy() / np.timedelta64(1, "D")
    if pa.types.is_temporal(own):
        return pd.DatetimeIndex(cells.to_numpy().astype("datetime64[us]"))
    return cells.to_numpy() if own == pa.float64() else cells


def _is_long_whole_number(value: Any) -> bool:
    if isinstance(value, Decimal):
        return value.is_finite() and value == value.to_integral_value()
    return isinstance(value, int)


def _texts(values: Sequence[Any]) -> pa.Array:
    def text(value: Any) -> str:
        if isinstance(value, _BINARY):
            return f"0x{value.hex()}"
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False, default=str)
        return label_of(value)

    return pa.array([None if value is None else text(value) for value in values], pa.large_string())
