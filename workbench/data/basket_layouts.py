"""Suggesting how a table holds baskets, and taking them out of it."""

from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from workbench.data.arrays import Bools, Floats
from workbench.data.basket_pairs import find_pair_columns, holds_lists, split_lists
from workbench.data.baskets import Baskets
from workbench.data.columns import counted, label_of
from workbench.data.dataset import Dataset
from workbench.data.readers.basket_lines import split_lines
from workbench.data.records import Record
from workbench.data.roles import is_named_like_target
from workbench.errors import WorkbenchError, listed, suggest

LayoutName: TypeAlias = Literal["lines", "flags", "pairs", "table"]

LAYOUTS: dict[LayoutName, str] = {
    "lines": "One basket a line",
    "flags": "0/1 columns",
    "pairs": "Order/item rows",
    "table": "Attribute = value",
}
_ROWS_TO_JUDGE = 20_000
_LEAST_FLAGS = 0.7
_TICKS = {"x", "v", "✓", "✔"}
_BOUGHT = {"1", "true", "t", "yes", "y", "是", *_TICKS}
_NOT_BOUGHT = {"0", "false", "f", "no", "n", "否"}


class Layout(Record):
    """How a table holds baskets. ``order`` and ``item`` name the two columns of "pairs".

    ``others`` are columns beside the 0/1 ones of "flags", such as the shop; they are left out.
    """

    name: LayoutName = "table"
    order: str | None = None
    item: str | None = None
    others: tuple[str, ...] = ()


def item_columns(data: Dataset) -> list[str]:
    """Association has no target: it is one more source of items."""
    return [name for name, role in data.roles.items() if role in ("input", "target")]


def suggest_layout(data: Dataset) -> Layout:
    if data.reading.get("layout") == "lines":
        return Layout("lines")
    names = [name for name, role in data.roles.items() if role != "weight"] or list(data.roles)
    used, head = item_columns(data), data.frame.head(_ROWS_TO_JUDGE)[names]
    pair = find_pair_columns(head)
    order, item = pair or (names[0], names[min(1, len(names) - 1)])
    flags = _flag_columns(head[used])
    if len(flags) >= max(2, _LEAST_FLAGS * len(used)):
        return Layout("flags", order, item, tuple(name for name in used if name not in flags))
    return Layout("pairs" if pair else "table", order, item)


def _flag_columns(frame: pd.DataFrame) -> set[str]:
    """Those of 0/1 or true/false, or of quantities that are mostly 0. Yes and No are answers."""
    counts = {
        str(name): own for name, cells in frame.items() if (own := _counts(cells)) is not None
    }
    switches = {name for name, own in counts.items() if not (own > 1).any()}
    quantities = {name for name, own in counts.items() if np.mean(own > 0) < 0.5} | switches
    zeros = sum(np.mean(~(counts[name] > 0)) for name in quantities)
    return quantities if len(quantities) > 2 and zeros > 0.6 * len(quantities) else switches


def _counts(cells: "pd.Series[Any]") -> Floats | None:
    """A column as whole numbers from 0, if it is that."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        labels = {label_of(value).lower() for value in cells.cat.categories}
        if labels <= {"true", "false"} or (len(labels) == 1 and labels <= _TICKS):
            return _bought(cells).astype(np.float64)
        # A stray word must not turn absences into items: it is named when the rules are run.
        numbers = pd.to_numeric(cells.astype(object), errors="coerce").astype(float)
        if numbers.count() < 0.95 * cells.count():
            return None
        cells = numbers
    if cells.dtype.kind != "f" or (cells < 0).any() or (cells % 1 > 0).any():
        return None
    return cells.to_numpy()


def is_for_association(data: Dataset, layout: Layout) -> bool:
    """Whether the table is plainly baskets, and not 0/1 inputs beside something to predict."""
    has_target = data.target is not None and (
        not data.target_is_suggested or is_named_like_target(data.target)
    )
    return layout.name != "table" and not layout.others and not has_target


def extract_baskets(data: Dataset, layout: Layout) -> Baskets:
    """The baskets of a table in any layout but "table", whose numbers must be binned first."""
    if layout.name == "lines":
        if data.reading.get("layout") != "lines":
            raise WorkbenchError("Only a file can be read as one basket a line.")
        baskets = Baskets.of_lists(split_lines(data.frame.iloc[:, 0], data.reading["delimiter"]))
        return replace(baskets, notes=["Each line is a basket."])
    if data.reading.get("layout") == "lines":
        raise WorkbenchError(f"{data.name} was read as one basket a line, not as a table.")
    return _from_flags(data, layout) if layout.name == "flags" else _from_pairs(data, layout)


def _from_flags(data: Dataset, layout: Layout) -> Baskets:
    names = [name for name in item_columns(data) if name not in layout.others]
    rows = [np.flatnonzero(_bought(data.frame[name])) for name in names]
    items = np.repeat(np.arange(len(names)), [len(own) for own in rows])
    baskets = Baskets.of_pairs(len(data), np.concatenate(rows or [items]), items, names)
    notes = ["Each row is a basket. Only what was bought is an item."]
    if layout.others:
        notes.append(f"Left out, as they are not 0/1 columns: {listed(layout.others)}.")
    return replace(baskets, notes=notes)


def _bought(cells: "pd.Series[Any]") -> Bools:
    if cells.dtype.kind == "f":
        return cells.to_numpy() > 0
    categorical = cells.astype("category").cat
    labels = [label_of(value).casefold() for value in categorical.categories]
    if odd := [t for t in labels if t not in _BOUGHT | _NOT_BOUGHT and not t.isdecimal()]:
        raise WorkbenchError(
            f"“{cells.name}” holds “{odd[0]}”, so it is not a 0/1 column. Ignore it, or choose "
            "another layout."
        )
    bought = np.array([*(label not in _NOT_BOUGHT for label in labels), False])
    return np.asarray(bought[categorical.codes.to_numpy()])


def _from_pairs(data: Dataset, layout: Layout) -> Baskets:
    for name in (layout.order, layout.item):
        if name not in data.roles:
            raise WorkbenchError(f"There is no column “{name}”. {suggest(str(name), data.roles)}")
    if layout.order == layout.item:
        raise WorkbenchError("The order and the item must be in different columns.")
    orders, ids = pd.factorize(data.frame[str(layout.order)])
    purchases = data.frame[str(layout.item)]
    if holds_lists(purchases.head(_ROWS_TO_JUDGE)):
        purchases = split_lists(purchases)
        orders = orders[purchases.index]
    items, values = pd.factorize(purchases)
    whole = (orders >= 0) & (items >= 0)
    baskets = Baskets.of_pairs(len(ids), orders[whole], items[whole], map(label_of, values))
    notes = [f"The rows of one “{layout.order}” are a basket of “{layout.item}” values."]
    if n_orderless := int(np.sum(orders < 0)):
        notes.append(f"Left out {counted(n_orderless, 'row')} with no order.")
    return replace(baskets, ids=pd.Index(np.asarray(ids)), notes=notes)
