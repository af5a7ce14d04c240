"""Finding the rows with the highest probabilities, in rows that arrive in blocks."""

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.evaluation.rule import highest


class TopRows:
    """The ``count`` best rows so far. Memory follows ``count``, not the number of rows."""

    def __init__(self, count: int) -> None:
        self._count, self._n_held = count, 0
        self._scores: list[Floats] = [np.zeros(0)]
        self._rows: list[Ints] = [np.zeros(0, np.int64)]

    def add(self, scores: Floats, rows: Ints) -> None:
        self._scores.append(scores.copy())  # a view would keep all the probabilities alive
        self._rows.append(rows)
        self._n_held += len(rows)
        if self._n_held > 2 * self._count:
            self.best()

    def best(self) -> tuple[Floats, Ints]:
        """Their scores and row numbers, in the order of the rows."""
        scores, rows = np.concatenate(self._scores), np.concatenate(self._rows)
        kept = highest(scores, self._count)
        self._scores, self._rows, self._n_held = [scores[kept]], [rows[kept]], len(kept)
        return self._scores[0], self._rows[0]


def rows_within(rows: Ints, start: int, count: int) -> Ints:
    """Those of the sorted ``rows`` that lie in a block, counted from its start."""
    first, stop = np.searchsorted(rows, [start, start + count])
    return rows[first:stop] - start
