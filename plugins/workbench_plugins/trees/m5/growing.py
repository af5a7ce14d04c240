"""Growing a tree on coded rows, fitting an equation at each node, and pruning."""

from dataclasses import dataclass, replace

import numpy as np

from workbench import api
from workbench.api import kernels, rules, trees
from workbench_plugins.trees.m5.coding import Coding
from workbench_plugins.trees.m5.equations import Equations, Terms
from workbench_plugins.trees.m5.fitting import (
    MOST_TERMS,
    Fits,
    Problems,
    Sample,
    estimated_error,
    fit_all,
    term_charge,
)

LEAST_SPREAD = 0.05
OWN, SUBTREE = 0, 1


@dataclass(frozen=True)
class ModelTree:
    """A tree on coded rows with each node's own equation and its squared error.

    ``estimates`` holds each node's OWN estimated error and its SUBTREE's. ``candidates`` are the
    terms that the root's equation could use.
    """

    tree: api.Tree
    equations: Equations
    squares: api.Floats
    estimates: api.Floats
    candidates: api.Ints

    def pruned(self, make_leaf: api.Bools) -> "ModelTree":
        kept = self.tree.surviving(make_leaf)
        return ModelTree(
            self.tree.pruned(make_leaf),
            replace(self.equations, coefficients=self.equations.coefficients[kept]),
            self.squares[kept],
            self.estimates[kept],
            self.candidates,
        )

    def typical_errors(self, totals: api.Floats) -> api.Floats:
        """The tree's RMSE, or where it is less, the spread of the rows that have these totals."""
        overall = np.sqrt(self.squares[self.tree.is_leaf].sum() / self.tree.weight[0])
        spread = np.sqrt(totals[:, rules.SQUARES] / totals[:, rules.WEIGHT])
        return np.asarray(np.where(spread > 0, np.minimum(spread, overall), overall))


def pruning_charge(data: api.Examples) -> float:
    """More than a term's, because the splits were searched for too."""
    return term_charge(data) + 1


def split_rule(min_leaf: int) -> trees.SplitRule:
    return trees.SplitRule("squared-error", min_leaf)


def grow(
    coded: api.Examples, coding: Coding, min_leaf: int, prune: bool, context: api.Context
) -> ModelTree:
    tree = _grow_splits(coded, min_leaf, context.part(0, 0.7))
    terms, term_of = _terms_tested(tree, coding)
    order, problems = _problems(tree, coded, term_of, len(terms))
    fits = fit_all(Sample.of(coded, terms, order), problems, context.part(0.7, 1))
    estimates, make_leaf = np.full((len(tree), 2), np.nan), tree.is_leaf.copy()
    below = fits.squares.copy(), fits.sizes.copy()
    _judge(
        tree.child_starts,
        tree.weight.copy(),
        pruning_charge(coded),
        fits,
        *below,
        estimates,
        make_leaf,
    )
    make_leaf = make_leaf if prune else tree.is_leaf
    kept = tree.surviving(make_leaf)
    equations = Equations(terms, fits.coefficients(problems, kept, len(terms)))
    candidates = problems.terms[: problems.term_starts[1]].copy()
    return ModelTree(
        tree.pruned(make_leaf), equations, fits.squares[kept], estimates[kept], candidates
    )


def _grow_splits(coded: api.Examples, min_leaf: int, context: api.Context) -> api.Tree:
    rule = split_rule(min_leaf)
    weight, _, squares = rules.totals_of(coded.y, coded.weights, api.Column(""))
    least_variance = LEAST_SPREAD**2 * squares / weight

    def choose(level: trees.Level) -> trees.Splits:
        is_varied = level.totals[:, rules.SQUARES] >= least_variance * level.weight
        allowed = np.repeat(is_varied[:, None], len(coded.inputs), axis=1)
        candidates = trees.Candidates.search(level, rule, allowed)
        return candidates.splits(candidates.best())

    return trees.grow(
        coded,
        choose,
        undecided="largest",
        min_split=2 * min_leaf,
        threads=context.threads,
        progress=context.progress,
    )


