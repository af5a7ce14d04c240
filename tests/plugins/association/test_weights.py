import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import table_of, view_of
from workbench.api import Request

RUNS = [
    ("apriori", {}),
    ("apriori", {"min_support": 0.02, "min_confidence": 0.4}),
    ("itrule", {}),
    ("itrule", {"distinct": False, "k": 200}),
]


def table(rows=150, seed=0):
    rng = np.random.default_rng(seed)
    hidden = rng.integers(0, 3, (rows, 1))
    codes = np.where(rng.random((rows, 6)) < 0.4, hidden, rng.integers(0, 3, (rows, 6)))
    frame = pd.DataFrame(codes).add_prefix("x").map("pqr".__getitem__)
    frame["n"] = rng.integers(0, 9, rows)
    frame.loc[0, ["x0", "n"]] = "never", 0
    return frame


def flags(rows=400):
    rng = np.random.default_rng(0)
    bought = rng.random((rows, 200)) < 0.01
    bought[:, :4] |= (rng.random((rows, 1)) < 0.2) & (rng.random((rows, 4)) < 0.7)
    return pd.DataFrame(bought * 1).add_prefix("item").assign(n=rng.integers(0, 6, rows))


def weighted(frame, meaning="counts"):
    return wb.load(frame, roles={"n": "weight"}, weights=meaning)


def expanded(frame):
    return frame.loc[frame.index.repeat(frame.n)].drop(columns="n").reset_index(drop=True)


def assert_same_findings(technique, params, first, second):
    one, other = (wb.fit(technique, data, **params).model for data in (first, second))
    assert len(one.rules) and (one.headline(), one.n_clear) == (other.headline(), other.n_clear)
    for name in ("rules", "itemsets", "competing") if technique == "apriori" else ("rules",):
        frames = (getattr(model, name).frame() for model in (one, other))
        pd.testing.assert_frame_equal(*frames, check_dtype=False)


@pytest.mark.parametrize(("technique", "params"), RUNS)
@pytest.mark.parametrize("make", [table, flags, lambda: table(9000)])
def test_counts_equal_the_expanded_rows(technique, params, make):
    assert_same_findings(technique, params, weighted(make()), wb.load(expanded(make())))


def test_numbers_are_binned_by_their_counts():
    frame = table().assign(age=np.random.default_rng(0).normal(40, 9, 150).round(1))
    frame["n"] *= np.where(frame.age > 45, 5, 1)
    assert_same_findings(*RUNS[1], weighted(frame), wb.load(expanded(frame)))


def test_the_working_counts_by_weight():
    pair = weighted(table()), wb.load(expanded(table()))
    views = [
        view_of("apriori", data, "Working", Request(options={"level": 2})).views[1] for data in pair
    ]
    pd.testing.assert_frame_equal(*map(table_of, views))


def test_an_order_has_the_weight_that_its_rows_share():
    rows = pd.DataFrame({"order": [1, 1, 2, 2, 3, 4], "item": list("abacbd")})
    shared = wb.load_baskets(weighted(rows.assign(n=[30, 30, 10, 10, 5, 0])), layout="pairs")
    lists = wb.load_baskets([["a", "b"]] * 30 + [["a", "c"]] * 10 + [["b"]] * 5)
    assert_same_findings(*RUNS[1], shared, lists)
    quantities = wb.load_baskets(weighted(rows.assign(n=[3, 1, 2, 2, 1, 1])), layout="pairs")
    assert quantities.total == 4


@pytest.mark.parametrize(("technique", "params"), RUNS[1:3])
def test_huge_counts_keep_their_shares(technique, params):
    small, huge = (
        wb.fit(technique, weighted(table().assign(n=table().n * factor)), **params).model.rules
        for factor in (1, 10**11)
    )
    assert np.sort(huge.counts).tolist() == (np.sort(small.counts) * 10**11).tolist()
    assert np.sort(huge.measure("lift")) == pytest.approx(np.sort(small.measure("lift")))


@pytest.mark.parametrize(("technique", "params"), RUNS)
def test_sampling_weights_count_in_supports_whatever_their_unit(technique, params):
    frame = table(400)
    small, large = (weighted(frame.assign(n=frame.n * unit), "sampling") for unit in (0.013, 2000))
    assert_same_findings(technique, params, small, large)
    for rule in wb.fit(technique, large, **params).model.rules.frame().head(20).itertuples():
        items = [item.split(" = ") for item in rule.antecedent + rule.consequent]
        holds = np.all([frame[name] == value for name, value in items], axis=0)
        assert rule.support == pytest.approx(np.average(holds, weights=frame.n))


@pytest.mark.parametrize("technique", ["apriori", "itrule"])
def test_uneven_sampling_weights_make_no_findings(technique):
    rng, n_alarms = np.random.default_rng(0), 0
    for _ in range(20):
        frame = pd.DataFrame(rng.choice(list("pqrs"), (1000, 6)), columns=list("abcdef"))
        data = weighted(frame.assign(n=rng.lognormal(7, 1.3, 1000)), "sampling")
        model = wb.fit(technique, data).model
        n_alarms += bool(model.n_clear or getattr(model, "competing", None))
    assert n_alarms <= 2


def test_rows_without_any_weight_are_refused():
    with pytest.raises(wb.WorkbenchError, match="weight 0"):
        wb.fit("apriori", weighted(table().assign(n=0)))
