"""Storing an aggregation's results as gold, beside curators, imports and changes to the project."""

import msgspec
import pytest

from annotator.corpus.document import AnnotationSet
from annotator.corpus.errors import InputError
from annotator.documents.staging import Staging
from annotator.models import Project, StoredDocument
from annotator.schemes.revisions import Refused, replacement
from annotator.work.aggregates import store_aggregates, token_versions, withdraw_aggregates
from tests.web.conftest import LAYERS, span
from tests.web.test_gold import ACME, ADA, GOLD, LINK, MACE, finish, give, gold_of, ids  # noqa: F401

BOTH = {"spans": {"entity": [ADA, ACME]}, "relations": {"link": [LINK]}}


def project_of(document):
    return StoredDocument.objects.get(pk=document).project


def store(document, versions=None, project=None, **fields):
    project = project or project_of(document)
    work = msgspec.convert({"author": "gold", **fields}, AnnotationSet)
    layers = [project.scheme.layer(name) for name in reversed(work.layer_names())]
    versions = token_versions(project) if versions is None else versions
    return store_aggregates(project, layers, "mace", {document: work}, versions)[document]


def withdraw(document, layer):
    project = project_of(document)
    return withdraw_aggregates(project, [project.scheme.layer(layer)])


def starts(work):
    """Where gold's spans start, and the starts of those that each relation joins."""
    spans = {one["id"]: one["start"] for one in work["spans"]["entity"]}
    links = work.get("relations", {}).get("link")
    return list(spans.values()), links and [(spans[a["source"]], spans[a["target"]]) for a in links]


@pytest.fixture
def first(ids):  # noqa: F811
    return ids[0]


def test_gold_is_stored_finished_or_as_a_draft(first, cleo):
    assert store(first, **BOTH, drafts=["link"]) == {"entity": "finished", "link": "draft"}
    work = gold_of(cleo, first)
    assert starts(work) == ([0, 11], [(0, 11)])
    assert (work["finished"], work["drafts"]) == (True, ["link"])
    assert work["decided_by"] == {"entity": MACE, "link": MACE}
    assert store(first, **BOTH, drafts=["entity"]) == {"entity": "draft", "link": "draft"}
    assert not gold_of(cleo, first)["finished"]


def test_storing_the_same_again_changes_nothing(first, cleo):
    store(first, **BOTH)
    before = cleo.read(f"documents/{first}/{GOLD}")
    assert store(first, **BOTH) == {"entity": "finished", "link": "finished"}
    assert cleo.read(f"documents/{first}/{GOLD}") == before


def test_relations_go_with_the_spans_that_they_joined(first, cleo):
    store(first, **BOTH)
    store(first, **BOTH | {"spans": {"entity": [ADA | {"confidence": 0.5}, ACME]}})
    assert starts(gold_of(cleo, first)) == ([0, 11], [(0, 11)])
    store(first, spans={"entity": [ADA]})
    assert starts(gold_of(cleo, first)) == ([0], None)
    with pytest.raises(InputError, match="with the spans"):
        store(first, relations={"link": []})


def test_a_curators_draft_and_imported_gold_are_left(first, give, cleo):  # noqa: F811
    give(labels={"quality": ["low"]})
    cleo.edit(first, span(4, 10, "ORG"), query=GOLD)
    before = gold_of(cleo, first)
    assert store(first, **BOTH) == {"entity": "decided", "link": "decided"}
    assert store(first, labels={"quality": ["high"]}) == {"quality": "decided"}
    assert withdraw(first, "entity") == withdraw(first, "quality") == {"withdrawn": 0, "kept": 0}
    assert gold_of(cleo, first) == before


def test_spans_stay_under_a_curators_chain(start, admin):
    document = start(*LAYERS[1:3], {"name": "same", "kind": "chain", "joins": "entity"})
    store(document, **BOTH)
    source, target = (one["id"] for one in gold_of(admin, document)["spans"]["entity"])
    chain = {"op": "add", "layer": "same", "source": source, "target": target}
    admin.edit(document, chain, query=GOLD)
    assert store(document, spans={"entity": [ADA]}) == {"entity": "decided"}
    assert withdraw(document, "entity") == {"withdrawn": 1, "kept": 1}
    assert starts(gold_of(admin, document)) == ([0, 11], None)


def test_chains_and_relations_between_tokens_are_stored(start, admin):
    arcs = {"name": "arcs", "kind": "relation", "joins": "tokens", "labels": ["dep"]}
    document = start(LAYERS[1], {"name": "same", "kind": "chain", "joins": "entity"}, arcs)
    store(document, spans=BOTH["spans"], chains={"same": [["a", "b"]]})
    store(document, relations={"arcs": [{"source": 1, "target": 0, "label": "dep"}]})
    work = gold_of(admin, document)
    assert work["chains"]["same"] == [[one["id"] for one in work["spans"]["entity"]]]
    assert [(one["source"], one["target"]) for one in work["relations"]["arcs"]] == [(1, 0)]


