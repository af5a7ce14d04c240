"""Ruling out 64 pairs of points at a time, in single precision.

Numba's vectoriser does not keep a block of sums in registers, so the loop is written in LLVM vector
operations, which compile for any processor.
"""

from collections.abc import Callable
from typing import Any

import numba.extending
from llvmlite import ir
from numba.core import cgutils

LANES = 16  # the stored points of a tile
GROUP = 4  # the queries that meet a tile together
_VECTOR, _MASK = ir.VectorType(ir.FloatType(), LANES), ir.IntType(LANES * GROUP)


def _write(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pairs = zip(signature.args, arguments, strict=True)
    tile, factors, limits = (target.make_array(kind)(target, builder, own) for kind, own in pairs)
    n_lines, _ = cgutils.unpack_tuple(builder, tile.shape)
    whole, fused = n_lines.type, ["contract"]

    def in_every_lane(array: Any, index: Any) -> Any:
        lanes = _VECTOR(None)
        number = builder.load(builder.gep(array.data, [index]))
        for lane in range(LANES):
            lanes = builder.insert_element(lanes, number, whole(lane))
        return lanes

    scores = [cgutils.alloca_once_value(builder, _VECTOR([0] * LANES)) for _ in range(GROUP)]
    lines = builder.bitcast(tile.data, _VECTOR.as_pointer())
    with cgutils.for_range(builder, n_lines) as line:
        cells = builder.load(builder.gep(lines, [line.index]), align=4)
        for query, score in enumerate(scores):
            place = builder.add(builder.mul(n_lines, whole(query)), line.index)
            product = builder.fmul(cells, in_every_lane(factors, place), flags=fused)
            builder.store(builder.fadd(builder.load(score), product, flags=fused), score)
    mask = _MASK(0)
    for query, score in enumerate(scores):
        near = builder.fcmp_ordered("<=", builder.load(score), in_every_lane(limits, whole(query)))
        bits = builder.zext(builder.bitcast(near, ir.IntType(LANES)), _MASK)
        mask = builder.or_(mask, builder.shl(bits, _MASK(query * LANES)))
    return mask


def _type(context: Any, tile: Any, factors: Any, limits: Any) -> Any:
    return numba.int64(tile, factors, limits), _write


# In a kernel, bit ``query * LANES + lane`` says that factors[query] · tile[:, lane] is at most
# limits[query]. The arrays are contiguous float32.
within_limits: Callable[[Any, Any, Any], int] = numba.extending.intrinsic(_type)
