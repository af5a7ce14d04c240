"""A chart whose marks can be clicked, and whose rows can be selected by dragging."""

import io

import numpy as np
from matplotlib.backend_bases import MouseEvent
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QPoint, QRect
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QRubberBand

from workbench.api.charts import ChartView, Scatter
from workbench.api.views import Region, View
from workbench.gui.views.base import ViewWidget
from workbench.gui.views.chart.drawing import Targets, draw_chart, tick_text
from workbench.gui.widgets.basics import STRETCH, label, row

_CLICK_SLACK, _REACH = 5, 14
_STRIP_HEIGHT = 120


class ChartWidget(ViewWidget):
    """Dragging selects a region only where the marks' items are rows."""

    def __init__(self, view: ChartView) -> None:
        super().__init__(view)
        self._view = view
        self._targets: Targets | None = None
        self._pressed: tuple[float, float] | None = None
        self.figure = Figure(layout="constrained")
        self.canvas = FigureCanvasQTAgg(self.figure)  # type: ignore[no-untyped-call]
        self.canvas.setMinimumSize(200, 130)
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self.canvas)
        self._hint = label(style="muted")
        self.box.addWidget(self.canvas, 1)
        save = self.save_button("chart", self.picture)
        self.box.addLayout(row(self._hint, STRETCH, save, margin=(10, 0, 4, 2)))
        if view.is_strip:
            self.canvas.setMinimumHeight(_STRIP_HEIGHT // 2)
            self.setMaximumHeight(_STRIP_HEIGHT)
            self._hint.hide()
            save.hide()
        for name, handler in (
            ("button_press", self._press),
            ("motion_notify", self._move),
            ("button_release", self._release),
        ):
            self.canvas.mpl_connect(f"{name}_event", handler)  # type: ignore[call-overload]
        self._draw()

    def replace_view(self, view: View) -> bool:
        if not isinstance(view, ChartView):
            return False
        self._view = view
        self.set_caption(view.caption)
        self._draw()
        return True

    def picture(self, kind: str) -> bytes:
        content = io.BytesIO()
        self.figure.savefig(content, format=kind, dpi=200)
        return content.getvalue()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "_hint"):
            self._draw()
        super().changeEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_hint()  # the owner sets ``can_drag`` after construction
        super().showEvent(event)

    def _draw(self) -> None:
        self._targets = draw_chart(self.figure, self._view)
        self._show_hint()
        self.canvas.draw_idle()  # type: ignore[no-untyped-call]

    def _show_hint(self) -> None:
        scatters = [mark for mark in self._view.marks if isinstance(mark, Scatter)]
        is_binned = any(mark.counts is not None for mark in scatters)
        verb = "Click or drag" if self.can_drag and scatters else "Click a mark"
        hints = [f"{verb} to list rows."] * (self._targets is not None)
        self._hint.setText(" ".join(hints + ["Points that overlap are merged."] * is_binned))

    def _press(self, event: MouseEvent) -> None:
        self._pressed = (event.x, event.y) if self._targets and event.inaxes else None

    def _move(self, event: MouseEvent) -> None:
        if self._pressed is not None and self.can_drag:
            ratio, height = self.canvas.device_pixel_ratio, self.canvas.height()
            corners = (self._pressed, (event.x, event.y))
            start, end = (QPoint(round(x / ratio), round(height - y / ratio)) for x, y in corners)
            self._band.setGeometry(QRect(start, end).normalized())
            self._band.show()

    def _release(self, event: MouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        self._band.hide()
        if pressed is None or self._targets is None:
            return
        to_pixels, ratio = self.figure.axes[0].transData, self.canvas.device_pixel_ratio
        corners = np.array([pressed, (event.x, event.y)])
        if np.ptp(corners, axis=0).max() <= _CLICK_SLACK * ratio:
            places, items = self._targets
            distances = np.hypot(*(to_pixels.transform(places) - corners[1]).T)
            if np.any(distances <= _REACH * ratio):
                self.selected.emit(int(items[np.nanargmin(distances)]), "")
        elif self.can_drag:
            x, y = np.sort(to_pixels.inverted().transform(corners), axis=0).T.tolist()
            view = self._view
            spans = (view.x_label, view.x_column, x), (view.y_label, view.y_column, y)
            text = " AND ".join(
                f"{name}: {' to '.join(dict.fromkeys(tick_text(end, column) for end in ends))}"
                for name, column, ends in spans
            )
            self.selected.emit(Region(tuple(x), tuple(y)), text)
