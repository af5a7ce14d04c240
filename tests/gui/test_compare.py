from dataclasses import replace

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

import workbench as wb
from tests.support import mixed_table, write_plugin
from workbench_resources import SAMPLES

CRASH = "os._exit(3) if len(data) > 100 else None"


def tick(analyst, page, *techniques):
    for technique in techniques:
        box = page.ticks.boxes[technique]
        analyst.click(box, QPoint(8, box.height() // 2))


def settled(analyst, page):
    analyst.settle()
    analyst.wait(lambda: page.is_current)
    return page


def test_comparing_a_second_learner_takes_two_steps(plugin_folder, start, qtbot):
    write_plugin(plugin_folder, "broken", "raise ValueError('no luck')")
    write_plugin(plugin_folder, "slow", "time.sleep(600)")
    analyst = start()
    session, page = analyst.session, analyst.window.compare
    analyst.open(SAMPLES[2].path)
    analyst.run()

    analyst.steps = 0
    analyst.pick_technique("naive-bayes")
    analyst.press("Compare")
    board = settled(analyst, page).ranking.board
    assert analyst.steps <= 2
    assert page.table.isVisible() and page.table.model().rowCount() == 3
    assert board.metric == "auc" and not board.apart and len(board.verdicts) == 2
    assert analyst.window.history.list.cards[0].figure.startswith("AUC")
    analyst.wait(lambda: page.chart.canvas.is_current)
    assert len([own for own in page.chart.canvas.picture.view.marks if "0." in own.label]) >= 2

    tick(analyst, page, "naive-bayes", "broken", "slow")
    analyst.press("Run ticked")
    analyst.wait(lambda: page.state.batch.current.title == "Slow")
    analyst.press("Stop", page)
    assert "no luck" in settled(analyst, page).ranking.board.frame.reason["Broken"]
    assert len(session.runs) == 2

    session.choose(validation=replace(session.setup.validation, folds=3))
    analyst.press("Compare")
    assert len(settled(analyst, page).ranking.board.apart) == 2
    analyst.press("Repeat 1 run on the current folds")
    board = settled(analyst, page).ranking.board
    assert len(board.standings) == 3 and not page.again_button.isVisible()

    analyst.click_cell(page.table, 0)
    cell = page.table.visualRect(page.table.currentIndex()).center()
    qtbot.mouseDClick(page.table.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    assert session.shown is page.state.runs[board.leader.position]
    assert analyst.window.results.isVisible()


def test_a_result_of_an_earlier_version_of_the_file_is_not_announced(start, tmp_path):
    analyst = start()
    page = analyst.window.compare
    mixed_table(80).to_csv(path := tmp_path / "table.csv", index=False)
    analyst.open(path)
    analyst.press("Compare")
    assert settled(analyst, page).headline.text() == page.ranking.headline

    mixed_table(90).to_csv(path, index=False)
    analyst.open(path)
    analyst.window.centre.setCurrentWidget(page)
    headline = settled(analyst, page).headline.text()
    assert "another version" in headline and page.ranking.board.leader.name not in headline


def test_an_experiment_survives_a_crash(plugin_folder, start, tmp_path, monkeypatch):
    write_plugin(plugin_folder, "fragile", CRASH)
    paths = [tmp_path / f"{name}.csv" for name in ("large", "a", "b", "gone")]
    for path, rows in zip(paths, (200, 80, 90), strict=False):
        mixed_table(rows).to_csv(path, index=False)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([*map(str, paths)], ""))
    analyst = start()
    page = analyst.window.experiment
    analyst.open(paths[1])
    analyst.window.centre.setCurrentWidget(page)
    analyst.press("Add files…")
    analyst.wait(lambda: len(page.targets) == 4 and page.targets[3].isVisible())
    analyst.choose(page.targets[2], "shape")
    tick(analyst, page, "naive-bayes", "fragile")
    analyst.press("Run experiment")

    result = settled(analyst, page).plan.result()
    assert result.left_out == ["large.csv", "gone.csv"] and result.scores.count().sum() == 5
    assert result.metrics[1:3] == ["accuracy", "auc"]  # of two shapes, not three classes
    assert analyst.sees("ended unexpectedly") and page.chart.isVisible()
    analyst.press("Copy", page)
    analyst.wait(lambda: "Mean rank" in QGuiApplication.clipboard().text())
    analyst.will_pick(tmp_path / "out.csv", "getSaveFileName")
    analyst.press("Save…", page)
    analyst.settle()
    assert pd.read_csv(tmp_path / "out.csv").data.iloc[-1] == "Mean rank"


def test_the_highlighted_run_is_the_one_that_is_used(start, tmp_path):
    analyst = start()
    session, window, page = analyst.session, analyst.window, analyst.window.compare
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(300, 4)), columns=list("abcd"))
    rows.assign(y=np.where(rows.sum(axis=1) > 0, "yes", "no")).to_csv(
        path := tmp_path / "t.csv", index=False
    )
    analyst.open(path)
    analyst.pick_technique("cart")
    analyst.run()
    window.centre.setCurrentWidget(page)
    analyst.wait(lambda: page.ticks.boxes["logistic"].isVisible())
    tick(analyst, page, "logistic")
    analyst.press("Run ticked")

    def highlighted():
        selected = [index.row() for index in page.table.selectionModel().selectedRows()]
        return {page.table.source.highlight, *selected}

    def exported():
        analyst.will_pick(tmp_path / "m.wbm", "getSaveFileName")
        next(a for a in window.exports.actions() if a.text() == "Save &model…").trigger()
        analyst.settle()
        return wb.load_model(tmp_path / "m.wbm").technique

    settled(analyst, page)
    assert highlighted() == {0} and exported() == "logistic" and page.isVisible()
    analyst.click_cell(page.table, 1)
    assert highlighted() == {1} and exported() == "cart" and page.isVisible()
    analyst.click_cell(page.table, 2)  # the baseline, which is no run
    assert highlighted() == {1} and session.shown.spec.technique == "cart"

    analyst.pick_card(window.history.list, session.runs[1])
    window.centre.setCurrentWidget(page)
    settled(analyst, page)
    assert highlighted() == {0}
    analyst.click_cell(page.table, 1)
    analyst.will_pick(path)
    window.scoring.action.trigger()
    analyst.settle()
    assert window.scoring.dialog.draft.preview.model_title == session.runs[0].title
