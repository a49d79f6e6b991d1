import json
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.documents.staging import DOCUMENTS_PER_CHUNK, Staging
from annotator.jobs.running import cancel_job, recover_jobs
from annotator.models import Answer, Author, Job, Project, StoredDocument, StoredSet
from tests.web.conftest import TEXTS, marked, run_jobs, span, upload

EVERYTHING = [
    {
        "spanwise": 1,
        "layers": [
            {"name": "pos", "kind": "token", "labels": ["A", {"name": "B", "key": "b"}]},
            {"name": "lemma", "kind": "token", "free_text": True, "labels": []},
            {"name": "entity", "kind": "span", "labels": ["PER"]},
            {"name": "link", "kind": "relation", "joins": "entity", "labels": ["knows"]},
            {"name": "coref", "kind": "chain", "joins": "entity", "labels": []},
            {"name": "topic", "kind": "document", "multiple": True, "labels": ["x", "y"]},
        ],
    },
    {
        "name": "all",
        "text": "🙂 zum\r\nBo",
        "meta": {"n": 10**20, "list": [1, None]},
        "split": "dev",
        "tokens": [[0, 1], [2, 5], [2, 5], [7, 9]],
        "sentences": [[0, 5], [7, 9]],
        "forms": ["🙂", "zu", "dem", "Bo"],
        "extras": {"other": {"kept": True}},
        "annotations": [
            {
                "author": "x",
                "finished": True,
                "tags": {"pos": ["A", None, "B", "A"], "lemma": [None, "zu", "der", "Bo"]},
                "spans": {
                    "entity": [
                        {"start": 0, "end": 9, "label": "PER", "id": "a"}
                        | {"fragments": [[0, 1], [7, 9]], "attributes": {"sure": False}},
                        {"start": 7, "end": 9, "label": "PER", "id": "b", "origin": "accepted"},
                    ]
                },
                "relations": {
                    "link": [
                        {
                            "source": "a",
                            "target": "b",
                            "label": "knows",
                            "id": "r",
                            "confidence": 0.5,
                        }
                    ]
                },
                "chains": {"coref": [["a", "b"]]},
                "labels": {"topic": ["y", "x"]},
                "drafts": ["lemma"],
                "independent": {"author": "x", "finished": True, "labels": {"topic": ["y"]}},
            },
            {"author": "y", "finished": False, "spans": {"entity": []}},
            {
                "author": "model:m",
                "finished": True,
                "labels": {"topic": ["x"]},
                "confidence": {"topic": [0.25]},
            },
        ],
    },
]
CONLLU = (
    "1\tAda\tAda\tPROPN\tNNP\t_\t2\tnsubj\t_\t_\n2\tleft\tleave\tVERB\tVBD\t_\t0\troot\t_\t_\n\n"
)
BRAT = {"a.txt": "Cheap, so go.", "a.ann": "T1\tpremise 0 5\tCheap\nT2\tClaim 10 12\tgo\n"}
BRAT["a.ann"] += "R1\tSupport Arg1:T1 Arg2:T2\n"


def many(count=DOCUMENTS_PER_CHUNK + 50):
    work = [marked("newcomer", (0, 3, "NEW"))]
    first = {"name": "d1", "text": TEXTS["d1"], "annotations": work}
    return [
        first,
        *({"name": f"n{n}", "text": "New one.", "annotations": work} for n in range(count)),
    ]


def stored():
    """Everything that an import writes, whether it is visible or not."""
    tables = (Answer, Author, StoredDocument, StoredSet)
    return [list(table.with_staged.values()) for table in tables], list(Project.objects.values())


@pytest.fixture
def after_first_chunk(monkeypatch):
    """Calls a function once, when an import has written some of its rows."""

    def arrange(function):
        add_chunk = Staging._add_chunk

        def interrupted(staging, chunk):
            add_chunk(staging, chunk)
            monkeypatch.undo()
            function(staging.run.job)

        monkeypatch.setattr(Staging, "_add_chunk", interrupted)

    return arrange


def test_jsonl_comes_back_whole(admin):
    project = admin.create()
    job = admin.imports(project, EVERYTHING)
    assert (job["state"], job["done"], job["total"], job["error"]) == ("done", 1, 1, None)
    assert list(map(json.loads, admin.export(project).splitlines())) == EVERYTHING


@pytest.mark.parametrize(
    ("last", "error"),
    [
        ("{not json", "bad.jsonl, line 252"),
        (
            json.dumps({"text": "Hi", "annotations": [marked("x", (0, 9, "PER"))]}),
            "line 252: the span",
        ),
        (json.dumps({"name": "d2", "text": "Other."}), "bad.jsonl, document 'd2': the project has"),
    ],
)
def test_a_failure_names_its_place_and_leaves_nothing(project, admin, last, error):
    before = stored()
    job = admin.imports(project, "\n".join([*map(json.dumps, many()), last]), "bad.jsonl")
    assert job["state"] == "failed"
    assert error in job["error"]
    assert stored() == before


