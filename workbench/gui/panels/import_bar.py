"""How a source was read, with a control to change each guess."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from workbench.engine.sharing.origin import Origin
from workbench.gui.state.document import Document
from workbench.gui.state.read_options import OPTIONS, applicable, is_database, offered
from workbench.gui.widgets.basics import (
    Choice,
    button,
    column,
    label,
    panel,
    row,
    tip,
    tool_button,
)
from workbench.gui.widgets.notice import ErrorBar, Notice

_BOTTOM = Qt.AlignmentFlag.AlignBottom
_WIDEST = {"sheet": 200, "table": 240, "encoding": 140, "header_row": 104, "missing": 170}
_USUAL_WIDTH = 122


class ImportBar(QFrame):
    """Calls ``read(**changes)`` as soon as a control changes."""

    def __init__(self, read: Callable[..., None], edit_query: Callable[[Origin], None]) -> None:
        super().__init__()
        self._read, self._origin = read, Origin("", {}, None)
        self.choices = {name: Choice(partial(self._choose, name)) for name in OPTIONS}
        del self.choices["missing"]
        for name in ("sheet", "table"):
            self.choices[name].setPlaceholderText("Choose…")
        self.missing = QLineEdit()
        self.missing.editingFinished.connect(self._take_markers)
        self._fields: dict[str, QWidget] = {}
        line = row(margin=(10, 5, 6, 7), gap=8)
        for name, option in OPTIONS.items():
            control = self.choices.get(name, self.missing)
            control.setAccessibleName(option.title)
            control.setMinimumWidth(56)
            caption = label(option.title, "muted")
            caption.setMinimumWidth(1)
            self._fields[name] = field = panel(column(caption, control, gap=2))
            field.setToolTip(tip(option.help))
            field.setMaximumWidth(_WIDEST.get(name, _USUAL_WIDTH))
            line.addWidget(field, field.maximumWidth())
        self.query = button("Table or query…", lambda: edit_query(self._origin))
        self.again = tool_button("refresh", "Read again", read)
        line.addWidget(self.query, 0, _BOTTOM)
        line.addStretch(1)
        line.addWidget(self.again, 0, _BOTTOM)
        self.setLayout(line)

    def present(self, origin: Origin, reading: Mapping[str, str] | None) -> bool:
        """Says whether there is anything to change. ``reading`` is None after a failure."""
        self._origin, names = origin, applicable(origin, reading)
        for name, field in self._fields.items():
            field.setVisible(name in names)
        for name in self.choices.keys() & names:
            self.choices[name].offer(*offered(name, origin, reading or {}))
        if not self.missing.isModified():
            self.missing.setText(origin.options.get("missing", ""))
        found = (reading or {}).get("missing", "").replace(",", ", ")
        self.missing.setPlaceholderText(found or "Empty cells")
        self.missing.setToolTip(
            tip(f"In use: {found}.\n{OPTIONS['missing'].help}") if found else ""
        )
        self.query.setVisible(is_database(origin, reading))
        return bool(names)

    def _choose(self, name: str, value: Any) -> None:
        self._read(**{name: value})

    def _take_markers(self) -> None:
        if self.missing.isModified():
            self.missing.setModified(False)
            self._read(missing=self.missing.text().strip() or None)


class MessageBar(ErrorBar):
    """The latest error or news. A source that could not be read gets its options here."""

    retrying_changed = Signal()

    def __init__(self, edit_query: Callable[[Origin], None]) -> None:
        super().__init__()
        self._edit_query = edit_query
        self.retry: ImportBar | None = None

    def offer_options(self, origin: Origin, read: Callable[..., None]) -> None:
        bar = ImportBar(read, self._edit_query)
        if bar.present(origin, None):
            self.retry = bar
            self._box.addWidget(bar)
            self.retrying_changed.emit()

    def tell(self, text: str) -> None:
        self.dismiss()
        notice = Notice(text)
        notice.line.addWidget(tool_button("close", "Dismiss", self.dismiss))
        self._box.addWidget(notice)
        self.show()

    def dismiss(self) -> None:
        super().dismiss()
        self.retry = None
        self.retrying_changed.emit()


class DataTab(QWidget):
    """The table under its import bar, which gives way to that of a source that failed."""

    def __init__(
        self,
        table: QWidget,
        document: Document,
        messages: MessageBar,
        edit_query: Callable[[Origin], None],
    ) -> None:
        super().__init__()
        self._document, self._messages = document, messages
        self.bar = ImportBar(document.reopen, edit_query)
        self.bar.setObjectName("heading")
        box = column(self.bar, gap=0)
        box.addWidget(table, 1)
        self.setLayout(box)
        for signal in (document.changed, document.activity_changed, messages.retrying_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        data = self._document.data
        if data is None:
            self.bar.hide()
        elif self._document.activity is None:
            has_options = data.origin is not None and self.bar.present(data.origin, data.reading)
            self.bar.setVisible(has_options and self._messages.retry is None)
