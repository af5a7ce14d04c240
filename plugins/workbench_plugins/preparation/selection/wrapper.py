"""Searching for the inputs with which a technique does best in an inner cross-validation."""

from collections.abc import Iterable

import numpy as np

from workbench import api
from workbench_plugins.preparation.selection import tables
from workbench_plugins.preparation.selection.choice import Choice, at_most, only
from workbench_plugins.preparation.selection.params import SelectParams
from workbench_plugins.preparation.selection.ranking import best_first, score_inputs

_MOST_ROWS = 5_000
_MOST_CANDIDATES = 50
_FOLDS = 5
_PRICE_OF_INPUT = 0.002
_STALL = 8
_SKILL = "Share of squared error removed"


class Trials:
    """Judges sets of ``candidates``, each once, and all on the same folds."""

    def __init__(self, data: api.Examples, params: SelectParams, context: api.StepContext) -> None:
        if len(data) < 2:
            raise api.WorkbenchError("A search for inputs needs at least two rows.")
        data = at_most(_MOST_ROWS, data, context.rng)
        gains = score_inputs(data, tables.information_gain, context.part(0, 0))
        self.candidates = best_first(data, gains)[: max(_MOST_CANDIDATES, params.keep)]
        self.skills: dict[tuple[int, ...], float] = {}
        self._learn = context.learn
        self._technique = params.technique or ("naive-bayes" if data.n_classes else "linear")
        self.remark = f"Judged by {self._technique} on {api.counted(len(data), 'row')}"
        if len(self.candidates) < len(gains):
            self.remark += f", among the {len(self.candidates)} inputs of highest information gain"

        data = only(data, self.candidates)
        self._folds, self._error_of_guessing = [], 0.0
        usual = _guess(data)
        for split in api.cross_validation(data, _FOLDS, context.rng):
            training, test = split.training_rows(data), split.test_rows(data)
            truth = _truth(test)
            self._folds.append((training, test, truth))
            guess = usual if data.times is None else _guess(training)
            self._error_of_guessing += _squared_error(guess, truth, test.weights)
        self._error_of_guessing = self._error_of_guessing or 1.0

    def skill(self, members: Iterable[int]) -> float:
        """1 for perfect predictions, and 0 for none better than the average."""
        key = tuple(sorted(members))
        if key not in self.skills:
            positions, error = np.array(key), 0.0
            for training, test, truth in self._folds:
                predict = self._learn(self._technique, only(training, positions))
                predicted = predict(only(test, positions).without_target())
                error += _squared_error(predicted.reshape(truth.shape), truth, test.weights)
            self.skills[key] = 1 - error / self._error_of_guessing
        return self.skills[key]

    def fitness(self, members: tuple[int, ...]) -> float:
        return self.skill(members) - _PRICE_OF_INPUT * len(members)


def _truth(data: api.Examples) -> api.Array:
    return np.eye(data.n_classes)[data.y] if data.n_classes else data.y[:, None]


def _guess(data: api.Examples) -> api.Array:
    return np.asarray(np.average(_truth(data), axis=0, weights=data.weights))


def _squared_error(predicted: api.Array, truth: api.Array, weights: api.Floats) -> float:
    return float((np.square(predicted - truth).sum(axis=1) * weights).sum())


def search_forward(data: api.Examples, params: SelectParams, context: api.StepContext) -> Choice:
    trials = Trials(data, params, context)
    most = min(params.keep, len(trials.candidates))
    chosen: tuple[int, ...] = ()
    tried: tuple[int, ...] = ()
    while tried == chosen and len(chosen) < most:
        larger = [(*chosen, one) for one in range(len(trials.candidates)) if one not in chosen]
        for done, members in enumerate(larger):
            text = f"Choosing input {len(members)} of at most {most}"
            context.progress((len(chosen) + done / len(larger)) / most, text)
            trials.skill(members)
        tried = max(larger, key=lambda members: round(trials.skill(members), 10))
        if not chosen or trials.fitness(tried) > trials.fitness(chosen):
            chosen = tried
    skills = np.array([trials.skill(tried[: at + 1]) for at in range(len(tried))])
    remark = f"{trials.remark}. Each bar is for its input together with those above it."
    ranked = trials.candidates[list(tried)]
    return Choice(ranked[: len(chosen)], ranked, skills, _SKILL, remark)


def search_genetically(
    data: api.Examples, params: SelectParams, context: api.StepContext
) -> Choice:
    trials = Trials(data, params, context)
    width = len(trials.candidates)
    most = min(params.keep, width)

    def start(count: int, rng: np.random.Generator) -> api.Floats:
        """A few members are the top of the ranking; the others are random."""
        members = rng.random((count, width)) < min(most / width, 0.5)
        sizes = np.unique(np.linspace(1, most, count // 4).astype(np.int64))
        members[: len(sizes)] = np.arange(width) < sizes[:, None]
        return members.astype(np.float64)

    def within_limits(members: api.Floats) -> api.Floats:
        places = (context.rng.random(members.shape) - members).argsort(axis=1).argsort(axis=1)
        return np.asarray(places < members.sum(axis=1, keepdims=True).clip(1, most), np.float64)

    def fitness(members: api.Floats) -> api.Floats:
        return np.array([trials.fitness(tuple(np.flatnonzero(bits).tolist())) for bits in members])

    genetic = api.genetic
    problem = genetic.Problem(genetic.Genes.bits(width), fitness, start=start, refine=within_limits)
    settings = genetic.GeneticParams(
        population=params.population, generations=params.generations, stall=_STALL
    )
    evolution = genetic.evolve(problem, settings, context, "Choosing inputs")

    best = set(np.flatnonzero(evolution.best).tolist())
    # A short search leaves passengers, which the best set does as well without.
    for one in sorted(best, reverse=True):
        if len(best) > 1 and trials.fitness(tuple(best - {one})) >= trials.fitness(tuple(best)):
            best.remove(one)
    worth = np.array(
        [
            trials.skill(best | {one}) - (trials.skill(best - {one}) if best != {one} else 0)
            for one in range(width)
        ]
    )
    order = np.argsort(-worth, kind="stable")
    remark = (
        f"{trials.remark}. The best set removes {trials.skill(best):.1%} of the squared error. "
        "Each bar is what its input adds to the rest of that set."
    )
    kept = trials.candidates[[one for one in order if one in best]]
    course = genetic.fitness_chart([evolution.history])
    return Choice(kept, trials.candidates[order], worth[order], _SKILL, remark, course)
