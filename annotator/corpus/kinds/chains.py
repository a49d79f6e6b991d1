"""Chain layers: groups of spans that refer to the same thing. Chains have no labels."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.errors import InputError
from annotator.corpus.kinds.base import Kind
from annotator.corpus.kinds.spans import layer_holding, span_labels
from annotator.corpus.scheme import Layer

Chains = list[list[str]]


class ChainKind(Kind[list[str]]):
    name = "chain"

    def answers(self, work: AnnotationSet) -> dict[str, Chains]:
        return work.chains

    def labels(self, answer: Chains) -> Sequence[str]:
        return ()

    def relabelled(self, answer: Chains, names: Mapping[str, str]) -> Chains:
        return answer

    def inferred(self, layer: Layer, work: AnnotationSet) -> Layer:
        if layer.joins or not (ids := _mentions(work.chains[layer.name])):
            return layer
        return replace(layer, joins=layer_holding(ids, work))

    def check(self, layer: Layer, work: AnnotationSet, document: Document) -> None:
        known = span_labels(work, layer.joins)
        for span_id in _mentions(work.chains[layer.name]):
            if span_id not in known:
                raise InputError(f"a chain holds {span_id!r}, which is no span in {layer.joins!r}")

    def pack(self, answer: Chains, layer: Layer) -> Any:
        return answer

    def unpack(self, packed: Any, layer: Layer) -> Chains:
        return list(packed)

    def follow_span(self, span_id: str, layer: Layer, work: AnnotationSet) -> None:
        if span_id not in span_labels(work, layer.joins):
            chains = ([one for one in chain if one != span_id] for chain in work.chains[layer.name])
            work.chains[layer.name] = [chain for chain in chains if chain]


def _mentions(chains: Chains) -> list[str]:
    return [span_id for chain in chains for span_id in chain]
