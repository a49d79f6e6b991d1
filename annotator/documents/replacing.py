"""Put imported answers in the place of stored ones, as a job publishes. Saves wait for this."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from django.db.models import F

from annotator.corpus.authors import METHOD
from annotator.corpus.errors import InputError
from annotator.models import Answer, StoredSet
from annotator.prepared import write_row

_SETS_AT_ONCE = 500


@dataclass
class Replacement:
    """Changes to one set's stored answers, which are known by their ids."""

    set_id: int
    document_id: int
    author_id: int
    # For gold, the set's revision when its answers were compared with the file's.
    revision: int | None
    answers: dict[int, dict[str, Any]] = field(default_factory=dict)
    dropped: list[int] = field(default_factory=list)


def replace_answers(replacements: Iterable[Replacement]) -> None:
    """Call this in a transaction that holds the project."""
    waiting = iter(replacements)
    while some := list(islice(waiting, _SETS_AT_ONCE)):
        _check_unshown([one for one in some if one.revision is None])
        _revise_gold([one for one in some if one.revision is not None])
        for one in some:
            for pk, columns in one.answers.items():
                answer = Answer(pk=pk, **columns)
                answer._state.adding = False
                write_row(answer, *columns)
        Answer.with_staged.filter(pk__in=[pk for one in some for pk in one.dropped]).delete()


def _check_unshown(predictions: list[Replacement]) -> None:
    replaced = {(one.document_id, one.author_id) for one in predictions}
    others = StoredSet.with_staged.filter(document__in={document for document, _ in replaced})
    for document, shown in others.filter(shown__isnull=False).values_list("document", "shown"):
        if any((document, model) in replaced for model in shown or ()):
            raise InputError("someone was shown the model's predictions in the meantime: try again")


def _revise_gold(gold: list[Replacement]) -> None:
    revisions = {one.set_id: one.revision for one in gold}
    sets = StoredSet.with_staged.filter(pk__in=revisions)
    ids = [pk for one in gold for pk in (*one.answers, *one.dropped)]
    # Finishing makes an answer a curator's without an edit.
    aggregated = Answer.with_staged.filter(pk__in=ids, decided_by__startswith=METHOD)
    if dict(sets.values_list("pk", "revision")) != revisions or aggregated.count() < len(ids):
        raise InputError("someone changed gold that this would replace: try again")
    sets.update(revision=F("revision") + 1)
