"""The documents that the caller has been given."""

from typing import Literal, TypedDict

from django.db.models import F, Q
from msgspec import Struct
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_document, access_project
from annotator.documents.rows import visible_set
from annotator.rest import Conflict, Page, describe, paged, parsed, query
from annotator.work import queue
from annotator.work.places import OPEN
from annotator.work.states import STATES, OwnFigures, own_figures

_STATES = {
    **STATES,
    "open": OPEN,
    "skipped": Q(skipped=True),
    "sent_back": Q(sent_back=True),
}


class Claim(TypedDict):
    document: int
    name: str
    finished: bool
    skipped: bool
    sent_back: bool
    assigned: bool
    expired: bool


class ClaimFilters(Struct):
    state: Literal["open", "finished", "skipped", "sent_back", "assigned", "expired"] | None = None


@describe("GET", "List your own documents. Oldest first.", query=ClaimFilters, reply=Page[Claim])
@api_view(["GET"])
def claims(request: Request, project_id: int) -> Response:
    sets = queue.own_sets(access_project(request, project_id)).order_by("pk")
    if state := parsed(query(request), ClaimFilters).state:
        sets = sets.filter(_STATES[state])
    columns = ("document", "finished", "skipped", "sent_back", "assigned", "expired")
    return paged(request, sets.values(*columns, name=F("document__name")))


@describe("GET", "Count your own documents by state, with your median time.", reply=OwnFigures)
@api_view(["GET"])
def figures(request: Request, project_id: int) -> Response:
    return Response(own_figures(access_project(request, project_id)))


@describe(
    "POST",
    "Give a document back. One that holds your work, or was assigned to you, answers 409: skip it "
    "instead.",
)
@api_view(["POST"])
def give_back(request: Request, document_id: int) -> Response:
    member, row = access_document(request, document_id)
    queue.give_back(member, row.pk)
    if visible_set(row.pk, member.pk):
        raise Conflict("This document holds your work or was assigned to you: skip it instead.")
    return Response(status=204)
