"""What is known about the rows of a tree node or rule, as one row of numbers.

For a nominal target these totals are the weight of each class. For a numeric target they are the
weight, the mean, and the sum of squared differences from the mean.
"""

import numpy as np

from workbench.data.arrays import Array, Floats, Ints
from workbench.data.columns import Column, format_number

WEIGHT, MEAN, SQUARES = 0, 1, 2
TIE = 1e-9


def weight_of(totals: Floats, target: Column) -> Floats:
    return np.asarray(totals.sum(axis=-1) if target.is_nominal else totals[..., WEIGHT])


def error_of(totals: Floats, target: Column) -> Floats:
    """The weight outside the commonest class, or the squared error about the mean."""
    if target.is_nominal:
        return np.asarray(totals.sum(axis=-1) - totals.max(axis=-1))
    return totals[..., SQUARES]


def first_largest(shares: Floats) -> Ints:
    """The position of each row's largest share. Within rounding error, the first wins a tie."""
    return np.asarray(np.argmax(shares >= shares.max(axis=-1, keepdims=True) - TIE, axis=-1))


def outcome_label(outcome: float, target: Column) -> str:
    """A predicted class position or number, as it is shown."""
    return target.format(outcome) if target.is_nominal else format_number(outcome, 4)


def totals_of(y: Array, weights: Floats, target: Column) -> Floats:
    if target.is_nominal:
        return np.bincount(y, weights, minlength=len(target.values)).astype(np.float64)
    weight = weights.sum()
    mean = weights @ y / weight if weight else 0.0
    return np.array([weight, mean, weights @ (y - mean) ** 2])
