"""Which documents an assignment or a round is of."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import msgspec
from django.db.models import Count, Exists, OuterRef, QuerySet

from annotator.corpus.errors import InputError, listing
from annotator.corpus.metadata import has_value, parse_condition
from annotator.documents import rounds
from annotator.documents.reading import project_documents
from annotator.formats.selection import NO_SPLIT
from annotator.models import Author, Project, StoredDocument, StoredSet
from annotator.rest.errors import field_at_fault

AMONG = {
    "untouched": "Those nobody has had",
    "pool": "Those with a free place",
    "all": "All",
}


@dataclass
class Choice:
    """Each field that is given narrows the documents. `count` of the rest are drawn at random."""

    among: str
    round: str = ""
    split: str = ""
    meta: str = ""
    names: Sequence[str] = ()
    count: int | None = None

    def documents(
        self, project: Project, team: Collection[Author], each: int | None, *, roundless: bool
    ) -> tuple[list[int], int]:
        """The ids in order, and how many more fit the filters but could go to none of `team`."""
        fitting = self._fitting(project)
        free = self._free(project, team, each)
        ids = [pk for pk in free.order_by("pk").values_list("pk", flat=True) if pk in fitting]
        if roundless:
            taken = {pk for some in rounds.project_rounds(project).values() for pk in some}
            ids = [pk for pk in ids if pk not in taken]
        if self.count is None or self.count > len(ids):
            return ids, len(fitting) - len(ids)
        # Seeded, so that a preview shows the documents that will be given.
        lots = random.Random(f"{project.pk} {len(ids)}")
        return sorted(lots.sample(ids, self.count)), 0

    def _fitting(self, project: Project) -> set[int]:
        documents = project_documents(project)
        if self.split:
            documents = documents.filter(split="" if self.split == NO_SPLIT else self.split)
        ids = set(documents.values_list("pk", flat=True))
        if self.round:
            with field_at_fault("round"):
                ids &= set(rounds.documents_of(rounds.project_rounds(project), self.round))
        if self.meta:
            with field_at_fault("meta"):
                condition = parse_condition(self.meta)
            rows = documents.values_list("pk", "meta").iterator()
            ids &= {
                pk for pk, meta in rows if has_value(msgspec.json.decode(meta or b"{}"), *condition)
            }
        if self.names:
            known = dict(project_documents(project).values_list("name", "pk"))
            with field_at_fault("names"):
                if unknown := [name for name in self.names if name not in known]:
                    raise InputError(f"the project has no document called {listing(unknown, 6)}")
            ids &= {known[name] for name in self.names}
        return ids

    def _free(
        self, project: Project, team: Collection[Author], each: int | None
    ) -> QuerySet[StoredDocument]:
        documents = project_documents(project)
        sets = StoredSet.with_staged.filter(document=OuterRef("pk"))
        if each:
            documents = documents.filter(claims__lt=each)
        if self.among == "untouched":
            return documents.filter(~Exists(sets.filter(author__kind="person")))
        if self.among == "pool":
            documents = documents.filter(filled__lt=project.overlap)
        had = StoredSet.with_staged.filter(author__in=team).values("document")
        by_all = had.alias(people=Count("pk")).filter(people=len(team))
        return documents.exclude(pk__in=by_all)
