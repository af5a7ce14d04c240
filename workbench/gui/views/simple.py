"""Widgets for text, tables, rules and stacks of views."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit

from workbench.api.views import RulesView, StackView, TableColumn, TableView, TextView, View
from workbench.gui import theme
from workbench.gui.views.base import ViewWidget
from workbench.gui.widgets.tables import Field, FieldModel, Table


class TextWidget(ViewWidget):
    def __init__(self, view: TextView) -> None:
        super().__init__(view)
        self.text = QPlainTextEdit(view.text)
        self.text.setReadOnly(True)
        self.text.document().setDocumentMargin(10)
        self.box.addWidget(self.text, 1)


class TableWidget(ViewWidget):
    def __init__(self, view: TableView) -> None:
        super().__init__(view)
        items = np.arange(min((len(column.values) for column in view.columns), default=0))
        self.table = Table()
        self.table.present(FieldModel([*map(Field.of, view.columns)], items, view.highlight))
        if (own := view.items) is not None:
            self.table.chosen.connect(lambda line: self.selected.emit(int(own[line]), ""))
        self.box.addWidget(self.table, 1)


class StackWidget(ViewWidget):
    def __init__(self, view: StackView, parts: list[ViewWidget]) -> None:
        super().__init__(view)
        self.parts = parts
        for part in parts:
            self.box.addWidget(part, 1)
            part.failed.connect(self.failed)
        for part in parts[:1]:
            part.selected.connect(self.selected)

    def replace_view(self, view: View) -> bool:
        if not isinstance(view, StackView) or len(view.views) != len(self.parts):
            return False
        self.set_caption(view.caption)
        return all(map(lambda part, own: part.replace_view(own), self.parts, view.views))


class RulesWidget(ViewWidget):
    def __init__(self, view: RulesView) -> None:
        super().__init__(view)
        self._rules = rules = view.rules
        quality = TableColumn("Spread", rules.quality, help="The target's standard deviation.")
        if rules.target.is_nominal:
            meaning = "The share of those rows that have the rule's class."
            quality = TableColumn("Accuracy", rules.quality, "percent", meaning)
        fields = [
            Field("IF", rules.premise, keys=lambda: np.arange(len(rules))),
            Field(
                f"THEN {rules.target.name}",
                rules.outcome_label,
                keys=lambda: rules.outcomes,
                colour=(lambda rule: theme.class_colour(int(rules.outcomes[rule])))
                if rules.target.is_nominal
                else None,
            ),
            Field.of(TableColumn("Coverage", rules.coverage, "count", "The rows that it covers.")),
            Field.of(quality),
        ]
        self.table = Table(numbered=rules.reading == "ordered")
        self.table.present(FieldModel(fields, np.arange(len(rules))))
        self.table.setWordWrap(True)
        self.table.setColumnWidth(1, min(self.table.columnWidth(1), 170))
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.chosen.connect(lambda rule: self.selected.emit(rule, rules.describe(rule)))
        self.box.addWidget(self.table, 1)

        # Rules wrap, and only those on screen are measured.
        self._fit_soon = QTimer(self, singleShot=True, interval=0)
        self._fit_soon.timeout.connect(self._fit_visible_rows)
        self.table.verticalScrollBar().valueChanged.connect(lambda: self._fit_soon.start())
        self.table.horizontalHeader().sectionResized.connect(lambda: self._fit_soon.start())
        self.table.model().modelReset.connect(self._fit_soon.start)
        self._fit_soon.start()

    def _fit_visible_rows(self) -> None:
        table = self.table
        first = max(table.rowAt(0), 0)
        for position in range(first, min(first + 50, len(self._rules))):
            table.setRowHeight(position, table.sizeHintForRow(position) + 8)
            if table.rowViewportPosition(position) > table.height():
                break
