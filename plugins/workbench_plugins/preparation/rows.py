"""Sampling, removing duplicates and balancing classes."""

from dataclasses import replace
from typing import Literal

import numpy as np

from workbench import api
from workbench.api import cases


class SampleSettings(api.Params):
    size: int | float = api.param(
        0.5, "A share such as 10%, or a number of rows such as 5000.", above=0
    )
    stratified: bool = api.param(True, "Keep the target's distribution.")
    seed: int = api.param(0, "The same seed gives the same rows.", low=0)


def sample(data: api.Examples, params: SampleSettings, context: api.Context) -> api.Rows:
    is_share = isinstance(params.size, float) and params.size <= 1
    share = params.size if is_share else params.size / max(data.n_cases, 1)
    if share >= 1:
        return api.Rows(np.arange(len(data)), f"Kept all {len(data):,} rows.")
    strata = data.y if params.stratified else np.zeros(len(data))
    rng = np.random.default_rng(params.seed)
    if data.counts is not None:
        rows = replace(data, y=strata, rows=np.arange(len(data)))
        rows = rows.take(np.flatnonzero(data.counts))
        few = cases.sample_cases(rows, max(round(share * data.n_cases), 1), rng)
        text = f"Drew {few.n_cases:,} of {api.counted(data.n_cases, 'case')} at random."
        return api.Rows(few.rows, text, few.counts)
    drawn = np.flatnonzero(api.stratified_share(strata, share, rng))
    return api.Rows(drawn, f"Drew {len(drawn):,} of {api.counted(len(data), 'row')} at random.")


def drop_duplicates(data: api.Examples, params: api.Params, context: api.Context) -> api.Rows:
    rows = data.frame.set_axis(range(len(data.inputs)), axis=1).assign(y=data.y)
    first = np.flatnonzero(~rows.assign(is_there=data.weights > 0).duplicated())
    count = api.counted(len(data) - len(first), "row")
    if data.counts is None:
        return api.Rows(first, f"Left out {count} that repeated an earlier one.")
    first = first[data.counts[first] > 0]
    return api.Rows(first, "Kept one case of each different row.", np.ones(len(first)))


class BalanceSettings(api.Params):
    method: Literal["weights", "undersample", "oversample"] = api.param(
        "weights",
        "Weights lose no row and need no chance.",
        labels={
            "weights": "Weight the classes",
            "undersample": "Drop common rows",
            "oversample": "Repeat rare rows",
        },
    )


def balance(data: api.Examples, params: BalanceSettings, context: api.Context) -> api.Rows:
    if not data.n_classes:
        raise api.WorkbenchError("The target is numeric, so it has no classes to balance.")
    if params.method == "weights":
        positions, text = (
            np.arange(len(data)),
            "Weighted the training rows so that classes are equal",
        )
    elif data.counts is not None:
        return _balance_counts(data, params.method == "undersample", context.rng)
    else:
        members = [np.flatnonzero(data.y == k) for k in np.unique(data.y)]
        size = (min if params.method == "undersample" else max)(map(len, members))
        drawn = [np.resize(context.rng.permutation(own), size) for own in members]
        positions = np.sort(np.concatenate(drawn))
        text = f"Drew {api.counted(size, 'training row')} of each class"
    y, weights = data.y[positions], data.weights[positions]
    totals = np.bincount(y, weights)
    weights = weights * (totals.sum() / np.count_nonzero(totals) / totals[y])
    return api.Rows(positions, f"{text}; test rows stay as they are.", weights)


def _balance_counts(data: api.Examples, drops: bool, rng: np.random.Generator) -> api.Rows:
    """Cases are dropped or repeated by changing their rows' counts."""
    counts, drawn = cases.case_counts(data), np.zeros(len(data))
    members = [rng.permutation(np.flatnonzero(data.y == k)) for k in np.unique(data.y)]
    size = round((min if drops else max)(counts[rows].sum() for rows in members))
    for rows in members:
        drawn[rows] = cases.systematic_draws(data.weights[rows], size, rng)
    text = f"Drew {api.counted(size, 'training case')} of each class; test rows stay as they are."
    return api.Rows(np.flatnonzero(drawn), text, drawn[drawn > 0])


STEPS = [
    api.Preparation(
        "sample",
        "Sample rows",
        sample,
        summary="Work on a random part of the table.",
        help="Rows are drawn without replacement. The others are neither learnt from nor tested.",
        params=SampleSettings,
        effect="rows",
        reads=lambda params: [],
        learns=lambda params: False,
    ),
    api.Preparation(
        "duplicates",
        "Remove duplicate rows",
        drop_duplicates,
        summary="Keep the first of rows that are equal in every input and the target.",
        help="A model takes copies of a row for separate evidence. "
        "Where rows recur by nature, as in a survey with few questions, keep them.",
        effect="rows",
        learns=lambda params: False,
    ),
    api.Preparation(
        "balance",
        "Balance classes",
        balance,
        summary="Make rare classes count as much as common ones in training.",
        help="The model then finds more of a rare class, with more false alarms. Its "
        "probabilities are corrected to the real shares, and it is tested on the rows as they are.",
        params=BalanceSettings,
        effect="training rows",
        reads=lambda params: [],
        needs_target=lambda params: True,
    ),
]
