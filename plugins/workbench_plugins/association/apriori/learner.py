"""Running Apriori, and advising on its limits."""

import math

from workbench import api
from workbench_plugins.association.apriori.mining import Miner
from workbench_plugins.association.apriori.model import AprioriModel
from workbench_plugins.association.apriori.params import USUAL_CONFIDENCE, AprioriParams
from workbench_plugins.association.apriori.rules import RuleMaker, exact
from workbench_plugins.association.apriori.searches import (
    best_rules,
    competing_rules,
    workable_limits,
)
from workbench_plugins.association.apriori.sets import SetTree
from workbench_plugins.association.chance import ALL_COULD_BE_CHANCE

_BEST_INSTEAD = {"min_support": None, "min_confidence": None}


def fit(baskets: api.Baskets, params: AprioriParams, context: api.Context) -> AprioriModel:
    memory = params.memory_mb * 2**20 / 2  # half for the item sets, half for the rules
    if params.min_support is None:
        model = _best(baskets, params, memory, context)
    else:
        model = _all(baskets, params, params.min_support, memory, context)
    if not params.rules:
        model.rules = None
    else:
        model.competing = competing_rules(baskets, context)
    if model.complete and not (model.rules if params.rules else model.itemsets):
        model.warnings.append(_nothing_found(baskets, model, params, memory, context))
    return model


def _best(
    baskets: api.Baskets, params: AprioriParams, memory: float, context: api.Context
) -> AprioriModel:
    confidence = params.min_confidence or 0.0
    lengths = params.max_length, params.max_consequent
    best = best_rules(baskets, params.best, confidence, *lengths, memory, context)
    rules = best.maker.finish(best.rules, best.margins)
    model = AprioriModel(best.maker.sets, not best.ran_out, rules, None, confidence, best.n_clear)
    if best.ran_out:
        model.warnings = _out_of_memory(model.itemsets, 1, params)
    elif params.rules and rules and not best.n_clear:
        model.warnings.append(api.Advice(ALL_COULD_BE_CHANCE))
    return model


def _all(
    baskets: api.Baskets, params: AprioriParams, support: float, memory: float, context: api.Context
) -> AprioriModel:
    count = support if isinstance(support, int) else exact(support) * baskets.total
    least = float(count) if baskets.is_sampled else max(math.ceil(count), 1)
    miner = Miner(baskets, least, memory, context)
    model = AprioriModel(miner.mine(params.max_length), True)
    whole_up_to = model.itemsets.longest if miner.ran_out else None
    del miner  # its bitsets
    if params.rules:
        given = params.min_confidence
        model.min_confidence = USUAL_CONFIDENCE if given is None else given
        maker = RuleMaker(model.itemsets)
        rules = maker.divide(model.min_confidence, params.max_consequent, memory, context)
        context.progress(None, "Ordering the rules")
        model.rules = maker.finish(rules[maker.by_leverage(rules)])
        whole_up_to = maker.stopped_at - 1 if maker.stopped_at else whole_up_to
    if whole_up_to is not None:
        model.complete = False
        model.warnings = _out_of_memory(model.itemsets, whole_up_to, params)
    return model


def _out_of_memory(sets: SetTree, whole_up_to: int, params: AprioriParams) -> list[api.Advice]:
    """Either limit leaves only what is known to fit."""
    stopped = (
        f"The result is incomplete: the memory budget of {params.memory_mb:,} MB ran out at sets "
        f"of {whole_up_to + 1} items."
    )
    level = sets.nodes_of_size(min(whole_up_to + 1, sets.longest))
    support = int(sets.count[level.start : level.stop].max()) + 1
    higher = api.Advice(
        f"A support of {api.counted(support, 'basket')} would fit.",
        f"Use support {support:,}",
        {"min_support": support},
    )
    if whole_up_to < 2:
        if params.min_support is None:
            return [api.Advice(stopped, "Double the budget", {"memory_mb": 2 * params.memory_mb})]
        return [api.Advice(stopped, "Find the best rules only", _BEST_INSTEAD)]
    shorter = api.Advice(
        f"{stopped} Everything shorter was found.",
        f"Limit to {whole_up_to} items",
        {"max_length": whole_up_to},
    )
    return [shorter, higher] if support <= sets.n_baskets else [shorter]


def _nothing_found(
    baskets: api.Baskets,
    model: AprioriModel,
    params: AprioriParams,
    memory: float,
    context: api.Context,
) -> api.Advice:
    limits = workable_limits(baskets, model.itemsets, model.min_confidence, memory, context)
    if not params.rules:
        support = limits.get("min_support", int(baskets.item_totals.max()))
        text = f"No item is in {model.support_text}. A support of {support:,} finds some."
        return api.Advice(text, "Use this support", {"min_support": support})
    if not limits:
        return api.Advice("No basket holds two items, so there are no rules. Is the layout right?")
    if params.max_length == 1:
        text = "A rule needs two items, but item sets are limited to one."
        return api.Advice(text, "Allow two", limits | {"max_length": 2})
    reason = "No rule reaches these limits."
    if params.min_support is None and not params.min_confidence:
        reason = "No items meet repeatedly and more often than chance would have it."
    support = api.counted(limits["min_support"], "basket")
    confidence = api.format_share(limits["min_confidence"])
    text = f"{reason} A support of {support} and a confidence of {confidence} find some."
    return api.Advice(text, "Use these limits", limits)
