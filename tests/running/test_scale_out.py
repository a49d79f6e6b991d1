"""Two web servers and two workers, started at once on one empty database.

On PostgreSQL each has a data folder of its own, as on four machines. On SQLite they share one.
"""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode
from uuid import uuid4

import psutil
import pytest
from django.core.exceptions import ImproperlyConfigured

from spanwise.database import postgres_settings
from spanwise.server import THREADS_PER_PROCESS
from tests.postgres import ON_POSTGRES, free_port, new_database, only_on_postgres, query
from tests.site import PASSWORD, SPANWISE, Api, Site, wait_for

LAYERS = [
    {"name": "entity", "kind": "span", "labels": ["PER", "ORG"]},
    {"name": "pos", "kind": "token", "labels": ["NOUN"]},
]
CSRF = "t" * 32


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machines")
    database = new_database() if ON_POSTGRES else ""
    env = {} if ON_POSTGRES else {"SPANWISE_DATA": str(folder / "data")}
    machines = [Site(folder / name, "--no-worker", database=database, env=env) for name in "abcd"]
    with ExitStack() as running:
        for web, back in zip(machines[:2], machines[2:], strict=True):
            web.launch()
            running.callback(web.stop)
            back.working = running.enter_context(back.worker())
        for web, back in zip(machines[:2], machines[2:], strict=True):
            web.wait()
            wait_for(lambda log=back.log: log.read_text(), "a worker to start")
        yield machines
    for machine in machines:
        assert "Traceback" not in machine.log.read_text()
    assert [back.working.returncode for back in machines[2:]] == [0, 0]


def signed_in(site, to_use):
    """The API of the site `to_use`, with a cookie from signing in to `site` as ana."""
    form = urlencode({"username": "ana", "password": PASSWORD, "csrfmiddlewaretoken": CSRF})
    headers = {"Cookie": f"csrftoken={CSRF}", "Content-Type": "application/x-www-form-urlencoded"}
    connection = HTTPConnection("127.0.0.1", site.port)
    connection.request("POST", "/sign-in/", form, headers)
    cookies = SimpleCookie("; ".join(connection.getresponse().headers.get_all("Set-Cookie")))
    connection.close()
    api = Api(to_use, "")
    session = cookies["sessionid"].value
    api.headers = {"Cookie": f"csrftoken={CSRF}; sessionid={session}", "X-CSRFToken": CSRF}
    return api


def through(site, api):
    """The same account, on another server."""
    return Api(site, api.headers["Authorization"].split()[1])


def span(start, end, label="PER"):
    edit = {"op": "add", "layer": "entity", "start": start, "end": end, "label": label}
    return {"edits": [edit | {"key": uuid4().hex}]}


def test_from_upload_to_export(machines):
    one, other, *_ = machines
    assert len({re.search(r"/setup/\w+", web.log.read_text())[0] for web in (one, other)}) == 1
    # An upload of several chunks.
    documents = [{"text": f"Ada left on day {n}.", "meta": {"x": "x" * 500_000}} for n in range(6)]
    project = one.project(documents, layers=LAYERS[:1], annotators=["ana"], live=True)
    ana, admin = signed_in(one, other), through(other, one.api("admin"))
    for _ in range(3):
        document = ana.post(f"projects/{project}/next/")["id"]
        ana.post(f"documents/{document}/edits/", span(0, 3))
        ana.post(f"documents/{document}/finish/")
    wait_for(lambda: admin.get(f"projects/{project}/models/")["results"], "a live model")

    job = admin.wait(one.api("admin").post(f"projects/{project}/exports/", {"to": "jsonl"}))
    _, *records = map(json.loads, admin.call("GET", f"jobs/{job['id']}/download/").splitlines())
    assert [{key: record[key] for key in ("text", "meta")} for record in records] == documents
    sets = [
        (x["author"], x["spans"]["entity"][0]["end"]) for r in records for x in r["annotations"]
    ]
    assert sets == [("ana", 3)] * 3 + [("model:live-entity-1", 3)] * 3


