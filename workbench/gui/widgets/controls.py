"""The controls that a view declares."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from workbench.api.views import Control, Pick, Slider
from workbench.gui.widgets.basics import Choice, clear, label, row


class NumberSlider(QSlider):
    """A slider whose number is shown, and can be typed, in ``entry``."""

    def __init__(self, control: Slider) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(control.low, control.high)
        self.setValue(control.value)
        self.setPageStep(max(1, (control.high - control.low) // 10))
        self.setMinimumWidth(90)
        self.entry = QLineEdit()
        self.entry.setAccessibleName(f"{control.title} number")
        self.entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.entry.setFixedWidth(self.fontMetrics().horizontalAdvance(f"{control.high:,}") + 30)
        self.entry.editingFinished.connect(self._take_typed)
        self.valueChanged.connect(self._show_value)
        self._show_value()

    def _show_value(self) -> None:
        self.entry.setText(f"{self.value():,}")

    def _take_typed(self) -> None:
        """A number out of range goes to the nearer end, and other text is dropped."""
        with suppress(ValueError):
            number = int(self.entry.text().replace(",", ""))
            self.setValue(min(max(number, self.minimum()), self.maximum()))
        self._show_value()


class ControlBar(QWidget):
    """``changed`` gives a control's name and the value that the user gave it."""

    changed = Signal(str, int)

    def __init__(self) -> None:
        super().__init__()
        self.widgets: dict[str, Choice | NumberSlider] = {}
        self._shape: list[object] = []
        self._unanswered: dict[str, list[int]] = {}
        self._is_following = False
        self._line = row(margin=(10, 8, 10, 0))
        self.setLayout(self._line)
        self.hide()

    def offer(self, controls: list[Control]) -> None:
        """Controls that differ only in value are kept, so that a drag goes on."""
        shape: list[object] = [vars(control) | {"value": None} for control in controls]
        if shape == self._shape:
            for control in controls:
                self._follow(control)
        else:
            self._shape, self.widgets, self._unanswered = shape, {}, {}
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

    def _follow(self, control: Control) -> None:
        """Take a view's value, unless the user has moved on since asking for that view."""
        asked = self._unanswered.pop(control.name, [])
        widget = self.widgets[control.name]
        if control.value in asked and control.value != asked[-1]:
            self._unanswered[control.name] = asked[asked.index(control.value) + 1 :]
        elif isinstance(widget, Choice):
            widget.setCurrentIndex(control.value)
        elif not (widget.isSliderDown() or widget.entry.isModified()):
            self._is_following = True
            widget.setValue(control.value)
            self._is_following = False

    def _announce(self, name: str, value: int) -> None:
        if not self._is_following:
            self._unanswered.setdefault(name, []).append(value)
            self.changed.emit(name, value)

    def _add_pick(self, control: Pick) -> None:
        self.widgets[control.name] = choice = Choice(partial(self._announce, control.name))
        choice.offer(dict(enumerate(control.labels)), control.value)
        choice.setMaximumWidth(240)
        self._line.addWidget(choice, 4)

    def _add_slider(self, control: Slider) -> None:
        self.widgets[control.name] = slider = NumberSlider(control)
        slider.valueChanged.connect(partial(self._announce, control.name))
        self._line.addWidget(slider, 5)
        self._line.addWidget(slider.entry)
