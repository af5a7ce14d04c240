"""The loops of a pass, each over one stretch of the rows.

``totals[cluster]`` holds the weighted sum of a cluster's points, and then the sum of the weights.
A row's ``stamp`` is ``pass * k + cluster`` as of when it was last measured, and its ``margin`` how
much further off every other centre then was.
"""

import numpy as np

from workbench.api import Array, Floats
from workbench.api.clusters import screen, squared_distance
from workbench.api.kernels import inline_kernel, kernel, lean_kernel

_BATCH = 4_096


@inline_kernel
def _add(totals: Floats, cluster: int, points: Floats, row: int, weight: float) -> None:
    width = points.shape[1]
    for axis in range(width):
        totals[np.uint64(cluster), axis] += weight * points[np.uint64(row), axis]
    totals[cluster, width] += weight


@lean_kernel
def _exactly_nearest(point: Floats, centres: Floats) -> int:
    best, least = 0, np.inf
    for cluster in range(len(centres)):
        square = squared_distance(point, centres[cluster])
        if square < least:
            best, least = cluster, square
    return best


@lean_kernel
def find_drifts(history: Floats, drifts: Array) -> None:
    """By stamp, the most that a margin can have shrunk: how far the row's own centre now is from
    where it was, plus the furthest that any other is."""
    k = history.shape[1]
    for then in range(len(history)):
        most = second = 0.0
        for cluster in range(k):
            moved = np.sqrt(squared_distance(history[then, cluster], history[-1, cluster]))
            drifts[then * k + cluster] = moved
            most, second = max(most, moved), max(second, min(most, moved))
        for stamp in range(then * k, then * k + k):
            drifts[stamp] = (drifts[stamp] + (second if drifts[stamp] == most else most)) * 1.000001


@kernel
def assign(
    points: Floats,
    weights: Floats,
    labels: Array,
    stamps: Array,
    margins: Array,
    changes: Floats,
    centres: Floats,
    drifts: Floats,
    origin: Floats,
    table: Array,
    reach: float,
) -> None:
    """Measure the rows whose margin may be used up, and add their moves to ``changes``."""
    doubtful = np.empty(_BATCH, np.int32)
    now = len(drifts) - len(centres)
    for start in range(0, len(points), _BATCH):
        count = 0
        for row in range(start, min(start + _BATCH, len(points))):
            at = np.uint64(row)
            doubtful[np.uint64(count)] = row
            count += not margins[at] > drifts[stamps[at]]
        winners, found = screen(points, doubtful[:count], origin, table, reach)
        for place in range(count):
            at, cluster = np.uint64(doubtful[place]), np.int64(winners[place])
            if not found[place] > 0:
                cluster = _exactly_nearest(points[at], centres)
            stamps[at], margins[at] = now + cluster, found[place]
            if cluster != labels[at]:
                if labels[at] >= 0:
                    _add(changes, labels[at], points, at, -weights[at])
                _add(changes, cluster, points, at, weights[at])
                labels[at] = cluster


@lean_kernel
def add_up(points: Floats, weights: Floats, labels: Array, totals: Floats) -> None:
    for row in range(len(points)):
        _add(totals, labels[row], points, row, weights[row])


@lean_kernel
def squared_error(points: Floats, weights: Floats, labels: Array, centres: Floats) -> float:
    total = 0.0
    for row in range(len(points)):
        total += weights[row] * squared_distance(points[row], centres[labels[row]])
    return total
