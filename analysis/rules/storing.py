"""A project's stored rules, which refer to its scheme by id."""

from typing import Any

from django.db import transaction

from analysis.learners import Model, Rule, rules_model
from analysis.models import StoredRule
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Layer
from annotator.models import Project
from annotator.wording import counted


def rule_layers(project: Project) -> list[Layer]:
    """The layers that rules can be written for."""
    return [
        layer
        for layer in project.scheme.layers
        if layer.kind in ("token", "span") and layer.takes_labels and not layer.retired
    ]


def stored_model(project: Project, layer: Layer) -> tuple[Model, str]:
    """The layer's rules as a model, and its description."""
    stored = StoredRule.objects.filter(project=project, layer=layer.id).order_by("pk")
    rules = [as_rule(row, layer) for row in stored]
    rules = [rule for rule in rules if not layer.label(rule.label).retired]
    return rules_model(layer, rules), f"{counted(len(rules), 'rule')}."


def as_rule(row: StoredRule, layer: Layer) -> Rule:
    return Rule(layer.names[row.label], row.kind, row.pattern, row.ignore_case)  # type: ignore[arg-type]


def labels_of_rules(project: Project, **_: Any) -> list[tuple[int, int]]:
    return list(StoredRule.objects.filter(project=project).values_list("layer", "label"))


@transaction.atomic
def save_rule(rule: StoredRule) -> None:
    """Store the rule, unless its label may have been removed since its project was loaded."""
    version = rule.project.scheme_version
    if not Project.objects.filter(pk=rule.project_id, scheme_version=version).update(
        scheme_version=version
    ):
        raise InputError("Someone has just changed the scheme. Try again.")
    rule.save()
