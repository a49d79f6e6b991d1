"""Jobs that last long enough to be caught in the middle, and ways to catch them."""

import json
import sqlite3
from contextlib import closing, contextmanager

import psutil
import psycopg

from tests.postgres import query
from tests.site import Site, wait_for

IMPATIENT = {"SPANWISE_LEASE_SECONDS": "2"}
POS = {"name": "pos", "kind": "token", "labels": ["N", "V"]}
DOCUMENTS = 2400
_GOLD = [{"author": "gold", "tags": {"pos": ["N", "V"] * 5}}]


def records(prefix="d"):
    """Every other one has gold."""
    return [
        {"name": f"{prefix}{n}", "text": f"{prefix}{n} go " * 5, "annotations": _GOLD * (n % 2)}
        for n in range(DOCUMENTS)
    ]


def start_import(site, project, prefix="d"):
    content = "\n".join(map(json.dumps, records(prefix))).encode()
    return site.api("admin").start_upload(project, "large.jsonl", content)


def start_training(site, project):
    return site.api("admin").post(
        f"projects/{project}/runs/hmm/", {"layer": "pos", "training_set": "all"}
    )


def assert_imported_once(site, project, job, prefix="d"):
    admin = site.api("admin")
    assert admin.wait(job)["summary"].startswith(f"Added {DOCUMENTS:,} documents")
    stored = [one for one in admin.export(project) if one["name"].startswith(prefix)]
    assert [(one["name"], len(one.get("annotations", ()))) for one in stored] == [
        (one["name"], len(one["annotations"])) for one in records(prefix)
    ]
    assert staged(site, job) == DOCUMENTS


def _sqlite(site):
    return closing(sqlite3.connect(site.folder / "data/spanwise.sqlite3", timeout=60))


def ask(site, sql):
    """The one value that a query of the site's database gives."""
    if site.database:
        return query(site.database, sql)[0][0]
    with _sqlite(site) as database:
        return database.execute(sql).fetchone()[0]


def job_field(site, job, name):
    return ask(site, f"SELECT {name} FROM annotator_job WHERE id = {job['id']}")


def staged(site, job):
    return ask(site, f"SELECT count(*) FROM annotator_storeddocument WHERE job_id = {job['id']}")


@contextmanager
def transaction(site, postgres_sql):
    """Holds what that locks, or on SQLite the one write lock."""
    with psycopg.connect(site.database) if site.database else _sqlite(site) as database:
        database.execute(postgres_sql if site.database else "BEGIN IMMEDIATE")
        yield


@contextmanager
def mid_import(site, project, job):
    """The job has stored some of its documents, is in no transaction that writes, and waits."""
    wait_for(lambda: staged(site, job), "the first documents")
    with transaction(site, f"SELECT pg_advisory_xact_lock({project})"):
        assert job_field(site, job, "state") == "running"
        yield


@contextmanager
def working(site):
    """A worker, which is woken at the end in case it is frozen."""
    with site.worker() as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            if process.poll() is None:
                psutil.Process(process.pid).resume()


def freeze(process):
    process.suspend()
    wait_for(lambda: process.status() == psutil.STATUS_STOPPED, "the process to freeze")


def processes(site):
    parent = psutil.Process(site.process.pid)
    return [parent, *parent.children(recursive=True)]


def web_processes(site):
    return [one for one in processes(site) if "--multiprocessing-fork" in one.cmdline()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def beside_it(site, name, **options):
    """The same data and database, with a port and a log of its own."""
    env = IMPATIENT | {"SPANWISE_DATA": str(site.folder / "data")}
    return Site(site.folder / name, env=env, database=site.database, **options)
