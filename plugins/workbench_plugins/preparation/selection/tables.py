"""Columns as small whole numbers, cross-tables of those, and measures of a cross-table.

A code of 0 is a missing value.
"""

import numpy as np

from workbench import api
from workbench.api import cases

_MOST_VALUES = 1_000
_TARGET_RANGES = 5


def class_codes(data: api.Examples) -> api.Ints:
    """The classes, or ranges of a numeric target."""
    if data.n_classes:
        return label_codes(data.y.astype(np.float64), data.weights)
    return equal_range_codes(data.y, data.weights, _TARGET_RANGES)


def input_codes(data: api.Examples, position: int, classes: api.Ints) -> api.Ints:
    cells = data.by_column[position]
    if data.inputs[position].is_nominal:
        return label_codes(cells, data.weights)
    cuts = api.preparation.mdl_cuts(
        cells, classes, data.weights, int(classes.max()) + 1, by_value=True
    )
    return _range_codes(cells, cuts)


def label_codes(cells: api.Floats, weights: api.Floats) -> api.Ints:
    """Labels that occur, commonest first. Past the limit, they share a code."""
    codes = np.where(np.isnan(cells), 0, cells + 1).astype(np.int64)
    counts = np.bincount(codes, weights)
    ranks = np.zeros(len(counts), np.int64)
    ranks[1 + np.argsort(-counts[1:], kind="stable")] = np.arange(1, len(counts))
    return np.minimum(ranks, _MOST_VALUES)[codes]


def equal_range_codes(cells: api.Floats, weights: api.Floats, ranges: int) -> api.Ints:
    known, ends = cases.equal_frequency_ends(cells, weights, ranges)
    if not len(known):
        return np.zeros(len(cells), np.int64)
    cuts = known[ends[:-1]]
    # Where the highest value fills whole ranges, the cut goes just below it.
    return _range_codes(cells, np.minimum(cuts, np.nextafter(known[-1], -np.inf)))


def _range_codes(cells: api.Floats, cuts: api.Floats) -> api.Ints:
    return np.where(np.isnan(cells), 0, cuts.searchsorted(cells) + 1)


def cross(first: api.Ints, second: api.Ints, weights: api.Floats) -> api.Floats:
    """Weights by both codes, without empty lines. A missing value is spread over the known ones
    in proportion, so an input loses by its gaps."""
    height, width = int(first.max()) + 1, int(second.max()) + 1
    full = np.bincount(first * width + second, weights, height * width).reshape(height, width)
    table: api.Floats = full[1:, 1:].astype(np.float64)
    if not (known := table.sum()):
        return np.ones((1, 1))
    if full[0].any() or full[:, 0].any():
        down, across = full[1:].sum(axis=1), full[:, 1:].sum(axis=0)
        spread = np.outer(down / down.sum(), full[0, 1:])
        spread += np.outer(full[1:, 0], across / across.sum())
        table = table * (1 + full[0, 0] / known) + spread
    return table[table.any(axis=1)][:, table.any(axis=0)]


def by_chance(table: api.Floats, size: int, rng: np.random.Generator) -> api.Floats:
    """A table of ``size`` cases with about the same margins, and no link between them."""
    shares = np.outer(table.sum(axis=1), table.sum(axis=0))
    drawn = rng.multinomial(size, (shares / shares.sum()).ravel()).reshape(table.shape)
    return np.asarray(drawn[drawn.any(axis=1)][:, drawn.any(axis=0)] * (table.sum() / size))


def information_gain(table: api.Floats) -> float:
    if min(table.shape) == 1:
        return 0.0
    return max(_entropy(table.sum(axis=1)) + _entropy(table.sum(axis=0)) - _entropy(table), 0.0)


def gain_ratio(table: api.Floats) -> float:
    gain = information_gain(table)
    return gain and gain / _entropy(table.sum(axis=1))


def symmetric_uncertainty(table: api.Floats) -> float:
    gain = information_gain(table)
    return gain and 2 * gain / (_entropy(table.sum(axis=1)) + _entropy(table.sum(axis=0)))


def chi_square(table: api.Floats) -> float:
    if min(table.shape) == 1:
        return 0.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0) / table.sum())
    return float((np.square(table - expected) / expected).sum())


def significance(table: api.Floats) -> float:
    """Chi-square as a normal deviate (Wilson and Hilferty), which tables of any shape share."""
    if not (freedom := (table.shape[0] - 1) * (table.shape[1] - 1)):
        return -np.inf
    variance = 2 / (9 * freedom)
    return float(((chi_square(table) / freedom) ** (1 / 3) - 1 + variance) / variance**0.5)


def _entropy(weights: api.Floats) -> float:
    shares = weights[weights > 0] / weights.sum()
    return float(-(shares * np.log2(shares)).sum())
