import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from analysis.models import StoredRule
from annotator.models import Author, Job
from tests.web.conftest import LAYERS, Person, marked, run_jobs, span

# The least that each page and call needs. A new one fails the walk until it is listed.
NEEDS = {
    "nothing": "healthz sign-in setup",
    "account": """projects account sign-out api-projects api-me api-presets api-formats
        api-schema reference swagger-script swagger-styles revoke-token
        import-archive arrival api-arrivals api-arrival""",
    "annotator": """search inconsistencies preview-relabelling relabelling api-search
        api-search-count api-inconsistencies api-relabellings api-relabelling
        api-relabelling-targets api-relabelling-start api-relabelling-undo
        project next scheme editor give-back earlier later guidelines api-guidelines
        api-project api-next api-document api-edits api-finish api-skip api-history layer
        export-scheme api-scheme api-work api-give-back""",
    "curator": """adjudication adjudicated adjudicate adjudicate-next accept-unanimous
        api-adjudication api-adjudicated api-adjudicate api-adjudicate-next api-accept-unanimous
        api-decide api-adjudicate-send-back
        aggregate api-aggregation api-distributions
        sent-back withdraw api-sent-back api-send-back
        dashboard-summary dashboard-cases dashboard-filters report api-trends api-cases api-report
        api-targets api-rounds
        model model-layer model-errors yardsticks evaluations evaluation api-model-scores
        api-model-errors api-yardsticks api-anchoring api-evaluations api-evaluation
        api-contradictions dashboard-models anchoring model-anchoring
        comments dashboard dashboard-layer documents api-documents api-agreement
        api-scores api-tokens api-tokens-preview api-authors api-comments api-progress
        api-people-progress""",
    "manager": """new-project edit-guidelines settings add-preset import import-mapping export
        download people role overlap job cancel-job models suggesting model-file run
        rules edit-rule move-rule delete-rule preview-rules learned-rules api-preview-rules
        api-rule-presets api-learned-rules
        checks check rescore api-checks api-checks-summary api-check api-rescore
        start-baseline start-evaluation splits api-splits
        archive api-archive api-exports api-download
        import-reread api-import-preview api-import-again
        api-members api-imports api-export api-job api-run api-scheme-action import-scheme
        new-layer edit-layer label label-list attribute scheme-action api-member api-accounts
        api-jobs api-cancel-job api-suggestions suggestions api-models api-model api-model-file
        api-rules
        api-rule target rounds""",
}
RANKS = list(NEEDS)
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
SECRET = "only-ana-knows"


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield pattern.name, prefix + str(pattern.pattern)


@pytest.fixture
def urls(project, admin, ana, ben):
    """Every URL by name, in a project where ana, gold and a model have work on ben's document."""
    document = ana.label(project, span(0, 3, "PER", SECRET))
    ben.next(project)
    admin.edit(document, span(0, 3, "ORG", SECRET), query="?as=gold")
    rule = StoredRule.objects.create(
        project_id=project, layer=2, label=1, kind="regex", pattern="A"
    )
    admin.done(admin.call(f"projects/{project}/runs/rules/", {"layer": "entity"}))
    admin.post(f"/projects/{project}/export/", {"to": "jsonl"})
    run_jobs()
    values = {
        "project_id": project,
        "document_id": document,
        "job_id": Job.objects.latest("pk").pk,
        "author_id": Author.objects.get(kind="model").pk,
        "rule_id": rule.pk,
        "layer_id": 2,
        "relabelling_id": ben.call(
            f"projects/{project}/relabellings/", {"label": "PER", "to": "ORG"}
        ).json()["id"],
        "kind": "rules",
        "name": "penn",
        "token": "wrong",
        "username": "ana",
    }
    return {
        name: re.sub(r"<\w+:(\w+)>", lambda part: str(values[part[1]]), route)
        for name, route in routes()
    }


def test_every_url_is_listed(urls):
    assert set(urls) == {name for names in NEEDS.values() for name in names.split()}


@pytest.mark.parametrize(
    ("rank", "refusals"),
    [("nothing", {302, 401}), ("account", {404}), ("annotator", {403}), ("curator", {403})],
)
def test_nobody_gets_past_their_role(urls, ben, cleo, rank, refusals):
    client = {"annotator": ben, "curator": cleo, "nothing": Client()}.get(rank) or Person("olga")
    for higher in RANKS[RANKS.index(rank) + 1 :]:
        for name in NEEDS[higher].split():
            replies = [client.generic(method, urls[name]) for method in METHODS]
            statuses = {reply.status_code for reply in replies} - {405}
            # That page is in no project, so there is nothing to hide.
            expected = {403} if (rank, name) == ("account", "new-project") else refusals
            assert statuses, name
            assert statuses <= expected, name
            assert all(
                reply.get("Location", "/sign-in/").startswith("/sign-in/") for reply in replies
            )


def test_a_manager_reaches_nothing_through_their_own_project(urls, project, admin):
    olga, other = Person("olga"), admin.create(layers=LAYERS, name="Other")
    admin.call(f"projects/{other}/members/", {"username": "olga", "role": "manager"})
    assert [one["id"] for one in olga.read("projects/")["results"]] == [other]
    assert "News" not in olga.get("/").text
    ana = Author.objects.get(name="ana").pk
    borrowed = [urls[name] for name in ("suggesting", "model-file", "delete-rule")]
    for url in [*borrowed, f"/projects/{project}/people/{ana}/role/"]:
        url = url.replace(f"/projects/{project}/", f"/projects/{other}/")
        replies = [olga.get(url), olga.post(url, {"role": "manager"})]
        assert {reply.status_code for reply in replies} == {404, 405}, url
    olga.imports(other, "Hello.", "a.txt")
    assert olga.get(f"/api/v1/documents/{olga.next(other)['id']}/?as=ana").status_code == 404


def test_odd_addresses_get_404(project, admin):
    assert admin.get(f"/projects/{10**20}/").status_code == 404
    assert admin.get(f"/api/v1/projects/{project}/documents/?page=9").status_code == 404


def test_an_annotator_sees_nothing_of_colleagues_or_gold(urls, admin, ben):
    assert SECRET in admin.get(urls["api-document"]).text
    for name, url in urls.items():
        for query in ("", "?as=ana", "?as=gold"):
            responses = [ben.get(url + query)]
            if name in ("api-next", "api-edits"):
                responses.append(ben.post(url + query))
            for response in responses:
                content = response.getvalue()
                assert SECRET.encode() not in content, url + query
                assert b'"ana"' not in content, url + query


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


def test_a_session_cannot_write_without_the_csrf_token(project, ana):
    ana.handler.enforce_csrf_checks = True
    assert ana.call(f"projects/{project}/next/").status_code == 403
    assert ana.post(f"/projects/{project}/next/").status_code == 403
