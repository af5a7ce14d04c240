"""Distances from points to cluster centres. Points and centres have a row each."""

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.learning.kernels import inline_kernel, lean_kernel


@inline_kernel
def squared_distance(point: Floats, centre: Floats) -> float:
    total = 0.0
    for axis in range(len(point)):
        total += (point[axis] - centre[axis]) ** 2
    return total


@lean_kernel
def _find_nearest(points: Floats, centres: Floats, labels: Ints, squares: Floats) -> None:
    for row in range(len(points)):
        squares[row] = np.inf
        for cluster in range(len(centres)):
            square = squared_distance(points[row], centres[cluster])
            if square < squares[row]:
                labels[row], squares[row] = cluster, square


def nearest(points: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """Each point's nearest centre, the first on a tie, and its squared distance from it."""
    labels, squares = np.zeros(len(points), np.int64), np.empty(len(points))
    _find_nearest(points, np.ascontiguousarray(centres), labels, squares)
    return labels, squares


def spread_out_rows(
    points: Floats, weights: Floats, k: int, rng: np.random.Generator, trials: int = 1
) -> Ints:
    """k-means++: each further row is drawn by its squared distance from those already chosen.

    Of several ``trials``, the one that leaves the least squared distance is kept. Fewer than ``k``
    come back if there are fewer distinct points.
    """
    chosen: list[int] = []
    squares, odds = np.full(len(points), np.inf), weights
    while len(chosen) < k and (reach := np.cumsum(odds))[-1] > 0:
        marks = rng.random(trials if chosen else 1) * reach[-1]
        drawn = np.searchsorted(reach, marks, side="right")
        left = [np.minimum(squares, nearest(points, points[[row]])[1]) for row in drawn]
        best = int(np.argmin([(own * weights).sum() for own in left]))
        chosen.append(int(drawn[best]))
        squares, odds = left[best], left[best] * weights
    return np.array(chosen)
