"""The only way that a person's work, or gold, changes: edits, and finishing."""

from typing import Any

import msgspec
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.editing import apply_edit, layers_involved
from annotator.corpus.edits import Edit, EditRefused
from annotator.corpus.errors import InputError
from annotator.corpus.kinds import KINDS
from annotator.corpus.packing import pack_answer, unpack_answer
from annotator.corpus.scheme import Layer, Scheme
from annotator.documents.rows import tokenized
from annotator.models import Answer, Author, Job, LoggedEdit, StoredDocument, StoredSet
from annotator.rest import Busy
from annotator.work.independence import mark_dependent
from annotator.work.viewing import current_suggesters


def save_edits(row: StoredDocument, author: Author, edits: list[Edit], user_id: int | None) -> int:
    """Apply all of `edits` that are new, or none of them. Returns the set's revision."""
    scheme = author.project.scheme
    named = [layer for layer in scheme.layers if any(edit.layer == layer.name for edit in edits)]
    layers = {other.id: other for layer in named for other in layers_involved(layer, scheme)}
    uses_tokens = any(layer.on_tokens for layer in named)
    document = tokenized(row) if uses_tokens else Document(text=row.text)
    now = timezone.now()
    with transaction.atomic():
        stored = _locked_set(row, author)
        keys = LoggedEdit.objects.filter(set=stored, key__in=[edit.key for edit in edits])
        applied = set(keys.values_list("key", flat=True))
        answers = _answers(stored, scheme)
        work = AnnotationSet(str(author))
        for layer_id in layers.keys() & answers.keys():
            unpack_answer(answers[layer_id].content, layers[layer_id], work)
        log = []
        for edit in edits:
            if edit.key in applied:
                continue
            try:
                _apply(edit, scheme, work, document, stored)
                entry = _with_ids(edit, scheme.layer(edit.layer))
            except InputError as error:
                raise EditRefused(edit.key, error.cause) from None
            applied.add(edit.key)
            stored.revision += 1
            log.append(
                LoggedEdit(
                    set=stored,
                    key=edit.key,
                    revision=stored.revision,
                    edit=entry,
                    user_id=user_id,
                    at=now,
                )
            )
        if log:
            for layer in map(scheme.layer, work.layer_names()):
                answer = answers.get(layer.id) or Answer(set=stored, layer=layer.id)
                if (content := pack_answer(work, layer)) != answer.content:
                    answer.content = content
                    answer.save(update_fields=["content"] if answer.pk else None)
            LoggedEdit.objects.bulk_create(log)
            stored.edited_at = now
            stored.save(update_fields=["revision", "shown", "rejected", "edited_at"])
    return stored.revision


def finish(row: StoredDocument, author: Author) -> None:
    """Record an answer for every layer now in the scheme, empty where nothing was marked."""
    layers = author.project.scheme.by_id
    document = tokenized(row)
    with transaction.atomic():
        stored = _locked_set(row, author)
        untouched = layers.keys() - _answers(stored, author.project.scheme).keys()
        blank = AnnotationSet(str(author))
        for layer in (layers[layer_id] for layer_id in untouched):
            kind = KINDS[layer.kind]
            kind.answers(blank)[layer.name] = kind.empty(document)
            Answer.objects.create(set=stored, layer=layer.id, content=pack_answer(blank, layer))
        if author.kind == "person":
            mark_dependent(stored)
        Answer.with_staged.filter(set=stored).update(finished=True)
        if not stored.finished:
            stored.finished, stored.finished_at = True, timezone.now()
            stored.save(update_fields=["finished", "shown", "finished_at"])


def _locked_set(row: StoredDocument, author: Author) -> StoredSet:
    """The author's set, held against other writers until the transaction ends."""
    own = StoredSet.with_staged.filter(document=row, author=author)
    if own.update(revision=F("revision")):
        stored = own.annotate(job_state=F("job__state")).get()
        if stored.job_state in Job.UNPUBLISHED:
            raise Busy
        # They have begun, so suggestions that come later are not for them.
        stored.shown = stored.shown or []
        return stored
    # A curator or manager has opened the document directly, not through the queue.
    if author.kind == "person":
        StoredDocument.with_staged.filter(pk=row.pk).update(claims=F("claims") + 1)
    shown = current_suggesters(row)
    return own.create(document=row, author=author, opened_at=timezone.now(), shown=shown)


def _answers(stored: StoredSet, scheme: Scheme) -> dict[int, Answer]:
    """The set's answers by layer, unless an import is adding to them.

    A staged answer would take an edit with it if the import failed, and a staged relation would
    not follow an edit to its spans.
    """
    rows = Answer.with_staged.filter(set=stored).defer("independent")
    answers = list(rows.annotate(job_state=F("job__state")))
    if any(one.job_state in Job.UNPUBLISHED or one.layer not in scheme.by_id for one in answers):
        raise Busy
    return {answer.layer: answer for answer in answers}


def _apply(
    edit: Edit, scheme: Scheme, work: AnnotationSet, document: Document, stored: StoredSet
) -> None:
    if edit.op != "reject":
        apply_edit(edit, scheme, work, document)
    elif (entry := [scheme.layer(edit.layer).id, edit.needs(edit.id, "id")]) not in stored.rejected:
        stored.rejected.append(entry)


def _with_ids(edit: Edit, layer: Layer) -> dict[str, Any]:
    """The edit as the log keeps it, so that history outlives a rename."""

    def stored(label: str | None) -> str | int | None:
        return label if layer.free_text or not label else layer.label(label).id

    entry: dict[str, Any] = msgspec.to_builtins(edit) | {"layer": layer.id}
    del entry["key"]
    if edit.label:
        entry["label"] = stored(edit.label)
    if edit.labels:
        entry["labels"] = [stored(label) for label in edit.labels]
    if edit.tags:
        entry["tags"] = [(token, stored(tag)) for token, tag in edit.tags]
    return entry
