import os
import shutil
import sqlite3
import sys
import traceback
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import workbench as wb
from tests.mariadb import mariadb_server
from tests.postgres import PASSWORD, postgres_server
from workbench.data.loading import read_table
from workbench.data.readers.databases import connections
from workbench.data.readers.databases.reading import database_name, database_tables, is_database
from workbench.data.readers.databases.urls import Address
from workbench.data.readers.table import FIRST_RELEASE_READING, Expected
from workbench.errors import AmbiguityError

CHANGES = [
    "delete from orders",
    "drop table orders",
    "select 1; commit; delete from orders; commit",
    "with gone as (delete from orders returning *) select * from gone",
    "with one as (select 1) delete from orders returning *",
    "select * into copied from orders",
]


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "the shop #1?.data" if os.name == "posix" else tmp_path / "the shop #1.data"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("create table orders (zip text, paid real, big int, day text, pic blob)")
        connection.executemany(
            "insert into orders values (?, ?, ?, ?, ?)",
            [
                ("00970", 0.1 + 0.2, 2**53 + 1, "2024-01-31", b"\0" * 99),
                ("10115", None, 7, None, None),
                (None, 3, None, "2024-02-01", None),
            ],
        )
        connection.execute('create table "a ""b""; drop table orders" (年齡)')
        connection.execute('insert into "a ""b""; drop table orders" values (1), (2.5), (\'4\')')
    return path


def test_sqlite_values_keep_their_types(shop):
    data = wb.load(shop, table="orders")
    assert data.kinds == {"zip": "nominal", "paid": "numeric", "big": "nominal", "day": "date"}
    assert data.frame["zip"].tolist()[:2] == ["00970", "10115"]
    assert data.frame["paid"][0] == 0.1 + 0.2 and data.frame["big"][0] == "9007199254740993"
    assert data.frame.isna().sum().tolist() == [1, 1, 1, 1]
    assert "“pic” holds binary data, so it is left out." in [note.text for note in data.notes]
    assert data.reading["table"] == "orders"


def test_a_column_may_change_type_from_block_to_block(shop, monkeypatch):
    monkeypatch.setattr(connections, "BLOCK_ROWS", 1)
    assert wb.load(shop, table=database_tables(shop)[0]).frame["年齡"].tolist() == [1, 2.5, 4]
    assert wb.load(shop, table="orders").frame["big"].tolist()[:2] == ["9007199254740993", "7"]


def test_several_tables_are_a_question(shop):
    with pytest.raises(AmbiguityError) as question:
        wb.load(shop)
    assert (question.value.option, list(question.value.choices)) == ("table", database_tables(shop))
    with pytest.raises(wb.WorkbenchError, match="Did you mean “orders”"):
        wb.load(shop, table="order")


def test_sqlite_needs_no_extra_but_a_server_says_what_to_install(tmp_path, shop, monkeypatch):
    path = shutil.copy(shop, tmp_path / "shop.sqlite")
    monkeypatch.setitem(sys.modules, "pymysql", None)
    with pytest.raises(wb.WorkbenchError, match="pip install pymysql"):
        wb.load("mysql://ann@127.0.0.1/shop")
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    assert len(wb.load(f"sqlite:///{path}", query="select paid from orders -- ; all")) == 3
    with pytest.raises(wb.WorkbenchError, match="pip install sqlalchemy"):
        wb.load("postgresql://ann@127.0.0.1/shop")


@pytest.mark.parametrize("query", [*CHANGES, "vacuum into 'copy.db'", "select nothing"])
def test_a_query_never_changes_a_sqlite_file(shop, query, monkeypatch):
    monkeypatch.chdir(shop.parent)
    before = shop.read_bytes()
    with pytest.raises(wb.WorkbenchError):
        wb.load(shop, query=query)
    assert shop.read_bytes() == before and list(shop.parent.iterdir()) == [shop]


