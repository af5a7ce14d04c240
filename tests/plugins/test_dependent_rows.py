"""A learner that tests itself keeps groups together and tests forward in time."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LassoCV

from workbench import api
from workbench.data.examples import Dependence
from workbench_plugins.baselines import linear
from workbench_plugins.preparation.selection import tables
from workbench_plugins.preparation.selection.params import SelectParams
from workbench_plugins.preparation.selection.ranking import score_inputs
from workbench_plugins.preparation.selection.relief import relief_scores
from workbench_plugins.preparation.selection.wrapper import Trials
from workbench_plugins.trees.c50 import C50Params
from workbench_plugins.trees.c50 import learner as c50
from workbench_plugins.trees.cart import CartParams
from workbench_plugins.trees.cart import learner as cart
from workbench_plugins.trees.forest import ForestParams
from workbench_plugins.trees.forest import learner as forest


def context():
    return api.Context(np.random.default_rng(0))


def examples(by_column, y, **dependence):
    target = api.Column("y", "nominal", ("a", "b")) if y.dtype.kind == "i" else api.Column("y")
    inputs = [api.Column(f"x{n}") for n in range(len(by_column))]
    rows = api.Examples.unlabelled(np.array(by_column, float), inputs)
    return replace(rows, y=y, target=target, find_dependence=lambda: Dependence(**dependence))


def customers(count=200, inputs=4, has_classes=True, rows=5):
    """Several nearly equal rows for each, with a target that is noise."""
    rng, groups = np.random.default_rng(1), np.arange(count).repeat(rows)
    cells = rng.normal(size=(inputs, count))[:, groups] + rng.normal(0, 1e-4, (inputs, len(groups)))
    y = rng.integers(2, size=count) if has_classes else rng.normal(size=count)
    return examples(cells, y[groups], groups=groups)


def seasons():
    """The class stays for 20 rows at a time, and the first input only tells the time."""
    rng, times = np.random.default_rng(2), np.arange(2_000)
    return examples(
        [times, rng.normal(size=2_000)], rng.integers(2, size=100)[times // 20], times=times
    )


def independent(data):
    return replace(data, find_dependence=Dependence)


DEPENDENT = pytest.mark.parametrize("data", [customers(), seasons()], ids=["groups", "time"])


@DEPENDENT
@pytest.mark.parametrize("prune", ["cv", "test-set"])
def test_cart_is_not_flattered_by_its_pruning_folds(data, prune):
    honest, flattered = (
        cart.fit(rows, CartParams(prune=prune), context()) for rows in (data, independent(data))
    )
    assert honest.curve.held_out_error.min() > 0.3 > flattered.curve.held_out_error.min()


def test_cart_averages_over_the_rows_that_were_tested():
    times = np.arange(300)
    data = examples([np.zeros(300)], times % 2, times=times)
    curve = cart.fit(data, CartParams(prune_folds=2), context()).curve
    assert curve.held_out_error == pytest.approx([0.5])
    assert curve.standard_error == pytest.approx([0.5 / 200**0.5])


def test_winnowing_finds_no_use_in_what_only_tells_customers_apart():
    honest, flattered = (
        c50.fit(rows, C50Params(winnow=True), context()).winnowing
        for rows in (customers(30, 2, rows=40), independent(customers(30, 2, rows=40)))
    )
    assert np.nanmax(flattered.rise) > 0.1
    assert honest is None or np.nanmax(honest.rise) < 0.1


@DEPENDENT
def test_a_forest_finds_no_importance_in_noise(data):
    honest, flattered = (
        forest.fit(rows, ForestParams(trees=40), context()) for rows in (data, independent(data))
    )
    assert honest.importance.max() < 0.05 < flattered.importance.max()
    assert len(honest.grove) == 40 and flattered.summary()["oob_accuracy"] > 0.8
    if data.times is None:
        assert honest.summary()["oob_accuracy"] < 0.6
    else:
        assert "oob_accuracy" not in honest.summary()


def test_a_forest_scores_counts_out_of_bag_as_cases():
    counts = np.array([150.0, 50, 50, 150])
    data = replace(examples([[0, 0, 1, 1]], np.array([0, 1, 0, 1])), weights=counts, counts=counts)
    assert forest.fit(data, ForestParams(), context()).summary()["oob_accuracy"] == 0.75


@DEPENDENT
def test_relief_takes_no_neighbours_from_the_same_group_or_period(data):
    data = data.with_inputs(data.by_column[:1], data.inputs[:1]) if data.times is None else data
    honest, flattered = (relief_scores(rows, 3, context()) for rows in (data, independent(data)))
    assert honest.max() < flattered.max() / 2


@DEPENDENT
def test_a_search_for_inputs_is_not_flattered(data):
    def learn(technique, rows):
        return cart.fit(rows, CartParams(prune="none"), context()).predict

    own = api.StepContext(np.random.default_rng(0), learn=learn)
    honest, flattered = (
        Trials(rows, SelectParams(), own).skill([0, 1]) for rows in (data, independent(data))
    )
    assert honest < 0 < flattered


@pytest.mark.parametrize("inputs", [50, 250])
def test_a_penalty_is_chosen_on_other_groups(inputs):
    data = customers(40, inputs, has_classes=False)
    honest, flattered = (linear.fit(rows, None, context()) for rows in (data, independent(data)))
    assert honest.penalty > 10 > flattered.penalty


def test_many_categories_are_compared_with_chance_among_groups_and_cases():
    def gain(data, codes):
        town = api.Column("town", "nominal", tuple(map(str, range(40))))
        data = data.with_inputs(codes[None] * 1.0, [town])
        return score_inputs(data, tables.information_gain, context())[0]

    data = customers()
    assert gain(data, data.groups % 40) < 0.02 < gain(independent(data), data.groups % 40)

    towns, y = np.arange(80) // 2, np.arange(80) % 2
    counts = np.where(towns % 2 == y, 75.0, 25.0)
    table = replace(examples([towns], y), weights=counts, counts=counts)
    assert gain(table, towns) == pytest.approx(0.189, abs=0.015)


def test_a_wrapped_estimator_gets_folds_of_whole_groups():
    data = customers(30, has_classes=False)
    technique = api.sklearn.technique("own", "Own", LassoCV(), summary="", help="")
    folds = technique.fit(data, api.Params(), context()).stored.estimator.cv
    assert len(folds) == 5
    assert not any({*data.groups[training]} & {*data.groups[test]} for training, test in folds)
