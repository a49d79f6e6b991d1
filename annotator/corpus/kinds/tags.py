"""Token layers: one tag, or none yet, for each token."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError
from annotator.corpus.kinds.base import Draft, Kind, Unmet
from annotator.corpus.scheme import Layer

Tags = list[str | None]
_LABEL_ID = np.dtype("<u2")


def tag_ids(packed: bytes) -> NDArray[np.uint16]:
    """The label ids in a packed answer. 0 is no tag."""
    return np.frombuffer(packed, _LABEL_ID)


class TokenDraft(Draft[str | None]):
    def apply(self, edit: Edit) -> list[Edit]:
        if edit.op != "tag":
            return super().apply(edit)
        answer, layer = self._answer, self.layer
        before: dict[int, str | None] = {}
        for token, tag in edit.needs(edit.tags, "tags"):
            if not 0 <= token < len(answer):
                raise InputError(f"there is no token {token}: the document has {len(answer)}")
            before.setdefault(token, answer[token])
            answer[token] = layer.label(tag).name if tag and not layer.free_text else tag or None
        return [self.edit("tag", tags=list(before.items()))]


class TokenKind(Kind[str | None]):
    name = "token"
    draft = TokenDraft

    def answers(self, work: AnnotationSet) -> dict[str, Tags]:
        return work.tags

    def empty(self, document: Document) -> Tags:
        return [None] * len(document.tokenize()[0])

    def labels(self, answer: Tags) -> Sequence[str]:
        return [tag for tag in answer if tag is not None]

    def relabelled(self, answer: Tags, names: Mapping[str, str]) -> Tags:
        return [tag and names.get(tag, tag) for tag in answer]

    def check(self, layer: Layer, work: AnnotationSet, document: Document) -> None:
        tags, tokens = len(work.tags[layer.name]), len(document.tokenize()[0])
        if tags != tokens:
            raise InputError(f"there are {tags} tags for {tokens} tokens")

    def pack(self, answer: Tags, layer: Layer) -> Any:
        if layer.free_text:
            return answer
        ids = layer.ids | {None: 0}
        return np.fromiter(map(ids.__getitem__, answer), _LABEL_ID, len(answer)).tobytes()

    def unpack(self, packed: Any, layer: Layer) -> Tags:
        if layer.free_text:
            return list(packed)
        names = layer.names | {0: None}
        return list(map(names.__getitem__, tag_ids(packed).tolist()))

    def label_ids(self, packed: Any) -> Iterable[int]:
        return cast(list[int], tag_ids(packed).tolist())

    def unmet(self, layer: Layer, work: AnnotationSet, document: Document) -> Iterator[Unmet]:
        tags = work.tags[layer.name]
        if layer.required and (missing := tags.count(None)):
            first = document.tokenize()[0][tags.index(None)][0]
            yield Unmet(
                f"every token needs a tag, and {missing:,} of {len(tags):,} lack one", first
            )
