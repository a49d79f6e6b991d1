"""No id is given out twice, since browsers' unsent edits and people's scripts name rows by it.

The highest may have been deleted, so a table's counter cannot be worked out from its rows.
"""

from typing import Any

from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connections

_SEQUENCES = """SELECT owner.relname, COALESCE(pg_sequence_last_value(counter.oid), 0)
    FROM pg_class counter
    JOIN pg_depend ON objid = counter.oid AND classid = 'pg_class'::regclass AND deptype = 'i'
    JOIN pg_class owner ON owner.oid = refobjid
    WHERE counter.relkind = 'S' AND pg_table_is_visible(owner.oid)"""


def last_ids(database: Any) -> dict[str, int]:
    """The last id that each table gave out."""
    with database.cursor() as cursor:
        if database.vendor != "sqlite":
            cursor.execute(_SEQUENCES)
        elif cursor.execute("SELECT 1 FROM sqlite_master WHERE name='sqlite_sequence'").fetchone():
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
        return dict(cursor.fetchall())


def count_on_from(given: dict[str, int], database: Any) -> None:
    """Move the counters up to these, and never back."""
    own, tables = last_ids(database), database.introspection.table_names()
    with database.cursor() as cursor:
        for table, last in given.items():
            if table not in tables or last <= own.get(table, 0):
                continue
            if database.vendor != "sqlite":
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
            elif table in own:
                cursor.execute("UPDATE sqlite_sequence SET seq = %s WHERE name = %s", [last, table])
            else:
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])


def migrate() -> None:
    """SQLite changes a table by copying its rows to a new one, which forgets the counter."""
    database = connections[DEFAULT_DB_ALIAS]
    before = last_ids(database)
    call_command("migrate", verbosity=0)
    count_on_from(before, database)
