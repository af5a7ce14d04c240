"""Box plots of a number, for each value of another column."""

import numpy as np

from workbench.api.charts import BAR_REACH, Boxes, ChartView
from workbench.api.technique import Selection
from workbench.api.views import Region
from workbench.data.arrays import Floats
from workbench.data.weighted import Distribution
from workbench.engine.exploring.asking import NONE, Answer, Form, extent, plain_colour, touched
from workbench.engine.exploring.table import Categories, Explored
from workbench.errors import WorkbenchError

_MOST_BOXES = 25
_WHISKER = 1.5
_OUTLIER_PLACES = 600


def boxes(form: Form) -> Answer:
    table, target = form.table, form.table.data.target
    if not table.numbers:
        raise WorkbenchError("Box plots need a numeric or date column.")
    name = form.pick("Column", table.numbers)
    by = form.pick("By", [NONE, *table.names], _usual_grouping(table, name))
    known = form.known(name) if by == NONE else form.known(name, by)
    if not known.any():
        return form.nothing("No row has the values for a box.")
    every = Categories(np.zeros(len(table), np.int64), ["All"], table.weights)
    every = every if by == NONE else table.categories(by)
    every = Categories(np.where(known, every.codes, -1), every.labels, table.weights)
    groups, codes = every.commonest(_MOST_BOXES)
    cells, n_boxes = table.cells(name), len(groups.labels)
    figures = np.array(
        [_five(table.distribution(name, groups.codes == box)) for box in range(n_boxes)]
    )
    beyond = known & ((cells < figures[groups.codes, 0]) | (cells > figures[groups.codes, 4]))
    outliers = np.flatnonzero(form.near(beyond, name))
    points = np.column_stack([cells[outliers], groups.codes[outliers]])

    def select(item: int | Region) -> Selection:
        if isinstance(item, Region):
            first, last = touched(item.y, BAR_REACH)
            inside = known & (groups.codes >= first) & (groups.codes <= last)
            found = np.flatnonzero(inside & (cells >= item.x[0]) & (cells <= item.x[1]))
            text = extent(table, name, found)
        else:
            first = last = item
            found = np.flatnonzero(groups.codes == item)
            low, median, high = (table.show(name, value) for value in figures[item, 1:4])
            text = f"{name}: median {median}, quartiles {low} and {high}"
        labels = ", ".join(groups.labels[max(first, 0) : max(last + 1, 0)])
        return Selection(found, text if by == NONE else f"{by}: {labels} · {text}")

    colours = codes if by == target else np.full(n_boxes, plain_colour(table))
    sizes = Categories(groups.codes, groups.labels, table.counts).counts.astype(np.int64)
    mark = Boxes(groups.labels, figures, sizes, _apart(points), colours, np.arange(n_boxes))
    view = ChartView([mark], name, "" if by == NONE else by, x_column=table.column(name))
    caption = (
        f"“{name}”{'' if by == NONE else f' by “{by}”'} in {table.counted(known)}. "
        "A box holds the middle half, with a line at the median; dots are outliers."
    )
    return Answer(form.finish(view, caption), select)


def _usual_grouping(table: Explored, name: str) -> str:
    """The target; or for the target itself, or without one, the best nominal input."""
    if table.data.target not in (None, name):
        return str(table.data.target)
    inputs = [own for own in table.names if table.data.roles[own] == "input"]
    return next((own for own in inputs if not table.is_number(own)), NONE)


def _five(spread: Distribution) -> list[float]:
    """Tukey's: whiskers end at the last values within 1.5 box lengths of the box."""
    ordered, (low, median, high) = spread.values, map(spread.quantile, (0.25, 0.5, 0.75))
    first = ordered[np.searchsorted(ordered, low - _WHISKER * (high - low))]
    last = ordered[np.searchsorted(ordered, high + _WHISKER * (high - low), side="right") - 1]
    return [min(first, low), low, median, high, max(last, high)]


def _apart(points: Floats) -> Floats:
    """One of each set of outliers that would be drawn on top of each other."""
    if len(points) <= _OUTLIER_PLACES:
        return points
    halves = points[:, 0] / 2
    places = np.round((halves - halves.min()) / (np.ptp(halves) or 1) * _OUTLIER_PLACES)
    return points[np.unique(places * _MOST_BOXES + points[:, 1], return_index=True)[1]]
