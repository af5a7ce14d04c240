"""Exported SQL and Python predict what the model does."""

import ast
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.storage.exported import (
    RESPELT,
    check_both,
    check_python,
    check_sql,
    model_and_grid_after_pca,
    module_of,
    run_sql,
    towns_model,
)
from tests.support import mixed_table, needs_shared, reference_table
from workbench import api
from workbench.api.trees import Tests as SplitTests
from workbench.evaluation.rule import Rule
from workbench.learning.formulas.building import call
from workbench.learning.formulas.functions import FUNCTIONS
from workbench.storage.exports.python.formulas import expression

CLASSIFIERS = [
    ("c45", {}),
    ("id3", {}),
    ("cart", {"prune": "none"}),
    ("chaid", {}),
    ("c50", {"costs": "p as q = 4"}),
    ("c50", {"rules": True}),
    ("c50", {"trials": 3, "costs": "r as q = 3"}),
    ("c50", {"trials": 3, "rules": True}),
    ("cn2", {"ordered": True}),
    ("cn2", {"ordered": False}),
    ("forest", {"trees": 13}),
    ("ga-classifier", {"generations": 5}),
    ("ga-classifier", {"generations": 5, "fitness": "textbook"}),
    ("logistic", {}),
    ("naive-bayes", {}),
]
REGRESSORS = [
    ("cart", {}),
    ("chaid", {}),
    ("m5", {}),
    ("cubist", {"committees": 2}),
    ("forest", {"trees": 3}),
    ("linear", {}),
]
ODD = ["a,b", "O'Neil", '"', "<b>x</b>", "=1+1", "年齡", "a\r\nb", "*/ x", "{0}", '"""\\', "-- ;"]


def fitted(technique, frame, **options):
    return wb.fit(technique, wb.load(frame, target="y"), **options)


def new_rows(classes=3):
    """With gaps, unseen labels, spare spaces and infinities."""
    frame = mixed_table(120, seed=1, missing=0.2, classes=classes)
    frame.loc[::7, "colour"] = "pink"
    frame.loc[::13, "colour"] = " red "
    frame.loc[::11, "a"] = np.inf
    return frame


@pytest.mark.parametrize(("technique", "params"), CLASSIFIERS)
def test_classes(technique, params):
    frame = mixed_table(150, missing=0.1).fillna({"b": 3, "shape": "flat"})
    check_both(fitted(technique, frame, **params), pd.concat([frame, new_rows()]))


@pytest.mark.parametrize(("technique", "params"), REGRESSORS)
def test_numbers(technique, params):
    frame = mixed_table(200, missing=0.1, classes=0).fillna({"b": 3, "shape": "flat"})
    check_both(fitted(technique, frame, **params), pd.concat([frame, new_rows(0)]))


@pytest.mark.parametrize("technique", ["kmeans", "ga-clustering"])
def test_clusters(technique):
    check_both(fitted(technique, mixed_table(100, missing=0.1), k=3), new_rows())


@needs_shared
@pytest.mark.parametrize("name", ["labor", "vote", "soybean"])
def test_c45_blends_the_missing_values_of_reference_tables(name):
    check_both(wb.fit("c45", reference_table(name)), reference_table(name).frame)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("technique", ["c45", "logistic"])
def test_thresholds_and_costs(technique, classes):
    model = fitted(technique, mixed_table(missing=0.1, classes=classes))
    costs = (1 - np.eye(classes)) * np.arange(1, classes + 1)[:, None] ** 2
    for rule in Rule(1, 0.2), Rule(0, 0.8), Rule(costs=costs):
        ruled = replace(model, rule=rule)
        assert (ruled.predict(new_rows()) != model.predict(new_rows())).any()
        check_both(ruled, new_rows())


def test_the_first_class_wins_a_tie():
    frame = pd.DataFrame({"a": ["u", "u", "v", "v"] * 5, "y": ["p", "q"] * 10})
    for technique in "c45", "naive-bayes":
        check_both(fitted(technique, frame), frame)


@pytest.mark.parametrize(
    "steps",
    [
        [("impute", {"labels": "missing"}), ("scale", {}), ("bin", {})],
        [("encode", {}), ("pca", {"keep": 3})],
        [("encode", {"method": "frequency"}), ("select", {"keep": 2})],
        [("merge", {"min_share": 0.22}), ("balance", {})],
        [("formula", {"name": "colour", "formula": "coalesce(colour, 'pink') & shape"})],
        [("formula", {"name": "k", "formula": "colour = 'pink'"}), ("impute", {})],
    ],
)
def test_recipes(steps):
    steps = [wb.step(name, **params) for name, params in steps]
    for technique in "c45", "logistic":
        check_both(fitted(technique, mixed_table(missing=0.1), steps=steps), new_rows())


