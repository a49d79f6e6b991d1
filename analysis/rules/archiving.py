"""A project's rules in its archive."""

import msgspec

from analysis import learners
from analysis.models import StoredRule
from analysis.rules.storing import as_rule
from annotator.corpus.errors import InputError
from annotator.jobs.running import Run
from annotator.models import Project


class ArchivedRule(learners.Rule, forbid_unknown_fields=True, kw_only=True):
    layer: str


def archived_rules(project: Project) -> list[ArchivedRule]:
    layers = project.scheme.by_id
    rows = StoredRule.objects.filter(project=project, layer__in=layers).order_by("pk")
    return [
        ArchivedRule(
            **msgspec.structs.asdict(as_rule(row, layers[row.layer])), layer=layers[row.layer].name
        )
        for row in rows
    ]


def restore_rules(run: Run, rules: list[ArchivedRule]) -> None:
    rows = [_stored_rule(rule, run.project) for rule in rules]
    with run.transaction():
        # An earlier attempt may have stored them.
        StoredRule.objects.filter(project=run.project).delete()
        StoredRule.objects.bulk_create(rows)


def _stored_rule(rule: ArchivedRule, project: Project) -> StoredRule:
    layer = project.scheme.layer(rule.layer)
    ids = {"layer": layer.id, "label": layer.label(rule.label).id}
    try:
        learners.rules_model(layer, [rule])
    except InputError as error:
        raise InputError(f"a rule for {rule.label!r}: {error.cause}") from None
    return StoredRule(project=project, **msgspec.structs.asdict(rule) | ids)
