"""A model and new rows, with their columns matched, and the passes over those rows."""

import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from workbench.api.model import AssociationModel
from workbench.data.arrays import Floats, Ints
from workbench.data.cells.guards import unguarded_names
from workbench.data.dataset import Dataset
from workbench.data.loading import GIVEN_MARKERS, Source, naming, read_like
from workbench.data.options import validated
from workbench.data.readers.ahead import read_ahead
from workbench.data.readers.table import Expected, Progress, ReadOptions
from workbench.data.records import Record
from workbench.data.writers.atomic import replacing
from workbench.data.writers.streams import Stream
from workbench.engine.models.fitted import FittedModel
from workbench.errors import WorkbenchError, suggest
from workbench.storage.models import load_model
from workbench.storage.scoring.matching import lacking, likely_matches, matched
from workbench.storage.scoring.predictions import MARK, free_names, marks, predictions
from workbench.storage.scoring.reading import Batch, Misread, Reading
from workbench.storage.scoring.results import Scored, require_usable
from workbench.storage.scoring.screening import Tally
from workbench.storage.scoring.source import name_of, open_rows
from workbench.storage.scoring.top_rows import TopRows, rows_within

Result = TypeVar("Result")
PREVIEW_ROWS = 100


class Survey(Record):
    """What a pass that writes nothing has found. The top rows are empty without such a rule."""

    counts: Scored
    tally: Tally
    top_scores: Floats
    top_rows: Ints


class _NeedsMarks(Exception):
    """A row has to be marked, but the earlier ones were written without that column."""


class Job:
    """``accept`` names the columns to use even if they are unusable, or is True for all."""

    def __init__(
        self,
        model: FittedModel | str | os.PathLike[str],
        source: Source,
        progress: Progress,
        /,
        rename: Mapping[str, str] | None = None,
        accept: Collection[str] | bool = (),
        **options: Any,
    ) -> None:
        self.model = model = model if isinstance(model, FittedModel) else load_model(model)
        if isinstance(model.model, AssociationModel):
            raise WorkbenchError(f"{model.title} finds patterns; it cannot score rows.")
        self.name, self._progress, rename = name_of(source), progress, rename or {}
        theirs = {wanted: own for own, wanted in rename.items()}
        kinds = {theirs.get(own.name, own.name): own.kind for own in model.sources}
        labels = {own.name: own.labels for own in model.sources}
        hints = {
            "expected": Expected(frozenset(kinds), dict(model.reading), labels),
            "kinds": kinds,
            "progress": progress,
        }
        chosen = validated(ReadOptions, {**hints, **options}, "reader option")
        markers = (*json.loads(model.reading.get(GIVEN_MARKERS, "[]")), *chosen.missing)
        chosen = chosen.model_copy(update={"missing": markers})
        needed = [own.name for own in model.sources]
        if isinstance(source, Dataset):
            source = read_like(source, model.sources, model.reading)
        with naming(self.name):
            self.rows = open_rows(source, chosen)
            if self.rows.conventions.is_guarded:
                plain = unguarded_names(self.rows.names, kinds).items()
                rename = {**{own: name for own, name in plain if name in kinds}, **rename}
            self._found = matched(needed, self.rows.names, rename)
        self.accepted = accepted_names(model, rename, accept)
        taken = {*self._found.values(), model.target and model.target.name}
        self.spare = [name for name in self.rows.names if name not in taken]
        self.missing = likely_matches([own for own in needed if own not in self._found], self.spare)
        self._conventions = Misread({}, is_final=False)

    def require_columns(self) -> None:
        if self.missing:
            raise WorkbenchError(f"{self.name}: {lacking(self.missing)}")

    def survey(self) -> tuple[Survey, Batch]:
        """Count all the rows and find any top rows. The first few are kept, for a preview."""
        model, rule = self.model, self.model.rule

        def attempt(reading: Reading) -> tuple[Survey, Batch]:
            top, first = TopRows(rule.top_rows if rule else 0), None
            for batch in self._watch(reading, "Reading"):
                first = first or batch.head(PREVIEW_ROWS)
                if rule and rule.top_rows:
                    scores = model.estimate(model.examples(batch.data)[0])[:, rule.positive]
                    top.add(scores, batch.start + np.arange(len(scores)))
            assert first is not None
            return Survey(reading.counts, reading.screening.tally, *top.best()), first

        return self._read(attempt)

    def write(
        self, path: Path, stream: Stream, top: Ints, reasons: bool, exact: bool, mark: bool | None
    ) -> Scored:
        """With ``mark`` None, the marks get a column only if there are any."""
        marked_under: Misread | None = None  # other conventions may leave nothing to mark

        def attempt(reading: Reading) -> Scored:
            has_marks = marked_under is self._conventions if mark is None else mark

            def tables() -> Iterator[pa.Table]:
                nonlocal marked_under, has_marks
                for batch in self._watch(reading, "Scoring"):
                    if mark is None and not has_marks and batch.is_far.any():
                        marked_under, has_marks = self._conventions, True
                        if batch.start:
                            raise _NeedsMarks
                    yield self.with_predictions(batch, reading.counts, top, reasons, has_marks)
                require_usable(self.name, reading.counts.unusable, self.accepted)

            with replacing(path) as file, ThreadPoolExecutor(1) as pool:
                written = stream(read_ahead(tables(), pool), file, exact)
            reading.counts.formulas = written.n_formulas
            reading.counts.remarks += written.notes
            return reading.counts

        return self._read(attempt)

    def with_predictions(
        self, batch: Batch, counts: Scored, top: Ints, reasons: bool, mark: bool
    ) -> pa.Table:
        table = batch.table
        top = rows_within(top, batch.start, len(table))
        added = predictions(self.model, batch.data, top, reasons)
        if mark:
            added[MARK] = marks(batch.is_far, list(self._found.values()))
        if not counts.added:
            counts.added = free_names(list(added), table.column_names)
            counts.mark_column = counts.added[-1] if mark else ""
            counts.remarks += [
                f"The name “{wanted}” is taken, so the new column is called “{name}”."
                for wanted, name in zip(added, counts.added, strict=True)
                if wanted != name
            ]
        return pa.table([*table.columns, *added.values()], [*table.column_names, *counts.added])

    def _read(self, attempt: Callable[[Reading], Result]) -> Result:
        """Start again for as long as a late row changes how the earlier ones should be treated."""
        while True:
            known = self._conventions
            try:
                return attempt(
                    Reading(self.rows, self.model, self._found, known.right, known.is_final)
                )
            except Misread as misread:
                self._conventions = Misread(misread.right, misread.is_final)
            except _NeedsMarks:
                continue

    def _watch(self, reading: Reading, activity: str) -> Iterator[Batch]:
        with naming(self.name):
            for batch in reading:
                self._progress(batch.share, f"{activity}: {reading.counts.rows:,} rows")
                yield batch


def accepted_names(
    model: FittedModel, rename: Mapping[str, str], accept: Collection[str] | bool
) -> set[str]:
    """The new rows' names for the accepted columns, which may be given by the model's too."""
    names = {column.name: column.name for column in model.sources}
    names |= {wanted: given for given, wanted in rename.items()}
    if isinstance(accept, bool):
        return set(names.values()) if accept else set()
    names |= {name: name for name in names.values()}
    accept = [accept] if isinstance(accept, str) else accept
    for name in accept:
        if name not in names:
            raise WorkbenchError(f"The model uses no column “{name}”. {suggest(name, names)}")
    return {names[name] for name in accept}
