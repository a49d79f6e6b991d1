"""Give workers documents with trusted gold, and score what they do with them."""

from random import Random
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q
from django.utils.crypto import salted_hmac

from analysis.accuracy import score_set
from analysis.crowd.gold.usable import GOLD_PURPOSES, usable_documents
from analysis.crowd.items import IN_TASK, check_scores
from analysis.crowd.models import Item, Outcome, Worker
from analysis.crowd.standing import end, stop
from analysis.crowd.stopping import falls_short, planned_checks, reaches
from annotator.models import Author, Purpose, StoredDocument, StoredSet
from annotator.transactions import hold_places
from annotator.work.independence import freeze

# So many of a worker's first checks come twice as close together, to catch a spammer soon.
EARLY = 5
# When the pool runs dry, a worker still gets their checks, up to so many in all.
MOST_CLOSING = 20


def next_with_purpose(worker: Worker, purpose: str) -> StoredDocument | None:
    """One that they have never had. Practice comes in order, and the rest in their own order."""
    own = StoredSet.with_staged.filter(document=OuterRef("pk"), author=worker.pk)
    left = usable_documents(worker.project).filter(~Exists(own), purpose=purpose)
    if not (ids := sorted(left.values_list("pk", flat=True))):
        return None
    pk = ids[0] if purpose == Purpose.PRACTICE else _dice(worker, purpose, len(ids)).choice(ids)
    return StoredDocument.with_staged.defer("extras").get(pk=pk)


def is_check_due(worker: Worker) -> bool:
    """Whether their next item should be a check. One that they skipped is made up for."""
    items, checks = _given(worker)
    return checks < planned_checks(worker.link) and items >= place_of_check(worker, checks)


def place_of_check(worker: Worker, number: int) -> int:
    """How many items come before it. Each check falls at random in a stretch of its own."""
    items, checks = worker.link.most_items, planned_checks(worker.link)
    early = min(EARLY, checks // 2)
    usual = early * items // checks
    # A stretch of one item is sure to be a check, so none is squeezed below two.
    early_items = max(usual // 2, min(usual, 2 * early))
    if number < early:
        first, width, share, place = 0, early_items, early, number
    else:
        first, width, share, place = (
            early_items,
            items - early_items,
            checks - early,
            number - early,
        )
    stretch = (first + width * edge // share for edge in (place, place + 1))
    return _dice(worker, "place", number).randrange(*stretch)


def closing_check(worker: Worker) -> StoredDocument | None:
    """For when the pool has run dry, so that a late worker is judged on as much as others."""
    items, checks = _given(worker)
    if items and checks < min(planned_checks(worker.link), MOST_CLOSING) and not worker.reinstated:
        return next_with_purpose(worker, Purpose.CHECK)
    return None


def has_passed_test(worker: Worker) -> bool:
    """An item that they skipped scores nothing. One whose gold was withdrawn does not count."""
    items = worker.items.filter(set__purpose=Purpose.TEST)
    counted = items.filter(Q(score__isnull=False) | Q(set__finished_at=None, late=False))
    scores = [score or 0 for score in counted.values_list("score", flat=True)]
    return reaches(sum(scores), len(scores), worker.link.pass_mark)


@transaction.atomic
def complete(worker: Worker) -> None:
    """End the task, after a last look at their checks."""
    hold_places(worker.project_id)
    worker.refresh_from_db(fields=["reinstated"])
    if _must_stop(worker, at_end=True):
        stop(worker)
    else:
        end(worker, Outcome.COMPLETED)


def score_item(stored: StoredSet, row: StoredDocument, author: Author, **_: Any) -> None:
    """Receives `set_finished`, which is sent once however often the work is saved or finished."""
    # A manager may have withdrawn the document while the worker had it.
    if stored.purpose not in GOLD_PURPOSES or not row.purpose:
        return
    # Scoring it again, after gold is corrected, must find the same answers.
    freeze(StoredSet.objects.filter(pk=stored.pk))
    Item.objects.filter(set=stored).update(score=score_set(author.project, stored))
    if stored.purpose == Purpose.CHECK:
        worker = Worker.objects.select_related("link", "author").get(pk=author.pk)
        if worker.stage != Worker.Stage.ENDED and _must_stop(worker, at_end=False):
            stop(worker)


def _must_stop(worker: Worker, *, at_end: bool) -> bool:
    return not worker.reinstated and falls_short(check_scores(worker), worker.link, at_end=at_end)


def _given(worker: Worker) -> tuple[int, int]:
    """How many items of the task they have had, and how many of them were scored."""
    counts = worker.items.filter(IN_TASK).aggregate(items=Count("pk"), checks=Count("score"))
    return counts["items"], counts["checks"]


def _dice(worker: Worker, *question: object) -> Random:
    """The same in every process, different for each worker, and unknown without the secret key."""
    return Random(salted_hmac(__name__, repr((worker.link_id, worker.given_id, question))).digest())
