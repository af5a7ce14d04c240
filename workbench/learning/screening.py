"""A quick search for the nearest centre in single precision, which says how sure it is.

Numba's vectoriser does not keep a block of sums in registers, so the inner loop is written in LLVM
vector operations, which compile for any processor.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from workbench.data.arrays import Array, Floats
from workbench.learning.kernels import inline_kernel, kernel, lean_kernel

LANES = 16  # rows that are screened together
_CENTRES_AT_ONCE = 5  # as many as fit the registers of AVX2
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)


class _Vectors:
    """Writes operations on ``LANES`` numbers at a time."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def at(self, array: Any, index: Any) -> Any:
        return self.builder.gep(self.builder.bitcast(array.data, _VECTOR.as_pointer()), [index])

    def repeated(self, number: Any) -> Any:
        first = self.builder.insert_element(_VECTOR(None), number, _INT(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))

    def variable(self, start: Any) -> Any:
        return cgutils.alloca_once_value(self.builder, start)

    def add_product(self, total: Any, left: Any, right: Any) -> None:
        builder, fused = self.builder, ["contract"]
        product = builder.fmul(left, right, flags=fused)
        builder.store(builder.fadd(builder.load(total), product, flags=fused), total)

    def rank(self, score: Any, number: Any, best: Any, second: Any, winner: Any) -> None:
        """Keep the two lowest scores, and the number of the lowest."""
        builder = self.builder
        leader, runner_up = builder.load(best), builder.load(second)
        wins = builder.fcmp_ordered("<", score, leader)
        loser = builder.select(wins, leader, score)
        is_second = builder.fcmp_ordered("<", loser, runner_up)
        builder.store(builder.select(is_second, loser, runner_up), second)
        builder.store(builder.select(wins, score, leader), best)
        builder.store(builder.select(wins, number, builder.load(winner)), winner)


def _write_ranking(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
    pairs = zip(signature.args[:3], arguments[:3], strict=True)
    tile, table, found = (target.make_array(kind)(target, builder, own) for kind, own in pairs)
    n_groups, lines, _ = cgutils.unpack_tuple(builder, table.shape)
    vectors, whole = _Vectors(builder), lines.type
    width = builder.sub(lines, whole(1))
    ahead = builder.add(width, width)  # the tile after next; a prefetch past the end is harmless

    def factors(group: Any, line: Any) -> list[Any]:
        first = builder.mul(builder.add(builder.mul(group, lines), line), whole(_CENTRES_AT_ONCE))
        places = (builder.add(first, whole(place)) for place in range(_CENTRES_AT_ONCE))
        return [vectors.repeated(builder.load(builder.gep(table.data, [at]))) for at in places]

    best, second, winner, norm = (
        vectors.variable(_VECTOR([start] * LANES)) for start in (np.inf, np.inf, 0, 0)
    )
    with cgutils.for_range(builder, n_groups) as group:
        scores = [vectors.variable(start) for start in factors(group.index, width)]
        with cgutils.for_range(builder, width) as axis:
            cells = builder.load(vectors.at(tile, axis.index), align=4)
            _prefetch_at(builder, vectors.at(tile, builder.add(axis.index, ahead)))
            for score, factor in zip(scores, factors(group.index, axis.index), strict=True):
                vectors.add_product(score, cells, factor)
        for place, score in enumerate(scores):
            number = builder.add(builder.mul(group.index, whole(_CENTRES_AT_ONCE)), whole(place))
            numbers = vectors.repeated(builder.sitofp(number, _FLOAT))
            vectors.rank(builder.load(score), numbers, best, second, winner)
    with cgutils.for_range(builder, width) as axis:
        cells = builder.load(vectors.at(tile, axis.index), align=4)
        vectors.add_product(norm, cells, cells)
    _, stride = cgutils.unpack_tuple(builder, found.shape)
    for line, result in enumerate((winner, best, second, norm)):
        start = builder.add(builder.mul(stride, whole(line)), arguments[3])
        builder.store(builder.load(result), vectors.at(found, builder.udiv(start, whole(LANES))), 4)


def _write_prefetch(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
    array = target.make_array(signature.args[0])(target, builder, arguments[0])
    _prefetch_at(builder, builder.gep(array.data, [arguments[1]]))


def _prefetch_at(builder: Any, pointer: Any) -> None:
    address = builder.bitcast(pointer, cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, _INT(0), _INT(3), _INT(1)])


def _type_ranking(context: Any, tile: Any, table: Any, found: Any, column: Any) -> Any:
    return numba.void(tile, table, found, column), _write_ranking


def _type_prefetch(context: Any, array: Any, position: Any) -> Any:
    return numba.void(array, position), _write_prefetch


# For the rows of a tile: the winner, the two lowest scores and |x|², into four lines of ``found``.
_rank: Any = numba.extending.intrinsic(_type_ranking)
_prefetch: Any = numba.extending.intrinsic(_type_prefetch)


def centre_table(centres: Floats, origin: Floats) -> tuple[Array, float]:
    """The centres as ``screen`` wants them, and the largest squared distance of one from
    ``origin``, which should lie among the points.

    A point x scores |c|² − 2x·c, so each centre c is stored as −2c and then |c|².
    """
    shifted = centres - origin
    norms = np.einsum("ij,ij->i", shifted, shifted)
    table = np.zeros((len(centres) + -len(centres) % _CENTRES_AT_ONCE, len(origin) + 1))
    table[: len(centres), :-1] = -2 * shifted
    table[:, -1] = np.inf
    table[: len(centres), -1] = norms
    grouped = table.reshape(-1, _CENTRES_AT_ONCE, len(origin) + 1).transpose(0, 2, 1)
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(grouped, np.float32), float(norms.max())


@inline_kernel
def fetch_soon(points: Floats, row: int) -> None:
    """Ask the processor to bring a row into its cache."""
    width = points.shape[1]
    for axis in range(0, width + 7, 8):
        _prefetch(points, row * width + min(axis, width - 1))


@lean_kernel
def fill_tiles(points: Floats, rows: Array, origin: Floats, tiles: Array) -> None:
    """Lay out some rows as ``tiles[row // LANES, axis, row % LANES]``, relative to ``origin``."""
    for place in range(min(LANES, len(rows))):
        fetch_soon(points, rows[place])
    for place in range(len(rows)):
        fetch_soon(points, rows[min(place + LANES, len(rows) - 1)])
        point, tile = points[rows[place]], tiles[place // LANES]
        for axis in range(len(point)):
            tile[axis, place % LANES] = point[axis] - origin[axis]


@kernel
def screen(tiles: Array, table: Array, reach: float) -> tuple[Array, Array]:
    """For each row of the tiles, its likely nearest centre, and at least how much further off
    every other centre is. Only where that margin is above 0 is the centre certain."""
    count, width = len(tiles) * LANES, tiles.shape[1]
    found = np.empty((4, count), np.float32)
    for number in range(len(tiles)):
        _rank(tiles[number], table, found, number * LANES)
    winners, margins = np.empty(count, np.int32), np.empty(count, np.float32)
    # A sum of n products is off by at most n roundings of its terms' size. The floor covers
    # underflow, and near overflow the error itself is infinite.
    rounding, floor = np.float32((width + 12) * 2.0**-25), np.float32(1e-30)
    for row in range(count):
        norm = found[3, row]
        error = np.float32(4) * (norm + np.float32(reach)) * rounding + floor
        near, far = found[1, row] + norm + error, found[2, row] + norm - error
        winners[row], margins[row] = found[0, row], np.sqrt(far) - np.sqrt(near)
    return winners, margins
