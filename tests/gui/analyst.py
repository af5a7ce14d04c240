"""Using the window with real clicks and keys, counting the steps."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QLabel

from workbench.gui.views.chart.canvas import ChartCanvas
from workbench.gui.views.chart.widget import ChartWidget

PATIENCE = 180_000


def drawn_chart(qtbot, view):
    chart = ChartWidget(view)
    qtbot.addWidget(chart)
    chart.resize(640, 480)
    chart.show()
    qtbot.waitUntil(lambda: chart.canvas.is_current, timeout=PATIENCE)
    return chart


class Analyst:
    def __init__(self, window, qtbot, monkeypatch):
        self.window, self.session = window, window.session
        self.qtbot, self._monkeypatch = qtbot, monkeypatch
        self.steps = 0

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        session, results = self.session, self.window.results
        self.wait(lambda: session.catalogue and session.activity is None and results.is_complete)

    def click(self, widget, point=None):
        assert widget.isVisible() and widget.isEnabled()
        self.steps += 1
        point = widget.rect().center() if point is None else point
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point)

    def press(self, name, within=None):
        """Click the one visible button with this text or accessible name."""

        def matching():
            buttons = (within or self.window).findChildren(QAbstractButton)
            return [b for b in buttons if b.isVisible() and name in (b.text(), b.accessibleName())]

        if not matching():  # new widgets appear on a later turn of the event loop
            self.qtbot.waitUntil(lambda: bool(matching()))
        (found,) = matching()
        self.click(found)

    def will_pick(self, path, dialog="getOpenFileName"):
        self.steps += 1
        self._monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))

    def open(self, path):
        self.will_pick(path)
        self.press("Open")
        self.settle()

    def pick_card(self, cards, key):
        cards.scrollTo(cards.model().index([card.key for card in cards.cards].index(key)))
        self.click(cards.viewport(), cards.rect_of(key).center())

    def pick_technique(self, technique):
        self.pick_card(self.window.techniques.list, technique)

    def choose(self, combo, text):
        self.click(combo)
        view = combo.view()
        view.setCurrentIndex(view.model().index(combo.findText(text), 0))
        self.qtbot.keyClick(view, Qt.Key.Key_Return)
        self.settle()

    def type(self, line, text):
        self.steps += 1
        line.selectAll()
        self.qtbot.keyClicks(line, text)

    def change_column(self, name, option):
        self.pick_card(self.window.columns, name)
        menu = self.window.columns.menu
        (action,) = [action for action in menu.actions() if action.text() == option]
        self.click(menu, menu.actionGeometry(action).center())
        self.settle()

    def run(self):
        self.click(self.window.techniques.run_button)
        self.settle()

    def view(self, title):
        """Go to a tab of the result, and give its widget once it is drawn."""
        tabs = self.window.results.tabs
        index = [tabs.tabText(tab) for tab in range(tabs.count())].index(title)
        page = tabs.pages[index]
        if index != tabs.currentIndex():
            self.click(tabs.tabBar(), tabs.tabBar().tabRect(index).center())
        self.wait(lambda: page.widget is not None and page.shown is page.wanted)
        self.wait(lambda: all(own.is_current for own in page.widget.findChildren(ChartCanvas)))
        return page.widget

    def click_cell(self, table, row, column=0):
        self.click(table.viewport(), table.visualRect(table.model().index(row, column)).center())

    def selected_rows(self):
        rows = self.window.results.rows
        self.wait(lambda: rows.isVisible() and rows.count.text() != "…")
        return rows.table.source.items.tolist()

    def sees(self, text):
        self.qtbot.wait(1)  # new widgets appear on the next turn of the event loop
        return any(
            text in own.text() for own in self.window.findChildren(QLabel) if own.isVisible()
        )
