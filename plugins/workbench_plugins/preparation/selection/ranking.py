"""Scoring each input alone, and putting scores in order."""

from collections.abc import Callable, Iterator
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
            own -= max(map(measure, _by_chance(data, codes, classes, np.random.default_rng(seed))))
        context.progress(next(done) / len(data.inputs), "Scoring the inputs")
        return own if own > 1e-12 else 0.0

    threads = context.threads if len(data) > _ROWS_WORTH_THREADS else 1
    return np.array(api.map_threads(score, range(len(data.inputs)), threads))


def _by_chance(
    data: api.Examples, codes: api.Ints, classes: api.Ints, rng: np.random.Generator
) -> Iterator[api.Floats]:
    """Cross-tables of the input, shuffled. One that describes whole groups is shuffled by group."""
    units: api.Ints = np.arange(len(data))
    of_unit = codes
    if (groups := cases.groups_of(data)) is not None:
        of_group = codes[np.unique(groups, return_index=True)[1]]
        if np.array_equal(of_group[groups], codes):
            units, of_unit = groups, of_group
    for _ in range(min(_SHUFFLES, _MOST_SHUFFLED_ROWS // len(data) + 1)):
        if data.counts is not None and units is not groups:  # a row's cases must not move together
            table = tables.cross(codes, classes, data.weights)
            yield tables.by_chance(table, data.n_cases, rng)
        else:
            yield tables.cross(rng.permutation(of_unit)[units], classes, data.weights)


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
