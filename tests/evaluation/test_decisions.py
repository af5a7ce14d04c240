import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_curve

import workbench as wb
from tests.support import mixed_table
from workbench.data.records import pack, unpack
from workbench.engine.library import start
from workbench.evaluation.decision_options import decision
from workbench.evaluation.decisions import Decision, Rule, decided
from workbench.evaluation.predictions import score_predictions
from workbench.evaluation.thresholds import Matrices, Ranking


def scored(is_yes, scores, weights=None):
    """The evaluation of a model that gives these probabilities of "yes"."""
    frame = pd.DataFrame({"x": np.arange(len(scores)), "y": np.where(is_yes, "yes", "no")})
    data = wb.load(frame if weights is None else frame.assign(w=weights), target="y")
    rows = start("c45", data if weights is None else data.with_role("w", "weight")).problem.examples
    shares = np.column_stack([1 - np.asarray(scores), scores])
    shares = shares if rows.target.labels[1] == "yes" else shares[:, ::-1]
    return score_predictions(rows, rows, shares.argmax(axis=1), shares, "Test", "yes")


def noisy(rows=400, seed=0, signal=0.3, digits=2):
    rng = np.random.default_rng(seed)
    is_yes = rng.random(rows) < 0.15
    return is_yes, (0.6 * rng.random(rows) + signal * is_yes).round(digits)


