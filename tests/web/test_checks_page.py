"""A manager marks documents, sees how workers did on them, and rescores."""

import json
from collections import Counter
from html import unescape

import pytest

from analysis.crowd import standing
from analysis.crowd.models import Worker
from annotator.models import Sighting, StoredDocument
from tests.web.conftest import LAYERS, TEXTS, marked
from tests.web.test_checks import given, worker_of
from tests.web.workers import MOOD, Visitor, make_link, records, study


def with_gold(labels, **meta):
    return [
        {"name": f"g{n}", "text": f"gold {n}", "meta": meta}
        | {"annotations": [{"author": "gold", "labels": {"mood": [label]}}]}
        for n, label in enumerate(labels)
    ]


def ids(*names):
    return [StoredDocument.objects.get(name=name).pk for name in names]


def mark(admin, link, purpose, *names, **fields):
    asked = {"purpose": purpose, "documents": ids(*names), **fields}
    return admin.call(f"projects/{link.project_id}/checks/", asked)


def listed(admin, link, query=""):
    rows = admin.read(f"projects/{link.project_id}/checks/{query}")["results"]
    return {row["name"]: row for row in rows}


def warnings(admin, project):
    return " ".join(admin.read(f"projects/{project}/checks/summary/")["warnings"])


def correct(admin, name, label):
    edit = {"op": "label", "layer": "mood", "labels": [label]}
    assert admin.edit(*ids(name), edit, query="?as=gold").status_code == 200


def test_marking_keeps_the_metadata_in_step(admin):
    link = study(admin, with_gold(["good"] * 2, genre="news"))
    assert mark(admin, link, "test", "g0").json() == {"changed": 1}
    assert mark(admin, link, "test", "g0").json() == {"changed": 0}
    assert admin.records(link.project_id)["g0"]["meta"] == {"genre": "news", "check": "test"}
    assert list(listed(admin, link, "?purpose=test")) == ["g0"]
    assert list(listed(admin, link, "?purpose=none&name=G")) == ["g1"]

    mark(admin, link, "none", "g0")
    assert admin.records(link.project_id)["g0"]["meta"] == {"genre": "news"}
    assert not StoredDocument.objects.exclude(purpose="").exists()


@pytest.mark.parametrize(
    ("asked", "why"),
    [
        ({"documents": ["g0", "doc-0"]}, "'doc-0' has no trusted gold"),
        ({"documents": ["elsewhere"]}, "has no document with the id"),
        ({"random": 2}, "too few unmarked documents"),
        ({"random": 1, "documents": ["g0"]}, "either choose"),
        ({}, "either choose"),
        ({"random": 1, "purpose": "none"}, "only marking"),
        ({"random": 1, "purpose": "tiebreak"}, "purpose"),
    ],
)
def test_bad_marking_changes_nothing(admin, asked, why):
    study(admin, [with_gold(["good"])[0] | {"name": "elsewhere"}])
    link = study(admin, records(1) + with_gold(["good"]))
    asked = {"purpose": "check", **asked, "documents": ids(*asked.get("documents", ()))}
    reply = admin.call(f"projects/{link.project_id}/checks/", asked)
    assert 400 <= reply.status_code < 500
    assert why in json.dumps(reply.json())
    assert not StoredDocument.objects.exclude(purpose="").exists()


def test_a_draw_is_spread_over_gold_s_answers(admin):
    labels = ["good"] * 40 + ["bad"] * 6
    link = study(admin, with_gold(labels))
    mark(admin, link, "check", random=10)
    assert Counter(labels[int(name[1:])] for name in listed(admin, link)) == {"good": 5, "bad": 5}


def test_one_answer_that_would_pass_is_pointed_out(admin):
    link = study(admin, with_gold(["good"] * 16 + ["bad"] * 4, check="check"), check_percent=25)
    link.most_items = 60
    link.save()
    assert "Always answering “good” scores 80% on the checks" in warnings(admin, link.project_id)
    mark(admin, link, "test", *(f"g{n}" for n in range(12)))
    said = warnings(admin, link.project_id)
    assert "scores 100% on the test" in said
    assert "should get 15 checks, and the project has 8" in said
    assert "on the checks" not in said


def test_marking_nothing_is_pointed_out_where_gold_is_mostly_empty(admin):
    project = admin.create(layers=[LAYERS[1]])
    golds = [marked("gold")] * 18 + [marked("gold", (0, 3, "PER"))] * 2
    shared = {"text": TEXTS["d1"], "meta": {"check": "yes"}}
    documents = [{"name": str(n), "annotations": [one]} | shared for n, one in enumerate(golds)]
    admin.imports(project, [*documents, {"name": "bare"} | shared])
    assert "Always answering nothing scores 90%" in warnings(admin, project)
    assert "No worker gets 1 marked document without trusted gold" in warnings(admin, project)


def test_the_best_guess_is_found_in_every_kind_of_layer(admin):
    rating = MOOD | {"labels": list("12345"), "scale": "ordinal"}
    project = admin.create(layers=[*LAYERS[:3], rating])
    gold = marked("gold", tags={"pos": ["NNP", "NNP", "NNP", "."]}, relations={"link": []})
    shared = {"text": TEXTS["d1"], "meta": {"check": "test"}}
    documents = [
        {"name": str(n), "annotations": [gold | {"labels": {"mood": [label]}}]} | shared
        for n, label in enumerate("2334")
    ]
    admin.imports(project, documents)
    answer = "“NNP” for pos, nothing for entity, nothing for link, “3” for mood"
    assert f"Always answering {answer} scores 88% on the test" in warnings(admin, project)


