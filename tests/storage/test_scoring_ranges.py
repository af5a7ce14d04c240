from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.storage.scoring import preview
from workbench.storage.scoring import source as sources
from workbench.storage.scoring.results import UnusableColumnsError


def customers(n_rows=400, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "income": rng.uniform(20, 80, n_rows).round(1),
            "age": rng.integers(18, 70, n_rows),
            "region": rng.choice(["North", "South", "East"], n_rows),
        }
    )
    return rows.assign(y=np.where(rng.random(n_rows) < rows.income / 150, "yes", "no"))


@pytest.fixture(scope="module")
def model():
    return wb.fit("logistic", customers())


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_CELLS", 200)


def folder_of(path, *parts):
    path.mkdir()
    for number, part in enumerate(parts):
        part.to_parquet(path / f"{number}.parquet")
    return path


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("region", ""),
        ("region", "Mars"),
        ("income", np.nan),
        ("income", "high"),
        ("income", lambda rows: rows.income * 1000),
        ("income", lambda rows: rows.income / 1000),
        ("income", lambda rows: (rows.income * 1000).where(rows.index % 2 == 0)),
    ],
)
def test_an_unusable_column_is_refused_until_it_is_accepted(model, tmp_path, out, name, change):
    customers(seed=1).assign(**{name: change}).to_csv(new := tmp_path / "new.csv", index=False)
    with pytest.raises(UnusableColumnsError, match=name):
        wb.score(model, new, out, accept=["age"])
    assert not out.exists()
    assert [found.column for found in preview(model, new).counts.unusable] == [name]
    scored = wb.score(model, new, out, accept=[name])
    assert len(pd.read_csv(out)) == 400 and scored.unusable[0].reason in scored.notes


@pytest.mark.parametrize(
    ("training", "new"),
    [
        (np.where(np.arange(400) % 5, np.nan, np.arange(400) % 7), np.nan),
        (2015 + np.arange(400) % 3, 2024),
        (202301 + np.arange(400) % 6, 202401),
        (pd.Timestamp("2023") + pd.to_timedelta(np.arange(400) % 90, "D"), pd.Timestamp("2025")),
        (np.arange(400) // 10, 45),
        ([f"P{n % 330}" for n in range(400)], "Q1"),
        ([f"P{n // 4}" for n in range(400)], "Q1"),
        (0.19, 0.2),
    ],
)
def test_what_is_ordinary_is_neither_refused_nor_marked(out, training, new):
    data = wb.load(customers().assign(x=training), "y")
    data = data.with_kind("x", "nominal") if isinstance(new, str) else data
    model = wb.fit("naive-bayes", data.with_role("x", "input"))
    scored = wb.score(model, customers(seed=1).assign(x=new), out)
    assert "x" in model.ranges.names and not scored.unusable and not scored.mark_column


def test_a_few_rows_are_marked_but_not_refused(model, out):
    scored = wb.score(model, customers(3).assign(income=9000, region=None), out)
    assert scored.rows_out_of_range == 3


def test_sorting_the_training_rows_hides_no_change_of_unit(out):
    model = wb.fit("logistic", customers().sort_values("income"))
    for factor in (1000, 0.001):
        with pytest.raises(UnusableColumnsError):
            wb.score(model, customers().assign(income=customers().income * factor), out)


def test_late_far_rows_are_marked_with_the_names_in_the_file(model, out, small_blocks):
    rows = customers(seed=1)
    assert "out_of_range" not in wb.score(model, rows, out).added
    assert wb.score(model, rows, out, mark=True).added[-1] == "out_of_range"
    rows.loc[[300, 390], "income"], rows.loc[390, "age"], rows.loc[5, "income"] = 500, -40, 85
    assert any("income" in note for note in model.predict(rows).attrs["notes"])
    assert not model.predict(rows[:300]).attrs["notes"]
    assert not wb.score(model, rows, out, mark=False).mark_column

    scored = wb.score(model, rows.rename(columns={"age": "AGE"}), out, rename={"AGE": "age"})
    saved = pd.read_csv(out)
    assert saved.out_of_range.dropna().to_dict() == {300: "income", 390: "income, AGE"}
    assert len(saved) == 400 and scored.rows_out_of_range == 2
    assert [(far.column, far.count) for far in scored.out_of_range] == [("income", 2), ("AGE", 1)]


def test_ranges_are_those_of_the_file_before_the_steps(tmp_path):
    rows = customers()
    wb.fit("logistic", rows, steps=[wb.step("balance"), wb.step("pca")]).save(tmp_path / "m.wbm")
    ranges = wb.load_model(tmp_path / "m.wbm").ranges
    at = ranges.names.index("age")
    assert (ranges.low[at], ranges.high[at]) == (rows.age.min(), rows.age.max())


def test_a_model_without_ranges_still_scores(model, out):
    scored = wb.score(replace(model, ranges=None), customers().assign(income=1e6, region=None), out)
    assert scored.added == ["prediction", "probability_no", "probability_yes"]


def test_a_folder_is_refused_before_anything_is_written(model, tmp_path):
    folder = folder_of(tmp_path / "in", customers(), customers(50).assign(income=1e5))
    with pytest.raises(UnusableColumnsError, match=r"1\.parquet"):
        wb.score_folder(model, folder, out := tmp_path / "out")
    assert not out.exists()
    assert wb.score_folder(model, folder, out, accept=True).rows_out_of_range == 50
    assert pd.read_parquet(out).out_of_range.count() == 50  # though the first file needs no mark

    tiny = folder_of(tmp_path / "tiny", *[customers(8).assign(region="Mars")] * 3)
    with pytest.raises(UnusableColumnsError, match="region"):
        wb.score_folder(model, tiny, tmp_path / "other")


@pytest.mark.parametrize("technique", ["logistic", "cart"])
@pytest.mark.parametrize("count", [1, 70, 5000])
def test_top_rows_are_counted_in_the_scored_rows(technique, count, tmp_path, out, small_blocks):
    rule = wb.decision("top", rows=count)
    wb.fit(technique, customers(), decision=rule, positive="yes").save(tmp_path / "m.wbm")
    model, rows = wb.load_model(tmp_path / "m.wbm"), customers(900, seed=1)
    ranks = model.predict_proba(rows).yes.round(12).rank(method="first", ascending=False)
    expected = np.where(ranks <= count, "yes", "no").tolist()

    assert model.predict(rows).tolist() == expected
    wb.score(model, rows, out)
    assert pd.read_csv(out).prediction.tolist() == expected
    shown = dict(preview(model, rows).columns)["prediction"]
    assert shown == expected[: len(shown)]
    wb.score_folder(model, folder_of(tmp_path / "in", rows[:200], rows[200:]), tmp_path / "out")
    assert pd.read_parquet(tmp_path / "out").prediction.tolist() == expected
    with pytest.raises(wb.WorkbenchError):
        model.export("sql")
