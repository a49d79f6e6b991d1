from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_project
from annotator.imports.forms import ApiUploadForm
from annotator.imports.tasks import BY_NAME, start_import, store_upload
from annotator.jobs.api import job_json
from annotator.models import Role
from annotator.rest import body, validated


@api_view(["POST"])
def imports(request: Request, project_id: int) -> Response:
    project = access_project(request, project_id, Role.MANAGER).project
    form = ApiUploadForm(body(request))
    split = validated(form)["split"]
    file, name = store_upload(request.FILES.getlist("file"))
    split = split if "split" in form.data else BY_NAME
    return Response(job_json(start_import(project, file, name, form.options(), split)), 202)
