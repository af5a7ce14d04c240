"""From frequent item sets to rules."""

from fractions import Fraction

import numpy as np

from workbench import api
from workbench.api.kernels import starts_of
from workbench_plugins.association.apriori import dividing
from workbench_plugins.association.apriori.sets import SetTree

BYTES_PER_RULE = 128  # with its measures
_SETS_PER_STEP = 1 << 16


def exact(share: float) -> Fraction:
    """The fraction that was meant: 3/10 for 0.3, and 2/3 for 2 / 3."""
    return Fraction(share).limit_denominator(10**9)


class RuleMaker:
    """A rule is a row of three nodes of the tree: the whole set, its left and its right side."""

    def __init__(self, sets: SetTree) -> None:
        self.sets = sets
        self.stopped_at: int | None = None  # the size of the sets at which room ran out
        first_child = 1 + starts_of(np.bincount(sets.parent[1:], minlength=len(sets) + 1))
        link_starts = starts_of(sets.sizes)
        self.links = np.empty(link_starts[-1], np.int32)
        dividing.link_subsets(sets.parent, sets.item, first_child, link_starts, self.links)
        self._count = sets.count.astype(np.float64)
        self._tree = sets.parent, sets.item, self._count, first_child, link_starts, self.links
        self._scratch = np.zeros((4, sets.longest + 2), np.int64)

    def divide(
        self, min_confidence: float, max_consequent: int | None, memory: float, context: api.Context
    ) -> api.Ints:
        """Every rule that reaches the confidence, the shortest first, while memory lasts."""
        sets, n_found = self.sets, 0
        found = np.empty((int(memory // BYTES_PER_RULE), 3), np.int32)
        longest = min(max_consequent or sets.longest, sets.longest)
        limits = *exact(min_confidence).as_integer_ratio(), longest
        for low in range(1, len(sets) + 1, _SETS_PER_STEP):
            context.progress(low / len(sets), "Forming rules")
            high = min(low + _SETS_PER_STEP, len(sets) + 1)
            added, reached = dividing.divide_sets(
                low, high, *limits, self._tree, self._scratch, found[n_found:]
            )
            n_found += added
            if reached < high:
                self.stopped_at = int(sets.sizes[reached])
                break
        return found[:n_found]

    def redundant(self, rules: api.Ints) -> api.Bools:
        marks = np.zeros(len(rules), bool)
        dividing.mark_redundant(rules, self._tree, self._scratch, marks)
        return marks

    def evidence(self, rules: api.Ints, shares: api.Floats) -> api.Floats:
        """``shares`` holds each rule's effective sample size per unit of weight."""
        evidence = np.empty(len(rules))
        dividing.weigh_rules(rules, self._tree, shares, self._scratch[0], evidence)
        return evidence

    def surplus(self, rules: api.Ints) -> api.Floats:
        """Leverage, in baskets: how many more hold both sides than chance would give."""
        whole, left, right = self._count[rules.T]
        return np.asarray(whole - left * right / self.sets.n_baskets)

    def by_leverage(self, rules: api.Ints) -> api.Ints:
        """Positions by falling leverage; then the more confident first, then as given."""
        confidence = self._count[rules[:, 0]] / self._count[rules[:, 1]]
        return np.lexsort([-confidence, -self.surplus(rules)])

    def finish(self, rules: api.Ints, margins: api.Floats | None = None) -> api.AssociationRules:
        """Rules with ``margins`` were judged on known rows, and found not to be redundant."""
        is_side = np.zeros(len(self.sets) + 1, bool)
        is_side[rules[:, 1:]] = True
        side_of = np.cumsum(is_side, dtype=np.int32) - 1
        return api.AssociationRules(
            self.sets.flat(np.flatnonzero(is_side)),
            side_of[rules[:, 1]],
            side_of[rules[:, 2]],
            self.sets.count[rules[:, 0]],
            self.sets.n_baskets,
            self.redundant(rules) if margins is None else np.zeros(len(rules), bool),
            known_margins=margins,
        )
