"""An import is two readings of the file: a survey that stores nothing, then the storing."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import Any
from uuid import uuid4

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse

from annotator.corpus.document import SPLITS, Document, text_hash
from annotator.corpus.errors import InputError, listing, located
from annotator.corpus.scheme import Scheme
from annotator.documents.staging import Staging
from annotator.formats import Reading, ReadOptions
from annotator.formats.merging import Entry
from annotator.imports.mapping import Mapping, described, mapped_scheme, mapped_work, propose
from annotator.imports.matching import Incoming, match_documents, match_people
from annotator.jobs.running import Run, start_job
from annotator.models import Job, Project
from annotator.wording import counted

# In place of a split: give each document the one that its file or folder is named for.
BY_NAME = "by-name"
SAMPLE_DOCUMENTS = 3
SAMPLE_LENGTH = 280


class Survey(msgspec.Struct):
    """What a file holds."""

    format: str
    encoding: str
    documents: int
    # How many of them the project has already, and the name there of each that needs another.
    known: int
    names: dict[str, str]
    scheme: Scheme
    labels: dict[str, dict[str, int]]
    authors: dict[str, int]
    names_annotators: bool
    notes: dict[str, int]
    samples: list[tuple[str, str]]
    named_splits: dict[str, int]

    def proposal(self, scheme: Scheme) -> Mapping:
        return propose(self.scheme, scheme, by_name_only=self.format == "jsonl")


def store_upload(uploads: Sequence["UploadedFile[bytes]"]) -> tuple[str, str]:
    """Where the upload is stored, and what to call it. Several files become one archive."""
    if not uploads:
        raise InputError("no file was sent: it goes in a multipart field called 'file'")
    path = f"uploads/{uuid4().hex}"
    if len(uploads) == 1:
        return default_storage.save(path, uploads[0]), str(uploads[0].name)
    with TemporaryFile() as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for upload in uploads:
                if upload.name in archive.NameToInfo:
                    raise InputError("two of the files have this name", upload.name)
                with archive.open(str(upload.name), "w") as member:
                    copyfileobj(upload, member)
        return default_storage.save(path, File(packed)), f"{len(uploads)} files"


def _named_split(entry: Entry) -> str:
    """The split that the document's file or folder is named for, as en-ud-dev.conllu is."""
    names = entry.place.split("/")
    if entry.whole_file:
        # blood-test.txt is no test set.
        names.pop()
    for name in reversed(names):
        words = re.findall("[a-z]+", name.lower())
        if len(named := [split for split in SPLITS if split in words]) == 1:
            return named[0]
    return ""


def start_preview(project: Project, file: str, name: str, options: ReadOptions) -> Job:
    title = f"Read {name}"
    return start_job(project, title, preview, "files", file, name=name, options=asdict(options))


def start_import(
    project: Project,
    file: str,
    name: str,
    options: ReadOptions,
    split: str,
    plan: tuple[Survey, Mapping] | None = None,
) -> Job:
    """Without the plan that a preview leads to, the job makes the likeliest one."""
    params = {"options": asdict(options), "split": split, "plan": msgspec.to_builtins(plan)}
    return start_job(project, f"Import {name}", import_file, "files", file, name=name, **params)


def preview(run: Run, name: str, options: dict[str, Any]) -> None:
    survey = _survey(run, name, ReadOptions(**options))
    run.finish(
        f"Found {counted(survey.documents, 'document')}.",
        survey.notes,
        survey=msgspec.to_builtins(survey),
        continue_at=reverse("import-mapping", args=[run.job.pk]),
    )


def import_file(run: Run, name: str, options: dict[str, Any], split: str, plan: Any) -> None:
    read_options = ReadOptions(**options)
    if plan:
        survey, mapping = msgspec.convert(plan, tuple[Survey, Mapping])
    else:
        survey = _survey(run, name, read_options)
        mapping = survey.proposal(run.project.scheme)
    reading = Reading(Path(run.job.file.path), read_options, name)

    authors = survey.authors if survey.names_annotators else [read_options.author]
    people = match_people(run.project, authors)

    def documents() -> Iterator[Document]:
        for entry in run.counted("Storing documents", reading.entries(), survey.documents):
            document = entry.document
            document.name = survey.names.get(document.name, document.name)
            if not document.split:
                document.split = _named_split(entry) if split == BY_NAME else split
            sets, document.annotations = document.annotations, []
            for work in sets:
                work.author = people.get(work.author, work.author)
                mapped = mapped_work(work, mapping)
                # A set whose every layer is left out would count as finished with nothing in it.
                if mapped.layer_names() or not work.layer_names():
                    document.annotations.append(mapped)
            yield document

    with located(name):
        staging = Staging(run, mapped_scheme(survey.scheme, run.project.scheme, mapping))
        staging.add(documents())
    by = f" by {listing([people.get(one, one) for one in authors], 4)}" if staging.new_sets else ""
    summary = (
        f"Added {counted(staging.new_documents, 'document')} "
        f"and {counted(staging.new_sets, 'annotation set')}{by}."
    )
    if known := survey.documents - staging.new_documents:
        summary += f" The project already had {known:,} of the file's documents."
    summary = " ".join([summary, *described(survey.scheme, run.project.scheme, mapping)])
    with run.transaction():
        run.finish(summary, reading.notes + staging.notes)
        staging.publish()
    run.job.file.delete(save=False)
    Job.objects.filter(pk=run.job.pk).update(file="")


def _survey(run: Run, name: str, options: ReadOptions) -> Survey:
    reading = Reading(Path(run.job.file.path), options, name)
    samples: list[tuple[str, str]] = []
    splits: Counter[str] = Counter()
    incoming = []
    for entry in run.counted("Checking the file", reading.entries()):
        document = entry.document
        if not document.split and (split := _named_split(entry)):
            splits[split] += 1
        if len(samples) < SAMPLE_DOCUMENTS:
            samples.append((document.name, document.text[:SAMPLE_LENGTH]))
        unnamed = entry.generated and not entry.whole_file
        annotated = bool(document.annotations)
        incoming.append(
            Incoming(document.name, text_hash(document.text), entry.place, unnamed, annotated)
        )
    names, known = match_documents(run.project, incoming)
    found = reading.inventory
    return Survey(
        format=reading.format,
        encoding=reading.encoding,
        documents=found.documents,
        known=known,
        names=names,
        scheme=found.scheme(),
        labels={layer: dict(counts) for layer, counts in found.labels.items()},
        authors=dict(found.authors),
        names_annotators=reading.names_annotators,
        notes=dict(reading.notes),
        samples=[(names.get(name, name), text) for name, text in samples],
        named_splits=dict(splits),
    )
