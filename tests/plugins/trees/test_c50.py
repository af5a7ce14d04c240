from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import (
    LARGER_TABLES,
    RAW,
    credit_card,
    mixed_table,
    needs_shared,
    reference_scores,
    table_of,
    view_of,
)
from workbench import api
from workbench.data.records import pack, unpack
from workbench.engine.library import start
from workbench.engine.tasks.showing import ShownModel
from workbench_plugins.trees.c50 import C50Params
from workbench_plugins.trees.c50.boosting import reweighted
from workbench_plugins.trees.c50.learner import fit

VARIANTS = [
    {},
    {"rules": True},
    {"trials": 4},
    {"rules": True, "trials": 3, "winnow": True, "subsets": False},
]


def mixed(**options):
    return wb.load(mixed_table(**options), target="y")


def shown(data, **params):
    run = start("c50", data, **params)
    return ShownModel(run)


def rules_in(view):
    rules = view.rules
    return {
        (frozenset(rules.premise(r).split(" AND ")), rules.outcome_label(r)): (
            rules.coverage[r],
            rules.coverage[r] - rules.totals[r, rules.outcomes[r]],
        )
        for r in range(len(rules))
    }


def test_textbook_tree():
    assert rules_in(view_of("c50", credit_card(), "Rules")) == {
        (frozenset({"sex = Female"}), "Yes"): (7, 1),
        (frozenset({"sex = Male", "credit_card_insurance = No"}), "No"): (6, 1),
        (frozenset({"sex = Male", "credit_card_insurance = Yes"}), "Yes"): (2, 0),
    }
    assert view_of("c50", credit_card(), "Tree").tree.premise(1) == "sex = Female"


def test_textbook_rule_set():
    view = view_of("c50", credit_card(), "Rules", rules=True)
    assert list(rules_in(view).items()) == [
        ((frozenset({"sex = Male", "credit_card_insurance = No"}), "No"), (6, 1)),
        ((frozenset({"credit_card_insurance = Yes"}), "Yes"), (3, 0)),
        ((frozenset({"sex = Female"}), "Yes"), (7, 1)),
    ]
    assert view.extra[0].values == pytest.approx([0.75, 0.8, 7 / 9])
    assert "Default class: Yes" in view.caption
    result = wb.evaluate("c50", credit_card(), rules=True, on_training=True)
    assert result.metrics["accuracy"] == pytest.approx(13 / 15)


@pytest.mark.parametrize("n_values", [9, 300])
def test_values_that_behave_alike_share_a_branch(n_values):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, n_values, 40 * n_values)
    classes = np.where(rng.random(len(codes)) < 0.05, rng.integers(0, 3, len(codes)), codes % 3)
    frame = pd.DataFrame({"town": [f"t{c}" for c in codes], "y": [f"c{k}" for k in classes]})
    tree = view_of("c50", wb.load(frame, "y", kinds={"town": "nominal"}), "Tree").tree
    groups = [
        {int(tree.inputs[0].labels[code][1:]) for code in tree.condition(leaf).codes}
        for leaf in np.flatnonzero(tree.is_leaf)
    ]
    assert sorted(groups, key=min) == [set(range(k, n_values, 3)) for k in range(3)]


def test_a_split_can_have_more_than_two_groups():
    frame = pd.DataFrame({"letter": list("abcdef") * 30, "y": list("pqrpqr") * 30})
    tree = view_of("c50", wb.load(frame, "y"), "Tree").tree
    assert [tree.condition(child).codes for child in tree.children(0)] == [(0, 3), (1, 4), (2, 5)]


def test_working_charges_for_the_ways_to_group_values():
    frame = pd.DataFrame({"letter": list("abcd") * 10, "y": list("ppqq") * 10})
    row = table_of(view_of("c50", wb.load(frame, "y"), "Working")).loc["letter"]
    assert (row["Split"], row["Gain"]) == ("2 branches", 1)
    assert row["MDL gain"] == pytest.approx(1 - np.log2(7) / 40)


