"""Least squares with term dropping, for many sets of rows at once."""

from typing import NamedTuple

import numpy as np

from workbench import api
from workbench.api.kernels import inline_kernel, lean_kernel, ranges
from workbench_plugins.trees.m5.equations import Terms

MOST_TERMS = 60
# A term is collinear when the others leave less than this share of its variance.
_COLLINEAR = 1e-9
# A squared error below this share of the target's is rounding error.
_EXACT = 1e-13
_BLOCK = 4
_ROWS_IN_JOB = 100_000


def term_charge(data: api.Examples) -> float:
    """The paper's 1 per parameter; more past 20 columns, where some would pass by chance."""
    return max(1.0, float(np.log(len(data.inputs))) - 2)


class Sample(NamedTuple):
    """Coded rows and their terms, in the form that the kernel takes."""

    points: api.Floats
    y: api.Floats
    weights: api.Floats
    columns: api.Ints
    cuts: api.Floats
    charge: float
    has_counts: bool = False

    @classmethod
    def of(cls, coded: api.Examples, terms: Terms, order: api.Ints) -> "Sample":
        points = np.ascontiguousarray(coded.X).take(order, axis=0)
        rows = points, coded.y[order], coded.weights[order]
        return cls(*rows, terms.columns, terms.cuts, term_charge(coded), coded.counts is not None)


class Problems(NamedTuple):
    """Problem ``p`` has ``rows[starts[p]:stops[p]]``, and may use its share of ``terms``."""

    rows: api.Ints
    starts: api.Ints
    stops: api.Ints
    term_starts: api.Ints
    terms: api.Ints


class Fits(NamedTuple):
    """``slopes`` lie beside the problems' terms. ``sizes`` count the constant too."""

    slopes: api.Floats
    constants: api.Floats
    squares: api.Floats
    sizes: api.Floats

    def coefficients(self, problems: Problems, which: api.Ints, n_terms: int) -> api.Floats:
        lengths = np.diff(problems.term_starts)[which]
        places = ranges(problems.term_starts[which], lengths)
        table = np.zeros((len(which), n_terms + 1))
        table[np.arange(len(which)).repeat(lengths), problems.terms[places]] = self.slopes[places]
        table[:, -1] = self.constants[which]
        return table


def fit_all(sample: Sample, problems: Problems, context: api.Context | None = None) -> Fits:
    fits = Fits(np.zeros(len(problems.terms)), *np.zeros((3, len(problems.starts))))
    job_of = np.cumsum(problems.stops - problems.starts) // _ROWS_IN_JOB
    jobs = np.split(np.arange(len(job_of)), np.flatnonzero(np.diff(job_of)) + 1)
    width = int(np.diff(problems.term_starts).max()) + 2

    def work(job: api.Ints) -> None:
        scratch = np.empty((width, width)), np.empty((_BLOCK + 1, width)), np.empty(width, bool)
        _fit_each(sample, problems, job, fits, *scratch)
        if context:
            context.progress(job_of[job[0]] / (job_of[-1] + 1))

    api.map_threads(work, jobs, context.threads if context else 1)
    return fits


@inline_kernel
def estimated_error(squares: float, n: float, size: float, charge: float) -> float:
    """The RMSE on ``n`` training rows, raised for a model with ``size`` parameters."""
    if n <= size:
        return np.inf
    return np.sqrt(squares / n) * (n + charge * size) / (n - size)  # type: ignore[no-any-return]


@lean_kernel
def _fit_each(
    sample: Sample,
    problems: Problems,
    which: api.Ints,
    fits: Fits,
    moments: api.Floats,
    block: api.Floats,
    is_in: api.Bools,
) -> None:
    for problem in which:
        first = problems.term_starts[problem]
        terms = problems.terms[first : problems.term_starts[problem + 1]]
        rows = problems.rows[problems.starts[problem] : problems.stops[problem]]
        target, means = len(terms), block[_BLOCK]
        weight = _sum_moments(sample, rows, terms, moments, block)
        total = moments[target, target]
        n_cases = weight if sample.has_counts else min(weight, len(rows))
        size = _select(moments, target, n_cases, sample.charge, block[0], is_in)
        constant = means[target]
        for slot in range(target):
            if is_in[slot]:
                fits.slopes[first + slot] = moments[slot, target]
                constant -= moments[slot, target] * means[slot]
        left = moments[target, target]
        fits.constants[problem], fits.sizes[problem] = constant, size
        fits.squares[problem] = left if left > _EXACT * total else 0.0