def _terms_tested(tree: api.Tree, coding: Coding) -> tuple[Terms, api.Ints]:
    """The numbers and the sets of categories that the tree tests, and each test's among them."""
    tests = tree.tests
    steps = np.where(np.isin(tests.column, list(coding.ranks)), tests.threshold + 1, 0)
    stride = int(steps.max(initial=0)) + 1
    keys, term_of = np.unique(tests.column * stride + steps.astype(np.int64), return_inverse=True)
    return Terms(keys // stride, np.where(keys % stride, keys % stride - 1, np.nan)), term_of


def _problems(
    tree: api.Tree, coded: api.Examples, term_of: api.Ints, n_terms: int
) -> tuple[api.Ints, Problems]:
    """An order of the rows that keeps each node's together, and a problem for each node."""
    leaf_of = trees.nodes_reached(tree, coded)
    in_leaves = np.bincount(leaf_of, minlength=len(tree)).astype(np.float64)
    sizes = tree.sum_over_leaves(in_leaves).astype(np.int64)
    starts = np.zeros(len(tree), np.int64)
    for level in list(tree.levels())[1:]:
        starts[level] = starts[tree.parent[level]]
        starts[level][1::2] += sizes[level][::2]

    # Each split lies between two rows, so those below a node lie among its own rows.
    inner = np.flatnonzero(~tree.is_leaf)
    left = tree.child_starts[inner]
    term_at, gain_at = np.full(len(coded), -1), np.zeros(len(coded))
    term_at[starts[left + 1]] = term_of
    gain_at[starts[left + 1]] = tree.error[inner] - tree.error[left] - tree.error[left + 1]
    room = np.minimum(sizes - 1, min(n_terms, MOST_TERMS)).sum()
    spans = (starts, starts + sizes, np.zeros(len(tree) + 1, np.int64), np.empty(room, np.int64))
    problems = Problems(np.arange(len(coded)), *spans)
    _list_terms(problems, term_at, gain_at, np.full(n_terms, -1.0), np.empty(n_terms, np.int64))
    return np.argsort(starts[leaf_of], kind="stable"), problems


@kernels.lean_kernel
def _list_terms(
    problems: Problems, term_at: api.Ints, gain_at: api.Floats, gains: api.Floats, found: api.Ints
) -> None:
    """Give each node the terms tested below it: of too many, those whose splits gained most."""
    filled = 0
    for node in range(len(problems.starts)):
        count = 0
        for place in range(problems.starts[node] + 1, problems.stops[node]):
            term = term_at[place]
            if term >= 0:
                if gains[term] < 0:
                    found[count], gains[term] = term, 0.0
                    count += 1
                gains[term] += max(gain_at[place], 0.0)
        for _ in range(min(count, MOST_TERMS)):
            best = found[0]
            for term in found[:count]:
                if gains[term] > gains[best]:
                    best = term
            problems.terms[filled], gains[best] = best, -1.0
            filled += 1
        for term in found[:count]:
            gains[term] = -1.0
        problems.term_starts[node + 1] = filled


@kernels.lean_kernel
def _judge(
    child_starts: api.Ints,
    weight: api.Floats,
    charge: float,
    fits: Fits,
    squares: api.Floats,
    sizes: api.Floats,
    estimates: api.Floats,
    make_leaf: api.Bools,
) -> None:
    """From the bottom, make a leaf of each node whose equation is no worse than its subtree.
    ``squares`` and ``sizes`` become those of the subtrees that are left."""
    for node in range(len(weight) - 1, -1, -1):
        own = estimated_error(fits.squares[node], weight[node], fits.sizes[node], charge)
        estimates[node, OWN] = own
        if make_leaf[node]:
            continue
        left = child_starts[node]
        below, size = squares[left] + squares[left + 1], sizes[left] + sizes[left + 1] + 1
        estimates[node, SUBTREE] = estimated_error(below, weight[node], size, charge)
        make_leaf[node] = own <= estimates[node, SUBTREE]
        if not make_leaf[node]:
            squares[node], sizes[node] = below, size
