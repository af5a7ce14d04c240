"""Predicted numbers on test rows, and what follows from them."""

from functools import cached_property

import numpy as np

from workbench.data.arrays import Floats
from workbench.data.columns import format_number
from workbench.evaluation.metrics import Metric, regression_metrics
from workbench.evaluation.results import MAY_BE_CHANCE, Evaluation
from workbench.evaluation.uncertainty import (
    Interval,
    corrected_interval,
    loss_interval,
)


class RegressionEvaluation(Evaluation):
    """``part_errors[part]`` holds its mean squared and mean absolute error."""

    part_errors: Floats

    def interval(self, metric: str) -> Interval | None:
        """Never narrower than its rows allow: folds that are stratified by the target are more
        alike than new samples would be."""
        found, value = super().interval(metric), self.metrics[metric]
        if found is None or not value:
            return found
        if self._parts_are_unlike:
            found = Interval(value, value)
        errors = np.abs(self.actual - self.predicted)
        if metric == "r2":
            squares = (self.actual - np.average(self.actual, weights=self.weights)) ** 2
            spread = np.average(squares, weights=self.weights)
            influence = (errors**2 - (1 - value) * squares) / spread
            return found.joined(self._mean_interval(value, influence).within(-np.inf, 1))
        power = 2 if metric == "rmse" else 1
        losses = (errors / value) ** power
        ends = loss_interval(losses, self.weights, self.effective_rows(values=losses))
        return found.joined(Interval(*(value * end ** (1 / power) for end in ends)))

    @cached_property
    def beats_guessing(self) -> bool:
        """The gain in squared error must be clear both over the rows and over the splits."""
        if (self.metrics["rmse"] or 0) >= self.baseline:
            return False
        if not self.sampling.is_held_out:
            return True
        own, theirs = (
            ((self.actual - o) / self.baseline) ** 2 for o in (self.predicted, self.guessed)
        )
        gain = float(np.average(theirs - own, weights=self.weights))
        gains, totals = (
            np.bincount(self.sampling.parts, self.weights * o) for o in (theirs - own, theirs + own)
        )
        shares = gains / np.where(totals > 0, totals, np.nan)  # so that no one split decides
        by_parts = corrected_interval(float(np.nanmean(shares)), shares, self.sampling.overlap)
        by_rows = self._mean_interval(gain, theirs - own)
        return by_rows.joined(None if self._parts_are_unlike else by_parts).low > 0

    def part_scores(self, metric: str) -> Floats:
        squared, absolute = self.part_errors.T
        if metric != "r2":
            return np.asarray(np.sqrt(squared) if metric == "rmse" else absolute)
        rmse, r2 = self.metrics["rmse"], self.metrics["r2"]
        # Against the spread of all the rows: that of a small part says little.
        return np.asarray(1 - squared * ((1 - r2) / rmse**2 if rmse and r2 is not None else np.nan))

    @cached_property
    def details(self) -> dict[str, Metric]:
        return regression_metrics(self.actual, self.predicted, self.weights)

    @cached_property
    def baseline(self) -> float:
        """The RMSE of always guessing the mean."""
        return float(np.sqrt(np.average((self.actual - self.guessed) ** 2, weights=self.weights)))

    @property
    def _may_be_chance(self) -> bool:
        return (self.metrics["rmse"] or 0) < self.baseline and not self.beats_guessing

    @property
    def headline(self) -> str:
        link = "not clearly better than" if self._may_be_chance else "against"
        guess = (
            "always guessing the mean" if self.guesses is None else "guessing the mean of the past"
        )
        return (
            f"Predicts {self.target.name} with a typical error (RMSE) of "
            f"{self.details['rmse'].text}, {link} {format_number(self.baseline, 4)} for {guess}."
        )

    @property
    def warnings(self) -> list[str]:
        if self.beats_guessing:
            return self.cautions
        return [
            MAY_BE_CHANCE if self._may_be_chance else "The model is no better than guessing.",
            *self.cautions,
        ]

    @property
    def score(self) -> str:
        return f"RMSE {self.details['rmse'].text}"
