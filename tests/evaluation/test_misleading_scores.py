import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import workbench as wb
from tests.support import noise


def weak_table(rows, share):
    rng = np.random.default_rng(0)
    y = np.arange(rows) < rows * share
    return pd.DataFrame({"x": rng.normal(size=rows) + y / 2, "y": np.where(y, "yes", "no")})


@pytest.mark.parametrize(
    "how",
    [{}, {"repeats": 2}, {"leave_one_out": True}, {"bootstrap": 9}, {"group": "g"}, {"time": "g"}],
)
@pytest.mark.parametrize("positives", [3, 14])
def test_a_model_that_scores_all_rows_alike_is_at_chance(how, positives):
    y = np.random.default_rng(0).permutation(60) < positives
    frame = pd.DataFrame({"x": 1.5, "g": np.arange(60) // 4, "y": np.where(y, "yes", "no")})
    result = wb.evaluate("c45", wb.load(frame, "y", roles={"g": "ignored"}), **how)
    assert result.metrics["auc"] == 0.5
    for kind in ("roc", "gains"):
        points = wb.curve(result, kind)
        np.testing.assert_allclose(points.iloc[:, 0], points.iloc[:, 1])


@pytest.mark.parametrize("technique", ["logistic", "knn"])
def test_auc_is_that_of_the_folds_and_the_area_under_the_curve(technique):
    result = wb.evaluate(technique, weak_table(333, 0.3))
    folds = [result.sampling.splits == fold for fold in range(10)]
    areas = [roc_auc_score(result.actual[own], result.probabilities[own, 1]) for own in folds]
    expected = np.average(areas, weights=[result.actual[own].sum() for own in folds])
    roc = wb.curve(result, "roc")
    assert result.metrics["auc"] == pytest.approx(expected)
    assert np.trapezoid(roc.recall, roc.false_positive_rate) == pytest.approx(expected)


@pytest.mark.parametrize("technique", ["naive-bayes", "linear"])
def test_a_coin_toss_is_seldom_a_finding(technique):
    tables = [noise(150, seed) for seed in range(30)]
    if technique == "linear":
        tables = [own.assign(y=own.pop("d")) for own in tables]
    results = [wb.evaluate(technique, own) for own in tables]
    assert sum(own.beats_guessing for own in results) <= 1
    assert all(own.warnings for own in results if not own.beats_guessing)
    real = tables[0].assign(y=tables[0].a if technique == "linear" else tables[0].a > 0)
    assert wb.evaluate(technique, real).beats_guessing


def test_the_rmse_interval_covers_on_a_skewed_target():
    def homes(rows, seed):
        frame = noise(rows, seed)
        return pd.DataFrame({"size": frame.a, "y": np.exp(0.5 * frame.a + 0.5 * frame.b)})

    training = homes(500, 0)
    truth = wb.evaluate("linear", training, test=homes(400_000, 1)).metrics["rmse"]
    found = [wb.evaluate("linear", training, test=homes(400, seed)) for seed in range(2, 82)]
    assert (
        np.mean([o.interval("rmse").low <= truth <= o.interval("rmse").high for o in found]) > 0.9
    )


def test_balancing_does_not_mislead_costs():
    data, rule = wb.load(weak_table(300, 0.1), target="y"), wb.decision("cost", costs="yes as no=2")
    plain, balanced = (
        wb.evaluate("logistic", data, decision=rule, steps=steps).metrics["total_cost"]
        for steps in ([], [wb.step("balance")])
    )
    assert balanced == pytest.approx(plain, rel=0.1)


def test_a_perfect_auc_on_three_rare_rows_is_not_certain():
    table = weak_table(200, 0.015)
    table.loc[:2, "x"] += 50
    result = wb.evaluate("naive-bayes", wb.load(table, target="y"), folds=3)
    low, high = result.intervals["auc"]
    assert result.metrics["auc"] == high == 1
    variance = low * (1 - low) * (1 + 99 * ((1 - low) / (2 - low) + low / (1 + low))) / (3 * 197)
    assert (1 - low) / np.sqrt(variance) == pytest.approx(stats.norm.ppf(0.975), abs=0.001)
