import numpy as np
import pandas as pd
import pytest
from scipy import stats

import workbench as wb
from workbench.data.columns import Column
from workbench.data.examples import Examples
from workbench.evaluation.comparison.entries import Entry
from workbench.evaluation.comparison.experiment import Cell, Experiment
from workbench.evaluation.comparison.leaderboard import Leaderboard
from workbench.evaluation.comparison.ranks import Ranks
from workbench.evaluation.comparison.verdicts import holm, verdicts
from workbench.evaluation.predictions import score_predictions
from workbench.evaluation.sampling import Sampling

TARGET = Column("y", "nominal", ("no", "yes"))


def entries(y, **predictions):
    rows = np.arange(len(y))
    data = Examples(np.zeros((0, len(y))), (), y, TARGET, np.ones(len(y)), rows)
    sampling = Sampling.of(data, rows % 10, 1 / 9)
    return [
        Entry(name, score_predictions(data, data, own, np.eye(2)[own], "Folds", "yes", sampling))
        for name, own in predictions.items()
    ]


def test_the_earthquake_example():
    days = np.arange(1000)
    never, five, often = ((days < count).astype(int) for count in (0, 5, 50))
    board = Leaderboard(entries((days == 0).astype(int), never=never, often=often, five=five))
    assert board.metric == "auc" and board.leader.name == "five"
    assert board.ranked("accuracy").leader.name == "never"
    assert "not clearly better than always guessing" in board.ranked("accuracy").headline

    frame = board.ranked("recall", floor=("accuracy", 0.99)).frame
    assert list(frame.index) == ["five", "never", "Always “no”", "often"]
    assert list(frame.accuracy) == pytest.approx([0.996, 0.999, 0.999, 0.951])
    assert frame.verdict["often"] == "misses the floor"
    assert "No run has" in board.ranked(floor=("precision", 0.5)).headline


@pytest.fixture(scope="module")
def churn():
    rng = np.random.default_rng(0)
    y = rng.random(600) < 0.27
    frame = pd.DataFrame({"x": rng.normal(size=600) + y, "y": np.where(y, "yes", "no")})
    return wb.load(frame, target="y")


def least_cost(miss):
    return "logistic", {"decision": wb.decision("cost", costs=f"yes as no={miss}")}


def test_two_classes_rank_by_auc_with_accuracy_beside_it(churn):
    board = wb.compare(["logistic", ("c45", {"min_leaf": 20})], churn, floor=("recall", 0.1))
    assert board.metric == "auc"
    assert {"AUC", "Accuracy", "Recall"} <= {column.name for column in board.view().columns}
    trial = wb.experiment([churn], ["logistic"])
    accuracy = wb.evaluate("logistic", churn).details["accuracy"].text
    assert trial.metrics == ["auc"] and accuracy in trial.view().columns[2].values[0]
    with pytest.raises(wb.WorkbenchError, match="costs"):
        board.ranked("mean_cost")


def test_runs_and_the_baseline_are_ranked_under_the_last_costs(churn):
    techniques = [least_cost(2), "naive-bayes", least_cost(5)]
    board = wb.compare(techniques, churn)
    assert board.metric == "mean_cost" and board.leader.position == 2
    assert board.frame.mean_cost.is_monotonic_increasing
    for run in board.standings:
        _, false_alarms, misses, _ = run.evaluation.counts
        assert board.frame.total_cost[run.name] == false_alarms + 5 * misses
    assert board.frame.total_cost["Always “yes”"] == (churn.frame.y == "no").sum()
    assert "5 for “yes” as “no”" in board.view().caption and board.names[2] in board.note
    assert "Always “no”" in board.ranked("accuracy").frame.index
    costs = wb.experiment([churn], techniques).scores.iloc[0]
    assert list(costs) == pytest.approx(list(board.frame.mean_cost[board.names]))


@pytest.mark.parametrize("rule", [least_cost(9)[1]["decision"], wb.decision("threshold", at=0.1)])
def test_no_run_leads_from_below_the_baseline(churn, rule):
    board = wb.compare(["logistic"], churn, decision=rule, rank_by="accuracy")
    assert board.frame.technique.iloc[0] == "baseline" and "leader" not in set(board.frame.verdict)
    assert board.headline.startswith("No run beats guessing")


def test_the_headline_gives_the_verdict_of_the_table():
    rng, y = np.random.default_rng(0), np.arange(300) // 10 % 2
    for _ in range(30):
        runs = {name: y ^ (rng.random(300) < 0.45) for name in "abcd"}
        board = Leaderboard(entries(y, **runs)).ranked(against="baseline")
        is_better = board.frame.verdict[board.leader.name] == "better"
        assert ("and is clearly better" in board.headline) == is_better


