import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import customers, noise, walks


def splits(data, **how):
    return list(wb.start("naive-bayes", data, **how).folds.plan.splits)


def assert_kept_together(keys, found):
    keys = np.asarray(keys)
    assert found and not any(set(keys[own.training]) & set(keys[own.test]) for own in found)


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("customer_id", "C{:05}".format),
        ("patient", lambda n: 7 * n),
        ("ref", "R{}".format),
        ("kunde", lambda n: 5001 + n),
    ],
)
@pytest.mark.parametrize("is_shuffled", [False, True])
def test_a_repeating_identifier_is_no_input_and_stays_in_one_fold(name, spell, is_shuffled):
    frame = customers().sample(frac=1, random_state=0) if is_shuffled else customers()
    ids = frame.pop("customer_id").str[1:].astype(int).map(spell)
    data = wb.load(frame.assign(**{name: ids}), "y")
    assert data.roles[name] == "id"
    assert_kept_together(ids, splits(data))
    result = wb.evaluate("knn", data, k=1)
    assert result.metrics["accuracy"] < 0.62 and f"each {name} together" in result.method


def test_the_user_can_overrule_it_and_is_warned():
    for how in ({"independent": True}, {"split": 0.66}):
        result = wb.evaluate("knn", customers(), k=1, **how)
        assert result.metrics["accuracy"] > 0.85 and "customer_id" in result.warnings[-1]


