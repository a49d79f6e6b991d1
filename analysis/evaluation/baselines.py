"""The plainest way to predict each kind of layer. A useful model has to beat it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from analysis.learners.model import Example, inputs_from, labelled
from analysis.learners.rules.lexicon import Lexicon
from analysis.measures.scales import numbers_of
from analysis.measures.scoring import is_rating
from annotator.corpus.document import AnnotationSet, Document, Relation
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import TOKENS, Layer

# Gives a document's answer. The set holds the spans that a relation may join.
Guess = Callable[[Document, AnnotationSet], list[Any]]


def describe_baseline(layer: Layer) -> str:
    if layer.kind == "token":
        return "Each word's commonest " + ("value, or itself" if layer.free_text else "tag")
    if layer.kind == "span":
        return "The phrases that were marked before"
    if layer.kind == "relation":
        return f"The commonest link to a nearby {'token' if layer.joins == TOKENS else 'span'}"
    return "Always the median rating" if is_rating(layer) else "Always the commonest answer"


def baseline(
    examples: Sequence[Example], unseen: Sequence[Example], layer: Layer
) -> list[AnnotationSet]:
    """Its work on each unseen document, of whose set it reads only the spans that it joins."""
    kind = KINDS[layer.kind]
    labels = {
        label for _, work in examples for label in kind.labels(kind.answers(work)[layer.name])
    }
    guess = _learn(examples, labelled(layer, labels)) if labels else None
    documents = [document for document, _ in unseen]
    works = inputs_from((), documents, layer, [given for _, given in unseen])
    for document, work in zip(documents, works, strict=True):
        kind.answers(work)[layer.name] = guess(document, work) if guess else kind.empty(document)
    return works


def _learn(examples: Sequence[Example], layer: Layer) -> Guess:
    if Lexicon.fits(layer):
        model = Lexicon(layer, Lexicon.learn(examples, layer), frozenset())
        return lambda document, work: next(iter(model.answers([document], [work]))).answer
    return {"token": _values, "relation": _links, "document": _one_answer}[layer.kind](
        examples, layer
    )


def _commonest(counts: Counter[Any]) -> Any:
    return min(counts, key=lambda one: (-counts[one], one))


def _values(examples: Sequence[Example], layer: Layer) -> Guess:
    seen = defaultdict[str, Counter[str]](Counter)
    for document, work in examples:
        for word, value in zip(document.words(), work.tags[layer.name], strict=True):
            if value:
                seen[word][value] += 1
    usual = {word: _commonest(values) for word, values in seen.items()}
    return lambda document, _: [usual.get(word, word) for word in document.words()]


def _one_answer(examples: Sequence[Example], layer: Layer) -> Guess:
    answers = [tuple(sorted(work.labels[layer.name])) for _, work in examples]
    if is_rating(layer):
        ratings = sorted(label for answer in answers for label in answer)
        order = np.argsort(numbers_of(ratings, layer), kind="stable")
        answers = [(ratings[order[(len(order) - 1) // 2]],)]
    usual = _commonest(Counter(answers))
    return lambda *_: list(usual)


def _links(examples: Sequence[Example], layer: Layer) -> Guess:
    """A span of each label gets the link that it had most often: so many spans away, or none."""
    owner = "target" if layer.tree == "from_root" else "source"
    seen = defaultdict[str, Counter[tuple[int, str]]](Counter)
    for document, work in examples:
        ends = _ends(document, work, layer)
        places = {end: place for place, (end, _) in enumerate(ends)}
        links = {}
        for link in work.relations[layer.name]:
            step = places[link.target] - places[link.source]
            links[getattr(link, owner)] = step, link.label
        for end, label in ends:
            seen[label][links.get(end, (0, ""))] += 1
    # Where most have no link, none would be made, and a baseline of nothing says nothing.
    for counts in seen.values():
        if counts[0, ""] < 0.9 * counts.total():
            del counts[0, ""]
    usual = {label: _commonest(counts) for label, counts in seen.items()}

    def guess(document: Document, work: AnnotationSet) -> Iterator[Relation]:
        ends = _ends(document, work, layer)
        for place, (_, own) in enumerate(ends):
            step, label = usual.get(own, (0, ""))
            source = place - step * (owner == "target")
            if label and 0 <= source < len(ends) and 0 <= source + step < len(ends):
                yield Relation(ends[source][0], ends[source + step][0], label)

    return lambda document, work: list(guess(document, work))


def _ends(document: Document, work: AnnotationSet, layer: Layer) -> list[tuple[str | int, str]]:
    """What a relation may join, in the order of the text, each with its label."""
    if layer.joins == TOKENS:
        return [(token, "") for token in range(len(document.tokenize()[0]))]
    spans = sorted(work.spans.get(layer.joins, ()), key=lambda span: (span.start, span.end))
    return [(span.id, span.label) for span in spans]
