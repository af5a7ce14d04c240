import csv
import datetime
import decimal
import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import workbench as wb
from tests.support import SHARED, mixed_table, needs_shared
from workbench.data.readers import delimited_stream, limits
from workbench.errors import AmbiguityError
from workbench.storage.models import fit
from workbench.storage.scoring import preview, score
from workbench.storage.scoring import source as sources

JOURNEYS = SHARED / "journeys"


def cells(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def column(path, name):
    header, *rows = cells(path)
    return [row[header.index(name)] for row in rows]


@pytest.fixture(scope="module")
def model():
    """Says yes above 3 calls, and to gold."""
    rows = [(n % 8, plan) for n in range(40) for plan in ("gold", "basic", "NA")]
    frame = pd.DataFrame(rows, columns=["calls", "plan"])
    frame["churn"] = np.where((frame.calls > 3) | (frame.plan == "gold"), "yes", "no")
    return fit("c45", wb.load(frame, "churn"))


@pytest.fixture
def write(tmp_path):
    def write(text, name="new.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited_stream, "BLOCK_BYTES", 2_000)
    monkeypatch.setattr(sources, "BLOCK_CELLS", 500)


def test_every_cell_keeps_its_spelling(model, write, out):
    new = write(
        'zip;plan;my  note ;calls;day\n00970;basic;"a;b\n""c""";1,50;03/04/2024\n'
        "00100;NA; é ;7,00;\n;gold;?;NA;2024-1-2\n"
    )
    result = score(model, new, out, reasons=True)
    assert [row[:5] for row in cells(out)] == cells(new, ";")
    assert cells(out)[0][5:] == ["prediction", "probability_no", "probability_yes", "rule"]
    assert column(out, "prediction") == ["no", "yes", "yes"]
    assert "calls" in column(out, "rule")[0]
    assert (result.rows, result.notes) == (3, [])


def test_unseen_values_are_counted_by_column_and_row(model, write, out):
    new = write("calls,plan\n7,silver\nmany,silver\n1,tin\n1,basic\n,\u00a0basic\ninf,gold\n")
    result = score(model, new, out)
    found = {own.column: (own.count, own.examples) for own in result.unseen}
    assert found == {"calls": (2, ["many", "inf"]), "plan": (3, ["silver", "tin"])}
    assert result.rows_with_unseen == 4 and "4 rows have" in str(result)
    assert column(out, "prediction") == model.predict(new).tolist()
    assert preview(model, new).counts.warning == result.warning


def test_a_missing_column_blocks_until_it_is_renamed(model, write, out):
    new = write("plan,Calls\nbasic,7\nbasic,1\n")
    with pytest.raises(wb.WorkbenchError, match=r"lacks “calls”.*Did you mean “Calls”"):
        score(model, new, out)
    assert not out.exists() and preview(model, new).missing == {"calls": "Calls"}
    score(model, new, out, rename={"Calls": "calls"})
    assert cells(out)[0][:2] == ["plan", "Calls"] and column(out, "prediction") == ["yes", "no"]
    with pytest.raises(wb.WorkbenchError, match="no column “calls” to rename"):
        score(model, new, out, rename={"calls": "Calls"})


def test_scoring_a_scored_file_keeps_the_earlier_predictions(model, write, out):
    result = score(model, write("calls,plan,Prediction\n7,basic,old\n"), out)
    assert cells(out)[1][:4] == ["7", "basic", "old", "yes"]
    assert result.added[0] == "prediction (2)" and "is taken" in result.notes[0]


def test_rows_that_are_no_data_are_named(model, write, out):
    result = score(model, write("Export\ncalls,plan,\n7,basic,\n,,\n1,gold,\nSource: us\n"), out)
    assert [row[:3] for row in cells(out)[1:]] == [["7", "basic", "yes"], ["1", "gold", "yes"]]
    assert all(word in str(result) for word in ("above the table", "empty row", "Source: us"))


def test_formulas_stay_text(write, out):
    labels = ["a,b", "<18", "O'Neil", "R&D", "$5_a$", "<b>x</b>", "=1+1", "年齡"]
    frame = pd.DataFrame({"x": labels * 5, "y": labels * 5})
    model, new = fit("c45", wb.load(frame, "y")), write(frame[["x"]][:8].to_csv(index=False))
    assert score(model, new, out).formulas == 2
    assert column(out, "prediction") == [own.replace("=", "'=") for own in labels]
    assert score(model, new, out, exact=True).formulas == 0
    assert column(out, "x") == column(out, "prediction") == labels
    score(model, new, book := out.with_suffix(".xlsx"))
    assert pd.read_excel(book, engine="calamine").prediction.tolist() == labels


def test_excel_gets_numbers_only_where_they_look_the_same(model, write, out):
    new = write("calls,plan,zip,price\n7,gold,00970,1.50\n-1.5,basic,12345,2\n")
    score(model, new, book := out.with_suffix(".xlsx"))
    first = pd.read_excel(book, engine="calamine", dtype=object).iloc[0].tolist()
    assert first[:5] == [7, "gold", "00970", "1.50", "yes"]
    score(model, book, again := out.with_suffix(".parquet"))
    assert pq.read_table(again).to_pylist()[0]["zip"] == "00970"
    assert pq.read_table(again)["prediction (2)"].to_pylist() == ["yes", "no"]


def test_parquet_keeps_its_types(model, out, small_blocks):
    table = pa.table(
        {
            "calls": pa.array([7, None, 1] * 100, pa.int8()),
            "plan": pa.array(["basic", "gold", "basic"] * 100).dictionary_encode(),
            "id": [2**60 + 1] * 300,
            "flag": [True] * 300,
            "tags": [["é", "b"]] * 300,
            "price": [decimal.Decimal("1.50")] * 300,
            "at": [datetime.datetime(2024, 1, 2, 3, 4)] * 300,
        }
    )
    pq.write_table(table, new := out.with_name("new.parquet"))
    for suffix in (".parquet", ".csv", ".xlsx"):
        assert score(model, new, out.with_suffix(suffix)).rows == 300
    assert pq.read_table(out.with_suffix(".parquet")).select(range(7)).equals(pq.read_table(new))
    first = ["7", "basic", str(2**60 + 1), "True", '["é", "b"]', "1.50", "2024-01-02 03:04:00"]
    assert cells(out)[1][:7] == first
    assert column(out, "prediction") == ["yes", "yes", "no"] * 100


@pytest.mark.parametrize("technique", ["c45", "naive-bayes", "knn", "kmeans", "linear"])
def test_blocks_give_the_predictions_of_the_whole(technique, write, out, small_blocks):
    frame = mixed_table(400, missing=0.05, classes=0 if technique == "linear" else 3)
    model = fit(technique, wb.load(frame, "y"), steps=[wb.step("scale")])
    model.save(file := out.with_name("model.wbm"))
    new = write(frame.iloc[:, ::-1].to_csv(index=False))
    for source in (new, frame):
        score(file, source, out)
        scored, expected = pd.read_csv(out).prediction.tolist(), model.predict(new).tolist()
        assert scored == (pytest.approx(expected) if technique == "linear" else expected)


@pytest.fixture(scope="module")
def echo():
    """Its prediction tells how a number and a date were read."""
    rng = np.random.default_rng(0)
    x, days = rng.normal(size=50), rng.integers(19_000, 20_000, 50)
    frame = pd.DataFrame({"x": x, "day": pd.to_datetime(days, unit="D"), "y": x + days})
    return fit("linear", wb.load(frame, "y", roles={"day": "input"}))


@pytest.mark.parametrize(
    "lines",
    [
        ["1,250;03/04/2024"] * 400 + ["2,5;04/25/2024"],
        ["1.250;03/04/2024"] * 400 + ["2,5;25/04/2024"],
        ["2.5;25/04/2024"] * 150 + ["2,5;04/25/2024"] * 300 + ["1.250;03/04/2024"],
        ["NA;"] * 400 + ["1.234,5;2024-04-03"],
    ],
)
def test_the_last_row_can_settle_how_the_first_is_read(echo, lines, write, out, small_blocks):
    new = write("\n".join(["x;day", *lines]))
    score(echo, new, out, accept=True)
    assert pd.read_csv(out).prediction.tolist() == pytest.approx(echo.predict(new).tolist())
    assert float(dict(preview(echo, new).columns)["prediction"][0]) == pytest.approx(
        echo.predict(new)[0]
    )


def test_an_unclear_date_order_is_asked_for(echo, write, out):
    new = write("x,day\n0,03/04/2024\n")
    with pytest.raises(AmbiguityError, match="03/04/2024"):
        score(echo, new, out)
    score(echo, new, out, date_order="mdy")
    assert pd.read_csv(out).prediction[0] == pytest.approx(19_786, abs=0.5)


def test_a_late_accent_still_marks_the_file_as_utf8(model, write, out, small_blocks):
    new = write("calls,plan,who\n" + "7,gold,Al\n" * 900 + "1,basic,Zoë\n")
    score(model, new, out)
    assert out.read_bytes().startswith(b"\xef\xbb\xbfcalls,")
    assert [row[:3] for row in cells(out)] == cells(new)


def test_nothing_is_overwritten_by_mistake(model, write, out, small_blocks):
    new = write("calls,plan\n" + "7,gold\n" * 900 + "1,2,3\n")
    model.save(file := out.with_name("model.csv"))
    out.write_text("earlier")
    before = {path: path.read_bytes() for path in out.parent.iterdir()}
    for target, cause in ((new, "being scored"), (file, "model’s file"), (out, "line 902")):
        with pytest.raises(wb.WorkbenchError, match=cause):
            score(file, new, target)
    assert {path: path.read_bytes() for path in out.parent.iterdir()} == before


def test_what_cannot_be_scored_is_refused(model, write, out):
    patterns = fit("apriori", wb.load_baskets([["a", "b"]] * 5))
    for own, new, cause in (
        (patterns, write("a\n1\n"), "cannot score"),
        (model, write("calls,plan\nfew,gold\n", "words.csv"), "needs numbers in “calls”"),
        (model, write("calls,plan\n", "header.csv"), "no rows"),
        (model, write("PAR1\0junk", "bad.parquet"), "damaged"),
        (model, out.with_name("absent.csv"), "cannot be opened"),
    ):
        with pytest.raises(wb.WorkbenchError, match=cause):
            score(own, new, out)
    assert not out.exists()


@needs_shared
def test_the_journeys(out):
    model = fit("c45", wb.load(JOURNEYS / "churn.csv", "churn"))
    plain = score(model, JOURNEYS / "new.csv", out)
    expected = column(out, "probability_yes")
    assert (plain.rows, plain.unseen) == (200, [])
    assert [row[:-3] for row in cells(out)] == cells(JOURNEYS / "new.csv")
    assert score(model, JOURNEYS / "new_odd.csv", out).rows_with_unseen == 20
    assert column(out, "probability_yes")[20:] == expected[20:]
    with pytest.raises(wb.WorkbenchError, match="Did you mean “Calls”"):
        score(model, JOURNEYS / "new_renamed.csv", out)
    score(model, JOURNEYS / "new_renamed.csv", out, rename={"Calls": "calls"})
    assert column(out, "probability_yes") == expected


def test_the_missing_markers_of_training_apply(write, out):
    training = write("x,y\n" + "1,a\n1,a\n9,b\n-99,a\n" * 9, "old.csv")
    model = fit("c45", wb.load(training, "y", missing=["-99"], kinds={"x": "numeric"}))
    result = score(model, write("id,x\na,\nb,-99\nc,gone\nd,1\n"), out, missing="gone")
    *gaps, known = column(out, "probability_b")
    assert set(gaps) == {gaps[0]} != {known} and not result.unseen


def test_a_packed_file_past_the_limits_keeps_every_row(model, tmp_path, monkeypatch):
    for limit in ("MOST_ROWS", "MOST_CELLS"):
        monkeypatch.setattr(limits, limit, 100)
    monkeypatch.setattr(limits, "MOST_BYTES", 100_000)
    monkeypatch.setattr(delimited_stream, "BLOCK_BYTES", 2**14)
    texts = ["00970", "+4915112345678", "NA", "", "1,50", 'a "b"', "x\ny", " é ", "Total", "1e5"]
    rows = [[str(n), texts[n % 10], f"{n % 8}.0", "gold"] for n in range(6_000)]
    source, output = tmp_path / "new.csv.gz", tmp_path / "out.csv.gz"
    with gzip.open(source, "wt", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["n", "remark", "calls", "plan"], *rows])
    assert score(model, source, output).rows == len(rows)
    with gzip.open(output, "rt", encoding="utf-8", newline="") as file:
        assert [row[:4] for row in csv.reader(file)] == [["n", "remark", "calls", "plan"], *rows]
