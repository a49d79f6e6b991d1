"""Full disks. Only `small_disk` needs privileges."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.postgres import query

needs_limits = pytest.mark.skipif(not psutil.LINUX, reason="limits another process's files")

_REFUSE = """
    CREATE SCHEMA full_disk;
    CREATE FUNCTION full_disk.refuse() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN RAISE disk_full; END';
    DO $$ DECLARE name text; BEGIN
        FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
            EXECUTE format('CREATE TRIGGER refuse BEFORE INSERT OR UPDATE ON %I
                FOR EACH ROW EXECUTE FUNCTION full_disk.refuse()', name);
            COMMIT;
        END LOOP;
    END $$
"""


@contextmanager
def small_disk():
    """A folder on a file system of its own, in memory. Skips the test if none can be mounted."""
    with tempfile.TemporaryDirectory(prefix="spanwise-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=24m,mode=755", "tmpfs", folder]
        if subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("needs to mount a tmpfs")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    assert os.path.ismount(disk)
    ballast = disk / "ballast"
    with ballast.open("wb", buffering=0) as file:
        # The write stops short where the room does.
        file.write(bytes(shutil.disk_usage(disk).total))
    try:
        yield
    finally:
        ballast.unlink()


@contextmanager
def log_of_edits_on(disk, url):
    """PostgreSQL keeps that table there, while its own log has room elsewhere."""
    (folder := disk / "tables").mkdir()
    shutil.chown(folder, Path(query(url, "SHOW data_directory")[0][0]).owner())
    query(url, f"CREATE TABLESPACE small LOCATION '{folder}'")
    query(url, "ALTER TABLE annotator_loggededit SET TABLESPACE small")
    try:
        yield
    finally:
        query(url, "ALTER TABLE annotator_loggededit SET TABLESPACE pg_default")
        query(url, "DROP TABLESPACE small")


@contextmanager
def files_limited(processes, size=0):
    """The system refuses these processes any write beyond `size` bytes into a file."""
    before = {one: one.rlimit(psutil.RLIMIT_FSIZE) for one in processes}
    for one, (_, hard) in before.items():
        one.rlimit(psutil.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        for one, limits in before.items():
            one.rlimit(psutil.RLIMIT_FSIZE, limits)


@contextmanager
def database_full(url):
    """A limit on its files would crash PostgreSQL, so a trigger gives the error of a full disk."""
    if url:
        for statement in _REFUSE.split(";\n", 2):
            query(url, statement)
    try:
        yield
    finally:
        if url:
            tables = query(
                url, "SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'refuse'"
            )
            # One at a time, or this could deadlock with the site.
            for (table,) in tables:
                query(url, f"DROP TRIGGER refuse ON {table}")
            query(url, "DROP SCHEMA full_disk CASCADE")
