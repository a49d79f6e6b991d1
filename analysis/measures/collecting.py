"""Turn answers into arrays as they stream past, from documents or from their stored form."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
from msgspec import structs

from analysis.measures.answers import MISSING, Answers
from analysis.measures.counting import Ints, Numbers, starts
from analysis.measures.tokens import Text, text_of, with_tokens
from annotator.corpus.authors import is_person
from annotator.corpus.document import FOR_AGREEMENT, FOR_GOLD, AnnotationSet, Document, Span
from annotator.corpus.errors import InputError
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import TOKENS, Layer

_ANNOTATIONS_AT_ONCE = 1 << 16
_is_person = lru_cache(maxsize=1 << 14)(is_person)
_LABEL = attrgetter("label")


def gather_answers(
    documents: Iterable[Document], layer: Layer, *, independent: bool = True, tokens: bool = False
) -> Answers:
    """People's finished answers. Documents are numbered from 0, read once, and not held."""
    collector = Collector(layer, tokens=tokens)
    for number, document in enumerate(documents):
        collector.add_document(number, document, finished_work(document, layer, independent))
    return collector.build()


def finished_work(
    document: Document, layer: Layer, independent: bool, purposes: Collection[str] = ()
) -> list[AnnotationSet]:
    """Each person's finished work on the layer or, if asked, that from before they saw others'.

    Unless `purposes` says otherwise, only the work that is not `independent` has tiebreaks.
    """
    purposes = purposes or (FOR_AGREEMENT if independent else FOR_GOLD)
    works = []
    for work in document.annotations:
        if not work.counts(purposes):
            continue
        if independent and work.independent:
            work = structs.replace(work.independent, author=work.author, purpose=work.purpose)
        if work.has_finished(layer.name) and _is_person(work.author):
            works.append(work)
    return works


class _Numbering(defaultdict[Any, int]):
    """Numbers things as they are met, and in sorted order at the end."""

    def __init__(self, *fixed: Hashable) -> None:
        super().__init__(count(len(fixed)).__next__, {one: n for n, one in enumerate(fixed)})
        self._fixed = len(fixed)

    def of(self, things: Iterable[Any]) -> Ints:
        # For millions of tags, this takes half the time of np.fromiter.
        keys = things if isinstance(things, list) else list(things)
        numbers = itemgetter(*keys)(self) if len(keys) > 1 else [self[key] for key in keys]
        holds = np.min_scalar_type(len(self))
        return np.array(bytearray(numbers) if holds == np.uint8 else numbers, holds)

    def in_order(self, numbers: Ints) -> tuple[list[Any], Ints]:
        things = list(self)
        things[self._fixed :] = sorted(things[self._fixed :])
        ranks = np.argsort([self[one] for one in things]).astype(np.min_scalar_type(len(self)))
        # `take` is quicker, but would first copy every number into eight bytes.
        return things, ranks[numbers]


