"""The table of rows: all of them on the Data tab, or those behind a selection."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from workbench.api.technique import Selection
from workbench.data.arrays import Ints
from workbench.data.columns import counted
from workbench.engine.sharing.shared_data import SharedData
from workbench.engine.tasks.table_tasks import conditions_for
from workbench.gui.panels.filter_bar import FilterBar
from workbench.gui.state.session import Session
from workbench.gui.state.table_rows import TableRows
from workbench.gui.widgets.basics import clear, column, label, row, tip, tool_button, unlinked
from workbench.gui.widgets.notice import Notice
from workbench.gui.widgets.tables import Field, FieldModel, Table

_MOST_NOTES = 4
_LONGEST_DESCRIPTION = 400
_FIXES = {
    "keep_totals": "Keep totals",
    "subheaders": "Keep as data",
    "numeric": "Make numeric",
    "date": "Make dates",
    "header_row": "Use it as the header",
    "delimiter": "Split at spaces",
}


def rows_model(data: SharedData, rows: Ints, first: str | None = None) -> FieldModel:
    names = sorted(data.columns, key=lambda name: name != first)
    fields = [
        Field(name, partial(data.text, name), data.columns[name].kind == "numeric")
        for name in names
    ]
    return FieldModel(fields, rows)


class DataPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._document = document = session.document
        self._notes = column(gap=4)
        self.table = Table(numbered=True)
        self.table.setAccessibleName("Data")
        self.rows = TableRows(session, self)
        self.rows.changed.connect(self._show_rows)
        self.filter = FilterBar(self.rows)
        self.menu = QMenu(self)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._offer_filters)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        box = column(self._notes, self.filter, gap=0)
        box.addWidget(self.table, 1)
        self.setLayout(box)
        document.changed.connect(self._refresh)

    def _sort(self, section: int) -> None:
        if self.table.source is not None:
            self.rows.sort(self.table.source.fields[section].title)

    def _show_rows(self) -> None:
        data, source, rows = self._document.data, self.table.source, self.rows
        if data is None or source is None:
            return
        if not rows.is_busy:
            source.show(rows.shown.rows)
        source.marks = {}
        if rows.sorted_by is not None:
            # Qt's own arrow would cover the end of a right-aligned title.
            source.marks = {rows.sorted_by: " ↓" if rows.descending else " ↑"}
            header, at = self.table.horizontalHeader(), list(data.columns).index(rows.sorted_by)
            header.resizeSection(at, max(header.sectionSize(at), header.sectionSizeHint(at)))
        self.table.horizontalHeader().viewport().update()
        self.filter.refresh(data)

    def _offer_filters(self, point: QPoint) -> None:
        data, source, cell = self._document.data, self.table.source, self.table.indexAt(point)
        if data is None or source is None or not cell.isValid():
            return
        name, item = source.fields[cell.column()].title, int(source.items[cell.row()])
        self.menu.clear()
        for title, formula in conditions_for(data, name, item).items():
            text = unlinked(" ".join(f"Only rows where {title}".split()))
            self.menu.addAction(text, partial(self.rows.narrow, formula))
        if self.rows.wanted:
            self.menu.addSeparator()
            self.menu.addAction("Show all rows", partial(self.rows.filter, ""))
        self.menu.addSeparator()
        self.table.copier.add_to(self.menu)
        self.menu.popup(self.table.viewport().mapToGlobal(point))

    def _refresh(self) -> None:
        data = self._document.data
        clear(self._notes)
        self.filter.setVisible(data is not None)
        if data is None:
            self.table.present(FieldModel([], np.zeros(0, np.int64)))
            return
        self.table.present(rows_model(data, data.rows))
        self.rows.follow_data()
        self._notes.setContentsMargins(*[8 if data.notes else 0] * 4)
        fixable = [note for note in data.notes if note.fix_kind or note.fix_reading][:_MOST_NOTES]
        for note in fixable:
            fix = partial(self._document.change_column, str(note.column), note.fix_kind)
            if note.fix_reading:
                fix = partial(self._document.reopen, **note.fix_reading)
            (subject,) = note.fix_reading or [str(note.fix_kind)]
            title = _FIXES.get(subject, "Fix")
            self._notes.addWidget(Notice(note.text, "warning", {title: fix}))
        if others := [note.text for note in data.notes if note not in fixable]:
            more = len(others) - _MOST_NOTES
            text = " ".join(others[:_MOST_NOTES] + [f"Point here for {more} more."] * (more > 0))
            notice = Notice(text)
            notice.setToolTip(tip("\n".join(others[:50])) if more > 0 else "")
            self._notes.addWidget(notice)


class SelectedRows(QWidget):
    """Hidden until something is selected."""

    def __init__(self) -> None:
        super().__init__()
        self.source: SharedData | None = None
        self.count = label(style="strong")
        self.description = label(wrap=True)
        self.table = Table(numbered=True)
        self.table.setAccessibleName("Selected rows")
        close = tool_button("close", "Hide the rows", self.hide)
        heading = row(self.count, self.description, close, margin=(10, 4, 4, 2), gap=10)
        heading.setStretchFactor(self.description, 1)
        box = column(heading, gap=0)
        box.addWidget(self.table, 1)
        self.setLayout(box)
        self.hide()

    def await_rows(self, description: str) -> None:
        self.count.setText("…")
        self._describe(description)
        if self.table.source is not None:
            self.table.source.show(np.zeros(0, np.int64))
        self.show()

    def _describe(self, description: str) -> None:
        cut = len(description) > _LONGEST_DESCRIPTION
        self.description.setText(description[:_LONGEST_DESCRIPTION] + "…" * cut)
        self.description.setToolTip(tip(description) if cut else "")

    def present(self, data: SharedData, found: Selection, target: str | None, noun: str) -> None:
        self.source = data
        self.count.setText(counted(len(found.rows), noun))
        if found.description:
            self._describe(found.description)
        self.table.present(rows_model(data, found.rows, first=target))
