"""One table, laid out as other programs and people do it."""

import openpyxl
import pandas as pd
import pytest

import workbench as wb
from workbench.errors import AmbiguityError
from workbench.storage.scoring import score

TOWNS = ["Bern", "New York", "Oslo"]
ROWS = [[TOWNS[n % 3], 20 + n * 1.5, n * n % 11] for n in range(30)]
NAMES = ["town", "area", "rooms"]


def body(form):
    return "".join(form.format(*row, n=n) + "\n" for n, row in enumerate(ROWS, 1))


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "table.txt").write_text(text, "utf-8")
        return tmp_path / "table.txt"

    return saved


LAYOUTS = {
    "translated": "town,area,rooms\n城市,面積,房間\n" + body("{},{},{}"),
    "units": "town,area,rooms\n,m2,count\n" + body("{},{},{}"),
    "translated, units": "town,area,rooms\n城市,面積,房間\n,m2,count\n" + body("{},{},{}"),
    "groups": "Place,Size,\ntown,area,rooms\n" + body("{},{},{}"),
    "groups, tall title": "town,Size,\n,area,rooms\n" + body("{},{},{}"),
    "orange": "town\tarea\trooms\nd\tc\tc\n\t\tclass\n" + body("{}\t{}\t{}"),
    "orange, no flags": "town\tarea\trooms\ndiscrete\tc\tc\n\t\t\n" + body("{}\t{}\t{}"),
    "aligned": "town        area  rooms\n" + body("{:10}{:6}{:7}"),
    "aligned, rule": "town        area  rooms\n--------  ------  -----\n" + body("{:10}{:6}{:7}"),
    "right-aligned": "    town area rooms\n" + body("{:>8}{:5}{:6}"),
    "aligned, title": "Flats for sale\n\ntown        area  rooms\n" + body("{:10}{:6}{:7}"),
    "R, printed": "       town area rooms\n" + body("{n:<2} {:>8}{:5}{:6}"),
    "spaces": "town area rooms\n" + body('"{}" {} {}'),
    "R, spaces": '"town" "area" "rooms"\n' + body('"{n}" "{}" {} {}'),
    "R, tabs": "town\tarea\trooms\n" + body("r{n}\t{}\t{}\t{}"),
    "R, commas": '"town","area","rooms"\n' + body('"{n}","{}",{},{}'),
    "single quotes": "'town','area','rooms'\n" + body("'{}','{}',{}"),
    "single quotes, spaced": "town, area, rooms\n" + body("'{}', {}, {}"),
    "commas after the header": "town,area,rooms,,\n" + body("{},{},{}"),
    "commas after the rows": "town,area,rooms\n" + body("{},{},{},,"),
    "commas here and there": "town,area,rooms,\n" + body("{},{},{},").replace("0,\n", "0\n"),
    "commas after semicolons": "town;area;rooms,,\n" + body("{};{};{},,"),
    "semicolons after commas": "town,area,rooms;;\n" + body("{},{},{};;"),
}


@pytest.fixture(scope="module")
def model():
    return wb.fit("c45", wb.load(pd.DataFrame(ROWS, columns=NAMES), "town"))


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_loads_and_scores_like_the_plain_table(saved, model, tmp_path, name):
    path = saved(LAYOUTS[name])
    frame = wb.load(path).frame
    assert list(frame)[name.startswith("R") :] == NAMES
    assert frame[NAMES].to_numpy().tolist() == ROWS
    score(model, path, tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")[NAMES].to_numpy().tolist() == ROWS


@pytest.mark.parametrize("name", ["translated", "units", "groups", "groups, tall title"])
def test_a_sheet_follows_the_same_rules(tmp_path, name):
    book = openpyxl.Workbook()
    for row in [*(line.split(",") for line in LAYOUTS[name].splitlines()[:2]), *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert wb.load(tmp_path / "book.xlsx").frame[NAMES].to_numpy().tolist() == ROWS


def test_group_titles_tell_repeated_names_apart(saved):
    data = wb.load(saved("town,Q1,,Q2,\n,sales,cost,sales,cost\n" + body("{0},{1},{2},{1},{2}")))
    assert list(data.frame) == ["town", "Q1 sales", "Q1 cost", "Q2 sales", "Q2 cost"]


def test_orange_declares_kinds_and_roles(saved):
    data = wb.load(saved("town\tarea\trooms\nd\tc\td\nclass\tmeta\t\n" + body("{}\t{}\t{}")))
    assert (data.target, data.roles["area"], data.kinds["rooms"]) == ("town", "ignored", "nominal")


def test_a_translated_header_above_words(saved):
    assert len(wb.load(saved("區,類型\ndistrict,type\n" + "東區,公寓\n西區,套房\n" * 5))) == 10


@pytest.mark.parametrize("first", ["Rome,absent,refused", ",absent,absent"])
def test_words_that_may_be_a_header_or_data_are_asked_about(saved, first):
    path = saved(f"town,area,rooms\n{first}\n" + body("{},{},{}"))
    with pytest.raises(AmbiguityError, match="Line 2") as asked:
        wb.load(path)
    answers = [{asked.value.option: value} for value in asked.value.choices.values()]
    assert [len(wb.load(path, **answer)) for answer in answers] == [30, 31]


@pytest.mark.parametrize(
    "first",
    [",unknown,unknown", ",n.a.,n.a.", "-,-,-", ",(null),(null)", "Bern,none,big", ",缺,缺"],
)
def test_a_first_row_without_numbers_is_data(saved, model, tmp_path, first):
    path = saved(f"town,area,rooms\n{first}\n" + body("{},{},{}"))
    assert len(wb.load(path)) == score(model, path, tmp_path / "out.csv").rows == 31


@pytest.mark.parametrize(("last", "rows"), [("Total,12,3", 31), ("Total,1252.5,3", 30)])
def test_a_total_is_left_out_only_if_it_adds_up(saved, model, tmp_path, last, rows):
    path = saved("town,area,rooms\n" + body("{},{},{}") + last)
    assert len(wb.load(path)) == score(model, path, tmp_path / "out.csv").rows == rows


def test_single_quotes_hold_commas_and_apostrophes(saved):
    text = "name,n\n'Smith, J',1\n'O\\'Brien',2\n'it''s',3\nd'Arc,4\n'5\" nail',5\n"
    assert wb.load(saved(text)).frame.name.tolist() == [
        "Smith, J",
        "O'Brien",
        "it's",
        "d'Arc",
        '5" nail',
    ]
    text = "name,n\n's-Hertogenbosch,1\n'80s,2\nthe 'best',3\n"
    assert wb.load(saved(text)).frame.name.tolist() == ["'s-Hertogenbosch", "'80s", "the 'best'"]


@pytest.mark.parametrize(
    ("title", "cell"),
    [("full name", "Ann Lee{n}"), ("date of birth", "{n} Jan 1990"), ("room", "Room {n}")],
)
def test_one_column_with_spaces_stays_one(saved, title, cell):
    assert list(wb.load(saved(f"{title}\n" + body(cell))).frame) == [title]


def test_an_aligned_cell_may_be_blank(saved):
    frame = wb.load(
        saved("town   area  rooms\nBern          3\nOslo   20.5   4\nRome   31.5\n")
    ).frame
    assert frame.fillna({"area": 0, "rooms": 0}).iloc[:, 1:].sum().tolist() == [52, 7]


def test_a_bare_decimal_comma_is_no_row_name(saved):
    with pytest.raises(wb.WorkbenchError, match="line 2"):
        wb.load(saved("id,price\n" + body("{n},{2},50")))
