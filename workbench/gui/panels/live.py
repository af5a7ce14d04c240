"""The chart that a technique sends while it runs."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from workbench.api.charts import ChartView
from workbench.gui.views import widget_for
from workbench.gui.views.base import ViewWidget
from workbench.gui.widgets.basics import column

_MILLISECONDS_BETWEEN_DRAWS = 250


class LiveChart(QWidget):
    began = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chart: ChartView | None = None
        self.widget: ViewWidget | None = None
        self._drawn: ChartView | None = None
        self._box = column(margin=8)
        self.setLayout(self._box)
        self._timer = QTimer(self, interval=_MILLISECONDS_BETWEEN_DRAWS)
        self._timer.timeout.connect(self._draw)

    def follow(self, chart: ChartView | None) -> None:
        is_first, self.chart = self.chart is None, chart
        if chart is None:
            self._timer.stop()
        elif is_first:
            self._draw()
            self._timer.start()
            self.began.emit()

    def _draw(self) -> None:
        if self.chart is None or self.chart is self._drawn:
            return
        self._drawn = self.chart
        if self.widget is None:
            self.widget = widget_for(self.chart)
            self._box.addWidget(self.widget)
        else:
            self.widget.replace_view(self.chart)
