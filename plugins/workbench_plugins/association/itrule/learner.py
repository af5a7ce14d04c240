"""Running ITRULE: what to conclude, and which of the best rules to list."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from itertools import combinations
from operator import and_

import numpy as np

from workbench import api
from workbench.api.kernels import starts_of
from workbench_plugins.association.itrule.mining import Miner, Ranking, Rule
from workbench_plugins.association.itrule.model import ItruleModel
from workbench_plugins.association.itrule.params import ItruleParams

# Near-duplicates are dropped from a longer list, which grows until enough rules are left.
_FIRST_SURPLUS, _GROWTH, _LONGEST_LIST = 10, 8, 100_000
_J = "The information, in bits per row, that the IF side gives about the THEN side."
_DIRECTION = "Whether the IF side makes the THEN side more likely than usual, or less."


class Covers:
    """The baskets that hold some items, as the bits of a whole number."""

    def __init__(self, miner: Miner) -> None:
        self._miner, self._of_item = miner, dict[int, int]()

    def of(self, items: Iterable[int]) -> int:
        return reduce(and_, map(self._of, items))

    def _of(self, item: int) -> int:
        if item not in self._of_item:
            holds = np.zeros(self._miner.n_baskets, bool)
            holds[self._miner.holders(item)] = True
            self._of_item[item] = int.from_bytes(np.packbits(holds).tobytes())
        return self._of_item[item]


def fit(baskets: api.Baskets, params: ItruleParams, context: api.Context) -> ItruleModel:
    concluded = params.conclusion or (baskets.target if params.use_target else None) or ""
    miner = Miner(baskets, _wanted(baskets, concluded), params.distinct)
    covers, count = Covers(miner), params.k * (_FIRST_SURPLUS if params.distinct else 1)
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
    return model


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
    rivals: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for rule in rules:
        if len(kept) == params.k:
            break
        better.add((rule.conditions, rule.item, rule.rises))
        sizes = range(1, len(rule.conditions))
        parts = (part for size in sizes for part in combinations(rule.conditions, size))
        if any((part, rule.item, rule.rises) in better for part in parts):
            continue
        cover, others = covers.of(rule.conditions), rivals[attributes[rule.item]]
        size = cover.bit_count()
        shared = (((cover & other).bit_count(), other_size) for other, other_size in others)
        if all(both / (size + own - both) <= params.max_overlap for both, own in shared):
            kept.append(rule)
            others.append((cover, size))
    return kept, len(better) - len(kept)


def _measured(
    baskets: api.Baskets, rules: list[Rule], covers: Covers
) -> tuple[api.AssociationRules, api.Floats]:
    """The rules with their counts, and the bound on each one's extensions in either direction."""

    def counts(sets: list[tuple[int, ...]]) -> api.Ints:
        return np.array([covers.of(items).bit_count() for items in sets], np.int64)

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
    covered, usual = sets.counts[left], sets.counts[left + 1] / len(baskets)
    bounds = np.maximum(-both * np.log2(usual), (both - covered) * np.log2(1 - usual))
    listed = api.AssociationRules(sets, left, left + 1, both, len(baskets), extra=extra)
    return listed, bounds / len(baskets)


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
