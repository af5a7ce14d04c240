"""Worked examples from Roiger and Geatz, Data Mining: A Tutorial-Based Primer, chapter 3."""

import numpy as np
import pytest

import workbench as wb
from tests.support import credit_card, table_of, view_of
from workbench.api import Request, TreeView
from workbench.cli import text
from workbench_plugins.trees.c45.pruning import Confidence, estimated_errors
from workbench_plugins.trees.working import entropy


def lines_of(model):
    return text.view(TreeView(model.model.tree)).splitlines()


def missed_rows(model, data):
    wrong = model.predict(data).to_numpy() != data.frame[data.target].to_numpy()
    return (np.flatnonzero(wrong) + 1).tolist()


@pytest.mark.parametrize(
    ("counts", "bits"),
    [
        ([1, 1, 1, 1], "2.000000"),
        ([0, 5, 0, 5], "1.000000"),
        ([1, 0], "0.000000"),
        ([9, 6], "0.970951"),
    ],
)
def test_entropy(counts, bits):
    assert f"{entropy(np.array(counts, float)):.6f}" == bits


def test_choosing_the_root():
    view = view_of("c45", credit_card(), "Working", mdl_correction=False)
    table = table_of(view)
    expected = {
        "income_range": [0.183333, 0.247300, 1.932915, 0.127942, 0.140000],
        "credit_card_insurance": [0.300000, 0.170951, 0.721928, 0.236797, 0.080000],
        "sex": [0.366667, 0.185805, 0.996792, 0.186403, 0.115714],
        "age": [0.400000, 0.321928, 0.721928, 0.445928, 0.180000],
    }
    for name, figures in expected.items():
        found = table.loc[name, ["Goodness", "Gain", "Split info", "Gain ratio", "Gini decrease"]]
        assert found.tolist() == pytest.approx(figures, abs=1e-6)
    assert (table.index[view.highlight], table.Split["age"]) == ("age", "≤ 43")
    assert "entropy 0.9710 and Gini 0.4800" in view.caption


def test_id3_on_the_categories_starts_with_income():
    model = wb.fit("id3", credit_card(roles={"age": "ignored"}))
    assert lines_of(model)[0].startswith("income_range")


@pytest.mark.parametrize("file", ["credit-card-tree.csv", "credit-card-promotion.csv"])
def test_c45_without_the_correction_grows_the_age_tree(file):
    data = credit_card(file)
    model = wb.fit("c45", data, mdl_correction=False)
    assert lines_of(model) == [
        "age ≤ 43",
        "|   sex = Female: Yes (6)",
        "|   sex = Male",
        "|   |   credit_card_insurance = No: No (4/1)",
        "|   |   credit_card_insurance = Yes: Yes (2)",
        "age > 43: No (3)",
    ]
    assert missed_rows(model, data) == [12]
    result = wb.evaluate("c45", data, on_training=True, mdl_correction=False)
    assert (result.positive, tuple(result.counts)) == ("Yes", (8, 0, 1, 6))
    rules = view_of("c45", data, "Rules", mdl_correction=False).rules
    assert rules.premise(1) == "age ≤ 43 AND sex = Male AND credit_card_insurance = No"
    assert (rules.outcome_label(1), rules.coverage[1], rules.quality[1]) == ("No", 4, 0.75)


def test_c45_by_default_starts_with_sex():
    model = wb.fit("c45", credit_card())
    assert lines_of(model) == [
        "sex = Female: Yes (7/1)",
        "sex = Male",
        "|   credit_card_insurance = No: No (6/1)",
        "|   credit_card_insurance = Yes: Yes (2)",
    ]
    assert missed_rows(model, credit_card()) == [6, 12]
    view = view_of("c45", credit_card(), "Working")
    table = table_of(view)
    corrected = table.loc["age", ["MDL gain", "MDL ratio"]].tolist()
    assert corrected == pytest.approx([0.100466, 0.139164], abs=1e-6)
    assert table.Remark["credit_card_insurance"] == "Gain below average"
    assert "sex wins" in view.caption and "0.1761" in view.caption


def test_the_working_follows_the_node():
    view = view_of("c45", credit_card(), "Working", Request(node=2))
    assert view.caption.startswith("The node sex = Male has 8 rows")
    assert table_of(view).index[view.highlight] == "credit_card_insurance"


@pytest.mark.parametrize(
    ("cases", "errors", "expected"),
    [(7, 1, 2.3420), (6, 1, 2.3035), (2, 0, 1.0), (8, 3, 4.4479), (15, 6, 7.8051)],
)
def test_pessimistic_errors(cases, errors, expected):
    found = estimated_errors(float(cases), float(errors), Confidence.of(0.25))
    assert found == pytest.approx(expected, abs=1e-4)


def test_c45_on_all_seven_columns_starts_with_card_insurance():
    data = credit_card("credit-card-promotion.csv")
    assert lines_of(wb.fit("c45", data)) == [
        "credit_card_insurance = No",
        "|   sex = Female: Yes (6/1)",
        "|   sex = Male: No (6/1)",
        "credit_card_insurance = Yes: Yes (3)",
    ]
    weak = table_of(view_of("c45", data, "Working")).loc["watch_promo", ["Gain", "Gain ratio"]]
    assert weak.tolist() == pytest.approx([0.078496, 0.078748], abs=1e-6)


def test_the_cart_pruning_sequence():
    full = wb.fit("cart", credit_card(), prune="none")
    assert (lines_of(full)[0], full.summary["leaves"]) == ("age < 44", 6)
    curve = wb.fit("cart", credit_card()).model.curve
    assert curve.leaves.tolist() == [6, 4, 2, 1]
    assert curve.training_error * 15 == pytest.approx([0, 1, 3, 6])
    assert curve.alphas == pytest.approx([0, 0.5, 1, 3])
