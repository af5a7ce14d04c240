"""What the window asks of a view, and what it gets back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbench.api.technique import Request, Selection
from workbench.api.views import Control, Pick, TextView, View
from workbench.data.arrays import Bools, Ints
from workbench.data.columns import counted
from workbench.data.records import Record
from workbench.engine.exploring.table import Explored

NONE = "(none)"
GREY = -1

_MOST_CLASS_COLOURS, _MOST_COLOURS = 24, 11


class Wish(Request):
    """``picks`` holds the labels that the user chose, which outlast a change to the columns."""

    picks: dict[str, str] = field(default_factory=dict)


class Lead(Record):
    """Another tab to show, with these of its picks changed."""

    title: str
    picks: dict[str, str]


@dataclass(frozen=True)
class Answer:
    """``select`` takes a chart's item or region, or the line and column of a table's cell."""

    view: View
    select: Callable[[Any], Selection | Lead] = lambda item: Selection(np.zeros(0, np.int64))


@dataclass(frozen=True)
class Colouring:
    """Each row's group, and each group's name and position among the class colours."""

    groups: Ints
    names: list[str]
    colours: Ints
    phrase: str = ""


class Form:
    """Gives a view the user's choices, and collects the controls and remarks that go with it."""

    def __init__(self, table: Explored, wish: Wish) -> None:
        self.table, self._wish = table, wish
        self._controls: list[Control] = []
        self._remarks: list[str] = []

    def pick(self, title: str, labels: Sequence[str], default: str | None = None) -> str:
        chosen = self._wish.picks.get(title)
        if chosen is None or chosen not in labels:
            chosen = labels[0] if default is None else default
        self._controls.append(Pick(title, title, list(labels), labels.index(chosen)))
        return chosen

    def colouring(self, *shown: str) -> Colouring:
        """By the target at first, unless that is a number and on an axis already."""
        table, target = self.table, self.table.data.target
        if target in shown and table.is_number(target):
            target = None
        name = self.pick("Colour", [NONE, *table.names], target)
        if name == NONE:
            return Colouring(np.zeros(len(table), np.int64), [""], np.array([plain_colour(table)]))
        most = _MOST_CLASS_COLOURS if name == table.data.target else _MOST_COLOURS
        categories, colours = table.categories(name).commonest(most)
        groups, names = categories.codes, categories.labels
        if name != table.data.target:
            colours = np.where(colours < 0, GREY, np.arange(len(colours)))
        if (groups < 0).any():
            if GREY in colours:
                names = [*names[:-1], "(others or missing)"]
            else:
                names, colours = [*names, "(missing)"], np.append(colours, GREY)
            groups = np.where(groups < 0, len(names) - 1, groups)
        return Colouring(groups, names, colours, f", coloured by “{name}”")

    def known(self, *names: str) -> Bools:
        """The rows that have a value in all these columns. The caption counts the others."""
        known = ~np.logical_or.reduce([np.isnan(self.table.cells(name)) for name in names])
        if not known.all():
            frame, kinds = self.table.data.frame, self.table.data.kinds
            is_infinite = any(kinds[n] == "numeric" and np.isinf(frame[n]).any() for n in names)
            cause = "missing or infinite" if is_infinite else "missing"
            self.remark(f"Left out for {cause} values: {self.table.counted(~known)}.")
        return np.asarray(known)

    def near(self, rows: Bools, *names: str) -> Bools:
        """These rows without those that lie far out, unless the user wants the whole range."""
        far = np.zeros(len(rows), bool)
        for name in names:
            (low, high), cells = self.table.usual_range(name), self.table.cells(name)
            far |= (cells < low) | (cells > high)
        far &= rows
        if not far.any() or self.pick("Range", ["Usual", "Whole"]) == "Whole":
            return rows
        self.remark(f"Far outside the usual range, and not drawn: {self.table.counted(far)}.")
        return rows & ~far

    def remark(self, text: str) -> None:
        self._remarks.append(text)

    def finish(self, view: View, caption: str) -> View:
        table, remarks = self.table, [*self._remarks]
        if table.weights is not None:
            source = "".join(f" “{name}”" for name in table.data.names_with("weight"))
            kind = "sampling weights" if table.counts is None else "counts"
            remarks.append(f"Figures are weighted by the {kind}{source and ' in'}{source}.")
        if table.n_weightless and table.counts is None:
            remarks.append(f"Left out for having no weight: {counted(table.n_weightless, 'row')}.")
        caption = " ".join([caption, *remarks]).strip()
        return replace(view, caption=caption, controls=self._controls)

    def nothing(self, reason: str) -> Answer:
        return Answer(self.finish(TextView(reason), ""))


def plain_colour(table: Explored) -> int:
    """The colour of marks that stand for no class: grey, where the first colour is a class's."""
    target = table.data.target
    return GREY if target and not table.is_number(target) else 0


def touched(ends: tuple[float, float], reach: float) -> tuple[int, int]:
    """The first and last whole position that a drag touches, where marks reach this far."""
    return int(np.ceil(ends[0] - reach)), int(np.floor(ends[1] + reach))


def extent(table: Explored, name: str, rows: Ints) -> str:
    """The values that these rows have in a column, from the least to the greatest."""
    if len(rows) == 0:
        return f"{name}: none here"
    cells = table.cells(name)[rows]
    if table.is_number(name):
        ends = [table.show(name, end, 10) for end in (cells.min(), cells.max())]
    else:
        ends = [table.categories(name).labels[int(end)] for end in (cells.min(), cells.max())]
    return f"{name}: {' to '.join(dict.fromkeys(ends))}"
