"""The model tree from whose paths the rules start."""

import heapq
from dataclasses import replace

import numpy as np

from workbench import api
from workbench_plugins.trees.m5.coding import Coding
from workbench_plugins.trees.m5.fitting import estimated_error
from workbench_plugins.trees.m5.growing import ModelTree, grow, pruning_charge


def source_tree(
    coded: api.Examples, coding: Coding, min_rows: int, most_leaves: int, context: api.Context
) -> ModelTree:
    """The better of a tree grown on the target and one grown on what the root's equation misses.

    The first spends its splits on trends that one equation would follow. The second finds the
    bends and interactions that those trends hide.
    """
    plain = _within(grow(coded, coding, min_rows, True, context.part(0, 0.5)), most_leaves)
    residuals = replace(coded, y=coded.y - plain.equations.values(0, coded))
    second = _within(grow(residuals, coding, min_rows, True, context.part(0.5, 1)), most_leaves)
    charge = pruning_charge(coded)
    if _estimate(plain, 0, charge) <= _estimate(second, plain.equations.n_terms[0], charge):
        return plain
    equations, places = second.equations.plus(plain.equations)
    both = np.append(second.candidates, len(second.equations.terms) + plain.candidates)
    return replace(second, equations=equations, candidates=np.unique(places[both]))


def _estimate(grown: ModelTree, shared_terms: int, charge: float) -> float:
    leaves = grown.tree.is_leaf
    size = float(len(leaves) + grown.equations.n_terms[leaves].sum() + shared_terms)
    return estimated_error(grown.squares[leaves].sum(), grown.tree.weight[0], size, charge)


def _within(grown: ModelTree, most_leaves: int) -> ModelTree:
    """Undo the split above two leaves that saves least, until few enough leaves are left."""
    tree, is_leaf = grown.tree, grown.tree.is_leaf.copy()
    waiting: list[tuple[float, int]] = []

    def offer(node: int) -> None:
        children = slice(tree.child_starts[node], tree.child_starts[node + 1])
        if is_leaf[children].all():
            heapq.heappush(waiting, (grown.squares[node] - grown.squares[children].sum(), node))

    for node in np.flatnonzero(~is_leaf).tolist():
        offer(node)
    for _ in range(int(is_leaf.sum()) - most_leaves):
        _, node = heapq.heappop(waiting)
        is_leaf[node] = True
        offer(int(tree.parent[node]))
    return grown.pruned(is_leaf)
