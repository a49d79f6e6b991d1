"""Document layers: labels, a rating or free text for the whole document."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError
from annotator.corpus.kinds.base import Kind
from annotator.corpus.scheme import Layer


class DocumentKind(Kind[str]):
    name = "document"

    def answers(self, work: AnnotationSet) -> dict[str, list[str]]:
        return work.labels

    def labels(self, answer: list[str]) -> Sequence[str]:
        return answer

    def relabelled(self, answer: list[str], names: Mapping[str, str]) -> list[str]:
        return list(dict.fromkeys(names.get(label, label) for label in answer))

    def inferred(self, layer: Layer, work: AnnotationSet) -> Layer:
        several = len(work.labels[layer.name]) > 1
        return replace(layer, multiple=True) if several and not layer.multiple else layer

    def check(self, layer: Layer, work: AnnotationSet, document: Document) -> None:
        if len(answer := work.labels[layer.name]) > 1 and not layer.multiple:
            raise InputError(f"{layer.name!r} takes one label, not {len(answer)}")

    def pack(self, answer: list[str], layer: Layer) -> Any:
        return answer if layer.free_text else [layer.ids[label] for label in answer]

    def unpack(self, packed: Any, layer: Layer) -> list[str]:
        return list(packed) if layer.free_text else [layer.names[label] for label in packed]

    def apply(self, edit: Edit, layer: Layer, work: AnnotationSet, document: Document) -> None:
        if edit.op != "label":
            return super().apply(edit, layer, work, document)
        labels = dict.fromkeys(edit.needs(edit.labels, "labels"))
        work.labels[layer.name] = [
            label if layer.free_text else layer.label(label).name for label in labels
        ]
        return self.check(layer, work, document)