def test_groups_without_an_identifier_are_found_by_a_value_that_they_share():
    frame = customers().drop(columns="customer_id")
    frame["a"] = frame.a.groupby(np.arange(len(frame)) // 3).transform("first")
    assert_kept_together(frame.a, splits(wb.load(frame, "y")))


@pytest.mark.parametrize(("name", "count"), [("store", 20), ("store_id", 20), ("postcode", 200)])
def test_a_real_category_stays_an_input(name, count):
    rng = np.random.default_rng(0)
    places = rng.integers(0, count, 1200)
    frame = noise(1200).assign(**{name: [f"S{own}" for own in places]})
    data = wb.load(frame.assign(y=np.where(places % 2, "yes", "no")), "y")
    assert data.roles[name] == "input"
    assert wb.evaluate("naive-bayes", data).method == "Stratified 10-fold cross-validation"


def test_customers_and_products_do_not_make_one_group():
    frame = customers().assign(product=np.random.default_rng(0).integers(0, 60, 600))
    found = splits(wb.load(frame, "y", roles={"product": "id"}))
    assert len(found) == 10
    assert_kept_together(frame.customer_id, found)


@pytest.mark.parametrize("times", [2, np.arange(300) % 11 + 1])
def test_copies_stay_in_one_fold(times):
    originals = np.repeat(np.arange(300), times)
    assert_kept_together(originals, splits(wb.load(noise(300).iloc[originals], "y")))


def test_natural_duplicates_are_left_alone_but_a_doubled_coarse_table_is_not():
    frame = noise(2000)
    coarse = (frame.drop(columns="y") > 0.5).assign(e=frame.d.round(), y=frame.y)
    assert wb.evaluate("c45", coarse).method == "Stratified 10-fold cross-validation"
    assert len(wb.evaluate("c45", coarse[:1500], test=coarse[1500:]).predictions) == 500
    doubled = splits(wb.load(pd.concat([coarse] * 2), "y"))
    assert_kept_together(np.tile(np.arange(2000), 2), doubled)


def test_a_test_files_copies_of_training_rows_are_not_scored():
    rows, new = noise(300), noise(200, seed=1)
    test = pd.concat([rows[:100], new])
    result = wb.evaluate("knn", rows, test=test)
    assert result.metrics == wb.evaluate("knn", rows, test=new).metrics
    assert len(wb.evaluate("knn", rows, test=test.round(6)).predictions) <= 203
    assert len(wb.evaluate("knn", rows, test=test, independent=True).predictions) == 300
    assert not wb.evaluate("knn", rows, test=rows).sampling.is_held_out


@pytest.mark.parametrize(
    "numbers",
    [
        np.arange(1001, 1601),
        np.arange(600) * 10 + 5000,
        100_000 + np.random.default_rng(0).integers(1, 200, 600).cumsum(),
        np.sort(np.random.default_rng(0).choice(1500, 600, replace=False)) + 20_000,
        np.r_[1001:1301, 90_001:90_301],
    ],
)
def test_a_row_counter_is_no_input_however_it_counts(numbers):
    frame = noise(600).sort_values("y").assign(beleg=numbers)
    assert wb.load(frame, "y").roles["beleg"] == "id"
    assert wb.load(frame.sample(frac=1, random_state=0), "y").roles["beleg"] == "id" or (
        np.median(np.diff(numbers)) >= 10  # these could be a measurement
    )


@pytest.mark.parametrize("name", ["session_id", "voice"])
def test_large_groups_of_near_copies_stay_together(name):
    frame = noise(40).assign(**{name: [f"X{n}" for n in range(40)]}).iloc[np.arange(1200) // 30]
    frame[list("abcd")] += np.random.default_rng(0).normal(0, 0.05, (1200, 4))
    assert_kept_together(frame[name], splits(wb.load(frame, "y")))


def test_a_test_file_of_known_customers_is_warned_of():
    frame = customers()
    result = wb.evaluate("knn", frame[frame.index % 3 > 0], test=frame[::3])
    assert "100.0% of the test rows have a “customer_id”" in result.warnings[-1]


def test_years_and_whole_measurements_stay_inputs():
    incomes = np.random.default_rng(0).integers(20_000, 22_000, 100)
    data = wb.load(noise(100).assign(season=np.arange(1901, 2001), income=np.sort(incomes)), "y")
    assert wb.load(noise(100).assign(heat=np.arange(100, 600, 5)), "y").roles["heat"] == "input"
    assert data.roles["season"] == data.roles["income"] == "input"


@pytest.mark.parametrize("form", ["dated", "shuffled", "numbered", "undated"])
def test_a_series_is_tested_forward(form):
    frame = walks()
    if form == "shuffled":
        frame = frame.sample(frac=1, random_state=0)
    order = frame.date.to_numpy()
    if form in ("numbered", "undated"):
        frame = frame.drop(columns="date")
    if form == "numbered":
        frame.insert(0, "week", np.arange(len(frame)))
    found = list(wb.start("linear", wb.load(frame, "y")).folds.plan.splits)
    assert all(order[own.training].max() < order[own.test].min() for own in found)


def test_equal_rows_that_stand_together_are_no_series():
    coarse = noise(3000).round().assign(y=lambda rows: rows.a > 0)
    together = coarse.iloc[np.argsort(coarse.groupby(list("abcd"), sort=False).ngroup())]
    assert not wb.evaluate("naive-bayes", together).sampling.is_forward


def test_a_series_for_each_store_is_tested_forward():
    stores = [walks(100, seed).assign(store=f"S{seed}") for seed in range(12)]
    assert wb.evaluate("linear", wb.load(pd.concat(stores), "y")).sampling.is_forward


@pytest.mark.parametrize("name", ["signup", "last_review"])
@pytest.mark.parametrize("effect", [0, 3])
def test_a_date_that_is_an_attribute_changes_nothing(name, effect):
    frame, days = noise(1500), np.random.default_rng(1).integers(0, 2000, 1500)
    frame["y"] = frame.a + effect * days / 2000
    dated = frame.assign(**{name: pd.Timestamp("2018-01-01") + pd.to_timedelta(days, "D")})
    first, second = (wb.evaluate("linear", wb.load(own, "y")) for own in (frame, dated))
    assert first.sampling.fingerprint == second.sampling.fingerprint


def test_customers_in_time_are_new_and_later():
    ids = np.tile(np.arange(60), 40)
    frame = walks(40).iloc[np.arange(2400) // 60].assign(customer=ids)
    frame["y"] += np.random.default_rng(0).normal(size=2400)
    found = list(wb.start("linear", wb.load(frame, "y")).folds.plan.splits)
    assert_kept_together(ids, found)
    assert all(own.training.max() < own.test.min() for own in found)


def test_forward_the_baseline_knows_only_the_past():
    frame = walks()
    run = wb.start("linear", wb.load(frame, "y"), folds=3)
    y = frame.y.to_numpy()
    errors = [y[own.test] - y[own.training].mean() for own in run.folds.plan.splits]
    assert run.report.baseline == pytest.approx(np.sqrt(np.mean(np.concatenate(errors) ** 2)))


@pytest.mark.parametrize("how", [{}, {"test": noise(50, seed=3)}])
def test_inner_folds_follow_the_groups(how):
    frame = customers()
    folds = wb.start("knn", frame, **how).folds
    assert_kept_together(frame.customer_id, folds.inner(folds.whole, 5))


def test_an_edited_tree_is_tested_on_whole_groups():
    frame = customers()
    assert_kept_together(frame.customer_id, [wb.start("c45", frame, split=0.66, edits=[]).held_out])


def test_a_learning_curve_thins_whole_groups():
    curve = wb.learning_curve("knn", customers(), k=1)
    assert curve.held_out.max() < 0.62 and curve.training.min() == 1
