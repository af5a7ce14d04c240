"""Dividing rows into those to learn from and those to test, for evaluations and inside learners.

Every division keeps a group's rows on one side, tests forward in time where the rows have an
order, and divides a row that counts several cases as it would divide those cases.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.data.arrays import Array, Bools, Floats, Ints
from workbench.data.examples import Examples
from workbench.learning.cases import groups_of, numbered
from workbench.learning.sampling import stratified_folds, stratified_share

_MOST_CASES = 1_000_000
_LEAST_BUNDLES = 10
_TURNS = 3


class Split(NamedTuple):
    """The ascending positions of the rows to learn from, and of those to test.

    A row of counts can be on both sides, and a bootstrap sample draws a row several times. The
    factors then multiply the rows' weights, so take the rows through the methods.
    """

    training: Ints
    test: Ints
    training_factors: Floats | None = None
    test_factors: Floats | None = None

    def training_rows(self, data: Examples) -> Examples:
        """The examples to learn from."""
        return _scaled(data.as_fold(self.training), self.training_factors)

    def test_rows(self, data: Examples) -> Examples:
        """The examples to test on."""
        return _scaled(data.take(self.test), self.test_factors)

    def training_weights(self, data: Examples) -> Floats:
        """A weight for each row of ``data``, which is 0 where it is not learnt from."""
        factors = np.zeros(len(data))
        factors[self.training] = 1 if self.training_factors is None else self.training_factors
        return data.weights * factors

    def inside(self, outer: "Split") -> "Split":
        """This split of ``outer``'s training rows, as a split of all that ``outer`` divides."""

        def factors(positions: Ints, own: Floats | None) -> Floats | None:
            if outer.training_factors is None:
                return own
            return outer.training_factors[positions] * (1 if own is None else own)

        return Split(
            outer.training[self.training],
            outer.training[self.test],
            factors(self.training, self.training_factors),
            factors(self.test, self.test_factors),
        )


def _scaled(rows: Examples, factors: Floats | None) -> Examples:
    if factors is None:
        return rows
    # Cases that were drawn twice gain weight, not number, so no inner split can part the copies.
    counts = None if rows.counts is None else np.ceil(rows.counts * np.minimum(factors, 1) - 1e-6)
    return replace(rows, weights=rows.weights * factors, counts=counts)


@dataclass(frozen=True)
class Resampling:
    """A sequence of splits, each made when it is needed."""

    size: int
    split: Callable[[int], Split]

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[Split]:
        return map(self.split, range(self.size))

    def __getitem__(self, number: int) -> Split:
        return self.split(range(self.size)[number])


