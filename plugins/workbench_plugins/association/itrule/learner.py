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
from workbench_plugins.association.known import Judged, KnownRows

# Near-duplicates are dropped from a longer list, which grows until enough rules are left.
_FIRST_SURPLUS, _GROWTH, _LONGEST_LIST = 10, 8, 100_000
_FALLEN, _LEAST_J = 0.9, 1e-12
_J = "The information, in bits per row, that the IF side gives about the THEN side."
_DIRECTION = "Whether the IF side makes the THEN side more likely than usual, or less."
_EVIDENCE = "Whether the link passes a test at 5%, allowing for all the rules that were possible."


def fit(baskets: api.Baskets, params: ItruleParams, context: api.Context) -> ItruleModel:
    concluded = params.conclusion or (baskets.target if params.use_target else None) or ""
    covers = Covers(baskets)
    known = KnownRows.of(covers)
    miner = Miner(covers, _wanted(baskets, concluded), params.distinct, known)
    count = params.k * (_FIRST_SURPLUS if params.distinct or known else 1)
    while True:
        ranking = miner.best(count, params.max_conditions, int(params.effort * 1e9), context)
        rules, n_dropped = _rescored(ranking.rules, known) if known else ranking.rules, 0
        if params.distinct:
            context.progress(None, "Dropping near-duplicates")
            rules, n_dropped = _distinct(rules, miner.attributes, covers, params)
        rules, is_full = rules[: params.k], len(ranking.rules) == count
        is_crowded = len(rules) < params.k and is_full
        # Rules that fell below the shortlist when rescored may have kept better ones off it.
        has_fallen = is_full and bool(rules) and rules[-1].j < _FALLEN * ranking.rules[-1].j
        if not ((is_crowded or has_fallen) and ranking.complete and count < _LONGEST_LIST):
            break
        count = min(count * _GROWTH, _LONGEST_LIST)
    listed, bounds = _measured(baskets, rules, covers, known)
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


def _sides(rules: list[Rule]) -> tuple[api.Ints, api.Ints]:
    """The starts and members of each rule's IF side and THEN side in turn."""
    sides = [side for rule in rules for side in (rule.conditions, (rule.item,))]
    members = np.array([item for side in sides for item in side], np.int32)
    return starts_of(np.array([*map(len, sides)], np.int64)), members


def _judged(rules: list[Rule], known: KnownRows) -> Judged:
    return known.judge(*_sides(rules), np.ones(len(rules)))


def _rescored(rules: list[Rule], known: KnownRows) -> list[Rule]:
    """The rules that still hold in the rows where their conditions are known too, by J there."""
    judged = _judged(rules, known)
    total, covered, usual = judged.margins.T
    bits = np.zeros(len(rules))
    for seen, whole in ((judged.both, usual), (covered - judged.both, total - usual)):
        some = seen > 0
        bits[some] += seen[some] * np.log2((seen * total)[some] / (covered * whole)[some])
    scores = (bits / known.covers.baskets.total).tolist()
    rescored = [
        rule._replace(j=j)
        for rule, j, rises in zip(rules, scores, judged.surplus > 0, strict=True)
        if j > _LEAST_J and rises == rule.rises
    ]
    return sorted(rescored, key=Rule.rank)


def _evidence(listed: api.AssociationRules, rules: list[Rule], covers: Covers) -> api.Floats:
    """By how many standard deviations each rule's hits exceed what chance would give."""
    share, evidence = chance.effective_share(covers.baskets), []
    counts = np.column_stack([listed.counts, *listed.margins])
    for rule, (hits, total, covered, usual) in zip(rules, counts.tolist(), strict=True):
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
    baskets: api.Baskets, rules: list[Rule], covers: Covers, known: KnownRows | None
) -> tuple[api.AssociationRules, api.Floats]:
    """The rules with their counts, and the bound on each one's extensions in either direction."""

    def counts(sets: list[tuple[int, ...]]) -> api.Array:
        return np.array([covers.weight(covers.of(items)) for items in sets])

    sides = [side for rule in rules for side in (rule.conditions, (rule.item,))]
    sets = api.ItemSets(baskets.items, *_sides(rules), counts(sides))
    both, left = counts([(*r.conditions, r.item) for r in rules]), np.arange(0, len(sides), 2)
    directions = ["More likely" if rule.rises else "Less likely" for rule in rules]
    extra = [
        api.TableColumn("Direction", directions, help=_DIRECTION),
        api.TableColumn("J", np.array([rule.j for rule in rules]), help=_J),
    ]
    margins = _judged(rules, known).margins.copy() if known else None
    listed = api.AssociationRules(sets, left, left + 1, both, baskets.total, None, extra, margins)
    covered, usual = listed.margins[1], listed.margins[2] / listed.margins[0]
    bounds = np.maximum(-both * np.log2(usual), (both - covered) * np.log2(1 - usual))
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
