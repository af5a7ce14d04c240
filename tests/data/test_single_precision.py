"""Single-precision 0.3 is 0.3."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.storage.exported import module_of
from workbench.data.cells.singles import as_decimals

TYPED = pd.DataFrame({"x": np.tile(np.arange(1, 11) / 10, 6)})
TYPED["y"] = np.where((TYPED.x <= 0.3) | (TYPED.x > 0.7), "outer", "inner")
SINGLE = TYPED.astype({"x": "float32"})


@pytest.fixture(params=["float32", "Float32", "float32[pyarrow]", "float16", "parquet", "dta"])
def source(request, tmp_path):
    path = tmp_path / f"rows.{request.param}"
    if request.param == "parquet":
        SINGLE.to_parquet(path)
    elif request.param == "dta":
        SINGLE.to_stata(path, write_index=False)
    else:
        return TYPED.astype({"x": request.param})
    return path


def test_decimals_are_those_that_numpy_prints():
    rng = np.random.default_rng(0)
    any_bits = rng.integers(0, 2**32, 60_000, np.uint32).view(np.float32)
    edges = [0, np.nan, np.inf, *10.0 ** np.arange(-20, 20), *2.0 ** np.arange(-60, 60)]
    singles = np.concatenate([any_bits, np.float32(rng.normal(size=20_000)), np.float32(edges)])
    np.testing.assert_array_equal(as_decimals(singles), singles.astype(str).astype(float))


def test_loading_and_scoring(source, tmp_path):
    assert wb.load(source).frame.x.tolist() == TYPED.x.tolist()
    model = wb.fit("c45", TYPED)
    assert model.predict(source).tolist() == TYPED.y.tolist()
    wb.score(model, source, tmp_path / "scored.parquet")
    assert pd.read_parquet(tmp_path / "scored.parquet").prediction.tolist() == TYPED.y.tolist()


def test_categories_and_the_python_export():
    assert 0.3 in wb.load(SINGLE.astype("category")).frame.x.cat.categories.tolist()
    assert module_of(wb.fit("c45", TYPED))["predict"]({"x": np.float32(0.3)}) == "outer"


def test_an_older_model_keeps_the_binary_values_that_it_learnt():
    model = wb.fit("c45", SINGLE.astype({"x": "float64"}))
    older = replace(model, reading=model.upgrade(vars(model), 1)["reading"])
    assert older.predict(SINGLE).tolist() == TYPED.y.tolist() != model.predict(SINGLE).tolist()
