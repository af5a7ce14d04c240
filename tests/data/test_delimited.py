import csv

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.data.cells.distinct import fewest_distinct
from workbench.data.loading import read_like
from workbench.data.readers import delimited
from workbench.errors import AmbiguityError


@pytest.fixture
def read(tmp_path):
    def read(content, saved_as="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(saved_as))
        return wb.load(path, **options)

    return read


CLEAN = "town,price,day\nKöln,1234.5,2024-01-31\nMünchen,-2.25,2024-02-01\nKöln,,2024-03-15\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "|").encode(),
        CLEAN.replace(",", ", ").encode(),
        CLEAN.replace("\n", ",\n").encode(),
        f"Sales report,,\n,,\n{CLEAN},,\n\n".encode(),
        f"Sales report\n\n{CLEAN}Total,1232.25,\n".encode(),
        CLEAN.replace("1234", "１２３４").encode(),
        f"Sales,,\nDate:,2024-04-01,\n{CLEAN}".encode(),
        f"Shop,North\nYear,2024\n\n{CLEAN}".encode(),
        "sep=;\ntown;price;day\nKöln;1.234,5;31.01.2024\nMünchen;-2,25;1.2.2024\n"
        "Köln;NA;15.03.2024".encode(),
        'town,price,day\n"Köln","$1,234.50",1/31/24\nMünchen,(2.25),2/1/24\nKöln,-,3/15/24'.encode(),
        "town,price,day\nKöln,1 234.5,31 Jan 2024\nMünchen,−2.25,01-Feb-24\n"
        'Köln,#N/A,"March 15, 2024"'.encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, content):
    pd.testing.assert_frame_equal(read(content).frame, read(CLEAN).frame)


def test_a_row_of_units_is_left_out_with_a_note(read):
    data = read("part,mass,length\n,kg,[m]\na,1,2\nb,3,4\n")
    assert data.frame.mass.tolist() == [1, 3] and "units" in data.notes[0].text
    assert len(read("part,mass,length\nc,NA,NA\na,1,2\nb,3,4\n")) == 3


def test_western_windows_text(read):
    text = "Größe;Betrag €\nKöln;1\nMünchen;2\nDüsseldorf;3\n"
    pd.testing.assert_frame_equal(read(text, "cp1252").frame, read(text).frame)


def test_decimal_commas(read):
    assert read("day;temp\n1;20,5\n2;-3,25\n").frame.temp.tolist() == [20.5, -3.25]


def test_na_is_a_category_among_words_and_missing_among_numbers(read):
    frame = read("country,age\nNA,30\nDE,NA\nNA,41\n").frame
    assert frame.country.tolist() == ["NA", "DE", "NA"]
    assert frame.age.isna().tolist() == [False, True, False]


def test_codes_and_words_stay_as_typed(read):
    rows = [["00970", "12345678901234567890", "True"], ["100", "12345678901234567891", "None"]]
    frame = read("zip,card,flag\n" + "\n".join(map(",".join, rows))).frame
    assert frame.astype(str).to_numpy().tolist() == rows


def test_phone_numbers_keep_their_plus_but_signed_amounts_are_numbers(read):
    rows = [
        ["+4915112345678", "+34 612 345 678", "+25000000", "+25000000"],
        ["14155550123", "+34 698 765 432", "-31000000", "+900"],
    ]
    frame = read("phone,spaced,change,gain\n" + "\n".join(map(",".join, rows))).frame
    assert frame[["phone", "spaced"]].to_numpy().tolist() == [row[:2] for row in rows]
    assert frame[["change", "gain"]].to_numpy().tolist() == [[25e6, 25e6], [-31e6, 900]]


def test_a_column_is_typed_from_all_its_rows(read):
    data = read("n,kind\n" + "1,a\n2,b\n" * 60_000 + "2.5,c\n")
    assert data.frame.n.iloc[-1] == 2.5
    assert data.column("kind").labels == ["a", "b", "c"]


