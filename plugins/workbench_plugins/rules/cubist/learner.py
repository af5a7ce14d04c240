"""Learning each member of the committee."""

from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api import cases, rules
from workbench_plugins.neighbours.space import Space
from workbench_plugins.rules.cubist import CubistParams
from workbench_plugins.rules.cubist.model import Correction, CubistModel, Member
from workbench_plugins.rules.cubist.simplifying import Simplifier
from workbench_plugins.rules.cubist.sources import source_tree
from workbench_plugins.trees.m5.coding import Coding
from workbench_plugins.trees.m5.equations import Equations, widened


def fit(data: api.Examples, params: CubistParams, context: api.Context) -> CubistModel:
    coding = Coding.fit(data)
    filled, coded = coding.filled(data), coding.coded(data)
    members, target = [], data.y
    for number in range(params.committees):
        part = context.part(number / params.committees, (number + 1) / params.committees)
        members.append(_member(data, replace(coded, y=target), coding, params, part))
        if len(members) < params.committees:
            target = 2 * data.y - members[-1].predict(filled, coded)
    model = CubistModel(coding, members, widened(data.y, params.extrapolation))
    if params.neighbours:
        space = Space.fit(data, "standard", context.threads)
        model.correction = Correction(
            k=params.neighbours,
            by_distance=False,
            space=space,
            points=space.points(data.by_column),
            y=data.y - model.predict(data),
            weights=data.weights,
            n_classes=0,
            threads=context.threads,
            counts=data.counts,
        )
    return model


def _member(
    data: api.Examples,
    coded: api.Examples,
    coding: Coding,
    params: CubistParams,
    context: api.Context,
) -> Member:
    min_rows = params.min_rows or min(max(data.n_cases // 100, 3), 20)
    grown = source_tree(coded, coding, min_rows, params.max_rules, context.part(0, 0.6))
    found = Simplifier(grown, coded, params.extrapolation).simplified(context.part(0.6, 1))
    counts = cases.case_counts(data)
    found.sort(key=lambda rule: -counts[rule.rows].sum())
    assert data.target is not None
    totals = np.array(
        [rules.totals_of(data.y[rule.rows], data.weights[rule.rows], data.target) for rule in found]
    )
    premises = [[*map(coding.condition, rules.merged(rule.bounds))] for rule in found]
    coefficients = np.concatenate([rule.equation.coefficients for rule in found])
    terms = grown.equations.terms
    settled = np.full((len(found), len(terms)), np.nan)
    for own, rule in zip(settled, found, strict=True):
        for bound in rule.bounds:
            np.fmax(own, terms.settled_by(bound), out=own)
    equations = Equations(terms, coefficients).given(settled)
    errors = [
        np.average(np.abs(rule.values - coded.y[rule.rows]), weights=coded.weights[rule.rows])
        for rule in found
    ]
    return Member(
        rules.RuleSet.of(data, premises, totals[:, rules.MEAN].copy(), totals, "voting"),
        equations.rounded(coded, grown.typical_errors(totals)),
        np.array([rule.limits for rule in found]),
        np.array(errors),
        float(np.average(coded.y, weights=coded.weights)),
    )
