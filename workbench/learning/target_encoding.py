"""Replacing an input of very many categories by their mean target.

A learner can fit any target with such an input, and so memorises it. The means are shrunk by
empirical Bayes (Micci-Barreca, 2001), and a training row's comes from the other folds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats, Ints
from workbench.data.columns import Column
from workbench.data.examples import Examples
from workbench.data.soundness import require
from workbench.errors import listed
from workbench.learning.cases import case_counts, groups_of
from workbench.learning.formulas.building import call, field, lookup
from workbench.learning.formulas.tree import Node
from workbench.learning.preparation import Step
from workbench.learning.resampling import cross_validation

MANY_CATEGORIES = 50
FEW_ROWS_EACH = 5
_ROWS_TO_STAND_ALONE = 20
_RELIABLE, _EXACT = 0.9, 0.99
_STANDARD_ERRORS = 3
_MOST_CLASSES = 8
_FOLDS = 5


class TargetEncoding(Step):
    """``means[input][output, category]`` takes the place of some nominal inputs, with a missing or
    unseen value as the last category. There is one
    output for a number or two classes, and else one for each of the commonest ``classes``.

    ``strengths`` says as how many rows the overall mean counts; infinity, for an idle input.
    """

    means: dict[int, Floats]
    strengths: dict[int, float]
    grain: dict[int, float]
    classes: Ints
    endings: list[str]
    names: dict[int, str]

    def verify(self) -> None:
        shapes = {own.shape[:-1] for own in self.means.values()}
        require(shapes == {(len(self.endings),)}, "its means and outputs differ in number")
        require(
            self.means.keys() == self.strengths.keys() == self.names.keys(), "it lacks an input"
        )

    @classmethod
    def fit(cls, data: Examples, most: int) -> "TargetEncoding | None":
        """None if every input can be left as it is, as one of at ``most`` so many categories is."""
        found = {
            position: spread
            for position, column in enumerate(data.inputs)
            if len(column.values) > most and not column.ordered
            if (spread := _spread(data, position, most)) is not None
        }
        if not found or data.target is None:
            return None
        classes, endings = np.zeros(0, np.int64), [f"mean {data.target.name}"]
        if data.n_classes:
            totals = np.bincount(data.y, data.weights)
            classes = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
            classes = classes[-1:] if len(classes) <= 2 else classes[:_MOST_CLASSES]
            endings = [f"share {data.target.format(code)}" for code in classes.tolist()]
        strengths = {position: own.strength for position, own in found.items()}
        grain = {position: own.grain for position, own in found.items()}
        step = cls(
            {}, strengths, grain, classes, endings, {at: data.inputs[at].name for at in found}
        )
        step.means = {at: step._means(data, at, data.weights) for at in found}
        return step

    def _means(self, data: Examples, position: int, weights: Floats) -> Floats:
        codes, size = _codes(data, position), len(data.inputs[position].values) + 1
        targets = [1.0 * (data.y == code) for code in self.classes] if data.n_classes else [data.y]
        # The overall mean is that of all the folds, or it would tell a row's fold.
        priors = np.array([np.average(own, weights=data.weights) for own in targets])[:, None]
        sums = [np.bincount(codes, weights * own, size) for own in targets - priors]
        totals = np.bincount(codes, weights, size)
        squares = np.bincount(codes, weights * data.weights / case_counts(data), size)
        with np.errstate(invalid="ignore"):
            shrunk = np.nan_to_num(sums / (totals + self.strengths[position] * squares / totals))
        # Few different values keep trees readable and exports short.
        return np.asarray(np.rint((priors + shrunk) / self.grain[position]) * self.grain[position])

    def transform(self, data: Examples) -> Examples:
        return self._with(data, {at: own[:, _codes(data, at)] for at, own in self.means.items()})

    def cross_fitted(self, data: Examples) -> Examples:
        """The training rows, each with means that its own target had no part in."""
        splits = list(cross_validation(data, _FOLDS, np.random.default_rng(0)))
        made = {}
        for at in self.means:
            codes = _codes(data, at)
            cells = self._means(data, at, np.zeros(len(data)))[:, codes]
            moves = np.zeros(cells.shape)  # away from the overall mean, which an untested row keeps
            for split in splits if np.isfinite(self.strengths[at]) else ():
                own = self._means(data, at, split.training_weights(data))[:, codes]
                if split.test_factors is None:
                    cells[:, split.test] = own[:, split.test]
                else:
                    moves[:, split.test] += (own - cells)[:, split.test] * split.test_factors
            made[at] = cells + moves
        return self._with(data, made)

    def _with(self, data: Examples, made: dict[int, Floats]) -> Examples:
        parts = [made.get(at, cells[None]) for at, cells in enumerate(data.by_column)]
        inputs = [
            new
            for at, old in enumerate(data.inputs)
            for new in (
                [Column(f"{old.name} ({own})") for own in self.endings] if at in made else [old]
            )
        ]
        return data.with_inputs(np.concatenate(parts), inputs)

    def sources(self, n_inputs: int) -> list[list[int]]:
        return [[at] for at in range(n_inputs) for _ in (self.endings if at in self.means else [0])]

    def formulas(self, inputs: Sequence[Column]) -> list[Node]:
        outputs: list[Node] = []
        for at, column in enumerate(inputs):
            for *known, missing in self.means[at].tolist() if at in self.means else ():
                means = {
                    label: own
                    for label, own in zip(column.labels, known, strict=True)
                    if own != missing
                }
                outputs.append(call("coalesce", lookup(field(column), means, missing), missing))
            outputs += [] if at in self.means else [field(column)]
        return outputs

    @property
    def idle(self) -> list[str]:
        return [self.names[at] for at, own in self.strengths.items() if np.isinf(own)]

    def describe(self) -> str:
        idle, used = self.idle, [name for name in self.names.values() if name not in self.idle]
        parts = []
        if used:
            parts.append(
                f"Replaced the many categories of {listed(used)} by their mean target, which for a "
                "training row comes from other rows."
            )
        if idle:
            parts.append(
                f"The many categories of {listed(idle)} say no more than chance, so are unused."
            )
        return " ".join(parts)


def _codes(data: Examples, position: int) -> Ints:
    """A missing value comes after the categories."""
    missing = len(data.inputs[position].values)
    return np.asarray(np.nan_to_num(data.by_column[position], nan=missing), np.int64)


class _Spread(NamedTuple):
    """The variance within categories over that between them, and a tenth of the latter's root."""

    strength: float
    grain: float


