"""Starting, saving and closing a project, and asking before unsaved work is given up."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import QMessageBox, QWidget

from workbench.engine.sharing.shared_data import SharedData
from workbench.errors import WorkbenchError
from workbench.gui.state.preferences import Preferences
from workbench.gui.state.project import Project
from workbench.gui.state.session import Session
from workbench.gui.widgets.files import ask_to_save
from workbench.storage.projects.stored import PROJECT_SUFFIX

Then = Callable[[], object]
_Button = QMessageBox.StandardButton


class ProjectActions:
    def __init__(
        self, session: Session, project: Project, preferences: Preferences, window: QWidget
    ) -> None:
        self._session, self._project = session, project
        self._preferences, self._window = preferences, window
        self.question: QMessageBox | None = None
        self.new = QAction("&New project", window)
        self.new.setShortcut(QKeySequence.StandardKey.New)
        self.close = QAction("&Close project", window)
        self.close.setShortcut("Ctrl+W")
        for action in (self.new, self.close):
            action.triggered.connect(lambda: self._start(None))
        self.save = QAction("&Save project", window)
        self.save.setShortcut(QKeySequence.StandardKey.Save)
        self.save.triggered.connect(lambda: self._save(project.path))
        self.save_as = QAction("Save pro&ject as…", window)
        self.save_as.setShortcut("Ctrl+Shift+S")
        self.save_as.triggered.connect(lambda: self._save(None))
        session.activity_changed.connect(self._enable)
        session.document.other_data_read.connect(self._start)
        self._enable()

    def open(self, path: Path) -> None:
        self.before_leaving(lambda: self._project.open(path))

    def recover(self, folder: Path, then: Callable[[], None]) -> None:
        self.before_leaving(lambda: self._project.recover(folder, then))

    def before_leaving(self, then: Then) -> None:
        """Call ``then`` once the work is saved, or the user has given it up."""
        if not self._project.is_unsaved:
            then()
            return
        # A run that ends during the save is unsaved work again.
        again = partial(self.before_leaving, then)
        self._ask(
            "Unsaved work",
            f"Save your work on {self._project.name}?",
            "A project keeps the data, the steps and every run.",
            ("Save", lambda: self._save(self._project.path, again)),
            ("Don't save", then),
        )

    def _start(self, data: SharedData | None) -> None:
        leave = partial(self.before_leaving, lambda: self._project.start(data))
        if (running := self._session.running) is None:
            leave()
        else:
            detail = f"Leaving this project ends “{running.progress.text}”."
            self._ask(
                "Work in progress", "Stop the work in progress?", detail, None, ("Stop", leave)
            )

    def _ask_to_replace(self, path: Path, then: Then) -> None:
        self._ask(
            "The project has changed",
            f"{path.name} was changed by another window or program.",
            "Replacing it discards what was saved there. Save under another name to keep both.",
            ("Save as…", lambda: self._save(None, then)),
            ("Replace", lambda: self._project.save(path, then, None)),
        )

    def _ask(
        self,
        title: str,
        text: str,
        detail: str,
        keep: tuple[str, Then] | None,
        lose: tuple[str, Then],
    ) -> None:
        """Offer any answer that saves, one that gives work up, and Cancel."""
        if self.question is not None:
            return
        self.question = box = QMessageBox(self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle(title)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(text)
        box.setInformativeText(detail)
        box.setStandardButtons(_Button.Discard | _Button.Cancel)
        if keep is not None:
            box.addButton(_Button.Save).setText(keep[0])
        for button in box.buttons():
            button.setIcon(QIcon())
        box.button(_Button.Discard).setText(lose[0])
        box.setDefaultButton(_Button.Save if keep else _Button.Cancel)
        self._enable()

        def answered(answer: int) -> None:
            self.question = None
            if answer == _Button.Discard:
                lose[1]()
            elif answer == _Button.Save and keep is not None:
                keep[1]()

        box.finished.connect(answered)
        box.open()

    def _save(self, path: Path | None, then: Then = lambda: None) -> None:
        if path is None:
            stem = Path(self._project.name).stem
            name = self._project.path or self._preferences.folder / f"{stem}{PROJECT_SUFFIX}"
            filters = {f"Project (*{PROJECT_SUFFIX})": PROJECT_SUFFIX}
            try:
                path = ask_to_save(self._window, "Save project", str(name), filters)
            except WorkbenchError as error:
                self._session.failed.emit(error, {})
        if path is not None:
            self._project.save(path, then, partial(self._ask_to_replace, path, then))

    def _enable(self) -> None:
        document = self._session.document
        reason = "Open a data file first." if document.data is None else ""
        reason = "Wait for the work in progress." if document.activity else reason
        self.save.setToolTip(reason or "Save the data, the steps and every run as a project.")
        for action in (self.save, self.save_as):
            action.setEnabled(not reason)
        if self.question is not None and (button := self.question.button(_Button.Save)):
            button.setEnabled(not reason)
        self.new.setEnabled(not document.is_saving)
        self.close.setEnabled(document.data is not None and not document.is_saving)
