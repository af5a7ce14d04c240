import numpy as np
import pandas as pd
import pytest
from scipy import stats

import workbench as wb
from workbench.api.views import Region, TextView
from workbench.data.dataset import Dataset
from workbench.data.records import pack
from workbench.engine.exploring.asking import Form, Lead, Wish
from workbench.engine.exploring.binning import binned
from workbench.engine.exploring.coefficients import Correlations
from workbench.engine.exploring.cross_table import independence
from workbench.engine.exploring.profiles import profile_of
from workbench.engine.exploring.table import Explored
from workbench.engine.exploring.tasks import VIEWS, select
from workbench.engine.sharing.shared_data import SharedData

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def frame():
    rng, n = np.random.default_rng(0), 900
    y = rng.choice(["a", "b", "c"], n, p=[0.6, 0.3, 0.1])
    frame = pd.DataFrame(
        {
            "noise": rng.normal(size=n).round(1),
            "strong": rng.normal(size=n) + 3 * (y == "b"),
            "visits": rng.poisson(2 + (y == "a")).astype(float),
            "shop": pd.Categorical(rng.choice(["x", "y", "z", None], n)),
            "day": pd.Timestamp("2020-01-15") + pd.to_timedelta(rng.integers(0, 800, n), unit="D"),
            "y": pd.Categorical(y),
        }
    )
    frame.loc[::7, "strong"] = frame.loc[::11, "visits"] = np.nan
    return frame


def explored(frame, target=None):
    roles = {name: "target" if name == target else "input" for name in frame}
    return Explored(Dataset(frame, roles))


def ask(frame, title, target="y", **picks):
    return VIEWS[title](Form(explored(frame, target), Wish(picks=picks)))


def chosen(answer):
    return {pick.name: pick.labels[pick.value] for pick in answer.view.controls}


def cells(answer):
    return {column.name: list(column.values) for column in answer.view.columns}


@pytest.mark.parametrize("name", ["noise", "strong", "visits"])
def test_profiles_agree_with_pandas(frame, name):
    profile, known = profile_of(explored(frame), name), frame[name].dropna()
    assert [profile.count, *profile.figures.values()] == pytest.approx(known.describe().tolist())
    assert profile.distinct == known.nunique()
    assert profile.commonest[0][1] == known.value_counts(normalize=True).max()


def test_profiles_tell_missing_from_infinite_and_give_a_constant_no_spread():
    table = pd.DataFrame({"x": [1, 3, np.inf, np.nan], "same": 0.1, "vast": [1e308, -1e308] * 2})
    shown = pd.DataFrame(cells(ask(table, "Profiles", None))).set_index("Column")
    assert shown.loc["x", ["Count", "Missing", "Infinite", "Mean"]].tolist() == [2, 1, 1, "2"]
    assert shown.loc["same", "SD"] == "0" and shown.loc["vast", "SD"] == "1.155e+308"


def test_the_first_look_is_at_what_says_most_about_the_target(frame):
    assert cells(ask(frame, "Profiles"))["Column"][:3] == ["y", "strong", "visits"]
    assert chosen(ask(frame, "Scatter")) == {"X": "strong", "Y": "visits", "Colour": "y"}
    assert chosen(ask(frame, "Histogram", Column="gone"))["Column"] == "strong"
    assert chosen(ask(frame, "Scatter", "strong"))["Y"] == "strong"


@pytest.mark.parametrize("name", ["noise", "strong", "visits"])
def test_histograms_count_as_numpy_does_and_a_bar_lists_its_rows(frame, name):
    answer = ask(frame, "Histogram", Column=name)
    (mark,) = answer.view.marks
    for group, label in enumerate(mark.group_names):
        expected = np.histogram(frame.loc[frame.y == label, name].dropna(), mark.edges)[0]
        np.testing.assert_array_equal(mark.heights[:, group], expected)
    assert mark.heights.sum() == frame[name].count()
    inside = frame[name].between(mark.edges[3], mark.edges[4], "left")
    assert answer.select(3).rows.tolist() == frame.index[inside].tolist()
    dragged = Region((mark.edges[1:3].mean(), mark.edges[3:5].mean()), (0, 1))
    assert len(answer.select(dragged).rows) == mark.heights[1:4].sum()


def test_bars_of_labels_as_shares_with_the_missing_rows_counted(frame):
    view = ask(frame, "Histogram", Column="shop", Show="Shares").view
    expected = pd.crosstab(frame.shop, frame.y, normalize="index")
    np.testing.assert_allclose(view.marks[0].heights, expected)
    assert f"missing values: {frame.shop.isna().sum()} rows" in view.caption