def _spread(data: Examples, position: int, most: int) -> _Spread | None:
    """By a one-way analysis of variance. None if the categories are few, or large and reliable."""
    codes = pd.factorize(_codes(data, position))[0]
    y, weights, cases = data.y, data.weights, case_counts(data)
    if (count := int(codes.max(initial=-1)) + 1) <= most:
        return None
    if data.n_classes:  # weights or copies that balance the classes are no evidence
        first = np.unique(data.rows, return_index=True)[1]
        real = np.bincount(y[first], cases[first], data.n_classes)
        weights = weights * real[y] / np.bincount(y, weights)[y]
    totals, squares = np.bincount(codes, weights), np.bincount(codes, weights**2 / cases)
    if (groups := groups_of(data)) is not None:  # a group's rows in a category are one observation
        cells, keys = pd.factorize(groups * count + codes)
        squares = np.bincount(keys % count, np.bincount(cells, weights) ** 2)
    sizes, total = totals**2 / squares, totals.sum()
    if data.n_classes:
        cells, keys = pd.factorize(codes * data.n_classes + y)
        fitted = np.sum(np.bincount(cells, weights) ** 2 / totals[keys // data.n_classes])
        between, within = fitted - np.sum(np.bincount(y, weights) ** 2) / total, total - fitted
    else:
        offsets = y - np.average(y, weights=weights)
        between = np.sum(np.bincount(codes, weights * offsets) ** 2 / totals)
        within = weights @ offsets**2 - between
    by_chance, freedom = np.sum(squares / totals), sizes.sum() - count
    idle = _Spread(np.inf, 2.0**-60)
    if freedom < 1:
        return idle
    noise = max(within, 0) / (total - by_chance)
    expected = noise * (by_chance - squares.sum() / total)
    if between <= expected * (1 + _STANDARD_ERRORS * np.sqrt(2 / count + 2 / freedom)):
        return idle
    if count <= MANY_CATEGORIES and sizes.mean() >= FEW_ROWS_EACH:
        return None
    variance = (between - expected) / (total - totals @ totals / total)
    reliability = totals @ (sizes / (sizes + noise / variance)) / total
    if reliability >= (_RELIABLE if sizes.mean() >= _ROWS_TO_STAND_ALONE else _EXACT):
        return None
    return _Spread(float(noise / variance), float(2 ** np.floor(np.log2(variance**0.5 / 10))))
