"""Running exported SQL and Python, and comparing them with the model itself."""

import sqlite3
from contextlib import closing
from unicodedata import normalize

import numpy as np
import pandas as pd

import workbench as wb

TOWNS = ["Köln", "Zürich", "South", "Straße", "Ἀθῆναι", "서울", "ab", "AB", "007", "True"]
RESPELT = [
    spell(town)
    for town in [*TOWNS, "Ab", "7", "7.0", "Bern", "Koln", "?"]
    for spell in (
        str,
        str.upper,
        str.lower,
        lambda text: f"\t{text}\xa0",
        lambda text: f"{text.title()}\r",
        lambda text: normalize("NFD", text),
        lambda text: normalize("NFD", text.upper()),
    )
]


def towns_model():
    """Each town is a class of its own."""
    frame = pd.DataFrame({"town": TOWNS * 6, "y": [f"c{at}" for at in range(len(TOWNS))] * 6})
    return wb.fit("logistic", frame)


def model_and_grid_after_pca():
    """Components are linear, so many rows of the grid lie exactly midway between training rows."""
    rng = np.random.default_rng(6)
    grid = pd.DataFrame(np.indices((30, 8, 4)).reshape(3, -1).T / [10, 1, 1], columns=list("abc"))
    rows = grid.sample(600, replace=True, random_state=rng).assign(y=rng.choice(["p", "q"], 600))
    return wb.fit("cart", wb.load(rows, "y"), steps=[wb.step("pca")], prune="none"), grid


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def records(frame):
    """Rows as dicts of plain values, with None for missing."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def run_sql(sql, frame, table="data"):
    rows = [
        [str(cell) if isinstance(cell, pd.Timestamp) else cell for cell in row.values()]
        for row in records(frame)
    ]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE {quoted(table)} ({', '.join(map(quoted, frame))})")
        places = ", ".join("?" * frame.shape[1])
        database.executemany(f"INSERT INTO {quoted(table)} VALUES ({places})", rows)
        return pd.read_sql_query(sql, database)


def module_of(model):
    names = {}
    exec(compile(model.export("python"), "exported", "exec"), names)
    return names


def _check(model, frame, predictions, probabilities):
    expected = model.predict(frame).tolist()
    if model.target is None or model.target.is_nominal:
        assert predictions == expected
    else:
        np.testing.assert_allclose(predictions, expected, rtol=1e-9, atol=1e-9)
    if model.target is not None and model.target.is_nominal:
        np.testing.assert_allclose(probabilities(), model.predict_proba(frame), atol=1e-10)


def check_sql(model, frame, run=run_sql, **options):
    scored = run(model.export("sql", **options), frame)
    added = scored.iloc[:, frame.shape[1] + 2 :]
    _check(model, frame, scored["prediction"].tolist(), lambda: added.to_numpy(float))


def check_python(model, frame):
    module, rows = module_of(model), records(frame)
    predictions = [module["predict"](row) for row in rows]
    _check(
        model, frame, predictions, lambda: [[*module["predict_proba"](r).values()] for r in rows]
    )


def check_both(model, frame):
    check_python(model, frame)
    check_sql(model, frame)
