"""The rows to score, in blocks: as they are, and as a reader hands them on to be typed."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from workbench.data.cells.plain import PlainNumbers
from workbench.data.cells.spelling import Conventions
from workbench.data.columns import Note
from workbench.data.dataset import Dataset
from workbench.data.loading import Source, is_file, read_file
from workbench.data.readers import parquet
from workbench.data.readers.databases.reading import database_name, read_database
from workbench.data.readers.delimited_stream import DelimitedStream
from workbench.data.readers.formats import DELIMITED, format_of
from workbench.data.readers.frames import read_frame
from workbench.data.readers.subtotals import drop_subtotals
from workbench.data.readers.table import RawTable, ReadOptions, distinct_names
from workbench.data.writers.table import arrow_table
from workbench.errors import WorkbenchError

BLOCK_CELLS = 1_000_000


class Block(NamedTuple):
    """``cells(name)`` is a column as in a ``RawTable``. ``share`` of the source has been read."""

    table: pa.Table
    cells: Callable[[str], Any]
    share: float


@dataclass(frozen=True)
class Rows:
    """A source that can be read more than once. ``notes`` is complete after one reading."""

    names: list[str]
    conventions: Conventions
    blocks: Callable[[], Iterator[Block]]
    notes: Callable[[], list[Note]]


def name_of(source: Source) -> str:
    if isinstance(source, pd.DataFrame | Dataset):
        return "The table"
    if not isinstance(source, str | os.PathLike):
        raise WorkbenchError(f"Data must be a path or a DataFrame, not {type(source).__name__}.")
    return Path(source).name if is_file(source) else database_name(source)


def open_rows(source: Source, options: ReadOptions) -> Rows:
    if isinstance(source, pd.DataFrame | Dataset):
        frame = source.frame if isinstance(source, Dataset) else source
        return _whole(read_frame(frame, options), options, frame)
    if not is_file(source):
        return _whole(read_database(source, options), options)
    path = Path(source)
    own = format_of(path)
    if not (options.sheet or options.table or options.query or options.baskets):
        if own is DELIMITED:
            return _delimited(path, options)
        if own.read is parquet.read_parquet:
            return _parquet(path, options)
    return _whole(read_file(path, options), options)


def _delimited(path: Path, options: ReadOptions) -> Rows:
    stream = DelimitedStream(path, options, is_held=False)
    given, file = stream.start.titles, stream.text.file
    layout = stream.start.table(list(range(len(given))), stream.void_columns())
    names, positions = list(layout.columns), list(layout.columns.values())
    titles = [
        given[n] if " ".join(given[n].split()) == name else name
        for name, n in layout.columns.items()
    ]
    totals: list[Note] = []

    def blocks() -> Iterator[Block]:
        for index, whole in enumerate(stream.blocks()):
            table = whole.select(positions).rename_columns(names)
            # Only a file that is read in one block can be checked for rows that add up others.
            if index == 0 and stream.is_read and not options.keep_totals:
                raw = RawTable(dict(zip(names, table.columns, strict=True)))
                drop_subtotals(raw)
                table, totals[:] = pa.table(raw.columns), raw.notes
            yield Block(table.rename_columns(titles), table.column, file.share_read)

    conventions = options.conventions(stream.usual_decimal, stream.text.delimiter)
    return Rows(names, conventions, blocks, lambda: layout.notes + stream.notes + totals)


def _parquet(path: Path, options: ReadOptions) -> Rows:
    damaged = WorkbenchError("This is not a Parquet file, or it is damaged or cut short.")
    try:
        with parquet.open_parquet(path) as file:
            schema = file.schema_arrow
    except (pa.ArrowException, OSError):
        raise damaged from None
    titles = _flat(schema.empty_table()).column_names
    names, _ = distinct_names("index" if own == "__index_level_0__" else own for own in titles)

    def cells_of(table: pa.Table) -> Callable[[str], Any]:
        def cells(name: str) -> Any:
            own = _flat(table)[names.index(name)]
            if (column := parquet._column(name, own, options)) is None:
                raise WorkbenchError(f"“{name}” holds lists or binary data.")
            return column

        return cells

    def blocks() -> Iterator[Block]:
        done = 0
        try:
            with parquet.open_parquet(path, buffer_size=2**20, pre_buffer=False) as file:
                total = file.metadata.num_rows
                for batch in file.iter_batches(max(BLOCK_CELLS // max(len(names), 1), 1)):
                    batch.validate(full=True)
                    done += len(batch)
                    table = pa.Table.from_batches([batch]).replace_schema_metadata()
                    yield Block(table, cells_of(table), done / max(total, done, 1))
        except (pa.ArrowException, OSError):
            raise damaged from None
        if done != total:
            raise damaged
        if not done:
            raise WorkbenchError("The table has no rows or no columns.")

    return Rows(names, options.conventions(".", None), blocks, list)


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(own) for own in table.schema.types):
        table = table.flatten()
    return table


def _whole(raw: RawTable, options: ReadOptions, frame: pd.DataFrame | None = None) -> Rows:
    """A source that its reader gives in one piece."""
    columns = {
        name: cells.values if isinstance(cells, PlainNumbers) else cells
        for name, cells in raw.columns.items()
    }
    given = columns.values() if frame is None else (cells for _, cells in frame.items())
    table = pa.table([*map(_as_arrow, given)], list(columns))
    size = max(BLOCK_CELLS // len(columns), 1)

    def block(start: int) -> Block:
        part = slice(start, start + size)
        return Block(table[part], lambda name: columns[name][part], start / len(table))

    conventions = options.conventions(raw.usual_decimal, raw.reading.get("delimiter"))
    starts = range(0, len(table), size)
    return Rows(list(columns), conventions, lambda: map(block, starts), lambda: raw.notes)


def _as_arrow(cells: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(cells, pa.ChunkedArray):
        return cells
    try:
        return pa.array(pd.Series(cells), from_pandas=True)
    except (pa.ArrowException, OverflowError):  # cells of several types
        return arrow_table(pd.Series(cells).to_frame()).column(0)
