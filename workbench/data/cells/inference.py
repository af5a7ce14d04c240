"""Typing a table's columns of text, under the conventions that they show between them."""

from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.data.arrays import Array
from workbench.data.cells.dates import DOTTED
from workbench.data.cells.drafts import PROBE_SIZE, Draft, draft_of, labels_of, values_of
from workbench.data.cells.evidence import Evidence, settle
from workbench.data.cells.plain import PlainNumbers, joined, plain_moments
from workbench.data.cells.spelling import Conventions, matches
from workbench.data.columns import Kind, Note


@dataclass
class TypedColumns:
    """``na_columns`` are those of categories in which every missing cell was spelt NA."""

    values: dict[str, Any] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    conventions: dict[str, str] = field(default_factory=dict)
    markers: set[str] = field(default_factory=set)
    na_columns: list[str] = field(default_factory=list)


def type_columns(
    columns: dict[str, Any],
    conventions: Conventions,
    kinds: Mapping[str, Kind],
    progress: Callable[[float], None] = lambda share: None,
) -> TypedColumns:
    """Type columns of text, and empty ``columns`` on the way to free their memory.

    Those named in ``kinds`` get that kind; cells that do not fit it become missing, with a note.
    """

    def take(name: str) -> PlainNumbers | Array | Draft:
        cells = columns.pop(name)
        if isinstance(cells, PlainNumbers):
            return cells
        return examine(name, cells, kinds.get(name), conventions)

    names = list(columns)
    examined = {}
    # The longest first, so that no thread is left to work alone at the end.
    by_size = sorted(names, key=lambda name: -getattr(columns[name], "nbytes", 0))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        for name, column in zip(by_size, pool.map(take, by_size), strict=True):
            examined[name] = column
            progress(len(examined) / len(names))
    examined = {name: examined.pop(name) for name in names}
    evidence = {
        name: found
        for name, column in examined.items()
        if (found := _evidence(name, column, conventions))
    }
    possible = settle(evidence)
    typed = TypedColumns()
    pa.default_memory_pool().release_unused()
    numbers = iter(joined([own for own in examined.values() if isinstance(own, PlainNumbers)]))
    for name in names:
        column = examined.pop(name)
        if isinstance(column, np.ndarray):
            typed.values[name] = column
            continue
        if isinstance(column, PlainNumbers):
            typed.values[name] = next(numbers)
            typed.markers |= column.markers
            typed.conventions.update({"decimal": column.mark} if column.mark else {})
            continue
        typed.markers.update(
            filter(None, column.texts.filter(column.counts == 0).unique().to_pylist())
        )
        if column.readings is None:
            typed.values[name] = column.labels
            if column.texts.filter(column.counts == 0).unique().to_pylist() == ["NA"]:
                typed.na_columns.append(name)
        else:
            evidence[name].require_settled(possible[name])
            convention = possible[name][0]
            if evidence[name].depends_on(convention):
                typed.conventions[evidence[name].option] = convention
            elif column.kind == "date" and matches(column.texts[:PROBE_SIZE], DOTTED).any():
                typed.conventions.setdefault("date_order", "dmy")
            typed.values[name] = values_of(name, column, column.readings.by_convention[convention])
        typed.notes += [column.note] if column.note else []
    return typed


def examine(
    name: str, cells: pa.ChunkedArray, kind: Kind | None, conventions: Conventions
) -> PlainNumbers | Array | Draft:
    """A column or a block of one: cast if it is plain numbers or dates, or else as a draft."""
    if kind in (None, "numeric"):
        plain = PlainNumbers(conventions, allows_codes=kind is not None)
        blocks = (cells.slice(0, PROBE_SIZE), cells.slice(PROBE_SIZE))
        if all(map(plain.extend, filter(len, blocks))) and plain.is_settled:
            return plain
    if kind in (None, "date") and not pa.types.is_dictionary(cells.type):
        moments = plain_moments(cells)
        if moments is not None:
            return moments
    draft = draft_of(name, cells, kind, conventions)
    if draft.readings is None:
        draft.labels = labels_of(draft)
    return draft


def _evidence(
    name: str, column: PlainNumbers | Array | Draft, conventions: Conventions
) -> Evidence | None:
    if isinstance(column, PlainNumbers) and column.mark and column.is_proven:
        return Evidence(name, "numeric", conventions, Counter([column.mark]))
    if not isinstance(column, Draft) or column.readings is None:
        return None
    if column.evidence is None:
        column.evidence = Evidence(name, column.kind, conventions)
        column.evidence.add(column.texts, column.counts, column.readings)
    return column.evidence
