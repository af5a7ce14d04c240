import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import workbench as wb
from tests.support import mixed_table, view_of
from workbench.api import Request
from workbench_plugins.trees.cart.cost_complexity import Sequence

TREES = ["c45", "cart", "id3"]


def numbers(classes, rows=400):
    rng = np.random.default_rng(1)
    x = pd.DataFrame(rng.integers(0, 4_000, (rows, 3)) / 8, columns=list("abc"))
    y = x.a + 0.5 * x.b + rng.normal(scale=80, size=rows)
    return x, pd.qcut(y, classes, list("pqr")).astype(str) if classes else y


def test_cart_classifies_like_scikit_learn():
    x, y = numbers(3)
    ours = wb.fit("cart", x.assign(y=y), prune="none", min_leaf=25, calibrate=False)
    # scikit-learn breaks ties between columns at random.
    theirs = (DecisionTreeClassifier(min_samples_leaf=25, random_state=n) for n in range(10))
    assert any(
        np.allclose(ours.predict_proba(x), tree.fit(x, y).predict_proba(x)) for tree in theirs
    )


def test_cart_regression_and_its_alphas_match_scikit_learn():
    x, y = numbers(0)
    ours = wb.fit("cart", x.assign(y=y), prune="none", min_leaf=8)
    theirs = DecisionTreeRegressor(min_samples_leaf=8, random_state=0).fit(x, y)
    assert ours.predict(x).to_numpy() == pytest.approx(theirs.predict(x))
    path = theirs.cost_complexity_pruning_path(x, y)
    assert Sequence.of(ours.model.tree).alphas / len(x) == pytest.approx(path.ccp_alphas)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1e9)])
def test_regression_does_not_depend_on_the_targets_units(scale, offset):
    x, y = numbers(0)
    plain, moved = (wb.fit("cart", x.assign(y=own), min_leaf=5) for own in (y, y * scale + offset))
    assert (moved.predict(x).to_numpy() - offset) / scale == pytest.approx(
        plain.predict(x), abs=1e-4
    )


def test_c45_splits_tiny_numbers():
    x, y = numbers(3)
    assert wb.fit("c45", (x * 1e-12).assign(y=y)).summary == wb.fit("c45", x.assign(y=y)).summary


@pytest.mark.parametrize("prune", ["cv", "test-set"])
def test_cart_picks_the_least_error_or_a_smaller_tree_within_one_se(prune):
    least, small = (
        wb.fit("cart", mixed_table(800), prune=prune, one_se=one_se) for one_se in (False, True)
    )
    curve, chosen = least.model.curve, small.model.curve.chosen
    assert curve.held_out_error[curve.chosen] == pytest.approx(curve.held_out_error.min())
    limit = curve.held_out_error.min() + curve.standard_error[curve.held_out_error.argmin()]
    assert chosen == np.flatnonzero(curve.held_out_error <= limit).max()
    assert small.summary["leaves"] == curve.leaves[chosen] <= least.summary["leaves"]


@pytest.mark.parametrize("twin", [lambda x: -x, lambda x: np.where(x > 0.3, "up", "down")])
def test_a_surrogate_stands_in_for_a_missing_value(twin):
    x = np.random.default_rng(0).normal(size=200)
    frame = pd.DataFrame({"x": x, "twin": twin(x), "y": np.where(x > 0.3, "high", "low")})
    blind = frame.assign(x=np.nan)
    assert wb.fit("cart", frame).predict(blind).tolist() == frame.y.tolist()
    assert set(wb.fit("cart", frame, surrogates=0).predict(blind)) == {"low"}


def test_many_values_and_many_classes_split_without_enumerating():
    town = np.arange(2_000) % 40
    frame = pd.DataFrame({"town": [f"t{n}" for n in town], "y": [f"c{n % 5}" for n in town]})
    assert wb.fit("cart", frame).summary["leaves"] == 5


def test_values_absent_from_a_node_share_one_branch_when_there_are_hundreds():
    number = np.arange(3_000)
    frame = pd.DataFrame({"code": [f"v{n % 300}" for n in number], "y": number % 3 == 0})
    data = wb.load(frame.astype("category").iloc[number % 300 < 200], "y", roles={"code": "input"})
    model = wb.fit("id3", data)
    assert model.summary["leaves"] == 201
    assert not model.predict(frame[number % 300 >= 200]).any()


