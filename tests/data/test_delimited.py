import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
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


def test_a_column_is_typed_from_all_its_rows(read):
    data = read("n,kind\n" + "1,a\n2,b\n" * 60_000 + "2.5,c\n")
    assert data.frame.n.iloc[-1] == 2.5
    assert data.column("kind").labels == ["a", "b", "c"]


def test_big5_after_a_megabyte_of_ascii(read):
    data = read("grade,n\n" + "A,1\n" * 300_000 + "不合格,2\n許功蓋,3\n臺北‧信義,4\n", "cp950")
    assert data.frame.grade.tail(3).tolist() == ["不合格", "許功蓋", "臺北‧信義"]


def test_a_stray_word_is_named_and_can_be_fixed(read):
    data = read("x,y\n" + "".join(f"{'oops' if n == 41 else n * 1.5},{n % 2}\n" for n in range(99)))
    (note,) = [note for note in data.notes if note.column == "x"]
    assert "“oops” in row 42" in note.text
    assert (data.kinds["x"], data.roles["x"]) == ("text", "ignored")
    fixed = data.with_kind("x", note.fix_kind)
    assert fixed.roles["x"] == "input"
    assert np.flatnonzero(fixed.frame.x.isna()).tolist() == [41]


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


@pytest.mark.parametrize("suffix", [".csv", ".arff"])
@given(
    st.lists(st.tuples(st.integers(0, 200), st.sampled_from(b"\"',;{}%?\n\0\xff 1a")), max_size=5)
)
def test_damage_only_ever_raises_a_workbench_error(tmp_path_factory, suffix, damage):
    arff = "@relation r\n@attribute a {x,y}\n@attribute d date yyyy\n@data\nx,2020\n{0 y}, {2}\n"
    content = bytearray((CLEAN if suffix == ".csv" else arff).encode())
    for position, byte in damage:
        content[position % len(content)] = byte
    path = tmp_path_factory.mktemp("damaged") / f"table{suffix}"
    path.write_bytes(content)
    try:
        assert len(wb.load(path)) > 0
    except wb.WorkbenchError as error:
        assert path.name in str(error)
