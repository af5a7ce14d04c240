"""Data that several test modules share."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as wb

TEXTBOOK = Path(__file__).parent / "textbook"
SHARED = Path(__file__).parents[2] / "shared"
REFERENCE = SHARED / "reference"

LARGER_TABLES = [
    *("anneal", "breast-cancer", "credit-g", "diabetes", "glass", "hypothyroid", "iris"),
    *("kr-vs-kp", "labor", "segment", "sick", "soybean", "vote"),
]
CLASSIFICATION_TABLES = [*LARGER_TABLES, "contact-lenses", "weather.nominal", "weather.numeric"]
REGRESSION_TABLES = ["abalone", "autoMpg", "cpu", "servo"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is not present")


@cache
def answers(name):
    """What established programs answer on a reference data set."""
    return json.loads((REFERENCE / "expected" / f"{name}.json").read_text("utf-8"))


@cache
def reference_table(name):
    return wb.load(REFERENCE / answers(name)["file"], target=answers(name)["target"])


def reference_scores(technique, names, metric, **params):
    """A metric on the fixed folds of each reference table."""
    results = (
        wb.evaluate(technique, reference_table(name), folds=answers(name)["folds"], **params)
        for name in names
    )
    return np.array([result.metrics[metric] for result in results])


def credit_card(name="credit-card-tree.csv", **options):
    return wb.load(TEXTBOOK / name, target="life_insurance_promo", **options)


def mixed_table(rows=300, seed=0, missing=0.0, classes=3):
    """Numeric and nominal inputs, and a noisy target ``y``: numeric if ``classes`` is 0."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": rng.normal(size=rows).round(3),
            "b": rng.integers(0, 12, rows).astype(float),
            "colour": rng.choice(["red", "green", "blue", "grey"], rows),
            "shape": rng.choice(["round", "flat"], rows),
        }
    )
    y = frame.a + frame.b / 6 + (frame.colour == "red") + rng.normal(scale=0.5, size=rows)
    frame = frame.mask(rng.random(frame.shape) < missing)
    frame["y"] = pd.qcut(y, classes, list("pqrstuvw")[:classes]).astype(str) if classes else y
    return frame


def view_of(technique, data, title, request=None, **params):
    """What one of a technique's renderers shows after fitting ``data``."""
    from workbench.api import Request
    from workbench.engine.library import start
    from workbench.engine.tasks.showing import ShownModel

    shown = ShownModel(start(technique, data, **params))
    titles = [renderer.title for renderer in shown.renderers]
    return shown.render(titles.index(title), request or Request())


def table_of(view):
    """A table view as a DataFrame indexed by its first column."""
    frame = pd.DataFrame({column.name: column.values for column in view.columns})
    return frame.set_index(frame.columns[0])


def write_plugin(folder, name, fit_body="pass", declared=""):
    """A classifier that predicts the class shares, after running ``fit_body``."""
    (folder / f"{name}.py").write_text(
        f"""
import os, time
import numpy as np
from workbench import api

class Prior(api.Model):
    shares: np.ndarray
    def predict(self, data):
        return np.tile(self.shares, (len(data), 1))

def fit(data, params, context):
    {fit_body}
    return Prior(np.bincount(data.y, minlength=data.n_classes) / len(data))

@api.hook
def workbench_techniques():
    return [api.Technique({name!r}, {name.title()!r}, fit, {declared})]
""",
        "utf-8",
    )


RAW = {"calibrate": False, "encode_categories": False}  # a technique as its authors gave it


def noise(rows, seed=0):
    """Four numbers, and a class that is a coin toss."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    return frame.assign(y=rng.choice(["no", "yes"], rows))


def customers(count=200, seed=0):
    """Three nearly equal rows for each customer, whose class is a coin toss."""
    frame = noise(count, seed).iloc[np.arange(3 * count) // 3].reset_index(drop=True)
    frame[list("abcd")] += np.random.default_rng(seed + 1).normal(0, 0.03, (3 * count, 4))
    frame.insert(0, "customer_id", [f"C{row // 3:05}" for row in range(3 * count)])
    return frame


def walks(days=600, seed=0):
    """Unrelated random walks, a day at a time."""
    steps = np.random.default_rng(seed).normal(size=(days, 4))
    frame = pd.DataFrame(steps.cumsum(axis=0), columns=list("abcy"))
    frame.insert(0, "date", pd.date_range("2020-01-01", periods=days))
    return frame
