from typing import Literal, TypedDict

from django.db.models import F
from django.shortcuts import get_object_or_404
from msgspec import Struct
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_project
from annotator.models import Author, Role
from annotator.rest import Page, body, describe, narrowed, paged, parsed, query, validated
from annotator.rest.errors import field_at_fault
from annotator.sharing import assigning, layers
from annotator.sharing.assigning import Dealt, Id
from annotator.sharing.forms import AssignForm, RoundForm
from annotator.sharing.settings import team_of
from annotator.work.states import STATE, STATES

Unfinished = Literal["assigned", "open", "expired"]
_CHOOSING = (
    "`round`, `split`, `meta` and `names` narrow the documents, and `count` of them are drawn at "
    "random. With `preview`, it answers 200 and changes nothing."
)


class Holding(TypedDict):
    document: int
    name: str
    person: str
    state: Unfinished


class HoldingFilters(Struct):
    person: str | None = None
    state: Unfinished | None = None


class Whose(Struct):
    person: str
    document: Id | None = None


class ExpiredClaim(Struct):
    person: str
    document: Id


class TakenBack(Struct):
    documents: int


class WhichLayer(Struct):
    layer: str


@describe(
    "GET",
    "List what members hold and have not finished. An assignment is `assigned` until it is opened.",
    query=HoldingFilters,
    reply=Page[Holding],
)
@describe(
    "POST",
    f"Assign documents to members. {_CHOOSING}",
    body=AssignForm,
    reply={200: Dealt, 201: Dealt},
    example={"people": ["ana", "ben", "cleo"], "each": 2, "count": 300, "preview": True},
)
@describe(
    "DELETE",
    "Take back a member's untouched assignments. With `document`, take back that one even if it "
    "is begun: the work is kept, as on an expired claim.",
    query=Whose,
    reply=TakenBack,
)
@api_view(["GET", "POST", "DELETE"])
def assignments(request: Request, project_id: int) -> Response:
    member = access_project(request, project_id, Role.MANAGER)
    if request.method == "POST":
        return _deal(AssignForm(request.data, member))
    if request.method == "DELETE":
        whose = parsed(query(request), Whose)
        person = _named(member, whose.person)
        return Response(TakenBack(assigning.take_away(person, whose.document, request.user)))
    asked = parsed(query(request), HoldingFilters)
    sets = narrowed(assigning.unfinished_of(member.project), author__name=asked.person)
    sets = sets.filter(STATES[asked.state]) if asked.state else sets
    named = {"name": F("document__name"), "person": F("author__name")}
    return paged(request, sets.order_by("pk").values("document", state=STATE, **named))


@describe(
    "POST",
    "Give an expired claim back to its author. It is then an assignment, which they can finish "
    "even if others have taken its place.",
    body=ExpiredClaim,
)
@api_view(["POST"])
def restore(request: Request, project_id: int) -> Response:
    member = access_project(request, project_id, Role.MANAGER)
    claim = parsed(body(request), ExpiredClaim)
    assigning.restore(_named(member, claim.person), claim.document, request.user)
    return Response(status=204)


@describe(
    "GET",
    "Count the finished work that lacks each layer. What has been `queued` is counted apart.",
    reply=Page[layers.LateLayer],
)
@describe(
    "POST",
    "Queue a layer for the members who finished without it.",
    body=WhichLayer,
    reply=layers.LateLayer,
)
@describe("DELETE", "Withdraw a layer that was queued.", query=WhichLayer, reply=layers.LateLayer)
@api_view(["GET", "POST", "DELETE"])
def late_layers(request: Request, project_id: int) -> Response:
    member = access_project(request, project_id, Role.MANAGER)
    if request.method == "GET":
        return paged(request, layers.late_layers(member.project), size=None)
    is_queueing = request.method == "POST"
    name = parsed(body(request) if is_queueing else query(request), WhichLayer).layer
    with field_at_fault("layer"):
        layer = member.project.scheme.layer(name)
        (layers.queue_layer if is_queueing else layers.withdraw_layer)(member, layer)
    return Response(layers.how_late(member.project, layer))


@describe(
    "POST",
    "Start a round. Its documents are assigned, and keep the guidelines now in force. "
    + _CHOOSING.removeprefix("`round`, "),
    body=RoundForm,
    reply={200: Dealt, 201: Dealt},
    example={"name": "Pilot 1", "people": ["ana", "ben"], "count": 30, "holds_pool": True},
)
@api_view(["POST"])
def start_round(request: Request, project_id: int) -> Response:
    return _deal(RoundForm(request.data, access_project(request, project_id, Role.MANAGER)))


def _deal(form: AssignForm) -> Response:
    is_preview = validated(form)["preview"]
    return Response(form.carry_out(), 200 if is_preview else 201)


def _named(member: Author, name: str) -> Author:
    return get_object_or_404(team_of(member.project), name=name)
