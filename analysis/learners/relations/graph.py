"""The things that relations may join in one document, and the features of a pair of them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from analysis.learners.prose import Prose, size_class
from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.scheme import TOKENS, Layer

# The numbers of a source and a target, among a document's nodes.
Pair = tuple[int, int]

# However long a span or a gap is, only this many of its words are read.
_MAX_WORDS, _MAX_GAP = 60, 10
# A span of up to this many tokens is read as a name, and a longer one as a statement.
_NAME_LENGTH = 4
# A target's words in common with the source are compared with those of nodes this near.
_RIVALS = 10
# Begins the name of a feature that holds no word.
STRUCTURAL = "#"


class Node(NamedTuple):
    """A span or a token."""

    first: int
    past: int
    # A span's label, or a token's tag if it has one.
    label: str
    # What a relation calls it.
    end: str | int
    confidence: float = 1.0

    @property
    def is_statement(self) -> bool:
        return self.past - self.first > _NAME_LENGTH


class Graph:
    """A document's nodes in the order of the text."""

    def __init__(self, document: Document, read: AnnotationSet, layer: Layer) -> None:
        self.prose = prose = Prose(document)
        if layer.joins == TOKENS:
            tags = next(iter(read.tags.values()), [None] * len(prose.tokens))
            self.nodes = [Node(n, n + 1, tag or "", n) for n, tag in enumerate(tags)]
        else:
            self.nodes = sorted(
                Node(*prose.touched(span), span.label, span.id, span.confidence or 1.0)
                for span in read.spans[layer.joins]
                if prose.tokens
            )
        last = len(prose.tokens) - 1
        self.sentences = [prose.sentence_of[min(node.first, last)] for node in self.nodes]
        numbers = {node.end: number for number, node in enumerate(self.nodes)}
        # The labels of the relations that are there to be learned.
        self.links: dict[Pair, str] = {}
        for link in sorted(read.relations.get(layer.name, ()), key=lambda one: one.label):
            if link.source in numbers and link.target in numbers:
                pair = numbers[link.source], numbers[link.target]
                self.links.setdefault(pair, link.label)
                if is_mutual(layer, link.label):
                    self.links.setdefault(pair[::-1], link.label)


def is_mutual(layer: Layer, label: str) -> bool:
    """Whether a relation is the same either way round. In a tree one end is still the parent."""
    return not layer.tree and label in layer.by_name and layer.by_name[label].symmetric