def test_missing_values_are_not_spread_over_hundreds_of_branches():
    number = np.arange(3_000)
    codes = pd.Categorical([f"v{n % 300}" if n < 2_400 else None for n in number])
    frame = pd.DataFrame({"code": codes, "y": number % 3 == 0})
    data = wb.load(frame, "y", roles={"code": "input"})
    tree = wb.fit("c45", data, encode_categories=False).model.tree
    assert (tree.premise(len(tree) - 1), tree.weight[-1]) == ("code is missing", 600)


def test_c45_blends_the_branches_for_a_missing_or_unseen_value():
    frame = pd.DataFrame({"x": ["a"] * 6 + ["b"] * 4, "y": ["p"] * 6 + ["q"] * 4})
    shares = wb.fit("c45", frame).predict_proba(pd.DataFrame({"x": [None, "new", "b"]}))
    assert shares.to_numpy() == pytest.approx(np.array([[0.6, 0.4], [0.6, 0.4], [0, 1]]))


@pytest.mark.parametrize(("technique", "params"), [("c45", {}), ("cart", {"prune": "none"})])
def test_a_weight_counts_as_that_many_rows(technique, params):
    frame = mixed_table(missing=0.1)
    weights = np.random.default_rng(0).integers(1, 4, len(frame))
    weighted = wb.fit(
        technique,
        wb.load(frame.assign(w=weights), "y", roles={"w": "weight"}, weights="counts"),
        **params,
    )
    repeated = wb.fit(technique, frame.loc[frame.index.repeat(weights)], **params)
    assert weighted.model.tree.totals == pytest.approx(repeated.model.tree.totals)


def test_windowing_learns_a_clean_concept_from_part_of_the_rows():
    frame = mixed_table(2_000)[["colour", "shape"]]
    frame["y"] = (frame.colour == "red") | (frame["shape"] == "flat")
    model = wb.fit("id3", frame, windowing=True, window_share=0.002)
    assert model.summary["rounds"] > 1 and model.summary["window"] < len(frame)
    assert model.predict(frame).tolist() == frame.y.tolist()


@pytest.mark.parametrize("technique", ["id3", "c45"])
def test_windowing_ends_on_contradictory_rows(technique):
    frame = pd.DataFrame({"x": ["a", "a", "b", "b"] * 10, "y": ["p", "q"] * 20})
    assert wb.fit(technique, frame, windowing=True).summary["window"] <= len(frame)


def test_id3_can_go_on_without_gain():
    xor = pd.DataFrame({"a": list("nnyy"), "b": list("nyny"), "y": list("pqqp")})
    assert wb.fit("id3", xor).summary["leaves"] == 1
    assert wb.fit("id3", xor, split_without_gain=True).predict(xor).tolist() == list("pqqp")


@pytest.mark.parametrize("technique", TREES)
def test_the_first_of_two_identical_inputs_wins(technique):
    frame = mixed_table()[["a", "a", "y"]].set_axis(["first", "second", "y"], axis=1)
    tree = wb.fit(technique, frame).model.tree
    assert {tree.split_column(node) for node in range(len(tree))} == {0, None}


@pytest.mark.parametrize("technique", TREES)
def test_constant_empty_and_infinite_inputs(technique):
    frame = mixed_table(60).assign(same=1.0, word="x", blank=np.nan)
    frame.loc[:4, "a"] = np.inf
    result = wb.evaluate(technique, wb.load(frame, "y"))
    assert result.confusion.to_numpy().sum() == 60
    assert "Treated 5 infinite values in a as missing." in result.notes


@pytest.mark.parametrize(("technique", "classes"), [*((name, 3) for name in TREES), ("cart", 0)])
def test_the_working_of_any_node_names_the_split_that_was_made(technique, classes):
    frame = mixed_table(60, missing=0.1, classes=classes)
    params = {"c45": {"prune": False}, "cart": {"prune": "none", "min_leaf": 4}}.get(technique, {})
    tree = wb.fit(technique, frame, **params).model.tree
    for node in range(min(len(tree), 15)):
        view = view_of(technique, frame, "Working", Request(node), **params)
        if not tree.is_leaf[node]:
            assert view.highlight == tree.split_column(node)
