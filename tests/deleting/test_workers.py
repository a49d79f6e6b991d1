"""Workers whose documents are deleted go on, and keep their credit."""

from analysis.crowd.models import Worker
from tests.deleting.conftest import delete, every_row, purge, restore
from tests.web.walking import ok
from tests.web.workers import Visitor, records, study


def standing(admin, link):
    return admin.read(f"projects/{link.project_id}/workers/{Worker.objects.get().pk}/")


def test_an_item_in_hand_counts_and_credit_outlasts_the_purge(admin):
    link = study(admin)
    visitor = Visitor().join(link)
    comment = {"key": "k", "op": "comment", "id": "c", "text": "It says plain 0."}
    ok(visitor.call(f"items/{visitor.next()['id']}/edits/", edits=[comment]))
    visitor.do()
    item = visitor.next()
    deletions = [delete(admin, link.project_id, f"name=doc-{n}") for n in (0, 1)]
    assert "withdrawn" in visitor.choose(item).json()["reason"]
    shown = visitor.read(f"items/{item['id']}/").json()
    assert (shown["text"], shown["open"]) == ("", False)
    assert visitor.call(f"items/{item['id']}/finish/").json()["next"]["text"] == "plain 2"
    assert visitor.do_all()["code"] == "CODE-completed"
    before = standing(admin, link)
    for one in deletions:
        assert purge(admin, one)["state"] == "purged"
    assert standing(admin, link) == before
    assert before["items"] == 3
    left = repr({name: rows for name, rows in every_row().items() if name != "AuditEvent"})
    assert "plain 2" in left
    assert not any(one in left for one in ("plain 0", "plain 1", "doc-0"))


def test_deleting_the_test_in_hand_fails_nobody_and_scores_stay(admin):
    link = study(admin, records(practice=1, test=2))
    visitor, project = Visitor().join(link), link.project_id
    visitor.next()
    delete(admin, project, "name=practice")
    assert visitor.do()["stage"] == "test"
    assert visitor.next()["stage"] == "test"
    delete(admin, project, "name=test")
    assert visitor.next()["stage"] == "task"
    assert admin.read(f"projects/{project}/checks/rescoring/")["workers"] == []
    assert [one.score for one in visitor.items()] == [None, 1, None, None]


def test_erasing_a_worker_reaches_their_deleted_comments(admin):
    link = study(admin)
    visitor, project = Visitor().join(link), link.project_id
    comment = {"key": "k", "op": "comment", "id": "c", "text": "I am Ada"}
    ok(visitor.call(f"items/{visitor.next()['id']}/edits/", edits=[comment]))
    deletion = delete(admin, project)
    assert "I am Ada" in repr(every_row())
    ok(admin.call(f"projects/{project}/workers/{Worker.objects.get().pk}/erase/"))
    assert "I am Ada" not in repr(every_row())
    restore(admin, deletion)
    assert b"[erased]" in admin.export(project)
