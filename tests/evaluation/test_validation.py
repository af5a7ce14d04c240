"""The ways to divide rows, and the intervals that go with them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import workbench as wb
from tests.support import mixed_table
from workbench.engine.library import start
from workbench.evaluation.uncertainty import corrected_test, wilson_interval


def splits(frame, **how):
    return list(start("naive-bayes", wb.load(frame, "y"), **how).folds.plan.splits)


def test_repeats_use_new_folds_and_count_each_row_once():
    frame = mixed_table(90)
    once, thrice = (wb.evaluate("naive-bayes", frame, folds=5, repeats=n) for n in (1, 3))
    assert len(thrice.rows) == 270 and thrice.confusion.sum(axis=1).tolist() == [30] * 3
    np.testing.assert_array_equal(thrice.probabilities[::3], once.probabilities)
    assert not np.array_equal(thrice.probabilities[1::3], once.probabilities)
    assert thrice.metrics["accuracy"] == pytest.approx(np.mean(thrice.actual == thrice.predicted))


def test_leave_one_out_agrees_with_scikit_learn():
    frame = mixed_table(40, classes=2)[["a", "b", "y"]]
    result = wb.evaluate("knn", frame, leave_one_out=True, k=3, scaling="none")
    expected = cross_val_predict(
        KNeighborsClassifier(3), frame[["a", "b"]], frame.y, cv=LeaveOneOut()
    )
    assert result.predictions.predicted.tolist() == expected.tolist()


@pytest.mark.parametrize("steps", [[], [wb.step("scale")]])
def test_the_bootstrap_tests_only_rows_that_were_not_drawn(steps):
    frame = mixed_table(200).assign(y=np.random.default_rng(1).permutation(["p", "q"] * 100))
    for split in splits(frame, bootstrap=5):
        assert split.training_factors.sum() == 200
        assert sorted([*split.training, *split.test]) == [*range(200)]
    result = wb.evaluate("knn", frame, bootstrap=10, k=1, steps=steps)
    assert 0.35 < result.metrics["accuracy"] < 0.65


def test_groups_stay_together_so_that_remembering_them_does_not_pay():
    rng = np.random.default_rng(0)
    person = rng.integers(0, 60, 600)
    frame = pd.DataFrame({"person": person, "x": rng.normal(size=60)[person]})
    frame["y"] = rng.permutation(["p", "q"] * 30)[person]
    for split in splits(frame, group="person", folds=5):
        assert not set(person[split.training]) & set(person[split.test])
        assert abs(len(split.test) - 120) < 15
    assert wb.evaluate("knn", frame, k=1, independent=True).metrics["accuracy"] > 0.95
    assert wb.evaluate("knn", frame, k=1, group="person").metrics["accuracy"] < 0.7


def test_forward_in_time_learns_only_from_the_past():
    days = np.random.default_rng(0).integers(0, 40, 300)
    frame = mixed_table().assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"))
    found = splits(frame, time="day", folds=4)
    assert len(found) == 4 and len(found[-1].training) + len(found[-1].test) == 300
    assert all(days[own.training].max() < days[own.test].min() for own in found)
    frame.loc[6, "day"] = None
    with pytest.raises(wb.WorkbenchError, match="Row 7 has no “day”"):
        wb.evaluate("c45", wb.load(frame, "y"), time="day")


@pytest.mark.parametrize(
    "how", [{}, {"repeats": 2}, {"bootstrap": 4}, {"group": "b"}, {"time": "b"}]
)
def test_classes_rarer_than_the_folds_work(how):
    frame = mixed_table(60)
    frame.loc[:2, "y"] = ["once", "twice", "twice"]
    result = wb.evaluate("c45", frame, positive="twice", **how)
    assert set(result.intervals) == set(result.metrics) and result.intervals["accuracy"]


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"folds": 5, "split": 0.5}, "only one of"),
        ({"group": "colr"}, "Did you mean “colour”"),
        ({"group": "y"}, "is the target"),
        ({"time": "colour"}, "dates or numbers"),
        ({"repeats": 5_000}, "limit is 10,000"),
    ],
)
def test_mistakes_are_named(how, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.evaluate("c45", mixed_table(), **how)


def test_the_corrected_test_is_the_paired_t_test_with_a_larger_variance():
    first, second = np.random.default_rng(0).normal(0.8, 0.03, (2, 10))
    plain = stats.ttest_rel(first, second)
    found = corrected_test(first, second, 0)
    np.testing.assert_allclose([found.t, found.p], plain[:2])
    np.testing.assert_allclose(found.interval, plain.confidence_interval())
    t = plain.statistic * np.sqrt((1 / 10) / (1 / 10 + 1 / 9))
    assert corrected_test(first, second, 1 / 9).p == pytest.approx(2 * stats.t.sf(abs(t), 9))
    assert corrected_test(first, first, 1 / 9).p == 1


def test_one_test_set_gets_the_wilson_interval():
    result = wb.evaluate("c45", mixed_table(), split=0.5)
    expected = stats.binomtest(int(np.trace(result.matrix)), 150).proportion_ci(method="wilson")
    np.testing.assert_allclose(result.interval("accuracy"), expected)
    assert wilson_interval(1, 15).low == pytest.approx(0.7961, abs=1e-4)
    assert wb.evaluate("c45", mixed_table(), on_training=True).interval("accuracy") is None


@pytest.mark.parametrize(("technique", "metric"), [("naive-bayes", "auc"), ("linear", "rmse")])
def test_intervals_cover_the_score_on_new_rows(technique, metric):
    classes = 2 * (metric == "auc")
    new, covered = mixed_table(5_000, 99, classes=classes), []
    for seed in range(20):
        frame = mixed_table(150, seed, classes=classes)
        result = wb.evaluate(technique, frame)
        low, high = result.interval(metric)
        covered.append(low <= wb.evaluate(technique, frame, test=new).metrics[metric] <= high)
        assert high - low < 0.3
    assert sum(covered) >= 18


def test_stratified_folds_do_not_narrow_a_regression_interval():
    y = np.random.default_rng(0).normal(size=200)
    low, high = wb.evaluate("cart", pd.DataFrame({"x": 1.0, "y": y})).interval("rmse")
    assert high - low == pytest.approx(2 * 1.96 / np.sqrt(2 * 200), rel=0.2)
