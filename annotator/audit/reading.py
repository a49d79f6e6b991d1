"""Which events the page and the call list."""

from datetime import date, datetime, time
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.timezone import make_aware

from annotator.audit.models import AuditEvent, EventKind
from annotator.models import Project
from annotator.rest import narrowed


def _day(label: str, help_text: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"})
    return forms.DateField(label=label, required=False, widget=widget, help_text=help_text)


class EventFilters(forms.Form):
    kind = forms.ChoiceField(choices=[("", "Any"), *EventKind.choices], required=False)
    who = forms.CharField(required=False, max_length=150, help_text="A username.")
    contains = forms.CharField(required=False, max_length=200, help_text="Words in the event.")
    since = _day("From", "The first day, in UTC.")
    until = _day("To", "The last day, in UTC.")


def project_events(project: Project, filters: dict[str, Any]) -> QuerySet[AuditEvent]:
    """Newest first. `filters` are the cleaned fields of `EventFilters`."""
    return narrowed(
        AuditEvent.objects.filter(project=project).order_by("-pk"),
        kind=filters.get("kind") or None,
        who__iexact=filters.get("who") or None,
        what__icontains=filters.get("contains") or None,
        at__gte=_moment(filters.get("since"), time.min),
        at__lte=_moment(filters.get("until"), time.max),
    )


def _moment(day: date | None, at: time) -> datetime | None:
    return make_aware(datetime.combine(day, at)) if day else None
