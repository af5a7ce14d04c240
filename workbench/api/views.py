"""What renderers return. Views hold only data; the host has one widget for each kind."""

from dataclasses import field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from workbench.data.arrays import Array, Bools, Floats, Ints
from workbench.data.columns import format_count, format_number, format_share
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.learning.rules import RuleSet
from workbench.learning.trees.structure import Tree


class Pick(Record):
    """A drop-down list. The position of the chosen label comes back as the option ``name``."""

    name: str
    title: str
    labels: list[str]
    value: int


class Slider(Record):
    """A whole number from ``low`` to ``high``, which comes back as the option ``name``."""

    name: str
    title: str
    low: int
    high: int
    value: int


Control = Pick | Slider


class Region(Record):
    """A rectangle that was dragged on a chart."""

    x: tuple[float, float]
    y: tuple[float, float]

    def holds(self, x: Array, y: Array) -> Bools:
        return (self.x[0] <= x) & (x <= self.x[1]) & (self.y[0] <= y) & (y <= self.y[1])


class View(Record):
    """``caption`` is plain text, shown above the view. Changing one of the ``controls`` calls the
    renderer again."""

    caption: str = field(default="", kw_only=True)
    controls: list[Control] = field(default_factory=list, kw_only=True)

    def rows(self, data: Any, item: Any) -> Ints:
        """The positions in ``data`` of the rows behind a node, rule or other item."""
        raise NotImplementedError

    def for_display(self) -> "View":
        """The view as it is sent to the window, without detail that no screen could show."""
        return self


class TextView(View):
    text: str


class ImageView(View):
    """RGBA ``pixels[row, column]``, of which ``ratio`` make one point on screen."""

    pixels: Array
    ratio: float = 1.0


class TreeView(View):
    """``notes`` can add a short line of text to each node's card.

    ``conclusions`` can give leaves an equation, which shows under the card; "" is none.
    """

    tree: Tree
    notes: list[str] | None = None
    conclusions: list[str] | None = None

    def describe(self, node: int) -> str:
        return self.tree.describe(node, self.conclusions[node] if self.conclusions else "")

    def rows(self, data: Examples, item: int) -> Ints:
        from workbench.learning.trees.routing import rows_at

        return rows_at(self.tree, data, item)[0]


class TableColumn(Record):
    """Texts, or numbers shown in a ``format``. NaN is shown as an empty cell.

    Texts in the format "figure" line up like numbers. ``shades`` from -1 to 1 tint the cells.
    """

    name: str
    values: list[str] | Array
    format: Literal["number", "count", "percent", "figure"] = "number"
    help: str = ""
    shades: Floats | None = None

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
    """A sortable table, with one row emphasised if ``highlight`` names it.

    A click on a row selects its number among the ``items``, for the renderer's ``select``.
    The columns at the positions ``wrapped`` hold long text.
    """

    columns: list[TableColumn]
    highlight: int | None = None
    items: Ints | None = None
    wrapped: list[int] = field(default_factory=list)


class RulesView(View):
    """Rules with their coverage and accuracy.

    Rules that are a tree's paths name it and their ``leaves``, so that rows with missing values
    are found where the tree sends them. ``conclusions`` can replace the outcomes, as with
    equations, and ``extra`` adds columns.
    """

    rules: RuleSet
    tree: Tree | None = None
    leaves: Ints | None = None
    conclusions: list[str] | None = None
    extra: list[TableColumn] = field(default_factory=list)

    def describe(self, rule: int) -> str:
        if self.conclusions is None:
            return self.rules.describe(rule)
        conclusion = f"{self.rules.target.name} = {self.conclusions[rule]}"
        return f"IF {self.rules.premise(rule)} THEN {conclusion}"

    def rows(self, data: Examples, item: int) -> Ints:
        if self.tree is not None and self.leaves is not None:
            return TreeView(self.tree).rows(data, int(self.leaves[item]))
        if self.rules.reading in ("ordered", "nearest"):
            return np.flatnonzero(self.rules.deciding(data) == item)
        return np.flatnonzero(self.rules.covers(item, data))


class StackView(View):
    """Several views, one above another. Selections come from the first."""

    views: list[View]

    def rows(self, data: Any, item: int | Region) -> Ints:
        return self.views[0].rows(data, item)

    def for_display(self) -> "StackView":
        return replace(self, views=[view.for_display() for view in self.views])
