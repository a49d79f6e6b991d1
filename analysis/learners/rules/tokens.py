"""The parts of a token pattern, and how each matches.

A part takes every position at which it may begin, and gives every position at which it may then
end. So nothing is tried twice, as it would be by backtracking. Position n lies before token n.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from analysis.learners.rules.clock import Clock
from analysis.learners.rules.phrases import plain
from analysis.learners.text import shape_of
from annotator.corpus.document import Document
from annotator.corpus.patterns import Pattern

Attribute = Literal["word", "shape", "prefix", "suffix", "tag"]
Positions = set[int]
Index = Mapping[str, list[int]]

TOO_OPEN = "look for repeats within repeats, or for ones that take any token, as []* does"


class Tokens:
    """A document's tokens by position. Sentences kept `apart` have an empty one between."""

    def __init__(
        self, document: Document, tags: Mapping[str, Sequence[str | None]], *, apart: bool
    ) -> None:
        self._words, self._tags = document.words(), tags
        # The position of each token.
        self.positions: list[int] = []
        self.starts: Positions = set()
        self.ends: Positions = set()
        for number, (first, past) in enumerate(document.sentence_slices()):
            shift = number if apart else 0
            self.positions += range(first + shift, past + shift)
            self.starts.add(first + shift)
            self.ends.add(past + shift)
        self.ranges = dict(zip(self.positions, document.tokenize()[0], strict=True))
        self.filled = set(self.positions)
        self.everywhere = self.filled | self.ends
        self._indexes: dict[object, Index] = {}

    def by_word(self, ignore_case: bool) -> Index:
        return self._respelled(ignore_case, lambda word: plain(word, ignore_case))

    def by_shape(self) -> Index:
        return self._respelled("shape", lambda word: shape_of(plain(word)))

    def by_tag(self, layer: str) -> Index:
        return self._index(("tag", layer), self._tags[layer])

    def _index(self, key: object, values: Sequence[str | None]) -> Index:
        if key not in self._indexes:
            index = self._indexes[key] = defaultdict[str, list[int]](list)
            for position, value in zip(self.positions, values, strict=True):
                index[value or ""].append(position)
        return self._indexes[key]

    def _respelled(self, key: object, spell: Callable[[str], str]) -> Index:
        if key not in self._indexes:
            index = self._indexes[key] = defaultdict[str, list[int]](list)
            for word, positions in self._index("as written", self._words).items():
                index[spell(word)] += positions
        return self._indexes[key]


class Search:
    """One pattern at work on one document."""

    def __init__(self, tokens: Tokens, ignore_case: bool, tag_layer: str, clock: Clock) -> None:
        self.tokens, self.clock = tokens, clock
        self.ignore_case, self.tag_layer = ignore_case, tag_layer
        # The tokens that "..." may pass over.
        self.skippable = tokens.filled
        self._entries: dict[tuple[Token, int], Positions] = {}

    def entries(self, token: "Token", way: int) -> Positions:
        """The positions from which a step that way passes over such a token."""
        if (token, way) not in self._entries:
            found = token.positions(self) if way > 0 else {at + 1 for at in self.entries(token, 1)}
            self._entries[token, way] = found
        return self._entries[token, way]


@dataclass
class Test:
    attribute: Attribute
    values: list[str]
    # Of tags, the beginnings that "NN*" gives. Of words, expressions.
    beginnings: tuple[str, ...] = ()
    expressions: Sequence[Pattern] = ()
    negated: bool = False

    def positions(self, search: Search) -> Positions:
        tokens = search.tokens
        found = {at for positions in self._matching(search) for at in positions}
        for pattern in self.expressions:
            for word, positions in tokens.by_word(False).items():
                try:
                    found.update(positions if pattern.is_all_of(word, search.clock.left()) else ())
                except (TimeoutError, MemoryError):
                    advice = "look for repeats that can match the same text, as in /(a|aa)+/"
                    raise search.clock.ran_out(advice) from None
        return tokens.filled - found if self.negated else found

    def _matching(self, search: Search) -> Iterable[list[int]]:
        tokens, values, beginnings = search.tokens, self.values, self.beginnings
        if self.attribute == "tag":
            index = tokens.by_tag(search.tag_layer)
        else:
            is_shape = self.attribute == "shape"
            index = tokens.by_shape() if is_shape else tokens.by_word(search.ignore_case)
        if self.attribute == "suffix":
            return (index[word] for word in index if word.endswith(tuple(values)))
        if self.attribute == "prefix":
            values, beginnings = [], tuple(values)
        if beginnings:
            values = [*values, *(value for value in index if value.startswith(beginnings))]
        return (index.get(value, []) for value in values)


class Part(ABC):
    @abstractmethod
    def step(self, at: Positions, way: int, search: Search) -> Positions:
        """Where it can end if it begins `at` these. `way` is 1, or -1 to read backwards."""


@dataclass(eq=False)
class Token(Part):
    """One token that passes all the tests."""

    tests: list[Test]

    def positions(self, search: Search) -> Positions:
        search.clock.check("use fewer or simpler patterns")
        return search.tokens.filled.intersection(*(test.positions(search) for test in self.tests))

    def step(self, at: Positions, way: int, search: Search) -> Positions:
        return {one + way for one in at & search.entries(self, way)}


class Skipped(Token):
    def positions(self, search: Search) -> Positions:
        return search.skippable


@dataclass
class Edge(Part):
    is_start: bool

    def step(self, at: Positions, way: int, search: Search) -> Positions:
        return at & (search.tokens.starts if self.is_start else search.tokens.ends)


@dataclass
class Series(Part):
    parts: list[Part]

    def step(self, at: Positions, way: int, search: Search) -> Positions:
        for part in self.parts[::way]:
            at = at and part.step(at, way, search)
        return at


@dataclass
class Choice(Part):
    parts: list[Part]

    def step(self, at: Positions, way: int, search: Search) -> Positions:
        return set().union(*(part.step(at, way, search) for part in self.parts))


@dataclass
class Repeat(Part):
    part: Part
    least: int
    most: float

    def step(self, at: Positions, way: int, search: Search) -> Positions:
        reached: Positions = set()
        times = 0
        while at:
            search.clock.check(TOO_OPEN)
            if times >= self.least:
                reached |= at
            if times == self.most:
                break
            at = self.part.step(at, way, search) - reached
            times += 1
        return reached
