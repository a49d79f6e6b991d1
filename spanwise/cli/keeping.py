"""Commands that back a site up, restore it, and move it to PostgreSQL."""

import shutil
from pathlib import Path

import click

from annotator.corpus.errors import InputError
from spanwise.cli.site import django_site

_OVERWRITE = click.option(
    "--overwrite", is_flag=True, help="Replace the site that is there. A copy of it is kept."
)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole site to one file, while people go on working."""
    with django_site():
        from django.db import connection
        from django.db.migrations.executor import MigrationExecutor

        from annotator.outages import NO_ROOM, outage_behind
        from spanwise.database import database_name
        from spanwise.keeping.backups import write_backup
        from spanwise.keeping.upgrading import refuse_newer

        name, executor = database_name(connection.settings_dict), MigrationExecutor(connection)
        if not executor.loader.applied_migrations:
            raise InputError("there is no site here: check SPANWISE_DATA and DATABASE_URL", name)
        if str(file.resolve()).startswith(name):
            raise InputError("that is the site's own database: name another file", str(file))
        if not file.resolve().parent.is_dir():
            raise InputError("there is no such folder", str(file.parent))
        refuse_newer(executor, name)
        try:
            write_backup(file.resolve())
        except Exception as error:
            if outage_behind(error) != NO_ROOM:
                raise
            raise InputError("there is no room for the backup on that disk", str(file)) from None
    click.echo(f"Backed the site up to {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_OVERWRITE
def restore(file: Path, overwrite: bool) -> None:
    """Make the site what it was at a backup. Stop it first."""
    with django_site():
        _restore(file, overwrite)


@click.command()
@_OVERWRITE
def move(overwrite: bool) -> None:
    """Move the SQLite site in SPANWISE_DATA to the PostgreSQL at DATABASE_URL. Stop it first."""
    with django_site():
        from django.conf import settings
        from django.db import connection

        from spanwise.database import sqlite_settings
        from spanwise.keeping.backups import kept_path
        from spanwise.keeping.restoring import settle
        from spanwise.starting import share_secret_key

        if connection.vendor == "sqlite":
            raise InputError("set DATABASE_URL to the PostgreSQL database that it is to move to")
        file = sqlite_settings(settings.DATA_FOLDER)["NAME"]
        if not file.exists():
            raise InputError("there is no SQLite site here: check SPANWISE_DATA", str(file))
        settle(file)
        _restore(file, overwrite)
        # Now, or another machine might start first, and bring its own.
        share_secret_key()
        # Or a start without DATABASE_URL would let people work on a copy that has been left behind.
        kept = shutil.move(file, kept_path("moved"))
        # They are in the database now, where they will expire.
        shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
    click.echo(f"The SQLite database is now {kept}. Keep DATABASE_URL set from here on.")


def _restore(file: Path, overwrite: bool) -> None:
    from django.db import connection

    from annotator.models import Project, User
    from annotator.wording import counted
    from spanwise.database import database_name
    from spanwise.keeping import restoring

    if kept := restoring.restore(file, overwrite=overwrite):
        click.echo(f"The site that was there is kept in {kept}.")
    projects, accounts = Project.objects.filter(whole=True).count(), User.objects.count()
    held = f"{counted(projects, 'project')} and {counted(accounts, 'account')}"
    click.echo(f"There are now {held} in {database_name(connection.settings_dict)}.")
