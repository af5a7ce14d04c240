from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.storage.exported import check_both
from workbench.data.readers.table import FIRST_RELEASE_READING
from workbench.errors import AmbiguityError
from workbench.storage.scoring import score

DAYS = pd.date_range("2024-01-01", periods=90)


@pytest.fixture
def saved(tmp_path):
    def saved(name="t.csv", **columns):
        table = pd.DataFrame(columns)
        table.assign(n=np.arange(len(table)) % 7 * 1.5).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return saved


@pytest.fixture
def read(saved):
    return lambda cells, **options: wb.load(saved(x=list(cells)), **options).frame.x


def as_released(model):
    return replace(model, reading=model.reading | FIRST_RELEASE_READING)


def scored(model, path):
    """The predictions, which must be the same in one piece and in blocks."""
    score(model, path, out := path.with_name("scored.csv"), accept=True)
    predicted = model.predict(path).tolist()
    expected = predicted if isinstance(predicted[0], str) else pytest.approx(predicted)
    assert pd.read_csv(out).prediction.tolist() == expected
    return predicted


@pytest.mark.parametrize(
    "labels", [["yes", "no"], ["YES", "NO"], ["M", "F"], ["OK", "NG"], ["007", "008"], ["None"]]
)
@pytest.mark.parametrize("marker", ["NA", "NULL"])
def test_an_exported_marker_is_missing_among_categories(read, labels, marker):
    column = read([*labels, marker] * 5)
    assert set(column.cat.categories) == set(labels) and column.isna().sum() == 5


@pytest.mark.parametrize("labels", [["DE", "FR", "NO", "other"], ["EMEA", "APAC"], ["EU"]])
def test_na_is_a_category_among_values_like_it(read, labels):
    assert (read([*labels, "NA"] * 5) == "NA").sum() == 5


def test_na_is_no_us_state(read):
    assert read(["CA", "NY", "TX", "WA", "FL", "NA"]).isna().tolist() == [False] * 5 + [True]


def test_a_model_finds_the_na_that_it_knows(saved):
    model = wb.fit("c45", wb.load(saved(x=["NA", "DE", "FR"] * 9, y=list("abb") * 9), "y"))
    assert scored(model, saved("new.csv", x=["NA", "NA"])) == ["a", "a"]
    loaded = wb.load(path := saved("new.csv", x=["NA", "other"]))
    score(model, loaded, out := path.with_name("out.csv"), accept=True)
    assert model.predict(loaded)[0] == pd.read_csv(out).prediction[0] == "a"


def test_na_is_no_unseen_category_to_a_model_that_read_it_as_missing(saved):
    model = wb.fit("c45", wb.load(saved(x=["NA", "hi", "lo"] * 9, y=list("aab") * 9), "y"))
    assert not model.predict(saved("new.csv", x=["NA", "lo"])).attrs["notes"]


@pytest.mark.parametrize(
    ("cells", "stray", "is_numeric"),
    [
        (np.arange(500) * 1.5, ["refused"], True),
        (np.arange(500) * 1.5, ["refused", "no idea"] * 8, True),
        (np.arange(500) * 1.5, ["12o.5"], True),
        (np.arange(500) % 5, ["refused"], True),
        (np.arange(500) % 5, ["5+"], False),
        (np.arange(500) % 5, ["many"] * 20, False),
        (np.arange(500), [f"C{n}" for n in range(5)], False),
        (np.zeros(500), ["fraud"], False),
    ],
)
def test_rare_strays_are_missing_unless_they_may_be_categories(saved, cells, stray, is_numeric):
    data = wb.load(saved(x=[*map(str, cells), *stray]))
    assert (data.kinds["x"] == "numeric") == is_numeric
    assert data.frame.x.isna().sum() == len(stray) * is_numeric
    assert not is_numeric or any(note.column == "x" for note in data.notes)


