"""A project with some of everything that an archive carries, and all that the API says of it."""

import json
import uuid

LAYERS = [
    {"name": "pos", "kind": "token", "labels": ["N", "V", "STOP"]},
    {
        "name": "entity",
        "kind": "span",
        "labels": ["UNUSED", "PER", "FIRM", "ORG", "OLD"],
        "attributes": [{"name": "sure", "kind": "yes_no"}],
    },
    {"name": "scrap", "kind": "document", "labels": ["x"]},
    {"name": "link", "kind": "relation", "joins": "entity", "labels": ["works_for"]},
    {"name": "same", "kind": "chain", "joins": "entity"},
    {"name": "note", "kind": "document", "free_text": True},
]
ROLES = {"ana": "annotator", "ben": "annotator", "cleo": "curator"}
_GOLD = {"author": "gold", "spans": {"entity": [{"start": 0, "end": 3, "label": "PER"}]}}
DOCUMENTS = [
    {"name": "d1", "text": "Ada joined New Acme.", "split": "train", "annotations": [_GOLD]},
    {"name": "d2", "text": "Bo 😀 left\r\nAcme.", "meta": {"year": [1999]}},
    {"name": "d3", "text": "zum", "tokens": [[0, 3], [0, 3]], "forms": ["zu", "dem"]},
    {
        "name": "d4",
        "text": "Ivy sang.",
        "extras": {"x": 1},
        "annotations": [_GOLD | {"author": "w1", "finished": False}],
    },
]
EVERYONE = ["admin", *ROLES]


def _span(id, start, end, label, **fields):
    return {
        "op": "add",
        "layer": "entity",
        "id": id,
        "start": start,
        "end": end,
        "label": label,
    } | fields


def edit(person, document, *edits, query=""):
    batch = [{"key": uuid.uuid4().hex[:8], **one} for one in edits]
    return person.post(f"documents/{document}/edits/{query}", {"edits": batch})


def lived_in_project(api):
    """`api` gives a tests.site.Api for a username."""
    admin, ana, ben, cleo = map(api, EVERYONE)
    fields = {"name": "News", "description": "A pilot.", "overlap": 2, "layers": LAYERS}
    project = admin.post("projects/", fields)["id"]
    here = f"projects/{project}"
    for username, role in ROLES.items():
        admin.post(f"{here}/members/", {"username": username, "role": role})
    for text in ("Mark *names*.", "Mark **all** names."):
        admin.call("PUT", f"{here}/guidelines/", json.dumps({"text": text}))
    admin.upload(project, "in.jsonl", "\n".join(map(json.dumps, DOCUMENTS)).encode())
    rule = {"layer": "entity", "label": "FIRM", "kind": "phrases", "pattern": "acme"}
    admin.post(f"{here}/rules/", rule | {"ignore_case": True})
    admin.wait(admin.post(f"{here}/runs/rules/", {"layer": "entity"}))
    admin.wait(admin.post(f"{here}/runs/hmm/", {"layer": "entity", "training_set": "all"}))

    first = ana.post(f"{here}/next/")["id"]
    edit(
        ana,
        first,
        _span("u", 4, 10, "UNUSED"),
        {"op": "delete", "layer": "entity", "id": "u"},
        {"op": "label", "layer": "scrap", "labels": ["x"]},
        {"op": "label", "layer": "scrap", "labels": []},
        _span("a", 0, 3, "PER", attributes={"sure": True}),
        _span("twin", 0, 3, "PER"),
        _span("b", 11, 19, "FIRM", origin="accepted"),
        _span("c", 4, 10, "OLD"),
        {"op": "add", "layer": "link", "source": "a", "target": "b", "label": "works_for"},
        {"op": "add", "layer": "same", "source": "a", "target": "c"},
        {"op": "tag", "layer": "pos", "tags": list(enumerate(["N", "V", "N", "V", "STOP"]))},
        {"op": "label", "layer": "note", "labels": ["Clear enough"]},
        {"op": "reject", "layer": "entity", "id": "abc/0"},
        {"op": "comment", "kind": "flag", "text": "Is this a firm?", "start": 11, "end": 19},
    )
    ana.post(f"documents/{first}/finish/")
    ben.post(f"{here}/next/")
    edit(ben, first, _span("a", 0, 3, "PER"), _span("b", 15, 19, "ORG"))
    ben.post(f"documents/{first}/finish/")
    second = ben.post(f"{here}/next/")["id"]
    edit(ana, ana.post(f"{here}/next/")["id"], _span("a", 0, 2, "PER"))
    ben.post(f"documents/{second}/skip/", {"reason": "Not English"})
    ben.post(f"{here}/next/")

    # The curator's first answer is frozen when she looks, and her second is never independent.
    edit(cleo, first, _span("a", 0, 3, "PER"))
    cleo.post(f"documents/{first}/finish/")
    cleo.get(f"documents/{first}/?as=ana")
    edit(cleo, first, _span("b", 11, 19, "ORG"))
    cleo.get(f"documents/{second}/?as=ana")
    edit(cleo, second, _span("a", 0, 2, "PER"))
    cleo.post(f"documents/{second}/finish/")
    edit(cleo, first, _span("g", 11, 19, "ORG"), query="?as=gold")
    edit(admin, second, {"op": "label", "layer": "note", "labels": ["Mine"]})

    cleo.post(f"documents/{first}/finish/?as=gold", {"layers": ["entity"]})
    for name in ("ana", "ben"):
        back = json.dumps({"comment": "Look again."})
        cleo.call("POST", f"documents/{first}/send-back/?as={name}", back)
    edit(ben, first, {"op": "delete", "layer": "entity", "id": "b"})
    ben.post(f"documents/{first}/finish/")

    merge = {"op": "merge", "token": 2}
    state = cleo.post(f"documents/{first}/tokens/preview/", merge)["state"]
    cleo.post(f"documents/{first}/tokens/", merge | {"state": state})
    edit(ana, first, {"op": "tag", "layer": "pos", "tags": [[3, "N"]]})
    for action, change in [
        ("rename", {"label": "PER", "to": "PERSON"}),
        ("rename", {"attribute": "sure", "to": "certain"}),
        ("merge", {"label": "FIRM", "to": "ORG"}),
        ("retire", {"label": "OLD"}),
        ("remove", {"label": "UNUSED"}),
        ("remove", {"layer": "scrap"}),
    ]:
        admin.post(f"{here}/scheme/{action}/", {"layer": "entity"} | change)
    settings = {"blind_percent": 1, "uncertain_first": True}
    admin.call("PATCH", f"{here}/suggestions/", json.dumps(settings))
    return project


