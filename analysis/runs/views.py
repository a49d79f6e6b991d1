from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from analysis.runs import listing
from analysis.runs.forms import TrainingForm, penn_layers, run_form
from annotator.access import access_project
from annotator.documents.reading import project_documents
from annotator.models import Role
from annotator.pages import project_page


def models_page(request: HttpRequest, project_id: int) -> HttpResponse:
    member = access_project(request, project_id, Role.MANAGER)
    project = member.project
    return project_page(
        request,
        member,
        "runs/models.html",
        tab="models",
        models=listing.listed(list(listing.project_models(project))),
        has_documents=project_documents(project).exists(),
        penn_layers=penn_layers(project),
        training_form=TrainingForm(project),
        jobs=project.jobs.filter(queue="models").order_by("-pk")[:5],
    )


@require_POST
def start_run(request: HttpRequest, project_id: int, kind: str) -> HttpResponse:
    project = access_project(request, project_id, Role.MANAGER).project
    form, start = run_form(kind, project, request.POST)
    if not form.is_valid():
        messages.error(request, "That choice is no longer there. Choose again.")
        return redirect("models", project_id)
    return redirect("job", start(project, **form.cleaned_data).pk)


@require_POST
def set_suggesting(request: HttpRequest, project_id: int, author_id: int) -> HttpResponse:
    project = access_project(request, project_id, Role.MANAGER).project
    listing.set_suggesting(project, author_id, request.POST.get("suggesting") == "on")
    return redirect("models", project_id)


@require_safe
def model_file(request: HttpRequest, project_id: int, author_id: int) -> HttpResponse:
    project = access_project(request, project_id, Role.MANAGER).project
    return listing.download(project, author_id)
