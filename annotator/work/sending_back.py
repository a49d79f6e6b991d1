"""A curator returns finished work to its author. It stays finished, and counts, meanwhile."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.corpus.comments import check_comment
from annotator.corpus.document import Comment, Document
from annotator.corpus.errors import InputError
from annotator.models import Author, SendBack, StoredDocument, StoredSet
from annotator.prepared import Prepared
from annotator.rest import Conflict
from annotator.transactions import hold_places
from annotator.work.independence import note_sightings


def still_out() -> QuerySet[SendBack]:
    return SendBack.objects.filter(closed_at=None)


@Prepared
def _out(document_id: int, author_id: int) -> QuerySet[SendBack]:
    return still_out().filter(document=document_id, author=author_id)


def out_with(document_id: int) -> list[Author]:
    """Those who have been sent the document back, and have not finished it again."""
    rows = still_out().filter(document=document_id).select_related("author").order_by("pk")
    return [one.author for one in rows]


def shown_to_author(document_id: int, author_id: int) -> dict[str, str] | None:
    out = _out.first(document_id, author_id)
    return {"sender": str(out.sender), "comment": out.comment} if out else None


def check_reason(comment: str) -> None:
    if not comment.strip():
        raise InputError("say what is to be looked at again")
    check_comment(Comment(comment), Document(text=""))


@transaction.atomic
def send_back(sender: Author, row: StoredDocument, author: Author, comment: str) -> None:
    check_reason(comment)
    if author.kind != "person":
        raise InputError("only a person's work can be sent back")
    if not (author.role and author.user_id):
        raise InputError(
            f"{author} is not a member with an account, so nobody would receive it. "
            "Correct gold instead"
        )
    hold_places(author.project_id)
    # The update holds the set, so no edit comes between this check and the frozen copy.
    finished = StoredSet.objects.filter(document=row, author=author, finished=True)
    is_finished = finished.update(revision=F("revision"))
    if _out(row.pk, author.pk):
        raise Conflict(f"This document is already with {author}.")
    if not is_finished:
        raise Conflict(f"{author} has not finished this document.")
    # A comment may give away an answer in any layer.
    note_sightings(author, [row.pk], sender.project.scheme.by_id)
    SendBack.objects.create(
        document=row, author=author, sender=sender, comment=comment, sent_at=timezone.now()
    )


def withdraw(row: StoredDocument, author: Author) -> None:
    """The copy stays frozen, since its author may have read the comment."""
    if not still_out().filter(document=row, author=author).delete()[0]:
        raise Conflict(f"This document is not with {author}: it may have come back already.")


def close(stored: StoredSet, *, skipped: bool = False) -> None:
    """Its author has finished or skipped the work, which may have been sent back to them."""
    for out in _out(stored.document_id, stored.author_id):
        still_out().filter(pk=out.pk).update(closed_at=timezone.now(), skipped=skipped)


def sent_back_in(member: Author) -> QuerySet[SendBack]:
    """All in the member's project: those that are out, and then the latest to have come back."""
    rows = SendBack.objects.filter(author__project=member.project_id)
    in_order = rows.order_by(F("closed_at").desc(nulls_first=True), "-pk")
    return in_order.select_related("author", "sender").annotate(name=F("document__name"))