@pytest.mark.parametrize(
    "cells", [["008.45", "345.10", "345.1"], ["0047E12", "12"], ["1234E12", "1235E10"]]
)
def test_codes_that_look_like_decimals_keep_their_spelling(read, cells):
    assert read(cells).tolist() == cells


@pytest.mark.parametrize(
    "cells", [[f"{n * 0.37:06.2f}" for n in range(300)], ["1.5E3", "2E5", "0.5", "1E+20"]]
)
def test_padded_measurements_and_exponents_are_numbers(read, cells):
    assert read(cells).tolist() == list(map(float, cells))


def test_identifiers_named_like_codes_stay_identifiers(saved):
    roles = wb.load(saved(row_code=range(5000, 5090), customer_code=[*range(30)] * 3)).roles
    assert roles["row_code"] == roles["customer_code"] == "id"


def test_whole_numbers_named_like_codes_are_categories(saved):
    codes, numbers = ["zip_code", "ZipCode", "PLZ", "郵遞區號"], ["lines_of_code", "zip_income"]
    columns = {name: [10115, 80331, 20095] * 5 for name in codes + numbers}
    for source in (saved(**columns), pd.DataFrame(columns)):
        kinds = wb.load(source).kinds
        assert [kinds[name] for name in columns] == ["nominal"] * 4 + ["numeric"] * 2
        assert wb.load(source, kinds={"PLZ": "numeric"}).frame.PLZ[0] == 10115


@pytest.mark.parametrize("form", ["%Y-%m", "%b %Y", "%B %Y", "%m/%Y", "%YM%m", "%Y年%m月", "%Y %b"])
def test_months(read, form):
    months = pd.date_range("2008-01-01", periods=30, freq="MS")
    assert read(months.strftime(form)).tolist() == list(months)


@pytest.mark.parametrize("form", ["%YQ%q", "%Y-Q%q", "Q%q %Y"])
def test_quarters(read, form):
    quarters = pd.period_range("2019Q1", periods=9, freq="Q")
    assert read(quarters.strftime(form)).tolist() == list(quarters.start_time)


def test_iso_weeks(read):
    mondays = pd.date_range("2014-01-06", periods=600, freq="7D")
    assert read(mondays.strftime("%G-W%V")).tolist() == list(mondays)
    assert read(DAYS.strftime("%G-W%V-%u")).tolist() == list(DAYS)
    assert read(["2020-W53", "2021-W53"], kinds={"x": "date"}).isna().tolist() == [False, True]


@pytest.mark.parametrize(
    "cells", [[f"{n}-{n % 100 + 1:02}" for n in range(2000, 2014)], ["4711-03", "4712-11"]]
)
def test_seasons_and_part_numbers_are_no_months(read, cells):
    assert read(cells).tolist() == cells


def test_short_years_first_are_asked_about_unless_the_cells_tell(read):
    with pytest.raises(AmbiguityError) as asked:
        read(DAYS.strftime("%y/%m/%d"))
    assert list(asked.value.choices.values()) == ["dmy", "ymd"]
    assert read(DAYS.strftime("%y/%m/%d"), date_order="ymd").tolist() == list(DAYS)
    assert read(DAYS.strftime("%y.%m.%d"), date_order="ymd").tolist() == list(DAYS)
    assert read(["99/12/31", "01/02/03"])[1] == pd.Timestamp("2001-02-03")


@pytest.mark.parametrize("form", ["%d/%m/%y", "%m/%d/%y", "%d.%m.%y"])
def test_short_years_last_need_no_question(read, form):
    assert read(DAYS.strftime(form)).tolist() == list(DAYS)


def test_an_impossible_day_does_not_put_the_year_first(read):
    assert read([*DAYS.strftime("%d/%m/%y"), "31/02/24"]).tolist() == [*DAYS, pd.NaT]


@pytest.mark.parametrize("form", ["{}/05/25", "{}.05.25", "{}年5月25日", "民國{}年5月25日"])
def test_taiwanese_years(read, form):
    assert read(map(form.format, [99, 112])).dt.year.tolist() == [2010, 2023]


