"""Long work that the status bar shows and Stop ends."""

import time
from dataclasses import dataclass, field

from workbench.api.charts import ChartView
from workbench.api.context import Progress
from workbench.gui.state.jobs import Ticket

_SECONDS_BEFORE_ESTIMATING = 2


@dataclass
class Activity:
    ticket: Ticket
    progress: Progress
    started: float = field(default_factory=time.monotonic)
    chart: ChartView | None = None

    def advance(self, progress: Progress) -> None:
        if not self.progress.fraction:
            self.started = time.monotonic()  # waiting to start says nothing about the pace
        self.progress = progress
        self.chart = progress.chart or self.chart

    @property
    def text(self) -> str:
        fraction, elapsed = self.progress.fraction, time.monotonic() - self.started
        if not fraction or fraction < 0.03 or elapsed < _SECONDS_BEFORE_ESTIMATING:
            return self.progress.text
        seconds = elapsed * (1 - fraction) / fraction
        left = f"{seconds / 60:.0f} min" if seconds > 90 else f"{max(seconds, 1):.0f} s"
        return f"{self.progress.text} · about {left} left"
