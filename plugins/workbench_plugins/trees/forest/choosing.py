"""The best split of each node, among a random few of the inputs."""

import numpy as np

from workbench import api
from workbench.api import kernels, trees
from workbench_plugins.trees.forest.gaps import Filled
from workbench_plugins.trees.working import entropy, gini

_MOST_VALUES_WITHOUT_PENALTY = 12
_HOPELESS_CHANCE_SHARE = 0.9


class Chooser:
    """Each node takes the best of ``count`` inputs, drawn from those that vary there."""

    def __init__(self, filled: Filled, rule: trees.SplitRule, count: int) -> None:
        self._filled, self._rule, self._count = filled, rule, count
        # Only a column in which a value repeats can be constant at a node.
        originals = filled.data.by_column[: len(filled.twin)]
        self._repeating = np.flatnonzero([len(np.unique(own)) < len(own) for own in originals])
        self._many_valued = {
            position: len(column.values)
            for position, column in enumerate(filled.data.inputs)
            if len(column.values) > _MOST_VALUES_WITHOUT_PENALTY
        }

    def choose(self, level: trees.Level, rng: np.random.Generator) -> trees.Splits:
        """Of equally good inputs the first drawn wins, so that none is favoured by its place."""
        twin, n_nodes, n_columns = self._filled.twin, len(level), len(level.data.inputs)
        varies = np.ones((len(twin), n_nodes), bool)
        varies[self._repeating] = level.varies(self._repeating)
        chance_shares = self._chance_shares(level)
        for column, share in chance_shares.items():
            varies[column] &= (share < _HOPELESS_CHANCE_SHARE) | (varies.sum(axis=0) == 1)
        drawn = np.zeros((n_nodes, self._count * (1 + (n_columns > len(twin)))), np.int64)
        allowed = np.zeros((n_nodes, n_columns), bool)
        _draw(varies, twin, rng.random((n_nodes, self._count)), np.empty_like(twin), drawn, allowed)
        candidates, nodes = trees.Candidates.search(level, self._rule, allowed), np.arange(n_nodes)
        gains = candidates.gain[nodes[:, None], drawn]
        for column, share in chance_shares.items():
            gains -= (drawn == column) * (share * self._impurity(level))[:, None]
        best = gains.argmax(axis=1)
        chosen = np.where(gains[nodes, best] > -np.inf, drawn[nodes, best], trees.NO_SPLIT)
        return self._filled.noting_gaps(level, candidates.splits(chosen))

    def _chance_shares(self, level: trees.Level) -> dict[int, api.Floats]:
        """The share of each node's impurity that a column of many values removes by chance alone.

        Unless that is taken off its gain, a useless column of postcodes wins wherever it is drawn.
        """
        entries, shares = level.entries, {}
        for column, n_values in self._many_valued.items():
            counts, last_node = np.zeros(len(level)), np.full(n_values, -1)
            _count_values(entries, level.rows, level.data.by_column[column], last_node, counts)
            shares[column] = (counts - 1) / np.maximum(entries.stops - entries.starts - 1, 1)
        return shares

    def _impurity(self, level: trees.Level) -> api.Floats:
        if self._rule.criterion == "squared-error":
            return level.totals[:, api.rules.SQUARES] / level.weight
        return (gini if self._rule.criterion == "gini" else entropy)(level.totals)


@kernels.lean_kernel
def _count_values(
    entries: trees.Entries,
    rows: api.Ints,
    cells: api.Floats,
    last_node: api.Ints,
    counts: api.Floats,
) -> None:
    for node in range(len(counts)):
        for row in rows[entries.starts[node] : entries.stops[node]]:
            counts[node] += last_node[int(cells[row])] != node
            last_node[int(cells[row])] = node


@kernels.lean_kernel
def _draw(
    varies: api.Bools,
    twin: api.Ints,
    chances: api.Floats,
    pool: api.Ints,
    drawn: api.Ints,
    allowed: api.Bools,
) -> None:
    """List each node's inputs, each after its twin if ``drawn`` has room for that.

    The twin wins a tie, because its cut between missing and known puts no bound on the known.
    """
    width = drawn.shape[1] // chances.shape[1]
    for node in range(len(drawn)):
        size = 0
        for column in range(len(twin)):
            if varies[column, node]:
                pool[size] = column
                size += 1
        for turn in range(min(size, chances.shape[1])):
            place = turn + int(chances[node, turn] * (size - turn))
            column, pool[place] = pool[place], pool[turn]
            drawn[node, width * turn] = twin[column]
            drawn[node, width * (turn + 1) - 1] = column
            allowed[node, column] = allowed[node, twin[column]] = True
