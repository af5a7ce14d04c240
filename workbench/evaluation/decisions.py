"""From probabilities to a decision: choosing a rule, and scoring it honestly."""

from dataclasses import field, replace
from typing import Literal

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.data.columns import counted, format_count, format_number, format_share
from workbench.data.records import Record
from workbench.errors import WorkbenchError
from workbench.evaluation.classification import ClassEvaluation, class_index
from workbench.evaluation.rule import NEVER, Rule, Ruling, likeliest_other
from workbench.evaluation.thresholds import Ranking

__all__ = ["Decision", "Kind", "Rule", "cost_matrix", "decided", "share_text"]

Kind = Literal["threshold", "recall", "cost", "f1", "top"]

_MOST_BLOCKS = 10
_SLACK = 1e-9
_CROSS_FITTED = "Each part of the test rows is scored with a threshold that the other parts chose."
_BY_HAND = "The threshold was set by hand while looking at these rows, which flatters the figures."
_TOO_COSTLY = "The rule costs more than always guessing one class."
_NO_RANKING = (
    "The model gives every row the same probability, so no rule can tell rows apart. "
    "Balance the classes instead."
)


class Decision(Record):
    """How the user wants classes to be decided.

    ``value`` is the threshold, the floor of the metric ``floor_of``, or the number of top rows.
    Costs are a whole ``matrix``, or ``costs`` of (actual, predicted, cost). ``by_hand`` marks a
    threshold that was set while looking at the test rows. Top rows are a count if ``is_count``;
    projects from before that keep the threshold that so many tested rows reached.
    """

    kind: Kind
    value: float = 0.0
    floor_of: Literal["accuracy", "precision"] = "accuracy"
    costs: list[tuple[str, str, float]] = field(default_factory=list)
    matrix: Floats | None = None
    by_hand: bool = False
    is_count: bool = False

    @property
    def brief(self) -> str:
        return {
            "threshold": f"threshold {format_number(self.value)}" + " by hand" * self.by_hand,
            "recall": f"most recall, {self.floor_of} ≥ {share_text(self.value)}",
            "cost": "least cost",
            "f1": "best F1",
            "top": f"top {counted(self.value, 'row')}" + " as a threshold" * (not self.is_count),
        }[self.kind]


def share_text(share: float) -> str:
    return f"{format_number(100 * share, 8)}%"


def decided(evaluation: ClassEvaluation, decision: Decision) -> tuple[Rule, ClassEvaluation]:
    """The rule for the model, and its scores on rows that did not choose it."""
    shares = evaluation.known_probabilities
    known, costs = shares.shape[1], None
    if decision.kind == "cost":
        costs = cost_matrix(evaluation, decision)
        rule = Rule(costs=costs[:known, :known].copy())
        text, predicted = "Each row gets the class of least expected cost.", rule.decide(shares)
    elif evaluation.positive_index >= known or known < 2:
        raise WorkbenchError(
            f"A threshold needs training rows of “{evaluation.positive}” and of another class."
        )
    else:
        rule, text, predicted = _thresholded(evaluation, decision)
    result = evaluation.with_predicted(predicted)
    cautions = [_NO_RANKING] if evaluation.scores_rows_alike else []
    if costs is not None:
        always = (result.matrix.sum(axis=1) @ costs[:, :known]).min()
        cautions += [_TOO_COSTLY] * bool((result.matrix * costs).sum() > always + _SLACK)
    cautions += [_BY_HAND] * decision.by_hand + _shortfalls(result, decision, rule)
    ruling = Ruling(rule, text, cautions, costs)
    return rule, replace(result, ruling=ruling, notes=[*result.notes, text])


def cost_matrix(evaluation: ClassEvaluation, decision: Decision) -> Floats:
    """Where no cost is given, a mistake costs 1 and a right answer 0."""
    size, target = len(evaluation.matrix), evaluation.target
    costs = 1 - np.eye(size)
    if decision.matrix is not None:
        given = len(decision.matrix)
        if given not in (size, evaluation.n_known):
            raise WorkbenchError(
                f"The cost matrix is {given} × {given}, but “{target.name}” has "
                f"{counted(size, 'class', 'classes')}."
            )
        costs[:given, :given] = decision.matrix
    for actual, predicted, cost in decision.costs:
        costs[class_index(target, actual), class_index(target, predicted)] = cost
    return costs


