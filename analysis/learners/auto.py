"""Choosing among the learners, or stacking them, by how they do on held-out documents."""

from collections.abc import Iterator
from itertools import chain
from math import sqrt
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from analysis.learners.crf import ConditionalRandomField as Crf
from analysis.learners.crf.features import Tags
from analysis.learners.crf.weights import Weights
from analysis.learners.folds import FOLDS, Folds, Predictions
from analysis.learners.hmm.adapting import penn
from analysis.learners.model import Example, Learner, Model, Prediction, Trial
from analysis.learners.stack import MAX_ADVISERS, Parts, Stack, stored, with_advice, with_penn
from annotator.corpus.document import text_hash
from annotator.corpus.scheme import Layer

# Sizes are in characters. Below the first, a stack is tried in place of the plain CRF.
SMALL = 100_000
# From here on, one fold is enough to tell learners apart.
LARGE = 600_000
# No more than this is held in memory to choose from.
MOST_HELD = 3_000_000
_LEAST_DOCUMENT_SIZE = 50
# A learner loses merit if fewer than this share of its suggestions are right.
FAIR_PRECISION = 0.5
# Over the root of the number of held-out spans, this is about half a standard error of F1.
_DOUBT = 0.25


class Choice(NamedTuple):
    learner: type[Model]
    parameters: Struct
    trials: tuple[Trial, ...]


def choose(examples: Iterator[Example], layer: Layer, fitting: list[type[Learner]]) -> Choice:
    """The best of the learners, trained on all the examples."""
    held, size = [], 0
    for example in examples:
        held.append(example)
        size += max(len(example[0].text), _LEAST_DOCUMENT_SIZE)
        if size > MOST_HELD:
            break
    folds = Folds(held, layer, 1 if size > LARGE else FOLDS)
    helpful = [one for one in fitting if one.can_help(held, folds.layer)] or fitting[:1]
    learners = {one.learner: one for one in helpful}
    # A stack trains several learners on the same examples, so it needs them all at hand.
    stacking = size <= MOST_HELD and Crf in helpful

    found: dict[str, Predictions] = {}
    for name, learner in learners.items():
        if learner is not Crf or size > SMALL:
            advises = stacking and learner is not Crf
            wanted = range(folds.count if advises else folds.scored)
            found[name] = folds.predictions(learner, held, wanted)
    trials = [folds.trial(name, found[name]) for name in found if any(found[name])]
    trials.sort(key=merit, reverse=True)

    advisers = [one.learner for one in trials if one.learner != Crf.learner][:MAX_ADVISERS]
    if stacking and advisers:
        reads_penn = _penn_may_advise(held, layer)
        advised = _advised(held, layer, {name: found[name] for name in advisers}, reads_penn)
        predictions = folds.predictions(Crf, advised, range(folds.scored))
        trial = folds.trial(Stack.learner, predictions)
        # On names a stack is nearly always best, which a few held-out ones may fail to show.
        benefit = _DOUBT / sqrt(folds.annotations + 1) if _has_short_spans(held, layer) else 0
        if merit(trial) + benefit > merit(trials[0]):
            parts = Parts(
                folds.layer.unnumbered(),
                [stored(name, learners[name].learn_quickly(held, layer)) for name in advisers],
                reads_penn,
                _recalibrated(Crf.learn(advised, layer), folds, predictions),
            )
            return Choice(Stack, parts, (trial, *trials))
        trials = sorted([*trials, trial], key=merit, reverse=True)

    best = learners[trials[0].learner] if trials else helpful[0]
    parameters = best.learn(chain(held, examples), layer)
    if isinstance(parameters, Weights) and trials:
        parameters = _recalibrated(parameters, folds, found[best.learner])
    return Choice(best, parameters, tuple(trials))


def merit(trial: Trial) -> float:
    """What `auto` goes by. A wrong suggestion costs a person more than a missing one."""
    measures = trial.measures
    if "mae" in measures:
        return -measures["mae"]
    if "accuracy" in measures:
        return measures["accuracy"]
    return measures.get("f1", 0) * min(1, measures.get("precision", 0) / FAIR_PRECISION)


def _has_short_spans(examples: list[Example], layer: Layer) -> bool:
    if layer.kind != "span":
        return False
    tags = Tags()
    for document, work in examples:
        tags.add(document, work, layer.name)
    return not tags.has_long_spans()


def _penn_may_advise(examples: list[Example], layer: Layer) -> bool:
    """Not on tags for texts that it learned from, where it might give the answers away."""
    hashes = (text_hash(document.text) for document, _ in examples)
    return layer.kind == "span" or penn().trained_on.isdisjoint(hashes)


def _advised(
    examples: list[Example], layer: Layer, advice: dict[str, Predictions], reads_penn: bool
) -> list[Example]:
    """The examples, with advice from models that never saw their answers."""
    documents, sets = [document for document, _ in examples], [work for _, work in examples]
    for adviser, predictions in advice.items():
        sets = with_advice(sets, adviser, layer, (one or Prediction([]) for one in predictions))
    return list(zip(documents, with_penn(sets, documents) if reads_penn else sets, strict=True))


def _recalibrated(weights: Weights, folds: Folds, predictions: Predictions) -> Weights:
    return replace(weights, calibration=folds.recalibrated(weights.calibration, predictions))
