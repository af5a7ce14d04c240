import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import mixed_table, view_of
from workbench import api
from workbench.data.records import pack, unpack
from workbench.engine.explaining.explanation import Explanation, changes, explain
from workbench.engine.library import start
from workbench.engine.models.fitted import FittedModel
from workbench.engine.tasks.showing import ShownModel
from workbench.evaluation.decisions import Decision
from workbench.learning.preparation import Bins

ROWS = range(12)


def explained(technique, classes=3, **params):
    """For new rows with many gaps: the lines, the real prediction, and the reason."""
    frame = mixed_table(200, missing=0.1, classes=classes)
    params |= {"calibrate": False} if frame.y.dtype != float else {}
    model = wb.fit(technique, wb.load(frame, "y"), **params)
    new = mixed_table(len(ROWS), seed=1, missing=0.3, classes=classes)
    real = model.predict_proba(new) if classes else model.predict(new).to_frame()
    reasons = model.reasons(model.examples(new)[0]) or [None] * len(new)
    new = wb.load(new)
    for row in ROWS:
        found = explain(model, new, row)
        assert type(unpack(pack(found.view))) is type(found.view)
        yield found.frame, real.iloc[row], reasons[row]


def averaged(lines, real):
    return lines[real.index].mul(lines.Weight, axis=0).sum().to_numpy(copy=True)


@pytest.mark.parametrize(
    ("technique", "classes", "marks"),
    [
        ("c45", 3, ["blend"]),
        ("c50", 3, ["blend"]),
        ("cart", 3, ["surrogate", "closest path"]),
        ("cart", 0, ["surrogate"]),
        ("id3", 3, []),
        ("chaid", 3, []),
    ],
)
def test_a_path_ends_in_the_prediction(technique, classes, marks):
    seen = ""
    for frame, real, reason in explained(technique, classes):
        lines = frame[:-1].dropna(subset=real.index)
        end = averaged(lines, real) if "Weight" in lines else lines.iloc[-1][real.index]
        np.testing.assert_allclose(np.array(end, float), real, atol=1e-9)
        if classes and "blend" not in reason:
            assert f"THEN y = {real.idxmax()}" in reason
        seen += reason + frame.to_string()
    assert all(mark in seen for mark in marks)


@pytest.mark.parametrize(
    ("technique", "classes"), [("m5", 0), ("linear", 0), ("logistic", 3), ("naive-bayes", 3)]
)
def test_effects_add_up_to_the_prediction(technique, classes):
    for frame, real, _ in explained(technique, classes):
        start = frame.iloc[frame.Effect.first_valid_index() - 1]
        if classes:
            first, second = real.nlargest(2).index
            start, real = (np.log(own[first] / own[second]) for own in (start, real))
        else:
            start, real = start.y, real.y
        assert start + frame.Effect.sum() == pytest.approx(real)


@pytest.mark.parametrize(
    ("technique", "classes", "params"),
    [
        ("forest", 3, {"trees": 20}),
        ("forest", 0, {"trees": 20}),
        ("cubist", 0, {}),
        ("cubist", 0, {"committees": 2, "neighbours": 3}),
    ],
)
def test_votes_average_to_the_prediction(technique, classes, params):
    for frame, real, _ in explained(technique, classes, **params):
        correction = frame.Effect.sum() if "Effect" in frame else 0
        np.testing.assert_allclose(averaged(frame, real) + correction, real, atol=1e-9)


@pytest.mark.parametrize("ordered", [True, False])
def test_cn2_rules_pool_to_the_prediction(ordered):
    for frame, real, reason in explained("cn2", ordered=ordered):
        rows = frame.Rows[frame.Weight > 0].sum()
        np.testing.assert_allclose((averaged(frame, real) * rows + 2 / 3) / (rows + 2), real)
        assert reason.split(" THEN")[0] in " ".join(frame.Rule) or "no other rule" in reason


