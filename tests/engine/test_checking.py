import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

import workbench as wb
from tests.support import mixed_table
from workbench.data.records import pack, unpack
from workbench.engine.checking import check


def loaded(frame):
    return wb.load(frame, target="y")


def topics(frame):
    return [finding.topic for finding in check(loaded(frame))]


def fixed(data, fix):
    for name, role in fix.roles.items():
        data = data.with_role(name, role)
    return wb.prepare(data, [wb.step(fix.step, **fix.params)]) if fix.step else data


def only_finding(data, topic):
    """It survives the way to the window, and each of its fixes removes it."""
    (finding,) = unpack(pack(check(data)))
    assert finding.topic == topic and finding.fixes
    for fix in finding.fixes:
        assert topic not in [own.topic for own in check(fixed(data, fix))]
    return finding


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_strong_predictors_are_no_alarm(load):
    x, y = load(return_X_y=True)
    assert topics(pd.DataFrame(x).add_prefix("x").assign(y=y)) == []


def test_noise_is_no_alarm_however_wide_or_rare():
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.integers(0, 2, (12, 200))).add_prefix("x")
    assert "giveaway" not in topics(wide.assign(y=list("pq") * 6))
    frame = mixed_table(1_000)
    assert topics(frame.assign(y=np.where(frame.a == frame.a.max(), "p", "q"))) == ["rare"]


LEAKS = {
    "copies the target": lambda y, noise: y.map({"p": "one", "q": "two", "r": "three"}),
    "when it is cut into ranges": lambda y, noise: y.map({"p": 5, "q": 3, "r": 4}) + noise,
    "each go with one class": lambda y, noise: y + (noise * 4).astype(int).astype(str),
    "is missing just when the target is “q”": lambda y, noise: noise.where(y != "q"),
    "is filled in just when the target is “r”": lambda y, noise: noise.where(y == "r"),
}


@pytest.mark.parametrize("rows", [150, 12_000])
@pytest.mark.parametrize("how", LEAKS)
def test_a_column_that_gives_the_classes_away(how, rows):
    frame = mixed_table(rows).assign(fine=np.random.default_rng(2).random(rows))
    frame["leak"] = LEAKS[how](frame.y, pd.Series(np.random.default_rng(1).random(rows)))
    frame.loc[499::500, "y"] = "p"  # a few exceptions
    finding = only_finding(loaded(frame), "giveaway")
    assert how in finding.title and finding.columns == ["leak"]


def test_stray_labels_do_not_hide_a_copy():
    frame = mixed_table().assign(echo=lambda own: own.y)
    frame.loc[:7, "y"] = "unknown"
    assert topics(frame) == ["giveaway", "rare"]


def test_a_threshold_is_named_even_for_a_class_that_a_sample_would_miss():
    frame = mixed_table(30_000).assign(days=np.random.default_rng(0).permutation(30_000) / 2)
    frame["y"] = np.where(frame.days < 10, "late", "fine")
    assert check(loaded(frame))[0].title == "“days” gives the target away when it is cut at 9.75"


@pytest.mark.parametrize("rows", [200, 9_000])
@pytest.mark.parametrize(
    ("how", "leak"),
    [
        ("copies the target", lambda y: 3 - 2 * y),
        ("on another scale", np.exp),
        ("names ranges", lambda y: pd.qcut(y, 3, ["low", "mid", "high"])),
    ],
)
def test_a_column_that_gives_a_number_away(how, leak, rows):
    frame = mixed_table(rows, classes=0)
    assert how in only_finding(loaded(frame.assign(leak=leak(frame.y))), "giveaway").title


def test_an_identifier_counts_only_as_an_input():
    data = loaded(mixed_table().assign(code=[f"K{row}" for row in range(300)]))
    assert check(data) == []
    assert only_finding(data.with_role("code", "input"), "identifier").columns == ["code"]


def test_constant_and_mostly_empty_columns():
    frame = mixed_table()
    constant = loaded(frame.assign(unit="kg", year=2020, tick=["x", None] * 150))
    assert only_finding(constant, "constant").columns == ["unit", "year"]
    empty = only_finding(loaded(frame.assign(note=frame.a[:30])), "empty")
    assert "90.0% of “note”" in empty.detail


@pytest.mark.parametrize("copied", [1, 40, 300])
def test_rows_that_were_entered_twice(copied):
    frame = mixed_table().assign(fine=np.random.default_rng(1).random(300))
    frame.loc[::7, "b"] = np.nan
    finding = only_finding(loaded(pd.concat([frame, frame[:copied]])), "duplicates")
    assert finding.title.startswith(f"{copied} row") and "Row 301 equals row 1 " in finding.detail


