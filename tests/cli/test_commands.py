import json
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

import workbench as wb
from tests.support import TEXTBOOK, credit_card, write_plugin
from workbench.cli import app

pytestmark = pytest.mark.usefixtures("warm_workers")

CARDS = [str(TEXTBOOK / "credit-card-tree.csv"), "--target", "life_insurance_promo"]


def workbench(*arguments):
    return CliRunner().invoke(app, list(arguments))


def test_techniques_survives_broken_and_noisy_plugins(plugin_folder):
    (plugin_folder / "exits.py").write_text("print('hello', flush=True); import os; os._exit(1)")
    write_plugin(plugin_folder, "mine")
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "techniques", "--json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert {"c45", "cart", "id3", "mine"} <= {entry["id"] for entry in json.loads(done.stdout)}
    assert "Disabled: exits.py" in done.stderr
    imported = set(done.stderr.split())
    assert "pluggy" in imported  # so the worker's imports are listed too
    assert not {"numba", "PySide6"} & imported


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "evaluate" in done.stdout
    assert not {"numba", "numpy", "PySide6"} & set(done.stderr.split())


def test_a_technique_lists_its_parameters():
    assert "cv, test-set, none" in workbench("techniques", "cart").stdout


def test_describe():
    described = json.loads(workbench("describe", *CARDS, "--role", "sex=ignored", "--json").stdout)
    assert (described["rows"], described["positive"]) == (15, "Yes")
    roles = {column["name"]: (column["kind"], column["role"]) for column in described["columns"]}
    assert (roles["age"], roles["sex"]) == (("numeric", "input"), ("nominal", "ignored"))


def test_fit_shows_the_tree():
    assert (
        "age > 43: No (3)"
        in workbench("fit", *CARDS, "-t", "c45", "--set", "mdl_correction=false").stdout
    )


def test_settings_are_typed_as_in_the_form():
    def params(technique, setting):
        printed = workbench("fit", CARDS[0], "-t", technique, "--set", setting, "--json").stdout
        return json.loads(printed)["params"]

    assert params("apriori", "min_support=40%")["min_support"] == 0.4
    assert params("kmeans", "initial_rows=0,2")["initial_rows"] == [0, 2]


