"""Each input's merged groups and their significance, at every node of a level."""

import math
from dataclasses import dataclass

import numpy as np

from workbench import api
from workbench.api import kernels, trees
from workbench_plugins.trees.chaid import Settings, merging, significance
from workbench_plugins.trees.chaid.bonferroni import log_factor


@dataclass(frozen=True)
class Grouping:
    """One input. Node ``n`` has the categories ``codes[starts[n]:starts[n + 1]]``, ascending,
    each with its branch. ``missing`` is the code of a missing value.

    The other arrays have an item or row per node. A node with no valid split has no groups.
    """

    column: int
    edges: api.Floats | None
    ordered: bool
    missing: int
    starts: api.Ints
    codes: api.Ints
    branches: api.Ints
    n_groups: api.Ints
    statistic: api.Floats
    freedom: api.Floats
    log_p: api.Floats
    log_factor: api.Floats

    @property
    def log_adjusted(self) -> api.Floats:
        """Not capped at p = 1; infinite where there is no valid split."""
        return np.where(self.n_groups > 0, self.log_p + self.log_factor, np.inf)

    def test(self, node: int) -> trees.Tests:
        own = slice(self.starts[node], self.starts[node + 1])
        codes: api.Array = self.codes[own]
        branches, missing = self.branches[own], trees.NO_BRANCH
        if codes[-1] == self.missing:
            codes, branches, missing = codes[:-1], branches[:-1], branches[-1]
        if self.edges is not None:
            # A range that no row is in joins the branch above it.
            last_of_branch = codes[np.flatnonzero(np.diff(branches))]
            codes = np.append(self.edges[last_of_branch], np.inf)
            branches = np.arange(len(codes))
        elif self.ordered:
            above = np.searchsorted(codes[:-1], np.arange(self.missing))
            codes, branches = np.arange(self.missing), branches[above]
        head = (self.column, np.nan, trees.NO_BRANCH, missing, self.n_groups[node])
        column, threshold, other, absent, count = (np.array([value]) for value in head)
        listing = np.array([0, len(codes)]), codes, branches
        return trees.Tests(column, threshold, other, absent, count, *listing)


def categories(data: api.Examples, edges: dict[int, api.Floats], threads: int = 1) -> api.Array:
    """The category of each cell, by column. The missing one comes after a column's others."""
    codes = np.empty(data.by_column.shape, np.int32)

    def fill(column: int) -> None:
        cells = data.by_column[column]
        known = np.searchsorted(edges[column], cells) if column in edges else cells
        codes[column] = np.where(np.isnan(cells), _missing_code(data, edges, column), known)

    api.map_threads(fill, range(len(codes)), threads if len(data) > 10_000 else 1)
    return codes


def _missing_code(data: api.Examples, edges: dict[int, api.Floats], column: int) -> int:
    return len(edges[column]) + 1 if column in edges else len(data.inputs[column].values)


def search(level: trees.Level, codes: api.Array, settings: Settings) -> list[Grouping]:
    """``codes`` are the ``categories`` of the level's data."""
    found: dict[int, Grouping] = {}

    def work(columns: api.Ints) -> None:
        room = merging.Room.sized(level.totals.shape[1])
        for column in columns.tolist():
            found[column] = _group(level, column, codes[column], settings, room)

    level.for_columns(np.arange(len(codes)), work)
    return [found[column] for column in range(len(codes))]


def winners(groupings: list[Grouping]) -> tuple[api.Ints, api.Floats]:
    """Each node's input of least adjusted p, the earliest on a tie, and the log of that p."""
    adjusted = np.array([grouping.log_adjusted for grouping in groupings])
    least = adjusted.min(axis=0)
    return np.isclose(adjusted, least, rtol=1e-10, atol=1e-10).argmax(axis=0), least


