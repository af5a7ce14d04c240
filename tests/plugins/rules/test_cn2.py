import numpy as np
import pandas as pd
import pytest
from scipy import stats

import workbench as wb
from tests.support import (
    CLASSIFICATION_TABLES,
    answers,
    mixed_table,
    needs_shared,
    reference_scores,
    table_of,
    view_of,
)
from workbench import api
from workbench.engine.library import start
from workbench_plugins.rules.cn2 import views

QUALITIES = ["m-estimate", "laplace", "entropy"]


def fitted(frame, **params):
    """The plugin's own model, and the rows as it saw them."""
    data = frame if isinstance(frame, wb.Dataset) else wb.load(frame, target="y")
    run = start("cn2", data, **params)
    return run.model.model, run.model.prepared(run.problem.given)


def described(model):
    return [model.rules.describe(rule) for rule in range(len(model.rules))]


@pytest.mark.parametrize("quality", QUALITIES)
def test_an_ordered_list_predicts_what_it_shows(quality):
    model, data = fitted(mixed_table(missing=0.15), quality=quality, significance=0.05)
    rules, deciding = model.rules, model.rules.deciding(data)
    assert np.array_equal(model.decide(model.predict(data)), rules.outcomes[deciding])
    assert not rules.conditions_of(model.default)
    for rule in range(model.default):
        counts = np.bincount(data.y[deciding == rule], minlength=3)
        left = np.bincount(data.y[deciding >= rule], minlength=3)
        expected = counts.sum() * left / left.sum()
        test = stats.power_divergence(counts[left > 0], expected[left > 0], lambda_=0)
        m, label = np.sqrt(300) / 2, counts.argmax()
        by_hand = {
            "m-estimate": (counts[label] + m * left[label] / left.sum()) / (counts.sum() + m),
            "laplace": (counts[label] + 1) / (counts.sum() + 3),
            "entropy": -stats.entropy(counts, base=2),
        }
        assert rules.totals[rule].tolist() == counts.tolist()
        assert model.qualities[rule] == pytest.approx(by_hand[quality])
        assert test.pvalue <= 0.05 and test.pvalue < model.p_values[rule]


def test_a_p_value_is_multiplied_by_the_rules_to_choose_from():
    frame = pd.DataFrame({"c": list("uvw") * 20, "y": list("pqq") * 20})
    model, _ = fitted(frame)
    counts = model.rules.totals[0]
    test = stats.power_divergence(counts, counts.sum() * np.array([1, 2]) / 3, lambda_=0)
    assert model.p_values[0] / test.pvalue == pytest.approx(6)  # three values, and their negations


@pytest.mark.parametrize("params", [{}, {"ordered": False}, {"check_conditions": False}])
@pytest.mark.parametrize("spread", [0, 1])
def test_rules_in_noise_seldom_look_significant(params, spread):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(20):
        frame = mixed_table().assign(y=rng.choice(["p", "q"], 300), w=rng.lognormal(0, spread, 300))
        model, _ = fitted(wb.load(frame, target="y").with_role("w", "weight"), **params)
        alarms += (model.p_values < 0.05).any()
    assert alarms <= 2


@pytest.mark.parametrize("quality", QUALITIES)
def test_unordered_rules_vote_with_all_their_rows(quality):
    model, data = fitted(mixed_table(missing=0.15), ordered=False, quality=quality)
    covers = np.array([model.rules.covers(rule, data) for rule in range(model.default)])
    counts = covers @ np.eye(3)[data.y]
    assert np.array_equal(model.rules.totals[:-1], counts)
    assert np.array_equal(model.rules.outcomes[:-1], counts.argmax(axis=1))
    matched = covers.any(axis=0)
    expected = np.where(matched, (covers.T @ counts).argmax(axis=1), np.bincount(data.y).argmax())
    assert np.array_equal(model.decide(model.predict(data)), expected)
    selected = views.select_rule(model, data, model.default)
    assert selected.rows.tolist() == np.flatnonzero(~matched).tolist()
    assert selected.description.startswith("IF no other rule applies")


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_finds_the_best_pair_of_tests(seed):
    frame = mixed_table(80, seed)[["colour", "shape", "y"]]
    frame["size"] = np.random.default_rng(seed).choice(list("sml"), 80)
    tests = [
        frame[name] == value for name in ("colour", "shape", "size") for value in set(frame[name])
    ]
    tests += [~test for test in tests]
    counts = [frame.y[a & b].value_counts() for a in tests for b in tests if (a & b).any()]
    best = max((own.max() + 1) / (own.sum() + 3) for own in counts)
    model, _ = fitted(
        frame, quality="laplace", beam_width=50, max_conditions=2, check_conditions=False
    )
    assert model.qualities[0] == pytest.approx(best)


