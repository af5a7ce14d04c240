"""Exported SQL, run by a real PostgreSQL, predicts what the model does of the same table."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.postgres import PASSWORD, postgres_server
from tests.storage.exported import (
    RESPELT,
    check_sql,
    model_and_grid_after_pca,
    quoted,
    records,
    towns_model,
)
from tests.storage.test_sql_and_python import IN_BOTH, dated, fitted, formula_model, new_rows
from tests.support import mixed_table
from workbench.data.readers.table import FIRST_RELEASE_READING
from workbench.evaluation.rule import Rule

pytestmark = pytest.mark.xdist_group("postgresql")


class Database:
    def __init__(self, place, connection):
        self.url, self.connection = f"postgresql://ann:{PASSWORD}@{place}/postgres", connection

    def store(self, frame, **types):
        usual = {"f": "float8", "i": "bigint", "M": "timestamp"}
        types = {name: usual.get(frame[name].dtype.kind, "text") for name in frame} | types
        columns = ", ".join(f"{quoted(name)} {types[name]}" for name in frame)
        self.connection.execute(f"DROP TABLE IF EXISTS data; CREATE TABLE data ({columns})")
        with self.connection.cursor().copy("COPY data FROM STDIN") as copy:
            for row in records(frame):
                copy.write_row(list(row.values()))

    def run(self, sql, frame=None):
        cursor = self.connection.execute(sql)
        return pd.DataFrame(cursor.fetchall(), columns=[own.name for own in cursor.description])

    def check(self, model, frame, **types):
        self.store(frame, **types)
        check_sql(model, frame, self.run, dialect="postgresql")


@pytest.fixture(scope="module")
def database():
    with postgres_server() as (place, connection):
        connection.execute("SET jit = off; SET TIME ZONE 'Asia/Tokyo'")
        connection.execute("CREATE DOMAIN price AS money")
        yield Database(place, connection)


@pytest.mark.parametrize("technique", ["c45", "cart", "cn2", "logistic", "naive-bayes", "kmeans"])
def test_techniques(database, technique):
    database.check(fitted(technique, mixed_table(150, missing=0.1)), new_rows())


@pytest.mark.parametrize(
    ("sql_type", "kind", "spell"),
    [
        ("real", "numeric", lambda n: n / 10),
        ("numeric(8, 2)", "numeric", lambda n: n / 10),
        ("text", "numeric", lambda n: str(n / 10) if n else "NA"),
        ("money", "numeric", lambda n: n * 500.1 - 2000),
        ("price", "numeric", lambda n: n / 10),
        ("interval", "numeric", lambda n: f"{n // 4} years {n % 2} months {n % 4 * 7}.1 hours"),
        ("timestamptz", "date", lambda n: f"2024-03-01 {n}:00:00.25+02"),
        ("timestamp", "date", lambda n: f"2024-03-01 {n}:00"),
        ("text", "date", lambda n: f"2024-03-01T{n:02}:00:00+02:00"),
        ("date", "date", lambda n: f"2024-03-{n + 1}"),
        ("numeric(8, 2)", "nominal", lambda n: n * 2.5),
        ("real", "nominal", lambda n: n * 1_000_000 if n % 3 else n / 10),
        ("char(5)", "nominal", lambda n: f"k{n}"),
        ("boolean", "nominal", lambda n: n // 2 % 2 == 0),
    ],
)
def test_columns_are_read_as_the_reader_does(database, sql_type, kind, spell):
    numbers = list(range(12)) * 8
    frame = pd.DataFrame({"x": map(spell, numbers), "y": ["pq"[n // 2 % 2] for n in numbers]})
    database.store(frame, x=sql_type)
    data = wb.load(database.url, table="data", target="y", kinds={"x": kind}).with_role(
        "x", "input"
    )
    for technique in "c45", "logistic":
        check_sql(wb.fit(technique, data), data.frame, database.run, dialect="postgresql")


@pytest.mark.parametrize("sql_type", ["timestamptz", "text"])
@pytest.mark.parametrize("reading", [{"time_zone": "Asia/Taipei"}, {}, FIRST_RELEASE_READING])
def test_hours_are_those_that_the_model_learned(database, sql_type, reading):
    times = pd.date_range("2024-03-04", periods=96, freq="h", tz="Asia/Taipei")
    frame = pd.DataFrame({"t": times.astype(str), "y": np.where(times.hour < 12, "am", "pm")})
    database.store(frame, t=sql_type)
    if reading == FIRST_RELEASE_READING:
        times = times.tz_convert("UTC")
    elif not reading and sql_type == "timestamptz":
        times = times.tz_convert("Asia/Tokyo")  # the connection's
    learned = wb.load(frame.assign(t=times), "y")
    model = wb.fit("c45", learned, steps=[wb.step("date-parts", hour=True)])
    model, script = replace(model, reading=reading), {}
    assert list(database.run(model.export("sql", dialect="postgresql")).prediction) == list(frame.y)
    if sql_type == "text":
        with closing(sqlite3.connect(":memory:")) as other:
            frame.to_sql("data", other, index=False)
            assert list(pd.read_sql(model.export("sql"), other).prediction) == list(frame.y)
        exec(model.export("python"), script)
        assert [script["predict"](row) for row in records(frame)] == list(frame.y)


def test_single_precision_is_the_number_that_was_typed(database):
    frame = pd.DataFrame({"x": np.arange(1, 11) / 10})
    database.store(frame, x="real")
    assert wb.load(database.url, table="data").frame.x.tolist() == frame.x.tolist()


@pytest.mark.parametrize(
    "formula",
    [
        *IN_BOTH,
        "exp(0 - b * 90) * exp(0 - abs(a) * 300) + a",
        "(a / 100) ^ (b * 40) * 0.001 + a",
        "round(exp(0 - b * 93) / exp(b * 50), -1) + a",
        "missing(exp(b * 70) * exp(b * 60)) + missing(b ^ 400)",
    ],
)
def test_formulas_also_where_they_underflow_or_overflow(database, formula):
    database.check(formula_model(formula), dated(1))


def test_costs_on_vanishing_probabilities(database):
    model = replace(
        fitted("logistic", mixed_table()), rule=Rule(costs=(1 - np.eye(3)) * [1, 9, 99])
    )
    database.check(model, mixed_table(2000).assign(a=np.linspace(-2000, 2000, 2000)))


def test_categories_match_as_in_the_model(database):
    database.check(towns_model(), pd.DataFrame({"town": RESPELT}))


def test_rows_on_a_threshold_after_pca(database):
    database.check(*model_and_grid_after_pca())


def test_long_class_names_stay_apart(database):
    frame = mixed_table().assign(y=lambda rows: "é" * 40 + rows.y.astype(str))
    model = fitted("c45", frame)
    database.check(model, frame)
    assert database.run(model.export("sql", dialect="postgresql")).columns.is_unique
