"""Chain layers: groups of spans that refer to the same thing. Chains have no labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from annotator.corpus.document import AnnotationSet, Document, Span
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError
from annotator.corpus.kinds.base import Draft, Kind
from annotator.corpus.kinds.spans import layer_holding, span_labels
from annotator.corpus.scheme import Layer

Chains = list[list[str]]


class ChainDraft(Draft[list[str]]):
    def __init__(
        self, answer: Chains, layer: Layer, document: Document, spans: Mapping[str, Span]
    ) -> None:
        super().__init__(answer, layer, document, spans)
        # Only imported work has a span in several chains.
        self._chains_of: defaultdict[str, Chains] = defaultdict(list)
        for chain in answer:
            for mention in chain:
                self._chains_of[mention].append(chain)

    def answer(self) -> Chains:
        return [chain for chain in self._answer if chain]

    def chain_of(self, mention: str) -> list[str] | None:
        return next(iter(self._chains_of.get(mention, ())), None)

    def apply(self, edit: Edit) -> list[Edit]:
        if edit.op == "delete":
            return self.drop_span(edit.needs(edit.id, "id"))
        if edit.op != "add":
            return super().apply(edit)
        mention, other = (
            self._span(edit.needs(edit.source, "source")),
            self._span(edit.needs(edit.target, "target")),
        )
        chain = self.chain_of(other)
        if any(one is chain for one in self._chains_of[mention]):
            return []
        undo = self.drop_span(mention)
        if not chain:
            chain = [other]
            self._chains_of[other] = [chain]
            self._answer.append(chain)
            undo.insert(0, self.edit("delete", id=other))
        if mention != other:
            chain.append(mention)
            self._chains_of[mention] = [chain]
            undo.insert(0, self.edit("delete", id=mention))
        return undo

    def drop_span(self, span_id: str) -> list[Edit]:
        chains = self._chains_of.pop(span_id, [])
        for chain in chains:
            chain.remove(span_id)
        return [
            self.edit("add", source=span_id, target=(one or [span_id])[0]) for one in chains[:1]
        ]

    def _span(self, end: str | int) -> str:
        if not isinstance(end, str) or end not in self.spans:
            raise InputError(f"{end!r} is not the id of a span in {self.layer.joins!r}")
        return end


class ChainKind(Kind[list[str]]):
    name = "chain"
    draft = ChainDraft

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


def _mentions(chains: Chains) -> list[str]:
    return [span_id for chain in chains for span_id in chain]
