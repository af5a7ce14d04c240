import pandas as pd
import pytest

import workbench as wb
from workbench.errors import AmbiguityError

NUMBERS = "".join(f"{n * 7 % 23},{n * 3 % 19}\n" for n in range(30))


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "t.csv").write_text(text, encoding)
        return tmp_path / "t.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "artist,title\n周杰倫,晴天\nAdele,Hello\nQueen,Innuendo\nABBA,Waterloo\n",
        "a,b\nTBD,TBD\n" + NUMBERS,
        "a,b\nabsent,sick\n" + NUMBERS,
    ],
)
def test_a_first_row_that_may_be_data_is_asked_about(saved, text):
    with pytest.raises(AmbiguityError):
        wb.load(saved(text))
    kept, without = (wb.load(saved(text), subheaders=count) for count in (0, 1))
    assert len(kept) == len(without) + 1 == text.count("\n") - 1
    assert {"subheaders": 0} in [note.fix_reading for note in without.notes]


@pytest.mark.parametrize(("name", "kind"), [("account", "nominal"), ("交易日期", "date")])
def test_dashed_codes_are_taiwanese_dates_only_by_their_name(saved, name, kind):
    assert wb.load(saved(f"{name},x\n101-01-01,5\n102-03-01,9\n110-02-05,7\n")).kinds[name] == kind


def test_signs_of_units_in_a_western_file(saved):
    frame = wb.load(saved("unit,PM10 (µg/m³)\nµg,1\nmg,3\nµg,4\n", "cp1252")).frame
    assert (frame.columns[1], frame.unit[0]) == ("PM10 (µg/m³)", "µg")


def test_padded_decimals_offer_to_be_numbers(saved):
    data = wb.load(saved("x,amt\n1,003.71\n2,012.50\n3,104.20\n"))
    assert [note.fix_kind for note in data.notes if note.column == "amt"] == ["numeric"]


def test_whole_numbers_are_integers_in_parquet(tmp_path):
    frame = pd.DataFrame({"i": [5, 2, 9], "gaps": [1, None, 3], "x": [0.5, 1, 2], "big": 1e30})
    wb.save(wb.load(frame), path := tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(path), frame)
    assert wb.load(path).frame.equals(wb.load(frame).frame)
