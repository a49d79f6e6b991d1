"""What each person said at one place, for every kind of layer.

It is read from the very answers that were counted, so a case cannot contradict its figure.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from analysis.dashboard.excerpts import Excerpt, Run, around, within
from analysis.measures import Answers
from analysis.measures.alignment import attribute_value
from analysis.measures.answers import MISSING
from analysis.measures.chains import Chains
from analysis.measures.counting import Ints, Numbers
from analysis.measures.marks import is_symmetric
from annotator.corpus.document import Document
from annotator.corpus.scheme import LayerKind
from annotator.corpus.tokenizer import Range

CONTEXT = 70
OPENING = 400
# Enough to tell one "she" from another.
_NEIGHBOURS = 14


class Mark(Struct, frozen=True, order=True):
    """A tag, label, span or relation, or a mention with the one before it in its chain."""

    # A span's pieces, or the source and the target. A root or a chain's first mention has one.
    places: tuple[Range, ...]
    # Empty in a chain.
    label: str
    # The words of the span, or of each end.
    words: tuple[Excerpt, ...] = ()
    # For each end: its span's label, or its token's spelling where the text does not give it.
    ends: tuple[str, ...] = ()
    # Of the attribute that was asked about, if it has one.
    value: str = ""

    @property
    def parts(self) -> list[tuple[Excerpt, str]]:
        return list(zip(self.words, self.ends or [""], strict=False))


class Version(Struct):
    authors: list[str]
    # Empty if they marked nothing here.
    marks: list[Mark]


class Place(NamedTuple):
    # In characters.
    start: int
    end: int
    context: Excerpt
    # The commonest comes first.
    versions: list[Version]


class _Found(NamedTuple):
    # What the place is about, in characters, and each mark there by its annotation's row.
    pieces: list[Range]
    marks: dict[int, Mark]


def place(answers: Answers, document: Document, start: int, end: int, attribute: str = "") -> Place:
    """`answers` are those on this document alone, and the offsets are those of `Study.cases`."""
    kind = answers.layer.kind
    if kind == "chain":
        answers = Chains(answers).as_links()
    pieces, marks = _READERS[kind](answers, document, start, end)
    own = defaultdict[int, set[Mark]](set)
    for row, mark in marks.items():
        value = _value(answers, row, attribute) if attribute else ""
        own[int(answers.answer[row])].add(structs.replace(mark, value=value))
    alike = defaultdict[frozenset[Mark], list[str]](list)
    for answer, author in enumerate(answers.author.tolist()):
        # A token without a tag has no answer, and is compared with nothing.
        if own[answer] or kind != "token":
            alike[frozenset(own[answer])].append(answers.authors[author])
    versions = [Version(authors, sorted(marks)) for marks, authors in alike.items()]
    versions.sort(key=lambda version: -len(version.authors))
    if not pieces:
        return Place(0, len(document.text), around(document.text, [(0, 0)], OPENING), versions)
    context = around(document.text, pieces, CONTEXT)
    return Place(min(pieces)[0], max(past for _, past in pieces), context, versions)


def _value(answers: Answers, row: int, name: str) -> str:
    attribute = answers.layer.attribute(name)
    applies = attribute.applies_to(str(answers.labels[answers.label[row]]))
    return (attribute_value(answers.attributes[row], attribute) or "") if applies else ""


def _labelled(answers: Answers, rows: Ints) -> Iterator[tuple[int, str]]:
    return ((row, str(answers.labels[answers.label[row]])) for row in rows.tolist())


def _labels(answers: Answers, document: Document, start: int, end: int) -> _Found:
    rows = np.arange(len(answers.label))
    return _Found([], {row: Mark((), label) for row, label in _labelled(answers, rows)})


def _tags(answers: Answers, document: Document, token: int, end: int) -> _Found:
    rows = np.arange(token, len(answers.label), answers.counts[0])
    tagged = _labelled(answers, rows[answers.label[rows] != MISSING])
    piece, form = document.tokenize()[0][token], _form(document, token)
    words = ((Run(form, True),),) if form else ()
    return _Found([piece], {row: Mark((piece,), label, words) for row, label in tagged})


def _spans(answers: Answers, document: Document, start: int, end: int) -> _Found:
    rows = np.flatnonzero(_overlap(answers.start, answers.end, (start, end)))
    # Every version shows the same words, so that the eye can compare their edges.
    window = int(answers.start[rows].min()), int(answers.end[rows].max())
    marks = {}
    for row, label in _labelled(answers, rows):
        whole = ((int(answers.start[row]), int(answers.end[row])),)
        pieces = answers.fragments[answers.gaps[row]] or whole
        marks[row] = Mark(pieces, label, (within(document.text, pieces, *window),))
    return _Found([(start, end)], marks)


def _relations(answers: Answers, document: Document, start: int, end: int) -> _Found:
    ends = np.array([answers.source, answers.target])
    if spans := answers.spans:
        starts, pasts = spans.start[ends], spans.end[ends]
    else:
        starts, pasts = ends, ends + 1
    if tree := answers.layer.tree:
        child = int(tree == "from_root")
        anchors, here = [(start, end)], _overlap(starts[child], pasts[child], (start, end))
    else:
        # The place runs from one end to the other. Relations are here if they touch both.
        anchors = [(start, pasts[starts == start].min()), (starts[pasts == end].max(), end)]
        left, right = (_overlap(starts, pasts, anchor) for anchor in anchors)
        here = (left[0] & right[1]) | (left[1] & right[0])

    def in_text(first: int, past: int) -> Range:
        if spans:
            return int(first), int(past)
        tokens = document.tokenize()[0]
        return tokens[first][0], tokens[past - 1][1]

    def named(end: int) -> str:
        return str(spans.labels[spans.label[end]] or "") if spans else _form(document, end)

    pieces = [in_text(*anchor) for anchor in anchors]
    links, undirected = {}, is_symmetric(answers)[answers.label]
    for row, label in _labelled(answers, np.flatnonzero(here)):
        sides = range(1 if ends[0, row] == ends[1, row] else 2)
        both = [(in_text(starts[n, row], pasts[n, row]), named(ends[n, row])) for n in sides]
        places, names = zip(*(sorted(both) if undirected[row] else both), strict=True)
        words = tuple(_end_words(document.text, one, pieces) for one in places)
        links[row] = Mark(places, label, words, names)
    return _Found(pieces, links)


def _mentions(answers: Answers, document: Document, start: int, end: int) -> _Found:
    pieces, links = _relations(answers, document, start, end)
    return _Found(pieces, {row: structs.replace(one, label="") for row, one in links.items()})


def _end_words(text: str, end: Range, shown: list[Range]) -> Excerpt:
    """With their neighbours, if the context does not show them and they could be others."""
    is_shown = any(first < end[1] and end[0] < past for first, past in shown)
    if is_shown or text.count(text[slice(*end)]) == 1:
        return within(text, [end], *end)
    return around(text, [end], _NEIGHBOURS)


def _form(document: Document, token: int) -> str:
    """Its spelling, if the text does not give it: the parts of German "zum" share their place."""
    form = document.forms[token] if document.forms else ""
    return "" if form == document.text[slice(*document.tokenize()[0][token])] else form


def _overlap(starts: Ints, ends: Ints, other: Range) -> Numbers:
    return (starts < other[1]) & (ends > other[0])


_READERS: dict[LayerKind, Callable[[Answers, Document, int, int], _Found]] = {
    "document": _labels,
    "token": _tags,
    "span": _spans,
    "relation": _relations,
    "chain": _mentions,
}
