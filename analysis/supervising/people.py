"""The table of people, a person's finished work, and leaving a person out."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Annotated, Literal

from django.db import transaction
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from analysis.accuracy import score_sets, trusted_gold
from analysis.crowd import standing
from analysis.crowd.models import Worker
from analysis.supervising import dismissing, keeping
from analysis.supervising.inbox import work_url
from analysis.supervising.measuring import finished_sets, layers_in_use, towards_progress
from analysis.supervising.models import KeptOverview
from analysis.supervising.reliance import taken_in
from analysis.supervising.shapes import Measured, Person, Summary
from annotator.audit.recording import record
from annotator.corpus.scheme import Layer
from annotator.documents.reading import project_authors
from annotator.models import Author, Project, StoredSet
from annotator.rest.errors import field_at_fault
from annotator.transactions import hold_places
from annotator.work.independence import note_sightings
from annotator.work.places import set_excluded

Order = Literal[
    "name", "-name", "finished", "-finished", "seconds", "-seconds", "accuracy", "-accuracy",
    "agreement", "-agreement", "reliance", "-reliance",
]  # fmt: skip


class PeopleQuery(Struct):
    layer: Annotated[str, Meta(description="Of agreement. By default, the first with any.")] = ""
    sort: (
        Annotated[Order, Meta(description="By default: the flagged, then the busiest.")] | None
    ) = None
    only: Literal["flagged", "excluded", ""] = ""
    q: Annotated[str, Meta(description="Part of a name.")] = ""


class WorkQuery(Struct):
    author: Annotated[int, Meta(ge=1, le=2**31, description="A person's id.")] | None = None
    day: Annotated[date, Meta(description="The work behind that day's throughput.")] | None = None
    only: Literal["timed", "gold", "assisted", ""] = ""


class Work(Struct):
    """A finished annotation set. `name` is the document's.

    Only with `only=gold` is there an `accuracy`, and only with `only=assisted` a count of
    `annotations` and of the `unchanged` suggestions among them.
    """

    document: int
    name: str
    author: str
    url: str
    finished_at: datetime | None
    seconds: float | None
    accuracy: float | None
    unchanged: int | None
    annotations: int | None


def person_with_id(project: Project, author_id: int) -> Author:
    return get_object_or_404(project_authors(project), pk=author_id, kind="person")


def everyone(project: Project, kept: KeptOverview) -> list[Person]:
    return dismissing.with_dismissals(project, keeping.people_of(kept))


def figures_of(author: Author, kept: KeptOverview) -> Person:
    found = (one for one in everyone(author.project, kept) if one.id == author.pk)
    return next(found, Person(author.pk, str(author)))


def compared_layers(project: Project, summary: Summary | None) -> list[Layer]:
    return [one for one in layers_in_use(project) if summary and one.id in summary.measures]


def layer_asked(project: Project, summary: Summary | None, name: str) -> Layer | None:
    if not name:
        return next(iter(compared_layers(project, summary)), None)
    with field_at_fault("layer"):
        return project.scheme.layer(name)


def excluded_ids(project: Project) -> set[int]:
    return set(project_authors(project).filter(excluded=True).values_list("pk", flat=True))


def arranged(
    people: list[Person], asked: PeopleQuery, layer: Layer | None, excluded: set[int]
) -> list[Person]:
    """By a figure, those that are rough follow the others, and those without one come last."""
    if words := asked.q.strip().casefold():
        people = [one for one in people if words in one.name.casefold()]
    if asked.only == "flagged":
        people = [one for one in people if one.flags and one.id not in excluded]
    elif asked.only == "excluded":
        people = [one for one in people if one.id in excluded]
    people = sorted(people, key=lambda one: (-one.finished, one.name))
    if asked.sort is None:
        return sorted(people, key=lambda one: not one.flags)
    column, falling = asked.sort.lstrip("-"), asked.sort.startswith("-")
    if column == "name":
        return sorted(people, key=lambda one: one.name.casefold(), reverse=falling)
    if column == "finished":
        return people if falling else people[::-1]

    def rank(person: Person) -> tuple[bool, bool, float]:
        figure: Measured = (
            person.agreement_on(layer) if column == "agreement" else getattr(person, column)
        )
        value = figure.value or 0
        return figure.value is None, figure.is_rough, -value if falling else value

    return sorted(people, key=rank)


def work_asked(project: Project, asked: WorkQuery) -> QuerySet[StoredSet, int]:
    """The sets' ids, latest first."""
    sets = finished_sets(project)
    if asked.author:
        sets = sets.filter(author=asked.author)
    if asked.day:
        whole_day = [datetime.combine(asked.day, one, UTC) for one in (time.min, time.max)]
        sets = towards_progress(sets).filter(finished_at__range=whole_day)
    if asked.only == "timed":
        sets = sets.filter(opened_at__isnull=False, finished_at__isnull=False)
    elif asked.only == "gold":
        sets = sets.filter(document__in=trusted_gold(project).values("set__document"))
    elif asked.only == "assisted":
        sets = sets.filter(shown__0__isnull=False)
    return sets.order_by(F("finished_at").desc(nulls_last=True), "-pk").values_list("pk", flat=True)


def work_rows(member: Author, set_ids: Sequence[int], asked: WorkQuery) -> list[Work]:
    project, sets = member.project, StoredSet.objects.filter(pk__in=set_ids)
    found = sets.select_related("author").annotate(name=F("document__name")).in_bulk()
    # One document's score says something of its gold, and a count of that person's answer.
    if asked.only in ("gold", "assisted"):
        told = [x for x in found.values() if asked.only == "gold" or x.author_id != member.pk]
        note_sightings(member, {one.document_id for one in told}, project.scheme.by_id)
    scores = score_sets(project, sets) if asked.only == "gold" else {}
    taken = taken_in(sets, project.scheme) if asked.only == "assisted" else {}
    return [
        Work(
            one.document_id,
            one.name,
            str(one.author),
            work_url(one.document_id, str(one.author)),
            one.finished_at,
            one.active_seconds if one.opened_at and one.finished_at else None,
            scores.get((one.author_id, one.document_id)),
            *taken.get((one.author_id, one.document_id), (None, None)),
        )
        for one in (found[pk] for pk in set_ids if pk in found)
    ]


def dismiss_flags(author: Author, kept: KeptOverview, dismissed: bool) -> None:
    dismissing.set_dismissed(author, figures_of(author, kept), dismissed)
    keeping.hurry(author.project)


@transaction.atomic
def exclude(manager: Author, person: Author, excluded: bool) -> None:
    """Or, if not `excluded`, reinstate."""
    hold_places(manager.project_id)
    if person.excluded == excluded:
        return
    if worker := Worker.objects.filter(pk=person.pk).first():
        worker.author = person
        (standing.stop if excluded else standing.reinstate)(worker)
    else:
        set_excluded(person, excluded)
    what = f"{'Excluded' if excluded else 'Reinstated'} {person}"
    record(manager.project, manager.user, "crowd" if worker else "sharing", what)
    keeping.hurry(manager.project)
