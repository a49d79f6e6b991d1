"""Deleting documents, and what has to hold when they come back."""

import pytest
from django.http import Http404

from analysis.models import StoredEvaluation
from annotator.access import access_document
from annotator.corpus.edits import Edit
from annotator.deleting import actions, advancing, moving
from annotator.documents import reading
from annotator.models import Author, Deletion, Job, Project, StoredDocument, StoredSet, User
from annotator.work import pool
from annotator.work.saving import save_edits
from tests.deleting.conftest import delete, purge, restore, try_to_delete
from tests.web.conftest import LAYERS, marked, run_jobs, span
from tests.web.test_invitations import remove
from tests.web.walking import ok


def names(person, project):
    return [one["name"] for one in person.read(f"projects/{project}/documents/")["results"]]


def test_the_preview_says_whose_work_goes_and_only_that_is_deleted(admin, ana, ben, project):
    document = ana.label(project, span(0, 3, "PER"))
    ben.next(project)
    ok(admin.call(f"documents/{document}/send-back/?as=ana", {"comment": "Again."}))
    path = f"projects/{project}/documents/deletion/?name=d"
    seen = admin.read(path)
    assert seen | {"selection": ""} == {
        "documents": 3,
        "names": ["d1", "d2", "d3"],
        "work": [
            {"author": "ana", "finished": 1, "begun": 0},
            {"author": "ben", "finished": 0, "begun": 1},
        ],
        "open": 1,
        "sent_back": 1,
        "checks": 0,
        "selection": "",
    }
    admin.imports(project, [{"name": "d4", "text": "New."}])
    assert admin.call(path, {"selection": seen["selection"]}).status_code == 409
    assert try_to_delete(admin, project, "name=nothing").status_code == 409
    delete(admin, project, "label=PER")
    assert names(admin, project) == ["d2", "d3", "d4"]
    [event] = admin.read(f"projects/{project}/audit/?kind=deletion")["results"]
    assert (event["who"], event["what"]) == ("admin", "Deleted the document “d1”.")


def test_claims_and_sent_back_work_go_and_come_back(admin, ana, ben, project):
    document = ana.label(project, span(0, 3, "PER"))
    ben.next(project)
    ok(admin.call(f"documents/{document}/send-back/?as=ana", {"comment": "Again."}))
    deletion = delete(admin, project, f"document={document}")
    assert ben.edit(document, span(0, 3, "ORG")).status_code == 404
    assert admin.get(f"/api/v1/documents/{document}/").status_code == 404
    assert [one.next(project)["name"] for one in (ana, ben)] == ["d2", "d2"]
    assert restore(admin, deletion)["state"] == "restored"
    assert [one.next(project)["id"] for one in (ana, ben)] == [document, document]
    assert admin.call(f"deletions/{deletion}/restore/").status_code == 409
    assert admin.call(f"deletions/{deletion}/purge/").status_code == 409
    assert Project.objects.count() == 1


def test_the_claim_of_someone_removed_meanwhile_goes_to_others(admin, ana, ben, cleo, project):
    document = ana.label(project)
    ben.next(project)
    deletion = delete(admin, project)
    remove(admin, project, "ben")
    restore(admin, deletion)
    assert cleo.next(project)["id"] == document
    assert StoredSet.objects.get(author__name="ben").expired


def test_the_claim_of_someone_excluded_meanwhile_is_let_go(admin, ben, project):
    ben.next(project)
    deletion = delete(admin, project)
    path = f"/api/v1/projects/{project}/authors/{Author.objects.get(name='ben').pk}/"
    ok(admin.patch(path, {"excluded": True}, content_type="application/json"))
    restore(admin, deletion)
    assert StoredSet.objects.get(author__name="ben").expired
    assert StoredDocument.objects.get(name="d1").claims == 0


def test_a_document_belongs_to_the_deletion_that_reached_it_first(admin, project, monkeypatch):
    monkeypatch.setattr(actions, "REQUEST_SECONDS", 0)
    monkeypatch.setattr(moving, "DOCUMENTS_PER_QUERY", 1)
    slow, quick = delete(admin, project), delete(admin, project, "name=d3")
    advancing.carry_on()
    purge(admin, slow)
    restore(admin, quick)
    advancing.carry_on()
    assert names(admin, project) == ["d3"]


