"""Asking for files."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QIODevice, QSaveFile
from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.errors import WorkbenchError

_DATA_FILTERS = "Data (*.csv *.tsv *.txt *.dat *.arff);;All files (*)"
_PICTURE_FILTERS = {
    "PNG image (*.png)": ".png",
    "SVG drawing (*.svg)": ".svg",
    "PDF (*.pdf)": ".pdf",
}


def ask_for_data(parent: QWidget, title: str, folder: str = "") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, folder, _DATA_FILTERS)
    return Path(name) if name else None


def save_picture(parent: QWidget, name: str, render: Callable[[str], bytes]) -> None:
    """Ask where to save, and write ``render("png")``, "svg" or "pdf" there in one step."""
    filters = ";;".join(_PICTURE_FILTERS)
    chosen, kind = QFileDialog.getSaveFileName(parent, "Save picture", name, filters)
    if not chosen:
        return
    path = Path(chosen)
    if path.suffix.lower() not in _PICTURE_FILTERS.values():
        path = path.with_name(path.name + _PICTURE_FILTERS.get(kind, ".png"))
        if path.exists():  # the dialog has not asked about this name
            raise WorkbenchError(f"{path.name} exists. Choose it by its full name to replace it.")
    content, file = render(path.suffix.lower()[1:]), QSaveFile(str(path))
    if not (file.open(QIODevice.OpenModeFlag.WriteOnly) and file.write(content) and file.commit()):
        raise WorkbenchError(f"{path.name} cannot be saved: {file.errorString()}.")
