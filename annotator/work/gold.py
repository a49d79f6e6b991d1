"""Gold is finished a layer at a time, and records who decided each."""

from annotator.corpus.authors import GOLD, by_person
from annotator.corpus.editing import unmet
from annotator.corpus.scheme import Scheme
from annotator.documents.rows import document_for
from annotator.models import Answer, Author, StoredDocument, StoredSet
from annotator.work.locking import stored_answers, unpacked


def decider(author: Author, user_id: int | None) -> str:
    """The `decided_by` of an answer of `author`'s that this user edits or finishes."""
    if author.kind != GOLD or user_id is None:
        return ""
    return by_person(Author.with_staged.get(project=author.project_id, user=user_id).name)


def reinstate(row: StoredDocument, stored: StoredSet, scheme: Scheme) -> None:
    """Before reopened gold counts again for one layer's sake: what is broken becomes a draft."""
    answers = stored_answers(stored, scheme)
    finished = [scheme.by_id[pk] for pk, answer in answers.items() if answer.finished]
    work = unpacked(stored, answers, scheme.layers)
    broken = {layer.id for layer, _ in unmet(finished, work, document_for(row, finished))}
    Answer.with_staged.filter(set=stored, layer__in=broken).update(finished=False)
