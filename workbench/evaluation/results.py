"""A model's predictions on test rows, and what follows from them."""

from dataclasses import field
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.data.arrays import Array, Bools, Floats, Ints
from workbench.data.columns import Column
from workbench.data.examples import decode
from workbench.evaluation.metrics import Metric
from workbench.evaluation.report import Report
from workbench.evaluation.sampling import Sampling
from workbench.evaluation.uncertainty import Interval, corrected_interval, mean_interval

COSTS = ("total_cost", "mean_cost")
MAY_BE_CHANCE = "The model may be no better than guessing: its lead could be chance."
_ALL = slice(None)


class Evaluation(Report):
    """``rows`` are positions in the tested table. ``guess`` is what a model without inputs would
    always predict: the training rows' commonest class, or their mean. Forward in time, that
    changes from period to period, and ``guesses`` holds it for each row."""

    target: Column
    rows: Ints
    actual: Array
    predicted: Array
    weights: Floats
    guess: float
    sampling: Sampling
    guesses: Array | None = field(default=None, kw_only=True)

    @property
    def guessed(self) -> Array:
        """What the baseline predicts for each row. Forward in time, it knows only the past."""
        if self.guesses is not None:
            return self.guesses
        return np.full(len(self.rows), self.guess).astype(self.actual.dtype)

    @property
    def details(self) -> dict[str, Metric]:
        """Each metric with its formula and counts."""
        raise NotImplementedError

    @property
    def metrics(self) -> dict[str, float | None]:
        """Each metric's value; None where it is undefined."""
        return {name: metric.value for name, metric in self.details.items()}

    def part_scores(self, metric: str) -> Floats:
        """A metric in each part of the ``sampling``; NaN where it is undefined."""
        raise NotImplementedError

    def interval(self, metric: str) -> Interval | None:
        """A 95% interval; None for the training rows, and where the metric is undefined."""
        value = self.metrics[metric]
        if value is None or not self.sampling.is_held_out:
            return None
        found = corrected_interval(value, self.part_scores(metric), self.sampling.overlap)
        if metric in COSTS:
            return found
        low = -np.inf if metric == "r2" else -1 if metric in ("kappa", "mcc") else 0
        return found and found.within(low, np.inf if metric in ("rmse", "mae") else 1)

    @property
    def beats_guessing(self) -> bool:
        """Whether the model is better than the baseline by more than chance explains."""
        raise NotImplementedError

    def effective_rows(self, among: Bools | slice = _ALL, values: Array | None = None) -> float:
        """How many independent, equally weighted rows would tell as much as some of these do.

        That is Kish's effective sample size. Rows of one group count as one, or with their
        ``values`` as many as the spread of those between the groups warrants.
        """
        weights, groups = self.weights[among], self.sampling.groups
        if not (total := weights.sum()):
            return 0.0
        shares = weights / total
        of_rows = 1 / float(shares @ (shares / self._cases[among]))
        if groups is None:
            return of_rows
        sizes = np.bincount(groups[among], shares)
        of_groups, count = min(1 / float(sizes @ sizes), of_rows), np.count_nonzero(sizes)
        if values is None or count < 2:
            return of_groups
        offsets = values[among] - shares @ values[among]
        sums = np.bincount(groups[among], shares * offsets)
        if not (variance := sums @ sums * count / (count - 1)) > 0:
            return of_groups
        return float(np.clip(shares @ offsets**2 / variance, of_groups, of_rows))

    def _mean_interval(self, centre: float, values: Floats) -> Interval:
        return mean_interval(centre, values, self.weights, self.effective_rows(values=values))

    @property
    def _parts_are_unlike(self) -> bool:
        """Parts of one table of counts hold different kinds of row, so their scores say nothing."""
        return self.sampling.has_counts and self.sampling.splits is None

    @cached_property
    def _cases(self) -> Floats:
        """The number of cases in each prediction. A row that was tested often is one in all."""
        if self.sampling.has_counts:
            return self.weights
        return np.asarray(1 / np.bincount(self.rows)[self.rows])

    @cached_property
    def _weights_are_cases(self) -> bool:
        return self.sampling.groups is None and np.array_equal(self.weights, self._cases)

    def interval_text(self, metric: str) -> str:
        ends = self.interval(metric) or ()
        return " to ".join(self.details[metric]._replace(value=end).text for end in ends)

    @property
    def intervals(self) -> dict[str, Interval | None]:
        return {metric: self.interval(metric) for metric in self.details}

    @property
    def predictions(self) -> pd.DataFrame:
        """The actual and predicted value of each tested row."""
        columns = {"actual": self.actual, "predicted": self.predicted}
        return pd.DataFrame({k: decode(v, self.target) for k, v in columns.items()}, self.rows)
