from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.runs.forms import run_form
from annotator.access import access_project
from annotator.jobs.api import job_json
from annotator.models import Role
from annotator.rest import body, validated


@api_view(["POST"])
def start_run(request: Request, project_id: int, kind: str) -> Response:
    project = access_project(request, project_id, Role.MANAGER).project
    form, start = run_form(kind, project, body(request))
    return Response(job_json(start(project, **validated(form))), 202)
