"""A classifier's predictions on test rows, and what follows from them."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats, Ints
from workbench.data.columns import (
    Column,
    counted,
    format_count,
    format_number,
    format_share,
    label_of,
)
from workbench.errors import WorkbenchError, listed, suggest
from workbench.evaluation.metrics import (
    CLASS_METRICS,
    Counts,
    Metric,
    class_metrics,
    overall_metrics,
)
from workbench.evaluation.results import COSTS, MAY_BE_CHANCE, Evaluation
from workbench.evaluation.rule import Ruling
from workbench.evaluation.sampling import Sampling
from workbench.evaluation.uncertainty import Interval, area_interval, pseudo_values, wilson_interval

PER_CLASS = ("precision", "recall", "specificity", "f1", "mcc", "auc")
# The rows that each share is of, as positions among TP, FP, FN and TN.
_OUTCOMES = {
    **dict.fromkeys(("accuracy", "error_rate"), (0, 1, 2, 3)),
    **dict.fromkeys(("sensitivity", "recall"), (0, 2)),
    **dict.fromkeys(("specificity", "false_positive_rate"), (1, 3)),
    "precision": (0, 1),
    "f1": (0, 1, 2),
}
_RANKS_WELL = (
    "By accuracy, the model is not clearly better than guessing, though it ranks rows well."
)
_USEFUL_AUC = 0.6
_DOMINANT = 0.8
_RARE = 0.25
_CLEAR_GAIN = 0.1
_MOST_CLASSES_WITH_INTERVALS = 100


class ClassEvaluation(Evaluation):
    """``matrix[actual, predicted]`` sums row weights; ``areas`` holds each class's AUC.
    ``part_matrices`` and ``part_areas`` hold the same for each part of the ``sampling``.
    The model knows the first ``n_known`` classes; only the test rows have any others.
    Where the splits are too small to compare rows in, ``ranked`` is a test on larger ones."""

    probabilities: Floats
    matrix: Floats
    areas: list[float | None]
    positive_index: int
    part_matrices: Floats
    part_areas: Floats
    n_known: int
    ruling: Ruling | None = None
    ranked: "ClassEvaluation | None" = None

    @property
    def known_probabilities(self) -> Floats:
        return self.probabilities[:, : self.n_known]

    @property
    def costs(self) -> Floats | None:
        return None if self.ruling is None else self.ruling.costs

    @property
    def scores_rows_alike(self) -> bool:
        """Whether each tested model gave all its rows the same probabilities."""
        parts, shares = self.sampling.parts, self.probabilities
        one_of_each = np.zeros((self.sampling.n_parts, shares.shape[1]))
        one_of_each[parts] = shares
        return len(parts) > len(one_of_each) and np.allclose(shares, one_of_each[parts], 0, 1e-12)

    def with_predicted(self, predicted: Ints) -> "ClassEvaluation":
        """The same probabilities, decided in another way."""
        matrices = confusion_matrices(
            self.actual, predicted, self.weights, len(self.matrix), self.sampling
        )
        return replace(self, predicted=predicted, matrix=matrices[0], part_matrices=matrices[1])

    def part_scores(self, metric: str) -> Floats:
        if metric == "auc":
            return (self.ranked or self).part_areas[:, self.positive_index]
        if metric in COSTS and self.costs is not None:
            spent, sizes = self.part_matrices * self.costs, self.part_matrices.sum(axis=(1, 2))
            means = spent.sum(axis=(1, 2)) / np.where(sizes > 0, sizes, np.nan)
            return np.asarray(means * (self.matrix.sum() if metric == "total_cost" else 1))
        scores = np.array(
            [metric_from_matrix(metric, own, self.positive_index) for own in self.part_matrices]
        )
        if not np.isnan(scores).any() or (whole := self.metrics[metric]) is None:
            return scores
        rests = (np.maximum(self.part_matrices.sum(axis=0) - own, 0) for own in self.part_matrices)
        return pseudo_values(
            whole, np.array([metric_from_matrix(metric, own, self.positive_index) for own in rests])
        )

    def interval(self, metric: str) -> Interval | None:
        """Never narrower for a share, a cost or AUC than its rows allow, even if folds agree."""
        if metric == "auc" and self.ranked is not None:
            return self.ranking.interval(metric)
        found, value = super().interval(metric), self.metrics[metric]
        if value is None or not self.sampling.is_held_out:
            return None
        has_width = found is not None and found.high > found.low
        if self._parts_are_unlike and metric not in ("kappa", "mcc"):
            found = None
        if metric == "auc" and (has_width or value != 0.5):  # guessing scores exactly a half
            scores = self.probabilities[:, self.positive_index]
            sizes = (self._evidence(_OUTCOMES[own], scores) for own in ("recall", "specificity"))
            return area_interval(value, *sizes).joined(found)
        if metric == "f1" and (has_width or self.counts.tp):
            # F1 is 2J / (1 + J), where J is the share of TP among TP, FP and FN.
            ends = wilson_interval(value / (2 - value), self._evidence(_OUTCOMES[metric]))
            return Interval(*(2 * end / (1 + end) for end in ends)).joined(found)
        if metric in COSTS and self.costs is not None:
            scale = self.matrix.sum() if metric == "total_cost" else 1
            spent = self.costs[self.actual, self.predicted] * scale
            return self._mean_interval(value, spent).joined(found)
        if metric not in _OUTCOMES or metric == "f1":
            return found if has_width else None
        by_rows = wilson_interval(value, self._evidence(_OUTCOMES[metric]))
        return by_rows.joined(found if self.sampling.overlap else None)

    def _evidence(self, outcomes: tuple[int, ...], values: Floats | None = None) -> float:
        """The effective number of rows with some of the outcomes TP, FP, FN and TN."""
        if self._weights_are_cases:
            return sum(self.counts[own] for own in outcomes)
        positive = self.positive_index
        outcome = (self.actual != positive) + 2 * (self.predicted != positive)
        values = 1.0 * (self.actual == self.predicted) if values is None else values
        return self.effective_rows(np.isin(outcome, outcomes), values)

    @property
    def ranking(self) -> "ClassEvaluation":
        """The evaluation that AUC and its curves come from."""
        if self.ranked is None:
            return self
        return replace(self.ranked, positive_index=self.positive_index)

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
        costs = {} if self.costs is None else _cost_metrics(self.matrix, self.costs)
        return {name: metrics[name] for name in CLASS_METRICS} | costs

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

    @cached_property
    def baseline(self) -> float:
        """The accuracy of always guessing the commonest class."""
        if self.guesses is not None:
            return float(np.average(self.guesses == self.actual, weights=self.weights))
        return float(self.matrix[int(self.guess)].sum() / self.matrix.sum())

    @property
    def beats_guessing(self) -> bool:
        """By accuracy; or, for a model that trades accuracy for a rare class, by recall."""
        if self._least("accuracy") > self.baseline + 1e-12:
            return True
        sizes, found = self.matrix.sum(axis=1), np.diag(self.matrix)
        recalls = found[sizes > 0] / sizes[sizes > 0]
        is_trade = self.baseline > 1 / len(recalls) + _CLEAR_GAIN and recalls.all()
        return is_trade and recalls.mean() > 1 / len(recalls) + _CLEAR_GAIN and self._beats_chance

    @property
    def _beats_chance(self) -> bool:
        """Whether positive rows are clearly called so more often than the others are."""
        return self._least("recall") + self._least("specificity") > 1

    def _least(self, metric: str) -> float:
        """The low end of a metric's interval, or its value where it has none."""
        interval = self.interval(metric)
        return (self.metrics[metric] or 0) if interval is None else interval.low

    @property
    def _against_guessing(self) -> str:
        baseline, label = format_share(self.baseline), self.target.format(self.guess)
        guessing = f"{baseline} for always guessing “{label}”"
        if self.guesses is not None and np.ptp(self.guesses):
            guessing = f"{baseline} for guessing the commonest class of the past"
        seems_better = (self.metrics["accuracy"] or 0) > self.baseline + 1e-12
        if seems_better and not self.beats_guessing:
            return f"not clearly better than {guessing}"
        return f"against {guessing}"

    @property
    def headline(self) -> str:
        accuracy, (tp, fp, fn, _) = self.details["accuracy"].text, self.counts
        wanted = counted(tp + fn, f"“{self.positive}” row")
        finds = f"Finds {format_count(tp)} of {wanted}, with {counted(fp, 'false alarm')}"
        if self.costs is not None:
            always = self.matrix.sum(axis=1) @ self.costs[:, : self.n_known]
            return (
                f"{finds}: a cost of {self.details['total_cost'].text}, against "
                f"{format_number(always.min(), 4)} for always guessing "
                f"“{self.target.format(int(always.argmin()))}”."
            )
        if self.ruling is not None:
            return f"{finds}: precision {self.details['precision'].text}, accuracy {accuracy}."
        guessing = self._against_guessing
        has_many_classes = np.count_nonzero(self.matrix.sum(axis=1)) > 2
        if tp == 0 and fn > 0 and (self.baseline >= _DOMINANT or not has_many_classes):
            link = "although" if 2 * np.trace(self.matrix) > self.matrix.sum() else "and is"
            return f"Finds none of the {wanted}, {link} {accuracy} accurate, {guessing}."
        if has_many_classes or tp + fn == 0:
            right, rows = format_count(np.trace(self.matrix)), counted(self.matrix.sum(), "row")
            return f"Gets {right} of {rows} right: {accuracy}, {guessing}."
        return f"{finds}: {accuracy} accurate, {guessing}."

    @property
    def missed_rare_classes(self) -> list[int]:
        """Rare classes of which no row is found, and the positive one if most of it is missed."""
        sizes, found = self.matrix.sum(axis=1), np.diag(self.matrix)
        is_missed = found == 0
        is_missed[self.positive_index] |= self.ruling is None and self.counts.fn > self.counts.tp
        is_rare = (sizes > 0) & (sizes < _RARE * sizes.sum())
        return [int(k) for k in np.flatnonzero(is_missed & is_rare) if k < self.n_known]

    @property
    def warnings(self) -> list[str]:
        warnings = []
        sizes, found = self.matrix.sum(axis=1), np.diag(self.matrix)
        missed = np.flatnonzero((sizes > 0) & (found == 0))
        if len(missed):
            names = listed(f"“{self.target.format(index)}”" for index in missed.tolist())
            warnings.append(f"No row of {names} is found, which accuracy does not show.")
        if self.counts.tp and self.positive_index in self.missed_rare_classes:
            warnings.append(f"Most of the rare class “{self.positive}” is missed.")
        if self.ruling is not None:
            if not len(missed) and not self._beats_chance:
                warnings.append("The rule does not clearly do better than chance.")
            return warnings + self.ruling.cautions + self.cautions
        if (self.metrics["accuracy"] or 0) <= self.baseline + 1e-12 and not self.beats_guessing:
            warnings.append("By accuracy, the model is no better than guessing.")
        elif not self.beats_guessing:
            warnings.append(_RANKS_WELL if self._least("auc") > _USEFUL_AUC else MAY_BE_CHANCE)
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
        return np.unique(self.rows[chosen])


