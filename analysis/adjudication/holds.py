"""A document is kept for the curator who opened it, so that another is not handed it too."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.documents.reading import gold_of
from annotator.models import Author, LoggedEdit, StoredDocument, StoredSet
from annotator.work.locking import locked_set

# The view renews it while edits are being made.
LEASE = timedelta(minutes=15)
# For how long nobody is handed a document that a curator has left for later.
LATER = timedelta(hours=1)


def held(gold: Author) -> QuerySet[StoredSet]:
    return StoredSet.objects.filter(author=gold, held_until__gt=timezone.now())


def holders(gold: Author, document_ids: Collection[int]) -> dict[int, Author | None]:
    """Who has each of those that are held. One that was left for later has nobody."""
    sets = held(gold).filter(document__in=document_ids).select_related("held_by")
    return {one.document_id: one.held_by for one in sets}


def other_than(member: Author, holder: Author | None) -> str | None:
    return str(holder) if holder and holder != member else None


def hold(member: Author, row: StoredDocument) -> bool:
    """Keep it for the member, in place of any other. False if another curator has it."""
    gold, now = gold_of(member.project), timezone.now()
    with locked_set(row, gold) as stored:
        own = StoredSet.with_staged.filter(pk=stored.pk)
        is_free = Q(held_by=None) | Q(held_by=member) | Q(held_until__lte=now)
        if not own.filter(is_free).update(held_by=member, held_until=now + LEASE):
            return False
        # This view shows no suggestions, and gold must not be recorded as made from them.
        if not LoggedEdit.objects.filter(set=stored).exists():
            own.update(shown=[])
    others = StoredSet.with_staged.filter(held_by=member).exclude(pk=stored.pk)
    others.update(held_by=None, held_until=None)
    return True


def leave_for_later(member: Author, document_id: int) -> None:
    own = StoredSet.with_staged.filter(held_by=member, document=document_id)
    own.update(held_by=None, held_until=timezone.now() + LATER)
