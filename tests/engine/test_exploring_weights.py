"""Explore, the column list and the data check follow row weights."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from workbench.api.charts import Boxes, Histogram, ScatterMatrix
from workbench.api.views import TableView
from workbench.data.dataset import Dataset
from workbench.data.profile import profile_columns
from workbench.data.records import pack, unpack
from workbench.data.weighted import Distribution
from workbench.engine.checking import check
from workbench.engine.exploring.asking import Form, Wish
from workbench.engine.exploring.profiles import profile_of
from workbench.engine.exploring.table import Explored
from workbench.engine.exploring.tasks import VIEWS

pytestmark = pytest.mark.filterwarnings("error")

QUESTIONS = [
    ("Profiles", {}),
    ("Histogram", {"Column": "a"}),
    ("Histogram", {"Column": "shop", "Colour": "b", "Show": "Shares"}),
    ("Box plots", {"Column": "a"}),
    ("Scatter matrix", {}),
    ("Cross-table", {"Rows": "b"}),
    ("Correlations", {}),
    ("Correlations", {"Method": "Spearman"}),
]


@pytest.fixture(scope="module")
def frame():
    rng, n = np.random.default_rng(0), 120
    a = rng.normal(size=n).round(1)
    frame = pd.DataFrame({"a": a, "b": (a + rng.normal(size=n)).round(2), "c": rng.random(n)})
    frame["shop"] = pd.Categorical(rng.choice(["x", "y", "z", None], n))
    frame["y"] = pd.Categorical(np.where(a + rng.normal(size=n) > 0, "p", "q"))
    frame["w"] = rng.integers(0, 4, n) * np.where(a > 0, 9.0, 1.0)
    frame.loc[::7, "a"] = frame.loc[::11, "b"] = np.nan
    frame.loc[1, ["a", "w"]] = 500, 2
    return frame


def dataset(frame, weighting=None):
    roles = {name: {"y": "target", "w": "weight"}.get(name, "input") for name in frame}
    return Dataset(frame, roles).with_weighting(weighting)


def expanded(frame):
    rows = frame.loc[frame.index.repeat(frame.w.astype(int))]
    return dataset(rows.drop(columns="w").reset_index(drop=True))


def ask(data, title, picks):
    return VIEWS[title](Form(Explored(data), Wish(picks=picks)))


def figures(data, title, picks):
    view = unpack(pack(ask(data, title, picks).view))
    if isinstance(view, TableView):
        parts = [part for c in view.columns for part in (c.values, c.shades) if part is not None]
    elif isinstance(mark := view.marks[0], Boxes):
        parts = [mark.figures, mark.sizes]
    elif isinstance(mark, ScatterMatrix):
        parts = mark.bars
    else:
        parts = [mark.heights if isinstance(mark, Histogram) else mark.values]
    return [cell for part in parts for cell in np.ravel(part).tolist()]


@pytest.mark.parametrize(("title", "picks"), QUESTIONS)
def test_counts_give_the_figures_of_the_expanded_rows(frame, title, picks):
    wanted = figures(expanded(frame), title, picks)
    assert figures(dataset(frame, "counts"), title, picks) == pytest.approx(wanted)


@pytest.mark.parametrize(("title", "picks"), QUESTIONS)
def test_the_unit_of_sampling_weights_changes_nothing(frame, title, picks):
    def with_weights(weights):
        return figures(dataset(frame.assign(w=weights), "sampling"), title, picks)

    assert with_weights(frame.w * 2_000) == pytest.approx(with_weights(frame.w / 7))
    plain = figures(dataset(frame.drop(columns="w")), title, picks)
    assert with_weights(0.3) == pytest.approx(plain)


def test_sampling_weights_use_the_effective_sample_size(frame):
    data, known = dataset(frame, "sampling"), frame.dropna(subset="shop")
    table = pd.crosstab(known.shop, known.y, known.w, aggfunc="sum").to_numpy()
    test = stats.chi2_contingency(table * known.w.sum() / (known.w**2).sum())
    assert f"{test.statistic:.2f}" in ask(data, "Cross-table", {"Rows": "shop"}).view.caption
    found = profile_of(Explored(data), "c").figures
    assert found["Mean"] == pytest.approx(np.average(frame.c, weights=frame.w))
    assert found["SD"] ** 2 == pytest.approx(np.cov(frame.c, aweights=frame.w))


@pytest.mark.parametrize("title", VIEWS)
def test_vast_counts_are_not_expanded(frame, title):
    view = ask(dataset(frame.assign(w=frame.w * 1e10), "counts"), title, {}).view
    assert "“w”" in view.caption


def test_quantiles_of_counts_are_numpys():
    rng = np.random.default_rng(0)
    for n in range(1, 30):
        values, counts, share = rng.normal(size=n), rng.integers(1, 4, n), rng.random()
        found = Distribution(values, counts.astype(float)).quantile(share)
        assert found == pytest.approx(np.quantile(values.repeat(counts), share))


def test_small_histograms_and_the_positive_class_follow_counts(frame):
    counts, rows = dataset(frame, "counts"), expanded(frame)
    assert np.array_equal(*(profile_columns(data)["shop"].bars for data in (counts, rows)))
    few = pd.DataFrame({"y": pd.Categorical(list("ppq")), "w": [1.0, 2.0, 50.0]})
    assert dataset(few).suggested_positive() == "p"


def topics_of(data):
    return [finding.topic for finding in check(data)]


@pytest.mark.parametrize("x", [pd.Categorical(list("uvuv")), [1.0, 2.0, 1.0, np.nan]])
@pytest.mark.parametrize(
    ("counts", "topics"),
    [
        ([900, 800, 1, 1], ["giveaway"]),
        ([90, 80, 70, 60], []),
        ([90, 2, 3, 80], ["rare"]),
    ],
)
def test_the_check_follows_counts(x, counts, topics):
    frame = pd.DataFrame({"x": x, "y": pd.Categorical(list("pqqp")), "w": np.array(counts, float)})
    for data in (dataset(frame, "counts"), expanded(frame)):
        assert [topic for topic in topics_of(data) if topic in ("giveaway", "rare")] == topics


@pytest.mark.parametrize("target", [lambda x: pd.Categorical(np.where(x > 0, "p", "q")), np.exp])
def test_light_rows_do_not_hide_a_giveaway_in_a_large_table(target):
    x, noise = np.random.default_rng(0).normal(size=(2, 9_000))
    is_heavy = np.arange(len(x)) % 3 == 0
    frame = pd.DataFrame({"x": np.where(is_heavy, x, noise), "y": target(x)})
    assert "giveaway" not in topics_of(dataset(frame))
    assert "giveaway" in topics_of(dataset(frame.assign(w=np.where(is_heavy, 1e7, 1)), "counts"))
