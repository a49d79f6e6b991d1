"""Items that exist because somebody marked them.

Marks that are attempts at the same thing share a place. Three questions are put to each place:
whether anything is there, in which form (a span's boundaries, a relation's direction or parent),
and with which label. So people who differ on one question still support each other on the rest.
"""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analysis.measures.aggregation.attributes import agreed_attributes
from analysis.measures.aggregation.base import DIGITS, Consensus, Credit, Option, edges
from analysis.measures.aggregation.methods import Method
from analysis.measures.aggregation.presence import Panels, presence, share_marking
from analysis.measures.answers import Answers
from analysis.measures.counting import Ints, Numbers, distinct, sums
from analysis.measures.marks import Marks
from annotator.corpus.document import AnnotationSet, Attributes, Document


class Found(NamedTuple):
    """A mark, as it would be written."""

    mark: int
    label: str
    confidence: float
    attributes: Attributes | None


class Place(NamedTuple):
    number: int
    chance: float
    # Likeliest first.
    marks: list[int]


class Marking(Consensus):
    def __init__(
        self,
        marks: Marks,
        method: Method,
        place: Ints,
        panels: Panels,
        *,
        form: Ints | None = None,
        label_item: Ints | None = None,
        room: float = np.inf,
        least: float = 0.5,
    ) -> None:
        """The arrays are by mark. Places are numbered in the order of their documents.

        Of two forms that tie, the lower wins. Marks with one `label_item` share a vote on labels.
        A place is kept if its chance is `least` or more.
        """
        self.answers = answers = marks.answers
        self.marks, self.place, self._panels, self._method = marks, place, panels, method
        # A person has one say in a place.
        say, _ = distinct(place[marks.mark], marks.holder)
        self._mark, self._person = mark, person = marks.mark[say], answers.author[marks.holder[say]]
        self._votes = np.bincount(mark, minlength=len(place))
        self._asked = panels.sizes()[panels.of_place]
        if method.weighs_people:
            self._chance = presence(place[mark], person, panels, room)
            likely = self._chance[place[mark]]
            if form is not None:
                labelled = place if label_item is None else label_item
                for item, choice in ((place, form), (labelled, marks.label)):
                    _, items = distinct(item[mark])
                    belief = method.believe(items, person, choice[mark])
                    likely *= belief.probability[belief.cell_of_vote]
        else:
            self._chance, least = share_marking(place[mark], panels), 0.5
            likely = self._votes[mark] / self._asked[place[mark]]
        self._probability = np.zeros(len(place))
        self._probability[mark] = likely.round(9)

        common = np.bincount(marks.label[mark], minlength=len(answers.labels))[marks.label]
        ties = (-common, place if form is None else form, -self._votes)
        self._ranked = np.lexsort((*ties, -self._probability, place))
        self._first_mark = edges(place[self._ranked], len(self._chance))
        self._best = self._ranked[self._first_mark[:-1]]
        is_alone = marks.finishers[self._best] == 1
        self._is_kept = (self._chance.round(9) >= least) | is_alone
        self._first_place = edges(marks.document[self._best], len(answers.documents))

    @abstractmethod
    def located(self, mark: int, document: Document, option: Option) -> Option:
        """The option, with where the mark is."""

    @cached_property
    def _lists(self) -> tuple[list[int], list[float], list[float], list[int]]:
        """Python reads single numbers several times faster from lists."""
        rounded = (one.round(DIGITS).tolist() for one in (self._chance, self._probability))
        return self._ranked.tolist(), next(rounded), next(rounded), self.marks.label.tolist()

    @cached_property
    def _attributes(self) -> dict[int, tuple[Attributes, float]]:
        return agreed_attributes(self.marks, self.place, self._method)

    def contenders(self) -> Ints:
        """The likeliest mark of each place that is kept, and its runner-up if that is close."""
        best, sizes = self._best[self._is_kept], np.diff(self._first_mark)
        second = self._ranked[np.array(self._first_mark[:-1], int)[self._is_kept & (sizes > 1)] + 1]
        is_close = (
            2 * self._probability[second] >= self._probability[self._best[self.place[second]]]
        )
        return np.sort(np.concatenate([best, second[is_close]]))

    def places(self, index: int) -> list[Place]:
        ranked, chance, _, _ = self._lists
        first, past = self._first_place[index], self._first_place[index + 1]
        bounds = enumerate(pairwise(self._first_mark[first : past + 1]), first)
        return [Place(number, chance[number], ranked[a:b]) for number, (a, b) in bounds]

    def found(self, mark: int) -> Found:
        _, _, probability, label = self._lists
        attributes, sure = self._attributes.get(mark, ({}, 1.0))
        confidence = round(probability[mark] * sure, DIGITS)
        return Found(mark, str(self.answers.labels[label[mark]]), confidence, attributes or None)

    def sifted(self, index: int) -> tuple[list[Place], float]:
        """The places worth keeping, surest first, and the least confidence against the rest."""
        places, probability = self.places(index), self._lists[2]
        kept = [one for one in places if self._is_kept[one.number]]
        doubt = max((one.chance for one in places if not self._is_kept[one.number]), default=0)
        return sorted(kept, key=lambda one: -probability[one.marks[0]]), round(1 - doubt, DIGITS)

    def items(self, index: int, document: Document) -> Iterator[list[Option]]:
        _, _, probability, label = self._lists
        for place in self.places(index):
            options = []
            for mark in place.marks:
                name = str(self.answers.labels[label[mark]])
                option = Option(name, int(self._votes[mark]), probability[mark])
                options.append(self.located(mark, document, option))
            silent = int(self._asked[place.number]) - sum(one.votes for one in options)
            options.append(Option(None, silent, round(1 - place.chance, DIGITS)))
            yield sorted(options, key=lambda one: -one.probability)

    def credit(self) -> Credit:
        """The F1 that each person's marks can be expected to score."""
        panels, compared = self._panels, self._asked > 1
        right, real = self._probability, self._chance
        if not self._method.weighs_people:
            right, real = np.zeros(len(right)), self._is_kept
            right[self._best] = real
        counted = compared[self.place[self._mark]]
        earned, made = (
            sums(self._person, one, panels.people) for one in (right[self._mark] * counted, counted)
        )
        there, asked = (
            panels.by_person(panels.by_panel(one)) for one in (real * compared, compared)
        )
        return Credit(earned, (made + there) / 2, asked)


