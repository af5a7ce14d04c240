"""Drawing each kind of mark."""

from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from workbench.api.charts import Bars, ChartView, Graph, Guide, HeatMap, Line, Scatter
from workbench.data.arrays import Floats, Ints
from workbench.data.columns import Column, format_number
from workbench.gui import theme
from workbench.gui.views.chart.fonts import chart_families
from workbench.gui.views.chart.graph import draw_graph, shortened

Targets = tuple[Floats, Ints]  # where the items are that can be clicked, and which they are
Legend = list[tuple[Artist, str]]

_MOST_MARKED_POINTS = 40
_MOST_IN_LEGEND = 13
_MOST_NAMED_TICKS = 12
_DAYS_IN_CALENDAR = -719_162, 2_932_896  # the years 1 to 9999; an axis can reach further


def draw_chart(figure: Figure, view: ChartView) -> Targets | None:
    # Ticks are made while drawing, so the style has to outlast this call.
    matplotlib.rcParams.update(style_of(theme.current()))
    figure.clear()
    figure.set_facecolor(theme.current().surface)
    axes, targets = figure.add_subplot(), None
    legend: Legend = []
    for position, mark in enumerate(view.marks):
        match mark:
            case Line():
                legend += _line(axes, mark, position)
            case Guide():
                legend += _guide(axes, mark)
            case Bars():
                _bars(axes, mark)
            case HeatMap():
                _heat_map(axes, mark)
            case Scatter():
                legend += _markers(axes, mark) if mark.is_marker else _scatter(axes, mark)
                if mark.items is not None:
                    targets = np.column_stack([mark.x, mark.y]), mark.items
            case Graph():
                places = draw_graph(axes, mark)
                targets = None if mark.items is None else (places, mark.items)
    _label_axes(axes, view)
    if legend := [(handle, text) for handle, text in legend if text][:_MOST_IN_LEGEND]:
        handles, texts = zip(*legend, strict=True)
        columns = min(len(legend), 4 if max(map(len, texts)) < 13 else 3)
        figure.legend(handles, list(map(shortened, texts)), loc="outside upper left", ncols=columns)
    return targets


def style_of(colours: theme.Theme) -> dict[Any, Any]:
    return {
        "font.family": chart_families(),
        "font.size": 8.5,
        "text.parse_math": False,
        "text.color": colours.text,
        "figure.facecolor": colours.surface,
        "axes.facecolor": colours.surface,
        "axes.edgecolor": colours.border,
        "axes.labelcolor": colours.muted,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.limits": (-5, 10),
        "axes.formatter.useoffset": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": colours.stripe,
        "xtick.color": colours.border,
        "ytick.color": colours.border,
        "xtick.labelcolor": colours.muted,
        "ytick.labelcolor": colours.muted,
        "legend.frameon": False,
        "legend.columnspacing": 1.0,
        "legend.handlelength": 1.4,
        "legend.handletextpad": 0.4,
    }


