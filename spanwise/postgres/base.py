"""A site must hold the same text, in the same order, on either database."""

from typing import Any

from django.conf import settings
from django.db import NotSupportedError
from django.db.backends.postgresql import base, operations

from spanwise.postgres.escaping import register_escaping

# Whatever the database's language, text is ordered by code point, and only A to Z have a case.
_BY_CODE_POINT = 'COLLATE "C"'
_TEXT_FIELDS = ("CharField", "FileField", "TextField")


class DatabaseOperations(operations.DatabaseOperations):
    def lookup_cast(self, lookup_type: str, internal_type: str | None = None) -> str:
        # Only jsonb can be compared.
        if internal_type == "JSONField" and lookup_type in ("exact", "in"):
            return "(%s)::jsonb"
        return super().lookup_cast(lookup_type, internal_type)


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    data_types = {
        **base.DatabaseWrapper.data_types,
        # Lengths are checked where input is read. SQLite has never enforced a column's.
        **dict.fromkeys(_TEXT_FIELDS, "text"),
        # jsonb would sort an object's keys.
        "JSONField": "json",
    }
    data_types_suffix = {
        **base.DatabaseWrapper.data_types_suffix,
        **dict.fromkeys(_TEXT_FIELDS, _BY_CODE_POINT),
    }
    # Both sides of a comparison have to be put in upper case by the same rules.
    operators = {
        name: sql.replace("UPPER(%s)", f"UPPER(%s {_BY_CODE_POINT})")
        for name, sql in base.DatabaseWrapper.operators.items()
    }

    def init_connection_state(self) -> None:
        super().init_connection_state()
        if (encoding := self.connection.info.parameter_status("server_encoding")) != "UTF8":
            raise NotSupportedError(f"its encoding is {encoding}: create one with UTF8")
        # A process that has frozen must let go of what it holds. Compiling a query takes longer
        # than running any of ours.
        idle = f"idle_in_transaction_session_timeout = '{2 * settings.LEASE_SECONDS}s'"
        self.connection.execute(f"SET {idle}; SET jit = off")

    def prepared_cursor(self) -> Any:
        """Django's usual cursor writes parameters into the SQL, which is then planned each time."""
        self.close_if_health_check_failed()
        self.ensure_connection()
        with self.wrap_database_errors:
            cursor = base.ServerBindingCursor(self.connection)  # type: ignore[call-arg]
        return self._prepare_cursor(cursor)  # type: ignore[attr-defined]

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        register_escaping(connection.adapters)
        connection.prepare_threshold = 1
        return connection
