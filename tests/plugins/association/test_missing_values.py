"""The best rules are judged on the rows where their columns are known."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb

pytestmark = pytest.mark.parametrize("technique", ["apriori", "itrule"])


@pytest.fixture
def survey():
    """Only a and c are linked. c to h are skipped together, mostly where b is "no"."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.choice(["yes", "no"], (3000, 8)), columns=list("abcdefgh"))
    rows["c"] = rows.c.where(rng.random(3000) < 0.7, rows.a)
    rows.loc[rng.random(3000) < np.where(rows.b == "no", 0.9, 0.2), list("cdefgh")] = None
    return rows


def test_only_the_real_link_stands_out(survey, technique):
    model = wb.fit(technique, survey).model
    rules = model.rules.frame()
    assert model.n_clear
    for rule in rules[: model.n_clear].itertuples():
        assert {"a", "c"} <= {item[0] for item in rule.antecedent + rule.consequent}


@pytest.mark.parametrize("weighted", [False, True])
def test_measures_are_those_of_the_known_rows(survey, technique, weighted):
    weights = pd.Series(np.random.default_rng(1).uniform(0.5, 2, 3000) if weighted else [1] * 3000)
    data = wb.load(survey.assign(w=weights), roles={"w": "weight"}) if weighted else survey
    rules = wb.fit(technique, data).model.rules.frame()
    assert len(rules)
    for rule in rules.itertuples():
        sides = [dict(i.split(" = ") for i in side) for side in (rule.antecedent, rule.consequent)]
        known = weights * survey[[*sides[0], *sides[1]]].notna().all(axis=1)
        left, right = ((survey[[*side]] == pd.Series(side)).all(axis=1) for side in sides)
        confidence = known[left & right].sum() / known[left].sum()
        assert rule.confidence == pytest.approx(confidence)
        assert rule.lift == pytest.approx(confidence * known.sum() / known[right].sum())


def test_a_blank_tick_box_means_no(survey, technique):
    ticks = np.where(survey.a == "yes", "ticked", None)
    rows = survey[["d", "e"]].assign(p=ticks, q=ticks)
    assert wb.fit(technique, rows).model.rules.frame().lift[0] == pytest.approx(2, abs=0.1)
