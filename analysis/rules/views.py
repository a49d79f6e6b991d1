from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis.models import StoredRule
from analysis.rules.forms import RuleForm
from analysis.rules.storing import save_rule
from annotator.access import access_project
from annotator.corpus.errors import InputError
from annotator.models import Role
from annotator.pages import project_page


def rules_page(request: HttpRequest, project_id: int) -> HttpResponse:
    member = access_project(request, project_id, Role.MANAGER)
    project = member.project
    rule_form = RuleForm(project, request.POST or None, request.GET.dict())
    if rule_form.is_valid():
        try:
            save_rule(rule_form.rule)
        except InputError as error:
            rule_form.add_error("pattern", error.cause)
        else:
            messages.success(request, "The rule is added. Run the rules to get its suggestions.")
            # The next rule is often for the same label.
            last = {field: request.POST[field] for field in ("label", "kind")}
            return redirect(reverse("rules", args=[project_id], query=last))
    rules = StoredRule.objects.filter(project=project).order_by("pk")
    rule_sets = [
        (
            layer,
            [(row, layer.label(layer.names[row.label])) for row in rules if row.layer == layer.id],
        )
        for layer in project.scheme.layers
    ]
    return project_page(
        request,
        member,
        "rules/rules.html",
        tab="models",
        rule_form=rule_form,
        rule_sets=[(layer, rows) for layer, rows in rule_sets if rows],
    )


@require_POST
def delete_rule(request: HttpRequest, project_id: int, rule_id: int) -> HttpResponse:
    project = access_project(request, project_id, Role.MANAGER).project
    get_object_or_404(StoredRule, project=project, pk=rule_id).delete()
    return redirect("rules", project_id)
