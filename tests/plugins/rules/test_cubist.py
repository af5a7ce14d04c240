import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.plugins.trees.test_m5 import bent_table, holds, loaded, relative_rmse, rmse, worked_out
from tests.support import needs_shared, table_of, view_of
from workbench import api


def curved_table(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(-2, 2, (rows, 4)), columns=list("abcd"))
    return frame.assign(y=frame.a * frame.b + 3 * frame.c + rng.normal(scale=0.2, size=rows))


def by_hand(view, frame):
    """Which rows each shown rule covers, and the average of the clipped equations."""
    met = np.array([holds(view.rules.premise(rule), frame) for rule in range(len(view.rules))])
    equations, ranges = zip(
        *(text.split(", kept within ") for text in view.conclusions), strict=True
    )
    limits = np.array([text.split(" to ") for text in ranges], float)
    values = np.array([worked_out(text, frame) for text in equations])
    return met, (met * values.clip(limits[:, :1], limits[:, 1:])).sum(axis=0) / met.sum(axis=0)


@pytest.mark.parametrize("frame", [curved_table(), bent_table(missing=0.1)])
@pytest.mark.parametrize("extrapolation", [0, 1])
def test_the_shown_rules_reproduce_the_predictions(frame, extrapolation):
    view = view_of("cubist", loaded(frame), "Rules", extrapolation=extrapolation)
    met, values = by_hand(view, frame)
    model = wb.fit("cubist", loaded(frame), extrapolation=extrapolation)
    assert met.sum(axis=1) == pytest.approx(view.rules.coverage)
    assert model.summary["rules"] == len(met)
    # Limits are shown to six digits.
    assert values == pytest.approx(model.predict(frame).to_numpy(), rel=1e-5, abs=1e-9)


def test_rules_overlap_and_cover_every_row():
    frame = curved_table(2000)
    met, _ = by_hand(view_of("cubist", loaded(frame), "Rules"), frame)
    assert met.sum(axis=0).min() >= 1 and (met.sum(axis=0) > 1).mean() > 0.05


def test_an_interaction_is_found_behind_a_strong_trend():
    assert rmse(wb.fit("cubist", loaded(curved_table())), curved_table(seed=1)) < 0.5


@pytest.mark.parametrize("limit", [1, 2, 5])
def test_the_limit_on_rules(limit):
    assert (
        limit - 1
        <= wb.fit("cubist", loaded(curved_table()), max_rules=limit).summary["rules"]
        <= limit
    )


def test_each_member_learns_the_adjusted_target_and_all_are_averaged():
    frame = curved_table()
    first = wb.fit("cubist", loaded(frame)).predict(frame)
    second = wb.fit("cubist", loaded(frame.assign(y=2 * frame.y - first))).predict(frame)
    committee = wb.fit("cubist", loaded(frame), committees=2).predict(frame)
    assert committee.to_numpy() == pytest.approx((first + second).to_numpy() / 2, abs=0.01)
    request = api.Request(options={"member": 2})
    view = view_of("cubist", loaded(frame), "Rules", request, committees=2)
    assert (view.controls[0].value, view.controls[0].high) == (2, 2)
    assert by_hand(view, frame)[1] == pytest.approx(second.to_numpy(), abs=0.02)


def test_neighbours_give_their_targets_adjusted_by_the_rules():
    frame, fresh = curved_table(200), curved_table(30, seed=1)
    plain, x = wb.fit("cubist", loaded(frame)), frame.drop(columns="y")
    steps = (fresh[x.columns].to_numpy()[:, None] - x.to_numpy()) / x.std(ddof=0).to_numpy()
    distances = np.linalg.norm(steps, axis=2)
    weights = (distances <= np.sort(distances)[:, 2:3]) / (distances + 0.5)
    adjusted = (frame.y - plain.predict(frame)).to_numpy() + plain.predict(fresh).to_numpy()[
        :, None
    ]
    corrected = wb.fit("cubist", loaded(frame), neighbours=3).predict(fresh)
    assert corrected.to_numpy() == pytest.approx(np.average(adjusted, axis=1, weights=weights))


def test_attribute_usage():
    usage = table_of(view_of("cubist", loaded(curved_table()), "Attribute usage"))
    assert usage.loc["c", "In equations"] == pytest.approx(1)
    assert usage.loc[["a", "b"], "In conditions"].min() > 0.5 > usage.loc["d", "In conditions"]
    assert usage.index[-1] == "d"


@needs_shared
def test_accuracy_on_the_reference_tables():
    assert relative_rmse("cubist") <= 0.52
