"""Training examples as one stream of tokens with their tags."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from analysis.learners import bioes
from analysis.learners.calibration import folds_of
from analysis.learners.hmm.counts import MISSING, RESERVED, Tagged
from analysis.learners.hmm.words import Sentences
from analysis.learners.model import Example
from analysis.learners.text import Stretch
from analysis.measures.counting import Ints, members, starts
from annotator.corpus.document import Document, Span, text_hash
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Layer


class Examples(NamedTuple):
    tagged: Tagged
    # The document that each sentence is in, as the rank of its hash.
    documents: Ints
    # The spans that begin and end where tokens do, by their places in the stream.
    spans: set[Stretch]

    def places(self, sentences: Ints) -> Ints:
        lengths = self.tagged.lengths
        return members(starts(lengths)[sentences], lengths[sentences])

    def only(self, sentences: Ints) -> Tagged:
        words, forms, lengths, tags, names = self.tagged
        places = self.places(sentences)
        return Tagged(words, forms[places], lengths[sentences], tags[places], names)


def read_examples(examples: Iterable[Example], layer: Layer) -> Examples:
    sentences = Sentences()
    numbers: defaultdict[str | None, int] = defaultdict(count().__next__)
    tags = array("i")
    hashes: list[str] = []
    sizes: list[int] = []
    spans: set[Stretch] = set()
    for document, work in examples:
        sizes.append(sentences.add(document))
        hashes.append(text_hash(document.text))
        answer: Sequence[str | None]
        if layer.kind == "span":
            answer = bioes.spans_to_tags(work.spans[layer.name], document)
            spans.update(_on_tokens(work.spans[layer.name], document, len(tags)))
        else:
            answer = work.tags[layer.name]
        tags.extend(map(numbers.__getitem__, answer))
    # Sorted, so that the order of the documents does not matter.
    names = sorted(name for name in numbers if name is not None)
    if not names or (layer.kind == "span" and names == [bioes.OUTSIDE]):
        what = "span has a token" if layer.kind == "span" else "tag is given"
        raise InputError(f"there is nothing to learn from: no {layer.name!r} {what}")
    final: dict[str | None, int] = {name: n for n, name in enumerate(names, RESERVED)}
    renumbered = np.array([final.get(name, MISSING) for name in numbers])[np.asarray(tags)]
    documents = np.repeat(folds_of(hashes, len(hashes)), sizes)
    return Examples(Tagged(*sentences.arrays(), renumbered, names), documents, spans)


def _on_tokens(spans: list[Span], document: Document, offset: int) -> Iterator[Stretch]:
    tokens = document.tokenize()[0]
    for span in spans:
        first, past = bioes.touched(span.start, span.end, tokens)
        if first < past and (tokens[first][0], tokens[past - 1][1]) == (span.start, span.end):
            yield offset + first, offset + past, span.label
