import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import TEXTBOOK, mixed_table, table_of, view_of
from workbench.engine.models.basket_problem import baskets_of


def random_table(seed, rows=60):
    rng = np.random.default_rng(seed)
    hidden = rng.integers(0, 3, rows)
    sizes = {"a": 2, "b": 3, "c": 2, "d": 4, "e": 3}
    frame = pd.DataFrame(
        {
            name: np.where(rng.random(rows) < 0.5, hidden % size, rng.integers(0, size, rows))
            for name, size in sizes.items()
        }
    ).map("pqrs".__getitem__)
    return frame.mask(rng.random(frame.shape) < 0.1 * (seed % 2))


def random_baskets(seed):
    rng = np.random.default_rng(seed)
    return wb.load_baskets([rng.choice(list("abcdefgh"), 3).tolist() for _ in range(150)])


def brute_force(baskets, attribute=None):
    """Every rule of up to three conditions: (conditions, item, rises) -> (J, rows), best first."""
    n, items = len(baskets), range(len(baskets.items))
    rows = [set(baskets.holding([item]).tolist()) for item in items]
    owners, found = baskets.attributes or baskets.items, {}
    known = [set().union(*(rows[i] for i in items if owners[i] == owner)) for owner in owners]
    for given in (own for size in (1, 2, 3) for own in combinations(items, size)):
        covered = set.intersection(*(rows[item] for item in given))
        for item in items if covered else ():
            if owners[item] in {owners[own] for own in given} or attribute not in (
                None,
                owners[item],
            ):
                continue
            judged = set(range(n))
            if baskets.attributes:
                judged = judged.intersection(*(known[own] for own in (*given, item)))
            if not (seen := covered & judged):
                continue
            p, q = len(rows[item] & judged) / len(judged), len(seen & rows[item]) / len(seen)
            if q > p or (q < p and owners.count(owners[item]) != 2):
                bits = sum(a * math.log2(a / b) for a, b in [(q, p), (1 - q, 1 - p)] if a)
                found[given, item, q > p] = round(bits * len(seen) / n, 12), covered
    return dict(sorted(found.items(), key=lambda own: (-own[1][0], len(own[0][0]), own[0])))


def keys_of(rules):
    sides, rises = rules.sides.members_of, rules.measure("direction") == "More likely"
    return [
        (tuple(sides(left)), sides(right)[0], bool(up))
        for left, right, up in zip(rules.left, rules.right, rises, strict=True)
    ]


def rules_of(data, **params):
    return wb.fit("itrule", data, **params).model.rules


def test_textbook_j_measures():
    data = wb.load(TEXTBOOK / "credit-card-apriori.csv")
    frame = rules_of(data, k=1000, max_conditions=1, distinct=False).frame()
    j = frame.set_index([frame.antecedent.str[0], frame.consequent.str[0]]).j
    magazine, life = "magazine_promo = Yes", "life_insurance_promo = Yes"
    assert j[magazine, life] == pytest.approx(0.095816, abs=1e-6)
    assert j[life, magazine] == pytest.approx(0.257287, abs=1e-6)
    assert (magazine, "life_insurance_promo = No") not in j.index
    assert set(frame.direction) == {"More likely"}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("k", [1, 15, 400])
def test_the_best_rules_are_those_of_brute_force(seed, k):
    baskets = random_baskets(seed) if seed > 3 else baskets_of(wb.load(random_table(seed)))
    expected, rules = brute_force(baskets), rules_of(baskets, k=k, distinct=False)
    assert rules.measure("j") == pytest.approx([j for j, _ in expected.values()][:k])
    assert rules.measure("j") == pytest.approx([expected[key][0] for key in keys_of(rules)])
    assert len(set(keys_of(rules))) == len(rules)


@pytest.mark.parametrize("seed", range(6))
def test_hiding_near_duplicates_equals_filtering_all_rules(seed):
    baskets = random_baskets(seed) if seed > 3 else baskets_of(wb.load(random_table(seed)))
    every, owners, kept = brute_force(baskets), baskets.attributes or baskets.items, []
    for (given, item, rises), (j, rows) in every.items():
        parts = [part for size in range(1, len(given)) for part in combinations(given, size)]
        rivals = [every[own][1] for own in kept if owners[own[1]] == owners[item]]
        if all(every.get((part, item, rises), [0])[0] < j for part in parts) and all(
            len(rows & other) / len(rows | other) <= 0.7 for other in rivals
        ):
            kept.append((given, item, rises))
    assert keys_of(rules_of(baskets, k=25)) == kept[:25]


