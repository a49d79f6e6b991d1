"""The behaviour that every kind of layer has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Layer, LayerKind

Item = TypeVar("Item")


class Kind(ABC, Generic[Item]):
    """An *answer* is what one annotation set holds for one layer: a list of items."""

    name: LayerKind

    @abstractmethod
    def answers(self, work: AnnotationSet) -> dict[str, list[Item]]:
        """The set's answers of this kind, by layer name."""

    def empty(self, document: Document) -> list[Item]:
        """The answer of someone who marked nothing."""
        return []

    @abstractmethod
    def labels(self, answer: list[Item]) -> Sequence[str]:
        """The label of each annotation in the answer."""

    @abstractmethod
    def relabelled(self, answer: list[Item], names: Mapping[str, str]) -> list[Item]:
        """The answer with each label that is in `names` replaced."""

    def inferred(self, layer: Layer, work: AnnotationSet) -> Layer:
        """`layer` with what this set's answer shows about it, for files that declare no scheme."""
        return layer

    @abstractmethod
    def check(self, layer: Layer, work: AnnotationSet, document: Document) -> None:
        """Raise InputError unless the answer fits the document. Labels are checked apart."""

    @abstractmethod
    def pack(self, answer: list[Item], layer: Layer) -> Any:
        """The answer as compact MessagePack values, with ids for labels. This is stored data."""

    @abstractmethod
    def unpack(self, packed: Any, layer: Layer) -> list[Item]: ...

    def apply(self, edit: Edit, layer: Layer, work: AnnotationSet, document: Document) -> None:
        """Change the set's answer for `layer`, or raise InputError."""
        raise InputError(f"{edit.op!r} does not apply to the {layer.kind} layer {layer.name!r}")

    def follow_span(self, span_id: str, layer: Layer, work: AnnotationSet) -> None:
        """Keep the answer sound after a span in the layer that it joins was changed or deleted."""
        return
