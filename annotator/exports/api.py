import json
from tempfile import TemporaryFile

from django.http import FileResponse
from rest_framework.decorators import api_view
from rest_framework.request import Request

from annotator.access import access_project
from annotator.exports.tasks import ExportForm, exported_documents, file_name, note_export
from annotator.formats import write_stream
from annotator.models import Role
from annotator.rest import validated


@api_view(["GET"])
def export(request: Request, project_id: int) -> FileResponse:
    member = access_project(request, project_id, Role.MANAGER)
    project = member.project
    fields = validated(ExportForm({"to": "jsonl", **request.query_params.dict()}))
    note_export(member)
    # Written whole before the reply begins, so that a failure cannot pass for a short file.
    out = TemporaryFile()  # noqa: SIM115 (the response closes it)
    documents = exported_documents(project, fields["authors"])
    written = write_stream(fields["to"], project.scheme, documents, out)
    out.seek(0)
    response = FileResponse(out, as_attachment=True, filename=file_name(project, written))
    response["Spanwise-Notes"] = json.dumps(written.notes)
    return response
