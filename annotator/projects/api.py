from typing import Any, TypedDict

from django.core.exceptions import PermissionDenied
from django.forms import model_to_dict
from django.http import Http404
from django.urls import reverse
from msgspec import Struct
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_document, access_project, access_projects, may_create_projects
from annotator.corpus.presets import preset_scheme
from annotator.models import Project, Role
from annotator.projects.actions import create_project
from annotator.projects.forms import GuidelinesForm, PresetProjectForm, SettingsForm
from annotator.projects.guidelines import (
    as_html,
    save_guidelines,
    version_for,
    version_text,
    versions_of,
)
from annotator.rest import (
    BadFields,
    Page,
    body,
    describe,
    narrowed,
    paged,
    parsed,
    query,
    validated,
)
from annotator.rest.errors import field_at_fault
from annotator.schemes.files import scheme_in
from annotator.schemes.shapes import LayerJson
from annotator.sharing.settings import save_settings


class ProjectJson(TypedDict):
    id: int
    name: str
    description: str
    overlap: int
    doubled_percent: int
    tiebreaks: bool
    pool: bool
    claim_minutes: float
    layers: list[LayerJson]


class ProjectFilters(Struct):
    name: str | None = None


class OwnLayers(Struct):
    layers: list[LayerJson] = []


class Guidelines(TypedDict):
    """Versions count from 1, and 0 means that there are no guidelines."""

    text: str
    html: str
    version: int


class WhichVersion(Struct):
    version: int | None = None


def project_json(project: Project) -> ProjectJson:
    return ProjectJson(
        id=project.pk,
        name=project.name,
        description=project.description,
        overlap=project.overlap,
        doubled_percent=project.doubled_percent,
        tiebreaks=project.tiebreaks,
        pool=project.pool,
        claim_minutes=project.claim_minutes,
        layers=project.scheme.public(),
    )


@describe(
    "GET",
    "List your projects. Newest first, and whole unless you ask for a page.",
    query=ProjectFilters,
    reply=Page[ProjectJson],
)
@describe(
    "POST",
    "Create a project. Its scheme is the `presets`, then the `layers`. You become its manager.",
    body=(PresetProjectForm, OwnLayers),
    reply=ProjectJson,
    status=201,
    example={"name": "News", "presets": ["entities"], "overlap": 2},
)
@api_view(["GET", "POST"])
def projects(request: Request) -> Response:
    if request.method == "GET":
        name = parsed(query(request), ProjectFilters).name
        rows = narrowed(access_projects(request), name=name)
        return paged(request, rows, lambda page: map(project_json, page), size=None)
    user: Any = request.user
    if not may_create_projects(user):
        raise PermissionDenied("Only administrators and managers create projects.")
    form = PresetProjectForm(body(request))
    presets = preset_scheme(validated(form, also=["layers"])["presets"])
    with field_at_fault("layers"):
        scheme = presets.extended(scheme_in({"layers": form.data.get("layers", [])}).layers)
    return Response(project_json(create_project(form.instance, scheme, user)), 201)


@describe("GET", "Read a project.", reply=ProjectJson)
@describe(
    "PATCH",
    "Change a project's settings. Those that you leave out stay as they are.",
    body=SettingsForm,
    reply=ProjectJson,
    example={"overlap": 3},
)
@api_view(["GET", "PATCH"])
def project(request: Request, project_id: int) -> Response:
    if request.method == "GET":
        return Response(project_json(access_project(request, project_id).project))
    row, given = access_project(request, project_id, Role.MANAGER).project, body(request)
    stored = model_to_dict(row, SettingsForm.Meta.fields)
    validated(SettingsForm({**stored, **given}, instance=row))
    save_settings(row, given, request.user)
    return Response(project_json(row))


@describe(
    "GET",
    "Read the guidelines. `text` is Markdown. Without `version`, they are those in force.",
    query=WhichVersion,
    reply=Guidelines,
)
@describe("PUT", "Replace the guidelines.", body=GuidelinesForm, reply=Guidelines)
@api_view(["GET", "PUT"])
def guidelines(request: Request, project_id: int) -> Response:
    is_writing = request.method == "PUT"
    member = access_project(request, project_id, Role.MANAGER if is_writing else Role.ANNOTATOR)
    if is_writing:
        # What was read may be sent back, with its `html` and `version`.
        text = validated(GuidelinesForm(body(request)), also=["html", "version"])["text"]
        if not isinstance(body(request).get("text"), str):
            raise BadFields({"text": ["Give the text, or an empty one to clear it."]})
        save_guidelines(member.project, text)
    newest, asked = (
        versions_of(member.project).count(),
        parsed(query(request), WhichVersion).version,
    )
    if asked is not None and not 0 < asked <= newest:
        raise Http404
    return Response(_guidelines(member.project, asked or newest))


@describe(
    "GET",
    "Read the guidelines for a document. One in a round keeps that round's version.",
    reply=Guidelines,
)
@api_view(["GET"])
def document_guidelines(request: Request, document_id: int) -> Response:
    member, row = access_document(request, document_id)
    found = _guidelines(member.project, version_for(member.project, row))
    if found["version"] < versions_of(member.project).count():
        newest = reverse("guidelines", args=[row.project_id])
        note = f"> As they were for this document's round. There is a [newer version]({newest})."
        found["html"] = as_html(note) + found["html"]
    return Response(found)


def _guidelines(project: Project, version: int) -> Guidelines:
    text = version_text(project, version) or ""
    return Guidelines(text=text, html=as_html(text), version=version)