def dated(seed):
    frame, rng = mixed_table(80, seed, missing=0.1), np.random.default_rng(seed)
    moments = pd.Timestamp("1965-12-20") + pd.to_timedelta(rng.integers(0, 2e9, 80), "s")
    return frame.assign(
        d=moments.where(rng.random(80) > 0.1), code=rng.choice(["07", "1", "x", "yes"], 80)
    )


IN_BOTH = [
    "a / b + b ^ a - a ^ 0.5",
    "coalesce(sqrt(a), log(b), 7) * coalesce(log(b, 2), log10(b), exp(a))",
    "round(a, 2) + round(b * 5, -1) + round(b / 2) + floor(a) + ceil(a) + abs(a)",
    "min(a, b, 1) - max(a, b / 9)",
    "if(a > 0 and b < 5, 1, not (a < -1 or b in (1, 2)), 2, 3) + missing(a)",
    "length(colour & shape) + (left(colour, 2) = 'gr') + (right(colour, b / 3) < mid(shape, 2, 2))",
    "contains(colour, 'RE') + 2 * starts_with(colour, 'g') + 4 * ends_with(colour, 'E')",
    "length(replace(colour, 'e', 'xx')) + coalesce(number(code), 3) + (code = 7) + (code != 1)",
    "year(d) + quarter(d) * 3 + month(d) * 5 + week(d) * 7 + day(d) * 11 + day_of_year(d)",
    "weekday(d) + hour(d) * 3 + minute(d) * 5 + second(d) + (d - date(d)) + (d > '2000-01-01')",
]
IN_PYTHON = [
    "length(trim(text(a / 3))) + (upper(colour) = 'RED') + (lower(shape) = 'flat')",
    "(date(2020, b, 31) - d) + length(text(d))",
]


def formula_model(formula):
    step = wb.step("formula", name="made", formula=formula)
    data = wb.load(dated(0), target="y")
    return wb.fit("logistic", data, steps=[step])


@pytest.mark.parametrize("formula", [*IN_BOTH, "a mod 0.3 + (0 - b) mod 5"])
def test_formulas(formula):
    check_both(formula_model(formula), dated(1))


@pytest.mark.parametrize("formula", IN_PYTHON)
def test_sql_refuses_functions_that_it_lacks(formula):
    model = formula_model(formula)
    check_python(model, dated(1))
    with pytest.raises(wb.WorkbenchError, match="SQLite has nothing that gives the same"):
        model.export("sql")


def test_python_has_every_function():
    for name in FUNCTIONS.keys() - {"concat"}:
        ast.parse(expression(call(name, 1, 2, 3)))


def test_parts_of_dates():
    data = wb.load(dated(0), target="y")
    check_both(wb.fit("naive-bayes", data, steps=[wb.step("date-parts")]), dated(1))


@pytest.mark.parametrize("technique", ["id3", "cn2", "naive-bayes"])
def test_names_and_labels_are_inert(technique):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(ODD, 100) for name in ODD})
    frame["total"] = rng.normal(size=100)
    frame["y"] = np.where(frame.total > 0, frame[ODD[6]], frame[ODD[7]])
    model = fitted(technique, frame)
    check_python(model, frame[:15])
    table = 'x"; DROP\nTABLE y; --'
    options = {"table": table, "columns": {"a b": ODD[6]}}
    check_sql(model, frame, lambda sql, rows: run_sql(sql, rows, table), **options)


def test_the_users_markers_of_missing_values_apply():
    frame = mixed_table(missing=0.1).fillna({"a": -99, "colour": "none"})
    step = wb.step("formula", name="k", formula="missing(colour)")
    data = wb.load(frame, target="y", missing=["-99", "none"])
    check_both(wb.fit("logistic", data, steps=[step]), frame)


@pytest.mark.parametrize("values", [[0, 1], [False, True], [-1, 2.5], ["007", "8"]])
def test_labels_that_are_numbers_or_truths(values):
    labels = pd.Categorical(values * 20)
    frame = pd.DataFrame({"k": labels, "y": labels})
    model = fitted("c45", frame)
    assert model.summary["leaves"] == 2
    check_both(model, frame)
    check_both(model, frame.assign(k=[float(value) for value in labels]) if values[0] else frame)


def test_a_category_is_found_in_another_case_unless_that_is_ambiguous():
    model = towns_model()

    def shares(*towns):
        return model.predict_proba(pd.DataFrame({"town": towns})).to_numpy().tolist()

    assert shares("SOUTH", "STRASSE", "köln", "Ab") == shares("South", "Straße", "Köln", None)
    assert shares("ab") != shares("AB")


def test_categories_match_as_in_the_model():
    check_both(towns_model(), pd.DataFrame({"town": [*RESPELT, '="007"']}))


@pytest.mark.parametrize("collation", ["NOCASE", "RTRIM"])
def test_a_columns_collation_does_not_matter(collation):
    def run(sql, frame):
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f"CREATE TABLE data (town TEXT COLLATE {collation})")
            frame.to_sql("data", database, index=False, if_exists="append")
            return pd.read_sql_query(sql, database)

    check_sql(towns_model(), pd.DataFrame({"town": RESPELT}), run)


