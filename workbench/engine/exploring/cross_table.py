"""Counts of one column's values against another's, and whether the two are related."""

from dataclasses import dataclass

import numpy as np

from workbench.api.technique import Selection
from workbench.api.views import TableColumn, TableView
from workbench.data.arrays import Array, Floats, Ints
from workbench.data.columns import counted, format_count, format_number, format_share
from workbench.data.weighted import value_counts
from workbench.engine.exploring.asking import Answer, Form
from workbench.engine.exploring.binning import tally
from workbench.errors import WorkbenchError

_MOST_LINES, _MOST_COLUMNS = 200, 50
_SHOWN = ("Counts", "Shares of each row", "Shares of each column", "Shares of all")
_LEAST_EXPECTED, _MOST_THIN_CELLS = 5, 0.2  # Cochran's rule
_FAINTEST_RESIDUAL = 2


@dataclass(frozen=True)
class Independence:
    """Pearson's test, with no continuity correction. ``is_reliable`` is about ``p``."""

    chi_square: float
    freedom: int
    p: float
    cramers_v: float
    is_reliable: bool

    def __str__(self) -> str:
        p = "p < 0.0001" if self.p < 1e-4 else f"p = {format_number(self.p, 3)}"
        doubt = "" if self.is_reliable else " (unreliable: many cells expect under 5 rows)"
        return (
            f"Cramér's V {self.cramers_v:.3f}; chi-square {self.chi_square:,.2f}, "
            f"{counted(self.freedom, 'degree')} of freedom, {p}{doubt}."
        )


def independence(down: Ints, across: Ints, weights: Floats | None) -> Independence | None:
    """From the cells that occur, so that two columns of identifiers need no vast table."""
    from scipy.special import chdtrc

    lines, columns = np.bincount(down, weights), np.bincount(across, weights)
    n = lines.sum().item()
    n_lines, n_columns = int(np.count_nonzero(lines)), int(np.count_nonzero(columns))
    if min(n_lines, n_columns) < 2:
        return None
    cells, counts = value_counts(down * len(columns) + across, weights)
    products = lines[cells // len(columns)] * columns[cells % len(columns)]
    in_empty_cells = max(n * n - products.sum().item(), 0) / n
    chi_square = float(((counts - products / n) ** 2 / (products / n)).sum() + in_empty_cells)
    freedom = (n_lines - 1) * (n_columns - 1)
    thin = np.searchsorted(np.sort(columns[columns > 0]), _LEAST_EXPECTED * n / lines[lines > 0])
    return Independence(
        chi_square,
        freedom,
        float(chdtrc(freedom, chi_square)),
        (chi_square / n / (min(n_lines, n_columns) - 1)) ** 0.5,
        bool(thin.sum() <= _MOST_THIN_CELLS * n_lines * n_columns),
    )


def cross_table(form: Form) -> Answer:
    table, roles = form.table, form.table.data.roles
    if len(table.names) < 2:
        raise WorkbenchError("A cross-table needs two columns.")
    best = sorted(table.names, key=lambda name: (roles[name] != "input", table.is_number(name)))
    usual = table.data.target or best[1]
    down = form.pick("Rows", table.names, next(name for name in best if name != usual))
    across = form.pick("Columns", table.names, best[0] if down == usual else usual)
    shown = form.pick("Show", _SHOWN)
    rows = np.flatnonzero(form.known(down, across))
    if len(rows) == 0:
        return form.nothing(f"No row has both “{down}” and “{across}”.")
    every = [table.categories(name).take(rows) for name in (down, across)]
    evidence = table.evidence(rows)
    test = independence(every[0].codes, every[1].codes, evidence)
    lines = every[0].commonest(_MOST_LINES, by_size=True)[0]
    columns = every[1].commonest(_MOST_COLUMNS)[0]
    counts = tally(
        lines.codes, len(lines.labels), columns.codes, len(columns.labels), lines.weights
    )
    n_effective = len(rows) if evidence is None else evidence.sum()
    shades = np.pad(_shades(counts * (n_effective / counts.sum())), (0, 1))
    if test and table.data.weighting == "sampling":
        form.remark(f"The test uses the effective sample size, {n_effective:,.0f}.")
    if shades.any():
        form.remark(
            f"Orange cells hold more {table.unit}s than chance would give, and blue ones fewer."
        )

    def select(cell: tuple[int, int]) -> Selection:
        inside, texts = np.ones(len(rows), bool), []
        for name, side, code in ((down, lines, cell[0]), (across, columns, cell[1] - 1)):
            if 0 <= code < len(side.labels):
                inside &= side.codes == code
                texts.append(f"{name}: {side.labels[code]}")
        return Selection(rows[inside], " AND ".join(texts) or "All")

    parts = zip([*columns.labels, "Total"], _texts(counts, shown), shades.T, strict=True)
    fields = [
        TableColumn(down, [*lines.labels, "Total"]),
        *(
            TableColumn(title, texts, "figure", f"{across}: {title}", own)
            for title, texts, own in parts
        ),
    ]
    caption = f"“{down}” by “{across}” in {table.counted(rows)}. {test or ''}".strip()
    return Answer(form.finish(TableView(fields), caption), select)


def _texts(counts: Array, shown: str) -> list[list[str]]:
    """Column by column, with the totals."""
    full = np.column_stack([counts, counts.sum(axis=1)])
    full = np.vstack([full, full.sum(axis=0)])
    wholes = (1, full[:, -1:], full[-1:], full[-1, -1])[_SHOWN.index(shown)]
    text = format_count if shown == "Counts" else format_share
    return [list(map(text, column)) for column in (full / wholes).T.tolist()]


def _shades(counts: Array) -> Floats:
    """Adjusted residuals, where they are beyond chance, as shares of the largest."""
    down, across = counts.sum(axis=1) / counts.sum(), counts.sum(axis=0) / counts.sum()
    expected = np.outer(down, across) * counts.sum()
    spread = np.sqrt(expected * np.outer(1 - down, 1 - across).clip(0))
    residuals = (counts - expected) / np.where(spread > 0, spread, np.inf)
    residuals[np.abs(residuals) < _FAINTEST_RESIDUAL] = 0
    return np.asarray(residuals / max(np.abs(residuals).max(), 3 * _FAINTEST_RESIDUAL))
