"""The edits that give gold a version. static/editor/adjudication/taking.js makes the same."""

from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any
from uuid import uuid4

from analysis.adjudication.comparing.gold import Gold
from analysis.adjudication.comparing.versions import (
    Difference,
    Node,
    Place,
    Version,
    canonical,
    parent_and_child,
)
from annotator.corpus.document import Relation, Span
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Layer
from annotator.corpus.tokenizer import Range


class Taking:
    def __init__(self, gold: Gold) -> None:
        self._gold = gold
        self._comparison = gold.comparison

    def take(self, difference: Difference, version: Version) -> None:
        """Raises InputError, and changes nothing, if the scheme does not allow it."""
        gold, layer = self._gold, self._gold.scheme.layer(difference.layer)
        if (content := gold.read(difference)) and content.key() == version.key():
            return
        if version.objection:
            raise InputError(version.objection)
        with gold.whole():
            _TAKERS[layer.kind](self, layer, difference.place, version)

    def _make(self, layer: Layer, op: str, **fields: Any) -> None:
        self._gold.make(layer, op, **fields)
        self._check(layer)

    def _check(self, layer: Layer) -> None:
        if reason := self._gold.objection(layer):
            raise InputError(reason)

    def _tag(self, layer: Layer, place: Place, version: Version) -> None:
        self._make(layer, "tag", tags=[(place[0], next(iter(version.labels), None))])

    def _labels(self, layer: Layer, place: Place, version: Version) -> None:
        if place:
            self._make(layer, "add" if version.labels else "delete", label=place[0])
        else:
            self._make(layer, "label", labels=version.labels)

    def _spans(self, layer: Layer, place: Place, version: Version) -> None:
        """A span takes over the id of the one at its site, and so its relations and chain."""
        gold, sites = self._gold, self._comparison.sites[layer.name]
        wanted = {canonical(span): span for span in version.spans}
        ids: dict[Node, str] = {}
        links: list[Edit] = []
        for site in place:
            for old in gold.at(layer, (site,)):
                if not wanted.pop(canonical(sites.sited(old)), None):
                    ids.setdefault(site, old.id)
                    links = gold.make(layer, "delete", id=old.id)[1:] + links
        for span in wanted.values():
            self._add(layer, span, ids.get(span.id))
        for link in links:
            # Its other end may have gone, or its label may not fit the new one's.
            with suppress(InputError), gold.whole():
                gold.repeat(link)
                self._check(gold.scheme.layer(link.layer))

    def _add(self, layer: Layer, span: Span, span_id: str | None = None) -> str:
        span_id = span_id or uuid4().hex[:12]
        place = {"start": span.start, "end": span.end, "fragments": span.fragments or None}
        self._make(layer, "add", id=span_id, label=span.label, attributes=span.attributes, **place)
        return span_id

    def _end(self, layer: Layer, node: Node, ends: Iterable[Span] = ()) -> Node:
        """Gold's span at the site, which is added if it has none."""
        if (end := self._gold.stand_in(layer, node)) is not None:
            return end
        spans = [*ends, *self._comparison.sites[layer.joins].spans[str(node)]]
        span = next(one for one in spans if one.id == node)
        return self._add(self._gold.scheme.layer(layer.joins), span)

    def _relations(self, layer: Layer, place: Place, version: Version) -> None:
        gold = self._gold
        wanted = {canonical(link): link for link in version.relations}
        for old in gold.at(layer, place):
            if not wanted.pop(canonical(gold.sited(layer, old)), None):
                gold.make(layer, "delete", id=old.id)
        for link in wanted.values():
            source, target = (
                self._end(layer, at, version.ends) for at in (link.source, link.target)
            )
            for rival in self._rivals(layer, link, version.people[0]) if layer.tree else ():
                gold.make(layer, "delete", id=rival.id)
            said = {"label": link.label, "attributes": link.attributes}
            self._make(layer, "add", id=uuid4().hex[:12], source=source, target=target, **said)

    def _rivals(self, layer: Layer, link: Relation, person: str) -> list[Relation]:
        """What gives way in a tree: the other root, or an arc of a cycle that `person` lacks."""
        gold = self._gold
        parent, child = parent_and_child(link, layer)
        if parent == child and isinstance(child, int):
            sentence = self._sentences[bisect_right(self._sentences, child, key=min) - 1]
            arcs = (arc for token in range(*sentence) for arc in gold.at(layer, (token,)))
            return [arc for arc in arcs if arc.source == arc.target]
        way: dict[Node, Relation] = {}
        while parent != child and parent not in way and (ups := gold.at(layer, (parent,))):
            way[parent] = ups[0]
            parent = parent_and_child(gold.sited(layer, ups[0]), layer)[0]
        if parent != child:
            return []
        foreign = (arc for node, arc in way.items() if not self._gave(person, layer, (node,), arc))
        return [*foreign, *way.values()][:1]

    def _gave(self, person: str, layer: Layer, place: Place, arc: Relation) -> bool:
        difference = self._places.get((layer.name, place))
        own = (one for one in (difference.versions if difference else ()) if person in one.people)
        return any(self._gold.sited(layer, arc) in version.relations for version in own)

    @cached_property
    def _sentences(self) -> list[Range]:
        return self._comparison.document.sentence_slices()

    @cached_property
    def _places(self) -> dict[tuple[str, Place], Difference]:
        return {(one.layer, one.place): one for one in self._comparison.places}

    def _chain(self, layer: Layer, place: Place, version: Version) -> None:
        gold = self._gold
        for site in place:
            if mention := gold.stand_in(layer, site):
                gold.make(layer, "delete", id=mention)
        for site in place if version.chain else ():
            target = self._end(layer, version.chain[0])
            gold.make(layer, "add", source=self._end(layer, site), target=target)


_TAKERS = {
    "token": Taking._tag,
    "span": Taking._spans,
    "relation": Taking._relations,
    "chain": Taking._chain,
    "document": Taking._labels,
}
