"""Time the dashboard through a running site, and an annotator's saves while it is worked out.

    python -m benchmarks.dashboard 1 10 [--crowd corpus.jsonl.gz]

A size of 1 is a million tokens that five people tagged with 45 tags, or the crowd's file once.
Both get rounds, times of finishing and assisted work, so that every part of a page is drawn.
A page's time is that of all the requests that it makes for figures, one after another.
"""

import argparse
import gzip
import json
import re
import sqlite3
import tempfile
import threading
import time
from contextlib import closing
from functools import partial
from html import unescape
from http.cookiejar import CookieJar
from itertools import count
from statistics import median, quantiles
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import numpy as np
import psutil

from tests.site import PASSWORD, Site, wait_for

PEOPLE, TAGS, TOKENS_PER_DOCUMENT, DOCUMENTS = 5, 45, 200, 5000
ROUNDS = ("Pilot 1", "Pilot 2", "Main", "Main", "Main")
PAGES = {
    "The overview": "overview/",
    "Sorting the overview's people": "overview/?sort=agreement",
    "The dashboard": "dashboard/",
    "A layer's page": "dashboard/layers/1/",
    "A layer's page, one round": "dashboard/layers/1/?round=Main",
    "Sorting its people": "dashboard/layers/1/?part=people&sort=-size",
    "A page of cases": "dashboard/layers/1/cases/",
}
DOCUMENTS_PER_FILE = 10_000
VISITS = 5
# Each site has one project by then, so these are its documents.
_DOCUMENT_IDS = count(1)
_LOADED_LATER = re.compile(r'hx-get="([^"]+)" hx-trigger="load"')


def tagged(size):
    """Tags follow Zipf's law, and one answer in ten is a guess."""
    rng, names = np.random.default_rng(0), np.array([f"T{n}" for n in range(TAGS)])
    weights = 1 / np.arange(1, TAGS + 1)
    text = " ".join(["word"] * TOKENS_PER_DOCUMENT)
    for number in range(size * DOCUMENTS):
        truth = rng.choice(TAGS, TOKENS_PER_DOCUMENT, p=weights / weights.sum())
        guesses = rng.integers(TAGS, size=(PEOPLE, TOKENS_PER_DOCUMENT))
        tags = names[np.where(rng.random(guesses.shape) < 0.1, guesses, truth)].tolist()
        works = [{"author": f"p{n}", "tags": {"pos": own}} for n, own in enumerate(tags)]
        yield {"name": f"d{number}", "text": text, "annotations": works}


def crowded(path, size):
    """Each copy has workers of its own."""
    with gzip.open(path) as lines:
        records = [record for record in map(json.loads, lines) if "text" in record]
    for copy in range(size):
        for number, record in enumerate(records):
            works = [one | {"author": f"{one['author']}-{copy}"} for one in record["annotations"]]
            yield record | {"name": f"d{copy}-{number}", "annotations": works}


def fill(site, records):
    """A project of these records, as if its people had worked here."""
    admin, project, lines = site.api("admin"), site.project(), []
    for number, record in enumerate(records):
        if not number:
            record["annotations"].append(record["annotations"][0] | {"author": "model:m"})
        lines.append(json.dumps(record | {"meta": {"round": ROUNDS[number % len(ROUNDS)]}}))
    for first in range(0, len(lines), DOCUMENTS_PER_FILE):
        content = "\n".join(lines[first : first + DOCUMENTS_PER_FILE]).encode()
        admin.upload(project, "corpus.jsonl", content)
    # No call sets these, and finishing each document in turn would take hours.
    with closing(sqlite3.connect(site.folder / "data/spanwise.sqlite3", timeout=60)) as db, db:
        authors = "SELECT id FROM annotator_author WHERE project_id = ? AND kind = ?"
        [(model,)] = db.execute(authors, (project, "model"))
        db.execute(
            "UPDATE annotator_storedset SET shown = IIF(document_id % 2, '[]', ?), finished_at = "
            "DATETIME(1800000000 + 60 * id, 'unixepoch'), opened_at = DATETIME(1800000000, "
            "'unixepoch'), active_seconds = 20 + id % 40, revision = 1 "
            f"WHERE author_id IN ({authors})",
            (f"[{model}]", project, "person"),
        )
    return project


