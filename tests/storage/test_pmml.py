"""PMML is scored by JPMML and pypmml, which share no code with the product."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.storage.exported import RESPELT, model_and_grid_after_pca, records, towns_model
from tests.storage.test_dot_and_rule_tables import ODD
from tests.support import mixed_table, needs_shared, reference_table

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Java is not installed")

CASES = [
    (info.id, task, {"trees": 5} if info.id == "forest" else {})
    for info in wb.techniques()
    for task in info.tasks
    if task != "association" and info.id != "knn"
]
CASES += [
    ("c50", "classification", {"trials": 3}),
    ("c50", "classification", {"rules": True}),
    ("cn2", "classification", {"ordered": False}),
]


JAVA_OPTIONS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


@pytest.fixture(params=["jpmml", "pypmml"])
def evaluator(request):
    """A function from a document and rows to their outputs. Java ends with this process."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def pypmml():
    pypmml = pytest.importorskip("pypmml")
    pypmml.PMMLContext.getOrCreate(java_opts=JAVA_OPTIONS)
    return lambda document, frame: pd.DataFrame(
        json.loads(pypmml.Model.fromString(document).predict(json.dumps(records(frame))))
    )


@pytest.fixture(scope="session")
def jpmml():
    jpmml = pytest.importorskip("jpmml_evaluator")
    from jpmml_evaluator.py4j import JavaGateway, Py4JBackend

    jars = os.pathsep.join(map(str, Path(jpmml.__file__).parent.glob("*/*.jar")))
    backend = Py4JBackend(
        JavaGateway.launch_gateway(classpath=jars, javaopts=JAVA_OPTIONS, die_on_exit=True)
    )

    def score(document, frame):
        loaded = jpmml.make_evaluator(document.encode(), backend).verify()
        scored = loaded.evaluateAll(pd.DataFrame(records(frame), dtype=object))
        assert "errors" not in scored, scored.errors.dropna().iloc[0]
        return scored[[field.getName() for field in loaded.getOutputFields()]]

    return score


def assert_scores_alike(evaluator, model, frame):
    scored, expected = evaluator(model.export("pmml"), frame), model.predict(frame)
    if model.target is None or not model.target.is_nominal:
        assert list(scored) == ["prediction"]
        np.testing.assert_allclose(scored.prediction.astype(float), expected, rtol=1e-9, atol=1e-9)
        return
    names = [f"probability({label})" for label in model.target.labels]
    assert set(scored) == {"prediction", *names}
    np.testing.assert_allclose(scored[names].astype(float), model.predict_proba(frame), atol=1e-9)
    assert scored.prediction.tolist() == expected.astype(str).tolist()


def new_rows():
    frame = mixed_table(150, seed=1, missing=0.2)
    frame.loc[::7, "colour"] = "unseen"
    return frame


@pytest.mark.parametrize(("technique", "task", "params"), CASES)
def test_every_technique_also_on_gaps_and_unseen_labels(evaluator, technique, task, params):
    table = mixed_table(200, missing=0.1, classes=0 if task == "regression" else 3)
    table["b"] = table.b.fillna(3)
    data = wb.load(table.drop(columns="y") if task == "clustering" else table)
    assert_scores_alike(evaluator, wb.fit(technique, data, **params), new_rows())


@pytest.mark.parametrize("technique", ["c45", "cart", "cn2", "forest", "logistic"])
@pytest.mark.parametrize(
    "decision", [wb.decision("threshold", at=0.15), wb.decision("cost", costs={("p", "q"): 9})]
)
def test_the_decision_rule_decides(jpmml, technique, decision):
    params = {"trees": 5} if technique == "forest" else {}
    model = wb.fit(technique, mixed_table(), positive="p", decision=decision, **params)
    assert_scores_alike(jpmml, model, new_rows())


@pytest.mark.parametrize("technique", ["id3", "c45", "cart", "naive-bayes"])
def test_odd_names_and_labels_come_back(evaluator, technique):
    labels = [*ODD, " x", "a  b", "😀", "x\\", "007"]
    frame = pd.DataFrame({"R&D <\"年齡'>\\": labels * 6, "<b>y</b>": labels[::-1] * 6})
    assert_scores_alike(evaluator, wb.fit(technique, frame), frame)


