"""Crowd studies on a real server."""

import json
import re

from annotator.corpus.presets import PRESETS

CODE = "C0MPL3TE"


def open_study(site, layers, documents, **fields):
    """A project's id, and the path of a link to it that has only the stages in `fields`."""
    project = site.project(documents, layers=layers)
    fields = {"name": "Study", "consent": "", "check_percent": 0, **fields}
    link = site.api("admin").post(f"projects/{project}/links/", fields)
    return project, re.search(r"/w/[\w-]+/", json.dumps(link))[0]


def whole_study(site):
    """The path of a link with every stage. Gold is always "mixed"."""
    why = [{"text": "There is both <b>praise</b> and blame."}]
    gold = [{"author": "gold", "labels": {"sentiment": ["mixed"]}, "comments": why}]
    documents = [{"text": f"Good food, slow service at table {n}."} for n in range(3)]
    documents += [
        {"text": f"A fine {purpose}, but long.", "meta": {"check": purpose}, "annotations": gold}
        for purpose in ("practice", "test", "check")
    ]
    return open_study(
        site,
        PRESETS["sentiment"].scheme.public(),
        documents,
        consent="We keep your answers.",
        instructions="Say how the writer feels.",
        questions=[{"text": "First language?", "choices": ["English", "Another"]}],
        most_items=3,
        check_percent=34,
        endings={"completed": {"code": CODE, "address": f"https://platform.example/?cc={CODE}"}},
    )[1]
