import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import mixed_table
from workbench.learning.sampling import stratified_folds


def test_folds_share_out_every_class_evenly():
    y = np.repeat([0, 1, 2], [95, 23, 3])
    counts = pd.crosstab(stratified_folds(y, 10, np.random.default_rng(0)), y)
    assert (counts.max() - counts.min()).max() == 1
    assert np.ptp(counts.sum(axis=1)) == 1


def test_each_fold_is_predicted_by_a_model_of_the_others():
    frame, folds = mixed_table(missing=0.1), np.arange(300) % 3
    result = wb.evaluate("id3", frame, folds=folds)
    for fold in range(3):
        expected = wb.fit("id3", frame[folds != fold]).predict(frame[folds == fold])
        assert result.predictions.predicted[folds == fold].tolist() == expected.tolist()
    assert any(note.startswith("Binned a, b") for note in result.notes)


def test_the_same_seed_gives_the_same_result():
    first, again, other = (wb.evaluate("cart", mixed_table(), folds=3, seed=s) for s in (1, 1, 2))
    assert np.array_equal(first.probabilities, again.probabilities)
    assert not np.array_equal(first.probabilities, other.probabilities)


def test_a_split_tests_only_the_rest():
    assert wb.evaluate("c45", mixed_table(), split=0.8).confusion.sum(axis=1).tolist() == [20] * 3


def test_the_training_set_is_labelled_as_optimistic():
    result = wb.evaluate("cart", mixed_table(), on_training=True, prune="none")
    assert result.metrics["accuracy"] == 1
    assert "optimistic" in result.method and "optimistic" in result.warnings[0]


def test_a_test_file_counts_an_unseen_class_as_errors(tmp_path):
    test = mixed_table(50, seed=1)
    test.loc[:4, "y"] = "new"
    test.loc[5:6, "colour"] = "pink"
    test.iloc[:, ::-1].to_csv(tmp_path / "test.csv", index=False)
    result = wb.evaluate("c45", mixed_table(), test=tmp_path / "test.csv")
    assert (result.confusion.loc["new"].sum(), result.confusion["new"].sum()) == (5, 0)
    assert result.confusion.to_numpy().sum() == 50
    assert "2 unseen or unreadable values in colour" in result.notes[-1]


def test_rows_without_a_target_are_left_out_and_counted():
    frame = mixed_table()
    frame.loc[:6, "y"] = None
    result = wb.evaluate("c45", frame, folds=np.arange(300) % 5)
    assert result.predictions.index.tolist() == list(range(7, 300))
    assert "Left out 7 rows with no “y”." in result.notes


@pytest.mark.parametrize("classes", [3, 0])
def test_an_input_that_copies_the_target_is_named(classes):
    frame = mixed_table(classes=classes)
    frame.insert(0, "echo", frame.y * 2)
    frame.loc[0, "echo"] = None
    assert "“echo” copies the target" in wb.evaluate("cart", frame, split=0.5).warnings[-1]
    assert not wb.evaluate("cart", frame.drop(columns="echo"), split=0.5).cautions


def test_new_rows_are_matched_by_name_and_label(tmp_path):
    frame = mixed_table().assign(shape=lambda f: f["shape"].map({"round": "007", "flat": "010"}))
    model = wb.fit("cart", frame, prune="none")
    rows = frame[frame.colour != "blue"].drop(columns="y").iloc[:, ::-1].assign(extra="01/02/2024")
    expected = frame.y[rows.index]
    pd.testing.assert_series_equal(model.predict(rows), expected)
    rows.assign(shape=rows["shape"].astype(int)).to_csv(tmp_path / "resaved.csv", index=False)
    assert model.predict(tmp_path / "resaved.csv").tolist() == expected.tolist()
    with pytest.raises(wb.WorkbenchError, match=r"lack “colour”.*Did you mean “Colour”"):
        model.predict(rows.rename(columns={"colour": "Colour"}))


