"""Put a backup, or a SQLite site, in the place of the site's database."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections, transaction
from django.db.migrations.executor import MigrationExecutor

from annotator.corpus.errors import InputError
from annotator.models import Job, Project, StoredDocument, User
from spanwise.database import database_name
from spanwise.keeping.backups import draft_in, kept_path, publish, write_backup
from spanwise.keeping.copying import as_default, copy_rows, sqlite_file, tables_of
from spanwise.keeping.counters import count_on_from, last_ids, migrate
from spanwise.keeping.upgrading import refuse_newer, upgrade

_RUNNING = "the site is running: stop every `spanwise serve` and `spanwise worker` first"
# Browsers may hold unsent edits to documents that are newer than the backup. No others get those.
_DOCUMENT_IDS_PASSED_OVER = 1_000_000


def restore(backup: Path, *, overwrite: bool) -> Path | None:
    """Returns where what was there before is kept, if there was anything."""
    site: Any = connections[DEFAULT_DB_ALIAS]
    is_in_use = _holds_anything()
    if is_in_use and not overwrite:
        why = "it already holds a site. Give --overwrite to replace that"
        raise InputError(why, database_name(site.settings_dict))
    with _readied(backup) as ready:
        kept = kept_path("replaced") if is_in_use else None
        (_swap_file if site.vendor == "sqlite" else _fill_postgres)(site, ready, kept)
    return kept


def settle(path: Path) -> None:
    """Fold the write-ahead log into a SQLite file. That fails while anyone has it open."""
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            database.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.DatabaseError as error:
        # A damaged file is left as it is, to be put aside.
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(_RUNNING, str(path)) from None


def _holds_anything() -> bool:
    site = connections[DEFAULT_DB_ALIAS]
    try:
        is_set_up = User._meta.db_table in site.introspection.table_names()
        return is_set_up and (User.objects.exists() or Project.objects.exists())
    except DatabaseError:
        if site.vendor != "sqlite":
            raise
        # A damaged file may be all that is left of something.
        return True


@contextmanager
def _readied(backup: Path) -> Iterator[Path]:
    """A checked copy of the backup, with this version's tables."""
    if Path(f"{backup}-wal").exists():
        why = "part of this database is in the -wal file beside it: use `spanwise backup` on it"
        raise InputError(why, str(backup))
    with draft_in(settings.DATA_FOLDER) as draft:
        shutil.copyfile(backup, draft)
        with sqlite_file(draft) as copy, as_default(copy):
            try:
                found = copy.cursor().execute("PRAGMA integrity_check(1)").fetchone()[0]
                executor = MigrationExecutor(copy)
            except DatabaseError as error:
                found = str(error)
            if found != "ok":
                raise InputError(f"this is damaged, or is not a backup ({found})", str(backup))
            if ("annotator", "0001_initial") not in executor.loader.applied_migrations:
                raise InputError("this is not a backup of Spanwise", str(backup))
            refuse_newer(executor, str(backup))
            migrate()
            _drop_missing_files()
            documents = StoredDocument._meta.db_table
            last = last_ids(copy).get(documents, 0)
            count_on_from({documents: last + _DOCUMENT_IDS_PASSED_OVER}, copy)
        yield draft


def _swap_file(site: Any, ready: Path, kept: Path | None) -> None:
    path = site.settings_dict["NAME"]
    # It may be damaged.
    with suppress(DatabaseError), sqlite_file(ready) as copy:
        count_on_from(last_ids(site), copy)
    site.close()
    settle(path)
    # The old file stays in place until the last step, so a crash never leaves an empty site.
    for suffix in ("", "-wal"):
        if kept and (part := Path(f"{path}{suffix}")).exists():
            with draft_in(kept.parent) as draft:
                shutil.copyfile(part, draft)
                publish(draft, Path(f"{kept}{suffix}"))
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    publish(ready, path)


def _fill_postgres(site: Any, ready: Path, kept: Path | None) -> None:
    cursor = site.cursor()
    cursor.execute(
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
        "AND application_name = current_setting('application_name') AND pid <> pg_backend_pid()"
    )
    if cursor.fetchone():
        raise InputError(_RUNNING, database_name(site.settings_dict))
    upgrade()
    if kept:
        write_backup(kept)
    tables = tables_of(apps)
    with sqlite_file(ready) as source, transaction.atomic():
        for sql in site.ops.sql_flush(no_style(), [one._meta.db_table for one in tables]):
            cursor.execute(sql)
        copy_rows(tables, source, site)
        for job in Job.objects.exclude(file=""):
            with _on_disk().open(str(job.file)) as file:
                default_storage.save(str(job.file), file)
    cursor.execute("ANALYZE")


def _on_disk() -> FileSystemStorage:
    """Where a SQLite site has its uploads and exports. They are not in a backup."""
    return FileSystemStorage(settings.MEDIA_ROOT)


def _drop_missing_files() -> None:
    for job in Job.objects.exclude(file=""):
        if not _on_disk().exists(str(job.file)):
            why = "The site was restored from a backup, without this file. Upload it again."
            own = Job.objects.filter(pk=job.pk)
            own.filter(state__in=Job.ACTIVE).update(state=Job.State.FAILED, error=why)
            own.update(file="")
