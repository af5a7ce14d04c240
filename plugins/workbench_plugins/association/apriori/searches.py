"""Searches that need no support from the user: the best rules, competitors, and workable limits."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench import api
from workbench_plugins.association.apriori import dividing
from workbench_plugins.association.apriori.mining import Miner
from workbench_plugins.association.apriori.rules import RuleMaker
from workbench_plugins.association.apriori.sets import SetTree
from workbench_plugins.association.bitsets import Covers
from workbench_plugins.association.chance import (
    beyond_chance,
    effective_share,
    least_effective_share,
)
from workbench_plugins.association.known import Judged, KnownRows

_FIRST_SUPPORT, _SUPPORT_STEP = 0.1, 3
_MOST_DIVISIONS = 1_500_000
_RULES_AT_ONCE, _MOST_WORDS_JUDGED = 5_000, 100_000_000
_WORDS_PER_RULE, _WEIGHTED_WORD = 400, 8  # their cost, in words of a bitset
_COMMONEST_ITEMS = 1_000
_LEAST_EXPECTED = 5
_RULES_TO_SUGGEST = 20


@dataclass
class BestRules:
    """The first ``n_clear`` of the ``rules`` stand out from chance."""

    maker: RuleMaker
    rules: api.Ints
    n_clear: int
    surplus: api.Floats
    margins: api.Floats | None
    ran_out: bool


def best_rules(
    baskets: api.Baskets,
    n_wanted: int,
    min_confidence: float,
    max_length: int | None,
    max_consequent: int | None,
    memory: float,
    context: api.Context,
) -> BestRules:
    """The rules of the highest leverage in which every item adds something.

    Leverage never exceeds support, so the support falls until no rarer set could make the list.
    Where sets abound, only the shorter ones are searched: that serves better than a support so high
    that only what every basket holds is left.
    """
    floor, covers = min(2, baskets.total), Covers(baskets)
    min_count = max(floor, math.ceil(_FIRST_SUPPORT * baskets.total))
    known = KnownRows.of(covers)
    best: BestRules | None = None
    while True:
        miner = Miner(baskets, min_count, memory, context)
        divisions_left, size = _MOST_DIVISIONS, 2
        while size <= (max_length or size) and miner.grow(
            divisions_left >> size if size > 2 else np.inf
        ):
            divisions_left -= miner.sets.levels[-1].kept << size
            size += 1
        maker = RuleMaker(miner.sets)
        # On the known rows a rule can be more confident than on all.
        rules = maker.divide(0 if known else min_confidence, max_consequent, memory, context)
        ran_out = (miner.ran_out and size == 2) or maker.stopped_at is not None
        if known:
            chosen = _choose_on_known(maker, known, rules, n_wanted, min_confidence, context)
            found = BestRules(maker, *chosen, ran_out)
        else:
            rules, n_clear = _choose(maker, covers, rules, n_wanted)
            found = BestRules(maker, rules, n_clear, maker.surplus(rules), None, ran_out)
        if best is not None and (
            ran_out or found.n_clear < min(best.n_clear, len(found.rules) / 2)
        ):
            return best  # the wider search had to be too shallow
        best, is_full = found, found.n_clear == n_wanted
        needed = math.ceil(best.surplus[-1]) if is_full else min_count // _SUPPORT_STEP
        if max(needed, floor) >= min_count or (miner.ran_out and is_full) or divisions_left < 0:
            return best
        while not is_full and needed > max(miner.best_missed, floor):
            needed //= _SUPPORT_STEP  # that support would only find the same sets again
        min_count = max(needed, floor)
        if min_count > miner.best_missed:
            return best


def _choose(
    maker: RuleMaker, covers: Covers, rules: api.Ints, n_wanted: int
) -> tuple[api.Ints, int]:
    rules = rules[maker.surplus(rules) > 0]
    rules = rules[~maker.redundant(rules)]
    share = effective_share(covers.baskets)
    evidence = maker.evidence(rules, np.full(len(rules), share))
    n_tests = sum(level.counted for level in maker.sets.levels[1:])
    rules, is_clear = rules[evidence > 0], evidence[evidence > 0] >= beyond_chance(n_tests)
    if len(rules) > n_wanted:  # only those that can make the list are sorted
        merit = maker.surplus(rules) + is_clear * maker.sets.n_baskets
        leads = merit >= np.partition(merit, -n_wanted)[-n_wanted]
        rules, is_clear = rules[leads], is_clear[leads]
    if covers.baskets.is_sampled:  # looking at a rule's own baskets is too slow for every rule
        wholes = maker.sets.flat(rules[:, 0])
        sets = map(wholes.members_of, range(len(rules)))
        shares = np.minimum([least_effective_share(covers, [items]) for items in sets], share)
        is_clear &= maker.evidence(rules, shares) >= beyond_chance(n_tests)
    order = maker.by_leverage(rules)
    order = order[np.argsort(~is_clear[order], kind="stable")][:n_wanted]
    return rules[order], int(is_clear[order].sum())


def _judged(maker: RuleMaker, known: KnownRows, rules: api.Ints, shares: api.Floats) -> Judged:
    sides = maker.sets.flat(rules[:, 1:].ravel())
    return known.judge(sides.starts, sides.members, shares)


def _choose_on_known(
    maker: RuleMaker,
    known: KnownRows,
    rules: api.Ints,
    n_wanted: int,
    min_confidence: float,
    context: api.Context,
) -> tuple[api.Ints, int, api.Floats, api.Floats]:
    """As ``_choose``, with each rule's surplus and margins on its known rows.

    Pairs are judged first, then longer rules by the most surplus that they could have, until
    none could make the list or the work limit is reached.
    """
    sets, baskets = maker.sets, known.covers.baskets
    missing = np.zeros(len(sets) + 1)  # the most rows in which a set's columns are not all known
    for size in range(1, sets.longest + 1):
        nodes = np.array(sets.nodes_of_size(size))
        missing[nodes] = missing[sets.parent[nodes]] + known.missing[sets.ranking[sets.item[nodes]]]
    both, left, right = sets.count[rules.T].astype(np.float64)
    left = np.maximum(left - missing[rules[:, 2]], both)
    right = np.maximum(right - missing[rules[:, 1]], both)
    bounds = both - left * right / baskets.total
    bounds[sets.sizes[rules[:, 0]] == 2] = np.inf
    words = known.bits.shape[1] * (1 if baskets.weights is None else _WEIGHTED_WORD)
    most = max(_MOST_WORDS_JUDGED // (words + _WORDS_PER_RULE), _RULES_AT_ONCE)
    queue = np.argsort(-bounds, kind="stable")[: min(most, np.count_nonzero(bounds > 0))]
    needed = beyond_chance(sum(level.counted for level in sets.levels[1:]))
    share, floor, kept = effective_share(baskets), 0.0, rules[:0]
    for part in np.split(queue, range(_RULES_AT_ONCE, len(queue), _RULES_AT_ONCE)):
        context.progress(None, "Judging rules on the rows where their columns are known")
        kept = np.concatenate([kept, rules[part[bounds[part] >= floor]]])
        judged = _judged(maker, known, kept, np.full(len(kept), share))
        confidence, is_clear = judged.both / judged.margins[:, 1], judged.evidence >= needed
        order = np.lexsort([-confidence, -judged.surplus, ~is_clear])
        order = order[((judged.evidence > 0) & (confidence >= min_confidence))[order]][:n_wanted]
        kept = kept[order]
        floor = judged.surplus[order[-1]] if is_clear[order].sum() == n_wanted else 0.0
        if len(part) and bounds[part[-1]] < floor:
            break
    wholes = map(sets.flat(kept[:, 0]).members_of, range(len(kept)))
    shares = np.minimum([least_effective_share(known.covers, [items]) for items in wholes], share)
    judged = _judged(maker, known, kept, shares)
    order = np.argsort(judged.evidence < needed, kind="stable")
    n_clear = int(np.count_nonzero(judged.evidence >= needed))
    return kept[order], n_clear, judged.surplus[order], judged.margins[order]


def competing_rules(baskets: api.Baskets, context: api.Context) -> api.AssociationRules:
    """Rules between common items that meet less often than chance explains, or never."""
    common = np.sort(np.argsort(-baskets.item_totals, kind="stable")[:_COMMONEST_ITEMS])
    sets = Miner(baskets, 0, 64 * len(common) ** 2, context, common).mine(2)
    pairs = np.arange(len(common) + 1, len(sets) + 1)
    rules = np.column_stack([pairs, sets.parent[pairs], sets.item[pairs] + 1]).astype(np.int32)
    counts, shares = sets.count.astype(np.float64), np.full(len(rules), effective_share(baskets))
    if baskets.is_sampled:
        holders = map(Covers(baskets).holders, sets.ranking)
        by_item = np.array([effective_share(baskets, positions) for positions in holders])
        shares = np.minimum(shares, by_item[rules[:, 1:] - 1].min(axis=1))
    tested = counts[rules[:, 1]] * counts[rules[:, 2]] * shares >= _LEAST_EXPECTED * baskets.total
    if baskets.attributes:  # two values of one attribute exclude each other by definition
        attribute = np.unique(baskets.attributes, return_inverse=True)[1][sets.ranking]
        tested &= attribute[rules[:, 1] - 1] != attribute[rules[:, 2] - 1]
    rules, evidence, maker = rules[tested], np.empty(tested.sum()), RuleMaker(sets)
    if known := KnownRows.of(Covers(baskets)):
        evidence = _judged(maker, known, rules, shares[tested]).evidence
        rules = rules[evidence <= -beyond_chance(len(rules))]
        rules = np.concatenate([rules, rules[:, [0, 2, 1]]])
        judged = _judged(maker, known, rules, np.ones(len(rules)))
        order = np.argsort(judged.surplus, kind="stable")
        return maker.finish(rules[order], judged.margins[order])
    both, first, second = (counts[nodes] for nodes in rules.T)
    dividing.weigh_pairs(both, first, second, float(baskets.total), shares[tested], evidence)
    rules = rules[evidence <= -beyond_chance(len(rules))]
    rules = np.concatenate([rules, rules[:, [0, 2, 1]]])
    return maker.finish(np.ascontiguousarray(rules[maker.by_leverage(rules)[::-1]]))


def workable_limits(
    baskets: api.Baskets, sets: SetTree, min_confidence: float, memory: float, context: api.Context
) -> dict[str, Any]:
    """A support and a confidence, no higher than those tried, that some pairs reach; or nothing."""
    min_count = tried = min(math.ceil(sets.min_count), baskets.total)
    while sets.longest < 2:
        if min_count < 1:
            return {}
        sets = Miner(baskets, min_count, memory, context).mine(2)
        min_count = min_count // _SUPPORT_STEP or min_count - 1
    pairs = np.array(sets.nodes_of_size(2))
    if math.ceil(sets.min_count) < tried:
        tried = int(np.sort(sets.count[pairs])[-_RULES_TO_SUGGEST:][0])
        pairs = pairs[sets.count[pairs] >= tried]
    # A pair's parent is its rarer item, which makes the more confident rule.
    thousandths = 1000 * sets.count[pairs].astype(np.float64) // sets.count[sets.parent[pairs]]
    reached = int(np.sort(thousandths)[-_RULES_TO_SUGGEST:][0])
    rounded = (reached - reached % 50 or reached) / 1000
    return {"min_support": tried, "min_confidence": min(min_confidence, rounded)}
