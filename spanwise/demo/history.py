"""A made-up past for the demo: blind pilots that improve, then a main round with suggestions."""

from datetime import timedelta

from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import Length
from django.utils import timezone

from annotator.corpus.authors import GOLD
from annotator.corpus.document import Comment, Document
from annotator.corpus.metadata import ROUND
from annotator.corpus.scheme import Scheme
from annotator.documents.rounds import project_rounds
from annotator.models import Project, StoredDocument, StoredSet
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
# The characters that each one gets through in a second.
_SPEEDS = {
    "simulated-careful": 3.5,
    "simulated-steady": 5.0,
    "simulated-patient": 2.8,
    "simulated-hasty": 24.0,
}
# For the inbox, by the document's number. Each is made by the first who worked on it.
_COMMENTS = {
    1: Comment("Simulated: the guidelines do not cover this case.", "flag"),
    4: Comment("Simulated: I could read this in two ways.", "comment"),
    7: Comment("Simulated: the text may be cut short.", "flag"),
}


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
        if number in _COMMENTS:
            first = next(one for one in document.annotations if one.author in ANNOTATORS)
            first.comments = [_COMMENTS[number]]
        if number % _WITHOUT_GOLD == 2:
            document.annotations = [one for one in document.annotations if one.author != GOLD]


def add_circumstances(project: Project) -> None:
    """An import cannot say when work was done, how long it took, or what was suggested."""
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
    length = StoredDocument.with_staged.filter(pk=OuterRef("document")).values(n=Length("text"))
    for name, speed in _SPEEDS.items():
        # From 0.7 to 1.3 times as long as usual, in no order.
        luck = 0.7 + 0.1 * (F("pk") * 3 % 7)
        sets.filter(author__name=name).update(
            opened_at=F("finished_at") - timedelta(hours=1),
            active_seconds=Subquery(length) / speed * luck,
        )
