from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from annotator.access import access_project
from annotator.audit.reading import EventFilters, project_events
from annotator.models import Role
from annotator.pages import page_of, project_page


@require_safe
def log(request: HttpRequest, project_id: int) -> HttpResponse:
    member = access_project(request, project_id, Role.MANAGER)
    form = EventFilters(request.GET)
    # A filter that is wrong is shown as such, and the others apply.
    form.full_clean()
    page = page_of(request, project_events(member.project, form.cleaned_data))
    return project_page(request, member, "audit/log.html", tab="settings", form=form, page=page)
