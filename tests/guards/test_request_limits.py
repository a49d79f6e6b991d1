"""Each limit on a request, just past its edge, under caps on memory and time."""

import pytest

from analysis.learners.rules.model import Rules, RulesModel
from analysis.learners.rules.rule import Rule
from annotator.corpus.limits import MAX_GUIDELINES_LENGTH
from annotator.corpus.scheme import parse_scheme
from annotator.projects.guidelines import as_html
from tests.guards.capping import capped
from tests.learners.documents import spaced
from tests.postgres import only_on_sqlite
from tests.web.conftest import LAYERS, admin, ana, ben, cleo, project, span, upload  # noqa: F401
from tests.web.walking import FORM_TYPE


def layer(**fields):
    return {"layers": [{"name": "new", "kind": "span", **fields}]}


def rule(kind, pattern):
    return {"layer": "entity", "label": "PER", "kind": kind, "pattern": pattern}


def names(count):
    return [f"n{n}" for n in range(count)]


def edits(*batch):
    return {"edits": [{"key": f"k{n}", **one} for n, one in enumerate(batch)]}


EDITS = "/documents/{document}/edits/"
# The method, the path in the project or from the root, the body, and what the refusal says.
CALLS = [
    ("patch", "", {"name": "a" * 251}, "at most"),
    ("patch", "", {"description": "a" * 2001}, "at most 2000"),
    ("patch", "", {"overlap": 1001}, "1000"),
    ("patch", "", {"claim_minutes": 366 * 24 * 60 + 1}, "527040"),
    ("put", "guidelines/", {"text": "a" * 200_001}, "at most 200000"),
    ("put", "scheme/", {"layers": [{"name": n, "kind": "span"} for n in names(101)]}, "100 layers"),
    ("patch", "scheme/", layer(labels=names(20_001)), "20,000 labels"),
    ("patch", "scheme/", layer(labels=["a" * 251]), "250 characters"),
    (
        "patch",
        "scheme/",
        layer(attributes=[{"name": one, "kind": "text"} for one in names(101)]),
        "100 attributes",
    ),
    ("post", EDITS, edits(*[span(0, 3, "PER")] * 10_001), "10,000 edits"),
    ("post", EDITS, edits({"op": "comment", "text": "a" * 10_001}), "10,000 characters"),
    ("post", EDITS, edits(span(0, 3, "PER", "a" * 101)), "1,100"),
    ("post", "rules/", rule("regex", "a" * 2001), "2,000 characters"),
    ("post", "rules/", rule("regex", "((a{999}){999}){999}"), "repeats too much"),
    ("post", "rules/", rule("regex", "(" * 900 + ")" * 900), "nests too deeply"),
    ("post", "rules/", rule("regex", "(?R)"), "cannot call a group"),
    ("post", "rules/", rule("tokens", "(" * 21 + "a" + ")" * 21), "20 deep"),
    ("post", "rules/", rule("tokens", "a{1001}"), "at most 1,000"),
    ("post", "rules/", rule("phrases", "a" * 251), "250 characters"),
    ("post", "rules/", rule("phrases", ("a" * 199 + "\n") * 10_060), "2,000,000 characters"),
    ("get", "search/", {"q": "(a|aa)+$", "pattern": "true"}, "ran away"),
    ("get", "documents/", {"page_size": 1001}, "1000"),
    ("get", "agreement/", {"layer": "entity", "meta": [f"{n}=a" for n in names(21)]}, "at most 20"),
    ("post", "invitations/", {"people": 1001}, "1000"),
    ("post", "invitations/", {"days": 91}, "90"),
    ("post", "checks/", {"purpose": "check", "random": 1001}, "1000"),
    ("post", "links/", {"consent": "a" * 200_001}, "at most 200000"),
    ("post", "links/", {"questions": [{"text": one} for one in names(51)]}, "<= 50"),
    ("post", "links/", {"questions": [{"text": "a", "choices": names(301)}]}, "<= 300"),
    ("post", "links/", {"endings": {"completed": {"code": "a" * 101}}}, "100 characters"),
    ("post", "links/", {"most_workers": 1_000_001}, "1000000"),
]


def refusal(reply):
    assert 400 <= reply.status_code < 500, reply.content[:300]
    return reply.json()["detail"]


# A forked process cannot share a connection to PostgreSQL.
@only_on_sqlite
def test_a_request_past_a_limit_is_refused(admin, project):  # noqa: F811
    admin.imports(project, [{"text": "a" * 100 + "!"}])
    document, imports = admin.next(project)["id"], f"/api/v1/projects/{project}/imports/"

    def send_all():
        for method, path, fields, says in CALLS:
            path = (
                path.format(document=document) if path == EDITS else f"/projects/{project}/{path}"
            )
            kind = {} if method == "get" else {"content_type": "application/json"}
            said = refusal(getattr(admin, method)(f"/api/v1{path}", fields, **kind))
            assert says in said, (says, said)
        assert "20 MB" in refusal(admin.post(imports, b" " * (20 * 2**20 + 1), "application/json"))
        assert "500 MB" in refusal(admin.post(imports, {"a": 1}, CONTENT_LENGTH="524288001"))
        assert "JSON" in refusal(admin.post(imports, b'{"a": ' * 10**6, "application/json"))
        assert "number of" in refusal(admin.post(imports, "a=1&" * 10_001, FORM_TYPE))
        files = {"file": [upload("Ada.", f"{one}.txt") for one in names(5001)]}
        assert "number of files" in refusal(admin.post(imports, files))
        return "all refused"

    assert capped(send_all) == "all refused"


@pytest.mark.parametrize(
    ("rules", "text", "says"),
    [
        ([Rule("PER", "regex", "a")] * 201, "a", "1 to 200 rules"),
        ([Rule("PER", "regex", "(a|aa)+$")], "a" * 100 + "!", "ran away"),
    ],
    ids=["many", "slow"],
)
def test_rules_past_a_limit_are_stopped(rules, text, says):
    entity, document = parse_scheme(LAYERS).layer("entity"), spaced(text)
    assert says in capped(
        lambda: RulesModel(entity, Rules(rules), frozenset()).predict([document], "model:m")
    )


def filled(start, unit):
    return start + unit * ((MAX_GUIDELINES_LENGTH - len(start)) // len(unit))


MARKDOWN = {
    "quotes": filled("", ">"),
    "emphasis": filled("", "*a _"),
    "links": filled("", "[a]("),
    "a long address used often": filled(f"[a]: /{'b' * 100_000}\n\n", "[a] "),
    "tables of empty cells": filled("", "|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250 + "\n"),
}


@pytest.mark.parametrize("shape", MARKDOWN)
def test_the_worst_markdown_makes_a_page_of_bounded_size(shape):
    assert 0 < int(capped(lambda: len(as_html(MARKDOWN[shape])))) < 20 * MAX_GUIDELINES_LENGTH
