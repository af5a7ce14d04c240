"""Every input as a number without gaps, and the way back to conditions that users can read."""

from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api import kernels, preparation, rules, trees
from workbench.api.soundness import require_positions, require_shape

_MOST_RANKS = 32
_POOLED_RANKS = 12


class Coding(api.Record):
    """A category becomes its rank by mean target, as in M5', and a missing number the mean.

    ``ranks[column]`` has an item for each value and a last one for missing. ``had_gaps`` says
    which columns had missing values in training: only their conditions mention them.
    """

    inputs: tuple[api.Column, ...]
    fills: api.Floats
    ranks: dict[int, api.Floats]
    had_gaps: api.Bools

    def verify(self) -> None:
        require_shape(len(self.inputs), self.fills, self.had_gaps)
        require_positions(self.ranks, len(self.inputs))
        for position, ranks in self.ranks.items():
            require_shape(len(self.inputs[position].values) + 1, ranks)

    @classmethod
    def fit(cls, data: api.Examples) -> "Coding":
        fills = preparation.Impute.fit(data).fills
        had_gaps = np.array([np.isnan(cells).any() for cells in data.by_column])
        ranks = {}
        for position, column in enumerate(data.inputs):
            if column.is_nominal:
                slots = _slots(data.by_column[position], len(column.values))
                ranks[position] = _ranks(slots, len(column.values) + 1, data)
                if had_gaps[position]:
                    fills[position] = np.nan  # missing is one more category
        return cls(data.inputs, fills, ranks, had_gaps)

    def filled(self, data: api.Examples) -> api.Examples:
        return preparation.Impute(self.fills, "").transform(data)

    def coded(self, data: api.Examples) -> api.Examples:
        by_column = self.filled(data).by_column
        if self.ranks:
            by_column = by_column.copy()
        for position, ranks in self.ranks.items():
            by_column[position] = ranks[_slots(by_column[position], len(ranks) - 1)]
        return data.with_inputs(by_column, [api.Column(column.name) for column in self.inputs])

    def condition(self, coded: rules.Condition) -> rules.Condition:
        """A range of a coded column, as a condition on the user's column."""
        had_gaps = bool(self.had_gaps[coded.column])
        if (ranks := self.ranks.get(coded.column)) is None:
            holds_fill = bool(coded.low < self.fills[coded.column] <= coded.high)
            return coded._replace(or_missing=had_gaps and holds_fill)
        inside = (coded.low < ranks) & (ranks <= coded.high)
        or_missing, inside = had_gaps and bool(inside[-1]), inside[:-1]
        negated = bool(inside.sum() > 2 * (~inside).sum() > 0)  # the shorter list reads better
        codes = tuple(np.flatnonzero(inside != negated).tolist())
        return rules.Condition(coded.column, codes=codes, negated=negated, or_missing=or_missing)

    def tests(self, coded: trees.Tests) -> trees.Tests:
        """Thresholds on coded columns, as tests on the user's columns."""
        missing = (self.fills[coded.column] > coded.threshold).astype(np.int64)
        is_nominal = np.isin(coded.column, list(self.ranks))
        lengths, sides = np.zeros(len(coded), np.int64), [np.zeros(0, np.int64)]
        for test in np.flatnonzero(is_nominal):
            above = self.ranks[coded.column[test]] > coded.threshold[test]
            lengths[test], missing[test] = len(above) - 1, above[-1]
            sides.append(above[:-1].astype(np.int64))
        return replace(
            coded,
            threshold=np.where(is_nominal, np.nan, coded.threshold),
            other=np.where(is_nominal, trees.NO_BRANCH, coded.other),
            missing=np.where(self.had_gaps[coded.column], missing, trees.NO_BRANCH),
            code_starts=kernels.starts_of(lengths),
            codes=kernels.ranges(np.zeros_like(lengths), lengths),
            code_branch=np.concatenate(sides),
        )


def _slots(cells: api.Floats, n_values: int) -> api.Ints:
    return np.where(np.isnan(cells), n_values, cells).astype(np.int64)


def _ranks(slots: api.Ints, size: int, data: api.Examples) -> api.Floats:
    """Values that no row has take the rank of the commonest."""
    weight, mean, squares = rules.totals_of(data.y, data.weights, api.Column("")).tolist()
    weights = np.bincount(slots, data.weights, size)
    seen = weights > 0
    sums = np.bincount(slots, data.weights * (data.y - mean), size)[seen]
    ranks = np.zeros(size)
    if seen.sum() <= _MOST_RANKS:
        ranks[seen] = np.argsort(np.argsort(sums / weights[seen], kind="stable"))
    else:
        row = weight / data.n_cases
        ranks[seen] = _pooled_ranks(sums / row, weights[seen] / row, squares / row)
    ranks[~seen] = ranks[weights[:-1].argmax()] if size > 1 else 0
    return ranks


def _pooled_ranks(sums: api.Floats, counts: api.Floats, squares: float) -> api.Floats:
    """A few groups of many values, or one if their means differ no more than chance explains.

    Ranking thousands of rare values by their means would copy the target into the input.
    """
    between, freedom = (sums**2 / counts).sum(), len(counts) - 1
    spare = counts.sum() - len(counts)
    noise = max(squares - between, 0) / max(spare, 1)
    if spare < 1 or between <= noise * freedom * (1 + 3 * np.sqrt(2 / freedom + 2 / spare)):
        return np.zeros(len(counts))
    signal = (between - noise * freedom) / counts.sum()
    order = np.argsort(sums / (counts + noise / signal), kind="stable")  # rare means shrink most
    middles = np.empty(len(counts))
    middles[order] = np.cumsum(counts[order]) - counts[order] / 2
    return np.asarray(np.floor(middles / counts.sum() * _POOLED_RANKS))