def finishers_of(answers: Answers, document: Ints) -> Panels:
    """Everyone who finished a place's document was asked about it."""
    sizes = len(answers.documents), len(answers.authors)
    return Panels(document, answers.document, answers.author, *sizes)


def is_stacked(marks: Marks, group: Ints) -> Numbers:
    """For each mark, whether anyone made two in its group. Those are then not alternatives."""
    _, holding = distinct(group[marks.mark], marks.holder)
    return np.isin(group, group[marks.mark][np.bincount(holding)[holding] > 1])


class LabelSets(Marking):
    """Each label of a set is a question of its own."""

    def __init__(self, answers: Answers, method: Method) -> None:
        marks = Marks(answers)
        place, panels = np.arange(len(marks.label)), finishers_of(answers, marks.document)
        super().__init__(marks, method, place, panels, room=len(np.unique(marks.label)))

    def decide(self, index: int, document: Document, work: AnnotationSet) -> float:
        places, least = self.sifted(index)
        kept = sorted(self.found(place.marks[0]) for place in places)
        name = self.answers.layer.name
        work.labels[name] = [one.label for one in kept]
        if kept:
            work.confidence[name] = [one.confidence for one in kept]
        return min([least, *(one.confidence for one in kept)])

    def located(self, mark: int, document: Document, option: Option) -> Option:
        return option
