"""The host describes a clustering, whichever plugin made it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_samples, silhouette_score

import workbench as wb
from tests.support import mixed_table, table_of, view_of
from workbench.api import Request
from workbench.learning.geometry import principal_axes, silhouettes

BANDS = """
import numpy as np
from workbench import api

class Settings(api.Params):
    edge: float = api.param(0.5)

class Bands(api.ClusterModel):
    edge: float
    def predict(self, data):
        a = data.by_column[0]
        return np.select([a < -self.edge, a > self.edge], [0, 1], -1)

@api.hook
def workbench_techniques():
    able = api.Capabilities(nominal=True, missing=True, weights=True)
    fit = lambda data, params, context: Bands(params.edge)
    return [api.Technique(
        "bands", "Bands", fit, params=Settings, tasks=["clustering"], capabilities=able
    )]
"""


@pytest.fixture
def frame(plugin_folder):
    """A table for a plugin that has no centres, and leaves the middle rows in no cluster."""
    (plugin_folder / "bands.py").write_text(BANDS)
    return mixed_table(missing=0.1)


def bands(frame):
    return pd.Series(np.select([frame.a < -0.5, frame.a > 0.5], [0, 1], -1))


def test_a_target_that_the_user_set_is_left_out_and_compared(frame):
    report, labels = wb.evaluate("bands", wb.load(frame, target="y")), bands(frame)
    assert "y" not in report.importances
    expected = pd.crosstab(frame.y, labels)[[0, 1]]
    np.testing.assert_array_equal(report.classes_to_clusters.loc[expected.index], expected)
    assert report.metrics["purity"] == pytest.approx(expected.max().sum() / expected.sum().sum())
    majority = expected.sum(axis=1).max() / expected.sum().sum()
    assert report.metrics["majority_share"] == pytest.approx(majority)
    q = report.target.labels.index("q")
    assert report.rows_in(q, 1).tolist() == frame.index[(frame.y == "q") & (labels == 1)].tolist()


def test_a_suggested_target_is_an_input(frame):
    data = wb.load(frame).with_suggested_target()
    assert data.target == "y"
    report = wb.evaluate("bands", data)
    assert "y" in report.importances and report.classes_to_clusters is None


def test_sentences_importances_and_profiles(frame):
    report, labels = wb.evaluate("bands", frame), bands(frame)
    inside = frame[labels >= 0]
    assert report.headline.endswith(f"Leaves {(labels < 0).sum()} rows in no cluster.")
    assert report.sentence(0).startswith("Has low a (-1.") and "y = p" in report.sentence(0)
    assert report.sentence(1).startswith("Has high a (1.")
    assert report.importances.index[:2].tolist() == ["a", "y"]
    for name in "ab":
        known = inside[name].dropna()
        between = known.groupby(labels).transform("mean").var()
        assert report.importances[name] == pytest.approx(between / known.var())
    table = table_of(view_of("bands", frame, "Profiles"))
    red = (frame.colour[labels == 1].dropna() == "red").mean()
    assert table.loc["colour = red", "Cluster 1"] == f"{red:.0%}"
    assert float(table.loc["b", "Clustered rows"]) == pytest.approx(inside.b.mean(), abs=0.05)


def test_without_centres_the_scatter_marks_the_means_of_known_values(frame):
    view = view_of("bands", frame, "Scatter", Request(options={"x": 3, "y": 4}))
    points, centres = view.marks
    assert (view.x_label, view.y_label) == ("b", "colour")
    np.testing.assert_array_equal(points.groups, bands(frame))
    np.testing.assert_allclose(centres.x, frame.b.groupby(bands(frame)).mean()[[0, 1]])
    components = view_of("bands", frame, "Scatter", Request(options={"x": 0, "y": 1}))
    assert np.isfinite(components.marks[0].x).all()


def test_the_scatter_opens_on_the_axes_that_show_the_clusters_best():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(400, 6)), columns=list("abcdef"))
    corners = rng.integers(2, size=(400, 2)) * 9
    two = noise.assign(b=noise.b + corners[:, 0], e=noise.e + corners[:, 1])
    view = view_of("kmeans", two, "Scatter", k=4)
    assert {view.x_label, view.y_label} == {"b", "e"}
    every = noise + np.repeat(corners, 3, axis=1) / 3
    assert view_of("kmeans", every, "Scatter", k=4).x_label.startswith("Component 1")


@pytest.mark.filterwarnings("error")
def test_no_row_in_any_cluster(frame):
    report = wb.evaluate("bands", frame, edge=99)
    assert report.headline == "Finds 0 clusters. Leaves 300 rows in no cluster."
    assert len(view_of("bands", frame, "Scatter", edge=99).marks[1].x) == 0
    assert view_of("bands", frame, "Profiles", edge=99).columns


def test_close_means_are_told_apart():
    frame = pd.DataFrame({"volts": [1000.11, 1000.13, 1000.41, 1000.43]})
    table = table_of(view_of("kmeans", frame, "Profiles", initial_rows=[0, 2]))
    assert table.loc["volts"].tolist()[1:] == ["1000.27", "1000.12", "1000.42"]


def test_the_silhouette_is_in_the_space_that_was_clustered():
    frame = mixed_table()[["a", "b"]]
    report = wb.evaluate("kmeans", frame, k=3)
    scaled = (frame - frame.mean()) / frame.std(ddof=0)
    assert report.metrics["silhouette"] == pytest.approx(silhouette_score(scaled, report.labels))


def test_silhouettes_equal_scikit_learn():
    rng = np.random.default_rng(0)
    labels = np.r_[rng.choice([-1, 0, 2, 5], 700), 7]
    points = rng.normal(size=(701, 4)) + labels[:, None]
    inside, scores = labels >= 0, silhouettes(points + 1e6, labels)
    expected = silhouette_samples(points[inside], labels[inside])
    np.testing.assert_allclose(scores[inside], expected, atol=1e-8)
    assert np.isnan(scores[~inside]).all()
    sampled = silhouettes(points, labels, most_rows=300)
    assert np.nanmean(sampled) == pytest.approx(expected.mean(), abs=0.04)


@pytest.mark.parametrize("shape", [(200, 6), (5, 30)])
def test_principal_axes_equal_scikit_learn(shape):
    points = np.random.default_rng(0).normal(size=shape) * np.arange(1, shape[1] + 1) + 9
    mean, axes, shares = principal_axes(points)
    peer = PCA(2).fit(points)
    np.testing.assert_allclose((points - mean) @ axes, peer.transform(points), atol=1e-8)
    np.testing.assert_allclose(shares, peer.explained_variance_ratio_)
