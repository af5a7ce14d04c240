"""The check for inputs that copy each other, which never compares every pair."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import blake2b

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats
from workbench.data.examples import Examples
from workbench.data.weighted import mid_ranks, value_counts
from workbench.engine.checking.findings import MOST_APART, Finding, quoted, set_aside

_CASES_PER_LABEL = 5
_LEAST_BITS = 10
_FIRST_LOOK = 2_000
_DIRECTIONS = 8
# Between vectors of length 1 this is a correlation of 0.99999, which allows for rounded copies.
_DISTANCE = np.sqrt(2e-5)
_RANK_CORRELATION = 0.999


def copied_inputs(data: Examples) -> Iterator[Finding]:
    originals: dict[int, int] = {}
    for copy, original in (*_relabelled(data), *_rescaled(data)):
        if copy not in originals and _is_beyond_chance(data, original):
            originals[copy] = originals.get(original, original)
    groups = defaultdict(list)
    for copy, original in sorted(originals.items()):
        groups[data.inputs[original].name].append(data.inputs[copy].name)
    why = "A copy adds nothing, but it counts twice in distances and in Naive Bayes."
    if len(groups) > MOST_APART:
        names = [name for copies in groups.values() for name in copies]
        title = f"{len(names):,} inputs copy other inputs: {quoted(names)}"
        yield Finding("copy", "hint", title, why, names, [set_aside(names)])
        return
    for name, copies in groups.items():
        title = f"{quoted(copies)} {'copies' if len(copies) == 1 else 'copy'} {quoted([name])}"
        detail = f"They differ at most in units or labels. {why}"
        yield Finding("copy", "hint", title, detail, copies, [set_aside(copies)])


def _is_beyond_chance(data: Examples, at: int) -> bool:
    """Short or nearly constant columns match by accident, the more so in a wide table."""
    sizes = value_counts(data.by_column[at], data.counts)[1]
    bits = sizes @ np.log2(sizes.sum() / sizes)
    return bool(bits >= _LEAST_BITS + 2 * np.log2(len(data.inputs)))


def _relabelled(data: Examples) -> Iterator[tuple[int, int]]:
    """Each input that divides the rows just as a nominal one does, with that one."""
    # Nominal inputs go first, as only they are originals.
    candidates = sorted(range(len(data.inputs)), key=lambda at: not data.inputs[at].is_nominal)
    starts, originals = set[bytes](), dict[bytes, int]()
    for at in candidates:
        cells, is_nominal = data.by_column[at], data.inputs[at].is_nominal
        start = _partition(cells[:_FIRST_LOOK])
        if not is_nominal and (start not in starts or np.any(cells % 1 > 0)):
            continue  # a measurement of each category says more than its name
        key = _partition(cells)
        if key in originals:
            original = originals[key]
            recurs = len(pd.unique(cells)) * _CASES_PER_LABEL <= data.n_cases
            if recurs or _labels(data, at) == _labels(data, original):
                yield at, original
        elif is_nominal:
            starts.add(start)
            originals[key] = at


def _partition(cells: Floats) -> bytes:
    return blake2b(pd.factorize(cells)[0].astype(np.int32).tobytes()).digest()


def _labels(data: Examples, at: int) -> list[str]:
    return [data.inputs[at].format(value) for value in pd.unique(data.by_column[at])]


def _rescaled(data: Examples) -> Iterator[tuple[int, int]]:
    """Each number that is a linear function of an earlier one, with that one."""
    from scipy.spatial import KDTree  # slow to import

    numeric = [at for at, column in enumerate(data.inputs) if not column.is_nominal]
    directions = np.random.default_rng(0).uniform(-1, 1, (_DIRECTIONS, len(data)))
    # Copies have nearly the same random projections, but for the sign.
    sketches = {at: abs(directions @ _unit(data.by_column[at], data.weights)) for at in numeric}
    if not (varied := [at for at in numeric if sketches[at].any()]):
        return
    tree, taken = KDTree([sketches[at] for at in varied]), set[int]()
    for at in varied:
        if at in taken:
            continue
        for near in tree.query_ball_point(sketches[at], 3 * _DISTANCE, p=np.inf):
            other = varied[near]
            if other > at and other not in taken and _in_line(data, at, other):
                taken.add(other)
                yield other, at


def _unit(cells: Floats, weights: Floats) -> Floats:
    """Weighted deviations from the mean as a vector of length 1, or else of zeros."""
    known = ~np.isnan(cells)
    shifted = np.where(known, cells - cells[known.argmax()], 0)
    mean = shifted @ weights / (known @ weights or 1)
    deviations = (shifted - mean) * known * np.sqrt(weights)
    return np.asarray(deviations / (np.linalg.norm(deviations) or 1))


def _in_line(data: Examples, one: int, other: int) -> bool:
    pair, weights = data.by_column[[one, other]], data.weights
    if not np.array_equal(*np.isnan(pair)):
        return False
    if abs(np.dot(*(_unit(cells, weights) for cells in pair))) < 1 - _DISTANCE**2 / 2:
        return False
    # One wild row that they share would line up any two columns.
    ranks = (_unit(mid_ranks(cells, weights), weights) for cells in pair)
    return bool(abs(np.dot(*ranks)) > _RANK_CORRELATION)
