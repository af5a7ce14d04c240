import re

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import mixed_table
from workbench.data.columns import Column
from workbench.data.precision import for_learning
from workbench.data.records import pack
from workbench.engine.exploring.asking import Form, Wish
from workbench.engine.exploring.table import Explored
from workbench.engine.exploring.tasks import VIEWS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TASKS = [(info.id, task) for info in wb.techniques() for task in info.tasks]
ROWS = 60


def table(task):
    frame = mixed_table(ROWS, classes=0 if task == "regression" else 2)
    return frame.assign(w=np.linspace(0.5, 1.5, ROWS))


def loaded(frame, task):
    data = wb.load(frame).with_role("w", "weight")
    return data.with_role("y", "target") if task in ("classification", "regression") else data


def outcome(technique, task, frame):
    if task in ("classification", "regression"):
        return str(wb.evaluate(technique, loaded(frame, task), folds=2))
    return str(wb.fit(technique, loaded(frame, task)).summary)


@pytest.mark.parametrize(("technique", "task"), TASKS)
def test_extreme_magnitudes_get_a_result_or_a_refusal_by_name(technique, task):
    frame = table(task)
    for name in ["a", "y"] if task == "regression" else ["a"]:
        for unit in (1e200, 1e-200):
            with pytest.raises(wb.WorkbenchError, match=f"“{name}”"):
                outcome(technique, task, frame.assign(**{name: frame[name] * unit}))
    with pytest.raises(wb.WorkbenchError, match="“w”"):
        outcome(technique, task, frame.assign(w=[1e300, *frame.w[1:]]))
    mix = np.where(np.arange(ROWS) % 3, 1, 1e-200)
    for of_input, of_target, of_weight in [
        (1e59, 1e-59, 1e300),
        (1e-59, 1e59, 1e-300),
        (mix, mix, mix),
        (1, 1, np.maximum(mix, 1e-29)),
    ]:
        scaled = frame.assign(a=frame.a * of_input, w=frame.w * of_weight)
        scaled["y"] = frame.y * of_target if task == "regression" else frame.y
        assert not re.search(r"\b(nan|inf)\b", outcome(technique, task, scaled))


@pytest.mark.parametrize("step", ["scale", "pca", "bin", "impute", "select"])
def test_steps_that_learn_refuse_what_a_formula_can_rescale(step):
    frame = table("regression").assign(a=lambda own: own.a * 1e200)
    data = loaded(frame, "regression")
    with pytest.raises(wb.WorkbenchError, match="“a”"):
        wb.prepare(data, [wb.step(step)])
    rescale = wb.step("formula", name="a", formula="a / 1e200")
    assert len(wb.prepare(data, [rescale, wb.step(step)])) == ROWS


@pytest.mark.parametrize("unit", [1e200, 1e-200])
@pytest.mark.parametrize("title", VIEWS)
def test_extreme_magnitudes_can_be_explored(title, unit):
    frame = table("regression")
    frame = frame.assign(a=frame.a * unit, y=frame.y / unit, w=frame.w * unit**1.5)
    view = VIEWS[title](Form(Explored(loaded(frame, "regression")), Wish())).view
    assert view.caption and "nan%" not in pack(view).text


def test_a_test_file_with_a_vast_target_is_refused():
    frame = table("regression")
    with pytest.raises(wb.WorkbenchError, match="“y”"):
        wb.evaluate("cart", loaded(frame, "regression"), test=frame.assign(y=frame.y * 1e200))


@pytest.mark.parametrize(
    ("cells", "distinct"),
    [
        ([0.1 + 0.2, 0.3, np.nan], 1),
        ([1 - 2**-53, 1, 1 + 2**-51], 1),
        ([0.1 + 0.2 - 0.3, 0, -(2**-53), np.nan], 1),
        ([1.7e15, 1.7e15 + 1], 2),
        ([1.7e9, 1.7e9 + 0.001], 2),
        ([0, 1e-20, 2e-20], 3),
        ([0, 0.25, 0.5], 3),
    ],
)
def test_only_rounding_is_evened_out(cells, distinct):
    (result,) = for_learning(np.array([cells], float), [Column("x", "numeric")])
    assert pd.Series(result).nunique() == distinct
    assert np.array_equal(np.isnan(result), np.isnan(cells))


@pytest.mark.parametrize(("technique", "task"), TASKS)
def test_no_technique_learns_from_rounding(technique, task):
    frame = table(task)
    is_high = frame.y > frame.y.median() if task == "regression" else frame.y == "p"
    rounded = frame.assign(c=np.where(is_high, 0.1 + 0.2, 0.3), d=is_high * (0.1 + 0.2 - 0.3))
    exact = frame.assign(c=np.quantile(rounded.c, 0.5, method="lower"), d=0.0)
    models = [wb.fit(technique, loaded(own, task)) for own in (rounded, exact)]
    assert str(models[0].summary) == str(models[1].summary)
    if task != "association":
        first, second = models[0].predict(rounded), models[1].predict(exact)
        assert list(first) == (
            pytest.approx(list(second)) if task == "regression" else list(second)
        )


@pytest.mark.parametrize("step", ["scale", "pca"])
def test_steps_do_not_magnify_the_rounding_of_a_formula(step):
    data = wb.load(table("regression")[["a", "b", "y"]], target="y")
    results = [
        wb.prepare(data, [wb.step("formula", name="c", formula=text), wb.step(step)]).frame
        for text in ("(a + 0.3) - a - 0.3 + 1", "1")
    ]
    pd.testing.assert_frame_equal(*results, atol=1e-9, check_like=True)
