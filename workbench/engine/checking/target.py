"""Checks that concern the target."""

from collections.abc import Iterator

import numpy as np

from workbench.data.columns import counted, format_share
from workbench.data.dataset import Dataset
from workbench.data.examples import Examples, encode
from workbench.data.weighted import weights_at
from workbench.engine.checking.findings import MOST_APART, Finding, Fix, quoted, set_aside
from workbench.evaluation.leakage import copies_of_target, near_copies_of_target
from workbench.learning.formulas.tokens import spell_name, spell_text

_FEW_ROWS = 10
_OUTNUMBERED = 10
_AFTERWARDS = (
    "If that is known only after “{}” is, a model will score well here and fail on new rows."
)


def giveaways(data: Examples) -> Iterator[Finding]:
    if data.target is None:
        return
    found, why = copies_of_target(data), _AFTERWARDS.format(data.target.name)
    if len(names := list(found)) > MOST_APART:
        title = f"{len(names):,} columns give the target away: {quoted(names)}"
        yield Finding("giveaway", "serious", title, why, names, [set_aside(names)])
        return
    for name, how in found.items():
        title = f"{quoted([name])} {how}"
        yield Finding("giveaway", "serious", title, why, [name], [set_aside([name])])


def decisive_inputs(data: Examples) -> Iterator[Finding]:
    if data.target is None or not (names := near_copies_of_target(data)):
        return
    verb = "alone nearly decides" if len(names) == 1 else "each nearly decide"
    title = f"{quoted(names)} {verb} {quoted([data.target.name])}"
    why = f"It may simply be a good predictor. {_AFTERWARDS.format(data.target.name)}"
    yield Finding("decisive", "hint", title, why, names, [set_aside(names)])


def rare_classes(data: Dataset) -> Iterator[Finding]:
    if (name := data.target) is None or data.kinds[name] != "nominal":
        return
    target = data.column(name)
    cells, labels = encode(data.frame, [target]).by_column[0], target.labels
    known = ~np.isnan(cells)
    classes = cells[known].astype(np.int64)
    weights = weights_at(data.usable_weights, known)
    # A sampling weight adds no rows to learn from.
    is_counts = data.weighting == "counts"
    counts = np.bincount(
        classes, weights if is_counts or weights is None else weights > 0, len(labels)
    )
    # In a tiny table every class has few rows, and none is rare.
    is_rare = (counts > 0) & (counts < _FEW_ROWS) & (4 * counts < counts.max(initial=0))
    common = np.flatnonzero((counts > 0) & ~is_rare)
    if rare := [labels[code] for code in np.flatnonzero(is_rare)]:
        rows = counted(counts[is_rare].sum(), "case" if is_counts else "row")
        subject = f"The class {quoted(rare)} has only {rows}"
        if len(rare) > 1:
            subject = f"The classes {quoted(rare)} have only {rows} between them"
        why = f"Under {_FEW_ROWS} rows are too few to learn a class of “{name}” and to test it."
        yield Finding("rare", "warning", subject, why, [name], _fixes(name, rare, len(common)))

    shares = None if weights is None else weights / (weights.max(initial=0) or 1)
    totals = np.bincount(classes, shares, len(labels))
    if len(common) > 1 and 0 < _OUTNUMBERED * totals[common].min() < totals.max():
        least = common[totals[common].argmin()]
        share = format_share(totals[least] / totals.sum())
        yield Finding(
            "imbalance",
            "hint",
            f"Only {share} of “{name}” is {quoted([labels[least]])}",
            "A model can be accurate and never predict this class. Balancing finds more of its "
            "rows, at the price of more false alarms.",
            [name],
            [Fix("Balance the classes", step="balance", params={"method": "weights"})],
        )


def _fixes(name: str, rare: list[str], n_common: int) -> list[Fix]:
    fixes = []
    if len(rare) > 1:
        params = {"method": "chosen", "columns": [name], "labels": rare, "into": "Other"}
        fixes.append(Fix("Merge into “Other”", step="merge", params=params))
    if n_common > 1:
        texts = ", ".join(map(spell_text, rare))
        formula = f"not {spell_name(name)} in ({texts})"
        fixes.append(Fix("Leave these rows out", step="filter", params={"formula": formula}))
    return fixes
