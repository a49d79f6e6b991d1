"""An import is two readings of the file: a survey that stores nothing, then the storing."""

import re
import zipfile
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

from annotator.corpus.document import SPLITS, Document
from annotator.corpus.errors import InputError, located
from annotator.corpus.scheme import Scheme
from annotator.documents.staging import Staging
from annotator.formats import Reading, ReadOptions
from annotator.imports.mapping import Mapping, mapped_scheme, mapped_work, propose
from annotator.jobs.running import Run, start_job
from annotator.models import Job, Project
from annotator.wording import counted

SAMPLE_DOCUMENTS = 3
SAMPLE_LENGTH = 280


class Survey(msgspec.Struct):
    """What a file holds."""

    format: str
    encoding: str
    documents: int
    scheme: Scheme
    labels: dict[str, dict[str, int]]
    authors: dict[str, int]
    names_annotators: bool
    notes: dict[str, int]
    samples: list[tuple[str, str]]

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


def guess_split(name: str) -> str:
    """The split that a name such as en_ewt-ud-train.conllu speaks of, if there is just one."""
    named = set(re.findall("[a-z]+", name.lower())).intersection(SPLITS)
    return named.pop() if len(named) == 1 else ""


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

    def documents() -> Iterator[Document]:
        for document in run.counted("Storing documents", reading, survey.documents):
            document.split = document.split or split
            sets = ((work, mapped_work(work, mapping)) for work in document.annotations)
            # A set whose every layer is left out would count as finished with nothing in it.
            document.annotations = [
                mapped for work, mapped in sets if mapped.layer_names() or not work.layer_names()
            ]
            yield document

    with located(name):
        staging = Staging(run, mapped_scheme(survey.scheme, run.project.scheme, mapping), name)
        staging.add(documents())
    summary = (
        f"Added {counted(staging.new_documents, 'document')} "
        f"and {counted(staging.new_sets, 'annotation set')}."
    )
    if known := survey.documents - staging.new_documents:
        summary += f" The project already had {known:,} of the file's documents."
    summary += "".join(
        f" Layer {layer} went into {to.layer}."
        for layer, to in mapping.items()
        if layer != to.layer
    )
    with run.transaction():
        run.finish(summary, reading.notes + staging.notes)
        staging.publish()
    run.job.file.delete(save=False)
    Job.objects.filter(pk=run.job.pk).update(file="")


def _survey(run: Run, name: str, options: ReadOptions) -> Survey:
    reading = Reading(Path(run.job.file.path), options, name)
    samples: list[tuple[str, str]] = []
    for document in run.counted("Checking the file", reading):
        if len(samples) < SAMPLE_DOCUMENTS:
            samples.append((document.name, document.text[:SAMPLE_LENGTH]))
    found = reading.inventory
    if not found.documents:
        raise InputError("there are no documents in it", name)
    with located(name):
        scheme = found.scheme()
    return Survey(
        reading.format,
        reading.encoding,
        found.documents,
        scheme,
        {layer: dict(counts) for layer, counts in found.labels.items()},
        dict(found.authors),
        reading.names_annotators,
        dict(reading.notes),
        samples,
    )
