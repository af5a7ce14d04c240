"""Growing a tree level by level. A learner supplies only the choice of splits."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workbench.data.arrays import Floats
from workbench.data.examples import Examples
from workbench.learning.ragged import starts_of
from workbench.learning.totals import error_of
from workbench.learning.trees.level import Growth, Level, Splits
from workbench.learning.trees.routing import rows_at
from workbench.learning.trees.scanning import WEIGHT_SLACK
from workbench.learning.trees.sorting import SortedColumns
from workbench.learning.trees.structure import Tests, Tree, Undecided


def grow(
    data: Examples,
    choose: Callable[[Level], Splits],
    *,
    undecided: Undecided,
    strict: bool = False,
    min_split: float = 2,
    max_depth: int | None = None,
    columns: SortedColumns | None = None,
    threads: int = 1,
    progress: Callable[[float], None] | None = None,
) -> Tree:
    """Grow until no node is left that is impure, weighs ``min_split``, and gets a split.

    ``choose`` is called once per depth with all such nodes. ``columns``, if given, are used up.
    """
    growth = Growth(data, undecided, strict, threads)
    target = growth.target
    level = Level.root(growth, columns or SortedColumns.of(data, threads))
    totals, n_tests = [], []
    tests = [Tests.on_numbers(np.zeros(0, np.int64), np.zeros(0))]
    while len(level):
        totals.append(level.totals)
        n_tests.append(np.zeros(len(level), np.int64))
        is_open = error_of(level.totals, target) > (WEIGHT_SLACK if target.is_nominal else 0)
        is_open &= level.weight >= min_split - WEIGHT_SLACK
        if level.depth == max_depth or not is_open.any():
            break
        level = level.only(is_open)
        if progress:
            progress(1 - level.weight.sum() / data.weights.sum())
        splits = choose(level)
        n_tests[-1][is_open] = np.bincount(splits.nodes, minlength=len(level))
        tests.append(splits.tests)
        level = level.descend(splits)
    shape = starts_of(np.concatenate(n_tests)), Tests.joined(tests), np.concatenate(totals)
    return Tree(data.inputs, target, *shape, undecided, strict)


def level_at(tree: Tree, data: Examples, node: int, gaps: Floats | None = None) -> Level:
    """One node of a finished tree as a level, so that its candidate splits can be searched."""
    rows, weights = rows_at(tree, data, node)
    own = replace(data.take(rows), weights=weights)
    growth = Growth(own, tree.undecided, tree.strict, threads=1)
    return Level.root(growth, SortedColumns.of(own, gaps=gaps))
