"""How one column's values are spread, by class."""

import numpy as np

from workbench.api.charts import BAR_REACH, ChartView, Histogram
from workbench.api.technique import Selection
from workbench.api.views import Region
from workbench.data.arrays import Array
from workbench.data.basket_layouts import Layout, extract_baskets
from workbench.data.columns import counted, format_share
from workbench.data.weighted import weights_at
from workbench.engine.exploring.asking import Answer, Colouring, Form, extent, touched
from workbench.engine.exploring.binning import binned, tally

_DETAIL = {"Few": 0.4, "Usual": 1.0, "Many": 2.5}
_MOST_NAMED_BARS = 25
_MOST_CLASSES_DESCRIBED = 5


def histogram(form: Form) -> Answer:
    table = form.table
    name = form.pick("Column", table.names, table.suggested[0])
    if table.data.reading.get("layout") == "lines" and name == table.data.frame.columns[0]:
        return _item_bars(form)
    colouring = form.colouring(name)
    as_shares = form.pick("Show", ["Counts", "Shares"]) == "Shares"
    known, edges, labels = form.known(name), None, []
    if not known.any():
        return form.nothing(f"“{name}” has no values.")
    if table.is_number(name):
        detail = _DETAIL[form.pick("Bars", list(_DETAIL), "Usual")]
        rows = np.flatnonzero(form.near(known, name))
        is_date = table.data.kinds[name] == "date"
        bars, edges = binned(table.cells(name)[rows], is_date, detail, table.size(rows))
    else:
        rows, categories = np.flatnonzero(known), table.categories(name)
        categories = categories.commonest(_MOST_NAMED_BARS, by_size=True)[0]
        bars, labels = categories.codes[rows], categories.labels
    n_bars = len(labels) if edges is None else len(edges) - 1
    weights = weights_at(table.weights, rows)
    counts = tally(bars, n_bars, colouring.groups[rows], len(colouring.names), weights)

    def select(item: int | Region) -> Selection:
        if not isinstance(item, Region):
            first = last = item
        elif edges is None:
            first, last = touched(item.y, BAR_REACH)
        else:
            first, last = np.searchsorted(edges, item.x, side="right") - 1
        found = rows[(bars >= first) & (bars <= last)]
        chosen = slice(max(first, 0), max(last + 1, 0))
        text = f"{name}: {', '.join(labels[chosen])}" if labels else extent(table, name, found)
        return Selection(found, text + _mix(counts[chosen].sum(axis=0), colouring))

    # Without classes, a bar's share of itself would say nothing.
    wholes = counts.sum(axis=1, keepdims=True) if len(colouring.names) > 1 else counts.sum()
    heights = counts / np.where(wholes > 0, wholes, 1) if as_shares else counts
    mark = Histogram(heights, edges, labels, colouring.names, colouring.colours, np.arange(n_bars))
    units = "weighted rows" if table.data.weighting == "sampling" else f"{table.unit}s"
    amount = units.capitalize()
    if as_shares:
        amount = f"Share of the bar's {units}" if len(colouring.names) > 1 else f"Share of {units}"
    if edges is None:
        view = ChartView([mark], amount, name, percent_x=as_shares)
    else:
        view = ChartView([mark], name, amount, percent_y=as_shares, x_column=table.column(name))
    caption = f"“{name}” in {table.counted(rows)}{colouring.phrase}."
    return Answer(form.finish(view, caption), select)


def _item_bars(form: Form) -> Answer:
    """A file of one basket a line is counted by its items, not by its whole lines."""
    baskets = extract_baskets(form.table.data, Layout("lines"))
    top = np.argsort(-baskets.counts, kind="stable")[:_MOST_NAMED_BARS]
    names = [baskets.items[item] for item in top]

    def select(item: int | Region) -> Selection:
        first, last = touched(item.y, BAR_REACH) if isinstance(item, Region) else (item, item)
        chosen = slice(max(first, 0), max(last + 1, 0))
        found = [np.zeros(0, np.int64), *(baskets.holding([own]) for own in top[chosen])]
        return Selection(np.unique(np.concatenate(found)), f"With {' or '.join(names[chosen])}")

    mark = Histogram(baskets.counts[top, None], names=names, items=np.arange(len(top)))
    which = f"The commonest {len(top)} of " * (len(top) < len(baskets.items))
    caption = f"{which}{counted(len(baskets.items), 'item')} in {counted(len(baskets), 'basket')}."
    return Answer(form.finish(ChartView([mark], "Baskets"), caption), select)


def _mix(counts: Array, colouring: Colouring) -> str:
    order = np.argsort(-counts, kind="stable")[:_MOST_CLASSES_DESCRIBED]
    shares = [
        f"{colouring.names[k]} {format_share(counts[k] / counts.sum())}" for k in order if counts[k]
    ]
    return f" · {', '.join(shares)}" if shares and len(counts) > 1 else ""
