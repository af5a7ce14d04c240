"""Each built-in step against a textbook value or an independent implementation."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

import workbench as wb
from tests.support import mixed_table
from workbench.api import Examples, formulas
from workbench.data.examples import decode, encode
from workbench_resources import SAMPLES

IRIS = next(sample.path for sample in SAMPLES if "iris" in sample.path.name)


def after(frame, step_id, target=None, **params):
    return wb.prepare(wb.load(frame, target), [wb.step(step_id, **params)]).frame


GAPS = pd.DataFrame({"x": [1, 2, 9, None], "c": ["a", "b", "b", None], "y": list("pqpq")})


@pytest.mark.parametrize(
    ("params", "number", "label"),
    [
        ({}, 4, "b"),
        ({"numbers": "median", "labels": "missing"}, 2, "missing"),
        ({"numbers": "value", "value": -1}, -1, "b"),
    ],
)
def test_impute(params, number, label):
    assert after(GAPS, "impute", **params).iloc[3].tolist() == [number, label, "q"]


def test_a_weight_counts_as_that_many_rows():
    weighted = wb.load(GAPS.assign(w=[3, 1, 2, 1]), "y", roles={"w": "weight"}, weights="counts")
    for numbers, expected in (("mean", 23 / 6), ("median", 1.5)):
        filled = wb.prepare(weighted, [wb.step("impute", numbers=numbers)]).frame
        assert filled.x[3] == pytest.approx(expected) and filled.c[3] == "a"


@pytest.mark.parametrize(
    ("method", "peer"),
    [("standard", StandardScaler), ("range", MinMaxScaler), ("robust", RobustScaler)],
)
def test_scale_agrees_with_scikit_learn(method, peer):
    frame = mixed_table(101).assign(same=3.0)[["a", "b", "same", "y"]]
    scaled = after(frame, "scale", method=method).iloc[:, :3]
    np.testing.assert_allclose(scaled, peer().fit_transform(frame.iloc[:, :3]), atol=1e-12)


def test_bins_of_equal_width_and_frequency():
    frame = pd.DataFrame({"x": [0, 1, 2, 3, 4, 30], "y": list("ababab")})
    assert after(frame, "bin", method="width", bins=3).x.tolist() == [*["≤ 10"] * 5, "> 20"]
    by_count = after(frame, "bin", bins=3).x
    assert by_count.value_counts().tolist() == [2, 2, 2] and by_count.cat.ordered


def test_mdl_bins_are_the_published_ones_for_iris():
    binned = wb.prepare(IRIS, [wb.step("bin", method="mdl")]).frame
    assert binned.iloc[:, 2].cat.categories.tolist() == ["≤ 2.45", "(2.45, 4.75]", "> 4.75"]


def test_encode():
    frame = pd.DataFrame({"c": ["b", "a", "b", "b", None], "y": list("pqpqp")})
    encoded = after(frame, "encode")
    assert encoded.columns.tolist() == ["c = a", "c = b", "y"]
    np.testing.assert_array_equal(encoded["c = b"], [1, 0, 1, 1, np.nan])
    np.testing.assert_array_equal(after(frame, "encode", method="position").c, [1, 0, 1, 1, np.nan])
    assert after(frame, "encode", method="frequency").c[:2].tolist() == [0.75, 0.25]


def test_merge():
    labels = ["North"] * 5 + ["north", "NO RTH", "South", "South", "West"]
    frame = pd.DataFrame({"c": labels, "y": list("pq") * 5})

    def counts(**params):
        return after(frame, "merge", **params).c.value_counts().to_dict()

    assert counts(min_share=0.15) == {"North": 5, "Other": 3, "South": 2}
    assert counts(method="spelling") == {"North": 7, "South": 2, "West": 1}
    assert counts(method="chosen", labels=["South", "West"], into="North")["North"] == 8
    with pytest.raises(wb.WorkbenchError, match="Did you mean “South”"):
        counts(method="chosen", labels=["Suoth"])


def test_new_labels_are_rare_or_respelt():
    frame = pd.DataFrame({"c": ["a"] * 20 + ["b"] * 20 + list("cdefgh")})
    frame["y"] = frame.c.map({"a": "A", "b": "B"}).fillna("rare")
    steps = [wb.step("merge", method="spelling"), wb.step("merge", min_share=0.1)]
    predicted = wb.fit("c45", frame, steps=steps).predict(pd.DataFrame({"c": ["new", "B", "a"]}))
    assert predicted.tolist() == ["rare", "B", "A"] and not predicted.attrs["notes"]


def test_a_sample_keeps_the_classes_and_follows_its_own_seed():
    frame = mixed_table(300)
    drawn = after(frame, "sample", size=0.1)
    assert drawn.y.value_counts().tolist() == [10, 10, 10]
    assert len(after(frame, "sample", size=7)) == 7 and len(after(frame, "sample", size=999)) == 300
    assert drawn.equals(after(frame, "sample", size=0.1))
    assert not drawn.equals(after(frame, "sample", size=0.1, seed=1))


def test_duplicates_are_equal_in_inputs_and_target():
    frame = pd.DataFrame({"x": [1, 1, 1, None, None], "y": list("aabaa"), "note": list("vwxyz")})
    data = wb.load(frame, "y", roles={"note": "ignored"})
    assert wb.prepare(data, [wb.step("duplicates")]).frame.note.tolist() == ["v", "x", "y"]


@pytest.mark.parametrize(
    ("method", "total"), [("weights", 100), ("undersample", 20), ("oversample", 180)]
)
def test_balancing_makes_the_classes_equal_in_training_only(method, total):
    frame = pd.DataFrame({"x": 1.0, "y": ["no"] * 90 + ["yes"] * 10})
    steps = [wb.step("balance", method=method)]
    root = wb.fit("c45", frame, steps=steps).model.tree.totals[0]
    np.testing.assert_allclose(root, [total / 2] * 2)
    assert wb.evaluate("c45", frame, steps=steps).confusion.sum(axis=1).tolist() == [90, 10]


@pytest.mark.parametrize("shape", [(80, 6), (12, 40)])
def test_pca_agrees_with_scikit_learn(shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape) @ rng.normal(size=(shape[1], shape[1]))
    frame = pd.DataFrame(X).assign(y=np.resize(["a", "b"], len(X)))
    for keep, scale in ((3, False), (0.9, True)):
        given = StandardScaler().fit_transform(X) if scale else X
        expected = PCA(keep, svd_solver="full").fit_transform(given)
        found = after(frame, "pca", keep=keep, scale=scale).drop(columns="y")
        np.testing.assert_allclose(found, expected, atol=1e-8)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("step_id", ["impute", "scale", "bin", "encode", "merge", "pca", "select"])
def test_constant_and_empty_columns_pass(step_id):
    frame = mixed_table(40, missing=0.2).assign(same=1.0, word="x", blank=np.nan)
    model = wb.fit("naive-bayes", wb.load(frame, "y"), steps=[wb.step(step_id)])
    assert model.predict(frame.assign(colour="unseen")).notna().all()


@pytest.mark.parametrize(
    ("step_id", "params"),
    [
        *((own, {}) for own in ("impute", "scale", "bin", "encode", "pca", "date-parts")),
        ("impute", {"labels": "missing"}),
        ("bin", {"method": "mdl"}),
        ("bin", {"columns": ["day"]}),
        ("encode", {"method": "frequency"}),
        ("merge", {"min_share": 0.25}),
        ("merge", {"min_share": 0.9}),
        ("merge", {"method": "spelling"}),
        ("select", {"keep": 2}),
        ("formula", {"formula": "a > b / 6"}),
    ],
)
def test_a_fitted_step_computes_its_own_formulas(step_id, params):
    frame = mixed_table(90, missing=0.1).assign(noise=np.arange(90) % 7 / 2)
    frame.insert(0, "day", pd.date_range("2024-01-01", periods=90, freq="5D"))
    frame.loc[::9, "colour"] = "RED"
    data = wb.load(frame, "y")
    (fitted,) = wb.fit("naive-bayes", data, steps=[wb.step(step_id, **params)]).recipe
    rows = Examples.unlabelled(encode(data.frame, fitted.reads).by_column, fitted.reads)
    made = fitted.step.transform(rows).frame
    for tree, name in zip(fitted.step.formulas(fitted.reads), made, strict=True):
        found = pd.Series(decode(*formulas.evaluate(tree, rows)), name=name)
        pd.testing.assert_series_equal(found.astype(object), made[name].astype(object))