def test_rows_are_invisible_until_the_import_is_done(project, admin, after_first_chunk):
    before, seen = admin.export(project), []
    after_first_chunk(lambda job: seen.append((admin.export(project), stored()[0][2])))
    assert admin.imports(project, many())["state"] == "done"
    [(export, documents)] = seen
    assert (export, len(documents) > len(TEXTS)) == (before, True)
    assert len(admin.records(project)) == len(TEXTS) + DOCUMENTS_PER_CHUNK + 50


def test_a_cancelled_import_leaves_nothing(project, admin, after_first_chunk):
    before = stored()
    after_first_chunk(cancel_job)
    assert admin.imports(project, many())["state"] == "cancelled"
    assert stored() == before


def test_an_import_is_done_again_after_its_worker_dies(project, admin, after_first_chunk):
    def die(job):
        raise SystemExit

    after_first_chunk(die)
    admin.start_import(project, many())
    with pytest.raises(SystemExit):
        run_jobs()
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    recover_jobs()
    run_jobs()
    assert Job.objects.latest("pk").attempt == 2
    assert len(admin.records(project)) == len(TEXTS) + DOCUMENTS_PER_CHUNK + 50


def test_an_edit_waits_for_an_import_into_the_same_work(project, admin, after_first_chunk):
    document = admin.read(f"projects/{project}/documents/")["results"][0]["id"]
    replies = []
    after_first_chunk(
        lambda job: replies.append(admin.edit(document, span(0, 3, "ORG"), query="?as=gold"))
    )
    admin.imports(project, [{"name": "d1", "text": TEXTS["d1"], "annotations": [marked("gold")]}])
    assert [reply.status_code for reply in replies] == [409]


def test_importing_again_adds_nothing_and_overwrites_nobody(project, admin, ana):
    ana.label(project, span(0, 3, "PER"))
    records = [{"name": "d1", "text": TEXTS["d1"], "annotations": [marked("ana"), marked("x")]}]
    admin.imports(project, records)
    once = admin.export(project)
    job = admin.imports(project, records)
    assert admin.export(project) == once
    assert len(admin.records(project)["d1"]["annotations"][0]["spans"]["entity"]) == 1
    assert job["notes"] == {
        "entity answer left out, as its author has other work on the document": 1,
        "entity answer that was already there": 1,
    }


def test_tags_on_other_tokens_are_refused(project, admin, ana):
    ana.next(project)
    tagged = {"author": "gold", "tags": {"pos": ["NNP"]}}
    record = {"name": "d1", "text": TEXTS["d1"], "tokens": [[0, 16]], "annotations": [tagged]}
    assert "other tokens" in admin.imports(project, [record])["error"]


def test_stock_layer_names_go_where_their_labels_are(admin):
    project = admin.create(presets=["penn", "entities", "arguments"])
    admin.imports(project, CONLLU, "en-train.conllu")
    files = [upload(content, name) for name, content in BRAT.items()]
    admin.done(admin.post(f"/api/v1/projects/{project}/imports/", {"file": files}))
    tagged, argued = admin.records(project).values()
    assert tagged["split"] == "train"
    assert tagged["annotations"][0]["tags"]["pos"] == ["NNP", "VBD"]
    assert tagged["annotations"][0]["tags"]["upos"] == ["PROPN", "VERB"]
    [gold] = argued["annotations"]
    assert [one["label"] for one in gold["spans"]["argument"]] == ["Premise", "Claim"]
    assert [one["label"] for one in gold["relations"]["link"]] == ["supports"]


def test_the_page_previews_then_imports_as_told(project, admin):
    files = [upload(content, name) for name, content in BRAT.items()]
    job_page = admin.post(f"/projects/{project}/import/", {"file": files}).url
    run_jobs()
    preview = admin.get(job_page).url
    assert "Cheap, so go." in admin.get(preview).text
    assert len(admin.records(project)) == len(TEXTS)
    choices = {"layer-0": "entity", "layer-0-2-0": "PER", "layer-1": "", "split": "test"}
    for _double_click in range(2):
        admin.post(preview, choices | {"kind": "person", "name": "x"})
    run_jobs()
    assert Job.objects.filter(title="Import 2 files").count() == 1
    record = admin.records(project)["a"]
    [work] = record["annotations"]
    assert (record["split"], work["author"], "relations" in work) == ("test", "x", False)
    assert [one["label"] for one in work["spans"]["entity"]] == ["premise", "PER"]


def test_an_upload_must_be_there_and_within_the_limit(project, admin):
    url = f"/api/v1/projects/{project}/imports/"
    assert "no file was sent" in admin.post(url).json()["detail"]
    response = admin.post(url, {"file": upload("x", "x.txt")}, CONTENT_LENGTH=str(2**30))
    assert (response.status_code, "500 MB" in response.text) == (413, True)
