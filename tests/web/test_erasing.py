"""Erasing workers' personal data. tests/running/test_erasing.py looks in the files on disk."""

import pytest
from django.apps import apps
from django.conf import settings

from analysis.crowd.models import Worker
from analysis.supervising.inbox import every_comment, set_done
from tests.web.conftest import run_jobs, upload
from tests.web.workers import Visitor, records, study

PARTS = ("id", "answer", "draft", "comment", "deleted", "flag", "skip")


def private(name):
    return [f"{name}-{part}-xq" for part in PARTS]


def work(link, name):
    given_id, answer, draft, comment, deleted, flag, skip = private(name)
    worker = Visitor().join(link, given_id)
    worker.call(stage="questions", answers={"Where?": answer})
    said = [("c", draft), ("c", comment), ("d", deleted), ("d", None)]
    edits = [{"op": "comment", "id": id, "text": text} for id, text in said]
    edits.append({"op": "comment", "kind": "flag", "text": flag, "start": 0, "end": 2})
    edits = [{"key": f"e{n}", **one} for n, one in enumerate(edits)]
    assert worker.call(f"items/{worker.next()['id']}/edits/", edits=edits).status_code == 200
    worker.do()
    assert worker.call(f"items/{worker.next()['id']}/skip/", reason=skip).status_code == 200
    worker.do_all()
    return worker


def stored(name):
    """Those of the worker's private words that are in any table or any stored file."""
    rows = [list(table._base_manager.values_list()) for table in apps.get_models()]
    files = [path.read_bytes() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    everything = repr((rows, files))
    return [words for words in private(name) if words in everything]


def figures(admin, link):
    project = f"projects/{link.project_id}"
    sheet = admin.read(f"{project}/links/{link.pk}/review/")
    rows = [row | {"given_id": None, "answers": None} for row in sheet["workers"]]
    documents = admin.records(link.project_id).values()
    sets = [work for one in documents for work in one.get("annotations", ())]
    labels = [
        work | {"comments": [c.get("kind") for c in work.get("comments", ())]} for work in sets
    ]
    inbox = sorted((one.set, one.comment.id, one.done) for one in every_comment(link.project))
    return (
        rows,
        labels,
        inbox,
        admin.read(f"{project}/agreement/"),
        admin.read(f"{project}/progress/"),
    )


@pytest.fixture
def link(admin, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    questions = [{"text": "Where?", "choices": []}]
    link = study(admin, records(6, check=2), most_items=4, check_percent=25, questions=questions)
    admin.patch(f"/api/v1/projects/{link.project_id}/", {"overlap": 2}, "application/json")
    return link


def test_one_worker_is_erased_and_every_figure_stays(admin, link):
    ida, _ = work(link, "ida"), work(link, "joe")
    project = f"projects/{link.project_id}"
    home = f"{project}/workers/{Worker.objects.get(given_id='ida-id-xq').pk}/"
    resume = admin.call(home + "resume/").json()["address"]
    export = admin.done(admin.call(f"{project}/exports/", {"to": "jsonl"}))
    admin.done(admin.call(f"{project}/archive/"))
    inbox = every_comment(link.project)
    flags = [f"{one.set}-{one.digest}" for one in inbox if one.comment.kind == "flag"]
    set_done(link.project, flags, True)
    before = figures(admin, link)
    preview = admin.read(home + "erase/")
    assert preview == {"workers": 1, "questionnaires": 1, "comments": 3, "files": 2}
    assert stored("ida") == private("ida")

    assert admin.call(home + "erase/").json() == preview
    assert (stored("ida"), stored("joe")) == ([], private("joe"))
    assert figures(admin, link) == before
    assert admin.get(f"/api/v1/jobs/{export['id']}/download/").status_code == 404
    assert ida.read().status_code >= 400
    assert "CODE" not in ida.post(resume, follow=True).text
    assert admin.call(home + "resume/").status_code == 409
    assert admin.call(home + "erase/").json()["workers"] == 0


def test_a_link_s_workers_are_erased_after_a_look_at_what_goes(admin, link):
    work(link, "ida"), work(link, "joe")
    page = f"/projects/{link.project_id}/links/{link.pk}/erase/"
    assert "platform id of 2 workers" in admin.get(page).text
    assert stored("ida") == private("ida")
    assert "Erased the personal data of 2 workers" in admin.post(page, follow=True).text
    assert stored("ida") == stored("joe") == []
    assert "nothing left to erase" in admin.get(page).text


def test_exports_hold_no_platform_id_and_no_answer_to_a_question(admin, link):
    work(link, "ida")
    export = admin.export(link.project_id).decode()
    assert [words for words in private("ida")[:4] if words in export] == ["ida-comment-xq"]


def test_the_comments_of_a_worker_who_came_in_an_archive_can_be_erased(admin, link):
    work(link, "ida")
    job = admin.done(admin.call(f"projects/{link.project_id}/archive/"))["id"]
    archive = admin.get(f"/api/v1/jobs/{job}/download/").getvalue()
    admin.post("/api/v1/archives/", {"file": upload(archive, "a.zip")})
    run_jobs()
    worker = Worker.objects.get(given_id=None)
    project = f"projects/{worker.project_id}/"
    for page in ("", "edit/", "review/"):
        assert admin.get(f"/{project}links/{worker.link_id}/{page}").status_code == 200
    home = f"{project}workers/{worker.pk}/"
    assert f"{home}erase/" in admin.get(f"/{home}").text
    assert b"ida-comment" in admin.export(worker.project_id)
    assert admin.call(home + "erase/").json()["comments"] == 3
    assert b"ida-" not in admin.export(worker.project_id)
    assert f"{home}erase/" not in admin.get(f"/{home}").text
