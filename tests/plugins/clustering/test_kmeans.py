import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import StandardScaler
from typer.testing import CliRunner

import workbench as wb
from tests.support import TEXTBOOK, mixed_table, view_of
from workbench.api import Context
from workbench.cli import app
from workbench.data.records import pack, unpack
from workbench.engine.recipes import recipe
from workbench_plugins.clustering.kmeans.lloyd import descend


def blobs(rows, columns, k, spread, seed=0):
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=rows)
    centres = rng.normal(scale=spread, size=(k, columns))
    return centres[groups] + rng.normal(size=(rows, columns)), groups


def table(x, **roles):
    frame = pd.DataFrame(x).add_prefix("x")
    return wb.load(frame, roles=dict.fromkeys(frame.columns, "input") | roles)


def plain_lloyd(x, centres):
    """The centres and SSE after each pass, or None if a cluster empties."""
    history, errors = [centres], []
    while len(history) < 2 or not np.array_equal(history[-1], history[-2]):
        labels = np.square(x[:, None] - history[-1]).sum(axis=2).argmin(axis=1)
        if len(set(labels)) < len(centres):
            return None
        history.append(np.array([x[labels == k].mean(axis=0) for k in range(len(centres))]))
        errors.append(np.square(x - history[-1][labels]).sum())
    return history, errors


@pytest.mark.parametrize(
    ("rows", "columns", "k", "spread"),
    [(500, 1, 3, 2), (5_003, 7, 11, 1), (3_000, 40, 26, 0.4), (45_000, 20, 4, 0.3), (900, 3, 5, 0)],
)
def test_equals_scikit_learn(rows, columns, k, spread):
    x, _ = blobs(rows, columns, k, spread)
    peer = KMeans(k, init=x[:k], n_init=1, tol=0).fit(x)
    model = wb.fit("kmeans", table(x), initial_rows=list(range(k)), scale=False)
    assert model.summary["iterations"] == peer.n_iter_
    assert model.summary["sse"] == pytest.approx(peer.inertia_, rel=1e-10)
    assert model.summary["sizes"] == np.bincount(peer.labels_).tolist()
    np.testing.assert_array_equal(model.predict(table(x)), peer.labels_)


@given(
    st.integers(0, 10**6),
    st.integers(1, 12),
    st.sampled_from([2.0**-90, 2.0**-70, 1, 2.0**61, 2.0**200]),
    st.sampled_from([0, 2**22]),
)
def test_skipping_rows_changes_no_pass_at_any_size_or_tie(seed, k, unit, offset):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 9, (400, 3)) + offset * rng.integers(1, 3, (400, 1))
    x = x * float(unit)  # small whole numbers tie often, and add up exactly
    start = rng.permutation(np.unique(x, axis=0))[:k]
    if expected := plain_lloyd(x, start):
        found = descend(x, np.ones(len(x)), start, 300, Context(rng))
        np.testing.assert_array_equal(found.centres, expected[0])
        assert found.sse == pytest.approx(expected[1][-1], rel=1e-9, abs=0)
        np.testing.assert_allclose(found.errors, expected[1], rtol=1e-6)


def test_scaling_and_weights_equal_scikit_learn():
    x, _ = blobs(800, 3, 4, 1.5)
    x *= [1, 1e3, 1e-3]
    weights = np.random.default_rng(1).uniform(0.2, 5, len(x))
    scaled = StandardScaler().fit_transform(x, sample_weight=weights)
    peer = KMeans(4, init=scaled[:4], n_init=1, tol=0).fit(scaled, sample_weight=weights)
    model = wb.fit("kmeans", table(np.c_[x, weights], x3="weight"), initial_rows=[0, 1, 2, 3])
    assert model.summary["sse"] == pytest.approx(peer.inertia_ / weights.mean())
    np.testing.assert_allclose(model.model.centres, peer.cluster_centers_)


def test_at_the_pass_limit_it_offers_more():
    x, _ = blobs(2_000, 4, 6, 0.5)
    peer = KMeans(6, init=x[:6], n_init=1, tol=0, max_iter=3).fit(x)
    model = wb.fit("kmeans", table(x), initial_rows=list(range(6)), scale=False, max_iterations=3)
    assert model.summary["sse"] == pytest.approx(peer.inertia_)
    assert model.summary["sizes"] == np.bincount(peer.labels_).tolist()
    assert wb.fit("kmeans", table(x), **model.params | model.advice[0].params).advice == []


def test_starting_rows_are_rows_of_the_table_even_if_some_are_unused():
    data = table([[0, 0], [5, 1], [7, 1], [50, 1]], x1="weight")
    model = wb.fit("kmeans", data, initial_rows=[3, 1], scale=False).model
    assert model.descent.centres[0].tolist() == [[50], [5]]
    with pytest.raises(wb.WorkbenchError, match="row 0 has no weight"):
        wb.fit("kmeans", data, initial_rows=[0, 1])


def test_duplicate_starts_leave_no_cluster_empty():
    data = table([0.1, 0.1, 0.1, 0.3, 5, 6, 1e20])
    summary = wb.fit("kmeans", data, initial_rows=[0, 1, 1], scale=False).summary
    assert sorted(summary["sizes"]) == [1, 2, 4]
    assert summary["sse"] == pytest.approx(0.53)


