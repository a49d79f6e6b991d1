"""People's scores against trusted gold: gold that a person decided or an import brought."""

from collections import defaultdict
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from statistics import fmean
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from analysis.measures.closeness import closeness, has_right_answers
from analysis.measures.collecting import Collector
from annotator.corpus.authors import GOLD, METHOD
from annotator.corpus.errors import InputError
from annotator.corpus.kinds import KINDS
from annotator.corpus.packing import packed_part
from annotator.corpus.scheme import Layer
from annotator.documents.reading import SCHEME_CHANGED, project_authors
from annotator.models import Answer, Project, Purpose, StoredSet

_FINISHED = Q(finished=True, set__finished=True)


def scored_layers(project: Project) -> list[Layer]:
    return [one for one in project.scheme.layers if has_right_answers(one) and not one.retired]


def trusted_gold(project: Project) -> QuerySet[Answer]:
    """Gold's finished answers in the layers that are scored, but for those that a method made."""
    gold = Answer.objects.filter(
        _FINISHED,
        set__author__project=project,
        set__author__kind=GOLD,
        layer__in=[layer.id for layer in scored_layers(project)],
    )
    return gold.exclude(decided_by__startswith=METHOD)


def score_set(project: Project, stored: StoredSet) -> float | None:
    """From 0 to 1, or None where there is no trusted gold for what its author has finished."""
    scores = score_sets(project, StoredSet.objects.filter(pk=stored.pk), stored.document_id)
    return scores.get((stored.document_id, stored.author_id))


def people_accuracy(project: Project) -> dict[int, tuple[float, int]]:
    """By author id: the mean score and the number of documents. Practice does not count."""
    people = project_authors(project).filter(kind="person")
    sets = StoredSet.objects.filter(author__in=people).exclude(purpose=Purpose.PRACTICE)
    by_author = defaultdict(list)
    for (_, author), score in score_sets(project, sets).items():
        by_author[author].append(score)
    return {author: (fmean(scores), len(scores)) for author, scores in by_author.items()}


def score_sets(
    project: Project, sets: QuerySet[StoredSet], document_id: int | None = None
) -> dict[tuple[int, int], float]:
    """By document and author id: the mean, over layers, of the independent answers' scores.

    Give `document_id` if all the sets are on one document, so that no other's gold is read.
    """
    gold = trusted_gold(project)
    if document_id is not None:
        gold = gold.filter(set__document=document_id)
    by_layer = defaultdict(list)
    for layer in scored_layers(project):
        collector, trusted = Collector(layer), gold.filter(layer=layer.id)
        if not _collect(collector, project, Answer.objects.filter(set__in=trusted.values("set"))):
            continue
        beside = sets if document_id else sets.filter(document__in=trusted.values("set__document"))
        _collect(collector, project, Answer.objects.filter(set__in=beside))
        answers = collector.build()
        rows, scores = closeness(answers)
        documents, authors = answers.documents[answers.document[rows]], answers.author[rows]
        for document, author, score in zip(
            documents.tolist(), authors.tolist(), scores.tolist(), strict=True
        ):
            by_layer[document, int(answers.authors[author])].append(score)
    return {key: fmean(scores) for key, scores in by_layer.items()}


def _collect(collector: Collector, project: Project, answers: QuerySet[Answer]) -> bool:
    """Add those in the collector's layer, with people named by their ids. False if none is."""
    layer = collector.layer
    joined = project.scheme.by_name.get(layer.joins)
    # A frozen copy counts even if the work has been reopened since.
    wanted = Q(_FINISHED | Q(independent__isnull=False), layer=layer.id)
    if joined:
        answers = answers.order_by("set")
        wanted |= Q(layer=joined.id)
    columns = ("set__document", "set__author", "set__author__kind", "layer")
    rows = answers.filter(wanted).values_list(*columns, Coalesce("independent", "content"))
    is_any = False
    for (document, author, kind), own in groupby(rows.iterator(), itemgetter(0, 1, 2)):
        held = {pk: content for *_, pk, content in own if content != Answer.NOT_INDEPENDENT}
        if layer.id in held:
            is_any = True
            answer = _unpacked(held[layer.id], layer)
            spans = _unpacked(held[joined.id], joined) if joined and joined.id in held else ()
            # It may join spans that were marked after its author saw other work.
            with suppress(KeyError):
                collector.add(document, GOLD if kind == GOLD else str(author), answer, spans)
    return is_any


def _unpacked(content: bytes, layer: Layer) -> Any:
    try:
        return KINDS[layer.kind].unpack(packed_part(content), layer)
    except LookupError:
        # Someone has used a label that is newer than our copy of the scheme.
        raise InputError(SCHEME_CHANGED) from None
