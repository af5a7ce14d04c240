"""Evolving elements for one class at a time, so that no class can die out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api import genetic
from workbench.api.rules import Condition, Conditions, Reading, RuleSet, rows_meeting
from workbench_plugins.genetic.classifier import ClassifierParams
from workbench_plugins.genetic.classifier.elements import Elements, Guesses, distances, slots_of
from workbench_plugins.genetic.classifier.fitness import Judge
from workbench_plugins.genetic.classifier.model import ClassSearch, ElementsModel

MOST_ROWS = 20_000
MOST_CELLS = 4_000_000
_FEWEST_OF_A_CLASS = 500
# Many elements say much the same, so the plain length overstates what choosing one costs.
_LENGTH_WEIGHT = 0.5
_TRIES = 2
_RARE = 0.5  # of the commonest class
_LEAST_UNCOVERED = 0.25


def fit(data: api.Examples, params: ClassifierParams, context: api.Context) -> ElementsModel:
    return _Learner(data, params, context).fit()


class _Learner:
    def __init__(self, data: api.Examples, params: ClassifierParams, context: api.Context) -> None:
        self.data, self.params, self.context = data, params, context
        self.totals = self._totals(np.arange(len(data)))
        self.sampled, self.units = _sample(data, context.rng)
        sample = data.take(self.sampled)
        self.y, self.weights = sample.y, sample.weights * self.units[sample.y]
        slots = slots_of(sample, plain_values=params.fitness == "textbook")
        self.elements = Elements(slots) if slots else None
        self.rules: list[list[Condition]] = []
        self.outcomes: list[int] = []
        self.fitness: list[float] = []
        self.searches: list[ClassSearch] = []

    def fit(self) -> ElementsModel:
        data, is_textbook = self.data, self.params.fitness == "textbook"
        rarest_first = [int(c) for c in np.argsort(self.totals, kind="stable") if self.totals[c]]
        if self.elements and len(rarest_first) > 1:
            (self._rank if is_textbook else self._cover)(self.elements, rarest_first)
        reading: Reading = "nearest" if is_textbook else "ordered"
        outcomes = np.array([*self.outcomes, self.totals.argmax()])
        totals = np.zeros((len(outcomes), data.n_classes))
        rules = RuleSet.of(data, [*self.rules, []], outcomes, totals, reading)
        np.add.at(totals, (rules.deciding(data), data.y), data.weights)
        if totals[-1].any():
            outcomes[-1] = totals[-1].argmax()
        return ElementsModel(rules, np.array(self.fitness), self._remembered(), self.searches)

    def _remembered(self) -> Conditions:
        """The conditions that the histories name, which are numbered anew to match."""
        spellings = [search.history.members for search in self.searches]
        if not (self.elements and spellings):
            return Conditions.of([])
        is_named = np.zeros(len(self.elements.bits) + 1, bool)  # the last is for the padding
        for own in spellings:
            is_named[own] = True
        numbers = np.append(np.cumsum(is_named[:-1]) - 1, -1)
        for own in spellings:
            own[:] = numbers[own]
        return Conditions.of(self.elements.conditions_at(np.flatnonzero(is_named[:-1])))

    def _cover(self, elements: Elements, classes: list[int]) -> None:
        """Cover each class but the commonest, which gets the rows that are left.

        A rare class is seldom the commonest anywhere, so it then gets rules that only raise its
        probability. They come last, where they take no rows from the rules that predict a class.
        """
        is_left = np.ones(len(self.data), bool)
        is_rare = self.totals < _RARE * self.totals.max()
        turns = [(outcome, True) for outcome in classes[:-1]]
        turns += [(outcome, False) for outcome in classes if is_rare[outcome]]
        for done, (outcome, must_win) in enumerate(turns):
            uncovered = self._totals(np.flatnonzero(is_left))[outcome] / self.totals[outcome]
            if must_win or uncovered >= _LEAST_UNCOVERED:
                span = (done + np.arange(2)) / len(turns)
                self._cover_class(elements, outcome, must_win, is_left, span)

    def _cover_class(
        self, elements: Elements, outcome: int, must_win: bool, is_left: api.Bools, span: api.Array
    ) -> None:
        """Keep the fittest element, set its rows aside, and search again."""
        kept, failures = sum(own.kept for own in self.searches if own.outcome == outcome), 0
        while kept < self.params.max_elements and failures < _TRIES:
            own = is_left[self.sampled] & (self.y == outcome)
            others = is_left[self.sampled] & ~own
            if not (own.any() and others.any()):
                break
            # The number of searches is not known, so each takes a share of what remains.
            stages = span[1] - np.ptp(span) * 0.8 ** (kept + failures + np.arange(2))
            judge = Judge(elements, self.weights, own, others, self.units[outcome])
            fitness = judge.predictive if must_win else judge.ranking
            found = self._evolve(elements, judge, fitness, outcome, stages)
            spelling, left = elements.spelt(found.best), np.flatnonzero(is_left)
            covered = rows_meeting(elements.conditions_at(spelling), self.data, left)
            inside, everywhere = self._totals(covered), self._totals(left)
            saved = _bits_saved(inside, everywhere, outcome)
            cost = _LENGTH_WEIGHT * elements.length_in_bits(spelling)
            is_raised = inside[outcome] * everywhere.sum() > everywhere[outcome] * inside.sum()
            if (inside.argmax() == outcome if must_win else is_raised) and saved > cost > 0:
                self._keep(elements.conditions_at(spelling), found.fitness, int(inside.argmax()))
                is_left[covered] = False
                kept += 1
            else:
                failures += 1

    def _rank(self, elements: Elements, classes: list[int]) -> None:
        """Keep each class's fittest different elements."""
        for done, outcome in enumerate(classes):
            judge = Judge(elements, self.weights, self.y == outcome, self.y != outcome)
            span = (done + np.arange(2)) / len(classes)
            found = self._evolve(elements, judge, judge.textbook, outcome, span)
            last = self.searches[-1].history
            spellings = [elements.spelt(found.best), *last.members[-1]]
            fittest: dict[tuple[Condition, ...], float] = {}
            for spelling, fitness in zip(
                spellings, [found.fitness, *last.fitness[-1]], strict=True
            ):
                if fitness > 0:
                    fittest.setdefault(tuple(elements.conditions_at(spelling)), fitness)
            for conditions, fitness in list(fittest.items())[: self.params.elements]:
                self._keep(list(conditions), fitness, outcome)

    def _evolve(
        self,
        elements: Elements,
        judge: Judge,
        fitness: Callable[[api.Floats], api.Floats],
        outcome: int,
        span: api.Array,
    ) -> genetic.Evolution:
        assert self.data.target is not None
        guesses = Guesses(elements, judge.odds())
        problem = genetic.Problem(
            elements.genes,
            fitness,
            start=guesses.first_members,
            leap=guesses.leap,
            distances=distances,
        )
        found = genetic.evolve(
            problem,
            self.params,
            self.context.part(*span.tolist()),
            f"Search {len(self.searches) + 1}, for {self.data.target.format(outcome)}",
            [search.history for search in self.searches],
        )
        history = replace(found.history, members=elements.spelt(found.history.members))
        self.searches.append(ClassSearch(outcome, 0, history))
        return found

    def _keep(self, conditions: list[Condition], fitness: float, outcome: int) -> None:
        self.searches[-1].kept += 1
        self.rules.append(conditions)
        self.outcomes.append(outcome)
        self.fitness.append(fitness)

    def _totals(self, rows: api.Ints) -> api.Floats:
        assert self.data.target is not None
        return api.rules.totals_of(self.data.y[rows], self.data.weights[rows], self.data.target)


