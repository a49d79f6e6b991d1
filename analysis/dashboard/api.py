import msgspec
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.dashboard import reports
from annotator.access import access_project
from annotator.corpus.scheme import Layer, choose_layer
from annotator.models import Project, Role


def _asked(request: Request, project_id: int) -> tuple[Project, Layer]:
    project = access_project(request, project_id, Role.CURATOR).project
    layers = reports.measurable_layers(project)
    return project, choose_layer(layers, request.query_params.get("layer"))


@api_view(["GET"])
def agreement(request: Request, project_id: int) -> Response:
    return Response(reports.agreement(*_asked(request, project_id)))


@api_view(["GET"])
def scores(request: Request, project_id: int) -> Response:
    found = reports.model_scores(*_asked(request, project_id))
    results = [{"model": str(model), **msgspec.to_builtins(score)} for model, score in found]
    return Response({"results": results})
