"""Gold while edits are made to it, read by the places of a comparison."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from heapq import heappop, heappush
from typing import Any, cast
from uuid import uuid4

from msgspec.structs import replace

from analysis.adjudication.comparing.comparison import Comparison
from analysis.adjudication.comparing.versions import (
    Content,
    Difference,
    Node,
    Place,
    place_of,
    relation_between,
)
from annotator.corpus.document import AnnotationSet, Relation, Span
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError
from annotator.corpus.kinds import KINDS
from annotator.corpus.kinds.base import Draft
from annotator.corpus.kinds.chains import ChainDraft
from annotator.corpus.kinds.marks import MarkDraft
from annotator.corpus.scheme import Layer, Scheme


class Gold:
    def __init__(self, comparison: Comparison, scheme: Scheme, work: AnnotationSet) -> None:
        self.comparison = comparison
        self.scheme = scheme
        self.edits: list[Edit] = []
        self._confidence = work.confidence
        self._undo: list[list[Edit]] = []
        self._drafts: dict[str, Draft[Any]] = {}
        # The ids that have ever been at each place of a layer. Some may have gone since.
        self._ids: defaultdict[tuple[str, Place], dict[str, None]] = defaultdict(dict)
        self._ranks = {
            name: {site: rank for rank, group in enumerate(groups) for site in group}
            for name, groups in comparison.groups.items()
        }
        # By a chain's address, a heap of its mentions by rank. Some may have left it since.
        self._ranked: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
        for layer in comparison.layers.values():
            for one in (layer, *scheme.joining(layer)):
                self._open(one, work)

    def _open(self, layer: Layer, work: AnnotationSet) -> None:
        if layer.name in self._drafts:
            return
        kind, document = KINDS[layer.kind], self.comparison.document
        answer = kind.answers(work).get(layer.name) or kind.empty(document)
        copy = [list(one) if isinstance(one, list) else one for one in answer]
        spans = self.marks(layer.joins) if layer.joins in self._drafts else {}
        draft = self._drafts[layer.name] = kind.draft(copy, layer, document, spans)
        for mark_id in draft.marks if isinstance(draft, MarkDraft) else ():
            self._index(layer, mark_id)
        for chain in copy if layer.name in self._ranks else ():
            self._rank(layer, chain, chain)

    def answer(self, layer: Layer) -> list[Any]:
        return self._drafts[layer.name].answer()

    def marks(self, layer: str) -> dict[str, Any]:
        return cast(MarkDraft[Any], self._drafts[layer]).marks

    def _place(self, layer: Layer, mark: Span | Relation) -> Place:
        if isinstance(mark, Span):
            return (self.node(layer.name, mark.id),)
        return place_of(self.sited(layer, mark), layer)

    def _index(self, layer: Layer, mark_id: str) -> None:
        if mark := self.marks(layer.name).get(mark_id):
            self._ids[layer.name, self._place(layer, mark)][mark_id] = None

    def node(self, spans: str, end: Node) -> Node:
        """The site of a span of gold's, or a name of its own if it has none."""
        if isinstance(end, int):
            return end
        return self.comparison.sites[spans].of(self.marks(spans)[end]) or f"own {end}"

    def sited(self, layer: Layer, link: Relation) -> Relation:
        source, target = (self.node(layer.joins, end) for end in (link.source, link.target))
        return relation_between(source, target, link, layer)

    def at(self, layer: Layer, place: Place) -> list[Any]:
        """Its spans at one site, or its relations at one place."""
        marks = self.marks(layer.name)
        found = (marks[one] for one in self._ids.get((layer.name, place), ()) if one in marks)
        return [mark for mark in found if self._place(layer, mark) == place]

    def stand_in(self, layer: Layer, node: Node) -> Node | None:
        """What a relation or chain of gold's ends at, for this node."""
        if isinstance(node, int):
            return node
        spans: list[Span] = self.at(self.scheme.layer(layer.joins), (node,))
        return spans[0].id if spans else None

    def read(self, difference: Difference) -> Content | None:
        """What it has at the place. None is a group of mentions that is not in one chain."""
        layer, place = self.scheme.layer(difference.layer), difference.place
        if layer.kind == "token":
            tag = self.answer(layer)[int(place[0])]
            return Content(labels=[tag] if tag else [])
        if layer.kind == "document":
            return Content(labels=[one for one in self.answer(layer) if place in ((), (one,))])
        if layer.kind == "span":
            sited = self.comparison.sites[layer.name].sited
            return Content(spans=[sited(one) for at in place for one in self.at(layer, (at,))])
        if layer.kind == "relation":
            return Content(relations=[self.sited(layer, one) for one in self.at(layer, place)])
        chain, *others = (self._chain_of(layer, self.stand_in(layer, site)) for site in place)
        if any(one is not chain for one in others):
            return None
        return Content(chain=self._leaders(layer, chain)) if chain else Content()

    def _chain_of(self, layer: Layer, mention: Node | None) -> list[str] | None:
        draft = cast(ChainDraft, self._drafts[layer.name])
        return draft.chain_of(mention) if isinstance(mention, str) else None

    def _rank_of(self, layer: Layer, mention: str) -> int | None:
        return self._ranks[layer.name].get(str(self.node(layer.joins, mention)))

    def _rank(self, layer: Layer, chain: list[str], mentions: list[str]) -> None:
        for mention in mentions:
            if (rank := self._rank_of(layer, mention)) is not None:
                heappush(self._ranked[id(chain)], (rank, mention))

    def _leaders(self, layer: Layer, chain: list[str]) -> list[str]:
        """The first of the comparison's groups that has a mention in the chain."""
        heap = self._ranked[id(chain)]
        while True:
            rank, mention = heap[0]
            if self._chain_of(layer, mention) is chain and self._rank_of(layer, mention) == rank:
                return self.comparison.groups[layer.name][rank]
            heappop(heap)

    def held(self, difference: Difference) -> int | None:
        """The index of the version that it has."""
        content = self.read(difference)
        keys = [version.key() for version in difference.versions]
        return keys.index(key) if content and (key := content.key()) in keys else None

    def confidence(self, difference: Difference) -> float | None:
        """The least that an aggregation had in what is there."""
        layer, place = self.scheme.layer(difference.layer), difference.place
        of_labels = self._confidence.get(layer.name)
        found: list[float | None] = []
        if layer.kind == "token" and of_labels:
            found = [of_labels[int(place[0])]]
        elif layer.kind == "document" and of_labels:
            rated = zip(self.answer(layer), of_labels, strict=False)
            found = [one for label, one in rated if place in ((), (label,))]
        elif layer.takes_attributes:
            places = [(site,) for site in place] if layer.kind == "span" else [place]
            found = [mark.confidence for one in places for mark in self.at(layer, one)]
        return min((one for one in found if one is not None), default=None)

    def make(self, layer: Layer, op: Any, **fields: Any) -> list[Edit]:
        """Make an edit, and return those that undo it."""
        return self.repeat(Edit("", op, layer.name, **fields))

    def repeat(self, edit: Edit) -> list[Edit]:
        undo = self._apply(edit := replace(edit, key=uuid4().hex))
        self.edits.append(edit)
        self._undo.append(undo)
        return undo

    def _apply(self, edit: Edit) -> list[Edit]:
        layer, draft = self.scheme.layer(edit.layer), self._drafts[edit.layer]
        undo = draft.apply(edit)
        if edit.op == "delete" and edit.id:
            followers = (self._drafts[one.name] for one in self.scheme.joining(layer))
            undo += [one for follower in followers for one in follower.drop_span(edit.id)]
        elif edit.id and isinstance(draft, MarkDraft):
            self._index(layer, edit.id)
        elif layer.name in self._ranks and (chain := self._chain_of(layer, edit.target)):
            self._rank(layer, chain, [str(edit.source), str(edit.target)])
        return undo

    @contextmanager
    def whole(self) -> Iterator[None]:
        """Takes back the edits made within it, if one of them is refused."""
        count = len(self.edits)
        try:
            yield
        except InputError:
            while len(self.edits) > count:
                self.edits.pop()
                for edit in self._undo.pop():
                    self._apply(edit)
            raise

    def objection(self, layer: Layer) -> str | None:
        """Why the scheme does not allow the last edit, which was made to `layer`."""
        return next(self._drafts[layer.name].objections(self.edits[-1], self._undo[-1]), None)
