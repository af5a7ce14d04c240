import re

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.benchmarks.tables import noisy_numbers
from tests.support import (
    REGRESSION_TABLES,
    answers,
    mixed_table,
    needs_shared,
    reference_scores,
    table_of,
    view_of,
)
from workbench import api
from workbench_plugins.trees.m5.equations import Terms
from workbench_plugins.trees.m5.fitting import Problems, Sample, fit_all

both = pytest.mark.parametrize("technique", ["m5", "cubist"])


def loaded(frame, **options):
    return wb.load(frame, target="y", **options)


def bent_table(rows=600, seed=0, missing=0.0):
    """Slopes that depend on a number and on a category."""
    frame = mixed_table(rows, seed, missing, classes=0)
    a, b = frame.a.fillna(0), frame.b.fillna(5)
    return frame.assign(y=frame.y + 4 * a.abs() + b * (frame.colour == "blue"))


def holds(text, frame):
    """Which rows meet a premise, read as a user would read it."""
    met = pd.Series(True, frame.index)
    for part in [] if text == "always" else text.split(" AND "):
        test = part.removesuffix(" or missing")
        name = next(word for word in test.split() if word in frame)
        if found := re.fullmatch(r"\w+ (=|≠|in|not in) \{?(.*?)\}?", test):
            own = frame[name].isin(found[2].split(", ")) == (found[1] in ("=", "in"))
        elif test.endswith("is missing"):
            own = frame[name].isna()
            part += " or missing"
        else:
            own = frame.eval(test.replace("≤", "<="))
        met &= own.where(frame[name].notna(), part != test)
    return met.to_numpy(bool)


def worked_out(equation, frame):
    """The value of an equation for each row, from its text alone."""
    constant, *rest = re.split(r" ([+−]) ", equation)
    values = np.full(len(frame), float(constant.replace("−", "-")))
    for sign, term in zip(rest[::2], rest[1::2], strict=True):
        size, name = term.split(" × ")
        cells = (
            frame[name].fillna(frame[name].mean()) if name in frame else holds(name[1:-1], frame)
        )
        values += float(size) * (1 if sign == "+" else -1) * np.asarray(cells)
    return values


def relative_rmse(technique, **params):
    baselines = [answers(name)["cv"]["baseline"]["rmse"] for name in REGRESSION_TABLES]
    return (reference_scores(technique, REGRESSION_TABLES, "rmse", **params) / baselines).mean()


def rmse(model, frame):
    return np.sqrt(np.mean((model.predict(frame).to_numpy() - frame.y.to_numpy()) ** 2))


@pytest.mark.parametrize("params", [{}, {"smoothing": 0}, {"prune": False, "min_leaf": 20}])
@pytest.mark.parametrize("missing", [0.0, 0.1])
def test_the_shown_rules_reproduce_the_predictions(missing, params):
    frame = bent_table(missing=missing)
    view = view_of("m5", loaded(frame), "Rules", **params)
    met = np.array([holds(view.rules.premise(rule), frame) for rule in range(len(view.rules))])
    values = np.array([worked_out(text, frame) for text in view.conclusions])
    assert len(met) > 2 and (met.sum(axis=0) == 1).all()
    assert met.sum(axis=1) == pytest.approx(view.rules.coverage)
    predicted = wb.fit("m5", loaded(frame), **params).predict(frame)
    assert (met * values).sum(axis=0) == pytest.approx(predicted.to_numpy(), abs=1e-9)
    assert set(view_of("m5", loaded(frame), "Tree", **params).conclusions) == {
        "",
        *view.conclusions,
    }


def test_smoothing_follows_the_papers_formula():
    frame = bent_table()
    tree = view_of("m5", loaded(frame), "Tree").tree
    leaf = len(tree) - 1
    steps = table_of(
        view_of("m5", loaded(frame), "Working", api.Request(leaf), smoothing=15).views[1]
    )
    reaching = holds(tree.premise(leaf), frame)
    *own, smoothed = (worked_out(text, frame)[reaching] for text in steps["y ="])
    value = own[-1]
    for n, parent in zip(steps.Rows.iloc[-2:0:-1], own[-2::-1], strict=True):
        value = (n * value + 15 * parent) / (n + 15)
    assert len(own) > 2 and value == pytest.approx(smoothed, abs=0.02)
    assert steps.Share.sum() == pytest.approx(1)


