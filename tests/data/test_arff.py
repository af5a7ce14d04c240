import pandas as pd
import pytest

import workbench as wb

HEADER = """% A comment
@RELATION test
@attribute 'rate (%)' REAL % inline
@attribute kind { 'a,b', '5%', ' x', z, '?' }
@attribute seen date "dd/MM/yyyy HH:mm"
@data
"""


@pytest.fixture
def read(tmp_path):
    def read(rows):
        path = tmp_path / "table.arff"
        path.write_text(HEADER + rows, "utf-8")
        return wb.load(path)

    return read


def test_quotes_comments_and_trailing_commas(read):
    data = read("1.5,'5%','03/02/2024 10:30', % note\n?, '?', ?\n2,?,?,\n")
    assert data.column("kind").labels == ["a,b", "5%", " x", "z", "?"]
    assert data.frame.kind.tolist()[:2] == ["5%", "?"]
    assert data.frame.isna().sum().tolist() == [1, 1, 2]
    assert data.frame.seen[0] == pd.Timestamp("2024-02-03 10:30")
    assert data.weights is None


def test_sparse_rows_and_weights(read):
    data = read("{1 z}, {3}\n{0 7}\n{}\n1,z,?,{0.5}\n")
    assert data.frame["rate (%)"].tolist() == [0, 7, 0, 1]
    assert data.frame.kind.tolist() == ["z", "a,b", "a,b", "z"]
    assert data.weights.tolist() == [3, 1, 1, 0.5]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,z,?\n2,green,?\n", "“green” on line 8 is not declared for “kind”"),
        ("one,z,?\n", "“one” on line 7 is not a number"),
        ("1,z\n", "values on line 7 is 2"),
        ("1,z,'2024'\n", "does not fit the date pattern"),
        ("1,'z,?\n", "Line 7 has a quote"),
        ("{9 1}\n", "9 is not an attribute's index"),
        ("", "no rows"),
    ],
)
def test_a_fault_is_named_with_its_line(read, rows, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        read(rows)


@pytest.mark.parametrize("extra", ["", " % a comment, which the quick way does not read"])
def test_plain_rows_read_the_same_either_way(read, extra):
    frame = read(f"1e3, ' x',?{extra}\n% between\n\n?,'?','03/02/2024 10:30'\n").frame
    assert frame["rate (%)"].fillna(0).tolist() == [1000, 0]
    assert frame.kind.tolist() == [" x", "?"] and frame.seen.isna().tolist() == [True, False]


def test_bags_become_rows(tmp_path):
    (path := tmp_path / "bags.arff").write_text(
        "@relation r\n@attribute id {a,b}\n@attribute bag relational\n@attribute x numeric\n"
        "@attribute y {p,q}\n@end bag\n@attribute class {0,1}\n@data\n"
        'a,"1,p\\n2,q",1,{2}\nb,?,0\n'
    )
    data = wb.load(path)
    assert data.frame.dropna().to_numpy().tolist() == [["a", 1, "p", "1"], ["a", 2, "q", "1"]]
    assert data.weights.tolist() == [2, 2, 1] and "“bag”" in data.notes[0].text
    assert data.roles["id"] == "id"