def test_a_damaged_or_absent_sqlite_file_is_an_error(shop, tmp_path):
    shop.write_bytes(shop.read_bytes()[:150])
    for source in (shop, f"sqlite:///{tmp_path}/absent.db"):
        with pytest.raises(wb.WorkbenchError):
            wb.load(source, table="orders")
    assert list(tmp_path.iterdir()) == [shop] and not is_database(tmp_path)


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("postgresql://ann:hunter2@db:5432/shop", "postgresql://ann@db:5432/shop"),
        ("postgresql://ann@corp:h@u/n?t;er2@db/shop", "postgresql://ann@corp@db/shop"),
        ("postgresql://db:1/shop?password=h@unter2&user=ann", "postgresql://db:1/shop?user=ann"),
        ("mysql://db/shop?charset=utf8&PASSWD=h&unter2", "mysql://db/shop?charset=utf8"),
        ("mssql+pyodbc:///?odbc_connect=DSN%3Dx%3BPWD%3Dhunter2", "mssql+pyodbc:///"),
        ("mssql+pyodbc://db/shop?driver=x;PWD=hunter2;a=b", "mssql+pyodbc://db/shop"),
    ],
)
def test_an_address_is_shown_without_its_password(url, public):
    address = Address.of(url)
    assert address.public == public and Address.of(address.full) == address
    assert "er2" not in repr(address) + database_name(url)


def test_an_address_that_cannot_be_told_from_its_password_is_not_repeated():
    with pytest.raises(wb.WorkbenchError, match="percent-encoded") as refusal:
        Address.of("postgresql://ann:hunter?x=2@db/shop")
    assert "hunter" not in str(refusal.value)


@pytest.fixture(scope="module")
def postgres():
    with postgres_server() as (place, connection):
        connection.execute("""
            create table orders (zip text, paid numeric(9, 3), big numeric(30), sent bool,
                day date, at timestamptz, took interval, hash bytea, extra jsonb, n bigint);
            insert into orders values ('00970', 1.234, 12345678901234567890123, true,
                '2024-01-31', '2024-01-31 12:00+02', '36 hours',
                '\\x01ff', '{"a": "年"}', 5);
            insert into orders (zip, sent) values ('10115', false), ('10117', null);
            create schema "Old years";
            create view "Old years"."100% ""a:b" as select generate_series(1, 45000) as n;
            create sequence counter;
            alter database postgres set timezone = 'Asia/Taipei';
            alter database postgres set datestyle = 'German'
        """)
        yield place


@pytest.fixture
def url(postgres):
    return f"postgresql://ann:{PASSWORD}@{postgres}/postgres"


def test_postgres_values_keep_their_types(url):
    frame = wb.load(url, table="orders", decimal=",").frame
    assert frame.iloc[0].to_dict() == {
        "zip": "00970",
        "paid": 1.234,
        "big": "12345678901234567890123",
        "sent": True,
        "day": pd.Timestamp("2024-01-31"),
        "at": pd.Timestamp("2024-01-31 18:00"),
        "took": 1.5,
        "hash": "0x01ff",
        "extra": '{"a": "年"}',
        "n": 5,
    }
    assert frame.iloc[2, 1:].isna().all()


def test_postgres_tables_and_queries(url, postgres):
    assert database_tables(url) == ["orders", 'Old years.100% "a:b']
    data = wb.load(url, table='Old years.100% "a:b')
    assert data.frame["n"].tolist() == list(range(1, 45_001))
    assert data.name == f"postgresql://ann@{postgres}/postgres"
    query = "select zip::int as zip, ':a;' as b from orders where zip like '10%';"
    other_url = f"postgres://{postgres}/postgres?user=ann&password={PASSWORD}"
    assert wb.load(other_url, query=query).frame["zip"].tolist() == [10115, 10117]


def test_a_query_never_changes_postgres(url):
    disguised = r"select E'\''; commit; delete from orders; commit; --'"
    for query in [*CHANGES, "select nextval('counter')", disguised]:
        with pytest.raises(wb.WorkbenchError):
            wb.load(url, query=query)
    assert len(wb.load(url, table="orders")) == 3 and len(database_tables(url)) == 2


def test_no_error_or_log_holds_the_password(url, postgres, caplog):
    caplog.set_level("DEBUG")
    wrong = "wr0ng" + "w0rd"
    for source, options, cause in [
        (url.replace(PASSWORD, wrong), {}, "password authentication failed"),
        (f"postgresql://ann@{postgres}/postgres?password={wrong}", {}, "authentication failed"),
        (url, {"query": "select nothing"}, 'column "nothing" does not exist'),
        (url, {}, "Which one"),
        (url + "?nonsense=1", {}, "nonsense"),
        (url.replace("postgresql", "postgrass"), {}, "knows no database"),
    ]:
        with pytest.raises(wb.WorkbenchError, match=cause) as error:
            wb.load(source, **options)
        assert "w0rd" not in "".join(traceback.format_exception(error.value)) + caplog.text


