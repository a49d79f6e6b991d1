"""Changing a scheme while there is work under it, through the API."""

import io
import zipfile

import pytest

from analysis import learners
from annotator.corpus.document import Document
from annotator.corpus.revising import revised
from annotator.models import Answer, Author, Project
from annotator.schemes.revisions import Refused, Revision
from tests.web.conftest import LAYERS, TEXTS, marked, run_jobs, span


class Changer:
    def __init__(self, client, project):
        self.client, self.project = client, project

    def __call__(self, action, layer="entity", **fields):
        path = f"projects/{self.project}/scheme/{action}/"
        return self.client.call(path, {"layer": layer, **fields})

    def send(self, method, layers, **fields):
        path = f"/api/v1/projects/{self.project}/scheme/"
        return getattr(self.client, method)(path, {"layers": layers, **fields}, "application/json")

    def set(self, name, dry_run=False, **settings):
        """Replace the scheme by one with other settings for a layer."""
        layers = self.client.read(f"projects/{self.project}/scheme/")["layers"]
        changed = [one | settings if one["name"] == name else one for one in layers]
        return self.send("put", changed, dry_run=dry_run)

    def run(self, kind, layer="entity", **fields):
        path = f"projects/{self.project}/runs/{kind}/"
        return self.client.done(self.client.call(path, {"layer": layer, **fields}))

    def rule(self, label, phrase):
        layer = "entity" if label in ("PER", "ORG") else "pos"
        fields = {"layer": layer, "label": label, "kind": "phrases", "pattern": phrase}
        return self.client.post(f"/projects/{self.project}/rules/", fields)

    def model(self):
        author = Author.objects.filter(kind="model").latest("pk")
        path = f"/projects/{self.project}/models/{author.pk}/file/"
        return learners.loads(self.client.get(path).content)

    def measure(self, report, layer="entity"):
        return self.client.read(f"projects/{self.project}/{report}/?layer={layer}")


@pytest.fixture
def change(project, admin):
    return Changer(admin, project)


def affected(response):
    """The counts that are not zero, for each change that touches work."""
    return [
        {name: n for name, n in one["affected"].items() if n and name not in ("unit", "count")}
        for one in response.json()["changes"]
        if one["affected"]
    ]


def give_gold(admin, project, *spans, **fields):
    record = {"name": "d1", "text": TEXTS["d1"], "annotations": [marked("gold", *spans, **fields)]}
    assert admin.imports(project, [record])["state"] == "done"


def predicted(model, text):
    [work] = model.predict([Document(text=text)], "m")
    return {layer: [one.label for one in spans] for layer, spans in work.spans.items()}


def test_after_a_rename_pages_exports_models_and_agreement_follow(project, admin, ana, ben, change):
    document = ana.label(project, span(0, 3, "PER"), span(11, 15, "ORG"))
    ben.label(project, span(0, 3, "PER"))
    give_gold(admin, project, (0, 3, "PER"))
    change.rule("PER", "Ada")
    change.run("rules")
    before = change.measure("agreement")["measures"]

    counts = {"documents": 1, "people": 2, "gold": 1, "models": 1, "rules": 1}
    assert affected(change("rename", label="PER", to="PERSON", dry_run=True)) == [counts]
    assert b"PERSON" not in admin.export(project)
    assert change("rename", label="PER", to="PERSON").status_code == 200
    assert change("rename", to="name").status_code == 200

    pages = ("scheme/", "scheme/layers/2/", "rules/", "dashboard/layers/2/")
    texts = [admin.get(f"/projects/{project}/{page}").text for page in pages]
    texts += [
        admin.get(f"/api/v1/documents/{document}/{call}").text for call in ("", "history/?as=ana")
    ]
    texts.append(admin.export(project).decode())
    for to in ("brat", "conll"):
        files = zipfile.ZipFile(io.BytesIO(admin.export(project, f"to={to}")))
        texts.append("".join(files.read(name).decode() for name in files.namelist()))
    for text in texts:
        assert "PERSON" in text
        assert "PER" not in text.replace("PERSON", "")
    assert change.measure("agreement", "name")["measures"] == before
    assert change.measure("scores", "name")["results"][0]["measures"]["f1"]["value"] == 1
    assert predicted(change.model(), "Ada left.") == {"name": ["PERSON"]}
    assert change.run("rules", "name")["state"] == "done"


