"""Add the demo's projects to a site, through the same imports and runs that a manager uses."""

from io import BytesIO
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from analysis.models import StoredRule
from analysis.runs.tasks import start_penn, start_rules, start_training
from annotator.corpus.presets import PRESETS
from annotator.formats import ReadOptions, read_corpus, write_stream
from annotator.imports.survey import Choices
from annotator.imports.tasks import start_reading
from annotator.imports.uploads import store_upload
from annotator.jobs.running import run_job
from annotator.models import Job, Project
from annotator.projects.actions import create_project
from spanwise.demo.history import ANNOTATORS, add_circumstances, add_work

NAMES = {
    "arguments": "Demo: arguments",
    "penn": "Demo: parts of speech",
    "entities": "Demo: people and places",
}
ORIGIN = (
    "The texts are fiction, gold is model-labelled, and the annotators and their history are "
    "simulated."
)
MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
RULES = [
    ("DATE", "regex", rf"\b(\d{{1,2}} )?({MONTHS})( \d{{4}})?\b|\b(19|20)\d\d\b"),
    ("DATE", "phrases", "Monday\nTuesday\nWednesday\nThursday\nFriday\nSaturday\nSunday"),
    ("TIME", "regex", r"\b\d{1,2}:\d\d( [ap]\.?m\b\.?)?"),
    ("MONEY", "regex", r"[$£€]\d([\d,.]*\d)?( million)?"),
    ("PERCENT", "regex", r"\b\d+(\.\d+)?(%| per cent)"),
]


@transaction.atomic
def add_demo() -> None:
    """Does nothing on a site that already has the demo."""
    if Project.objects.filter(demo=True).exists():
        return
    projects = {preset: _labelled_project(preset) for preset in NAMES}
    _run(start_penn(projects["penn"], projects["penn"].scheme.layer("pos")))
    project = projects["arguments"]
    _run(start_training(project, project.scheme.layer("argument"), "train"))
    project = projects["entities"]
    entity = project.scheme.layer("entity")
    _run(start_training(project, entity, "train"))
    for label, kind, pattern in RULES:
        StoredRule.objects.create(
            project=project, layer=entity.id, label=entity.ids[label], kind=kind, pattern=pattern
        )
    _run(start_rules(project, entity))
    for project in projects.values():
        add_circumstances(project)


def _labelled_project(preset: str) -> Project:
    scheme = PRESETS[preset].scheme
    # One place more than there are simulated annotators keeps every document open to a visitor.
    overlap = len(ANNOTATORS) + 1
    description = f"{PRESETS[preset].summary} {ORIGIN}"
    project = Project(name=NAMES[preset], description=description, overlap=overlap, demo=True)
    create_project(project, scheme, None)
    documents = read_corpus([Path(__file__).parent / "texts" / f"{preset}.jsonl"]).documents
    # A model suggests only outside its training documents, so the visitor starts outside them.
    documents.sort(key=lambda document: document.split == "train")
    add_work(documents, scheme)
    content = BytesIO()
    write_stream("jsonl", scheme, documents, content)
    file, name = store_upload([SimpleUploadedFile(f"{preset}.jsonl", content.getvalue())])
    _run(start_reading(project, file, name, ReadOptions(), Choices(split=""), dry=False, by=None))
    return project


def _run(job: Job) -> None:
    """Do the job here and now, so that the demo is whole when the site first answers."""
    run_job.call(job.pk)
    job.refresh_from_db()
    if job.state != Job.State.DONE:
        raise RuntimeError(f"{job.title} failed in the demo: {job.error}")
