from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotator.access import access_deletion, access_deletions, access_project
from annotator.deleting import actions
from annotator.deleting.api import CHANGED
from annotator.deleting.previewing import (
    ChoiceForm,
    selection_of,
    touched_documents,
    touched_project,
)
from annotator.models import Deletion, Role
from annotator.pages import page_of, project_page
from annotator.rest import Conflict

asks_first = require_http_methods(["GET", "HEAD", "POST"])


@asks_first
def delete_project(request: HttpRequest, project_id: int) -> HttpResponse:
    manager = access_project(request, project_id, Role.MANAGER)
    if request.method == "POST":
        return redirect("deletion", actions.delete_project(manager).pk)
    touched = touched_project(manager.project)
    return project_page(request, manager, "deleting/project.html", tab="settings", touched=touched)


@asks_first
def delete_documents(request: HttpRequest, project_id: int) -> HttpResponse:
    manager = access_project(request, project_id, Role.MANAGER)
    form = ChoiceForm(request.GET, manager)
    ids, refusal = form.chosen() if form.is_valid() else [], ""
    if request.method == "POST":
        try:
            if request.POST.get("selection") != selection_of(ids):
                raise Conflict(CHANGED)
            return redirect("deletion", actions.delete_documents(manager, ids).pk)
        except Conflict as conflict:
            refusal = str(conflict)
    context = {"touched": touched_documents(manager.project, ids), "refusal": refusal}
    return project_page(request, manager, "deleting/documents.html", tab="documents", **context)


@require_safe
def deleted(request: HttpRequest) -> HttpResponse:
    ended = (Deletion.State.RESTORED, Deletion.State.PURGED)
    page = page_of(request, access_deletions(request).exclude(state__in=ended))
    return render(request, "deleting/deleted.html", {"page": page})


@require_safe
def deletion(request: HttpRequest, deletion_id: int) -> HttpResponse:
    found = access_deletion(request, deletion_id)
    if not request.headers.get("HX-Request"):
        page = page_of(request, found.renamings.order_by("pk"))
        return render(request, "deleting/deletion.html", {"deletion": found, "page": page})
    if found.is_under_way:
        return render(request, "deleting/deletion.html#progress", {"deletion": found})
    return HttpResponseClientRefresh()


@require_POST
def restore(request: HttpRequest, deletion_id: int) -> HttpResponse:
    try:
        actions.restore(access_deletion(request, deletion_id), request.user)
    except Conflict as conflict:
        messages.error(request, str(conflict))
    return redirect("deletion", deletion_id)


@asks_first
def purge(request: HttpRequest, deletion_id: int) -> HttpResponse:
    found = access_deletion(request, deletion_id)
    if request.method != "POST":
        return render(request, "deleting/purge.html", {"deletion": found})
    try:
        actions.purge(found, request.user)
        messages.success(request, f"You have deleted {found} for good.")
    except Conflict as conflict:
        messages.error(request, str(conflict))
    return redirect("deleted")
