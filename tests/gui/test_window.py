import gc
import os
import subprocess
import sys
import weakref
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QLabel

import workbench as wb
from tests.support import SHARED, mixed_table, write_plugin
from workbench.gui import theme
from workbench_resources import SAMPLES

CHURN = SHARED / "journeys" / "churn.csv" if SHARED.is_dir() else SAMPLES[2].path


@pytest.fixture
def table(tmp_path):
    mixed_table().to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def test_from_a_file_to_a_tree_and_its_confusion_matrix_in_four_steps(analyst):
    analyst.open(CHURN)
    analyst.run()
    assert analyst.steps <= 4
    results, expected = analyst.window.results, wb.evaluate("c45", CHURN)
    assert analyst.view("Tree").canvas.isVisible() and results.evaluation.matrix.isVisible()
    assert analyst.sees("Stratified 10-fold cross-validation")
    assert results.headline.text() == expected.headline
    cells = results.evaluation.matrix.model()
    assert cells.index(1, 1).data() == f"{expected.confusion.loc['yes', 'yes']:,}"

    analyst.click_cell(results.evaluation.matrix, 1, 0)
    missed = expected.predictions.query("actual == 'yes' and predicted == 'no'")
    assert analyst.selected_rows() == missed.index.tolist()
    recall = results.evaluation.values["recall"].parent()
    assert (
        f"{expected.counts.tp:.0f} / ({expected.counts.tp:.0f} + {len(missed)})" in recall.toolTip()
    )

    analyst.choose(analyst.window.techniques.target.positive, "no")
    assert results.headline.text() == expected.with_positive("no").headline
    assert not results.stale.isVisible()


def test_a_node_shows_its_rule_rows_and_working(analyst):
    analyst.press("Credit card promotion")
    analyst.settle()
    analyst.session.choose(params={})
    analyst.run()
    canvas = analyst.view("Tree").canvas
    analyst.click(canvas, canvas.point_of(2).toPoint())
    assert analyst.selected_rows() == [3, 6, 14]
    assert analyst.sees("IF credit_card_insurance = Yes THEN life_insurance_promo = Yes")
    analyst.click(canvas, canvas.point_of(1).toPoint())
    assert "credit_card_insurance = No has 12 rows" in analyst.view("Working").caption.text()
    analyst.click_cell(analyst.view("Rules").table, 2)
    assert analyst.selected_rows() == [3, 6, 14]


def test_mistakes_leave_the_data_and_results_as_they_were(analyst, table, tmp_path):
    analyst.open(table)
    analyst.run()
    data, run = analyst.session.data, analyst.session.shown
    (tmp_path / "ragged.csv").write_text("a,b\n1,2\n3,4,5\n")
    analyst.open(tmp_path / "ragged.csv")
    assert analyst.sees("ragged.csv: The number of fields on line 3")
    analyst.change_column("colour", "Numeric")
    assert analyst.sees("“colour” cannot be numeric")
    analyst.type(analyst.window.techniques.form.controls["confidence"], "7")
    analyst.run()
    assert analyst.sees("confidence cannot be 7")
    analyst.type(analyst.window.techniques.form.controls["confidence"], "0,1")
    analyst.type(analyst.window.techniques.target.folds, "many")
    analyst.run()
    assert analyst.sees("2 or more folds, not many")
    assert (analyst.session.data, analyst.session.runs) == (data, [run])
    assert analyst.view("Tree").isVisible()


def test_runs_are_kept_and_marked_stale(analyst, table):
    analyst.open(table)
    analyst.run()
    first = analyst.session.shown
    analyst.change_column("a", "Ignored")
    assert analyst.sees("The columns or steps have changed")
    analyst.press("Undo")
    assert not analyst.window.results.stale.isVisible()
    analyst.type(analyst.window.techniques.form.controls["min_leaf"], "20")
    assert analyst.sees("The settings have changed")
    analyst.press("Run again")
    analyst.settle()
    assert analyst.session.shown.summary == wb.fit("c45", table, min_leaf=20).summary
    analyst.pick_card(analyst.window.history.list, first)
    assert analyst.window.results.headline.text() == first.report.headline
    analyst.window.history.list.actions()[0].trigger()
    assert first not in analyst.session.runs and analyst.session.shown is analyst.session.runs[0]
    analyst.wait(lambda: not Path(first.model_file).exists())


def test_a_numeric_target_gets_a_regression_tree_and_its_pruning_curve(analyst, table):
    analyst.open(table)
    analyst.choose(analyst.window.techniques.target.target, "a")
    assert analyst.session.setup.technique == "cart"
    analyst.run()
    assert set(analyst.window.results.evaluation.values) == {"rmse", "mae", "r2"}
    assert len(analyst.view("Pruning").canvas.figure().axes[0].lines) == 3
    analyst.pick_technique("id3")
    assert not analyst.window.techniques.run_button.isEnabled()
    assert analyst.sees("ID3 predicts classes, but “a” is numeric.")


def test_other_ways_to_test(analyst, table, tmp_path):
    mixed_table(40, seed=5).to_csv(tmp_path / "test.csv", index=False)
    analyst.open(table)
    form = analyst.window.techniques.target
    for method, rows in (("Percentage split", 102), ("Training set (optimistic)", 300)):
        analyst.choose(form.method, method)
        analyst.run()
        assert analyst.session.shown.report.matrix.sum() == rows
    assert analyst.sees("these figures are optimistic")
    analyst.choose(form.method, "Separate test file")
    analyst.will_pick(tmp_path / "test.csv")
    analyst.click(form.test_file)
    analyst.run()
    analyst.click_cell(analyst.window.results.evaluation.matrix, 3, 3)
    assert analyst.selected_rows() == list(range(40))


