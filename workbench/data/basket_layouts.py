"""Suggesting how a table holds baskets, and taking them out of it."""

import re
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from workbench.data.arrays import Bools
from workbench.data.baskets import Baskets
from workbench.data.columns import counted, label_of
from workbench.data.dataset import Dataset
from workbench.data.readers.basket_lines import split_lines
from workbench.data.records import Record
from workbench.errors import WorkbenchError, suggest

LayoutName: TypeAlias = Literal["lines", "flags", "pairs", "table"]

LAYOUTS: dict[LayoutName, str] = {
    "lines": "One basket a line",
    "flags": "0/1 columns",
    "pairs": "Order/item rows",
    "table": "Attribute = value",
}
_ORDER_NAME = re.compile(r"(?i)order|invoice|transact|basket|receipt|ticket|bill|^tid$|訂單|订单")
_ITEM_NAME = re.compile(r"(?i)item|product|description|article|sku|商品|品名|品項")
_ROWS_TO_JUDGE = 20_000
_BOUGHT = {"1", "true", "t", "yes", "y", "x", "是"}
_NOT_BOUGHT = {"0", "false", "f", "no", "n", "否"}


class Layout(Record):
    """How a table holds baskets. ``order`` and ``item`` name the two columns of "pairs"."""

    name: LayoutName = "table"
    order: str | None = None
    item: str | None = None


def item_columns(data: Dataset) -> list[str]:
    """Association has no target: it is one more source of items."""
    return [name for name, role in data.roles.items() if role in ("input", "target")]


def suggest_layout(data: Dataset) -> Layout:
    if data.reading.get("layout") == "lines":
        return Layout("lines")
    names = list(data.roles)
    order = next((name for name in names if _ORDER_NAME.search(name)), None)
    named_items = [name for name in names if _ITEM_NAME.search(name) and name != order]
    item = min(named_items, key=lambda name: data.kinds[name] == "numeric", default=None)
    is_named = order is not None and item is not None
    if order is None or item is None:
        order, item = names[0], names[min(1, len(names) - 1)]
    used = item_columns(data)
    if len(used) >= 2 and _are_flags(data.frame[used].head(_ROWS_TO_JUDGE)):
        return Layout("flags", order, item)
    are_pairs = (is_named or len(names) == 2) and _are_pairs(data.frame, order, item, is_named)
    return Layout("pairs" if are_pairs else "table", order, item)


def _are_flags(frame: pd.DataFrame) -> bool:
    """0/1 or true/false throughout, or quantities that are mostly 0. Yes and No are answers."""
    zeros, largest = 0, 0.0
    for _, cells in frame.items():
        if isinstance(cells.dtype, pd.CategoricalDtype):
            labels = {label_of(value).lower() for value in cells.cat.categories}
            if labels <= {"true", "false"}:
                continue
            # A stray word must not turn absences into items: it is named when the rules are run.
            numbers = pd.to_numeric(cells.astype(object), errors="coerce").astype(float)
            if numbers.count() < 0.95 * cells.count():
                return False
            cells = numbers
        if cells.dtype.kind != "f" or (cells < 0).any() or (cells % 1 > 0).any():
            return False
        zeros, largest = zeros + int((cells.fillna(0) == 0).sum()), max(largest, cells.max())
    return largest <= 1 or (len(frame.columns) > 2 and zeros > 0.6 * frame.size)


def _are_pairs(frame: pd.DataFrame, order: str, item: str, is_named: bool) -> bool:
    """Orders that repeat, each with mostly different items."""
    head = frame.head(_ROWS_TO_JUDGE)
    n_orders = head[order].nunique()
    if order == item or n_orders > 0.95 * len(head) or n_orders < (1 if is_named else 3):
        return False
    if any(head[n].dtype.kind == "f" and (head[n] % 1 > 0).any() for n in (order, item)):
        return False
    return head[item].nunique() > 2 and head[[order, item]].duplicated().mean() < 0.25


def extract_baskets(data: Dataset, layout: Layout) -> Baskets:
    """The baskets of a table in any layout but "table", whose numbers must be binned first."""
    if layout.name == "lines":
        if data.reading.get("layout") != "lines":
            raise WorkbenchError("Only a file can be read as one basket a line.")
        baskets = Baskets.of_lists(split_lines(data.frame.iloc[:, 0], data.reading["delimiter"]))
        return replace(baskets, notes=["Each line is a basket."])
    if data.reading.get("layout") == "lines":
        raise WorkbenchError(f"{data.name} was read as one basket a line, not as a table.")
    return _from_flags(data) if layout.name == "flags" else _from_pairs(data, layout)


def _from_flags(data: Dataset) -> Baskets:
    names = item_columns(data)
    rows = [np.flatnonzero(_bought(data.frame[name])) for name in names]
    items = np.repeat(np.arange(len(names)), [len(own) for own in rows])
    baskets = Baskets.of_pairs(len(data), np.concatenate(rows or [items]), items, names)
    return replace(baskets, notes=["Each row is a basket. Only what was bought is an item."])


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
    items, values = pd.factorize(data.frame[str(layout.item)])
    whole = (orders >= 0) & (items >= 0)
    baskets = Baskets.of_pairs(len(ids), orders[whole], items[whole], map(label_of, values))
    notes = [f"The rows of one “{layout.order}” are a basket of “{layout.item}” values."]
    if not whole.all():
        notes.append(f"Left out {counted(int(np.sum(~whole)), 'row')} with no order or no item.")
    return replace(baskets, ids=pd.Index(np.asarray(ids)), notes=notes)
