"""Remove what was deleted, for good. Each step is one short transaction that holds the project."""

from typing import Any

from django.db.models import CharField, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.utils.crypto import get_random_string

from annotator.models import (
    Answer,
    AuditEvent,
    Author,
    Deletion,
    Job,
    LoggedEdit,
    Project,
    Renaming,
    SendBack,
    Sighting,
    StandIn,
    StoredDocument,
    StoredSet,
)

DOCUMENTS_AT_ONCE = 100
ROWS_AT_ONCE = 2000
# Each may take a model's file, or a worker's record, with it.
AUTHORS_AT_ONCE = 20
_BLANK = dict.fromkeys(("tokens", "sentences", "forms", "meta", "extras", "splices", "tokens_job"))


def purge_documents(deletion: Deletion) -> bool:
    """Remove a little of the bin. False once that is done.

    Workers are paid by their items, so their sets stay, empty, on documents without text or name.
    """
    documents = StoredDocument.with_staged.filter(project=deletion.bin_id)
    left = documents.filter(pk__gt=deletion.last_purged).order_by("pk")
    if not (ids := list(left.values_list("pk", flat=True)[:DOCUMENTS_AT_ONCE])):
        if deletion.bin and not documents.exists():
            deletion.bin.delete()
        return False
    workers = StandIn.objects.filter(author__project=deletion.bin_id, original__is_worker=True)
    sets = StoredSet.with_staged.filter(document__in=ids)
    if _remove_work(ids) or _remove(sets.exclude(author__in=workers.values("author"))):
        return True
    sets.update(comments=None, rejected=[], aliases={}, shown=None)
    some = StoredDocument.with_staged.filter(pk__in=ids)
    some.exclude(pk__in=sets.values("document")).only("pk").delete()
    nameless = Concat(Value(get_random_string(12)), Cast("pk", CharField()))
    some.update(name=nameless, text="", text_hash="", **_BLANK)
    deletion.done, deletion.last_purged = deletion.done + len(ids), ids[-1]
    return True


def purge_project(deletion: Deletion) -> bool:
    """Remove a little of the project, and last of all the project and `deletion` themselves."""
    project = deletion.project
    bins = Deletion.objects.filter(project=project, bin__isnull=False).values_list("bin", flat=True)
    # Rows in its bins name its jobs, so those go first.
    for holder in (*bins, project.pk):
        documents = StoredDocument.with_staged.filter(project=holder)
        if ids := list(documents.values_list("pk", flat=True)[:DOCUMENTS_AT_ONCE]):
            if not (_remove_work(ids) or _remove(StoredSet.with_staged.filter(document__in=ids))):
                StoredDocument.with_staged.filter(pk__in=ids).only("pk").delete()
                deletion.done += len(ids) * (holder == project.pk)
            return True
    if job := project.jobs.exclude(file="").first():
        job.file.delete()
        return True
    authors = Author.with_staged.filter(Q(project__in=bins) | Q(project=project))
    if (
        _remove(authors, AUTHORS_AT_ONCE)
        or _remove(Job.objects.filter(project=project), DOCUMENTS_AT_ONCE)
        or _remove(Renaming.objects.filter(deletion__project=project))
        or _remove(AuditEvent.objects.filter(project=project))
    ):
        return True
    Project.objects.filter(pk__in=[*bins, project.pk]).delete()
    return False


def _remove_work(ids: list[int]) -> bool:
    """True if these documents may have more."""
    return any(
        _remove(rows)
        for rows in (
            LoggedEdit.objects.filter(set__document__in=ids),
            Answer.with_staged.filter(set__document__in=ids),
            Sighting.objects.filter(document__in=ids),
            SendBack.objects.filter(document__in=ids),
        )
    )


def _remove(rows: QuerySet[Any], most: int = ROWS_AT_ONCE) -> bool:
    """Delete up to `most` of them. True if there may be more."""
    ids = list(rows.values_list("pk", flat=True)[:most])
    rows.model._base_manager.filter(pk__in=ids).only("pk").delete()
    return len(ids) == most
