"""Read-only connections: to SQLite through the standard library, to the rest through SQLAlchemy."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import quote

from workbench.data.readers.databases.urls import Address
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from sqlalchemy import Connection, CursorResult, Engine

Rows: TypeAlias = tuple[list[str], Iterator[Sequence[Sequence[Any]]]]

BLOCK_ROWS = 5_000
_SECONDS_TO_CONNECT = 15
_ONLY_READING = "The query must be one SELECT statement: a database is only read here."
_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_READING = re.compile(r"(?i)[\s(]*(select|with|values|table)\b[^;]*[;\s]*")
_WITH_READ_ONLY_MODE = ("postgresql", "mysql", "mariadb", "oracle")
_WITH_SCHEMAS = ("postgresql", "mssql")
_SYSTEM_SCHEMAS = ("information_schema", "sys")
_MYSQL_DATE_TYPES = (7, 10, 12)  # the protocol's TIMESTAMP, DATE and DATETIME
_USUAL_SCHEMES = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
_PACKAGES = {
    "psycopg": '"psycopg[binary]"',
    "psycopg2": "psycopg2-binary",
    "MySQLdb": "mysqlclient",
}


class SqliteFile:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @cached_property
    def tables(self) -> list[str]:
        query = "select name from sqlite_master where type in ('table', 'view') order by name"
        names = [name for (name,) in self._connection.execute(query)]
        return [name for name in names if not name.startswith("sqlite_")]

    def table(self, name: str) -> Rows:
        return self._rows('select * from "{}"'.format(name.replace('"', '""')))

    def query(self, query: str) -> Rows:
        _check_query(query, "sqlite")
        return self._rows(query)

    def _rows(self, query: str) -> Rows:
        cursor = self._connection.execute(query)
        names = [column[0] for column in cursor.description or ()]
        return names, iter(lambda: cursor.fetchmany(BLOCK_ROWS), [])


class Server:
    """Everything happens in one transaction, which is rolled back."""

    has_infinite_dates = False

    def __init__(self, connection: "Connection") -> None:
        self._connection, self._dialect = connection, connection.dialect.name
        if self._dialect in _WITH_READ_ONLY_MODE:
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        if connection.dialect.driver == "psycopg":
            self._parse_dates()
        elif connection.dialect.driver == "pymysql":
            self._drop_zero_dates()

    def time_zone(self, wanted: str | None) -> str | None:
        """The zone in which PostgreSQL shows a ``timestamptz``, after setting any wanted one."""
        from sqlalchemy import func, select

        if self._dialect != "postgresql":
            return None
        zone = wanted or func.current_setting("TimeZone")
        return str(self._connection.scalar(select(func.set_config("TimeZone", zone, True))))

    def _drop_zero_dates(self) -> None:
        """MySQL's 0000-00-00 stands for no date. The driver leaves it as text."""

        def known(convert: Callable[[str], Any], text: str) -> date | None:
            return value if isinstance(value := convert(text), date) else None

        driver: Any = self._connection.connection.driver_connection
        for code in _MYSQL_DATE_TYPES:
            driver.decoders[code] = partial(known, driver.decoders[code])

    def _parse_dates(self) -> None:
        """psycopg stops at an infinite date, and moves a time to UTC if Python lacks its zone."""
        from psycopg.adapt import Loader

        def parsed(text: str) -> date | None:
            try:
                return (datetime if len(text) > 10 else date).fromisoformat(text)
            except ValueError:
                if not text.endswith("infinity"):
                    raise WorkbenchError(f"{text} is outside the years 1 to 9999.") from None
                self.has_infinite_dates = True
                return None

        class DateLoader(Loader):
            def load(self, data: Any) -> date | None:
                return parsed(str(data, "ascii"))

        self._connection.exec_driver_sql("SET LOCAL DateStyle = ISO")
        driver: Any = self._connection.connection.driver_connection
        for name in ("date", "timestamp", "timestamptz"):
            driver.adapters.register_loader(name, DateLoader)

    @cached_property
    def tables(self) -> dict[str, tuple[str | None, str]]:
        """The schema and name of each table and view, by the name that the user sees."""
        from sqlalchemy import inspect

        inspector = inspect(self._connection)
        if self._dialect in ("mysql", "mariadb") and not inspector.default_schema_name:
            raise WorkbenchError(
                "The address names no database. Add one at its end, as in "
                f"{self._dialect}://user@host/database."
            )
        found: dict[str, tuple[str | None, str]] = {}
        others = inspector.get_schema_names() if self._dialect in _WITH_SCHEMAS else []
        skipped = (inspector.default_schema_name, *_SYSTEM_SCHEMAS)
        for schema in [None, *(own for own in others if own.lower() not in skipped)]:
            names = inspector.get_table_names(schema) + inspector.get_view_names(schema)
            if self._dialect == "postgresql":
                names += inspector.get_materialized_view_names(schema)
            found |= {f"{schema}.{n}" if schema else n: (schema, n) for n in sorted(names)}
        return found

    def table(self, name: str) -> Rows:
        from sqlalchemy import literal_column, select, table

        schema, own = self.tables[name]
        everything: Any = select(literal_column("*")).select_from(table(own, schema=schema))
        options = {"stream_results": True}
        return self._rows(self._connection.execute(everything, execution_options=options))

    def query(self, query: str) -> Rows:
        _check_query(query, self._dialect)
        options = {"stream_results": True, "no_parameters": True}  # so % and : mean themselves
        return self._rows(self._connection.exec_driver_sql(query.rstrip("; \t\r\n"), None, options))

    def _rows(self, result: "CursorResult[Any]") -> Rows:
        return list(result.keys()), result.partitions(BLOCK_ROWS)


