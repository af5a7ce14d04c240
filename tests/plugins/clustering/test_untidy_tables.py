"""Wild cells, missing values, flags and noise, for both techniques with centres."""

import sqlite3

import numpy as np
import pandas as pd
import pytest

import workbench as wb

both = pytest.mark.parametrize("technique", ["kmeans", "ga-clustering"])


@pytest.fixture
def groups():
    rng = np.random.default_rng(0)
    centres = np.array([[20, 20], [26, 20], [20, 26], [26, 26]]).repeat(100, axis=0)
    return pd.DataFrame(centres + rng.normal(size=(400, 2)), columns=["a", "b"])


@both
@pytest.mark.parametrize("wild", [9999, -1e12, 99])
def test_a_wild_cell_takes_no_cluster(groups, technique, wild):
    groups.loc[0, "a"] = wild
    assert min(wb.fit(technique, groups, k=4).summary["sizes"]) > 90


def test_a_remote_group_keeps_its_cluster(groups):
    rows = pd.concat([groups] * 3, ignore_index=True)
    rows.iloc[:6] += 500
    assert min(wb.fit("kmeans", rows, k=2).summary["sizes"]) == 6


@both
def test_missing_values_make_no_cluster(groups, technique):
    groups.loc[::3, "a"] = np.nan
    model = wb.fit(technique, groups, k=4)
    clusters = model.predict(groups).to_numpy()
    assert groups.a.isna().groupby(clusters).mean().max() < 0.6
    assert np.bincount(clusters).tolist() == model.summary["sizes"]


@both
def test_the_spelling_of_a_flag_does_not_matter(groups, technique):
    flag = np.arange(400) % 10 == 0
    tables = [groups.assign(f=f) for f in (flag, 1 * flag, 1 + flag, np.where(flag, "Yes", "No"))]
    sizes = {tuple(sorted(wb.fit(technique, rows, k=4).summary["sizes"])) for rows in tables}
    assert len(sizes) == 1


@both
def test_exports_clip_and_skip_as_the_model_does(groups, technique):
    groups["c"] = np.array(["u", "v", None, "u", "w"] * 80)
    groups.loc[::3, "a"], groups.loc[1, "b"], groups.loc[2, "a"] = np.nan, 9999, -9999
    model, module = wb.fit(technique, groups, k=4), {}
    expected = model.predict(groups).tolist()
    exec(model.export("python"), module)
    assert [module["predict"](row) for row in groups.to_dict("records")] == expected
    database = sqlite3.connect(":memory:")
    groups.to_sql("data", database, index=False)
    assert pd.read_sql(model.export("sql"), database).iloc[:, -1].tolist() == expected
    database.close()


@pytest.mark.parametrize("draw", ["uniform", "normal"])
@pytest.mark.parametrize(("width", "missing"), [(1, 0), (2, 0), (2, 0.25), (5, 0)])
def test_noise_does_not_beat_data_without_clusters(draw, width, missing):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(getattr(rng, draw)(size=(600, width))).add_prefix("x")
    report = wb.evaluate("kmeans", rows.mask(rng.random(rows.shape) < missing))
    assert report.silhouette < report.silhouette_needed
    assert report.warnings


def test_real_clusters_beat_data_without_clusters(groups):
    report = wb.evaluate("kmeans", groups)
    assert report.silhouette > report.silhouette_needed > report.null_silhouette
    assert not report.warnings
