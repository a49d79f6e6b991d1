"""A difference is a place in one layer, with each version of it that somebody gave."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from annotator.corpus.attributes import attribute_objections, missing_attributes
from annotator.corpus.document import Attributes, Relation, Span
from annotator.corpus.scheme import Layer

# A token's index, or a site's name.
Node = str | int
Place = tuple[Node, ...]


class Content(Struct, omit_defaults=True, kw_only=True):
    # A tag, or a document's labels.
    labels: list[str] = []
    spans: list[Span] = []
    relations: list[Relation] = []
    # The group of mentions that leads the chain.
    chain: list[str] = []

    @property
    def is_empty(self) -> bool:
        return not (self.labels or self.spans or self.relations or self.chain)

    def key(self) -> bytes:
        """Equal for two that say the same."""
        spans, relations = (sorted(map(canonical, one)) for one in (self.spans, self.relations))
        return b"|".join([canonical([self.labels, self.chain]), *spans, *relations])


class Version(Content, omit_defaults=True, kw_only=True):
    """What some people have at a place. With no annotations it is "nothing here".

    A span's `id` is its site, and so are the ends of a relation between spans.
    """

    people: list[str]
    ends: Annotated[list[Span], Meta(description="The spans that its relations join.")] = []
    objection: Annotated[str, Meta(description="Why it cannot be taken.")] = ""
    lacks: Annotated[list[str], Meta(description="Required attributes with no value.")] = []


class Difference(Struct, kw_only=True):
    """Its versions come commonest first. It has only one if everyone agrees and gold may not."""

    # It changes with the versions.
    id: str
    layer: str
    place: Annotated[
        Place,
        Meta(
            description="A token's index, the sites of some spans or mentions, a relation's two "
            "ends, a tree's dependent, or one label of a set."
        ),
    ]
    start: int
    end: int
    versions: list[Version]


def canonical(value: object) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def plain_values(values: Attributes | None) -> Attributes | None:
    """A browser cannot tell 1.0 from 1, and no values are the same as none."""
    if not values:
        return None
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in values.items()
    }


def relation_between(source: Node, target: Node, relation: Relation, layer: Layer) -> Relation:
    """What the relation says, with these for its ends."""
    if layer.label(relation.label).symmetric:
        source, target = sorted([source, target])
    return Relation(source, target, relation.label, "", plain_values(relation.attributes))


def parent_and_child(relation: Relation, layer: Layer) -> tuple[Node, Node]:
    ends = relation.source, relation.target
    return (ends[1], ends[0]) if layer.tree == "to_root" else ends


def place_of(relation: Relation, layer: Layer) -> Place:
    """Two relations are rivals if they join the same ends or, in a tree, the same dependent."""
    if layer.tree:
        return (parent_and_child(relation, layer)[1],)
    return tuple(sorted([relation.source, relation.target]))


def version_of(content: Content, people: Iterable[str], layer: Layer) -> Version:
    marks: list[Span | Relation] = [*content.spans, *content.relations]
    return Version(
        labels=content.labels,
        spans=content.spans,
        relations=content.relations,
        chain=content.chain,
        people=sorted(people),
        objection=next(_objections(content.labels, marks, layer), ""),
        lacks=sorted({name for mark in marks for name in missing_attributes(mark, layer)}),
    )


def _objections(labels: list[str], marks: list[Span | Relation], layer: Layer) -> Iterator[str]:
    for name in () if layer.free_text else [*labels, *(mark.label for mark in marks)]:
        if layer.label(name).retired:
            yield f"{name!r} is retired"
    for mark in marks:
        yield from attribute_objections(mark, layer, mark.attributes or (), relabelled=True)
