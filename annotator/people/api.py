from typing import Any, TypedDict

from django.shortcuts import get_object_or_404
from msgspec import Struct
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_project, access_projects, may_create_projects
from annotator.corpus.authors import AuthorKind
from annotator.documents.reading import project_authors
from annotator.models import Author, Role
from annotator.people import actions
from annotator.people.forms import MemberForm, NewMemberForm
from annotator.people.leaving import Touched, touched_by_removing
from annotator.rest import (
    BadFields,
    Page,
    body,
    describe,
    narrowed,
    paged,
    parsed,
    query,
    validated,
)


class Membership(TypedDict):
    project: int
    role: Role


class Me(TypedDict):
    """An administrator manages every project, whether or not it is among `memberships`."""

    username: str
    administrator: bool
    may_create_projects: bool
    memberships: list[Membership]


class Member(TypedDict):
    username: str
    role: Role


class MemberInFull(Member):
    removal: Touched


class FormerMember(TypedDict):
    username: str


class NewRole(Struct):
    role: Role


class MemberFilters(Struct):
    role: list[Role] = []


class AuthorJson(TypedDict):
    """`author` is the name that documents, exports and `?as=` use. Only members have a `role`."""

    id: int
    author: str
    kind: AuthorKind
    role: Role | None


class AuthorFilters(Struct):
    kind: list[AuthorKind] = []


def _member_json(member: Author) -> Member:
    return Member(username=member.name, role=Role(member.role))


def _author_json(author: Author) -> AuthorJson:
    role = Role(author.role) if author.role else None
    return AuthorJson(id=author.pk, author=str(author), kind=author.kind, role=role)


@describe("GET", "Who am I? The caller's account, and their role in each project.", reply=Me)
@api_view(["GET"])
def me(request: Request) -> Response:
    user: Any = request.user
    own = actions.members().filter(user=user, project__in=access_projects(request))
    roles = own.order_by("project").values_list("project", "role")
    return Response(
        Me(
            username=user.username,
            administrator=user.is_superuser,
            may_create_projects=may_create_projects(user),
            memberships=[Membership(project=project, role=Role(role)) for project, role in roles],
        )
    )


@describe(
    "GET",
    "List members. The list comes whole unless you ask for a page.",
    query=MemberFilters,
    reply=Page[Member],
)
@describe(
    "POST",
    "Add an existing account, bring a former member back, or change a role. Imported work under "
    "the name becomes that account's.",
    body=MemberForm,
    reply=Member,
    status=201,
)
@api_view(["GET", "POST"])
def members(request: Request, project_id: int) -> Response:
    manager = access_project(request, project_id, Role.MANAGER)
    project = manager.project
    if request.method == "GET":
        team = actions.members().filter(project=project).order_by("name")
        team = narrowed(team, role__in=parsed(query(request), MemberFilters).role)
        return paged(request, team, lambda page: map(_member_json, page), size=None)
    fields = validated(MemberForm(body(request)))
    user = actions.find_user(fields["username"])
    if user is None:
        raise BadFields({"username": [f"there is no account called {fields['username']!r}"]})
    return Response(
        _member_json(actions.add_member(project, user, fields["role"], manager.user)), 201
    )


@describe("GET", "List former members.", reply=Page[FormerMember])
@api_view(["GET"])
def former_members(request: Request, project_id: int) -> Response:
    project = access_project(request, project_id, Role.MANAGER).project
    names = actions.ever_members(project).filter(role="").values_list("name", flat=True)
    return paged(request, names, lambda page: (FormerMember(username=name) for name in page))


@describe("GET", "Read a member, and what removing them would touch.", reply=MemberInFull)
@describe("PATCH", "Change a member's role.", body=NewRole, reply=Member)
@describe("DELETE", "Remove a member. Their work stays, and their open documents go to others.")
@api_view(["GET", "PATCH", "DELETE"])
def member(request: Request, project_id: int, username: str) -> Response:
    manager = access_project(request, project_id, Role.MANAGER)
    found = get_object_or_404(actions.members(), project=project_id, name__iexact=username)
    if request.method == "GET":
        return Response({**_member_json(found), "removal": touched_by_removing(found)})
    if request.method == "DELETE":
        actions.set_role(found, "", manager.user)
        return Response(status=204)
    actions.set_role(found, parsed(body(request), NewRole).role, manager.user)
    return Response(_member_json(found))


@describe(
    "POST",
    "Create an account, and add it to the project. Without a `password` one is generated, and "
    "given in this reply only. A name that has an account is just added, and `is_new` is false.",
    body=NewMemberForm,
    reply=actions.Added,
    status=201,
)
@api_view(["POST"])
def accounts(request: Request, project_id: int) -> Response:
    manager = access_project(request, project_id, Role.MANAGER)
    return Response(actions.add_person(manager, **validated(NewMemberForm(body(request)))), 201)


@describe(
    "GET",
    "List authors. These are members, imported annotators, gold and each version of a model.",
    query=AuthorFilters,
    reply=Page[AuthorJson],
)
@api_view(["GET"])
def authors(request: Request, project_id: int) -> Response:
    project = access_project(request, project_id, Role.CURATOR).project
    kinds = parsed(query(request), AuthorFilters).kind
    rows = narrowed(project_authors(project), kind__in=kinds).order_by("pk")
    return paged(request, rows, lambda page: map(_author_json, page))