def test_global_pruning_costs_at_most_one_standard_error():
    shrunk = 0
    for seed in range(6):
        data = mixed(rows=600, seed=seed, missing=0.05)
        trees = [view_of("c50", data, "Tree", global_pruning=on).tree for on in (False, True)]
        before, after = (tree.error[tree.is_leaf].sum() for tree in trees)
        assert before - 1e-9 <= after <= before + np.sqrt(before * (1 - before / 600))
        shrunk += len(trees[1]) < len(trees[0])
    assert shrunk >= 4


@pytest.mark.parametrize("missing", [0, 0.15])
def test_rules_vote_as_they_are_shown(missing):
    model = shown(mixed(rows=5000, missing=missing), rules=True)
    view, data = model.render(0, api.Request()), model.data
    rules, votes = view.rules, np.zeros((len(data), 3))
    for rule in range(len(rules)):
        covered = rules.covers(rule, data)
        counts = np.bincount(data.y[covered], minlength=3)
        assert counts == pytest.approx(rules.totals[rule])
        votes[covered, rules.outcomes[rule]] += (counts[rules.outcomes[rule]] + 1) / (
            covered.sum() + 2
        )
    predicted, is_covered = model.fitted.apply(data)[0], votes.any(axis=1)
    assert (predicted == votes.argmax(axis=1))[is_covered].all()
    if not is_covered.all():
        assert set(predicted[~is_covered]) == {np.bincount(data.y[~is_covered]).argmax()}
    tree = wb.fit("c50", mixed(rows=5000, missing=missing), global_pruning=False)
    assert 0 < len(rules) < tree.summary["leaves"]


def test_boosting_adds_equal_amounts_to_the_wrong_rows():
    weights, wrong = np.array([0.5, 1.5, 1, 1, 2, 2]), np.array([1, 1, 0, 0, 0, 0], bool)
    after = reweighted(weights, wrong, np.full(6, 8 / 6))
    assert after == pytest.approx([1, 2, 5 / 6, 5 / 6, 10 / 6, 10 / 6])


@pytest.mark.parametrize("rules", [False, True])
def test_boosting_helps_on_a_diagonal(rules):
    x = np.random.default_rng(0).normal(size=(3000, 5))
    frame = pd.DataFrame(x, columns=list("abcde")).assign(y=np.where(x.sum(axis=1) > 0, "p", "q"))
    train, test = wb.load(frame[:500], "y"), frame[500:]
    one, ten = (wb.fit("c50", train, rules=rules, trials=trials) for trials in (1, 10))
    assert ten.summary["trials"] == 10
    assert (ten.predict(test) == test.y).mean() > (one.predict(test) == test.y).mean() + 0.04


def test_each_trial_can_be_shown_and_the_errors_are_those_of_the_vote():
    data = mixed(rows=400)
    first, third = (
        view_of("c50", data, "Tree", api.Request(options={"trial": k}), trials=5) for k in (1, 3)
    )
    assert (third.controls[0].value, third.controls[0].high) == (3, 5)
    assert third.tree.weight[0] == pytest.approx(400)
    assert third.tree.totals[0] != pytest.approx(first.tree.totals[0])
    assert third.tree.is_leaf.sum() <= 1.1 * first.tree.is_leaf.sum() + 5
    errors = table_of(view_of("c50", data, "Boosting", trials=5).views[1])
    final = wb.evaluate("c50", data, trials=5, on_training=True).metrics["error_rate"]
    assert errors["Vote so far"].iloc[-1] == pytest.approx(final)


def test_boosting_a_perfect_tree_is_abandoned_and_says_so():
    frame = pd.DataFrame({"x": np.arange(40) % 10, "y": np.where(np.arange(40) % 10 < 5, "p", "q")})
    model = wb.fit("c50", wb.load(frame, "y"), trials=10)
    assert model.summary["leaves"] == 2
    assert "no errors to learn from" in model.advice[0].text


