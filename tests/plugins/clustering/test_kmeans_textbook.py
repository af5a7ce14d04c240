"""The textbook's six points, and what established programs answer on public data."""

import numpy as np
import pytest

import workbench as wb
from tests.support import (
    CLASSIFICATION_TABLES,
    REGRESSION_TABLES,
    TEXTBOOK,
    answers,
    needs_shared,
    reference_table,
    table_of,
    view_of,
)
from workbench.api import Request

POINTS = TEXTBOOK / "kmeans-points.csv"
BOOK = {"initial_rows": [0, 2], "scale": False}
# The distances from each centre, the rows in the first cluster, the new centres and the SSE.
PASSES = [
    (
        [[0, 3, 1, 2.2361, 2.2361, 6.0208], [1, 3.1623, 0, 2, 1.4142, 5.4083]],
        *(2, [[1, 3], [3, 3.375]], 21.6875),
    ),
    (
        [[1.5, 1.5, 1.8028, 1.1180, 2.0616, 5], [2.7415, 2.2947, 2.125, 1.0078, 0.875, 3.3001]],
        *(3, [[1.3333, 2.5], [3.3333, 4]], 17.8333),
    ),
    (
        [
            [1.0541, 2.0276, 1.2019, 1.2019, 1.6667, 5.0690],
            [3.4197, 2.3863, 2.8333, 1.4240, 1.5366, 2.6034],
        ],
        *(4, [[1.5, 2.75], [4, 4.25]], 15.875),
    ),
    (
        [
            [1.3463, 1.8200, 1.3463, 0.9014, 1.5207, 4.7762],
            [4.0697, 3.0104, 3.4004, 2.1360, 2.0156, 2.0156],
        ],
        *(5, [[1.8, 2.7], [5, 6]], 9.6),
    ),
    (
        [
            [1.4422, 1.9698, 1.2166, 0.8246, 1.2166, 4.5967],
            [6.0208, 4.2720, 5.4083, 3.9051, 4.0311, 0],
        ],
        *(5, [[1.8, 2.7], [5, 6]], 9.6),
    ),
]


def test_the_run_takes_five_passes():
    summary = wb.fit("kmeans", POINTS, **BOOK).summary
    assert summary == {"k": 2, "sse": pytest.approx(9.6), "iterations": 5, "sizes": [5, 1]}
    assert wb.fit("kmeans", POINTS, k=1, scale=False).summary["sse"] == pytest.approx(27.208333)


@pytest.mark.parametrize("number", range(1, 6))
def test_each_pass_is_shown(number):
    distances, in_first, centres, sse = PASSES[number - 1]
    request, labels = Request(options={"pass": number}), [0] * in_first + [1] * (6 - in_first)
    working = view_of("kmeans", POINTS, "Working", request, **BOOK)
    rows, moved = map(table_of, working.views)
    np.testing.assert_allclose(rows[["From centre 0", "From centre 1"]].T, distances, atol=5e-5)
    assert rows["Joins"].tolist() == [f"Cluster {label}" for label in labels]
    np.testing.assert_allclose(moved, centres, atol=5e-5)
    assert working.caption.startswith(f"SSE {sse}.")

    scatter, errors = view_of("kmeans", POINTS, "Iterations", request, **BOOK).views
    points, marked = scatter.marks
    assert points.groups.tolist() == labels
    np.testing.assert_allclose(np.c_[marked.x, marked.y], centres, atol=5e-5)
    np.testing.assert_allclose(errors.marks[0].y, [own[3] for own in PASSES], atol=5e-5)


@pytest.mark.parametrize(
    ("starts", "with_first_row", "sse"),
    [
        ([(1, 3), *((6, other) for other in range(1, 6))], {1, 2, 3, 4, 5}, 9.6),
        ([(1, 2), (2, 3)], {1, 3, 5}, 14.5),
        ([(1, 4), (1, 5), (3, 5)], {1, 3}, 15.9375),
        ([(2, 4)], {1, 3, 4, 5, 6}, 23.2),
    ],
)
def test_local_optima(starts, with_first_row, sse):
    for first, second in starts:
        model = wb.fit("kmeans", POINTS, initial_rows=[first - 1, second - 1], scale=False)
        labels = model.predict(POINTS).to_numpy()
        assert set(np.flatnonzero(labels == labels[0]) + 1) == with_first_row
        assert model.summary["sse"] == pytest.approx(sse)


@pytest.mark.parametrize(
    ("rows", "forwards", "backwards"),
    [([1, 4], 23.4375, 23.2), ([2, 3], 14.5, 15.9375), ([3, 4], 14.5, 14.5)],
)
def test_a_tie_goes_to_the_centre_listed_first(rows, forwards, backwards):
    for order, sse in ((rows, forwards), (rows[::-1], backwards)):
        model = wb.fit("kmeans", POINTS, initial_rows=order, scale=False)
        assert model.summary["sse"] == pytest.approx(sse)


@pytest.mark.parametrize("start", ["k-means++", "random"])
def test_restarts_find_the_best_partition(start):
    model = wb.fit("kmeans", POINTS, k=2, scale=False, start=start)
    assert model.summary["sse"] == pytest.approx(9.6)


def test_centres_are_shown_in_their_own_units_beside_the_overall_values():
    table = table_of(view_of("kmeans", POINTS, "Profiles", initial_rows=[0, 5]))
    columns = ["All rows", "Cluster 0", "Cluster 1"]
    assert table.loc["x", columns].tolist() == ["2.33", "1.8", "5"]
    assert table.loc["y", columns].tolist() == ["3.25", "2.7", "6"]
    centres = view_of("kmeans", POINTS, "Scatter", initial_rows=[0, 5]).marks[1]
    np.testing.assert_allclose([centres.x, centres.y], [[1.8, 5], [2.7, 6]])


@needs_shared
def test_every_reference_run():
    names = [*CLASSIFICATION_TABLES, *REGRESSION_TABLES]
    runs = [(name, run) for name in names for run in answers(name).get("kmeans", [])]
    assert runs
    for name, run in runs:
        data = reference_table(name)
        model = wb.fit("kmeans", data, k=run["k"], initial_rows=run["initial_rows"], scale=False)
        assert model.summary["sse"] == pytest.approx(run["sse"], rel=1e-8), name
        assert model.summary["iterations"] == run["iterations"], name
        assert model.summary["sizes"] == run["sizes"], name
        assert model.predict(data).tolist() == run["labels"], name
