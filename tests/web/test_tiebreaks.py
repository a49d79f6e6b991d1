"""One more person where the first ones disagree."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from annotator.models import Author, Project, StoredDocument, StoredSet
from annotator.work.places import set_excluded
from tests.web.conftest import Person, marked, run_jobs
from tests.web.test_counting import LAYERS, command, record, said

NOTE = {"name": "note", "kind": "document", "free_text": True}


def mood(label):
    return {"op": "label", "layer": "mood", "labels": [label]}


def share(admin, project, **settings):
    url = f"/api/v1/projects/{project}/"
    assert admin.patch(url, settings, content_type="application/json").status_code == 200
    run_jobs()


def state():
    """Whether the document is disputed, and who its tiebreakers are."""
    extra = StoredSet.objects.filter(purpose="tiebreak").values_list("author__name", flat=True)
    return StoredDocument.objects.get().disputed, list(extra)


def team_project(admin, names, documents):
    project = admin.create(layers=[*LAYERS, NOTE], overlap=2)
    for name in names:
        admin.call(f"projects/{project}/members/", {"username": name})
    admin.imports(project, [record(f"d{n}") for n in range(documents)])
    Project.objects.update(tiebreaks=True)
    return project


@pytest.fixture
def project(admin, ana, ben, cleo):
    return team_project(admin, ["ana", "ben", "cleo"], 1)


@pytest.fixture
def disputed(project, ana, ben):
    ana.label(project, mood("good"))
    assert state() == (False, [])
    return ben.label(project, mood("bad"))


def test_people_who_agree_get_no_third_whatever_their_notes_say(project, ana, ben, cleo):
    for person, note in ((ana, "Easy"), (ben, "Hard")):
        person.label(project, mood("good"), {"op": "label", "layer": "note", "labels": [note]})
    assert cleo.next(project) is None


def test_work_that_was_reopened_is_judged_when_it_is_finished_again(project, ana, ben):
    document = ana.label(project, mood("good"))
    # As a correction does that breaks a constraint.
    StoredSet.objects.update(finished=False)
    ben.label(project, mood("bad"))
    assert state() == (False, [])
    ana.call(f"documents/{document}/finish/")
    assert state() == (True, [])


def test_one_more_is_asked_and_is_not_told_why(admin, project, disputed, cleo):
    assert admin.read(f"projects/{project}/progress/")["needed"] == 3
    assert "tiebreak" not in json.dumps(cleo.next(project))
    assert cleo.label(project, mood("bad")) == disputed
    assert (state(), admin.next(project)) == ((True, ["cleo"]), None)
    report = admin.read(f"projects/{project}/agreement/?layer=mood")
    assert [one["author"] for one in report["people"]] == ["ana", "ben"]
    assert (report["tiebreaks"]["documents"], report["tiebreaks"]["settled"]) == (1, 1)
    assert admin.read(f"projects/{project}/progress/")["complete"] == 1


def test_whoever_opens_a_disputed_document_directly_breaks_the_tie(admin, disputed):
    admin.edit(disputed, mood("good"))
    admin.call(f"documents/{disputed}/finish/")
    assert state() == (True, ["admin"])


def test_the_switch_reaches_documents_that_are_finished(admin, project, disputed):
    share(admin, project, tiebreaks=False)
    assert state() == (False, [])
    share(admin, project, tiebreaks=True)
    assert state() == (True, [])
    share(admin, project, overlap=3)
    assert state() == (False, [])


def test_a_document_that_a_curator_has_decided_needs_nobody(admin, project, ana, ben):
    document = ana.label(project, mood("good"))
    admin.edit(document, mood("good"), query="?as=gold")
    admin.call(f"documents/{document}/finish/?as=gold")
    ben.label(project, mood("bad"))
    assert state() == (False, [])


def test_imported_disagreements_are_judged_too(admin, project):
    admin.imports(project, [record("d0", said("x", "good"), said("y", "bad"))])
    run_jobs()
    assert state() == (True, [])


@pytest.mark.parametrize(("name", "after"), [("ana", False), ("ben", True), ("cleo", True)])
def test_an_exclusion_has_the_dispute_judged_again(admin, project, disputed, cleo, name, after):
    cleo.label(project, mood("bad"))
    set_excluded(Author.objects.get(name=name), True)
    assert state() == (after, ["cleo"] if name == "cleo" else [])
    assert admin.read(f"projects/{project}/agreement/?layer=mood")["documents"] == 1
    assert bool(admin.next(project)) == after


def test_a_tiebreaker_at_work_becomes_a_first_annotator(project, disputed, cleo):
    cleo.next(project)
    set_excluded(Author.objects.get(name="ben"), True)
    assert state() == (False, [])
    cleo.label(project, mood("bad"))
    assert state() == (True, [])


def test_the_documents_are_given_apart(admin, tmp_path):
    ada, the = (0, 3, "PER"), (4, 8, "PER")
    other = (0, 3, "ORG")
    extra = {"purpose": "tiebreak"}
    corpus = [
        record("agreed", marked("a", ada), marked("b", ada)),
        record("settled", marked("a", ada, the), marked("b", ada), marked("c", ada, **extra)),
        record("unsettled", marked("a", ada), marked("b", other), marked("c", **extra)),
    ]
    project = admin.create(overlap=2)
    admin.imports(project, corpus)
    found = admin.read(f"projects/{project}/agreement/")["tiebreaks"]
    assert [found[name] for name in ("documents", "differed", "settled")] == [2, 2, 1]
    # Twice the matching pairs of spans, over the spans in each pair of answers.
    assert found["without"]["value"] == pytest.approx(2 * 1 / (3 + 2))
    assert found["including"]["value"] == pytest.approx(2 * 3 / (8 + 4))

    (export := tmp_path / "export.jsonl").write_bytes(admin.export(project))
    assert "2 2 1 0.4000 0.5000" in " ".join(command("agree", export).stdout.split())
    for choice, documents in (("yes", 2), ("no", 1)):
        site = admin.read(f"projects/{project}/agreement/?tiebreak={choice}")
        file = json.loads(command("agree", export, "--json", "--tiebreak", choice).stdout)
        assert (site["documents"], site["measures"]) == (documents, file["measures"])
    page = f"/projects/{project}/dashboard/layers/1/"
    assert "part=tiebreaks" in admin.get(page).text
    part = admin.get(f"{page}?part=tiebreaks", headers={"HX-Request": "true"}).text
    assert ("settled 1 of the 2 documents" in part, "?tiebreak=yes" in part) == (True, True)
    assert admin.get(f"/api/v1/projects/{project}/agreement/?tiebreak=x").status_code == 400


def test_every_kind_of_layer_is_given_apart_whoever_is_chosen(admin):
    def work(author, way, **fields):
        spans = [{"id": f"s{n}", "start": n, "end": n + 1, "label": "X"} for n in (0, 2, 4)]
        return {
            "author": author,
            "tags": {"pos": ["N", "NV"[way], "N"]},
            "spans": {"entity": spans},
            "relations": {"link": [{"source": "s0", "target": f"s{2 + 2 * way}", "label": "to"}]},
            "chains": {"same": [["s0", f"s{2 + 2 * way}"]]},
            "labels": {"mood": [["bad", "good"][way]]},
            **fields,
        }

    project = admin.create(overlap=2)
    works = [work("a", 0), work("b", 1), work("c", 1, purpose="tiebreak")]
    admin.imports(project, [{"text": "A b c", "annotations": works}])
    for layer in ("pos", "entity", "link", "same", "mood"):
        for people, differed in (("", layer != "entity"), ("&without=a", 0), ("&person=c", 0)):
            found = admin.read(f"projects/{project}/agreement/?layer={layer}{people}")["tiebreaks"]
            assert (found["documents"], found["differed"], found["settled"]) == (
                1,
                differed,
                differed,
            )
    for to in ("html", "latex"):
        assert admin.get(f"/api/v1/projects/{project}/agreement/report/?to={to}").status_code == 200


@pytest.mark.django_db(transaction=True)
def test_two_who_finish_at_once_are_compared():
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time")
    people, together = [Person("ana"), Person("ben")], Barrier(2, timeout=20)
    project = team_project(Person("admin", is_superuser=True), ["ana", "ben"], 8)

    def work(person, label):
        try:
            while document := person.next(project):
                person.edit(document["id"], mood(label))
                together.wait()
                person.call(f"documents/{document['id']}/finish/")
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, people, ["good", "bad"]))
    assert StoredDocument.objects.filter(disputed=True).count() == 8
