import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.data.columns import Column
from workbench.data.examples import encode
from workbench.data.records import Packed, pack, unpack
from workbench_resources import SAMPLES


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "ref": [f"C{n:04}" for n in range(200)],
            "order_id": rng.permutation(200) + 500,
            "town": [f"town {n % 20}" for n in range(200)],
            "reading": rng.normal(size=200),
            "left": (rng.random(200) < 0.1).astype(int),
            "joined": pd.date_range("2020-01-01", periods=200),
        }
    )


def test_identifiers_and_dates_are_set_aside_visibly(frame):
    data = wb.load(frame)
    assert list(data.roles.values()) == ["id", "id", "input", "input", "target", "ignored"]
    assert {note.column for note in data.notes} == {"ref", "order_id", "joined", "left"}
    assert data.target_is_suggested


def test_a_target_of_0_and_1_is_classes_unless_the_user_says_otherwise(frame):
    data = wb.load(frame, target="left")
    assert (data.kinds["left"], data.suggested_positive()) == ("nominal", "1")
    assert wb.load(frame, target="left", kinds={"left": "numeric"}).kinds["left"] == "numeric"
    assert data.with_kind("left", "numeric").with_role("left", "target").kinds["left"] == "numeric"


def test_a_former_target_is_a_number_again(frame):
    data = wb.load(frame).with_role("town", "target")
    assert (
        data.kinds["left"] == wb.load(frame).without_suggested_target().kinds["left"] == "numeric"
    )
    assert "left" not in {note.column for note in data.notes}


def test_changes_leave_the_original_alone(frame):
    before, data = frame.copy(), wb.load(frame)
    changed = data.with_role("town", "target").with_kind("reading", "nominal")
    assert (changed.target, changed.roles["left"]) == ("town", "input")
    assert (data.target, data.kinds["reading"]) == ("left", "numeric")
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"target": "Town"}, "Did you mean “town”"),
        ({"target": "joined"}, "cannot be the target"),
        ({"roles": {"town": "weight"}}, "cannot be the weight"),
        ({"kinds": {"town": "number"}}, "no kind “number”"),
    ],
)
def test_impossible_changes_are_explained(frame, change, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load(frame, **change)


def test_a_change_of_kind_that_would_empty_the_column_is_refused(frame):
    with pytest.raises(wb.WorkbenchError, match=r"“town 0” in row 1 .* is not a number"):
        wb.load(frame).with_kind("town", "numeric")


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.title)
def test_every_sample_opens(sample):
    assert len(wb.load(sample.path, sample.target)) >= 15


def test_numbers_are_encoded_without_a_copy_but_never_shared_with_the_caller():
    source = pd.DataFrame(np.arange(12.0).reshape(3, 4) ** 2, columns=list("abcd"))
    data = wb.load(source)
    for names, is_view in (("bc", True), ("ac", False), ("cb", False)):
        cells = encode(data.frame, [data.column(name) for name in names]).by_column
        assert np.array_equal(cells.T, source[list(names)])
        assert np.shares_memory(cells, data.frame["c"].to_numpy()) == is_view
        assert not np.shares_memory(cells, source["c"].to_numpy())
    assert encode(data.frame.head(2), [data.column("a")]).by_column.tolist() == [[0, 16]]


def test_records_survive_a_file(tmp_path):
    value = {1: (Column("年齡", "nominal", ("a", 2)), [np.arange(3), float("inf"), None])}
    pack(value).write(tmp_path / "value.npz")
    column, (numbers, infinity, none) = unpack(Packed.read(tmp_path / "value.npz"))[1]
    assert (column.name, column.values) == ("年齡", ("a", 2))
    assert (numbers.tolist(), infinity, none) == ([0, 1, 2], float("inf"), None)


def test_only_records_are_ever_unpacked():
    with pytest.raises(wb.WorkbenchError, match="cannot be stored"):
        pack(object())
    with pytest.raises(wb.WorkbenchError, match="not available"):
        unpack(Packed('{"record": "pathlib:Path", "fields": {}}', []))
