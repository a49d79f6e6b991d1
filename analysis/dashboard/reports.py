"""Load what each report needs of a project, and no more, and hand it to the measures."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q
from msgspec import Struct, structs

from analysis import measures
from analysis.dashboard.filters import Selection
from analysis.measures.answers import MISSING
from annotator.documents.reading import gold_of
from annotator.models import Answer, Author, StoredSet

MOST_OVERLAPS = 6


@dataclass
class Progress:
    documents: int
    # Finished by as many people as the project asks for; touched by someone; with gold.
    complete: int
    begun: int
    gold: int
    # Finished annotation sets, not counting those beyond the overlap, and how many there will be.
    finished: int
    needed: int

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means all."""
        return 100 * self.finished // self.needed

    @property
    def waiting(self) -> int:
        return self.documents - self.complete - self.begun


class LeftOut(Struct):
    """Work on a layer that agreement does not count."""

    # Annotation sets that are begun and do not have this layer finished, and that were skipped.
    unfinished: int
    skipped: int
    # Finished answers that nobody else's can be compared with.
    single_finisher: int
    # Answers that were finished after their author had seen other work.
    not_independent: int

    @property
    def any(self) -> bool:
        return any(structs.astuple(self))


class Corpus(NamedTuple):
    """The finished work on a layer, whether compared or not."""

    documents: int
    answers: int
    annotations: int
    # Only where the layer has a use for them.
    tokens: int
    # How many documents so many people have finished.
    by_finishers: list[tuple[str, int]]

    @property
    def per_answer(self) -> float:
        return self.annotations / self.answers


def progress(selection: Selection) -> Progress:
    project = selection.project
    by_people = selection.sets().filter(skipped=False)
    per_document = by_people.values("document").annotate(done=Count("pk", Q(finished=True)))
    finishers = list(per_document.values_list("done", flat=True))
    documents = selection.documents.count()
    complete = sum(done >= project.overlap for done in finishers)
    gold = StoredSet.objects.filter(author=gold_of(project), finished=True)
    return Progress(
        documents=documents,
        complete=complete,
        begun=len(finishers) - complete,
        gold=gold.filter(document__in=selection.documents).count(),
        finished=sum(min(done, project.overlap) for done in finishers),
        needed=documents * project.overlap,
    )


def people_progress(selection: Selection) -> list[tuple[Author, int, int]]:
    """Each annotator with their finished and open documents, busiest first."""
    sets = selection.sets().filter(skipped=False).values_list("author", "finished")
    counts = {(pk, finished): total for pk, finished, total in sets.annotate(Count("pk"))}
    rows = [
        (one, counts.get((one.pk, True), 0), counts.get((one.pk, False), 0))
        for one in selection.people
    ]
    at_work = [row for row in rows if row[1] or row[2] or row[0].role == "annotator"]
    return sorted(at_work, key=lambda row: (-row[1], row[0].name))


def left_out(selection: Selection, study: measures.Study) -> LeftOut:
    sets, counted = selection.sets(), len(study.answers.counts)
    alone, uncounted = counted - len(study.shared.counts), sets.count() - counted
    if uncounted <= 0:
        return LeftOut(0, 0, alone, 0)
    frozen = Answer.objects.filter(layer=study.layer.id, independent__isnull=False)
    is_dependent = Q(independent=Answer.NOT_INDEPENDENT)
    dependent = frozen.filter(is_dependent, set__in=sets, set__finished=True).count()
    # A frozen answer is counted, whatever became of its set.
    is_frozen = Exists(frozen.filter(~is_dependent, set=OuterRef("pk")))
    skipped = sets.filter(~is_frozen, finished=False, skipped=True).count()
    return LeftOut(max(uncounted - dependent - skipped, 0), skipped, alone, dependent)


def corpus(answers: measures.Answers) -> Corpus:
    if answers.layer.kind == "token":
        tokens, annotations = (
            answers.counts[answers.first_answer],
            int((answers.label > MISSING).sum()),
        )
    else:
        tokens, annotations = (answers.in_tokens or answers).lengths, len(answers.label)
    return Corpus(
        len(answers.documents),
        len(answers.counts),
        annotations,
        int(tokens.sum()),
        _overlap(Counter(answers.finishers.tolist())),
    )


def _overlap(documents: Counter[int]) -> list[tuple[str, int]]:
    numbers = sorted(documents)
    rows = [("1 person" if n == 1 else f"{n:,} people", documents[n]) for n in numbers]
    if len(rows) <= MOST_OVERLAPS:
        return rows
    last = MOST_OVERLAPS - 1
    more = sum(count for _, count in rows[last:])
    return [*rows[:last], (f"{numbers[last]:,} to {numbers[-1]:,} people", more)]
