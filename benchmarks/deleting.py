"""Time deleting, restoring and purging many documents, and what others feel of it meanwhile.

    python -m benchmarks.deleting 100000 [postgres]

It runs a real server on loopback. Each document has one imported person's work.
"""

import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from tests.postgres import Cluster
from tests.site import Site

SPAN = {"start": 0, "end": 3, "label": "PER"}
keys = count()


def milliseconds(call, *arguments):
    began = time.perf_counter()
    reply = call(*arguments)
    return 1000 * (time.perf_counter() - began), reply


def measure(site, size):
    settings = {"presets": ["entities"], "overlap": 2, "annotators": ["ana"]}
    work = [{"author": "bo", "spans": {"entity": [SPAN]}}]
    records = [{"name": f"wrong-{n}", "text": f"Ada {n}", "annotations": work} for n in range(size)]
    records += [{"text": f"Ada stays {n}."} for n in range(500)]
    large, other = site.project(records, **settings), site.project([{"text": "Ada."}], **settings)
    admin, ana = site.api("admin"), site.api("ana")
    elsewhere = ana.post(f"projects/{other}/next/")["id"]

    def save():
        edit = {"key": f"k{next(keys)}", "op": "comment", "id": "c", "text": f"{next(keys)}"}
        time.sleep(0.02)
        return milliseconds(ana.post, f"documents/{elsewhere}/edits/", {"edits": [edit]})[0]

    def report(title, seconds, saves):
        nexts = []
        for _ in range(30):
            took, document = milliseconds(ana.post, f"projects/{large}/next/")
            ana.post(f"documents/{document['id']}/finish/")
            nexts.append(took)
        p95 = statistics.quantiles(saves, n=20)[-1]
        print(
            f"{title}: {seconds:.0f} s; saves elsewhere p95 {p95:.0f} ms, most {max(saves):.0f}; "
            f"next afterwards p50 {statistics.median(nexts):.1f} ms",
            flush=True,
        )

    def follow(title, path, fields=None):
        began, deletion = time.monotonic(), admin.post(path, fields)
        saves = [save() for _ in range(5)]
        while admin.get(f"deletions/{deletion['id']}/")["state"].endswith("ing"):
            saves += [save() for _ in range(5)]
        report(title, time.monotonic() - began, saves)
        return f"deletions/{deletion['id']}/"

    def delete():
        path = f"projects/{large}/documents/deletion/?name=wrong"
        took, seen = milliseconds(admin.get, path)
        print(f"Preview: {took:.0f} ms")
        return follow("Delete", path, {"selection": seen["selection"]})

    report("At rest", 0, [save() for _ in range(100)])
    follow("Restore", delete() + "restore/")
    follow("Purge", delete() + "purge/")


if __name__ == "__main__":
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = stack.enter_context(Cluster()).new_database() if sys.argv[2:] else ""
        measure(stack.enter_context(Site(folder, database=database)), int(sys.argv[1]))
