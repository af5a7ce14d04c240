"""Turning a model's own probabilities into ones that come true."""

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.data.records import Record
from workbench.data.soundness import require, require_shape
from workbench.learning.formulas.building import call
from workbench.learning.formulas.tree import Node

_FLOORS = (1e-12, 1e-4, 1e-2, 1e-1)
_POWERS = (0.01, 3.0)  # above 0, so that the order of the rows stays
_LEAST_PROBABILITY = 1e-6
_GAIN_PER_CLASS, _GAIN_SHARE = 3.0, 0.01
_MOST_CELLS = 1_000_000


class Calibration(Record):
    """A map of probabilities: class ``k`` gets ``factors[k] * (p + floor) ** power``, as a share
    of the sum over the classes. For two classes and a tiny floor, that is Platt scaling.

    Unless it ``is_fitted`` on held-out rows, it only restores the class shares after balancing.
    """

    factors: Floats
    power: float = 1.0
    floor: float = _FLOORS[0]
    is_fitted: bool = False

    def verify_for(self, n_classes: int) -> None:
        require_shape(n_classes, self.factors)
        require(np.isfinite(self.factors).all() and self.factors.min() >= 0, "a factor is unusable")
        require(self.factors.max() == 1, "its factors are not scaled")
        require(_POWERS[0] <= self.power <= _POWERS[1], "its power is out of range")
        require(_FLOORS[0] <= self.floor <= 1, "its floor is out of range")

    @classmethod
    def between(
        cls, learnt: Floats, real: Floats, power: float = 1.0, floor: float = _FLOORS[0]
    ) -> "Calibration":
        """The map that takes the class shares that a model has ``learnt`` to the ``real`` ones."""
        factors = np.where(learnt > 0, real / (learnt + floor) ** power, 0)
        return cls(factors / factors.max(), power, floor)

    def apply(self, probabilities: Floats) -> Floats:
        amounts = probabilities + self.floor
        if self.power != 1:
            np.exp(np.log(amounts, out=amounts) * self.power, out=amounts)
        amounts *= self.factors
        return np.asarray(amounts / np.einsum("ij->i", amounts)[:, None])

    def amounts(self, probabilities: list[Node]) -> list[Node]:
        """Formulas for what ``apply`` takes shares of."""
        raised = [call("+", own, self.floor) for own in probabilities]
        if self.power != 1:
            raised = [call("exp", call("*", call("log", own), self.power)) for own in raised]
        return [call("*", *pair) for pair in zip(raised, self.factors.tolist(), strict=True)]

    def describe(self) -> str:
        if self.is_fitted:
            return (
                "Calibrated the probabilities on held-out rows; the predicted classes are the same."
            )
        return "Corrected the probabilities to the real class shares; the classes stay as balanced."


def calibrated(
    probabilities: Floats, y: Ints, weights: Floats, learnt: Floats, real: Floats
) -> Calibration | None:
    """The map that suits some held-out predictions best. None if they are good enough once the
    class shares are restored: no worse than those shares alone, and not clearly improved."""
    rows = np.flatnonzero(learnt[y] > 0)[:: probabilities.size // _MOST_CELLS + 1]
    probabilities, y, weights = probabilities[rows], y[rows], weights[rows]
    if not len(y) or np.ptp(y) == 0:
        return None

    def log_loss(shares: Floats) -> float:
        return -float(
            weights @ np.log(np.maximum(shares[np.arange(len(y)), y], _LEAST_PROBABILITY))
        )

    def brier(shares: Floats) -> float:
        return float(
            weights @ (np.square(shares).sum(axis=1) - 2 * shares[np.arange(len(y)), y] + 1)
        )

    maps = [_fitted(probabilities, y, weights, learnt, real, floor) for floor in _FLOORS]
    losses = [log_loss(own.apply(probabilities)) for own in maps]
    plain = Calibration.between(learnt, real).apply(probabilities)
    gain = log_loss(plain) - min(losses)
    is_clear = gain > max(_GAIN_PER_CLASS * np.count_nonzero(learnt), _GAIN_SHARE * min(losses))
    is_harmful = brier(plain) > (1 + _GAIN_SHARE) * brier(np.broadcast_to(real, plain.shape))
    return maps[int(np.argmin(losses))] if is_clear or is_harmful else None


def _fitted(
    probabilities: Floats, y: Ints, weights: Floats, learnt: Floats, real: Floats, floor: float
) -> Calibration:
    """By maximum likelihood. A standard normal prior keeps each class's factor near the one that
    restores its share, which matters where it has few rows."""
    from scipy.optimize import minimize

    classes = np.flatnonzero(learnt > 0)
    evidence = np.log((probabilities[:, classes] + floor) / (learnt[classes] + floor)).T.copy()
    own, total = (np.searchsorted(classes, y), np.arange(len(y))), weights.sum()

    def loss(values: Floats) -> tuple[float, Floats]:
        power, shifts = values[0], values[1:]
        scores = power * evidence + (np.log(real[classes]) + shifts)[:, None]
        scores -= scores.max(axis=0)
        errors = np.exp(scores)
        sums = errors.sum(axis=0)
        value = weights @ (np.log(sums) - scores[own]) + shifts @ shifts / 2
        errors *= weights / sums
        errors[own] -= weights
        slopes = np.append(np.sum(errors * evidence), errors.sum(axis=1) + shifts)
        return value / total, slopes / total

    bounds = [_POWERS, *[(-20.0, 20.0)] * len(classes)]
    start = np.append(0.5, np.zeros(len(classes)))
    power, *shifts = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x.round(4)
    wanted = real.copy()
    wanted[classes] *= np.exp(shifts)
    return Calibration(
        Calibration.between(learnt, wanted, power, floor).factors, float(power), floor, True
    )
