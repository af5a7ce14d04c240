import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import workbench as wb
from tests.benchmarks.tables import noisy_numbers
from tests.support import mixed_table, table_of, view_of
from workbench import api
from workbench.api import trees
from workbench.data.records import pack, unpack
from workbench.engine.library import start
from workbench_plugins.trees.forest import ForestParams, drawing, learner


def loaded(frame):
    return wb.load(frame, target="y")


def examples(frame):
    return start("forest", loaded(frame)).problem.given


def grown(data, threads=1, **params):
    return learner.fit(data, ForestParams(**params), api.Context(np.random.default_rng(0), threads))


@pytest.mark.parametrize("classes", [3, 0])
def test_it_predicts_the_mean_of_the_trees_that_it_shows(classes, monkeypatch):
    monkeypatch.setattr(learner, "_ROWS_IN_BATCH", 1_000)
    data = examples(mixed_table(300, missing=0.15, classes=classes))
    new = examples(mixed_table(300, seed=1, missing=0.3, classes=classes))
    model = unpack(pack(grown(data, trees=7)))
    shown = [model.grove.tree(k, model.inputs, model.target) for k in range(7)]
    expected = np.mean([trees.predict(tree, new) for tree in shown], axis=0)
    np.testing.assert_allclose(model.predict(new), expected)
    assert [tree.weight[0] for tree in shown] == [300] * 7


@pytest.mark.parametrize("classes", [3, 0])
def test_one_tree_and_its_out_of_bag_score_follow_from_its_sample(classes, monkeypatch):
    data = examples(mixed_table(300, missing=0.15, classes=classes))
    draws = np.random.default_rng(0).poisson(1, 300).astype(float)
    monkeypatch.setattr(learner, "bootstrap", lambda *_: (draws[None], draws[None] == 0))
    model = grown(data, trees=1)
    tree = model.grove.tree(0, model.inputs, model.target)
    for node in range(len(tree)):
        rows, _ = trees.rows_at(tree, data, node)
        expected = api.rules.totals_of(data.y[rows], draws[rows], data.target)
        np.testing.assert_allclose(tree.totals[node], expected, atol=1e-9)
    predicted, actual = model.predict(data)[draws == 0], data.y[draws == 0]
    if classes:
        assert model.summary()["oob_accuracy"] == pytest.approx(
            np.mean(predicted.argmax(axis=1) == actual)
        )
    else:
        rmse = np.sqrt(np.mean((predicted - actual) ** 2))
        assert model.summary()["oob_rmse"] == pytest.approx(rmse)


def test_threads_do_not_change_the_result(monkeypatch):
    monkeypatch.setattr(learner, "_ROWS_IN_BATCH", 10_000)
    data = examples(mixed_table(5000, missing=0.1))
    one, three = (pack(grown(data, threads, trees=6)) for threads in (1, 3))
    for first, second in zip(one.arrays, three.arrays, strict=True):
        np.testing.assert_array_equal(first, second)


def test_out_of_bag_scores_are_like_scikit_learns():
    frame = noisy_numbers(1200, columns=9)
    theirs = RandomForestClassifier(50, oob_score=True, random_state=0)
    theirs.fit(frame.drop(columns="y"), frame.y)
    ours = wb.fit("forest", loaded(frame), trees=50).summary
    assert ours["oob_accuracy"] == pytest.approx(theirs.oob_score_, abs=0.03)

    frame = noisy_numbers(800, columns=9, classes=0)
    theirs = RandomForestRegressor(50, max_features=3, oob_score=True, random_state=0)
    theirs.fit(frame.drop(columns="y"), frame.y)
    rmse = np.sqrt(np.mean((theirs.oob_prediction_ - frame.y) ** 2))
    ours = wb.fit("forest", loaded(frame), trees=50).summary
    assert ours["oob_rmse"] == pytest.approx(rmse, rel=0.04)


def test_shuffling_does_not_favour_a_useless_input_with_many_values():
    rng = np.random.default_rng(0)
    flag = rng.choice(["on", "off"], 1000)
    frame = pd.DataFrame({"noise": rng.normal(size=1000), "flag": flag})
    frame["town"] = pd.Categorical(rng.integers(0, 60, 1000))
    frame["y"] = np.where((flag == "on") ^ (rng.random(1000) < 0.25), "p", "q")
    shown = table_of(view_of("forest", loaded(frame), "Inputs", encode_categories=False))
    assert shown.index[0] == "flag"
    assert shown["Accuracy lost"].flag > 0.1
    assert shown["Accuracy lost"][["noise", "town"]].abs().max() < 0.02
    assert shown.Impurity.noise > shown.Impurity.flag


def test_shuffling_the_only_telling_input_costs_half_the_accuracy():
    x = np.arange(1000.0)
    model = grown(
        examples(pd.DataFrame({"x": x % 500 + 0.5, "y": np.where(x % 500 < 250, "p", "q")}))
    )
    assert model.importance[0] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("values", [[1.5, 2.5], ["a", "b"]])
