"""Running several techniques on the same folds."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from workbench.api.context import Listener, Progress
from workbench.data.dataset import Dataset
from workbench.data.loading import Source, load
from workbench.engine.library import start_test
from workbench.engine.plugins.catalogue import TechniqueInfo
from workbench.engine.plugins.current import registry
from workbench.engine.processes.cluster import ClusterError
from workbench.engine.processes.worker_process import Failure
from workbench.engine.recipes.prepared import StepSpec
from workbench.engine.recipes.recipe import Recipe
from workbench.engine.running.describing import settings_of, size_of
from workbench.engine.running.runs import Run
from workbench.errors import WorkbenchError, suggest
from workbench.evaluation.comparison.criteria import TITLES
from workbench.evaluation.comparison.entries import Entry
from workbench.evaluation.comparison.leaderboard import Leaderboard, check_floor
from workbench.evaluation.results import Evaluation

Choice: TypeAlias = tuple[str, Mapping[str, Any]]
Techniques: TypeAlias = Iterable[str | Choice] | None


def compare(
    techniques: Techniques,
    data: Source,
    /,
    *,
    rank_by: str | None = None,
    floor: tuple[str, float] | None = None,
    against: str | None = None,
    progress: Listener | None = None,
    **options: Any,
) -> Leaderboard:
    """Rank techniques on the same folds. ``options`` are those of ``evaluate``.

    ``techniques`` holds ids or (id, own options) pairs; None is all that suit the target. With a
    ``floor`` such as ("accuracy", 0.99), only the runs that reach it are ranked. Verdicts are
    against the leader, unless ``against`` names a run, a technique or "baseline". Without
    ``rank_by``, runs with costs rank by "mean_cost", and two classes by "auc".
    """
    check_floor(floor)
    check_metrics(rank_by, floor[0] if floor else None)
    table, entries = load(data), []
    choices = chosen(techniques) if techniques is not None else suiting([task_in(table, options)])
    for number, run in enumerate(started(choices, table, options)):
        technique, own = choices[number]
        entry = Entry(registry()[technique].title, None, technique)
        listener = progress and share_of(progress, number, len(choices), entry.title)
        entries.append(_scored(entry, run, {**options, **own}.get("steps", ()), listener))
    return Leaderboard(entries).ranked(rank_by, floor=floor, against=against)


def check_metrics(*metrics: str | None) -> None:
    for metric in metrics:
        if metric is not None and metric not in TITLES:
            raise WorkbenchError(f"There is no metric “{metric}”. {suggest(metric, TITLES)}")


def chosen(techniques: Iterable[str | Choice]) -> list[Choice]:
    """Each technique with its own options. A mistake in the list is found before any work."""
    choices: list[Choice] = []
    for own in [techniques] if isinstance(techniques, str) else techniques:
        match own:
            case str():
                choices.append((own, {}))
            case (str(), Mapping()):
                choices.append((own[0], own[1]))
            case _:
                raise WorkbenchError(f"A technique is an id or an (id, options) pair, not {own!r}.")
        registry()[choices[-1][0]]
    if not choices:
        raise WorkbenchError("Choose at least one technique.")
    return choices


def task_in(data: Dataset, options: Mapping[str, Any]) -> str:
    """What predicting the target is, after any steps that make one."""
    recipe = Recipe(options.get("steps", ()), registry(), data.with_suggested_target())
    table = recipe.fixed(data.with_suggested_target(), None).table.with_suggested_target()
    if table.target is None:
        raise WorkbenchError("Choose a target: the column to predict. It needs an input beside it.")
    return "classification" if table.kinds[table.target] == "nominal" else "regression"


def suiting(tasks: Iterable[str]) -> list[Choice]:
    """The techniques that can do all of the tasks."""
    wanted, installed = set(tasks), registry().catalogue().techniques
    return [(info.id, {}) for info in quick_first(installed) if wanted <= set(info.tasks)]


def quick_first(techniques: Iterable[TechniqueInfo]) -> list[TechniqueInfo]:
    return sorted(techniques, key=lambda info: -(info.traits.quick_up_to or 0))


def share_of(listener: Listener, number: int, count: int, title: str) -> Listener:
    """The progress of one of ``count`` runs, as part of them all."""
    return lambda own: listener(
        Progress((number + (own.fraction or 0)) / count, f"{title} ({number + 1} of {count})")
    )


def evaluation_of(run: Run) -> Evaluation:
    if not run.predicts or not isinstance(report := run.report, Evaluation):
        raise WorkbenchError(f"{run.technique.title} predicts no target, so it has no score.")
    return report


def started(
    choices: list[Choice], data: Dataset, options: Mapping[str, Any]
) -> Iterator[Run | Failure]:
    """A run of each, or why it cannot start. A cluster gets the fits of them all at once."""
    runs = deque[Run | Failure]()
    for technique, own in choices:
        try:
            run = start_test(technique, data, **{**options, **own})
            run.send_ahead()
        except ClusterError:
            raise
        except Exception as error:
            runs.append(Failure.of(error))
        else:
            runs.append(run)
    while runs:
        yield runs.popleft()  # so that each one's memory is freed before the next


def _scored(
    entry: Entry, run: Run | Failure, steps: Sequence[StepSpec], listener: Listener | None
) -> Entry:
    if isinstance(run, Failure):
        return replace(entry, failure=run.message)
    began, run.listener = time.perf_counter(), listener
    try:
        entry.settings = settings_of(run.spec, steps)
        evaluation, run.listener = evaluation_of(run), None  # progress must not start again
        size = size_of(run.undecided_model.summary)
    except Exception as error:
        return replace(entry, failure=Failure.of(error).message)
    seconds = time.perf_counter() - began + run.seconds_saved
    return replace(entry, evaluation=evaluation, seconds=seconds, size=size)