def test_big5_after_megabytes_of_ascii(read):
    data = read("grade,n\n" + "A,1\n" * 1_200_000 + "不合格,2\n許功蓋,3\n臺北‧信義,4\n", "cp950")
    assert data.frame.grade.tail(3).tolist() == ["不合格", "許功蓋", "臺北‧信義"]


def test_many_stray_words_are_named_and_can_be_fixed(read):
    data = read(
        "x,y\n" + "".join(f"{'oops' if 41 <= n < 51 else n * 1.5},{n % 2}\n" for n in range(99))
    )
    (note,) = [note for note in data.notes if note.column == "x"]
    assert "“oops” in row 42" in note.text
    assert (data.kinds["x"], data.roles["x"]) == ("text", "ignored")
    fixed = data.with_kind("x", note.fix_kind)
    assert fixed.roles["x"] == "input"
    assert np.flatnonzero(fixed.frame.x.isna()).tolist() == list(range(41, 51))


def test_repeated_and_blank_names_become_distinct(read):
    data = read("a,a,,a (2)\n1,2,3,4\n5,6,7,8\n")
    assert list(data.frame) == ["a", "a (3)", "column 3", "a (2)"]
    assert "repeats the name" in data.notes[0].text


def test_a_first_row_of_data_is_not_lost_as_a_header(read):
    assert len(read("5.1,3.5,setosa\n4.9,3.0,setosa\n").frame) == 2
    assert list(read("country,2019,2020,2021\nPeru,1,5,3\n").frame)[1] == "2019"
    assert len(read("a,b\nc,d\n", header_row=0).frame) == 2


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("region,2022,2023,churn", "{word},{n},{n},{word}"),
        ("country,1990,2000,2010", "c{n},{n},{n},{n}"),
        ("400,402,404,class", "0.{n},0.{n},0.{n},{word}"),
        (",2020-01-01,2020-02-01", "r{n},{n},{n}"),
    ],
)
def test_numbers_and_dates_can_be_column_names(read, header, row):
    rows = [row.format(n=n, word="ab"[n % 2]) for n in range(30)]
    assert len(read("\n".join([header, *rows]))) == 30


def test_a_missing_cell_does_not_make_a_header(read):
    assert len(read("?,3,4,a\n1,2,5,a\n2,3,3,b\n")) == 3


@pytest.mark.parametrize("cell", ["£{}.00", "{}.00 €"])
def test_currency_signs_in_a_windows_file(read, cell):
    data = read("price,temp °C\n" + "".join(f"{cell.format(n)},1\n" for n in range(50)), "cp1252")
    assert list(data.frame) == ["price", "temp °C"] and data.frame.price.sum() == 1225


def test_odd_cells_do_not_quietly_make_numbers_categories(read):
    def ages(odd, every):
        return read(
            "age\n" + "".join(f"{odd if n % every == 0 else n % 80}\n" for n in range(1, 999))
        )

    assert ages("05", 500).kinds["age"] == ages("unknown", 10).kinds["age"] == "numeric"
    assert ages("<18", 10).notes[0].fix_kind == "numeric"


def test_quoted_cells_can_span_lines(read):
    assert read('a,b\n"one\ntwo",1\n"say ""hi""",2\n').frame.a.tolist() == ["one\ntwo", 'say "hi"']


@pytest.mark.parametrize(
    ("content", "option", "value", "expected"),
    [
        ("item;x\nA;1.234\nB;2.500\n", "decimal", ",", 1234),
        ("x,n\n01/02/2024,5\n03/04/2024,6\n", "date_order", "mdy", pd.Timestamp("2024-01-02")),
    ],
)
def test_real_ambiguity_asks(read, content, option, value, expected):
    with pytest.raises(AmbiguityError, match=f"“x”.*{option}"):
        read(content)
    assert read(content, **{option: value}).frame.x[0] == expected


def test_text_that_is_not_in_the_encoding_asks(read):
    with pytest.raises(AmbiguityError, match="Line 2 is not valid utf-8 text"):
        read(CLEAN, "cp1252", encoding="utf-8")


