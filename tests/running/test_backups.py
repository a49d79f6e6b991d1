"""`spanwise backup`, `restore` and `move`, against real sites."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from threading import Event

import pytest

from tests.archiving import edit, lived_in_project, observed
from tests.postgres import ON_POSTGRES, new_database, only_on_postgres, query
from tests.site import Api, Site, wait_for

ODD_TEXT = "A control \1, an emoji 🙂 and CRLF\r\n."


def refusal(site, *arguments):
    with pytest.raises(AssertionError) as failed:
        site.run(*arguments)
    message = str(failed.value).splitlines()[0]
    assert message.startswith("Error: "), failed.value
    return message


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    """A running site, a backup taken while someone was saving, and what was seen beforehand."""
    folder = tmp_path_factory.mktemp("backups")
    with Site(folder) as site, ThreadPoolExecutor() as pool:
        admin = site.api("admin")
        seen = observed(admin, lived_in_project(site.api))
        busy = site.project([{"text": ODD_TEXT + "x" * 50_000}], presets=["entities"])
        document, confirmed, stop = admin.post(f"projects/{busy}/next/")["id"], [], Event()

        def save_on():
            for n in count():
                span = {"op": "add", "layer": "entity", "start": n, "end": n + 1, "label": "PER"}
                confirmed.append(edit(admin, document, span)["revision"])
                if stop.wait(0.002):
                    return

        saving = pool.submit(save_on)
        wait_for(lambda: confirmed, "a save")
        before = len(confirmed)
        site.run("backup", "site.backup")
        stop.set()
        saving.result()
        assert len(confirmed) > before
        yield site, folder / "site.backup", seen, (document, before)


def as_admin(site, original):
    """By the token that was made before the backup."""
    admin = Api(site, "")
    admin.headers = original.api("admin").headers
    return admin


@pytest.mark.parametrize("onto", ["the same kind", pytest.param("SQLite", marks=only_on_postgres)])
def test_a_restored_site_is_the_original_at_one_moment(backed_up, tmp_path, onto):
    original, backup, seen, (document, confirmed) = backed_up
    site = Site(tmp_path, database=new_database() if ON_POSTGRES and onto != "SQLite" else "")
    assert "2 projects and 4 accounts" in site.run("restore", backup)
    with site:
        admin = as_admin(site, original)
        assert observed(admin, 1) == seen
        work = admin.get(f"documents/{document}/")
        log = admin.get(f"documents/{document}/history/")["results"]
        assert work["text"].startswith(ODD_TEXT)
        assert len(work["annotations"][0]["spans"]["entity"]) == work["revision"] == len(log)
        assert work["revision"] >= confirmed
        assert admin.post("projects/", {"name": "Later"})["id"] == 3


def test_a_site_is_replaced_only_when_asked_and_stopped_and_is_kept(backed_up, tmp_path):
    original, backup, *_ = backed_up
    assert "running" in refusal(original, "restore", backup, "--overwrite")
    site = Site(tmp_path)
    site.run("user", "olga", "--password-stdin", input="a long password")
    assert "--overwrite" in refusal(site, "restore", backup)
    site.run("restore", backup, "--overwrite")
    [kept] = (tmp_path / "data/backups").glob("*-replaced.sqlite3")
    assert "0 projects and 1 account" in site.run("restore", kept, "--overwrite")


def test_what_is_not_a_whole_backup_of_this_version_is_refused(backed_up, tmp_path):
    _, backup, *_ = backed_up
    assert backup.stat().st_mode & 0o077 == 0
    site, content = Site(tmp_path), backup.read_bytes()
    for name, bad in {"cut": content[: len(content) // 2], "text": b"a" * 999, "none": b""}.items():
        (tmp_path / name).write_bytes(bad)
        assert f"{name}: this is " in refusal(site, "restore", name)
    (tmp_path / "newer").write_bytes(content)
    with closing(sqlite3.connect(tmp_path / "newer")) as database, database:
        database.execute(FROM_THE_FUTURE)
    assert "a newer Spanwise" in refusal(site, "restore", "newer")
    assert "no site here" in refusal(site, "backup", "nothing")


FROM_THE_FUTURE = """INSERT INTO django_migrations (app, name, applied)
    VALUES ('annotator', '0999_later', '2099-01-01')"""


def test_a_newer_database_is_refused(backed_up, tmp_path):
    site = Site(tmp_path)
    site.run("restore", backed_up[1])
    if ON_POSTGRES:
        query(site.database, FROM_THE_FUTURE)
    else:
        with closing(sqlite3.connect(tmp_path / "data/spanwise.sqlite3")) as database, database:
            database.execute(FROM_THE_FUTURE)
    assert "a newer Spanwise" in refusal(site, "serve", "--port", site.port)


def test_a_damaged_database_is_put_aside_by_a_restore(backed_up, tmp_path):
    site = Site(tmp_path, database="")
    (tmp_path / "data").mkdir(exist_ok=True)
    (tmp_path / "data/spanwise.sqlite3").write_bytes(b"rubble" * 999)
    site.run("restore", backed_up[1], "--overwrite")
    [kept] = (tmp_path / "data/backups").iterdir()
    assert kept.read_bytes() == b"rubble" * 999


@only_on_postgres
def test_a_sqlite_site_moves_once_it_is_stopped(backed_up, tmp_path):
    original, backup, seen, _ = backed_up
    before, after = Site(tmp_path, database=""), Site(tmp_path, database=new_database())
    before.run("restore", backup)
    with before:
        assert "running" in refusal(after, "move")
    after.run("move")
    assert not (tmp_path / "data/spanwise.sqlite3").exists()
    with after:
        assert observed(as_admin(after, original), 1) == seen
