"""The lines that show a curve of classes."""

from itertools import pairwise

import numpy as np
import pandas as pd

from workbench.api.charts import Line
from workbench.data.arrays import Floats
from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.uncertainty import wilson_interval

_STRIPS = 1_000


def curve_line(kind: str, table: pd.DataFrame, evaluation: ClassEvaluation, has_band: bool) -> Line:
    x, y = (table.iloc[:, axis].to_numpy() for axis in (0, 1))
    if kind == "calibration":
        counts = table["rows"] * evaluation.effective_rows() / evaluation.weights.sum()
        low, high = np.transpose(list(map(wilson_interval, y, counts)))
        return Line("", x, y, np.array([y - low, high - y]) if has_band else None)
    x, y = thinned(x, y)
    if kind == "precision-recall":  # as steps, whose area is the average precision
        x, y = np.repeat(x, 2)[1:-1], np.repeat(y, 2)[2:]
    if kind == "lift":  # within a tie it is the gain that runs straight, not the lift
        between = np.union1d(x, np.linspace(0, 1, _STRIPS // 2 + 1)[1:])
        x, y = between, np.interp(between, np.append(0, x), np.append(0, x * y)) / between
    return Line("", x, y, style="bare")


def thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The first, last, lowest and highest point in each narrow strip, as x rises from 0 to 1."""
    if len(x) <= 4 * _STRIPS:
        return x, y
    edges = np.unique([*np.searchsorted(x, np.linspace(0, 1, _STRIPS + 1)), len(x)]).tolist()
    kept = np.unique(
        [
            (start, stop - 1, start + y[start:stop].argmin(), start + y[start:stop].argmax())
            for start, stop in pairwise(edges)
        ]
    )
    return x[kept], y[kept]


def chance_line(kind: str, evaluation: ClassEvaluation) -> Line:
    tp, _, fn, _ = counts = evaluation.counts
    level = {"precision-recall": round((tp + fn) / sum(counts), 6), "lift": 1.0}.get(kind)
    ends = np.array([0.0, 1.0])
    label = "Exact" if kind == "calibration" else "Chance"
    return Line(label, ends, ends if level is None else np.full(2, level), style="dashed")


def operating_point(kind: str, evaluation: ClassEvaluation) -> Line | None:
    """Where the predictions in the confusion matrix lie, if they have a place on this chart."""
    tp, fp, fn, tn = counts = evaluation.counts
    if kind == "calibration" or (not tp + fp and kind in ("precision-recall", "lift")):
        return None
    recall, taken = tp / (tp + fn), (tp + fp) / sum(counts)
    match kind:
        case "roc":
            x, y = fp / (fp + tn), recall
        case "precision-recall":
            x, y = recall, tp / (tp + fp)
        case _:
            x, y = taken, recall / taken if kind == "lift" else recall
    return Line("As it decides now", np.array([x]), np.array([y]), style="dots")
