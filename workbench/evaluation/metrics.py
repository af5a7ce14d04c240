"""Each metric's value, with the formula and counts behind it."""

import math
from typing import Literal, NamedTuple

import numpy as np

from workbench.data.arrays import Array, Bools, Floats
from workbench.data.columns import format_count, format_number, format_share
from workbench.errors import WorkbenchError, suggest

Style = Literal["share", "score", "amount"]

CLASS_METRICS = {
    "accuracy": "Accuracy",
    "error_rate": "Error rate",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "recall": "Recall",
    "false_positive_rate": "False positive rate",
    "f1": "F1",
    "kappa": "Kappa",
    "mcc": "MCC",
    "auc": "AUC",
}
NUMBER_METRICS = {"rmse": "RMSE", "mae": "MAE", "r2": "R²"}
TITLES = CLASS_METRICS | NUMBER_METRICS
SHARES = frozenset(list(CLASS_METRICS)[:7])
LOWER_IS_BETTER = frozenset(["error_rate", "false_positive_rate", "rmse", "mae"])
_RARE = 0.2


def metric_for(wanted: str | None, y: Array, n_classes: int, positive: int) -> str:
    """The ``wanted`` metric if the target has it; by default, one that a rare class cannot fool."""
    known = CLASS_METRICS if n_classes else NUMBER_METRICS
    if wanted is None:
        is_rare = n_classes == 2 and np.mean(y == positive) < _RARE
        return "auc" if is_rare else next(iter(known))
    if wanted not in known:
        raise WorkbenchError(f"This target has no metric “{wanted}”. {suggest(wanted, known)}")
    return wanted


class Metric(NamedTuple):
    """``value`` is None where the metric is undefined."""

    title: str
    value: float | None
    meaning: str
    formula: str
    working: str
    style: Style = "score"

    @property
    def text(self) -> str:
        if self.value is None:
            return "undefined"
        if self.style == "share":
            return format_share(self.value)
        if self.style == "amount":
            return format_number(self.value, 4)
        return f"{round(self.value, 3) + 0.0:.3f}"

    @property
    def explanation(self) -> str:
        steps = " = ".join(filter(None, [self.formula, self.working]))
        result = ", which is undefined" if self.value is None else f" = {self.text}"
        return f"{self.meaning}\n{self.title} = {steps}{result}"


class Counts(NamedTuple):
    """The four outcomes for one positive class against all the others."""

    tp: float
    fp: float
    fn: float
    tn: float

    @classmethod
    def of(cls, matrix: Floats, positive: int) -> "Counts":
        rest = np.arange(len(matrix)) != positive
        parts = matrix[positive, positive], matrix[rest, positive], matrix[positive, rest]
        return cls(*(float(np.sum(part)) for part in (*parts, matrix[np.ix_(rest, rest)])))


def with_totals(counts: Floats) -> Floats:
    """A table of counts with one more column and row, which hold its totals."""
    with_rows = np.column_stack([counts, counts.sum(axis=1)])
    return np.vstack([with_rows, with_rows.sum(axis=0)])


def _ratio(top: float, bottom: float) -> float | None:
    return float(top / bottom) if bottom else None


def overall_metrics(matrix: Floats) -> dict[str, Metric]:
    """The metrics that do not depend on a positive class."""
    total, right = matrix.sum(), np.trace(matrix)
    wrong = matrix[~np.eye(len(matrix), dtype=bool)].sum()
    chance = float(matrix.sum(axis=0) @ matrix.sum(axis=1) / total**2)
    return {
        "accuracy": Metric(
            "Accuracy",
            _ratio(right, total),
            "The share of rows predicted correctly.",
            "right / all",
            f"{format_count(right)} / {format_count(total)}",
            "share",
        ),
        "error_rate": Metric(
            "Error rate",
            _ratio(wrong, total),
            "The share of rows predicted wrongly.",
            "wrong / all",
            f"{format_count(wrong)} / {format_count(total)}",
            "share",
        ),
        "kappa": Metric(
            "Kappa",
            _ratio(right / total - chance, 1 - chance),
            "Agreement beyond chance: 0 is chance, 1 is perfect.",
            "(accuracy − chance) / (1 − chance)",
            f"({right / total:.4f} − {chance:.4f}) / (1 − {chance:.4f})",
        ),
    }


