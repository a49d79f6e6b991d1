"""How many people a document goes to, whether there is a pool, and how long a claim lasts."""

from collections.abc import Collection
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotator.audit.recording import record
from annotator.documents.reading import project_documents
from annotator.models import Author, Project, Role, StoredSet
from annotator.people.actions import members
from annotator.signals import places_changed
from annotator.wording import counted
from annotator.work.places import draw_lots

SHARING = ("overlap", "doubled_percent", "tiebreaks", "pool", "claim_minutes")
MINUTES_IN = {"day": 24 * 60, "hour": 60, "minute": 1}


def team_of(project: Project) -> QuerySet[Author]:
    """The members who can be given work."""
    return members().filter(project=project, excluded=False).order_by("name")


def labellers_of(project: Project) -> QuerySet[Author]:
    """The annotators, and the curators and managers who have taken documents too."""
    has_work = Exists(StoredSet.objects.filter(author=OuterRef("pk")))
    return team_of(project).filter(Q(role=Role.ANNOTATOR) | Q(has_work))


def save_settings(project: Project, names: Collection[str], user: Any) -> None:
    """Store these fields of `project`, and see to what follows from those that have changed."""
    before = Project.objects.values(*SHARING).get(pk=project.pk)
    project.save(update_fields=names)
    changed = [one for one in SHARING if one in names and getattr(project, one) != before[one]]
    if changed:
        record(project, user, "sharing", " ".join(_said(project, one) for one in changed))
    if "doubled_percent" in changed:
        draw_lots(project)
    if {"overlap", "doubled_percent", "tiebreaks"}.intersection(changed):
        places_changed.send(None, project=project)


def in_units(minutes: float) -> tuple[float, str]:
    """In the largest unit that it is a whole number of."""
    unit = next((one for one, size in MINUTES_IN.items() if minutes % size == 0), "minute")
    amount = minutes / MINUTES_IN[unit]
    return int(amount) if amount.is_integer() else amount, unit


def claim_length(project: Project) -> str:
    amount, unit = in_units(project.claim_minutes)
    return f"{amount:g} {unit}{'' if amount == 1 else 's'}"


def people(number: int) -> str:
    return "1 person" if number == 1 else f"{number:,} people"


def what_it_adds_up_to(project: Project, *, is_drawn: bool) -> tuple[str, list[str]]:
    """A plain account of the settings, and warnings. The lots may be still to draw."""
    # Without those for trying workers, as progress counts them.
    ordinary = project_documents(project).filter(purpose="")
    counts = ordinary.aggregate(
        all=Count("pk"),
        twice=Count("pk", filter=Q(doubled=True)),
        open=Count("pk", filter=Q(filled__lt=project.overlap)),
        in_dispute=Count("pk", filter=Q(disputed=True)),
    )
    total, overlap = counts["all"], project.overlap
    share = round(total * project.doubled_percent / 100)
    doubled = counts["twice"] if is_drawn else share
    sentences = [_amounts(project, total, doubled)]
    most = overlap + bool(project.doubled_percent)
    if project.tiebreaks and most > 1:
        so_far = f" ({counts['in_dispute']:,} so far)" if counts["in_dispute"] else ""
        sentences.append(f"Any on which they disagree goes to one more{so_far}.")
    warnings = []
    if most == 1:
        warnings.append("No document gets a second person, so agreement cannot be measured.")
    if too_few := _too_few(project, most + (project.tiebreaks and most > 1)):
        warnings.append(too_few)
    if not project.pool and counts["open"] and is_drawn:
        warnings.append(
            f"There is a free place on {counted(counts['open'], 'document')}, "
            "which no member gets until you assign it."
        )
    return " ".join(sentences), warnings


def _too_few(project: Project, needed: int) -> str:
    if Author.objects.filter(project=project, is_worker=True).exists():
        return ""
    need, team = f"Some documents need {people(needed)}", team_of(project).count()
    if needed > team:
        return f"{need}, and the project has {counted(team, 'member')}."
    if needed > max(labellers_of(project).count(), 1):
        return f"{need}, so a curator or manager will have to label too."
    return ""


def _amounts(project: Project, total: int, doubled: int) -> str:
    overlap, single = project.overlap, total - doubled
    if not total:
        more = f", and {project.doubled_percent}% to one more" if project.doubled_percent else ""
        return f"Each document that you import will go to {people(overlap)}{more}."
    usual, number = (overlap, single) if single else (overlap + 1, doubled)
    first = f"{counted(number, 'document')} {'goes' if number == 1 else 'go'} to {people(usual)}"
    rest = f", and {doubled:,} drawn by lot to {overlap + 1}" if single and doubled else ""
    return f"{first}{rest}: {counted(total * overlap + doubled, 'annotation set')} in all."


def _said(project: Project, name: str) -> str:
    match name:
        case "overlap":
            return f"Set each document to go to {people(project.overlap)}."
        case "doubled_percent":
            return f"Set {project.doubled_percent}% of documents to go to one more."
        case "claim_minutes" if project.claim_minutes:
            return f"Set claims to expire after {claim_length(project)}."
        case "claim_minutes":
            return "Set claims never to expire."
    what = "the pool" if name == "pool" else name
    return f"Turned {what} {'on' if getattr(project, name) else 'off'}."
