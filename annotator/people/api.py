from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_project
from annotator.corpus.errors import InputError
from annotator.models import Author, Role
from annotator.people import actions
from annotator.people.forms import MemberForm
from annotator.rest import body, validated


def _member_json(member: Author) -> dict[str, str]:
    return {"username": member.name, "role": str(member.role)}


@api_view(["GET", "POST"])
def members(request: Request, project_id: int) -> Response:
    project = access_project(request, project_id, Role.MANAGER).project
    if request.method != "POST":
        team = actions.members().filter(project=project).order_by("name")
        return Response({"results": [_member_json(member) for member in team]})
    fields = validated(MemberForm({"role": Role.ANNOTATOR, **body(request)}))
    user = actions.find_user(fields["username"])
    if user is None:
        raise InputError(f"username: there is no account called {fields['username']!r}")
    return Response(_member_json(actions.add_member(project, user, fields["role"])), 201)
