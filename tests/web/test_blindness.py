"""Particular ways of asking for what is not one's own. test_access.py tries every address."""

from annotator.models import Author
from tests.web.conftest import Person, marked, span

SECRET = "only-ana-knows"


def test_one_annotator_asks_for_another_s_work_in_every_way(project, admin, ana, ben):
    document = ana.label(project, span(0, 3, "PER", SECRET))
    assert ben.next(project)["id"] == document
    calls, number = f"/api/v1/projects/{project}/", Author.objects.get(name="ana").pk
    own = f"/api/v1/documents/{document}/"
    for name in ("ana", "ANA", "person:ana", number):
        for url in (own, own + "history/"):
            assert ben.get(f"{url}?as={name}").status_code == 404
        for write in ("edits", "finish", "skip"):
            assert ben.call(f"documents/{document}/{write}/?as={name}").status_code == 404
    assert SECRET in admin.get(own + "history/?as=ana").text
    assert SECRET not in ben.get(own + "history/").text + ben.get(calls + "work/").text
    assert admin.read(f"projects/{project}/search/?label=PER")["results"]
    assert ben.read(f"projects/{project}/search/?label=PER")["results"] == []
    # She is refused in the same words as a name that nobody has.
    named, unknown = (ben.get(f"{calls}search/?author={name}") for name in ("ana", "zoe"))
    assert named.status_code >= 400
    assert named.text.replace("ana", "zoe") == unknown.text
    for path in ("export/", "documents/", "authors/", "comments/"):
        assert ben.get(calls + path).status_code == 403
    # Her span's id means nothing in his set.
    ben.edit(document, {"op": "delete", "layer": "entity", "id": SECRET})
    assert ana.work(document)["spans"]["entity"][0]["id"] == SECRET


def test_odd_addresses_get_404(project, admin):
    assert admin.get(f"/projects/{10**20}/").status_code == 404
    assert admin.get(f"/api/v1/projects/{project}/documents/?page=9").status_code == 404


def test_an_annotator_cannot_open_a_document_that_they_were_not_given(project, admin, ana):
    document = admin.read(f"projects/{project}/documents/")["results"][0]["id"]
    assert ana.get(f"/api/v1/documents/{document}/").status_code == 404
    assert ana.edit(document, span(0, 3, "PER")).status_code == 404


def test_an_annotator_is_not_shown_metadata(admin, ana):
    project = admin.create()
    admin.call(f"projects/{project}/members/", {"username": "ana"})
    admin.imports(project, [{"text": "Fine.", "meta": {"answer": SECRET}}])
    document = ana.next(project)
    assert SECRET not in str(document)
    assert admin.read(f"documents/{document['id']}/")["meta"] == {"answer": SECRET}


def test_an_annotator_cannot_create_a_project(project, ana):
    assert ana.call("projects/", {"name": "Mine"}).status_code == 403


def test_a_user_called_gold_is_a_person(project, admin):
    gold = Person("gold")
    admin.call(f"projects/{project}/members/", {"username": "gold"})
    record = {
        "name": "d1",
        "text": "Ada joined Acme.",
        "annotations": [marked("gold", (0, 3, "PER"))],
    }
    admin.imports(project, [record])
    document = gold.label(project)
    assert gold.work(document)["spans"] == {"entity": []}
    assert gold.get(f"/api/v1/documents/{document}/?as=gold").status_code == 404
    authors = [work["author"] for work in admin.records(project)["d1"]["annotations"]]
    assert authors == ["gold", "person:gold"]
