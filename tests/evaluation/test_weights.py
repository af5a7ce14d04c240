import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import noise

FOUR = pd.DataFrame({"a": list("ppqq"), "y": ["yes", "no"] * 2, "w": [750, 250, 250, 750]})


def weighted(frame, name="w", **options):
    return wb.load(frame.rename(columns={"w": name}), "y", roles={name: "weight"}, **options)


def expanded(frame):
    return frame.loc[frame.index.repeat(frame.w)].drop(columns="w")


def survey(rows=600):
    frame = noise(rows)
    return (frame.drop(columns="y") > 0).assign(y=frame.y)


def test_the_meaning_is_inferred_from_the_table():
    whole = np.random.default_rng(0).integers(500, 3000, 600)
    tallied = survey().value_counts().rename("w").reset_index()
    ages = pd.DataFrame({"age": np.arange(18, 80), "y": ["no", "yes"] * 31, "w": whole[:62]})
    for frame in (FOUR, tallied, ages):
        assert weighted(frame).weighting == "counts"
    for frame in (noise(600).assign(w=whole), survey().assign(w=whole), FOUR.assign(w=FOUR.w / 7)):
        assert weighted(frame).weighting == "sampling"
    assert weighted(survey().assign(w=whole), "Freq").weighting == "counts"
    assert weighted(FOUR, weights="sampling").weighting == "sampling"
    with pytest.raises(wb.WorkbenchError, match="whole numbers"):
        weighted(FOUR.assign(w=0.5), weights="counts")


@pytest.mark.parametrize(
    "how",
    [{}, {"repeats": 2}, {"split": 0.5}, {"steps": [wb.step("encode")]}],
)
def test_counts_score_like_their_rows(how):
    first, second = (wb.evaluate("logistic", d, **how) for d in (weighted(FOUR), expanded(FOUR)))
    assert first.metrics == pytest.approx(second.metrics, abs=1e-6)
    assert first.intervals["accuracy"] == pytest.approx(second.intervals["accuracy"], abs=1e-6)
    assert first.headline == second.headline


def test_the_bootstrap_draws_cases():
    result = wb.evaluate("logistic", weighted(FOUR), bootstrap=5)
    assert result.metrics["accuracy"] == pytest.approx(0.75, abs=0.01)


def test_huge_counts_take_no_more_work():
    result = wb.evaluate("c45", weighted(FOUR.assign(w=FOUR.w * 10**9)), tune=True)
    assert result.metrics["accuracy"] == pytest.approx(0.75, abs=0.002)
    assert result.matrix.sum() == pytest.approx(2e12)


def test_counts_of_measured_rows_are_copies():
    result = wb.evaluate("knn", weighted(noise(300).assign(w=3), weights="counts"), k=1)
    assert result.metrics["accuracy"] < 0.6 and np.ptp(result.intervals["accuracy"]) > 0.1


def test_a_sample_draws_cases():
    drawn = wb.prepare(weighted(FOUR), [wb.step("sample", size=200)])
    assert drawn.frame.w.tolist() == pytest.approx([75, 25, 25, 75], abs=1)


@pytest.mark.parametrize("unit", [1e-9, 2000, 1e300])
def test_the_unit_of_sampling_weights_changes_nothing(unit):
    frame = noise(300).assign(w=np.random.default_rng(0).integers(1, 9, 300))
    first, second = (wb.evaluate("c45", weighted(frame.assign(w=frame.w * u))) for u in (1, unit))
    assert (first.metrics, first.intervals) == (second.metrics, second.intervals)


def test_intervals_use_the_effective_sample_size():
    test = noise(400, seed=1).assign(w=np.random.default_rng(0).lognormal(0, 1, 400))
    result = wb.evaluate("logistic", weighted(noise(200).assign(w=0.5)), test=test)
    n, p, z = test.w.sum() ** 2 / (test.w**2).sum(), result.metrics["accuracy"], 1.959964
    width = 2 * z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    assert np.ptp(result.intervals["accuracy"]) == pytest.approx(width)