def test_a_label_in_use_is_not_removed_but_can_be_retired(project, admin, ana, ben, change):
    ana.label(project, span(0, 3, "PER"), {"op": "label", "layer": "quality", "labels": ["low"]})
    before = admin.records(project)
    refusal = change("remove", "quality", label="low")
    assert (refusal.status_code, affected(refusal)) == (409, [{"documents": 1, "people": 1}])
    assert "Retire it or merge it" in refusal.json()["detail"]
    assert change("remove", "quality").status_code == 409

    assert change("retire", label="PER").status_code == 200
    assert admin.records(project) == before
    document = ben.next(project)["id"]
    assert "retired" in ben.edit(document, span(0, 3, "PER")).json()["reason"]
    change("restore", label="PER")
    assert ben.edit(document, span(0, 3, "PER")).status_code == 200


def test_a_merge_joins_two_labels_for_agreement_and_trained_models(project, ana, ben, change):
    ana.label(project, span(0, 3, "PER"), span(11, 15, "ORG"))
    ben.label(project, span(0, 3, "ORG"), span(11, 15, "ORG"))
    change.run("hmm", training_set="all")
    assert change.measure("agreement")["measures"]["span_f1"]["value"] == 0.5
    assert predicted(change.model(), TEXTS["d1"]) == {"entity": ["PER", "ORG"]}
    change("merge", label="PER", to="ORG")
    assert change.measure("agreement")["measures"]["span_f1"]["value"] == 1
    assert predicted(change.model(), TEXTS["d1"]) == {"entity": ["ORG", "ORG"]}


def test_duplicates_from_a_merge_are_kept_and_count_once(project, admin, ana, ben, change):
    def link(source):
        return {"op": "add", "layer": "link", "source": source, "target": "c", "label": "knows"}

    acme = span(11, 15, "ORG", "c")
    spans = span(0, 3, "PER", "a"), span(0, 3, "ORG", "b"), acme
    document = ana.label(project, *spans, link("a"), link("b"))
    ben.label(project, span(0, 3, "ORG", "b"), acme, link("b"))
    assert affected(change("merge", label="PER", to="ORG")) == [{"documents": 1, "people": 1}] * 2
    assert len(ana.work(document)["spans"]["entity"]) == 3
    assert change.measure("agreement")["measures"]["span_f1"]["value"] == 1
    assert change.measure("agreement", "link")["measures"]["relation_f1"]["value"] == 1
    assert admin.imports(admin.create(), admin.export(project))["state"] == "done"
    assert ana.edit(document, {"op": "delete", "layer": "entity", "id": "a"}).status_code == 200
    assert [one["source"] for one in ana.work(document)["relations"]["link"]] == ["b"]


def test_an_independent_copy_and_a_rule_are_uses(project, admin, change):
    copy = {"author": "zoe", "labels": {"quality": ["low"]}}
    work = {"author": "zoe", "labels": {"quality": ["high"]}, "independent": copy}
    admin.imports(project, [{"text": "Fine.", "annotations": [work]}])
    change.rule("VBD", "rained")
    for layer, label, counts in (
        ("quality", "low", {"documents": 1, "independent": 1}),
        ("pos", "VBD", {"rules": 1}),
    ):
        refusal = change("remove", layer, label=label)
        assert (refusal.status_code, affected(refusal)) == (409, [counts])


def test_an_unused_layer_goes_with_its_empty_answers(project, admin, ana, change):
    document = ana.label(project, span(0, 3, "PER"))
    other = admin.create(layers=LAYERS)
    admin.imports(other, "Hello.", "a.txt")
    admin.label(other)
    assert change("remove", "pos").status_code == 200
    assert [one.set.author.project_id for one in Answer.objects.filter(layer=1)] == [other]
    assert ana.edit(document, span(11, 15, "ORG")).status_code == 200