def test_it_learns_from_being_missing(values):
    frame = pd.DataFrame({"x": [*values, None] * 30, "y": ["known", "known", "gap"] * 30})
    assert wb.fit("forest", loaded(frame)).predict(frame).tolist() == frame.y.tolist()


def test_a_number_beyond_the_known_ones_is_not_taken_for_missing():
    frame = pd.DataFrame({"x": [1.5, 2.5, None] * 30, "y": ["known", "known", "gap"] * 30})
    predicted = wb.fit("forest", loaded(frame)).predict(pd.DataFrame({"x": [-9.0, 9.0]}))
    assert predicted.tolist() == ["known", "known"]


def test_an_unseen_value_follows_the_larger_branch():
    frame = pd.DataFrame({"x": ["a"] * 20 + ["b"] * 80, "y": ["p"] * 20 + ["q"] * 80})
    assert wb.fit("forest", loaded(frame)).predict(pd.DataFrame({"x": ["z"]}))[0] == "q"


def test_rows_are_drawn_by_weight():
    frame = pd.DataFrame({"x": [0.5, 0.5, 1.5, 1.5] * 50, "y": ["p", "q"] * 100})
    data = wb.load(frame.assign(w=[0.009, 0.001] * 100), target="y", roles={"w": "weight"})
    assert wb.fit("forest", data).predict_proba(frame).p.mean() == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("y", [["p", "q"], [0.5, 2.25]])
@pytest.mark.parametrize("params", [{}, {"trees": 1, "sample_share": 0.01, "inputs_per_split": 9}])
def test_two_rows_with_constant_and_empty_columns(y, params):
    frame = pd.DataFrame({"a": [1.5, 2.5], "same": 1.5, "empty": np.nan, "y": y})
    assert wb.fit("forest", loaded(frame), **params).predict(frame).notna().all()
    for title in ("Importance", "Inputs", "Out of bag", "Trees"):
        assert isinstance(view_of("forest", loaded(frame), title, **params), api.View)


def test_the_slider_picks_a_tree():
    data = loaded(mixed_table())
    first, last = (
        view_of("forest", data, "Trees", api.Request(options={"tree": k}), trees=5, max_depth=3)
        for k in (1, 99)
    )
    assert (first.controls[0].value, last.controls[0].value) == (1, 5)
    assert first.tree.totals[0].tolist() != last.tree.totals[0].tolist()
    assert last.tree.summary()["depth"] == 3


def test_a_column_of_many_values_is_used_only_as_far_as_it_helps():
    def accuracy(frame):
        return wb.fit("forest", loaded(frame), trees=40).summary["oob_accuracy"]

    frame, town = noisy_numbers(1500, columns=8), np.random.default_rng(0).integers(0, 300, 1500)
    with_town = frame.assign(town=pd.Categorical(town))
    assert accuracy(with_town) > accuracy(frame) - 0.025
    assert accuracy(with_town.assign(y=np.where(town % 2, "p", "q"))) > 0.95


@pytest.mark.parametrize("rows", [5, 40, 6000])
def test_a_nodes_rows_are_sorted_however_their_ranks_are_spread(rows):
    rng = np.random.default_rng(0)
    even, bunched = rng.integers(1, 2**31, rows), np.append(rng.integers(1, 999, rows - 1), 2**31)
    ranks = np.array([even, np.ones(rows), bunched, np.arange(rows) % 3], np.uint32)
    none = np.zeros(4, np.int64)
    inputs = drawing.Inputs(ranks, none - 1, np.arange(4), none, 1, 1)
    data = examples(pd.DataFrame({"x": np.arange(rows) / 7, "y": rng.normal(size=rows)}))
    level = trees.level_at(grown(data, trees=1).grove.tree(0, data.inputs, data.target), data, 0)
    draws = drawing.draw(inputs, level, np.zeros((4, rows), np.uint64), np.zeros((4, rows)), rng)
    assert sorted(draws.column[0]) == [drawing.UNUSED, 0, 2, 3]
    for column, keys in zip(draws.column[0, :3], draws.keys, strict=False):
        np.testing.assert_array_equal(keys % 2**32, np.argsort(ranks[column], kind="stable"))


@pytest.mark.parametrize("n_values", [61, 62, 63, 64, 200])
def test_a_long_category_is_routed_as_in_the_trees_that_it_shows(n_values):
    rng = np.random.default_rng(0)
    codes, names = rng.integers(-1, n_values, 900), [f"v{k:03}" for k in range(n_values)]
    frame = pd.DataFrame({"x": pd.Categorical.from_codes(codes, names), "z": rng.normal(size=900)})
    data = examples(frame.assign(y=codes % 5 + rng.normal(size=900)))
    model = grown(data.take(np.arange(400)), trees=2)
    shown = [trees.predict(model.grove.tree(k, data.inputs, data.target), data) for k in range(2)]
    np.testing.assert_allclose(model.predict(data), np.mean(shown, axis=0))
