"""Calibrating an HMM, by how it does on training documents that are kept from it."""

from collections.abc import Callable, Iterator

import numpy as np

from analysis.learners import bioes
from analysis.learners.calibration import Calibration
from analysis.learners.hmm.counts import MISSING, RESERVED, Tagged
from analysis.learners.hmm.examples import Examples
from analysis.learners.hmm.posteriors import Doubles
from analysis.learners.hmm.tagger import Tagger
from analysis.measures.counting import Ints

FOLDS = 4
# No further fold is tried once this many tokens have been tagged, and none tags many more.
ENOUGH_TOKENS = {"token": 5_000, "span": 20_000}
# A fold's model learns from about this many tokens at most.
MAX_TRAINING_TOKENS = 200_000
# Where the fit starts, and stays if there is nothing to hold out.
STARTS = {"token": Calibration(), "span": Calibration(-0.3, 0.8, (-0.3, -0.2))}
CAUTION = 4


def calibrate(examples: Examples, kind: str, learn: Callable[[Tagged], Tagger]) -> Calibration:
    judged, tagged = [], 0
    for training, held in _folds(examples):
        rest = examples.only(_thinned(training, examples, MAX_TRAINING_TOKENS))
        if (rest.tags != MISSING).any():
            held = _thinned(held, examples, ENOUGH_TOKENS[kind])
            judged.append(_judge(learn(rest), examples, held, kind))
            tagged += examples.tagged.lengths[held].sum()
        if tagged >= 0.9 * ENOUGH_TOKENS[kind]:
            break
    if not judged:
        return STARTS[kind]
    right, posteriors, *clues = np.hstack(judged)
    return STARTS[kind].fitted(posteriors, right, clues, CAUTION)


def _folds(examples: Examples) -> Iterator[tuple[Ints, Ints]]:
    """The sentences to learn from and those to tag. A lone document is cut into quarters."""
    order = np.argsort(examples.documents, kind="stable")
    folds = examples.documents[order] % FOLDS
    if (folds == folds[0]).all():
        folds = np.arange(len(order)) * FOLDS // len(order)
    for fold in np.unique(folds):
        yield order[folds != fold], order[folds == fold]


def _thinned(sentences: Ints, examples: Examples, tokens: int) -> Ints:
    """Evenly spaced sentences, with about that many tokens at most."""
    share = tokens / max(tokens, examples.tagged.lengths[sentences].sum())
    return sentences.take(np.arange(0, len(sentences) - 0.5, 1 / share).round().astype(int))


def _judge(tagger: Tagger, examples: Examples, sentences: Ints, kind: str) -> Doubles:
    """A column for each prediction: whether it is right, its posterior and its clues."""
    words, forms, lengths, tags, names = examples.only(sentences)
    tagging = tagger.tag(words, forms, lengths)
    if kind == "token":
        posteriors, clues = tagging.of_tags()
        same = np.array([None] * RESERVED + names)[tags] == np.array(tagging.tags, object)
        return np.array([same, posteriors, *clues])[:, tags != MISSING]
    places = examples.places(sentences).tolist()
    found = bioes.read_spans(tagging.tags, [(n, n + 1) for n in range(len(places))])
    right = [(places[s.start], places[s.end - 1] + 1, s.label) in examples.spans for s, _ in found]
    posteriors, clues = tagging.of_spans([stretch for _, stretch in found])
    return np.array([right, posteriors, *clues])
