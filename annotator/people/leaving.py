"""What removing a member would touch."""

from typing import TypedDict

from django.db.models import QuerySet

from annotator.models import Author, StoredSet
from annotator.people.invitations import open_invitations
from annotator.work.places import OPEN
from annotator.work.sending_back import still_out


class Touched(TypedDict):
    """Their `finished` documents stay, and so do those `sent_back` to them. The `unfinished` return
    to the pool, among them the `assigned`. The `invitations` that they made end.
    """

    finished: int
    sent_back: int
    unfinished: int
    assigned: int
    invitations: int


def unfinished_work(member: Author) -> QuerySet[StoredSet]:
    return StoredSet.objects.filter(OPEN, author=member)


def touched_by_removing(member: Author) -> Touched:
    return Touched(
        finished=StoredSet.objects.filter(author=member, finished=True).count(),
        sent_back=still_out().filter(author=member).count(),
        unfinished=unfinished_work(member).count(),
        assigned=unfinished_work(member).filter(assigned=True).count(),
        invitations=open_invitations().filter(maker=member).count(),
    )
