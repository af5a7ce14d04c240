"""Distances between all pairs of points, added up by cluster.

A matrix product would round differently with the number of threads, and lose small distances.
"""

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.learning.kernels import kernel, lean_kernel

_STRETCH = 512  # points that stay in the cache while all the others pass by


@lean_kernel
def _add_distances(point: Floats, others: Floats, squares: Floats, sums: Floats) -> None:
    for other in range(len(sums)):
        squares[other] = 0
    for axis in range(len(point)):
        cell = point[axis]
        for other in range(len(sums)):
            squares[other] += (others[axis, other] - cell) ** 2
    for other in range(len(sums)):
        sums[other] += np.sqrt(squares[other])


@kernel
def _sum_stretch(points: Floats, labels: Ints, others: Floats, sums: Floats) -> None:
    squares = np.empty(_STRETCH)
    for row in range(len(points)):
        _add_distances(points[row], others, squares, sums[labels[row]])


def summed_distances(points: Floats, labels: Ints) -> Floats:
    """At ``[point, cluster]``, the sum of the point's distances from the cluster's points."""
    parts = []
    for start in range(0, len(points), _STRETCH):
        others = points[start : start + _STRETCH].T.copy()
        parts.append(np.zeros((labels.max() + 1, others.shape[1])))
        _sum_stretch(points, labels, others, parts[-1])
    return np.concatenate(parts, axis=1).T
