from PySide6.QtCore import Qt

from tests.support import mixed_table


def test_costs_are_typed_and_a_trial_is_picked(analyst, tmp_path):
    mixed_table(classes=2).to_csv(tmp_path / "mixed.csv", index=False)
    analyst.open(tmp_path / "mixed.csv")
    analyst.pick_technique("c50")
    controls = analyst.window.techniques.form.controls
    analyst.type(controls["trials"], "3")
    analyst.type(controls["costs"], "q as x = 3")
    analyst.run()
    assert analyst.sees("“x”, which is not a class")

    analyst.type(controls["costs"], "q as p = 3")
    analyst.run()
    analyst.view("Tree")
    assert analyst.sees("least expected cost") and not analyst.sees("counts are weights")
    slider = analyst.window.results.tabs.pages[0].controls.widgets["trial"]
    analyst.qtbot.keyClick(slider, Qt.Key.Key_Right)
    analyst.wait(lambda: analyst.sees("counts are weights"))
