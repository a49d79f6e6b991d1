from typing import TypedDict

from django.shortcuts import get_object_or_404
from msgspec import Struct
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.models import StoredRule
from analysis.rules.forms import NamedRuleForm
from analysis.rules.storing import save_rule
from annotator.access import access_project
from annotator.models import Project, Role
from annotator.rest import Page, body, describe, paged, parsed, query, validated
from annotator.rest.errors import field_at_fault


class Rule(TypedDict):
    id: int
    layer: str
    label: str
    kind: str
    pattern: str
    ignore_case: bool


class RuleFilters(Struct):
    layer: str | None = None


def _rule_json(row: StoredRule, project: Project) -> Rule:
    layer = project.scheme.by_id[row.layer]
    return Rule(
        id=row.pk,
        layer=layer.name,
        label=layer.names[row.label],
        kind=row.kind,
        pattern=row.pattern,
        ignore_case=row.ignore_case,
    )


@describe("GET", "List rules. Oldest first.", query=RuleFilters, reply=Page[Rule])
@describe(
    "POST",
    "Add a rule. It suggests nothing until the rules are run.",
    body=NamedRuleForm,
    reply=Rule,
    status=201,
    example={"layer": "entity", "label": "ORG", "kind": "phrases", "pattern": "Acme\nZenith"},
)
@api_view(["GET", "POST"])
def rules(request: Request, project_id: int) -> Response:
    project = access_project(request, project_id, Role.MANAGER).project
    if request.method == "POST":
        validated(form := NamedRuleForm(project, body(request)))
        save_rule(form.rule)
        return Response(_rule_json(form.rule, project), 201)
    rows = StoredRule.objects.filter(project=project).order_by("pk")
    if (name := parsed(query(request), RuleFilters).layer) is not None:
        with field_at_fault("layer"):
            rows = rows.filter(layer=project.scheme.layer(name).id)
    return paged(request, rows, lambda page: (_rule_json(row, project) for row in page))


@describe("DELETE", "Delete a rule. The suggestions that it has made stay.")
@api_view(["DELETE"])
def rule(request: Request, project_id: int, rule_id: int) -> Response:
    get_object_or_404(
        StoredRule, project=access_project(request, project_id, Role.MANAGER).project, pk=rule_id
    ).delete()
    return Response(status=204)