def class_metrics(counts: Counts, auc: float | None, label: str) -> dict[str, Metric]:
    """The metrics of one positive class against all the others."""
    tp, fp, fn, tn = counts
    shown = {name.upper(): format_count(value) for name, value in counts._asdict().items()}

    def metric(title: str, value: float | None, meaning: str, formula: str, style: Style) -> Metric:
        working = formula
        for name, count in shown.items():
            working = working.replace(name, count)
        return Metric(title, value, meaning, formula, working, style)

    found = f"The share of “{label}” rows that are found."
    margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return {
        "sensitivity": metric("Sensitivity", _ratio(tp, tp + fn), found, "TP / (TP + FN)", "share"),
        "specificity": metric(
            "Specificity",
            _ratio(tn, tn + fp),
            f"The share of other rows that are not called “{label}”.",
            "TN / (TN + FP)",
            "share",
        ),
        "precision": metric(
            "Precision",
            _ratio(tp, tp + fp),
            f"The share of rows called “{label}” that really are.",
            "TP / (TP + FP)",
            "share",
        ),
        "recall": metric("Recall", _ratio(tp, tp + fn), found, "TP / (TP + FN)", "share"),
        "false_positive_rate": metric(
            "False positive rate",
            _ratio(fp, fp + tn),
            f"The share of other rows that are wrongly called “{label}”.",
            "FP / (FP + TN)",
            "share",
        ),
        "f1": metric(
            "F1",
            _ratio(2 * tp, 2 * tp + fp + fn),
            "The harmonic mean of precision and recall.",
            "2 × TP / (2 × TP + FP + FN)",
            "score",
        ),
        "mcc": metric(
            "MCC",
            _ratio(tp * tn - fp * fn, math.sqrt(margins)),
            "The correlation of prediction and truth: 0 is chance, 1 is perfect.",
            "(TP × TN − FP × FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN))",
            "score",
        ),
        "auc": Metric(
            "AUC",
            auc,
            f"The chance that a “{label}” row is scored above another row; a tie counts half.",
            "pairs in the right order / all pairs that one model scored",
            "",
        ),
    }


def area_under_roc(scores: Floats, is_positive: Bools, weights: Floats) -> float | None:
    _, level = np.unique(scores, return_inverse=True)
    positive = np.bincount(level, weights * is_positive)
    negative = np.bincount(level, weights * ~is_positive)
    below = np.cumsum(negative) - negative / 2
    return _ratio(float(positive @ below), positive.sum() * negative.sum())


def regression_metrics(actual: Floats, predicted: Floats, weights: Floats) -> dict[str, Metric]:
    total = weights.sum()
    errors = np.abs(actual - predicted)
    squared, absolute = float(weights @ errors**2), float(weights @ errors)
    offsets = actual - actual[0]
    spread = weights @ (offsets - weights @ offsets / total) ** 2
    rows, squared_text = format_count(total), format_number(squared, 6)
    return {
        "rmse": Metric(
            "RMSE",
            math.sqrt(squared / total),
            "The typical error, with large errors counting more.",
            "√(sum of squared errors / rows)",
            f"√({squared_text} / {rows})",
            "amount",
        ),
        "mae": Metric(
            "MAE",
            float(absolute / total),
            "The average size of an error.",
            "sum of absolute errors / rows",
            f"{format_number(absolute, 6)} / {rows}",
            "amount",
        ),
        "r2": Metric(
            "R²",
            _ratio(spread - squared, spread),
            "The share of the variation that is explained: 0 is no better than the mean.",
            "1 − sum of squared errors / sum of squares about the mean",
            f"1 − {squared_text} / {format_number(spread, 6)}",
        ),
    }
