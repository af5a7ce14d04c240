import numpy as np
import pytest

import workbench as wb
from workbench import api
from workbench.gui.state.rule_list import RuleFilter, RuleList

NAMES = np.array(["milk", "milk powder", "tea", "eggs", "rice"])


@pytest.fixture(scope="module")
def rules():
    lists = [NAMES[row].tolist() for row in np.random.default_rng(0).random((40, 5)) < 0.5]
    return wb.fit("apriori", wb.load_baskets(lists), min_support=1, min_confidence=0).model.rules


@pytest.mark.parametrize("descending", [False, True])
def test_every_column_sorts(rules, descending):
    listed, frame = RuleList(api.AssociationView(rules)), rules.frame()
    for position, name in enumerate(frame.columns[:-1]):
        listed.sort(position, descending)
        assert frame[name][listed.shown].tolist() == sorted(frame[name], reverse=descending)


@pytest.mark.parametrize(
    ("wanted", "passes"),
    [
        (RuleFilter("Milk", "left"), lambda r: "milk" in r.antecedent),
        (
            RuleFilter("pow, tea"),
            lambda r: {"milk powder", "tea"} <= {*r.antecedent, *r.consequent},
        ),
        (RuleFilter(direction="compete"), lambda r: r.lift < 1),
        (RuleFilter(hides_redundant=True), lambda r: not r.redundant),
        (RuleFilter(bounds={"confidence": (0.5, 0.6)}), lambda r: 0.5 <= r.confidence <= 0.6),
    ],
)
def test_filters(rules, wanted, passes):
    listed = RuleList(api.AssociationView(rules))
    listed.filter(wanted)
    expected = [rule.Index for rule in rules.frame().itertuples() if passes(rule)]
    assert expected and listed.shown.tolist() == expected
