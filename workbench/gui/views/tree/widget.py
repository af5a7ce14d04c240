"""The tree canvas with its legend and buttons."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.api.views import TreeView
from workbench.gui import theme
from workbench.gui.views.base import ViewWidget
from workbench.gui.views.tree.canvas import TreeCanvas
from workbench.gui.views.tree.drawing import TreeDrawing
from workbench.gui.views.tree.export import picture
from workbench.gui.widgets.basics import row, tool_button


class _Legend(QWidget):
    def __init__(self, drawing: TreeDrawing) -> None:
        super().__init__()
        self._drawing = drawing

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._drawing.paint_legend(painter, self.rect(), theme.current())


class TreeWidget(ViewWidget):
    node_selected = Signal(int)

    def __init__(self, view: TreeView) -> None:
        super().__init__(view)
        self.canvas = canvas = TreeCanvas(view)
        tools = row(
            _Legend(canvas.drawing),
            tool_button("magnify-minus-outline", "Zoom out", lambda: canvas.zoom(0.8)),
            tool_button("magnify-plus-outline", "Zoom in", lambda: canvas.zoom(1.25)),
            tool_button("fit-to-screen-outline", "Fit in view", canvas.fit),
            tool_button("unfold-more-horizontal", "Unfold all", canvas.unfold_all),
            tool_button("unfold-less-horizontal", "Fold to fit", canvas.fold_to_fit),
            self.save_button("tree", self.picture),
            margin=(10, 3, 4, 0),
            gap=0,
        )
        tools.setStretch(0, 1)
        self.box.addLayout(tools)
        self.box.addWidget(canvas, 1)
        canvas.node_selected.connect(self.node_selected)
        canvas.node_selected.connect(lambda node: self.selected.emit(node, view.describe(node)))

    def picture(self, kind: str) -> bytes:
        return picture(self.canvas.drawing, self.canvas.placed, self.canvas.folded, kind)
