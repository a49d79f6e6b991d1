"""Insert many rows. `bulk_create` spends as long on its SQL as an import does on all else."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection
from django.db.models import JSONField, Model


def insert_rows(table: type[Model], rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row has numbers, text, bytes or JSON by column name. Other columns get their default."""
    fields = [one for one in table._meta.concrete_fields if not (one.primary_key or one.generated)]
    columns = []
    for field in fields:
        default = field.get_db_prep_save(field.get_default(), connection)
        name = field.attname
        if isinstance(field, JSONField):
            prepared = field.get_db_prep_save
            columns.append(
                [prepared(v, connection) if (v := r.get(name)) else default for r in rows]
            )
        else:
            columns.append([row.get(name, default) for row in rows])
    quoted = connection.ops.quote_name
    names = ", ".join(quoted(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        sql = f"INSERT INTO {quoted(table._meta.db_table)} ({names}) VALUES ({places})"
        cursor.executemany(sql, list(zip(*columns, strict=True)))
