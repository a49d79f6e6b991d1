"""What processes that start together on one database have to agree on."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import connection

from annotator.models import SiteKey
from annotator.transactions import on_postgres

# Locks with two keys are apart from those with one, which projects use.
_STARTING = "(1, 1)"
_LONGEST_WAIT = 24 * 60 * 60


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Other processes wait here until this one is through, or has died."""
    if on_postgres():
        # On a connection of its own, which nothing done meanwhile can close.
        with closing(connection.copy()) as holder:
            holder.cursor().execute(f"SELECT pg_advisory_lock{_STARTING}")
            yield
    else:
        # An empty database makes a file lock that works on every system.
        path = settings.DATA_FOLDER / "starting.lock"
        with closing(sqlite3.connect(path, _LONGEST_WAIT)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            yield


def share_secret_key() -> None:
    """The first machine's key becomes the site's, so that a sign-in holds on all of them."""
    if on_postgres() and not os.environ.get("SPANWISE_SECRET_KEY"):
        key, _ = SiteKey.objects.get_or_create(defaults={"value": settings.SECRET_KEY})
        # The web processes read it from there.
        settings.SECRET_KEY = os.environ["SPANWISE_SECRET_KEY"] = key.value
