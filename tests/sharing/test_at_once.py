"""Many people at once, against a real server."""

import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.site import Site, wait_for

PEOPLE = [f"p{n}" for n in range(10)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def together(site, work):
    apis, ready = [site.api(name) for name in PEOPLE], Barrier(len(PEOPLE))

    def run(n):
        ready.wait()
        return work(apis[n], random.Random(n))

    with ThreadPoolExecutor(len(PEOPLE)) as threads:
        return list(threads.map(run, range(len(PEOPLE))))


def test_of_claims_at_once_on_one_place_exactly_one_gets_it(site):
    project = site.project([{"text": "The only one."}], annotators=PEOPLE, overlap=1)
    replies = together(site, lambda api, _: api.post(f"projects/{project}/next/"))
    assert sum(reply is not None for reply in replies) == 1


def test_every_document_ends_with_exactly_its_people(site):
    documents = [{"name": f"d{n}", "text": f"Text {n}."} for n in range(40)]
    project, admin = site.project(documents, annotators=PEOPLE, overlap=2), site.api("admin")
    path = f"projects/{project}/"
    admin.call("PATCH", path, json.dumps({"doubled_percent": 25, "claim_minutes": 0.001}))
    # Each walks away from a document, and comes back to it with everyone else.
    left = together(site, lambda api, _: (api, api.post(f"{path}next/")["id"]))
    expired = f"{path}assignments/?state=expired"
    wait_for(lambda: admin.get(expired)["count"] == len(PEOPLE), "the claims to expire")
    admin.post(f"{path}assignments/", {"people": PEOPLE, "each": 2, "count": 15})

    def finish(api, document):
        url = f"/api/v1/documents/{document}/finish/?next"
        status, content = site.request("POST", url, headers=api.headers)
        assert status == 200 or json.loads(content)["code"] == "taken"

    def work(api, lots):
        finish(api, dict(left)[api])
        skips = 0
        while document := api.post(f"{path}next/"):
            calls, chance = f"documents/{document['id']}/", lots.random()
            if chance < 0.2 and skips < 2:
                skips += 1
                api.post(f"{calls}skip/", {"reason": "Too hard."})
            elif chance < 0.3:
                site.request("POST", f"/api/v1/{calls}give-back/", headers=api.headers)
            else:
                finish(api, document["id"])

    together(site, work)
    # A place may have been freed after the others had gone home.
    for api in map(site.api, PEOPLE):
        while document := api.post(f"{path}next/"):
            finish(api, document["id"])
    finishers = [
        sum(one.get("finished", True) for one in record["annotations"])
        for record in admin.export(project)
    ]
    assert Counter(finishers) == {2: 30, 3: 10}
