"""Apriori's tables: the rules, the item sets and the working."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, groupby, islice

import numpy as np

from workbench import api
from workbench_plugins.association.apriori.model import AprioriModel
from workbench_plugins.association.apriori.sets import SetTree

_MOST_SETS = 20_000
_MOST_CANDIDATES = 300
_KINDS = ["All", "Closed", "Maximal"]
_KIND_MEANINGS = [
    "",
    "A closed set loses baskets with any further item.",
    "A maximal set is part of no larger set that was found.",
]


def rules(model: AprioriModel, data: api.Baskets, request: api.Request) -> api.View:
    assert model.rules is not None
    if not model.rules:
        return api.TextView("There are no rules to list.")
    limits = model.support_text
    if model.min_confidence:
        limits += f", with a confidence of {api.format_share(model.min_confidence)} or more"
    if model.n_clear is None:
        return api.AssociationView(model.rules, caption=f"Rules in {limits}, by leverage.")
    caption = (
        f"The best by leverage, from sets of up to {model.itemsets.longest} items in {limits}."
    )
    if 0 < model.n_clear < len(model.rules):
        caption += f" Those after number {model.n_clear:,} could be chance."
    return api.AssociationView(model.rules, caption=caption)


def competing(model: AprioriModel, data: api.Baskets, request: api.Request) -> api.View:
    if not model.competing:
        return api.TextView("No two items meet less often than chance can explain.")
    caption = "Items that meet less often than chance explains, whatever their support."
    return api.AssociationView(model.competing, caption=caption)


def item_sets(model: AprioriModel, data: api.Baskets, request: api.Request) -> api.View:
    sets, items = model.itemsets, np.sort(model.itemsets.ranking)
    size, item, kind = (request.option(name, 0) for name in ("size", "item", "kind"))
    shown = sets.sizes == size if size else sets.sizes > 0
    if item:
        shown &= sets.holding(items[item - 1])
    if kind:
        shown &= ~_has_superset(sets, equally_common=_KINDS[kind] == "Closed")
    nodes = np.flatnonzero(shown)
    listed = sets.flat(top := nodes[np.argsort(-sets.count[nodes], kind="stable")[:_MOST_SETS]])
    caption = f"{api.counted(len(nodes), 'item set')} in {model.support_text}."
    caption += f" The {_MOST_SETS:,} commonest are listed." * (len(nodes) > _MOST_SETS)
    return api.TableView(
        [
            api.TableColumn("Size", listed.sizes, "count"),
            api.TableColumn("Count", listed.counts, "count"),
            api.TableColumn("Support", listed.counts / sets.n_baskets, "percent"),
            api.TableColumn("Items", [listed.text(index) for index in range(len(listed))]),
        ],
        items=top,
        caption=f"{caption} {_KIND_MEANINGS[kind]}".strip(),
        controls=[
            api.Pick("size", "Size", ["Any", *map(str, range(1, sets.longest + 1))], size),
            api.Pick("item", "With", ["Any item", *(sets.items[own] for own in items)], item),
            api.Pick("kind", "Sets", _KINDS, kind),
        ],
    )


def _has_superset(sets: SetTree, equally_common: bool) -> api.Bools:
    from workbench_plugins.association.apriori.rules import RuleMaker

    subsets = RuleMaker(sets).links
    if equally_common:
        subsets = subsets[sets.count[subsets] == np.repeat(sets.count, sets.sizes)]
    marks = np.zeros(len(sets) + 1, bool)
    marks[subsets] = True
    return marks


def select_set(model: AprioriModel, data: api.Baskets, node: int) -> api.Selection:
    chosen = model.itemsets.flat(np.array([node]))
    return api.Selection(data.holding(chosen.members_of(0)), chosen.text(0))


def working(model: AprioriModel, data: api.Baskets, request: api.Request) -> api.View:
    levels = model.itemsets.levels
    size = request.option("level", 0) + 1
    joined, counted, kept = np.array([[own.joined, own.counted, own.kept] for own in levels]).T
    totals = api.TableView(
        [
            api.TableColumn("Size", np.arange(1, len(levels) + 1), "count"),
            api.TableColumn("Joined", joined, "count", "Made from two sets of the level before."),
            api.TableColumn("Pruned", joined - counted, "count", "A subset is not frequent."),
            api.TableColumn("Counted", counted, "count", "Looked up in the baskets."),
            api.TableColumn("Kept", kept, "count", "Frequent."),
        ],
        highlight=size - 1,
    )
    lines = [*islice(_candidates(model.itemsets, data, size), _MOST_CANDIDATES)]
    names, counts, outcomes = ([line[k] for line in lines] for k in range(3))
    first = f"The first {len(lines)} of the" if len(lines) < joined[size - 1] else "The"
    candidates = api.TableView(
        [
            api.TableColumn("Candidate", list(map(str, names))),
            api.TableColumn("Count", np.array(counts, float), "count"),
            api.TableColumn("Outcome", list(map(str, outcomes))),
        ],
        caption=f"{first} candidates of size {size}:",
    )
    labels = [f"Sets of {api.counted(k + 1, 'item')}" for k in range(len(levels))]
    return api.StackView(
        [totals, candidates],
        caption=(
            "Sets that differ only in their commonest item are joined. A candidate with a subset "
            f"that is not frequent is pruned; the rest are kept if in {model.support_text}."
        ),
        controls=[api.Pick("level", "Level", labels, size - 1)],
    )


def _candidates(sets: SetTree, data: api.Baskets, size: int) -> Iterator[tuple[str, float, str]]:
    """Each candidate of a level, with its count and what became of it."""

    def text(items: tuple[int, ...]) -> str:
        return ", ".join(data.items[item] for item in sorted(items))

    def counted(items: tuple[int, ...], count: float) -> tuple[str, float, str]:
        return text(items), count, "Kept" if count >= sets.min_count else "Too rare"

    @cache
    def bits(item: int) -> api.Array:
        return np.packbits(np.bincount(data.holding([item]), minlength=len(data)))

    def count(items: tuple[int, ...]) -> float:
        holds = np.unpackbits(np.bitwise_and.reduce([*map(bits, items)]))
        return data.weight_of(np.flatnonzero(holds))

    if size == 1:
        commonest = np.argsort(-data.item_totals, kind="stable")
        yield from (counted((item,), data.item_totals[item]) for item in commonest)
        return
    for parent, siblings in groupby(sets.nodes_of_size(size - 1), sets.parent.__getitem__):
        shared = sets.flat(np.array([parent])).members_of(0) if parent else []
        for pair in combinations(sets.ranking[sets.item[list(siblings)]].tolist(), 2):
            items = (*shared, *pair)
            subsets = combinations(items, size - 1)
            if rare := next((own for own in subsets if count(own) < sets.min_count), None):
                yield text(items), np.nan, f"Pruned: {{{text(rare)}}} is too rare"
            else:
                yield counted(items, count(items))
