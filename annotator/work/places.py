"""A document's places: how many it has, who takes one, and when one is freed.

Every change to `StoredDocument.claims` goes with the change to an annotation set that explains it,
in one transaction. So no number of people at once can leave a document over- or under-served.
"""

from datetime import timedelta
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Count, F, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from annotator.corpus.document import FOR_GOLD
from annotator.models import Author, Job, Project, StoredDocument, StoredSet
from annotator.prepared import PreparedUpdate
from annotator.rest import Conflict
from annotator.signals import places_changed

ROWS_AT_ONCE = 500

# These ask of an annotation set. Work on practice, tests and checks is never one of the document's.
OPEN = Q(finished=False, skipped=False, expired=False)
COUNTS = Q(author__kind="person", author__excluded=False, purpose__in=FOR_GOLD)
# Unfinished work that was imported has nobody to finish it.
TAKES_A_PLACE = COUNTS & (
    Q(finished=True) | OPEN & (Q(author__is_worker=True) | ~Q(author__role=""))
)


class Taken(Conflict):
    def __init__(self) -> None:
        why = "others have taken this document's places since you left it. Your work is kept"
        super().__init__({"detail": why, "code": "taken"})


def people_needed(project: Project, through: str = "") -> Any:
    """How many places a document has. From an annotation set, go `through` "document__"."""
    doubled, disputed = (Cast(through + name, IntegerField()) for name in ("doubled", "disputed"))
    return doubled + disputed + project.overlap


def _in_good_standing(author_id: int) -> QuerySet[Author]:
    return Author.with_staged.filter(pk=author_id, excluded=False)


def _with_room(document_id: int, overlap: int) -> QuerySet[StoredDocument]:
    return StoredDocument.with_staged.filter(pk=document_id, filled__lt=overlap)


_hold_author = PreparedUpdate(_in_good_standing, excluded=False)
_take_place = PreparedUpdate(_with_room, claims=F("claims") + 1)


def hold_author(person: Author) -> bool:
    """Make their other claims, and their exclusion, wait. False if they are excluded."""
    return bool(_hold_author(person.pk))


def take_place(project: Project, document_id: int) -> bool:
    return bool(_take_place(document_id, project.overlap))


def is_full(project: Project, document_id: int) -> bool:
    return StoredDocument.with_staged.filter(pk=document_id, filled__gte=project.overlap).exists()


def take_back(stored: StoredSet, author: Author) -> bool:
    """Open a skipped or expired set again, unless it needs a place and none is free."""
    own = StoredSet.with_staged.filter(pk=stored.pk)
    # The update holds the set, which another request may have opened in the meantime.
    if own.filter(Q(skipped=True) | Q(expired=True)).update(revision=F("revision")):
        # A member may always finish what they chose to skip, and a curator may open anything.
        is_welcome = stored.assigned or author.curates or (author.role and not stored.expired)
        is_welcome = is_welcome or not own.filter(COUNTS).exists()
        if not (is_welcome or take_place(author.project, stored.document_id)):
            return False
        # Its time starts again, or it would expire at once.
        own.update(skipped=False, expired=False, resumed_at=timezone.now())
        recount_claims(StoredDocument.objects.filter(pk=stored.document_id))
    stored.skipped = stored.expired = False
    return True


@transaction.atomic(savepoint=False)
def recount_claims(documents: QuerySet[StoredDocument]) -> None:
    # Held first: on PostgreSQL a count that waited for a claim would not see that claim's set.
    documents.update(claims=F("claims"))
    places = StoredSet.objects.filter(TAKES_A_PLACE, document=OuterRef("pk"))
    taken = places.values("document").annotate(taken=Count("pk")).values("taken")
    documents.update(claims=Coalesce(Subquery(taken), 0))


def release(claims: QuerySet[StoredSet]) -> None:
    """Return the places of those that are open to the pool. Their work stays."""
    claims = claims.filter(OPEN)
    while found := dict(claims.values_list("pk", "document")[:ROWS_AT_ONCE]):
        with transaction.atomic():
            claims.filter(pk__in=found).update(expired=True)
            recount_claims(StoredDocument.objects.filter(pk__in=found.values()))


def expire(people: QuerySet[Author], minutes: float) -> None:
    """Release what these people took from the pool and have not touched for so long."""
    since = timezone.now() - timedelta(minutes=minutes)
    # Work that a correction has reopened keeps its place.
    claims = StoredSet.objects.filter(author__in=people, assigned=False, finished_at=None)
    idle = claims.filter(opened_at__lt=since).exclude(edited_at__gte=since)
    release(idle.exclude(resumed_at__gte=since))


def expire_members_claims() -> None:
    limits = Project.objects.filter(claim_minutes__gt=0).values_list("claim_minutes", flat=True)
    for minutes in set(limits):
        expire(Author.objects.filter(project__claim_minutes=minutes).exclude(role=""), minutes)


@transaction.atomic
def set_excluded(person: Author, excluded: bool) -> None:
    """Leave a person's work out and give their documents to others, or take that back.

    Nothing is deleted, so a document that was given out again then has a person to spare.
    """
    person.excluded = excluded
    person.save(update_fields=["excluded"])
    own = StoredSet.objects.filter(author=person)
    if excluded:
        release(own.filter(assigned=False, finished_at=None))
    documents = StoredDocument.objects.filter(pk__in=own.values("document"))
    places_changed.send(None, project=person.project, documents=documents)
    recount_claims(documents)


def draw_lots(project: Project, importing: Job | None = None) -> None:
    """Bring the doubled documents to the project's share. One whose extra place is taken stays."""
    documents = StoredDocument.objects.filter(project=project)
    if importing:
        documents |= StoredDocument.with_staged.filter(project=project, job=importing)
    documents = documents.filter(purpose="")
    doubled = documents.filter(doubled=True)
    missing = round(documents.count() * project.doubled_percent / 100) - doubled.count()
    # A text's hash is as good as a random number, and gives the same draw every time.
    if missing >= 0:
        drawn = documents.filter(doubled=False).order_by("text_hash", "pk")
    else:
        drawn = doubled.filter(claims__lte=project.overlap).order_by("-text_hash", "-pk")
    ids = iter(drawn.values_list("pk", flat=True)[: abs(missing)])
    while some := list(islice(ids, ROWS_AT_ONCE)):
        StoredDocument.with_staged.filter(pk__in=some).update(doubled=missing > 0)