@contextmanager
def sqlite_file(path: Path) -> Iterator[SqliteFile]:
    if not path.is_file():
        raise WorkbenchError("There is no such file.")
    # Not as_uri, which makes the server of a Windows share a host that SQLite refuses.
    address = f"file:{quote(bytes(path.absolute()), safe='')}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            yield SqliteFile(connection)
    except (sqlite3.Error, UnicodeError) as error:
        raise WorkbenchError(f"SQLite says: {error}.") from None


@contextmanager
def server(address: Address) -> Iterator[Server]:
    try:
        with _engine(address).connect() as connection:
            yield Server(connection)
    except (WorkbenchError, MemoryError):
        raise
    except Exception as error:  # each driver has errors of its own, and they may quote the URL
        cause = getattr(error, "orig", None) or error
        is_numbered = len(cause.args) == 2 and isinstance(cause.args[0], int)  # as MySQL's are
        said = str(cause.args[1] if is_numbered else cause).strip().partition("\n")[0]
        raise WorkbenchError(f"The database says: {address.scrubbed(said)}") from None


def _engine(address: Address) -> "Engine":
    try:
        from sqlalchemy import NullPool, create_engine, exc, make_url
    except ImportError:
        raise WorkbenchError(
            "This database needs the optional extra “databases”: pip install sqlalchemy."
        ) from None
    url = make_url(address.full).set(drivername=_USUAL_SCHEMES.get(address.scheme, address.scheme))
    if url.drivername.endswith(("psycopg", "psycopg2")) and "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": str(_SECONDS_TO_CONNECT)})
    try:
        return create_engine(url, poolclass=NullPool)
    except exc.NoSuchModuleError:
        raise WorkbenchError(
            f"SQLAlchemy knows no database “{address.scheme}”. Check the spelling, or install "
            "the package that adds it."
        ) from None
    except ImportError as error:
        driver = error.name or url.get_driver_name()
        raise WorkbenchError(
            f"The driver for this database is missing: pip install {_PACKAGES.get(driver, driver)}."
        ) from None


def _check_query(query: str, dialect: str) -> None:
    """A second statement could end the read-only transaction, and SELECT INTO writes."""
    bare = _QUOTED_OR_COMMENT.sub(" ", query)
    writing = "into" if dialect in (*_WITH_READ_ONLY_MODE, "sqlite") else "into|commit"
    if not _READING.fullmatch(bare) or re.search(rf"(?i)\b({writing})\b", bare):
        raise WorkbenchError(_ONLY_READING)
