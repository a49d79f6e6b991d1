"""The slower reasons for a project to need attention."""

from collections.abc import Iterator

from django.db.models import Count

from analysis import measures
from analysis.dashboard.targets import reading, target_of
from analysis.loading import load_answers
from analysis.supervising.measuring import layers_in_use
from analysis.supervising.shapes import Shortfall, Standings
from annotator.documents.reading import project_documents
from annotator.models import Project, StoredSet
from annotator.sharing.settings import labellers_of
from annotator.work.places import OPEN
from annotator.work.pool import holding_round


def measure_standings(project: Project, state: str) -> Standings:
    return Standings(state, list(_shortfalls(project)), _stranded(project))


def _shortfalls(project: Project) -> Iterator[Shortfall]:
    """By the dashboard's headline measure and verdict."""
    for layer in layers_in_use(project):
        study = measures.study(load_answers(project, layer, tokens=True))
        if study.documents:
            name, target = study.names[0], target_of(project, layer)
            found = reading(study, name, target)
            if found.verdict == "below":
                yield Shortfall(layer.id, name, found.figure.value or 0, target)


def _stranded(project: Project) -> int:
    """Those with a free place that all who label have had or, with the pool shut, all of them."""
    waiting = project_documents(project).filter(purpose="", filled__lt=project.overlap)
    members = labellers_of(project)
    # A round is meant to hold the pool, but only while someone is at work.
    is_idle = not StoredSet.objects.filter(OPEN, author__in=members).exists()
    if not project.pool or (is_idle and holding_round(project.pk)):
        return waiting.count()
    had = StoredSet.objects.filter(author__in=members, expired=False).values("document")
    by_all = had.annotate(people=Count("pk")).filter(people=members.count()).values("document")
    return waiting.filter(pk__in=by_all).count()
