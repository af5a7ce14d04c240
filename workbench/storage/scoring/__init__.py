"""Scoring new rows: the input as it is, with a model's predictions beside it."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.data.arrays import Ints
from workbench.data.loading import Source, is_file, naming
from workbench.data.readers.table import Progress, unwatched
from workbench.data.writers import protect, suffix_of
from workbench.data.writers.streams import PACKED_STREAMS, STREAMS, as_text
from workbench.engine.models.fitted import FittedModel
from workbench.storage.scoring.job import PREVIEW_ROWS, Job
from workbench.storage.scoring.results import Preview, Scored, require_usable


def score(
    model: FittedModel | str | os.PathLike[str],
    source: Source,
    output: str | os.PathLike[str],
    *,
    reasons: bool = False,
    exact: bool = False,
    rename: Mapping[str, str] | None = None,
    accept: Collection[str] | bool = (),
    mark: bool | None = None,
    progress: Progress = unwatched,
    **options: Any,
) -> Scored:
    """Write the rows of ``source`` to ``output``, with the predictions of a model or model file.

    ``reasons`` adds the rule that fired. ``exact`` leaves text in a CSV file alone even where a
    spreadsheet would run it. ``rename`` maps the source's names to the model's, for matching
    only. A column that is empty, unseen or out of range in nearly every row is refused, unless
    ``accept`` names it or is True. ``mark`` says whether to add the column ``out_of_range``; by
    default it is added if a row needs it. ``options`` are the reader's, as for ``load``.
    """
    path = Path(output)
    streams = STREAMS | PACKED_STREAMS
    stream = streams[suffix_of(path, streams)]
    if is_file(source):
        protect(Path(source), path, "the file that is being scored")
    if isinstance(model, str | os.PathLike):
        protect(Path(model), path, "the model’s file")
    job = Job(model, source, progress, rename, accept, **options)
    job.require_columns()
    top: Ints = np.zeros(0, np.int64)
    if job.model.rule and job.model.rule.top_rows:
        survey, _ = job.survey()
        require_usable(job.name, survey.counts.unusable, job.accepted)
        top, mark = survey.top_rows, bool(survey.counts.out_of_range) if mark is None else mark
    scored = job.write(path, stream, top, reasons, exact, mark)
    scored.remarks += job.model.top_notes(scored.rows)
    return scored


def preview(
    model: FittedModel | str | os.PathLike[str],
    source: Source,
    *,
    progress: Progress = unwatched,
    **options: Any,
) -> Preview:
    """Count all the rows and their odd values, and give the predictions of the first. Those come
    with their rule, if the model has rules. Unusable columns are reported, not refused."""
    job = Job(model, source, progress, **options)
    model = job.model
    if job.missing:
        with naming(job.name):
            table = next(job.rows.blocks()).table[:PREVIEW_ROWS]
        return Preview(model.title, Scored(), _texts(table), False, job.missing, job.spare)
    survey, first = job.survey()
    counts = survey.counts
    has_reasons = model.reasons(model.examples(first.data)[0]) is not None
    mark = bool(counts.out_of_range)
    table = job.with_predictions(first, counts, survey.top_rows, has_reasons, mark)
    counts.remarks[:0] = model.top_notes(counts.rows)
    return Preview(model.title, counts, _texts(table), has_reasons)


def _texts(table: pa.Table) -> list[tuple[str, list[str | None]]]:
    pairs = zip(table.column_names, table.columns, strict=True)
    return [(name, as_text(cells.combine_chunks()).to_pylist()) for name, cells in pairs]
