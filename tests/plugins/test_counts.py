"""A table of counts teaches what its expanded rows do, and sampling weights have no unit."""

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import workbench as wb
from workbench import api
from workbench.engine.estimators import Classifier
from workbench.engine.library import start
from workbench.engine.models.fitted import FittedModel

CLASSIFIERS = [
    *((name, {}) for name in ("naive-bayes", "logistic", "knn", "id3", "c45")),
    *((name, {}) for name in ("c50", "chaid", "cn2")),
    ("knn", {"k": 30, "votes": "distance"}),
    ("c50", {"trials": 4}),
    ("c50", {"rules": True}),
    ("cn2", {"thresholds": 3}),
    ("cart", {"prune": "none"}),
]
REGRESSORS = [
    *((name, {}) for name in ("linear", "knn", "chaid", "m5", "cubist")),
    ("cubist", {"committees": 2, "neighbours": 3}),
    ("cart", {"prune": "none"}),
]
EXACT = [("class", *case) for case in CLASSIFIERS] + [("amount", *case) for case in REGRESSORS]
RANDOM = [
    ("class", "cart", {}),
    ("class", "cart", {"prune": "test-set"}),
    ("class", "c50", {"winnow": True}),
    ("class", "c45", {"windowing": True}),
    ("class", "forest", {}),
    ("class", "ga-classifier", {}),
    ("amount", "cart", {}),
    ("amount", "forest", {}),
]
CLUSTERERS = [(None, "kmeans", {"k": 2}), (None, "kmeans", {}), (None, "ga-clustering", {"k": 2})]


def four_rows():
    cells = {"x": [0.0, 0, 1, 1], "class": list("abab"), "amount": [1.0, 5, 1, 5]}
    return pd.DataFrame(cells | {"n": [150, 50, 50, 150]})


def coarse():
    rng, size = np.random.default_rng(0), 3_000
    x, z = rng.poisson(4, size) * 1.5, rng.binomial(6, 0.3, size) * 1.0
    colour = rng.choice(["red", "green", "blue", "grey"], size, p=[0.6, 0.3, 0.09, 0.01])
    signal = np.abs(x - 6) / 2 + z * (colour == "red") + rng.normal(0, 0.7, size)
    rows = pd.DataFrame({"x": np.where(rng.random(size) < 0.03, np.nan, x), "z": z})
    rows = rows.assign(colour=colour, amount=signal.round())
    rows["class"] = np.where(signal > 2.5, "a", "b")
    return rows.value_counts(dropna=False, sort=False).rename("n").reset_index()


TABLES = pytest.mark.parametrize("table", [four_rows(), coarse()], ids=["four rows", "coarse"])


def shuffled_cases(table):
    return np.random.default_rng(0).permutation(table.index.repeat(table["n"]))


def loaded(table, target, weights=None):
    """Without ``weights``, the expanded rows."""
    table = table.drop(columns=[name for name in ("class", "amount") if name != target])
    roles = {name: "input" for name in table if name not in (target, "n")}
    if weights:
        return wb.load(table, target, roles=roles | {"n": "weight"}, weights=weights)
    rows = table.loc[shuffled_cases(table)].drop(columns="n").reset_index(drop=True)
    return wb.load(rows, target, roles=roles)


def output(table, target, technique, params, weights=None):
    raw = {"calibrate": False} if target == "class" else {}  # it draws folds at random
    model = wb.fit(technique, loaded(table, target, weights), **params, **raw)
    return np.asarray((model.predict_proba if target == "class" else model.predict)(table))


def error(table, target, predicted):
    if target == "class":
        return np.average((predicted[:, 0] < 0.5) == (table[target] == "a"), weights=table["n"])
    return np.average((predicted - table[target]) ** 2, weights=table["n"])


@TABLES
@pytest.mark.parametrize(("target", "technique", "params"), EXACT, ids=str)
def test_counts_give_the_model_of_the_expanded_rows(table, target, technique, params):
    counted = output(table, target, technique, params, "counts")
    assert counted == pytest.approx(output(table, target, technique, params), abs=1e-5)


@TABLES
@pytest.mark.parametrize(("target", "technique", "params"), RANDOM, ids=str)
def test_counts_give_as_good_a_model_where_rows_are_drawn(table, target, technique, params):
    counted, expanded = (
        error(table, target, output(table, target, technique, params, weights))
        for weights in ("counts", None)
    )
    assert counted == pytest.approx(expanded, rel=0.15, abs=0.02)


@TABLES
@pytest.mark.parametrize(("target", "technique", "params"), CLUSTERERS, ids=str)
def test_counts_give_as_tight_clusters(table, target, technique, params):
    table = table.drop(columns="colour", errors="ignore").dropna()

    def spread(weights):
        rows = table.assign(cluster=output(table, target, technique, params, weights))
        rows = rows.loc[rows.index.repeat(rows["n"])]
        numbers = rows.filter(["x", "z"])
        numbers = numbers / numbers.std()
        return numbers.sub(numbers.groupby(rows["cluster"]).transform("mean")).pow(2).mean().sum()

    leeway = 0.1 if "k" in params else 0.25  # a suggested k comes from a random sample
    assert spread("counts") == pytest.approx(spread(None), rel=leeway, abs=1e-9)


