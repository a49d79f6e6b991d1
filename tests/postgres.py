"""A throwaway PostgreSQL. With SPANWISE_TEST_DATABASE=postgres, every test runs on one."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

ON_POSTGRES = os.environ.get("SPANWISE_TEST_DATABASE") == "postgres"
only_on_postgres = pytest.mark.skipif(not ON_POSTGRES, reason="is about PostgreSQL")
only_on_sqlite = pytest.mark.skipif(ON_POSTGRES, reason="is about SQLite, or about neither")
# How the process that starts the shared cluster tells those that it starts.
_SHARED = "SPANWISE_TEST_CLUSTER"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    """Debian keeps the server's programs off PATH."""
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default="")
    assert found, f"needs PostgreSQL's {name}"
    return str(found)


class Cluster:
    """A server of one's own, on loopback. Unless `durable`, it does not wait for the disk."""

    def __init__(self, durable=False):
        self.folder = Path(tempfile.mkdtemp(prefix="spanwise-postgres-"))
        self.port = free_port()
        self.url = f"postgresql://spanwise@127.0.0.1:{self.port}"
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        # It orders text as English does, like most that people have and unlike SQLite.
        language = ["--locale=C", "--encoding=UTF8", "--locale-provider=icu", "--icu-locale=en"]
        options = ["--username=spanwise", "--auth=trust", "--no-sync", *language]
        assert self._spawn("initdb", *options, stdout=subprocess.DEVNULL).wait() == 0
        with (self.folder / "data/postgresql.conf").open("a") as conf:
            conf.write(f"port={self.port}\nlisten_addresses='127.0.0.1'\nfsync={durable}\n")
            conf.write("unix_socket_directories=''\nmax_connections=200\n")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self):
        # As our own child, so that whatever ends the tests' process group ends it too.
        with (self.folder / "log").open("a") as log:
            self.process = self._spawn("postgres", stderr=log)
        while not self._answers():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.02)

    def stop(self, mode="fast"):
        """An `immediate` stop is a crash: the next start has to recover."""
        self.process.send_signal({"fast": signal.SIGINT, "immediate": signal.SIGQUIT}[mode])
        self.process.wait(60)

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def new_database(self):
        return new_database(self.url)

    def _answers(self):
        with suppress(psycopg.OperationalError):
            return query(f"{self.url}/postgres", "SELECT 1")

    def _spawn(self, name, *arguments, **streams):
        command = [program(name), "-D", self.folder / "data", *arguments]
        return subprocess.Popen(command, user=self._user, cwd=self.folder, **streams)


def shared_cluster():
    """The URL of the cluster that this run of the tests shares. No test may stop it."""
    if _SHARED not in os.environ:
        cluster = Cluster()
        atexit.register(cluster.__exit__)
        cluster.start()
        os.environ[_SHARED] = cluster.url
    return os.environ[_SHARED]


def new_database(cluster_url=None, copy_of="template1"):
    """The URL of a new database, which is empty unless it is a copy."""
    cluster_url = cluster_url or shared_cluster()
    name = f"site_{uuid.uuid4().hex}"
    query(f"{cluster_url}/postgres", f"CREATE DATABASE {name} TEMPLATE {copy_of}")
    return f"{cluster_url}/{name}"


def query(url, sql, *parameters):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else None