def test_winnowing_sets_noise_aside():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 30))).add_prefix("x")
    frame["y"] = np.where((frame.x3 + frame.x7 > 0) ^ (rng.random(400) < 0.05), "p", "q")
    table = table_of(view_of("c50", wb.load(frame, "y"), "Attributes", winnow=True))
    kept = table[table.Winnowing == "Kept"]
    assert {"x3", "x7"} <= set(kept.index) and len(kept) < 10
    assert (kept.Importance[["x3", "x7"]] > 0.05).all()
    assert not table.drop(kept.index).Usage.any()


@pytest.mark.parametrize(("rules", "expected"), [(False, (15, 8)), (True, (13, 9))])
def test_attribute_usage(rules, expected):
    usage = table_of(view_of("c50", credit_card(), "Attributes", rules=rules)).Usage * 15
    assert usage[["sex", "credit_card_insurance", "age"]].tolist() == pytest.approx([*expected, 0])


def test_a_weight_counts_like_copies():
    data = shown(mixed(rows=200)).data
    copies = np.random.default_rng(0).integers(1, 4, 200)
    both = replace(data, weights=copies * 1.0), data.take(np.repeat(np.arange(200), copies))
    context = api.Context(np.random.default_rng(0))
    for params in (C50Params(), C50Params(rules=True), C50Params(trials=3)):
        weighted, copied = (fit(own, params, context).predict(data) for own in both)
        assert weighted == pytest.approx(copied)


def test_looking_up_logarithms_finds_the_same_splits():
    data = shown(mixed(rows=300, missing=0.1)).data
    data = replace(data, weights=np.random.default_rng(0).integers(2, 90, 300) / 32)
    level = api.trees.level_at(view_of("c50", mixed(), "Tree").tree, data, 0)
    plain, fine = (
        api.trees.Candidates.search(level, api.trees.SplitRule("entropy", 2, 0.1, 9, grain=grain))
        for grain in (1, 32)
    )
    assert fine.found == pytest.approx(plain.found)


def test_threads_do_not_change_the_result():
    data, params = shown(mixed(rows=25_000)).data, C50Params(rules=True, winnow=True)
    one, two = (fit(data, params, api.Context(np.random.default_rng(0), n)) for n in (1, 2))
    assert (one.predict(data) == two.predict(data)).all()


def awkward_tables():
    rng = np.random.default_rng(0)
    yield pd.DataFrame({"x": [1.5, 2.5], "y": ["p", "q"]})
    yield pd.DataFrame({"x": [1.5] * 20, "z": np.nan, "y": ["p", "q"] * 10})
    yield mixed_table(missing=0.4).assign(same="a", empty=np.nan)
    yield pd.DataFrame(rng.normal(size=(40, 1000))).add_prefix("x").assign(y=["p", "q"] * 20)
    codes = rng.integers(0, 5000, 6000)
    near = codes % 50 + rng.random(len(codes))
    yield pd.DataFrame(
        {"town": pd.Categorical(codes), "x": near, "y": [f"c{c % 50}" for c in codes]}
    )


@pytest.mark.parametrize("params", VARIANTS)
def test_awkward_tables_fit_show_and_survive_packing(params):
    for frame in awkward_tables():
        model = shown(wb.load(frame, "y"), **RAW, **params)
        for tab in range(len(model.model_renderers)):
            assert isinstance(unpack(pack(model.render(tab, api.Request()))), api.View)
        copy = unpack(pack(model.fitted.model), "workbench_plugins")
        assert (copy.predict(model.data) == model.fitted.apply(model.data)[1]).all()


@pytest.mark.parametrize("params", VARIANTS)
def test_unseen_values_are_predicted_and_nothing_is_certain(params):
    rows = mixed_table(seed=1).assign(colour="mauve")
    probabilities = wb.fit("c50", mixed(), **params).predict_proba(rows).to_numpy()
    assert probabilities.min() > 0 and probabilities.max() < 1


@needs_shared
@pytest.mark.parametrize(("params", "peer"), [({}, 0.877), ({"rules": True}, 0.881)])
def test_accuracy_on_the_reference_folds(params, peer):
    assert reference_scores("c50", LARGER_TABLES, "accuracy", **params).mean() >= peer - 0.005
