"""The state of a member's annotation set, and the figures that they see of their own work."""

from typing import TypedDict, cast

from django.db.models import Case, Count, Q, Value, When
from django.utils import timezone

from annotator.models import Author, StoredSet
from annotator.work.places import OPEN, UNOPENED
from annotator.work.sending_back import still_out

# Each set is in exactly one.
STATES = {
    "assigned": OPEN & UNOPENED,
    "open": OPEN & ~UNOPENED,
    "expired": Q(finished=False, skipped=False, expired=True),
    "skipped": Q(finished=False, skipped=True),
    "finished": Q(finished=True),
}
UNFINISHED = ("assigned", "open", "expired")
STATE = Case(*(When(is_in, then=Value(state)) for state, is_in in STATES.items()))


class OwnFigures(TypedDict):
    """`median_seconds` is of active time on a finished document, and null until one is timed."""

    assigned: int
    open: int
    expired: int
    skipped: int
    finished: int
    today: int
    sent_back: int
    median_seconds: float | None


def finished_today() -> Q:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    return Q(finished=True, finished_at__gte=midnight)


def own_figures(member: Author) -> OwnFigures:
    own = StoredSet.objects.filter(author=member)
    is_timed = Q(finished=True, opened_at__isnull=False, active_seconds__gt=0)
    asked = {**STATES, "today": finished_today(), "timed": is_timed}
    # An aggregate may not have a column's name.
    found = own.aggregate(**{f"n_{name}": Count("pk", filter=one) for name, one in asked.items()})
    counts = {name: found[f"n_{name}"] for name in asked}
    timed = counts.pop("timed")
    seconds = (
        own.filter(is_timed).order_by("active_seconds").values_list("active_seconds", flat=True)
    )
    middle = list(seconds[(timed - 1) // 2 : timed // 2 + 1]) if timed else []
    counts["sent_back"] = still_out().filter(author=member).count()
    counts["median_seconds"] = round(sum(middle) / len(middle), 1) if middle else None
    return cast(OwnFigures, counts)