@pytest.mark.parametrize(("target", "technique", "params"), EXACT + RANDOM + CLUSTERERS, ids=str)
def test_huge_counts_are_never_expanded(target, technique, params):
    table = four_rows().assign(n=lambda rows: rows["n"] * 10**10)
    predicted = output(table, target, technique, params, "counts")
    if target:
        assert error(table, target, predicted) == pytest.approx(
            0.25 if target == "class" else 3, rel=0.01
        )
    assert len(predicted) == 4


@pytest.mark.parametrize(("target", "technique", "params"), EXACT + RANDOM + CLUSTERERS, ids=str)
def test_the_unit_of_sampling_weights_changes_nothing(target, technique, params):
    table = coarse()
    first, *others = (
        output(table.assign(n=table["n"] * unit), target, technique, params, "sampling")
        for unit in (1, 2_000, 0.0137)
    )
    for other in others:
        assert other == pytest.approx(first, abs=1e-9)


STEPS = [
    ("bin", {}),
    ("bin", {"method": "mdl"}),
    ("bin", {"method": "width"}),
    ("impute", {}),
    ("impute", {"numbers": "median"}),
    *(("scale", {"method": method}) for method in ("standard", "range", "robust")),
    ("encode", {"most": 2}),
    ("encode", {"method": "frequency"}),
    ("merge", {"min_share": 0.1}),
    ("pca", {}),
    *(
        ("select", {"method": method, "keep": 2})
        for method in ("information-gain", "gain-ratio", "chi-square", "relieff", "cfs", "forward")
    ),
]


def prepared(table, step, params, weights=None):
    table = table if "colour" in table else table.assign(colour=list("ppqr"), z=[0.0, 1, 1, 3])
    rows = wb.prepare(loaded(table, "class", weights), [wb.step(step, **params)]).frame
    if not weights:
        rows = rows.iloc[np.unique(shuffled_cases(table), return_index=True)[1]]
    return rows.drop(columns="n", errors="ignore").reset_index(drop=True)


@TABLES
@pytest.mark.parametrize(("step", "params"), STEPS, ids=str)
def test_steps_follow_counts_and_ignore_the_unit_of_weights(table, step, params):
    same = pd.testing.assert_frame_equal
    same(prepared(table, step, params, "counts"), prepared(table, step, params))
    scaled = table.assign(n=table["n"] * 0.37)
    same(prepared(table, step, params, "sampling"), prepared(scaled, step, params, "sampling"))


@pytest.mark.parametrize("method", ["weights", "undersample", "oversample"])
def test_balancing_counts_weighs_cases(method):
    table, steps = four_rows().assign(n=[9000, 100, 1000, 900]), [wb.step("balance", method=method)]
    counted, expanded = (
        output(table, "class", "naive-bayes", {"steps": steps}, weights)
        for weights in ("counts", None)
    )
    assert counted == pytest.approx(expanded, abs=0.05)


def examples(table, weights):
    return start("naive-bayes", loaded(table, "class", weights)).problem.given


@pytest.mark.parametrize(
    "estimator",
    [LinearDiscriminantAnalysis(), DecisionTreeClassifier(min_samples_leaf=40)],
    ids=str,
)
def test_a_wrapped_estimator_follows_counts(estimator):
    technique = api.sklearn.technique("own", "Own", estimator, summary="", help="")
    counted, expanded = (
        FittedModel.fit(technique, api.Params(), examples(coarse(), weights), context()).estimate(
            examples(coarse(), "counts")
        )
        for weights in ("counts", None)
    )
    assert counted == pytest.approx(expanded)


@pytest.mark.parametrize("transformer", [StandardScaler(), QuantileTransformer(n_quantiles=9)])
def test_a_wrapped_transformer_follows_counts(transformer):
    step = api.sklearn.step("own", "Own", transformer, summary="", help="")
    table = coarse().drop(columns="colour").dropna()
    counted, expanded = (
        step.fit(examples(table, weights), api.Params(), context()).transform(
            examples(table, "counts")
        )
        for weights in ("counts", None)
    )
    assert pytest.approx(expanded.X) == counted.X


def context():
    return api.Context(np.random.default_rng(0))


def test_a_whole_sample_weight_repeats_the_row():
    table = coarse()
    X, rows = table[["x", "z"]], table.index.repeat(table["n"])
    weighted = Classifier("c45").fit(X, table["class"], sample_weight=table["n"])
    repeated = Classifier("c45").fit(X.loc[rows], table["class"][rows])
    assert weighted.predict_proba(X) == pytest.approx(repeated.predict_proba(X))
