"""Free a project from a process that has frozen in the middle of a statement.

PostgreSQL ends by itself a transaction that is left idle. But no timeout of its own runs while it
waits for the rest of a COPY, or for a long reply to be read.
"""

from django.db import connection

from annotator.transactions import on_postgres

_END_FROZEN = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
    AND application_name = current_setting('application_name')
    AND state = 'active' AND wait_event_type = 'Client'
    AND query_start < now() - current_setting('idle_in_transaction_session_timeout')::interval
    AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory')
"""


def end_frozen_statements() -> None:
    if on_postgres():
        with connection.cursor() as cursor:
            cursor.execute(_END_FROZEN)
