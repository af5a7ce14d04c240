"""Which numeric columns move together: a heat map, or a list of the strongest pairs."""

from itertools import combinations

import numpy as np

from workbench.api.charts import ChartView, HeatMap
from workbench.api.views import TableColumn, TableView
from workbench.data.arrays import Floats, Ints
from workbench.data.columns import counted
from workbench.engine.exploring.asking import Answer, Form, Lead
from workbench.engine.exploring.coefficients import Correlations
from workbench.errors import WorkbenchError

_ALL = "(all columns)"
_MOST_IN_MAP = 20
_MOST_PAIRS = 200
_MOST_COLUMNS = 3_000


def correlations(form: Form) -> Answer:
    table = form.table
    varied = {name: cells for name in table.numbers if _varies(cells := table.cells(name))}
    names = list(varied)[:_MOST_COLUMNS]
    if len(names) < 2:
        raise WorkbenchError(
            "Correlations need two numeric or date columns whose values vary. "
            "The cross-table relates nominal ones."
        )
    method = form.pick("Method", ["Pearson", "Spearman"])
    usual = "Heat map" if len(names) <= _MOST_IN_MAP else "Strongest pairs"
    as_map = form.pick("Show", ["Heat map", "Strongest pairs"], usual) == "Heat map"
    if method not in table.correlations:
        columns, by_rank = [varied[name] for name in names], method == "Spearman"
        table.correlations[method] = Correlations(columns, by_rank, table.weights, table.counts)
    found = table.correlations[method]
    if n_flat := len(table.numbers) - len(varied):
        form.remark(f"Left out as constant or empty: {counted(n_flat, 'column')}.")
    if len(names) < len(varied):
        form.remark(f"Only the first {len(names):,} numeric columns are compared.")
    return (_heat_map if as_map else _pair_list)(form, names, found, method)


def _varies(cells: Floats) -> bool:
    return bool(np.fmin.reduce(cells) < np.fmax.reduce(cells))


def _strongest(found: Correlations, pairs: Ints) -> Ints:
    strengths = np.nan_to_num(np.abs(found.values[pairs[:, 0], pairs[:, 1]]), nan=-1)
    return pairs[np.argsort(-strengths, kind="stable")]


def _all_pairs(count: int) -> Ints:
    return np.column_stack(np.triu_indices(count, 1))


def _heat_map(form: Form, names: list[str], found: Correlations, method: str) -> Answer:
    kept, which = list(range(len(names))), f"{len(names)} numeric columns"
    if len(names) > _MOST_IN_MAP:
        ranked = _strongest(found, _all_pairs(len(names)))[: _MOST_IN_MAP**2]
        kept = list(dict.fromkeys(ranked.ravel().tolist()))[:_MOST_IN_MAP]
        which = f"the {len(kept)} of {len(names):,} numeric columns with the strongest pairs"
    found.settle(list(combinations(kept, 2)))
    cells, shown = np.ix_(kept, kept), [names[position] for position in kept]
    values = found.values[cells]
    _remark_on_gaps(form, found.counts[cells].min())
    if np.isnan(values).any():
        form.remark("A blank pair has too few different values.")

    def select(item: int) -> Lead:
        y, x = (shown[position] for position in divmod(item, len(shown)))
        return Lead("Histogram", {"Column": x}) if x == y else Lead("Scatter", {"X": x, "Y": y})

    items = np.arange(values.size).reshape(values.shape)
    mark = HeatMap(values, shown, shown, centre=0, reach=1, decimals=2, items=items)
    view = ChartView([mark], hint="Click a cell for its scatter plot.")
    caption = f"{method} correlations of {which}, in {form.table.counted()}."
    return Answer(form.finish(view, caption), select)


def _pair_list(form: Form, names: list[str], found: Correlations, method: str) -> Answer:
    pairs = _all_pairs(len(names))
    if (partner := form.pick("With", [_ALL, *names])) != _ALL:
        own = names.index(partner)
        pairs = np.array([(own, other) for other in range(len(names)) if other != own])
    n_pairs, pairs = len(pairs), _strongest(found, pairs)[:_MOST_PAIRS]
    found.settle([(a, b) for a, b in pairs.tolist()])
    first, second = _strongest(found, pairs).T
    values, counts = found.values[first, second], found.counts[first, second]
    _remark_on_gaps(form, counts.min())
    units = f"{form.table.unit}s"
    fields = [
        TableColumn("Column", [names[position] for position in first]),
        TableColumn("With", [names[position] for position in second]),
        TableColumn("Correlation", values, shades=np.nan_to_num(values)),
        TableColumn(units.capitalize(), counts, "count", f"The {units} that have both values."),
    ]
    which = f"The strongest {len(pairs):,} of " * (len(pairs) < n_pairs) + counted(n_pairs, "pair")
    caption = f"{which} by {method} correlation. Click one for its scatter plot."

    def select(cell: tuple[int, int]) -> Lead:
        return Lead("Scatter", {"X": names[second[cell[0]]], "Y": names[first[cell[0]]]})

    return Answer(form.finish(TableView(fields), caption), select)


def _remark_on_gaps(form: Form, fewest: float) -> None:
    if most := form.table.size() - fewest:
        form.remark(
            f"Left out of a pair for missing values: up to {counted(most, form.table.unit)}."
        )
