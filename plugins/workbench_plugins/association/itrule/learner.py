"""Running ITRULE: what to conclude, and which of the best rules to list."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np

from workbench import api
from workbench.api.kernels import starts_of
from workbench_plugins.association import chance
from workbench_plugins.association.bitsets import Covers
from workbench_plugins.association.itrule.mining import Miner, Ranking, Rule
from workbench_plugins.association.itrule.model import CLEAR, COULD_BE_CHANCE, ItruleModel
from workbench_plugins.association.itrule.params import ItruleParams

# Near-duplicates are dropped from a longer list, which grows until enough rules are left.
_FIRST_SURPLUS, _GROWTH, _LONGEST_LIST = 10, 8, 100_000
_J = "The information, in bits per row, that the IF side gives about the THEN side."
_DIRECTION = "Whether the IF side makes the THEN side more likely than usual, or less."
_EVIDENCE = "Whether the link passes a test at 5%, allowing for all the rules that were possible."


def fit(baskets: api.Baskets, params: ItruleParams, context: api.Context) -> ItruleModel:
    concluded = params.conclusion or (baskets.target if params.use_target else None) or ""
    covers = Covers(baskets)
    miner = Miner(covers, _wanted(baskets, concluded), params.distinct)
    count = params.k * (_FIRST_SURPLUS if params.distinct else 1)
    while True:
        ranking = miner.best(count, params.max_conditions, int(params.effort * 1e9), context)
        rules, n_dropped = ranking.rules, 0
        if params.distinct:
            context.progress(None, "Dropping near-duplicates")
            rules, n_dropped = _distinct(rules, miner.attributes, covers, params)
        is_crowded = len(rules) < params.k and len(ranking.rules) == count
        if not (is_crowded and ranking.complete and count < _LONGEST_LIST):
            break
        count = min(count * _GROWTH, _LONGEST_LIST)
    listed, bounds = _measured(baskets, rules, covers)
    needed = [
        chance.beyond_chance(params.max_conditions * miner.n_possible(len(rule.conditions)))
        for rule in rules
    ]
    is_clear = _evidence(listed, rules, covers) >= needed
    words = [CLEAR if clear else COULD_BE_CHANCE for clear in is_clear]
    listed = replace(
        listed, extra=[*listed.extra, api.TableColumn("Evidence", words, help=_EVIDENCE)]
    )
    model = ItruleModel(
        listed, bounds, ranking.tallies, ranking.floors, n_dropped, ranking.complete, concluded
    )
    if not ranking.complete:
        model.warnings.append(_stopped(ranking, params))
    elif is_crowded:
        text = f"The rest of the best {count:,} rules are near-duplicates of these."
        model.warnings.append(api.Advice(text, "Show them", {"distinct": False}))
    elif not rules:
        model.warnings.append(api.Advice("No item makes another more or less likely."))
    if rules and not is_clear.any():
        model.warnings.append(api.Advice(chance.ALL_COULD_BE_CHANCE))
    return model


def _evidence(listed: api.AssociationRules, rules: list[Rule], covers: Covers) -> api.Floats:
    """By how many standard deviations each rule's hits exceed what chance would give."""
    total, share = float(listed.n_baskets), chance.effective_share(covers.baskets)
    sides, evidence = listed.sides.counts, []
    counts = np.column_stack([listed.counts, sides[listed.left], sides[listed.right]]).astype(float)
    for rule, (hits, covered, usual) in zip(rules, counts.tolist(), strict=True):
        if not rule.rises:
            hits, usual = covered - hits, total - usual
        sets = [rule.conditions, (rule.item,), (*rule.conditions, rule.item)]
        least = min(share, chance.least_effective_share(covers, sets))
        evidence.append(chance.excess(hits, covered, usual, total, least))
    return np.array(evidence)


def _wanted(baskets: api.Baskets, name: str) -> api.Bools:
    if not name:
        return np.ones(len(baskets.items), bool)
    for names in (baskets.attributes, baskets.items):
        if name in names:
            return np.array([own == name for own in names])
    example = (baskets.attributes or baskets.items)[0]
    raise api.WorkbenchError(
        f"No rule can conclude “{name}”: no attribute or item of that name occurs. "
        f"Give one as it is spelt in the data, such as “{example}”."
    )


def _distinct(
    rules: list[Rule], attributes: api.Ints, covers: Covers, params: ItruleParams
) -> tuple[list[Rule], int]:
    """The first rules that repeat no better one, and how many were passed over."""
    kept, better = list[Rule](), set[tuple[tuple[int, ...], int, bool]]()
    rivals: dict[int, list[tuple[api.Array, float]]] = defaultdict(list)
    for rule in rules:
        if len(kept) == params.k:
            break
        better.add((rule.conditions, rule.item, rule.rises))
        sizes = range(1, len(rule.conditions))
        parts = (part for size in sizes for part in combinations(rule.conditions, size))
        if any((part, rule.item, rule.rises) in better for part in parts):
            continue
        cover, others = covers.of(rule.conditions), rivals[attributes[rule.item]]
        size = covers.weight(cover)
        shared = ((covers.weight(cover, other), other_size) for other, other_size in others)
        if all(both / (size + own - both) <= params.max_overlap for both, own in shared):
            kept.append(rule)
            others.append((cover, size))
    return kept, len(better) - len(kept)


def _measured(
    baskets: api.Baskets, rules: list[Rule], covers: Covers
) -> tuple[api.AssociationRules, api.Floats]:
    """The rules with their counts, and the bound on each one's extensions in either direction."""

    def counts(sets: list[tuple[int, ...]]) -> api.Array:
        return np.array([covers.weight(covers.of(items)) for items in sets])

    sides = [side for rule in rules for side in (rule.conditions, (rule.item,))]
    starts = starts_of(np.array([*map(len, sides)], np.int64))
    members = np.array([item for side in sides for item in side], np.int32)
    sets = api.ItemSets(baskets.items, starts, members, counts(sides))
    both, left = counts([(*r.conditions, r.item) for r in rules]), np.arange(0, len(sides), 2)
    directions = ["More likely" if rule.rises else "Less likely" for rule in rules]
    extra = [
        api.TableColumn("Direction", directions, help=_DIRECTION),
        api.TableColumn("J", np.array([rule.j for rule in rules]), help=_J),
    ]
    covered, usual = sets.counts[left], sets.counts[left + 1] / baskets.total
    bounds = np.maximum(-both * np.log2(usual), (both - covered) * np.log2(1 - usual))
    listed = api.AssociationRules(sets, left, left + 1, both, baskets.total, extra=extra)
    return listed, bounds / baskets.total


def _stopped(ranking: Ranking, params: ItruleParams) -> api.Advice:
    length = len(ranking.floors)
    text = (
        f"The work limit was reached among rules of {api.counted(length, 'condition')}, so better "
        "ones may exist."
    )
    if length == 1:
        return api.Advice(text, "Search four times as long", {"effort": 4 * params.effort})
    action = f"Limit to {api.counted(length - 1, 'condition')}"
    return api.Advice(
        f"{text} All shorter rules were searched.", action, {"max_conditions": length - 1}
    )
