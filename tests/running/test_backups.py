"""`spanwise backup`, `restore` and `move`, against real sites."""

import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from threading import Event

import pytest

from annotator.corpus.errors import InputError
from spanwise.keeping.restoring import restore
from tests.archiving import edit, lived_in_project, observed
from tests.postgres import ON_POSTGRES, new_database, only_on_postgres, only_on_sqlite, query
from tests.site import Api, Site, wait_for

ODD_TEXT = "A control \1, an emoji 🙂 and CRLF\r\n."
# The newest project at the backup, of which only the counter of ids knows.
PURGED = 3
FROM_THE_FUTURE = """INSERT INTO django_migrations (app, name, applied)
    VALUES ('annotator', '0999_later', '2099-01-01')"""


def refusal(site, *arguments):
    with pytest.raises(AssertionError) as failed:
        site.run(*arguments)
    message = str(failed.value).splitlines()[0]
    assert message.startswith("Error: "), failed.value
    return message


def purge(admin, project):
    deletion = admin.post(f"projects/{project}/deletion/")["id"]
    admin.post(f"deletions/{deletion}/purge/")
    wait_for(lambda: not admin.get("deletions/")["results"], "the purge")


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    """A running site, a backup taken while someone was saving, and what was seen beforehand."""
    folder = tmp_path_factory.mktemp("backups")
    with Site(folder) as site, ThreadPoolExecutor() as pool:
        admin = site.api("admin")
        seen = observed(admin, lived_in_project(site.api))
        busy = site.project([{"text": ODD_TEXT + "x" * 50_000}], presets=["entities"])
        assert site.project() == PURGED
        purge(admin, PURGED)
        site.session("admin")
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


def check_is_the_original(site, backed_up):
    """`site` is running. It gains a project."""
    original, _, seen, (document, confirmed) = backed_up
    admin = as_admin(site, original)
    assert observed(admin, 1) == seen
    work = admin.get(f"documents/{document}/")
    log = admin.get(f"documents/{document}/history/")["results"]
    assert work["text"].startswith(ODD_TEXT)
    assert len(work["annotations"][0]["spans"]["entity"]) == work["revision"] == len(log)
    assert work["revision"] >= confirmed
    later = admin.post("projects/", {"name": "Later"})["id"]
    assert later > PURGED
    return admin, later


def sql(site, statement):
    if site.database:
        return query(site.database, statement)
    return in_file(site.folder / "data/spanwise.sqlite3", statement)


def in_file(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def test_a_site_is_restored_as_it_was_and_replaced_only_when_asked_and_stopped(backed_up, tmp_path):
    """One story, as each command takes seconds."""
    original, backup, *_ = backed_up
    site = Site(tmp_path)
    assert "2 projects and 4 accounts" in site.run("restore", backup)
    assert sql(site, "SELECT * FROM django_session") == []
    with site:
        admin, later = check_is_the_original(site, backed_up)
        admin.upload(later, "a.txt", b"After the restore.")
        assert "running" in refusal(site, "restore", backup, "--overwrite")
    original.project([{"text": "After the backup."}])
    newest = "SELECT max(id) FROM annotator_storeddocument"
    assert sql(site, newest) > sql(original, newest)

    assert "--overwrite" in refusal(site, "restore", backup)
    assert "2 projects" in site.run("restore", backup, "--overwrite")
    [kept] = (tmp_path / "data/backups").glob("*-replaced.sqlite3")
    assert in_file(kept, f"SELECT name FROM annotator_project WHERE id = {later}") == [("Later",)]
    counter = "SELECT seq FROM sqlite_sequence WHERE name = 'annotator_project'"
    counter = "SELECT last_value FROM annotator_project_id_seq" if ON_POSTGRES else counter
    assert sql(site, counter) == [(later,)]

    sql(site, FROM_THE_FUTURE)
    assert "a newer Spanwise" in refusal(site, "serve", "--port", site.port)


@only_on_sqlite
def test_what_is_not_a_whole_backup_of_this_version_is_refused(backed_up, tmp_path, db):
    backup = backed_up[1]
    assert backup.stat().st_mode & 0o077 == 0
    content, bad = backup.read_bytes(), tmp_path / "bad"
    for one in (content[: len(content) // 2], b"a" * 999, b""):
        bad.write_bytes(one)
        with pytest.raises(InputError, match=r"bad: this is (damaged|not a backup)"):
            restore(bad, overwrite=True)
    bad.write_bytes(content)
    in_file(bad, FROM_THE_FUTURE)
    with pytest.raises(InputError, match="a newer Spanwise"):
        restore(bad, overwrite=True)
    assert "no site here" in refusal(Site(tmp_path), "backup", "nothing")


DIES_AT_THE_LAST_STEP = """
import os, sys
from spanwise.cli import main
def die(event, given):
    if event == "os.rename" and str(given[1]).endswith("/spanwise.sqlite3"):
        sys.stderr.write("Error: killed\\n")
        os._exit(1)
sys.addaudithook(die)
main()
"""


@only_on_sqlite
def test_even_a_damaged_database_outlives_a_restore_and_a_crash_in_one(backed_up, tmp_path):
    database, rubble = tmp_path / "data/spanwise.sqlite3", b"rubble" * 999
    database.parent.mkdir()
    database.write_bytes(rubble)
    dying = Site(tmp_path, command=[sys.executable, "-c", DIES_AT_THE_LAST_STEP])
    assert "killed" in refusal(dying, "restore", backed_up[1], "--overwrite")
    assert database.read_bytes() == rubble
    assert "2 projects" in Site(tmp_path).run("restore", backed_up[1], "--overwrite")
    assert {one.read_bytes() for one in (tmp_path / "data/backups").iterdir()} == {rubble}


@only_on_postgres
def test_a_backup_goes_onto_sqlite_which_moves_back_once_it_is_stopped(backed_up, tmp_path):
    before, after = Site(tmp_path, database=""), Site(tmp_path, database=new_database())
    before.run("restore", backed_up[1])
    with before:
        admin, later = check_is_the_original(before, backed_up)
        job = admin.wait(admin.post("projects/1/exports/", {"to": "jsonl"}))["id"]
        exported = admin.call("GET", f"jobs/{job}/download/")
        purge(admin, later)
        assert "running" in refusal(after, "move")
    after.run("move")
    assert not {"spanwise.sqlite3", "files"} & {one.name for one in (tmp_path / "data").iterdir()}
    key = (tmp_path / "data/secret-key").read_text()
    assert sql(after, "SELECT value FROM annotator_sitekey") == [(key,)]
    with after:
        admin, latest = check_is_the_original(after, backed_up)
        assert latest > later
        assert admin.call("GET", f"jobs/{job}/download/") == exported
