"""Decode a document that is exactly in the form of Spanwise JSONL, in one pass."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict, astuple

from annotator.corpus.document import AnnotationSet, Comment, Document, Relation, Span

# With more different tags than this they are words, and new ones would never stop coming.
_MOST_TAGS = 300


def _strict(model: type[msgspec.Struct], **lists: Any) -> Any:
    """`model`, but refusing keys that it lacks, and with other types for some of its fields."""
    defaults = {one.name: one.default_factory for one in msgspec.structs.fields(model)}
    fields = [(name, lists[name], msgspec.field(default_factory=defaults[name])) for name in lists]
    return msgspec.defstruct(
        model.__name__,
        fields,
        bases=(model,),
        forbid_unknown_fields=True,
        kw_only=model is Document,
    )


_SPAN, _RELATION, _COMMENT = _strict(Span), _strict(Relation), _strict(Comment)


def _decoder(tag: Any) -> "msgspec.json.Decoder[Any]":
    work = _strict(
        AnnotationSet,
        tags=dict[str, list[tag]],
        spans=dict[str, list[_SPAN]],  # type: ignore[valid-type]
        relations=dict[str, list[_RELATION]],  # type: ignore[valid-type]
        comments=list[_COMMENT],  # type: ignore[valid-type]
    )
    return msgspec.json.Decoder(_strict(Document, annotations=list[work]))  # type: ignore[valid-type]


_ANY_TAGS = _decoder(str | None)


class ExactDecoder:
    """It learns an input's tags, so that a million uses of one share one string.

    That takes a sixth of the memory, and makes every later look-up of a tag quicker.
    """

    def __init__(self) -> None:
        self._tags: set[str | None] = {None}
        self._decoder = _ANY_TAGS

    def decode(self, source: str) -> Document:
        """Raises msgspec.ValidationError if the document is in any other form."""
        try:
            found = self._decoder.decode(source)
            is_known = self._decoder is not _ANY_TAGS
        except msgspec.ValidationError:
            found, is_known = _ANY_TAGS.decode(source), False
        works = found.annotations = list(map(_plain, found.annotations))
        if not is_known and len(self._tags) <= _MOST_TAGS:
            self._learn(chain.from_iterable(tags for work in works for tags in work.tags.values()))
        return Document(**asdict(found))

    def _learn(self, tags: Iterable[str | None]) -> None:
        before = len(self._tags)
        self._tags.update(tags)
        if len(self._tags) > _MOST_TAGS:
            self._decoder = _ANY_TAGS
        elif len(self._tags) > before:
            self._decoder = _decoder(Literal[tuple(self._tags)])


def _plain(found: AnnotationSet) -> AnnotationSet:
    work = AnnotationSet(*astuple(found))
    if work.spans or work.relations or work.comments:
        for spans in work.spans.values():
            spans[:] = [Span(*astuple(one)) for one in spans]
        for relations in work.relations.values():
            relations[:] = [Relation(*astuple(one)) for one in relations]
        work.comments = [Comment(*astuple(one)) for one in work.comments]
    return work
