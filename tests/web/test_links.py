"""Making a crowd link, and what its page says before money is spent."""

from datetime import UTC, datetime

import pytest

from analysis.crowd.models import Link, Outcome
from annotator.audit.models import AuditEvent
from annotator.models import StoredDocument
from tests.web.workers import MOOD, Visitor, records

RETURN = "https://app.prolific.com/submissions/complete?cc="


@pytest.fixture
def links(admin):
    """The address of the links of a project with 40 documents for 3 people each, and 10 checks."""
    project = admin.create(layers=[MOOD], overlap=3)
    admin.imports(project, records(40, practice=1, check=10))
    return f"projects/{project}/links/"


def make(admin, links, **fields):
    reply = admin.call(links, fields)
    assert reply.status_code == 201, reply.content
    return reply.json()


def change(admin, links, link, **fields):
    return admin.patch(f"/api/v1/{links}{link['id']}/", fields, "application/json")


def page_fields(form):
    """What a browser would send of the form as it was shown."""
    fields = {one.name: one.value() for one in form if one.value() not in (None, False)}
    fields.pop("endings", None)
    for outcome, code, address in form.ending_rows():
        fields |= {f"{outcome}_code": code, f"{outcome}_address": address}
    return fields


def faults(admin, links, link):
    found = admin.read(f"{links}{link['id']}/readiness/")["faults"]
    return " ".join(one["text"] for one in found)


def test_the_defaults_are_a_prolific_study_that_a_worker_can_complete(admin, links):
    link = make(admin, links, most_items=2, check_percent=0)
    assert link["address"].endswith(f"/w/{link['token']}/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}")
    assert len({one["code"] for one in link["endings"].values()}) == len(Outcome)
    assert all(one["address"] == RETURN + one["code"] for one in link["endings"].values())
    worker = Visitor().join(Link.objects.get())
    worker.call(stage="consent", agree=True)
    assert worker.do_all()["code"] == link["endings"]["completed"]["code"]
    funnel = admin.read(f"{links}{link['id']}/")["workers"]
    assert (funnel["stages"]["ended"], funnel["outcomes"]["completed"]) == (1, 1)
    assert not any(link["token"] in one.what for one in AuditEvent.objects.all())


def test_a_code_and_its_prolific_address_follow_each_other(admin, links):
    link = make(admin, links, endings={"completed": {"address": RETURN + "ONE"}})
    assert link["endings"]["completed"]["code"] == "ONE"
    for given, code in [
        ({"code": "TWO"}, "TWO"),
        ({"code": "THREE", "address": RETURN + "TWO"}, "THREE"),
        ({"code": "THREE", "address": RETURN + "FOUR"}, "FOUR"),
        ({"code": f" {RETURN}FIVE "}, "FIVE"),
    ]:
        endings = change(admin, links, link, endings={"completed": given}).json()["endings"]
        assert endings == link["endings"] | {"completed": {"code": code, "address": RETURN + code}}


def test_another_platform_has_its_own_parameter_and_no_prolific_address(admin, links):
    link = change(admin, links, make(admin, links), platform="connect").json()
    assert link["id_parameter"] == "participantId"
    assert link["address"].endswith(f"/{link['token']}/")
    assert not any(one["address"] for one in link["endings"].values())
    assert "?who={{%PROLIFIC_PID%}}" in make(admin, links, id_parameter="who")["address"]


def test_what_was_read_can_be_sent_back(admin, links):
    link = make(admin, links, closes_at="2030-01-31T17:00:00+01:00", questions="Age?\n- 1\n-2")
    link = admin.read(f"{links}{link['id']}/")
    assert link["closes_at"] == "2030-01-31T16:00:00Z"
    assert link["questions"] == [{"text": "Age?", "choices": ["1", "2"]}]
    assert admin.patch(f"/api/v1/{links}{link['id']}/", link, "application/json").json() == link


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("endings", {"completed": {"address": "javascript:alert(1)"}}),
        ("endings", {"completed": {"address": "ftp://platform.example/"}}),
        ("endings", {"completed": {"code": "a\0b"}}),
        ("endings", {"completed": {"cod": "A"}}),
        ("endings", {"finished": {"code": "A"}}),
        ("questions", "- a choice with no question"),
        ("questions", "Age?\nAge?"),
        ("questions", [{"text": "a\0"}]),
        ("closes_at", 5),
        ("closes_at", "9999-12-31T23:59:59-10:00"),
        ("most_items", 0),
        ("most_workers", 10**20),
        ("pass_mark", 101),
        ("reward", "nan"),
        ("id_parameter", "a&b"),
        ("platform", "other"),
    ],
)
def test_a_bad_setting_is_refused_by_name(admin, name, value):
    reply = admin.call(f"projects/{admin.create()}/links/", {name: value})
    assert (reply.status_code, list(reply.json()["fields"])) == (400, [name])
    assert not Link.objects.exists()


