"""A worker is killed or freezes, or is merely busy, while people save."""

import signal
import sys

import pytest

from tests.faults.scenes import (
    DOCUMENTS,
    POS,
    ask,
    assert_imported_once,
    beside_it,
    freeze,
    job_field,
    mid_import,
    start_import,
    start_training,
    transaction,
    working,
)
from tests.faults.writing import Writers
from tests.postgres import only_on_postgres
from tests.site import wait_for

DIES_WITH_A_TASK = """
import os, signal
from django_tasks.signals import task_started
from spanwise.cli import main

task_started.connect(lambda **_: os.kill(os.getpid(), signal.SIGKILL), weak=False)
main()
"""
WAITERS = """
    SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
    AND wait_event_type = 'Lock' AND query LIKE '{}%'
"""


def test_killed_in_an_import_and_then_in_training(site):
    admin, project = site.api("admin"), site.project(layers=[POS])
    job = start_import(site, project)
    with working(site) as worker, mid_import(site, project, job):
        worker.kill()
    assert admin.export(project) == []

    with working(site) as worker:
        assert_imported_once(site, project, job)
        training = start_training(site, project)
        wait_for(lambda: job_field(site, training, "step"), "training to begin")
        worker.kill()
    assert job_field(site, training, "state") == "running"
    assert admin.get(f"projects/{project}/models/")["results"] == []

    with working(site):
        admin.wait(training)
    assert len(admin.get(f"projects/{project}/models/")["results"]) == 1
    authors = [[work["author"] for work in one["annotations"]] for one in admin.export(project)]
    assert authors == [["model:hmm-pos-1"], ["gold"]] * (DOCUMENTS // 2)


def test_killed_between_taking_a_task_and_starting_its_job(site):
    admin, project = site.api("admin"), site.project(layers=[POS])
    job = admin.start_upload(project, "a.txt", b"Ada left.")
    doomed = beside_it(site, "doomed", command=[sys.executable, "-c", DIES_WITH_A_TASK])
    with doomed.worker("--queue", "files") as process:
        assert process.wait(120) == -signal.SIGKILL
    assert job_field(site, job, "state") == "queued"
    with working(site):
        admin.wait(job)
    assert [one["text"] for one in admin.export(project)] == ["Ada left."]


def test_a_frozen_worker_that_wakes_after_its_job_has_gone_to_another_does_no_harm(site):
    admin = site.api("admin")
    with working(site) as sleeper:
        writers = Writers(site, POS)
        job = start_import(site, writers.project)
        with mid_import(site, writers.project, job):
            freeze(sleeper)
        with writers.saving():
            with working(site):
                admin.wait(job)
            sleeper.resume()
            # It is the only worker now, so this runs once it has left the import.
            admin.wait(admin.post(f"projects/{writers.project}/exports/", {"to": "jsonl"}))
    assert_imported_once(site, writers.project, job)
    assert not writers.failures


@only_on_postgres
def test_postgres_takes_the_project_from_a_worker_that_froze_as_it_published(site):
    with working(site) as sleeper:
        writers = Writers(site, POS)
        project = writers.project
        with transaction(site, f"SELECT pg_advisory_xact_lock_shared({project})"):
            job = start_import(site, project)
            wait_for(lambda: ask(site, WAITERS.format("SELECT pg_advisory_xact_lock(")), "its turn")
            freeze(sleeper)
        # It now holds the project against every save, and there is no other worker to step in.
        with writers.saving():
            sleeper.resume()
            assert_imported_once(site, project, job)
    assert not writers.failures
    assert job_field(site, job, "attempt") > 1


@only_on_postgres
def test_another_worker_takes_over_from_one_that_froze_as_it_sent_rows(site):
    project = site.project(layers=[POS])
    job = start_import(site, project)
    with working(site) as sleeper:
        with transaction(site, "LOCK annotator_storeddocument IN SHARE MODE"):
            wait_for(lambda: ask(site, WAITERS.format("COPY")), "the first rows")
            freeze(sleeper)
        with working(site):
            assert_imported_once(site, project, job)


@pytest.fixture
def writers(site):
    with working(site):
        yield Writers(site, POS)


def test_saves_are_confirmed_while_each_job_is_under_way(site, writers):
    admin, project, ana = site.api("admin"), writers.project, writers.people[0]
    for start in (
        lambda: start_import(site, project),
        lambda: admin.post(f"projects/{project}/exports/", {"to": "jsonl"}),
        lambda: start_training(site, project),
    ):
        job, during = start(), 0
        while (state := job_field(site, job, "state")) in ("queued", "running"):
            assert ana.save()
            during += state == job_field(site, job, "state") == "running"
        assert (state, bool(during)) == ("done", True), job["title"]
    with writers.saving():
        admin.export(project)
    assert not writers.failures
