"""The check for rows that were entered twice."""

from collections.abc import Iterator

import pandas as pd

from workbench.data.columns import counted
from workbench.data.dataset import Dataset
from workbench.data.dependence.groups import copies_in
from workbench.engine.checking.findings import Finding, Fix


def duplicate_rows(data: Dataset) -> Iterator[Finding]:
    if (groups := copies_in(data)) is None:
        return
    if not (is_copy := pd.Series(groups).duplicated().to_numpy()).any():
        return
    copy = int(is_copy.argmax())
    later, earlier = data.rows[[copy, int((groups == groups[copy]).argmax())]] + 1
    yield Finding(
        "duplicates",
        "warning",
        f"{counted(int(is_copy.sum()), 'row repeats', 'rows repeat')} an earlier row",
        f"Row {later:,} equals row {earlier:,} in every column that is used. Tests keep copies "
        "together, but a model takes them for separate evidence.",
        [],
        [Fix("Keep one of each", step="duplicates")],
    )