def test_another_column_settles_an_ambiguous_one(read):
    assert read("a;b\n1.234;0,5\n2.500;7\n").frame.a.tolist() == [1234, 2500]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"a,b\n", "header but no rows"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "not a text file"),
        (b"a,b\n1,2\n3\n4,5\n", "fields on line 3 is 1"),
        (b"a,b\n1,2\n3,4,5\n", "fields on line 3 is 3"),
        (b"a,b\n" + b"1,x\n" * 200 + b'2,"open\n3,y\n', "Line 202 has a quote"),
    ],
)
def test_a_bad_file_names_the_cause(read, content, message):
    with pytest.raises(wb.WorkbenchError, match=f"table.csv: .*{message}"):
        read(content)


def test_a_missing_file_and_a_bad_option_are_plain_errors(read, tmp_path):
    with pytest.raises(wb.WorkbenchError, match="cannot be opened"):
        wb.load(tmp_path / "absent.csv")
    with pytest.raises(wb.WorkbenchError, match="Did you mean “delimiter”"):
        read(CLEAN, delimeter=";")


@pytest.mark.parametrize(
    "footer", ["Source: sales ledger\n", "Total,1232.25,\n,,\nNote: in euros,,\n", "(3 rows)\n"]
)
def test_remarks_under_the_table_are_left_out_with_a_note(read, footer):
    data = read(CLEAN + footer)
    pd.testing.assert_frame_equal(data.frame, read(CLEAN).frame)
    assert "1 line below the table" in data.notes[0].text


def test_empty_rows_are_counted(read):
    data = read("a,b\n1,2\n,\n\n , \n3,4\n")
    assert len(data) == 2 and data.notes[0].text == "Skipped 2 empty rows."


def test_a_remark_inside_the_table_is_a_fault(read):
    with pytest.raises(wb.WorkbenchError, match="fields on line 3 is 1"):
        read("a,b\n1,2\nNote: recounted\n3,4\n")


def test_accents_stored_apart_make_no_second_category(read):
    assert read("town,n\nKöln,1\nKo\u0308ln,2\nZürich,3\n").column("town").labels == [
        "Köln",
        "Zürich",
    ]


def test_every_guess_is_reported_and_can_be_given_back(read):
    text = (
        "Bericht\n\nGröße;Tag;Ort\n1.234,5;01/02/2024;Köln\nNA;25/02/2024;München\n?;;Düsseldorf\n"
    )
    data = read(text, "cp1252")
    options = dict(data.reading)
    assert options.pop("format") == "Delimited text"
    assert options == {
        "encoding": "cp1252",
        "delimiter": ";",
        "header_row": "3",
        "decimal": ",",
        "date_order": "dmy",
        "missing": "?,NA",
    }
    pd.testing.assert_frame_equal(read(text, "cp1252", **options).frame, data.frame)
    assert read("1,2\n5,3\n").reading["header_row"] == "0"


def test_an_option_wins_over_the_evidence(read):
    dates = "d,n\n01/02/2024,1\n03/04/2024,2\n25/02/2024,3\n"
    data = read(dates, date_order="mdy", kinds={"d": "date"})
    assert data.frame.d[0] == pd.Timestamp("2024-01-02") and "25/02/2024" in data.notes[0].text
    assert read("d,n\n01.02.2024,1\n", date_order="mdy").frame.d[0] == pd.Timestamp("2024-01-02")
    assert read("x,n\n1.234,1\n2.500,2\n", decimal=",").frame.x.tolist() == [1234, 2500]


@pytest.mark.parametrize("missing", ["-99, refused", [-99, "refused"]])
def test_more_missing_markers(read, missing):
    data = read("age,say\n-99,yes\n-99.0,refused\nrefused,no\n40,no\n", missing=missing)
    assert data.frame.age.isna().tolist() == [True, True, True, False]
    assert data.column("say").labels == ["no", "yes"]
    assert data.reading["missing"] == "-99,refused"


