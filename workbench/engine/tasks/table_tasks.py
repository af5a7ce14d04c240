"""The window's jobs that sort and filter the table of rows. They change only what is shown."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools, Ints
from workbench.data.columns import Column
from workbench.data.examples import Examples, encode
from workbench.data.kinds import as_texts
from workbench.data.records import Record
from workbench.engine.processes.worker_process import Host
from workbench.engine.sharing.shared_data import SharedData
from workbench.errors import WorkbenchError
from workbench.learning.formulas.checking import check
from workbench.learning.formulas.dates import read_local_date
from workbench.learning.formulas.evaluation import evaluate
from workbench.learning.formulas.operations import read_number
from workbench.learning.formulas.parsing import parse
from workbench.learning.formulas.tokens import spell_name, spell_text
from workbench.learning.formulas.tree import names_in

_LOOKS_LIKE_FORMULA = re.compile(r"[=<>≠≤≥\[(＝＜＞≦≧]")


class ShownRows(Record):
    """``formula`` keeps the same rows as a filter step. With a ``mistake``, nothing is filtered."""

    rows: Ints
    formula: str = ""
    mistake: str = ""


def arrange(
    host: Host, data: SharedData, wanted: str, sorted_by: str | None, descending: bool
) -> ShownRows:
    """The rows that match a formula or a search, in a stable order with missing values last."""
    rows, formula, mistake = data.rows, "", ""
    positions = np.arange(len(rows))
    if wanted:
        try:
            holds, formula = _filter(data, wanted)
            positions = positions[holds]
        except WorkbenchError as error:
            mistake = str(error)
    if sorted_by is not None:
        positions = positions[_order(data, sorted_by, positions, descending)]
    return ShownRows(rows[positions], formula, mistake)


def conditions_for(data: SharedData, name: str, row: int) -> dict[str, str]:
    """Formulas about one cell, by their titles. Quick enough for the window's own process."""
    column, text, field = data.columns[name], data.text(name, row), spell_name(name)
    found = {}
    if text is not None:
        value = spell_text(text)
        if column.kind == "numeric":  # the shown digits may not equal the number
            cells = replace(data, columns={name: column}, kept_file="").open().frame[name]
            value = repr(float(cells.iloc[row])).removesuffix(".0")
        signs = {"=": "=", "≠": "!="}
        if column.kind in ("numeric", "date") or column.ordered:
            signs |= {"≥": ">=", "≤": "<="}
        if value not in ("inf", "-inf"):
            found = {f"{name} {s} {text[:40]}": f"{field} {signs[s]} {value}" for s in signs}
    return found | {f"{name} {t}": f"{field} {t}" for t in ("is missing", "is not missing")}


def _filter(data: SharedData, wanted: str) -> tuple[Bools, str]:
    try:
        names = names_in(parse(wanted, data.columns))
        if not names:
            raise WorkbenchError("A condition needs a column, as in: age > 30")
        rows = _examples(data, [name for name in names if name in data.columns])
        others = [column for name, column in data.columns.items() if name not in names]
        tree = check(wanted, [*rows.inputs, *others], "condition", labels=True)
    except WorkbenchError:
        holds, formula = _search(data, wanted)
        if not formula and _LOOKS_LIKE_FORMULA.search(wanted):
            raise
        return holds, formula
    return evaluate(tree, rows)[0] == 1, wanted


def _search(data: SharedData, text: str) -> tuple[Bools, str]:
    """Rows with this in a label, or as a number or a day."""
    tests = dict.fromkeys(("nominal", "text"), "contains({name}, {quoted})")
    if read_number(text) is not None:
        tests["numeric"] = "{name} = {text}"
    if "-" in text and read_local_date(text) is not None:
        tests["date"] = "{name} = {quoted}" if ":" in text else "date({name}) = {quoted}"
    holds, found = np.zeros(data.n_kept, bool), []
    for name, column in data.columns.items():
        if test := tests.get(column.kind):
            formula = test.format(name=spell_name(name), quoted=spell_text(text), text=text)
            if column.kind == "text":  # without a million labels to make
                holding = pc.match_substring(_lowered(data, name), text.lower())
                own = np.asarray(holding.fill_null(False))
            else:
                rows = _examples(data, [name])
                own = evaluate(check(formula, rows.inputs), rows)[0] == 1
            if own.any():
                holds |= own
                found.append(formula)
    return holds, " or ".join(found)


def _order(data: SharedData, name: str, positions: Ints, descending: bool) -> Ints:
    if data.columns[name].kind == "text":
        texts = _lowered(data, name).take(positions)
        return np.asarray(pc.array_sort_indices(texts, "descending" if descending else "ascending"))
    keys = _examples(data, [name]).by_column[0][positions]
    keys = -keys if descending else keys
    # NumPy's quick sort, without NaN and with ties put right afterwards, beats its stable one.
    is_missing = np.isnan(keys)
    known = np.flatnonzero(~is_missing)
    order = known[np.argsort(keys[known])]
    ordered = keys[order]
    if not (is_new := ordered[1:] != ordered[:-1]).all():
        runs = np.append(0, np.cumsum(is_new)) * len(keys)
        order = np.sort(runs + order) - runs
    return np.concatenate([order, np.flatnonzero(is_missing)])


def _lowered(data: SharedData, name: str) -> pa.Array:
    """A text column as ``str.lower`` gives it, which formulas use and Arrow's own differs from."""
    cells = replace(data, columns={name: data.columns[name]}).open().frame[name]
    texts = as_texts(cells).combine_chunks()
    is_foreign = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    foreign = pa.array([own.lower() for own in texts.filter(is_foreign).to_pylist()], texts.type)
    lowered = pc.ascii_lower(texts)
    return pc.replace_with_mask(lowered, is_foreign, foreign) if len(foreign) else lowered


def _examples(data: SharedData, names: Collection[str]) -> Examples:
    """Only these columns, since opening one copies it if a step has left rows out."""
    cells, columns = np.empty((len(names), data.n_kept)), []
    for at, name in enumerate(names):
        column = data.columns[name]
        frame = replace(data, columns={name: column}).open().frame
        if column.kind == "text":
            codes, labels = pd.factorize(frame[name])
            column = Column(name, "nominal", tuple(labels.tolist()))
            cells[at] = np.where(codes < 0, np.nan, codes)
        else:
            cells[at] = encode(frame, [column]).by_column[0]
        columns.append(column)
    return Examples.unlabelled(cells, columns)
