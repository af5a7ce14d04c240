"""The Check tab: what in the data would mislead a model, with a button for each fix."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from workbench.engine.checking import Finding
from workbench.gui.state.checker import Checker
from workbench.gui.state.session import Session
from workbench.gui.widgets.basics import (
    STRETCH,
    button,
    clear,
    column,
    label,
    panel,
    row,
    scrolling,
)
from workbench.gui.widgets.icons import icon

_SYMBOLS = {
    "serious": ("alert-circle-outline", "#dc4c4c"),
    "warning": ("alert-outline", "#c98500"),
    "hint": ("information-outline", "#4c86f0"),
}
_CHECKED = (
    "identifiers among the inputs, constant, copied and mostly empty columns, wild values, "
    "very many categories, duplicate rows, and labels that differ only in case or spaces"
)


class CheckPage(QWidget):
    counted = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.checker = Checker(session, self)
        self.headline = label(style="headline", wrap=True)
        self._scope = label(style="muted", wrap=True)
        self.cards = column(margin=(0, 6, 0, 0), gap=8)
        content = column(self.headline, self._scope, self.cards, STRETCH, margin=16)
        self.setLayout(column(scrolling(panel(content, "page"))))
        self.checker.changed.connect(self._refresh)

    def _refresh(self) -> None:
        checker, data = self.checker, self._session.seen
        clear(self.cards)
        if data is None or checker.findings is None:
            waiting = "Checking…" if data else "No data is open"
            self.headline.setText("The check failed" if checker.error else waiting)
            self._scope.setText(checker.error)
            self.counted.emit(0)
            return
        count = len(checker.findings)
        things = "1 thing" if count == 1 else f"{count:,} things"
        self.headline.setText(f"{things} to look at" if count else "Nothing to fix")
        if data.is_baskets:
            scope = "These are baskets, in which gaps and repeats are normal."
        elif count:
            scope = "Every fix can be undone, and none changes your file."
        elif data.target:
            classes = "rare classes, " * data.target.is_nominal
            scope = f"Checked for inputs that give “{data.target.name}” away, {classes}{_CHECKED}."
        else:
            predicts = self._session.setup.goal == "predict"
            scope = f"Checked for {_CHECKED}." + " Choose a target to check it too." * predicts
        self._scope.setText(scope)
        for finding in checker.findings:
            self.cards.addWidget(self._card(finding))
        self.counted.emit(count)

    def _card(self, finding: Finding) -> QFrame:
        symbol = label()
        symbol.setPixmap(icon(*_SYMBOLS[finding.severity]).pixmap(18, 18))
        symbol.setAlignment(Qt.AlignmentFlag.AlignTop)
        symbol.setAccessibleName(finding.severity)
        words = column(
            label(finding.title, "strong", wrap=True), label(finding.detail, wrap=True), gap=3
        )
        if finding.fixes:
            buttons = [button(fix.title, partial(self.checker.apply, fix)) for fix in finding.fixes]
            words.addLayout(row(*buttons, STRETCH, margin=(0, 4, 0, 0)))
        line = row(symbol, words, margin=10, gap=10)
        line.setStretchFactor(words, 1)
        card = QFrame()
        card.setObjectName("tile")
        card.setLayout(line)
        return card
