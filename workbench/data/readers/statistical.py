"""SPSS and Stata files, with their value labels and missing codes."""

import struct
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
from workbench.data.readers.periods import as_times, is_time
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
        if not all(declared.column_names):
            raise ValueError("a variable has no name")
        # The library knows only some formats, and drops the days of a duration.
        times = "dates_as_pandas_datetime" if options.utc_times else "disable_datetime_conversion"
        frame, details = read(path, encoding=options.encoding, **{times: True})
        weight = _spss_weight(path, details) if details.file_format == "sav/zsav" else None
    except WorkbenchError:
        raise
    except Exception as error:  # the library lets errors of many kinds through
        raise WorkbenchError(
            f"It cannot be read as {noun} file: {error}".rstrip(".") + "."
        ) from error
    notes = [] if options.utc_times else _convert_times(frame, details.original_variable_types)
    for name, labels in details.variable_value_labels.items():
        if name not in frame or frame[name].dtype.kind in "Mm":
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
    table = read_frame(frame, options)
    if weight is not None and frame[weight].dtype.kind == "f":
        table.roles[weight] = "weight"
        notes.append(Note(f"The file is weighted by “{weight}”, so that is the rows' weight."))
    table.notes += notes
    table.reading["encoding"] = options.encoding or (details.file_encoding or "utf-8").lower()
    return table


def _convert_times(frame: pd.DataFrame, formats: Mapping[str, str | None]) -> list[Note]:
    notes = []
    for name, shown_as in formats.items():
        if shown_as and is_time(shown_as):
            try:
                frame[name] = as_times(frame[name].to_numpy("float64"), shown_as)
            except OverflowError:
                cause = f"in its format, {shown_as}, it is outside the years 1 to 9999"
                notes.append(Note(f"“{name}” stays numeric: {cause}."))
    return notes


def _spss_weight(path: Path, details: Any) -> str | None:
    """The variable of WEIGHT BY, which the library does not report. The header gives its place
    among the variable records, of which a long string has several and a number has one."""
    numeric = [name for name, own in details.readstat_variable_types.items() if own != "string"]
    with path.open("rb") as file:
        header = file.read(176)
        order = "<" if header[64] else ">"  # the layout code is 2 or 3
        is_number: list[bool] = []
        for _ in range(struct.unpack_from(f"{order}i", header, 76)[0]):
            record, width, has_label, n_missing = struct.unpack(f"{order}4i16x", file.read(32))
            if record != 2:
                return None
            label_size = struct.unpack(f"{order}i", file.read(4))[0] if has_label else 0
            file.seek(label_size + -label_size % 4 + 8 * abs(n_missing), 1)
            is_number.append(width == 0)
    return str(numeric[sum(is_number) - 1]) if is_number and is_number[-1] else None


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