def test_a_bookmark_does_not_pass_over_what_is_restored(admin, ana, project, monkeypatch):
    monkeypatch.setattr(pool, "BOOKMARK_FROM", 0)
    deletion = delete(admin, project, "name=d1")
    ana.label(project), ana.label(project)
    assert ana.next(project) is None
    assert Author.objects.get(name="ana").bookmark
    StoredDocument.objects.update(moved_at=0)
    restore(admin, deletion)
    assert ana.next(project)["name"] == "d1"


def test_names_are_free_and_a_taken_one_is_reported(admin, project):
    admin.imports(project, [{"name": "d1 (restored)", "text": "A."}])
    deletion = delete(admin, project)
    newer = [{"name": name, "text": "Other."} for name in ("d1", "d2", "d2 (restored)")]
    assert admin.imports(project, newer)["state"] == "done"
    assert restore(admin, deletion)["renamed"] == 2
    assert admin.read(f"deletions/{deletion}/renamed/")["results"] == [
        {"old": "d1", "new": "d1 (restored 2)"},
        {"old": "d2", "new": "d2 (restored 2)"},
    ]
    records = admin.records(project)
    assert len(records) == 7
    assert records["d1"]["text"] == "Other."
    assert records["d1 (restored 2)"]["text"] == "Ada joined Acme."
    assert "d2 (restored 2)" in admin.get(f"/deleted/{deletion}/").text


def act(admin, project, action, **fields):
    return admin.call(f"projects/{project}/scheme/{action}/", fields)


def test_deleted_work_keeps_its_label_and_follows_a_merge(admin, ana, project):
    ana.label(project, span(0, 3, "PER"))
    deletion = delete(admin, project, "name=d1")
    refusal = act(admin, project, "remove", layer="entity", label="PER")
    assert refusal.status_code == 409
    assert "Deleted documents count" in refusal.text
    ok(act(admin, project, "merge", layer="entity", label="PER", to="ORG"))
    # Finishing left an empty answer there.
    ok(act(admin, project, "remove", layer="quality"))
    restore(admin, deletion)
    [work] = admin.records(project)["d1"]["annotations"]
    assert work["spans"]["entity"][0]["label"] == "ORG"
    assert "labels" not in work
    document = StoredDocument.objects.get(name="d1").pk
    ok(ana.edit(document, span(11, 15, "ORG")))


def test_a_label_can_go_once_its_documents_are_gone_for_good(admin, project):
    wrong = [{"name": "wrong", "text": "Ada.", "annotations": [marked("gold", (0, 3, "WHO"))]}]
    admin.imports(project, wrong)
    purge(admin, delete(admin, project, "name=wrong"))
    ok(act(admin, project, "remove", layer="entity", label="WHO"))


def test_a_save_that_was_let_in_before_the_deletion_is_not_confirmed(admin, ana, project, rf):
    document = ana.next(project)["id"]
    rf.user = User.objects.get(username="ana")
    member, row = access_document(rf, document)
    deletion = delete(admin, project)
    with pytest.raises(Http404):
        save_edits(row, member, [Edit("k", "add", "entity", start=0, end=3, label="PER")], None)
    restore(admin, deletion)
    assert StoredSet.objects.get().revision == 0
    assert StoredDocument.objects.get(pk=document).claims


def test_an_export_under_way_gives_no_document_without_its_work(admin, project, monkeypatch):
    monkeypatch.setattr(reading, "DOCUMENTS_PER_QUERY", 1)
    documents = reading.read_documents(Project.objects.get())
    next(documents)
    delete(admin, project, "name=d2")
    assert [one.name for one in documents] == ["d3"]


def test_a_round_without_documents_stops_holding_the_pool(admin, ana, project):
    fields = {"name": "Pilot", "count": 1, "people": ["ana"], "holds_pool": True}
    ok(admin.call(f"projects/{project}/rounds/start/", fields))
    delete(admin, project, "meta=round=Pilot")
    assert ana.next(project)


