"""Choosing among the learners, or stacking them, by how they do on held-out documents."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from analysis.learners import bioes, stack
from analysis.learners.calibration import Calibration, folds_of
from analysis.learners.crf import ConditionalRandomField
from analysis.learners.model import Example, Learner, Model, Prediction, Trial, labelled
from analysis.measures import score
from annotator.corpus.document import AnnotationSet, text_hash
from annotator.corpus.errors import InputError
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import Layer

FOLDS = 3
# Sizes are in characters. Past the first, one fold is enough to tell learners apart.
ENOUGH_FOR_ONE_FOLD = 300_000
# No more than this is held in memory to choose from.
MOST_HELD = 3_000_000
_LEAST_DOCUMENT_SIZE = 50
# A learner loses merit if fewer than this share of its suggestions are right.
FAIR_PRECISION = 0.5


class Choice(NamedTuple):
    learner: type[Model]
    parameters: Struct
    trials: tuple[Trial, ...]


def choose(examples: Iterator[Example], layer: Layer, fitting: list[type[Learner]]) -> Choice:
    """The best of the learners, trained on all the examples."""
    held, size = [], 0
    for one in examples:
        held.append(one)
        size += max(len(one[0].text), _LEAST_DOCUMENT_SIZE)
        if size > MOST_HELD:
            break
    folds = Folds(held, layer, 1 if size > ENOUGH_FOR_ONE_FOLD else FOLDS)
    learners = [one for one in fitting if one.can_help(held, folds.layer)] or fitting[:1]
    # A stack trains several learners on the same examples, so it needs them all at hand.
    stacking = size <= MOST_HELD and ConditionalRandomField in learners and folds.count > 1
    if stacking:
        # The stack has every feature of the plain CRF, and takes its place.
        learners.remove(ConditionalRandomField)
    wanted = range(folds.count if stacking else folds.scored)
    found = {one.learner: folds.predictions(one, held, wanted) for one in learners}
    trials = _ranked([folds.trial(name, found[name]) for name in found if any(found[name])])
    by_name = {one.learner: one for one in learners}

    if stacking and trials:
        advisers = [by_name[trial.learner] for trial in trials[: stack.MAX_ADVISERS]]
        advised, penn = _advised(held, layer, {one.learner: found[one.learner] for one in advisers})
        predictions = folds.predictions(ConditionalRandomField, advised, range(folds.scored))
        trials = _ranked([*trials, folds.trial(stack.Stack.learner, predictions)])
        if trials[0].learner == stack.Stack.learner:
            weights = ConditionalRandomField.learn(advised, layer)
            parts = stack.Parts(
                folds.layer.unnumbered(),
                [stack.stored(one.learner, one.learn(held, layer)) for one in advisers],
                penn,
                replace(
                    weights, calibration=_refitted(weights.calibration, held, layer, predictions)
                ),
            )
            return Choice(stack.Stack, parts, trials)
    best = by_name[trials[0].learner] if trials else learners[0]
    return Choice(best, best.learn(chain(held, examples), layer), trials)


class Folds:
    """Cross-validation over some examples."""

    def __init__(self, examples: list[Example], layer: Layer, scored: int) -> None:
        """Only the first `scored` folds count towards a trial."""
        self._examples, self._kind = examples, KINDS[layer.kind]
        self._folds = folds_of([text_hash(document.text) for document, _ in examples], FOLDS)
        self._labels = [
            set(self._kind.labels(self._kind.answers(work)[layer.name])) for _, work in examples
        ]
        self.layer = labelled(layer, set().union(*self._labels))
        self.count = int(self._folds.max()) + 1
        self.scored = min(scored, self.count)

    def predictions(
        self, learner: type[Learner], examples: Sequence[Example], folds: range
    ) -> list[Prediction | None]:
        """One for each example in these folds, if the learner could learn from the others."""
        found: list[Prediction | None] = [None] * len(examples)
        for fold in folds:
            own, rest = (np.flatnonzero(one) for one in (self._folds == fold, self._folds != fold))
            if not any(self._labels[n] for n in rest):
                continue
            with suppress(InputError):
                parameters = learner.learn([examples[n] for n in rest], self.layer)
                answers = learner(self.layer, parameters, frozenset()).answers(
                    [examples[n][0] for n in own], [self._unanswered(examples[n][1]) for n in own]
                )
                for n, prediction in zip(own, answers, strict=True):
                    found[n] = prediction
        return found

    def trial(self, learner: str, predictions: list[Prediction | None]) -> Trial:
        """A document with no prediction counts as one where nothing was found."""
        cases = []
        for n in np.flatnonzero(self._folds < self.scored):
            (document, gold), found = self._examples[n], predictions[n]
            work = self._unanswered(gold)
            answer = found.answer if found else self._kind.empty(document)
            self._kind.answers(work)[self.layer.name] = answer
            cases.append((document, gold, work))
        measures = score(cases, self.layer).measures.items()
        values = {name: round(one.value, 4) for name, one in measures if one.value is not None}
        return Trial(learner, len(cases), values)

    def _unanswered(self, work: AnnotationSet) -> AnnotationSet:
        copy = AnnotationSet("", confidence=work.confidence)
        for kind in KINDS.values():
            kind.answers(copy).update(kind.answers(work))
        del self._kind.answers(copy)[self.layer.name]
        return copy


def merit(trial: Trial) -> float:
    """What `auto` goes by. A wrong suggestion costs a person more than a missing one."""
    measures = trial.measures
    if "mae" in measures:
        return -measures["mae"]
    if "accuracy" in measures:
        return measures["accuracy"]
    return measures.get("f1", 0) * min(1, measures.get("precision", 0) / FAIR_PRECISION)


def _ranked(trials: list[Trial]) -> tuple[Trial, ...]:
    return tuple(sorted(trials, key=merit, reverse=True))


def _advised(
    examples: list[Example], layer: Layer, advice: dict[str, list[Prediction | None]]
) -> tuple[list[Example], bool]:
    """The examples with advice from models that never saw them, and whether `penn` gave any."""
    documents, sets = [document for document, _ in examples], [work for _, work in examples]
    for adviser, predictions in advice.items():
        sets = stack.with_advice(
            sets, adviser, layer, (one or Prediction([]) for one in predictions)
        )
    # On the texts that it learned from, its tags would give a token layer's answers away.
    hashes = (text_hash(document.text) for document in documents)
    penn = layer.kind == "span" or stack.penn().trained_on.isdisjoint(hashes)
    if penn:
        sets = stack.with_penn(sets, documents)
    return list(zip(documents, sets, strict=True)), penn


def _refitted(
    usual: Calibration, examples: list[Example], layer: Layer, predictions: list[Prediction | None]
) -> Calibration:
    """The CRF's calibration, corrected by how often its held-out predictions were right."""
    judged: list[tuple[float | None, bool, int]] = []
    for (document, gold), found in zip(examples, predictions, strict=True):
        if found and layer.kind == "span":
            right = {(span.start, span.end, span.label) for span in gold.spans[layer.name]}
            for span in found.answer:
                first, past = bioes.touched(span.start, span.end, document.tokenize()[0])
                is_right = (span.start, span.end, span.label) in right
                judged.append((span.confidence, is_right, past - first))
        elif found:
            tags = zip(found.confidence or (), found.answer, gold.tags[layer.name], strict=True)
            judged += [(sure, tag == true, 1) for sure, tag, true in tags if true]
    sure, outcomes, lengths = np.array(judged, float).reshape(-1, 3).T
    change = Calibration().fitted(sure, outcomes, [np.log(lengths)], caution=40)
    return Calibration(
        change.shift + change.slope * usual.shift,
        change.slope * usual.slope,
        tuple(change.signs[0] + change.slope * sign for sign in usual.signs),
    )