@pytest.mark.parametrize("start", ["k-means++", "random"])
def test_a_cluster_for_each_distinct_row(start):
    data = table(np.repeat([0.1, 0.7, 1.3, 9.1], [12_000, 1, 30, 1]))
    summary = wb.fit("kmeans", data, k=4, start=start, restarts=2).summary
    assert sorted(summary["sizes"]) == [1, 1, 30, 12_000]


@pytest.mark.parametrize(
    ("cells", "params", "message"),
    [
        ([1, 1, 2, 2], {"k": 3}, "3 clusters cannot be made from 2 distinct rows"),
        ([1, 1, 2, 2], {"initial_rows": [0, 1, 2]}, "from 2 distinct rows"),
        ([1, 2, 3], {"initial_rows": [0, 3]}, "no starting row 3"),
        ([1, 2, 3], {"initial_rows": [-1]}, "no starting row -1"),
        ([1, 2, 3], {"initial_rows": [0, 1], "k": 3}, "k is 3, but"),
        ([1, 2, 3], {"k": 0}, "k"),
        ([1e200, -1e200, 3, 4], {"k": 2, "scale": False}, "too large"),
        ([1e200, -1e200, 3, 4], {"initial_rows": [0, 2], "scale": False}, "too large"),
    ],
)
def test_refusals_name_the_cause(cells, params, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.fit("kmeans", table(np.array(cells, float)), **params)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("cells", "k"),
    [
        ([[1.5]], 1),
        ([[2, 3]] * 5, 1),
        ([[1, 7], [2, 7]], 2),
        ([[1e59, np.nan], [1.1e59, np.nan], [-1e59, np.nan], [-1.1e59, np.nan]], 2),
    ],
)
def test_degenerate_tables_have_every_view(cells, k):
    data = table(np.array(cells, float))
    assert wb.fit("kmeans", data).summary["k"] == k
    for title in ("Scatter", "Profiles", "Choice of k", "Iterations", "Working"):
        assert pack(view_of("kmeans", data, title).for_display()).text


@pytest.mark.parametrize(("rows", "k"), [(300, 2), (12_000, 5), (700, 13)])
def test_the_suggested_k_is_the_true_one(rows, k):
    x, groups = blobs(rows, 12, k, 5)
    model = wb.fit("kmeans", table(x))
    assert model.summary["k"] == k
    assert adjusted_rand_score(groups, model.predict(table(x))) == 1


def test_the_choice_of_k_is_charted_also_when_k_is_given():
    x, _ = blobs(300, 5, 3, 6)
    silhouette, elbow = view_of("kmeans", table(x), "Choice of k", k=14).views
    assert [mark.label for mark in silhouette.marks[1:]] == ["Suggested: 3", "This run: 14"]
    assert elbow.marks[0].x.tolist() == [*range(1, 11), 14]
    assert elbow.marks[0].y[0] == pytest.approx(x.size)


def test_a_small_far_group_in_a_large_table_gets_a_start():
    x, _ = blobs(60_000, 2, 1, 0)
    x[:2] += 3_000
    model = wb.fit("kmeans", table(x), k=2, scale=False, restarts=1).model
    assert model.descent.centres[0].max() > 2_000


@pytest.mark.parametrize("rows", [3_000, 45_000])
def test_the_seed_alone_decides_the_result(rows, monkeypatch):
    data = table(blobs(rows, 20, 4, 0.4)[0])

    def centres(threads, seed):
        monkeypatch.setattr(recipe, "available_cores", lambda: threads)
        model = wb.fit("kmeans", data, seed=seed, k=5, restarts=2, max_iterations=15)
        return model.model.descent.centres.tobytes()

    assert centres(1, 0) == centres(3, 0) != centres(3, 1)


def test_nominal_and_missing_values_and_a_stored_model_without_rows():
    frame = mixed_table(3_000, missing=0.1)
    model = wb.fit("kmeans", frame, k=3)
    assert np.bincount(model.predict(frame)).tolist() == model.summary["sizes"]
    packed = pack(model)
    assert max(len(array) for array in packed.arrays) < 300
    assert unpack(packed, "workbench_plugins").predict(frame).equals(model.predict(frame))


def test_the_command_line():
    points = str(TEXTBOOK / "kmeans-points.csv")
    options = [points, "-t", "kmeans", "--set", "initial_rows=[0,2]", "--set", "scale=false"]
    fitted = CliRunner().invoke(app, ["fit", *options, "--json"])
    assert json.loads(fitted.stdout)["summary"]["iterations"] == 5
    described = CliRunner().invoke(app, ["evaluate", *options])
    assert "Cluster 1 (1 row, 16.7%): Has high x (5, against 2.33 overall)" in described.stdout


@pytest.mark.parametrize("technique", ["kmeans", "ga-clustering"])
def test_a_category_without_any_label_changes_nothing(technique):
    frame = pd.DataFrame({"x": np.arange(20) / 3, "empty": pd.Categorical([None] * 20)})
    with_it, without = (wb.fit(technique, own, k=2) for own in (frame, frame[["x"]]))
    assert with_it.predict(frame).equals(without.predict(frame))
    with pytest.raises(wb.WorkbenchError, match="nothing to cluster"):
        wb.fit(technique, frame[["empty"]], k=2)