def _group(
    level: trees.Level, column: int, cells: api.Array, settings: Settings, room: merging.Room
) -> Grouping:
    edges = settings.edges.get(column)
    ordered = edges is not None or level.data.inputs[column].ordered
    missing = _missing_code(level.data, settings.edges, column)
    rule = _rule(settings, ordered)
    starts, codes, sums = _tally(level, cells, missing + 1)
    has_missing = codes[starts[1:] - 1] == missing
    pools: api.Ints = np.arange(len(codes))
    pool_starts = starts
    if np.diff(starts).max() > merging.MOST_CATEGORIES + 1:
        pools, pool_starts, sums = _pooled(starts, codes == missing, sums, rule)

    branches, results = np.zeros(len(sums), np.int64), np.zeros((len(level), 5))
    merging.merge_nodes(pool_starts, sums, has_missing, rule, room, branches, results)
    n_groups, factors = results[:, 0].astype(np.int64), np.zeros(len(level))
    if settings.bonferroni:
        cases = zip(np.diff(starts).tolist(), n_groups.tolist(), has_missing.tolist(), strict=True)
        factors[:] = [log_factor(c, r, ordered, gaps, rule.exhaustive) for c, r, gaps in cases]
    figures = results[:, 1], results[:, 2:4], results[:, 4], factors
    listing = starts, codes, branches[pools]
    return Grouping(column, edges, ordered, missing, *listing, n_groups, *figures)


def _rule(settings: Settings, ordered: bool) -> merging.Rule:
    tests = {"pearson": significance.PEARSON, "likelihood-ratio": significance.LIKELIHOOD_RATIO}
    return merging.Rule(
        tests.get(settings.test, significance.F_TEST),
        math.log(settings.alpha_merge),
        math.log(settings.alpha_merge) if settings.resplit else -math.inf,
        float(settings.min_leaf),
        settings.exhaustive,
        ordered,
    )


def _tally(
    level: trees.Level, cells: api.Array, n_codes: int
) -> tuple[api.Ints, api.Ints, api.Floats]:
    """The categories that occur at each node, and a row of sums for each."""
    entries, n_sums = level.entries, level.totals.shape[1]
    size = np.minimum(entries.stops - entries.starts, n_codes).sum()
    starts, codes = np.zeros(len(level) + 1, np.int64), np.empty(size, np.int64)
    sums, by_code = np.empty((size, n_sums)), np.zeros((n_codes, n_sums))
    occurs = np.zeros(n_codes, bool)
    _fill_tallies(entries, level.rows, cells, by_code, occurs, starts, codes, sums)
    return starts, codes[: starts[-1]], sums[: starts[-1]]


@kernels.lean_kernel
def _fill_tallies(
    entries: trees.Entries,
    rows: api.Ints,
    cells: api.Array,
    by_code: api.Floats,
    occurs: api.Bools,
    starts: api.Ints,
    codes: api.Ints,
    sums: api.Floats,
) -> None:
    filled = 0
    for node in range(len(entries.starts)):
        for entry in range(entries.starts[node], entries.stops[node]):
            code, weight = cells[rows[entry]], entries.weights[entry]
            occurs[code] |= weight > 0
            if len(entries.classes):
                by_code[code, entries.classes[entry]] += weight
            else:
                by_code[code, 0] += weight
                by_code[code, 1] += weight * entries.residuals[entry]
                by_code[code, 2] += weight * entries.residuals[entry] ** 2
        for code in range(len(occurs)):
            if occurs[code]:
                for slot in range(sums.shape[1]):
                    sums[filled, slot], by_code[code, slot] = by_code[code, slot], 0.0
                codes[filled], occurs[code] = code, False
                filled += 1
        starts[node + 1] = filled


def _pooled(
    starts: api.Ints, is_missing: api.Bools, sums: api.Floats, rule: merging.Rule
) -> tuple[api.Ints, api.Ints, api.Floats]:
    """Pool a node's categories where they are too many to compare in pairs.

    Gives each category's pool, where each node's pools start, and their sums. Pools are runs in
    the input's own order or, without one, in order of mean target or of commonest class.
    """
    if rule.ordered:
        keys = np.zeros(len(sums))
    elif rule.test == significance.F_TEST:
        keys = sums[:, 1] / sums[:, 0]
    else:
        keys = sums.argmax(axis=1) + sums.max(axis=1) / sums.sum(axis=1) / 2
    pools, pool_starts = np.empty(len(sums), np.int64), np.zeros_like(starts)
    for node in range(len(starts) - 1):
        own = slice(starts[node], starts[node + 1])
        n_known = np.count_nonzero(~is_missing[own])
        ranks = np.arange(own.stop - own.start)
        if n_known > merging.MOST_CATEGORIES:
            ranks[np.lexsort((keys[own], is_missing[own]))] = ranks.copy()
            ranks = ranks * merging.MOST_CATEGORIES // n_known
        pools[own] = pool_starts[node] + ranks
        pool_starts[node + 1] = pools[own].max() + 1
    pooled = np.zeros((pool_starts[-1], sums.shape[1]))
    np.add.at(pooled, pools, sums)
    return pools, pool_starts, pooled
