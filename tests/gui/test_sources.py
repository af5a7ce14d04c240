import sqlite3
from contextlib import closing

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

import workbench as wb
from workbench.engine.sharing.origin import Origin
from workbench.gui.state.logins import Logins


def shown_options(bar):
    return {name: own.currentText() for name, own in bar.choices.items() if own.isVisible()}


def use_menu(analyst, title):
    menu = analyst.window.files
    (action,) = [action for action in menu.actions() if action.text().replace("&", "") == title]
    menu.popup(analyst.window.pos())
    analyst.click(menu, menu.actionGeometry(action).center())


def test_guesses_are_shown_and_changed_without_losing_work(analyst, tmp_path):
    session, bar = analyst.session, analyst.window.data_tab.bar
    path = tmp_path / "sales.csv"
    rows = [
        f"{n % 3}0;0{n % 9 + 1}/02/2024;{n},5;{-99 if n == 2 else n % 5};{'ab'[n % 2]}"
        for n in range(12)
    ]
    path.write_text(
        "\n".join(["Sales", "shop;day;price;stock;kind", *rows]).replace("\n00", "\n30")
    )
    analyst.open(path)
    assert analyst.sees("day/month order") and session.data is None
    analyst.choose(analyst.window.errors.retry.choices["date_order"], "Month first")
    assert shown_options(bar) == {
        "encoding": "UTF-8",
        "delimiter": "Semicolon",
        "header_row": "Row 2",
        "decimal": "Comma (1,5)",
        "date_order": "Month first",
    }
    assert bar.minimumSizeHint().width() < 700 and session.data.text("day", 1) == "2024-02-02"

    analyst.change_column("shop", "Nominal")
    analyst.change_column("price", "Ignored")
    analyst.choose(analyst.window.techniques.target.target, "shop")
    roles = session.data.roles
    analyst.choose(bar.choices["date_order"], "Day first")
    analyst.type(bar.missing, "-99")
    analyst.qtbot.keyClick(bar.missing, Qt.Key.Key_Return)
    analyst.settle()
    data = session.data
    assert (data.text("day", 0), data.text("stock", 2)) == ("2024-02-01", None)
    assert data.roles == roles and data.columns["shop"].kind == "nominal"
    analyst.press("Undo")
    assert session.data.text("stock", 2) == "-99" and bar.missing.text() == ""

    # A wrong option leaves the data open, and can be put right where the error is shown.
    data = session.data
    analyst.choose(bar.choices["header_row"], "Row 14")
    assert analyst.sees("no rows") and session.data is data and not bar.isVisible()
    analyst.choose(analyst.window.errors.retry.choices["header_row"], "Automatic")
    assert bar.isVisible() and session.data.roles == roles

    analyst.will_pick(path, "getSaveFileName")
    use_menu(analyst, "Save data as…")
    analyst.settle()
    assert analyst.sees("the data came from") and path.read_text().startswith("Sales")
    analyst.will_pick(tmp_path / "saved.arff", "getSaveFileName")
    use_menu(analyst, "Save data as…")
    session.open(path, date_order="dmy")  # this must not cut the saving short
    assert not analyst.window.close()
    analyst.settle()
    assert analyst.sees("Saved saved.arff.")
    pd.testing.assert_frame_equal(wb.load(tmp_path / "saved.arff").frame, data.open().frame)


def test_pasting_and_databases(analyst, tmp_path):
    window, session = analyst.window, analyst.session
    QGuiApplication.clipboard().setText("hunter2")
    analyst.press("Paste a table")
    assert analyst.sees("The clipboard holds no table")

    path = tmp_path / "shop.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("""
            create table customers as select 'Ann' as name union select 'Bo';
            create table orders as select 5 as paid union select 7 union select 9""")
    analyst.press("Open a database…")
    dialog = window.files.database
    analyst.will_pick(path)
    analyst.press("SQLite file…", dialog)
    analyst.wait(lambda: dialog.tables.count() == 2)
    analyst.press("Open", dialog)
    analyst.settle()
    assert list(session.data.columns) == ["name"]
    analyst.choose(window.data_tab.bar.choices["table"], "orders")
    assert session.data.n_rows == 3 and not session.document.can_undo  # another table is other data
    analyst.press("Table or query…")
    analyst.click(dialog.tabs.tabBar(), dialog.tabs.tabBar().tabRect(1).center())
    analyst.type(dialog.query, "select * from orders where paid > 5")
    analyst.press("Open", dialog)
    analyst.settle()
    assert session.data.n_rows == 2

    QGuiApplication.clipboard().setText("年齡\tzip\r\n1,5\t00970\r\n2,5\t10115\r\n")
    window.activateWindow()
    analyst.wait(window.isActiveWindow)
    analyst.qtbot.keyClick(
        window.data_page.table, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier
    )
    analyst.settle()
    analyst.press("Don't save", window.saving.question)
    assert (session.data.text("年齡", 0), session.data.text("zip", 0)) == ("1.5", "00970")
    assert window.windowTitle().startswith("Clipboard")
    assert not session.document.can_undo

    # No database of this kind exists, so nothing is contacted.
    use_menu(analyst, "Open database…")
    analyst.type(dialog.address, "nosuchsql://ann:hunter2@127.0.0.1/shop")
    analyst.press("Connect", dialog)
    analyst.wait(lambda: analyst.sees("knows no database"))
    assert dialog.address.text() == "nosuchsql://ann@127.0.0.1/shop"
    analyst.press("Cancel", dialog)
    assert window.files._preferences.recent_files == [path]


def test_a_malformed_address_is_neither_shown_nor_kept(analyst, caplog):
    caplog.set_level("DEBUG")
    files = analyst.window.files
    files.open("jdbc:postgresql://127.0.0.1/shop?user=ann&password=hunter2")
    analyst.settle()
    assert analyst.sees("postgresql://user@host") and not analyst.sees("hunter2")
    preferences = files._preferences
    assert "hunter2" not in f"{caplog.text} {preferences.recent_files} {preferences.database}"


def test_a_password_is_kept_only_for_its_own_address():
    logins = Logins()
    public = logins.keep("postgresql://ann@db/shop", "a@b")
    assert logins.keep(public) == public == Origin.of(logins.full(public), {}).path
    assert logins.full(public) == "postgresql://ann:a%40b@db/shop"
    assert logins.full("postgresql://ann@other/shop") == "postgresql://ann@other/shop"
