"""The confusion matrix, with totals."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from workbench.data.columns import counted, format_count
from workbench.evaluation.results import ClassEvaluation
from workbench.gui import theme
from workbench.gui.widgets.basics import tip
from workbench.gui.widgets.tables import ROOT, Index, Role

_RIGHT, _WRONG = "#009e73", "#d55e00"
_MOST_ROWS_SHOWN = 12
_WIDEST_NAME = 124
_USUAL_ROOM = 190


class _MatrixModel(QAbstractTableModel):
    """The last row and column are the totals."""

    def __init__(self, evaluation: ClassEvaluation) -> None:
        super().__init__()
        self.counts = evaluation.matrix_with_totals
        self.labels = [*evaluation.target.labels, "Total"]
        self.n_classes = len(evaluation.matrix)
        self.is_numbered = False  # where the columns are too narrow for the names

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.counts)

    columnCount = rowCount

    def classes_at(self, index: Index) -> tuple[int | None, int | None]:
        actual, predicted = (
            k if k < self.n_classes else None for k in (index.row(), index.column())
        )
        return actual, predicted

    def describe(self, index: Index) -> str:
        parts = zip(("actually", "predicted as"), self.classes_at(index), strict=True)
        named = [f"{verb} “{self.labels[k]}”" for verb, k in parts if k is not None]
        return ", ".join(named) or "all that were tested"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        count = self.counts[index.row(), index.column()]
        is_total = None in self.classes_at(index)
        if role == Role.DisplayRole:
            return format_count(count)
        if role == Role.TextAlignmentRole:
            return int(Qt.AlignmentFlag.AlignCenter)
        if role == Role.ToolTipRole:
            return tip(f"{counted(count, 'row')}: {self.describe(index)}\nClick to list them.")
        if role == Role.ForegroundRole and (is_total or count == 0):
            return QColor(theme.current().muted)
        if role == Role.BackgroundRole and not is_total and count > 0:
            share = count / self.counts[index.row(), -1]
            hue = _RIGHT if index.row() == index.column() else _WRONG
            return theme.blend(hue, theme.current().surface, 0.07 + 0.33 * share)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.DecorationRole and orientation == Qt.Orientation.Vertical:
            return theme.swatch(section) if section < self.n_classes else None
        if role == Role.ToolTipRole:
            return tip(self.labels[section])
        if role != Role.DisplayRole:
            return None
        if not self.is_numbered or section == self.n_classes:
            return self.labels[section]
        is_row = orientation == Qt.Orientation.Vertical
        return f"{section + 1}. {self.labels[section]}" if is_row else f"{section + 1}."


class ConfusionMatrix(QTableView):
    """``cell_chosen`` gives the actual and predicted class (None for any), and a description."""

    cell_chosen = Signal(object, object, str)

    def __init__(self, evaluation: ClassEvaluation) -> None:
        super().__init__()
        self.setAccessibleName("Confusion matrix")
        self._model = _MatrixModel(evaluation)
        widest = max(map(self.fontMetrics().horizontalAdvance, self._model.labels[:-1])) + 14
        self._model.is_numbered = widest > max(_USUAL_ROOM / len(self._model.labels), 38)
        self.setModel(self._model)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setMinimumSectionSize(0)
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
            header.setSectionsClickable(False)
            header.setHighlightSections(False)
            header.setIconSize(QSize(10, 10))
        self.verticalHeader().setMaximumWidth(_WIDEST_NAME)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.clicked.connect(self._announce)
        self.activated.connect(self._announce)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        size, columns = len(self._model.counts), self.horizontalHeader()
        least = self.fontMetrics().horizontalAdvance(format_count(self._model.counts[-1, -1])) + 14
        least, room = max(least, 30), self.viewport().width()
        columns.setDefaultSectionSize(max(least, room // size))
        rows = min(size, _MOST_ROWS_SHOWN) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows + columns.sizeHint().height() + 2 + 10 * (least * size > room))

    def _announce(self, index: QModelIndex) -> None:
        description = self._model.describe(index)
        self.cell_chosen.emit(
            *self._model.classes_at(index), description[0].upper() + description[1:]
        )
