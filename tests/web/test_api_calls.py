"""The calls that do what a manager's pages do."""

import pytest
from django.test import Client

from annotator.models import Project, User
from tests.web.conftest import marked, run_jobs, span

RULE = {"layer": "entity", "label": "ORG", "kind": "phrases", "pattern": "acme\nzenith"}


def send(person, method, path, fields=None):
    return getattr(person, method)(f"/api/v1/{path}", fields or {}, "application/json")


def column(person, path, field):
    return [one[field] for one in person.read(path)["results"]]


def test_who_am_i(project, admin, cleo):
    assert cleo.read("me/") == {
        "username": "cleo",
        "administrator": False,
        "may_create_projects": False,
        "memberships": [{"project": project, "role": "curator"}],
    }
    assert admin.read("me/")["administrator"]


def test_settings_that_are_left_out_stay(project, admin, cleo):
    path = f"projects/{project}/"
    assert send(admin, "patch", path, {"description": "Wire copy"}).status_code == 200
    assert send(admin, "patch", path, {"name": "Wire"}).status_code == 200
    assert list(send(admin, "patch", path, {"overlap": 0}).json()["fields"]) == ["overlap"]
    assert send(cleo, "patch", path, {"name": "Mine"}).status_code == 403
    stored = Project.objects.values_list("name", "description", "overlap").get()
    assert stored == ("Wire", "Wire copy", 2)


def test_guidelines_can_be_sent_back_as_read_and_are_not_cleared_by_accident(project, admin):
    path = f"projects/{project}/guidelines/"
    reply = send(admin, "put", path, {"text": "*Names*"}).json()
    assert send(admin, "put", path, reply).json() == reply
    assert send(admin, "put", path).status_code == 400
    assert admin.read(path)["html"] == "<p><em>Names</em></p>\n"


def test_a_new_account_signs_in_with_the_password_that_it_was_given(project, admin):
    path = f"projects/{project}/accounts/"
    added = admin.call(path, {"username": "dev"}).json()
    assert (added["is_new"], added["role"]) == (True, "annotator")
    dev = Client()
    dev.post("/sign-in/", {"username": "dev", "password": added["password"]})
    assert dev.post(f"/api/v1/projects/{project}/next/").status_code == 200
    chosen = admin.call(path, {"username": "eve", "password": "four-red-kites", "role": "curator"})
    assert chosen.json()["password"] is None
    assert list(admin.call(path, {"username": "fay", "password": "1234"}).json()["fields"]) == [
        "password"
    ]


def test_no_call_resets_a_password_or_makes_an_account_of_a_slip(project, admin):
    taken = {"username": "ANA", "password": "four-red-kites"}
    assert admin.call(f"projects/{project}/accounts/", taken).status_code == 400
    assert User.objects.get(username="ana").check_password("pw")
    assert admin.call(f"projects/{project}/members/", {"username": "anna"}).status_code == 400
    assert not User.objects.filter(username="anna").exists()


def test_roles_change_and_a_removed_member_s_work_stays(project, admin, ana):
    members = f"projects/{project}/members/"
    ana.label(project, span(0, 3, "PER"))
    assert send(admin, "patch", members + "Ben/", {"role": "curator"}).status_code == 200
    assert column(admin, members + "?role=curator", "username") == ["ben", "cleo"]
    assert send(admin, "patch", members + "ben/", {"role": ""}).status_code == 400
    assert send(admin, "delete", members + "ana/").status_code == 204
    assert send(admin, "delete", members + "ana/").status_code == 404
    assert ana.get(f"/api/v1/projects/{project}/").status_code == 404
    assert admin.records(project)["d1"]["annotations"][0]["author"] == "ana"
    assert "only manager" in send(admin, "delete", members + "admin/").json()["detail"]


def test_authors_and_progress(project, admin, ana, ben):
    ana.label(project)
    ben.label(project)
    ana.next(project)
    work = [marked("kim", (0, 2, "PER")), marked("model:old", (0, 2, "ORG")), marked("gold")]
    admin.imports(project, [{"name": "d4", "text": "Cy left.", "annotations": work}])
    path = f"projects/{project}/"
    assert column(admin, path + "authors/?kind=model&kind=gold", "author") == ["gold", "model:old"]
    roles = {one["author"]: one["role"] for one in admin.read(path + "authors/")["results"]}
    assert (roles["kim"], roles["cleo"]) == (None, "curator")
    assert admin.read(path + "progress/") == {
        "documents": 4,
        "complete": 1,
        "begun": 2,
        "gold": 1,
        "finished": 3,
        "needed": 8,
    }
    people = admin.read(path + "progress/people/")["results"]
    assert [tuple(one.values()) for one in people] == [("ana", 1, 1), ("ben", 1, 0), ("kim", 1, 0)]


