"""Choosing a file's reader: by its first bytes where they tell, else by its name."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from workbench.data.readers.arff import read_arff
from workbench.data.readers.c45 import names_file_of, read_c45
from workbench.data.readers.delimited import read_delimited
from workbench.data.readers.frames import read_frame
from workbench.data.readers.limits import check_size
from workbench.data.readers.parquet import read_parquet
from workbench.data.readers.plugins import PluginReader, plugin_reader_for
from workbench.data.readers.statistical import read_spss, read_stata
from workbench.data.readers.suffixes import SUFFIXES
from workbench.data.readers.table import RawTable, ReadOptions
from workbench.data.readers.workbooks import read_workbook
from workbench.errors import WorkbenchError


class Format(NamedTuple):
    title: str
    read: Callable[[Path, ReadOptions], RawTable]
    signature: bytes | None = None


DELIMITED = Format("Delimited text", read_delimited)
WORKBOOK = Format("Workbook", read_workbook, rb"PK\x03\x04|\xd0\xcf\x11\xe0")
_C45 = Format("C4.5", read_c45)
_SIGNED = [
    Format("Parquet", read_parquet, rb"PAR1[\x00-\x1f]"),
    Format("SPSS", read_spss, rb"\$FL[23]"),
    Format("Stata", read_stata, rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\x00"),
    Format("ARFF", read_arff, rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*+)*+@relation\s"),
]
_TITLES = {suffix: title for title, suffixes in SUFFIXES.items() for suffix in suffixes}


def format_of(path: Path) -> Format:
    check_size(path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(2**14)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix and suffix not in _TITLES and (reader := plugin_reader_for(path)):
        return Format(str(reader.title), partial(_read_with_plugin, reader))
    for own in (WORKBOOK, *_SIGNED):
        if own.signature and re.match(own.signature, start):
            return own
    if names_file_of(path):
        return _C45
    # Many programs export delimited text under a workbook's suffix.
    if _TITLES.get(suffix) == WORKBOOK.title and b"\0\0\0\0" in start[10:]:
        return WORKBOOK
    return next((own for own in _SIGNED if own.title == _TITLES.get(suffix)), DELIMITED)


def _read_with_plugin(reader: PluginReader, path: Path, options: ReadOptions) -> RawTable:
    try:
        frame = reader.read(path)
    except (Exception, SystemExit) as error:
        cause = error if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"
        raise WorkbenchError(f"The reader “{reader.title}” failed: {cause}") from error
    if not isinstance(frame, pd.DataFrame):
        returned = type(frame).__name__
        raise WorkbenchError(f"The reader “{reader.title}” returned a {returned}, not a DataFrame.")
    return read_frame(frame, options)
