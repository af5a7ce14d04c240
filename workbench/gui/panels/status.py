"""The status bar: row counts, progress and Stop."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from workbench.data.columns import counted
from workbench.gui.state.session import Session
from workbench.gui.widgets.basics import button, label


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 0)
        self.counts, self.activity = label(style="muted"), label()
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(160)
        self.stop_button = button("Stop", session.stop, "small")
        self.setMinimumHeight(self.stop_button.sizeHint().height() + 6)
        self.addWidget(self.counts)
        self.cluster = label(style="muted")
        for widget in (self.activity, self.progress, self.stop_button, self.cluster):
            self.addPermanentWidget(widget)
        for signal in (session.activity_changed, session.document.changed, session.run_shown):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        data, run, activity = self._session.data, self._session.shown, self._session.activity
        self.cluster.setText(f"Cluster: {self._session.scheduler}")
        self.cluster.setVisible(self._session.scheduler is not None)
        if data is None:
            self.counts.clear()
        else:
            text = f"{counted(len(data.columns), 'column')} · {counted(data.n_rows, 'row')} read"
            text += f", {data.n_kept:,} kept" if data.kept_file else ""
            is_current = run is not None and run.data.same_as(data)
            self.counts.setText(f"{text}, {run.n_rows_used:,} used" if run and is_current else text)
        for widget in (self.activity, self.progress, self.stop_button):
            widget.setVisible(activity is not None)
        if activity is not None:
            fraction = activity.progress.fraction
            self.activity.setText(activity.text)
            self.progress.setRange(0, 0 if fraction is None else 1000)
            self.progress.setValue(round(1000 * (fraction or 0)))
