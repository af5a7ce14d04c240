"""The order of a report: conclusions, then each run, then the data and the versions."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from workbench.api.context import Listener, Progress
from workbench.api.views import View
from workbench.data.columns import counted
from workbench.data.dataset import Dataset
from workbench.errors import listed
from workbench.evaluation.comparison.entries import differences, distinct
from workbench.evaluation.comparison.leaderboard import Leaderboard
from workbench.evaluation.results import Evaluation
from workbench.storage.report import background, grids
from workbench.storage.report.document import Document, Part
from workbench.storage.report.findings import comparison, findings
from workbench.storage.report.subjects import Subject
from workbench.storage.report.views import parts_of, section

_MOST_RUNS = 20
_MOST_WARNINGS = 8


def outline(subjects: Sequence[Subject], listener: Listener) -> Document:
    names, detailed = _names(subjects), subjects[:_MOST_RUNS]
    tables = {_table_key(own): own.data for own in detailed}
    titles = dict(zip(tables, distinct([*map(background.name_of, tables.values())]), strict=True))
    parts = _conclusions(subjects, names) if len(subjects) > 1 else []
    for number, (subject, name) in enumerate(zip(detailed, names, strict=False)):
        listener(Progress(number / len(detailed), f"Describing {name}"))
        parts += _run(subject, name, titles[_table_key(subject)])
    summaries = (
        section(titles[key], partial(background.data_summary, data)) for key, data in tables.items()
    )
    parts += _chapter("Data", [part for summary in summaries for part in summary])
    parts += _chapter("Versions and seeds", section("", partial(background.versions, subjects)))
    files = listed(dict.fromkeys(background.name_of(data) for data in tables.values()), 3)
    what = names[0] if len(subjects) == 1 else counted(len(subjects), "run")
    return Document(f"{what} on {files}", f"Mining Workbench report, {date.today()}", parts)


def _conclusions(subjects: Sequence[Subject], names: list[str]) -> list[Part]:
    parts = []
    tested = [subject for subject in subjects if isinstance(subject.report, Evaluation)]
    scored = [subject.entry for subject in tested]
    if scored and len(scored) - len((board := Leaderboard(scored)).apart) > 1:
        ranking, *curves = section("", partial(comparison, board))
        # A leader that is flawed must not be announced without its flaws.
        leading = board.leader and board.leader.entry.evaluation
        cautions = leading.warnings if leading else []
        warnings = [f"{board.leader.name}: {own}" for own in cautions if board.leader]
        headline = board.headline
        if len({subject.entry.data for subject in subjects}) > 1:
            ranked = next(run for at, run in enumerate(tested) if at not in board.apart)
            headline = f"On {background.name_of(ranked.data)}: {headline}"
        ranking = replace(ranking, headline=headline, warnings=warnings[:_MOST_WARNINGS])
        parts = _chapter("Comparison", [ranking, *curves])
    rows = [
        [name, " Warning: ".join([own.report.headline, *own.warnings])]
        for name, own in zip(names, subjects, strict=True)
    ]
    overview = grids.listing(["Run", "Result"], rows, (), "runs")
    if len(subjects) > _MOST_RUNS:
        overview.cut += f" Only the first {_MOST_RUNS} runs are described in full."
    return parts + _chapter("All runs", [overview])


def _run(subject: Subject, name: str, table: str) -> list[Part]:
    report = subject.report
    about = [report.method, subject.entry.size, table]
    warnings = subject.warnings
    opening = Part(
        chapter=name,
        headline=report.headline,
        warnings=warnings[:_MOST_WARNINGS],
        caption=" · ".join(filter(None, about)),
        cut=grids.first_of(_MOST_WARNINGS, len(warnings), "warnings"),
    )
    parts = [opening, *findings(report, subject.title)]
    for title, view in subject.views:
        parts += section(title, partial(_view, view))
    parts += section("What was done to the data", partial(background.recipe, subject))
    return parts + section("Settings", partial(background.settings, subject))


def _view(view: Callable[[], View]) -> list[Part]:
    return parts_of(view())


def _chapter(title: str, parts: list[Part]) -> list[Part]:
    return [replace(parts[0], chapter=title), *parts[1:]]


def _names(subjects: Sequence[Subject]) -> list[str]:
    """With what differs, where a technique was run more than once."""
    counts = Counter(own.title for own in subjects)
    pairs = zip(subjects, differences([own.entry for own in subjects]), strict=True)
    return distinct(
        [
            f"{own.title} ({grids.clipped(text, 80)})"
            if counts[own.title] > 1 and text
            else own.title
            for own, text in pairs
        ]
    )


def _table_key(subject: Subject) -> object:
    """The same file with other roles or kinds is summed up anew."""
    data = subject.data
    columns = (*data.roles.items(), *data.kinds.values()) if isinstance(data, Dataset) else ()
    return subject.source, columns