@inline_kernel
def _read(sample: Sample, row: int, terms: api.Ints, cells: api.Floats) -> None:
    for slot in range(len(terms)):
        term = np.uint64(terms[slot])
        cell, cut = sample.points[row, np.uint64(sample.columns[term])], sample.cuts[term]
        cells[slot] = cell if np.isnan(cut) else 1.0 * (cell > cut)
    cells[len(terms)] = sample.y[row]


@lean_kernel
def _sum_moments(
    sample: Sample, rows: api.Ints, terms: api.Ints, moments: api.Floats, block: api.Floats
) -> float:
    """Fill in the centred products of the terms and the target, and their means in the block's
    last row; return the weight. Sums are taken about the first row, so that offsets cost no
    precision and a constant's variance is exactly zero."""
    one, origin = len(terms) + 1, block[_BLOCK]
    _read(sample, rows[0], terms, origin)
    for i in range(one + 1):
        for j in range(i + 1):
            moments[i, j] = 0.0
    for start in range(0, len(rows), _BLOCK):
        for line in range(_BLOCK):
            row = rows[min(start + line, len(rows) - 1)]
            root = np.sqrt(sample.weights[row]) * (start + line < len(rows))
            _read(sample, row, terms, block[line])
            for slot in range(one):
                block[line, slot] = (block[line, slot] - origin[slot]) * root
            block[line, one] = root
        # Four rows at a time make a quarter of the trips to the matrix.
        for i in range(one + 1):
            a, b, c, d = block[0, i], block[1, i], block[2, i], block[3, i]
            for j in range(i + 1):
                moments[i, j] += (
                    a * block[0, j] + b * block[1, j] + c * block[2, j] + d * block[3, j]
                )
    weight = moments[one, one]
    for i in range(one):
        origin[i] += moments[one, i] / weight
        for j in range(i + 1):
            moments[i, j] -= moments[one, i] * moments[one, j] / weight
            moments[j, i] = moments[i, j]
    return weight  # type: ignore[no-any-return]


@lean_kernel
def _select(
    moments: api.Floats,
    target: int,
    n: float,
    charge: float,
    variances: api.Floats,
    is_in: api.Bools,
) -> int:
    """Take in the terms, best first, while the rows outnumber the parameters; then drop them,
    weakest first, while the estimated error does not rise. Return the number of parameters."""
    size, floor = 1, _EXACT * moments[target, target]
    for slot in range(target):
        variances[slot], is_in[slot] = moments[slot, slot], False
    while 2 * (size + 1) <= n + 1 and moments[target, target] > floor:
        best, most = -1, 0.0
        for slot in range(target):
            if not is_in[slot] and moments[slot, slot] > _COLLINEAR * variances[slot]:
                gain = moments[slot, target] / moments[slot, slot] * moments[slot, target]
                if gain > most * (1 + _COLLINEAR):
                    best, most = slot, gain
        if best < 0:
            break
        _sweep(moments, target, best, is_in)
        size += 1
    while size > 1:
        best, least = -1, np.inf
        for slot in range(target):
            loss = -moments[slot, target] / moments[slot, slot] * moments[slot, target]
            if is_in[slot] and loss < least:
                best, least = slot, loss
        squares = max(moments[target, target], floor)
        without = estimated_error(max(moments[target, target] + least, floor), n, size - 1, charge)
        if best < 0 or without > estimated_error(squares, n, size, charge):
            break
        _sweep(moments, target, best, is_in)
        size -= 1
    return size


@lean_kernel
def _sweep(moments: api.Floats, target: int, slot: int, is_in: api.Bools) -> None:
    """Move a term into or out of the model. The target's column then holds the slopes of the
    terms that are in, and its corner the squared error."""
    pivot, sign = moments[slot, slot], -1.0 if is_in[slot] else 1.0
    for i in range(target + 1):
        if i != slot:
            factor = moments[i, slot] / pivot
            for j in range(target + 1):
                moments[i, j] -= factor * moments[slot, j]
            moments[i, slot] = sign * factor
    for j in range(target + 1):
        moments[slot, j] = moments[j, slot]
    moments[slot, slot], is_in[slot] = -1 / pivot, not is_in[slot]
