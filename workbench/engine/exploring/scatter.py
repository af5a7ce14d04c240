"""Two columns against each other, and every pair of a few."""

from itertools import combinations

import numpy as np

from workbench.api.charts import ChartView, Scatter, ScatterMatrix
from workbench.api.technique import Selection
from workbench.api.views import Region
from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.weighted import weights_at
from workbench.engine.exploring.asking import Answer, Colouring, Form, Lead, extent, touched
from workbench.engine.exploring.binning import binned, tally
from workbench.engine.exploring.table import Explored
from workbench.errors import WorkbenchError

_JITTER = 0.3
_WIDEST_JITTERED = 20
_MOST_PANELS, _USUAL_PANELS = 8, 4
_MOST_POINTS_IN_PANEL = 1_000
_CELLS_ACROSS_MATRIX = 220
_DIAGONAL_DETAIL = 0.4


def scatter(form: Form) -> Answer:
    table, target = form.table, form.table.data.target
    if len(table.names) < 2:
        raise WorkbenchError("A scatter plot needs two columns.")
    first, second = _best_axes(table)[:2]
    x = form.pick("X", table.names, first)
    second = target if target and table.is_number(target) else second
    y = form.pick("Y", table.names, first if x == second else second)
    colouring = form.colouring(x, y)
    rows = np.flatnonzero(form.near(form.known(x, y), x, y))
    if len(rows) == 0:
        return form.nothing(f"No row has both “{x}” and “{y}”.")
    reaches = {name: _jitter(table, name, table.cells(name)[rows]) for name in (x, y)}
    if any(reaches.values()):
        form.remark("Equal values are spread out a little.")

    _remark_on_points(form)

    def within(name: str, ends: tuple[float, float]) -> Bools:
        low, high = touched(ends, reaches[name]) if reaches[name] else ends
        return (table.cells(name) >= low) & (table.cells(name) <= high)

    def select(item: int | Region) -> Selection:
        if isinstance(item, Region):
            found = rows[(within(x, item.x) & within(y, item.y))[rows]]
        else:
            # Rows with the same values lie under the point that was clicked.
            same = [table.cells(name)[rows] == table.cells(name)[item] for name in (x, y)]
            found = rows[same[0] & same[1]]
        return Selection(found, f"{extent(table, x, found)} AND {extent(table, y, found)}")

    rng = np.random.default_rng(0)
    places = [_spread(table.cells(name)[rows], reaches[name], rng) for name in (x, y)]
    named = dict(zip(colouring.colours.tolist(), colouring.names, strict=True))
    names = [named.get(colour, "") for colour in range(max(named) + 1)]
    colours = colouring.colours[colouring.groups[rows]]
    mark = Scatter(places[0], places[1], rows, colours, names, label=named.get(-1, ""))
    view = ChartView([mark], x, y, x_column=table.column(x), y_column=table.column(y))
    caption = f"“{y}” against “{x}” in {table.counted(rows)}{colouring.phrase}."
    return Answer(form.finish(view.for_display(), caption), select)


def _remark_on_points(form: Form) -> None:
    if form.table.weights is not None:
        form.remark("A point is one row, whatever its weight.")


def _best_axes(table: Explored) -> list[str]:
    """Numeric inputs before nominal ones, and both before the target and what is set aside."""
    roles = table.data.roles

    def place(name: str) -> tuple[bool, bool]:
        return roles[name] != "input", not table.is_number(name)

    return sorted(table.names, key=place)


def _jitter(table: Explored, name: str, cells: Floats) -> float:
    """How far to spread labels and small whole numbers, whose points would hide each other."""
    if not table.is_number(name):
        return _JITTER
    is_narrow = len(cells) > 1 and cells.max() <= cells.min() + _WIDEST_JITTERED
    return _JITTER if is_narrow and (cells == np.floor(cells)).all() else 0


def _spread(cells: Floats, reach: float, rng: np.random.Generator) -> Floats:
    return cells + rng.uniform(-reach, reach, len(cells)) if reach else cells


