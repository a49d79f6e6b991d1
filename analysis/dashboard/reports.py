"""Load what each report needs of a project, and no more, and hand it to the measures."""

from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from analysis import measures
from analysis.loading import load_answers
from annotator.corpus.authors import GOLD
from annotator.corpus.scheme import Layer
from annotator.documents.reading import project_authors, project_documents
from annotator.models import Answer, Author, Project, StoredSet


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


def progress(project: Project) -> Progress:
    authors = project_authors(project)
    by_people = StoredSet.objects.filter(author__in=authors.filter(kind="person"), skipped=False)
    per_document = by_people.values("document").annotate(done=Count("pk", Q(finished=True)))
    finishers = list(per_document.values_list("done", flat=True))
    documents = project_documents(project).count()
    complete = sum(done >= project.overlap for done in finishers)
    return Progress(
        documents=documents,
        complete=complete,
        begun=len(finishers) - complete,
        gold=StoredSet.objects.filter(author__in=authors.filter(kind=GOLD), finished=True).count(),
        finished=sum(min(done, project.overlap) for done in finishers),
        needed=documents * project.overlap,
    )


def people_progress(project: Project) -> list[tuple[Author, int, int]]:
    """Each annotator with their finished and open documents, busiest first."""
    people = project_authors(project).filter(kind="person")
    sets = StoredSet.objects.filter(author__in=people, skipped=False).values_list(
        "author", "finished"
    )
    counts = {(pk, finished): total for pk, finished, total in sets.annotate(Count("pk"))}
    rows = [(one, counts.get((one.pk, True), 0), counts.get((one.pk, False), 0)) for one in people]
    at_work = [row for row in rows if row[1] or row[2] or row[0].role == "annotator"]
    return sorted(at_work, key=lambda row: (-row[1], row[0].name))


def measurable_layers(project: Project) -> list[Layer]:
    return list(project.scheme.layers)


def agreement(project: Project, layer: Layer) -> measures.Agreement:
    return measures.study(load_answers(project, layer, tokens=True)).report()


def dependent_answers(project: Project, layer: Layer) -> int:
    """How many finished answers agreement leaves out, as their author had seen others first."""
    people = project_authors(project).filter(kind="person")
    return _answers(layer, people).filter(independent=Answer.NOT_INDEPENDENT).count()


def model_scores(project: Project, layer: Layer) -> list[tuple[Author, measures.Score]]:
    """Each model's score against gold, newest model first."""
    authors = project_authors(project)
    has_layer = _answers(layer, authors.filter(kind="model")).values("set__author")
    gold = authors.get(kind=GOLD)

    def score(model: Author) -> measures.Score:
        with_gold = _answers(layer, authors.filter(kind=GOLD)).values("set__document")
        documents = project_documents(project).filter(pk__in=with_gold)
        return measures.score_answers(
            load_answers(project, layer, authors=[gold, model], documents=documents)
        )

    models = authors.filter(pk__in=has_layer).order_by("-pk") if measures.can_score(layer) else ()
    return [(model, score(model)) for model in models]


def _answers(layer: Layer, authors: QuerySet[Author]) -> QuerySet[Answer]:
    return Answer.objects.filter(layer=layer.id, finished=True, set__author__in=authors)
