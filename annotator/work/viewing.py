"""What a member is shown of a document, and the record of their having seen it."""

from typing import Any

import msgspec
from django.db import transaction
from django.db.models import F, QuerySet

from annotator.access import may_edit
from annotator.corpus.document import AnnotationSet
from annotator.documents.reading import read_sets
from annotator.documents.rows import tokenized
from annotator.models import Answer, Author, StoredDocument, StoredSet
from annotator.work.queue import own_progress


def authors_on(row: StoredDocument) -> QuerySet[Author]:
    return Author.objects.filter(pk__in=StoredSet.objects.filter(document=row).values("author"))


def current_suggesters(row: StoredDocument) -> list[int]:
    """The models that suggest on this document now, newest first."""
    return list(
        authors_on(row).filter(suggesting=True).order_by("-pk").values_list("pk", flat=True)
    )


def show_document(
    member: Author, row: StoredDocument, author: Author, *, everyone: bool = False
) -> dict[str, Any]:
    """The document with `author`'s work and suggestions and, if asked, everyone else's work."""
    stored = StoredSet.objects.filter(document=row, author=author).first()
    shown = _suggesters(row, stored) if may_edit(member, author) else []
    present = {one.pk: str(one) for one in authors_on(row)} if everyone or shown else {}
    visible = present if everyone else {author.pk: str(author)}
    if visible.keys() - {member.pk, *shown}:
        freeze(StoredSet.objects.filter(document=row, author=member))
    suggesters = {pk: present[pk] for pk in shown}
    sets = read_sets(member.project, [row.pk], visible | suggesters).get(row.pk, [])
    by_author = {work.author: _json(work) for work in sets}
    document = tokenized(row)
    return {
        "id": row.pk,
        "project": row.project_id,
        "name": document.name,
        "text": document.text,
        "tokens": document.tokens,
        "sentences": document.sentences,
        "forms": document.forms,
        # Metadata often holds an answer, such as a label from an earlier round.
        **({"meta": document.meta, "split": document.split} if member.curates else {}),
        "layers": member.project.scheme.public(),
        "author": str(author),
        "revision": stored.revision if stored else 0,
        "annotations": [by_author[name] for name in visible.values() if name in by_author],
        "suggestions": [by_author[name] for name in suggesters.values()],
        "rejected": stored.rejected if stored else [],
        "progress": own_progress(member),
    }


def freeze(sets: QuerySet[StoredSet]) -> None:
    """Keep a copy of finished work whose author is about to see someone else's."""
    waiting = sets.filter(finished=True, frozen=False)
    if waiting.exists():
        with transaction.atomic():
            Answer.objects.filter(set__in=waiting, finished=True).update(independent=F("content"))
            waiting.update(frozen=True)


def _suggesters(row: StoredDocument, stored: StoredSet | None) -> list[int]:
    """The first suggestions that someone sees on a document stay theirs, whatever runs later."""
    if stored and (stored.shown or stored.finished):
        return list(stored.shown)
    shown = current_suggesters(row)
    if stored and shown:
        stored.shown = shown
        stored.save(update_fields=["shown"])
    return shown


def _json(work: AnnotationSet) -> dict[str, Any]:
    return {"author": work.author, "finished": work.finished, **msgspec.to_builtins(work)}
