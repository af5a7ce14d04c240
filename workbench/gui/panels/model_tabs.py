"""A run's views, each rendered when its tab is first shown."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.api.technique import Request
from workbench.api.views import View
from workbench.engine import tasks
from workbench.engine.tasks import RunResult
from workbench.gui.state.jobs import Jobs, Ticket
from workbench.gui.views import widget_for
from workbench.gui.views.tree.widget import TreeWidget
from workbench.gui.widgets.basics import clear, column, panel, placeholder, unlinked


class ModelTabs(QTabWidget):
    """``selection_made`` describes a selected item; ``rows_found`` follows with its rows."""

    selection_made = Signal(str)
    rows_found = Signal(object)
    failed = Signal(object)

    def __init__(self, run: RunResult, jobs: Jobs) -> None:
        super().__init__()
        self._run, self._jobs = run, jobs
        self._model = tasks.ModelRef(run.spec.technique, run.model_file, run.data)
        self._request = Request()
        self._tickets: dict[int, Ticket] = {}
        self._rows_ticket: Ticket | None = None
        self._boxes = [column() for _ in run.tabs]
        self.contents: dict[int, QWidget] = {}
        for tab, box in zip(run.tabs, self._boxes, strict=True):
            self.addTab(panel(box, "page"), unlinked(tab.title))
        self._present(0, run.first_view)
        self.currentChanged.connect(self._render)

    def abandon(self) -> None:
        """Ignore any answers that are still on their way."""
        for ticket in self._tickets.values():
            ticket.drop()
        self.forget_selection()

    def forget_selection(self) -> None:
        if self._rows_ticket is not None:
            self._rows_ticket.drop()

    def _render(self, tab: int) -> None:
        if tab in self.contents:
            return
        self._put(tab, placeholder("Drawing…"))
        self._tickets[tab] = self._jobs.submit(
            self._jobs.viewer,
            tasks.render,
            self._model,
            tab,
            self._request,
            done=lambda view: self._present(tab, view),
            failed=lambda error: self._put(tab, placeholder(str(error))),
        )

    def _present(self, tab: int, view: View) -> None:
        widget = widget_for(view)
        widget.selected.connect(lambda item, text: self._find_rows(tab, item, text))
        widget.failed.connect(self.failed)
        if isinstance(widget, TreeWidget):
            widget.node_selected.connect(self._follow)
        self._put(tab, widget)

    def _put(self, tab: int, widget: QWidget) -> None:
        clear(self._boxes[tab])
        self._boxes[tab].addWidget(widget)
        widget.show()
        self.contents[tab] = widget

    def _follow(self, node: int) -> None:
        self._request = Request(node)
        for position, tab in enumerate(self._run.tabs):
            if tab.follows_node and position != self.currentIndex():
                self.contents.pop(position, None)
                if position in self._tickets:
                    self._tickets[position].drop()

    def _find_rows(self, tab: int, item: int, description: str) -> None:
        self.forget_selection()
        self.selection_made.emit(description)
        self._rows_ticket = self._jobs.submit(
            self._jobs.viewer,
            tasks.rows_behind,
            self._model,
            tab,
            self._request,
            item,
            done=self.rows_found.emit,
            failed=self.failed.emit,
        )
