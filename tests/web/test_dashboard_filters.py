"""The same filters on pages, in calls and in the report."""

import io
import zipfile

import pytest

from tests.web.dashboards import PEOPLE, filled, headline, page, records, words
from tests.web.test_dashboard_figures import fleiss

DOCUMENTS = records(18)


@pytest.fixture
def project(admin):
    return filled(admin, DOCUMENTS)


def test_a_filter_gives_the_same_figure_everywhere(admin, project):
    for query, numbers, people in [
        ("round=main", range(9, 18), PEOPLE),
        ("round=main&round=pilot&split=none", range(0, 18, 3), PEOPLE),
        ("meta=genre%3DB&split=train", [1, 5, 7, 11, 13, 17], PEOPLE),
        ("meta=genre%3Da&meta=genre%3Db&meta=round%3Dpilot", range(9), PEOPLE),
        ("without=ann&round=pilot", range(9), PEOPLE[1:]),
        ("person=ann&person=cy", range(18), PEOPLE[::2]),
    ]:
        expected = fleiss([DOCUMENTS[n] for n in numbers], people)
        report = admin.read(f"projects/{project}/agreement/?layer=pos&{query}")
        assert report["measures"]["fleiss_kappa"]["value"] == pytest.approx(expected)
        assert (report["documents"], report["annotators"]) == (len(numbers), len(people))
        first = next(iter(report["measures"].values()))["value"]
        for rest in ("", "summary/"):
            assert headline(page(admin, project, "pos", f"{rest}?{query}")) == f"{first:.3f}"
        assert admin.read(f"projects/{project}/progress/?{query}")["documents"] == len(numbers)
        cases = admin.read(f"projects/{project}/agreement/cases/?layer=pos&{query}")["results"]
        assert {one["name"] for one in cases} <= {f"d{n}" for n in numbers}
        assert {by for one in cases for v in one["versions"] for by in v["authors"]} == set(people)
        file = admin.get(f"/api/v1/projects/{project}/agreement/report/?layer=pos&{query}")
        assert f"{expected:.3f}" in file.getvalue().decode()


def test_the_links_of_a_page_keep_its_filters(admin, project):
    dashboard = admin.get(f"/projects/{project}/dashboard/?round=main&person=&meta=").text
    for path in ("layers/1/summary/", "layers/1/", "report/"):
        assert f'{path}?round=main"' in dashboard
    html = page(admin, project, "pos", "?round=main")
    for link in ("cases/?round=main&amp;by=ann", "?round=main&amp;part=people&amp;sort=name"):
        assert link in html
    cases = page(admin, project, "pos", "cases/?round=main&first=N&second=V")
    assert 'cases/?first=N&amp;second=V" title="Remove this filter"' in cases


def test_an_unknown_value_or_name_is_an_error(admin, project):
    for query, cause in [
        ("person=zed", "no person 'zed'"),
        ("without=gold", "no person 'gold'"),
        ("round=Pilot", "no round 'Pilot' (the rounds: pilot, main)"),
        ("split=valid", "no split 'valid'"),
        ("meta=genre", "a field and its value"),
        ("meta=genre%3Dc", "no document's 'genre' is 'c'"),
        ("rounds=main", "no such name"),
    ]:
        for call in ("agreement/", "agreement/trends/", "agreement/report/", "scores/"):
            reply = admin.get(f"/api/v1/projects/{project}/{call}?layer=pos&{query}")
            assert (reply.status_code, cause in reply.json()["detail"]) == (400, True)
        for path in ("", "layers/1/", "layers/1/cases/", "report/"):
            reply = admin.get(f"/projects/{project}/dashboard/{path}?{query}")
            assert (reply.status_code, cause in words(reply.text)) == (400, True)


def test_filters_that_leave_nothing_say_so(admin, project):
    for query in ("?split=test", "?round=main&meta=round%3Dpilot"):
        assert "No document fits" in admin.get(f"/projects/{project}/dashboard/{query}").text
        assert "Nobody has finished this layer within" in page(admin, project, "entity", query)
        assert "No such cases" in page(admin, project, "entity", f"cases/{query}")


def test_the_report_and_its_tables_download(admin, project):
    admin.patch(
        f"/api/v1/projects/{project}/targets/", {"layer": "pos", "value": 0.123}, "application/json"
    )
    url = f"/projects/{project}/dashboard/report/"
    report = admin.get(url)
    assert report["Content-Disposition"] == 'attachment; filename="news-agreement.html"'
    text = report.getvalue().decode()
    assert all(one in text for one in ("0.123", "bob", "topics"))
    assert "bob" not in admin.get(f"{url}?pseudonyms=true&layer=pos").getvalue().decode()
    for to, suffix in (("csv", "csv"), ("latex", "tex")):
        files = zipfile.ZipFile(io.BytesIO(admin.get(f"{url}?to={to}&layer=pos").getvalue()))
        assert {name.rpartition(".")[2] for name in files.namelist()} == {suffix}
