"""A column's kind is its pandas type: float64, category, datetime64 or str."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.data.cells.inference import type_columns
from workbench.data.cells.missing import EXPORTED_MARKERS
from workbench.data.cells.spelling import Conventions
from workbench.data.columns import Kind, Note, format_moment, label_of

_CODE_NAME = re.compile(
    r"(?i:(^|[\W_])(zip(code|5)?|post(al)?_?code|plz|cep|pincode|fips|naics|sic|mcc|icd_?\d*)"
    r"|(?<!of)[\W_]code)$|[a-z](?<!Of)(Code|Zip)$|(郵遞區號|邮政编码|邮编|郵便番号|代碼|代码)$"
)


def kind_of(column: "pd.Series[Any]") -> Kind:
    return kind_of_type(column.dtype)


def kind_of_type(dtype: Any) -> Kind:
    if isinstance(dtype, pd.CategoricalDtype):
        return "nominal"
    if dtype.kind == "M":
        return "date"
    return "numeric" if dtype.kind == "f" else "text"


def as_texts(column: "pd.Series[Any]") -> pa.ChunkedArray:
    """Any column as the text that shows it, with nulls where it is missing."""
    if isinstance(column.dtype, pd.StringDtype):
        return pa.chunked_array([pa.array(column)]).cast(pa.large_string())
    codes, distinct = pd.factorize(column)
    show = format_moment if column.dtype.kind == "M" else label_of
    texts = pa.array([show(value) for value in distinct], pa.large_string())
    return pa.chunked_array([texts.take(pa.array(codes, mask=codes < 0))])


def convert(
    column: "pd.Series[Any]", kind: Kind, conventions: Conventions
) -> tuple["pd.Series[Any]", list[Note]]:
    """A column as another kind, with a note on any cells that did not fit."""
    if kind_of(column) == kind:
        return column, []
    if (kind_of(column), kind) == ("numeric", "nominal"):
        return _numbers_as_categories(column), []
    name = str(column.name)
    conventions = replace(conventions, labels={name: EXPORTED_MARKERS})  # a category stays one
    typed = type_columns({name: as_texts(column)}, conventions, {name: kind})
    return pd.Series(typed.values[name], name=name), typed.notes


def holds_codes(name: str, frame: pd.DataFrame) -> bool:
    """Whether a column is whole numbers under a name such as zip_code, and so has no order."""
    if not _CODE_NAME.search(name) or kind_of(frame[name]) != "numeric":
        return False
    values = frame[name].dropna().to_numpy()
    return bool(len(values) and np.all(np.isfinite(values) & (values == np.floor(values))))


def _numbers_as_categories(column: "pd.Series[Any]") -> "pd.Series[Any]":
    categorical = column.astype("category")
    values = categorical.cat.categories.to_numpy()
    if np.all(np.abs(values) < 2**53) and np.all(values % 1 == 0):
        return categorical.cat.rename_categories(values.astype(np.int64).tolist())
    return categorical
