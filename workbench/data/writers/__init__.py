"""Saving data, in the format that the file's suffix names."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from workbench.data.dataset import Dataset
from workbench.data.writers.arff import write_arff
from workbench.data.writers.atomic import replacing
from workbench.data.writers.delimited import write_csv, write_tsv
from workbench.data.writers.excel import write_excel
from workbench.data.writers.parquet import write_parquet
from workbench.data.writers.table import Output, Report, arrow_table
from workbench.errors import WorkbenchError, listed

FORMATS: dict[str, tuple[str, Callable[[Output, BinaryIO], list[str]]]] = {
    ".csv": ("CSV", write_csv),
    ".tsv": ("Tab-separated text", write_tsv),
    ".xlsx": ("Excel workbook", write_excel),
    ".arff": ("ARFF", write_arff),
    ".parquet": ("Parquet", write_parquet),
}


def save(
    data: Dataset | pd.DataFrame,
    path: str | os.PathLike[str],
    *,
    exact: bool = False,
    source: str | os.PathLike[str] | None = None,
    progress: Report = lambda fraction: None,
) -> list[str]:
    """Write ``data``, and give notes on whatever the format could not hold as it was.

    ``exact`` leaves text in a CSV file alone even where a spreadsheet would run it as a formula.
    ``source`` is the file that the data came from, which is never replaced.
    """
    path = Path(path)
    suffix = suffix_of(path, FORMATS)
    if source is not None:
        protect(Path(source), path, "the file that the data came from")
    if isinstance(data, pd.DataFrame):
        data = Dataset(data, {}, path.stem)
    frame, weights, notes = data.frame, None, []
    if suffix == ".arff":
        weights = data.weights
        for name in data.names_with("weight"):
            frame = frame.drop(columns=name)
            notes.append(f"“{name}” is saved as the weights of the rows.")
    elif data.file_weights is not None:
        frame = data.with_column("weight", pd.Series(data.file_weights), "ignored").frame
        notes.append(f"The weights of the rows are saved as the column “{frame.columns[-1]}”.")
    table = arrow_table(frame, keeps_types=suffix == ".parquet")
    output = Output(table, Path(data.name).stem, weights, exact, progress)
    with replacing(path) as file:
        return notes + FORMATS[suffix][1](output, file)


def suffix_of(path: Path, known: Collection[str]) -> str:
    if (suffix := next((own for own in known if path.name.lower().endswith(own)), None)) is None:
        raise WorkbenchError(f"{path.name} cannot be saved: end its name in {listed(known)}.")
    return suffix


def protect(original: Path, output: Path, what: str) -> None:
    if output.exists() and original.exists() and output.samefile(original):
        raise WorkbenchError(
            f"{output.name} is {what}, which is never changed. Choose another name."
        )
