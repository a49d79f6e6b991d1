"""A project's stored rules, which refer to its scheme by id, and the model that they make."""

from collections.abc import Iterator, Sequence
from itertools import count
from math import inf
from typing import Any, cast

from django.db import transaction
from django.db.models import Max, QuerySet

from analysis.learners import Model, Rule, rules_model
from analysis.learners.rules.mentions import mentions, with_mentions_renamed
from analysis.learners.rules.model import RulesModel
from analysis.learners.rules.rule import KIND_NAMES, RuleKind, kinds_for
from analysis.models import StoredRule
from analysis.rules.learned import newest_model
from annotator.audit.recording import record
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Layer, Scheme
from annotator.models import Project
from annotator.transactions import hold_places
from annotator.wording import counted


def rule_layers(project: Project) -> list[Layer]:
    """The layers that rules can be written for."""
    return [
        layer
        for layer in project.scheme.layers
        if kinds_for(layer) and layer.takes_labels and not layer.retired
    ]


def project_rules(project: Project) -> QuerySet[StoredRule]:
    rows = StoredRule.objects.filter(project=project, layer__in=project.scheme.by_id)
    return rows.defer("trained_on").order_by("position", "pk")


def layer_rules(project: Project, layer: Layer) -> list[StoredRule]:
    return list(project_rules(project).filter(layer=layer.id).defer(None))


def as_rule(row: StoredRule, scheme: Scheme) -> Rule:
    """The rule under the names that its labels have now, those in its pattern too."""
    layer, tagger = scheme.by_id[row.layer], scheme.by_id.get(row.tagger or 0)
    kind, tags = cast(RuleKind, row.kind), tagger.name if tagger else ""
    rule = Rule(layer.names[row.label], kind, row.pattern, row.ignore_case, row.name, tags)
    names = {
        read.name: {written: read.names.get(pk, written) for written, pk in labels.items()}
        for layer_id, labels in row.mentions.items()
        if (read := scheme.by_id.get(int(layer_id)))
    }
    return with_mentions_renamed(rule, layer, names) if names else rule


def write_rule(row: StoredRule, rule: Rule, layer: Layer, scheme: Scheme) -> None:
    """The reverse of `as_rule`. It does not save the row."""
    row.layer, row.label = layer.id, layer.label(rule.label).id
    row.kind, row.pattern, row.ignore_case = rule.kind, rule.pattern, rule.ignore_case
    row.name, row.tagger, row.mentions = rule.name, None, {}
    for name, mention in mentions(rule, layer):
        if mention.role == "tag" and not rule.tagger:
            continue
        read = scheme.layer(name)
        named = {one.name: one.id for one in read.labels if mention.covers(one.name)}
        row.mentions.setdefault(str(read.id), {}).update(named)
        row.tagger = read.id if mention.role == "tag" else row.tagger


def named_rules(rows: Sequence[StoredRule], scheme: Scheme) -> list[Rule]:
    """Each under a name of its own: its kind if it was given none, and a number if that is taken.

    They are numbered by age, so that moving one renames none.
    """
    rules = [as_rule(row, scheme) for row in rows]
    taken: set[str] = set()
    for _, rule in sorted(zip(rows, rules, strict=True), key=lambda pair: pair[0].pk or inf):
        stem = rule.name or KIND_NAMES[rule.kind][1]
        names = (f"{stem[:240]} {number}" if number > 1 else stem for number in count(1))
        rule.name = next(name for name in names if name not in taken)
        taken.add(rule.name)
    return rules


def model_of(
    project: Project, layer: Layer, rows: Sequence[StoredRule], only: StoredRule | None = None
) -> RulesModel:
    """The model of a layer's `rows`, or of `only` one of them, with the models that feed it."""
    used = [
        (row, rule)
        for row, rule in zip(rows, named_rules(rows, project.scheme), strict=True)
        if (only is None or row is only) and not layer.label(rule.label).retired
    ]
    if not used:
        raise InputError(f"layer {layer.name!r} has no rule with a label that is in use")
    taggers = sorted({rule.tagger for _, rule in used if rule.tagger})
    upstream = [_tagger(project, project.scheme.layer(name)) for name in taggers]
    if layer.joins:
        upstream += _span_models(project, project.scheme.layer(layer.joins))
    model = rules_model(layer, [rule for _, rule in used], upstream)
    model.trained_on = model.trained_on.union(*(row.trained_on for row, _ in used))
    return model


def stored_model(project: Project, layer: Layer) -> tuple[Model, str]:
    """The layer's rules as a model, and its description."""
    model = model_of(project, layer, layer_rules(project, layer))
    if layer.joins and not finds_spans(model):
        raise InputError(
            f"nothing finds the {layer.joins!r} spans that these rules join: "
            "write rules for that layer, or train a model of it"
        )
    return model, f"{counted(len(model.rules), 'rule')}."


def finds_spans(model: Model) -> bool:
    return any(one.layer.name == model.layer.joins for one in model.upstream)


def _tagger(project: Project, layer: Layer) -> Model:
    if model := newest_model(project, layer):
        return model
    raise InputError(f"no model gives {layer.name!r} tags yet: train one, or read penn's tags")


def _span_models(project: Project, layer: Layer) -> Iterator[Model]:
    rows = layer_rules(project, layer)
    if any(not layer.label(layer.names[row.label]).retired for row in rows):
        yield model_of(project, layer, rows)
    if model := newest_model(project, layer):
        yield model


def labels_of_rules(project: Project, **_: Any) -> list[set[tuple[int, int]]]:
    rows = StoredRule.objects.filter(project=project).values_list("layer", "label", "mentions")
    return [
        {(layer, label), *((int(pk), one) for pk in read for one in read[pk].values())}
        for layer, label, read in rows
    ]


@transaction.atomic
def save_rule(rule: StoredRule) -> None:
    """Store the rule, unless its label may have been removed since its project was loaded."""
    hold_places(rule.project_id)
    version = rule.project.scheme_version
    if not Project.objects.filter(pk=rule.project_id, scheme_version=version).exists():
        raise InputError("Someone has just changed the scheme. Try again.")
    rows = project_rules(rule.project)
    if rule.pk is None:
        rule.position = rows.aggregate(last=Max("position", default=0))["last"] + 1
    elif not rows.filter(pk=rule.pk).exists():
        raise InputError("Someone has just deleted this rule.")
    rule.save()


@transaction.atomic
def move_rule(project: Project, rule: StoredRule, position: int) -> None:
    """Make it its layer's rule of that number, from 1. Other layers' rules keep their places."""
    hold_places(project.pk)
    rows = list(project_rules(project).only("layer"))
    own = [row for row in rows if row.layer == rule.layer and row != rule]
    own.insert(position - 1, rule)
    moved = iter(own)
    rows = [next(moved) if row.layer == rule.layer else row for row in rows]
    for number, row in enumerate(rows, 1):
        row.position = number
    StoredRule.objects.bulk_update(rows, ["position"])


@transaction.atomic
def delete_rule(row: StoredRule, by: Any) -> None:
    record(row.project, by, "deletion", f"Deleted the rule {row.name or row.pattern[:100]!r}.")
    row.delete()
