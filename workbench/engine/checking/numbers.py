"""Checks for numbers that are out of all proportion."""

import re
from collections.abc import Iterator

import numpy as np

from workbench.data.arrays import Floats
from workbench.data.columns import Column, counted
from workbench.data.dataset import Dataset
from workbench.data.examples import Examples, encode
from workbench.data.precision import bounds, magnitude_fault, rounded_constant
from workbench.engine.checking.findings import MOST_APART, Finding, Fix, quoted, set_aside
from workbench.errors import listed
from workbench.learning.formulas.tokens import spell_name

_LEAST_CASES = 20
_LEAST_VALUES = 5
_MOST_WILD_VALUES = 5
_WILD_RATIO, _WILD_SHARE = 10, 0.02
# A code for “unknown”, such as 999 or -9999, may be nearer and more common.
_CODE = re.compile(r"-?9{2,}[89]?(\.9+)?")
_CODE_RATIO, _CODE_SHARE = 4, 0.25
_TAIL_POWER = 1.5


def extreme_magnitudes(data: Dataset) -> Iterator[Finding]:
    used = [*data.names_with("target"), *data.names_with("input")]
    columns = [data.column(name) for name in used if data.kinds[name] == "numeric"]
    faults = {}
    for column, cells in zip(columns, encode(data.frame, columns).by_column, strict=True):
        limits = bounds(cells)
        if (fault := magnitude_fault(*limits)) and rounded_constant(cells, *limits) != 0:
            faults[column.name] = fault
    if names := list(faults):
        why = "No model can be made until it is corrected, or a formula step changes its unit."
        why += f" The same goes for {quoted(names[1:])}." * (len(names) > 1)
        inputs = [name for name in names if name != data.target]
        title = f"{quoted(names[:1])} {faults[names[0]]}"
        yield Finding("magnitude", "serious", title, why, names, [set_aside(inputs)] * bool(inputs))


def outliers(data: Examples) -> Iterator[Finding]:
    if data.n_cases < _LEAST_CASES:
        return
    pairs = list(zip(data.inputs, data.by_column, strict=True))
    pairs = [(data.target, data.y), *pairs] if data.target else pairs
    checked = (_outliers_in(*pair, data) for pair in pairs if pair[0].kind == "numeric")
    found = [finding for finding in checked if finding]
    yield from found[:MOST_APART]
    if names := [finding.columns[0] for finding in found[MOST_APART:]]:
        title = f"{counted(len(names), 'more column has', 'more columns have')} wild values"
        why = f"Fix those above to see the details of {quoted(names)}."
        yield Finding("outlier", "warning", title, why, names, [])


def _outliers_in(column: Column, cells: Floats, data: Examples) -> Finding | None:
    values = np.sort(cells)
    values = values[: values.searchsorted(np.nan)]
    values = values[np.diff(values, prepend=-np.inf) > 0]
    if len(values) < 3:
        return None
    cases = np.ones(len(cells)) if data.counts is None else data.counts
    n_high = _count_wild(values, cells, cases)
    n_low = _count_wild(-values[::-1], -cells, cases)
    rest = values[n_low : len(values) - n_high]
    if not n_high + n_low or len(rest) < 2:
        return None
    name, wild = spell_name(column.name), [*values[:n_low], *values[len(values) - n_high :]]
    tests = [f"{name} > {float(values[n_low - 1])!r}"] * bool(n_low)
    tests += [f"{name} < {float(values[-n_high])!r}"] * bool(n_high)
    params = {"name": column.name, "formula": f"if({' and '.join(tests)}, {name})"}
    rows = data.rows[np.isin(cells, wild)]
    where = f"row {rows[0] + 1:,}" + f" and {len(rows) - 1:,} more" * (len(rows) > 1)
    shown = listed(map(column.format, wild))
    return Finding(
        "outlier",
        "warning",
        f"{quoted([column.name])} holds {shown}, far from its other values",
        f"See {where}. The rest lie between {column.format(rest[0])} and "
        f"{column.format(rest[-1])}. A typing error or a code for “unknown” distorts means, "
        "distances and fitted lines.",
        [column.name],
        [Fix("Treat as missing", step="formula", params=params)],
    )


def _count_wild(values: Floats, cells: Floats, cases: Floats) -> int:
    """How many of the greatest distinct ``values`` lie beyond a gap that no tail explains."""
    for count in range(min(_MOST_WILD_VALUES, len(values) - 2), 0, -1):
        rest, first = values[:-count], values[-count]
        lower, middle, upper = (rest[(len(rest) - 1) * k // 4] for k in (1, 2, 3))
        reach = max(rest[-1] - middle, upper - lower)
        if first - middle <= _CODE_RATIO * reach:
            continue
        is_code = all(_CODE.fullmatch(f"{value:.15g}") for value in values[-count:])
        if not is_code:
            if len(rest) < max(_LEAST_VALUES, 4 * count):
                continue
            # The longer the tail already is, the wider the gaps that it leaves by itself.
            ratio = max(_WILD_RATIO, min(reach / (upper - middle), 1e9) ** _TAIL_POWER)
            if first - middle <= ratio * reach:
                continue
        share = _CODE_SHARE if is_code else _WILD_SHARE
        if cases[cells >= first].sum() <= max(1, share * cases[~np.isnan(cells)].sum()):
            return count
    return 0
