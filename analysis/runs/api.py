from collections.abc import Iterator
from typing import TypedDict

from django.http import HttpResponse
from msgspec import Struct
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.runs import listing
from analysis.runs.forms import LayerForm, TrainingForm, run_form
from annotator.access import access_project
from annotator.jobs.api import JobJson, job_json
from annotator.models import Author, Project, Role
from annotator.rest import File, Page, body, describe, narrowed, paged, parsed, query, validated


class Model(TypedDict):
    """One version of a model. Imported predictions have no `description` and no file."""

    id: int
    author: str
    description: str | None
    documents: int
    suggesting: bool


class ModelFilters(Struct):
    suggesting: bool | None = None


class Suggesting(Struct):
    suggesting: bool


def _managed(request: Request, project_id: int) -> Project:
    return access_project(request, project_id, Role.MANAGER).project


def _started(request: Request, project_id: int, kind: str) -> Response:
    project = _managed(request, project_id)
    form, start = run_form(kind, project, body(request))
    return Response(job_json(start(project, **validated(form))), 202)


@describe(
    "POST",
    "Run a model over every document. `kind` is `penn`, the built-in tagger, or `rules`.",
    body=LayerForm,
    reply=JobJson,
    status=202,
)
@api_view(["POST"])
def start_run(request: Request, project_id: int, kind: str) -> Response:
    return _started(request, project_id, kind)


@describe("POST", "Train an HMM, and run it.", body=TrainingForm, reply=JobJson, status=202)
@api_view(["POST"])
def train(request: Request, project_id: int) -> Response:
    return _started(request, project_id, "hmm")


def _models_json(authors: list[Author]) -> Iterator[Model]:
    for author, description, documents in listing.listed(authors):
        yield Model(
            id=author.pk,
            author=str(author),
            description=description,
            documents=documents,
            suggesting=author.suggesting,
        )


@describe("GET", "List models. Newest first.", query=ModelFilters, reply=Page[Model])
@api_view(["GET"])
def models(request: Request, project_id: int) -> Response:
    rows = listing.project_models(_managed(request, project_id))
    rows = narrowed(rows, suggesting=parsed(query(request), ModelFilters).suggesting)
    return paged(request, rows, _models_json)


@describe(
    "PATCH",
    "Turn a model's suggestions on or off. Those that someone has been shown stay for them.",
    body=Suggesting,
    reply=Model,
)
@api_view(["PATCH"])
def model(request: Request, project_id: int, author_id: int) -> Response:
    project = _managed(request, project_id)
    suggesting = parsed(body(request), Suggesting).suggesting
    return Response(next(_models_json([listing.set_suggesting(project, author_id, suggesting)])))


@describe("GET", "Download a model's file. `spanwise tag` runs it.", reply=File)
@api_view(["GET"])
def model_file(request: Request, project_id: int, author_id: int) -> HttpResponse:
    return listing.download(_managed(request, project_id), author_id)
