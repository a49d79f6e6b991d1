"""Errors that are no fault of the program or its input, and that pass: what to tell people."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db import Error, InterfaceError, OperationalError


class Outage(NamedTuple):
    status: int
    title: str
    # A clause, which the editor puts after "Not saved:".
    cause: str


NO_ROOM = Outage(507, "The disk is full", "the server's disk is full, or takes no more writes")
AWAY = Outage(503, "The database is away", "the server cannot reach its database at the moment")
LOCKED = Outage(503, "The database is busy", "something else is holding the server's database")

_SYSTEM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite reports a quota, or a limit on a file's size, only as a failed write.
_SQLITE = {
    sqlite3.SQLITE_FULL: NO_ROOM,
    sqlite3.SQLITE_IOERR_WRITE: NO_ROOM,
    sqlite3.SQLITE_IOERR_SHMOPEN: NO_ROOM,
    sqlite3.SQLITE_IOERR_SHMSIZE: NO_ROOM,
}
_DISK_FULL = "53100"
# A lost connection, a shutdown, too many connections, and a transaction left idle.
_GONE = ("08", "57P", "53300", "25P03")


def outage_behind(error: BaseException | None) -> Outage | None:
    """Clearing up after an outage often fails too, so the errors before this one also count."""
    while error:
        if outage := _outage(error):
            return outage
        error = error.__context__
    return None


@contextmanager
def if_there_is_room() -> Iterator[None]:
    """For a write that a reader can do without. Not for use inside a transaction."""
    try:
        yield
    except Error as error:
        if outage_behind(error) != NO_ROOM:
            raise


def _outage(error: BaseException) -> Outage | None:
    if isinstance(error, OSError):
        return NO_ROOM if error.errno in _SYSTEM else None
    if isinstance(error, sqlite3.Error):
        return _SQLITE.get(getattr(error, "sqlite_errorcode", 0))
    if isinstance(error, OperationalError) and str(error) == "database is locked":
        return LOCKED
    if isinstance(error, Error) and hasattr(error.__cause__, "sqlstate"):
        # PostgreSQL's driver gives no state where the server has not answered.
        if (state := getattr(error.__cause__, "sqlstate", None)) is None:
            return AWAY if isinstance(error, OperationalError | InterfaceError) else None
        return NO_ROOM if state == _DISK_FULL else AWAY if state.startswith(_GONE) else None
    return None