def test_the_date_order_of_training_applies_to_new_rows(saved):
    path = saved(x=[f"{year}/05/25" for year in range(95, 113)], y=np.arange(18) + 2006.5)
    model = wb.fit("linear", wb.load(path, "y", roles={"x": "input", "n": "ignored"}))
    assert scored(model, saved("new.csv", x=["98/05/25"])) == pytest.approx([2009.5], abs=0.01)


def test_durations_are_days(read):
    assert read(["36:00:00", "06:00:00", "-12:00:00"]).tolist() == [1.5, 0.25, -0.5]
    assert read(["0 days 06:00:00", "-1 day, 18:00:00"]).tolist() == [0.25, -0.25]
    assert read(["06:00:00", "24:00:00"]).tolist() == ["06:00:00", "24:00:00"]


def test_a_time_keeps_its_own_clock(read):
    cells = ["2024-03-04T07:30:00+08:00", "2024-03-04 07:30:00-0500", "2024-03-04T07:30Z"]
    assert set(read(cells)) == {pd.Timestamp("2024-03-04 07:30")}


def test_a_released_model_reads_cells_as_it_did(saved):
    days = (DAYS - DAYS[0]).days + 0.5
    model = wb.fit("linear", wb.load(pd.DataFrame({"x": DAYS, "y": days}), roles={"x": "input"}))
    new = saved(x=["2024-01-02T06:00+06:00", "2024-02", ""])
    zoned, month, missing = scored(model, new)
    assert (zoned, month) == pytest.approx((1.75, 31.5))
    assert scored(as_released(model), new) == pytest.approx([1.5, missing, missing])
    assert scored(as_released(model), saved(x=["15/01/24"])) == pytest.approx([14.5])


@pytest.mark.parametrize("label", ["NA", "2008-01", "'+ve", "25:30:00"])
def test_a_released_model_finds_its_categories(saved, label):
    rows = pd.DataFrame({"x": [label, "low", "low"] * 9, "y": list("abb") * 9}, dtype="category")
    assert scored(as_released(wb.fit("c45", rows)), saved(x=[label])) == ["a"]


def test_loaded_months_find_the_categories_of_a_model(saved):
    rows = pd.DataFrame({"x": ["2008-01", "2008-02", "2008-02"] * 9, "y": list("abb") * 9})
    model = wb.fit("c45", rows.astype("category"))
    assert model.predict(wb.load(saved(x=["2008-01", "2008-02"]))).tolist() == ["a", "b"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_a_saved_file_reads_back_unchanged(tmp_path, suffix):
    labels = ["+ve", "-ve", "=1+1", "@ann", "'+ve", "'tis", "'-5", "+", "+34 612 345 678"]
    data = wb.load(pd.DataFrame({"x": labels * 3, "+/- error": ["a", "b", "c"] * 9}))
    wb.save(data, path := tmp_path / f"out{suffix}")
    pd.testing.assert_frame_equal(wb.load(path).frame, data.frame)


def test_a_model_scores_the_saved_file_of_its_rows(tmp_path):
    rows = pd.DataFrame({"+test": ["+ve", "-ve"] * 20, "y": ["ill", "well"] * 20})
    wb.save(wb.load(rows), path := tmp_path / "out.csv")
    assert scored(wb.fit("c45", rows), path) == rows.y.tolist()


@pytest.mark.parametrize("age", [lambda model: model, as_released])
def test_exports_read_na_and_zones_as_the_model_does(age):
    rows = pd.DataFrame({"x": ["hi", "lo", None] * 30, "day": DAYS})
    rows["y"] = 9.5 * rows.x.isna() + np.arange(90)
    steps = [wb.step("formula", name="gap", formula='coalesce(x, "gap") = "gap"')]
    model = wb.fit("linear", wb.load(rows, "y", roles={"day": "input"}), steps=steps)
    new = pd.DataFrame({"x": ["NA", "hi", "NULL", "new"], "day": "2024-01-02T06:00:00+06:00"})
    check_both(age(model), new)
