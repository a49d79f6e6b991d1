"""A full disk, without privileges and without filling one."""

from contextlib import contextmanager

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
