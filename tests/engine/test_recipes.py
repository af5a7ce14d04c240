"""Recipes never let a tested row influence its model, and travel with the model."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import RAW, mixed_table
from workbench.data.records import pack, unpack
from workbench.engine.plugins.current import registry

SPY = """
import numpy as np
from workbench import api

fitted_on, targets_seen = [], []

class Same(api.Step):
    def transform(self, data):
        targets_seen.append(data.target is not None or bool(data.y.any()))
        return data
    def describe(self):
        return ""

def fit(data, params, context):
    fitted_on.append(set(data.rows.tolist()))
    return Same()

@api.hook
def workbench_steps():
    return [
        api.Preparation("spy", "Spy", fit, needs_target=lambda params: True),
        api.Preparation("broken", "Broken", lambda *_: 1 / 0),
        api.Preparation("halve", "Halve", lambda data, *_: api.Rows(np.arange(len(data) // 2), ""),
                        effect="rows"),
    ]
"""


@pytest.fixture
def spy(plugin_folder):
    (plugin_folder / "spy.py").write_text(SPY)
    return registry().step("spy").fit.__globals__


def test_a_step_learns_from_training_rows_only_and_never_transforms_with_the_target(spy):
    folds = np.arange(60) % 3
    wb.evaluate("naive-bayes", mixed_table(60), folds=folds, steps=[wb.step("spy")], **RAW)
    expected = [set(np.flatnonzero(folds != fold)) for fold in range(3)]
    assert spy["fitted_on"] == [set(range(60)), *expected]
    assert spy["targets_seen"] and not any(spy["targets_seen"])


def test_a_step_on_rows_that_learns_cannot_choose_what_is_tested(spy):
    result = wb.evaluate("naive-bayes", mixed_table(60), steps=[wb.step("halve")])
    assert result.confusion.to_numpy().sum() == 60


def test_a_failing_step_is_named(spy):
    with pytest.raises(wb.WorkbenchError, match="Broken failed with ZeroDivisionError"):
        wb.fit("c45", mixed_table(), steps=[wb.step("broken")])


def test_cross_validation_equals_fitting_each_fold_by_hand():
    frame, folds = mixed_table(120, missing=0.1), np.arange(120) % 4
    steps = [wb.step(name) for name in ("impute", "scale", "encode")] + [wb.step("pca", keep=3)]
    result = wb.evaluate("logistic", frame, folds=folds, steps=steps, **RAW)
    for fold in range(4):
        model = wb.fit("logistic", frame[folds != fold], steps=steps, **RAW)
        expected = model.predict_proba(frame[folds == fold])
        np.testing.assert_allclose(result.probabilities[folds == fold], expected, atol=1e-6)


def noise(seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(60, 300))).assign(y=rng.permutation(["a", "b"] * 30))


def test_a_table_that_was_prepared_beforehand_is_still_evaluated_without_a_leak():
    steps = [wb.step("select", keep=10)]
    prepared = wb.prepare(noise(0), steps)
    honest = wb.evaluate("knn", noise(0), folds=3, steps=steps)
    assert wb.evaluate("knn", prepared, folds=3).metrics == honest.metrics
    with pytest.raises(wb.WorkbenchError, match="original data"):
        wb.evaluate("knn", prepared.with_role(next(iter(prepared.roles)), "ignored"))


def test_the_stored_model_scores_raw_rows_and_needs_only_what_it_uses():
    frame = mixed_table(missing=0.1)
    steps = [
        wb.step("formula", name="sum", formula="a + b / 6"),
        wb.step("impute"),
        wb.step("scale"),
        wb.step("bin", method="mdl"),
        wb.step("select", keep=1),
    ]
    model = wb.fit("c45", frame, steps=steps)
    stored = unpack(pack(model), "workbench_plugins")
    assert {column.name for column in stored.sources} == {"a", "b"}
    pd.testing.assert_series_equal(stored.predict(frame[["b", "a"]]), model.predict(frame))
    with pytest.raises(wb.WorkbenchError, match=r"lack “b”.*Did you mean “B”"):
        stored.predict(frame.rename(columns={"b": "B"}))


@pytest.mark.parametrize("first", [[], [wb.step("scale", columns=["a"])]])
def test_a_filter_decides_what_is_tested_but_every_new_row_is_scored(first):
    frame = mixed_table()
    steps = [*first, wb.step("filter", formula='colour = "red"')]
    red = np.flatnonzero(frame.colour == "red").tolist()
    for how in ({"folds": np.arange(300) % 5}, {"test": frame}, {"on_training": True}):
        assert wb.evaluate("c45", frame, steps=steps, **how).predictions.index.tolist() == red
    assert len(wb.fit("c45", frame, steps=steps).predict(frame)) == 300


def test_a_column_made_from_the_target_is_never_an_input():
    frame = mixed_table(classes=0)
    copy = wb.step("formula", name="twice", formula="2 * y")
    assert wb.prepare(frame, [copy]).roles["twice"] == "ignored"
    assert (
        wb.evaluate("linear", frame, steps=[copy]).metrics == wb.evaluate("linear", frame).metrics
    )
    forced = wb.step("formula", name="twice", formula="2 * y", role="input")
    with pytest.raises(wb.WorkbenchError, match="computed from the target"):
        wb.evaluate("linear", frame, steps=[forced])


def test_a_computed_target_sets_its_sources_aside():
    frame = mixed_table(classes=0)
    steps = [wb.step("formula", name="high", formula="y > 1", role="target"), wb.step("scale")]
    model = wb.fit("c45", frame, steps=steps)
    assert model.target.name == "high" and "y" not in [own.name for own in model.sources]
    assert 0.7 < wb.evaluate("c45", frame, steps=steps, test=frame).metrics["accuracy"] < 1


def test_the_target_is_the_same_in_every_fold():
    frame, cuts = mixed_table(classes=0), wb.step("bin", columns=["y"], method="cuts", cuts=[1])
    assert wb.evaluate("c45", frame, steps=[cuts]).confusion.index.tolist() == ["≤ 1", "> 1"]
    with pytest.raises(wb.WorkbenchError, match="other values in each fold"):
        wb.evaluate("cart", frame, steps=[wb.step("bin", columns=["y"])])
    moved = wb.fit("cart", frame, steps=[wb.step("scale"), cuts])
    assert [step.id for step in moved.recipe] == ["bin", "scale"]
    from_component = wb.step("formula", name="y", formula="y + PC1")
    with pytest.raises(wb.WorkbenchError, match="must come before"):
        wb.evaluate("cart", frame, steps=[wb.step("pca"), from_component])


def test_steps_serve_clustering_and_association_too():
    frame = mixed_table()
    steps = [wb.step("sample", size=100), wb.step("pca", keep=1)]
    assert sum(wb.evaluate("kmeans", frame, steps=steps, k=2).sizes) == 100
    rules = wb.fit("apriori", frame, steps=[wb.step("bin", method="cuts", cuts=[0.5])])
    assert rules.summary["rules"] > 0 and "at 0.5" in rules.notes[0]


@pytest.mark.parametrize(
    ("step_id", "params", "message"),
    [
        ("scael", {}, "Did you mean “scale”"),
        ("scale", {"metod": "range"}, "Did you mean “method”"),
        ("scale", {"columns": ["A"]}, "Scale numbers: There is no column “A”. Did you mean “a”"),
        ("scale", {"columns": ["colour"]}, "“colour” is not numeric"),
        ("encode", {"columns": ["y"]}, "would remove the target"),
        ("filter", {"formula": "a > 99"}, "No row is left"),
    ],
)
def test_mistakes_are_named(step_id, params, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.fit("c45", mixed_table(), steps=[wb.step(step_id, **params)])
