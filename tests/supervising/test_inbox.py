import pytest

from annotator.models import Sighting


def comment(id, text, **more):
    return {"op": "comment", "id": id, "text": text, **more}


@pytest.fixture
def document(project, ana, ben):
    """Ana comments, Ben skips, and then Ana flags."""
    document = ana.next(project)["id"]
    ana.edit(document, comment("c", "Which <b>Ada</b>?", start=0, end=3))
    ben.call(f"documents/{ben.next(project)['id']}/skip/", {"reason": "Not English"})
    ana.edit(document, comment("f", "Cut off", kind="flag"))
    return document


def listed(client, project, query=""):
    return client.read(f"projects/{project}/inbox/{query}")["results"]


def mark(client, project, ids, done):
    path = f"/api/v1/projects/{project}/inbox/"
    return client.patch(path, {"ids": ids, "done": done}, "application/json")


def test_entries_come_newest_first_and_lead_to_their_place(project, document, cleo):
    flag, skip, first = listed(cleo, project)
    assert [one["kind"] for one in (flag, skip, first)] == ["flag", "skip", "comment"]
    assert (first["words"], first["url"]) == ("Ada", f"/documents/{document}/?as=ana#0")
    assert listed(cleo, project, "?kind=skip") == listed(cleo, project, "?q=BEN") == [skip]
    assert listed(cleo, project, "?q=cut") == [flag]
    assert "Which &lt;b&gt;" in cleo.get(f"/projects/{project}/comments/").text


def test_done_is_stored_undoable_and_ends_with_a_rewrite(project, document, ana, cleo, admin):
    flag, skip, _ = (one["id"] for one in listed(cleo, project))
    assert mark(cleo, project, [flag, skip], True).json() == {"open": 1}
    assert admin.read(f"projects/{project}/overview/")["open_comments"] == 1
    assert [one["id"] for one in listed(admin, project, "?state=done")] == [flag, skip]
    assert mark(cleo, project, [skip], False).json() == {"open": 2}
    ana.edit(document, comment("f", "Cut off, and garbled", kind="flag"))
    assert [one["kind"] for one in listed(cleo, project)] == ["flag", "skip", "comment"]
    assert mark(cleo, project, [flag], True).status_code == 404
    assert mark(admin, admin.create(), [skip], True).status_code == 404


def test_the_page_offers_to_undo(project, document, cleo):
    ids = " ".join(one["id"] for one in listed(cleo, project))
    path = f"/projects/{project}/comments/done/"
    page = cleo.post(path, {"done": ids}, follow=True).text
    assert "Everything is done" in page
    assert f'name="reopen" value="{ids}"' in page
    assert "3 open" in cleo.post(path, {"reopen": ids}, follow=True).text
    assert "rewritten or deleted" in cleo.post(path, {"done": "1-gone"}, follow=True).text


def test_reading_a_comment_is_a_sighting_and_reading_a_skip_is_not(project, document, cleo):
    listed(cleo, project, "?kind=skip")
    assert not Sighting.objects.exists()
    listed(cleo, project)
    assert set(Sighting.objects.values_list("document", "author__name")) == {(document, "cleo")}
