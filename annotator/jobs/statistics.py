"""Keep PostgreSQL's planner abreast of tables that a job is filling.

Left to itself it looks once a minute, and meanwhile plans for a large table as for an empty one.
"""

from django.db import connection

from annotator.models import Answer, LoggedEdit, StoredDocument, StoredSet
from annotator.transactions import on_postgres

_TABLES = [one._meta.db_table for one in (StoredDocument, StoredSet, Answer, LoggedEdit)]
# Those that have grown by half, and by a hundred pages, since they were last analysed.
_GROWN = """
    SELECT oid::regclass::text FROM pg_class WHERE oid = ANY(%s::regclass[])
    AND pg_relation_size(oid) / current_setting('block_size')::int > relpages * 1.5 + 100
"""

# Planned for as if it had none, a project with so many documents would be sorted for each "next".
_MANY_DOCUMENTS = 1000


def note_new_documents(count: int) -> None:
    """However small a share of the table they are, they may be all of their project."""
    if on_postgres() and count >= _MANY_DOCUMENTS:
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {StoredDocument._meta.db_table}")


def refresh_statistics() -> None:
    if on_postgres():
        with connection.cursor() as cursor:
            cursor.execute(_GROWN, [_TABLES])
            for (table,) in cursor.fetchall():
                cursor.execute(f"ANALYZE (SKIP_LOCKED) {table}")
