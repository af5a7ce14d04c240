"""Scoring elements against rows, 64 rows to a machine word."""

import numpy as np

from workbench import api
from workbench.api.kernels import lean_kernel, ones_in
from workbench_plugins.genetic.classifier.elements import Elements, packed

_ROWS_PER_CONDITION = 0.5
_RANKING_CAUTION = 0.2
_LEAST_ODDS = 1e-3


@lean_kernel
def _weigh(rows: api.Array, among: api.Array, weights: api.Floats, common: api.Floats) -> float:
    """``common`` is the weight that all the rows of a word have, or 0 if theirs differ."""
    total = 0.0
    for place in range(len(rows)):
        word = rows[place] & among[place]
        if common[place]:
            total += common[place] * ones_in(word)
            continue
        while word:
            rest = word - np.uint64(1)
            total += weights[64 * place + ones_in(~word & rest)]
            word &= rest
    return total


@lean_kernel
def _weigh_each(
    bits: api.Array, sides: api.Array, weights: api.Floats, common: api.Floats, found: api.Floats
) -> None:
    for condition in range(len(bits)):
        for side in range(2):
            found[side, condition] = _weigh(bits[condition], sides[side], weights, common)


@lean_kernel
def _match(
    members: api.Floats, starts: api.Ints, ends: api.Bools, bits: api.Array, rows: api.Array,
    sides: api.Array, weights: api.Floats, common: api.Floats, found: api.Floats,
) -> None:  # fmt: skip
    """Add up the rows that meet each run of slots. A run of wildcards adds nothing.
    ``found`` has a line for each side, and one that counts the conditions."""
    for member in range(len(members)):
        is_used = False
        for slot in range(len(starts)):
            if members[member, 2 * slot]:
                found[2, member] += 1
                met = bits[starts[slot] + int(members[member, 2 * slot + 1])]
                so_far = rows if is_used else met
                for place in range(len(rows)):
                    rows[place] = so_far[place] & met[place]
                is_used = True
            if is_used and ends[slot]:
                for side in range(2):
                    found[side, member] += _weigh(rows, sides[side], weights, common)
                is_used = False


class Judge:
    """Scores elements for a class, on its ``own`` rows against the ``others``.

    Each of its own rows stands for ``unit`` rows of the table, which is 1 unless they are a sample.
    """

    def __init__(
        self,
        elements: Elements,
        weights: api.Floats,
        own: api.Bools,
        others: api.Bools,
        unit: float = 1.0,
    ) -> None:
        self._elements = elements
        padded = np.pad(weights / unit, (0, -len(weights) % 64), "edge")
        words = padded.reshape(-1, 64)
        common = np.where((words == words[:, :1]).all(axis=1), words[:, 0], 0)
        self._rows = packed(np.array([own, others])), padded, common
        self._prior = weights[own].sum() / weights[own | others].sum()
        self._caution = np.sqrt(weights[own | others].sum() / unit)
        self._whole = np.arange(len(elements.columns)) == len(elements.columns) - 1
        self._by_input = np.diff(elements.columns, append=-1) != 0

    def predictive(self, members: api.Floats) -> api.Floats:
        """Accuracy, drawn towards the class's share by √rows made-up rows (the m-estimate), with
        half a row forfeited for each condition."""
        return self._estimate(members, self._caution)

    def ranking(self, members: api.Floats) -> api.Floats:
        """The same estimate with more made-up rows the rarer the class is, which favours elements
        that are wide enough to be trusted."""
        return self._estimate(members, self._caution * max(_RANKING_CAUTION / self._prior, 1))

    def _estimate(self, members: api.Floats, caution: float) -> api.Floats:
        right, wrong, lengths = self._matches(members, self._whole)
        earned = np.maximum(right - _ROWS_PER_CONDITION * lengths, 0)
        return np.where(right > 0, (earned + caution * self._prior) / (right + wrong + caution), 0)

    def textbook(self, members: api.Floats) -> api.Floats:
        n, m = self.single_matches(members)
        return np.asarray(n / (m + 1))

    def single_matches(self, members: api.Floats) -> api.Floats:
        """The textbook's N and M: matches of single inputs, in the class and outside it."""
        return self._matches(members, self._by_input)[:2]

    def odds(self) -> api.Floats:
        """How promising each condition is by itself; none is ruled out."""
        found = np.empty((2, len(self._elements.bits)))
        _weigh_each(self._elements.bits, *self._rows, found)
        covered = found.sum(axis=0)
        excess = np.maximum(found[0] - self._prior * covered, 0) ** 2 / (covered + self._caution)
        return np.asarray(excess / (excess.max() or 1) + _LEAST_ODDS)

    def _matches(self, members: api.Floats, ends: api.Bools) -> api.Floats:
        starts, bits = self._elements.starts, self._elements.bits
        found = np.zeros((3, len(members)))
        _match(members, starts, ends, bits, np.empty_like(bits[0]), *self._rows, found)
        return found
