"""A real PostgreSQL server for tests."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "s3cr@t:/w0rd"


@contextmanager
def postgres_server():
    """The host and port of a new server on loopback, and a connection to it."""
    psycopg = pytest.importorskip("psycopg")
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not found:
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None  # it refuses to be root
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [Path(found).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        for path in [folder, Path(folder, "password")] if user else []:
            shutil.chown(path, user)
        run("initdb", "-U", "ann", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N")
        settings = f"-F -h 127.0.0.1 -p {port} -c unix_socket_directories="
        run("pg_ctl", "-w", "-l", "log", "-o", settings, "start")
        try:
            login = {"user": "ann", "password": PASSWORD, "dbname": "postgres"}
            with psycopg.connect(
                host="127.0.0.1", port=port, autocommit=True, **login
            ) as connection:
                yield f"127.0.0.1:{port}", connection
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
