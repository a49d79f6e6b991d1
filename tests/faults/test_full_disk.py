"""The disk fills up, and then there is room again."""

import gzip
import json
import os
import re
import subprocess
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest

from tests.faults.disks import (
    database_full,
    files_limited,
    filled,
    log_of_edits_on,
    needs_limits,
    small_disk,
)
from tests.faults.scenes import (
    POS,
    assert_imported_once,
    job_field,
    processes,
    start_import,
    working,
)
from tests.faults.writing import Writers, call
from tests.site import PASSWORD, SPANWISE, Site, wait_for

pytestmark = needs_limits
CSRF = "t" * 32


@pytest.fixture(scope="module")
def worker(site):
    with working(site) as worker:
        yield worker


def test_writes_are_refused_clearly_and_reading_goes_on(site, worker):
    writers, admin = Writers(site), site.api("admin")
    project, document = writers.project, writers.people[0].document
    ana, manager = ({"Cookie": f"sessionid={site.session(name)}"} for name in ("ana", "admin"))
    with writers.saving(), files_limited([worker, *processes(site)]), database_full(site.database):
        wait_for(lambda: all(one.failures for one in writers.people), "saves to be refused")
        status, reply = call(admin, "POST", "projects/", {"name": "Another"})
        assert (status, reply["code"], "disk is full" in reply["detail"]) == (507, "no_room", True)

        form = urlencode({"username": "ana", "password": PASSWORD, "csrfmiddlewaretoken": CSRF})
        kind = {"Cookie": f"csrftoken={CSRF}", "Content-Type": "application/x-www-form-urlencoded"}
        status, page = site.request("POST", "/sign-in/", form, kind)
        assert (status, b"<h1>The disk is full</h1>" in page) == (507, True)

        here = f"/projects/{project}"
        pages = ["", "overview/", "dashboard/", "documents/", "search/?q=x", "people/"]
        reads = [(manager, f"{here}/{page}") for page in pages]
        reads += [(ana, path) for path in ("/", "/healthz", f"/api/v1/documents/{document}/")]
        statuses = {path: site.request("GET", path, headers=who)[0] for who, path in reads}
        assert {path: status for path, status in statuses.items() if status >= 400} == {}
    assert writers.failures == {(507, "no_room")}


def test_saves_on_a_disk_that_is_really_full(site, worker, tmp_path):
    with small_disk() as disk, ExitStack() as stack:
        if site.database:
            stack.enter_context(log_of_edits_on(disk, site.database))
        else:
            site = stack.enter_context(Site(tmp_path, env={"SPANWISE_DATA": str(disk / "data")}))
        writers = Writers(site)
        with writers.saving(), filled(disk):
            wait_for(lambda: writers.failures, "a save to be refused")
            assert site.api("ana").get(f"documents/{writers.people[0].document}/")["revision"]
    assert writers.failures == {(507, "no_room")}
    assert "Traceback" not in site.log.read_text()


@pytest.mark.parametrize("megabytes", [1, 8])
def test_an_upload_is_refused_and_leaves_nothing(site, megabytes):
    """A small one is held in memory until it is stored, and a large one in a temporary file."""
    admin, project = site.api("admin"), site.project()
    before = set(site.folder.glob("data/files/*/*"))
    limited = files_limited(processes(site), 2**19)
    with limited, database_full(site.database), pytest.raises(AssertionError, match="no_room"):
        admin.start_upload(project, "a.txt", b"word " * 200_000 * megabytes)
    assert set(site.folder.glob("data/files/*/*")) == before
    assert admin.get(f"projects/{project}/jobs/")["results"] == []


def test_a_job_that_has_no_room_says_so(site, worker):
    admin, project = site.api("admin"), site.project(layers=[POS])
    # Unpacked, it is larger than any file of the site's.
    records = ({"text": f"Text {n}.", "meta": {"x": "x" * 500_000}} for n in range(70))
    content = gzip.compress("\n".join(map(json.dumps, records)).encode(), 1)
    with files_limited([worker], 2**25):
        job = admin.start_upload(project, "large.jsonl.gz", content)
        wait_for(lambda: job_field(site, job, "state") not in ("queued", "running"), "its end")
    assert "disk is full" in admin.get(f"jobs/{job['id']}/")["error"]
    assert admin.export(project) == []
    assert_imported_once(site, project, start_import(site, project))


def test_a_backup_that_has_no_room_gets_one_line_and_leaves_the_last_one(site, tmp_path):
    file = tmp_path / "backup.sqlite3"
    file.write_bytes(b"last night's")
    env = os.environ | {"SPANWISE_DATA": str(site.folder / "data"), "DATABASE_URL": site.database}
    command = ["prlimit", "--fsize=100000", *SPANWISE, "backup", file]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert re.fullmatch(f"Error: {file}: there is no room .*\n", done.stderr)
    assert [one.read_bytes() for one in tmp_path.iterdir()] == [b"last night's"]
