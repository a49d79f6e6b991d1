from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypedDict

from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.learners.rules.presets import PRESETS
from analysis.learners.rules.rule import RuleKind
from analysis.models import StoredRule
from analysis.rules.forms import RuleForm, fields_of_rule, with_file
from analysis.rules.learned import LearnedRule, learned_rules, readable_model
from analysis.rules.previewing import Asked, Preview, preview
from analysis.rules.storing import delete_rule, move_rule, project_rules, save_rule
from annotator.access import access_project
from annotator.models import Author, Project, Role
from annotator.rest import File, Page, body, describe, paged, parsed, query, validated
from annotator.rest.describing import variant
from annotator.rest.errors import field_at_fault


class Rule(TypedDict):
    """`position` counts from 1 within its layer. Of two equal matches, the earlier rule's wins."""

    id: int
    position: int
    layer: str
    label: str
    kind: RuleKind
    pattern: str
    ignore_case: bool
    name: str
    tagger: str


class RuleFilters(Struct):
    layer: str | None = None


class PhraseFile(Struct):
    pattern: Annotated[str, Meta(description="It may be left out if a `file` is sent.")] = ""
    file: Annotated[File, Meta(description="Phrases or cues, as text, CSV or xlsx.")] | None = None


class RuleFields(Struct):
    """Those of a rule, each of which may be left out."""

    label: str | None = None
    kind: RuleKind | None = None
    pattern: str | None = None
    ignore_case: bool | None = None
    name: str | None = None
    tagger: str | None = None
    model: int | None = None


class Move(Struct):
    position: Annotated[int, Meta(ge=1, le=2**31)] | None = None


class RulePreset(TypedDict):
    name: str
    kind: RuleKind
    pattern: str
    ignore_case: bool


class LearnedFilters(Struct):
    label: str = ""
    least: Annotated[float, Meta(ge=0, le=1, description="The least confidence.")] = 0


RulePreview: Any = variant("RulePreview", Preview)


def _manager(request: Request, project_id: int) -> Author:
    return access_project(request, project_id, Role.MANAGER)


def _rules_json(rows: list[StoredRule], project: Project) -> Iterator[dict[str, Any]]:
    order = list(project_rules(project).values_list("layer", "pk"))
    for row in rows:
        earlier = order[: order.index((row.layer, row.pk))]
        position = 1 + sum(layer == row.layer for layer, _ in earlier)
        yield {"id": row.pk, "position": position, **fields_of_rule(row, project)}


def _saved(
    project: Project, fields: Mapping[str, Any], row: StoredRule | None = None
) -> StoredRule:
    validated(form := RuleForm(project, fields, row))
    save_rule(form.row)
    return form.row


def _split(request: Request, shape: type[Any]) -> tuple[Any, dict[str, Any]]:
    """The body's fields that are those of `shape`, and the others."""
    given, names = body(request), shape.__struct_fields__
    own = parsed({name: value for name, value in given.items() if name in names}, shape)
    return own, {name: value for name, value in given.items() if name not in names}


@describe(
    "GET", "List rules. Oldest first, unless they were moved.", query=RuleFilters, reply=Page[Rule]
)
@describe(
    "POST",
    "Add a rule. It suggests nothing until the rules are run.",
    body=(RuleForm, PhraseFile),
    reply=Rule,
    status=201,
    example={"layer": "entity", "label": "ORG", "kind": "phrases", "pattern": "Acme\nZenith"},
)
@api_view(["GET", "POST"])
def rules(request: Request, project_id: int) -> Response:
    project = _manager(request, project_id).project
    if request.method == "POST":
        fields = body(request)
        if file := request.FILES.get("file"):
            with field_at_fault("file"):
                fields = with_file(fields, file)[0]
        return Response(next(_rules_json([_saved(project, fields)], project)), 201)
    rows = project_rules(project)
    if (name := parsed(query(request), RuleFilters).layer) is not None:
        with field_at_fault("layer"):
            rows = rows.filter(layer=project.scheme.layer(name).id)
    return paged(request, rows, lambda page: _rules_json(page, project))


@describe("GET", "Read a rule.", reply=Rule)
@describe(
    "PATCH",
    "Change or move a rule. Its suggestions change when the rules are next run.",
    body=(RuleFields, Move),
    reply=Rule,
)
@describe("DELETE", "Delete a rule. The suggestions that it has made stay.")
@api_view(["GET", "PATCH", "DELETE"])
def rule(request: Request, project_id: int, rule_id: int) -> Response:
    project = _manager(request, project_id).project
    row = get_object_or_404(project_rules(project), pk=rule_id)
    if request.method == "DELETE":
        delete_rule(row, request.user)
        return Response(status=204)
    if request.method == "PATCH":
        move, fields = _split(request, Move)
        if fields:
            _saved(project, fields_of_rule(row, project) | fields, row)
        if move.position:
            move_rule(project, row, move.position)
    return Response(next(_rules_json([row], project)))


@describe(
    "POST",
    "Try rules on a sample of the documents, and score them where there is gold. Nothing is "
    "stored. It tries the rule that the fields describe, or the stored `rule` with those changes, "
    "or else all of the layer's rules.",
    body=(Asked, RuleFields),
    reply=RulePreview,
    example={"layer": "entity", "label": "PER", "kind": "tokens", "pattern": "Dr. <[shape=Xx]+>"},
)
@api_view(["POST"])
def preview_rules(request: Request, project_id: int) -> Response:
    return Response(preview(_manager(request, project_id), *_split(request, Asked)))


@describe(
    "GET", "List the rules to start from. Add one with a layer and a label.", reply=Page[RulePreset]
)
@api_view(["GET"])
def presets(request: Request, project_id: int) -> Response:
    _manager(request, project_id)
    rules = (preset.rule("") for preset in PRESETS.values())
    listed = [
        RulePreset(name=one.name, kind=one.kind, pattern=one.pattern, ignore_case=one.ignore_case)
        for one in rules
    ]
    return paged(request, listed)


@describe(
    "GET",
    "List what a `lexicon` or `decision-list` model has learned. Its first rule comes first.",
    query=LearnedFilters,
    reply=Page[LearnedRule],
)
@api_view(["GET"])
def learned(request: Request, project_id: int, author_id: int) -> Response:
    member = _manager(request, project_id)
    filters = parsed(query(request), LearnedFilters)
    model = readable_model(member.project, author_id)[1]
    return paged(request, learned_rules(model, member, filters.label, filters.least))
