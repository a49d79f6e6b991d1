"""Excluded people, and work that was given for a purpose, in every figure and file."""

import json

import pytest
from click.testing import CliRunner

from analysis import learners
from analysis.runs.examples import labelled_documents
from annotator.corpus.document import text_hash
from annotator.models import Answer, Author, Project, StoredDocument, StoredSet
from annotator.work.places import set_excluded
from spanwise.cli import spanwise
from tests.web.conftest import run_jobs

LAYERS = [{"name": "mood", "kind": "document", "labels": ["bad", "good"]}]


def said(author, label, **fields):
    return {"author": author, "labels": {"mood": [label]}, **fields}


def record(name, *works, **fields):
    return {"name": name, "text": f"The text of {name}.", "annotations": list(works), **fields}


CORPUS = [
    record("d1", said("a", "good"), said("b", "good"), said("spam", "bad", excluded=True)),
    record("d2", said("a", "bad"), said("b", "bad"), said("c", "good", purpose="check")),
    record("d3", said("a", "good"), said("b", "bad"), said("c", "bad", purpose="tiebreak")),
    record("d4", said("spam", "bad", excluded=True), said("c", "bad", purpose="test")),
    record("d5", said("a", "good"), said("spam", "bad", excluded=True)),
    record("k", said("gold", "good"), said("c", "bad", purpose="practice"), meta={"check": "yes"}),
]


@pytest.fixture
def project(admin):
    project = admin.create(layers=LAYERS, overlap=2)
    assert admin.imports(project, CORPUS)["notes"] == {}
    return project


def exclude(name, excluded=True):
    set_excluded(Author.objects.get(name=name), excluded)


