import msgspec
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.access import access_job, access_project
from annotator.corpus.errors import InputError
from annotator.corpus.limits import MAX_UPLOAD_BYTES
from annotator.formats import FORMATS, ReadOptions
from annotator.imports.forms import ConfirmForm, UploadForm, mapping_rows
from annotator.imports.mapping import mapped_scheme
from annotator.imports.tasks import Survey, start_import, start_preview, store_upload
from annotator.models import Job, Role
from annotator.pages import project_page


def upload(request: HttpRequest, project_id: int) -> HttpResponse:
    member = access_project(request, project_id, Role.MANAGER)
    form = UploadForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            file, name = store_upload(request.FILES.getlist("file"))
            return redirect("job", start_preview(member.project, file, name, form.options()).pk)
        except InputError as error:
            form.add_error(None, str(error))
    return project_page(
        request,
        member,
        "imports/upload.html",
        form=form,
        formats=FORMATS.values(),
        jobs=member.project.jobs.filter(queue="files").order_by("-pk")[:5],
        tab="documents",
        limit=MAX_UPLOAD_BYTES // 2**20,
    )


def confirm(request: HttpRequest, job_id: int) -> HttpResponse:
    member, preview = access_job(request, job_id)
    if "survey" not in preview.result:
        raise Http404
    if not preview.file:
        messages.info(request, "That upload has been imported, or has expired.")
        return redirect("documents", preview.project_id)
    survey = msgspec.convert(preview.result["survey"], Survey)
    name, scheme = preview.params["name"], member.project.scheme
    mapping, rows = mapping_rows(survey, scheme, request.POST)
    if request.headers.get("HX-Request"):
        return project_page(request, member, "imports/confirm.html#layers", rows=rows)
    posted = request.POST if request.method == "POST" else None
    form = ConfirmForm(survey, posted)
    if form.is_valid():
        options = ReadOptions(**preview.params["options"] | {"author": form.cleaned_data["author"]})
        split = form.cleaned_data["split"]
        try:
            mapped_scheme(survey.scheme, scheme, mapping)
            with transaction.atomic():
                # The file passes to the import, and a second click finds it gone.
                if not Job.objects.filter(pk=job_id).exclude(file="").update(file=""):
                    return redirect("import-mapping", job_id)
                file = str(preview.file)
                job = start_import(member.project, file, name, options, split, (survey, mapping))
            return redirect("job", job.pk)
        except InputError as error:
            form.add_error(None, f"{error}.")
    return project_page(
        request,
        member,
        "imports/confirm.html",
        name=name,
        survey=survey,
        format=FORMATS.get(survey.format),
        rows=rows,
        form=form,
        tab="documents",
    )
