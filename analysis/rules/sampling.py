"""The documents that a preview reads: as many as it can afford, from all over the project."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from django.db.models.functions import Length

from annotator.corpus.document import Document
from annotator.corpus.scheme import Layer
from annotator.documents.reading import project_documents, read_sets
from annotator.documents.rows import TEXT_COLUMNS, from_columns
from annotator.models import Answer, Author, Project

# A document costs as much to read as so many characters do, besides its own.
CHARACTERS_PER_DOCUMENT = 150
CHARACTERS_PER_BATCH = 60_000
_LENGTHS_AT_ONCE = 200


class Sample(NamedTuple):
    """The ids of the documents whose gold has finished the layer, and of the others."""

    with_gold: list[int]
    others: list[int]


def split_by_gold(project: Project, layer: Layer, gold: Author | None) -> Sample:
    finished = Answer.objects.filter(
        set__author=gold, set__finished=True, layer=layer.id, finished=True
    )
    with_gold = set(finished.values_list("set__document", flat=True) if gold else ())
    ids = list(project_documents(project).order_by("pk").values_list("pk", flat=True))
    return Sample([pk for pk in ids if pk in with_gold], [pk for pk in ids if pk not in with_gold])


def batches(
    project: Project, layer: Layer, gold: Author | None, ids: list[int], characters: int
) -> Iterator[dict[int, Document]]:
    """About so many characters of these, with gold's work. They are the same each time."""
    authors = {gold.pk: str(gold)} if gold else {}
    for some in _batched(project, ids, characters):
        sets = read_sets(project, some, authors, project.scheme.with_joined(layer)) if gold else {}
        rows = project_documents(project).filter(pk__in=some).values("id", *TEXT_COLUMNS)
        documents = {row.pop("id"): row for row in rows}
        yield {
            pk: from_columns(documents[pk] | {"annotations": sets.get(pk)})
            for pk in some
            if pk in documents
        }


def _batched(project: Project, ids: list[int], characters: int) -> Iterator[list[int]]:
    most = min(len(ids), characters // CHARACTERS_PER_DOCUMENT + 1)
    chosen = Random(0).sample(ids, most)
    batch: list[int] = []
    room = CHARACTERS_PER_BATCH
    for first in range(0, most, _LENGTHS_AT_ONCE):
        some = chosen[first : first + _LENGTHS_AT_ONCE]
        lengths = dict(
            project_documents(project).filter(pk__in=some).values_list("pk", Length("text"))
        )
        for pk in some:
            batch.append(pk)
            cost = lengths.get(pk, 0) + CHARACTERS_PER_DOCUMENT
            characters, room = characters - cost, room - cost
            if min(characters, room) <= 0 or pk == chosen[-1]:
                yield batch
                batch, room = [], CHARACTERS_PER_BATCH
            if characters <= 0:
                return
