"""Wrapping the text of a long table."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTableView

_MOST_ON_SCREEN = 60


def wrap_rows(table: QTableView) -> None:
    """Let cells wrap, measuring only the rows on screen. The table must have its model."""

    def fit() -> None:
        first, usual = max(table.rowAt(0), 0), table.verticalHeader().defaultSectionSize()
        for position in range(first, min(first + _MOST_ON_SCREEN, table.model().rowCount())):
            table.setRowHeight(position, max(table.sizeHintForRow(position) + 4, usual))
            if table.rowViewportPosition(position) > table.height():
                break

    table.setWordWrap(True)
    soon = QTimer(table, singleShot=True, interval=0)
    soon.timeout.connect(fit)
    table.verticalScrollBar().valueChanged.connect(lambda: soon.start())
    table.horizontalHeader().sectionResized.connect(lambda: soon.start())
    table.model().modelReset.connect(soon.start)
    soon.start()
