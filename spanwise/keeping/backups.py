"""A backup is one SQLite file, whichever database the site uses."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkstemp
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotator.transactions import snapshot
from spanwise.keeping.copying import as_default, copy_rows, sqlite_file, tables_of

# A SQLite site has these in its data folder: the secret key, and a week's uploads and exports.
_LEFT_OUT = ("SiteKey", "FileChunk")


def kept_path(occasion: str) -> Path:
    """Where to keep a database that is about to be changed or replaced."""
    folder: Path = settings.DATA_FOLDER / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / f"{timezone.now():%Y-%m-%d-%H%M%S-%f}-{occasion}.sqlite3"


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """An empty file that only its owner can read, and that goes unless it is published."""
    descriptor, name = mkstemp(dir=folder, prefix=".spanwise-draft-")
    os.close(descriptor)
    try:
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


def publish(draft: Path, path: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def write_backup(path: Path) -> None:
    """The site as it was at one moment. It holds nobody up, and appears whole or not at all."""
    site: Any = connections[DEFAULT_DB_ALIAS]
    with draft_in(path.parent) as draft:
        if site.vendor == "sqlite":
            site.cursor().execute("VACUUM INTO %s", [str(draft)])
        with sqlite_file(draft) as backup:
            if site.vendor != "sqlite":
                _copy_snapshot(site, backup)
            # A session's key would sign in whoever read it.
            if "django_session" in backup.introspection.table_names():
                backup.cursor().execute("PRAGMA secure_delete=ON")
                backup.cursor().execute("DELETE FROM django_session")
        publish(draft, path)


def _copy_snapshot(site: Any, backup: Any) -> None:
    with snapshot():
        # The site may be older than this program, so its tables are those of its own migrations.
        applied = MigrationExecutor(site).loader.applied_migrations
        with as_default(backup):
            executor = MigrationExecutor(backup)
            whole = executor.migration_plan(executor.loader.graph.leaf_nodes())
            plan = [step for step in whole if (step[0].app_label, step[0].name) in applied]
            state = executor.migrate(None, plan)
            tables = [one for one in tables_of(state.apps) if one.__name__ not in _LEFT_OUT]
            with transaction.atomic():
                copy_rows(tables, site, backup)
