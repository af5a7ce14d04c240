"""The Explore tab: views of the data itself, above the rows behind a selection."""

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QTableView, QWidget

from workbench.api.technique import Selection
from workbench.engine.exploring import tasks
from workbench.engine.exploring.asking import Lead, Wish
from workbench.engine.sharing.shared_data import SharedData
from workbench.gui.panels.data import SelectedRows
from workbench.gui.panels.view_tabs import ViewTabs
from workbench.gui.state.jobs import Jobs
from workbench.gui.state.session import Session
from workbench.gui.views.base import ViewWidget
from workbench.gui.views.chart.widget import ChartWidget
from workbench.gui.views.simple import TableWidget
from workbench.gui.widgets.basics import Choice, column, placeholder

_TITLES = list(tasks.VIEWS)
_LEADING_ON = ("Profiles", "Scatter matrix", "Correlations")
_WIDEST_PROFILE, _NARROWEST_COUNT = 170, 72


class ExploreTabs(ViewTabs):
    """Nothing is computed until it can be seen."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(_TITLES, jobs, tasks.render, tasks.select)
        self.data: SharedData | None = None
        self._picks: list[dict[str, str]] = [{} for _ in _TITLES]

    def explore(self, data: SharedData | None) -> None:
        if any(page.shown or page.ticket for page in self.pages):
            self._jobs.submit(self._jobs.viewer, tasks.forget)
        self.data = data
        self.forget_selection()
        for page, picks in zip(self.pages, self._picks, strict=True):
            page.start_over(Wish(picks=picks))
            page.controls.offer([])
            if data is None:
                page.put(placeholder("No data is open."))
        self._catch_up(self.currentIndex())

    def follow(self, lead: Lead) -> None:
        tab, colour = _TITLES.index(lead.title), self._picks[self.currentIndex()].get("Colour")
        self._picks[tab] = self._picks[tab] | lead.picks | ({"Colour": colour} if colour else {})
        self.pages[tab].start_over(Wish(picks=self._picks[tab]))
        self.setCurrentIndex(tab)
        self._catch_up(tab)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up(self.currentIndex())

    def _catch_up(self, tab: int) -> None:
        if self.data is not None and self.isVisible():
            super()._catch_up(tab)

    def _subject(self, tab: int) -> tuple[object, ...]:
        return self.data, _TITLES[tab]

    def _set_option(self, name: str, value: int) -> None:
        tab = self.currentIndex()
        choice = self.pages[tab].controls.widgets[name]
        assert isinstance(choice, Choice)
        self._picks[tab] = self._picks[tab] | {name: choice.itemText(value)}
        self.pages[tab].wanted = Wish(picks=self._picks[tab])
        self._catch_up(tab)

    def _adopt(self, tab: int, widget: ViewWidget) -> None:
        widget.can_drag = _TITLES[tab] not in _LEADING_ON
        if isinstance(widget, ChartWidget):
            widget.keeps_selection = widget.can_drag
        if not isinstance(widget, TableWidget):
            return
        table = widget.table

        def choose(index: QModelIndex) -> None:
            assert table.source is not None
            widget.selected.emit((int(table.source.items[index.row()]), index.column()), "")

        # A click or Enter, so that the arrow keys can move through a list without leaving it.
        table.clicked.connect(choose)
        table.activated.connect(choose)
        table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        if _TITLES[tab] == "Profiles":  # long texts give way to the figures after them
            for position in range(table.model().columnCount() - 1):
                table.setColumnWidth(position, min(table.columnWidth(position), _WIDEST_PROFILE))
        if _TITLES[tab] == "Cross-table":
            table.setSortingEnabled(False)
            table.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
            for position in range(table.model().columnCount()):
                table.setColumnWidth(position, max(table.columnWidth(position), _NARROWEST_COUNT))


class ExplorePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tabs = ExploreTabs(session.jobs)
        self.rows = SelectedRows()
        down = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        down.addWidget(self.tabs)
        down.addWidget(self.rows)
        down.setStretchFactor(0, 1)
        down.setSizes([1000, 170])
        self.setLayout(column(down))
        self.tabs.selection_found.connect(self._present)
        self.tabs.failed.connect(lambda error: session.failed.emit(error, {}))
        self.tabs.currentChanged.connect(self._drop_selection)
        session.seen_changed.connect(self._follow_data)
        self.rows.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.HideToParent:
            for page in self.tabs.pages:
                if isinstance(page.widget, ChartWidget):
                    page.widget.unmark()
        return False

    def _follow_data(self) -> None:
        self.rows.hide()
        self.tabs.explore(self._session.seen)

    def _drop_selection(self) -> None:
        self.tabs.forget_selection()
        self.rows.hide()

    def _present(self, found: Selection | Lead) -> None:
        if isinstance(found, Lead):
            self.tabs.follow(found)
        elif (data := self.tabs.data) is not None:
            self.rows.await_rows(found.description)
            self.rows.present(data, found, data.target.name if data.target else None, "row")