@pytest.mark.parametrize("meanwhile", ["edit", "rule", "import", "scheme"])
def test_a_use_between_the_count_and_the_save_stops_a_removal(
    project, admin, ana, change, meanwhile
):
    row = Project.objects.get(pk=project)
    pos = row.scheme.layer("pos")
    revision = Revision(row, revised(row.scheme, "remove", pos, pos.label("NNP")))
    assert not revision.refused
    if meanwhile == "edit":
        ana.edit(ana.next(project)["id"], {"op": "tag", "layer": "pos", "tags": [[0, "NNP"]]})
    elif meanwhile == "rule":
        change.rule("NNP", "Ada")
    elif meanwhile == "import":
        work = {"author": "gold", "tags": {"pos": ["NNP"]}}
        admin.imports(project, [{"text": "Ada", "annotations": [work]}])
    else:
        change("retire", "quality")
    with pytest.raises(Refused):
        revision.save(None)
    assert "NNP" in Project.objects.get(pk=project).scheme.layer("pos").by_name


def test_changes_wait_for_the_jobs_that_they_would_harm(project, admin, change):
    change.rule("PER", "Ada")
    admin.call(f"projects/{project}/runs/rules/", {"layer": "entity"})
    assert "Run the rules" in change("remove", "pos").json()["detail"]
    assert change("rename", label="PER", to="PERSON").status_code == 200
    admin.start_import(project, [{"text": "More."}])
    assert "Import in.jsonl" in change("retire", "pos").json()["detail"]
    run_jobs()
    assert change("remove", "pos").status_code == 200


def test_a_constraint_counts_the_work_that_breaks_it_and_keeps_it(project, admin, ana, change):
    knows = {"op": "add", "layer": "link", "source": "a", "target": "b", "label": "knows"}
    ada = span(0, 3, "PER", "a") | {"attributes": {"role": "pilot"}}
    ana.label(project, ada, span(0, 15, "ORG", "b"), knows)
    ana.edit(ana.next(project)["id"], {"op": "tag", "layer": "pos", "tags": [[0, "NNP"]]})
    before, one = admin.records(project), {"documents": 1, "people": 1}
    assert affected(change.set("entity", overlap="nested")) == [{}]
    assert affected(change.set("entity", overlap="none")) == [one]
    # The draft on the second document may yet be completed.
    assert affected(change.set("pos", required=True)) == [one]
    labels = ["works_for", {"name": "knows", "targets": ["PER"]}]
    assert affected(change.set("link", labels=labels)) == [{}, one]
    role = {"name": "role", "kind": "choice", "choices": ["cook"], "required": True}
    assert affected(change.set("entity", attributes=[role])) == [one, one]
    assert admin.records(project) == before


@pytest.mark.parametrize(
    ("layer", "settings", "reason"),
    [
        ("topic", {"multiple": False}, "several labels"),
        ("topic", {"kind": "token"}, "no longer be read"),
        ("topic", {"free_text": True, "labels": []}, "free text"),
        ("note", {"scale": "interval"}, "not such numbers"),
        ("link", {"joins": "tokens"}, "no longer be read"),
        ("link", {"labels": ["knows"]}, "no direction in mind"),
        ("entity", {"attributes": [{"name": "role", "kind": "number"}]}, "mean nothing"),
    ],
)
def test_a_change_that_would_spoil_answers_is_refused_once_there_are_any(
    admin, layer, settings, reason
):
    layers = [
        {"name": "entity", "kind": "span", "attributes": [{"name": "role", "kind": "text"}]},
        {"name": "link", "kind": "relation", "labels": [{"name": "knows", "symmetric": True}]},
        {"name": "topic", "kind": "document", "multiple": True, "labels": ["a", "b"]},
        {"name": "note", "kind": "document", "free_text": True},
    ]
    assert Changer(admin, admin.create(layers=layers)).set(layer, **settings).status_code == 200
    project = admin.create(layers=layers)
    spans = [
        {"id": f"s{n}", "start": n, "end": 3, "label": "PER", "attributes": {"role": "cook"}}
        for n in (0, 1)
    ]
    work = {
        "author": "gold",
        "spans": {"entity": spans},
        "relations": {"link": [{"source": "s0", "target": "s1", "label": "knows"}]},
        "labels": {"topic": ["a", "b"], "note": ["fine"]},
    }
    admin.imports(project, [{"text": "Ada", "annotations": [work]}])
    before = admin.export(project)
    refusal = Changer(admin, project).set(layer, **settings)
    assert (refusal.status_code, admin.export(project)) == (409, before)
    assert reason in refusal.json()["detail"]


