"""Choosing, from a tree's simplified rules, the set that describes the rows most briefly."""

from typing import NamedTuple

import numpy as np

from workbench import api
from workbench.api import cases, rules
from workbench.api.kernels import inline_kernel, lean_kernel, starts_of
from workbench_plugins.trees.c50.model import RulesMember
from workbench_plugins.trees.c50.simplifying import Rule, listed_children, simplified_rules

_RULE_BITS_WEIGHT = 0.23  # many wordings give the same rule, so its plain length overstates it
_VOTE_UNIT = 1_000_000  # whole votes add and subtract without rounding
_MOST_SWEEPS = 30


def value_counts(data: api.Examples) -> api.Ints:
    return np.array([len(np.unique(cells[~np.isnan(cells)])) for cells in data.by_column])


def rule_set(
    tree: api.Tree, data: api.Examples, n_values: api.Ints, context: api.Context
) -> RulesMember:
    """``n_values`` are the ``value_counts`` of the training rows."""
    bits = _RULE_BITS_WEIGHT * _condition_bits(tree, n_values)
    found, data = simplified_rules(tree, data, bits, context.part(0, 0.8))
    chosen = _chosen(found, tree, data, context.part(0.8, 1))
    counts = cases.case_counts(data)
    chosen.sort(key=lambda rule: (rule.outcome, -rule.confidence, -counts[rule.rows].sum()))
    totals, is_left = np.zeros((len(chosen), data.n_classes)), np.ones(len(data), bool)
    for position, rule in enumerate(chosen):
        totals[position] = rules.totals_of(data.y[rule.rows], data.weights[rule.rows], tree.target)
        is_left[rule.rows] = False
    premises = [rules.merged(map(tree.condition, rule.nodes)) for rule in chosen]
    outcomes = np.array([rule.outcome for rule in chosen], np.int64)
    uncovered = rules.totals_of(data.y[is_left], data.weights[is_left], tree.target)
    found_set = rules.RuleSet.of(data, premises, outcomes, totals, "voting")
    return RulesMember(found_set, uncovered, tree.estimates[0].copy())


def _condition_bits(tree: api.Tree, n_values: api.Ints) -> api.Floats:
    """The bits that state the condition into each node: its column, then a side and a threshold
    to the precision that the rows warrant, or some values."""
    tests, bits = tree.tests, np.zeros(len(tree))
    n_listed = np.bincount(listed_children(tree), minlength=len(tree))[1:]
    test = tree.test_starts[tree.parent[1:]]
    choices = np.maximum(n_values[tests.column[test]], 2)
    values = np.minimum(np.maximum(n_listed, 1) * np.log2(choices), choices)
    bits[1:] = np.where(np.isnan(tests.threshold[test]), values, 1 + np.log2(choices - 1) / 2)
    return np.asarray(bits + np.log2(len(n_values)))


class _Search(NamedTuple):
    """Rule ``r`` covers ``rows[starts[r]:starts[r + 1]]``. Its ``cost`` is in errors.

    ``votes[class, row]`` are those against a row, and ``rival`` is the most of them. A row is right
    if its ``own`` class has more than that.
    """

    starts: api.Ints
    rows: api.Array
    outcome: api.Ints
    vote: api.Ints
    cost: api.Floats
    is_in: api.Bools
    y: api.Ints
    weights: api.Floats
    votes: api.Ints
    own: api.Ints
    rival: api.Ints


def _chosen(
    found: list[Rule], tree: api.Tree, data: api.Examples, context: api.Context
) -> list[Rule]:
    """Climb towards the shortest description: the rules' bits, and those of their exceptions.

    A row that no rule covers is an exception too, so each class gets rules of its own.
    """
    if not found:
        return []
    found = sorted(found, key=lambda rule: -rule.confidence)
    rate = min((tree.error[tree.is_leaf].sum() + 1) / (tree.weight[0] + 2), 0.4)
    # The order of the rules need not be stated.
    bits = np.array([rule.bits for rule in found]) - _RULE_BITS_WEIGHT * np.log2(len(found))
    search = _Search(
        starts_of(np.array([len(rule.rows) for rule in found])),
        np.concatenate([rule.rows for rule in found]),
        np.array([rule.outcome for rule in found]),
        np.array([round(rule.confidence * _VOTE_UNIT) for rule in found]),
        np.maximum(bits, _RULE_BITS_WEIGHT) / np.log2((1 - rate) / rate),
        np.zeros(len(found), bool),
        data.y,
        data.weights,
        np.zeros((data.n_classes, len(data)), np.int64),
        *np.zeros((2, len(data)), np.int64),
    )
    for sweep in range(_MOST_SWEEPS):
        context.progress(sweep / (sweep + 3), "Choosing rules")
        if not _sweep(search):
            break
    return [rule for rule, is_in in zip(found, search.is_in, strict=True) if is_in]


@lean_kernel
def _sweep(search: _Search) -> bool:
    """Add each rule that shortens the description, surest first; then remove each that lengthens
    it, least sure first. False if nothing changed."""
    changed, count = False, len(search.is_in)
    for step in range(2 * count):
        adding = step < count
        rule = step if adding else 2 * count - 1 - step
        if search.is_in[rule] == adding:
            continue
        sign, outcome = (1 if adding else -1), search.outcome[rule]
        vote, saving = sign * search.vote[rule], -sign * search.cost[rule]
        rows = search.rows[search.starts[rule] : search.starts[rule + 1]]
        for row in rows:
            own, rival = _after(search, row, outcome, vote)
            was_right = search.own[row] > search.rival[row]
            saving += search.weights[row] * (int(own > rival) - int(was_right))
        if saving > 1e-9:
            changed, search.is_in[rule] = True, adding
            for row in rows:
                search.own[row], search.rival[row] = _after(search, row, outcome, vote)
                search.votes[outcome, row] += vote * (search.y[row] != outcome)
    return changed


@inline_kernel
def _after(search: _Search, row: int, outcome: int, vote: int) -> tuple[int, int]:
    """A row's ``own`` and ``rival``, were ``outcome`` to gain or lose a vote."""
    is_own, rival = search.y[row] == outcome, search.rival[row]
    if vote < 0 and search.votes[outcome, row] == rival and not is_own:
        rival = 0
        for slot in range(len(search.votes)):
            rival = max(rival, search.votes[slot, row] + vote * (slot == outcome))
    against = (search.votes[outcome, row] + vote) * (not is_own)
    return search.own[row] + vote * is_own, max(rival, against)
