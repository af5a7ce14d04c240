"""Scoring each input alone, and putting scores in order."""

from collections.abc import Callable
from itertools import count

import numpy as np

from workbench import api
from workbench.api import cases
from workbench_plugins.preparation.selection import tables

MEASURES = {
    "information-gain": (tables.information_gain, "Information gain (bits)"),
    "gain-ratio": (tables.gain_ratio, "Gain ratio"),
    "chi-square": (tables.chi_square, "Chi-square"),
}
MANY_LABELS = 10
_SHUFFLES = 20
_MOST_SHUFFLED_ROWS = 2_000_000
_TIE_RANGES = 4
_ROWS_WORTH_THREADS = 10_000


def score_inputs(
    data: api.Examples, measure: Callable[[api.Floats], float], context: api.Context
) -> api.Floats:
    classes, seed, done = tables.class_codes(data), context.rng.integers(2**32), count(1)

    def score(position: int) -> float:
        codes = tables.input_codes(data, position, classes)
        own = measure(tables.cross(codes, classes, data.weights)) if codes.max() > 1 else 0.0
        if data.inputs[position].is_nominal and codes.max() > MANY_LABELS:
            # Many labels fit any target in part, so only what they score beyond chance counts.
            rng = np.random.default_rng(seed)
            shuffles = range(min(_SHUFFLES, _MOST_SHUFFLED_ROWS // len(data) + 1))
            if data.counts is None:
                junk = (
                    tables.cross(rng.permutation(codes), classes, data.weights) for _ in shuffles
                )
            else:  # shuffling rows would move all of a row's cases together
                table = tables.cross(codes, classes, data.weights)
                junk = (tables.by_chance(table, cases.n_cases(data), rng) for _ in shuffles)
            own -= max(map(measure, junk))
        context.progress(next(done) / len(data.inputs), "Scoring the inputs")
        return own if own > 1e-12 else 0.0

    threads = context.threads if len(data) > _ROWS_WORTH_THREADS else 1
    return np.array(api.map_threads(score, range(len(data.inputs)), threads))


def best_first(data: api.Examples, scores: api.Floats) -> api.Ints:
    """Ties go to the input whose link with the target is most significant, then to the first."""
    levels = (scores / (abs(scores).max() or 1)).round(10)
    _, level, sharing = np.unique(levels, return_inverse=True, return_counts=True)
    classes, evidence = tables.class_codes(data), np.zeros(len(scores))
    for position in np.flatnonzero(sharing[level] > 1):
        cells = data.by_column[position]
        if data.inputs[position].is_nominal:
            codes = tables.label_codes(cells, data.weights)
        else:
            codes = tables.equal_range_codes(cells, data.weights, _TIE_RANGES)
        evidence[position] = tables.significance(tables.cross(codes, classes, data.weights))
    return np.lexsort((-evidence.round(9), -levels))
