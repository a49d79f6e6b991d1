"""How a worker's part ends, and how a manager takes that back."""

from django.db import transaction
from django.utils import timezone

from analysis.crowd.items import IN_TASK, check_scores, tally
from analysis.crowd.models import Outcome, Worker
from analysis.crowd.stopping import is_failing
from annotator.models import StoredSet
from annotator.rest import Conflict
from annotator.transactions import hold_places
from annotator.work.places import release, set_excluded

_STANDING = ["stage", "outcome", "ended_at", "reinstated"]


@transaction.atomic
def end(worker: Worker, outcome: str) -> None:
    """The first ending stands, so that nobody is given two codes."""
    hold_places(worker.project_id)
    at_work = Worker.objects.filter(pk=worker.pk).exclude(stage=Worker.Stage.ENDED)
    at_work.update(stage=Worker.Stage.ENDED, outcome=outcome, ended_at=timezone.now())
    release(StoredSet.objects.filter(author=worker.pk, finished_at=None))
    worker.refresh_from_db(fields=_STANDING)


@transaction.atomic
def stop(worker: Worker) -> None:
    """Leave their work out and give their documents to others. A code once earned stays theirs."""
    set_excluded(worker.author, True)
    end(worker, Outcome.STOPPED)


@transaction.atomic
def reinstate(worker: Worker) -> None:
    """Count their work again. One who was stopped, or failed the test, goes on from there.

    If that overrules their checks, checks do not stop them again.
    """
    hold_places(worker.project_id)
    worker.refresh_from_db(fields=_STANDING)
    if worker.outcome == Outcome.DECLINED:
        raise Conflict("This worker took their consent back or never gave it, so they stay out.")
    set_excluded(worker.author, False)
    if worker.outcome == Outcome.STOPPED:
        worker.reinstated |= is_failing(check_scores(worker), worker.link)
    if worker.outcome in (Outcome.STOPPED, Outcome.UNQUALIFIED):
        if tally(worker, Worker.Stage.TASK).done >= worker.link.most_items:
            worker.outcome = Outcome.COMPLETED
        else:
            worker.stage, worker.outcome, worker.ended_at = _stage_reached(worker), "", None
    worker.save(update_fields=_STANDING)


def _stage_reached(worker: Worker) -> str:
    """One who was stopped by hand before the task must not get past consent or the test."""
    if worker.outcome == Outcome.UNQUALIFIED or worker.items.filter(IN_TASK).exists():
        return Worker.Stage.TASK
    if worker.answers or worker.items.exists():
        # They pass over the practice that they have had.
        return Worker.Stage.PRACTICE
    return Worker.Stage.INSTRUCTIONS if worker.consented_at else Worker.Stage.CONSENT
