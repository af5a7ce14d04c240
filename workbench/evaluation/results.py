"""A model's predictions on test rows, and what follows from them."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.data.arrays import Array, Floats, Ints
from workbench.data.columns import (
    Column,
    counted,
    format_count,
    format_number,
    format_share,
    label_of,
)
from workbench.data.examples import Examples, decode
from workbench.errors import WorkbenchError, listed, suggest
from workbench.evaluation.metrics import (
    Counts,
    Metric,
    area_under_roc,
    class_metrics,
    overall_metrics,
    regression_metrics,
)
from workbench.evaluation.report import Report
from workbench.learning.totals import MEAN, totals_of

PER_CLASS = ("precision", "recall", "specificity", "f1", "mcc", "auc")
_DOMINANT = 0.8
_ORDER = (
    *("accuracy", "error_rate", "sensitivity", "specificity", "precision", "recall"),
    *("false_positive_rate", "f1", "kappa", "mcc", "auc"),
)


class Evaluation(Report):
    """``rows`` are positions in the tested table. ``guess`` is what a model without inputs would
    always predict: the training rows' commonest class, or their mean."""

    target: Column
    rows: Ints
    actual: Array
    predicted: Array
    weights: Floats
    guess: float

    @property
    def details(self) -> dict[str, Metric]:
        """Each metric with its formula and counts."""
        raise NotImplementedError

    @property
    def metrics(self) -> dict[str, float | None]:
        """Each metric's value; None where it is undefined."""
        return {name: metric.value for name, metric in self.details.items()}

    @property
    def predictions(self) -> pd.DataFrame:
        """The actual and predicted value of each tested row."""
        columns = {"actual": self.actual, "predicted": self.predicted}
        return pd.DataFrame({k: decode(v, self.target) for k, v in columns.items()}, self.rows)


class RegressionEvaluation(Evaluation):
    @cached_property
    def details(self) -> dict[str, Metric]:
        return regression_metrics(self.actual, self.predicted, self.weights)

    @cached_property
    def baseline(self) -> float:
        """The RMSE of always guessing the mean."""
        return float(np.sqrt(np.average((self.actual - self.guess) ** 2, weights=self.weights)))

    @property
    def headline(self) -> str:
        return (
            f"Predicts {self.target.name} with a typical error (RMSE) of "
            f"{self.details['rmse'].text}, against {format_number(self.baseline, 4)} for always "
            "guessing the mean."
        )

    @property
    def warnings(self) -> list[str]:
        useless = (self.metrics["rmse"] or 0) >= self.baseline
        return ["The model is no better than guessing."] * useless + self.cautions

    @property
    def score(self) -> str:
        return f"RMSE {self.details['rmse'].text}"