def test_rows_on_a_threshold_after_pca():
    check_both(*model_and_grid_after_pca())


def test_python_reads_cells_as_they_come():
    model = fitted("logistic", mixed_table())
    module = module_of(model)
    clean = module["predict_proba"]({"b": 3.0, "colour": "red"})
    for gap in None, float("nan"), "", "NA", pd.NA:
        assert (
            module["predict_proba"]({"a": gap, "b": " 3", "colour": "red", "shape": gap}) == clean
        )
    with pytest.raises(ValueError, match="b must be a plain number"):
        module["predict"]({"b": "1,234"})
    nodes = ast.walk(ast.parse(model.export("python")))
    imports = [own for own in nodes if isinstance(own, ast.Import | ast.ImportFrom)]
    assert {getattr(own, "module", own.names[0].name) for own in imports} <= sys.stdlib_module_names


def test_sql_keeps_the_table_and_reads_text_cells():
    model, frame = fitted("c45", mixed_table()), new_rows().astype(object).fillna("").astype(str)
    scored = run_sql(model.export("sql"), frame)
    assert [*scored] == ["scored_row", *frame, "prediction", *(f"probability_{k}" for k in "pqr")]
    assert scored[[*frame]].to_numpy().tolist() == frame.to_numpy().tolist()
    assert scored.prediction.tolist() == model.predict(new_rows()).tolist()
    with pytest.raises((sqlite3.Error, pd.errors.DatabaseError), match=r"no such column: t\.a"):
        run_sql(model.export("sql"), frame.drop(columns="a"))


def test_sqlite_joins_the_results_by_an_index():
    with closing(sqlite3.connect(":memory:")) as database:
        mixed_table().to_sql("data", database)
        query = fitted("logistic", mixed_table()).export("sql")
        plan = database.execute(f"EXPLAIN QUERY PLAN {query}").fetchall()
    assert any("INDEX (scored_row=?)" in step[-1] for step in plan)


def with_chain(model, depth):
    """The model with a tree in which each split has one leaf."""
    tree, rng = model.model.tree, np.random.default_rng(0)
    totals = rng.integers(0, 4, (2 * depth + 1, 3)) + np.array([1.0, 0, 0])
    splits = np.arange(depth) * 2
    for node in splits[::-1]:
        totals[node] = totals[node + 1] + totals[node + 2]
    starts = np.append(0, np.cumsum(np.isin(np.arange(len(totals)), splits)))
    tests = SplitTests.on_numbers(np.arange(depth) % 2, np.linspace(-3, 3, depth))
    chain = api.Tree(tree.inputs, tree.target, starts, tests, totals, "blend")
    return replace(model, model=api.TreeModel(chain))


def test_deep_trees_grow_the_text_in_proportion():
    model = fitted("c45", mixed_table())
    deep = with_chain(model, 1_100)
    check_python(deep, new_rows()[:20])
    check_sql(with_chain(model, 200), new_rows()[:20])
    assert len(with_chain(model, 200).export("sql")) < 5 * len(with_chain(model, 50).export("sql"))


def test_wide_tables(monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 350))).rename(columns=str)
    model = fitted("logistic", frame.assign(y=["p", "q"] * 15))
    check_both(model, frame.assign(y="p"))
    monkeypatch.setattr("workbench.storage.exports.sql.query.MOST_COLUMNS", 300)
    with pytest.raises(wb.WorkbenchError, match="too large for SQL"):
        model.export("sql")


class Silent(api.Step):
    def transform(self, data):
        return data


class Contrary(api.TreeModel):
    def decide(self, probabilities):
        return probabilities.argmin(axis=1)


@pytest.mark.parametrize("to", ["sql", "python"])
def test_refusals(to):
    tree = fitted("c45", mixed_table(), steps=[wb.step("scale")])
    for model, reason in [
        (fitted("knn", mixed_table()), "does not describe its model"),
        (fitted("cubist", mixed_table(classes=0), neighbours=3), "nearest training rows"),
        (replace(tree, recipe=(replace(tree.recipe[0], step=Silent()),)), "give its formulas"),
        (replace(tree, model=Contrary(tree.model.tree)), "how it chooses a class"),
    ]:
        with pytest.raises(wb.WorkbenchError, match=reason):
            model.export(to)
    with pytest.raises(wb.WorkbenchError, match="no option “colour”"):
        tree.export(to, colour="red")
    with pytest.raises(wb.WorkbenchError, match="no export format"):
        tree.export(to + "x")


def test_exports_spell_a_name_with_the_spaces_of_its_source():
    frame = mixed_table().rename(columns={"a": " a  1", "colour": "colour "})
    check_both(wb.fit("c45", frame), frame)
