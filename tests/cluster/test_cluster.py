import socket

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog
from typer.testing import CliRunner

import workbench as wb
from tests.support import mixed_table
from workbench.cli import app

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture
def data():
    return wb.load(mixed_table(200), "y")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "new" / "part").mkdir(parents=True)
    for seed, name in enumerate(["a.parquet", "part/b.parquet", "part/_draft.parquet"]):
        mixed_table(50, seed=seed).to_parquet(tmp_path / "new" / name)
    return tmp_path / "new"


def tasks_done(cluster):
    return sum(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_comparing_tuning_and_experiments_equal_the_local_ones(cluster, data):
    there, heard, before = {"scheduler": cluster.address}, [], tasks_done(cluster)
    ids, steps = ["naive-bayes", "logistic"], [wb.step("select", keep=2)]
    local = wb.compare(ids, data, steps=steps)
    spread = wb.compare(ids, data, steps=steps, progress=heard.append, **there)
    for ours, theirs in zip(local.entries, spread.entries, strict=True):
        np.testing.assert_array_equal(
            ours.evaluation.probabilities, theirs.evaluation.probabilities
        )
    assert tasks_done(cluster) - before >= 20 and heard[-1].fraction == 1

    before, tune = tasks_done(cluster), {"tune": wb.tuning(most=3, inner_folds=3), "folds": 3}
    local, spread = (wb.start("logistic", data, **tune, **own) for own in ({}, there))
    np.testing.assert_array_equal(local.model.tuned.scores, spread.model.tuned.scores)
    assert tasks_done(cluster) - before >= 3
    assert local.report.metrics == spread.report.metrics

    tables = [data, wb.load(mixed_table(80, seed=1), "y")]
    local, spread = (wb.experiment(tables, ids, folds=3, **own) for own in ({}, there))
    pd.testing.assert_frame_equal(local.scores, spread.scores)


def test_a_folder_is_scored_here_and_there(cluster, data, folder, tmp_path):
    model = wb.fit("naive-bayes", data)
    model.save(tmp_path / "m.wbm")
    assert wb.score_folder(model, folder, tmp_path / "here").rows == 100
    words = ["predict", tmp_path / "m.wbm", folder, "-o", tmp_path / "there"]
    done = CliRunner().invoke(app, [*map(str, words), "--scheduler", cluster.address])
    assert "Scored 100 rows" in done.output
    for name in ("a.parquet", "part/b.parquet"):
        here, there = (pd.read_parquet(tmp_path / own / name) for own in ("here", "there"))
        pd.testing.assert_frame_equal(here, there)
        assert here.prediction.tolist() == model.predict(folder / name).tolist()
    for output, message in ((folder / "in", "apart from"), (tmp_path / "here", "already holds")):
        with pytest.raises(wb.WorkbenchError, match=message):
            wb.score_folder(model, folder, output)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mine.py", "lacks the plugin mine.py"),
        ("chance.py", "another version of the plugin chance"),
    ],
)
def test_a_plugin_that_differs_on_a_worker_is_named(cluster, data, chance, name, message):
    source = chance.read_text()
    chance.unlink()
    chance.with_name(name).write_text(source + "edited = True")
    with pytest.raises(wb.WorkbenchError, match=rf"worker tcp://127.0.0.1:\d+ .*{message}"):
        wb.evaluate("chance", data, scheduler=cluster.address)


def test_another_workbench_on_a_worker_is_named(cluster, data, monkeypatch):
    monkeypatch.setattr("workbench.engine.processes.cluster.workbench_fingerprint", lambda: "other")
    with pytest.raises(wb.WorkbenchError, match="another version of the workbench"):
        wb.evaluate("c45", data, scheduler=cluster.address)


def test_a_wrong_address_is_a_plain_error(data, monkeypatch):
    monkeypatch.setattr("workbench.engine.processes.cluster._SECONDS_TO_CONNECT", 0.2)
    with pytest.raises(wb.WorkbenchError, match="is like tcp://host:8786"):
        wb.evaluate("naive-bayes", data, scheduler="")
    with socket.socket() as silent, pytest.raises(wb.WorkbenchError, match="No Dask scheduler"):
        silent.bind(("127.0.0.1", 0))
        wb.compare(["naive-bayes"], data, scheduler=f"127.0.0.1:{silent.getsockname()[1]}")


def test_the_window_runs_stops_and_scores_there(
    cluster, chance, analyst, folder, tmp_path, monkeypatch
):
    mixed_table(100).to_csv(tmp_path / "table.csv", index=False)
    analyst.open(tmp_path / "table.csv")
    actions = analyst.window.menus.cluster
    actions.choose.trigger()
    analyst.type(actions.dialog.address, cluster.address)
    analyst.press("Connect", actions.dialog)
    analyst.settle()
    assert analyst.sees("2 workers with 2 threads") and analyst.sees(f"Cluster: {cluster.address}")

    (marks := tmp_path / "marks").mkdir()
    analyst.session.choose(technique="chance", params={"chance": {"folder": str(marks)}})
    analyst.click(analyst.window.techniques.run_button)
    analyst.wait(lambda: len(list(marks.iterdir())) == 2 and analyst.sees("of 10 on the cluster"))
    analyst.press("Stop")
    analyst.wait(lambda: not any(marks.iterdir()) and not any(cluster.client.processing().values()))

    analyst.pick_technique("naive-bayes")
    analyst.run()
    local = wb.evaluate("naive-bayes", tmp_path / "table.csv")
    assert analyst.session.shown.report.metrics == local.metrics
    picks = iter([folder, tmp_path / "scored"])
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(next(picks)))
    actions.score.trigger()
    analyst.settle()
    assert analyst.sees("Scored 100 rows") and (tmp_path / "scored" / "a.parquet").exists()


def test_last_of_all_a_worker_that_is_killed_mid_run_changes_nothing(
    cluster, data, chance, tmp_path
):
    (marks := tmp_path / "marks").mkdir()
    settings = {"folder": str(marks), "dies": True}
    spread = wb.evaluate("chance", data, scheduler=cluster.address, **settings)
    assert (marks / "died").exists() and len(cluster.client.nthreads()) == 1
    np.testing.assert_array_equal(spread.probabilities, wb.evaluate("chance", data).probabilities)
