"""Charts, drawn with matplotlib in the window's theme."""

import io
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter
from PySide6.QtCore import QEvent

from workbench.api.views import ChartView, Guide, Line
from workbench.gui import theme
from workbench.gui.views.base import ViewWidget
from workbench.gui.views.fonts import chart_families
from workbench.gui.widgets.basics import STRETCH, row

_MOST_MARKED_POINTS = 40


class ChartWidget(ViewWidget):
    def __init__(self, view: ChartView) -> None:
        super().__init__(view)
        self._view = view
        self.figure = Figure(layout="constrained")
        self.canvas = FigureCanvasQTAgg(self.figure)  # type: ignore[no-untyped-call]
        self.canvas.setMinimumSize(200, 160)
        self.box.addWidget(self.canvas, 1)
        self.box.addLayout(row(STRETCH, self.save_button("chart", self.picture), margin=4))
        self._draw()

    def picture(self, kind: str) -> bytes:
        content = io.BytesIO()
        self.figure.savefig(content, format=kind, dpi=200)
        return content.getvalue()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "canvas"):
            self._draw()
        super().changeEvent(event)

    def _draw(self) -> None:
        # Ticks are made while drawing, so the style has to outlast this call.
        matplotlib.rcParams.update(_style(theme.current()))
        self.figure.clear()
        self.figure.set_facecolor(theme.current().surface)
        draw_chart(self.figure.add_subplot(), self._view)
        self.canvas.draw_idle()  # type: ignore[no-untyped-call]


def _style(colours: theme.Theme) -> dict[Any, Any]:
    return {
        "font.family": chart_families(),
        "font.size": 9,
        "text.parse_math": False,
        "text.color": colours.text,
        "axes.facecolor": colours.surface,
        "axes.edgecolor": colours.border,
        "axes.labelcolor": colours.muted,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": colours.stripe,
        "xtick.color": colours.border,
        "ytick.color": colours.border,
        "xtick.labelcolor": colours.muted,
        "ytick.labelcolor": colours.muted,
        "legend.frameon": False,
    }


def draw_chart(axes: Axes, view: ChartView) -> None:
    handles = []
    for position, mark in enumerate(view.marks):
        colour = theme.class_colour(position).name()
        match mark:
            case Line():
                marker = "o" if len(mark.x) <= _MOST_MARKED_POINTS else ""
                handles += axes.plot(mark.x, mark.y, color=colour, marker=marker, markersize=3.5)
                if mark.spread is not None:
                    band = mark.y - mark.spread, mark.y + mark.spread
                    axes.fill_between(mark.x, *band, color=colour, alpha=0.15, linewidth=0)
                if mark.x.dtype.kind in "iu":
                    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            case Guide():
                muted = theme.current().muted
                handles.append(axes.axvline(mark.x, color=muted, linestyle="--", linewidth=1))
    axes.set(xlabel=view.x_label, ylabel=view.y_label)
    if view.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.xaxis.set_minor_formatter("")
    if view.percent_y:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(handles, [mark.label for mark in view.marks])
