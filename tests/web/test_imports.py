import json

import pytest

from annotator.models import Job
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


def test_jsonl_comes_back_whole(admin):
    project = admin.create()
    job = admin.imports(project, EVERYTHING)
    assert (job["state"], job["done"], job["total"], job["error"]) == ("done", 1, 1, None)
    assert list(map(json.loads, admin.export(project).splitlines())) == EVERYTHING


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
    assert '<mark data-label="premise">Cheap</mark>' in admin.get(preview).text
    assert len(admin.records(project)) == len(TEXTS)
    choices = {"layer-0": "entity", "layer-0-2-0": "PER", "layer-1": "", "split": "test"}
    for _double_click in range(2):
        admin.post(preview, choices | {"author-0": "person", "author-0-name": "x"})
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


def test_relations_do_not_come_in_without_their_spans(project, admin):
    record = {"name": "d1", "text": TEXTS["d1"], "annotations": [marked("x", (0, 3, "PER"))]}
    admin.imports(project, [record])
    spans = [
        {"id": name, "start": at, "end": at + 1, "label": "PER"} for at, name in enumerate("ab")
    ]
    links = [{"source": "a", "target": "b", "label": "knows"}]
    work = {"author": "x", "spans": {"entity": spans}, "relations": {"link": links}}
    assert len(admin.imports(project, [record | {"annotations": [work]}])["notes"]) == 2
    assert "relations" not in admin.records(project)["d1"]["annotations"][0]


def test_each_file_gives_its_own_split_and_fills_in_a_missing_one(admin):
    project = admin.create()
    admin.imports(project, "Ada B-PER\n", "en-train.conll", split="")
    contents = {
        "en-train.conll": "Ada B-PER\n",
        "en-dev.conll": "Bo B-PER\n",
        "blood-test.txt": "Hm.",
    }
    files = [upload(content, name) for name, content in contents.items()]
    admin.done(admin.post(f"/api/v1/projects/{project}/imports/", {"file": files}))
    splits = {name: one.get("split") for name, one in admin.records(project).items()}
    assert splits == {"en-train": "train", "en-dev": "dev", "blood-test": None}


def test_two_people_s_files_meet_but_train_and_dev_do_not(admin):
    project = admin.create()
    for name in ("ana", "ben"):
        admin.imports(project, "Ada B-PER\n\nThanks O\n", f"{name}.conll", author=name)
    admin.imports(project, "Bo B-PER\n\nThanks O\n\nOslo B-LOC\n", "dev.conll")
    sets = {name: len(one["annotations"]) for name, one in admin.records(project).items()}
    assert sets == {"ana-1": 2, "ana-2": 2, "dev-1": 1, "dev-2": 1, "dev-3": 1}


def test_a_second_batch_may_have_the_first_one_s_file_name(admin):
    project = admin.create()
    for content in ("One.\nTwo.", "Three.\nFour.", "Three.\nFour."):
        admin.imports(project, content, "news.txt", text_unit="line")
    assert [one["text"] for one in admin.records(project).values()] == [
        "One.",
        "Two.",
        "Three.",
        "Four.",
    ]
    admin.imports(project, "A whole text.", "own.txt")
    assert "with another text" in admin.imports(project, "Another text.", "own.txt")["error"]


def rated(*labels, **layer):
    header = {"spanwise": 1, "layers": [{"name": "q", "kind": "document", **layer}]}
    return [header, {"text": "Hm.", "annotations": [{"author": "x", "labels": {"q": labels}}]}]


@pytest.mark.parametrize(
    ("scale", "records", "outcome"),
    [
        (
            ["mid", "high"],
            rated("low", scale="ordinal", labels=["low", "mid", "high"]),
            "low mid high",
        ),
        (["1", "10"], rated("2"), "1 2 10"),
        (["mid", "high"], rated("low"), "'low' has no place on the ordinal scale"),
        (["mid", "high"], rated("mid", "high"), "several labels) does not fit"),
    ],
)
def test_a_new_label_needs_a_place_on_a_scale(admin, scale, records, outcome):
    project = admin.create(
        layers=[{"name": "q", "kind": "document", "scale": "ordinal", "labels": scale}]
    )
    job = admin.imports(project, records)
    [layer] = admin.read(f"projects/{project}/")["layers"]
    assert outcome in (job["error"] or " ".join(layer["labels"]))


def test_labels_are_folded_only_where_that_is_safe_and_the_result_says_so(project, admin):
    work = marked("x", (0, 1, "PER"), (1, 2, "per"), (2, 3, "org"), relations={"link": []})
    summary = admin.imports(project, [{"text": "abc", "annotations": [work]}])["summary"]
    assert summary.endswith("by x. Renamed org to ORG. New in entity: per.")


def test_a_file_from_before_a_rename_goes_under_the_new_name(admin, project):
    admin.call(
        f"projects/{project}/scheme/rename/", {"layer": "entity", "label": "PER", "to": "WHO"}
    )
    admin.imports(
        project, [{"name": "old", "text": "Ada", "annotations": [marked("x", (0, 3, "PER"))]}]
    )
    [work] = admin.records(project)["old"]["annotations"]
    assert work["spans"]["entity"][0]["label"] == "WHO"


@pytest.mark.parametrize(("other", "is_offered"), [("y", True), ("gold", False)])
def test_two_people_s_work_leads_on_to_their_agreement(project, admin, other, is_offered):
    job = admin.imports(project, [{"text": "Ada", "annotations": [marked("x"), marked(other)]}])
    assert ("See the agreement" in admin.get(f"/jobs/{job['id']}/").text) == is_offered
