"""Write a project's documents, with the work of the authors chosen, as a file."""

from collections.abc import Iterator
from tempfile import TemporaryFile
from uuid import uuid4

from django import forms
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.text import slugify

from annotator.corpus.document import Document
from annotator.documents.reading import project_authors, project_documents, read_documents
from annotator.formats import FORMATS, Written, write_stream
from annotator.jobs.running import Run
from annotator.models import Author, Project, StoredSet
from annotator.wording import counted
from annotator.work.independence import freeze

WRITABLE = {name: one for name, one in FORMATS.items() if one.writable}


class ExportForm(forms.Form):
    to = forms.ChoiceField(choices=[(name, one.title) for name, one in WRITABLE.items()])
    authors = forms.ChoiceField(
        label="Whose work",
        choices=[
            ("", "Everyone's"),
            ("gold", "Gold"),
            ("person", "People's"),
            ("model", "Models'"),
        ],
        required=False,
    )


def exported_documents(project: Project, authors: str) -> Iterator[Document]:
    chosen = project_authors(project)
    return read_documents(project, authors=chosen.filter(kind=authors) if authors else chosen)


def note_export(member: Author) -> None:
    """An export shows the member other people's work on every document."""
    freeze(StoredSet.objects.filter(author=member))


def file_name(project: Project, written: Written) -> str:
    return (slugify(project.name, allow_unicode=True) or "project") + written.suffix


def export_file(run: Run, to: str, authors: str) -> None:
    project = run.project
    total = project_documents(project).count()
    documents = run.counted("Writing documents", exported_documents(project, authors), total)
    with TemporaryFile() as out:
        written = write_stream(to, project.scheme, documents, out)
        file = default_storage.save(f"exports/{uuid4().hex}", File(out))
    with run.transaction():
        run.update(file=file)
        summary = f"Wrote {counted(total, 'document')}."
        run.finish(summary, written.notes, download=file_name(project, written))
