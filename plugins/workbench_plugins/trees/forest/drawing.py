"""Drawing each node's inputs, and sorting its rows by the drawn numbers alone."""

from typing import Any, NamedTuple

import numpy as np

from workbench import api
from workbench.api import trees
from workbench.api.kernels import inline_kernel, lean_kernel

UNUSED = -1
_MOST_VALUES_WITHOUT_PENALTY = 12
_HOPELESS_CHANCE_SHARE = 0.9
_DISTINCT_SHARE = 0.632  # of a bootstrap sample's draws
_HALF, _ENTRY = np.uint64(32), np.uint64(2**32 - 1)
_DIGIT_BITS = 11
_FEW = 6


class Inputs(NamedTuple):
    """``ranks[input, row]`` is a category's code, or a number's place among the distinct ones.

    ``gap_rank`` is that of a missing number, and ``twin`` is as in ``Filled``. Each draw has
    ``width`` slots. A number takes the last of the first ``n_numeric``, its twin the first, and a
    category the one after them.
    """

    ranks: api.Array
    gap_rank: api.Ints
    twin: api.Ints
    n_values: api.Ints
    n_numeric: int
    width: int


class Draws(NamedTuple):
    """``column[node, slot]`` is what was drawn. A numeric slot has a row of ``keys``, as in
    ``SortedColumns``, and a nominal one has its codes in ``cells[slot]``.

    A column of many values removes ``chance_share`` of the impurity by chance alone.
    """

    column: api.Ints
    chance_share: api.Floats
    keys: api.Array
    cells: api.Floats


def draw(
    inputs: Inputs, level: trees.Level, keys: api.Array, cells: api.Floats, rng: np.random.Generator
) -> Draws:
    """Fill each node's slots with inputs that vary there."""
    shape = len(level), len(cells)
    draws = Draws(np.full(shape, UNUSED), np.zeros(shape), keys, cells)
    starts, stops = level.entries.starts, level.entries.stops
    room = np.empty((stops - starts).max(), np.uint64), np.empty(2**_DIGIT_BITS, np.uint32)
    seed = rng.integers(2**64, dtype=np.uint64)
    pool, seen = np.arange(len(inputs.ranks)), np.zeros(inputs.n_values.max(), np.int64)
    sizes = (stops - starts).astype(np.float64)
    if level.data.counts is not None:
        sizes = np.maximum(sizes, _DISTINCT_SHARE * level.weight)
    _draw(inputs, starts, stops, sizes, level.rows, seed, pool, *room, seen, draws)
    return draws


@lean_kernel
def _draw(
    inputs: Inputs,
    starts: api.Ints,
    stops: api.Ints,
    sizes: api.Floats,
    rows: api.Ints,
    state: np.uint64,
    pool: api.Ints,
    spare: api.Array,
    counts: api.Array,
    seen: api.Ints,
    draws: Draws,
) -> None:
    for node in range(len(starts)):
        start, stop, n_drawn, last_hopeless = starts[node], stops[node], 0, UNUSED
        for turn in range(len(pool) + 1):
            if turn < len(pool):
                # Knuth's generator: how many numbers a node needs is not known beforehand.
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                place = turn + np.int64((state >> _HALF) * np.uint64(len(pool) - turn) >> _HALF)
                column, pool[place] = pool[place], pool[turn]
                pool[turn] = column
            elif n_drawn == 0 and last_hopeless != UNUSED:
                column = last_hopeless
            else:
                break
            ranks, own, first = inputs.ranks[column], rows[start:stop], n_drawn * inputs.width
            if inputs.n_values[column]:
                slot = first + inputs.n_numeric
                cells = draws.cells[slot, start:stop]
                if not _fill_codes(ranks, own, cells):
                    continue
                if inputs.n_values[column] > _MOST_VALUES_WITHOUT_PENALTY:
                    share = _chance_share(
                        cells, sizes[node], seen, node * (len(pool) + 1) + turn + 1
                    )
                    if share >= _HOPELESS_CHANCE_SHARE and turn < len(pool):
                        last_hopeless = column
                        continue
                    draws.chance_share[node, slot] = share
            else:
                slot, first_row = first + inputs.n_numeric - 1, n_drawn * inputs.n_numeric
                keys = draws.keys[first_row + inputs.n_numeric - 1, start:stop]
                low, high = _fill_keys(ranks, own, start, keys)
                if low == high:
                    continue
                _sort(keys, low, high, spare, counts)
                if high == inputs.gap_rank[column]:
                    draws.column[node, first] = inputs.twin[column]
                    _put_gaps_first(keys, draws.keys[first_row, start:stop])
            draws.column[node, slot] = column
            n_drawn += 1
            if first + inputs.width == len(draws.cells):
                break


