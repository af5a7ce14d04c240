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
from workbench.learning.kernels import inline_kernel, kernel

LANES = 16  # rows that are screened together
_CENTRES_AT_ONCE = 5  # as many as fit the registers of AVX2
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)


class _Vectors:
    """Writes operations on ``LANES`` numbers at a time."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def at(self, array: Any, index: Any) -> Any:
        index = _INT(index) if isinstance(index, int) else index
        return self.builder.gep(self.builder.bitcast(array.data, _VECTOR.as_pointer()), [index])

    def repeated(self, number: Any) -> Any:
        first = self.builder.insert_element(_VECTOR(None), number, _INT(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))

    def variable(self, start: float) -> Any:
        return cgutils.alloca_once_value(self.builder, _VECTOR([start] * LANES))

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
    pairs = zip(signature.args, arguments, strict=True)
    tile, table, found = (target.make_array(kind)(target, builder, own) for kind, own in pairs)
    n_groups, width, _ = cgutils.unpack_tuple(builder, table.shape)
    vectors, whole = _Vectors(builder), width.type
    best, second, winner, norm = map(vectors.variable, (np.inf, np.inf, 0, 0))
    with cgutils.for_range(builder, n_groups) as group:
        scores = [vectors.variable(0) for _ in range(_CENTRES_AT_ONCE)]
        with cgutils.for_range(builder, width) as axis:
            cells = builder.load(vectors.at(tile, axis.index), align=4)
            line = builder.add(builder.mul(group.index, width), axis.index)
            factors = builder.gep(table.data, [builder.mul(line, whole(_CENTRES_AT_ONCE))])
            for place, score in enumerate(scores):
                factor = builder.load(builder.gep(factors, [whole(place)]))
                vectors.add_product(score, cells, vectors.repeated(factor))
        for place, score in enumerate(scores):
            number = builder.add(builder.mul(group.index, whole(_CENTRES_AT_ONCE)), whole(place))
            numbers = vectors.repeated(builder.sitofp(number, _FLOAT))
            vectors.rank(builder.load(score), numbers, best, second, winner)
    with cgutils.for_range(builder, builder.sub(width, whole(1))) as axis:
        cells = builder.load(vectors.at(tile, axis.index), align=4)
        vectors.add_product(norm, cells, cells)
    for line, result in enumerate((winner, best, second, norm)):
        builder.store(builder.load(result), vectors.at(found, line), align=4)


def _write_prefetch(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
    array = target.make_array(signature.args[0])(target, builder, arguments[0])
    address = builder.bitcast(builder.gep(array.data, [arguments[1]]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, _INT(0), _INT(3), _INT(1)])


def _type_ranking(context: Any, tile: Any, table: Any, found: Any) -> Any:
    return numba.void(tile, table, found), _write_ranking


def _type_prefetch(context: Any, array: Any, position: Any) -> Any:
    return numba.void(array, position), _write_prefetch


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
def _fetch_soon(points: Floats, row: int) -> None:
    width = points.shape[1]
    for axis in range(0, width + 7, 8):
        _prefetch(points, row * width + min(axis, width - 1))


@kernel
def screen(
    points: Floats, rows: Array, origin: Floats, table: Array, reach: float
) -> tuple[Array, Array]:
    """For each of the ``rows``, its likely nearest centre, and at least how much further off every
    other centre is. Only where that margin is above 0 is the centre certain."""
    width, count = points.shape[1], len(rows)
    tile = np.ones((width + 1, LANES), np.float32)
    found = np.empty((4, LANES), np.float32)
    winners, margins = np.empty(count + LANES, np.int32), np.empty(count + LANES, np.float32)
    # A sum of n products is off by at most n roundings of its terms' size. The floor covers
    # underflow, and near overflow the error itself is infinite.
    rounding, floor = np.float32((width + 12) * 2.0**-25), np.float32(1e-30)
    for start in range(0, count, LANES):
        for lane in range(min(LANES, count - start)):
            _fetch_soon(points, rows[min(start + lane + LANES, count - 1)])
            row = np.uint64(rows[start + lane])
            for axis in range(width):
                tile[axis, lane] = points[row, axis] - origin[axis]
        _rank(tile, table, found)
        for lane in range(LANES):
            norm, place = found[3, lane], np.uint64(start + lane)
            error = np.float32(4) * (norm + np.float32(reach)) * rounding + floor
            near, far = found[1, lane] + norm + error, found[2, lane] + norm - error
            winners[place] = np.int32(found[0, lane])
            margins[place] = np.sqrt(far) - np.sqrt(near)
    return winners, margins
