from PySide6.QtCore import Qt

from tests.plugins.trees.test_m5 import bent_table


def test_equations_their_rows_and_the_committee_slider(analyst, tmp_path):
    bent_table(200).to_csv(tmp_path / "bent.csv", index=False)
    analyst.open(tmp_path / "bent.csv")
    analyst.pick_technique("m5")
    analyst.run()
    analyst.click_cell(analyst.view("Rules").table, 0)
    assert 0 < len(analyst.selected_rows()) < 200
    analyst.view("Working")
    assert analyst.sees("so the split stays")

    analyst.pick_technique("cubist")
    analyst.type(analyst.window.techniques.form.controls["committees"], "2")
    analyst.run()
    analyst.view("Rules")
    slider = analyst.window.results.tabs.currentWidget().controls.widgets["member"]
    analyst.qtbot.keyClick(slider, Qt.Key.Key_End)
    analyst.wait(lambda: analyst.sees("make up for the one before;"))
