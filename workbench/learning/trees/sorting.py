"""Numeric columns sorted once, so that growing a tree never sorts again.

Each cell becomes a 64-bit key: its rank in the high half and its entry (a row's place in the
current level) in the low half. A scan then reads one stream and never touches the values.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from workbench.data.arrays import Array, Floats, Ints
from workbench.data.examples import FOLD_SOURCES, Examples
from workbench.learning.kernels import lean_kernel
from workbench.learning.threads import map_threads

HALF = np.uint64(32)
ENTRY_MASK = np.uint64(2**32 - 1)
MISSING_RANK = np.uint64(2**32 - 1)
_FINEST_STEP = 1024


@dataclass(frozen=True)
class SortedColumns:
    """A row of ``keys`` for each numeric column, in ascending order, missing values last.

    Two numbers are far enough apart to cut between when their ranks differ by more than ``step``.
    """

    keys: Array
    step: int

    @classmethod
    def of(cls, data: Examples, threads: int = 1, gaps: Floats | None = None) -> "SortedColumns":
        """``gaps`` gives, for each column, the distance within which values count as equal."""
        # Gaps are worked out from a fold's own rows, so only an exact order can be shared.
        if gaps is None and (source := FOLD_SOURCES.get(data)):
            whole, rows = source
            with _sorting_whole:
                if whole not in _wholes:
                    _wholes[whole] = cls.of(whole, threads)
            return _wholes[whole].take([rows])
        step = min(_FINEST_STEP, int(MISSING_RANK) // (len(data) + 1) - 1)
        numeric = [place for place, column in enumerate(data.inputs) if not column.is_nominal]
        keys = np.empty((len(numeric), len(data)), np.uint64)

        def sort(position: int) -> None:
            cells, own = data.by_column[numeric[position]], keys[position]
            gap = 0.0 if gaps is None else float(gaps[numeric[position]])
            # Sorting integers that carry their row is several times faster than an argsort.
            row_mask = np.uint64(2 ** len(data).bit_length() - 1)
            _sortable(cells, cells.view(np.uint64), row_mask, own)
            own.sort()
            if not _rank(cells, row_mask, gap, step, own):
                own[:] = np.argsort(cells, kind="stable")
                _rank(cells, row_mask, gap, step, own)

        map_threads(sort, range(len(keys)), threads if len(data) > 2_000 else 1)
        return cls(keys, step)

    def take(self, samples: Sequence[Ints]) -> "SortedColumns":
        """The sorted columns of some samples of the rows, one sample after another."""
        keys = np.empty((len(self.keys), sum(map(len, samples))), np.uint64)
        start = 0
        for rows in samples:
            entry_of = np.full(self.keys.shape[1], -1)
            entry_of[rows] = np.arange(start, start + len(rows))
            _select(self.keys, entry_of, keys, start, start + len(rows))
            start += len(rows)
        return replace(self, keys=keys)


_wholes = WeakKeyDictionary[Examples, SortedColumns]()
_sorting_whole = threading.RLock()  # the whole may itself be a fold


@lean_kernel
def _sortable(cells: Floats, bits: Array, row_mask: np.uint64, keys: Array) -> None:
    """Integers in the order of the cells, whose lowest bits give way to the row."""
    sign = np.uint64(1 << 63)
    for row in range(len(cells)):
        key = ~bits[row] if cells[row] < 0 else bits[row] | sign
        if np.isnan(cells[row]):
            key = ~np.uint64(0)
        keys[row] = (key & ~row_mask) | np.uint64(row)


@lean_kernel
def _rank(cells: Floats, row_mask: np.uint64, gap: float, step: int, keys: Array) -> bool:
    """Turn nearly sorted rows into keys. False if they are too far out of order to mend."""
    moves_left = len(keys)
    highest = -np.inf
    for index in range(len(keys)):
        key = keys[index]
        value = cells[key & row_mask]
        if value < highest:  # it differs from its neighbours only in the bits given to the row
            slot = index
            while slot > 0 and cells[keys[slot - 1] & row_mask] > value:
                keys[slot] = keys[slot - 1]
                slot -= 1
            keys[slot] = key
            moves_left -= index - slot
            if moves_left < 0:
                return False
        else:
            highest = value
    rank = 0
    previous = cells[keys[0] & row_mask] if len(keys) else 0.0
    for index in range(len(keys)):
        row = keys[index] & row_mask
        value = cells[row]
        if np.isnan(value):
            rank = np.int64(MISSING_RANK)  # type: ignore[assignment]
        elif previous + gap < value:
            rank += step + 1
        elif value > previous:
            rank += min(step, int((value - previous) / gap * step + 0.5))
        previous = value
        keys[index] = (np.uint64(rank) << HALF) | row
    return True


@lean_kernel
def _select(keys: Array, entry_of: Ints, selected: Array, start: int, stop: int) -> None:
    for column in range(len(keys)):
        filled = start
        for key in keys[column]:
            if filled == stop:
                break
            # A key that is not wanted is written too, and then overwritten: that needs no jump.
            entry = entry_of[key & ENTRY_MASK]
            selected[column, filled] = (key & ~ENTRY_MASK) | np.uint64(entry)
            filled += entry >= 0
