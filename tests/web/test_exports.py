import io
import json
import zipfile

import pytest

from tests.web.conftest import TEXTS, run_jobs, span

ANNOTATIONS = [
    span(0, 3, "PER", "a"),
    span(11, 15, "ORG", "b"),
    {"op": "add", "layer": "link", "source": "a", "target": "b", "label": "works_for"},
    {"op": "tag", "layer": "pos", "tags": list(enumerate(["NNP", "VBD", "NNP", "."]))},
]


def test_unfinished_work_is_exported(project, admin, ana):
    ana.edit(ana.next(project)["id"], *ANNOTATIONS)
    [work] = admin.records(project)["d1"]["annotations"]
    assert (work["finished"], len(work["spans"]["entity"])) == (False, 2)
    assert work["relations"]["link"][0]["target"] == "b"


@pytest.mark.parametrize(
    ("to", "kept"), [("conllu", "tags"), ("conll", "tags spans"), ("brat", "spans relations")]
)
def test_each_author_s_work_survives_another_format(project, admin, ana, ben, to, kept):
    for person in (ana, ben):
        person.label(project, *ANNOTATIONS)
    copy = admin.create(layers=admin.read(f"projects/{project}/")["layers"])
    assert admin.imports(copy, admin.export(project, f"to={to}"), "out.zip")["state"] == "done"

    def labels(project):
        return [
            (work["author"], [one if section == "tags" else one["label"] for one in answer])
            for work in next(iter(admin.records(project).values()))["annotations"]
            for section in kept.split()
            for answer in work[section].values()
        ]

    assert labels(copy) == labels(project)
    assert len(admin.records(copy)) == len(TEXTS)


def test_what_a_format_cannot_hold_is_reported(project, admin, ana):
    ana.label(project, *ANNOTATIONS)
    response = admin.get(f"/api/v1/projects/{project}/export/?to=conll")
    notes = json.loads(response["Spanwise-Notes"])
    [lost] = [note for note in notes if "link" in note]
    job_page = admin.post(f"/projects/{project}/export/", {"to": "conll"}).url
    run_jobs()
    assert lost in admin.get(job_page).text.replace("&#x27;", "'")
    assert admin.get(f"{job_page}download/").getvalue() == response.getvalue()


def test_text_exports_as_a_file_a_document(project, admin):
    archive = zipfile.ZipFile(io.BytesIO(admin.export(project, "to=text")))
    assert {name: archive.read(f"{name}.txt").decode() for name in TEXTS} == TEXTS


def test_an_unknown_format_is_refused(project, admin):
    response = admin.get(f"/api/v1/projects/{project}/export/?to=pdf")
    assert (response.status_code, "pdf" in response.text) == (400, True)
