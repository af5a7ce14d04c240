import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV
from sklearn.naive_bayes import CategoricalNB, GaussianNB

import workbench as wb
from tests.support import mixed_table, table_of, view_of
from workbench.api import Request
from workbench.data.records import pack, unpack

TABS = {
    "naive-bayes": ["Distributions", "Estimates", "Evidence"],
    "logistic": ["Coefficients", "Effects", "Equation"],
    "linear": ["Coefficients", "Effects", "Equation"],
}


def load(frame):
    data = wb.load(frame, target="y")
    return data.with_role("w", "weight").with_weighting("counts") if "w" in frame else data


def encoded(frame):
    x = pd.get_dummies(frame.drop(columns="y"), dtype=float)
    x[["a", "b"]] = (x[["a", "b"]] - x[["a", "b"]].mean()) / x[["a", "b"]].std(ddof=0)
    return x


def test_linear_agrees_with_scikit_learn():
    frame = mixed_table(classes=0)
    expected = LinearRegression().fit(encoded(frame), frame.y).predict(encoded(frame))
    np.testing.assert_allclose(wb.fit("linear", load(frame)).predict(frame), expected)


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_agrees_with_scikit_learn(classes):
    frame = mixed_table(classes=classes)
    peer = LogisticRegression(tol=1e-8).fit(encoded(frame), frame.y)
    found = wb.fit("logistic", load(frame)).predict_proba(frame)[peer.classes_]
    np.testing.assert_allclose(found, peer.predict_proba(encoded(frame)), atol=1e-3)


def test_naive_bayes_agrees_with_scikit_learn_and_skips_what_is_missing():
    frame = mixed_table()
    numbers, codes = frame[["a", "b"]], pd.factorize(frame.colour)[0][:, None]
    bells = GaussianNB().fit(numbers, frame.y)
    joint = bells.predict_proba(numbers) * CategoricalNB().fit(codes, frame.y).predict_proba(codes)
    joint /= bells.class_prior_
    found = wb.fit("naive-bayes", load(frame), calibrate=False).predict_proba(
        frame.assign(shape="unseen")
    )
    np.testing.assert_allclose(found[bells.classes_], joint / joint.sum(1)[:, None], atol=1e-6)


def test_the_equation_is_in_original_units_without_redundant_terms():
    frame = mixed_table(classes=0)
    frame["y"] = 7 + 2 * frame.a - 0.5 * frame.b + 3 * (frame.colour == "red")
    frame.loc[frame.colour == "grey", "colour"] = "blue"
    table = table_of(view_of("linear", load(frame), "Coefficients"))
    terms = ["(constant)", "a", "b", "colour = red"]
    assert table.Coefficient[terms].tolist() == ["7", "2", "-0.5", "3"]
    assert table.Effect["a"] == pytest.approx(2 * frame.a.std(ddof=0))
    assert "colour = blue" not in table.index
    assert "− 0.5 × b" in view_of("linear", load(frame), "Equation").text


def test_an_odds_ratio_is_that_of_the_predictions():
    frame = mixed_table()
    shares = wb.fit("logistic", load(frame)).predict_proba(frame.iloc[[0, 0]].assign(b=[3, 4]))
    odds = (shares.iloc[:, 2] / shares.iloc[:, 1]).to_numpy()
    request = Request(options={"class": 2, "against": 1})
    table = table_of(view_of("logistic", load(frame), "Coefficients", request))
    assert float(table["Odds ratio"]["b"]) == pytest.approx(odds[1] / odds[0], rel=1e-3)


@pytest.mark.parametrize("noise", [0, 1e-6])
def test_copied_inputs_get_no_wild_coefficients(noise):
    frame = mixed_table(classes=0)
    frame.insert(0, "copy", frame.a + np.random.default_rng(5).normal(size=len(frame)) * noise)
    assert np.abs(wb.fit("linear", load(frame)).model.coefficients).max() < 1


def test_separable_classes_converge_and_a_short_search_is_reported():
    frame = mixed_table()
    frame["y"] = np.where(frame.a > 0, "up", "down")
    model = wb.fit("logistic", load(frame))
    assert not model.advice and np.abs(model.model.coefficients).max() < 10
    assert "not settled" in wb.fit("logistic", load(frame), max_iterations=2).advice[0].text


@pytest.mark.parametrize("technique", TABS)
def test_a_weight_counts_as_copies(technique):
    frame = mixed_table(missing=0.1, classes=0 if technique == "linear" else 3)
    weights = np.arange(len(frame)) % 3 + 1
    tables = frame.assign(w=weights), frame.loc[frame.index.repeat(weights)]
    method = "predict" if technique == "linear" else "predict_proba"
    found = [getattr(wb.fit(technique, load(table)), method)(frame) for table in tables]
    np.testing.assert_allclose(*found, atol=1e-3)


def awkward_table(kind):
    rng = np.random.default_rng(0)
    if kind == "wide":
        return pd.DataFrame(rng.normal(size=(30, 200))).add_prefix("x")
    if kind == "many values":
        return pd.DataFrame({"town": [f"t{code}" for code in rng.integers(0, 300, 1_500)]})
    return pd.DataFrame({"x": [1.0, 2.0] if kind == "two rows" else [1.0, np.nan, 1.0, 1.0]})


@pytest.mark.parametrize("technique", TABS)
@pytest.mark.parametrize("kind", ["two rows", "constant", "wide", "many values"])
def test_awkward_tables_are_fitted_stored_and_shown(technique, kind):
    frame = awkward_table(kind)
    codes = np.arange(len(frame)) % 3
    classes = pd.Categorical.from_codes(codes + 1, ["absent", "p", "q", "r"])
    frame["y"] = codes + 0.5 if technique == "linear" else classes
    predicted = unpack(pack(wb.fit(technique, load(frame)))).predict(frame)
    assert predicted.between(0, 3).all() if technique == "linear" else "absent" not in {*predicted}
    for title in TABS[technique]:
        assert pack(view_of(technique, load(frame), title)).text


@pytest.mark.parametrize("case", ["few rows", "near copy", "exact copy"])
def test_the_automatic_penalty_is_scikit_learns_by_leave_one_out(case):
    frame = mixed_table(classes=0)
    if case == "few rows":
        frame = frame[:15].copy()
    else:
        noise = np.random.default_rng(5).normal(size=len(frame)) * 1e-5 * (case == "near copy")
        frame["copy"] = (frame.a - frame.a.mean()) / frame.a.std(ddof=0) + noise
    peer = LinearRegression() if case == "exact copy" else RidgeCV(np.logspace(-3, 4, 22))
    peer.fit(encoded(frame), frame.y)
    model = wb.fit("linear", load(frame))
    assert model.summary["penalty"] == pytest.approx(getattr(peer, "alpha_", 0))
    np.testing.assert_allclose(model.predict(frame), peer.predict(encoded(frame)), atol=1e-6)


@pytest.mark.parametrize("technique", TABS)
def test_many_blocks_of_rows_give_the_model_of_one(technique, monkeypatch):
    frame = mixed_table(3_000, missing=0.1, classes=0 if technique == "linear" else 3)
    method = "predict" if technique == "linear" else "predict_proba"
    whole = getattr(wb.fit(technique, load(frame)), method)(frame)
    monkeypatch.setattr("workbench_plugins.baselines.blocks._CELLS_IN_CACHE", 1)
    np.testing.assert_allclose(getattr(wb.fit(technique, load(frame)), method)(frame), whole)
