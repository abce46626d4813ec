"""A real PostgreSQL server with pgvector, on loopback.

The programs come from PATH or from `.tools/bin` in the checkout. To install them there:

    micromamba create -y -p ./.tools -c conda-forge postgresql pgvector
"""

import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.stack import free_port

TOOLS = Path(__file__).parents[1] / ".tools" / "bin"
HOW_TO_INSTALL = "tests/postgres.py says how to install it"


class Postgres:
    def __init__(self, programs, folder):
        self.port = free_port()
        self._programs, self._folder, self._numbers = programs, folder, count(1)
        self._account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        self._run("initdb", "--username=ibid", "--auth=trust", "--no-sync", "--no-locale", "-Eutf8")
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            print(f"port = {self.port}", "listen_addresses = '127.0.0.1'", sep="\n", file=settings)
            print("unix_socket_directories = ''", "fsync = off", sep="\n", file=settings)
            print("max_connections = 400", file=settings)

    def start(self):
        """Returns once it takes connections. After `stop`, it has the same port and data."""
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self, *, crash=False):
        """With `crash` there is no checkpoint, so the next start has to recover."""
        if (self._folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", f"--mode={'immediate' if crash else 'fast'}")

    def new_database(self):
        """The address of an empty database, as `IBID_DATABASE_URL` takes it."""
        name = f"ibid_{next(self._numbers)}"
        with self.connect() as server:
            server.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def copy(self, source, target):
        """As the operator's page says to back up and to restore."""
        dump = self._folder / "ibid.dump"
        backup = [self._programs / "pg_dump", "--format", "custom", "--file", dump, source]
        restore = [self._programs / "pg_restore", "--no-owner", "--dbname", target, dump]
        for command in (backup, restore):
            subprocess.run(command, check=True)

    def connect(self):
        return psycopg.connect(self._url("postgres"), autocommit=True)

    def _url(self, database):
        return f"postgresql://ibid@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata=data", *arguments]
        done = subprocess.run(
            command, cwd=self._folder, capture_output=True, text=True, **self._account
        )
        log = self._folder / "log"
        assert done.returncode == 0, done.stderr + (log.read_text() if log.exists() else "")


@contextmanager
def running_postgres():
    """Skips the test if there is no server to run."""
    found = shutil.which("pg_ctl", path=TOOLS) or shutil.which("pg_ctl")
    if not found:
        pytest.skip(f"PostgreSQL is not installed; {HOW_TO_INSTALL}")
    # Not pytest's temporary folder, which only its owner can enter.
    with tempfile.TemporaryDirectory(prefix="ibid-postgres-") as folder:
        postgres = Postgres(Path(found).resolve().parent, Path(folder))
        try:
            postgres.start()
            with postgres.connect() as server:
                extensions = server.execute("SELECT name FROM pg_available_extensions").fetchall()
            if ("vector",) not in extensions:
                pytest.skip(f"PostgreSQL has no pgvector; {HOW_TO_INSTALL}")
            yield postgres
        finally:
            postgres.stop(crash=True)
