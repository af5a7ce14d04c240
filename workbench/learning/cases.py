"""The separate cases behind weighted rows: counting, grouping, ranking and drawing them."""

from dataclasses import replace

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.data.examples import Examples

_MOST_CASES, _MOST_CELLS = 100_000, 10_000_000


def case_counts(data: Examples) -> Floats:
    """The number of cases in each row, which is 1 unless the table holds counts."""
    return np.ones(len(data)) if data.counts is None else data.counts


def groups_of(data: Examples) -> Ints | None:
    """Each row's group, numbered from 0; None if there are not several. The copies of a row that
    was oversampled are a group too."""
    groups = numbered(data.groups)
    if groups is None and data.counts is None and np.any(data.rows[1:] <= data.rows[:-1]):
        return numbered(data.rows) if len(np.unique(data.rows)) < len(data) else None
    return groups


def is_dependent(data: Examples) -> bool:
    """Whether leaving out single rows would flatter, as they have groups or an order in time."""
    return groups_of(data) is not None or numbered(data.times) is not None


def numbered(keys: Ints | None) -> Ints | None:
    """The keys' ranks from 0; None if all are the same."""
    if keys is None or keys.min() == keys.max():
        return None
    return np.unique(keys, return_inverse=True)[1]


def systematic_draws(weights: Floats, size: int, rng: np.random.Generator) -> Ints:
    """How many of ``size`` draws each row gets: its share by weight, rounded up or down."""
    reach = np.cumsum(weights)
    marks = np.ceil(reach * (size / reach[-1]) - rng.random()).clip(0, size)
    marks[-1] = size
    return np.asarray(np.diff(marks, prepend=0), np.int64)


def sample_cases(data: Examples, size: int, rng: np.random.Generator) -> Examples:
    """A table of counts with ``size`` of the cases, stratified by the target."""
    order, counts = np.lexsort((rng.random(len(data)), data.y)), case_counts(data)
    drawn = np.empty(len(data))
    drawn[order] = systematic_draws(counts[order], size, rng)
    sample = replace(data, weights=data.weights / counts * drawn, counts=drawn)
    return sample.take(np.flatnonzero(drawn))


def expanded(data: Examples, most: int | None = None) -> Examples:
    """A row for each case. Past about ``most`` rows, each stands for several, by its weight."""
    if data.counts is None:
        return data
    share = min((most or _row_limit(data)) / data.counts.sum(), 1)
    repeats = np.ceil(data.counts * share).astype(np.int64)
    parts = replace(data, weights=data.weights / repeats, counts=np.ones(len(data)))
    return parts.take(np.repeat(np.arange(len(data)), repeats))


def resampled(data: Examples, rng: np.random.Generator) -> Examples:
    """Unweighted rows, drawn by weight: one for each case, unless those are too many."""
    size = max(len(data), min(data.n_cases, _row_limit(data)))
    drawn = data.take(np.repeat(np.arange(len(data)), systematic_draws(data.weights, size, rng)))
    ones = np.ones(size)
    return replace(drawn, weights=ones, counts=None if data.counts is None else ones)


def _row_limit(data: Examples) -> int:
    return min(_MOST_CASES, _MOST_CELLS // max(len(data.inputs), 1))


def equal_frequency_ends(cells: Floats, weights: Floats, parts: int) -> tuple[Floats, Ints]:
    """The distinct known values in order, and the position among them at which each of ``parts``
    ranges of equal weight ends. Both are empty if no value is known."""
    is_known = ~np.isnan(cells)
    if not is_known.any():
        return np.zeros(0), np.zeros(0, np.int64)
    if np.all(weights == 1):
        values, sizes = np.unique(cells[is_known], return_counts=True)
        reach = sizes.cumsum(dtype=np.float64)
    else:
        values, places = np.unique(cells[is_known], return_inverse=True)
        reach = np.bincount(places, weights[is_known]).cumsum()
    steps = np.floor(np.arange(1, parts) * reach[-1] / parts + 1e-9)
    return values, np.append(np.searchsorted(reach, steps - 1e-9), len(values) - 1)
