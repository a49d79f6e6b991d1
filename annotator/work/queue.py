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
from annotator.work.places import (
    OPEN,
    UNOPENED,
    UNTOUCHED,
    discard,
    hold_author,
    is_full,
    take_back,
    take_place,
)
from annotator.work.pool import MOST_COUNTED, Pool, is_open_to
from annotator.work.sending_back import still_out


@Prepared
def _unopened(author_id: int) -> QuerySet[StoredSet]:
    # In this order, so that the database keeps to the index of unfinished sets.
    unopened = open_claims(author_id).filter(UNOPENED).order_by("expired", "pk")
    return unopened.only("pk")[:MOST_COUNTED]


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
    if claim is None and is_open_to(member):
        claim = claim_new(member)
    return visible_document.first(claim.document_id) if claim else None


def resume(person: Author) -> StoredSet | None:
    """The work that they have been given and have not left. Call this after `hold_author`."""
    while claim := waiting_claim(person):
        if claim.expired and not take_back(claim, person):
            continue
        if claim.assigned and claim.opened_at is None:
            open_assignment(person, claim.document_id)
        return claim
    return None


def waiting_claim(person: Author) -> StoredSet | None:
    """What `resume` would give them. An expired claim is part of the pool."""
    claim = _unfinished.first(person.pk, person.project.overlap)
    is_held = claim and claim.expired and not (person.is_worker or is_open_to(person))
    return None if is_held else claim


def open_assignment(person: Author, document_id: int) -> None:
    """Start the clock on an assignment, if this is the first that they see of it."""
    own = StoredSet.with_staged.filter(
        assigned=True, opened_at=None, author=person, document=document_id
    )
    # Asked first, since even an update of nothing waits for SQLite's writer.
    if own.exists():
        own.update(opened_at=timezone.now())


def claim_new(person: Author) -> StoredSet | None:
    """A place on the next document in the pool. Call this after `hold_author`."""
    project, pool = person.project, Pool(person)
    while candidate := pool.first():
        if take_place(project, candidate.pk):
            is_tiebreak = candidate.disputed and is_full(project, candidate.pk)
            purpose = Purpose.TIEBREAK if is_tiebreak else ""
            claim = StoredSet(document=candidate, author=person, purpose=purpose)
            claim.opened_at = timezone.now()
            return write_row(claim)
    return None


def has_work_for(worker: Author) -> bool:
    return Pool(worker).first() is not None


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
    """Those that they may give back. An assignment has to be skipped, with a reason."""
    return open_claims(member.pk).filter(UNTOUCHED, assigned=False)


def give_back(member: Author, document_id: int) -> None:
    """Free a claim that holds no work, so that looking at a document does not take its place."""
    discard(untouched_claims(member).filter(document=document_id))


def own_progress(member: Author) -> dict[str, int]:
    """How many documents the member has finished, and how many more there are for them."""
    left = 0 if member.excluded else _unopened.count(member.pk)
    if left < MOST_COUNTED and not member.excluded and is_open_to(member):
        left = min(left + Pool(member).count(), MOST_COUNTED)
    return {"finished": _finished.count(member.pk), "left": left}
