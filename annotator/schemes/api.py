from dataclasses import asdict
from typing import Any

import msgspec
from django.http import Http404
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_project
from annotator.corpus.adopting import extended
from annotator.corpus.errors import InputError
from annotator.corpus.revising import ACTIONS, revised
from annotator.models import Project, Role
from annotator.rest import body, describe
from annotator.schemes.files import header, scheme_in
from annotator.schemes.revisions import Effect, Refused, Revision, replacement
from annotator.schemes.shapes import ChangedScheme, Layers, SchemeJson


# A misspelt "label" or "dry_run" would change far more than was meant.
class _Options(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    dry_run: bool = False
    version: int | None = None


class _NewScheme(_Options):
    layers: Any
    spanwise: Any = None


class _Action(_Options):
    layer: str
    label: str | None = None
    attribute: str | None = None
    to: str = ""


@describe("GET", "Read the scheme.", reply=SchemeJson)
@describe(
    "PUT",
    "Replace the scheme. `dry_run` only counts what would change, and `version` refuses the "
    "call if the scheme has changed since.",
    body=(Layers, _Options),
    reply=ChangedScheme,
)
@describe(
    "PATCH",
    "Add layers, labels and attributes to the scheme.",
    body=(Layers, _Options),
    reply=ChangedScheme,
    example={"layers": [{"name": "entity", "kind": "span", "labels": ["DATE"]}], "dry_run": True},
)
@api_view(["GET", "PUT", "PATCH"])
def scheme(request: Request, project_id: int) -> Response:
    if request.method not in ("PUT", "PATCH"):
        return Response(_scheme_json(access_project(request, project_id).project))
    project = access_project(request, project_id, Role.MANAGER).project
    options = _parsed(request, _NewScheme)
    given = scheme_in(body(request))
    if request.method == "PUT":
        return _reply(request, replacement(project, given), options)
    return _reply(request, Revision(project, extended(project.scheme, given)), options)


@describe(
    "POST",
    "Change a layer, label or attribute. `name` is `rename` or `merge`, which need `to`, or "
    "`retire`, `restore` or `remove`.",
    body=_Action,
    reply=ChangedScheme,
    example={"layer": "entity", "label": "PER", "to": "PERSON", "dry_run": True},
)
@api_view(["POST"])
def action(request: Request, project_id: int, name: str) -> Response:
    project = access_project(request, project_id, Role.MANAGER).project
    if name not in ACTIONS:
        raise Http404
    asked = _parsed(request, _Action)
    if bool(asked.to) != (name in ("rename", "merge")):
        raise InputError('"to" is needed to rename or merge, and for nothing else')
    if None not in (asked.label, asked.attribute):
        raise InputError('give "label" or "attribute", and not both')
    layer = project.scheme.layer(asked.layer)
    part = None if asked.label is None else layer.label(asked.label)
    attribute = None if asked.attribute is None else layer.attribute(asked.attribute)
    new = revised(project.scheme, name, layer, part or attribute, asked.to)
    return _reply(request, Revision(project, new), asked)


def _parsed(request: Request, model: type[Any]) -> Any:
    try:
        return msgspec.convert(body(request), model, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None


def _reply(request: Request, revision: Revision, options: _Options) -> Response:
    project = revision.project
    changes = {"changes": [_effect_json(effect) for effect in revision.effects]}
    try:
        if options.version not in (None, project.scheme_version):
            raise Refused(f"the scheme is now at version {project.scheme_version}")
        if not options.dry_run:
            revision.save(request.user)
    except Refused as error:
        return Response({"detail": str(error), **changes}, 409)
    return Response(_scheme_json(project) | changes)


def _scheme_json(project: Project) -> dict[str, Any]:
    return header(project.scheme) | {"version": project.scheme_version}


def _effect_json(effect: Effect) -> dict[str, Any]:
    change, usage = effect.change, effect.usage
    affected = None
    if usage is not None:
        affected = {"unit": change.noun, "count": usage.count, **asdict(usage)}
    return {"change": change.text, "affected": affected, "refused": effect.refusal or None}