def test_comments_are_filtered_and_paged_one_by_one(project, cleo, ana, ben):
    remarks = [{"op": "comment", "text": "A name?", "start": 0, "end": 3}]
    first = ana.label(project, *remarks, {"op": "comment", "text": "Look", "kind": "flag"})
    ben.call(f"documents/{ben.next(project)['id']}/skip/", {"reason": "Too hard"})
    second = ana.label(project, {"op": "comment", "text": "Fine"})
    path = f"projects/{project}/comments/"
    found = cleo.read(path + "?page_size=1")
    assert found["count"] == 4
    [one] = found["results"]
    assert (one["document"], one["name"], one["author"], one["end"]) == (first, "d1", "ana", 3)
    assert column(cleo, path + "?kind=flag&kind=skip", "text") == ["Look", "Too hard"]
    assert column(cleo, path + "?author=ben", "text") == ["Too hard"]
    assert column(cleo, path + f"?document={second}", "text") == ["Fine"]
    assert cleo.get(f"/api/v1/{path}?author=bem").status_code == 404


def test_a_cancelled_import_adds_nothing_and_a_finished_one_stays(project, admin):
    job = admin.start_import(project, [{"name": "late", "text": "Late."}]).json()["id"]
    jobs = f"projects/{project}/jobs/"
    assert column(admin, jobs + "?state=queued&state=running", "id") == [job]
    assert admin.call(f"jobs/{job}/cancel/").json()["state"] == "cancelled"
    run_jobs()
    assert "late" not in admin.records(project)
    [done] = column(admin, jobs + "?state=done", "id")
    assert admin.call(f"jobs/{done}/cancel/").json()["state"] == "done"
    assert column(admin, jobs + "?queue=models", "id") == []


def test_only_an_untouched_document_is_given_back(project, ana, ben):
    finished, work = ana.label(project), f"projects/{project}/work/"
    ben.label(project)
    held = ana.next(project)["id"]
    assert column(ana, work, "document") == [finished, held]
    assert column(ana, work + "?state=open", "name") == ["d2"]
    assert ana.call(f"documents/{held}/give-back/").status_code == 204
    assert column(ana, work, "document") == [finished]
    ana.edit(ana.next(project)["id"], span(0, 2, "PER"))
    assert ana.call(f"documents/{held}/give-back/").json()["code"] == "conflict"


def test_a_listed_preset_can_be_added_and_a_writable_format_exported(project, admin):
    presets = {one["name"]: one["layers"] for one in admin.read("presets/")["results"]}
    fields = {"layers": presets["sentiment"]}
    added = send(admin, "patch", f"projects/{project}/scheme/", fields).json()
    assert added["layers"][-1] == presets["sentiment"][-1]
    formats = {one["name"]: one for one in admin.read("formats/")["results"]}
    assert (formats["conllu"]["writable"], formats["conllu"]["suffix"]) == (True, ".conllu")


def test_rules_make_a_model_that_can_be_downloaded_and_turned_off(project, admin, ana, ben):
    path = f"projects/{project}/"
    rule = admin.call(path + "rules/", RULE | {"ignore_case": True}).json()
    assert admin.read(path + "rules/?layer=entity")["results"] == [rule]
    assert admin.read(path + "rules/?layer=pos")["results"] == []
    admin.done(admin.call(path + "runs/rules/", {"layer": "entity"}))
    [model] = admin.read(path + "models/?suggesting=true")["results"]
    assert (model["description"], model["documents"]) == ("1 rule.", 3)
    assert ana.next(project)["suggestions"][0]["spans"]["entity"][0]["start"] == 11
    file = f"{path}models/{model['id']}/file/"
    download = admin.get(f"/api/v1/{file}", headers={"Accept": "application/octet-stream"})
    assert download.content == admin.get(f"/{file}").content
    assert send(admin, "patch", f"{path}models/{model['id']}/").status_code == 400
    send(admin, "patch", f"{path}models/{model['id']}/", {"suggesting": False})
    assert ben.next(project)["suggestions"] == []
    assert admin.read(path + "models/?suggesting=true")["results"] == []
    assert send(admin, "delete", f"{path}rules/{rule['id']}/").status_code == 204
    assert admin.read(path + "rules/")["results"] == []


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"layer": "links"}, "layer"),
        ({"layer": "link"}, "kind"),
        ({"label": "LOC"}, "label"),
        ({"kind": "regex", "pattern": "("}, "pattern"),
        ({"pattern": ["Acme", "Zenith"]}, "pattern"),
        ({"ignore_case": "no"}, "ignore_case"),
    ],
)
def test_a_bad_rule_names_its_field(project, admin, change, field):
    reply = admin.call(f"projects/{project}/rules/", RULE | change)
    assert (reply.status_code, list(reply.json()["fields"])) == (400, [field])


def test_a_manager_changes_nothing_of_another_project(project, admin):
    rule = admin.call(f"projects/{project}/rules/", RULE).json()["id"]
    admin.done(admin.call(f"projects/{project}/runs/rules/", {"layer": "entity"}))
    [model] = column(admin, f"projects/{project}/models/", "id")
    other = f"projects/{admin.create()}/"
    replies = [
        send(admin, "delete", f"{other}rules/{rule}/"),
        send(admin, "delete", f"{other}members/ana/"),
        send(admin, "patch", f"{other}models/{model}/", {"suggesting": False}),
        admin.get(f"/api/v1/{other}models/{model}/file/"),
    ]
    assert [reply.status_code for reply in replies] == [404] * 4
