import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import workbench as wb
from tests.support import answers, mixed_table, needs_shared, reference_table, table_of, view_of
from workbench.api import Request
from workbench_plugins.trees.chaid.bonferroni import log_factor
from workbench_plugins.trees.chaid.significance import log_chi_square_tail, log_f_tail
from workbench_plugins.trees.chaid.views import format_log


def loaded(frame):
    return wb.load(frame, target="y")


def fitted(frame, **params):
    return wb.fit("chaid", loaded(frame), **params).model


def from_counts(counts, ordered=False):
    """A table with one input, from each category's count of each class. None is missing."""
    rows = [(x, f"c{k}") for x, own in counts.items() for k, n in enumerate(own) for _ in range(n)]
    frame = pd.DataFrame(rows, columns=["x", "y"])
    frame["x"] = pd.Categorical(frame.x, [x for x in counts if x], ordered=ordered)
    return frame


def branch_labels(tree):
    return [tree.condition(n).label(tree.inputs[tree.split_column(0)]) for n in tree.children(0)]


def test_tails_agree_with_scipy():
    for x, df in product([1e-6, 0.4, 3.84, 30, 150, 900], [1, 2, 7, 49, 140, 3000]):
        assert log_chi_square_tail(float(x), float(df)) == pytest.approx(stats.chi2.logsf(x, df))
    for x, first, second in product([1e-4, 0.7, 1, 4, 20], [1.0, 2.0, 9.0], [1.0, 12.5, 1e5]):
        expected = stats.f.logsf(x, first, second)
        assert log_f_tail(float(x), first, second) == pytest.approx(expected, rel=1e-6)


def test_tails_do_not_underflow():
    assert log_chi_square_tail(1e5, 2.0) == pytest.approx(-5e4)
    assert log_f_tail(1e5, 2.0, 1e4) == pytest.approx(-5e3 * math.log(21))
    assert format_log(-5e4) == "1.89e-21715"
    assert format_log(math.log(9.999e-7)) == "1.00e-6"


def test_bonferroni_factors():
    assert math.exp(log_factor(10, 3, True, False, False)) == pytest.approx(36)
    assert math.exp(log_factor(5, 3, True, True, False)) == pytest.approx(3 + 3 * 3)
    assert math.exp(log_factor(5, 3, True, False, True)) == pytest.approx(10)
    assert math.exp(log_factor(5, 3, False, False, True)) == pytest.approx(60)
    for c, r in [(4, 2), (12, 5), (100, 2), (300, 7), (64, 64)]:
        exact = math.log(special.stirling2(c, r, exact=True))
        assert log_factor(c, r, False, False, False) == pytest.approx(exact)


@pytest.mark.parametrize("statistic", ["pearson", "likelihood-ratio"])
def test_every_split_agrees_with_scipy(statistic):
    model = fitted(mixed_table(1500, missing=0.1), statistic=statistic, bonferroni=False)
    tree, power = model.tree, "pearson" if statistic == "pearson" else "log-likelihood"
    assert len(tree) > 10
    for node in np.flatnonzero(~tree.is_leaf):
        table = tree.totals[tree.children(node)][:, tree.totals[node] > 0]
        expected = stats.chi2_contingency(table, correction=False, lambda_=power)
        assert model.statistic[node] == pytest.approx(expected.statistic)
        assert model.log_p[node] == pytest.approx(math.log(expected.pvalue))
        assert table.sum(axis=1).min() >= model.settings.min_leaf


def test_a_numeric_target_gets_the_f_test():
    frame = mixed_table(400, classes=0)
    model = wb.fit("chaid", loaded(frame), max_depth=1, bonferroni=False)
    expected = stats.f_oneway(*(y for _, y in frame.y.groupby(model.predict(frame))))
    assert model.model.statistic[0] == pytest.approx(expected.statistic)
    assert model.model.log_p[0] == pytest.approx(math.log(expected.pvalue))


def test_only_neighbours_merge_in_an_ordered_input():
    counts = {"a": (40, 10), "b": (10, 40), "c": (39, 11), "d": (41, 9)}
    assert branch_labels(fitted(from_counts(counts)).tree) == ["a, c, d", "b"]
    assert branch_labels(fitted(from_counts(counts, True)).tree) == ["a", "b", "c, d"]


def test_missing_floats_to_the_group_that_it_is_like():
    counts = {"a": (40, 10), "b": (25, 25), "c": (5, 45), None: (41, 9)}
    model = fitted(from_counts(counts, True))
    assert branch_labels(model.tree) == ["a or missing", "b", "c"]
    raw = stats.chi2_contingency([[81, 19], [25, 25], [5, 45]]).pvalue
    assert model.log_p[0] == pytest.approx(math.log(raw * (2 + 3 * 1)))


def test_numbers_branch_into_ranges_that_cover_every_value():
    x = np.arange(1.0, 101).repeat(3)
    y = np.select([x <= 30, x <= 70], ["low", "middle"], "high")
    frame = pd.DataFrame({"x": [*x, *[np.nan] * 30], "y": [*y, *["none"] * 30]})
    model = wb.fit("chaid", loaded(frame))
    assert branch_labels(model.model.tree) == ["≤ 30", "(30, 70]", "> 70", "missing"]
    new = pd.DataFrame({"x": [-1e9, 30, 30.01, 70, 1e9, np.nan]})
    assert model.predict(new).tolist() == ["low", "low", "middle", "middle", "high", "none"]