def _thresholded(evaluation: ClassEvaluation, decision: Decision) -> tuple[Rule, str, Ints]:
    shares, positive = evaluation.known_probabilities, evaluation.positive_index
    threshold = decision.value
    if decision.kind != "threshold":
        ranking = Ranking.of(evaluation)
        threshold = _choose(ranking, decision)
    rule = Rule(positive, threshold)
    if decision.is_count:
        rule = replace(rule, top_rows=int(decision.value))
        text = (
            f"“{evaluation.positive}” for the top {counted(rule.top_rows, 'row')}: here of the "
            f"{format_count(evaluation.matrix.sum())} tested, and later of each scored file."
        )
        return rule, text, rule.calling(_top_tested(evaluation, rule.top_rows), shares)
    text = (
        f"No row is called “{evaluation.positive}”."
        if threshold == NEVER
        else f"“{evaluation.positive}” from a probability of {format_number(threshold, 15)}."
    )
    if decision.kind in ("threshold", "top"):  # neither is chosen from the rows' classes
        return rule, text, rule.decide(shares)
    size = max(int(ranking.blocks.max()) + 1, _MOST_BLOCKS)
    blocks, ranked_blocks = (
        own * _MOST_BLOCKS // size for own in (evaluation.sampling.blocks, ranking.blocks)
    )
    if len(present := np.unique(blocks)) < 2:
        raise WorkbenchError("There are too few test rows to choose a threshold and score it.")
    thresholds = np.zeros(_MOST_BLOCKS)
    for block in present:
        has_past = evaluation.sampling.is_forward and block > present[0]
        choosing = ranked_blocks < block if has_past else ranked_blocks != block
        thresholds[block] = _choose(ranking.take(choosing), decision)
    is_called = shares[:, positive] >= thresholds[blocks]
    predicted = np.where(is_called, positive, likeliest_other(shares, positive))
    return rule, f"{text} {_CROSS_FITTED}", predicted


def _top_tested(evaluation: ClassEvaluation, count: int) -> Ints:
    """The highest scores, up to a weight of ``count``. Ties are broken at random, because a table
    that is sorted by its class would flatter the earlier rows."""
    scores = evaluation.known_probabilities[:, evaluation.positive_index].round(12)
    shuffled = np.random.default_rng(0).permutation(len(scores))
    order = shuffled[np.argsort(-scores[shuffled], kind="stable")]
    fitting = np.searchsorted(np.cumsum(evaluation.weights[order]), count * (1 + _SLACK))
    return order[: max(int(fitting), 1)]


def _choose(ranking: Ranking, decision: Decision) -> float:
    """Of thresholds that are equally good, the highest."""
    if decision.kind == "top":
        cut = max(int(np.searchsorted(ranking.called, decision.value * (1 + _SLACK))) - 1, 1)
    elif decision.kind == "f1":
        cut = int(ranking.f1.round(12).argmax())
    else:
        floored = ranking.accuracy if decision.floor_of == "accuracy" else ranking.precision
        allowed = np.flatnonzero(floored >= min(decision.value, floored.max()) - _SLACK)
        # With no positive row to go by, the lowest threshold is the likeliest to find one.
        cut = int(allowed[ranking.found[allowed].argmax() if ranking.found[-1] else -1])
    return ranking.threshold_of(cut)


def _shortfalls(result: ClassEvaluation, decision: Decision, rule: Rule) -> list[str]:
    """Where the rule does not give what was asked for."""
    if decision.kind == "top":
        called = result.counts.tp + result.counts.fp
        is_tied = called < result.matrix.sum() or called > decision.value
        if is_tied and abs(called - decision.value) >= 1:
            cause = "A row’s weight is not split" if rule.top_rows else "Equal scores stay together"
            return [f"{cause}, so the rule calls {counted(called, 'row')}."]
    if decision.kind != "recall":
        return []
    name, floor = decision.floor_of, share_text(decision.value)
    chosen = result.with_predicted(rule.decide(result.known_probabilities)).metrics[name] or 0
    if chosen < decision.value - _SLACK:
        return [f"No threshold gives {floor} {name}; the nearest gives {format_share(chosen)}."]
    if (result.metrics[name] or 0) < decision.value - _SLACK:
        return [
            f"On rows that did not choose the threshold, {name} is {result.details[name].text}, "
            f"short of the floor of {floor}."
        ]
    return []
