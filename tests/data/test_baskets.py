import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import REFERENCE, SHARED, TEXTBOOK, mixed_table, needs_shared
from workbench.data.basket_layouts import suggest_layout
from workbench.data.loading import load_any

NAMES = ["beer", "bread", "eggs", "milk", "tea", "米"]
HELD = [row for row in np.random.default_rng(0).random((60, 6)) < 0.4 if row.any()]
LISTS = [[name for name, has in zip(NAMES, row, strict=True) if has] for row in HELD]
FILES = {
    "commas": ("lines", [",".join(own) for own in LISTS]),
    "excel": ("lines", ["sep=;", *(";".join(own) for own in LISTS)]),
    "spaces": ("lines", [" ".join(own) for own in LISTS]),
    "padded": ("lines", [",".join(own) + "," * (6 - len(own)) for own in LISTS]),
    "flags": ("flags", [",".join(NAMES), *(",".join(map(str, row * 1)) for row in HELD)]),
    "pairs": ("pairs", ["order,item", *(f"T{b},{i}" for b, own in enumerate(LISTS) for i in own)]),
}


def contents(baskets):
    return [
        [baskets.items[i] for i in own] for own in np.split(baskets.members, baskets.starts[1:-1])
    ]


def layout_of(path):
    return suggest_layout(load_any(path)).name


@pytest.mark.parametrize("name", FILES)
def test_each_layout_is_suggested_and_read(name, tmp_path):
    layout, lines = FILES[name]
    (path := tmp_path / "shop.csv").write_text("\n".join(lines), "utf-8")
    assert layout_of(path) == layout
    assert contents(wb.load_baskets(path)) == LISTS


def test_lists_of_any_kind():
    lists = [[2, 1, 2], (), {"b", " a "}, [None, "", 1.0, float("nan")]]
    assert contents(wb.load_baskets(lists)) == [["1", "2"], [], ["a", "b"], ["1"]]
    assert contents(wb.load_baskets([[1], [2.5]])) == [["1"], ["2.5"]]


def test_many_baskets_of_many_items():
    assert wb.load_baskets([[k, k + 1] for k in range(70_000)]).counts.max() == 2


@pytest.mark.parametrize("lists", [[], [[]], ["milk", "tea"], [1, 2]])
def test_what_holds_no_baskets_is_refused(lists):
    with pytest.raises(wb.WorkbenchError):
        wb.load_baskets(lists)


def test_no_is_an_answer_but_zero_is_no_purchase():
    flags = pd.DataFrame(np.array(HELD)[:, :2] * 1, columns=["a", "b"])
    assert wb.load_baskets(flags).items == ("a", "b")
    assert "a = No" in wb.load_baskets(flags.map({0: "No", 1: "Yes"}.get)).items


def test_ordinary_tables_are_not_baskets(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "table.csv"
    survey = pd.DataFrame(rng.choice(["low", "mid", "high"], (80, 4)), columns=list("abcd"))
    for frame in (mixed_table(), survey, survey[["a", "b"]], mixed_table()[["colour", "y"]]):
        frame.to_csv(path, index=False)
        assert layout_of(path) == "table"
    assert layout_of(TEXTBOOK / "credit-card-apriori.csv") == "table"


@pytest.mark.parametrize("extra", [[], ["low,mid,high,low,mid"]])
def test_a_ragged_table_is_not_baskets(extra, tmp_path):
    rng = np.random.default_rng(0)
    answers = ["low", "mid", "high", "none", "some", "all", "few", "many", "most"]
    rows = [",".join(rng.choice(answers, rng.integers(2, 5), replace=False)) for _ in range(60)]
    (path := tmp_path / "table.csv").write_text("\n".join(["q1,q2,q3,q4", *rows, *extra]))
    with pytest.raises(wb.WorkbenchError, match="number of fields"):
        wb.load_baskets(path)


@needs_shared
def test_reference_tables_are_not_baskets(tmp_path):
    for path in (REFERENCE / "data").glob("*.arff"):
        data = load_any(path)
        assert suggest_layout(data).name == "table", path.name
        if path.stem != "supermarket":
            data.frame.head(300).to_csv(tmp_path / "table.csv", index=False)
            assert layout_of(tmp_path / "table.csv") == "table", path.name


@needs_shared
def test_the_three_journey_files_give_the_same_rules():
    first, *others = (
        wb.fit("apriori", SHARED / "journeys" / name).model.rules.frame()
        for name in ("basket.csv", "basket01.csv", "basket_long.csv")
    )
    assert len(first) == 100 and all(first.equals(other) for other in others)


def test_stray_words_among_flags_are_named(tmp_path):
    (path := tmp_path / "shop.csv").write_text(
        "\n".join([*FILES["flags"][1], *["oops,0,0,0,0,1"] * 2]),
        "utf-8",
    )
    with pytest.raises(wb.WorkbenchError, match="oops"):
        wb.load_baskets(path)
