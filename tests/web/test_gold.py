"""Who decided gold, finishing it a layer at a time, and imports where a method has made it."""

import json
from importlib import import_module

import pytest
from django.apps import apps

from annotator.corpus.authors import by_method, by_person, is_method, parse_author
from annotator.documents.staging import Staging
from annotator.models import Answer
from tests.web.conftest import LAYERS, TEXTS, run_jobs, span

GOLD = "?as=gold"
ADA = {"id": "a", "start": 0, "end": 3, "label": "PER"}
ACME = {"id": "b", "start": 11, "end": 15, "label": "ORG"}
LINK = {"source": "a", "target": "b", "label": "works_for"}
MACE = "method:mace"
AGGREGATED = {
    "spans": {"entity": [ADA, ACME]},
    "relations": {"link": [LINK]},
    "decided_by": {"entity": MACE, "link": MACE},
}


@pytest.fixture
def ids(project, admin):
    return [one["id"] for one in admin.read(f"projects/{project}/documents/")["results"]]


@pytest.fixture
def give(project, admin):
    """Imports gold for the first document."""

    def import_gold(**work):
        record = {"name": "d1", "text": TEXTS["d1"], "annotations": [{"author": "gold", **work}]}
        return admin.imports(project, [record])

    return import_gold


def gold_of(person, document):
    sets = person.read(f"documents/{document}/{GOLD}")["annotations"]
    return sets[0] if sets else None


def finish(person, document, **fields):
    return person.call(f"documents/{document}/finish/{GOLD}", fields)


def test_a_person_is_never_taken_for_a_method():
    assert is_method(by_method("x"))
    for name in ("method:x", "gold", "ana"):
        assert not is_method(by_person(name))
        assert parse_author(by_person(name)) == ("person", name)


def test_an_edit_claims_only_the_layers_that_it_changes(ids, give, cleo, admin):
    give(**AGGREGATED)
    cleo.edit(ids[0], {"op": "comment", "text": "Hm"}, query=GOLD)
    assert gold_of(cleo, ids[0])["decided_by"] == {"entity": MACE, "link": MACE}
    cleo.edit(ids[0], {"op": "add", "layer": "link", **LINK, "label": "knows"}, query=GOLD)
    assert gold_of(cleo, ids[0])["decided_by"] == {"entity": MACE, "link": "cleo"}
    admin.edit(ids[0], {"op": "delete", "layer": "entity", "id": "a"}, query=GOLD)
    assert gold_of(cleo, ids[0])["decided_by"] == {"entity": "admin", "link": "admin"}


def test_a_persons_own_work_has_no_decider(project, cleo):
    assert "decided_by" not in cleo.work(cleo.label(project, span(0, 3, "PER")))


def test_an_edit_drops_the_confidences_of_the_labels_that_it_replaces(ids, give, cleo):
    give(labels={"quality": ["low"]}, confidence={"quality": [0.6]})
    cleo.edit(ids[0], {"op": "label", "layer": "quality", "labels": []}, query=GOLD)
    assert "confidence" not in gold_of(cleo, ids[0])


def test_bulk_relabelling_claims_gold(project, ids, give, cleo):
    give(**AGGREGATED | {"relations": {"link": []}})
    asked = {"layer": "entity", "label": "PER", "to": "ORG", "author": "gold"}
    preview = cleo.call(f"projects/{project}/relabellings/", asked).json()
    assert cleo.call(f"relabellings/{preview['id']}/start/").status_code == 202
    run_jobs()
    assert gold_of(cleo, ids[0])["decided_by"] == {"entity": "cleo", "link": MACE}


def test_finishing_claims_what_was_not_finished(ids, give, cleo):
    give(**AGGREGATED, drafts=["link"])
    assert finish(cleo, ids[0]).status_code == 200
    work = gold_of(cleo, ids[0])
    assert "drafts" not in work
    assert work["decided_by"] == {"entity": MACE} | dict.fromkeys(
        ["pos", "link", "quality"], "cleo"
    )


