"""From a model tree's paths to fewer, shorter rules that may overlap."""

from dataclasses import dataclass, replace

import numpy as np

from workbench import api
from workbench.api import rules
from workbench_plugins.trees.m5.equations import Equations, widened
from workbench_plugins.trees.m5.fitting import Problems, Sample, fit_all
from workbench_plugins.trees.m5.growing import ModelTree

# What a condition must save in squared error, in units of the noise variance.
PRICE = 4.0
_ROWS_PER_TERM = 5
_ROUNDING_ERROR = 1e-15


@dataclass(frozen=True)
class Rule:
    """``bounds`` are one-sided conditions on coded columns. ``values`` are its outputs for the
    ``rows`` that meet them, and ``leaf`` is where it came from."""

    leaf: int
    bounds: list[rules.Condition]
    rows: api.Ints
    equation: Equations
    limits: tuple[float, float]
    values: api.Floats


class Simplifier:
    """Judges each change by the squared error of the whole set, whose rules are averaged."""

    def __init__(self, grown: ModelTree, coded: api.Examples, extrapolation: float) -> None:
        self._grown, self._data, self._extrapolation = grown, coded, extrapolation
        self._sample = Sample.of(coded, grown.equations.terms, np.arange(len(coded)))
        self._sums, self._counts = np.zeros((2, len(coded)))
        _, self._mean, squares = rules.totals_of(coded.y, coded.weights, grown.tree.target)
        noise = grown.squares[grown.tree.is_leaf].sum() / coded.n_cases
        self._price = PRICE * noise + _ROUNDING_ERROR * squares

    def simplified(self, context: api.Context) -> list[Rule]:
        leaves = np.flatnonzero(self._grown.tree.is_leaf).tolist()
        found = [self._path_rule(leaf) for leaf in leaves]
        for rule in found:
            self._count(rule, 1)
        # Large rules widen first, so that they can make small ones redundant.
        found.sort(key=lambda rule: -self._n_cases(rule.rows))
        for place, rule in enumerate(found):
            context.progress(place / len(found))
            found[place] = self._shortened(rule)
        return [rule for rule in reversed(found) if not self._discards(rule)]

    def _n_cases(self, rows: api.Ints) -> int:
        counts = self._data.counts
        return len(rows) if counts is None else round(counts[rows].sum())

    def _path_rule(self, leaf: int) -> Rule:
        tree = self._grown.tree
        path = map(tree.condition, tree.path(leaf))
        # A later bound on the same side of a column is the tighter one.
        bounds = list({(bound.column, bound.low > -np.inf): bound for bound in path}.values())
        rows = rules.rows_meeting(bounds, self._data, np.arange(len(self._data)))
        return self._fitted(leaf, bounds, rows)

    def _fitted(self, leaf: int, bounds: list[rules.Condition], rows: api.Ints) -> Rule:
        grown = self._grown
        terms = self._terms_for(leaf, self._n_cases(rows))
        zero = np.zeros(1, np.int64)
        problem = Problems(rows, zero, zero + len(rows), np.array([0, len(terms)]), terms)
        own = fit_all(self._sample, problem).coefficients(problem, zero, len(grown.equations.terms))
        equation, values = self._smoothed(replace(grown.equations, coefficients=own), leaf, rows)
        limits = widened(self._data.y[rows], self._extrapolation)
        return Rule(leaf, bounds, rows, equation, limits, np.clip(values, *limits))

    def _terms_for(self, leaf: int, n_rows: int) -> api.Ints:
        """Any that the root could use; but a choice among many would fit a few rows by chance,
        so then only those that the leaf's equation has."""
        if n_rows >= _ROWS_PER_TERM * len(self._grown.candidates):
            return self._grown.candidates
        return np.flatnonzero(self._grown.equations.coefficients[leaf, :-1])

    def _smoothed(self, own: Equations, leaf: int, rows: api.Ints) -> tuple[Equations, api.Floats]:
        """Mix in each ancestor's equation, nearest first, in the share of least expected error.

        The rule's own share is (Vp − C) / (Vc + Vp − 2C). Its variance Vc is first raised for
        having been fitted to these very rows, or it would always take the whole.
        """
        ancestors = [0, *self._grown.tree.path(leaf)][-2::-1]
        line = np.concatenate([own.coefficients, self._grown.equations.coefficients[ancestors]])
        values, *others = replace(own, coefficients=line).table(self._data, rows)
        y, weights, coefficients = self._data.y[rows], self._data.weights[rows], own.coefficients
        n, size = min(self._n_cases(rows), weights.sum()), own.n_terms[0] + 1
        raised = (n + size) / max(n - size, 0.5) - 1
        optimism = raised * np.sum(weights * (y - values) ** 2)
        for ancestor, its_values in zip(line[1:], others, strict=True):
            step = its_values - values
            apart = np.sum(weights * step**2) + optimism
            theirs = (np.sum(weights * step * (y - values)) + optimism) / apart if apart else 0
            if 0 < theirs < 1:
                coefficients = coefficients + theirs * (ancestor - coefficients)
                values, optimism = values + theirs * step, optimism * (1 - theirs) ** 2
        return replace(own, coefficients=coefficients), values

    def _shortened(self, rule: Rule) -> Rule:
        """Drop conditions, the least missed first, until one proves to be worth its price."""
        data = self._data
        failing = [~b.holds(data.by_column[b.column], data.inputs[b.column]) for b in rule.bounds]
        n_failed = np.sum(failing, axis=0, dtype=np.int16)
        self._count(rule, -1)
        while rule.bounds:
            near = np.flatnonzero(n_failed == 1)
            harm = self._harm(near, np.clip(rule.equation.values(0, data, near), *rule.limits))
            least = int(np.argmin([harm[fails[near]].sum() for fails in failing]))
            n_failed -= failing.pop(least)
            bounds = rule.bounds[:least] + rule.bounds[least + 1 :]
            wider = self._fitted(rule.leaf, bounds, np.flatnonzero(n_failed == 0))
            if self._cost(wider) > self._cost(rule):
                break
            rule = wider
        self._count(rule, 1)
        return rule

    def _discards(self, rule: Rule) -> bool:
        """Take a rule out if the others cover its rows, and do about as well on them."""
        self._count(rule, -1)
        if self._counts[rule.rows].all() and self._cost(rule) >= 0:
            return True
        self._count(rule, 1)
        return False

    def _count(self, rule: Rule, sign: int) -> None:
        self._sums[rule.rows] += sign * rule.values
        self._counts[rule.rows] += sign

    def _cost(self, rule: Rule) -> float:
        """What a rule that is not counted yet would add to the squared error, with its price."""
        return float(self._harm(rule.rows, rule.values).sum() + self._price * len(rule.bounds))

    def _harm(self, rows: api.Ints, values: api.Floats) -> api.Floats:
        """For each row, the rise in squared error if one more rule gave it this value."""
        sums, counts, y = self._sums[rows], self._counts[rows], self._data.y[rows]
        before = np.where(counts > 0, sums / np.maximum(counts, 1), self._mean)
        after = (sums + values) / (counts + 1)
        return np.asarray(self._data.weights[rows] * ((y - after) ** 2 - (y - before) ** 2))
