from datetime import datetime
from typing import TypedDict

from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_project
from annotator.audit.models import AuditEvent, EventKind
from annotator.audit.reading import EventFilters, project_events
from annotator.models import Role
from annotator.rest import Page, describe, paged, query, validated


class Event(TypedDict):
    """`who` is a username, or null if the server acted by itself."""

    id: int
    at: datetime
    who: str | None
    kind: EventKind
    what: str


def _event_json(one: AuditEvent) -> Event:
    return Event(id=one.pk, at=one.at, who=one.who or None, kind=EventKind(one.kind), what=one.what)


@describe(
    "GET",
    "Read the audit log, newest first. Nothing changes or deletes an event.",
    query=EventFilters,
    reply=Page[Event],
)
@api_view(["GET"])
def events(request: Request, project_id: int) -> Response:
    project = access_project(request, project_id, Role.MANAGER).project
    rows = project_events(project, validated(EventFilters(query(request))))
    return paged(request, rows, lambda page: map(_event_json, page))
