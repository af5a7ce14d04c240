"""Times, periods, weights and categories of the sources that declare their types."""

import datetime as dt
import struct
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import workbench as wb
from workbench.data.columns import Column
from workbench.data.loading import read_like
from workbench.data.readers.table import FIRST_RELEASE_READING

MONDAY = pd.Timestamp("2024-03-04 07:30")


@pytest.mark.parametrize("way", ["frame", "arrow", ".parquet", ".csv", ".xlsx"])
def test_a_time_keeps_its_own_clock(tmp_path, way):
    source = pd.DataFrame({"t": [MONDAY.tz_localize("Asia/Taipei"), None], "x": [1.5, 2]})
    if way == "arrow":
        source = source.convert_dtypes(dtype_backend="pyarrow")
    elif way != "frame":
        wb.save(source, source := tmp_path / f"t{way}")
    assert wb.load(source).frame.t.tolist() == [MONDAY, pd.NaT]


@pytest.mark.parametrize("reading", [{}, FIRST_RELEASE_READING])
def test_a_model_gets_the_hours_that_it_learned(tmp_path, reading):
    times = pd.date_range("2024-03-04", periods=240, freq="h", tz="Asia/Taipei")
    rows = pd.DataFrame({"t": times, "y": np.where(times.hour < 12, "am", "pm")})
    learned = rows.assign(t=times.tz_convert(None)) if reading else rows
    model = wb.fit("c45", wb.load(learned, "y"), steps=[wb.step("date-parts", hour=True)])
    model = replace(model, reading=model.reading | reading)
    rows.to_parquet(tmp_path / "t.parquet")
    assert list(model.predict(rows)) == list(rows.y)
    wb.score(model, tmp_path / "t.parquet", tmp_path / "scored.csv")
    assert list(pd.read_csv(tmp_path / "scored.csv").prediction) == list(rows.y)


def test_times_that_are_categories_are_saved_with_their_zone(tmp_path):
    frame = pd.DataFrame({"t": pd.Categorical([MONDAY.tz_localize("Asia/Taipei")])})
    wb.save(frame, tmp_path / "t.parquet")
    assert wb.load(tmp_path / "t.parquet").frame.t[0] == MONDAY


def test_durations_are_days():
    long = pd.Series([dt.timedelta(hours=30), None], dtype=object)
    frame = wb.load(pd.DataFrame({"a": long, "b": pd.to_timedelta(long)})).frame
    assert frame.iloc[0].tolist() == [1.25, 1.25] and frame.iloc[1].isna().all()


@pytest.mark.parametrize("store_schema", [False, True])
def test_sparks_last_day_is_loaded_and_scored(tmp_path, store_schema):
    days, path = [dt.datetime(2024, 5, 1), dt.datetime(9999, 12, 31)] * 5, tmp_path / "t.parquet"
    rows = pa.table({"until": days, "x": [1.5, 2.0] * 5, "y": ["a", "b"] * 5})
    pq.write_table(rows, path, use_deprecated_int96_timestamps=True, store_schema=store_schema)
    assert wb.load(path).frame.until.tolist() == days
    wb.score(wb.fit("c45", wb.load(path, "y")), path, tmp_path / "scored.parquet")
    assert pq.read_table(tmp_path / "scored.parquet")["until"].to_pylist() == days


@pytest.mark.parametrize("unit", ["tc", "td", "tw", "tm", "tq", "th", "ty"])
def test_statas_periods_are_the_dates_that_pandas_reads(tmp_path, unit):
    days = pd.to_datetime(["1959-12-30 00:00", None, "2008-08-17 12:30", "2024-12-31 00:00"])
    path = tmp_path / "t.dta"
    pd.DataFrame({"t": days, "x": 1.5}).to_stata(path, convert_dates={"t": unit}, write_index=False)
    assert wb.load(path).frame.t.tolist() == pd.read_stata(path).t.tolist()


@pytest.mark.parametrize(
    ("shown_as", "stored", "meant"),
    [
        ("%tmMon_CCYY", 579, pd.Timestamp("2008-04-01")),
        ("%-tdDD/NN/CCYY", 31, pd.Timestamp("1960-02-01")),
        ("%tcHH:MM", 30 * 3_600_000, 1.25),
        ("%tm", 200_804, 200_804),
        ("%td", 1e30, 1e30),
        *[(own, 13_426_387_200, pd.Timestamp("2008-04-01")) for own in ("MOYR8", "QYR8", "WKYR10")],
        ("DATETIME23.2", 13_426_387_200.25, pd.Timestamp("2008-04-01 00:00:00.25")),
        *[(own, 30 * 3600, 1.25) for own in ("TIME8", "DTIME11", "MTIME8")],
    ],
)
def test_display_formats_say_what_a_number_means(tmp_path, shown_as, stored, meant):
    is_stata = shown_as.startswith("%")
    path = tmp_path / ("t.dta" if is_stata else "t.sav")
    write = pyreadstat.write_dta if is_stata else pyreadstat.write_sav
    write(pd.DataFrame({"t": [stored, np.nan], "x": 1.5}), path, variable_format={"t": shown_as})
    cells = wb.load(path).frame.t
    assert cells[0] == meant and pd.isna(cells[1])


def test_a_released_model_still_gets_a_period_as_its_number(tmp_path):
    path = tmp_path / "t.dta"
    pyreadstat.write_dta(pd.DataFrame({"t": [579.0]}), path, variable_format={"t": "%tm"})
    assert read_like(path, [Column("t")], FIRST_RELEASE_READING).frame.t[0] == 579


# The two strings take 2 and 38 records.
@pytest.mark.parametrize(("record", "weights"), [(42, ["w"]), (0, []), (2, []), (999, [])])
def test_the_weight_of_an_spss_file(tmp_path, record, weights):
    path = tmp_path / "t.sav"
    frame = pd.DataFrame({"s": "a" * 9, "x": [1.5, 2], "long": "b" * 300, "w": [9.0, 1], "z": 0.5})
    pyreadstat.write_sav(frame, path, column_labels={"x": "Label"}, missing_ranges={"x": [99]})
    with path.open("r+b") as file:
        file.seek(76)
        file.write(struct.pack("<i", record))
    assert wb.load(path).names_with("weight") == weights


def test_our_parquet_reads_back_unchanged(tmp_path):
    frame = pd.DataFrame(
        {
            "flag": [True, False, True],
            "maybe": pd.array([True, None, False]),
            "n": [1, 2, 3],
            "account": np.arange(3) + 2**60,
            "code": pd.Categorical([7, None, 2**60 + 1], [7, 2**60 + 1]),
            "dose": pd.Categorical([0.5, 1.0, 0.5]),
            "grade": pd.Categorical([1, 3, 2], [3, 2, 1, 0], ordered=True),
            "took": pd.to_timedelta([30, 1, None], unit="h"),
            "y": [0, 1, 0],
        }
    )
    data, path = wb.load(frame, target="y"), tmp_path / "t.parquet"
    for source in frame, data:
        wb.save(source, path)
        pd.testing.assert_frame_equal(wb.load(path, target="y").frame, data.frame)
        assert pq.read_table(path).select(["maybe", "code"]).to_pylist()[0] == {
            "maybe": True,
            "code": 7,
        }


def test_categories_that_another_program_outdated_lose_no_cell(tmp_path):
    wb.save(pd.DataFrame({"code": pd.Categorical([1, 2])}), path := tmp_path / "t.parquet")
    pq.write_table(pa.table([[1, 5]], schema=pq.read_schema(path)), path)
    assert wb.load(path).frame.code.astype(int).tolist() == [1, 5]
