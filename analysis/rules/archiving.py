"""A project's rules in its archive."""

from msgspec.structs import asdict

from analysis.learners import Rule
from analysis.learners.rules.model import Rules, RulesModel
from analysis.models import StoredRule
from analysis.rules.storing import as_rule, project_rules, write_rule
from annotator.corpus.errors import InputError
from annotator.jobs.running import Run
from annotator.models import Project


class ArchivedRule(Rule, forbid_unknown_fields=True, kw_only=True):
    # Always written. The other fields are left out where they have their defaults.
    ignore_case: bool
    layer: str
    trained_on: list[str] = []


def archived_rules(project: Project) -> list[ArchivedRule]:
    scheme = project.scheme
    return [
        ArchivedRule(
            **asdict(as_rule(row, scheme)),
            layer=scheme.by_id[row.layer].name,
            trained_on=row.trained_on,
        )
        for row in project_rules(project).defer(None)
    ]


def restore_rules(run: Run, rules: list[ArchivedRule]) -> None:
    rows = [_stored_rule(rule, position, run.project) for position, rule in enumerate(rules, 1)]
    with run.transaction():
        # An earlier attempt may have stored them.
        StoredRule.objects.filter(project=run.project).delete()
        StoredRule.objects.bulk_create(rows)


def _stored_rule(rule: ArchivedRule, position: int, project: Project) -> StoredRule:
    layer = project.scheme.layer(rule.layer)
    row = StoredRule(project=project, position=position, trained_on=rule.trained_on)
    try:
        RulesModel(layer, Rules([rule]), frozenset())
        write_rule(row, rule, layer, project.scheme)
    except InputError as error:
        raise InputError(f"a rule for {rule.label!r}: {error.cause}") from None
    return row