def test_an_ambiguous_file_asks_and_a_stray_word_has_a_fix(analyst, tmp_path):
    rows = "".join(f"01/02/2024,{'oops' if n == 7 else n / 2},{n % 2}\n" for n in range(40))
    (tmp_path / "odd.csv").write_text(f"day,x,y\n{rows}")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(tmp_path / "odd.csv"))])
    plainly = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    analyst.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *plainly))
    analyst.settle()
    analyst.press("Day first (31/12/2024)")
    analyst.settle()
    assert analyst.window.data_page.table.model().index(0, 0).data() == "2024-02-01"
    assert analyst.sees("“oops” in row 8")
    analyst.press("Make numeric")
    analyst.settle()
    assert analyst.session.data.columns["x"].kind == "numeric"


def test_a_change_of_kind_keeps_the_files_spelling(analyst, tmp_path):
    (tmp_path / "versions.csv").write_text("3.1,a\n3.10,b\n3.2,a\n")
    analyst.open(tmp_path / "versions.csv")
    analyst.change_column("column 1", "Nominal")
    assert analyst.session.data.columns["column 1"].labels == ["3.1", "3.10", "3.2"]
    assert analyst.sees("looks like data")
    analyst.press("Use it as the header")
    analyst.settle()
    assert list(analyst.session.data.columns) == ["3.1", "a"]


def test_stop_and_broken_plugins(start, plugin_folder, table):
    (plugin_folder / "exits.py").write_text("import os; os._exit(1)")
    write_plugin(plugin_folder, "endless", "time.sleep(600 * (len(data) > 100))")
    write_plugin(plugin_folder, "prior")
    analyst = start()
    analyst.open(table)
    assert analyst.sees("1 plugin did not load")
    assert "exits.py: It ended" in analyst.window.techniques.disabled_plugins.toolTip()
    analyst.pick_technique("endless")
    analyst.click(analyst.window.techniques.run_button)
    analyst.wait(lambda: analyst.sees("Fitting Endless"))
    analyst.press("Stop")
    analyst.pick_technique("prior")
    analyst.run()
    assert [run.title for run in analyst.session.runs] == ["Prior"]


def test_a_plugin_can_draw_its_own_figure(start, plugin_folder, table):
    draw = "lambda figure: figure.add_subplot().bar(data.target.labels, model.shares)"
    renderer = f"api.Renderer('Own', lambda model, data, request: request.figure({draw}))"
    write_plugin(plugin_folder, "artist", declared=f"renderers=[{renderer}]")
    analyst = start()
    analyst.open(table)
    analyst.pick_technique("artist")
    analyst.run()
    picture = analyst.view("Own").picture
    analyst.wait(lambda: abs(picture.pixmap().width() - picture.width()) <= 1)
    assert picture.pixmap().toImage().pixelColor(0, 0).name() == theme.current().surface


def test_the_users_text_stays_text(analyst, tmp_path):
    y = np.repeat(["<b>x</b>", "R&D"], 20)
    pd.DataFrame({"<i>n</i>": np.arange(40) / 2, "y": y}).to_csv(tmp_path / "R&D.csv", index=False)
    analyst.open(tmp_path / "R&D.csv")
    analyst.run()
    showing = [own for own in analyst.window.findChildren(QLabel) if "<b>x</b>" in own.text()]
    assert showing and all(own.textFormat() == Qt.TextFormat.PlainText for own in showing)
    assert (
        "&lt;b&gt;x&lt;/b&gt;" in analyst.window.results.evaluation.values["TP"].parent().toolTip()
    )


def test_recent_files_are_remembered_and_closing_cleans_up(start, table):
    first = start()
    first.open(table)
    first.window.close()
    assert not first.session.jobs.scratch.exists()
    second = start()
    second.press("table.csv")
    second.settle()
    assert second.sees("300 rows read")


def test_runs_pile_up_no_widgets_and_removed_ones_leave_nothing(start, plugin_folder, table):
    analyst = start()  # with workers of its own: borrowed ones keep every result
    analyst.open(table)

    def held():
        analyst.run()
        analyst.qtbot.wait(20)  # replaced widgets are deleted by the event loop
        return len(QApplication.allWidgets())

    session = analyst.session

    def stored():  # unlike rglob, os.walk passes over a folder that has just been removed
        return {
            Path(top, own) for top, *names in os.walk(session.jobs.scratch) for own in chain(*names)
        }

    files = stored()
    assert held() == held() == held()
    reports = [weakref.ref(run.report) for run in session.runs]
    while session.runs:
        session.remove_shown()
    analyst.wait(lambda: stored() == files)
    analyst.qtbot.wait(20)
    gc.unfreeze()  # the first runs coincide with the imports, which the collector freezes
    gc.collect()
    assert len(reports) == 3 and not any(report() for report in reports)


def test_a_change_of_theme_reaches_the_widgets(analyst, table):
    def ground():
        return analyst.window.techniques.search.grab().toImage().pixelColor(200, 10).name()

    theme.apply("dark")
    analyst.open(table)
    analyst.wait(lambda: ground() == theme.DARK.surface)
    theme.apply("light")
    analyst.wait(lambda: ground() == theme.LIGHT.surface)


def test_the_windows_process_imports_no_plugin_and_no_kernel():
    script = (
        "import sys, workbench.gui.window; print({'numba', 'workbench_plugins'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
