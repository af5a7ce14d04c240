import gzip
import io
import random
import zipfile
from datetime import date
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest
import xlwt

import workbench as wb
from tests.test_docs import example
from workbench.data.readers import limits, plugins

CSV = "town,price,day\nKöln,1234.5,2024-01-31\nMünchen,-2.25,2024-02-01\nKöln,,2024-03-15\n"
ARFF = "@relation r\n@attribute a {x,y}\n@attribute d date yyyy\n@data\nx,2020\n{0 y}, {2}\n"
NAMES = """| A comment
good, bad.
age: continuous.
job: clerk, sales\\, retail,
     none.
code: ignore.
"""
DATA = "30, clerk, 1, good.\n?, sales\\, retail, 2, bad | a comment\n\n41.5, ?, 3, good\n"
FRAME = pd.DataFrame({"sex": [1.0, 2, 9, 1], "pay": [10.5, -99, 30, 40], "town": list("abab")})


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize("opened", ["loan.names", "loan.data"])
def test_either_c45_file_finds_the_other(write, tmp_path, opened):
    write("loan.names", NAMES), write("loan.data", DATA)
    data = wb.load(tmp_path / opened)
    assert data.roles == {"age": "input", "job": "input", "code": "ignored", "class": "target"}
    assert data.column("job").labels == ["clerk", "sales, retail", "none"]
    assert data.frame.age.fillna(0).tolist() == [30, 0, 41.5]
    assert data.frame["class"].tolist() == ["good", "bad", "good"]


def test_c45_can_name_its_target_among_the_columns(write):
    write(
        "a.names", "size.\nsize: [ordered] small, large.\nid: label.\nx: continuous.\ny := x * 2."
    )
    data = wb.load(write("a.data", "small,a,1\nlarge,b,2\n"))
    assert data.roles == {"size": "target", "id": "id", "x": "input"}
    assert data.column("size").ordered and "“y”" in data.notes[0].text


def test_c45_faults_are_named(write):
    with pytest.raises(wb.WorkbenchError, match=r"\.data file of the same name is absent"):
        wb.load(write("loan.names", NAMES))
    with pytest.raises(wb.WorkbenchError, match="“cook” on line 5 is not declared for “job”"):
        wb.load(write("loan.data", DATA + "1,cook,4,bad\n"))


def test_data_without_declarations_is_delimited_text(write):
    path = write("iris.data", "5.1,3.5,setosa\n4.9,3.0,setosa\n")
    assert wb.load(path).frame.shape == (2, 3)
    data = wb.load(write("iris.names", "1. Title: Iris Plants Database\n\n2. Sources: see below"))
    assert data.frame.shape == (2, 3) and "not in C4.5’s format" in data.notes[0].text


@pytest.mark.parametrize(("name", "text"), [("a.csv", CSV), ("a.arff", ARFF)])
def test_gzip_and_a_wrong_suffix_change_nothing(write, name, text):
    plain = wb.load(write(name, text)).frame
    for path in (write(f"{name}.gz", gzip.compress(text.encode())), write("a.xls", text)):
        pd.testing.assert_frame_equal(wb.load(path).frame, plain)


def test_parquet_keeps_types_and_long_numbers(tmp_path):
    columns = {
        "id": [2**60 + 1, None],
        "zip": ["00970", "None"],
        "day": [date(2024, 1, 2), None],
        "price": [Decimal("1.234"), Decimal("-99")],
        "at": [{"x": 1}, {"x": 2}],
        "tags": [["a"], []],
    }
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    data = wb.load(tmp_path / "a.parquet", missing="-99")
    first = [str(2**60 + 1), "00970", pd.Timestamp("2024-01-02"), 1.234, 1]
    assert data.frame.iloc[0].tolist() == first and "“tags”" in data.notes[0].text
    assert data.frame.iloc[1].isna().tolist() == [True, False, True, True, False]


@pytest.mark.parametrize("name", ["a.sav", "a.zsav"])
def test_spss_labels_and_missing_codes(tmp_path, name):
    pyreadstat.write_sav(
        FRAME,
        tmp_path / name,
        compress=name == "a.zsav",
        variable_value_labels={"sex": {1: "man", 2: "女", 9: "refused"}, "pay": {40: "or more"}},
        missing_ranges={"sex": [9], "pay": [{"lo": -100, "hi": -1}]},
    )
    data = wb.load(tmp_path / name)
    assert data.column("sex").labels == ["man", "女"] and pd.isna(data.frame.sex[2])
    assert data.frame.pay.fillna(0).tolist() == [10.5, 0, 30, 40]
    assert "40 = or more" in data.notes[0].text


def test_an_spss_header_that_crashes_the_library_is_an_error(tmp_path):
    pyreadstat.write_sav(FRAME, path := tmp_path / "a.sav")
    path.write_bytes(path.read_bytes().replace(b"PAY     ", b"\0AY     "))
    with pytest.raises(wb.WorkbenchError, match="SPSS"):
        wb.load(path)