def test_the_working_shows_the_split_and_why_it_stays():
    frame = bent_table()
    view = view_of("m5", loaded(frame), "Working").views[0]
    tree, winner = view_of("m5", loaded(frame), "Tree").tree, table_of(view).iloc[view.highlight]
    left = holds(tree.premise(1), frame)
    after = left.mean() * frame.y[left].std(ddof=0) + (~left).mean() * frame.y[~left].std(ddof=0)
    assert view.highlight == tree.split_column(0) and "the split stays" in view.caption
    assert winner["SD reduction"] == pytest.approx(frame.y.std(ddof=0) - after)


def test_the_fitter_agrees_with_weighted_least_squares_and_drops_noise():
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(203, 6)), rng.uniform(0.5, 1.5, 203)
    y = x[:, :3] @ [1, -2, 3] + rng.normal(size=203)
    terms = Terms(np.arange(6), np.full(6, np.nan))
    spans = (np.array(span) for span in ([0], [203], [0, 6]))
    problem = Problems(np.arange(203), *spans, np.arange(6))
    fits = fit_all(Sample(x, y, weights, terms.columns, terms.cuts, 1.0), problem)
    kept = np.flatnonzero(fits.slopes)
    design = np.column_stack([x[:, kept], np.ones(203)]) * np.sqrt(weights)[:, None]
    expected, squares, *_ = np.linalg.lstsq(design, y * np.sqrt(weights))
    assert kept.tolist() == [0, 1, 2]
    assert [*fits.slopes[kept], *fits.constants] == pytest.approx(expected)
    assert fits.squares == pytest.approx(squares)


@both
def test_a_plane_is_one_short_equation_despite_copies_and_noise_columns(technique):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("abc"))
    frame = frame.assign(copy=frame.a, y=5 + 2 * frame.a - 1.25 * frame.b)
    (text,) = view_of(technique, loaded(frame), "Rules").conclusions
    assert text.split(", kept")[0] == "5 + 2 × a − 1.25 × b"


@both
def test_an_equation_does_not_ask_what_its_rule_has_settled(technique):
    frame = bent_table().assign(y=lambda own: (own["shape"] == "flat") * (50 + own.b) + own.a)
    view = view_of(technique, loaded(frame), "Rules")
    assert all("shape = " in view.rules.premise(rule) for rule in range(len(view.rules)))
    assert "shape" not in "".join(view.conclusions)


@both
def test_noise_columns_do_not_grow_rules(technique):
    frame = noisy_numbers(1300, 200, classes=0)
    assert rmse(wb.fit(technique, loaded(frame[:300])), frame[300:]) < 0.75 * frame.y.std()


@both
def test_offsets_and_units_do_not_matter(technique):
    frame = bent_table()
    moved = frame.assign(a=frame.a * 1e-9, b=frame.b + 1e11, y=frame.y + 1e9)
    usual = wb.fit(technique, loaded(frame)).predict(frame)
    shifted = wb.fit(technique, loaded(moved)).predict(moved) - 1e9
    assert shifted.to_numpy() == pytest.approx(usual.to_numpy(), abs=0.02)


@both
def test_extrapolation_is_limited_and_does_not_cross_zero(technique):
    frame = pd.DataFrame({"x": np.linspace(0, 10, 50), "y": np.linspace(1, 21, 50)})
    far = pd.DataFrame({"x": [-1e9, 12, 1e9]})
    assert wb.fit(technique, loaded(frame)).predict(far).tolist() == pytest.approx([0, 25, 41])
    tight = wb.fit(technique, loaded(frame), extrapolation=0)
    assert tight.predict(far).tolist() == pytest.approx([1, 21, 21])


