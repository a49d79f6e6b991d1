"""Active time: the gaps between opening a document, each save and finishing it."""

from datetime import datetime, timedelta

from django.utils import timezone

from annotator.models import StoredSet

# A longer gap is a break, and counts as this long.
LONGEST_GAP = timedelta(minutes=5)
# The columns that `count_time` changes.
TIMES = ("opened_at", "active_seconds")


def count_time(stored: StoredSet) -> datetime:
    """Add the time since its author last did anything here, and return the present."""
    now = timezone.now()
    if stored.finished_at is None and not stored.finished:
        stored.opened_at = stored.opened_at or now
        gap = now - (stored.edited_at or stored.opened_at)
        stored.active_seconds += min(gap, LONGEST_GAP).total_seconds()
    return now