def test_a_curator_who_has_only_turned_something_down_has_decided(first, cleo):
    store(first, spans={"entity": []}, finished=False)
    cleo.edit(first, {"op": "reject", "layer": "entity", "id": "x/0"}, query=GOLD)
    assert store(first, spans={"entity": [ADA]}) == {"entity": "decided"}


def test_relations_join_a_curators_spans_where_those_are_the_same(first, cleo):
    cleo.edit(first, span(11, 15, "ORG", "x"), span(0, 3, "PER", "y"), query=GOLD)
    assert store(first, **BOTH) == {"entity": "decided", "link": "draft"}
    finish(cleo, first, layers=["entity"])
    assert store(first, **BOTH) == {"entity": "decided", "link": "finished"}
    work = gold_of(cleo, first)
    assert starts(work) == ([11, 0], [(0, 11)])
    assert work["decided_by"] == {"entity": "cleo", "link": MACE}


def test_what_breaks_a_constraint_is_left_as_a_draft(start, admin):
    document = start(LAYERS[1] | {"overlap": "none"}, LAYERS[3] | {"required": True})
    assert store(document, spans={"entity": [ADA, ACME | {"start": 2}]}) == {"entity": "draft"}
    # Nor does a layer that a curator has broken count again, when another is finished.
    store(document, labels={"quality": ["low"]})
    admin.edit(document, {"op": "label", "layer": "quality", "labels": []}, query=GOLD)
    assert store(document, spans={"entity": [ADA]}) == {"entity": "finished"}
    assert gold_of(admin, document)["drafts"] == ["quality"]


def test_a_document_that_a_curator_skipped_is_left(first, cleo):
    cleo.call(f"documents/{first}/skip/{GOLD}", {"reason": "Not news"})
    assert store(first, spans={"entity": []}) == {"entity": "skipped"}


def test_tags_for_tokens_that_have_changed_are_left(first, cleo):
    versions = token_versions(project_of(first))
    merge = {"op": "merge", "token": 0}
    state = cleo.call(f"documents/{first}/tokens/preview/", merge).json()["state"]
    cleo.call(f"documents/{first}/tokens/", merge | {"state": state})
    assert store(first, versions, tags={"pos": ["NNP"] * 4}) == {"pos": "retokenized"}
    assert gold_of(cleo, first) is None
    assert store(first, tags={"pos": ["NNP"] * 3}) == {"pos": "finished"}


def test_nothing_is_stored_under_a_scheme_that_has_changed(project, first, admin):
    then = Project.objects.get(pk=project)
    admin.call(f"projects/{project}/scheme/remove/", {"layer": "quality", "label": "low"})
    with pytest.raises(InputError, match="scheme has changed"):
        store(first, project=then, labels={"quality": ["low"]})


def test_a_label_is_not_removed_from_under_an_aggregate_that_has_just_come(first):
    project = project_of(first)
    layers = [one for one in project.scheme.layers if one.name != "quality"]
    revision = replacement(project, msgspec.structs.replace(project.scheme, layers=tuple(layers)))
    store(first, labels={"quality": ["low"]})
    with pytest.raises(Refused):
        revision.save(None)


@pytest.mark.parametrize("has_set", [False, True])
def test_gold_that_an_import_is_adding_to_is_left(first, give, cleo, monkeypatch, has_set):  # noqa: F811
    if has_set:
        store(first, labels={"quality": ["low"]})
    add, outcomes = Staging.add, []

    def add_then_aggregate(*arguments):
        add(*arguments)
        outcomes.append(store(first, spans={"entity": [ACME]}))
        assert withdraw(first, "quality") == {"withdrawn": 0, "kept": has_set}

    monkeypatch.setattr(Staging, "add", add_then_aggregate)
    assert give(spans={"entity": [ADA]})["state"] == "done"
    assert outcomes == [{"entity": "importing"}]
    assert gold_of(cleo, first)["spans"] == {"entity": [ADA]}


def test_a_curator_with_an_earlier_aggregate_open_does_no_harm(first, cleo):
    store(first, spans={"entity": [ADA]}, finished=False)
    opened = cleo.read(f"documents/{first}/{GOLD}")
    store(first, spans={"entity": [ACME | {"id": "a"}]}, finished=False)
    assert finish(cleo, first, revision=opened["revision"]).status_code == 409
    [seen] = opened["annotations"][0]["spans"]["entity"]
    saved = cleo.edit(first, {"op": "delete", "layer": "entity", "id": seen["id"]}, query=GOLD)
    assert saved.json()["revision"] > opened["revision"] + 1
    assert starts(gold_of(cleo, first)) == ([11], None)


def test_withdrawing_leaves_other_layers_and_at_last_no_trace(project, first, admin):
    before = admin.export(project)
    store(first, **BOTH)
    store(first, labels={"quality": ["low"]}, finished=False)
    assert withdraw(first, "entity") == {"withdrawn": 2, "kept": 0}
    [work] = admin.records(project)["d1"]["annotations"]
    assert (work["finished"], work["decided_by"]) == (False, {"quality": MACE})
    withdraw(first, "quality")
    assert admin.export(project) == before