def test_a_target_or_a_named_conclusion_restricts_the_rules():
    data = wb.load(random_table(0), target="b")

    def concluded(**params):
        return {own[0] for own in rules_of(data, **params).frame().consequent}

    best = [j for j, _ in brute_force(baskets_of(data), "b").values()][:20]
    assert rules_of(data, distinct=False).measure("j") == pytest.approx(best)
    assert concluded(conclusion="a") == {"a = p", "a = q"}
    assert concluded(conclusion="a = q") == {"a = q"}
    assert len({own[0] for own in concluded(use_target=False)}) > 2
    with pytest.raises(wb.WorkbenchError, match="conclude “z”"):
        concluded(conclusion="z")


def test_items_that_avoid_each_other_are_shown_as_less_likely():
    model = wb.fit("itrule", wb.load_baskets([["tea"]] * 8 + [["coffee"]] * 12), k=1).model
    assert model.describe(0) == "tea → coffee (less likely)"
    assert "falls from 60.0% to 0.0%" in model.headline()


def test_rules_of_independent_columns_are_not_findings():
    rng, n_alarms = np.random.default_rng(0), 0
    for _ in range(20):
        frame = pd.DataFrame(rng.choice(list("pqr"), (300, 6)), columns=list("abcdef"))
        model = wb.fit("itrule", frame).model
        n_alarms += model.n_clear > 0
    assert n_alarms <= 1
    assert len(model.rules) == 20 and model.advice() and "no rule" in model.headline()
    model = wb.fit("itrule", frame.assign(b=frame.a.where(frame.index % 2 == 0, frame.b))).model
    rules = model.rules.frame()
    attributes = [{item[0] for item in items} for items in rules.antecedent + rules.consequent]
    assert model.is_clear[0] and not model.advice()
    assert all(attributes[rule] >= {"a", "b"} for rule in np.flatnonzero(model.is_clear))


def test_the_work_limit_is_reported_with_a_way_out():
    data = wb.load(mixed_table())
    model = wb.fit("itrule", data, effort=4e-5).model
    assert not model.summary()["complete"] and "Incomplete" in model.headline()
    assert wb.fit("itrule", data, **model.advice()[0].params).summary["complete"]


@pytest.mark.parametrize("lists", [[["a"]], [["a", "b"]] * 3])
def test_baskets_without_information_give_no_rules(lists):
    baskets = wb.load_baskets(lists)
    model = wb.fit("itrule", baskets).model
    assert model.summary()["rules"] == 0 and model.advice()
    assert "no rules" in view_of("itrule", baskets, "Rules").text
    assert table_of(view_of("itrule", baskets, "Working")).Shortlisted.sum() == 0


def test_views_explain_the_measure_and_the_pruning():
    baskets = baskets_of(wb.load(mixed_table(missing=0.1)))
    table = table_of(view_of("itrule", baskets, "J-measure"))
    assert np.allclose(table.Coverage * table.Bits, table.J)
    assert (table.Bound >= table.J - 1e-12).all()
    working = table_of(view_of("itrule", baskets, "Working"))
    assert 0 < working.Pruned[3] <= working.Examined[3]
    assert working["J needed"].is_monotonic_increasing
    assert len(view_of("itrule", baskets, "Scatter").marks[0].x) == 20
    assert view_of("itrule", baskets, "Graph").marks[0].names


@pytest.mark.parametrize("conditions", [3, 4])
def test_narrowed_bitsets_find_the_rules_of_the_same_rows_in_a_small_table(conditions):
    rng = np.random.default_rng(0)
    hidden = rng.integers(0, 2, (300, 1))
    codes = np.where(rng.random((300, 14)) < 0.3, hidden, rng.integers(0, 9, (300, 14)))
    frame = pd.DataFrame(codes).add_prefix("x").map("v{}".format)
    small, large = (
        rules_of(wb.load(own), k=300, max_conditions=conditions, distinct=False)
        for own in (frame, pd.concat([frame] * 70, ignore_index=True))
    )
    assert max(len(left) for left, _, _ in keys_of(large)) == conditions
    np.testing.assert_allclose(large.measure("j"), small.measure("j"))
