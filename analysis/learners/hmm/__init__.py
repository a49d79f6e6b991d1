"""A second-order hidden Markov model for token layers and span layers."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import cast

import numpy as np
from msgspec.structs import replace

from analysis.learners import bioes
from analysis.learners.hmm.counts import MISSING, RESERVED, Counts, count_states
from analysis.learners.hmm.decoding import Decoded, decode
from analysis.learners.hmm.emissions import Emissions
from analysis.learners.hmm.transitions import Transitions
from analysis.learners.hmm.words import Sentences
from analysis.learners.model import Example, Learner, Prediction, Rename
from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Layer

# An HMM counts related evidence twice, so its posteriors run high unless they are softened.
TEMPERATURES = {"token": 1.25, "span": 2.0}
DECIMALS = 3


class HiddenMarkovModel(Learner):
    learner = "hmm"
    parameters_type = Counts
    title = "Hidden Markov model"
    summary = "Learns in a moment, and does well from a few documents."

    @staticmethod
    def fits(layer: Layer) -> bool:
        return layer.kind in ("token", "span") and not layer.free_text

    @staticmethod
    def learn(examples: Iterable[Example], layer: Layer) -> Counts:
        sentences = Sentences()
        numbers: defaultdict[str | None, int] = defaultdict(count().__next__)
        tags = array("i")
        for document, work in examples:
            sentences.add(document)
            answer: Sequence[str | None] = (
                bioes.spans_to_tags(work.spans[layer.name], document)
                if layer.kind == "span"
                else work.tags[layer.name]
            )
            tags.extend(map(numbers.__getitem__, answer))
        if layer.kind == "span" and not numbers.keys() - {bioes.OUTSIDE}:
            raise InputError(f"there is nothing to learn from: no {layer.name!r} span has a token")
        # Sorted, so that the order of the documents does not matter.
        names = sorted(name for name in numbers if name is not None)
        final: dict[str | None, int] = {name: n for n, name in enumerate(names, RESERVED)}
        renumbered = np.array([final.get(name, MISSING) for name in numbers])[np.asarray(tags)]
        return count_states(sentences, renumbered, names)

    def __init__(self, layer: Layer, parameters: Counts, trained_on: frozenset[str]) -> None:
        super().__init__(layer, parameters, trained_on)
        parameters.check()
        if not self.fits(layer) or not _tags_of(layer).issuperset(parameters.tags):
            raise InputError("the model is damaged: its tags are not those of its layer")
        tags = parameters.state_table()[1]
        # No span runs over the edge of a sentence.
        names = [bioes.OUTSIDE] * RESERVED + parameters.tags
        self._names = np.array(names, object)[tags]
        allowed = np.ones((len(names), len(names)), bool)
        if layer.kind == "span":
            allowed = bioes.may_follow(names)
        self._transitions = Transitions(parameters.trigram_table(), tags, allowed)
        self._emissions = Emissions(parameters, self._transitions.prior)

    def relabelled(self, rename: Rename) -> Counts:
        """Merged labels keep their own states, which then share a name."""
        counts, new = cast(Counts, self.parameters), partial(rename, self.layer.name)
        tags = (
            bioes.renamed(counts.tags, new) if self.layer.kind == "span" else map(new, counts.tags)
        )
        return replace(counts, tags=list(tags))

    def answers(
        self, documents: Sequence[Document], inputs: Sequence[AnnotationSet]
    ) -> Iterator[Prediction]:
        decoded = self._decode(documents)
        done = 0
        for document in documents:
            tokens = document.tokenize()[0]
            own = slice(done, done + len(tokens))
            tags = self._names[decoded.states[own]].tolist()
            if self.layer.kind == "span":
                found = bioes.read_spans(tags, tokens)
                for span, (first, past) in found:
                    span.confidence = round(decoded.chance(done + first, done + past), DECIMALS)
                yield Prediction([span for span, _ in found])
            else:
                yield Prediction(tags, decoded.single[own].round(DECIMALS).tolist())
            done = own.stop

    def _decode(self, documents: Sequence[Document]) -> Decoded:
        sentences = Sentences()
        for document in documents:
            sentences.add(document)
        words, forms, lengths = sentences.arrays()
        if not words:
            return Decoded(forms, *np.zeros((3, 0)))
        distinct, tokens = np.unique(forms, return_inverse=True)
        candidates = self._emissions.candidates(words, distinct)
        return decode(tokens, lengths, candidates, self._transitions, TEMPERATURES[self.layer.kind])


def _tags_of(layer: Layer) -> set[str]:
    if layer.kind == "span":
        return {bioes.OUTSIDE, *(tag for label in layer.by_name for tag in bioes.tags_for(label))}
    return set(layer.by_name)
