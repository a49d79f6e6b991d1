"""What a released version stored opens whole. released/ has a database and its export by each."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from analysis import learners
from tests.archiving import observed
from tests.site import Site
from tests.web.test_archives import cut_to

RELEASED = Path(__file__).with_name("released")


def restore(folder, version):
    (folder / "data").mkdir()
    with closing(sqlite3.connect(folder / "data" / "spanwise.sqlite3")) as database:
        database.executescript((RELEASED / f"{version}.sql").read_text(encoding="utf-8"))


def test_a_site_of_version_0_2_holds_all_that_it_did(tmp_path):
    restore(tmp_path, "0.2.0")
    then = json.loads((RELEASED / "0.2.0.json").read_text(encoding="utf-8"))
    with Site(tmp_path) as site:
        now = observed(site.api("admin"), 1)
        settings = site.api("admin").get("projects/1/suggestions/")
    assert settings == {"learns": False, "blind_percent": 0, "uncertain_first": False}
    for one in (then, now):
        one["export"] = list(map(json.loads, one["export"]))
        models = [learners.loads(bytes.fromhex(file)) for file in one["files"]]
        one["files"] = [(model.layer, model.parameters, model.trained_on) for model in models]
    assert cut_to(now, then) == then


def test_a_site_of_version_0_1_exports_the_same_and_takes_edits(tmp_path):
    restore(tmp_path, "0.1.0")
    exported = (RELEASED / "0.1.0.jsonl").read_bytes()
    with Site(tmp_path) as site:
        admin, ann = site.api("admin"), site.api("ann")
        assert admin.call("GET", "projects/1/export/?to=jsonl") == exported
        assert ann.post("projects/1/next/")["name"] == "d2"

        edit = {"key": "new", "op": "delete", "layer": "entity", "id": "x"}
        ann.post("documents/1/edits/", {"edits": [edit]})
        *old, new = ann.get("documents/1/history/")["results"]
        assert [one["edit"]["op"] for one in old] == ["add"] * 3 + ["tag", "label", "reject"]
        assert [one["undo"] for one in old] == [None] * 6
        assert [one["label"] for one in new["undo"]] == ["PER", "works_for"]

        fresh = site.project()
        admin.upload(fresh, "old.jsonl", exported)
        assert admin.call("GET", f"projects/{fresh}/export/?to=jsonl") == exported
