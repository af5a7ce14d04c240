"""The controls that a view declares."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from workbench.api.views import Control, Pick, Slider
from workbench.gui.widgets.basics import Choice, clear, label, row


class ControlBar(QWidget):
    """``changed`` gives a control's name and value."""

    changed = Signal(str, int)

    def __init__(self) -> None:
        super().__init__()
        self.widgets: dict[str, QWidget] = {}
        self._shape: list[object] = []
        self._line = row(margin=(10, 8, 10, 0))
        self.setLayout(self._line)
        self.hide()

    def offer(self, controls: list[Control]) -> None:
        """Controls that differ only in value are left alone, so that a drag goes on."""
        shape: list[object] = [vars(control) | {"value": None} for control in controls]
        if shape != self._shape:
            self._shape, self.widgets = shape, {}
            clear(self._line)
            for control in controls:
                self._line.addWidget(label(control.title, "muted"))
                if isinstance(control, Pick):
                    self._add_pick(control)
                else:
                    self._add_slider(control)
                self.widgets[control.name].setAccessibleName(control.title)
            self._line.addStretch()
        self.setVisible(bool(controls))

    def _add_pick(self, control: Pick) -> None:
        self.widgets[control.name] = choice = Choice(partial(self.changed.emit, control.name))
        choice.offer(dict(enumerate(control.labels)), control.value)
        choice.setMaximumWidth(240)
        self._line.addWidget(choice, 4)

    def _add_slider(self, control: Slider) -> None:
        self.widgets[control.name] = slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(control.low, control.high)
        slider.setValue(control.value)
        slider.setPageStep(max(1, (control.high - control.low) // 10))
        slider.setMinimumWidth(90)
        value = label(f"{control.value:,}")
        value.setMinimumWidth(value.fontMetrics().horizontalAdvance(f"{control.high:,} "))
        slider.valueChanged.connect(lambda number: value.setText(f"{number:,}"))
        slider.valueChanged.connect(partial(self.changed.emit, control.name))
        self._line.addWidget(slider, 5)
        self._line.addWidget(value)