def test_an_attribute_is_renamed_unless_work_has_the_new_name(project, ana, change):
    ada = span(0, 3, "PER") | {"attributes": {"role": "pilot", "job": "cook"}}
    document = ana.label(project, ada)
    change.set("entity", attributes=[{"name": "role", "kind": "text"}])
    assert change("rename", attribute="role", to="job").status_code == 409
    assert change("remove", attribute="role").status_code == 409
    assert change("rename", attribute="role", to="rank").status_code == 200
    [ada] = ana.work(document)["spans"]["entity"]
    assert ada["attributes"] == {"rank": "pilot", "job": "cook"}


def test_replacing_a_scheme_retires_what_is_used_and_removes_the_rest(project, admin, ana, change):
    ana.label(project, span(0, 3, "PER"), {"op": "label", "layer": "quality", "labels": ["low"]})
    reply = change.send("put", [{"name": "entity", "kind": "span", "labels": ["LOC"]}]).json()
    assert reply["layers"] == [
        {"name": "entity", "kind": "span", "labels": [{"name": "PER", "retired": True}, "LOC"]},
        {"name": "quality", "kind": "document", "labels": ["low", "high"], "retired": True},
    ]
    [work] = admin.records(project)["d1"]["annotations"]
    assert (work["spans"]["entity"][0]["label"], work["labels"]) == ("PER", {"quality": ["low"]})


def test_the_api_extends_and_refuses_stale_or_misspelt_calls(project, admin, ana, change):
    scheme = ana.read(f"projects/{project}/scheme/")
    assert change.send("put", **scheme).json()["changes"] == []
    assert ana.put(f"/api/v1/projects/{project}/scheme/").status_code == 403
    more = [{"name": "entity", "kind": "span", "labels": ["LOC"]}]
    assert change.send("patch", more).json()["layers"][1]["labels"] == ["PER", "ORG", "LOC"]
    assert change.send("put", **scheme).status_code == 409
    assert "lable" in change("remove", "pos", lable="NNP").json()["detail"]
    assert change("rename", label="PER").status_code == 400
    assert change("burn").status_code == 404


def test_penn_follows_renamed_merged_and_retired_tags(admin):
    project = admin.create(presets=["penn"])
    change = Changer(admin, project)
    admin.imports(project, "The children are in the garden.", "one.txt")
    change("merge", "pos", label="NNS", to="NN")
    change("rename", "pos", label="NN", to="noun")
    change("rename", "pos", label="IN", to="NN")
    change("retire", "pos", label="DT")
    job = change.run("penn", "pos")
    assert job["notes"] == {"suggestion left out, as its label is retired": 2}
    document = admin.next(project)
    assert document["suggestions"][0]["tags"]["pos"] == [
        None,
        "noun",
        "VBP",
        "NN",
        None,
        "noun",
        ".",
    ]
    assert len(document["layers"][0]["labels"]) == 48


def test_what_is_retired_is_not_offered_to_rules_or_runs(project, admin, change):
    change.rule("PER", "Ada")
    change.rule("ORG", "Acme")
    change("retire", label="PER")
    change("retire", "pos")
    page = admin.get(f"/projects/{project}/rules/").text
    assert [value in page for value in ('"ORG"', '"PER"', "layer=pos")] == [True, False, False]
    assert "1 suggestion" in change.run("rules")["summary"]
    refusal = admin.call(f"projects/{project}/runs/hmm/", {"layer": "pos", "training_set": "all"})
    assert refusal.status_code == 400
