import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import workbench as wb
from tests.support import mixed_table, table_of, view_of
from workbench import api
from workbench.engine.models.problem import pose
from workbench.learning.genetic.crossover import CROSSOVERS
from workbench_plugins.genetic.clustering import GA_CLUSTERING, ClusteringParams, centres, learner

CORNERS = np.array([[0, 0], [0, 10], [10, 0]])


def blobs(rows=90):
    noise = np.random.default_rng(0).normal(size=(rows, 2))
    return pd.DataFrame(CORNERS[np.arange(rows) % 3] + noise, columns=["x", "y"])


@pytest.mark.parametrize(
    "selection", ["roulette", "tournament", "steady-state", "ranking", "scaling", "sharing"]
)
@pytest.mark.parametrize("crossover", CROSSOVERS)
def test_every_combination_improves_without_refinement(selection, crossover):
    params = {"selection": selection, "crossover": crossover, "population": 16, "generations": 20}
    model = wb.fit("ga-clustering", blobs(), refine=False, **params)
    assert model.summary["fitness"] < model.model.evolution.history.best[0]
    assert model.summary["sizes"] == [30, 30, 30]


def test_refinement_never_worsens_a_member():
    points, rng = blobs(600).to_numpy(), np.random.default_rng(0)
    weights = rng.uniform(0.5, 2, len(points))
    scorer = centres.Centres(points, weights)
    members = np.vstack([rng.uniform(-30, 30, (20, 6)), points[:60].reshape(20, 6)])
    expected = [cdist(points, member.reshape(3, 2)).min(axis=1) @ weights for member in members]
    assert scorer.fitness(members) == pytest.approx(expected)
    assert (scorer.fitness(scorer.refine(members)) < expected).all()


@pytest.mark.parametrize("refine", [True, False])
def test_a_sampled_search_reports_all_rows_and_finds_a_small_far_cluster(refine, monkeypatch):
    monkeypatch.setattr(learner, "MOST_ROWS", 300)
    frame = blobs(9_000)
    frame.iloc[:6] += 3_000
    model = wb.fit("ga-clustering", frame, k=4, scale=False, refine=refine)
    assert model.model.searched_rows < 400 and model.summary["sizes"][-1] == 6
    distances = cdist(frame, model.model.centres).min(axis=1)
    assert model.summary["fitness"] == pytest.approx(distances.sum())
    assert model.model.evolution.fitness == pytest.approx(distances.sum(), rel=0.2)


def test_one_centre_is_the_weighted_median():
    data = (
        wb.load(pd.DataFrame({"x": [0.5, 1.5, 9.5], "w": [1, 1, 3]}))
        .with_role("w", "weight")
        .with_weighting("counts")
    )
    model = wb.fit("ga-clustering", data, k=1, scale=False)
    assert (model.model.centres.item(), model.summary["fitness"]) == pytest.approx((9.5, 17))


def test_too_few_different_rows():
    with pytest.raises(wb.WorkbenchError, match="only 2 different rows"):
        wb.fit("ga-clustering", pd.DataFrame({"x": [0.5, 0.5, 1.5, 1.5]}), k=3)


def test_the_seed_decides_the_result_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(centres, "_WORK_WORTH_THREADS", 0)
    data, params = pose(wb.load(blobs()), GA_CLUSTERING, None).examples, ClusteringParams(k=5)
    one, two, other = (
        learner.fit(
            data, params, api.Context(np.random.default_rng(seed), threads)
        ).centres.tolist()
        for seed, threads in ((1, 1), (1, 2), (2, 1))
    )
    assert one == two != other


def test_views():
    found = table_of(view_of("ga-clustering", blobs(), "Centres"))
    assert cdist(CORNERS, found[["x", "y"]]).min(axis=1).max() < 0.6
    frame = mixed_table(missing=0.1)
    best, mean = view_of("ga-clustering", frame, "Fitness").marks
    request = api.Request(options={"generation": 3})
    members = table_of(view_of("ga-clustering", frame, "Population", request))
    assert members.shape == (40, 3)
    assert (members.index[0], np.mean(members.index)) == pytest.approx((best.y[3], mean.y[3]))
