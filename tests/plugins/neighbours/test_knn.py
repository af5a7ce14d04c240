import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import workbench as wb
from tests.benchmarks.tables import noisy_numbers
from tests.support import (
    LARGER_TABLES,
    RAW,
    mixed_table,
    needs_shared,
    reference_scores,
    table_of,
    view_of,
)
from workbench.api import Request
from workbench.data.records import pack, unpack


def fit(frame, **params):
    data = wb.load(frame, target="y")
    data = data.with_role("w", "weight") if "w" in frame else data
    return wb.fit("knn", data, **RAW, **params)


@pytest.mark.parametrize("columns", [2, 20])
@pytest.mark.parametrize(
    ("scaling", "scaler", "votes", "k"),
    [
        ("standard", StandardScaler(), "equal", 5),
        ("range", MinMaxScaler(), "distance", 40),
        ("none", None, "distance", 1),
    ],
)
def test_agrees_with_scikit_learn(columns, scaling, scaler, votes, k):
    for classes, peer in ((3, KNeighborsClassifier), (0, KNeighborsRegressor)):
        frame = noisy_numbers(2_500, classes=classes).iloc[:, [*range(columns), -1]]
        x, new = frame.drop(columns="y"), slice(2_150, None)
        peer = make_pipeline(scaler, peer(k, weights=votes.replace("equal", "uniform")))
        peer.fit(x[:2_200], frame.y[:2_200])
        model = fit(frame[:2_200], k=k, scaling=scaling, votes=votes)
        method = "predict_proba" if classes else "predict"
        found, expected = (getattr(own, method)(x[new]) for own in (model, peer))
        np.testing.assert_allclose(found, expected, atol=1e-4)


def by_definition(frame, row, k):
    squares = 0
    for name in frame.columns.drop(["y", "w"]):
        cells = frame[name]
        if cells.dtype == float:
            known = cells.notna()
            mean = np.average(cells[known], weights=frame.w[known])
            variance = np.average((cells[known] - mean) ** 2, weights=frame.w[known])
            squares += (cells.fillna(mean) - cells.fillna(mean)[row]) ** 2 / variance
            squares += cells.isna() * 1.0 + cells.isna()[row]
        else:
            squares += 2 * (cells.fillna("?") != cells.fillna("?")[row])
    edge = np.sort(squares)[k - 1]
    tied = np.isclose(squares, edge, rtol=1e-10, atol=0)
    inside = (squares < edge) & ~tied
    return np.average(frame.y, weights=frame.w * (inside + tied * (k - inside.sum()) / tied.sum()))


@pytest.mark.parametrize("inputs", [["a", "b", "colour", "shape"], ["b", "town"], ["colour"]])
def test_mixed_columns_with_gaps_weights_and_ties_in_any_order(inputs):
    rng, frame = np.random.default_rng(0), mixed_table(1_500, missing=0.1, classes=0)
    frame["town"] = [f"t{code}" for code in rng.integers(0, 90, len(frame))]
    frame = frame[[*inputs, "y"]].assign(w=rng.integers(1, 4, len(frame)))
    expected = [by_definition(frame, row, 7) for row in range(30)]
    for ordered in (frame, frame[::-1]):
        np.testing.assert_allclose(fit(ordered, k=7).predict(frame[:30]), expected)


def test_equidistant_rows_share_the_last_place():
    frame = pd.DataFrame({"x": [0.2, 0.4, 0.9], "y": ["a", "b", "a"]})
    assert fit(frame, k=1).predict_proba(pd.DataFrame({"x": [0.3]})).values.tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("unit", [1e-30, 1e-9, 1e25])
def test_differences_too_fine_for_single_precision(unit):
    x = np.append(1e9 + np.arange(600.0), -1e12) * unit
    frame = pd.DataFrame({"x": x, "y": np.arange(601) + 0.5})
    assert fit(frame, k=1, scaling="none").predict(frame).tolist() == frame.y.tolist()


def test_a_stored_model_predicts_the_same_and_takes_unseen_values():
    frame = mixed_table(missing=0.1)
    model, new = fit(frame), frame.assign(colour="mauve")
    assert model.predict_proba(new).equals(unpack(pack(model)).predict_proba(new))


def test_too_few_rows_and_nothing_that_varies():
    frame = pd.DataFrame({"x": [1.0, 2.0], "y": ["a", "b"]})
    model = fit(frame)
    assert model.predict_proba(frame).values.tolist() == [[0.5, 0.5]] * 2
    assert model.advice[0].params == {"k": 1}
    flat = pd.DataFrame({"x": [1.0, np.nan, 1.0, 1.0], "y": [*"aaab"]})
    assert fit(flat, k=1).predict_proba(flat).a.tolist() == [0.75] * 4


def test_the_view_numbers_rows_as_the_user_does():
    frame = pd.DataFrame({"x": [5.0, 0, 1, 3, -3, 9], "y": [None, *"aabab"]})
    data, params = wb.load(frame, target="y"), {"k": 3, "scaling": "none"}
    view = view_of("knn", data, "Why", Request(options={"row": 2}), **params)
    table = table_of(view.views[0])[1:]
    assert table.index.tolist() == [*"2345"] and table.x.tolist() == ["0", "1", "3", "-3"]
    assert table.Distance.tolist() == [0, 1, 3, 3]
    assert table.Vote.tolist() == pytest.approx([1 / 3, 1 / 3, 1 / 6, 1 / 6])
    assert "“a” (83.3%)" in view.sentence


@needs_shared
def test_reference_accuracy():
    assert reference_scores("knn", LARGER_TABLES, "accuracy").mean() >= 0.87


def test_many_categories_and_numbers_give_the_votes_of_measuring_every_row():
    rng = np.random.default_rng(0)
    numbers, codes = rng.normal(size=(1_500, 3)), rng.integers(0, [2, 3, 9, 12, 40], (1_500, 5))
    frame = pd.DataFrame(codes).add_prefix("c").map("v{}".format)
    frame[["a", "b", "c"]], frame["y"] = numbers, rng.normal(size=1_500)
    squares = np.square(numbers[1_300:, None] - numbers[:1_300]).sum(axis=2)
    squares += (codes[1_300:, None] != codes[:1_300]).sum(axis=2)
    expected = frame.y.to_numpy()[squares.argsort(axis=1)[:, :5]].mean(axis=1)
    model = wb.fit("knn", wb.load(frame[:1_300], target="y"), scaling="none", **RAW)
    np.testing.assert_allclose(model.predict(frame[1_300:]), expected)