def test_textbook_example_9_five_alarms_beat_none():
    days = np.arange(1000)
    never = scored(days == 2, np.where(days < 5, 0.2, 0.001))
    assert never.counts == (0, 0, 1, 999) and never.metrics["accuracy"] == 0.999
    assert never.metrics["precision"] is None and never.missed_rare_classes

    rule, five = decided(never, decision("recall", accuracy=0.99))
    assert five.counts == (1, 4, 0, 995) and 0.001 < rule.threshold < 0.2
    expected = {"accuracy": 0.996, "error_rate": 0.004, "recall": 1, "specificity": 0.995996}
    expected |= {"false_positive_rate": 0.004004, "precision": 0.2, "f1": 0.333333}
    assert {name: five.metrics[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert five.warnings == [] and "guessing" not in five.headline


@pytest.mark.parametrize("seed", range(4))
def test_thresholds_agree_with_scikit_learn_with_ties_and_weights(seed):
    is_yes, scores = noisy(seed=seed)
    weights = np.random.default_rng(seed).integers(1, 4, len(scores))
    precision, recall, _ = precision_recall_curve(is_yes, scores, sample_weight=weights)
    result = scored(is_yes, scores, weights)

    def on_all_rows(wanted):
        rule, _ = decided(result, wanted)
        chosen = result.with_predicted(rule.decide(result.probabilities))
        return chosen.metrics

    best = (2 * precision * recall / (precision + recall)).max()
    assert on_all_rows(decision("f1"))["f1"] == pytest.approx(best)
    floored = on_all_rows(decision("recall", precision="40%"))
    assert floored["recall"] == pytest.approx(recall[precision >= 0.4].max())


@pytest.mark.parametrize("rows", [50, 8192, 10_000])
def test_running_totals_give_the_matrix_of_any_threshold(rows):
    result = scored(*noisy(rows), np.arange(rows) % 3 + 1)
    matrices = Matrices(Ranking.of(result))
    for threshold in (0, 0.1, 0.3, 0.555, 1):
        predicted = Rule(result.positive_index, threshold).decide(result.probabilities)
        assert np.array_equal(matrices.at(threshold), result.with_predicted(predicted).matrix)


def test_a_tuned_threshold_is_scored_by_rows_that_did_not_choose_it():
    honest, flattered = [], []
    for seed in range(30):
        result = scored(*noisy(120, seed, signal=0, digits=6))
        rule, scores = decided(result, decision("f1"))
        honest.append(scores.metrics["mcc"] or 0)
        flattered.append(result.with_predicted(rule.decide(result.probabilities)).metrics["mcc"])
    assert np.mean(honest) < 0.03 and np.mean([own or 0 for own in flattered]) > 0.07
    assert "other parts chose" in scores.notes[-1]


def test_floors_that_are_not_kept_are_reported():
    result = scored(*noisy(signal=0.05))
    assert "No threshold gives 99% accuracy" in " ".join(
        decided(result, decision("recall", accuracy=0.99))[1].warnings
    )
    outcomes = [
        decided(scored(*noisy(200, seed, 0.15, 6)), decision("recall", precision=0.5))[1]
        for seed in range(20)
    ]
    are_short = [own.metrics["precision"] < 0.5 for own in outcomes]
    assert any(are_short)
    assert are_short == ["short of the floor" in " ".join(own.warnings) for own in outcomes]


def test_top_rows_are_a_count_and_a_sorted_table_does_not_flatter_them():
    result = scored([1, 1, 0, 0, 1, 0], [0.9, 0.9, 0.4, 0.3, 0.3, 0.1])
    tops = [decided(result, decision("top", rows=rows))[1] for rows in (1, 3, 4, 5, "99")]
    assert [top.counts.tp + top.counts.fp for top in tops] == [1, 3, 4, 5, 6]

    tied = scored(np.arange(2000) < 500, np.full(2000, 0.25))
    precision = decided(tied, decision("top", rows=500))[1].metrics["precision"]
    assert precision == pytest.approx(0.25, abs=0.06)


def test_top_rows_of_an_older_project_stay_a_threshold():
    result = scored([1, 1, 0, 0, 1, 0], [0.9, 0.9, 0.4, 0.3, 0.3, 0.1])
    tops = [decided(result, Decision("top", rows))[1] for rows in (1, 3, 4, 5, 99)]
    assert not any(top.ruling.rule.top_rows for top in tops)
    assert [own.counts.tp + own.counts.fp for own in tops] == [2, 3, 3, 5, 6]
    assert ["Equal scores" in " ".join(own.warnings) for own in tops] == [1, 0, 1, 0, 0]


@pytest.mark.parametrize(
    "costs",
    [
        "yes as no = 4, no as yes = 1",
        {("yes", "no"): 4},
        [[0, 1], [4, 0]],
        pd.DataFrame([[0, 4], [1, 0]], ["yes", "no"], ["yes", "no"]),
    ],
)
def test_costs_in_every_form(costs):
    result = scored([0, 0, 1, 0, 1], [0.1, 0.19, 0.15, 0.21, 0.3])
    _, cheap = decided(result, decision("cost", costs=costs))
    assert cheap.counts == (1, 1, 1, 2)
    assert (cheap.metrics["total_cost"], cheap.metrics["mean_cost"]) == (5, 1)
    assert "a cost of 5, against 3 for always guessing “yes”" in cheap.headline


def test_labels_in_cost_text_may_hold_signs_and_commas():
    costs = decision("cost", costs=">=50K as <50K = 2.5, a, b as c=1e2").costs
    assert costs == [(">=50K", "<50K", 2.5), ("a, b", "c", 100)]


def test_other_rows_get_the_likeliest_other_class():
    shares = np.array([[0.2, 0.5, 0.3], [0.1, 0.3, 0.6], [0.1, 0.45, 0.45]])
    assert Rule(0, 0.2).decide(shares).tolist() == [0, 2, 1]


@pytest.mark.parametrize("testing", [{}, {"repeats": 2, "folds": 3}, {"bootstrap": 5}])
def test_the_rule_travels_in_the_model(testing):
    table, options = mixed_table(), {"positive": "q", "decision": decision("f1"), **testing}
    model = unpack(pack(wb.fit("naive-bayes", table, **options)))
    is_called = model.predict_proba(table)["q"] >= model.rule.threshold
    assert ((model.predict(table) == "q") == is_called).all() and 0 < is_called.mean() < 1
    result = wb.evaluate("naive-bayes", table, **options)
    assert result.matrix.sum() == pytest.approx(len(np.unique(result.rows)))
    assert result.interval("recall").low < result.metrics["recall"]


def test_a_class_that_only_the_test_rows_have_is_paid_for_but_never_predicted():
    table = mixed_table()
    training, wanted = table[table.y != "r"], decision("cost", costs={("r", "p"): 9})
    result = wb.evaluate("naive-bayes", training, test=table, decision=wanted, independent=True)
    cells = result.confusion
    assert cells["r"].sum() == 0
    wrong = len(table) - np.trace(cells)
    assert result.metrics["total_cost"] == wrong + 8 * cells.loc["r", "p"]
    model = wb.fit("naive-bayes", training, test=table, decision=wanted)
    assert model.predict(table).tolist() == result.predictions.predicted.tolist()
    with pytest.raises(wb.WorkbenchError, match="needs training rows of “r”"):
        decided(result.with_positive("r"), decision("f1"))


def test_constant_probabilities_are_named_as_the_cause():
    result = scored(np.arange(100) < 10, np.full(100, 0.1))
    assert "Balance the classes" in " ".join(decided(result, decision("f1"))[1].warnings)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("f2", {}, "no decision rule"),
        ("f1", {"at": 1}, "no options"),
        ("recall", {"accuracy": 0.9, "precision": 0.5}, "accuracy or precision"),
        ("recall", {"accuracy": 99}, "from 0 to 1"),
        ("threshold", {"at": "half"}, "must be a number"),
        ("top", {"rows": 2.5}, "whole"),
        ("cost", {"costs": "yes = 5"}, "square matrix"),
        ("cost", {"costs": [[0, 1]]}, "square matrix"),
        ("cost", {"costs": np.ones((3, 3))}, "has 2 classes"),
        ("cost", {"costs": "yess as no = 5"}, "Did you mean “yes”"),
    ],
)
def test_mistakes_are_explained(kind, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        decided(scored(*noisy(40)), decision(kind, **options))