def test_rules_cover_the_rows_of_their_leaves():
    from workbench.engine.library import start

    run = start("chaid", loaded(mixed_table(1500, missing=0.15)))
    tree = run.model.model.tree
    rules, leaves = tree.rules()
    covered = [rules.covers(rule, run.problem.given).sum() for rule in range(len(leaves))]
    assert covered == tree.weight[leaves].tolist()


def plain_merging(table, exhaustive):
    """The least log p of a nominal input, merging with SciPy."""

    def log_p(rows):
        test = stats.chi2_contingency(rows, correction=False)
        return stats.chi2.logsf(test.statistic, test.dof)

    groups, stages = list(table), [log_p(table)]
    while len(groups) > 2:
        pairs = combinations(range(len(groups)), 2)
        a, b = max(pairs, key=lambda pair: log_p([groups[k] for k in pair]))
        if not exhaustive and log_p([groups[a], groups[b]]) <= math.log(0.05):
            break
        groups[a] = groups[a] + groups.pop(b)
        stages.append(log_p(groups))
    return min(stages) if exhaustive else stages[-1]


@pytest.mark.parametrize("exhaustive", [False, True])
def test_merging_agrees_with_a_plain_implementation(exhaustive):
    for seed in range(8):
        table = np.random.default_rng(seed).integers(5, 40, (6, 3))
        frame = from_counts(dict(zip("abcdef", table, strict=True)))
        model = fitted(frame, exhaustive=exhaustive, bonferroni=False, alpha_split=1, max_depth=1)
        assert model.log_p[0] == pytest.approx(plain_merging(table, exhaustive))


@pytest.mark.parametrize("ordered", [False, True])
def test_resplitting_mends_some_greedy_merges(ordered):
    changed = 0
    for seed in range(25):
        table = np.random.default_rng(seed).integers(10, 30, (10, 3))
        frame = from_counts(dict(zip([*"abcdefghi", None], table, strict=True)), ordered)
        limits = {"alpha_split": 1, "max_depth": 1}
        plain, again = fitted(frame, **limits), fitted(frame, resplit=True, **limits)
        changed += branch_labels(plain.tree) != branch_labels(again.tree)
        if ordered:
            assert np.all(np.diff(again.tree.tests.code_branch) >= 0)
    assert 0 < changed < 25


def test_weights_count_as_repeated_rows():
    frame = mixed_table(200).drop(columns="a")
    times = np.random.default_rng(0).integers(1, 4, len(frame))
    repeated = fitted(frame.loc[frame.index.repeat(times)], bins=12)
    weighted = wb.load(frame.assign(w=times), target="y", roles={"w": "weight"}, weights="counts")
    np.testing.assert_allclose(wb.fit("chaid", weighted, bins=12).model.log_p, repeated.log_p)


@pytest.mark.parametrize("exhaustive", [False, True])
def test_a_category_of_thousands_of_values_wins_only_if_it_matters(exhaustive):
    rng = np.random.default_rng(0)
    town = rng.integers(0, 2000, 20_000)
    frame = pd.DataFrame({"town": pd.Categorical(town), "y": rng.choice(["p", "q"], len(town))})
    assert len(fitted(frame, exhaustive=exhaustive).tree) == 1
    frame["y"] = np.where(town % 3 == 0, "p", "q")
    model = wb.fit("chaid", loaded(frame), exhaustive=exhaustive)
    assert (model.predict(frame) == frame.y).mean() > 0.99


def test_a_lone_leaf_says_why_and_offers_a_remedy():
    data = loaded(from_counts({"a": (5, 2), "b": (2, 5)}))
    (advice,) = wb.fit("chaid", data).model.advice()
    assert "least adjusted p, 0.11," in advice.text
    assert wb.fit("chaid", data, **advice.params).summary["leaves"] == 2
    (advice,) = wb.fit("chaid", data, min_leaf=10).model.advice()
    assert "needs 20 rows" in advice.text


@pytest.mark.parametrize("y", [["p", "q"], [0.5, 2.25]])
def test_two_rows_with_constant_and_empty_columns(y):
    frame = pd.DataFrame({"a": [1.5, 2.5], "same": 1.5, "empty": np.nan, "y": y})
    assert fitted(frame, min_leaf=1).tree.weight[0] == 2


def test_views_show_the_statistics():
    frame = from_counts({"a": (40, 10), "b": (10, 40), "c": (40, 10)}).assign(other="k")
    frame.loc[0, "other"] = "m"
    assert view_of("chaid", loaded(frame), "Tree").notes == ["χ² 50 · p 5e-12", "", ""]
    view = view_of("chaid", loaded(frame), "Working")
    shown = table_of(view)
    assert shown.loc["x"].tolist()[2:] == ["1", "1.54e-12", "× 3", "4.61e-12"]
    assert shown.Groups.tolist() == ["a, c  |  b", "No two groups of 2 rows each"]
    assert "is a leaf" in view_of("chaid", loaded(frame), "Working", Request(node=1)).caption


@needs_shared
@pytest.mark.parametrize("name", ["breast-cancer", "vote"])
def test_the_root_matches_the_reference(name):
    expected = answers(name)["chaid"]["nodes"][0]["split"]
    model = wb.fit("chaid", reference_table(name), bonferroni=False, min_leaf=10).model
    assert model.tree.inputs[model.tree.split_column(0)].name == expected["attribute"]
    assert model.tree.n_children[0] == len(expected["groups"])
    assert model.statistic[0] == pytest.approx(expected["chi2"])
    assert model.log_p[0] == pytest.approx(math.log(expected["p"]))