def test_a_second_condition_must_beat_chance():
    frame = mixed_table().assign(y=np.random.default_rng(1).choice(["p", "q"], 300))
    checked, free = (fitted(frame, check_conditions=own)[0].rules for own in (True, False))
    assert np.diff(checked.starts).mean() < 1.5 < np.diff(free.starts).mean()
    frame["y"] = np.where((frame.colour == "red") != (frame["shape"] == "flat"), "p", "q")
    model, data = fitted(frame)
    assert np.array_equal(model.decide(model.predict(data)), data.y)


def test_a_range_of_numbers_is_found_with_short_thresholds():
    x = np.arange(100) + 0.123456
    frame = pd.DataFrame({"x": x, "y": np.where((x > 20) & (x < 80), "in", "out")})
    assert described(fitted(frame, ordered=False)[0])[0] == "IF 19.6 < x ≤ 79.6 THEN y = in"
    assert described(fitted(frame)[0]) == [
        "IF x ≤ 19.6 THEN y = out",
        "IF x ≤ 79.6 THEN y = in",
        "IF always THEN y = out",
    ]


def test_missing_values_can_be_the_evidence():
    frame = pd.DataFrame({"c": ["a", "b", "c", None, None] * 10, "y": list("nnnyy") * 10})
    assert wb.fit("cn2", wb.load(frame, target="y")).predict(frame).tolist() == frame.y.tolist()
    frame["c"] = [1.0, 2.0, 3.0, np.nan, np.nan] * 10
    assert wb.fit("cn2", wb.load(frame, target="y")).predict(frame).tolist() == frame.y.tolist()


def test_a_weight_counts_as_repeated_rows():
    frame = mixed_table(120, missing=0.1)
    weights = np.random.default_rng(0).integers(1, 4, len(frame))
    weighted = wb.load(frame.assign(w=weights), "y", roles={"w": "weight"}, weights="counts")
    assert described(fitted(weighted)[0]) == described(
        fitted(frame.loc[frame.index.repeat(weights)])[0]
    )
    light = wb.load(frame.assign(w=1 / 128), target="y").with_role("w", "weight")
    assert described(fitted(light)[0]) == described(fitted(frame)[0])


def test_stricter_limits_give_fewer_or_broader_rules():
    frame = mixed_table()
    assert len(fitted(frame, significance=1e-6)[0].rules) < len(fitted(frame)[0].rules)
    rules = fitted(frame, min_coverage=20, max_conditions=1)[0].rules
    assert (rules.totals[:-1].max(axis=1) >= 20).all() and np.diff(rules.starts).max() == 1


@pytest.mark.parametrize("ordered", [True, False])
def test_degenerate_tables_give_usable_probabilities(ordered):
    two = pd.DataFrame({"x": [1.0, 2.0], "same": 1.0, "empty": np.nan, "y": ["a", "b"]})
    model, data = fitted(two, ordered=ordered, significance=0.05)
    assert model.summary() == {"rules": 1} and np.allclose(model.predict(data), 0.5)
    model, data = fitted(two, ordered=ordered, **model.advice()[0].params)
    assert model.decide(model.predict(data)).tolist() == [0, 1]
    model = wb.fit("cn2", wb.load(mixed_table(), target="y"), ordered=ordered)
    shares = model.predict_proba(mixed_table(20).assign(colour="pink", a=np.nan))
    assert np.allclose(shares.sum(axis=1), 1) and (shares > 0).all(axis=None)


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.parametrize("quality", QUALITIES)
def test_working_repeats_the_search_for_a_rule(ordered, quality):
    data = wb.load(mixed_table(missing=0.1), target="y")
    model, _ = fitted(data, ordered=ordered, quality=quality)
    for rule in (0, model.default // 2, model.default - 1):
        request = api.Request(options={"rule": rule + 1})
        view = view_of("cn2", data, "Working", request, ordered=ordered, quality=quality)
        table = table_of(view)
        assert table.IF.iloc[view.highlight] == model.rules.premise(rule)
        assert table.Outcome.iloc[view.highlight] == "Chosen"
        assert table.IF.is_unique and table.index.value_counts().max() <= 6


@needs_shared
def test_accuracy_is_at_least_that_of_orange():
    names = [name for name in CLASSIFICATION_TABLES if "accuracy" in answers(name)["cv"]["cn2"]]
    theirs = [answers(name)["cv"]["cn2"]["accuracy"] for name in names]
    assert reference_scores("cn2", names, "accuracy").mean() >= np.mean(theirs)


def test_an_unseen_value_is_not_given_to_whichever_class_came_last():
    counts = [600, 370, 30]
    frame = pd.DataFrame({"c": np.repeat(list("uvw"), counts), "y": np.repeat(list("pqr"), counts)})
    assert wb.fit("cn2", frame).predict(pd.DataFrame({"c": ["new", None]})).tolist() == ["p", "p"]