@pytest.mark.parametrize("rows", [50, 500, 20_000])
def test_rows_that_recur_by_nature_are_no_duplicates(rows):
    frame = mixed_table(rows)
    assert topics(frame) == topics(frame.drop(columns="a")) == []


def test_labels_that_differ_in_case_or_spaces():
    frame = mixed_table()
    frame.loc[:20, "colour"] = "Red"
    finding = only_finding(loaded(frame), "spelling")
    assert "“Red”, “red”" in finding.detail and finding.columns == ["colour"]


def test_rare_classes_whatever_they_are_called():
    frame = mixed_table().rename(columns={"y": "the [class]"})
    frame.loc[:11, "the [class]"] = ['say "a"', "O'Neil\\", "年齡"] * 4
    data = wb.load(frame, target="the [class]")
    finding = only_finding(data, "rare")
    assert [len(fixed(data, fix)) for fix in finding.fixes] == [300, 288]


def test_an_outnumbered_class():
    frame = mixed_table(1_000).assign(y=["no"] * 970 + ["yes"] * 30)
    (finding,) = check(loaded(frame))
    assert finding.title == "Only 3.0% of “y” is “yes”" and finding.fixes[0].step == "balance"


def test_the_most_serious_comes_first():
    frame = mixed_table().assign(unit="kg", echo=lambda own: own.y)
    assert topics(pd.concat([frame, frame])) == ["giveaway", "duplicates", "constant"]


@pytest.mark.parametrize("y", [["p"], [None, None], [1.5, np.inf] * 10, ["p"] * 20])
def test_degenerate_tables_are_checked(y):
    frame = pd.DataFrame({"x": np.nan, "z": np.inf, "y": y})
    assert "empty" in topics(frame)


def test_a_column_that_is_constant_but_for_rounding():
    frame = mixed_table().assign(total=[0.1 + 0.2, 0.3] * 150, left=[0.1 + 0.2 - 0.3, 0, 0] * 100)
    assert only_finding(loaded(frame), "constant").columns == ["total", "left"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1e200, 1e-200])
def test_extreme_magnitudes(unit):
    frame = mixed_table(classes=0)
    assert only_finding(loaded(frame.assign(a=frame.a * unit)), "magnitude").columns == ["a"]
    assert topics(frame.assign(y=frame.y * unit)) == ["magnitude"]


def test_very_many_categories():
    towns = np.random.default_rng(0).geometric(0.04, 2_000)
    frame = mixed_table(2_000).assign(town=pd.Categorical([f"t{town}" for town in towns]))
    finding = only_finding(loaded(frame), "categories")
    assert finding.columns == ["town"] and len(finding.fixes) == 2


@pytest.mark.parametrize("name", ["a", "b", "y"])
@pytest.mark.parametrize("wild", [[9999], [-999] * 30, [-5_000.5, 712]])
def test_wild_values_become_missing(name, wild):
    frame = mixed_table(classes=0)
    frame.loc[: len(wild) - 1, name] = wild
    finding = only_finding(loaded(frame), "outlier")
    cells = fixed(loaded(frame), finding.fixes[0]).frame[name]
    assert np.flatnonzero(cells.isna()).tolist() == list(range(len(wild)))


def test_skewed_columns_and_rows_without_weight_are_not_wild():
    skewed = pd.DataFrame(np.random.default_rng(0).lognormal(0, 2, (300, 40))).add_prefix("x")
    frame = mixed_table().join(skewed).assign(w=[0] + [1.5] * 299)
    frame.loc[0, "a"] = 9999
    assert check(loaded(frame).with_role("w", "weight")) == []


@pytest.mark.parametrize(
    "copy",
    [
        lambda frame: frame.a,
        lambda frame: (32 - 1.8 * frame.a).round(3),
        lambda frame: frame.colour.str[::-1],
        lambda frame: frame.colour.map({"red": 4, "green": 1, "blue": 7, "grey": 2}),
    ],
)
def test_copies_among_inputs(copy):
    frame = mixed_table(missing=0.05).assign(echo=copy)
    assert only_finding(loaded(frame), "copy").columns == ["echo"]


def test_a_shared_wild_row_makes_no_copy():
    frame = mixed_table()
    frame.loc[0, ["a", "b"]] = 999_999
    assert topics(frame) == ["outlier", "outlier"]


@pytest.mark.parametrize("rows", [300, 9_000])
def test_an_input_that_nearly_decides_the_target(rows):
    frame = mixed_table(rows).assign(echo=lambda own: own.y)
    frame.loc[::16, "echo"] = "p"
    assert only_finding(loaded(frame), "decisive").columns == ["echo"]
    frame = mixed_table(rows, classes=0)
    frame["echo"] = frame.y + np.random.default_rng(5).normal(0, 0.1, rows)
    assert only_finding(loaded(frame), "decisive").columns == ["echo"]
