"""Covering: find the best rule, set aside the rows that it explains, and repeat."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from workbench import api
from workbench.api.rules import Condition, RuleSet, first_largest, merged, rows_meeting
from workbench_plugins.rules.cn2.grid import Grid
from workbench_plugins.rules.cn2.measures import ANY_CLASS, Goal, likelihood_ratio
from workbench_plugins.rules.cn2.model import Cn2Model
from workbench_plugins.rules.cn2.params import Cn2Params
from workbench_plugins.rules.cn2.search import BEST, COLUMN, PARENT, QUALITY, START, search

# An automatic coverage allows each class this many rules, and all classes together this many.
_RULES_PER_CLASS, _RULES_IN_ALL = 200, 1_000


class Found(NamedTuple):
    conditions: list[Condition]
    label: int
    counts: api.Floats
    quality: float = math.nan
    p_value: float = math.nan


class Coverer:
    """Searches of one table. Weights count as rows, unless they average less than one."""

    def __init__(self, data: api.Examples, params: Cn2Params) -> None:
        self.data, self.params, self.grid = data, params, Grid(data, params.thresholds)
        self.rows = np.flatnonzero(data.weights > 0).astype(np.uint32)
        self.row_weight = min(float(data.weights[self.rows].mean()), 1.0)
        self.weights = data.weights / self.row_weight
        self.totals = self.counts(self.rows)
        self.n_classes = int(np.count_nonzero(self.totals))
        if params.min_coverage is None:
            most_rules = min(_RULES_PER_CLASS, _RULES_IN_ALL / self.n_classes)
            self.least = np.maximum(self.totals / most_rules, 1.0)
        else:
            self.least = np.full(data.n_classes, float(params.min_coverage))
        self.least *= 1 - 1e-9

    def counts(self, rows: api.Array) -> api.Floats:
        counts = np.bincount(self.data.y[rows], self.weights[rows], self.data.n_classes)
        return counts.astype(np.float64)

    def goal(self, rows: api.Array, wanted: int) -> Goal:
        """A rule of a list must stand out from the rows that reach it; any other, from all rows."""
        params, left = self.params, self.counts(rows)
        usual, to_explain = (
            (left, left.sum()) if wanted == ANY_CLASS else (self.totals, left[wanted])
        )
        total = float(usual.sum())
        priors = usual / total
        if params.quality == "m-estimate":
            all_added = math.sqrt(self.totals.sum()) / 2 if params.m is None else params.m
            added = all_added * priors
        else:
            all_added, added = float(self.n_classes), np.ones(len(priors))
        level = params.significance
        critical = 0.0 if level is None else float(chdtri(_freedom(priors), level))
        by_entropy, tiny = params.quality == "entropy", total * 1e-13
        # The best of many tests gains about this much by chance.
        gain = 2 * math.log(max(to_explain, 1)) if params.check_conditions else 0.0
        return Goal(wanted, by_entropy, added, all_added, self.least, priors, critical, gain, tiny)

    def new_tally(self) -> api.Floats:
        return np.zeros((self.grid.bins.starts[-1], self.data.n_classes))

    def search(
        self, rows: api.Array, goal: Goal, tally: api.Floats
    ) -> tuple[api.Floats, api.Array]:
        limits = self.params.beam_width, self.params.max_conditions
        return search(self.grid.bins, self.data.y, self.weights, rows, goal, *limits, tally)

    def conditions(self, trail: api.Floats, position: int) -> list[Condition]:
        """The tests of a rule in a search's trail, in the order in which they were added."""
        conditions = []
        while position != START:
            conditions.append(self.grid.condition(*map(int, trail[position, COLUMN:].tolist())))
            position = int(trail[position, PARENT])
        return conditions[::-1]

    def p_value(self, covered: api.Array, goal: Goal, length: int) -> float:
        """The likelihood-ratio test, with Bonferroni's adjustment for every rule of this length.

        The beam steers towards the best of them, so those that it skips count too.
        """
        weights, counts = self.weights[covered], self.data.counts
        squares = weights**2 if counts is None else weights**2 / counts[covered]
        effective = self.counts(covered) * (weights.sum() / squares.sum())
        p = float(chdtrc(_freedom(goal.priors), likelihood_ratio(effective, goal.priors)))
        n_rules = math.comb(max(self.grid.n_tests, length), length)
        return math.exp(min(math.log(p) + math.log(n_rules), 0)) if p else 0.0

    def without(self, rows: api.Array, covered: api.Array, wanted: int) -> api.Array:
        """The rows that are left for the next rule. Other classes stay for an unordered one."""
        done = covered if wanted == ANY_CLASS else covered[self.data.y[covered] == wanted]
        is_left = np.ones(len(rows), bool)
        is_left[np.searchsorted(rows, done)] = False
        return rows[is_left]

    def cover(self, wanted: int, context: api.Context) -> tuple[list[Found], api.Array]:
        """The rules for one class or for any, and the rows that they leave."""
        rules: list[Found] = []
        rows, tally = self.rows, self.new_tally()
        n_wanted = len(rows) if wanted == ANY_CLASS else np.sum(self.data.y[rows] == wanted)
        while len(rows):
            goal = self.goal(rows, wanted)
            trail, covered = self.search(rows, goal, tally)
            if not len(covered):
                break
            counts = self.counts(covered)
            label = int(first_largest(counts)) if wanted == ANY_CLASS else wanted
            tests = self.conditions(trail, BEST)
            chance = self.p_value(covered, goal, len(tests))
            rules.append(Found(merged(tests), label, counts, trail[BEST, QUALITY], chance))
            rows = self.without(rows, covered, wanted)
            context.progress((len(self.rows) - len(rows)) / n_wanted, "Finding rules")
        return rules, rows


def _freedom(priors: api.Floats) -> int:
    return max(int(np.count_nonzero(priors)) - 1, 1)


def fit(data: api.Examples, params: Cn2Params, context: api.Context) -> Cn2Model:
    coverer = Coverer(data, params)
    if params.ordered:
        found, left = coverer.cover(ANY_CLASS, context)
        rest = coverer.counts(left) if len(left) else coverer.totals
    else:
        found, rest = _unordered(coverer, context), coverer.totals
    found.append(Found([], int(first_largest(rest)), rest))
    conditions, labels, counts, qualities, p_values = zip(*found, strict=True)
    totals = np.array(counts) * coverer.row_weight
    reading: api.rules.Reading = "ordered" if params.ordered else "voting"
    rules = RuleSet.of(data, conditions, np.array(labels), totals, reading)
    filling = api.preparation.Impute.fit(data)
    filling.fills[np.isnan(data.by_column).any(axis=1)] = np.nan
    return Cn2Model(
        rules,
        np.array(qualities),
        np.array(p_values),
        coverer.row_weight,
        params.model_dump(),
        filling,
        p_is_adjusted=True,
    )


def _unordered(coverer: Coverer, context: api.Context) -> list[Found]:
    labels = np.flatnonzero(coverer.totals).tolist()
    found = []
    for done, label in enumerate(labels):
        part = context.part(done / len(labels), (done + 1) / len(labels))
        found += coverer.cover(label, part)[0]
    # A rule that is read alone votes with all its rows, those of earlier rules too.
    return [
        rule._replace(
            counts=coverer.counts(rows_meeting(rule.conditions, coverer.data, coverer.rows))
        )
        for rule in found
    ]