def test_naming_a_layer_confirms_a_method_and_not_another_curator(ids, give, cleo, admin):
    give(**AGGREGATED)
    finish(cleo, ids[0], layers=["entity"])
    finish(admin, ids[0], layers=["entity"])
    assert gold_of(cleo, ids[0])["decided_by"] == {"entity": "cleo", "link": MACE}


def test_a_token_split_does_not_change_who_decided(ids, give, cleo):
    give(tags={"pos": ["NNP", "VBD", "NNP", "."]}, decided_by={"pos": MACE})
    merge = {"op": "merge", "token": 0}
    state = cleo.call(f"documents/{ids[0]}/tokens/preview/", merge).json()["state"]
    assert cleo.call(f"documents/{ids[0]}/tokens/", merge | {"state": state}).status_code == 200
    work = gold_of(cleo, ids[0])
    assert (len(work["tags"]["pos"]), work["decided_by"]) == (3, {"pos": MACE})


def test_the_migration_credits_the_last_curator_to_edit_each_layer(ids, give, cleo, admin):
    give(spans={"entity": [ADA, ACME]}, relations={"link": [LINK]}, labels={"quality": ["low"]})
    cleo.edit(ids[0], {"op": "tag", "layer": "pos", "tags": [[0, "NNP"]]}, query=GOLD)
    cleo.edit(ids[0], span(4, 10, "ORG"), query=GOLD)
    admin.edit(ids[0], {"op": "delete", "layer": "entity", "id": "a"}, query=GOLD)
    cleo.edit(ids[0], {"op": "reject", "layer": "entity", "id": "x/0"}, query=GOLD)
    merge = {"op": "merge", "token": 0}
    state = admin.call(f"documents/{ids[0]}/tokens/preview/", merge).json()["state"]
    admin.call(f"documents/{ids[0]}/tokens/", merge | {"state": state})
    Answer.objects.update(decided_by="")
    import_module("annotator.migrations.0006_adjudication").credit_curators(apps, None)
    assert gold_of(cleo, ids[0])["decided_by"] == {
        "pos": "cleo",
        "entity": "admin",
        "link": "admin",
    }


def test_exports_and_imports_keep_who_decided(project, give, admin):
    give(**AGGREGATED, drafts=["link"])
    exported = admin.export(project)
    copy = admin.create(layers=LAYERS)
    admin.imports(copy, exported)
    assert admin.export(copy) == exported
    assert admin.records(copy)["d1"]["annotations"][0]["decided_by"] == AGGREGATED["decided_by"]
    line = admin.export(project, "to=jsonl&states=finished").splitlines()[1]
    assert json.loads(line)["annotations"][0]["decided_by"] == {"entity": MACE}


def test_a_decider_that_is_no_name_is_refused(give):
    job = give(**AGGREGATED | {"decided_by": {"entity": "x" * 5000}})
    assert "decided_by must be the name" in job["error"]


def test_finishing_one_layer_leaves_the_others_as_they_were(project, ids, cleo):
    tag = {"op": "tag", "layer": "pos", "tags": [[0, "NNP"]]}
    cleo.edit(ids[0], span(0, 3, "PER"), tag, query=GOLD)
    assert finish(cleo, ids[0], layers=["entity"]).status_code == 200
    work = gold_of(cleo, ids[0])
    assert (work["finished"], work["drafts"]) == (True, ["pos"])
    assert not work.keys() & {"labels", "relations"}
    assert "gold, in part" in cleo.get(f"/projects/{project}/documents/").text
    listed = f"projects/{project}/documents/?author=gold&state="
    assert [cleo.read(listed + state)["count"] for state in ("open", "finished")] == [1, 0]

    def after_last():
        return cleo.call(f"documents/{ids[2]}/finish/{GOLD}&next").json()["next"]["id"]

    assert after_last() == ids[0]
    finish(cleo, ids[0])
    assert after_last() == ids[1]
    assert [cleo.read(listed + state)["count"] for state in ("open", "finished")] == [0, 2]
    assert "gold, in part" not in cleo.get(f"/projects/{project}/documents/").text


