"""The agreement that each layer aims at, and whether it has been reached."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from analysis.measures import Figure, Study
from analysis.models import Target
from analysis.publishing.targets import ROUGH_UNDER, Verdict, judge
from annotator.corpus.scheme import Layer
from annotator.models import PastScheme, Project

DEFAULT = 0.8

Value = Annotated[float, Meta(gt=0, le=1)]


class Aim(Struct):
    value: Value


class Reading(Struct):
    """One measure of some documents, set against the target."""

    figure: Figure
    # Those with two or more answers.
    documents: int
    # Null where there is too little to go by.
    verdict: Verdict | None
    # Under 50 documents an interval is narrower than it should be.
    rough: bool


def target_of(project: Project, layer: Layer) -> float:
    row = Target.objects.filter(project=project, layer=layer.id).first()
    return row.value if row else DEFAULT


def set_target(project: Project, layer: Layer, value: float) -> None:
    Target.objects.update_or_create(project=project, layer=layer.id, defaults={"value": value})


def drop_orphans(instance: PastScheme, **_: Any) -> None:
    """A scheme has been replaced: the targets of the layers that it has lost go with them."""
    project = Project.objects.get(pk=instance.project_id)
    Target.objects.filter(project=project).exclude(layer__in=project.scheme.by_id).delete()


def reading(study: Study, measure: str, target: float) -> Reading:
    figure = study.figure(measure)
    verdict = judge(study, figure, target)
    return Reading(
        figure, study.documents, verdict, bool(verdict) and study.documents < ROUGH_UNDER
    )
