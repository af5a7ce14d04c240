"""Checks of one column at a time."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from workbench.api.params import PredictorParams
from workbench.data.columns import counted, format_share, plain_spelling
from workbench.data.dataset import Dataset
from workbench.data.examples import Examples
from workbench.data.precision import bounds, rounded_constant
from workbench.data.roles import suggest_role
from workbench.engine.checking.findings import Finding, Fix, quoted, set_aside
from workbench.errors import listed
from workbench.learning.target_encoding import FEW_ROWS_EACH, MANY_CATEGORIES

_MOSTLY = 0.8
_FIRST_LOOK = 100


def identifiers(data: Dataset) -> Iterator[Finding]:
    width, inputs = len(data.roles), data.names_with("input")
    if names := [name for name in inputs if suggest_role(data.frame[name], width)[0] == "id"]:
        verb = "identifies the rows, but is an input"
        verb = verb if len(names) == 1 else "identify the rows, but are inputs"
        why = "A model can memorise rows by an identifier, which says nothing about new ones."
        fixes = [set_aside(names, "id")]
        yield Finding("identifier", "warning", f"{quoted(names)} {verb}", why, names, fixes)


def empty_and_constant(data: Dataset) -> Iterator[Finding]:
    gaps, constant = {}, []
    for name in data.names_with("input"):
        cells = data.frame[name]
        if (share := 1 - cells.count() / len(cells)) >= _MOSTLY - 1e-12:
            gaps[name] = share
        # One value with gaps beside it, as in a column of ticks, still tells rows apart.
        elif not share and _is_constant(cells):
            constant.append(name)
    if names := list(gaps):
        shares = listed(f"{format_share(share)} of {quoted([n])}" for n, share in gaps.items())
        why = f"There is little to learn from, with {shares} missing."
        yield Finding(
            "empty", "hint", f"{_subject(names)} mostly empty", why, names, [set_aside(names)]
        )
    if constant and len(data) > 1:
        title = f"{_subject(constant)} the same in every row"
        why = "A column that never changes cannot tell rows apart."
        why += f" These are {quoted(constant)}." * (len(constant) > 1)
        yield Finding("constant", "hint", title, why, constant, [set_aside(constant)])


def _is_constant(cells: "pd.Series[Any]") -> bool:
    if cells.dtype != np.float64:
        return cells[:_FIRST_LOOK].nunique() == 1 and cells.nunique() == 1
    low, high = bounds(numbers := cells.to_numpy())
    is_finite = bool(np.isfinite([low, high]).all())
    return low == high or (is_finite and rounded_constant(numbers, low, high) is not None)


def many_categories(data: Examples) -> Iterator[Finding]:
    least_share = max(1 / MANY_CATEGORIES, FEW_ROWS_EACH / data.n_cases)
    found, can_merge = {}, True
    for column, cells in zip(data.inputs, data.by_column, strict=True):
        if len(column.values) <= PredictorParams.most_categories:
            continue
        known = ~np.isnan(cells)
        sizes = np.bincount(cells[known].astype(np.int64), data.weights[known])
        count = np.count_nonzero(sizes)
        cases = known.sum() if data.counts is None else data.counts[known].sum()
        is_thin = count > PredictorParams.most_categories and cases < FEW_ROWS_EACH * count
        if count > MANY_CATEGORIES or is_thin:
            found[column.name] = count
            can_merge &= bool(sizes.max() >= least_share * sizes.sum())
    if not (names := list(found)):
        return
    title = f"{quoted(names)} has {found[names[0]]:,} categories"
    why = "Categories with few rows each are easily memorised, and make a model hard to read."
    if len(names) > 1:
        title = f"{len(names):,} inputs have very many categories"
        why += f" These are {listed(f'{quoted([name])} ({n:,})' for name, n in found.items())}."
    params = {"method": "rare", "columns": names, "min_share": least_share}
    merge = Fix("Merge the rare ones", step="merge", params=params)
    yield Finding("categories", "hint", title, why, names, [set_aside(names), *[merge] * can_merge])


def _subject(names: list[str]) -> str:
    return f"{quoted(names)} is" if len(names) == 1 else f"{len(names):,} columns are"


def spellings(data: Dataset) -> Iterator[Finding]:
    used = [*data.names_with("target"), *data.names_with("input")]
    nominal = [name for name in used if data.kinds[name] == "nominal"]
    found = {name: groups for name in nominal if (groups := _spelt_alike(data, name))}
    if names := list(found):
        groups = [group for own in found.values() for group in own]
        more = f" There {'is' if len(groups) == 2 else 'are'} "
        more += f"{counted(len(groups) - 1, 'more such group')}."
        yield Finding(
            "spelling",
            "serious" if data.target in found else "warning",
            f"Labels in {quoted(names)} differ only in case or spaces",
            f"{quoted(groups[0])} count as different values, which splits their rows."
            + more * (len(groups) > 1),
            names,
            [Fix("Merge them", step="merge", params={"method": "spelling", "columns": names})],
        )


def _spelt_alike(data: Dataset, name: str) -> list[list[str]]:
    labels, codes = data.column(name).labels, data.frame[name].cat.codes.to_numpy()
    groups = defaultdict(list)
    for code in np.flatnonzero(np.bincount(codes[codes >= 0])).tolist():
        groups[plain_spelling(labels[code])].append(labels[code])
    return [group for group in groups.values() if len(group) > 1]
