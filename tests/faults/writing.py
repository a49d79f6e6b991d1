"""People who keep saving, as the editor does, and a check of what became of their edits."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException
from threading import Event

from tests.site import wait_for

LAYER = {"name": "entity", "kind": "span", "unit": "character", "labels": ["PER"]}
PEOPLE = ["ana", "ben", "cleo"]


def batch(first):
    """Two edits, each of which marks one character."""
    add = {"op": "add", "layer": "entity", "label": "PER"}
    return {"edits": [add | {"key": f"k{n}", "start": n, "end": n + 1} for n in (first, first + 1)]}


def call(api, method, path, fields=None):
    """The status and the reply, whatever they are."""
    headers = {**api.headers, "Content-Type": "application/json"}
    body = None if fields is None else json.dumps(fields)
    status, reply = api.site.request(method, f"/api/v1/{path}", body, headers)
    return status, json.loads(reply)


class Writer:
    def __init__(self, site, name, project):
        self.name, self.api = name, site.api(name)
        self.document = self.api.post(f"projects/{project}/next/")["id"]
        self.confirmed = 0
        # The status and code of each refusal, and None for no reply.
        self.failures = set()

    def save(self):
        """Send the first batch that has not been confirmed. True if it now is."""
        path = f"documents/{self.document}/edits/"
        try:
            status, reply = call(self.api, "POST", path, batch(self.confirmed))
        except (OSError, HTTPException):
            self.failures.add(None)
            return False
        if status == 200:
            self.confirmed += 2
        else:
            self.failures.add((status, reply["code"]))
        return status == 200

    def keep_saving(self, stop):
        while not stop.wait(0.03):
            self.save()


class Writers:
    def __init__(self, site, *layers):
        documents = [{"name": name, "text": "x" * 20_000} for name in PEOPLE]
        self.site = site
        self.project = site.project(documents, layers=[LAYER, *layers], annotators=PEOPLE)
        self.people = [Writer(site, name, self.project) for name in PEOPLE]

    @property
    def failures(self):
        return set().union(*(one.failures for one in self.people))

    def go_on(self):
        """Wait until each has had a batch confirmed that was first sent after now."""
        before = {one: one.confirmed for one in self.people}
        wait_for(lambda: all(one.confirmed > n + 2 for one, n in before.items()), "saves")

    @contextmanager
    def saving(self):
        """They save throughout, and afterwards. Then all that was confirmed is there, once."""
        stop = Event()
        for one in self.people:
            one.failures.clear()
        with ThreadPoolExecutor(len(self.people)) as pool:
            working = [pool.submit(one.keep_saving, stop) for one in self.people]
            try:
                self.go_on()
                yield self
                self.go_on()
            finally:
                stop.set()
            for one in working:
                one.result()
        self.check()

    def check(self):
        records = self.site.api("admin").export(self.project)
        works = {work["author"]: work for one in records for work in one.get("annotations", ())}
        for one in self.people:
            starts = [span["start"] for span in works[one.name]["spans"]["entity"]]
            assert starts == list(range(one.confirmed))
            # As if the reply to the last batch had been lost.
            one.api.post(f"documents/{one.document}/edits/", batch(one.confirmed - 2))
            log = one.api.get(f"documents/{one.document}/history/")["results"]
            logged = sorted((entry["revision"], entry["edit"]["start"]) for entry in log)
            assert logged == [(start + 1, start) for start in starts]
