"""Sets of items, and the layouts in which tables hold them."""

import contextlib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Ints
from workbench.data.columns import label_of
from workbench.errors import WorkbenchError

# Arrow would cut a 2.5 among integers to 2, but refuses an integer that a float cannot hold.
_ITEM_TYPES: dict[type, pa.DataType] = {str: pa.string(), int: pa.float64()}


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Basket ``b`` holds the items ``members[starts[b]:starts[b + 1]]``, ascending and distinct.

    Items are positions in ``items``, the names of those that occur. ``members`` is int32 and
    ``starts`` int64. ``ids`` can name the baskets. Baskets made from attribute=value rows have the
    ``attributes`` of their items, and the ``target`` attribute if the user chose one.
    """

    items: tuple[str, ...]
    starts: Ints
    members: Ints
    ids: "pd.Index[Any] | None" = None
    attributes: tuple[str, ...] = ()
    target: str | None = None
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __repr__(self) -> str:
        return f"<Baskets: {len(self):,} baskets of {len(self.items):,} items>"

    @cached_property
    def counts(self) -> Ints:
        """The number of baskets that hold each item."""
        return np.bincount(self.members, minlength=len(self.items))

    def holding(self, items: Iterable[int]) -> Ints:
        """The positions of the baskets that hold all of the items."""
        wanted = np.zeros(len(self.items), bool)
        wanted[list(items)] = True
        so_far = np.concatenate([[0], np.cumsum(wanted[self.members])])
        return np.flatnonzero(np.diff(so_far[self.starts]) == wanted.sum())

    def as_frame(self) -> pd.DataFrame:
        """A row for each basket, with its items as text."""
        names = pa.array(self.items, pa.large_string()).take(self.members)
        lists = pa.LargeListArray.from_arrays(self.starts, names)
        joined = pc.binary_join(lists, pa.scalar(", ", pa.large_string()))
        ids = (
            {}
            if self.ids is None
            else {"basket": pd.array([*map(label_of, self.ids)], dtype="str")}
        )
        sizes = np.diff(self.starts).astype(np.float64)
        return pd.DataFrame(ids | {"size": sizes, "items": pd.array(joined, dtype="str")})

    @classmethod
    def of_pairs(
        cls, n_baskets: int, baskets: Ints, items: Ints, names: Iterable[str]
    ) -> "Baskets":
        """From a basket and an item for each purchase, in any order and with repeats.

        Items are put in the order of their names, so that no layout changes a result. Names that
        are equal but for surrounding spaces are one item, and a blank one is none.
        """
        stripped = np.array([unicodedata.normalize("NFC", name.strip()) for name in names], object)
        items = items.astype(np.intp, copy=False)
        occurs = (np.bincount(items, minlength=len(stripped)) > 0) & (stripped != "")
        if not occurs.any():
            raise WorkbenchError("The baskets hold no items.")
        distinct, positions = np.unique(stripped[occurs], return_inverse=True)
        position_of = np.full(len(stripped), -1)
        position_of[occurs] = positions
        # One sort of (basket, item) keys does it all, and narrow keys sort twice as fast.
        shift = len(distinct).bit_length()
        kind: Any = np.int32 if (n_baskets + 1) << shift < 2**31 else np.int64
        keys: Any = baskets.astype(kind)
        keys <<= shift
        keys |= position_of.astype(kind).take(items)  # a blank item makes its key negative
        keys.sort()
        keys = keys[np.searchsorted(keys, kind(0)) :]
        if (repeats := keys[1:] == keys[:-1]).any():
            keys = keys[np.append(True, ~repeats)]
        starts = np.searchsorted(keys, np.arange(n_baskets + 1, dtype=kind) << shift)
        keys &= (1 << shift) - 1
        return cls(tuple(distinct.tolist()), starts, keys.astype(np.int32, copy=False))

    @classmethod
    def of_lists(cls, lists: Iterable[Iterable[Any]] | pa.Array) -> "Baskets":
        """From a collection of items for each basket."""
        if isinstance(lists, pa.Array):
            items, sizes = lists.flatten(), np.asarray(pc.list_value_length(lists).fill_null(0))
        else:
            items, sizes = _flattened(lists)
        encoded = pc.dictionary_encode(items, null_encoding="encode")
        values = encoded.dictionary.to_pylist()
        names = ["" if value is None or value != value else label_of(value) for value in values]
        baskets = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return cls.of_pairs(len(sizes), baskets, np.asarray(encoded.indices), names)


def _flattened(lists: Iterable[Iterable[Any]]) -> tuple[pa.Array, Ints]:
    """All the items, and how many each basket has."""
    lists = list(lists) if isinstance(lists, Iterable) else []
    kinds = set(map(type, lists))
    if not kinds or any(
        issubclass(t, str | bytes | Mapping) or not issubclass(t, Iterable) for t in kinds
    ):
        raise WorkbenchError("Baskets must be a list of lists of items, with at least one basket.")
    items: list[Any] = []
    ends = [items.extend(own) or len(items) for own in lists]  # type: ignore[func-returns-value]
    sizes: Ints = np.diff(np.array([0, *ends], np.int64))
    # Items of several types, or of one that Arrow does not know, become their labels.
    with contextlib.suppress(pa.ArrowException, OverflowError, KeyError, IndexError):
        return pa.array(items, _ITEM_TYPES[type(items[0])]), sizes
    labels = [None if item is None or pd.isna(item) is True else label_of(item) for item in items]
    return pa.array(labels, pa.string()), sizes
