"""Keep PostgreSQL's planner abreast of tables that a job is filling.

Left to itself it looks once a minute, and meanwhile plans for a large table as for an empty one.
"""

from django.db import connection

from annotator.models import Answer, Author, LoggedEdit, StoredDocument, StoredSet
from annotator.transactions import on_postgres

_TABLES = [one._meta.db_table for one in (StoredDocument, StoredSet, Answer, LoggedEdit)]
# Those that have grown by half, and by a hundred pages, since they were last analysed.
_GROWN = """
    SELECT oid::regclass::text FROM pg_class WHERE oid = ANY(%s::regclass[])
    AND pg_relation_size(oid) / current_setting('block_size')::int > relpages * 1.5 + 100
"""


def ask_for_fresh_statistics() -> None:
    """By default PostgreSQL looks again only once a tenth of a table has changed."""
    if on_postgres():
        with connection.cursor() as cursor:
            for table in (*_TABLES, Author._meta.db_table):
                cursor.execute(f"ALTER TABLE {table} SET (autovacuum_analyze_scale_factor = 0)")


def renew_statistics() -> None:
    """However small a share of their tables new rows are, they may be all of a project's or an
    author's. Planned for as if they were one, they would be passed over once for each other row.
    """
    if on_postgres():
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(_TABLES)}, {Author._meta.db_table}")


def refresh_statistics() -> None:
    if on_postgres():
        with connection.cursor() as cursor:
            cursor.execute(_GROWN, [_TABLES])
            for (table,) in cursor.fetchall():
                cursor.execute(f"ANALYZE (SKIP_LOCKED) {table}")
