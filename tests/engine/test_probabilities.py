import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import workbench as wb
from tests.support import credit_card, noise
from workbench.api.technique import Request
from workbench.engine.tasks.showing import ShownModel
from workbench.evaluation.calibration import calibrated
from workbench.storage.exports.rule_tables import rules_frame

CLASSIFIERS = [info.id for info in wb.techniques() if "classification" in info.tasks]
METHODS = ["weights", "oversample", "undersample"]


def rare(rows, seed=0):
    frame = noise(rows, seed)
    is_yes = np.random.default_rng(seed + 99).logistic(size=rows) < 1.5 * frame.a + frame.b - 3.5
    return frame.assign(y=np.where(is_yes, "yes", "no"))


def brier(model, rows):
    return np.mean((model.predict_proba(rows)["yes"] - (rows.y == "yes")) ** 2)


@pytest.mark.parametrize("technique", CLASSIFIERS)
def test_on_noise_no_model_is_clearly_worse_than_the_class_share(technique):
    assert brier(wb.fit(technique, noise(400)), noise(4000, seed=1)) < 0.25 * 1.04


@pytest.mark.parametrize("technique", ["id3", "naive-bayes"])
def test_calibration_changes_probabilities_but_neither_classes_nor_their_order(technique):
    rows, new = (
        own.assign(c=own.a + own.c / 3, d=own.a + own.d / 3)
        for own in (rare(3000), rare(5000, seed=1))
    )
    model, raw = (wb.fit(technique, rows, calibrate=own) for own in (True, False))
    assert brier(model, new) < brier(raw, new) and raw.calibration is None
    assert model.predict(new).equals(raw.predict(new))
    order = np.argsort(raw.predict_proba(new)["yes"])
    assert np.diff(model.predict_proba(new)["yes"].to_numpy()[order]).min() > -1e-12


@pytest.mark.parametrize("technique", ["id3", "cn2"])
def test_an_explanation_ends_in_the_calibrated_probability(technique):
    model = wb.fit(technique, rows := noise(300))
    table = wb.explain(model, rows, 3).frame
    assert table.iloc[-2:, 0].tolist() == ["Before calibration", "Prediction"]
    assert table["yes"].iloc[-1] == pytest.approx(model.predict_proba(rows)["yes"][3])


def test_the_map_is_platt_scaling():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 6, 20_000)
    y, p = (rng.logistic(size=20_000) < logits / 4 - 1).astype(int), 1 / (1 + np.exp(-logits))
    shares, raw = np.bincount(y) / len(y), np.column_stack([1 - p, p])
    found = calibrated(raw, y, np.ones(len(y)), shares, shares).apply(raw)
    expected = LogisticRegression(C=1e6).fit(logits[:, None], y).predict_proba(logits[:, None])
    assert np.abs(found - expected).mean() < 0.003


def test_a_sound_model_and_a_textbook_table_are_left_alone():
    assert wb.fit("logistic", rare(3000)).calibration is None
    assert wb.fit("naive-bayes", credit_card()).calibration is None


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("technique", ["logistic", "c45", "forest"])
def test_balancing_keeps_its_classes_and_the_real_probabilities(technique, method):
    rows, new, steps = rare(2500), rare(8000, seed=1), [wb.step("balance", method=method)]
    model, share = wb.fit(technique, rows, steps=steps), (rows.y == "yes").mean()
    assert model.predict_proba(new)["yes"].mean() == pytest.approx(share, abs=0.02)
    assert brier(model, new) < (new.y == "yes").var()
    if technique == "logistic":
        assert (model.predict(new)[new.y == "yes"] == "yes").mean() > 0.7
        tested = wb.evaluate(technique, rows, steps=steps).probabilities[:, 1]
        assert tested.mean() == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("technique", ["cart", "c50", "cn2"])
def test_a_balanced_model_shows_its_real_rows(technique, method):
    rows = rare(1000)
    run = wb.start(technique, rows, steps=[wb.step("balance", method=method)])
    view = ShownModel(run).render(0, Request())
    totals = view.rules.totals if technique == "cn2" else view.tree.totals[view.tree.is_leaf]
    assert totals.sum(axis=0).tolist() == rows.y.value_counts()[["no", "yes"]].tolist()
    assert not (totals % 1).any()
    outcomes = view.rules.outcomes if technique == "cn2" else view.tree.outcomes[view.tree.is_leaf]
    assert totals[outcomes == 1].sum() == (run.model.predict(rows) == "yes").sum()
    assert rules_frame(run.model).Rows.sum() == len(rows)


