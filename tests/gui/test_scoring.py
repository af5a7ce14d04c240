import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog

import workbench as wb
from workbench.storage.models import fit


@pytest.fixture
def training(tmp_path):
    frame = pd.DataFrame({"calls": np.arange(120) % 8, "plan": ["gold", "basic", "tin"] * 40})
    frame["churn"] = np.where(frame.calls > 4, "yes", "no")
    frame.to_csv(path := tmp_path / "churn.csv", index=False)
    return path


def test_job_4_takes_four_steps(analyst, training, tmp_path):
    scoring, out = analyst.window.scoring, tmp_path / "out.csv"
    (new := tmp_path / "new.csv").write_text("zip,plan,calls\n00970,silver,7\n00100,gold,1\n")
    assert not scoring.action.isEnabled() and "Run a technique" in scoring.action.toolTip()
    analyst.open(training)
    analyst.run()
    analyst.steps = 0

    analyst.will_pick(new)
    analyst.press("Score file")
    analyst.settle()
    assert analyst.sees("new.csv: 2 rows") and analyst.sees("1 in “plan”, such as “silver”")
    assert scoring.dialog.table.model().index(0, 0).data() == "yes"
    analyst.will_pick(out, "getSaveFileName")
    analyst.press("Save…", scoring.dialog)
    analyst.settle()

    assert analyst.steps == 4
    assert analyst.sees("Saved 2 scored rows as out.csv") and scoring.dialog is None
    saved = pd.read_csv(out, dtype=str)
    assert saved[["zip", "prediction"]].to_numpy().tolist() == [["00970", "yes"], ["00100", "no"]]


def test_a_saved_model_scores_without_any_data_open(analyst, training, tmp_path):
    scoring, out = analyst.window.scoring, tmp_path / "out.csv"
    fit("c45", wb.load(training, "churn")).save(model := tmp_path / "churn.wbm")
    (new := tmp_path / "new.csv").write_text("plan,Calls\ngold,7\ngold,1\n")
    analyst.will_pick(new)
    scoring.open_model(model)
    dialog = scoring.dialog
    analyst.press("Stop", dialog)
    assert analyst.sees("The reading was stopped.")
    analyst.press("Try again", dialog)
    analyst.settle()
    assert analyst.sees("lacks “calls”") and not dialog.save.isEnabled()
    analyst.press("Use “Calls”", dialog)
    analyst.settle()

    analyst.will_pick(new, "getSaveFileName")
    analyst.press("Save…", dialog)
    analyst.settle()
    assert analyst.sees("is the file that is being scored")

    analyst.click(dialog.reasons)
    analyst.will_pick(out, "getSaveFileName")
    analyst.press("Save…", dialog)
    analyst.settle()
    saved = pd.read_csv(out)
    assert saved.prediction.tolist() == ["yes", "no"] and "calls > 4" in saved.rule[0]


def test_an_unusable_column_waits_for_score_anyway(analyst, training, tmp_path):
    rows, out = pd.read_csv(training).assign(plan=""), tmp_path / "out.csv"
    rows.loc[1, "calls"] = 700
    rows.to_csv(new := tmp_path / "new.csv", index=False)
    analyst.open(training)
    analyst.run()
    analyst.will_pick(new)
    analyst.press("Score file")
    analyst.settle()
    dialog = analyst.window.scoring.dialog
    assert analyst.sees("“plan”") and not dialog.save.isEnabled()

    analyst.press("Score anyway", dialog)
    assert analyst.sees("700 in row 2") and dialog.table.model().index(1, 3).data() == "calls"
    analyst.will_pick(out, "getSaveFileName")
    analyst.press("Save…", dialog)
    analyst.settle()
    assert pd.read_csv(out).out_of_range.dropna().to_dict() == {1: "calls"}


def test_a_folder_can_be_scored_anyway(analyst, training, tmp_path, monkeypatch):
    (folder := tmp_path / "in").mkdir()
    pd.read_csv(training).assign(plan="lead").to_parquet(folder / "a.parquet")
    picks = iter([folder, out := tmp_path / "out"])
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(next(picks)))
    analyst.open(training)
    analyst.run()
    analyst.window.menus.cluster.score.trigger()
    analyst.settle()
    assert analyst.sees("“plan”") and not out.exists()
    analyst.press("Score anyway")
    analyst.settle()
    assert len(pd.read_parquet(out)) == 120
