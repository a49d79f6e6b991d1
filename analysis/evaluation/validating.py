"""Cross-validation of a learner by document, with its baseline and its learning curve."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import ceil
from typing import Literal

import numpy as np
from msgspec import Struct

from analysis import learners
from analysis.evaluation.baselines import baseline, describe_baseline
from analysis.evaluation.contradicting import Contradiction, contradictions
from analysis.evaluation.outcomes import Outcome, WordSorter, collect, vocabulary
from analysis.evaluation.stratifying import deal
from analysis.learners.model import Example, Model, labelled
from analysis.learners.rules.lexicon import Lexicon, Terms
from analysis.measures import Figure, Score, score_answers
from analysis.measures.collecting import Collector, finished_work
from analysis.measures.contrasts import Comparison, People, compare, people_beside
from analysis.measures.scoring import ERRORS, Tally, tally
from annotator.corpus.authors import GOLD
from annotator.corpus.document import AnnotationSet, Document, text_hash
from annotator.corpus.errors import InputError
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import TOKENS, Layer
from annotator.wording import counted

FOLDS, MOST_FOLDS = 5, 20
# The curve halves the training texts up to this many times, while at least so many are left.
_HALVINGS, _FEWEST = 5, 2
# Doubling has stopped paying if it gains less than a point, or than this share of an error.
_WORTHWHILE, _WORTHWHILE_SHARE = 0.01, 0.02
_MANY = 50

Steps = Callable[[list[tuple[int, int]]], Iterable[tuple[int, int]]]


class Words(Struct):
    """The headline score on known or on unknown words."""

    score: Figure
    # How many tags or spans gold has there.
    gold: int


class Point(Struct):
    # How many texts a fold learned from, on average.
    texts: int
    score: Figure
    baseline: Figure


class Curve(Struct):
    points: list[Point]
    # All the training texts against half of them.
    last_doubling: Comparison
    verdict: Literal["rising", "level", "unclear"]


class Evaluation(Struct):
    layer: str
    learner: str
    folds: int
    # Of the documents, those that have gold. On the rest a person's finished work stood for it.
    with_gold: int
    score: Score
    baseline: str
    against_baseline: Comparison
    people: People
    # For tags and spans: `known` and `unknown`.
    words: dict[str, Words]
    curve: Curve | None
    # How many there are. The surest are listed.
    contradicted: int
    contradictions: list[Contradiction]


class Validation:
    """One set of folds, on which any number of learners can be tried and compared."""

    def __init__(self, documents: Iterable[tuple[int, Document]], layer: Layer, folds: int) -> None:
        """Each document comes with a number, by which the report refers to it."""
        kind, given = KINDS[layer.kind], [(n, one, text_hash(one.text)) for n, one in documents]
        checks = {text for _, document, text in given if document.purpose}
        self._examples = defaultdict[str, list[tuple[int, Example]]](list)
        labels = defaultdict[str, set[str]](set)
        for number, document, text in given:
            if text not in checks and (work := learners.example(document, layer.name)):
                self._examples[text].append((number, (document, work)))
                labels[text].update(kind.labels(kind.answers(work)[layer.name]))
        if len(labels) < 2 or not any(labels.values()):
            raise InputError(
                f"cross-validation needs two different texts with gold or finished work in layer "
                f"{layer.name!r}, and some annotation: there {'is' if len(labels) == 1 else 'are'} "
                f"{counted(len(labels), 'text')}"
            )
        self.layer, self.folds = (
            labelled(layer, set().union(*labels.values())),
            min(folds, len(labels)),
        )
        self._fold = deal(labels, [1] * self.folds)
        # The headline score of each learner that has been tried.
        self.tallies: dict[str, Tally] = {}

    def evaluate(self, learner: str, curve: bool, steps: Steps = iter) -> Evaluation:
        """`steps` is given one item for each training, and can show progress as it passes them."""
        layer, least = self.layer, len(self._fold) - ceil(len(self._fold) / self.folds)
        halvings = [n for n in range(_HALVINGS * curve + 1) if not n or least >> n >= _FEWEST]
        found, plain = (defaultdict[int, list[Outcome]](list) for _ in range(2))
        texts, words = dict.fromkeys(halvings, 0), WordSorter(layer)
        for halving, fold in steps([(n, fold) for n in halvings for fold in range(self.folds)]):
            # In the order of their hashes, so that a smaller sample lies within each larger one.
            rest = sorted(text for text, own in self._fold.items() if own != fold)
            rest = rest[: len(rest) >> halving]
            texts[halving] += len(rest)
            examples = [example for _, example in self._of(rest)]
            model = self._train(learner, examples)
            # A learner that starts from a built-in model has seen that one's texts as well.
            seen = model.trained_on if model else ()
            held_out = self._of(x for x, own in self._fold.items() if own == fold and x not in seen)
            if not (unseen := [example for _, example in held_out]):
                continue
            documents, given = zip(*unseen, strict=True)
            works = (
                model.predict(documents, "model", given) if model else baseline([], unseen, layer)
            )
            outcomes = list(_outcomes(held_out, works))
            found[halving] += outcomes
            plain[halving] += _outcomes(held_out, baseline(examples, unseen, layer))
            if not halving and words.fits(layer):
                known = vocabulary(document for document, _ in examples)
                for outcome in outcomes:
                    words.add(outcome, known)
        if not found[0]:
            raise InputError(f"{learner!r} starts from a model that trained on all of these texts")
        own, base = ([tally(collect(one[n], layer)) for n in halvings] for one in (found, plain))
        self.tallies[learner] = own[0]
        points = [
            Point(round(texts[n] / self.folds), own[n].figure(), base[n].figure()) for n in halvings
        ]
        outcomes = sorted(found[0], key=lambda one: one.number)
        return Evaluation(
            layer.name,
            learner,
            self.folds,
            sum(one.gold.author == GOLD for one in outcomes),
            score_answers(collect(outcomes, layer)),
            describe_baseline(layer),
            compare(own[0], base[0]),
            self._people(outcomes),
            _by_words(words) if words.fits(layer) else {},
            _curve(points[::-1], compare(own[0], own[1])) if own[1:] else None,
            *contradictions(outcomes, layer),
        )

    def _of(self, texts: Iterable[str]) -> list[tuple[int, Example]]:
        return [one for text in texts for one in self._examples[text]]

    def _train(self, learner: str, examples: list[Example]) -> Model | None:
        layer, kind = self.layer, KINDS[self.layer.kind]
        if not any(kind.labels(kind.answers(work)[layer.name]) for _, work in examples):
            return None
        # Relations are judged on gold's spans, so no model of those has to be learned.
        spans = [] if layer.joins in ("", TOKENS) else [Layer(layer.joins, "span")]
        upstream = [Lexicon(one, Terms([]), frozenset()) for one in spans]
        return learners.train((document for document, _ in examples), layer, learner, upstream)

    def _people(self, outcomes: list[Outcome]) -> People:
        collector = Collector(self.layer)
        for number, document, gold, _ in outcomes:
            works = finished_work(document, self.layer, independent=True)
            collector.add_document(number, document, works + [gold] * (gold.author == GOLD))
        return people_beside(collector.build(), np.array([one.number for one in outcomes]))


def _outcomes(
    held_out: Sequence[tuple[int, Example]], works: Sequence[AnnotationSet]
) -> Iterator[Outcome]:
    for (number, (document, gold)), work in zip(held_out, works, strict=True):
        yield Outcome(number, document, gold, work)


def _by_words(words: WordSorter) -> dict[str, Words]:
    return {
        name: Words(scores.figure(), int(gold.sum()))
        for name, (scores, gold) in words.lots().items()
    }


def _curve(points: list[Point], last: Comparison) -> Curve:
    gain = last.difference
    if gain.low is None or gain.high is None:
        # Among so many documents, no change at all is evidence too.
        is_level = gain.value == 0 and last.documents >= _MANY
    elif last.measure in ERRORS:
        is_level = -gain.low < _WORTHWHILE_SHARE * (last.first.value or 0)
    else:
        is_level = gain.high < _WORTHWHILE
    if is_level:
        return Curve(points, last, "level")
    return Curve(points, last, "rising" if last.verdict == "better" else "unclear")
