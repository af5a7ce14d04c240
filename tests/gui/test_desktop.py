import logging
import sys
import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QAction
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QLineEdit, QScrollArea, QTabBar, QWidget

import workbench as wb
from workbench.evaluation.metrics import TITLES
from workbench.gui import logs
from workbench.gui.faults import FaultCatcher
from workbench_resources import SAMPLES

CONTROL = Qt.KeyboardModifier.ControlModifier


def press_keys(analyst, key, modifier=CONTROL):
    analyst.window.activateWindow()
    analyst.wait(analyst.window.isActiveWindow)
    analyst.qtbot.keyClick(analyst.window.focusWidget() or analyst.window, key, modifier)
    analyst.settle()


def open_sample(analyst, sample):
    press_keys(analyst, "0")
    analyst.press(sample.title)
    analyst.settle()


def unnamed(window):
    """The controls that the Tab key reaches and a screen reader could not name."""
    for widget in window.findChildren(QWidget):
        is_reached = widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        is_part = isinstance(widget.parent(), QComboBox | QLineEdit | QAbstractItemView)
        if is_reached and not is_part and not isinstance(widget, QTabBar | QScrollArea):
            name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
            is_own_value = isinstance(widget, QComboBox) and not widget.accessibleName()
            if (not name or is_own_value) and not widget.focusProxy():
                yield f"{type(widget).__name__} in {type(widget.parent()).__name__}"


def test_each_sample_is_ready_to_run_and_every_control_has_a_name(analyst):
    window, nameless = analyst.window, set()
    for sample in SAMPLES:
        open_sample(analyst, sample)
        if sample is not SAMPLES[0]:
            analyst.press("Don't save", window.saving.question)
        assert analyst.sees(sample.invitation)
        analyst.run()
        run = analyst.session.shown
        assert (run.spec.technique, run.spec.params) == (sample.technique, sample.params)
        assert run.data.name == sample.path.name and not window.errors.text
        if sample is SAMPLES[0]:
            tree = run.first_view.tree
            assert tree.condition(1).describe(tree.inputs[tree.condition(1).column]) == "age ≤ 43"
        nameless.update(unnamed(window))
    for tab in range(window.centre.count()):
        press_keys(analyst, str(tab + 1))
        assert window.centre.currentIndex() == tab
        nameless.update(unnamed(window))
    assert not nameless
    analyst.open(SAMPLES[1].path)
    analyst.press("Don't save", window.saving.question)
    assert not any(analyst.session.setup.params.values())


def test_an_analysis_by_keyboard_alone(analyst):
    window, plain = analyst.window, Qt.KeyboardModifier.NoModifier
    analyst.will_pick(SAMPLES[1].path)
    press_keys(analyst, "o")
    press_keys(analyst, "l")
    press_keys(analyst, Qt.Key.Key_Return, plain)
    menu = window.columns.menu
    menu.setActiveAction(next(own for own in menu.actions() if own.text() == "Ignored"))
    analyst.qtbot.keyClick(menu, Qt.Key.Key_Return)
    analyst.settle()
    press_keys(analyst, "z")
    assert analyst.session.data.roles["sepal_length"] == "input"
    window.menus.redo.trigger()
    assert (
        analyst.session.data.roles["sepal_length"] == "ignored"
        and not window.menus.redo.isEnabled()
    )
    press_keys(analyst, "k")
    analyst.qtbot.keyClicks(window.focusWidget(), "bayes\r")
    press_keys(analyst, "r")
    assert analyst.session.shown.spec.technique == "naive-bayes"

    keys = [own.shortcut().toString() for own in window.findChildren(QAction)]
    keys = [own for own in keys if own.startswith(("Ctrl", "F")) and own != "Ctrl+C"]
    assert len(keys) == len(set(keys))


def test_the_help_covers_every_technique_and_metric(analyst):
    analyst.open(SAMPLES[1].path)
    press_keys(analyst, Qt.Key.Key_F1, Qt.KeyboardModifier.NoModifier)
    pages = analyst.window.menus.help.pages
    assert pages.page.toPlainText().startswith("C4.5") and "Confidence" in pages.page.toPlainText()
    titles = {card.title for card in pages.list.cards}
    assert titles >= {*TITLES.values(), *(own.title for own in wb.techniques())}
    assert all(own.help and own.summary for own in wb.techniques())
    analyst.type(pages.search, "precision")
    assert "Precision = TP / (TP + FP) = 40 / (40 + 20) = 66.7%" in pages.page.toPlainText()
    analyst.type(pages.search, "ctrl+r")
    assert "Run ▸ Run" in pages.page.toPlainText()


def test_the_layout_is_remembered_and_can_be_reset(start):
    first = start()
    first.open(SAMPLES[1].path)
    usual = first.window.panes["across"].sizes()
    first.window.panes["across"].moveSplitter(400, 1)
    first.window.close()
    second = start()
    second.open(SAMPLES[1].path)
    assert second.window.panes["across"].sizes()[0] == 400
    (reset,) = [own for own in second.window.findChildren(QAction) if "Reset" in own.text()]
    reset.trigger()
    assert second.window.panes["across"].sizes()[0] <= usual[0]


@pytest.mark.qt_no_exception_capture
def test_a_fault_is_logged_and_shown_and_loses_nothing(analyst, tmp_path, monkeypatch):
    for owner, name in ((sys, "excepthook"), (threading, "excepthook"), (logs.LOG, "handlers")):
        monkeypatch.setattr(owner, name, [] if name == "handlers" else getattr(owner, name))
    logs.LOG.addHandler(logging.FileHandler(tmp_path / "log"))
    catcher = FaultCatcher(analyst.window)
    analyst.open(SAMPLES[1].path)
    analyst.run()
    QTimer.singleShot(0, lambda: 1 / 0)
    analyst.wait(lambda: catcher.dialog and catcher.dialog.isVisible())
    assert "ZeroDivisionError" in catcher.dialog.details.toPlainText()
    assert "ZeroDivisionError" in (tmp_path / "log").read_text()
    assert analyst.window.autosave.folder is not None

    analyst.will_pick(tmp_path / "kept.wbp", "getSaveFileName")
    analyst.press("Save project as…", catcher.dialog)
    analyst.settle()
    assert [own.is_same for own in wb.replay(tmp_path / "kept.wbp")] == [True]
    threading.Thread(target=lambda: [][0]).start()
    analyst.wait(lambda: "IndexError" in catcher.dialog.details.toPlainText())
