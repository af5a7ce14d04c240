"""Testing an association against chance."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from workbench import api
from workbench.api.kernels import inline_kernel, lean_kernel
from workbench_plugins.association.bitsets import Covers

ALL_COULD_BE_CHANCE = "With these baskets, all of these rules could be chance."
_FALSE_ALARM_RISK = 0.05


def beyond_chance(n_tests: int) -> float:
    """The standard deviations that chance is unlikely to reach in any of so many tests."""
    return -NormalDist().inv_cdf(_FALSE_ALARM_RISK / max(n_tests, 1))


def effective_share(baskets: api.Baskets, positions: api.Ints | None = None) -> float:
    """Kish's effective sample size of all or some baskets, per unit of their weight."""
    if baskets.weights is None or not baskets.is_sampled:
        return 1.0
    weights = baskets.weights if positions is None else baskets.weights[positions]
    return float(weights.sum() / (weights @ weights)) if len(weights) else math.inf


def least_effective_share(covers: Covers, sets: Sequence[Sequence[int]]) -> float:
    """The least among the baskets of each set of items, so that a few heavy baskets cannot pass
    for many cases."""
    if not covers.baskets.is_sampled:
        return 1.0
    return min(effective_share(covers.baskets, covers.positions(covers.of(s))) for s in sets)


@inline_kernel
def _term(seen: float, row: float, column: float, total: float) -> float:
    return seen * math.log(seen * total / row / column)


@lean_kernel
def excess(both: float, a: float, b: float, total: float, share: float) -> float:
    """By how many standard deviations ``both`` exceeds what chance gives two sets of ``a`` and
    ``b`` among ``total`` baskets, which are worth ``share`` independent cases each. Half a case is
    taken off, because counts are whole."""
    surplus = (both - a * b / total) * share
    both, a, b, total = both * share, a * share, b * share, total * share
    variance = a / total * b / total * (total - a) * (total - b) / max(total - 1, 1)
    if variance <= 0 or surplus == 0:
        return 0.0
    deviations = max(abs(surplus) - 0.5, 1e-6) / math.sqrt(variance)
    if surplus > 0.5 and deviations > 2:
        # The normal curve flatters rare coincidences; the likelihood ratio does not.
        seen = both - 0.5
        ratio = _term(seen, a, b, total) + _term(total - a - b + seen, total - a, total - b, total)
        ratio += _term(a - seen, a, total - b, total) + _term(b - seen, total - a, b, total)
        deviations = min(deviations, math.sqrt(2 * ratio))
    return math.copysign(deviations, surplus)