@pytest.mark.parametrize(
    ("settings", "reading", "meant"),
    [
        ("", {}, "2024-03-04 07:30"),
        ("?options=-c timezone=Asia/Tokyo", {}, "2024-03-04 08:30"),
        ("?options=-c timezone=<%2B03>-3", {}, "2024-03-04 02:30"),
        ("", {"time_zone": "Europe/Oslo"}, "2024-03-04 00:30"),
        ("", FIRST_RELEASE_READING, "2024-03-03 23:30"),
    ],
)
def test_postgres_times_are_as_the_session_or_the_model_has_them(url, settings, reading, meant):
    query = "select timestamptz '2024-03-04 07:30+08' as t"
    options = {"query": query, "expected": Expected(reading=reading)}
    assert read_table(url + settings, {}, options).frame.t[0] == pd.Timestamp(meant)


@pytest.mark.parametrize("sql_type", ["date", "timestamp", "timestamptz"])
def test_infinite_dates_are_missing(url, sql_type):
    query = f"select unnest('{{infinity,9999-12-31,-infinity}}'::{sql_type}[]) as t"
    data = wb.load(url, query=query)
    assert data.frame.t.tolist() == [pd.NaT, pd.Timestamp("9999-12-31"), pd.NaT]
    assert any("infinity" in note.text for note in data.notes)
    with pytest.raises(wb.WorkbenchError, match="0044-03-15"):
        wb.load(url, query=f"select '0044-03-15 BC'::{sql_type}")


def test_mariadb():
    with mariadb_server("--default-time-zone=+08:00") as (url, cursor):
        cursor.execute("create database shop")
        cursor.execute("create table shop.visits (at timestamp null, plain datetime, took time)")
        cursor.execute(
            "insert into shop.visits values ('2024-03-04 07:30', '2024-03-04 07:30', '30:00:00'), "
            "('0000-00-00', '0000-00-00', null)"
        )
        monday, frame = pd.Timestamp("2024-03-04 07:30"), wb.load(f"{url}/shop").frame
        assert frame.iloc[0].tolist() == [monday, monday, 1.25] and frame.iloc[1].isna().all()
        in_tokyo = wb.load(f"{url}/shop?init_command=SET time_zone='%2B09:00'").frame
        assert (in_tokyo["at"][0].hour, in_tokyo.plain[0].hour) == (8, 7)
        for address in url, url.replace("mariadb", "mysql") + "/":
            with pytest.raises(wb.WorkbenchError, match="names no database"):
                wb.load(address)
        assert len(wb.load(url, query="select * from shop.visits")) == 2


@pytest.mark.parametrize(
    "address",
    [
        "jdbc:postgresql://127.0.0.1/shop?user=ann&password=hunter2",
        "jdbc:sqlserver://127.0.0.1;user=ann;password=hunter2",
        "jdbc:oracle:thin:ann/hunter2@127.0.0.1",
        "Driver={SQL Server};Server=127.0.0.1;UID=ann;PWD=hunter2",
        "Server=127.0.0.1; User Id=ann; Password = hunter2;",
        "host=127.0.0.1 user=ann password=hunter2",
        "ann:hunter2@127.0.0.1",
        "ann/hunter2@127.0.0.1:1521",
        "postgresql:/ann:hunter2@127.0.0.1",
        "postgresql//ann:hunter2@127.0.0.1",
        "postgresql:///ann:hunter2@127.0.0.1",
        '"postgresql://ann:hunter2@127.0.0.1"',
        "DATABASE_URL=postgresql://ann:hunter2@127.0.0.1",
        "postgresql://127.0.0.1/shop&password=hunter2",
        "postgresql://127.0.0.1/shop?user=ann password=hunter2",
        "oracle://ann/hunter2@127.0.0.1",
        "https://127.0.0.1/shop.csv?token=hunter2",
        Path("postgresql://ann:hunter2@127.0.0.1"),
    ],
)
def test_a_malformed_address_is_refused_without_its_password(address, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)  # nothing is to be contacted
    with pytest.raises(wb.WorkbenchError) as refusal:
        wb.load(address)
    assert "hunter" not in "".join(traceback.format_exception(refusal.value))


def test_a_file_may_be_named_like_an_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pass=1.csv").write_text("a,b\n1,2\n3,4\n")
    assert len(wb.load("pass=1.csv")) == len(wb.load(tmp_path / "pass=1.csv")) == 2