def make_archive(person, project):
    job = person.wait(person.post(f"projects/{project}/archive/"))
    return person.call("GET", f"jobs/{job['id']}/download/")


def send_archive(person, content, *fields):
    """The job, as it stands once it is sent. Each of `fields` is a name and a value."""
    boundary = uuid.uuid4().hex
    parts = [(f'name="{name}"', value.encode()) for name, value in fields]
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + value + b"\r\n"
        for head, value in [*parts, ('name="file"; filename="news.zip"', content)]
    )
    kind = f"multipart/form-data; boundary={boundary}"
    return json.loads(person.call("POST", "archives/", body + f"--{boundary}--\r\n".encode(), kind))


def _without(value, *keys):
    return {key: one for key, one in value.items() if key not in keys}


def observed(admin, project):
    """What a manager can learn of the project, without this server's ids."""
    here = f"projects/{project}"
    export = admin.call("GET", f"{here}/export/").decode()
    ids = {one["name"]: one["id"] for one in admin.get(f"{here}/documents/")["results"]}
    models = admin.get(f"{here}/models/")["results"]
    return {
        "project": _without(admin.get(f"{here}/"), "id", "scheme_version"),
        "guidelines": admin.get(f"{here}/guidelines/")["text"],
        "export": export.splitlines(),
        "agreement": [admin.get(f"{here}/agreement/?layer={one}") for one in ("entity", "pos")],
        "history": {
            f"{record['name']} {work['author']}": _without(
                admin.get(f"documents/{ids[record['name']]}/history/?as={work['author']}"),
                "scheme_version",
            )
            for record in map(json.loads, export.splitlines()[1:])
            for work in record["annotations"]
        },
        "rules": [_without(one, "id") for one in admin.get(f"{here}/rules/")["results"]],
        "models": [_without(one, "id") for one in models],
        "files": [admin.call("GET", f"{here}/models/{one['id']}/file/").hex() for one in models],
    }