def class_index(target: Column, label: object) -> int:
    labels = target.labels
    if label_of(label) not in labels:
        hint = suggest(label_of(label), labels)
        raise WorkbenchError(f"“{target.name}” has no class “{label_of(label)}”. {hint}")
    return labels.index(label_of(label))


def _cost_metrics(matrix: Floats, costs: Floats) -> dict[str, Metric]:
    total, rows = float((matrix * costs).sum()), float(matrix.sum())
    meaning, formula = "What all the decisions cost.", "sum of count × cost over the matrix"
    working = f"{format_number(total, 6)} / {format_count(rows)}"
    return {
        "total_cost": Metric("Total cost", total, meaning, formula, "", "amount"),
        "mean_cost": Metric(
            "Mean cost", total / rows, "The cost per row.", "total cost / rows", working, "amount"
        ),
    }


def metric_from_matrix(metric: str, matrix: Floats, positive: int) -> float:
    if not matrix.any():
        return np.nan
    is_overall = metric in ("accuracy", "error_rate", "kappa")
    own = (
        overall_metrics(matrix)
        if is_overall
        else class_metrics(Counts.of(matrix, positive), None, "")
    )
    return np.nan if (value := own[metric].value) is None else value


def confusion_matrices(
    actual: Ints, predicted: Ints, weights: Floats, size: int, sampling: Sampling
) -> tuple[Floats, Floats]:
    cells = actual * size + predicted
    # Rounded, because a row that was tested ten times adds a tenth ten times.
    matrix = np.bincount(cells, weights, size**2).reshape(size, size).round(9).astype(np.float64)
    if size > _MOST_CLASSES_WITH_INTERVALS:
        return matrix, np.zeros((0, size, size))
    by_part = np.bincount(sampling.parts * size**2 + cells, weights, sampling.n_parts * size**2)
    return matrix, by_part.reshape(-1, size, size).astype(np.float64)
