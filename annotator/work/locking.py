"""Hold an annotation set against other writers, and load what it holds."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404
from django.utils import timezone
from rest_framework.exceptions import APIException

from annotator.corpus.document import AnnotationSet
from annotator.corpus.packing import unpack_answer
from annotator.corpus.scheme import Layer, Scheme
from annotator.documents.rows import comments_from, visible_set
from annotator.models import Answer, Author, Job, StoredDocument, StoredSet, UnixTime
from annotator.prepared import Prepared, PreparedUpdate, write_row
from annotator.rest import Busy
from annotator.transactions import hold_places, share_project
from annotator.work.suggesting import current_suggesters


class Stale(APIException):
    """What the caller looked at has changed since."""

    status_code = 409


@Prepared
def _versions(document_id: int) -> QuerySet[Any]:
    row = _document(document_id).filter(project__whole=True).only("splices")
    return row.annotate(scheme_version=F("project__scheme_version"))


def _own(document_id: int, author_id: int) -> QuerySet[StoredSet]:
    return StoredSet.with_staged.filter(document=document_id, author=author_id)


def _unexpired(document_id: int, author_id: int) -> QuerySet[StoredSet]:
    return _own(document_id, author_id).filter(expired=False)


def _document(document_id: int) -> QuerySet[StoredDocument]:
    return StoredDocument.with_staged.filter(pk=document_id)


_hold_set = PreparedUpdate(_own, revision=F("revision"))
_hold_unexpired = PreparedUpdate(_unexpired, revision=F("revision"))
_add_place = PreparedUpdate(_document, claims=F("claims") + 1, moved_at=UnixTime())


@Prepared
def _set(document_id: int, author_id: int) -> QuerySet[Any]:
    return _own(document_id, author_id).annotate(job_state=F("job__state"))


@Prepared
def _answers(set_id: int) -> QuerySet[Any]:
    rows = Answer.with_staged.filter(set=set_id).defer("independent")
    return rows.annotate(job_state=F("job__state"))


@contextmanager
def locked_set(row: StoredDocument, author: Author) -> Iterator[StoredSet]:
    """A transaction that holds the author's set, with `row` and the project brought up to date.

    Their tokens and scheme may have changed while this request waited for the lock.
    """
    with transaction.atomic():
        hold_places(author.project_id)
        is_there = _hold_set(row.pk, author.pk)
        _catch_up(row, author)
        yield _held(row, author) if is_there else _begun(row, author)


@contextmanager
def set_to_edit(row: StoredDocument, author: Author) -> Iterator[StoredSet]:
    """As `locked_set`, but it waits for nobody else's work unless the set needs a place."""
    # Only a curator can be editing a document that they were not given.
    if not author.curates or visible_set(row.pk, author.pk):
        with transaction.atomic():
            share_project(author.project_id)
            if _hold_unexpired(row.pk, author.pk):
                _catch_up(row, author)
                yield _held(row, author)
                return
    with locked_set(row, author) as stored:
        yield stored


def _catch_up(row: StoredDocument, author: Author) -> None:
    if (now := _versions.first(row.pk)) is None:
        # It was deleted while this request waited.
        raise Http404
    if now.splices != row.splices:
        row.refresh_from_db(fields=["tokens", "sentences", "forms", "splices"])
    if now.scheme_version != author.project.scheme_version:
        author.project.refresh_from_db()


def _held(row: StoredDocument, author: Author) -> StoredSet:
    [stored] = _set(row.pk, author.pk)
    if stored.job_state in Job.UNPUBLISHED:
        raise Busy
    # They have begun, so suggestions that come later are not for them.
    stored.shown = stored.shown or []
    return cast(StoredSet, stored)


def _begun(row: StoredDocument, author: Author) -> StoredSet:
    # A curator or manager has opened the document directly, not through the queue.
    if author.takes_places:
        _add_place(row.pk)
    shown = current_suggesters(author.project, row)
    return write_row(StoredSet(document=row, author=author, opened_at=timezone.now(), shown=shown))


def stored_answers(stored: StoredSet, scheme: Scheme) -> dict[int, Answer]:
    """The set's answers by layer, unless an import is adding to them.

    A staged answer would take an edit with it if the import failed, and a staged relation would
    not follow an edit to its spans.
    """
    answers = _answers(stored.pk)
    if any(one.job_state in Job.UNPUBLISHED or one.layer not in scheme.by_id for one in answers):
        raise Busy
    return {answer.layer: answer for answer in answers}


def unpacked(
    stored: StoredSet, answers: dict[int, Answer], layers: Iterable[Layer]
) -> AnnotationSet:
    work = AnnotationSet("", stored.finished, comments=comments_from(stored.comments))
    for layer in layers:
        if layer.id in answers:
            unpack_answer(answers[layer.id].content, layer, work)
    return work