@inline_kernel
def _fill_codes(codes: api.Array, rows: api.Ints, cells: api.Floats) -> bool:
    """Fill in a node's cells, and return whether they vary."""
    first, differing = codes[rows[0]], np.uint64(0)
    for index in range(len(rows)):
        cells[index] = code = codes[np.uint64(rows[index])]
        differing |= np.uint64(code ^ first)
    return bool(differing)


@inline_kernel
def _chance_share(cells: api.Floats, size: float, seen: api.Ints, stamp: int) -> float:
    """``seen`` is never cleared, so each call needs a ``stamp`` of its own."""
    n_distinct = 0
    for cell in cells:
        code = np.uint64(np.int64(cell))
        n_distinct += seen[code] != stamp
        seen[code] = stamp
    return (n_distinct - 1) / (size - 1)


@inline_kernel
def _put_gaps_first(keys: api.Array, twin: api.Array) -> None:
    n_gaps = 0
    while keys[-1 - n_gaps] ^ keys[-1] <= _ENTRY:
        twin[n_gaps] = keys[-1 - n_gaps] & _ENTRY
        n_gaps += 1
    for index in range(len(keys) - n_gaps):
        twin[n_gaps + index] = keys[index]


@inline_kernel
def _fill_keys(ranks: api.Array, rows: api.Ints, start: int, keys: api.Array) -> tuple[Any, Any]:
    """Fill in a node's keys, and return their lowest and highest rank."""
    low, high = _ENTRY, np.uint64(0)
    for index in range(len(rows)):
        rank = np.uint64(ranks[np.uint64(rows[index])])
        low, high = min(low, rank), max(high, rank)
        keys[index] = rank << _HALF | np.uint64(start + index)
    return low, high


@inline_kernel
def _sort(keys: api.Array, low: Any, high: Any, spare: api.Array, counts: api.Array) -> None:
    """Ranks are spread about evenly, so sorting by their leading bits leaves little to mend."""
    if len(keys) <= _FEW:
        _mended(keys)
        return
    n_bits, n_leading = _bit_length(int(high - low)), _bit_length(len(keys)) + 1
    skipped = max(n_bits - n_leading, 0)
    while True:
        n_passes = (n_bits - skipped - 1) // min(n_leading, _DIGIT_BITS) + 1
        size = (n_bits - skipped - 1) // n_passes + 1
        for shift in range(skipped, n_bits, size):
            _sort_by_digit(keys, low << _HALF, np.uint64(32 + shift), spare, counts[: 1 << size])
        if skipped == 0 or _mended(keys):
            return
        skipped = 0


@inline_kernel
def _bit_length(number: int) -> int:
    return (np.float64(number).view(np.int64) >> 52) - 1022  # type: ignore[return-value]


@inline_kernel
def _sort_by_digit(
    keys: api.Array, least: np.uint64, shift: np.uint64, spare: api.Array, counts: api.Array
) -> None:
    mask, total = np.uint64(len(counts) - 1), 0
    for digit in range(len(counts)):
        counts[digit] = 0
    for index in range(len(keys)):
        spare[index] = keys[index]
        counts[(keys[index] - least) >> shift & mask] += 1
    for digit in range(len(counts)):
        counts[digit], total = total, total + counts[digit]
    for key in spare[: len(keys)]:
        own = (key - least) >> shift & mask
        keys[counts[own]] = key
        counts[own] += 1


@inline_kernel
def _mended(keys: api.Array) -> bool:
    """An insertion sort, which gives up where it would take more than linear time."""
    moves_left, one = _FEW * len(keys), np.uint64(1)
    for index in range(one, np.uint64(len(keys))):
        key, slot = keys[index], np.uint64(index)
        while slot and keys[slot - one] > key:
            keys[slot] = keys[slot - one]
            slot, moves_left = slot - one, moves_left - 1
        keys[slot] = key
        if moves_left < 0:
            return False
    return True
