"""Finding the rows that belong together: those of one customer, and copies."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats, Ints
from workbench.data.dataset import Dataset
from workbench.data.dependence.copies import find_copies
from workbench.data.dependence.likeness import Pairs, cells_of, likeness_in
from workbench.data.identifiers import (
    FEW_CATEGORIES,
    MOST_CATEGORIES,
    MOST_ROWS_IN_GROUP,
    have_like_sizes,
    stand_together,
)

_LEAST_REPEATS, _LEAST_SHARE = 3, 0.01
_LARGEST_GROUP = 0.25
_SAMPLE = 10_000
_MOST_COMPARED = 12
_ALIKE, _NEARLY_COPIES = 0.3, 0.7


def find_groups(data: Dataset) -> tuple[Ints | None, tuple[str, ...], bool]:
    """Each row's group, the columns that say so, and whether copies of rows are among them."""
    keys = repeating(data, data.names_with("id"))
    if len(keys) > 1 and (target := data.target):
        by_likeness = {n: likeness_in(data, target, _neighbours(k)[0]) for n, k in keys.items()}
        keys = dict(sorted(keys.items(), key=lambda pair: -by_likeness[pair[0]].value))
    copies = copies_in(data)
    if copies is not None and data.weighting != "counts" and not _matters(data, copies):
        copies = None
    if not keys and (name := _telltale_column(data, copies)) is not None:
        keys = {name: _codes(data, name)}
    groups, names = None, list[str]()
    for column, own in [*keys.items(), *([] if copies is None else [(None, copies)])]:
        joined = own if groups is None else _joined(groups, own)
        if groups is None or _adds_to(groups, joined):
            groups = joined
            names += [] if column is None else [column]
        elif column is None:
            copies = None
    return groups, tuple(names), copies is not None


def repeating(data: Dataset, identifiers: Sequence[str]) -> dict[str, Ints]:
    """Those of the identifiers whose values recur, each with the group that it gives every row."""
    keys = {name: _codes(data, name) for name in identifiers}
    return {name: own for name, own in keys.items() if own.any() and _matters(data, own)}


def copies_in(data: Dataset) -> Ints | None:
    """``find_copies``, by the inputs and the target."""
    if not (names := [*data.names_with("input"), *data.names_with("target")]):
        return None
    weights = data.weights
    counts = np.fmax(weights, 0) if weights is not None and data.weighting == "counts" else None
    labels = [len(data.frame[n].cat.categories) for n in names if data.kinds[n] == "nominal"]
    return find_copies([cells_of(data, name) for name in names], counts, max(labels, default=0))


def _codes(data: Dataset, name: str) -> Ints:
    """A row without a value is a group of its own."""
    codes = pd.factorize(data.frame[name])[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def _matters(data: Dataset, groups: Ints) -> bool:
    """A stray repeat or two changes no score, unless its class is rare."""
    is_repeat = pd.Series(groups).duplicated().to_numpy()
    classes: Ints = np.zeros(len(data), np.int64)
    if data.target and data.kinds[data.target] == "nominal":
        classes = data.frame[data.target].cat.codes.to_numpy(np.int64) + 1
    shares = np.bincount(classes, is_repeat) / np.maximum(np.bincount(classes), 1)
    return bool(is_repeat.sum() >= _LEAST_REPEATS and shares.max() >= _LEAST_SHARE)


def _joined(first: Ints, second: Ints) -> Ints:
    """The groups in which rows are linked by either key."""
    from scipy.sparse import coo_array, csgraph

    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = coo_array((np.ones(len(first), bool), (first, second + offset)), (size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1][first], np.int64)


def _adds_to(groups: Ints, joined: Ints) -> bool:
    """Customers and products, say, link all the rows, so that only one of them can be kept."""
    sizes, before = np.bincount(joined), np.bincount(groups)
    return len(sizes) < len(before) and sizes.max() <= max(
        _LARGEST_GROUP * len(groups), before.max()
    )


def _neighbours(cells: Floats | Ints) -> tuple[Pairs, Pairs]:
    """Of the rows that follow each other by value: the pairs that are equal, and the others."""
    order = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(cells)))
    order = order[np.argsort(cells[order], kind="stable")]
    is_equal = cells[order[1:]] == cells[order[:-1]]
    equal, other = (Pairs(order[:-1][own], order[1:][own]) for own in (is_equal, ~is_equal))
    return equal, other


def _telltale_column(data: Dataset, copies: Ints | None) -> str | None:
    """A column that gives groups away without being an identifier, as a customer's exact income
    does. Rows with the same value are then far more alike, in the target and the other inputs,
    than rows with neighbouring values. With a plain measurement there is no such difference."""
    if (target := data.target) is None:
        return None
    rows = np.arange(len(data)) if copies is None else np.unique(copies, return_index=True)[1]
    size, sample = max(_SAMPLE, int(30 * len(rows) ** 0.5)), rows
    if len(rows) > size:
        sample = np.random.default_rng(0).choice(rows, size, replace=False)
    few = data if len(sample) == len(data) else data.take(np.sort(sample))
    found: dict[str, float] = {}
    for name, role in data.roles.items():
        if role not in ("input", "ignored") or data.kinds[name] == "date":
            continue
        cells = cells_of(few, name)
        sizes = np.unique(cells[~np.isnan(cells)], return_counts=True)[1]
        fellows = sizes @ (sizes - 1) / len(few) * len(rows) / len(few)
        has_small_groups = len(sizes) > MOST_CATEGORIES and fellows < MOST_ROWS_IN_GROUP
        has_many_labels = len(sizes) > FEW_CATEGORIES and data.kinds[name] != "numeric"
        if fellows < 0.2 or not (has_small_groups or has_many_labels):
            continue
        pairs = _neighbours(cells)
        others = [own for own in data.names_with("input") if own != name][:_MOST_COMPARED]
        if not others or _gain(few, target, *pairs) < _ALIKE:
            continue
        gain, codes = (
            float(np.mean([_gain(few, own, *pairs) for own in others])),
            _codes(data, name),
        )
        # Houses of one postcode are alike too, but they were not drawn as a group.
        is_drawn_whole = has_small_groups and (have_like_sizes(codes) or stand_together(codes))
        if gain >= (_ALIKE if is_drawn_whole else _NEARLY_COPIES):
            found[name] = gain + (data.kinds[name] != "numeric")
    return max(found, key=found.__getitem__, default=None)


def _gain(data: Dataset, name: str, equal: Pairs, other: Pairs) -> float:
    near, far = likeness_in(data, name, equal), likeness_in(data, name, other)
    return near.gain_over(far) if near.value - far.value > _ALIKE / 2 else 0.0
