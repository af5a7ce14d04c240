"""SPSS and Stata files, with their value labels and missing codes."""

import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.data.columns import Note, label_of
from workbench.data.readers.frames import read_frame
from workbench.data.readers.limits import check_shape
from workbench.data.readers.table import RawTable, ReadOptions
from workbench.errors import WorkbenchError, listed

_TRIAL = "import sys, pyreadstat; pyreadstat.read_sav(sys.argv[1], True, output_format='dict')"


def read_spss(path: Path, options: ReadOptions) -> RawTable:
    import pyreadstat

    # Some damage to the header crashes the library, so another process tries it first.
    trial = subprocess.run([sys.executable, "-P", "-c", _TRIAL, path], capture_output=True)
    if trial.returncode not in (0, 1):
        raise WorkbenchError("It cannot be read as an SPSS file: its header is damaged.")
    return _read(pyreadstat.read_sav, "an SPSS", path, options)


def read_stata(path: Path, options: ReadOptions) -> RawTable:
    import pyreadstat

    return _read(pyreadstat.read_dta, "a Stata", path, options)


def _read(read: Callable[..., Any], noun: str, path: Path, options: ReadOptions) -> RawTable:
    try:
        _, declared = read(path, metadataonly=True, user_missing=True, encoding=options.encoding)
        check_shape(declared.number_rows or 0, declared.number_columns)
        frame, details = read(path, dates_as_pandas_datetime=True, encoding=options.encoding)
    except WorkbenchError:
        raise
    except Exception as error:  # the library lets errors of many kinds through
        raise WorkbenchError(
            f"It cannot be read as {noun} file: {error}".rstrip(".") + "."
        ) from error
    notes = []
    for name, labels in details.variable_value_labels.items():
        if name not in frame or frame[name].dtype.kind == "M":
            continue
        measure = details.variable_measure.get(name)
        codes = [code for code in frame[name].dropna().unique() if code != "" or code in labels]
        labelled = sorted(code for code in codes if code in labels)
        is_text = any(isinstance(code, str) for code in codes)
        is_mostly_labelled = 2 * len(labelled) > len(codes) and measure != "scale"
        if labelled and (is_text or is_mostly_labelled or len(labelled) == len(codes)):
            frame[name] = _categories(frame[name], sorted(codes), labels, measure == "ordinal")
        elif labelled:
            meanings = listed(f"{label_of(code)} = {labels[code]}" for code in labelled)
            notes.append(
                Note(f"“{name}” stays numeric: only some values have labels ({meanings}).")
            )
    for name, ranges in declared.missing_ranges.items():
        codes = [" to ".join(dict.fromkeys(map(label_of, (r["lo"], r["hi"])))) for r in ranges]
        notes.append(Note(f"In “{name}”, the file declares {', '.join(codes)} to be missing."))
    for name, stored in details.readstat_variable_types.items():
        if stored == "float" and frame[name].dtype.kind == "f":  # the library has widened it
            frame[name] = frame[name].astype("float32")
    table = read_frame(frame, options.binary_singles)
    table.notes += notes
    table.reading["encoding"] = options.encoding or (details.file_encoding or "utf-8").lower()
    return table


def _categories(
    cells: "pd.Series[Any]", codes: list[Any], labels: Mapping[Any, str], ordered: bool
) -> pd.Categorical:
    """The labels in the order of their codes. Codes that share a label stay apart."""
    names = [labels.get(code) or label_of(code) for code in codes]
    uses = Counter(names)
    names = [
        name if uses[name] == 1 else f"{name} ({label_of(code)})"
        for name, code in zip(names, codes, strict=True)
    ]
    positions = pd.Index(codes).get_indexer(pd.Index(cells))
    return pd.Categorical.from_codes(positions, pd.Index(names, dtype="str"), ordered=ordered)
