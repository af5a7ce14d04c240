"""What all view widgets share."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QToolButton, QWidget

from workbench.api.views import View
from workbench.errors import WorkbenchError
from workbench.gui.widgets.basics import column, label, tool_button
from workbench.gui.widgets.files import save_picture


class ViewWidget(QWidget):
    """``selected`` gives an item whose rows can be listed, and a sentence that describes it."""

    selected = Signal(int, str)
    failed = Signal(object)

    def __init__(self, view: View) -> None:
        super().__init__()
        self.caption = label(view.caption, "muted", wrap=True)
        self.caption.setContentsMargins(10, 8, 10, 6)
        self.box = column(self.caption, gap=0)
        self.setLayout(self.box)
        self.caption.setVisible(bool(view.caption))

    def save_button(self, name: str, render: Callable[[str], bytes]) -> QToolButton:
        def save() -> None:
            try:
                save_picture(self, name, render)
            except WorkbenchError as error:
                self.failed.emit(error)

        return tool_button("tray-arrow-down", "Save as PNG, SVG or PDF", save)