def _bits_saved(inside: api.Floats, everywhere: api.Floats, outcome: int) -> float:
    """How much shorter it is to say which rows have the class, once the rule has divided them."""

    def bits(totals: api.Floats) -> float:
        parts = np.array([totals[outcome], totals.sum() - totals[outcome]])
        parts = parts[parts > 0]
        return float(parts @ np.log2(parts.sum() / parts))

    return bits(everywhere) - bits(inside) - bits(everywhere - inside)


def _sample(data: api.Examples, rng: np.random.Generator) -> tuple[api.Ints, api.Floats]:
    """The rows to search on, and how many rows one of each class stands for.

    Rows of equal weight lie together, where they can be counted a word at a time.
    """
    counts = np.bincount(data.y, minlength=data.n_classes)
    share = min(MOST_ROWS, MOST_CELLS / max(len(data.inputs), 1)) / len(data)
    taken = np.minimum(counts, np.maximum(counts * share, _FEWEST_OF_A_CLASS).astype(np.int64))
    by_class = np.split(np.argsort(data.y, kind="stable"), np.cumsum(counts)[:-1])
    parts = zip(by_class, taken, strict=True)
    rows = np.concatenate([rng.choice(own, count, replace=False) for own, count in parts])
    units = counts / np.maximum(taken, 1)
    return rows[np.argsort(data.weights[rows] * units[data.y[rows]], kind="stable")], units
