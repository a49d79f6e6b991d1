from functools import partial
from typing import Annotated, Any

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.dashboard.api import (
    LayerName,
    WhichLayer,
    WhichLayersCases,
    layer_named,
    project_to_write,
    selection_asked,
)
from analysis.dashboard.filters import HELP, Selection
from analysis.evaluation import jobs
from analysis.evaluation.anchoring import Anchored, layer_anchoring, model_anchoring
from analysis.evaluation.contradicting import Contradiction, Difference
from analysis.evaluation.report import Errors, ModelReport, WhichScores, model_report
from analysis.evaluation.scored import Scored, layers_of
from analysis.evaluation.splits import Plan, SplitsForm, SplitSize
from analysis.evaluation.validating import Evaluation
from analysis.evaluation.yardsticks import Yardsticks, start_baseline, yardsticks
from analysis.runs.listing import project_models
from annotator.access import access_project
from annotator.corpus.scheme import choose_layer
from annotator.jobs.api import JobJson, job_json
from annotator.models import Role
from annotator.rest import Page, body, describe, paged, parsed, query, validated
from annotator.rest.describing import variant
from annotator.rest.errors import field_at_fault

Findings: Any = variant("Findings", Evaluation, without="contradictions")


class WhichLayersScores(WhichScores, kw_only=True):
    layer: LayerName = ""


class WhichAnchoring(WhichLayer, kw_only=True):
    model: Annotated[int, msgspec.Meta(description="A model's id.")] = 0


class OfLayer(msgspec.Struct):
    layer: LayerName = ""


class LayerAnchoring(msgspec.Struct):
    layer: str
    anchoring: Anchored | None


class SplitSizes(msgspec.Struct):
    splits: list[SplitSize]


def _scored(selection: Selection, author_id: int, name: str) -> Scored:
    project = selection.project
    model = get_object_or_404(project_models(project), pk=author_id)
    with field_at_fault("layer"):
        layer = choose_layer(layers_of(project, model), name)
    return Scored(project, model, layer, selection.documents)


@describe(
    "GET",
    f"Score a model against gold, in full. Any version of a live model stands for all. {HELP}",
    query=WhichLayersScores,
    reply=ModelReport,
)
@api_view(["GET"])
def model_scores(request: Request, project_id: int, author_id: int) -> Response:
    selection, asked = selection_asked(request, project_id, WhichLayersScores)
    return Response(model_report(selection, _scored(selection, author_id, asked.layer), asked))


@describe(
    "GET",
    "List a model's errors in context. `first` is gold's label, and `second` the model's. It "
    f"counts as looking at gold on the documents in the reply. {HELP}",
    query=WhichLayersCases,
    reply=Page[Difference],
)
@api_view(["GET"])
def model_errors(request: Request, project_id: int, author_id: int) -> Response:
    selection, asked = selection_asked(request, project_id, WhichLayersCases)
    errors = Errors(selection, _scored(selection, author_id, asked.layer), asked)
    return paged(request, errors.places, errors.read)


@describe(
    "GET",
    f"Set a model beside a baseline and people, and score it on unknown words. {HELP}",
    query=WhichLayer,
    reply=Yardsticks,
)
@describe(
    "POST",
    "Work out a model's baseline. A large project needs this, and again when gold has changed.",
    body=OfLayer,
    reply=JobJson,
    status=202,
)
@api_view(["GET", "POST"])
def model_yardsticks(request: Request, project_id: int, author_id: int) -> Response:
    if request.method == "POST":
        access_project(request, project_id, Role.MANAGER)
    selection, asked = selection_asked(request, project_id, WhichLayer)
    if request.method == "GET":
        return Response(yardsticks(selection, _scored(selection, author_id, asked.layer)))
    scored = _scored(selection, author_id, parsed(body(request), OfLayer).layer)
    return Response(job_json(start_baseline(scored)), 202)


@describe(
    "GET",
    "Estimate how far suggestions sway people on a layer. Without a `model`, it is about the one "
    f"that was shown most. It is null if that was never shown. {HELP}",
    query=WhichAnchoring,
    reply=LayerAnchoring,
)
@api_view(["GET"])
def anchoring(request: Request, project_id: int) -> Response:
    selection, asked = selection_asked(request, project_id, WhichAnchoring)
    if asked.model:
        scored = _scored(selection, asked.model, asked.layer)
        layer, found = scored.layer, model_anchoring(selection, scored.model, scored.layer)
    else:
        layer = layer_named(selection.project, asked.layer)
        found = layer_anchoring(selection, layer)
    return Response(LayerAnchoring(layer.name, found))


@describe("GET", "List the cross-validations that are done. Newest first.", reply=Page[JobJson])
@describe(
    "POST",
    "Cross-validate a learner on a layer. The result is kept under the job's id.",
    body=jobs.EvaluationForm,
    reply=JobJson,
    status=202,
    example={"layer": "entity", "learner": "hmm", "curve": True},
)
@api_view(["GET", "POST"])
def evaluations(request: Request, project_id: int) -> Response:
    project = project_to_write(request, project_id)
    if request.method == "GET":
        return paged(request, jobs.evaluation_jobs(project), partial(map, job_json))
    fields = validated(jobs.EvaluationForm(project, body(request)))
    return Response(job_json(jobs.start_evaluation(project, **fields)), 202)


@describe("GET", "Read a cross-validation.", reply=Findings)
@api_view(["GET"])
def evaluation(request: Request, project_id: int, job_id: int) -> Response:
    project = access_project(request, project_id, Role.CURATOR).project
    found = msgspec.structs.asdict(jobs.read_evaluation(project, job_id)[2])
    del found["contradictions"]
    return Response(found)


@describe(
    "GET",
    "List where a cross-validated model confidently contradicts gold. Surest first. It counts as "
    "looking at gold on the documents in the reply.",
    reply=Page[Contradiction],
)
@api_view(["GET"])
def contradictions(request: Request, project_id: int, job_id: int) -> Response:
    member = access_project(request, project_id, Role.CURATOR)
    _, layer, found = jobs.read_evaluation(member.project, job_id)
    return paged(request, found.contradictions, partial(jobs.shown_to, member, layer))


@describe("GET", "Preview the assigning of splits.", query=SplitsForm, reply=SplitSizes)
@describe(
    "POST",
    "Give each document that has no split one. Copies of a text go together.",
    body=SplitsForm,
    reply=SplitSizes,
    example={"dev": 10, "test": 10, "layer": "entity"},
)
@api_view(["GET", "POST"])
def splits(request: Request, project_id: int) -> Response:
    project = access_project(request, project_id, Role.MANAGER).project
    given = query(request) if request.method == "GET" else body(request)
    plan = Plan(project, **validated(SplitsForm(project, given)))
    if request.method == "POST":
        plan.apply()
    return Response(SplitSizes(plan.sizes))