class ClassEvaluation(Evaluation):
    """``matrix[actual, predicted]`` sums row weights; ``areas`` holds each class's AUC."""

    probabilities: Floats
    matrix: Floats
    areas: list[float | None]
    positive_index: int

    @property
    def positive(self) -> str:
        """The class that sensitivity, precision and the like refer to."""
        return self.target.labels[self.positive_index]

    def with_positive(self, label: object) -> "ClassEvaluation":
        return replace(self, positive_index=class_index(self.target, label))

    @property
    def counts(self) -> Counts:
        return Counts.of(self.matrix, self.positive_index)

    @property
    def confusion(self) -> pd.DataFrame:
        """Actual classes in rows, predicted classes in columns."""
        cells = self.matrix if np.any(self.matrix % 1) else self.matrix.astype(np.int64)
        values = self.target.values
        return pd.DataFrame(
            cells, pd.Index(values, name="actual"), pd.Index(values, name="predicted")
        )

    @cached_property
    def details(self) -> dict[str, Metric]:
        metrics = overall_metrics(self.matrix) | self.details_of(self.positive_index)
        return {name: metrics[name] for name in _ORDER}

    def details_of(self, index: int) -> dict[str, Metric]:
        label = self.target.format(index)
        return class_metrics(Counts.of(self.matrix, index), self.areas[index], label)

    @cached_property
    def per_class(self) -> pd.DataFrame:
        """Each class as the positive one, then averages over the classes that occur.

        NaN is undefined. An average is undefined if any of its classes is.
        """
        by_class = [self.details_of(index) for index in range(len(self.matrix))]
        figures = np.array([[own[name].value for name in PER_CLASS] for own in by_class], float)
        sizes = self.matrix.sum(axis=1)
        occurring, weights = figures[sizes > 0], sizes[sizes > 0]
        averages = [occurring.mean(axis=0), np.average(occurring, axis=0, weights=weights)]
        names = [*self.target.labels, "Macro average", "Weighted average"]
        table = pd.DataFrame(np.vstack([figures, *averages]), names, list(PER_CLASS))
        table.insert(0, "rows", [*sizes, sizes.sum(), sizes.sum()])
        return table

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the commonest class."""
        return float(self.matrix[int(self.guess)].sum() / self.matrix.sum())

    @property
    def headline(self) -> str:
        accuracy, (tp, fp, fn, _) = self.details["accuracy"].text, self.counts
        guessing = (
            f"{format_share(self.baseline)} for always guessing “{self.target.format(self.guess)}”"
        )
        wanted = counted(tp + fn, f"“{self.positive}” row")
        has_many_classes = np.count_nonzero(self.matrix.sum(axis=1)) > 2
        if tp == 0 and fn > 0 and (self.baseline >= _DOMINANT or not has_many_classes):
            return f"Finds none of the {wanted}, although {accuracy} accurate, against {guessing}."
        if has_many_classes or tp + fn == 0:
            right, rows = format_count(np.trace(self.matrix)), counted(self.matrix.sum(), "row")
            return f"Gets {right} of {rows} right: {accuracy}, against {guessing}."
        return (
            f"Finds {format_count(tp)} of {wanted}, with {counted(fp, 'false alarm')}: "
            f"{accuracy} accurate, against {guessing}."
        )

    @property
    def warnings(self) -> list[str]:
        warnings = []
        sizes = self.matrix.sum(axis=1)
        missed = np.flatnonzero((sizes > 0) & (np.diag(self.matrix) == 0))
        tp, _, fn, _ = self.counts
        if len(missed):
            names = listed(f"“{self.target.format(index)}”" for index in missed.tolist())
            warnings.append(f"No row of {names} is found, which accuracy does not show.")
        if tp and fn > tp and tp + fn < 0.25 * sizes.sum():
            warnings.append(f"Most of the rare class “{self.positive}” is missed.")
        if (self.metrics["accuracy"] or 0) <= self.baseline + 1e-12:
            warnings.append("By accuracy, the model is no better than guessing.")
        return warnings + self.cautions

    @property
    def score(self) -> str:
        return self.details["accuracy"].text

    def rows_in(self, actual: int | None, predicted: int | None) -> Ints:
        """The tested rows in one cell of the matrix; None stands for every class."""
        chosen = np.ones(len(self.rows), bool)
        for cells, wanted in ((self.actual, actual), (self.predicted, predicted)):
            if wanted is not None:
                chosen &= cells == wanted
        return self.rows[chosen]


def class_index(target: Column, label: object) -> int:
    labels = target.labels
    if label_of(label) not in labels:
        hint = suggest(label_of(label), labels)
        raise WorkbenchError(f"“{target.name}” has no class “{label_of(label)}”. {hint}")
    return labels.index(label_of(label))


def score_predictions(
    training: Examples,
    tested: Examples,
    predicted: Array,
    probabilities: Floats | None,
    method: str,
    positive: object,
) -> Evaluation:
    """Evaluate predictions for ``tested``, whose target may have classes beyond the training's."""
    assert training.target is not None and tested.target is not None
    totals = totals_of(training.y, training.weights, training.target)
    y, weights = tested.y, tested.weights
    common = (method, list[str](), list[str](), tested.target, tested.rows, y, predicted, weights)
    if probabilities is None:
        return RegressionEvaluation(*common, float(totals[MEAN]))
    size = tested.n_classes
    probabilities = np.pad(probabilities, ((0, 0), (0, size - probabilities.shape[1])))
    matrix = np.bincount(y * size + predicted, weights, size * size).reshape(size, size)
    areas = [area_under_roc(probabilities[:, k], y == k, weights) for k in range(size)]
    scores = (probabilities, matrix.astype(np.float64), areas, class_index(tested.target, positive))
    return ClassEvaluation(*common, int(totals.argmax()), *scores)
