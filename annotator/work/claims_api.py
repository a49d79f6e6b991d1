"""The documents that the caller has been given."""

from typing import Literal, TypedDict

from django.db.models import F
from msgspec import Struct
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_document, access_project
from annotator.documents.rows import visible_set
from annotator.rest import Conflict, Page, describe, paged, parsed, query
from annotator.work import queue

_STATES = {
    "open": {"finished": False, "skipped": False},
    "finished": {"finished": True},
    "skipped": {"skipped": True},
    "sent_back": {"sent_back": True},
}


class Claim(TypedDict):
    document: int
    name: str
    finished: bool
    skipped: bool
    sent_back: bool


class ClaimFilters(Struct):
    state: Literal["open", "finished", "skipped", "sent_back"] | None = None


@describe("GET", "List your own documents. Oldest first.", query=ClaimFilters, reply=Page[Claim])
@api_view(["GET"])
def claims(request: Request, project_id: int) -> Response:
    sets = queue.own_sets(access_project(request, project_id)).order_by("pk")
    if state := parsed(query(request), ClaimFilters).state:
        sets = sets.filter(**_STATES[state])
    columns = ("document", "finished", "skipped", "sent_back")
    return paged(request, sets.values(*columns, name=F("document__name")))


@describe("POST", "Give a document back. One that holds your work answers 409: skip it instead.")
@api_view(["POST"])
def give_back(request: Request, document_id: int) -> Response:
    member, row = access_document(request, document_id)
    queue.give_back(member, row.pk)
    if visible_set(row.pk, member.pk):
        raise Conflict("You have worked on this document, so it cannot be given back.")
    return Response(status=204)