@dataclass(frozen=True)
class Cases:
    """What a resampling deals out: the rows, or the cases that they count.

    ``groups`` and ``times`` are numbered from 0, and None where all are the same. With counts,
    ``rows`` holds each case's row, and ``per_row`` the number of cases in each.
    """

    y: Array
    groups: Ints | None = None
    times: Ints | None = None
    rows: Ints | None = None
    per_row: Ints | None = None

    @classmethod
    def of(cls, data: Examples, groups: Ints | None = None, times: Ints | None = None) -> "Cases":
        groups, times = numbered(groups), numbered(times)
        if data.counts is None:
            return cls(data.y, groups, times)
        per_row = _bundles(data.counts)
        rows = np.repeat(np.arange(len(data)), per_row)
        groups, times = (None if own is None else own[rows] for own in (groups, times))
        return cls(data.y[rows], groups, times, rows, per_row)

    def __len__(self) -> int:
        return len(self.y)

    def split(self, is_tested: Bools, drawn: Array | None = None) -> Split:
        """``drawn`` says whether, or how often, each case is learnt from; by default, the rest."""
        drawn = ~is_tested if drawn is None else drawn
        if self.rows is None or self.per_row is None:
            training = np.flatnonzero(drawn)
            factors = None if drawn.dtype == bool else drawn[training].astype(np.float64)
            return Split(training, np.flatnonzero(is_tested), factors)
        learnt, tested = (np.bincount(self.rows, own) / self.per_row for own in (drawn, is_tested))
        training, test = np.flatnonzero(learnt), np.flatnonzero(tested)
        return Split(training, test, learnt[training], tested[test])

    def dealt(self, deals: list[Ints]) -> Resampling:
        """A split for each fold of each deal, which gives every case its fold."""
        folds = int(deals[0].max()) + 1
        return Resampling(folds * len(deals), lambda n: self.split(deals[n // folds] == n % folds))

    def folds(self, count: int, rng: np.random.Generator, repeats: int = 1) -> Resampling:
        if self.times is not None:
            return self._forward(self.times, count, rng)
        return self.dealt([self.deal(count, rng) for _ in range(repeats)])

    def deal(self, count: int, rng: np.random.Generator) -> Ints:
        """A fold for each case, whatever its time."""
        if self.groups is None:
            return stratified_folds(self.y, min(count, len(self)), rng)
        return _group_folds(self.groups, self.y, count, rng)

    def holdout(self, share: float, rng: np.random.Generator) -> Split:
        """One split that tests about ``share`` of the cases: the last, if they have an order."""
        if self.times is not None:
            first = np.clip(np.quantile(self.times, 1 - share, method="higher"), 1, None)
            return self._later(self.times < first, self.times >= first, rng)
        if self.groups is None:
            return self.split(stratified_share(self.y, share, rng))
        means = np.bincount(self.groups, self.y) / np.bincount(self.groups)
        return self.split(stratified_share(means, share, rng)[self.groups])

    def bootstrap(self, rng: np.random.Generator) -> Split:
        size = len(self)
        while (drawn := np.bincount(rng.integers(0, size, size), minlength=size)).all():
            pass  # a sample of every case would leave none to test
        return self.split(drawn == 0, drawn)

    def _forward(self, times: Ints, count: int, rng: np.random.Generator) -> Resampling:
        """Periods of about equal size, which never part cases of the same time."""
        sizes = np.bincount(times)
        middles = np.cumsum(sizes) - sizes / 2
        period = np.unique(middles * (count + 1) // len(self), return_inverse=True)[1][times]
        seed = int(rng.integers(2**63))

        def split(number: int) -> Split:
            own = np.random.default_rng([seed, number])
            return self._later(period <= number, period == number + 1, own)

        return Resampling(int(period.max()), split)

    def _later(self, is_past: Bools, is_next: Bools, rng: np.random.Generator) -> Split:
        """Of the groups that span both periods, a third are tested and the rest learnt from."""
        if self.groups is None:
            return self.split(is_next, is_past)
        spanning = rng.permutation(np.intersect1d(self.groups[is_past], self.groups[is_next]))
        is_held = np.isin(self.groups, spanning[::_TURNS])
        is_learnt = is_past & ~is_held
        if not is_learnt.any():  # the past is a single group, so only the order can be kept
            return self.split(is_next, is_past)
        return self.split(is_next & (is_held | ~np.isin(self.groups, spanning)), is_learnt)


def cross_validation(data: Examples, folds: int, rng: np.random.Generator) -> Resampling:
    """Up to ``folds`` splits, for a learner that tests itself on two or more training rows. They
    follow the rows' groups, order in time and counts, and are otherwise stratified."""
    return _cases(data).folds(folds, rng)


def holdout(data: Examples, share: float, rng: np.random.Generator) -> Split:
    """Like ``cross_validation``, but one split, which tests about ``share`` of the rows."""
    return _cases(data).holdout(share, rng)


def _cases(data: Examples) -> Cases:
    return Cases.of(data, groups_of(data), data.times)


def _bundles(counts: Floats) -> Ints:
    """Into how many equal parts to cut each row: its cases, unless those are too many in all."""
    most = max(float(counts.max()), _LEAST_BUNDLES)
    while most > _LEAST_BUNDLES and np.minimum(counts, most).sum() > _MOST_CASES:
        most = max(most // (2 * _LEAST_BUNDLES), 1) * _LEAST_BUNDLES
    return np.clip(counts, 1, most).astype(np.int64)


def _group_folds(groups: Ints, y: Array, count: int, rng: np.random.Generator) -> Ints:
    """Groups are dealt in rounds, by class, size and mean target, which spreads all three. The
    largest of a round goes to the fold that is smallest so far."""
    sizes = np.bincount(groups)
    count, means = min(count, len(sizes)), np.bincount(groups, y) / sizes
    classes = np.rint(means) * (y.dtype.kind == "i")
    order = np.lexsort((rng.random(len(sizes)), means, -sizes, classes))
    rounds = np.pad(sizes[order], (0, -len(order) % count)).reshape(-1, count)
    folds = rng.random(rounds.shape).argsort(axis=1)
    filled = np.zeros(count, np.int64)
    for at in np.flatnonzero(np.ptp(rounds, axis=1)):  # a round of one size changes no lead
        lightest = folds[at, np.argsort(filled[folds[at]], kind="stable")]
        folds[at, np.argsort(-rounds[at], kind="stable")] = lightest
        filled[folds[at]] += rounds[at]
    fold_of = np.empty(len(sizes), np.int64)
    fold_of[order] = folds.ravel()[: len(order)]
    return fold_of[groups]
