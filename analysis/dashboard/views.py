from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from analysis.dashboard import reports
from analysis.learners import can_learn
from analysis.measures import REASONS
from annotator.access import access_project
from annotator.corpus.scheme import Layer
from annotator.models import Author, Role
from annotator.pages import page_of, project_page

PEOPLE_PER_PAGE = 8
PAIRS_PER_PAGE = 10


@require_safe
def dashboard(request: HttpRequest, project_id: int) -> HttpResponse:
    member = access_project(request, project_id, Role.CURATOR)
    project = member.project
    people = reports.people_progress(project)
    return project_page(
        request,
        member,
        "dashboard/dashboard.html",
        tab="dashboard",
        progress=reports.progress(project),
        people=page_of(request, people, PEOPLE_PER_PAGE),
        most_finished=people[0][1] if people else 0,
        layers=reports.measurable_layers(project),
    )


@require_safe
def layer_section(request: HttpRequest, project_id: int, layer_id: int) -> HttpResponse:
    """One layer's part of the dashboard. Each loads apart, so that none waits for another."""
    member = access_project(request, project_id, Role.CURATOR)
    layer = _layer(member, layer_id)
    agreement = reports.agreement(member.project, layer)
    pairs = sorted(agreement.pairs, key=lambda pair: -pair.documents)
    return project_page(
        request,
        member,
        "dashboard/layer.html",
        layer=layer,
        learnable=can_learn(layer),
        agreement=agreement,
        headline=next(iter(agreement.measures.items())),
        reasons={REASONS[one.undefined] for one in agreement.measures.values() if one.undefined},
        dependent=reports.dependent_answers(member.project, layer),
        pairs=page_of(request, pairs, PAIRS_PER_PAGE),
        scores=reports.model_scores(member.project, layer),
    )


def _layer(member: Author, layer_id: int) -> Layer:
    for layer in reports.measurable_layers(member.project):
        if layer.id == layer_id:
            return layer
    raise Http404
