"""A real MariaDB server for tests."""

import getpass
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager

import pytest


@contextmanager
def mariadb_server(*settings):
    """The URL of a new server on loopback, and a cursor on it."""
    pymysql = pytest.importorskip("pymysql")
    program = shutil.which("mariadbd") or shutil.which("mariadbd", path="/usr/sbin")
    if not program:
        pytest.skip("MariaDB is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "--no-defaults", f"--datadir={folder}", f"--socket={folder}/socket"]
        command += ["--bind-address=127.0.0.1", f"--port={port}", f"--user={getpass.getuser()}"]
        command += ["--skip-grant-tables", "--innodb-log-file-size=4M", *settings]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            try:
                while True:
                    assert server.poll() is None, "MariaDB did not start"
                    try:
                        connection = pymysql.connect(host="127.0.0.1", port=port, autocommit=True)
                        break
                    except pymysql.OperationalError:
                        time.sleep(0.1)
                with connection:
                    yield f"mariadb://ann@127.0.0.1:{port}", connection.cursor()
            finally:
                server.kill()
