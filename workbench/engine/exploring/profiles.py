"""A line of figures for each column."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from workbench.api.views import TableColumn, TableView
from workbench.data.columns import counted, format_number, format_share
from workbench.engine.exploring.asking import Answer, Form, Lead
from workbench.engine.exploring.table import Explored
from workbench.learning.threads import available_cores, map_threads

_FIGURES = {
    "Mean": "",
    "SD": "The standard deviation, dividing by one less than the count. For dates, in days.",
    "Min": "The least value.",
    "Q1": "The first quartile: a quarter of the values lie below it.",
    "Median": "Half of the values lie below it.",
    "Q3": "The third quartile: a quarter of the values lie above it.",
    "Max": "The greatest value.",
}
_COMMONEST = 3
_LONGEST_LABEL = 24


@dataclass(frozen=True)
class ColumnProfile:
    """``figures`` are those of the ``count`` finite values. ``commonest`` holds shares."""

    count: int
    distinct: int
    commonest: list[tuple[str, float]]
    figures: dict[str, float] = field(default_factory=dict)


def profile_of(table: Explored, name: str) -> ColumnProfile:
    if not table.is_number(name):
        categories = table.categories(name)
        counts = categories.counts
        top = np.argsort(-counts, kind="stable")[:_COMMONEST]
        commonest = [(categories.labels[k], counts[k] / counts.sum()) for k in top if counts[k]]
        count = table.size(categories.codes >= 0)
        return ColumnProfile(count, int(np.count_nonzero(counts)), commonest)
    known = table.distribution(name)
    ordered, total = known.values, known.total
    if len(ordered) == 0:
        return ColumnProfile(0, 0, [])
    starts = known.starts()
    runs = np.diff(known.before(np.append(starts, len(ordered))))
    mode = table.show(name, ordered[starts[runs.argmax()]], 10), runs.max() / total
    # Measured from the middle and scaled, so that nothing overflows and a constant has no spread.
    five = ordered[0], *map(known.quantile, (0.25, 0.5, 0.75)), ordered[-1]
    scale = max(-ordered[0], ordered[-1]) or 1.0
    scale = 2.0 ** (np.frexp(scale)[1] - 1)
    apart = ordered / scale - five[2] / scale
    mean = np.average(apart, weights=known.weights)
    apart -= mean
    variance = np.average(np.square(apart, out=apart), weights=known.weights)
    spread = np.sqrt(variance * total / (total - 1)) * scale if total > 1 + 1e-9 else np.nan
    values = (five[2] / scale + mean) * scale, spread, *five
    figures = dict(zip(_FIGURES, map(float, values), strict=True))
    count = len(ordered) if table.counts is None else int(total)
    return ColumnProfile(count, len(starts), [mode], figures)


def profiles(form: Form) -> Answer:
    table, names = form.table, form.table.names
    found = map_threads(partial(profile_of, table), names, available_cores())
    counts = np.array([own.count for own in found])
    present = np.array([table.size(table.data.frame[name].notna().to_numpy()) for name in names])
    columns = [
        TableColumn("Column", names),
        TableColumn("Count", counts, "count", f"The {table.unit}s that have a value."),
        TableColumn("Missing", table.size() - present, "count"),
    ]
    if (present > counts).any():
        columns.append(TableColumn("Infinite", present - counts, "count"))
        form.remark("Infinite values are left out of the figures.")
    columns.append(TableColumn("Distinct", np.array([own.distinct for own in found]), "count"))
    meaning = "The commonest values, as shares of the count."
    columns.append(TableColumn("Commonest", [_commonest(own) for own in found], help=meaning))
    for title, meaning in _FIGURES.items() if table.numbers else ():
        texts = [_figure(table, name, title, own) for name, own in zip(names, found, strict=True)]
        columns.append(TableColumn(title, texts, "figure", meaning))
    if table.data.reading.get("layout") == "lines":
        form.remark("A value here is a whole basket; the histogram counts items.")
    target = table.data.target
    order = f", those that say most about “{target}” first" if target else ""
    caption = (
        f"{counted(len(names), 'column')} of {table.counted()}{order}. Click one for its histogram."
    )
    view = form.finish(TableView(columns), caption)
    return Answer(view, lambda cell: Lead("Histogram", {"Column": names[cell[0]]}))


def _figure(table: Explored, name: str, title: str, profile: ColumnProfile) -> str:
    value = profile.figures.get(title, np.nan)
    if np.isnan(value):
        return ""
    least, most = profile.figures["Min"], profile.figures["Max"]
    if table.data.kinds[name] == "date":
        if title == "SD":
            return f"{format_number(value, 4)} days"
        return table.show(name, np.floor(value) if most - least > 30 else value)
    # Values that differ little for their size, such as latitudes, need more digits.
    size, span = max(abs(least), abs(most)), most - least
    extra = int(np.log10(size / span)) if 0 < span < size and title != "SD" else 0
    return format_number(value, 4 + min(extra, 11))


def _commonest(profile: ColumnProfile) -> str:
    if profile.distinct == profile.count > 1:
        return "all differ"
    return ", ".join(
        f"{label[:_LONGEST_LABEL]}{'…' * (len(label) > _LONGEST_LABEL)} ({format_share(share)})"
        for label, share in profile.commonest
    )
