"""The exact points of each curve. Rows with the same probability are always taken together."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from workbench.data.arrays import Bools, Floats
from workbench.errors import WorkbenchError
from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.regression import RegressionEvaluation
from workbench.evaluation.sampling import members

CALIBRATION_BINS = 10
_TOP = 0.1
_SLACK = 1e-9


class _Ranking(NamedTuple):
    """The weight of positive and of other rows at or above each threshold, from infinity down."""

    thresholds: Floats
    found: Floats
    false_alarms: Floats

    @classmethod
    def of(cls, evaluation: ClassEvaluation, at_equal: Literal["alarms", "rows"]) -> "_Ranking":
        """Models of different splits score on different scales, so their curves are averaged, at
        equal shares of their false alarms or of their rows."""
        evaluation = evaluation.ranking
        scores = np.ascontiguousarray(evaluation.probabilities[:, evaluation.positive_index])
        is_positive, weights = evaluation.actual == evaluation.positive_index, evaluation.weights
        if is_positive.all() or not is_positive.any():
            which = "Every" if is_positive.any() else "No"
            raise WorkbenchError(
                f"{which} tested row is “{evaluation.positive}”, so that class has no such curve."
            )
        if (splits := evaluation.sampling.splits) is None:
            return cls._of_model(scores, is_positive, weights)
        each = [cls._of_model(scores[at], is_positive[at], weights[at]) for at in members(splits)]
        if at_equal == "rows":
            x, found = _summed([(own.taken / own.taken[-1], own.found) for own in each])
            alarms = np.maximum.accumulate(np.maximum(x * weights.sum() - found, 0))
        else:
            if not (both := [own for own in each if own.found[-1] and own.false_alarms[-1]]):
                raise WorkbenchError(f"No split has both “{evaluation.positive}” and other rows.")
            x, found = _summed([(o.false_alarms / o.false_alarms[-1], o.found) for o in both])
            found *= weights[is_positive].sum() / found[-1]
            alarms = x * weights[~is_positive].sum()
        pooled = cls._of_model(scores, is_positive, weights)
        reached = np.searchsorted(pooled.taken, (found + alarms) * (1 - _SLACK))
        return cls(pooled.thresholds.take(reached, mode="clip"), found, alarms)

    @classmethod
    def _of_model(cls, scores: Floats, is_positive: Bools, weights: Floats) -> "_Ranking":
        order = np.argsort(scores)[::-1]
        scores, weights, is_positive = scores[order], weights[order], is_positive[order]
        ends = np.append(np.flatnonzero(scores[1:] != scores[:-1]), len(scores) - 1)
        sums = (
            np.append(0.0, np.cumsum(weights * own)[ends]) for own in (is_positive, ~is_positive)
        )
        return cls(np.append(np.inf, scores[ends]), *sums)

    @property
    def recall(self) -> Floats:
        return np.asarray(self.found / self.found[-1])

    @property
    def taken(self) -> Floats:
        return self.found + self.false_alarms


def _summed(lines: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The corners of the sum of lines that rise, at times vertically, from (0, 0) to x = 1."""
    grid, at = np.unique(np.concatenate([x for x, _ in lines]).round(12), return_inverse=True)
    rises = np.concatenate([np.diff(y, prepend=0) for _, y in lines])[1:]
    starts, ends = at[:-1], at[1:]
    is_sloped = ends > starts
    slopes = rises * is_sloped / np.where(is_sloped, grid[ends] - grid[starts], 1)
    changes = np.bincount(starts, slopes, len(grid)) - np.bincount(ends, slopes, len(grid))
    ramps = np.maximum(np.cumsum(changes)[:-1], 0) * np.diff(grid)
    jumps = np.bincount(ends, rises * ~is_sloped, len(grid))
    y = np.cumsum(np.column_stack([np.append(0, ramps), jumps]))
    is_corner = np.column_stack([np.ones(len(grid), bool), jumps > 0]).ravel()
    return grid.repeat(2)[is_corner], y[is_corner] * (rises.sum() / y[-1])


def _table(columns: dict[str, Floats], **figures: float | None) -> pd.DataFrame:
    table = pd.DataFrame(columns, copy=False)
    table.attrs.update(figures)
    return table


def roc(evaluation: ClassEvaluation) -> pd.DataFrame:
    ranking = _Ranking.of(evaluation, "alarms")
    x, y = ranking.false_alarms / ranking.false_alarms[-1], ranking.recall
    columns = {"false_positive_rate": x, "recall": y, "threshold": ranking.thresholds}
    return _table(columns, auc=evaluation.areas[evaluation.positive_index])


def precision_recall(evaluation: ClassEvaluation) -> pd.DataFrame:
    ranking = _Ranking.of(evaluation, "rows")
    x, y = ranking.recall, np.append(1.0, ranking.found[1:] / ranking.taken[1:])
    columns = {"recall": x, "precision": y, "threshold": ranking.thresholds}
    return _table(columns, average_precision=float(np.diff(x) @ y[1:]))


def gains(evaluation: ClassEvaluation) -> pd.DataFrame:
    ranking = _Ranking.of(evaluation, "rows")
    x, y = ranking.taken / ranking.taken[-1], ranking.recall
    columns = {"share_of_rows": x, "recall": y, "threshold": ranking.thresholds}
    return _table(columns, top_tenth_recall=float(np.interp(_TOP, x, y)))


def lift(evaluation: ClassEvaluation) -> pd.DataFrame:
    table = gains(evaluation)
    x, recall, thresholds = (table[name].to_numpy()[1:] for name in table)
    columns = {"share_of_rows": x, "lift": recall / x, "threshold": thresholds}
    return _table(columns, top_tenth_lift=table.attrs["top_tenth_recall"] / _TOP)


def calibration(evaluation: ClassEvaluation) -> pd.DataFrame:
    scores, weights = evaluation.probabilities[:, evaluation.positive_index], evaluation.weights
    is_positive = evaluation.actual == evaluation.positive_index
    bins = np.searchsorted(np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], scores)
    sums = [np.bincount(bins, weights * own) for own in (1, scores, is_positive)]
    rows, expected, found = np.array(sums, np.float64)[:, sums[0] > 0]
    columns = {"probability": expected / rows, "share": found / rows, "rows": rows}
    return _table(columns, brier=float(np.average((scores - is_positive) ** 2, weights=weights)))


def predicted(evaluation: RegressionEvaluation) -> pd.DataFrame:
    columns = {"actual": evaluation.actual, "predicted": evaluation.predicted}
    return _table(columns, r2=evaluation.metrics["r2"]).set_axis(evaluation.rows)


def residuals(evaluation: RegressionEvaluation) -> pd.DataFrame:
    columns = {
        "predicted": evaluation.predicted,
        "residual": evaluation.actual - evaluation.predicted,
    }
    return _table(columns, rmse=evaluation.metrics["rmse"]).set_axis(evaluation.rows)
