"""For the few things that must reach deleted work: changes to the scheme, and erasing."""

from typing import Any

from django.db.models import Q, QuerySet

from annotator.models import Author, Deletion, Project, StandIn


def bins_of(project: Project) -> list[int]:
    """The ids of the hidden projects that hold its deleted documents, while they may come back."""
    kept = Deletion.objects.filter(project=project, of_project=False, state__in=Deletion.KEEPING)
    return list(kept.values_list("bin", flat=True))


def with_stand_ins(authors: QuerySet[Any, Any]) -> QuerySet[Author]:
    """The authors with these ids, and those who hold their deleted work."""
    stand_ins = StandIn.objects.filter(original__in=authors).values("author")
    return Author.with_staged.filter(Q(pk__in=authors) | Q(pk__in=stand_ins))
