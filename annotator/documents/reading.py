"""Read stored documents and annotation sets back as corpus objects."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.errors import InputError
from annotator.corpus.packing import unpack_answer
from annotator.corpus.scheme import Layer, Scheme
from annotator.documents.rows import ALL_COLUMNS, from_columns
from annotator.models import Answer, Author, Project, StoredDocument, StoredSet

DOCUMENTS_PER_QUERY = 250


def project_documents(project: Project) -> QuerySet[StoredDocument]:
    return StoredDocument.objects.filter(project=project)


def project_authors(project: Project) -> QuerySet[Author]:
    return Author.objects.filter(project=project)


def read_documents(
    project: Project,
    *,
    documents: QuerySet[StoredDocument] | None = None,
    authors: Iterable[Author] | None = None,
    layers: Collection[Layer] | None = None,
    columns: Sequence[str] = ALL_COLUMNS,
) -> Iterator[Document]:
    """The project's documents in the order added, a few at a time. Each argument narrows them."""
    documents = project_documents(project) if documents is None else documents
    authors = project_authors(project) if authors is None else authors
    names = {author.pk: str(author) for author in authors}
    ids = list(documents.order_by("pk").values_list("pk", flat=True))
    for first in range(0, len(ids), DOCUMENTS_PER_QUERY):
        chunk = ids[first : first + DOCUMENTS_PER_QUERY]
        sets = read_sets(project, chunk, names, layers) if names else {}
        rows = StoredDocument.with_staged.filter(pk__in=chunk).order_by("pk")
        for row in list(rows.values("id", *columns)):
            annotations = sets.get(row.pop("id"), [])
            document = from_columns(row)
            document.annotations = annotations
            yield document


def read_sets(
    project: Project,
    document_ids: Collection[int],
    authors: Mapping[int, str],
    layers: Collection[Layer] | None = None,
) -> dict[int, list[AnnotationSet]]:
    """The annotation sets on each document by `authors`, which maps their ids to their names."""
    rows = StoredSet.objects.filter(document__in=document_ids)
    if len(authors) <= DOCUMENTS_PER_QUERY:
        rows = rows.filter(author__in=authors)
    sets = list(rows.order_by("pk").values_list("pk", "document", "author", "finished", "frozen"))
    wanted = Answer.objects.filter(set__in=rows).order_by("set", "layer")
    if layers is not None:
        wanted = wanted.filter(layer__in=[layer.id for layer in layers])
    answers = defaultdict(list)
    for set_id, *answer in wanted.values_list("set", "layer", "finished", "content", "independent"):
        answers[set_id].append(answer)
    # Those answers could use labels that our copy of the scheme does not have.
    if not Project.objects.filter(pk=project.pk, scheme_version=project.scheme_version).exists():
        raise InputError("the project's scheme changed while it was being read: try again")
    by_document = defaultdict(list)
    for set_id, document_id, author_id, finished, frozen in sets:
        if author_id in authors:
            work = AnnotationSet(authors[author_id], finished)
            _fill(work, answers[set_id], frozen, project.scheme)
            by_document[document_id].append(work)
    return by_document


def _fill(work: AnnotationSet, answers: list[list[Any]], frozen: bool, scheme: Scheme) -> None:
    drafts = []
    changed = False
    for layer_id, finished, content, independent in answers:
        layer = scheme.by_id[layer_id]
        unpack_answer(content, layer, work)
        work.finished |= finished
        changed |= independent != content
        if not finished:
            drafts.append(layer.name)
    if work.finished:
        work.drafts = drafts
    if frozen and changed:
        work.independent = AnnotationSet(work.author)
        for layer_id, _, _, independent in answers:
            if independent is not None:
                unpack_answer(independent, scheme.by_id[layer_id], work.independent)
