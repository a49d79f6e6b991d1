"""Time each job, page and command on projects of growing size, to show how they scale.

    python -m benchmarks.growth 1000 10000 100000

Each document has about 70 tokens, with gold and two simulated annotators' entities and relations.
"""

import random
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import msgspec
import psutil
from playwright.sync_api import sync_playwright

import spanwise.demo
from annotator.corpus.presets import PRESETS
from annotator.formats import read_corpus
from spanwise.demo.simulation import simulate
from tests.site import PASSWORD, Site

PAGES = ["", "documents/", "people/", "models/", "dashboard/", "dashboard/layers/1/summary/"]
results = defaultdict(list)


@contextmanager
def timed(name):
    began = time.perf_counter()
    yield
    results[name].append(f"{time.perf_counter() - began:.3f}")


def corpus(size):
    texts = read_corpus([Path(spanwise.demo.__file__).parent / "texts/entities.jsonl"]).documents
    generator, scheme = random.Random(1), PRESETS["entities"].scheme
    for number in range(size):
        model = generator.choice(texts)
        document = msgspec.structs.replace(
            model, name=f"d{number}", text=f"{model.text} {number}", tokens=None, sentences=None
        )
        people = [simulate(document, scheme, name, 0.1) for name in ("first", "second")]
        document.annotations = [*model.annotations, *people]
        document.tokens = document.sentences = None
        yield msgspec.json.encode(document)


def time_site(site, content):
    admin = site.api("admin")
    project = site.project(presets=["entities"], overlap=3)
    path = f"projects/{project}"
    with timed("Import"):
        admin.upload(project, "corpus.jsonl", content)
    with timed("Train an HMM and suggest"):
        admin.wait(admin.post(f"{path}/runs/hmm/", {"layer": "entity", "training_set": "train"}))
    with timed("Export"):
        admin.call("GET", f"{path}/export/?to=jsonl")
    with timed("API: agreement"):
        admin.get(f"{path}/agreement/?layer=entity")
    with timed("API: 100 × next, save and finish"):
        for _ in range(100):
            document = admin.post(f"{path}/next/")["id"]
            edit = {
                "key": "k",
                "op": "add",
                "layer": "entity",
                "start": 0,
                "end": 3,
                "label": "PER",
            }
            admin.post(f"documents/{document}/edits/", {"edits": [edit]})
            admin.post(f"documents/{document}/finish/")
    with sync_playwright() as playwright:
        client = playwright.request.new_context(base_url=site.url, timeout=0)
        client.get("/sign-in/")
        token = client.storage_state()["cookies"][0]["value"]
        fields = {"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": token}
        client.post("/sign-in/", form=fields)
        for url in ["/", "/documents/1/", *(f"/{path}/{page}" for page in PAGES)]:
            with timed(f"Page {url}"):
                reply = client.get(url)
            assert (reply.url, reply.status) == (site.url + url, 200)
    server = psutil.Process(site.process.pid)
    largest = max(process.memory_info().rss for process in [server, *server.children()])
    results["Largest process afterwards, MB"].append(str(largest // 2**20))


def time_commands(site, content):
    (site.folder / "in.jsonl").write_bytes(content)
    for command in (
        "convert in.jsonl --to conll -o out.zip",
        "agree in.jsonl --layer entity",
        "train in.jsonl --layer entity --model hmm -o entity.model",
        "tag entity.model in.jsonl -o out.jsonl",
        "score in.jsonl out.jsonl",
    ):
        with timed(f"spanwise {command.split()[0]}"):
            site.run(*command.split())


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [1000, 10_000]
    for size in sizes:
        content = b"\n".join(corpus(size))
        with tempfile.TemporaryDirectory() as folder:
            with Site(folder) as site:
                time_site(site, content)
            time_commands(site, content)
    for name, row in {"Seconds, by documents": sizes, **results}.items():
        print(f"{name:40}", *(f"{cell:>9}" for cell in row))
