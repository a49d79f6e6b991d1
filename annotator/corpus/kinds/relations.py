"""Relation layers: labelled links between two spans, or between two tokens."""

from collections.abc import Container, Hashable
from typing import Any

from msgspec.structs import replace

from annotator.corpus.document import AnnotationSet, Document, Relation
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError, listing
from annotator.corpus.kinds.marks import MarkKind
from annotator.corpus.kinds.spans import layer_holding, span_labels
from annotator.corpus.scheme import TOKENS, Layer


class RelationKind(MarkKind[Relation]):
    name = "relation"
    editable = ("source", "target", "label", "attributes")

    def answers(self, work: AnnotationSet) -> dict[str, list[Relation]]:
        return work.relations

    def inferred(self, layer: Layer, work: AnnotationSet) -> Layer:
        if layer.joins or not (answer := work.relations[layer.name]):
            return layer
        ends = [end for relation in answer for end in (relation.source, relation.target)]
        return replace(
            layer, joins=TOKENS if isinstance(ends[0], int) else layer_holding(ends, work)
        )

    def check(self, layer: Layer, work: AnnotationSet, document: Document) -> None:
        answer = work.relations[layer.name]
        _check_ends(answer, layer, work, document)
        self.check_ids(answer)

    def pack(self, answer: list[Relation], layer: Layer) -> Any:
        return [
            (link.source, link.target, layer.ids[link.label], link_id, self.details(link))
            for link, link_id in zip(answer, self.ids(answer), strict=True)
        ]

    def unpack(self, packed: Any, layer: Layer) -> list[Relation]:
        names = layer.names
        return [
            Relation(source, target, names[label], link_id, **details)
            for source, target, label, link_id, details in packed
        ]

    def made(self, edit: Edit) -> Relation:
        return Relation(
            edit.needs(edit.source, "source"),
            edit.needs(edit.target, "target"),
            edit.needs(edit.label, "label"),
            edit.id or edit.key,
            edit.attributes,
            origin=edit.origin,
        )

    def identity(self, mark: Relation, layer: Layer) -> Hashable:
        ends = (mark.source, mark.target)
        return frozenset(ends) if layer.label(mark.label).symmetric else ends, mark.label

    def check_edited(
        self, mark: Relation, layer: Layer, work: AnnotationSet, document: Document
    ) -> None:
        layer.label(mark.label)
        _check_ends([mark], layer, work, document)
        if layer.joins != TOKENS:
            if mark.source == mark.target:
                raise InputError("a relation joins two different spans")
            _check_end_labels(mark, layer, span_labels(work, layer.joins))

    def follow_span(self, span_id: str, layer: Layer, work: AnnotationSet) -> None:
        answer = work.relations[layer.name]
        labels = span_labels(work, layer.joins)
        if span_id not in labels:
            answer[:] = [link for link in answer if span_id not in (link.source, link.target)]
        for link in answer:
            if span_id in (link.source, link.target):
                _check_end_labels(link, layer, labels)


def _check_ends(
    relations: list[Relation], layer: Layer, work: AnnotationSet, document: Document
) -> None:
    known: Container[object]
    if layer.joins == TOKENS:
        known, what = range(len(document.tokenize()[0])), "the index of a token"
    else:
        known, what = span_labels(work, layer.joins), f"the id of a span in {layer.joins!r}"
    for relation in relations:
        for end in (relation.source, relation.target):
            if end not in known:
                raise InputError(f"a relation ends at {end!r}, which is not {what}")


def _check_end_labels(relation: Relation, layer: Layer, labels: dict[str, str]) -> None:
    label = layer.label(relation.label)
    source, target = labels[str(relation.source)], labels[str(relation.target)]
    orders = [(source, target), (target, source)] if label.symmetric else [(source, target)]
    if not any(
        first in (label.sources or [first]) and second in (label.targets or [second])
        for first, second in orders
    ):
        raise InputError(
            f"{label.name!r} goes from {listing(label.sources or ['any span'])} "
            f"to {listing(label.targets or ['any span'])}, not from {source} to {target}"
        )
