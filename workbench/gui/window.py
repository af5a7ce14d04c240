"""The main window: its layout, drops and closing."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
)
from PySide6.QtWidgets import (
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from workbench.gui import theme
from workbench.gui.arranging import arrange, arrangement_of, lay_out, layout_of
from workbench.gui.export_menu import ExportMenu
from workbench.gui.file_menu import FileMenu, local_file
from workbench.gui.logs import log_failure
from workbench.gui.panels.check import CheckPage
from workbench.gui.panels.columns import ColumnList
from workbench.gui.panels.compare import ComparePage
from workbench.gui.panels.data import DataPage
from workbench.gui.panels.experiment import ExperimentPage
from workbench.gui.panels.explore import ExplorePage
from workbench.gui.panels.guide import GuidePage
from workbench.gui.panels.import_bar import DataTab, MessageBar
from workbench.gui.panels.prepare import PreparePage
from workbench.gui.panels.recovery import RecoveryBar
from workbench.gui.panels.results import ResultsPage
from workbench.gui.panels.runs import RunHistory
from workbench.gui.panels.status import StatusBar
from workbench.gui.panels.steps import StepList
from workbench.gui.panels.technique import TechniquePanel
from workbench.gui.panels.welcome import Welcome
from workbench.gui.plugins_menu import PluginsMenu
from workbench.gui.project_actions import ProjectActions
from workbench.gui.reporting import Reporting
from workbench.gui.scoring import Scoring
from workbench.gui.state.autosave import Autosave
from workbench.gui.state.jobs import Jobs
from workbench.gui.state.preferences import Preferences
from workbench.gui.state.project import Project
from workbench.gui.state.session import Session
from workbench.gui.views.chart.canvas import preload_charts
from workbench.gui.widgets.basics import STRETCH, Item, column, label, paint_later, panel, row
from workbench.gui.widgets.focus import move_focus
from workbench.gui.window_menus import WindowMenus

_TITLE = "Mining Workbench"


class MainWindow(QMainWindow):
    def __init__(
        self, settings: QSettings, autosave_folder: Path | None = None, jobs: Jobs | None = None
    ) -> None:
        """Without a folder, autosaves go beside the working files, and no crash spares them."""
        super().__init__()
        self.session = session = Session(jobs or Jobs(), self)
        self._preferences = Preferences(settings)
        self.setWindowTitle(_TITLE)
        self.setAcceptDrops(True)

        self.welcome = Welcome()
        self.project = Project(session, partial(arrangement_of, self))
        self.saving = ProjectActions(session, self.project, self._preferences, self)
        self.autosave = Autosave(self.project, autosave_folder or session.jobs.scratch / "autosave")
        self.recovery = RecoveryBar(self.autosave, self.saving.recover)
        self._may_close = False
        self.files = FileMenu(session, self._preferences, self.welcome, self.saving, self)
        self.errors = MessageBar(self.files.edit_query)
        self.scoring, self.reporting = Scoring(session, self), Reporting(session, self)
        self.exports = ExportMenu(session, self.reporting.actions, self)
        self.plugins = PluginsMenu(session, self)
        self.columns = ColumnList(session)
        self.steps = StepList(session)
        self.history = RunHistory(session)
        self.data_page = DataPage(session)
        self.data_tab = DataTab(
            self.data_page, session.document, self.errors, self.files.edit_query
        )
        self.check = CheckPage(session)
        self.explore = ExplorePage(session)
        self.prepare = PreparePage(session)
        self.results = ResultsPage(session)
        self.compare = ComparePage(session)
        self.experiment = ExperimentPage(session)
        self.techniques = TechniquePanel(session)
        self.guide = GuidePage(session)
        self.status = StatusBar(session)
        self.centre = QTabWidget()
        self.centre.addTab(self.data_tab, "Data")
        self.centre.addTab(self.check, "Check")
        self.centre.addTab(self.explore, "Explore")
        self.centre.addTab(self.prepare, "Prepare")
        self.centre.addTab(self.results, "Results")
        self.centre.addTab(self.compare, "Compare")
        self.centre.addTab(self.experiment, "Experiment")
        self.centre.addTab(self.guide, "Which technique?")
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(self._workspace())
        box = column(self.recovery, self.errors, gap=0)
        box.addWidget(self.pages, 1)
        self.setCentralWidget(panel(box))
        self.setStatusBar(self.status)
        self.menus = WindowMenus(self, self._preferences)
        lay_out(self, self._preferences.layout)
        theme.apply(self._preferences.theme)  # last, or each new parent would restyle its children

        self.welcome.left.connect(self.leave_start_page)
        self.techniques.guide_wanted.connect(lambda: self.centre.setCurrentWidget(self.guide))
        self.data_page.table.chosen.connect(lambda row: self.results.follow_row(session.data, row))
        session.recipe.asked_for.connect(lambda: self.turn_to(self.prepare))
        self.check.counted.connect(self._count_findings)
        session.failed.connect(self.errors.report)
        session.failed.connect(log_failure)
        session.document.unread.connect(self.errors.offer_options)
        session.told.connect(self.errors.tell)
        session.document.saved.connect(self.errors.tell)
        session.document.opened.connect(lambda: self.turn_to(self.data_tab))
        session.document.changed.connect(self._follow_closing)
        self.project.changed.connect(self._name_window)
        self.project.restored.connect(partial(arrange, self))
        self.project.filed.connect(self.files.remember)
        self.autosave.failed.connect(self.errors.tell)
        self.files.model_chosen.connect(lambda path: self.scoring.open_model(path))
        session.results_wanted.connect(lambda: self.centre.setCurrentWidget(self.results))
        self.results.live.began.connect(self._show_live_chart)
        self.techniques.compare_wanted.connect(self.run_and_compare)
        session.catalogue_changed.connect(preload_charts)
        session.activity_changed.connect(self._follow_activity)
        session.setup_changed.connect(self.menus.enable)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    def _workspace(self) -> QWidget:
        def section(title: str, content: QWidget, *tools: Item) -> QWidget:
            heading = label(title, "section")
            heading.setIndent(8)
            box = column(row(heading, STRETCH, *tools), margin=(4, 10, 4, 4))
            box.addWidget(content, 1)
            return panel(box, "side")

        left = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        left.addWidget(section("Columns", self.columns))
        left.addWidget(section("Steps", self.steps, self.steps.tools))
        left.addWidget(section("Runs", self.history))
        across = QSplitter(handleWidth=1)
        for part in (left, panel(column(self.centre), "page"), self.techniques):
            across.addWidget(part)
        across.setCollapsible(1, False)
        across.setStretchFactor(1, 1)
        self.panes = {"across": across, "left": left}
        return across

    def turn_to(self, page: QWidget) -> None:
        self.leave_start_page()
        self.centre.setCurrentWidget(page)

    def leave_start_page(self) -> None:
        paint_later(self.pages)
        self.pages.setCurrentIndex(1)

    def show_start_page(self) -> None:
        self.welcome.offer_way_back(self.project.name if self.session.data else "")
        self.pages.setCurrentIndex(0)

    def _show_live_chart(self) -> None:
        if self.compare.state.batch.current is None:
            self.centre.setCurrentWidget(self.results)

    def run_and_compare(self) -> None:
        self.centre.setCurrentWidget(self.compare)
        self.compare.state.run([str(self.session.setup.technique)])

    def _name_window(self) -> None:
        name = self.project.name + " •" * self.project.is_unsaved
        self.setWindowTitle(f"{name} – {_TITLE}" if name else _TITLE)

    def _follow_closing(self) -> None:
        if self.session.data is None:
            self.errors.dismiss()
            self.show_start_page()

    def _count_findings(self, count: int) -> None:
        title = f"Check ({count:,})" if count else "Check"
        self.centre.setTabText(self.centre.indexOf(self.check), title)

    def _follow_activity(self) -> None:
        if self.session.activity is not None and not self.menus.stop.isEnabled():
            self.errors.dismiss()  # new work has begun, so the last error is history
        self.menus.enable()

    def _follow_system_theme(self) -> None:
        theme.apply(self._preferences.theme)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Qt also calls this when the focused control is hidden or disabled."""
        current = self.focusWidget()
        if current is None or (current.isVisible() and current.isEnabled()):
            return move_focus(self, forwards)
        if has_tabs := self.centre.isVisible():
            self.centre.setFocus()
        return has_tabs

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := local_file(event.mimeData()):
            self.files.open(path)

    def close_unasked(self) -> None:
        """Close, giving up any unsaved work."""
        self._may_close = True
        self.close()
        self._may_close = False

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.document.is_saving:
            self.errors.tell("A file is still being saved. Wait, or press Stop, and then quit.")
            event.ignore()
        elif self.project.is_unsaved and not self._may_close:
            self.saving.before_leaving(self.close_unasked)
            event.ignore()
        else:
            self._preferences.layout = layout_of(self)
            self.autosave.close()
            self.session.close()
            super().closeEvent(event)