def matrix(form: Form) -> Answer:
    table, numbers = form.table, form.table.numbers
    if len(numbers) < 2:
        raise WorkbenchError("A scatter matrix needs two numeric or date columns.")
    sizes = [str(size) for size in range(2, min(len(numbers), _MOST_PANELS) + 1)]
    size = int(form.pick("Columns", sizes, str(min(len(numbers), _USUAL_PANELS))))
    start = 0
    if size < len(numbers):
        start = numbers.index(form.pick("Starting at", numbers[: len(numbers) - size + 1]))
    names = numbers[start : start + size]
    colouring = form.colouring(*names)
    if (gaps := np.logical_or.reduce([np.isnan(table.cells(name)) for name in names])).any():
        form.remark(f"Left out of some panels for missing values: {table.counted(gaps)}.")
    rows = np.flatnonzero(form.near(np.ones(len(table), bool), *names))
    mark = _panels(table, names, rows, colouring)
    _remark_on_points(form)

    def select(item: int) -> Lead:
        y, x = (names[position] for position in divmod(item, size))
        return Lead("Histogram", {"Column": x}) if x == y else Lead("Scatter", {"X": x, "Y": y})

    which = f"{size} of " * (size < len(numbers)) + f"the {len(numbers):,} numeric columns"
    caption = f"Each pair of {which}, in {table.counted(rows)}{colouring.phrase}."
    view = ChartView([mark], hint="Click a panel to see it large.")
    return Answer(form.finish(view, caption), select)


def _panels(table: Explored, names: list[str], rows: Ints, colouring: Colouring) -> ScatterMatrix:
    # In a random order, the last row to land in a cell is a fair choice to stand for it.
    rng = np.random.default_rng(0)
    rows = rng.permutation(rows)
    groups, n_groups = colouring.groups[rows], len(colouring.names)
    shares = np.full((len(names), len(rows)), np.nan)
    bars: list[Ints] = []
    for name, own in zip(names, shares, strict=True):
        values = table.cells(name)[rows]
        known = ~np.isnan(values)
        if not known.any():
            bars.append(np.zeros((1, n_groups), np.int64))
            continue
        values, drawn = values[known], rows[known]
        bar, edges = binned(
            values, table.data.kinds[name] == "date", _DIAGONAL_DETAIL, table.size(drawn)
        )
        bars.append(
            tally(bar, len(edges) - 1, groups[known], n_groups, weights_at(table.weights, drawn))
        )
        values = _spread(values, _jitter(table, name, values), rng)
        own[known] = (values / 2 - edges[0] / 2) / (edges[-1] / 2 - edges[0] / 2)
    grid = _CELLS_ACROSS_MATRIX // len(names)
    cells = [_steps(own, grid) for own in shares]
    pairs, places, members, counts = [], [], [], []
    for a, b in combinations(range(len(names)), 2):
        kept, sizes = _thinned(cells[a], cells[b], grid)
        pairs.append(np.tile([a, b], (len(kept), 1)))
        places.append(np.column_stack([shares[a][kept], shares[b][kept]]))
        members.append(groups[kept])
        counts.append(sizes)
    return ScatterMatrix(
        names,
        np.concatenate(pairs),
        np.concatenate(places),
        np.concatenate(members),
        np.concatenate(counts),
        bars,
        colouring.names,
        colouring.colours,
        np.arange(len(names) ** 2).reshape(len(names), -1),
    )


def _steps(shares: Floats, count: int) -> Ints:
    """Each share's step out of ``count``; a missing one gets a further step of its own."""
    return np.fmin(shares * (count - 1e-6), count).astype(np.int32)


def _thinned(across: Ints, down: Ints, grid: int) -> tuple[Ints, Ints]:
    """The points to draw in a panel, and how many rows each stands for."""
    if len(across) <= _MOST_POINTS_IN_PANEL:
        kept = np.flatnonzero((across < grid) & (down < grid))
        return kept, np.ones(len(kept), np.int64)
    cells = (across * (grid + 1) + down).astype(np.int64)
    last = np.zeros((grid + 1) ** 2, np.int64)
    last[cells] = np.arange(len(cells))
    counts = np.bincount(cells, minlength=len(last)).reshape(grid + 1, -1)[:grid, :grid]
    return last.reshape(grid + 1, -1)[:grid, :grid][counts > 0], counts[counts > 0]
