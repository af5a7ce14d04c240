"""Each tree's sample of the rows, and the rows on which that tree can be tested."""

import numpy as np

from workbench import api
from workbench.api import cases


def bootstrap(
    data: api.Examples, weights: api.Floats, n_trees: int, share: float, rng: np.random.Generator
) -> tuple[api.Floats, api.Bools]:
    """By tree and row: how often the row is drawn, in proportion to its weight, and whether it is
    out of the bag. Rows that form groups are drawn by group."""
    counts = cases.case_counts(data)
    size = max(1, round(share * counts[weights > 0].sum()))
    if (groups := cases.groups_of(data)) is not None:
        return _by_group(groups, weights, n_trees, share, size, rng)
    if data.counts is not None:
        # One case of each row is drawn apart from the rest, and is out of the bag for them all.
        chances = np.append(weights / counts, weights - weights / counts) / weights.sum()
        first, rest = np.hsplit(rng.multinomial(size, chances, n_trees), 2)
        return (first + rest).astype(np.float64), first == 0
    odds = None if np.all(weights == weights[0]) else weights / weights.sum()
    draws = _tallied(rng.choice(len(weights), (n_trees, size), p=odds), len(weights))
    return draws, draws == 0


def _by_group(
    groups: api.Ints,
    weights: api.Floats,
    n_trees: int,
    share: float,
    size: int,
    rng: np.random.Generator,
) -> tuple[api.Floats, api.Bools]:
    present = np.flatnonzero(np.bincount(groups, weights))
    samples = rng.choice(present, (n_trees, max(1, round(share * len(present)))))
    times_drawn = _tallied(samples, groups.max() + 1).take(groups, axis=1)
    draws = times_drawn * weights
    if np.any(weights % 1):  # the rows of the drawn groups are then drawn by weight
        draws = rng.multinomial(size, draws / draws.sum(axis=1, keepdims=True)).astype(np.float64)
    return draws, times_drawn == 0


def _tallied(samples: api.Ints, size: int) -> api.Floats:
    return np.array([np.bincount(sample, minlength=size) for sample in samples], np.float64)