class Features:
    """A node's label appears only as its number in `kinds`, so that it can be renamed."""

    def __init__(self, graph: Graph, kinds: Mapping[str, int]) -> None:
        self._graph, self._prose = graph, graph.prose
        self._kinds = [kinds.get(node.label, -1) for node in graph.nodes]

    def of(self, pair: Pair) -> list[str]:
        source, target = (self._graph.nodes[number] for number in pair)
        way = "to itself" if pair[0] == pair[1] else "on" if pair[0] < pair[1] else "back"
        kinds = f"{self._kinds[pair[0]]} {self._kinds[pair[1]]} {way}"
        features = [*self._order(pair, way, kinds), *self._context(source, target, way, kinds)]
        if source.is_statement or target.is_statement:
            features += [*self._statements(pair, way, kinds), *self._overlap(pair, kinds)]
        else:
            features += self._names(pair, way, kinds)
        return features

    def _order(self, pair: Pair, way: str, kinds: str) -> Iterator[str]:
        low, high = sorted(pair)
        between = self._kinds[low + 1 : high]
        steps = size_class(high - low)
        sentences = size_class(self._graph.sentences[high] - self._graph.sentences[low])
        like_source, like_target = (min(between.count(self._kinds[end]), 2) for end in pair)
        yield f"#kinds {kinds}"
        yield f"#steps {way} {min(high - low, 6)}"
        yield f"#steps {kinds} {steps}"
        yield f"#sentences {way} {sentences}"
        yield f"#sentences {kinds} {sentences}"
        yield f"#nearer sources {kinds} {like_source}"
        yield f"#nearer targets {kinds} {like_target}"
        yield f"#nearer targets {way} {like_target}"
        for name, end in zip("st", pair, strict=True):
            before, after = self._kinds[max(end - 1, 0) : end], self._kinds[end + 1 : end + 2]
            yield f"#{name} kind {self._kinds[end]} {way}"
            yield f"#{name} before {kinds} {before}"
            yield f"#{name} after {kinds} {after}"

    def _context(self, source: Node, target: Node, way: str, kinds: str) -> Iterator[str]:
        words = self._prose.words
        for name, node in (("s", source), ("t", target)):
            yield f"{name} follows {way} {words[node.first - 1]}"
            yield f"{name} precedes {way} {words[node.past]}"
            yield f"{name} opens {way} {words[node.first]}"
            yield f"{name} opens {kinds} {words[node.first]}"
        start, end = min(source.past, target.past), max(source.first, target.first)
        yield f"#gap {way} {size_class(end - start) if end >= start else 'overlap'}"
        if 0 < end - start <= _MAX_GAP:
            gap = words[start:end]
            yield f"gap is {way} {' '.join(gap)}"
            yield from (f"gap has {way} {stem}" for stem in sorted(self._prose.stems(start, end)))

    def _names(self, pair: Pair, way: str, kinds: str) -> Iterator[str]:
        source, target = (self._graph.nodes[number] for number in pair)
        words = self._prose.words
        for name, node, other in (("s", source, pair[1]), ("t", target, pair[0])):
            word = words[node.past - 1]
            yield f"{name} word {way} {word} {self._kinds[other]}"
            yield f"{name} form {way} {word[-2:]} {self._prose.shapes[node.past - 1]}"
        start, end = min(source.past, target.past), max(source.first, target.first)
        gap = words[max(start, end - _MAX_GAP) : end]
        yield from (f"gap pair {way} {one} {other}" for one, other in pairwise(gap))
        between = set(self._kinds[min(pair) + 1 : max(pair)])
        yield from (f"over {kinds} {kind}" for kind in sorted(between))

    def _statements(self, pair: Pair, way: str, kinds: str) -> Iterator[str]:
        words, nodes, sentences = self._prose.words, self._graph.nodes, self._graph.sentences
        is_next = f"{way} {abs(pair[0] - pair[1]) == 1}"
        for name, end in zip("st", pair, strict=True):
            yield f"#{name} place {kinds} {min(end, 2)} {min(len(nodes) - end, 4)}"
            yield f"#{name} length {size_class(nodes[end].past - nodes[end].first)}"
            yield f"{name} sentence {is_next} {words[self._prose.sentences[sentences[end]][0]]}"
            yield f"{name} opens next {is_next} {words[nodes[end].first]}"
            for step in (-1, 1):
                if 0 <= end + step < len(nodes):
                    yield f"#{name} joined {step} {kinds} {sentences[end] == sentences[end + step]}"
                    yield f"{name} beside {step} {way} {words[nodes[end + step].first]}"
        stems = sorted(self._stems[pair[0]])
        yield from (f"has {stem}" for stem in stems)
        if pair[1] == pair[0] - 1:
            yield from (f"reply has {stem}" for stem in stems)

    def _overlap(self, pair: Pair, kinds: str) -> Iterator[str]:
        source, target = (self._stems[number] for number in pair)
        shared, topical = source & target, self._topical
        own = len(topical[pair[0]] & topical[pair[1]])
        near = range(max(pair[0] - _RIVALS, 0), min(pair[0] + _RIVALS + 1, len(self._kinds)))
        rivals = [n for n in near if n != pair[0] and self._kinds[n] == self._kinds[pair[1]]]
        better = min(sum(len(topical[pair[0]] & topical[n]) > own for n in rivals), 2)
        yield f"#shared {size_class(own)}"
        yield f"#shared of target {8 * len(shared) // (len(target) + 1)}"
        yield f"#shared of source {8 * len(shared) // (len(source) + 1)}"
        yield f"#better rivals {kinds} {better}"
        yield f"#better rivals {better} of {min(len(rivals), 3)}"
        yield from (f"both have {stem}" for stem in sorted(shared))
        for name, one, other in (("s", *pair), ("t", *pair[::-1])):
            yield from (f"{name} alone {stem}" for stem in sorted(topical[one] - topical[other]))

    @cached_property
    def _stems(self) -> list[set[str]]:
        return [
            self._prose.stems(node.first, min(node.past, node.first + _MAX_WORDS))
            for node in self._graph.nodes
        ]

    @cached_property
    def _topical(self) -> list[set[str]]:
        """Short words are mostly grammar, and say little of what a statement is about."""
        return [{stem for stem in stems if len(stem) > 3} for stems in self._stems]
