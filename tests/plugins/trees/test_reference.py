"""Against Weka and rpart on public data sets."""

import re

import pytest

import workbench as wb
from tests.support import (
    CLASSIFICATION_TABLES,
    LARGER_TABLES,
    REGRESSION_TABLES,
    answers,
    needs_shared,
    reference_scores,
    reference_table,
    table_of,
    view_of,
)

pytestmark = needs_shared


@pytest.mark.parametrize("name", CLASSIFICATION_TABLES)
@pytest.mark.parametrize(("peer", "prune"), [("j48", True), ("j48_unpruned", False)])
def test_c45_grows_the_tree_of_j48(name, peer, prune):
    data, expected = reference_table(name), answers(name)["full"][peer]
    model = wb.fit("c45", data, prune=prune)
    assert (model.summary["leaves"], model.summary["nodes"]) == (
        expected["leaves"],
        expected["size"],
    )
    assert model.predict(data).tolist() == expected["predictions"]


def test_c45_cross_validates_like_j48():
    expected = [answers(name)["cv"]["j48"]["accuracy"] for name in CLASSIFICATION_TABLES]
    found = reference_scores("c45", CLASSIFICATION_TABLES, "accuracy")
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["contact-lenses", "kr-vs-kp", "weather.nominal"])
def test_id3_grows_the_tree_of_weka(name):
    tree = wb.fit("id3", reference_table(name)).model.tree
    lines, waiting = [], list(reversed(tree.children(0)))
    while waiting:
        node = waiting.pop()
        condition = tree.condition(node)
        line = "|  " * (len(tree.path(node)) - 1) + condition.describe(
            tree.inputs[condition.column]
        )
        outcome = tree.outcome_label(node) if tree.weight[node] else "null"
        lines.append(f"{line}: {outcome}" if tree.is_leaf[node] else line)
        waiting += reversed(tree.children(node))
    assert lines == re.findall(r".* = .*", answers(name)["full"]["id3"]["tree"])


@pytest.mark.parametrize("name", [*LARGER_TABLES, "contact-lenses", *REGRESSION_TABLES])
def test_cart_finds_the_root_improvement_of_rpart(name):
    expected = answers(name)["full"]["rpart"]["root_split"]
    view = view_of("cart", reference_table(name), "Working", min_split=20, min_leaf=7, prune="none")
    improvement = table_of(view)["Improvement"]
    assert improvement.iloc[view.highlight] == pytest.approx(expected["improve"], rel=1e-9)
    assert improvement[expected["attribute"]] == pytest.approx(expected["improve"], rel=1e-9)


def test_cart_is_as_accurate_as_rpart():
    assert reference_scores("cart", LARGER_TABLES, "accuracy").mean() >= 0.865