def test_codes_and_truths_may_arrive_as_numbers_and_booleans(evaluator):
    table = pd.DataFrame({"code": ["007", "010"] * 20, "flag": ["True"] * 20 + ["False"] * 20})
    model = wb.fit("id3", table.assign(y=list("ab" * 10 + "cd" * 10)))
    assert_scores_alike(
        evaluator, model, pd.DataFrame({"code": [7.0, 10.0], "flag": [True, False]})
    )


@pytest.mark.parametrize(
    "formula",
    [
        "log(a) + sqrt(b) / (b - 3)",
        "a ^ 0.5 + log(exp(b * 100)) + log(b, 2)",
        "if(a > 0 and b < 5, min(a, b), not (a < -1 or b = 2), b mod 3)",
        "round(a, 2) + round(a * 1000 + 0.5)",
        "coalesce(floor(a), ceil(-b), 4) * abs(a)",
        "floor(a * 1e11) mod 7 + ceil(a * 1e11) mod 5 + round(a * 1e9, 2) mod 3",
        "floor(a * 1e17) / 1e17 + floor(b) + ceil(0 - b)",
        'upper(colour) & "&" & shape',
        'colour in ("red", "blue") or missing(a)',
    ],
)
def test_formulas_keep_their_missing_values(evaluator, formula):
    steps = [wb.step("formula", name="made", formula=formula)]
    model = wb.fit("naive-bayes", wb.load(mixed_table(missing=0.1), "y"), steps=steps)
    assert_scores_alike(evaluator, model, new_rows())


def test_categories_match_as_in_the_model(evaluator):
    assert_scores_alike(evaluator, towns_model(), pd.DataFrame({"town": RESPELT}))


def test_rows_on_a_threshold_after_pca(jpmml):
    assert_scores_alike(jpmml, *model_and_grid_after_pca())


def test_what_pmml_cannot_express_is_refused():
    table = wb.load(mixed_table(), "y")
    steps = [wb.step("formula", name="made", formula='contains(colour, "re")')]
    dated = mixed_table().assign(a=pd.date_range("2024-01-01", periods=300))
    for model, reason in [
        (wb.fit("naive-bayes", dated, steps=[wb.step("date-parts")]), "the date “a”"),
        (wb.fit("naive-bayes", table, steps=steps), "the function “contains”"),
        (wb.fit("knn", table), "does not describe its model"),
        (wb.fit("cart", mixed_table().rename(columns={"a": "prediction"})), "name of a result"),
        (wb.fit("cart", mixed_table().rename(columns={"a": "a\1"})), "control character"),
    ]:
        with pytest.raises(wb.WorkbenchError, match=reason):
            model.export("pmml")


@needs_shared
@pytest.mark.parametrize(
    ("technique", "name"),
    [
        ("c45", "soybean"),
        ("c45", "labor"),
        ("cart", "vote"),
        ("chaid", "anneal"),
        ("m5", "autoMpg"),
    ],
)
def test_reference_tables(jpmml, technique, name):
    data = reference_table(name)
    assert_scores_alike(jpmml, wb.fit(technique, data), data.frame)


@pytest.mark.parametrize(
    "steps",
    [
        [wb.step("impute", labels="missing"), wb.step("scale"), wb.step("bin")],
        [wb.step("merge", method="chosen", labels=["red", "grey"], into="R&D"), wb.step("select")],
        [wb.step("merge", min_share=0.24), wb.step("encode"), wb.step("pca")],
    ],
)
def test_the_recipe_runs_on_raw_rows(evaluator, steps):
    model = wb.fit("logistic", mixed_table(missing=0.1), steps=steps)
    assert_scores_alike(evaluator, model, new_rows().replace({"red": " red "}))


@pytest.mark.parametrize("technique", ["c45", "cart", "cn2"])
def test_a_model_that_reads_no_column(evaluator, technique):
    frame = pd.DataFrame({"a": [1.5, 2.5] * 10, "y": list("ppqqpppppp") * 2})
    assert_scores_alike(evaluator, wb.fit(technique, frame), frame)


@pytest.mark.parametrize("technique", ["c45", "cart", "cn2", "logistic"])
def test_a_name_keeps_the_spaces_of_its_source(jpmml, technique):
    frame = mixed_table(missing=0.1).rename(columns={"a": " a  1", "colour": "colour "})
    assert_scores_alike(jpmml, wb.fit(technique, frame), frame.drop(columns="y"))