def command(*arguments):
    result = CliRunner().invoke(spanwise, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def gold_in(records):
    return {
        one["name"]: work["labels"]["mood"]
        for one in records
        for work in one["annotations"]
        if work["author"] == "gold" and work["finished"]
    }


def aggregate(admin, project):
    choices = {"method": "majority", "confidence": 0}
    return admin.done(admin.call(f"projects/{project}/aggregation/", choices))


def test_agreement_is_that_of_the_first_annotators_alone(admin, project):
    report = admin.read(f"projects/{project}/agreement/")
    assert (report["annotators"], report["documents"]) == (2, 3)
    # Two of three alike, where chance gives 2/3 * 1/3 + 1/3 * 2/3.
    assert report["measures"]["cohen_kappa"]["value"] == pytest.approx((2 / 3 - 4 / 9) / (5 / 9))
    assert {name: count for name, count in report["left_out"].items() if count} == {
        "single_finisher": 1,
        "excluded": 3,
        "excluded_people": 1,
        **dict.fromkeys(("practice", "test", "check", "tiebreak"), 1),
    }
    [case] = admin.read(f"projects/{project}/agreement/cases/")["results"]
    assert (case["name"], [one["authors"] for one in case["versions"]]) == ("d3", [["a"], ["b"]])
    assert admin.read(f"projects/{project}/agreement/trends/")["without_round"] == 3
    exclude("spam", False)
    report = admin.read(f"projects/{project}/agreement/")
    assert (report["annotators"], report["documents"], report["left_out"]["excluded"]) == (3, 4, 0)


def test_the_dashboard_and_the_report_say_what_was_left_out(admin, project):
    assert "The work of 1 excluded person" in admin.get(f"/projects/{project}/dashboard/").text
    assert "By 1 excluded person" in admin.get(f"/projects/{project}/dashboard/layers/1/").text
    report = admin.get(f"/api/v1/projects/{project}/agreement/report/").getvalue().decode()
    assert (
        "We excluded 3 answers by 1 disqualified annotator, 1 practice answer, 1 answer to a "
        "qualification test and 1 answer to gold checks."
    ) in report
    assert "which gave a majority on 1 of the 1 that differed" in report


def test_progress_asks_each_document_for_its_own_number_of_people(admin, ana, project):
    def complete():
        found = admin.read(f"projects/{project}/documents/?state=complete")["results"]
        return [one["name"] for one in found]

    StoredDocument.objects.filter(name="d2").update(doubled=True)
    expected = {"documents": 5, "complete": 2, "begun": 2, "gold": 0, "finished": 8, "needed": 12}
    assert admin.read(f"projects/{project}/progress/") == expected
    assert complete() == ["d1", "d3"]

    admin.call(f"projects/{project}/members/", {"username": "ana"})
    claim = {"author": Author.objects.get(name="ana"), "expired": True}
    StoredSet.objects.create(document=StoredDocument.objects.get(name="d4"), **claim)
    assert admin.read(f"projects/{project}/progress/") == expected
    people = admin.read(f"projects/{project}/progress/people/")["results"]
    assert [tuple(one.values()) for one in people] == [
        ("a", 4, 0),
        ("b", 3, 0),
        ("c", 1, 0),
        ("ana", 0, 0),
    ]


def test_adjudication_compares_the_people_who_count_and_waits_for_workers(admin, project):
    here = f"projects/{project}/adjudication/"
    ids = dict(StoredDocument.objects.values_list("name", "pk"))
    for name, people in (("d1", ["a", "b"]), ("d2", ["a", "b"]), ("d3", ["a", "b", "c"])):
        shown = admin.read(f"documents/{ids[name]}/adjudication/")["adjudication"]
        assert [one["name"] for one in shown["people"]] == people
    worker = Author.objects.create(project_id=project, kind="person", name="w 1", is_worker=True)
    claim = StoredSet.objects.create(document_id=ids["d1"], author=worker)
    StoredDocument.objects.filter(name="d2").update(doubled=True)
    rows = [(one["name"], one["people"], one["to_finish"]) for one in admin.read(here)["results"]]
    assert rows == [("d3", 3, 0), ("d1", 2, 1), ("d2", 2, 1)]
    assert "Accepted 0" in admin.done(admin.call(f"{here}unanimous/"))["summary"]
    StoredSet.objects.filter(pk=claim.pk).update(expired=True)
    admin.done(admin.call(f"{here}unanimous/"))
    assert gold_in(admin.records(project).values()) == {"d1": ["good"], "k": ["good"]}
    exclude("b")
    assert admin.read(f"projects/{project}/aggregation/")["out_of_date"] == 1


def test_an_aggregate_is_out_of_date_until_it_is_made_again(admin, project):
    def out_of_date():
        return admin.read(f"projects/{project}/aggregation/")["out_of_date"]

    aggregate(admin, project)
    whole = {"d1": ["good"], "d2": ["bad"], "d3": ["bad"], "k": ["good"]}
    assert (gold_in(admin.records(project).values()), out_of_date()) == (whole, 0)
    answers = Answer.objects.filter(set__author__kind="person").count()
    exclude("a")
    exclude("b")
    assert out_of_date() == 3
    for page in ("aggregate/", "dashboard/layers/1/"):
        assert "out of date on 3 documents" in admin.get(f"/projects/{project}/{page}").text
    assert list(aggregate(admin, project)["notes"].values()) == [2]
    assert (gold_in(admin.records(project).values()), out_of_date()) == ({"k": ["good"]}, 0)
    assert Answer.objects.filter(set__author__kind="person").count() == answers
    exclude("a", False)
    exclude("b", False)
    aggregate(admin, project)
    assert gold_in(admin.records(project).values()) == whole


def test_models_learn_from_the_same_work_on_the_site_and_from_a_file(admin, project, tmp_path):

    row = Project.objects.get(pk=project)
    names = ["d1", "d2", "d3", "d5"]
    examples = labelled_documents(row, row.scheme.layer("mood")).order_by("name")
    assert [one.name for one in examples] == names
    (export := tmp_path / "export.jsonl").write_bytes(admin.export(project))
    command("train", export, "--model", "classifier", "-o", tmp_path / "m")
    trained_on = learners.load(str(tmp_path / "m")).trained_on
    assert trained_on == {text_hash(f"The text of {name}.") for name in names}


def test_an_export_gives_the_same_figures_to_commands_and_in_a_new_project(
    admin, project, tmp_path
):
    (export := tmp_path / "export.jsonl").write_bytes(admin.export(project))
    site = admin.read(f"projects/{project}/agreement/")
    from_file = json.loads(command("agree", export, "--json").stdout)
    assert from_file == {name: site[name] for name in from_file}
    copy = admin.create(layers=LAYERS, overlap=2)
    admin.imports(copy, export.read_bytes())
    for call in ("agreement", "progress"):
        assert admin.read(f"projects/{copy}/{call}/") == admin.read(f"projects/{project}/{call}/")
    assert admin.export(copy) == export.read_bytes()
    claims = StoredDocument.objects.filter(project=copy).order_by("name")
    assert [one.claims for one in claims] == [2, 2, 3, 0, 1, 0]

    aggregate(admin, project)
    result = command("aggregate", export, "--method", "majority")
    in_file = gold_in(map(json.loads, result.stdout.splitlines()[1:]))
    # A command also gives gold to a document that one person finished.
    assert in_file == gold_in(admin.records(project).values()) | {"d5": ["good"]}
    assert "3 × excluded person's annotation set left out" in result.stderr


def test_an_import_neither_excludes_nor_reinstates_someone_known(admin, project):
    job = admin.imports(
        project, [record("d6", said("a", "bad", excluded=True), said("spam", "bad"))]
    )
    assert sorted(job["notes"]) == [
        "annotation set that does not count, as its author is excluded",
        "annotation set that the file excludes, and that counts as its author is not excluded",
    ]
    assert [one.name for one in Author.objects.filter(excluded=True)] == ["spam"]
    assert StoredDocument.objects.get(name="d6").claims == 1


@pytest.mark.parametrize(
    ("query", "authors", "says"),
    [
        ("to=csv", "a b gold", "tiebreak left out, as the format cannot mark it"),
        ("to=csv&work=counted", "a b c gold", "tiebreak written as if it were ordinary work"),
        ("to=csv&work=all", "a b c gold spam", "gold check written as if it were ordinary work"),
        ("to=jsonl&work=first", "a b gold", "practice left out, as that work was not chosen"),
    ],
)
def test_an_export_says_what_it_did_with_such_work(admin, project, tmp_path, query, authors, says):
    reply = admin.get(f"/api/v1/projects/{project}/export/?{query}")
    assert says in reply["Spanwise-Notes"]
    (export := tmp_path / "export").write_bytes(reply.getvalue())
    lines = command("convert", export, "--to", "jsonl").stdout.splitlines()[1:]
    found = {
        work["author"] for one in map(json.loads, lines) for work in one.get("annotations", ())
    }
    assert " ".join(sorted(found)) == authors


def test_the_export_page_offers_the_choice(admin, project):
    page = f"/projects/{project}/export/"
    assert 'name="work"' in admin.get(page).text
    job = admin.post(page, {"to": "jsonl", "work": "counted"}).url
    run_jobs()
    content = admin.get(f"{job}download/").getvalue()
    assert (b'"tiebreak"' in content, b'"spam"' in content) == (True, False)


def test_the_fields_are_for_people_and_another_use_of_their_names_is_dropped(admin, project):
    job = admin.imports(project, [record("x", said("gold", "bad", excluded=True))])
    assert "only a person's work can be excluded" in job["error"]
    job = admin.imports(project, [record("x", said("a", "bad", purpose="tagging"))])
    assert list(job["notes"]) == [
        "field 'purpose' in annotations left out, as it is in another form"
    ]
