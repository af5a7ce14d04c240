"""Sets of items, and the layouts in which tables hold them."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Array, Floats, Ints
from workbench.data.columns import label_of
from workbench.data.item_lists import code_items
from workbench.errors import WorkbenchError


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Basket ``b`` holds the items ``members[starts[b]:starts[b + 1]]``, ascending and distinct.

    Items are positions in ``items``, the names of those that occur. ``members`` is int32 and
    ``starts`` int64. ``ids`` can name the baskets. Baskets made from attribute=value rows have the
    ``attributes`` of their items, and the ``target`` attribute if the user chose one.

    ``weights`` is None if every basket counts once. Integers are counts of identical baskets, and
    floats are sampling weights that average 1. A basket of weight 0 is empty. To follow weights,
    use ``total``, ``item_totals`` and ``weight_of`` in place of ``len`` and ``counts``.
    """

    STEPS_PER_WEIGHT: ClassVar[int] = 2**26  # sampling weights are rounded so that sums are exact

    items: tuple[str, ...]
    starts: Ints
    members: Ints
    ids: "pd.Index[Any] | None" = None
    attributes: tuple[str, ...] = ()
    target: str | None = None
    notes: list[str] = field(default_factory=list)
    weights: Array | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __repr__(self) -> str:
        return f"<Baskets: {len(self):,} baskets of {len(self.items):,} items>"

    @cached_property
    def counts(self) -> Ints:
        """The number of baskets that hold each item."""
        return np.bincount(self.members, minlength=len(self.items))

    @property
    def is_sampled(self) -> bool:
        """Whether the weights are sampling weights."""
        return self.weights is not None and self.weights.dtype.kind == "f"

    @cached_property
    def total(self) -> int:
        """The weight of all the baskets."""
        return len(self) if self.weights is None else round(self.weights.sum().item())

    @cached_property
    def item_totals(self) -> Array:
        """The weight of the baskets that hold each item."""
        if self.weights is None:
            return self.counts
        spread = np.repeat(self.weights, np.diff(self.starts))
        return np.bincount(self.members, spread, len(self.items)).astype(self.weights.dtype)

    def weight_of(self, positions: Ints) -> float:
        """The weight of the baskets at these positions."""
        return len(positions) if self.weights is None else self.weights[positions].sum().item()

    def weighted(self, weights: Floats, are_counts: bool) -> "Baskets":
        """With a weight for each basket. Those of weight 0 are emptied, but keep their places."""
        baskets, has_weight = self, weights > 0
        if not has_weight.all():
            owners = np.repeat(np.arange(len(self)), np.diff(self.starts))
            kept = has_weight[owners]
            rest = Baskets.of_pairs(len(self), owners[kept], self.members[kept], self.items)
            occurring = np.unique(self.members[kept]).tolist() if self.attributes else []
            attributes = tuple(self.attributes[item] for item in occurring)
            baskets = replace(
                rest, ids=self.ids, attributes=attributes, target=self.target, notes=self.notes
            )
        if not are_counts:
            scale = self.STEPS_PER_WEIGHT / weights[has_weight].mean()
            steps = np.maximum(np.rint(weights * scale), has_weight)
            steps[steps.argmax()] += has_weight.sum() * self.STEPS_PER_WEIGHT - steps.sum()
            weights = steps / self.STEPS_PER_WEIGHT
        if (weights == 1).all():
            return baskets
        return replace(baskets, weights=weights.astype(np.int64) if are_counts else weights)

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
        weights = {} if self.weights is None else {"weight": self.weights.astype(np.float64)}
        return pd.DataFrame(ids | weights | {"size": sizes, "items": pd.array(joined, dtype="str")})

    @classmethod
    def of_pairs(
        cls, n_baskets: int, baskets: Ints, items: Ints, names: Iterable[str]
    ) -> "Baskets":
        """From a basket and an item for each purchase, in any order and with repeats.

        Items are put in the order of their names, so that no layout changes a result. Names that
        are equal but for surrounding spaces are one item, and a blank one is none.
        """
        names = list(names)
        occurs = np.bincount(items, minlength=len(names)) > 0
        named = [name if own else "" for name, own in zip(names, occurs, strict=True)]
        return cls._of_occurring(n_baskets, baskets, pa.array(items), named)

    @classmethod
    def _of_occurring(
        cls, n_baskets: int, baskets: Ints, items: pa.Array, names: Iterable[str]
    ) -> "Baskets":
        stripped = np.array([unicodedata.normalize("NFC", name.strip()) for name in names], object)
        occurs = stripped != ""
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
        # A blank item makes its key negative.
        keys |= np.asarray(pa.array(position_of.astype(kind)).take(items))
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
            items, sizes = pc.dictionary_encode(lists.flatten()), np.diff(lists.offsets)
        else:
            items, sizes = code_items(lists)
        baskets = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        names = items.dictionary.to_pylist()
        return cls._of_occurring(len(sizes), baskets, items.indices, names)
