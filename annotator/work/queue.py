"""Who gets which document next."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.db.models.lookups import LessThan
from django.utils import timezone

from annotator.corpus.authors import GOLD
from annotator.documents.rows import visible_document
from annotator.models import Answer, Author, Project, SendBack, StoredDocument, StoredSet
from annotator.prepared import Prepared
from annotator.work.sending_back import still_out

# Counting further would make each "next" slower as the project grows.
MOST_COUNTED = 1000


def _available(project_id: int, author_id: int, overlap: int) -> QuerySet[StoredDocument]:
    """The documents that need another person, and that this one has not had."""
    own = StoredSet.with_staged.filter(document=OuterRef("pk"), author=author_id)
    return StoredDocument.objects.filter(~Exists(own), project=project_id, claims__lt=overlap)


def in_queue_order(documents: QuerySet[StoredDocument]) -> QuerySet[StoredDocument]:
    # Documents that others have begun come first, so that agreement shows early.
    return documents.order_by("-claims", "-priority", "pk")


@Prepared
def _candidate(project_id: int, author_id: int, overlap: int) -> QuerySet[StoredDocument]:
    return in_queue_order(_available(project_id, author_id, overlap)).only("pk")[:1]


@Prepared
def _waiting(project_id: int, author_id: int, overlap: int) -> QuerySet[StoredDocument]:
    return _available(project_id, author_id, overlap).only("pk")[:MOST_COUNTED]


@Prepared
def _finished(author_id: int) -> QuerySet[StoredSet]:
    return StoredSet.objects.filter(author=author_id, finished=True).only("pk")


@Prepared
def _oldest_claim(author_id: int) -> QuerySet[StoredSet]:
    return open_claims(author_id).order_by("pk").only("document")[:1]


@Prepared
def _first_sent_back(author_id: int) -> QuerySet[SendBack]:
    return still_out().filter(author=author_id).order_by("pk").only("document")[:1]


@transaction.atomic(savepoint=False)
def next_document(member: Author) -> StoredDocument | None:
    """What was sent back to the member, or else their open claim, or else a new one."""
    if claim := _first_sent_back.first(member.pk) or _oldest_claim.first(member.pk):
        return visible_document.first(claim.document_id)
    overlap = member.project.overlap
    while candidate := _candidate.first(member.project_id, member.pk, overlap):
        has_room = StoredDocument.with_staged.filter(pk=candidate.pk, claims__lt=overlap)
        if has_room.update(claims=F("claims") + 1):
            StoredSet.with_staged.create(
                document=candidate, author=member, opened_at=timezone.now()
            )
            return visible_document.first(candidate.pk)
    return None


def next_for_gold(gold: Author, after: StoredDocument) -> StoredDocument | None:
    """The next document, in the order added and going round, whose gold is still to do."""
    done = complete_gold(gold).filter(document=OuterRef("pk"))
    skipped = StoredSet.objects.filter(document=OuterRef("pk"), author=gold, skipped=True)
    documents = StoredDocument.objects.filter(project=gold.project).order_by("pk")
    waiting = documents.filter(~Exists(done), ~Exists(skipped))
    return waiting.filter(pk__gt=after.pk).first() or waiting.first()


def complete_gold(gold: Author) -> QuerySet[StoredSet]:
    """Gold's sets that have finished every layer in use."""
    return StoredSet.objects.filter(~partial_gold(gold.project), author=gold, finished=True)


def partial_gold(project: Project) -> Q:
    """Asks of an annotation set whether it is gold's, and finished in only some layers in use."""
    layers = [one.id for one in project.scheme.layers if not one.retired]
    finished = Answer.objects.filter(set=OuterRef("pk"), finished=True, layer__in=layers)
    count = Subquery(finished.values("set").annotate(count=Count("pk")).values("count"))
    return Q(LessThan(Coalesce(count, 0), len(layers)), author__kind=GOLD, finished=True)


def own_sets(member: Author) -> QuerySet[Any]:
    """The member's annotation sets, each with whether it is `sent_back`."""
    out = still_out().filter(document=OuterRef("document"), author=member)
    return StoredSet.objects.filter(author=member).annotate(sent_back=Exists(out))


def open_claims(author_id: int) -> QuerySet[StoredSet]:
    return StoredSet.objects.filter(author=author_id, finished=False, skipped=False)


def untouched_claims(member: Author) -> QuerySet[StoredSet]:
    return open_claims(member.pk).filter(revision=0, job=None)


@transaction.atomic
def give_back(member: Author, document_id: int) -> None:
    """Free a claim that holds no work, so that looking at a document does not take its place."""
    has_answers = Exists(Answer.with_staged.filter(set=OuterRef("pk")))
    untouched_claims(member).filter(~has_answers, document=document_id).delete()
    recount_claims(StoredDocument.objects.filter(pk=document_id))


def own_progress(member: Author) -> dict[str, int]:
    """How many documents the member has finished, and how many more they could claim."""
    return {
        "finished": _finished.count(member.pk),
        "left": _waiting.count(member.project_id, member.pk, member.project.overlap),
    }


def recount_claims(documents: QuerySet[StoredDocument]) -> None:
    """A place is taken by a person who has finished the document, or a member who holds it."""
    held = ~Q(author__role="") & Q(skipped=False)
    places = StoredSet.objects.filter(
        Q(finished=True) | held, document=OuterRef("pk"), author__kind="person"
    )
    taken = places.values("document").annotate(taken=Count("pk")).values("taken")
    documents.update(claims=Coalesce(Subquery(taken), 0))