def test_it_waits_for_jobs_and_goes_on_after_a_crash(admin, monkeypatch):
    project = admin.create(layers=LAYERS)
    work = [marked("ann", (0, 3, "PER"))]
    admin.imports(project, [{"text": f"Ada {n}", "annotations": work} for n in range(7)])
    before = admin.export(project)
    admin.call(f"projects/{project}/exports/", {"to": "jsonl"})
    assert "is using the documents" in try_to_delete(admin, project).text
    run_jobs()
    monkeypatch.setattr(actions, "REQUEST_SECONDS", 0)
    monkeypatch.setattr(moving, "DOCUMENTS_PER_QUERY", 2)
    deletion = delete(admin, project)
    admin.call(f"projects/{project}/exports/", {"to": "jsonl"})
    advancing.carry_on()
    assert "2 of 7" in admin.get(f"/deleted/{deletion}/", headers={"HX-Request": "true"}).text
    run_jobs()
    with monkeypatch.context() as crashing:
        crashing.setattr(moving, "_hand_over", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            advancing.carry_on()
    Job.objects.create(project_id=project, background=True, state="running")
    advancing.carry_on()
    assert names(admin, project) == []
    assert Job.objects.get(background=True).state == "cancelled"
    assert restore(admin, deletion)["state"] == "restoring"
    advancing.carry_on()
    assert admin.export(project) == before
    # One that is half done can be taken back.
    restore(admin, delete(admin, project))
    advancing.carry_on()
    assert admin.export(project) == before
    assert set(Deletion.objects.values_list("state", flat=True)) == {"restored"}


def test_undoing_a_relabelling_passes_over_deleted_documents(admin, ana, project):
    ana.label(project, span(0, 3, "PER")), ana.label(project, span(0, 2, "PER"))
    made = ok(ana.call(f"projects/{project}/relabellings/", {"label": "PER", "to": "ORG"})).json()
    ok(ana.call(f"relabellings/{made['id']}/start/"))
    run_jobs()
    delete(admin, project, "name=d1")
    ok(ana.call(f"relabellings/{made['id']}/undo/"))
    run_jobs()
    assert Job.objects.latest("pk").result["summary"] == "Put back the label of 1 annotation."


def test_the_pages_delete_restore_and_purge(admin, project):
    page = f"/projects/{project}/documents/delete/?name=d1"
    assert "other documents" in admin.post(page, {"selection": "old"}).text

    def deleted():
        selection = admin.get(page).context["touched"]["selection"]
        return admin.post(page, {"selection": selection}).url

    first = deleted()
    assert "30 days" in admin.get("/deleted/").text
    assert "/deleted/" in admin.get("/").text
    assert "Restored" in admin.post(f"{first}restore/", follow=True).text
    second = deleted()
    assert "cannot be undone" in admin.get(f"{second}purge/").text
    assert "Nothing to restore" in admin.post(f"{second}purge/", follow=True).text
    assert names(admin, project) == ["d2", "d3"]


def test_a_cross_validation_quotes_no_deleted_document(admin):
    project = admin.create(layers=LAYERS)
    right = [marked("gold", (0, 3, "PER"))]
    documents = [{"text": f"Ada saw {n}.", "annotations": right} for n in range(30)]
    odd = {"name": "odd", "text": "Ada saw zebras.", "annotations": [marked("gold")]}
    admin.imports(project, [*documents, odd])
    path = f"projects/{project}/evaluations/"
    job = admin.done(admin.call(path, {"layer": "entity", "learner": "lexicon"}))

    def quoted():
        return [one["name"] for one in admin.read(f"{path}{job['id']}/contradictions/")["results"]]

    deletion = delete(admin, project, "name=odd")
    assert quoted() == []
    restore(admin, deletion)
    assert quoted() == ["odd"]
    assert b"zebras" in StoredEvaluation.objects.get().report
    purge(admin, delete(admin, project, "name=odd"))
    assert b"zebras" not in StoredEvaluation.objects.get().report
