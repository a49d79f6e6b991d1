import pytest

from annotator.models import AuditEvent, StoredDocument
from tests.sharing.conftest import change
from tests.web.dashboards import words
from tests.web.test_queue import names_for

FORM = {"overlap": 1, "doubled_percent": 25, "pool": "on", "claim_length": 2, "claim_unit": "hour"}


def doubled():
    return list(StoredDocument.objects.order_by("pk").values_list("doubled", flat=True))


def test_the_page_says_what_the_settings_add_up_to_before_and_after_saving(sixty, admin):
    url = f"/projects/{sixty}/sharing/"
    admin.imports(sixty, [{"text": "For trying workers.", "meta": {"check": True}}])
    assert "60 documents go to 2 people: 120 annotation sets in all" in admin.get(url).text
    total = "45 documents go to 1 person, and 15 drawn by lot to 2: 75 annotation sets in all"
    assert total in admin.post(url, FORM, headers={"HX-Request": "true"}).text
    assert not any(doubled())
    assert total in admin.post(url, FORM, follow=True).text
    stored = admin.read(f"projects/{sixty}/")
    assert (stored["overlap"], stored["claim_minutes"], sum(doubled())) == (1, 120, 15)
    assert "expire after 2 hours" in AuditEvent.objects.latest("pk").what
    admin.post(url, FORM | {"claim_unit": "never", "overlap": 4})
    assert admin.read(f"projects/{sixty}/")["claim_minutes"] == 0
    assert "need 5 people, and the project has 4 members" in words(admin.get(url).text)
    assert "up to a year" in admin.post(url, FORM | {"claim_length": ""}).text


@pytest.mark.parametrize(
    "given", [{"doubled_percent": 101}, {"claim_minutes": -1}, {"pool": "no"}, {"overlap": 0}]
)
def test_a_bad_setting_is_refused_by_name(project, admin, given):
    assert change(admin, project, **given).json()["fields"].keys() == given.keys()


def test_one_setting_leaves_the_others(project, admin, ana):
    before = admin.read(f"projects/{project}/")
    assert change(admin, project, pool=False).json() == before | {"pool": False}
    assert change(admin, project, name="New").json() == before | {"pool": False, "name": "New"}
    assert names_for(ana, project) == []


def test_a_smaller_share_is_part_of_the_larger(sixty, admin):
    change(admin, sixty, doubled_percent=50)
    half = doubled()
    change(admin, sixty, doubled_percent=10)
    assert (sum(half), sum(doubled())) == (30, 6)
    assert all(was for was, still in zip(half, doubled(), strict=True) if still)


def test_documents_that_arrive_singly_have_their_one_chance(admin):
    project = admin.create()
    change(admin, project, doubled_percent=40)
    for n in range(25):
        before = doubled()
        admin.imports(project, [{"text": f"Text {n}."}])
        assert doubled()[:-1] == before
    # Ten are expected, with a standard deviation of 2.4.
    assert 2 <= sum(doubled()) <= 18
