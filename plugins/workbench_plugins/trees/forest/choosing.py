"""The best split of each node, among a random few of the inputs."""

import numpy as np

from workbench import api
from workbench.api import kernels, trees
from workbench_plugins.trees.forest.gaps import Filled


def choose(
    level: trees.Level, filled: Filled, rule: trees.SplitRule, count: int, rng: np.random.Generator
) -> trees.Splits:
    """Of equally good inputs the first drawn wins, so that no column is favoured by its place."""
    varies = level.varies()
    drawn = np.empty((len(level), 2 * count), np.int64)
    allowed = np.zeros((len(level), len(varies)), bool)
    pool = np.empty(len(filled.twin), np.int64)
    _draw(varies, filled.twin, rng.random((len(level), count)), pool, drawn, allowed)
    candidates = trees.Candidates.search(level, rule, allowed)
    nodes = np.arange(len(level))
    chosen = drawn[nodes, candidates.gain[nodes[:, None], drawn].argmax(axis=1)]
    chosen[candidates.gain[nodes, chosen] == -np.inf] = trees.NO_SPLIT
    return filled.noting_gaps(level, candidates.splits(chosen))


@kernels.lean_kernel
def _draw(
    varies: api.Bools,
    twin: api.Ints,
    chances: api.Floats,
    pool: api.Ints,
    drawn: api.Ints,
    allowed: api.Bools,
) -> None:
    """Draw from the inputs that vary at each node, and list each one's two columns in turn."""
    for node in range(len(drawn)):
        size = 0
        for column in range(len(twin)):
            pool[size] = column
            size += varies[column, node]
        drawn[node] = 0
        for turn in range(min(size, chances.shape[1])):
            place = turn + int(chances[node, turn] * (size - turn))
            column, pool[place] = pool[place], pool[turn]
            drawn[node, 2 * turn], drawn[node, 2 * turn + 1] = column, twin[column]
            allowed[node, column] = allowed[node, twin[column]] = True
