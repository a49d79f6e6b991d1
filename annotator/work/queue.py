"""Who gets which document next."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.db.models.lookups import LessThan
from django.utils import timezone

from annotator.corpus.authors import GOLD
from annotator.documents.rows import visible_document
from annotator.models import Answer, Author, Project, Purpose, SendBack, StoredDocument, StoredSet
from annotator.prepared import Prepared, write_row
from annotator.work.places import OPEN, hold_author, is_full, recount_claims, take_back, take_place
from annotator.work.sending_back import still_out

# Counting further would make each "next" slower as the project grows.
MOST_COUNTED = 1000


def _available(project_id: int, author_id: int, overlap: int) -> QuerySet[StoredDocument]:
    """The documents that need another person, and that this one has not had."""
    own = StoredSet.with_staged.filter(document=OuterRef("pk"), author=author_id)
    return StoredDocument.objects.filter(~Exists(own), project=project_id, filled__lt=overlap)


def in_queue_order(documents: QuerySet[StoredDocument]) -> QuerySet[StoredDocument]:
    # Documents that others have begun come first, so that agreement shows early.
    return documents.order_by("-filled", "-priority", "pk")


@Prepared
def _candidate(project_id: int, author_id: int, overlap: int) -> QuerySet[StoredDocument]:
    return in_queue_order(_available(project_id, author_id, overlap)).only("disputed")[:1]


@Prepared
def _workers_candidate(project_id: int, author_id: int, overlap: int) -> QuerySet[StoredDocument]:
    # As "none of these", so that the database keeps to the queue's index.
    documents = _available(project_id, author_id, overlap).exclude(purpose__in=Purpose.values)
    return in_queue_order(documents).only("disputed")[:1]


@Prepared
def _waiting(project_id: int, author_id: int, overlap: int) -> QuerySet[StoredDocument]:
    return _available(project_id, author_id, overlap).only("pk")[:MOST_COUNTED]


@Prepared
def _unopened(author_id: int) -> QuerySet[StoredSet]:
    return open_claims(author_id).filter(assigned=True, opened_at=None).only("pk")[:MOST_COUNTED]


@Prepared
def _finished(author_id: int) -> QuerySet[StoredSet]:
    return StoredSet.objects.filter(author=author_id, finished=True).only("pk")


@Prepared
def _unfinished(author_id: int, overlap: int) -> QuerySet[StoredSet]:
    """The oldest open claim, or else an expired one whose place is still free."""
    own = StoredSet.objects.filter(author=author_id, finished=False, skipped=False)
    resumable = own.filter(Q(expired=False) | Q(document__filled__lt=overlap))
    return resumable.order_by("expired", "pk")[:1]


@Prepared
def _first_sent_back(author_id: int) -> QuerySet[SendBack]:
    return still_out().filter(author=author_id).order_by("pk").only("document")[:1]


@transaction.atomic(savepoint=False)
def next_document(member: Author) -> StoredDocument | None:
    """What was sent back to the member, or else their open claim, or else a new one."""
    if not hold_author(member):
        return None
    claim = _first_sent_back.first(member.pk) or resume(member)
    if claim is None and member.project.pool:
        claim = claim_new(member)
    return visible_document.first(claim.document_id) if claim else None


def resume(person: Author) -> StoredSet | None:
    """The work that they have been given and have not left. Call this after `hold_author`."""
    while claim := _unfinished.first(person.pk, person.project.overlap):
        if claim.expired and not take_back(claim, person):
            continue
        if claim.assigned and claim.opened_at is None:
            claim.opened_at = timezone.now()
            claim.save(update_fields=["opened_at"])
        return claim
    return None


def claim_new(person: Author) -> StoredSet | None:
    """A place on the next document in the pool. Call this after `hold_author`."""
    project = person.project
    candidates = _workers_candidate if person.is_worker else _candidate
    while candidate := candidates.first(project.pk, person.pk, project.overlap):
        if take_place(project, candidate.pk):
            is_tiebreak = candidate.disputed and is_full(project, candidate.pk)
            purpose = Purpose.TIEBREAK if is_tiebreak else ""
            claim = StoredSet(document=candidate, author=person, purpose=purpose)
            claim.opened_at = timezone.now()
            return write_row(claim)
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
    return StoredSet.objects.filter(OPEN, author=author_id)


def untouched_claims(member: Author) -> QuerySet[StoredSet]:
    return open_claims(member.pk).filter(revision=0, job=None)


@transaction.atomic
def give_back(member: Author, document_id: int) -> None:
    """Free a claim that holds no work, so that looking at a document does not take its place."""
    has_answers = Exists(Answer.with_staged.filter(set=OuterRef("pk")))
    untouched_claims(member).filter(~has_answers, document=document_id).delete()
    recount_claims(StoredDocument.objects.filter(pk=document_id))


def own_progress(member: Author) -> dict[str, int]:
    """How many documents the member has finished, and how many more there are for them."""
    project, left = member.project, 0
    if not member.excluded:
        in_pool = _waiting.count(project.pk, member.pk, project.overlap) if project.pool else 0
        left = min(in_pool + _unopened.count(member.pk), MOST_COUNTED)
    return {"finished": _finished.count(member.pk), "left": left}
