import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest
import xlwt

import workbench as wb
from workbench.data.loading import parts_of

ROWS = [
    ["town", "zip", "day", "price"],
    ["Köln", "00970", date(2024, 1, 31), 1.234],
    ["None", "10115", date(2024, 2, 1), -2.25],
    ["Köln", "00970", None, 20],
]


@pytest.fixture
def save(tmp_path):
    def save(rows, change=lambda sheet: None, **other_sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, own in (other_sheets | {"Data": rows}).items():
            sheet = book.create_sheet(name)
            for row in own:
                sheet.append(row)
        change(sheet)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def assert_is_the_table(data):
    assert list(data.kinds.values()) == ["nominal", "nominal", "date", "numeric"]
    assert data.frame.town.tolist() == ["Köln", "None", "Köln"] and data.frame.zip[0] == "00970"
    assert data.frame.day[1] == pd.Timestamp("2024-02-01")
    assert data.frame.price.tolist() == [1.234, -2.25, 20]


def test_a_report_reads_like_the_plain_table(save):
    body = [*ROWS[:2], [], *ROWS[2:], ["Total", None, None, 18.984], [], ["Source: ledger"]]
    data = wb.load(save([["Sales"], [], *[[None, None, *row] for row in body]]))
    assert_is_the_table(data)
    assert data.reading["header_row"] == "3"
    notes = " ".join(note.text for note in data.notes)
    assert all(word in notes for word in ("above the table", "summing up", "Source: ledger"))


def test_ods_and_xls(tmp_path):
    pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_excel(tmp_path / "a.ods", index=False)
    assert_is_the_table(wb.load(tmp_path / "a.ods"))
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for index, row in enumerate(ROWS):
        for column, cell in enumerate(row):
            style = xlwt.easyxf(num_format_str="yyyy-mm-dd" if column == 2 else "general")
            sheet.write(index + 2, column + 1, cell, style)
    book.save(tmp_path / "a.xls")
    data = wb.load(tmp_path / "a.xls")
    assert_is_the_table(data)
    assert data.reading["header_row"] == "3"


@pytest.mark.parametrize(
    ("typed", "options"), [("-2.25", {}), ("-2,25", {}), (-2.25, {"decimal": ","})]
)
def test_numbers_stored_as_text_leave_the_others_alone(save, typed, options):
    rows = [*ROWS[:2], ["None", "10115", "1 Feb 2024", typed], ROWS[3]]
    assert_is_the_table(wb.load(save(rows), **options))


def test_errors_are_missing_and_noted_with_their_cell(save):
    data = wb.load(
        save([[], [None, "a", "b"], [None, 1, 2], [None, 3, "#REF!"], [None, 4, "#N/A"]])
    )
    assert data.frame.b.isna().tolist() == [False, True, True]
    assert data.notes[0].text == "#REF! in C4 (and 1 other error below) was read as missing."


def test_zeros_that_only_the_format_shows_are_kept(save):
    def pad(sheet):
        for cell in sheet["B"]:
            cell.number_format = "00000"

    frame = wb.load(save([["n", "zip"], [5, 970], [7, 10115]], pad)).frame
    assert frame.zip.tolist() == ["00970", "10115"] and frame.n.tolist() == [5, 7]


def test_a_merged_cell_counts_for_each_row(save):
    rows = [["region", "n"], ["North", 1], [None, 2], ["South", 3]]
    data = wb.load(save(rows, lambda sheet: sheet.merge_cells("A2:A3")))
    assert data.frame.region.tolist() == ["North", "North", "South"]


def test_a_header_of_two_rows_gives_joint_names(save):
    def merge(sheet):
        for cells in ("A1:A2", "B1:C1", "D1:E1"):
            sheet.merge_cells(cells)

    head = [["shop", "Q1", None, "Q2"], [None, "sales", "cost", "sales", "cost"]]
    frame = wb.load(save([*head, *[["a", 1, 2, 3, n] for n in range(5)]], merge)).frame
    assert list(frame) == ["shop", "Q1 sales", "Q1 cost", "Q2 sales", "Q2 cost"] and len(frame) == 5


def test_a_formula_without_a_result_is_noted(save):
    data = wb.load(save([["a", "b", "twice"], [1, 5, "=A2*2"], [2, 3, "=A3*2"]]))
    assert "the one in C2" in data.notes[0].text


def test_years_can_be_titles(save):
    assert len(wb.load(save([["shop", 2020, 2021], ["x", 1.5, 2], ["y", 3, 4]]))) == 2


def test_times_and_truth_values(save):
    rows = [["at", "ok"], [datetime(2024, 1, 2, 10, 30), True], [date(2024, 1, 3), False]]
    frame = wb.load(save(rows)).frame
    assert frame["at"][0] == pd.Timestamp("2024-01-02 10:30") and frame.ok[0] == "TRUE"


def test_the_first_sheet_with_a_table_is_read_unless_another_is_named(save):
    path = save(ROWS, Empty=[], Cover=[["Report"], ["Pages", 3], ["Year", 2024]])
    data = wb.load(path)
    assert parts_of(path) == ["Empty", "Cover", "Data"]
    assert data.reading["sheet"] == "Data" and "“Cover”" in data.notes[0].text
    assert wb.load(path, sheet="Cover").reading["sheet"] == "Cover"
    with pytest.raises(wb.WorkbenchError, match="“Empty” is empty"):
        wb.load(path, sheet="Empty")
    with pytest.raises(wb.WorkbenchError, match="Did you mean “Data”"):
        wb.load(path, sheet="data")


@pytest.mark.parametrize("name", ["book.csv", "book.xls", "book"])
def test_a_workbook_under_another_suffix(save, tmp_path, name):
    assert_is_the_table(wb.load(save(ROWS).rename(tmp_path / name)))


def test_a_far_away_cell_is_refused(save):
    with pytest.raises(wb.WorkbenchError, match="stray cell"):
        wb.load(save(ROWS, lambda sheet: sheet.cell(1_048_576, 16_384, "x")))


@pytest.mark.parametrize("member", ["xl/workbook.xml", "xl/worksheets/sheet1.xml", "xl/styles.xml"])
def test_zip_headers_that_disagree_on_a_time(save, member):
    path = save(ROWS)
    with zipfile.ZipFile(path) as archive, path.open("r+b") as file:
        file.seek(archive.getinfo(member).header_offset + 10)
        file.write(b"\x21\x08")
    assert_is_the_table(wb.load(path))


def test_an_xls_file_that_holds_a_zipped_theme(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for index, cell in enumerate(["x", 1.5, 2.5]):
        sheet.write(index, 0, cell)
    book.save(path := tmp_path / "themed.xls")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("theme/theme/theme1.xml", "<theme/>")
    with path.open("ab") as file:
        file.write(bytes(-path.stat().st_size % 512))
    assert wb.load(path).frame.x.tolist() == [1.5, 2.5]
