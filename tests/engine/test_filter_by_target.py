import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import mixed_table

HOMES = pd.DataFrame({"size": [n * 7 % 40 + 0.5 for n in range(40)], "price": range(5, 45)})


def filtered(formula, **params):
    return wb.step("filter", formula=formula, **params)


@pytest.mark.parametrize(
    ("steps", "n_tested", "n_learnt"),
    [
        ([filtered("price < 30")], 40, 25),
        ([filtered("price < 30", mistakes=True)], 25, 25),
        ([filtered("size < 30")], 30, 30),
        ([wb.step("scale"), filtered("price < 30")], 40, 25),
        ([filtered("price < 30"), wb.step("scale")], 40, 25),
        ([wb.step("formula", name="half", formula="price / 2"), filtered("half < 15")], 40, 25),
        ([filtered("price < 30"), wb.step("formula", name="price", formula="log(price)")], 40, 25),
        ([filtered("price < 30"), filtered("size < 20")], 20, 13),
    ],
)
def test_a_filter_on_the_target_chooses_only_training_rows(steps, n_tested, n_learnt):
    data = wb.load(HOMES, target="price")
    run = wb.start("knn", data, steps=steps)
    assert (len(run.report.predictions), len(run.problem.examples)) == (n_tested, n_learnt)
    assert len(wb.prepare(data, steps)) == n_learnt
    assert len(wb.evaluate("knn", wb.prepare(data, steps)).predictions) == n_tested
    new = HOMES.assign(size=HOMES["size"] + 0.1)
    assert len(wb.evaluate("knn", data, steps=steps, test=new).predictions) == n_tested


def test_no_fold_learns_from_a_row_that_was_filtered_out():
    result = wb.evaluate("knn", wb.load(HOMES, target="price"), steps=[filtered("price < 30")])
    assert result.predicted.max() < 30


def test_a_filter_on_what_the_target_will_be_made_of():
    dear = wb.step("formula", name="dear", formula="price > 20", role="target")
    data = wb.load(HOMES.assign(z=np.arange(40) % 3), target="z")
    assert len(wb.evaluate("knn", data, steps=[filtered("price < 30"), dear]).predictions) == 40


@pytest.mark.parametrize(("formula", "is_all"), [('y != "r"', False), ('y != "r" or a > 9', True)])
def test_only_whole_classes_are_left_out_of_the_test(formula, is_all):
    frame = mixed_table()
    result = wb.evaluate("naive-bayes", frame, steps=[filtered(formula)])
    assert len(result.predictions) == (len(frame) if is_all else (frame.y != "r").sum())


def test_a_sample_leaves_a_test_file_whole():
    frame = mixed_table(400)
    result = wb.evaluate("knn", frame[:200], test=frame[200:], steps=[wb.step("sample", size=50)])
    assert len(result.predictions) == 200