def test_dates_are_binned_by_the_calendar(frame):
    (mark,) = ask(frame, "Histogram", Column="day").view.marks
    assert mark.heights.sum(axis=1).tolist() == frame.resample("MS", on="day").size().tolist()


@pytest.mark.parametrize("seed", range(5))
def test_every_value_lies_in_its_bin_at_any_scale(seed):
    rng = np.random.default_rng(seed)
    for _ in range(100):
        values = rng.normal(size=rng.integers(1, 30)) * 10.0 ** rng.integers(-12, 12)
        values = (values + rng.choice([0, 1, -1e6, 1e15])).round(rng.choice([0, 1, 20]))
        bars, edges = binned(
            values, bool(np.abs(values).max() < 5e5 and rng.integers(2)), 1, len(values)
        )
        assert len(edges) < 40 and np.all((edges[bars] <= values) & (values <= edges[bars + 1]))


def test_a_far_value_is_reported_and_can_be_shown():
    table = pd.DataFrame({"x": [*range(99), 1e12]})
    usual, whole = (ask(table, "Histogram", None, Range=own).view for own in ("Usual", "Whole"))
    assert usual.marks[0].edges[-1] < 200 and "not drawn: 1 row" in usual.caption
    assert whole.marks[0].heights.sum() == 100


def test_a_class_keeps_its_colour_when_another_has_no_rows(frame):
    rest = frame[frame.y != "a"].reset_index(drop=True)
    for title in ("Histogram", "Scatter matrix", "Box plots"):
        assert ask(rest, title).view.marks[0].colours.tolist() == [1, 2]
    assert ask(rest, "Scatter").view.marks[0].group_names == ["", "b", "c"]


def test_boxes_agree_with_matplotlib(frame):
    from matplotlib.cbook import boxplot_stats

    answer = ask(frame, "Box plots", Column="strong", By="y")
    (mark,) = answer.view.marks
    for box, (_, values) in enumerate(frame.strong.dropna().groupby(frame.y)):
        (own,) = boxplot_stats(values.to_numpy())
        expected = [own[key] for key in ("whislo", "q1", "med", "q3", "whishi")]
        assert mark.figures[box] == pytest.approx(expected)
        assert set(mark.outliers[mark.outliers[:, 1] == box, 0]) == set(own["fliers"])
        assert answer.select(box).rows.tolist() == values.index.tolist()


def test_a_drag_on_a_merged_scatter_finds_every_row_by_its_true_values(frame):
    large = pd.concat([frame] * 12, ignore_index=True)
    answer = ask(large, "Scatter", X="strong", Y="visits")
    assert answer.view.marks[0].counts.sum() == len(large.dropna(subset=["strong", "visits"]))
    inside = large.strong.between(0, 1) & large.visits.between(2, 3)
    assert answer.select(Region((0, 1), (1.5, 2.9))).rows.tolist() == large.index[inside].tolist()


@pytest.mark.parametrize("copies", [1, 3])
def test_each_panel_of_the_matrix_holds_the_rows_that_have_both_values(frame, copies):
    large = pd.concat([frame] * copies, ignore_index=True)
    answer = ask(large, "Scatter matrix")
    (mark,) = answer.view.marks
    both = large.dropna(subset=mark.names[:2])
    assert mark.counts[(mark.pairs == [0, 1]).all(axis=1)].sum() == len(both)
    assert [bars.sum() for bars in mark.bars] == large[mark.names].count().tolist()
    assert answer.select(1).picks == {"X": "visits", "Y": "strong"}


@pytest.mark.parametrize("values", [(2, 2), (3, 5), (40, 30)])
def test_independence_agrees_with_scipy(values):
    rng = np.random.default_rng(1)
    down, across = (rng.integers(0, count, 300) * 2 for count in values)
    table, test = pd.crosstab(down, across).to_numpy(), independence(down, across, None)
    expected = stats.chi2_contingency(table, correction=False)
    assert (test.chi_square, test.p, test.freedom) == pytest.approx(expected[:3])
    assert test.cramers_v == pytest.approx(stats.contingency.association(table))
    assert test.is_reliable == ((expected.expected_freq < 5).mean() <= 0.2)


def test_a_cross_table_with_totals_shares_and_rows(frame):
    answer = ask(frame, "Cross-table", Rows="shop")
    expected = pd.crosstab(frame.shop, frame.y, margins=True)
    assert cells(answer)["b"] == list(map(str, expected.b))
    assert cells(answer)["Total"] == list(map(str, expected.All))
    inside = (frame.shop == "x") & (frame.y == "b")
    assert answer.select((0, 2)).rows.tolist() == frame.index[inside].tolist()
    assert len(answer.select((3, 4)).rows) == frame.shop.count()
    shares = cells(ask(frame, "Cross-table", Rows="shop", Show="Shares of each row"))
    assert shares["b"] == [f"{share:.1%}" for share in expected.b / expected.All]


