"""A made-up past for the demo: blind pilots that improve, then a main round with suggestions."""

from datetime import timedelta

from django.utils import timezone

from annotator.corpus.authors import GOLD
from annotator.corpus.document import Document
from annotator.corpus.metadata import ROUND
from annotator.corpus.scheme import Scheme
from annotator.documents.rounds import project_rounds
from annotator.models import Project, StoredSet
from spanwise.demo.simulation import simulate

# Each one's rate of slips in the main round, and one in how many documents they pass over.
ANNOTATORS = {
    "simulated-careful": (0, 11),
    "simulated-steady": (0.01, 7),
    "simulated-patient": (0.01, 3),
    "simulated-hasty": (0.16, 5),
}
MAIN = "Main"
# Everyone slips this much more for each round before the main one.
_MORE_SLIPS = 0.06
# A pilot has at least as many documents as an interval needs.
_PILOT_SIZE = 10
_NOT_STARTED = 1
# One document in so many is left for the visitor to adjudicate.
_WITHOUT_GOLD = 5
_PACE = timedelta(hours=13)


def add_work(documents: list[Document], scheme: Scheme) -> None:
    """The main round has the first documents, which models do not learn from. Pilots follow."""
    begun = documents[:-_NOT_STARTED]
    main = sum(one.split == "dev" for one in documents) or len(documents) // 2
    pilots = (len(begun) - main) // _PILOT_SIZE
    for number, document in enumerate(begun):
        back = max(1 + (number - main) * pilots // (len(begun) - main), 0)
        document.meta = {ROUND: f"Pilot {pilots + 1 - back}" if back else MAIN}
        document.annotations += [
            simulate(document, scheme, author, rate + back * _MORE_SLIPS)
            for author, (rate, passed) in ANNOTATORS.items()
            if (number + 1) % passed
        ]
        if number % _WITHOUT_GOLD == 2:
            document.annotations = [one for one in document.annotations if one.author != GOLD]


def add_circumstances(project: Project) -> None:
    """An import cannot say when work was done, or which suggestions were shown."""
    sets = StoredSet.objects.filter(author__project=project)
    suggesters: dict[int, list[int]] = {}
    for document, model in sets.filter(author__kind="model").values_list("document", "author"):
        suggesters.setdefault(document, []).append(model)
    in_order = [(pk, name) for name, ids in project_rounds(project).items() for pk in ids]
    for ago, (pk, name) in enumerate(reversed(in_order), 1):
        StoredSet.with_staged.filter(document=pk, author__kind="person").update(
            finished_at=timezone.now() - ago * _PACE,
            shown=sorted(suggesters.get(pk, []), reverse=True) if name == MAIN else [],
        )
