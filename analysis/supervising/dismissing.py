"""Flags that a curator has looked into. Each returns once the person's work has doubled."""

from django.db import transaction
from django.db.models import QuerySet
from msgspec import structs

from analysis.supervising.models import DismissedFlag
from analysis.supervising.shapes import Person
from annotator.models import Author, Project
from annotator.transactions import hold_places


def dismissals(project: Project) -> QuerySet[DismissedFlag]:
    return DismissedFlag.objects.filter(author__project=project)


def with_dismissals(project: Project, people: list[Person]) -> list[Person]:
    """The same people, with each flag that is dismissed moved to `dismissed`."""
    until = {(x.author_id, x.kind, x.layer): 2 * x.finished for x in dismissals(project)}

    def sorted_out(one: Person) -> Person:
        gone = [x for x in one.flags if one.finished < until.get((one.id, x.kind, x.layer), 0)]
        return structs.replace(one, flags=[x for x in one.flags if x not in gone], dismissed=gone)

    return [sorted_out(one) if one.flags else one for one in people]


@transaction.atomic
def set_dismissed(author: Author, figures: Person, dismissed: bool) -> None:
    """Dismiss all the flags that they have now, or raise them all again."""
    hold_places(author.project_id)
    DismissedFlag.objects.filter(author=author).delete()
    if dismissed:
        DismissedFlag.objects.bulk_create(
            DismissedFlag(author=author, kind=one.kind, layer=one.layer, finished=figures.finished)
            for one in figures.flags + figures.dismissed
        )
