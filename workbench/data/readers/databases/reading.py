"""A table or a query's result, from a SQLite file or any database that SQLAlchemy knows."""

import os
from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa

from workbench.data.columns import Note, counted
from workbench.data.readers.databases.cells import block_of, column_of
from workbench.data.readers.databases.connections import (
    Rows,
    Server,
    SqliteFile,
    server,
    sqlite_file,
)
from workbench.data.readers.databases.urls import Address, is_url
from workbench.data.readers.limits import check_shape
from workbench.data.readers.table import RawTable, ReadOptions, distinct_names, respaced
from workbench.errors import AmbiguityError, WorkbenchError, suggest

Location: TypeAlias = str | os.PathLike[str]

# In a ``reading``, the zone in which PostgreSQL showed its times.
TIME_ZONE = "time_zone"

_SQLITE_START = b"SQLite format 3\0"


def is_database(source: Location) -> bool:
    """Whether this is meant as a database's address or is, whatever its suffix, a SQLite file."""
    if is_url(source):
        return True
    try:
        with Path(source).open("rb") as file:
            return file.read(len(_SQLITE_START)) == _SQLITE_START
    except (OSError, ValueError):
        return False


def database_name(source: Location) -> str:
    """What to call a database in titles and messages. It never holds a password."""
    return _place(source).name


def database_tables(source: Location) -> list[str]:
    with _connected(source) as database:
        return list(database.tables)


def read_database(source: Location, options: ReadOptions) -> RawTable:
    if options.table is not None and options.query is not None:
        raise WorkbenchError("Give a table or a query, not both.")
    with _connected(source) as database:
        earlier = options.expected.reading.get(TIME_ZONE)
        zone = database.time_zone(earlier) if isinstance(database, Server) else None
        if options.query is not None:
            raw = _gathered(database.query(options.query), {}, options)
        else:
            table = _chosen(database.tables, options.table)
            raw = _gathered(database.table(table), {"table": table}, options)
    if zone:
        raw.reading[TIME_ZONE] = zone
    if isinstance(database, Server) and database.has_infinite_dates:
        raw.notes.append(Note("The dates “infinity” and “-infinity” are taken as missing."))
    return raw


def _place(source: Location) -> Path | Address:
    if not is_url(source):
        return Path(source)
    address = Address.of(str(source))
    is_sqlite = address.scheme in ("sqlite", "sqlite+pysqlite")
    return Path(address.place.removeprefix("/")) if is_sqlite else address


def _connected(source: Location) -> AbstractContextManager[SqliteFile | Server]:
    place = _place(source)
    return sqlite_file(place) if isinstance(place, Path) else server(place)


def _chosen(tables: Collection[str], wanted: str | None) -> str:
    if not tables:
        raise WorkbenchError("The database has no tables.")
    if wanted is None and len(tables) > 1:
        question = f"There are {len(tables):,} tables. Which one should be read?"
        raise AmbiguityError(question, "table", {name: name for name in tables})
    if wanted is not None and wanted not in tables:
        raise WorkbenchError(f"There is no table “{wanted}”. {suggest(wanted, tables)}")
    return next(iter(tables)) if wanted is None else wanted


def _gathered(rows: Rows, reading: dict[str, str], options: ReadOptions) -> RawTable:
    titles, blocks = rows
    names, notes = distinct_names(titles)
    columns: dict[str, list[pa.Array]] = {name: [] for name in names}
    n_rows = 0
    for block in blocks:
        n_rows += len(block)
        check_shape(n_rows, len(names))
        options.progress(None, f"Fetched {counted(n_rows, 'row')}")
        for name, values in zip(names, zip(*block, strict=True), strict=True):
            if name not in columns:
                continue
            if (cells := block_of(values, options.utc_times)) is not None:
                columns[name].append(cells)
            else:
                del columns[name]
                notes.append(Note(f"“{name}” holds binary data, so it is left out."))
    if not n_rows:
        raise WorkbenchError("The table has no rows." if reading else "The query gives no rows.")
    if not columns:
        raise WorkbenchError("Every column holds binary data.")
    reading = reading | respaced(titles)
    return RawTable({name: column_of(columns.pop(name)) for name in list(columns)}, notes, reading)
