"""The File menu: every way for data and projects to come in and go out."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.data.readers.databases.urls import is_url
from workbench.engine.sharing.origin import Origin
from workbench.errors import WorkbenchError
from workbench.gui.panels.database import DatabaseDialog
from workbench.gui.panels.welcome import Welcome
from workbench.gui.project_actions import ProjectActions
from workbench.gui.state.preferences import Preferences
from workbench.gui.state.samples import ReadyAnalysis
from workbench.gui.state.session import Session
from workbench.gui.widgets.basics import unlinked
from workbench.gui.widgets.files import ask_for_data, ask_where_to_save_data
from workbench.gui.widgets.menus import add_action
from workbench.storage.projects.stored import PROJECT_SUFFIX
from workbench_resources import SAMPLES

_MODEL_SUFFIX = ".wbm"


def local_file(content: QMimeData) -> Path | None:
    """The file that was dragged or copied, if any."""
    return next((Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()), None)


class FileMenu(QMenu):
    model_chosen = Signal(Path)

    def __init__(
        self,
        session: Session,
        preferences: Preferences,
        welcome: Welcome,
        projects: ProjectActions,
        window: QWidget,
    ) -> None:
        super().__init__("&File", window)
        self._session, self._preferences, self._welcome = session, preferences, welcome
        self._projects, self._window = projects, window
        self._samples = ReadyAnalysis(session)
        self.database: DatabaseDialog | None = None
        standard = QKeySequence.StandardKey
        self.addAction(projects.new)
        self.open_action = add_action(self, "&Open…", self._browse, standard.Open)
        self._recent = self.addMenu("Open &recent")
        samples = self.addMenu("Open sa&mple")
        for sample in SAMPLES:
            add_action(samples, sample.title, partial(self._samples.open, sample))
        add_action(self, "Open &database…", self._open_database)
        add_action(self, "&Paste table", self._paste, standard.Paste)
        self.addSeparator()
        self.addActions([projects.save, projects.save_as])
        self.save_action = add_action(self, "Save data &as…", self._save)
        self.addSeparator()
        self.addAction(projects.close)
        add_action(self, "&Quit", window.close, "Ctrl+Q")

        welcome.browse.connect(self._browse)
        welcome.paste.connect(self._paste)
        welcome.database_wanted.connect(self._open_database)
        welcome.file_chosen.connect(self.open)
        welcome.sample_chosen.connect(self._samples.open)
        session.document.opened.connect(self._remember_data)
        session.activity_changed.connect(self._enable_saving)
        self._list_recent_files()
        self._enable_saving()

    def open(self, source: Path | str) -> None:
        """A project, a model to score with, or data."""
        suffix = "" if is_url(str(source)) else Path(source).suffix.lower()
        if suffix == PROJECT_SUFFIX:
            self._projects.open(Path(source))
        elif suffix == _MODEL_SUFFIX:
            self.model_chosen.emit(Path(source))
        else:
            try:
                self._session.open(source)
            except WorkbenchError as error:  # a malformed address
                self._session.failed.emit(error, {})

    def remember(self, path: Path) -> None:
        self._preferences.remember(path)
        self._list_recent_files()

    def edit_query(self, origin: Origin) -> None:
        self._dialog().present(origin.path, origin.options.get("query"), connect=True)

    def _browse(self) -> None:
        formats = self._session.catalogue.formats if self._session.catalogue else {}
        formats = {**formats, "Project": [PROJECT_SUFFIX], "Model": [_MODEL_SUFFIX]}
        if path := ask_for_data(self._window, "Open", str(self._preferences.folder), formats):
            self.open(path)

    def _open_database(self) -> None:
        self._dialog().present(self._preferences.database)

    def _dialog(self) -> DatabaseDialog:
        self.database = self.database or DatabaseDialog(self._session, self._window)
        return self.database

    def _paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content and (path := local_file(content)):
            self.open(path)
        else:
            is_of_cells = bool(content) and "<table" in content.html().lower()
            self._session.document.paste(content.text() if content else "", is_of_cells)

    def _save(self) -> None:
        data = self._session.data
        stem = Path(data.reading.get("table") or data.name).name.partition(".")[0] if data else ""
        try:
            path = ask_where_to_save_data(
                self._window, self._preferences.folder / f"{stem}-prepared"
            )
        except WorkbenchError as error:
            self._session.failed.emit(error, {})
        else:
            if path is not None:
                self._session.document.save(path)

    def _enable_saving(self) -> None:
        document = self._session.document
        self.save_action.setEnabled(document.data is not None and document.activity is None)

    def _remember_data(self) -> None:
        data = self._session.data
        if data is None or data.origin is None:
            return
        path = Path(data.origin.path)
        is_pasted = path.is_relative_to(self._session.jobs.scratch)
        if not data.origin.is_file:
            self._preferences.database = data.origin.path
        elif not is_pasted and path not in [sample.path for sample in SAMPLES]:
            self.remember(path)

    def _list_recent_files(self) -> None:
        paths = self._preferences.recent_files
        self._welcome.show_recent(paths)
        self._recent.clear()
        self._recent.setEnabled(bool(paths))
        for path in paths:
            add_action(self._recent, unlinked(path.name), partial(self.open, path))
