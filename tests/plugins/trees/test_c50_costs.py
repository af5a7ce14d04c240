import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import credit_card, mixed_table, view_of
from workbench_plugins.trees.c50.costs import cost_matrix


def target_of(*labels):
    frame = pd.DataFrame({"x": [0.5, 1.5], "y": pd.Categorical(labels, labels)})
    return wb.fit("c50", wb.load(frame, "y")).target


@pytest.mark.parametrize(
    ("labels", "text", "cost"),
    [
        (("no", "yes"), "yes predicted as no = 5", 5),
        (("no", "yes"), " Yes as NO: 2,5; no as yes=1;", 2.5),
        (("no", "yes"), "yes as no = 1,000\nyes as yes = 0", 1000),
        (("<=50K", ">50K"), ">50K as <=50K = 5", 5),
        (("0", "1"), "1 as 0 = 1e2", 100),
        (("a;b", 'as "is" as'), '"as ""is"" as" as "a;b" = 5', 5),
    ],
)
def test_the_actual_class_comes_first(labels, text, cost):
    assert cost_matrix(text, target_of(*labels)).tolist() == [[0, 1], [cost, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5", "cannot be read.*Yes predicted as No = 5"),
        ("Yes as No", "cannot be read"),
        ("Yes as Nope = 2", "“Nope”, which is not a class.*“No”, “Yes”"),
        ("Yes as No = 2, No as Yes = 3", "semicolons"),
        ("Yes as No = -2", "from 0 to"),
        ("Yes as No = 1e999", "from 0 to"),
        ("Yes as Yes = 2", "right prediction"),
        ("Yes as No = 2; yes as no = 3", "twice"),
        ("Yes as No = 0; No as Yes = 0", "more than 0"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.fit("c50", credit_card(), costs=text)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("params", [{}, {"rules": True}, {"trials": 5}])
def test_a_dear_error_becomes_rare(params, classes):
    train, test = (mixed_table(1500, seed, classes=classes) for seed in (0, 1))
    plain, wary = (
        wb.fit("c50", wb.load(train, "y"), costs=costs, calibrate=False, **params)
        for costs in (None, "q as p = 10")
    )
    before, after = (((m.predict(test) == "p") & (test.y == "q")).sum() for m in (plain, wary))
    assert after < 0.7 * before
    matrix = 1 - np.eye(classes)
    matrix[1, 0] = 10
    expected = (wary.predict_proba(test) @ matrix).to_numpy()
    chosen = [list("pqr").index(label) for label in wary.predict(test)]
    assert expected[np.arange(1500), chosen] == pytest.approx(expected.min(axis=1))


def test_views_show_real_counts_and_the_class_that_is_predicted():
    frame = pd.DataFrame({"x": ["a"] * 100 + ["b"] * 100, "y": ["yes"] * 30 + ["no"] * 170})
    data, costs = wb.load(frame, "y"), "yes as no = 5"
    view = view_of("c50", data, "Tree", costs=costs)
    assert view.tree.totals[1] == pytest.approx([70, 30])
    assert view.describe(1) == "IF x = a THEN y = yes"
    assert view_of("c50", data, "Rules", costs=costs).describe(0) == "IF x = a THEN y = yes"
    model = wb.fit("c50", data, costs=costs)
    assert model.predict(frame)[0] == "yes"
    assert model.predict_proba(frame).yes[0] == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("costs", ["q as p = 0", "q as p = 1e9"])
@pytest.mark.parametrize("params", [{}, {"rules": True, "trials": 3, "winnow": True}])
def test_extreme_costs_give_the_safe_class(costs, params):
    frame = mixed_table(classes=2)
    predicted = wb.fit("c50", wb.load(frame, "y"), costs=costs, **params).predict(frame)
    assert set(predicted) == {"p" if costs.endswith("= 0") else "q"}