def test_work_in_hand_keeps_the_purpose_that_it_was_given_for(admin):
    link = study(admin, with_gold(["good"]) + records(3))
    plain = Visitor().join(link, "plain")
    assert plain.next()["text"] == "gold 0"
    mark(admin, link, "check", "g0")
    link.check_percent = 100
    link.save()
    checked = Visitor().join(link, "checked")
    assert checked.next()["text"] == "gold 0"
    plain.do("bad")
    mark(admin, link, "none", "g0")
    checked.do("bad")

    firsts = [one.items()[0] for one in (plain, checked)]
    assert [(one.set.purpose, one.score) for one in firsts] == [("", None), ("check", None)]
    assert StoredDocument.objects.get(name="g0").claims == 1
    checked.do_all()
    assert given(checked).count("gold 0") == 1


@pytest.fixture
def wrong_gold(admin):
    """Gold is wrong on two of four checks, which has stopped those who said "good" throughout."""
    documents = records(1) + with_gold(["good", "good", "bad", "bad"], check="check")
    link = study(admin, documents, most_items=4, check_percent=100, least_accuracy=80)
    visitors = {name: Visitor().join(link, name) for name in ("right", "wrong")}
    assert visitors["right"].do_all()["outcome"] == "stopped"
    while item := visitors["wrong"].next():
        visitors["wrong"].do("good" if item["text"] in ("gold 0", "gold 1") else "bad")
    return link, visitors


def effects(reply):
    return {Worker.objects.get(pk=x["worker"]).given_id: x["effect"] for x in reply["workers"]}


def test_rescoring_is_previewed_and_reinstates_those_whom_wrong_gold_stopped(admin, wrong_gold):
    link, visitors = wrong_gold
    path = f"projects/{link.project_id}/checks/rescoring/"
    assert admin.read(path) == {"workers": []}
    correct(admin, "g2", "good")
    correct(admin, "g3", "good")

    assert effects(admin.read(path)) == {"right": "reinstated", "wrong": "short"}
    assert "Rescore 2 workers" in admin.get(f"/{path}").text
    assert worker_of(visitors["right"]).author.excluded
    assert effects(admin.call(path).json()) == {"right": "reinstated", "wrong": "short"}
    assert admin.read(path) == {"workers": []}
    assert [one.do_all()["outcome"] for one in visitors.values()] == ["completed"] * 2
    assert not worker_of(visitors["right"]).reinstated


def test_unmarking_and_rescoring_drops_the_scores(admin, wrong_gold):
    link, visitors = wrong_gold
    mark(admin, link, "none", "g2", "g3")
    admin.post(f"/projects/{link.project_id}/checks/rescoring/")
    assert not worker_of(visitors["right"]).author.excluded
    assert not visitors["wrong"].items().filter(set__document__in=ids("g2", "g3"), score=1)


def test_rescoring_stops_one_at_work_and_leaves_one_who_was_stopped_by_hand(admin):
    link = study(admin, records(1, check=5), most_items=5, check_percent=100)
    at_work, by_hand = Visitor().join(link, "working"), Visitor().join(link, "manual")
    for visitor in (at_work, by_hand) * 3:
        visitor.do()
    standing.stop(worker_of(by_hand))
    for n in range(5):
        correct(admin, f"check-{n}", "bad")
    done = admin.call(f"projects/{link.project_id}/checks/rescoring/").json()
    assert effects(done) == {"working": "stopped", "manual": "none"}
    assert at_work.next() is None


def test_rescoring_lets_in_one_whom_wrong_gold_failed(admin):
    link = study(admin, records(1) + with_gold(["bad"], check="test"))
    visitor = Visitor().join(link)
    assert visitor.do_all()["outcome"] == "unqualified"
    correct(admin, "g0", "good")
    done = admin.call(f"projects/{link.project_id}/checks/rescoring/").json()
    assert effects(done) == {"p1": "qualified"}
    assert visitor.next()["text"] == "plain 0"


def test_a_check_that_most_workers_fail_comes_first_and_shows_their_answers(admin):
    documents = records(1) + with_gold(["good", "bad"], check="check")
    link = study(admin, documents, most_items=2, check_percent=100)
    for name in "abc":
        Visitor().join(link, name).do_all()
    rows = [
        (x["name"], x["passed"], x["workers"], x["doubtful"]) for x in listed(admin, link).values()
    ]
    assert rows == [("g1", 0, 3, True), ("g0", 3, 3, False)]
    assert "Gold may be wrong" in admin.get(f"/projects/{link.project_id}/checks/").text

    path = f"projects/{link.project_id}/checks/{ids('g1')[0]}/"
    for attempt in admin.read(path)["results"]:
        assert [(x["yours"], x["gold"]) for x in attempt["differences"]] == [("good", "bad")]
    assert admin.get(f"/{path}").text.count("where gold has") == 3
    assert Sighting.objects.filter(document__name="g1").exists()

    standing.stop(Worker.objects.get(given_id="a"))
    assert not listed(admin, link)["g1"]["doubtful"]


def test_the_page_marks_and_says_what_it_did(admin):
    project = admin.create(layers=[MOOD])
    path = f"/projects/{project}/checks/"
    assert "No unmarked document has trusted gold" in admin.get(f"{path}?purpose=%00").text
    admin.imports(project, with_gold(["good", "bad", "good"]))
    make_link(project)
    for asked, said in [
        ({"purpose": "practice", "documents": ids("g0", "g1")}, "Marked 2 documents for practice."),
        ({"purpose": "check", "random": 5}, "too few unmarked documents"),
        ({"purpose": "check", "random": "many"}, "from 1 to 1,000"),
        ({"purpose": "check"}, "tick some documents first"),
        ({"purpose": "check", "random": 1}, "Marked 1 document as checks."),
    ]:
        assert said in unescape(admin.post(path, asked, follow=True).text)