@pytest.mark.parametrize(
    ("layers", "why"),
    [
        ([], "at least one"),
        (["nope"], "nope"),
        ("entity", "Expected `array"),
        (["link"], "finish that layer too"),
    ],
)
def test_layers_that_cannot_be_finished_are_refused(ids, cleo, layers, why):
    reply = finish(cleo, ids[0], layers=layers)
    assert (reply.status_code, gold_of(cleo, ids[0])) == (400, None)
    assert why in reply.json()["detail"]


def test_a_person_finishes_every_layer_or_none(project, ana):
    reply = ana.call(f"documents/{ana.next(project)['id']}/finish/", {"layers": ["entity"]})
    assert "only gold" in reply.json()["detail"]


def test_a_broken_layer_does_not_count_again_for_another_layers_sake(start, admin):
    document = start(LAYERS[1], LAYERS[3] | {"required": True})
    label = {"op": "label", "layer": "quality"}
    assert finish(admin, document, layers=["quality"]).status_code == 422
    admin.edit(document, label | {"labels": ["low"]}, query=GOLD)
    finish(admin, document)
    assert not admin.edit(document, label | {"labels": []}, query=GOLD).json()["finished"]
    assert finish(admin, document, layers=["entity"]).status_code == 200
    assert gold_of(admin, document)["drafts"] == ["quality"]


def test_real_gold_replaces_aggregated_gold_and_its_relations(ids, give, cleo):
    give(**AGGREGATED, drafts=["entity", "link"])
    notes = give(spans={"entity": [ADA]})["notes"]
    assert notes["entity answer put in place of aggregated gold"] == 1
    assert gold_of(cleo, ids[0]) == {"author": "gold", "finished": True, "spans": {"entity": [ADA]}}
    give(**AGGREGATED)
    assert gold_of(cleo, ids[0])["spans"] == {"entity": [ADA]}


def test_real_gold_that_agrees_with_a_method_takes_its_place(ids, give, cleo):
    give(**AGGREGATED)
    give(spans={"entity": [ACME | {"id": "x"}, ADA | {"id": "y"}]})
    work = gold_of(cleo, ids[0])
    assert (work["decided_by"], len(work["relations"]["link"])) == ({"link": MACE}, 1)


def test_new_spans_bring_their_relations_though_those_are_drafts(ids, give, cleo):
    give(**AGGREGATED)
    give(spans={"entity": [ADA]}, relations={"link": []}, drafts=["link"])
    assert gold_of(cleo, ids[0])["relations"] == {"link": []}


def test_an_import_leaves_spans_under_a_curators_relations_and_yields_if_unfinished(
    ids, give, cleo
):
    give(**AGGREGATED)
    give(spans={"entity": [ADA]}, finished=False)
    finish(cleo, ids[0], layers=["link"])
    give(spans={"entity": [ADA]})
    assert gold_of(cleo, ids[0])["spans"] == {"entity": [ADA, ACME]}


@pytest.mark.parametrize("act", ["edit", "finish"])
def test_an_import_fails_if_a_curator_decides_while_it_runs(ids, give, cleo, monkeypatch, act):
    give(**AGGREGATED)
    add = Staging.add

    def add_then_decide(*arguments):
        add(*arguments)
        if act == "edit":
            cleo.edit(ids[0], span(4, 10, "ORG"), query=GOLD)
        else:
            finish(cleo, ids[0], layers=["link"])

    monkeypatch.setattr(Staging, "add", add_then_decide)
    assert "someone changed gold" in give(spans={"entity": [ADA]})["error"]
    assert ACME in gold_of(cleo, ids[0])["spans"]["entity"]


def test_and_if_they_join_the_spans_that_it_would_replace(ids, give, cleo, monkeypatch):
    give(spans=AGGREGATED["spans"], decided_by={"entity": MACE})
    add = Staging.add

    def add_then_join(*arguments):
        add(*arguments)
        cleo.edit(ids[0], {"op": "add", "layer": "link", **LINK}, query=GOLD)

    monkeypatch.setattr(Staging, "add", add_then_join)
    assert "someone changed gold" in give(spans={"entity": [ADA]})["error"]
    assert gold_of(cleo, ids[0])["spans"] == {"entity": [ADA, ACME]}