@pytest.mark.parametrize("params", [{"rules": True}, {"trials": 5}, {"rules": True, "trials": 3}])
def test_c50_votes_elect_the_predicted_class(params):
    for frame, real, reason in explained("c50", **params):
        assert frame[:-1][real.index].sum().idxmax() == real.idxmax()
        assert reason is None if "trials" in params else f"THEN y = {real.idxmax()}" in reason


def test_the_deciding_element_has_the_predicted_class():
    for frame, real, reason in explained("ga-classifier", generations=5):
        assert f"THEN y = {real.idxmax()}" in frame.Rule[0]
        assert f"THEN y = {real.idxmax()}" in reason


def test_neighbours_vote_for_the_prediction_and_show_their_own_values():
    table = mixed_table(200, missing=0.1)
    for frame, real, _ in explained("knn"):
        votes = frame.groupby("y").Vote.sum().reindex(real.index, fill_value=0)
        np.testing.assert_allclose(votes, real)
        own = table.iloc[frame.Row[1:].astype(int) - 1]
        np.testing.assert_allclose(pd.to_numeric(frame.b[1:], errors="coerce"), own.b)
        assert frame.colour[1:].tolist() == own.colour.fillna("?").tolist()


class Doubler(api.Model):
    def predict(self, data):
        return 2 * data.by_column[0]


def test_a_model_without_an_explanation_is_probed():
    inputs = api.Column("a"), api.Column("b")
    model = FittedModel("x", "X", {}, inputs, api.Column("y"), [], Doubler(), [], {})
    rows = pd.DataFrame({"a": [1.0, 2, 6], "b": [5.0, 6, 7]})
    found = explain(model, rows, 2)
    assert found.sentence == "y is predicted to be 12."
    assert found.frame.Effect.tolist()[:2] == [6, 0] and found.frame.y.tolist() == [6, 12, 12]
    assert "give more rows" in repr(explain(model, rows[:1]))
    with pytest.raises(wb.WorkbenchError, match="no row 3"):
        explain(model, rows, 3)
    data = model.examples(rows)[0]
    model.steps = [Bins.equal_frequency(data)]
    assert changes(model, data.take([2])) == ["Binned: a 6 as > 2, b 7 as > 6."]


def test_the_tab_gives_the_held_out_prediction_and_the_mistakes():
    frame = mixed_table(80)
    frame.loc[0, ["a", "y"]] = None
    run = start("logistic", wb.load(frame, "y"))
    shown, tested = ShownModel(run), run.report.predictions
    tab = [own.title for own in shown.renderers].index("Why")
    view = shown.render(tab, api.Request())
    assert "is unknown" in view.sentence and "did not learn" in view.caption
    assert "filled in: a as" in view.caption
    visited = []
    while view.after:
        visited.append(row := view.after - 1)
        view = shown.render(tab, api.Request(options={"row": row + 1, "probes": row % 2}))
        assert (
            f"Held out in testing, it was predicted to be “{tested.predicted[row]}”" in view.caption
        )
        assert f"actual value is “{frame.y[row]}”" in view.sentence
        assert Explanation("", view, []).frame.Input.iloc[-1] == "Prediction"
    assert visited == tested.index[tested.actual != tested.predicted].tolist()


def test_rows_of_a_test_file_are_not_taken_for_training_rows():
    data = wb.load(mixed_table(60), "y")
    view = view_of("c45", data, "Why", test=mixed_table(60, seed=2))
    assert "learnt from the row" in view.caption and "Held out" not in view.caption


def test_a_row_that_a_step_left_out_says_so():
    data, steps = wb.load(mixed_table(60), "y"), [wb.step("filter", formula="a > 0")]
    view = view_of("c45", data, "Why", api.Request(options={"row": 2}), steps=steps)
    assert "step left out row 2" in view.sentence


def test_the_sentence_follows_the_decision_rule():
    data = wb.load(mixed_table(100, classes=2), "y")
    model = wb.fit("logistic", data, positive="q", decision=Decision("threshold", 0.1))
    row = int(model.predict_proba(data).q.between(0.1, 0.4).argmax())
    sentence = explain(model, data, row).sentence
    assert sentence.startswith("y is predicted to be “q”")
    assert "“q” needs at least 10.0%, although “p”" in sentence
