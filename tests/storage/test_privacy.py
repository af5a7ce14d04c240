import errno
import sqlite3
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import noise
from workbench.data.records import pack
from workbench.storage.report.background import data_summary

STEPS = [
    wb.step("filter", formula='not contains(remark, "test")'),
    wb.step("formula", name="small", formula="left(remark, 99)", role="ignored"),
    wb.step("formula", name="angry", formula='contains(small, "late")'),
]


def remarks(rows, seed):
    frame = noise(rows, seed)
    texts = [f"secret {seed}-{n} {'late' if y == 'yes' else 'fine'}" for n, y in enumerate(frame.y)]
    return frame.assign(remark=texts)


@pytest.mark.parametrize("rows", [60, 300])
def test_a_model_with_a_text_step_holds_no_training_text(tmp_path, rows):
    data = wb.load(remarks(rows, 0), "y", roles={"remark": "ignored"})
    wb.fit("c45", data, steps=STEPS).save(tmp_path / "m.wbm")
    with zipfile.ZipFile(tmp_path / "m.wbm") as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())
    model, new = wb.load_model(tmp_path / "m.wbm"), remarks(50, 1)
    assert model.predict(new).tolist() == new.y.tolist()
    assert not model.predict(new).attrs["notes"]
    assert not wb.score(model, new, tmp_path / "out.csv").unseen
    assert pd.read_csv(tmp_path / "out.csv").prediction.tolist() == new.y.tolist()
    assert wb.evaluate("c45", data, steps=STEPS, test=new).metrics["accuracy"] == 1
    new.to_sql("data", database := sqlite3.connect(":memory:"), index=False)
    assert pd.read_sql(model.export("sql"), database).prediction.tolist() == new.y.tolist()


def test_a_report_quotes_no_cell_of_a_column_that_is_set_aside():
    frame = noise(40).assign(phone_no=np.arange(40) + 5_550_100, pay=["77123"] * 39 + ["secret"])
    data = wb.load(frame, "y", roles={"pay": "ignored"})
    said = pack(data_summary(data)).text
    assert "phone_no" in said and not any(cell in said for cell in ("5550100", "77123", "secret"))


def test_saving_over_a_file_that_is_held_open_says_so(tmp_path, monkeypatch):
    def held(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    (path := tmp_path / "out.csv").write_text("kept")
    monkeypatch.setattr(Path, "replace", held)
    with pytest.raises(wb.WorkbenchError, match="such as Excel, has it open"):
        wb.save(wb.load(noise(5)), path)
    assert [own.read_text() for own in tmp_path.iterdir()] == ["kept"]
