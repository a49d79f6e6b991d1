from functools import partial
from typing import TypedDict

from django.shortcuts import get_object_or_404
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.crowd.gold import listing, rescoring
from analysis.crowd.gold.shapes import GoldFilters, Marking
from analysis.crowd.gold.summary import ChecksSummary, summary
from annotator.access import access_project
from annotator.documents.reading import project_documents
from annotator.models import Role
from annotator.rest import Page, body, describe, paged, parsed, query


class MarkingDone(TypedDict):
    changed: int


class Rescoring(TypedDict):
    workers: list[rescoring.Rescored]


@describe(
    "GET",
    "List the documents that are kept for checks, the test or practice, with their pass rates.",
    query=GoldFilters,
    reply=Page[listing.GoldDocument],
)
@describe(
    "POST",
    "Mark documents that have trusted gold, or unmark them with the purpose `none`.",
    body=Marking,
    reply=MarkingDone,
)
@api_view(["GET", "POST"])
def checks(request: Request, project_id: int) -> Response:
    member = access_project(request, project_id, Role.MANAGER)
    if request.method == "POST":
        return Response({"changed": parsed(body(request), Marking).apply(member)})
    asked = parsed(query(request), GoldFilters)
    rows = listing.gold_documents(member.project, asked.purpose, asked.name)
    return paged(request, rows, partial(listing.described, member.project))


@describe(
    "GET",
    "Count the marked documents, and warn where they would not catch a spammer.",
    reply=ChecksSummary,
)
@api_view(["GET"])
def checks_summary(request: Request, project_id: int) -> Response:
    return Response(summary(access_project(request, project_id, Role.MANAGER).project))


@describe(
    "GET",
    "List each worker's score on a document, and their mistakes. It counts as seeing gold.",
    reply=Page[listing.Attempt],
)
@api_view(["GET"])
def check(request: Request, project_id: int, document_id: int) -> Response:
    member = access_project(request, project_id, Role.MANAGER)
    row = get_object_or_404(project_documents(member.project), pk=document_id)
    return paged(request, listing.scored_items(row), partial(listing.attempts, member, row))


@describe("GET", "See whom scoring again, by gold as it is now, would change.", reply=Rescoring)
@describe(
    "POST",
    "Score workers again, and stop or reinstate those whom that changes.",
    reply=Rescoring,
)
@api_view(["GET", "POST"])
def rescore(request: Request, project_id: int) -> Response:
    member = access_project(request, project_id, Role.MANAGER)
    if request.method == "POST":
        return Response({"workers": rescoring.rescore(member)})
    return Response({"workers": rescoring.preview(member.project)})