def test_the_page_makes_a_sound_study_from_its_defaults(admin, links, settings):
    settings.PUBLIC_URL = "https://lab.example"
    fields = page_fields(admin.get(f"/{links}new/").context["form"])
    typed = {"instructions": "Read.", "most_items": 40, "most_workers": fields["most_workers"] + 1}
    when = {"closes_at": "2030-07-01T12:00", "time_zone": "America/New_York"}
    page = admin.post(f"/{links}new/", fields | typed | when, follow=True)
    link = Link.objects.get()
    assert link.closes_at == datetime(2030, 7, 1, 16, tzinfo=UTC)
    assert link.endings["stopped"]["code"] == fields["stopped_code"]
    assert "1 Jul 2030, 16:00 UTC" in page.text
    assert f"https://lab.example/w/{link.token}/" in page.text
    assert not page.context["readiness"].faults


def test_saving_the_page_changes_only_what_was_changed(admin, links):
    link = make(admin, links, questions="Age?\n- 1\nWhy?", closes_at="2030-01-31T17:00Z")
    edit = f"/{links}{link['id']}/edit/"
    fields = page_fields(admin.get(edit).context["form"])
    refused = admin.post(edit, fields | {"completed_address": "nowhere"})
    assert "Completed: A return address must be whole" in refused.text
    admin.post(edit, fields | {"completed_address": RETURN + "PASTED"})
    link["endings"]["completed"] = {"code": "PASTED", "address": RETURN + "PASTED"}
    assert admin.read(f"{links}{link['id']}/") == link


def test_what_is_amiss_is_said(admin, links):
    bare = f"projects/{admin.create()}/links/"
    same = {"completed": {"code": "A"}, "stopped": {"code": "A"}}
    said = faults(admin, bare, make(admin, bare, consent="", endings=same))
    wanted = "SPANWISE_URL|no layer|no instructions|consent|Another outcome|no gold checks|no work"
    assert [one for one in wanted.split("|") if one not in said] == []
    assert "should get 20 checks, and the project has only 10" in faults(
        admin, links, make(admin, links, most_items=80, check_percent=25)
    )
    assert "only 2 checks" in faults(admin, links, make(admin, links, most_items=8))


@pytest.mark.parametrize(
    ("items", "room", "needed", "fault"),
    [(10, 11, 12, "left short"), (10, 12, 12, ""), (10, 30, 12, "you pay"), (500, 3, 3, "")],
)
def test_room_is_set_against_the_work(admin, links, items, room, needed, fault):
    link = make(admin, links, most_items=items, most_workers=room, check_percent=0)
    supply = admin.read(f"{links}{link['id']}/readiness/")["supply"]
    assert (supply["free_places"], supply["workers_needed"]) == (120, needed)
    said = faults(admin, links, link)
    assert fault in said
    assert ("Filling" in said) == bool(fault)


def test_a_worker_at_work_is_counted_on_for_the_rest_of_their_items(admin, links):
    link = make(admin, links, most_items=10, most_workers=12, check_percent=0, consent="")
    worker = Visitor().join(Link.objects.get())
    for _ in range(4):
        worker.do()
    supply = admin.read(f"{links}{link['id']}/readiness/")["supply"]
    assert (supply["workers_needed"], supply["room"]) == (11, 11)


def test_a_copy_is_the_same_study_at_a_new_address(admin, links):
    link = make(admin, links, instructions="Read.", closes_at="2020-01-01T00:00Z")
    assert link["state"] == "closed"
    admin.post(f"/{links}{link['id']}/copy/")
    copy, original = admin.read(links)["results"]
    assert original == link
    assert (copy["state"], copy["instructions"]) == ("open", "Read.")
    assert copy["token"] != link["token"]
    assert copy["endings"]["completed"] != link["endings"]["completed"]


@pytest.mark.parametrize(("deed", "state"), [("close", "closed"), ("revoke", "revoked")])
def test_closing_leaves_a_worker_their_code_and_revoking_does_not(admin, links, deed, state):
    link = make(admin, links, consent="", check_percent=0, most_workers=1)
    worker = Visitor().join(Link.objects.get())
    worker.do()
    worker.next()
    assert admin.read(f"{links}{link['id']}/")["state"] == "full"
    assert admin.post(f"/{links}{link['id']}/{deed}/", follow=True).context["state"] == state
    assert StoredDocument.objects.filter(claims=1).count() == (deed == "close")
    if deed == "close":
        assert worker.do_all()["code"] == link["endings"]["completed"]["code"]
    else:
        assert worker.read().status_code >= 400