class Browser:
    def __init__(self, site):
        self._url = site.url
        self._open = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar())).open
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', self._get("/sign-in/"))[1]
        form = {"csrfmiddlewaretoken": token, "username": "admin", "password": PASSWORD}
        self._open(f"{site.url}/sign-in/", urlencode(form).encode()).close()

    def _get(self, path):
        headers = {"HX-Request": "true"} if "part=" in path else {}
        with self._open(Request(self._url + path, headers=headers)) as reply:
            return reply.read().decode()

    def visit(self, path):
        for part in _LOADED_LATER.findall(self._get(path)):
            self._get(unescape(part))


def has_overview(site, project):
    """Whether the figures have caught up with `fill`, which wrote behind the site's back."""
    path, headers = f"/api/v1/projects/{project}/overview/", site.api("admin").headers
    time.sleep(1)
    return json.loads(site.request("GET", path, headers=headers)[1]).get("days")


def overview_after_work(site, project, browser):
    """With the time that it takes to finish one more document."""
    admin = site.api("admin")
    admin.post(f"documents/{next(_DOCUMENT_IDS)}/finish/")
    browser.visit(f"/projects/{project}/overview/")


def timed(site, run):
    """Seconds the first time, their median, and the median of the server's processor time."""

    def processor():
        server = psutil.Process(site.process.pid)
        return sum(sum(one.cpu_times()[:2]) for one in (server, *server.children(recursive=True)))

    times = []
    for _ in range(VISITS):
        began = time.perf_counter(), processor()
        run()
        times.append((time.perf_counter() - began[0], processor() - began[1]))
    return times[0][0], *map(median, zip(*times, strict=True))


def saves(site, meanwhile):
    """The median, 95th percentile and longest of the saves made during `meanwhile`, in ms."""
    layers = [{"name": "entity", "kind": "span", "labels": ["PER"]}]
    project = site.project([{"text": "Ada ran."}], layers=layers, annotators=["ana"])
    ana, times = site.api("ana"), []
    document = ana.post(f"projects/{project}/next/")["id"]
    other = threading.Thread(target=meanwhile)
    other.start()
    while other.is_alive():
        add = {"op": "add", "start": 0, "end": 3, "label": "PER"}
        edit = {"op": "delete"} if len(times) % 2 else add
        edit |= {"key": f"k{len(times)}", "layer": "entity", "id": f"s{len(times) // 2}"}
        began = time.perf_counter()
        ana.post(f"documents/{document}/edits/", {"edits": [edit]})
        times.append(1000 * (time.perf_counter() - began))
        time.sleep(0.02)
    return median(times), quantiles(times, n=20, method="inclusive")[-1], max(times)


def measure(title, records):
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        project, browser = fill(site, records), Browser(site)
        runs = {
            name: partial(browser.visit, f"/projects/{project}/{path}")
            for name, path in PAGES.items()
        }
        runs["The overview, as work arrives"] = partial(overview_after_work, site, project, browser)
        call = partial(site.api("admin").call, "GET", f"projects/{project}/agreement/")
        print(f"{title}: first, median, processor (s)")
        at_once = timed(site, runs["The overview"])[0]
        print(f"  {'The overview, as the import ends':32} {at_once:7.2f}")
        wait_for(partial(has_overview, site, project), "the worker to make the overview", 1200)
        for name, run in (runs | {"GET agreement/": call}).items():
            print(f"  {name:32}", *(f"{one:7.2f}" for one in timed(site, run)), flush=True)
        print("  A save: median, 95th percentile, longest (ms)")
        for name, meanwhile in {
            "alone": partial(time.sleep, 2),
            "during a layer's page": lambda: [runs["A layer's page"]() for _ in range(3)],
        }.items():
            print(f"    {name:30}", *(f"{one:7.0f}" for one in saves(site, meanwhile)), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--crowd", help="a crowd's spans, as gzipped JSONL")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        measure(f"{size}M tokens x {PEOPLE} people x {TAGS} tags", tagged(size))
        if arguments.crowd:
            measure(f"The crowd x {size}", crowded(arguments.crowd, size))