def _label_axes(axes: Axes, view: ChartView) -> None:
    axes.set(xlabel=view.x_label, ylabel=view.y_label)
    if view.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.xaxis.set_minor_formatter("")
    for axis, is_share in ((axes.xaxis, view.percent_x), (axes.yaxis, view.percent_y)):
        if is_share:
            axis.set_major_formatter(PercentFormatter(1))
    for axis, column in ((axes.xaxis, view.x_column), (axes.yaxis, view.y_column)):
        if column is not None and column.is_nominal:
            codes = range(0, len(column.values), len(column.values) // _MOST_NAMED_TICKS + 1)
            axis.set_ticks(codes, [shortened(column.format(code)) for code in codes])
        elif column is not None and column.kind == "date":
            axis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
            axis.set_major_formatter(partial(_date_tick, column))


def _date_tick(column: Column, position: float, _: int) -> str:
    return tick_text(position, column)


def tick_text(position: float, column: Column | None) -> str:
    """A position on an axis as a number, or as the nearest day or label of its column."""
    if column is None or column.kind == "numeric":
        return format_number(position, 3)
    if column.is_nominal and column.values:
        return column.format(min(max(round(position), 0), len(column.values) - 1))
    return column.format(round(float(np.clip(position, *_DAYS_IN_CALENDAR))))


def _colours(positions: Ints) -> Floats:
    """A negative position, as of a row in no cluster, is grey."""
    names = [theme.class_colour(k).name() for k in range(positions.max(initial=0) + 1)]
    return np.asarray(to_rgba_array([*names, theme.ICON_COLOUR])[np.maximum(positions, -1)])


def _line(axes: Axes, mark: Line, position: int) -> Legend:
    colour = theme.class_colour(position if mark.colour is None else mark.colour).name()
    marker = "o" if len(mark.x) <= _MOST_MARKED_POINTS else ""
    (line,) = axes.plot(mark.x, mark.y, color=colour, marker=marker, markersize=3.5)
    if mark.spread is not None:
        band = mark.y - mark.spread, mark.y + mark.spread
        axes.fill_between(mark.x, *band, color=colour, alpha=0.15, linewidth=0)
    if mark.x.dtype.kind in "iu":
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return [(line, mark.label)]


def _guide(axes: Axes, mark: Guide) -> Legend:
    grey = theme.current().muted
    colour = grey if mark.colour is None else theme.class_colour(mark.colour).name()
    return [(axes.axvline(mark.x, color=colour, linestyle="--", linewidth=1), mark.label)]


def _bars(axes: Axes, mark: Bars) -> None:
    positions = np.arange(len(mark.names))
    colours = _colours(positions * 0 if mark.colours is None else mark.colours)
    axes.barh(positions, mark.values, height=0.7, color=colours)
    axes.set_yticks(positions, list(map(shortened, mark.names)))
    axes.set_ylim(max(len(positions), 6) - 0.4, -0.6)
    axes.grid(visible=False, axis="y")


def _heat_map(axes: Axes, mark: HeatMap) -> None:
    low, high, plain = (
        theme.class_colour(0).name(),
        theme.class_colour(1).name(),
        theme.current().stripe,
    )
    ends = [plain, low] if mark.centre is None else [low, plain, high]
    norm = None if mark.centre is None else CenteredNorm(mark.centre)
    scale = LinearSegmentedColormap.from_list("", ends)
    image = axes.imshow(mark.values, scale, norm, aspect="auto", interpolation="nearest")
    axes.set_xticks(range(len(mark.column_names)), list(map(shortened, mark.column_names)))
    axes.set_yticks(range(len(mark.row_names)), list(map(shortened, mark.row_names)))
    axes.tick_params(axis="x", labelrotation=90 * (sum(map(len, mark.column_names)) > 50))
    axes.grid(visible=False)
    axes.figure.colorbar(image, label=mark.label).outline.set_visible(False)


def _scatter(axes: Axes, mark: Scatter) -> Legend:
    count = len(mark.x)
    size, alpha = float(np.interp(np.log10(count + 1), [1, 3.7], [50, 9])), np.full(count, 0.75)
    if mark.counts is not None and count:
        size, alpha = 14, 0.35 + 0.65 * np.log1p(mark.counts) / np.log1p(mark.counts.max())
    if mark.values is not None:
        points = axes.scatter(mark.x, mark.y, size, mark.values, cmap="viridis", linewidths=0)
        axes.figure.colorbar(points, label=mark.label).outline.set_visible(False)
        return []
    colours = _colours(np.zeros(count, np.int64) if mark.groups is None else mark.groups)
    colours[:, 3] = alpha
    axes.scatter(mark.x, mark.y, size, colours, linewidths=0)
    names = mark.group_names[: _MOST_IN_LEGEND - 1]
    return [(_dot(theme.class_colour(k).name(), "o"), name) for k, name in enumerate(names)]


def _markers(axes: Axes, mark: Scatter) -> Legend:
    colours = _colours(np.zeros(len(mark.x), np.int64) if mark.groups is None else mark.groups)
    outline = theme.current().text
    axes.scatter(mark.x, mark.y, 290, theme.current().surface, alpha=0.85, linewidths=0, zorder=3)
    axes.scatter(mark.x, mark.y, 130, colours, marker="X", edgecolors=outline, zorder=3)
    return [(_dot(outline, "X"), mark.label)]


def _dot(colour: str, marker: str) -> Line2D:
    return Line2D(
        [], [], color=colour, marker=marker, linestyle="", markeredgewidth=0, markersize=7
    )
