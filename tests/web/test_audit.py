from datetime import UTC, datetime

import pytest

from analysis.models import StoredRule
from annotator.audit.recording import record
from annotator.models import AuditEvent, Author, Project
from tests.web.conftest import marked, run_jobs, span
from tests.web.test_invitations import invite, join, remove
from tests.web.test_resets import add, link_for, use
from tests.web.workers import make_link


@pytest.fixture
def new_events(project, admin):
    """Gives the events since it was last called, oldest first."""
    seen = set()

    def read():
        events = admin.read(f"projects/{project}/audit/")["results"][::-1]
        new = [(one["who"], one["kind"], one["what"]) for one in events if one["id"] not in seen]
        seen.update(one["id"] for one in events)
        return new

    read()
    return read


def test_roles_invitations_and_resets_are_logged_once_each(project, admin, new_events):
    add(admin, project, "ana", "annotator")
    assert new_events() == []
    add(admin, project, "ana", "curator")
    remove(admin, project, "ana")
    add(admin, project, "ana")
    join(invite(admin, project), "dev")
    use(link_for(admin, "dev"))
    events = new_events()
    number = events[3][2].split()[2].rstrip(",")
    made = f"Made invitation {number}, for one person to join as an annotator within 7 days."
    assert events == [
        ("admin", "role", "Made ana a curator, who was an annotator."),
        ("admin", "role", "Removed ana, who was a curator."),
        ("admin", "role", "Brought back ana as an annotator."),
        ("admin", "invitation", made),
        ("dev", "invitation", f"Accepted invitation {number}, from admin."),
        ("dev", "role", "Added dev as an annotator."),
        ("admin", "reset", "Made a link to reset the password of dev."),
        ("dev", "reset", "Set a new password, by a link from admin."),
    ]


def test_what_is_refused_or_only_tried_is_not_logged(project, admin, new_events):
    assert admin.delete(f"/api/v1/projects/{project}/members/admin/").status_code == 400
    tried = admin.call(f"projects/{project}/scheme/remove/", {"layer": "pos", "dry_run": True})
    assert tried.status_code == 200
    assert admin.get(f"/api/v1/projects/{project}/export/?to=nothing").status_code == 400
    assert new_events() == []


def test_changes_to_the_scheme_and_deletions_are_logged(project, admin, new_events):
    def logged(*kinds, saying):
        events = new_events()
        assert [one[:2] for one in events] == [("admin", kind) for kind in kinds]
        assert saying in events[-1][2]

    admin.call(
        f"projects/{project}/scheme/rename/", {"layer": "entity", "label": "PER", "to": "WHO"}
    )
    logged("scheme", saying="WHO")
    admin.call(f"projects/{project}/scheme/remove/", {"layer": "pos"})
    logged("scheme", "deletion", saying="pos")
    admin.imports(project, [{"text": "In May.", "annotations": [marked("zoe", (3, 6, "DATE"))]}])
    logged("scheme", saying="DATE")
    rule = StoredRule.objects.create(
        project_id=project, layer=2, label=1, kind="regex", pattern="A+"
    )
    admin.delete(f"/api/v1/projects/{project}/rules/{rule.pk}/")
    logged("deletion", saying="A+")


def test_every_way_of_taking_data_out_is_logged(project, admin, ana, ben, new_events):
    for one in (ana, ben):
        one.label(project, span(0, 3, "PER"))
    StoredRule.objects.create(project_id=project, layer=2, label=1, kind="regex", pattern="A")
    admin.done(admin.call(f"projects/{project}/runs/rules/", {"layer": "entity"}))
    model = Author.objects.filter(kind="model").latest("pk").pk
    page, call = f"/projects/{project}/", f"/api/v1/projects/{project}/"

    def logged(reply):
        assert reply.status_code in (200, 202, 302), reply.request
        assert [one[:2] for one in new_events()] == [("admin", "export")], reply.request

    for door in (call + "export/", call + "agreement/report/", page + "dashboard/report/"):
        logged(admin.get(door))
    logged(admin.get(call + "aggregation/distributions/?layer=entity"))
    link = make_link(project).pk
    for root in (page, call):
        logged(admin.get(f"{root}links/{link}/review/file/"))
        logged(admin.get(f"{root}models/{model}/file/"))
    for door in (page + "export/", call + "exports/", page + "archive/", call + "archive/"):
        logged(admin.post(door, {"to": "jsonl"} if "export" in door else {}))
        run_jobs()
        job = Project.objects.get(pk=project).jobs.filter(queue="files").latest("pk").pk
        logged(admin.get(f"{'/api/v1' if door.startswith(call) else ''}/jobs/{job}/download/"))


def test_the_log_is_filtered_and_paged(project, admin):
    AuditEvent.objects.all().delete()
    for n in range(120):
        record(Project.objects.get(), None, "crowd" if n % 2 else "sharing", f"<b>Event {n}.")
    AuditEvent.objects.filter(what__endswith=" 7.").update(
        who="ana", at=datetime(2020, 5, 1, 23, 59, tzinfo=UTC)
    )
    admin.create(name="Other")
    for query, count in {
        "": 120,
        "kind=crowd": 60,
        "who=ANA": 1,
        "contains=event+11": 11,
        "since=2020-05-01&until=2020-05-01": 1,
        "since=2020-05-02&until=9999-12-31": 119,
    }.items():
        assert admin.read(f"projects/{project}/audit/?{query}")["count"] == count, query
        page = admin.get(f"/projects/{project}/audit/?{query}").text
        assert page.count("&lt;b&gt;Event") == min(count, 50), query
    assert len(admin.read(f"projects/{project}/audit/?page=2")["results"]) == 20
    assert list(admin.get(f"/api/v1/projects/{project}/audit/?since=x").json()["fields"]) == [
        "since"
    ]
    assert "valid date" in admin.get(f"/projects/{project}/audit/?since=x").text


def test_nothing_writes_to_the_log_s_addresses(project, admin):
    for url in (f"/projects/{project}/audit/", f"/api/v1/projects/{project}/audit/"):
        for method in ("POST", "PUT", "PATCH", "DELETE"):
            assert admin.generic(method, url).status_code == 405