def test_forward_in_time_the_baseline_knows_only_the_past():
    frame = pd.DataFrame({"t": np.arange(300), "x": np.arange(300) % 7})
    data = wb.load(frame.assign(y=np.where(frame.t < 80, "no", "yes")), "y")
    board = wb.compare(["naive-bayes"], data, time="t", rank_by="accuracy")
    baseline = board.frame.loc["The commonest class so far"]
    assert baseline.accuracy == pytest.approx(board.leader.evaluation.baseline)


def test_leave_one_out_has_verdicts_on_auc_against_a_half(churn):
    frame = wb.compare(["naive-bayes"], churn.take(np.arange(150)), leave_one_out=True).frame
    baseline = frame.iloc[-1]
    assert (baseline.auc, baseline.verdict) == (0.5, "worse") and np.isnan(baseline.low)


def test_holms_adjustment():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_a_picked_leader_pays_for_every_pair():
    rng = np.random.default_rng(0)
    scores = [rng.normal(mean, 0.02, 10) for mean in (0.9, 0.85, 0.85, 0.85)]
    ts = [stats.ttest_rel(scores[0], own).statistic / np.sqrt(1 + 10 / 9) for own in scores[1:]]
    least = 2 * stats.t.sf(max(ts), 9)
    for was_picked, comparisons in ((False, 3), (True, 6)):
        found = verdicts(scores, 1 / 9, 0, was_picked)
        assert min(own.p for own in found.values()) == pytest.approx(comparisons * least)


def nearest_mean(x, y):
    """Cross-validated predictions of a real learner, so that training sets do overlap."""
    predicted = np.empty(len(y), int)
    for fold in range(10):
        is_tested = np.arange(len(y)) % 10 == fold
        no, yes = (x[~is_tested & (y == k)].mean(axis=0) for k in (0, 1))
        predicted[is_tested] = (x[is_tested] - (no + yes) / 2) @ (yes - no) > 0
    return predicted


def share_called_different(n_rows, first, second, shared, trials):
    """Two learners have the given accuracies at best, and ``shared`` of their noise in common."""
    rng, called = np.random.default_rng(0), 0
    for _ in range(trials):
        y, common = rng.integers(0, 2, n_rows), rng.normal(size=(n_rows, 4))
        predictions = {}
        for name, accuracy in (("a", first), ("b", second)):
            noise = shared**0.5 * common + (1 - shared) ** 0.5 * rng.normal(size=(n_rows, 4))
            predictions[name] = nearest_mean(noise + y[:, None] * stats.norm.ppf(accuracy), y)
        called += Leaderboard(entries(y, **predictions)).frame.verdict[["a", "b"]].eq("worse").any()
    return called / trials


def test_equal_learners_are_seldom_called_different():
    assert share_called_different(300, 0.8, 0.8, 0.5, 150) <= 0.05


def test_a_five_point_gap_is_usually_found():
    assert share_called_different(2000, 0.85, 0.8, 0.5, 50) > 0.7


def test_demsars_example():
    """The ranks of his table 6, with the figures of his section 3.2.2."""
    rows = [(4, 3, 2, 1), (1, 2, 3, 4), (4, 1, 2, 3), (4, 1, 3, 2), (4, 2, 3, 1), (1, 2.5, 4, 2.5)]
    rows += [(3, 2, 4, 1), (2.5, 2.5, 4, 1), (4, 3, 2, 1), (2.5,) * 4, (4, 2.5, 1, 2.5)]
    table = np.array([*rows, (3, 2, 4, 1), (4, 1, 2, 3), (3, 1, 4, 2)])
    ranks = Ranks.of(-table)
    assert ranks.means == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    assert ranks.critical_difference == pytest.approx(1.25, abs=5e-3)
    assert ranks.friedman == pytest.approx(tuple(stats.friedmanchisquare(*table.T)))


def test_ranks_say_what_they_leave_out():
    def cell(error):
        return Cell({"rmse": error}, {}, "rmse", "folds") if error else Cell(failure="Broke.")

    table = [[1, 2, 3, 0], [1, 3, 2, 0], [2, 0, 1, 0], [1, 2, 3, 0], [0, 0, 0, 0]]
    result = Experiment(list("vwxyz"), list("abcd"), [[*map(cell, row)] for row in table])
    assert result.mean_ranks.to_dict() == pytest.approx({"a": 1, "b": 7 / 3, "c": 8 / 3})
    assert result.left_out == ["x", "z", "d"] and "x, z, d" in result.notes[0]
    assert result.scores.loc["x", "c"] == 1 and result.failures["x", "b"] == "Broke."