def test_oversampled_copies_stay_on_one_side_of_a_pruning_fold():
    rows = noise(1000).assign(y=np.where(np.arange(1000) % 20, "no", "yes"))
    curve = wb.fit("cart", rows, steps=[wb.step("balance", method="oversample")]).model.curve
    assert curve.held_out_error.min() > 0.35


def postcodes(rows, spread, seed, count=600):
    frame, rng = noise(rows, seed), np.random.default_rng(seed + 7)
    codes = rng.integers(0, count, rows)
    effects = np.random.default_rng(99).normal(0, spread, count)[codes]
    y = frame.a + frame.b + effects + rng.normal(0, 0.5, rows)
    return frame.assign(postcode=pd.Categorical([f"P{own}" for own in codes]), y=y)


def error(technique, rows, new, **params):
    predicted = wb.fit(technique, wb.load(rows, "y"), **params).predict(new)
    return np.mean(predicted != new.y) if new.y.dtype != float else np.std(predicted - new.y)


@pytest.mark.parametrize("count", [40, 600, 2400])
@pytest.mark.parametrize("technique", ["cart", "m5", "cubist", "knn", "c45", "id3", "naive-bayes"])
def test_an_idle_input_of_many_categories_does_no_harm(technique, count):
    rows, new = postcodes(2000, 0, 0, count), postcodes(2000, 0, 1, count)
    if technique in ("c45", "id3", "naive-bayes"):
        rows, new = (own.assign(y=np.where(own.y > 0, "yes", "no")) for own in (rows, new))
    assert error(technique, rows, new) < 1.03 * error(technique, rows.drop(columns="postcode"), new)


@pytest.mark.parametrize("technique", ["cart", "m5", "linear"])
def test_many_small_categories_that_matter_are_used(technique):
    rows, new = postcodes(4000, 1.5, 0), postcodes(2000, 1.5, 1)
    assert error(technique, rows, new) < 0.75 * error(technique, rows.drop(columns="postcode"), new)
    assert error(technique, rows, new) < error(technique, rows, new, encode_categories=False)


def test_a_missing_category_still_counts_among_idle_ones():
    rows = postcodes(2000, 0, 0)
    rows.loc[:400, ["postcode", "y"]] = None, 9.0
    model = wb.fit("cart", wb.load(rows, "y"))
    assert model.predict(rows[:400]).mean() == pytest.approx(9, abs=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_an_idle_input_stays_idle_after_balancing_and_may_then_be_empty(method, tmp_path):
    rows = wb.load(rare(3000).assign(postcode=postcodes(3000, 0, 0, 300).postcode), "y")
    model = wb.fit("c45", rows, steps=[wb.step("balance", method=method)])
    assert model.idle_sources == {"postcode"}
    assert wb.score(model, rows.frame.assign(postcode=None), tmp_path / "out.csv").rows == 3000


def test_an_edited_tree_gives_the_real_shares_of_its_leaves():
    rows, edits = rare(2000), [wb.edit("prune", node=0)]
    model = wb.fit("c45", rows, steps=[wb.step("balance")], edits=edits)
    assert model.predict_proba(rows)["yes"].tolist() == pytest.approx(
        [(rows.y == "yes").mean()] * 2000
    )


def test_large_and_reliable_categories_stay_as_they_are():
    assert wb.fit("cart", postcodes(3000, 3, 0, count=60), prune="none").steps == []


def test_an_encoded_and_calibrated_model_is_saved_and_exported(tmp_path):
    rows = postcodes(1500, 1.5, 0, count=300)
    rows["y"] = pd.cut(rows.y, [-99, -1, 1, 99], labels=["low", "mid", "high"]).astype(str)
    model, new = wb.fit("c45", wb.load(rows, "y")), postcodes(200, 1.5, 1, count=330)
    assert model.calibration.is_fitted and len(model.steps) == 1
    model.save(tmp_path / "m.wbm")
    expected = model.predict_proba(new)
    assert wb.load_model(tmp_path / "m.wbm").predict_proba(new).equals(expected)
    exec(model.export("python"), module := {})
    found = pd.DataFrame(map(module["predict_proba"], new.to_dict("records")))
    np.testing.assert_allclose(found[expected.columns], expected, atol=1e-9)
    assert list(map(module["predict"], new.to_dict("records"))) == model.predict(new).tolist()
