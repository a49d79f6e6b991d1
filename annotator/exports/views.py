from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from annotator.access import access_job, access_project
from annotator.exports.tasks import WRITABLE, ExportForm, export_file, note_export
from annotator.jobs.running import start_job
from annotator.models import Role
from annotator.pages import project_page


def export(request: HttpRequest, project_id: int) -> HttpResponse:
    member = access_project(request, project_id, Role.MANAGER)
    form = ExportForm(request.POST or None)
    if form.is_valid():
        title = f"Export as {WRITABLE[form.cleaned_data['to']].title}"
        job = start_job(member.project, title, export_file, "files", **form.cleaned_data)
        return redirect("job", job.pk)
    return project_page(
        request,
        member,
        "exports/export.html",
        tab="documents",
        form=form,
        formats=WRITABLE.values(),
    )


@require_safe
def download(request: HttpRequest, job_id: int) -> FileResponse:
    member, job = access_job(request, job_id)
    if "download" not in job.result or not job.file:
        raise Http404
    note_export(member)
    return FileResponse(job.file.open(), as_attachment=True, filename=job.result["download"])
