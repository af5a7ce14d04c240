import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest

import workbench as wb
from tests.support import credit_card, mixed_table
from workbench.data.writers import save
from workbench.storage.exports.dot import to_dot
from workbench.storage.exports.rule_tables import rules_frame

ODD = ["a,b", "<18", "O'Neil", "R&D", "&lt;", '"', "\\", "\\N", "<b>x</b>", "年齡", "=1+1"]

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def drawn_lines(dot):
    svg = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    assert not svg.stderr
    return [own.text for own in ElementTree.fromstring(svg.stdout).iterfind(".//{*}text")]


def notes_of(frame):
    return " ".join(frame.Note.dropna())


@needs_graphviz
def test_graphviz_draws_odd_names_as_typed():
    model = wb.fit("id3", pd.DataFrame({'"<x>\\': ODD * 3, "y": ODD * 3}))
    lines = drawn_lines(to_dot(model))
    for label in ODD:
        assert {f'"<x>\\ = {label}', f"y = {label}", f"{label}: 3 (100.0%)"} <= set(lines)


@needs_graphviz
def test_a_model_trees_leaves_show_their_equations():
    model = wb.fit("m5", mixed_table(classes=0))
    text, equations = " ".join(drawn_lines(to_dot(model))), rules_frame(model)["Then y ="].dropna()
    assert all("×" in own and own in text for own in equations)


def test_each_tree_of_an_ensemble_is_a_graph_and_has_its_rules():
    model = wb.fit("forest", mixed_table(60), trees=3)
    assert to_dot(model).count("digraph") == 3
    assert rules_frame(model).groupby("Tree").Rows.sum().tolist() == [60, 60, 60]


@pytest.mark.parametrize("write", [to_dot, rules_frame])
def test_a_model_without_trees_is_refused(write):
    with pytest.raises(wb.WorkbenchError, match="Naive Bayes model has no"):
        write(wb.fit("naive-bayes", mixed_table(60)))


def test_a_trees_rules_cover_each_training_row_once():
    model = wb.fit("c45", credit_card())
    rules = rules_frame(model).dropna(subset="Rule")
    assert rules.Rows.sum() == 15
    right = (model.predict(credit_card()) == credit_card().frame.life_insurance_promo).sum()
    assert (rules.Rows * rules.Accuracy).sum() == pytest.approx(right)


def test_conclusions_follow_the_threshold_and_notes_give_the_recipe():
    options = {"positive": "p", "decision": wb.decision("threshold", at=0.05)}
    table = mixed_table(classes=2)
    frame = rules_frame(wb.fit("c45", table, steps=[wb.step("scale")], calibrate=False, **options))
    rules = frame.dropna(subset="Rule")
    shares, is_called = rules["Rows of p"] / rules.Rows, rules["Then y ="] == "p"
    assert (is_called == (shares >= 0.05)).all() and shares[is_called].min() < 0.5
    assert "at least 0.05" in notes_of(frame) and "Before the tests: Scaled" in notes_of(frame)


def test_an_ordered_list_ends_with_its_default():
    frame = rules_frame(wb.fit("cn2", mixed_table()))
    assert frame.If.dropna().iloc[-1] == "no other rule applies"
    assert "first rule that matches decides" in notes_of(frame)


def test_long_lists_of_labels_are_not_cut_short():
    towns = [f"town{number:02}" for number in range(80)] * 10
    table = pd.DataFrame({"town": towns, "y": [own < "town40" for own in towns]})
    assert rules_frame(wb.fit("cart", table)).If[0].count(", ") == 39


def test_association_rules_keep_their_measures_in_a_file(tmp_path):
    model = wb.fit("apriori", mixed_table())
    save(rules_frame(model), tmp_path / "rules.csv")
    saved = pd.read_csv(tmp_path / "rules.csv").dropna(subset="Rule")
    assert saved.Lift.tolist() == pytest.approx(model.model.rules.measure("lift"))
    assert f"{saved.If[0]} → {saved.Then[0]}" == model.model.rules.describe(0)


def test_a_plugin_that_only_holds_a_tree_gets_both(plugin_folder):
    (plugin_folder / "held.py").write_text(
        """
from workbench import api
from workbench_plugins.trees.c45 import C45

class Held(api.Model):
    inner: api.Tree
    def predict(self, data):
        return api.trees.predict(self.inner, data)

def fit(data, params, context):
    return Held(C45.fit(data, C45.params(), context).tree)

@api.hook
def workbench_techniques():
    return [api.Technique("held", "Held", fit, capabilities=C45.capabilities)]
""",
        "utf-8",
    )
    own, built_in = wb.fit("held", credit_card()), wb.fit("c45", credit_card())
    assert to_dot(own).replace("Held", "C4.5") == to_dot(built_in)
    pd.testing.assert_frame_equal(rules_frame(own), rules_frame(built_in))
