"""Coding Python lists of items, which takes longer than mining them unless it is done with care."""

import contextlib
import operator
import struct
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Ints
from workbench.data.columns import label_of
from workbench.errors import WorkbenchError

_BASKETS_IN_PART = 10_000  # few enough for their items to stay in the processor's cache
_NOT_LISTS = "Baskets must be a list of lists of items, with at least one basket."


def code_items(lists: Iterable[Iterable[Any]]) -> tuple[pa.DictionaryArray, Ints]:
    """All the items as codes for their labels, and how many each basket has."""
    lists = list(lists) if isinstance(lists, Iterable) else []
    if not lists:
        raise WorkbenchError(_NOT_LISTS)
    sizes, parts = [], []
    for start in range(0, len(lists), _BASKETS_IN_PART):
        part = _as_lists(lists[start : start + _BASKETS_IN_PART])
        sizes.append(np.fromiter(map(len, part), np.int64, len(part)))
        parts.append(_packed(part, int(sizes[-1].sum())))
    # Threads would only fight over the GIL before this point.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        coded = pa.chunked_array(list(pool.map(_coded, parts)))
    return coded.combine_chunks(), np.concatenate(sizes)


def _as_lists(part: list[Any]) -> list[list[Any]]:
    kinds = set(map(type, part))
    if any(issubclass(t, str | bytes | Mapping) or not issubclass(t, Iterable) for t in kinds):
        raise WorkbenchError(_NOT_LISTS)
    return part if kinds == {list} else [list(own) for own in part]


def _packed(part: list[list[Any]], n_items: int) -> pa.Array | bytes:
    """Words joined by NULs, or an array: both are quicker than Arrow's own conversion."""
    with contextlib.suppress(TypeError, UnicodeError):
        joined = "\0".join(map("\0".join, filter(None, part))).encode()
        if np.count_nonzero(np.frombuffer(joined, np.uint8) == 0) == n_items - 1:
            return joined
    items: list[Any] = reduce(operator.iconcat, part, [])
    with contextlib.suppress(struct.error):
        if items and not isinstance(items[0], bool):
            return pa.array(np.frombuffer(struct.pack(f"{n_items}q", *items), np.int64))
    labels = ["" if own is None or own is pd.NA or own != own else label_of(own) for own in items]
    return pa.array(labels, pa.string())


def _coded(items: pa.Array | bytes) -> pa.DictionaryArray:
    if isinstance(items, bytes):
        items = pc.split_pattern(pa.array([items]), "\0").flatten()
    coded = pc.dictionary_encode(items)
    labels = coded.dictionary.cast(pa.string())
    return pa.DictionaryArray.from_arrays(coded.indices, labels, safe=False)
