"""Agreement uses what people answered before they saw anyone else's work."""

import pytest

from tests.web.conftest import LAYERS, span
from tests.web.test_dashboard import measures

ADA, ACME = span(0, 3, "PER", "a"), span(11, 15, "ORG", "b")


@pytest.fixture
def document(project, ana):
    return ana.label(project, ADA, ACME)


@pytest.mark.parametrize(
    "look", ["/documents/{document}/?as=ana", "/api/v1/projects/{project}/export/"]
)
def test_a_correction_counts_until_its_author_has_looked(project, admin, document, look):
    admin.label(project)
    admin.edit(document, ADA)
    for edit in (ACME, span(4, 10, "ORG")):
        admin.get(look.format(document=document, project=project))
        admin.edit(document, edit)
    assert measures(admin, project, "entity")["span_f1"] == pytest.approx(2 / 3)
    work = admin.records(project)["d1"]["annotations"][1]
    assert (len(work["spans"]["entity"]), len(work["independent"]["spans"]["entity"])) == (3, 1)


def test_work_finished_after_looking_is_left_out_here_and_in_a_copy(project, admin, cleo, document):
    cleo.get(f"/documents/{document}/?as=ana")
    cleo.label(project, ADA, ACME)
    assert (
        "1 finished answer is left out"
        in admin.get(f"/projects/{project}/dashboard/layers/2/").text
    )
    copy = admin.create()
    admin.imports(copy, admin.export(project))
    for one in (project, copy):
        assert measures(admin, one, "entity")["span_f1"] == "single_annotator"


def test_an_earlier_export_does_not_spoil_later_work(project, admin, document):
    admin.export(project)
    admin.label(project, ADA, ACME)
    assert measures(admin, project, "entity")["span_f1"] == 1


def test_a_layer_added_later_is_frozen_in_its_turn(project, admin, ana, cleo, document):
    claim = span(0, 10, "NP") | {"layer": "chunk"}
    cleo.label(project)
    cleo.get(f"/documents/{document}/?as=ana")
    admin.post(f"/projects/{project}/scheme/presets/chunks/")
    ana.edit(document, claim)
    for person in (ana, cleo):
        person.call(f"documents/{document}/finish/")
    cleo.get(f"/documents/{document}/?as=ana")
    cleo.edit(document, claim)
    assert measures(admin, project, "chunk")["span_f1"] == 0


def test_relations_on_copied_spans_are_left_out(project, admin, cleo):
    gold = {"author": "gold", "spans": {"entity": []}}
    admin.imports(project, [{"name": "d1", "text": "Ada joined Acme.", "annotations": [gold]}])
    cleo.get(f"/documents/{cleo.next(project)['id']}/?as=gold")
    knows = {"op": "add", "layer": "link", "source": "a", "target": "b", "label": "knows"}
    cleo.label(project, ADA, ACME, knows)
    independent = admin.records(project)["d1"]["annotations"][1]["independent"]
    assert independent.keys() == {"author", "finished", "tags", "labels"}


def test_and_so_is_finding_no_relations_there(project, admin, cleo, document):
    """Keeping only the empty answers would pull agreement down."""
    admin.label(project, ADA)
    assert cleo.read(f"projects/{project}/agreement/cases/?layer=entity")["results"]
    assert cleo.call(f"documents/{document}/finish/").status_code == 200
    for layer, people in (("entity", 2), ("link", 2), ("quality", 3)):
        report = admin.read(f"projects/{project}/agreement/?layer={layer}")
        assert (report["annotators"], report["left_out"]["not_independent"]) == (people, 3 - people)


def test_reopened_work_that_was_not_independent_is_unfinished_as_in_the_report(start, admin):
    document = start({"name": "mood", "kind": "document", "labels": ["low"], "required": True})
    low, none = ({"op": "label", "layer": "mood", "labels": one} for one in (["low"], []))
    admin.edit(document, low, query="?as=gold")
    project = admin.read(f"documents/{document}/?as=gold")["project"]
    admin.label(project, low)
    for edit, reason in ((low, "not_independent"), (none, "unfinished")):
        admin.edit(document, edit)
        left_out = admin.read(f"projects/{project}/agreement/")["left_out"]
        assert [name for name, count in left_out.items() if count] == [reason]


def test_a_later_relation_on_a_span_that_the_frozen_copy_lacks_is_left_out(start, admin):
    document = start(LAYERS[1])
    project = admin.read(f"documents/{document}/")["project"]
    admin.label(project, ADA)
    admin.export(project)
    admin.put(f"/api/v1/projects/{project}/scheme/", {"layers": LAYERS[1:3]}, "application/json")
    knows = {"op": "add", "layer": "link", "source": "a", "target": "b", "label": "knows"}
    assert admin.edit(document, ACME, knows).status_code == 200
    assert admin.call(f"documents/{document}/finish/").status_code == 200
    assert admin.read(f"projects/{project}/agreement/?layer=link")["annotators"] == 0


def test_reopened_work_that_was_never_frozen_does_not_count(start, admin):
    document = start(LAYERS[3] | {"required": True})
    project = admin.read(f"documents/{document}/")["project"]
    low = {"op": "label", "layer": "quality", "labels": ["low"]}
    admin.label(project, low)
    admin.edit(document, low | {"labels": []})
    assert admin.read(f"projects/{project}/agreement/")["annotators"] == 0