def test_evaluate_agrees_with_the_python_api():
    options = ["--folds", "5", "--positive", "No", "--set", "cart.prune=none", "--json"]
    results = json.loads(workbench("evaluate", *CARDS, "-t", "c45", "-t", "cart", *options).stdout)
    for result, params in zip(results, [{}, {"prune": "none"}], strict=True):
        expected = wb.evaluate(result["technique"], credit_card(), folds=5, positive="No", **params)
        assert result["metrics"] == expected.metrics
        assert result["confusion"] == expected.confusion.to_numpy().tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["describe", "absent.csv"], "absent.csv: The file cannot be opened"),
        (["fit", *CARDS, "-t", "c45", "--set", "confidence=high"], "confidence cannot be 'high'"),
    ],
)
def test_a_mistake_exits_with_one_plain_line(arguments, message):
    result = workbench(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr and len(result.stderr.splitlines()) == 1


def test_steps_prepare_a_file_and_an_evaluation(tmp_path):
    steps = ["--step", "formula; name=decade; formula=floor(age / 10)"]
    steps += ["--step", "bin; columns=age, decade; method=cuts; cuts=4 40"]
    saved = workbench("prepare", *CARDS, *steps, "-o", str(tmp_path / "out.xlsx"))
    assert "Saved 15 rows and 6 columns" in saved.stdout
    assert set(wb.load(tmp_path / "out.xlsx").frame.decade) == {"≤ 4", "(4, 40]"}
    scored = workbench("evaluate", *CARDS, "-t", "naive-bayes", "--step", "select; keep=1")
    assert "Kept 1 of 4 inputs" in scored.stdout


def test_comparing_and_explaining(tmp_path):
    def printed(*arguments):
        done = workbench(*arguments)
        assert done.exit_code == 0, done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    two = ["-t", "c45", "-t", "naive-bayes", "--folds", "3"]
    board = printed("compare", *CARDS, *two, "--set", "min_leaf=1", "--rank-by", "f1", "--json")
    assert board["metric"] == "f1" and len(board["runs"]) == 3
    assert "min_leaf 1" in printed(
        "compare", *CARDS, *two, "--set", "min_leaf=1", "--floor", "accuracy=10%"
    )
    ranked = printed(
        "experiment",
        CARDS[0],
        str(TEXTBOOK / "credit-card-apriori.csv"),
        str(tmp_path / "absent.csv"),
        *two,
        "--json",
    )
    assert len(ranked["mean_ranks"]) == 2 and "absent.csv" in " ".join(ranked["notes"])

    bayes = [*CARDS, "-t", "naive-bayes", "--folds", "3"]
    expected = wb.evaluate(
        "naive-bayes", credit_card(), folds=3, decision=wb.decision("threshold", at=0.2)
    )
    (scored,) = printed("evaluate", *bayes, "--decision", "threshold; at=20%", "--json")
    assert scored["metrics"] == expected.metrics
    assert len(printed("curve", *bayes).splitlines()) == 1 + len(wb.curve(expected, "roc"))
    assert printed("curve", *bayes, "--of", "learning", "--json")["points"]
    assert "age" in printed("importance", *bayes) and "age" in printed(
        "explain", *bayes, "--row", "15"
    )
    assert printed("fit", *bayes, "--tune", "grid; smoothing=2 3", "--json")["tuned"][
        "smoothing"
    ] in (1, 2, 3)
    assert (
        printed("fit", *CARDS, "-t", "c45", "--edit", "prune; node=0", "--json")["summary"][
            "leaves"
        ]
        == 1
    )


def test_a_model_is_saved_and_then_scores_and_exports(tmp_path):
    model, out = str(tmp_path / "m.wbm"), tmp_path / "out.csv"
    report = ["--report", str(tmp_path / "report.html")]
    assert workbench("fit", *CARDS, "-t", "c45", "-o", model, *report).exit_code == 0
    assert "life_insurance_promo" in (tmp_path / "report.html").read_text("utf-8")
    expected = wb.fit("c45", credit_card())
    assert "Scored 15 rows" in workbench("predict", model, CARDS[0], "-o", str(out)).stdout
    assert wb.load(out).frame.prediction.tolist() == expected.predict(credit_card()).tolist()
    sql = workbench("export", model, "--to", "sql", "--table", "cards").stdout
    assert sql.strip() == expected.export("sql", table="cards").strip()

    credit_card().frame.rename(columns={"age": "Age"}).to_csv(tmp_path / "new.csv", index=False)
    new = ["predict", model, str(tmp_path / "new.csv"), "-o", str(out)]
    refused = workbench(*new)
    assert refused.exit_code == 1 and "“Age”" in refused.stderr
    assert json.loads(workbench(*new, "--rename", "Age=age", "--json").stdout)["rows"] == 15


def test_an_unusable_column_is_scored_only_if_accepted(tmp_path):
    rows = pd.DataFrame({"x": range(40), "y": ["no", "yes"] * 20})
    wb.fit("logistic", rows.assign(x=rows.x % 7)).save(model := tmp_path / "m.wbm")
    rows.assign(x=1000).to_csv(new := tmp_path / "new.csv", index=False)
    command = ["predict", str(model), str(new), "-o", str(tmp_path / "out.csv")]
    refused = workbench(*command)
    assert refused.exit_code == 1 and "--accept x" in refused.stderr
    for mark, column in (("auto", "out_of_range"), ("never", "")):
        scored = json.loads(workbench(*command, "--accept", "x", "--mark", mark, "--json").stdout)
        assert (scored["rows_out_of_range"], scored["mark_column"]) == (40, column)


def test_a_project_is_run_again():
    project = next((TEXTBOOK.parent / "storage" / "formats").glob("**/*.wbp"))
    done = workbench("run", str(project), "--json")
    assert done.exit_code == 0, done.stderr
    assert all(own["headline"] for own in json.loads(done.stdout))
