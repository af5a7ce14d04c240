"""Scoring a folder of Parquet files, several at a time."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from workbench.api.context import Listener, Progress
from workbench.data.arrays import Ints
from workbench.data.records import Packed, pack, unpack
from workbench.data.writers.streams import STREAMS
from workbench.engine.models.fitted import FittedModel
from workbench.engine.plugins.current import registry
from workbench.engine.processes.cluster import cluster_at
from workbench.engine.processes.cluster_worker import guarding
from workbench.engine.running.progress import map_with_progress
from workbench.errors import WorkbenchError
from workbench.learning.threads import available_cores
from workbench.storage.models import load_model
from workbench.storage.scoring.job import Job, Survey, accepted_names
from workbench.storage.scoring.results import Scored, Unusable, require_usable
from workbench.storage.scoring.screening import Tally, unusable_columns
from workbench.storage.scoring.top_rows import TopRows, rows_within

Result = TypeVar("Result")


def score_folder(
    model: FittedModel | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    scheduler: str | None = None,
    progress: Listener | None = None,
    reasons: bool = False,
    exact: bool = False,
    mark: bool | None = None,
    **options: Any,
) -> Scored:
    """Score each Parquet file under ``folder`` into one of the same name under ``output``.

    The other options are those of ``score``. The files count as one table: all get the same
    columns, and top rows are picked among them all. The workers of a ``scheduler`` must see both
    folders under the same paths.
    """
    model = model if isinstance(model, FittedModel) else load_model(model)
    folder = Path(folder).resolve()
    pairs = _pairs(folder, Path(output).resolve())
    each = _on_threads if scheduler is None else partial(_on_cluster, scheduler)
    tops: list[Ints] = [np.zeros(0, np.int64)] * len(pairs)
    unusable: list[Unusable] = []
    if model.ranges or (model.rule and model.rule.top_rows):
        tasks = [(source, options) for source, _ in pairs]
        surveys = each(model, _survey_file, tasks, progress, "Reading file")
        names = [str(source.relative_to(folder)) for source, _ in pairs]
        unusable = _screen(model, folder.name, dict(zip(names, surveys, strict=True)), options)
        tops = _top_rows(model.rule.top_rows if model.rule else 0, surveys)
        mark = any(survey.counts.out_of_range for survey in surveys) if mark is None else mark
    writes = [
        (source, options, path, top, reasons, exact, bool(mark))
        for (source, path), top in zip(pairs, tops, strict=True)
    ]
    parts: list[Scored] = each(model, _score_file, writes, progress, "Scoring file")
    for (source, _), part in zip(pairs, parts, strict=True):
        for found in part.out_of_range:
            found.example += f" of {source.relative_to(folder)}"
    scored = replace(Scored.together(parts), unusable=unusable)
    scored.remarks += model.top_notes(scored.rows)
    return scored


def _screen(
    model: FittedModel, folder: str, surveys: Mapping[str, Survey], options: Mapping[str, Any]
) -> list[Unusable]:
    """Refuse columns that are unusable in all the rows or in one file; give the accepted ones."""
    rename = options.get("rename") or {}
    counts = Scored.together([survey.counts for survey in surveys.values()])
    tally = Tally.together([survey.tally for survey in surveys.values()])
    theirs = {wanted: given for given, wanted in rename.items()}
    by_column = {found.column: found for found in unusable_columns(model, theirs, tally, counts)}
    for name, survey in surveys.items():
        for found in survey.counts.unusable:
            by_column.setdefault(found.column, replace(found, reason=f"In {name}: {found.reason}"))
    unusable = list(by_column.values())
    require_usable(folder, unusable, accepted_names(model, rename, options.get("accept", ())))
    return unusable


def _top_rows(count: int, surveys: Sequence[Survey]) -> list[Ints]:
    """Each file's part of the top rows of all files."""
    sizes, top = np.array([survey.counts.rows for survey in surveys]), TopRows(count)
    starts = np.cumsum(sizes) - sizes
    for start, survey in zip(starts, surveys, strict=True):
        top.add(survey.top_scores, start + survey.top_rows)
    rows = top.best()[1]
    return [rows_within(rows, start, size) for start, size in zip(starts, sizes, strict=True)]


def _pairs(folder: Path, output: Path) -> list[tuple[Path, Path]]:
    if output.is_relative_to(folder) or folder.is_relative_to(output):
        raise WorkbenchError("Save the scored files in a folder apart from the one that is scored.")
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    # Spark and its kin keep their logs and drafts under names that start with _ or a dot.
    names = [
        own
        for own in sorted(names)
        if own.suffix.lower() == ".parquet" and not any(part[0] in "._" for part in own.parts)
    ]
    if not names:
        raise WorkbenchError(f"There is no .parquet file in the folder {folder}.")
    if taken := next((name for name in names if (output / name).exists()), None):
        raise WorkbenchError(f"{output} already holds {taken}. Choose a new or empty folder.")
    return [(folder / name, output / name) for name in names]


def _on_threads(
    model: FittedModel,
    work: Callable[..., Result],
    tasks: Sequence[tuple[Any, ...]],
    progress: Listener | None,
    noun: str,
) -> list[Result]:
    def one(number: int, listener: Listener) -> Result:
        return _with_job(listener, model, work, *tasks[number])

    threads = available_cores() if registry()[model.technique].capabilities.threads else 1
    return map_with_progress(one, len(tasks), threads, progress, noun)


def _on_cluster(
    scheduler: str,
    model: FittedModel,
    work: Callable[..., Result],
    tasks: Sequence[tuple[Any, ...]],
    progress: Listener | None,
    noun: str,
) -> list[Result]:
    cluster = cluster_at(scheduler)
    cluster.require(registry(), model.technique, [s.id for s in model.recipe if s.step])
    shared = cluster.share(pack(FittedModel(**vars(model))))
    sent = cluster.submit(_on_worker, [(shared, work, *task) for task in tasks])
    return sent.results(progress, noun)


def _on_worker(
    listener: Listener, packed: Packed, work: Callable[..., Result], source: Path, *rest: Any
) -> Result:
    if not source.exists():
        raise WorkbenchError(f"A worker cannot see {source}. The folder must be a shared one.")
    model: FittedModel = unpack(packed, *registry().packages)
    with guarding(registry()[model.technique]):
        return _with_job(listener, model, work, source, *rest)


def _with_job(
    listener: Listener,
    model: FittedModel,
    work: Callable[..., Result],
    source: Path,
    options: Mapping[str, Any],
    *rest: Any,
) -> Result:
    job = Job(model, source, lambda *heard: listener(Progress(*heard)), **options)
    job.require_columns()
    return work(job, *rest)


def _survey_file(job: Job) -> Survey:
    return job.survey()[0]


def _score_file(
    job: Job, output: Path, top: Ints, reasons: bool, exact: bool, mark: bool
) -> Scored:
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WorkbenchError(f"{output.parent} cannot be a folder: {error.strerror}.") from None
    return job.write(output, STREAMS[".parquet"], top, reasons, exact, mark)
