"""Tables that were laid out for reading: pages with headers, and groups with subtotals."""

import pytest

import workbench as wb

HEADER = ["region", "units", "price"]
NORTH = [["North", 3, 1.5], ["North", 4, 2.5], ["North", 8, 2.25]]
SOUTH = [["South", 1, 7.5], ["South", 5, 0.5], ["South", 9, 4.5]]


@pytest.fixture(params=["csv", "xlsx"])
def read(request, tmp_path):
    def read(rows, **options):
        path = tmp_path / f"report.{request.param}"
        if request.param == "csv":
            path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8")
        else:
            import openpyxl

            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(path)
        return wb.load(path, **options)

    return read


def notes(data):
    return " ".join(note.text for note in data.notes)


def test_a_repeated_header_is_no_row(read):
    data = read([HEADER, *NORTH * 2, HEADER, *SOUTH * 2])
    assert list(data.frame) == HEADER
    assert data.frame.values.tolist() == NORTH * 2 + SOUTH * 2
    assert "1 repeat of the header" in notes(data)


def test_a_first_row_of_data_may_recur(read):
    rows = [["a", "x"], ["b", "x"], ["a", "y"], ["b", "y"]] * 4
    assert read(rows).frame.values.tolist() == rows


@pytest.mark.parametrize("label", ["North Total", "Subtotal", "Total", "小計"])
def test_subtotals_are_left_out_unless_wanted(read, label):
    rows = [*NORTH, [label, 15, 6.25], *SOUTH, [label, 15, 12.5], ["Grand Total", 30, 18.75]]
    data = read([HEADER, *rows])
    assert data.frame.values.tolist() == NORTH + SOUTH
    assert f"3 rows summing up the rows above, such as “{label}”" in notes(data)
    assert read([HEADER, *rows], **data.notes[-1].fix_reading).frame.values.tolist() == rows


@pytest.mark.parametrize("last", [["", 15, 6.25], ["Average", 5, 2.083]])
def test_a_last_row_of_sums_or_means_is_left_out(read, last):
    assert read([HEADER, *NORTH, last]).frame.values.tolist() == NORTH


@pytest.mark.parametrize("label", ["Total", "Total Recall", "Average", ""])
def test_rows_that_do_not_add_up_stay(read, label):
    assert len(read([HEADER, *NORTH, ["Total", 2, 9.5], *SOUTH, [label, 7, 1.5]])) == 8


def test_amounts_in_different_units_are_pointed_out(read):
    data = read([["paid", "rate", "kind"], ["$5", "5%", "a"], ["€6", "6", "b"], ["$7", "7%", "a"]])
    assert data.kinds["paid"] == "text" and "mixes currencies ($, €)" in notes(data)
    assert "“6” in row 2 has no % sign" in notes(data)


def test_a_subtotal_that_is_no_sum_is_pointed_out(read):
    data = read([HEADER, *NORTH, ["North Subtotal", 5, 2.08], *SOUTH])
    assert len(data) == 7 and "“North Subtotal” looks like a subtotal" in notes(data)


def test_codes_that_were_guarded_from_excel_are_plain(tmp_path):
    (path := tmp_path / "codes.csv").write_text('zip,n\n="00970",1\n="10115",2\n')
    assert list(wb.load(path).frame["zip"]) == ["00970", "10115"]
