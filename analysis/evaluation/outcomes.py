"""Predictions beside gold: all together, or parted by whether training had their words."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from analysis.learners.bioes import touched
from analysis.measures import Answers
from analysis.measures.answers import MISSING
from analysis.measures.collecting import Collector
from analysis.measures.counting import Numbers, sums
from analysis.measures.scoring import Tally, tally
from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.scheme import Layer

SIDES = ("gold", "model")


class Outcome(NamedTuple):
    """A document under its number, with the right answer and a model's."""

    number: int
    document: Document
    gold: AnnotationSet
    predicted: AnnotationSet


def vocabulary(documents: Iterable[Document]) -> set[str]:
    return {word for document in documents for word in document.words()}


class WordSorter:
    """Collects tags or spans in two lots. A span is known if every word of it is."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._known, self._unknown = Collector(layer), Collector(layer)

    @staticmethod
    def fits(layer: Layer) -> bool:
        return layer.kind in ("token", "span")

    def add(self, outcome: Outcome, words: Collection[str]) -> None:
        number, document = outcome.number, outcome.document
        name, tokens = self._layer.name, document.tokenize()[0]
        known = [word in words for word in document.words()]
        for author, work in zip(SIDES, (outcome.gold, outcome.predicted), strict=True):
            for wanted, lot in ((True, self._known), (False, self._unknown)):
                if self._layer.kind == "token":
                    tags = zip(work.tags[name], known, strict=False)
                    lot.add(number, author, [tag for tag, is_known in tags if is_known == wanted])
                else:
                    spans = [
                        span
                        for span in work.spans[name]
                        if all(known[slice(*touched(span.start, span.end, tokens))]) == wanted
                    ]
                    lot.add(number, author, spans)

    def lots(self) -> dict[str, tuple[Tally, Numbers]]:
        """Each lot's score by document, and how many annotations gold has in each."""
        lots = {}
        for name, lot in (("known", self._known), ("unknown", self._unknown)):
            answers = lot.build()
            given = sums(answers.answer, answers.label > MISSING, len(answers.counts))
            lots[name] = tally(answers), given[::2]
        return lots


def collect(outcomes: Iterable[Outcome], layer: Layer) -> Answers:
    collector = Collector(layer)
    for number, document, gold, predicted in outcomes:
        collector.add_document(number, document, (gold, predicted), SIDES)
    return collector.build()
