import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor

import workbench as wb
from tests.support import mixed_table, view_of
from workbench import api
from workbench.engine.library import start
from workbench.engine.plugins.parameters import parameters_of
from workbench.engine.running.ranges import ranges_of
from workbench.engine.running.spec import Tuning


def test_a_grid_agrees_with_scikit_learn():
    frame, ks = mixed_table(classes=0)[["a", "b", "y"]], [5, 1, 15, 60]
    frame["b"] += np.linspace(0, 0.5, 300)  # no neighbours tie
    run = start("knn", frame, scaling="none", tune=wb.tuning(k=ks))
    inner = [split[:2] for split in run.folds.inner(run.folds.whole, 5)]
    peer = GridSearchCV(
        KNeighborsRegressor(), {"n_neighbors": ks}, scoring="neg_root_mean_squared_error", cv=inner
    )
    peer.fit(frame[["a", "b"]], frame.y)
    np.testing.assert_allclose(run.model.tuned.scores, -peer.cv_results_["mean_test_score"])
    assert run.model.params["k"] == peer.best_params_["n_neighbors"]


def test_tuning_on_pure_noise_reports_chance():
    honest, flattering = [], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(80, 4))).assign(y=rng.permutation(["a", "b"] * 40))
        run = start("knn", frame, folds=4, tune=wb.tuning(inner_folds=3))
        honest.append(run.report.metrics["accuracy"])
        flattering.append(run.model.tuned.scores.max())
    assert abs(np.mean(honest) - 0.5) < 0.05 < np.mean(flattering) - 0.5


def test_inner_folds_keep_to_the_groups():
    frame = mixed_table()
    folds = start("knn", frame, group="b", tune=True).folds
    for split in folds.inner(folds.plan.splits[0], 3):
        assert not set(frame.b[split.training]) & set(frame.b[split.test])


def test_a_random_search_stays_in_range_and_follows_the_seed():
    def tried(seed):
        search = wb.tuning("random", most=6, k=[1, 40], inner_folds=2)
        model = wb.fit("knn", mixed_table(), tune=search, seed=seed)
        return [own["k"] for own in model.tuned.candidates]

    assert len(set(tried(0))) == 6 and set(tried(0)) <= set(range(1, 41))
    assert tried(0) == tried(0) != tried(1)


def test_a_plugin_that_declares_only_bounds_can_be_tuned():
    class Settings(api.Params):
        share: float = api.param(0.5, above=0, below=1)
        depth: int = api.param(10, low=1)
        mine: bool = api.param(True)
        hidden: int = api.param(3, low=1, advanced=True)

    parameters = parameters_of(Settings.model_json_schema())
    assert ranges_of(parameters, {"mine": False}, Tuning(), "classification") == {
        "share": [0.167, 0.333, 0.5, 0.667, 0.833],
        "depth": [1, 3, 10, 30, 100],
    }


def test_every_predictor_has_valid_values_to_try():
    for info in wb.techniques():
        if info.goal == "predict":
            table = mixed_table(classes=3 * (info.tasks[0] == "classification"))
            assert len(start(info.id, table, tune=True).tuner.candidates) > 1


def test_the_chart_shows_score_against_each_parameter():
    shown = view_of("knn", mixed_table(), "Tuning", tune=wb.tuning(k=[1, 25], votes=None))
    chart, table = shown.views
    assert chart.x_label == "k" and chart.marks[1].x.tolist() == [1, 5, 25]
    assert max(chart.marks[1].y) == pytest.approx(table.columns[-1].values[0])


@pytest.mark.parametrize(
    ("search", "message"),
    [
        (wb.tuning(kk=[1]), "Did you mean “k”"),
        (wb.tuning(k=[0, 3]), "k cannot be 0"),
        (wb.tuning(metric="rmse"), "no metric “rmse”"),
        (wb.tuning(k=range(1, 900), votes=None), "limit is 1,000"),
    ],
)
def test_mistakes_are_named(search, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.fit("knn", mixed_table(), tune=search)
