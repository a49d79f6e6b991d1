"""Which models' suggestions a person is shown on a document."""

from collections.abc import Container

from django.db.models import QuerySet

from annotator.models import Author, Project, StoredDocument, StoredSet
from annotator.prepared import Prepared


def is_blind(project: Project, text_hash: str) -> bool:
    """By the text's hash, so that the choice is random, never changes, and holds for duplicates."""
    return int(text_hash[:8], 16) % 100 < project.blind_percent


@Prepared
def _suggesting(document_id: int) -> QuerySet[Author]:
    present = StoredSet.objects.filter(document=document_id).values("author")
    return Author.objects.filter(pk__in=present, suggesting=True).order_by("-pk").only("series")


def current_suggesters(
    project: Project, row: StoredDocument, among: Container[int] | None = None
) -> list[int]:
    """The models that suggest on this document now, newest first."""
    newest: dict[str | int, int] = {}
    for model in () if is_blind(project, row.text_hash) else _suggesting(row.pk):
        if among is None or model.pk in among:
            newest.setdefault(model.series or model.pk, model.pk)
    return list(newest.values())


def suggesters_for(project: Project, row: StoredDocument, stored: StoredSet | None) -> list[int]:
    """The suggestions are fixed once someone has seen any, or has begun work without."""
    if stored and (stored.shown is not None or stored.finished):
        return list(stored.shown or ())
    shown = current_suggesters(project, row)
    if stored and shown:
        stored.shown = shown
        stored.save(update_fields=["shown"])
    return shown