class Collector:
    def __init__(self, layer: Layer, *, tokens: bool = False) -> None:
        """With `tokens`, spans are also put in terms of the tokens of `add_document`'s texts."""
        self.layer = layer
        self._joined = Collector(Layer(layer.joins, "span")) if _joins_spans(layer) else None
        self._texts: dict[int, Text] | None = {} if tokens and layer.kind == "span" else None
        self._labels, self._fragments = _Numbering(None, ()), _Numbering(())
        self._documents: list[int] = []
        self._authors: list[str] = []
        self._counts: list[int] = []
        self._waiting: list[Any] = []
        self._columns: defaultdict[str, list[Numbers]] = defaultdict(list)

    def add_document(
        self,
        number: int,
        document: Document,
        works: Sequence[AnnotationSet],
        authors: Sequence[str] = (),
    ) -> None:
        """`authors` stand in for the names of the works' own."""
        name, joins, answers = self.layer.name, self.layer.joins, KINDS[self.layer.kind].answers
        given = [answers(work)[name] for work in works]
        counts = list(map(len, given))
        if self.layer.kind == "token" and len(set(counts)) > 1:
            _check_lengths(document, works, name)
        if self._texts is not None and works:
            self._texts[number] = text_of(document.text, document.tokens)
        names = authors or [work.author for work in works]
        if self.layer.kind in ("relation", "chain"):
            for work, author, answer in zip(works, names, given, strict=True):
                self.add(number, author, answer, work.spans.get(joins, ()))
            return
        self._documents += [number] * len(works)
        self._authors += names
        self._counts += counts
        for answer in given:
            self._waiting += answer
        if len(self._waiting) >= _ANNOTATIONS_AT_ONCE:
            self._flush()

    def add(
        self, document: int, author: str, answer: Sequence[Any], spans: Sequence[Span] = ()
    ) -> None:
        """Raises KeyError, and adds nothing, if the answer points at a span not in `spans`."""
        if self.layer.kind in ("relation", "chain"):
            answer = self._links(answer, spans)
        if self._joined:
            self._joined.add(document, author, spans)
        self._documents.append(document)
        self._authors.append(author)
        self._counts.append(len(answer))
        self._waiting += answer
        if len(self._waiting) >= _ANNOTATIONS_AT_ONCE:
            self._flush()

    def add_tag_ids(
        self, documents: Sequence[int], authors: Iterable[str], ids: list[Ints]
    ) -> None:
        """Many answers of tags as they are stored, which saves making an object of each tag."""
        names = self.layer.names
        codes = np.full(max(names, default=0) + 1, MISSING, np.min_scalar_type(len(names) + 2))
        codes[list(names)] = self._labels.of(names.values())
        self._columns["label"].append(codes.take(np.concatenate(ids)))
        self._documents += documents
        self._authors += authors
        self._counts += map(len, ids)

    def build(self, layer: Layer | None = None) -> Answers:
        """`layer` is the layer in full, where that was not known at the start."""
        self._flush()
        layer = layer or self.layer
        self._labels.of(layer.by_name)
        columns: dict[str, Any] = {
            name: np.concatenate(parts) for name, parts in self._columns.items()
        }
        labels, columns["label"] = self._labels.in_order(columns["label"])
        fragments, columns["gaps"] = self._fragments.in_order(columns.get("gaps", np.empty(0, int)))
        names = _Numbering()
        authors, author = names.in_order(names.of(self._authors))
        documents, document = np.unique(np.array(self._documents, int), return_inverse=True)
        per_answer = document, author.astype(int), np.array(self._counts, int)
        answers = Answers(
            layer, documents, authors, labels, *per_answer, fragments=fragments, **columns
        ).in_order()
        if self._joined:
            return _joined(answers, self._joined.build())
        if self._texts is not None:
            return with_tokens(answers, map(self._texts.__getitem__, documents.tolist()))
        return answers

    def _links(self, answer: Sequence[Any], spans: Sequence[Span]) -> list[tuple[Any, ...]]:
        """Each relation or mention, with a span given by its place among the author's."""
        places = {span.id: place for place, span in enumerate(spans)}
        if self.layer.kind == "chain":
            return [(places[one], n, (), None) for n, ids in enumerate(answer) for one in ids]
        if self._joined:
            return [(places[x.source], places[x.target], x.label, x.attributes) for x in answer]
        return [(link.source, link.target, link.label, link.attributes) for link in answer]

    def _flush(self) -> None:
        for name, column in self._as_columns(self._waiting):
            self._columns[name].append(column)
        self._waiting = []

    def _as_columns(self, waiting: list[Any]) -> Iterator[tuple[str, Numbers]]:
        if self.layer.kind == "span":
            yield "label", self._labels.of(map(_LABEL, waiting))
            yield "gaps", self._fragments.of(map(attrgetter("fragments"), waiting))
            for name, holds in (("start", np.int32), ("end", np.int32), ("attributes", object)):
                yield name, np.fromiter(map(attrgetter(name), waiting), holds, len(waiting))
        elif self.layer.kind in ("relation", "chain"):
            source, target, labels, attributes = zip(*waiting, strict=True) if waiting else [()] * 4
            yield "label", self._labels.of(labels)
            yield "source", np.array(source, int)
            yield "target", np.array(target, int)
            yield "attributes", np.fromiter(attributes, object, len(waiting))
        else:
            yield "label", self._labels.of(waiting)


def _joins_spans(layer: Layer) -> bool:
    return layer.joins not in ("", TOKENS)


def _joined(answers: Answers, spans: Answers) -> Answers:
    first = starts(spans.counts)[answers.answer]
    target = answers.target + first * (answers.layer.kind == "relation")
    return replace(answers, source=answers.source + first, target=target, spans=spans)


def _check_lengths(document: Document, works: Sequence[AnnotationSet], layer: str) -> None:
    for work in works[1:]:
        if (tags := len(work.tags[layer])) != (first := len(works[0].tags[layer])):
            raise InputError(
                f"{works[0].author} has {first} tags in {layer!r} and {work.author} "
                f"has {tags}: both must tag the same tokens",
                f"document {document.name!r}",
            )