@pytest.mark.parametrize("method", ["Pearson", "Spearman"])
def test_correlations_agree_with_pandas_over_the_rows_that_have_both(frame, method):
    (mark,) = ask(frame.drop(columns="day"), "Correlations", Method=method).view.marks
    expected = frame[mark.row_names].corr(method.lower())
    np.testing.assert_allclose(mark.values, expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_spearman_with_ties_and_gaps_agrees_with_pandas(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(0, rng.integers(2, 30), (rng.integers(2, 40), 2)) * 1.0)
    table = table.mask(rng.random(table.shape) < 0.3)
    found = Correlations([table[0].to_numpy(), table[1].to_numpy()], by_rank=True)
    found.settle([(0, 1)])
    np.testing.assert_allclose(found.values[0, 1], table.corr("spearman")[0][1], atol=1e-12)


def test_a_vast_value_in_a_row_that_a_pair_lacks_does_not_spoil_it():
    x, y = np.array([1e15, 1, 2, 3, 5.5]), np.array([np.nan, 2, 1, 4, 9])
    found = Correlations([x, y], by_rank=False)
    found.settle([(0, 1)])
    assert found.values[0, 1] == pytest.approx(stats.pearsonr(x[1:], y[1:])[0])


def test_many_columns_are_listed_by_their_strongest_pairs():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 60))).add_prefix("c")
    table["c41"] -= 3 * table.c7
    table.loc[::5, "c7"] = np.nan
    answer = ask(table, "Correlations", None, Method="Spearman")
    expected = [table.c7.corr(table.c41, "spearman"), 160]
    assert [cells(answer)[name][0] for name in ("Correlation", "Rows")] == pytest.approx(expected)
    assert answer.select((0, 0)).picks == {"X": "c41", "Y": "c7"}
    (mark,) = ask(table, "Correlations", None, Show="Heat map").view.marks
    assert mark.row_names[:2] == ["c7", "c41"] and mark.values.shape == (20, 20)


def test_a_selection_names_rows_of_the_whole_table(frame, tmp_path):
    data = SharedData.of(wb.load(frame, "y"), tmp_path)
    filtered = data.open().take(np.arange(500, 900))
    data.open = lambda: filtered
    found = select(None, data, "Histogram", Wish(picks={"Column": "y"}), 2)
    assert found.rows.tolist() == [row for row in range(500, 900) if frame.y[row] == "c"]


def test_a_basket_file_is_counted_by_item(tmp_path):
    (tmp_path / "shop.csv").write_text("milk,tea\nmilk\ntea,jam,milk\njam,tea\nmilk\n")
    answer = VIEWS["Histogram"](
        Form(Explored(wb.load(tmp_path / "shop.csv", baskets=True)), Wish())
    )
    (mark,) = answer.view.marks
    assert (mark.names, mark.heights[:, 0].tolist()) == (["milk", "tea", "jam"], [4, 3, 2])
    assert answer.select(1).rows.tolist() == [0, 2, 3]


def awkward(n_rows):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "$5_a$": np.where(rng.random(n_rows) < 0.1, np.inf, rng.normal(size=n_rows)),
            "far": np.append(rng.normal(size=n_rows - 1), 1e300),
            "same": 0.1,
            "empty": np.nan,
            "no labels": pd.Categorical([None] * n_rows, pd.Index([], dtype="str")),
            "<b>x</b>": pd.Categorical(rng.integers(0, 5_000, n_rows).astype(str)),
            "年齡": pd.Categorical(rng.integers(0, 50, n_rows).astype(str)),
            "text": pd.array([f"note {row}" if row % 9 else None for row in range(n_rows)], "str"),
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(n_rows), unit="s"),
        }
    )


@pytest.mark.parametrize(("n_rows", "target"), [(1, None), (2, "年齡"), (1_200, "far")])
@pytest.mark.parametrize("title", VIEWS)
def test_every_choice_on_awkward_data_gives_a_view_or_says_why_not(title, n_rows, target):
    table = explored(awkward(n_rows), target)
    try:
        controls = VIEWS[title](Form(table, Wish())).view.controls
    except wb.WorkbenchError as error:
        assert n_rows == 1 and "need two" in str(error)
        return
    for picks in [{}, *({own.name: label} for own in controls for label in own.labels)]:
        answer = VIEWS[title](Form(table, Wish(picks=picks)))
        assert pack(answer.view).text
        if not isinstance(answer.view, TextView):
            marks = getattr(answer.view, "marks", None)
            found = answer.select(int(marks[0].items.flat[0]) if marks else (0, 0))
            assert answer.view.caption and (isinstance(found, Lead) or found.description)
