"""Choosing parents. A higher score is always better here; the engine negates costs."""

import numpy as np

from workbench.data.arrays import Floats, Ints

_SIGMAS = 2


def merits(fitness: Floats, minimise: bool) -> Floats:
    """Fitness as the wheel needs it: never negative, and more is better."""
    return np.asarray(fitness.max() - fitness if minimise else fitness - min(fitness.min(), 0))


def roulette(merits: Floats) -> Floats:
    """Each member's chance, in proportion to its merit; equal chances if all are zero."""
    total = merits.sum()
    return merits / total if total > 0 else np.full(len(merits), 1 / len(merits))


def ranking(scores: Floats, pressure: float) -> Floats:
    """Chances that rise evenly with rank, to ``pressure`` times the average. Ties share a rank."""
    size, ordered = len(scores), np.sort(scores)
    ranks = (ordered.searchsorted(scores) + ordered.searchsorted(scores, "right") - 1) / 2
    return np.asarray((2 - pressure) / size + 2 * ranks * (pressure - 1) / (size * (size - 1)))


def linear_scaling(scores: Floats, pressure: float) -> Floats:
    """The mean keeps the average chance, and the best gets ``pressure`` times it, or as much as
    leaves the worst a chance of zero."""
    lead = scores - scores.mean()
    if lead.max() <= 0 or lead.min() >= 0:
        return roulette(np.zeros(len(scores)))
    slope = min((pressure - 1) / lead.max(), -1 / lead.min())
    return roulette(np.maximum(1 + slope * lead, 0))


def sigma_truncation(scores: Floats) -> Floats:
    return roulette(np.maximum(scores - scores.mean() + _SIGMAS * scores.std(), 0))


def sharing(merits: Floats, distances: Floats, radius: float) -> Floats:
    """Members within ``radius`` of each other share their merit, so several peaks stay alive."""
    return roulette(merits / np.maximum(1 - distances / radius, 0).sum(axis=1))


def spin(chances: Floats, count: int, rng: np.random.Generator) -> Ints:
    reach = np.cumsum(chances)
    return np.asarray(reach.searchsorted(rng.random(count) * reach[-1], "right"))


def tournament(scores: Floats, size: int, count: int, rng: np.random.Generator) -> Ints:
    """``count`` winners, each the best of ``size`` members drawn with replacement."""
    entrants = rng.integers(len(scores), size=(count, size))
    return np.asarray(entrants[np.arange(count), scores[entrants].argmax(axis=1)])
