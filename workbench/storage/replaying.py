"""Running a project's runs again, without a window."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset
from workbench.data.loading import Source, read_table
from workbench.data.readers.table import Expected
from workbench.engine.plugins.current import registry
from workbench.engine.running.runs import Run
from workbench.errors import WorkbenchError, suggest
from workbench.evaluation.report import Report
from workbench.evaluation.results import Evaluation
from workbench.storage.archive import open_archive
from workbench.storage.projects.reading import Contents
from workbench.storage.projects.stored import PROJECT_FILE, StoredRun, StoredTable

_OPTIONS_OF_ANY_FORMAT = ("missing", "decimal", "date_order")


@dataclass(frozen=True)
class Replayed:
    """``run`` is fitted and evaluated, or else None, and ``failure`` says why."""

    title: str
    stored_score: str
    run: Run | None = None
    failure: str = ""
    is_same: bool = False


def replay(
    project_path: str | os.PathLike[str], data: Source | None = None, **reader_options: Any
) -> list[Replayed]:
    """Fit and test every run of a project again, on the data that it was run on or on ``data``.

    That is read with the project's import settings, unless ``reader_options`` say otherwise, and
    gets its kinds, roles and steps. ``is_same`` says whether it predicts what it did then.
    """
    if data is None and reader_options:
        raise WorkbenchError("Reader options are for new data; the project's own is already read.")
    with open_archive(Path(project_path), PROJECT_FILE) as archive:
        contents = Contents(archive.__getitem__)
        tables, runs = contents.index.tables, contents.index.runs
        reports = [contents.report(run) for run in runs]
        sources = [run.data if (at := tables[run.data].source) is None else at for run in runs]
        tests = {run.tested for run in runs if run.spec.validation.method == "test-file"}
        own = {at: contents.dataset(tables[at]) for at in tests.union(sources * (data is None))}

    @cache
    def table(position: int) -> Dataset:
        return own[position] if data is None else _read_as(data, tables[position], reader_options)

    def again(stored: StoredRun, source: int, report: Report) -> Replayed:
        steps = [step.spec for step in tables[stored.data].steps]
        test = own[stored.tested] if stored.spec.validation.method == "test-file" else None
        try:
            if data is not None and stored.spec.edits:
                raise WorkbenchError("Its edits by hand do not apply to the tree of other data.")
            run = Run(registry(), stored.spec, table(source), steps, test)
            _ = run.model, run.report
        except WorkbenchError as error:
            return Replayed(stored.title, report.score, failure=str(error))
        return Replayed(stored.title, report.score, run, is_same=_scores_alike(run.report, report))

    return list(map(again, runs, sources, reports))


def _scores_alike(new: Report, old: Report) -> bool:
    if not (isinstance(new, Evaluation) and isinstance(old, Evaluation)):
        return (new.headline, new.score) == (old.headline, old.score)
    fields = ("rows", "actual", "weights", "predicted", "probabilities")
    pairs = [(getattr(new, name, 0), getattr(old, name, 0)) for name in fields]
    return all(np.shape(a) == np.shape(b) and np.allclose(a, b, 1e-9, 1e-12) for a, b in pairs)


def _read_as(source: Source, table: StoredTable, given: Mapping[str, Any]) -> Dataset:
    """New rows with a table's kinds and roles. Columns that it did not have are ignored."""
    if table.reading.get("layout") == "lines":
        options = _options(source, table) | {"baskets": True, **given}
        return source if isinstance(source, Dataset) else read_table(source, {}, options)
    kinds = {name: column.kind for name, column in table.columns.items()}
    options = _options(source, table) | {"expected": Expected(frozenset(kinds), table.reading)}
    data = (
        source
        if isinstance(source, Dataset)
        else read_table(source, kinds, options | dict(given), "text")
    )
    for name, role in table.roles.items():
        if name not in data.roles and role not in ("id", "ignored"):
            hint = suggest(name, data.roles.keys() - kinds.keys())
            raise WorkbenchError(f"{data.name} has no column “{name}”. {hint}".strip())
        if data.kinds.get(name, kinds[name]) != kinds[name]:
            data = data.with_kind(name, kinds[name])
    roles = {name: role for name, role in table.roles.items() if name in data.roles}
    roles |= {name: "ignored" for name in data.roles if name not in roles}
    # A target of 0 and 1 is known by its note to be numbers again when it stops being the target.
    guesses = [own for own in table.notes if own.column and roles.get(own.column) == "target"]
    return replace(
        data,
        frame=data.frame[list(roles)],
        reading=data.reading | {k: own for k, own in table.reading.items() if k == "weights"},
        roles=roles,
        notes=(*data.notes, *(own for own in guesses if own.fix_kind == "numeric")),
        target_is_suggested=table.target_is_suggested,
        chosen_kinds=frozenset(table.chosen_kinds),
        source_rows=None,
    )


def _options(source: Source, table: StoredTable) -> dict[str, Any]:
    """A sheet, a delimiter or a query means nothing to a source of another format."""
    if table.origin is None:
        return {}
    is_alike = not isinstance(source, Dataset | pd.DataFrame) and (
        Path(source).suffix.lower() == Path(table.origin.path).suffix.lower()
    )
    options = table.origin.options
    return {
        name: own for name, own in options.items() if is_alike or name in _OPTIONS_OF_ANY_FORMAT
    }