def test_stata_labels_and_missing_codes(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"say": [2, 1, "a"], "day": [date(2024, 1, 2)] * 3}),
        tmp_path / "a.dta",
        variable_value_labels={"say": {1: "yes", 2: "no", "a": "refused"}},
        missing_user_values={"say": ["a"]},
    )
    data = wb.load(tmp_path / "a.dta")
    assert data.frame.say.cat.codes.tolist() == [1, 0, -1] and data.kinds["day"] == "date"
    assert data.column("say").labels == ["yes", "no"]


def zipped(name, content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xls", "<html><table><tr><td>1</td></tr></table></html>", "web page"),
        ("a.csv", '[{"a": 1, "b": 2},\n{"a": 2, "b": 3}]', "JSON"),
        ("a.xlsx", zipped("a.csv", CSV), "zip archive"),
        ("a.parquet", CSV, "not a Parquet file"),
        ("a.sav", CSV, "SPSS"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-12], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_file_that_is_something_else_is_named(write, name, content, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        wb.load(write(name, content))


def test_a_file_that_swells_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "BYTES_OF_ANY_EXPANSION", 2**16)
    content = b"0\n" * 2**20
    for path in (write("a.gz", gzip.compress(content)), write("a.xlsx", zipped("a", content))):
        with pytest.raises(wb.WorkbenchError, match="500 times its size"):
            wb.load(path)


def test_a_huge_cell_and_too_many_columns_are_refused(write):
    with pytest.raises(wb.WorkbenchError, match=r"Line 202 .* 1,000,000 characters"):
        wb.load(write("a.csv", "a,b\n" + "1,x\n" * 200 + "2," + "x" * 1_000_001))
    with pytest.raises(wb.WorkbenchError, match="more columns than the limit of 100,000"):
        wb.load(write("a.csv", ("1," * 100_001 + "\n") * 2))


def test_the_documented_plugin_reader(write, plugin_folder):
    (plugin_folder / "lines.py").write_text(example("plugin-recipes.md", "workbench_readers"))
    data = wb.load(write("a.jsonl", '{"zip": "00970", "n": "1"}\n{"zip": "10115", "n": "2.5"}\n'))
    assert data.frame.to_numpy().tolist() == [["00970", 1], ["10115", 2.5]]
    assert data.reading["format"] == "JSON lines"
    with pytest.raises(wb.WorkbenchError, match=r"b\.jsonl: The reader “JSON lines” failed"):
        wb.load(write("b.jsonl", "{"))


def test_a_built_in_format_loads_no_plugin(write, monkeypatch):
    monkeypatch.setattr(plugins, "_provider", lambda: pytest.fail("Plugins were loaded."))
    assert len(wb.load(write("a.csv", CSV))) == 3


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for index, row in enumerate([FRAME.columns, *FRAME.to_numpy().tolist()]):
        for column, cell in enumerate(row):
            sheet.write(index, column, cell)
    book.save(path)


WRITERS = {
    "a.csv": lambda path: path.write_text(CSV, "utf-8"),
    "a.txt": lambda path: path.write_text(CSV.replace(",", ";"), "utf-16"),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(CSV.encode(), mtime=0)),
    "a.arff": lambda path: path.write_text(ARFF),
    "a.names": lambda path: (path.write_text(NAMES), path.with_suffix(".data").write_text(DATA)),
    "a.data": lambda path: (path.write_text(DATA), path.with_suffix(".names").write_text(NAMES)),
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "a.ods": lambda path: FRAME.to_excel(path, index=False),
    "a.xls": write_xls,
    "a.parquet": FRAME.to_parquet,
    "a.sav": lambda path: pyreadstat.write_sav(
        FRAME, path, variable_value_labels={"sex": {1: "m"}}
    ),
    "a.dta": lambda path: pyreadstat.write_dta(FRAME, path),
}


def damaged(content, rng):
    """A few bytes changed or an end cut off; in an archive, mostly those of one member."""
    if content.startswith(b"PK") and rng.random() < 0.7:
        source, stream = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
        chosen = rng.choice([name for name in source.namelist() if source.read(name)])
        with zipfile.ZipFile(stream, "w") as archive:
            for name in source.namelist():
                member = source.read(name)
                archive.writestr(name, damaged(member, rng) if name == chosen else member)
        return stream.getvalue()
    result = bytearray(content)
    for _ in range(rng.randint(1, 5)):
        result[rng.randrange(len(result))] = rng.choice(b"\"',;:.{}%?\n\r\0\xff\x80 19a")
    return bytes(result[: rng.randrange(len(result))] if rng.random() < 0.1 else result)


@pytest.mark.parametrize("name", WRITERS)
def test_damage_only_ever_raises_a_workbench_error(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    content, rng = path.read_bytes(), random.Random(0)
    assert len(wb.load(path)) > 0
    for _ in range(5 if name == "a.sav" else 40):  # each SPSS file starts a process
        path.write_bytes(damaged(content, rng))
        try:
            assert len(wb.load(path)) > 0
        except wb.WorkbenchError as error:
            assert path.name in str(error)
