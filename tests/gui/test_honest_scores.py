import json
import shlex

import pandas as pd
import pytest

import workbench as wb
from tests.cli.test_commands import workbench as command
from tests.support import customers, noise
from workbench.engine.sharing.recreating import as_command, as_python
from workbench.engine.tasks import recipe_tasks


def opened(analyst, frame, folder):
    frame.to_csv(path := folder / "rows.csv", index=False)
    analyst.open(path)
    return path


def test_the_folds_follow_the_customers_until_overruled(analyst, tmp_path):
    opened(analyst, customers(), tmp_path)
    analyst.pick_technique("forest")
    analyst.run()
    assert analyst.sees("keeping each customer_id together")
    assert analyst.session.shown.report.metrics["accuracy"] < 0.62
    analyst.choose(analyst.window.techniques.target.method, "Random folds")
    analyst.run()
    assert analyst.session.shown.report.metrics["accuracy"] > 0.7
    assert analyst.sees("may be optimistic")
    assert "independent=True" in as_python(analyst.session.shown)


def test_the_meaning_of_weights_is_shown_and_can_be_set(analyst, tmp_path):
    frame = pd.DataFrame({"a": list("ppqq"), "n": [750, 250, 250, 750], "y": ["yes", "no"] * 2})
    opened(analyst, frame, tmp_path)
    choice = analyst.window.techniques.weights.weighting
    assert not choice.isVisible()
    analyst.change_column("n", "Weight")
    assert choice.currentText() == "Counts"
    analyst.run()
    counted = analyst.session.shown
    assert counted.report.metrics["accuracy"] == 0.75
    analyst.choose(choice, "Sampling weights")
    assert analyst.session.staleness(counted)
    analyst.run()
    assert analyst.session.shown.report.matrix.sum() == pytest.approx(4)
    assert "--weights=sampling" in as_command(analyst.session.shown)


def test_the_three_fronts_order_and_apply_steps_alike(analyst, tmp_path):
    frame = noise(150).drop(columns="y").rename(columns={"d": "y"})
    path = opened(analyst, pd.concat([frame] * 3), tmp_path)
    steps = [wb.step("scale"), wb.step("filter", formula="y < 1"), wb.step("duplicates")]
    for step in steps:
        analyst.session.document.change("Adding", recipe_tasks.add_step, step)
    analyst.settle()
    assert analyst.session.data.n_kept == (frame.y < 1).sum()
    analyst.pick_technique("knn")
    analyst.run()
    shown = analyst.session.shown
    assert len(shown.report.rows) == shown.tested.n_kept == 150
    assert shown.report.metrics == wb.evaluate("knn", path, steps=steps).metrics
    flags = "--step scale --step 'filter; formula=y < 1' --step duplicates --json"
    printed = command("evaluate", str(path), "-t", "knn", *shlex.split(flags)).stdout
    assert json.loads(printed)[0]["metrics"] == shown.report.metrics
