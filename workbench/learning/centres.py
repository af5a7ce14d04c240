"""Distances from points to cluster centres. Points and centres have a row each."""

from typing import TYPE_CHECKING

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.learning.kernels import inline_kernel, lean_kernel
from workbench.learning.threads import map_threads

if TYPE_CHECKING:
    from workbench.learning.preparation import Scale

CENTRES_AT_ONCE = 16
_BLOCK = 256
_CELLS_IN_CACHE = 100_000


@inline_kernel
def squared_distance(point: Floats, centre: Floats) -> float:
    total = 0.0
    for axis in range(len(point)):
        total += (point[axis] - centre[axis]) ** 2
    return total


def blocks_of(points: Floats) -> Floats:
    """The points as ``[block, axis, place]``, in which many can be measured side by side. Zeros
    fill up the last block."""
    size = max(min(_BLOCK, len(points)), 1)
    whole, rest = divmod(len(points), size)
    blocks = np.empty((whole + bool(rest), points.shape[1], size))
    blocks[:whole] = points[: whole * size].reshape(whole, size, points.shape[1]).swapaxes(1, 2)
    blocks[whole:, :, :rest], blocks[whole:, :, rest:] = points[whole * size :].T, 0
    return blocks


@lean_kernel
def measure_block(block: Floats, centres: Floats, squares: Floats) -> None:
    """Set ``squares[centre, place]`` to exactly what ``squared_distance`` gives."""
    width, size = block.shape
    for centre in range(len(centres)):
        for place in range(size):
            squares[centre, place] = 0
    for axis in range(0, width - 3, 4):
        a, b, c, d = block[axis], block[axis + 1], block[axis + 2], block[axis + 3]
        for centre in range(len(centres)):
            own, middle = squares[centre], centres[centre, axis:]
            p, q, r, s = middle[0], middle[1], middle[2], middle[3]
            for at in range(size):
                half = own[at] + (a[at] - p) ** 2 + (b[at] - q) ** 2
                own[at] = half + (c[at] - r) ** 2 + (d[at] - s) ** 2
    for axis in range(width - width % 4, width):
        for centre in range(len(centres)):
            own, a, p = squares[centre], block[axis], centres[centre, axis]
            for at in range(size):
                own[at] += (a[at] - p) ** 2


@lean_kernel
def _find_nearest(
    blocks: Floats, centres: Floats, labels: Ints, least: Floats, squares: Floats
) -> None:
    for block in range(len(blocks)):
        winners, best = labels[block], least[block]
        for place in range(len(best)):
            winners[place], best[place] = 0, np.inf
        for first in range(0, len(centres), CENTRES_AT_ONCE):
            some = centres[first : first + CENTRES_AT_ONCE]
            measure_block(blocks[block], some, squares)
            for centre in range(len(some)):
                own = squares[centre]
                for place in range(len(best)):
                    wins = own[place] < best[place]
                    winners[place] = first + centre if wins else winners[place]
                    best[place] = own[place] if wins else best[place]


def nearest_in_blocks(blocks: Floats, count: int, centres: Floats) -> tuple[Ints, Floats]:
    """As ``nearest``, for ``count`` points that are measured often enough to keep as blocks."""
    shape = len(blocks), blocks.shape[2]
    labels, least = np.empty(shape, np.int64), np.empty(shape)
    room = np.empty((CENTRES_AT_ONCE, shape[1]))
    _find_nearest(blocks, np.array(centres, np.float64, order="C"), labels, least, room)
    return labels.ravel()[:count], least.ravel()[:count]


def nearest(
    points: Floats, centres: Floats, scale: "Scale | None" = None, threads: int = 1
) -> tuple[Ints, Floats]:
    """Each point's nearest centre, the first on a tie, and its squared distance from it.

    With a ``scale``, the points are scaled on the way, which spares a copy of them all.
    """
    labels, squares = np.empty(len(points), np.int64), np.empty(len(points))
    step = _BLOCK * (_CELLS_IN_CACHE // (_BLOCK * max(points.shape[1], 1)) + 1)

    def find(start: int) -> None:
        rows = slice(start, start + step)
        blocks = blocks_of(points[rows])
        if scale is not None:
            blocks -= scale.offsets[:, None]
            blocks /= scale.divisors[:, None]
        labels[rows], squares[rows] = nearest_in_blocks(blocks, len(points[rows]), centres)

    map_threads(find, range(0, len(points), step), threads)
    return labels, squares


@lean_kernel
def measure_known(
    points: Floats, centres: Floats, rows: Ints, labels: Ints, squares: Floats
) -> None:
    """Lower ``squares`` at the points' ``rows`` to the least over their known cells."""
    for place in range(len(points)):
        for centre in range(len(centres)):
            total = 0.0
            for axis in range(points.shape[1]):
                cell = points[place, axis]
                total += (cell - centres[centre, axis]) ** 2 if cell == cell else 0.0
            if total < squares[rows[place]]:
                labels[rows[place]], squares[rows[place]] = centre, total


def spread_out_rows(
    points: Floats,
    weights: Floats,
    k: int,
    rng: np.random.Generator,
    trials: int = 1,
    blocks: Floats | None = None,
) -> Ints:
    """k-means++: each further row is drawn by its squared distance from those already chosen.

    Of several ``trials``, the one that leaves the least squared distance is kept. Fewer than ``k``
    come back if there are fewer distinct points. Repeated calls can share the points' ``blocks``.
    """
    blocks = blocks_of(points) if blocks is None else blocks
    chosen: list[int] = []
    squares, odds = np.full(len(points), np.inf), weights
    while len(chosen) < k and (reach := np.cumsum(odds))[-1] > 0:
        marks = rng.random(trials if chosen else 1) * reach[-1]
        drawn = np.searchsorted(reach, marks, side="right")
        left = np.empty((len(blocks), len(drawn), blocks.shape[2]))
        _measure_blocks(blocks, points[drawn], left)
        left = np.minimum(squares, left.swapaxes(0, 1).reshape(len(drawn), -1)[:, : len(points)])
        best = int((left * weights).sum(axis=1).argmin())
        chosen.append(int(drawn[best]))
        squares, odds = left[best], left[best] * weights
    return np.array(chosen)


@lean_kernel
def _measure_blocks(blocks: Floats, centres: Floats, squares: Floats) -> None:
    for block in range(len(blocks)):
        measure_block(blocks[block], centres, squares[block])
