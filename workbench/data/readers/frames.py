"""pandas DataFrames."""

from typing import Any

import numpy as np
import pandas as pd

from workbench.data.cells.singles import as_decimals
from workbench.data.columns import label_of
from workbench.data.kinds import as_texts
from workbench.data.readers.limits import check_shape
from workbench.data.readers.table import RawTable, ReadOptions, distinct_names, respaced
from workbench.errors import WorkbenchError


def read_frame(frame: pd.DataFrame, options: ReadOptions) -> RawTable:
    """Numbers, dates and categories keep their types, times keep their own clock, and durations
    become days; text is typed as a file's would be."""
    if frame.empty:
        raise WorkbenchError("The table has no rows or no columns.")
    check_shape(*frame.shape)
    names, notes = distinct_names(str(name) for name in frame.columns)
    columns = {
        name: typed_column(frame.iloc[:, position], options) for position, name in enumerate(names)
    }
    return RawTable(columns, notes, respaced(map(str, frame.columns)))


def typed_column(cells: "pd.Series[Any]", options: ReadOptions) -> Any:
    if _is_single(cells.dtype) and not options.binary_singles:
        stored = getattr(cells.dtype, "numpy_dtype", cells.dtype)
        return as_decimals(cells.to_numpy(np.dtype(str(stored)), na_value=np.nan))
    if isinstance(cells.dtype, pd.CategoricalDtype):
        if _is_single(cells.cat.categories.dtype):
            decimals = typed_column(cells.cat.categories.to_series(), options)
            cells = cells.cat.rename_categories(decimals)
        if cells.cat.categories.inferred_type in ("string", "integer", "floating", "boolean"):
            return cells.array.copy()
        labels = [label_of(value) for value in cells.cat.categories]
        positions, distinct = pd.factorize(np.array(labels, object))
        codes = np.append(positions, -1)[cells.cat.codes]
        return pd.Categorical.from_codes(codes, pd.Index(distinct), ordered=cells.cat.ordered)
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.start_time
    holds_durations = cells.dtype == object and pd.api.types.infer_dtype(cells) == "timedelta"
    if cells.dtype.kind == "m" or (holds_durations and not options.utc_times):
        cells = pd.to_timedelta(cells).dt.total_seconds() / 86_400
    if cells.dtype.kind == "b":
        return pd.Categorical(cells.astype(object))
    if cells.dtype.kind == "M":
        moments = pd.DatetimeIndex(pd.to_datetime(cells, utc=options.utc_times)).tz_localize(None)
        years = moments.dropna().to_numpy().astype("datetime64[Y]").astype(np.int64) + 1970
        if np.any((years < 1) | (years > 9999)):
            raise WorkbenchError(f"Column “{cells.name}” holds a date outside the years 1 to 9999.")
        return moments.as_unit("us")
    if cells.dtype.kind == "f" or (cells.dtype.kind in "iu" and not (cells.abs() > 2**53).any()):
        return cells.to_numpy(np.float64, na_value=np.nan)
    try:
        return as_texts(cells)
    except TypeError:
        raise WorkbenchError(f"Column “{cells.name}” holds lists or other containers.") from None
    except UnicodeError:
        raise WorkbenchError(
            f"Column “{cells.name}” holds text that is not valid Unicode."
        ) from None


def _is_single(dtype: Any) -> bool:
    return bool(dtype.kind == "f" and getattr(dtype, "itemsize", 8) < 8)
