"""From a data set to the baskets that an association technique mines."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats
from workbench.data.basket_layouts import Layout, extract_baskets, item_columns, suggest_layout
from workbench.data.baskets import Baskets
from workbench.data.dataset import Dataset
from workbench.data.examples import Examples, encode
from workbench.data.precision import for_learning
from workbench.engine.models.row_weights import row_weights
from workbench.errors import WorkbenchError, listed
from workbench.learning.conditions import Condition
from workbench.learning.preparation import DEFAULT_BINS, Bins

_ROWS_TO_SEE_MANY_VALUES = 100


def baskets_of(data: Dataset, layout: Layout | None = None) -> Baskets:
    """The data's baskets in the given layout, or else the suggested one."""
    layout = layout or suggest_layout(data)
    is_table = layout.name == "table" and data.reading.get("layout") != "lines"
    weights, weight_notes = row_weights(data)
    are_counts = data.weighting == "counts"
    if len(weights) and not weights.any():
        raise WorkbenchError("Every row has the weight 0, so there are no baskets.")
    if layout.name == "pairs" and not weights.all():
        data, weights = data.take(np.flatnonzero(weights)), weights[weights > 0]
    baskets = (
        _attribute_values(_without_rounding(data), weights)
        if is_table
        else extract_baskets(data, layout)
    )
    notes = list(baskets.notes)
    unused = data.names_with("id") + data.names_with("ignored")
    if unused and layout.name in ("table", "flags"):
        notes.append(f"Not used: {listed(unused, limit=8)}.")
    baskets = replace(baskets, notes=notes)
    if data.weights is None:
        return baskets
    if layout.name == "pairs":
        return _with_order_weights(baskets, data.frame[str(layout.order)], weights, are_counts)
    return replace(baskets, notes=notes + weight_notes).weighted(weights, are_counts)


def _with_order_weights(
    baskets: Baskets, orders: "pd.Series[Any]", weights: Floats, are_counts: bool
) -> Baskets:
    """A weight that all rows of an order share is the order's. Others are quantities of items."""
    positions = pd.factorize(orders)[0]
    positions, weights = positions[positions >= 0], weights[positions >= 0]
    by_order = np.zeros(len(baskets))
    by_order[positions] = weights
    if (by_order[positions] != weights).any():
        note = "The weights differ within an order, so they are quantities: each order counts once."
        return replace(baskets, notes=[*baskets.notes, note])
    meaning = "a count of such orders" if are_counts else "a sampling weight, scaled to average 1"
    note = f"The weight that an order's rows share is {meaning}."
    return replace(baskets, notes=[*baskets.notes, note]).weighted(by_order, are_counts)


def _without_rounding(data: Dataset) -> Dataset:
    frame = data.frame.copy(deep=False)
    for name in (name for name in item_columns(data) if data.kinds[name] == "numeric"):
        cells = encode(frame, columns := [data.column(name)]).by_column
        if (settled := for_learning(cells, columns)) is not cells:
            frame[name] = settled[0]
    return replace(data, frame=frame)


def _has_few_values(cells: "pd.Series[Any]") -> bool:
    first = cells.to_numpy(np.float64)[:_ROWS_TO_SEE_MANY_VALUES]
    return (
        len(np.unique(first[~np.isnan(first)])) <= DEFAULT_BINS and cells.nunique() <= DEFAULT_BINS
    )


def _attribute_values(data: Dataset, weights: Floats) -> Baskets:
    used = item_columns(data)
    if not used:
        raise WorkbenchError("No column is an input. Give at least one the role “input”.")
    kinds, counted = data.kinds, slice(None) if weights.all() else weights > 0
    for name in used:
        if kinds[name] == "numeric" and _has_few_values(data.frame[name][counted]):
            data = data.with_kind(name, "nominal")
    columns = [data.column(name) for name in used]
    table = Examples.unlabelled(encode(data.frame, columns).by_column, columns)
    notes = ["Each row is a basket, and every attribute = value is an item, including “No”."]
    if not all(column.is_nominal for column in columns):
        bins = Bins.equal_frequency(replace(table, weights=weights))
        table = bins.transform(table)
        notes.append(bins.describe())
    values = [(column, code) for column in table.inputs for code in range(len(column.values))]
    names = [Condition(0, codes=(code,)).describe(column).strip() for column, code in values]
    attribute_of = {name: column.name for name, (column, _) in zip(names, values, strict=True)}
    firsts = np.cumsum([0, *(len(column.values) for column in table.inputs[:-1])])
    items = np.empty(table.by_column.shape, np.int32)
    for own, cells, first in zip(items, table.by_column, firsts, strict=True):
        own[:] = np.fmin(cells + first, len(names))  # a missing cell is a blank item, so none
    rows = np.arange(len(data), dtype=np.int32).repeat(len(items))
    baskets = Baskets.of_pairs(len(data), rows, items.T.ravel(), [*names, ""])
    return replace(
        baskets,
        attributes=tuple(attribute_of[item] for item in baskets.items),
        target=None if data.target_is_suggested else data.target,
        notes=notes,
    )
