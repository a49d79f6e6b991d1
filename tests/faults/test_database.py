"""PostgreSQL restarts under a server and its worker, which are left to themselves."""

import pytest

from tests.faults.scenes import (
    IMPATIENT,
    POS,
    assert_imported_once,
    job_field,
    processes,
    staged,
    start_import,
)
from tests.faults.writing import Writers, call
from tests.postgres import Cluster, only_on_postgres
from tests.site import Site, wait_for

pytestmark = only_on_postgres


@pytest.fixture(scope="module")
def cluster():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(scope="module")
def site(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with Site(folder, env=IMPATIENT, database=cluster.new_database()) as site:
        yield site


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_a_restart_under_saves_and_an_import(site, cluster, mode):
    writers, before = Writers(site, POS), processes(site)
    cookie = {"Cookie": f"sessionid={site.session('ana')}"}
    with writers.saving():
        job = start_import(site, writers.project)
        wait_for(lambda: staged(site, job), "the first documents")
        cluster.stop(mode)
        try:
            status, reply = call(site.api("ana"), "GET", "projects/")
            assert (status, reply["code"]) == (503, "unavailable")
            status, page = site.request("GET", "/", headers=cookie)
            assert (status, b"<h1>The database is away</h1>" in page) == (503, True)
            assert site.request("GET", "/healthz") == (503, f"{reply['detail']}\n".encode())
            wait_for(lambda: writers.failures, "a save to be refused")
        finally:
            cluster.start()
        assert_imported_once(site, writers.project, job)
    assert job_field(site, job, "attempt") > 1
    assert writers.failures == {(503, "unavailable")}
    assert site.request("GET", "/healthz")[0] == site.request("GET", "/", headers=cookie)[0] == 200
    assert processes(site) == before
    assert "Traceback" not in site.log.read_text()
