"""Finding the order and item columns of a table that has a row for each purchase."""

import re
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.kinds import kind_of
from workbench.data.readers.basket_lines import CHINESE_LIST_MARKS

_ORDER_WORDS = re.compile(
    r"(order|invoice|transaction|trans|basket|cart|receipt|ticket|bill|t)s?(id|no|number)?|.*[訂订][單单].*"
)
_ITEM_WORDS = re.compile(
    r"(item|product|description|article|sku)s?(id|name|code|list)?|.*(商品|品名|品項).*"
)
_KEY_WORDS = {"id", "no", "nr", "num", "number", "code", "key", "name", "description", "list"}
_COARSE_WORDS = {"category", "type", "group", "class", "family"}
_LIST_MARK = rf"\s*[,;|{CHINESE_LIST_MARKS}]\s*"


def find_pair_columns(head: pd.DataFrame) -> tuple[str, str] | None:
    """Judging by the first rows. Columns must be named for the part, or be the only two."""
    names = [name for name, cells in head.items() if _can_be_key(cells)]
    orders = [name for name in names if _is_named(str(name), _ORDER_WORDS, set())]
    items = [name for name in names if _is_named(str(name), _ITEM_WORDS, _COARSE_WORDS)]
    items.sort(
        key=lambda name: (
            not _COARSE_WORDS.isdisjoint(_words(str(name))),
            kind_of(head[name]) == "numeric",
            -head[name].nunique(),
        )
    )
    for order in orders:
        for item in items:
            if holds_lists(head[item]) or _repeats_by_order(head[order], head[item], 0.25):
                return str(order), str(item)
    if len(head.columns) == len(names) == 3 and _counts_rows(head[names[0]]):
        return find_pair_columns(head[names[1:]])
    if len(head.columns) == len(names) == 2:
        for order, item in (names, names[::-1]):
            cells = head[order]
            if cells.is_unique and item in items and holds_lists(head[item]):
                return str(order), str(item)
            n_orders, n_runs = cells.nunique(), (cells != cells.shift()).sum()
            most_repeats = 0.02 if kind_of(head[item]) == "numeric" else 0.25
            is_grouped = n_orders >= 3 and n_runs <= 1.1 * n_orders
            if is_grouped and _repeats_by_order(cells, head[item], most_repeats):
                return str(order), str(item)
    return None


def _counts_rows(cells: "pd.Series[Any]") -> bool:
    return kind_of(cells) == "numeric" and bool((cells.diff()[1:] == 1).all())


def _can_be_key(cells: "pd.Series[Any]") -> bool:
    kind = kind_of(cells)
    return kind != "date" and not (kind == "numeric" and (cells % 1 > 0).any())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower())


def _is_named(name: str, pattern: re.Pattern[str], also: set[str]) -> bool:
    """Such as "OrderID", but not "order_status" or "order_item_id"."""
    first, *rest = _words(name) or [""]
    return pattern.fullmatch(first) is not None and set(rest) <= _KEY_WORDS | also


def _repeats_by_order(
    orders: "pd.Series[Any]", items: "pd.Series[Any]", most_repeats: float
) -> bool:
    """Orders that recur, each with mostly different items, which are not just its line numbers."""
    if orders.nunique() > 0.95 * len(orders) or items.nunique() <= 2:
        return False
    if kind_of(items) == "numeric":
        places = items.groupby(orders, observed=True).cumcount()
        if np.ptp((items - places).fillna(0).to_numpy()) == 0:
            return False
    return bool(pd.concat([orders, items], axis=1).duplicated().mean() < most_repeats)


def holds_lists(cells: "pd.Series[Any]") -> bool:
    """Whether cells such as "milk,bread" list items that recur in other company."""
    if kind_of(cells) not in ("nominal", "text"):
        return False
    lists = split_lists(pd.Series(cells.dropna().unique()[:2_000]))
    return bool(len(lists) > 1.3 * lists.index.nunique() and len(lists) > 2.5 * lists.nunique())


def split_lists(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """An entry for each listed item, with its row's index."""
    return cells.astype("str").str.split(_LIST_MARK, regex=True).explode()
