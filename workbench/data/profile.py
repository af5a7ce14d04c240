"""A short description of each column."""

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.data.columns import Column, counted, format_number
from workbench.data.dataset import Dataset
from workbench.data.examples import encode
from workbench.data.records import Record
from workbench.data.weighted import weights_at
from workbench.data.weights import without_unit

_BARS = 12
_ROWS_IN_HISTOGRAM = 100_000
_MOST_COLOURED_CLASSES = 10


class Profile(Record):
    """``bars[bar, class]`` is a small weighted histogram by class; of a sample, if large."""

    missing: int
    summary: str
    bars: Floats


def profile_columns(data: Dataset) -> dict[str, Profile]:
    classes, n_classes = np.zeros(len(data), np.int64), 1
    if data.target and data.kinds[data.target] == "nominal":
        target = data.frame[data.target].cat
        if len(target.categories) <= _MOST_COLOURED_CLASSES:
            # Rows without a class come last.
            n_classes = len(target.categories) + 1
            classes = target.codes.to_numpy().astype(np.int64) % n_classes

    step = len(data) // _ROWS_IN_HISTOGRAM | 1  # odd, as alternating rows are common
    profiles, weights = {}, data.usable_weights
    if weights is not None:
        weights = (
            without_unit(weights) if data.weighting == "sampling" and weights.any() else weights
        )
        step = 1  # a sample could miss the heavy rows
    for name, kind in data.kinds.items():
        missing = len(data) - int(data.frame[name].count())
        if kind == "text":
            summary = counted(data.frame[name].nunique(), "value")
            profiles[name] = Profile(missing, summary, np.zeros((0, n_classes)))
            continue
        column = data.column(name)
        cells = encode(data.frame, [column]).by_column[0]
        summary = _summary(cells, column)
        known = ~np.isnan(cells[::step])
        bar, n_bars = _bars(cells[::step][known], column)
        own = None if data.roles[name] == "weight" else weights_at(weights, known)
        counts = np.bincount(bar * n_classes + classes[::step][known], own, n_bars * n_classes)
        bars = counts.reshape(n_bars, n_classes).astype(np.float64)
        if n_bars > _BARS:
            bars = bars[np.argsort(-bars.sum(axis=1), kind="stable")[:_BARS]]
        profiles[name] = Profile(missing, summary, bars)
    return profiles


def _summary(cells: Floats, column: Column) -> str:
    if column.is_nominal:
        return counted(len(column.values), "value")
    low, high = np.fmin.reduce(cells), np.fmax.reduce(cells)
    show = column.format if column.kind == "date" else lambda value: format_number(value, 4)
    return "empty" if np.isnan(low) else f"{show(low)} to {show(high)}"


def _bars(cells: Floats, column: Column) -> tuple[Ints, int]:
    """The bar of each cell, and the number of bars."""
    if column.is_nominal or len(cells) == 0:
        return cells.astype(np.int64), len(column.values)
    low, high = float(cells.min()), float(cells.max())
    half_span = high / 2 - low / 2  # halved, so that extreme values cannot overflow
    shares = (cells / 2 - low / 2) / (half_span or 1.0)
    n_bars = int(high - low) + 1 if high - low < _BARS and not np.any(cells % 1) else _BARS
    return np.minimum((shares * n_bars).astype(np.int64), n_bars - 1), n_bars
