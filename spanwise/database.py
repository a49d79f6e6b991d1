"""Which database a site uses: SQLite in its data folder, or the PostgreSQL at DATABASE_URL."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

URL_FORM = "postgresql://USER:PASSWORD@HOST:5432/NAME"
# libpq's, unless the URL sets them. Without them, a server that has gone is awaited for hours.
_PATIENCE = {
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}


def sqlite_settings(folder: Path) -> dict[str, Any]:
    return {
        "ENGINE": "spanwise.sqlite",
        "NAME": folder / "spanwise.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Taking the write lock up front makes writers queue, where otherwise they fail.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # FULL: a confirmed edit survives a power cut.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }


def postgres_settings(url: str) -> dict[str, Any]:
    given = _parsed(url)
    return {
        "ENGINE": "spanwise.postgres",
        "NAME": given.pop("dbname"),
        **{name.upper(): given.pop(name, "") for name in ("user", "password", "host", "port")},
        # Each thread keeps one connection, and replaces it if it has been dropped.
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {"application_name": "spanwise", **_PATIENCE, **given},
    }


def _parsed(url: str) -> dict[str, Any]:
    """No refusal quotes the URL, or the driver's words about it: they may hold the password."""
    malformed = ImproperlyConfigured(
        f"DATABASE_URL must look like {URL_FORM}, with any of @ / ? % in the password "
        "percent-encoded. Unset it to use SQLite"
    )
    if not url.startswith(("postgresql://", "postgres://")):
        raise malformed
    if not find_spec("psycopg"):
        raise ImproperlyConfigured(
            "DATABASE_URL needs PostgreSQL's driver: install Spanwise with its `postgres` extra"
        )
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        given: dict[str, Any] = conninfo_to_dict(url)
    except (ProgrammingError, UnicodeError):
        raise malformed from None
    # With a bare @ or / in it, part of the password is read as the host, the port or the name.
    place = given.get("host", "") + given.get("dbname", "")
    if "dbname" not in given or "@" in place or given.get("port", "").strip("0123456789,"):
        raise malformed
    return given


def database_name(database: dict[str, Any]) -> str:
    """For messages."""
    if isinstance(database["NAME"], Path):
        return str(database["NAME"])
    return f"the PostgreSQL database {database['NAME']!r} at {database['HOST'] or 'localhost'}"