def test_people_work_while_everything_else_happens(machines):
    """No call fails or deadlocks, no confirmed edit is lost, and each document has its overlap."""
    webs, people = machines[:2], ["ana", "ben", "cleo", "dev"]
    documents = [{"name": f"d{n}", "text": f"Ada saw Bo on day {n} of many."} for n in range(40)]
    project = webs[0].project(documents, layers=LAYERS, overlap=2, annotators=people, live=True)
    path, admin = f"projects/{project}", webs[0].api("admin")
    confirmed = set()

    def work(name, web, start):
        api, chance = through(web, webs[0].api(name)), random.Random(f"{name}{start}")
        document = api.post(f"{path}/next/")
        while document:
            api.post(f"documents/{document['id']}/edits/", span(start, start + 3))
            confirmed.add((document["name"], name, start))
            skips = name in people[2:] and chance.random() < 0.3
            leaving, fields = ("skip", {"reason": "Hard."}) if skips else ("finish", {})
            document = api.post(f"documents/{document['id']}/{leaving}/?next", fields)["next"]

    def manage():
        for n in range(4):
            gold = {"author": "gold", "spans": {"entity": [{"start": 0, "end": 3, "label": "PER"}]}}
            lines = [json.dumps(one | {"annotations": [gold]}) for one in documents[n::4]]
            admin.upload(project, "gold.jsonl", "\n".join(lines).encode())
            names = {"layer": "entity", "label": "ORG" + "X" * n, "to": "ORG" + "X" * (n + 1)}
            admin.post(f"{path}/scheme/rename/", names)
            admin.wait(admin.post(f"{path}/archive/"))

    # The two who never skip have a tab open on each server.
    tabs = [(name, webs[0], 0) for name in people[:3]]
    tabs += [(name, webs[1], 4) for name in people if name != "cleo"]
    with ThreadPoolExecutor(7) as pool:
        for future in [pool.submit(manage), *(pool.submit(work, *tab) for tab in tabs)]:
            future.result()
    # For what was skipped after they had left.
    for tab in tabs[:2]:
        work(*tab)
    records = admin.export(project)
    sets = [(r["name"], x) for r in records for x in r["annotations"] if x["author"] in people]
    stored = {(name, x["author"], s["start"]) for name, x in sets for s in x["spans"]["entity"]}
    assert stored == confirmed
    finishers = Counter(name for name, work in sets if work.get("finished", True))
    assert list(finishers.values()) == [2] * len(documents)


@only_on_postgres
def test_connections_are_few_and_are_replaced_when_dropped(machines):
    web, admin = machines[0], machines[0].api("admin")
    ours = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = %s"
    with ThreadPoolExecutor(60) as pool:
        list(pool.map(admin.get, ["projects/"] * 240))
    processes = sum(len(psutil.Process(one.process.pid).children()) for one in machines[:2])
    [(count,)] = query(web.database, f"SELECT count(*) {ours}", "spanwise")
    assert 0 < count <= processes * THREADS_PER_PROCESS + 2 * 5

    query(web.database, f"SELECT pg_terminate_backend(pid, 5000) {ours}", "spanwise")
    assert len(admin.export(web.project([{"text": "Still here."}]))) == 1


def test_jobs_wait_for_a_worker_of_their_queue(tmp_path):
    with Site(tmp_path, "--no-worker") as site:
        admin, project = site.api("admin"), site.project(presets=["penn"])
        upload = admin.start_upload(project, "a.txt", b"Ada left.")
        with site.worker("--queue", "models"):
            admin.wait(admin.post(f"projects/{project}/runs/penn/", {"layer": "pos"}))
        assert admin.get(f"jobs/{upload['id']}/")["state"] == "queued"


@pytest.mark.parametrize(
    "url",
    [
        "mysql://ana:hunter2@127.0.0.1/site",
        "postgresql://ana:hunter2@127.0.0.1",
        "postgresql://ana:a@hunter2@127.0.0.1/site",
        "postgresql://ana:hunter2/a@127.0.0.1/site",
        "postgresql://ana:hunter2%@127.0.0.1/site",
    ],
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(ImproperlyConfigured, match="DATABASE_URL must look like") as refused:
        postgres_settings(url)
    assert "hunter2" not in str(refused.value)


@only_on_postgres
def test_a_server_that_is_away_gets_one_line(tmp_path):
    said = refusal(tmp_path, f"postgresql://ana:hunter2@127.0.0.1:{free_port()}/site")
    assert re.fullmatch("Error: .*'site' at 127.0.0.1.*refused.*\n", said)


@only_on_postgres
def test_a_missing_driver_is_named(tmp_path):
    start = "import sys; sys.modules['psycopg'] = None; from spanwise.cli import main; main()"
    said = refusal(tmp_path, new_database(), [sys.executable, "-c", start])
    assert re.fullmatch("Error: .*`postgres` extra\n", said)


@only_on_postgres
def test_a_database_that_would_cut_characters_in_two_is_refused(tmp_path):
    url = new_database(copy_of="template0 ENCODING SQL_ASCII LOCALE_PROVIDER libc")
    assert re.fullmatch("Error: .*SQL_ASCII: create one with UTF8\n", refusal(tmp_path, url))


def refusal(folder, url, command=SPANWISE):
    env = {"SPANWISE_DATA": str(folder), "DATABASE_URL": url}
    done = subprocess.run([*command, "worker"], env=env, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "hunter2" not in done.stdout + done.stderr
    return done.stderr
