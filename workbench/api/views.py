"""What renderers return. Views hold only data; the host has one widget for each kind."""

from dataclasses import field
from functools import cached_property
from typing import Literal

import numpy as np

from workbench.data.arrays import Array, Ints
from workbench.data.columns import format_count, format_number, format_share
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.learning.rules import RuleSet
from workbench.learning.trees.structure import Tree


class View(Record):
    """``caption`` is plain text, shown above the view."""

    caption: str = field(default="", kw_only=True)

    def rows(self, data: Examples, item: int) -> Ints:
        """The positions in ``data`` of the rows behind a node, rule or other item."""
        raise NotImplementedError


class TextView(View):
    text: str


class TreeView(View):
    """``notes`` can add a line of text to each node."""

    tree: Tree
    notes: list[str] | None = None

    def rows(self, data: Examples, item: int) -> Ints:
        from workbench.learning.trees.routing import rows_at

        return rows_at(self.tree, data, item)[0]


class TableColumn(Record):
    """Texts, or numbers shown in a ``format``. NaN is shown as an empty cell."""

    name: str
    values: list[str] | Array
    format: Literal["number", "count", "percent"] = "number"
    help: str = ""

    def text(self, row: int) -> str:
        value = self.values[row]
        if isinstance(value, str):
            return value
        if np.isnan(value):
            return ""
        if np.isinf(value):
            return "∞" if value > 0 else "−∞"
        if self.format != "number":
            return format_count(value) if self.format == "count" else format_share(value)
        if self._decimals is None:
            return format_number(value, 4)
        return f"{round(value, self._decimals) + 0.0:,.{self._decimals}f}"

    @cached_property
    def _decimals(self) -> int | None:
        """The same for the whole column, so that its numbers line up; None for extreme sizes."""
        numbers = np.abs(np.asarray(self.values, np.float64))
        largest = numbers[np.isfinite(numbers)].max(initial=0) or 1
        if not 1e-6 <= largest < 1e12:
            return None
        magnitude = int(np.floor(np.log10(largest)))
        return max(0, 4 - magnitude) if magnitude >= 0 else max(4, 2 - magnitude)


class TableView(View):
    """A sortable table, with one row emphasised if ``highlight`` names it."""

    columns: list[TableColumn]
    highlight: int | None = None


class RulesView(View):
    """Rules with their coverage and accuracy.

    Rules that are a tree's paths name it and their ``leaves``, so that rows with missing values
    are found where the tree sends them.
    """

    rules: RuleSet
    tree: Tree | None = None
    leaves: Ints | None = None

    def rows(self, data: Examples, item: int) -> Ints:
        if self.tree is not None and self.leaves is not None:
            return TreeView(self.tree).rows(data, int(self.leaves[item]))
        covered = self.rules.covers(item, data)
        if self.rules.reading == "ordered":
            for earlier in range(item):
                covered &= ~self.rules.covers(earlier, data)
        return np.flatnonzero(covered)


class Line(Record):
    """A line through points, with a band of ± ``spread`` around it."""

    label: str
    x: Array
    y: Array
    spread: Array | None = None


class Guide(Record):
    """A dashed vertical line that marks a position, such as the chosen value."""

    label: str
    x: float


class ChartView(View):
    marks: list[Line | Guide]
    x_label: str = ""
    y_label: str = ""
    log_x: bool = False
    percent_y: bool = False
