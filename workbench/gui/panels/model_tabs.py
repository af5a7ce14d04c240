"""A run's views, each rendered when its tab is first shown."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.api.technique import Request, Surface
from workbench.api.views import Region, View
from workbench.engine import tasks
from workbench.engine.tasks import RunResult
from workbench.gui.state.jobs import Jobs, Ticket
from workbench.gui.views import widget_for
from workbench.gui.views.base import ViewWidget
from workbench.gui.views.image import ImageWidget
from workbench.gui.views.tree.widget import TreeWidget
from workbench.gui.widgets.basics import clear, column, placeholder, unlinked
from workbench.gui.widgets.controls import ControlBar


class ViewPage(QWidget):
    """One tab. ``shown`` is the request that its widget answers, and ``wanted`` the latest."""

    def __init__(self) -> None:
        super().__init__()
        self.controls = ControlBar()
        self.widget: ViewWidget | None = None
        self.wanted = Request()
        self.shown: Request | None = None
        self.ticket: Ticket | None = None
        self._content = column()
        box = column(self.controls, gap=0)
        box.addLayout(self._content, 1)
        self.setLayout(box)
        self.put(placeholder("Drawing…"))

    def put(self, widget: QWidget) -> None:
        clear(self._content)
        self._content.addWidget(widget)
        widget.show()
        self.widget = widget if isinstance(widget, ViewWidget) else None


class ModelTabs(QTabWidget):
    """``selection_made`` describes a selected item; ``selection_found`` follows with its rows."""

    selection_made = Signal(str)
    selection_found = Signal(object)
    failed = Signal(object)

    def __init__(self, run: RunResult, jobs: Jobs) -> None:
        super().__init__()
        self._run, self._jobs = run, jobs
        self._selecting: Ticket | None = None
        self.pages = [ViewPage() for _ in run.tabs]
        for tab, page in zip(run.tabs, self.pages, strict=True):
            self.addTab(page, unlinked(tab.title))
            page.controls.changed.connect(self._set_option)
        self._present(0, self.pages[0].wanted, run.first_view)
        self.currentChanged.connect(self._catch_up)

    def abandon(self) -> None:
        """Ignore any answers that are still on their way."""
        for page in self.pages:
            if page.ticket is not None:
                page.ticket.drop()
        self.forget_selection()

    def forget_selection(self) -> None:
        if self._selecting is not None:
            self._selecting.drop()

    def follow_row(self, row: int) -> None:
        for tab, page in zip(self._run.tabs, self.pages, strict=True):
            if tab.follows_row:
                page.wanted = replace(page.wanted, options=page.wanted.options | {"row": row + 1})
        self._catch_up(self.currentIndex())

    def _set_option(self, name: str, value: int) -> None:
        page = self.pages[self.currentIndex()]
        page.wanted = replace(page.wanted, options=page.wanted.options | {name: value})
        self._catch_up(self.currentIndex())

    def _follow(self, node: int) -> None:
        for tab, page in zip(self._run.tabs, self.pages, strict=True):
            if tab.follows_node and page is not self.currentWidget():
                page.wanted = replace(page.wanted, node=node)
                page.put(placeholder("Drawing…"))

    def _catch_up(self, tab: int) -> None:
        """One render at a time, so that a dragged slider does not queue up every position."""
        page = self.pages[tab]
        request = page.wanted
        if page.ticket is not None or page.shown is request:
            return

        def finish(outcome: View | BaseException) -> None:
            page.ticket = None
            self._present(tab, request, outcome)
            self._catch_up(tab)

        arguments = self._run.model, tab, request
        page.ticket = self._jobs.submit(
            self._jobs.viewer, tasks.render, *arguments, done=finish, failed=finish
        )

    def _present(self, tab: int, request: Request, view: View | BaseException) -> None:
        page = self.pages[tab]
        page.shown = request
        if isinstance(view, BaseException):
            page.put(placeholder(str(view)))
            return
        page.controls.offer(view.controls)
        if page.widget is not None and page.widget.replace_view(view):
            return
        widget = widget_for(view)
        widget.can_drag = not self._run.tabs[tab].selects
        widget.selected.connect(lambda item, text: self._select(tab, item, text))
        widget.failed.connect(self.failed)
        if isinstance(widget, TreeWidget):
            widget.node_selected.connect(self._follow)
        if isinstance(widget, ImageWidget):
            widget.surface_changed.connect(partial(self._set_surface, tab))
        page.put(widget)

    def _set_surface(self, tab: int, surface: Surface) -> None:
        self.pages[tab].wanted = replace(self.pages[tab].wanted, surface=surface)
        self._catch_up(tab)

    def _select(self, tab: int, item: int | Region, description: str) -> None:
        self.forget_selection()
        self.selection_made.emit(description)
        self._selecting = self._jobs.submit(
            self._jobs.viewer,
            tasks.select,
            *(self._run.model, tab, self.pages[tab].shown, item),
            done=self.selection_found.emit,
            failed=self.failed.emit,
        )
