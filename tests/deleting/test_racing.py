"""Saves that race deletions, on a real server with a second worker."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

from tests.site import Site, wait_for

PEOPLE = ["ana", "ben", "cy"]


def test_every_confirmed_save_comes_back_and_no_other(tmp_path):
    with Site(tmp_path) as site, site.worker():
        documents = [{"text": f"Ada {n}."} for n in range(600)]
        project = site.project(documents, presets=["entities"], annotators=PEOPLE)
        admin, is_over = site.api("admin"), Event()
        held = {name: site.api(name).post(f"projects/{project}/next/")["id"] for name in PEOPLE}
        statuses = {name: [] for name in PEOPLE}

        def save(name):
            headers = {**site.api(name).headers, "Content-Type": "application/json"}
            for n in count():
                if is_over.wait(0.01):
                    return
                edit = {"key": f"k{n}", "op": "comment", "id": "c", "text": str(n)}
                path, body = f"/api/v1/documents/{held[name]}/edits/", json.dumps({"edits": [edit]})
                statuses[name].append(site.request("POST", path, body, headers)[0])

        def until(deletion, state, status):
            wait_for(lambda: admin.get(f"deletions/{deletion}/")["state"] == state, state)
            wait_for(lambda: all(one[-1:] == [status] for one in statuses.values()), "the saves")
            return deletion

        def delete():
            path = f"projects/{project}/documents/deletion/"
            return admin.post(path, {"selection": admin.get(path)["selection"]})["id"]

        with ThreadPoolExecutor(len(PEOPLE)) as threads:
            savers = [threads.submit(save, name) for name in PEOPLE]
            try:
                for _ in range(2):
                    deletion = until(delete(), "deleted", 404)
                    admin.post(f"deletions/{deletion}/restore/")
                    until(deletion, "restored", 200)
            finally:
                is_over.set()
        for name, saver in zip(PEOPLE, savers, strict=True):
            saver.result()
            assert set(statuses[name]) == {200, 404}
            saved = site.api(name).get(f"documents/{held[name]}/")["revision"]
            assert saved == statuses[name].count(200)
        assert len(admin.export(project)) == 600
