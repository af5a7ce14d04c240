"""A model's predictions on test rows, and what follows from them."""

import numpy as np
import pandas as pd

from workbench.data.arrays import Array, Floats, Ints
from workbench.data.columns import Column
from workbench.data.examples import decode
from workbench.evaluation.metrics import Metric
from workbench.evaluation.report import Report
from workbench.evaluation.sampling import Sampling
from workbench.evaluation.uncertainty import Interval, corrected_interval
from workbench.evaluation.validation import LEAVE_ONE_OUT

COSTS = ("total_cost", "mean_cost")


class Evaluation(Report):
    """``rows`` are positions in the tested table. ``guess`` is what a model without inputs would
    always predict: the training rows' commonest class, or their mean."""

    target: Column
    rows: Ints
    actual: Array
    predicted: Array
    weights: Floats
    guess: float
    sampling: Sampling

    @property
    def guessed(self) -> Array:
        """What the baseline predicts for each row. Forward in time, it knows only the past."""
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

    def understates(self, metric: str) -> bool:
        """Leaving out one row makes its class rarer, so a tree of one leaf gets an AUC of 0."""
        return metric == "auc" and self.method.startswith(LEAVE_ONE_OUT)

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