def test_a_target_of_0_and_1_is_predicted_as_it_was_given():
    frame = mixed_table(classes=2).assign(y=lambda f: (f.y == "q").astype(int))
    model = wb.fit("cart", frame, prune="none")
    assert model.predict(frame).tolist() == frame.y.tolist()
    assert model.predict_proba(frame).columns.tolist() == [0, 1]
    assert wb.evaluate("c45", frame, positive=0).positive == "0"


def test_a_date_can_be_used_as_time():
    days = pd.date_range("2024-01-01", periods=60)
    frame = pd.DataFrame({"day": days, "y": np.where(days.month == 1, "early", "late")})
    tree = wb.fit("c45", wb.load(frame, "y", roles={"day": "input"})).model.tree
    assert tree.premise(1) == "day ≤ 2024-01-31"


@pytest.mark.parametrize(
    ("technique", "frame", "options", "message"),
    [
        ("c4.5", mixed_table(), {}, "Did you mean “c45”"),
        (
            "c45",
            mixed_table(),
            {"confidence": 2},
            "confidence cannot be 2: it should be less than 1",
        ),
        ("c45", mixed_table(), {"min_leafs": 2}, "Did you mean “min_leaf”"),
        ("c45", mixed_table(), {"positive": "z"}, "has no class “z”"),
        ("c45", mixed_table(), {"folds": 1}, "2 or more folds"),
        ("c45", mixed_table(), {"folds": [0, 1]}, "each of the 300 rows"),
        ("c45", mixed_table(), {"split": 66}, "between 0 and 1"),
        ("c45", mixed_table(), {"split": 0.5, "folds": 3}, "only one of"),
        ("c45", mixed_table(classes=0), {}, "predicts classes, but “y” is numeric"),
        ("c45", mixed_table().assign(y="p"), {}, "nothing to learn"),
        ("cart", mixed_table(classes=0).head(1), {}, "One row"),
        ("cart", mixed_table().assign(y=np.nan), {}, "No row has a “y”"),
        ("cart", mixed_table()[["y"]], {}, "No column is an input"),
    ],
)
def test_a_mistake_is_explained(technique, frame, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.evaluate(technique, wb.load(frame, "y"), **options)


def test_unreadable_cells_in_new_rows_are_counted_or_refused():
    frame = mixed_table()
    model, rows = wb.fit("c45", frame), frame.head(9).astype({"a": object})
    rows.loc[3, "a"] = "broken"
    assert "“broken” in row 4" in model.predict(rows).attrs["notes"][0]
    assert "“broken” in row 4" in wb.evaluate("c45", frame, test=rows).notes[-1]
    with pytest.raises(wb.WorkbenchError, match="“a” cannot be numeric"):
        model.predict(rows.assign(a="broken"))


def test_new_rows_are_read_with_the_training_file_in_mind(tmp_path):
    def saved(name, text):
        (tmp_path / name).write_bytes(text.encode("cp1252"))
        return tmp_path / name

    rows = "0,5;Köln;low\n1,5;Köln;low\n1,5;Düsseldorf;other\n1.400,5;Köln;high\n" * 3
    model = wb.fit("cart", saved("train.csv", "Größe;Stadt;y\n" + rows), prune="none")
    assert model.predict(saved("alike.csv", "Größe;Stadt\n1.500;Köln\n")).tolist() == ["high"]
    assert model.predict(saved("other.csv", "Größe,Stadt\n1.500,Köln\n")).tolist() == ["low"]


def test_testing_on_the_training_rows_by_mistake_is_noticed():
    frame = mixed_table()
    assert "optimistic" in wb.evaluate("c45", frame, test=frame.head(100)).cautions[0]
    assert not wb.evaluate("c45", frame, test=mixed_table(seed=1)).cautions
    few = frame[["shape", "y"]]
    assert not wb.evaluate("c45", few, test=few.head(100)).cautions