def test_new_rows_take_the_given_markers_and_only_hints_besides(read, tmp_path):
    data = read(
        "land,age,day\nNA,NA,25/01/2024\nDE,-99,26/01/2024\nDE,3,27/01/2024\n", missing="-99"
    )
    columns = [data.column(name) for name in data.roles]
    (path := tmp_path / "new.csv").write_text("land;age;day\nNA;-99;01/02/2024\nDE;1,5;\n")
    frame = read_like(path, columns, data.reading).frame
    assert frame.land[0] == "NA" and frame.age.fillna(0).tolist() == [0, 1.5]
    assert frame.day[0] == pd.Timestamp("2024-02-01")
    path.write_text("land,age,day\nDE,1,01/02/2024\nDE,1,01/25/2024\n")
    assert read_like(path, columns, data.reading).frame.day[0] == pd.Timestamp("2024-01-02")


@given(st.lists(st.text("ab é", max_size=20)))
def test_the_quick_count_of_different_texts_is_never_too_high(texts):
    short = {text for text in texts if len(text.encode()) <= 8}
    assert len(short) <= fewest_distinct(pa.array(texts * 2, pa.string())) <= len(set(texts))


def test_long_columns_of_different_cells(read):
    rows = "".join(f" C{n},${n}.50\n" for n in range(12_000))
    data = read(f"id,price\n{rows}C7,?\n?,\n")
    assert data.kinds == {"id": "text", "price": "numeric"} and data.reading["missing"] == "?"
    assert data.frame.id.nunique() == 12_000 and data.frame.isna().sum().tolist() == [1, 2]
    assert data.frame.price[11_999] == 11_999.5


class TestInManyBlocks:
    @pytest.fixture(autouse=True)
    def small_blocks(self, monkeypatch):
        monkeypatch.setattr(delimited, "CHUNK_BYTES", 2_000)
        monkeypatch.setattr(delimited, "_CHUNK_BYTES_PER_COLUMN", 1)

    def test_columns_that_change_late_keep_every_cell(self, read):
        rows = "".join(f"{n},{n},{n % 3}.5,a\n" for n in range(3_000))
        reports = []
        text = f'zip,sum,x,kind\n{rows}00970,"1,200.5",NA,b\nTotal,4499700.5,4500,\n'
        frame = read(text, progress=lambda share, what: reports.append(share)).frame
        assert frame.zip.iloc[[7, -1]].tolist() == ["7", "00970"]
        assert frame["sum"].tolist() == [*range(3_000), 1200.5]
        assert frame.x.isna().sum() == 1 and frame.kind.tolist() == ["a"] * 3_000 + ["b"]
        assert len(set(reports)) > 5 and reports[-1] == 1

    @pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
    def test_a_late_fault_names_its_line(self, read, end):
        with pytest.raises(wb.WorkbenchError, match="line 6,002 is 3"):
            read(("a,b\n" + '1,"x\ny"\n' * 3_000 + "1,2,3\n").replace("\n", end))

    @given(st.lists(st.text('ab,"\r\n é', max_size=9).map("x{}x".format), min_size=1, max_size=9))
    def test_cells_are_those_that_the_csv_module_wrote(self, tmp_path_factory, cells):
        path = tmp_path_factory.getbasetemp() / "blocks.csv"
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([("n", "text"), *enumerate(cells * 300)])
        assert wb.load(path, delimiter=",").frame.text.tolist() == cells * 300


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("Genève", "cp1252"), ("Århus", "cp1252"), ("台北", "cp950"), ("顧客番号", "cp932")],
)
def test_one_word_shows_the_encoding(read, word, encoding):
    assert read(f"place,n\n{word},1\nBern,2\nBasel,3\n", encoding).frame.place[0] == word


def test_a_stray_byte_in_utf8_asks_and_garbles_nothing(read):
    with pytest.raises(AmbiguityError, match="Line 32 "):
        read(("town,n\n" + "Köln,1\n" * 30).encode() + "Köln,2\n".encode("cp1252"))