@both
def test_weights_count_but_their_unit_does_not(technique):
    x = np.tile(np.linspace(0, 1, 40), 2)
    frame = pd.DataFrame({"x": x, "y": x * np.repeat([1, 5], 40), "w": np.repeat([3.0, 1.0], 40)})
    for unit in (1, 1e4):
        data = loaded(frame.assign(w=frame.w * unit)).with_role("w", "weight")
        view = view_of(technique, data, "Rules")
        assert wb.fit(technique, data).predict(frame).to_numpy() == pytest.approx(2 * x, abs=0.01)
        assert view.rules.coverage == pytest.approx([80])


@both
def test_unseen_and_missing_values_count_as_the_usual_ones(technique):
    frame = bent_table()
    model = wb.fit(technique, loaded(frame))
    usual = frame.assign(a=frame.a.mean(), colour=frame.colour.mode()[0])
    unknown = frame.assign(a=np.nan, colour="purple")
    assert model.predict(unknown).to_numpy() == pytest.approx(model.predict(usual).to_numpy())


@both
@pytest.mark.parametrize("strength", [0, 3])
def test_a_category_with_many_values_helps_only_if_it_matters(technique, strength):
    rng = np.random.default_rng(0)
    town, x = rng.integers(0, 500, 4000), rng.normal(size=4000)
    y = x + strength * rng.normal(size=500)[town] + rng.normal(size=4000)
    frame = pd.DataFrame({"town": pd.Categorical([f"t{t}" for t in town]), "x": x, "y": y})
    model = wb.fit(technique, loaded(frame[:3000]))
    assert rmse(model, frame[3000:]) < (1.4 if strength else 1.05)


@both
@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1.5, 2.5], "y": [1.5, 4.5]},
        {"x": [1.0] * 9, "gap": [np.nan] * 9, "y": np.arange(9) + 0.5},
        {"x": np.arange(30) * 1e58, "y": np.arange(30) % 7 * 1e-58},
        {"x": ["a", None, "b", "a"] * 5, "y": [0.5] * 19 + [1.5]},
        {f"x{j}": np.random.default_rng(j).normal(size=12) for j in range(300)}
        | {"y": np.arange(12) + 0.5},
    ],
)
def test_degenerate_tables_give_sensible_models_and_views(technique, columns):
    frame = pd.DataFrame(columns)
    assert rmse(wb.fit(technique, loaded(frame)), frame) <= frame.y.std(ddof=0) * 1.001
    assert view_of(technique, loaded(frame), "Rules").rules.coverage.sum() >= len(frame)
    assert view_of(technique, loaded(frame), "Working" if technique == "m5" else "Attribute usage")


def test_pruning_shrinks_the_tree_and_it_beats_constant_leaves():
    data, fresh = loaded(bent_table()), bent_table(seed=1)
    model, full = wb.fit("m5", data), wb.fit("m5", data, prune=False)
    assert model.summary["nodes"] == 2 * model.summary["leaves"] - 1 < full.summary["nodes"] / 5
    assert rmse(model, fresh) < 0.9 * rmse(wb.fit("cart", data), fresh)


@needs_shared
def test_accuracy_on_the_reference_tables():
    assert relative_rmse("m5") <= 0.45


@both
def test_dates_enter_equations_as_days(technique):
    frame = pd.DataFrame({"day": pd.date_range("1970-01-11", periods=40), "y": np.arange(40) / 2})
    (text,) = view_of(technique, loaded(frame).with_role("day", "input"), "Rules").conclusions
    assert text.startswith("−5 + 0.5 × days(day)")


def test_exact_pieces_are_not_blurred_by_smoothing():
    x = np.linspace(-1, 1, 200)
    frame = pd.DataFrame({"x": x, "y": np.where(x > 0, 9 + x, -x)})
    assert sorted(view_of("m5", loaded(frame), "Rules").conclusions) == ["0 − 1 × x", "9 + 1 × x"]
