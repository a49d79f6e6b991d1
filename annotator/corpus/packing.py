"""One layer of one annotation set as the bytes that the database stores."""

from collections.abc import Iterable
from typing import Any

import msgspec

from annotator.corpus.document import AnnotationSet
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import Layer


def pack_answer(work: AnnotationSet, layer: Layer) -> bytes:
    kind = KINDS[layer.kind]
    packed = kind.pack(kind.answers(work)[layer.name], layer)
    # Only answers that rules made have a third part.
    rules = [work.rules[layer.name]] if layer.name in work.rules else []
    return msgspec.msgpack.encode((packed, work.confidence.get(layer.name), *rules))


def packed_part(content: bytes | memoryview) -> Any:
    """A stored answer as its kind packed it."""
    return msgspec.msgpack.decode(content)[0]


def packed_labels(content: bytes | memoryview, layer: Layer) -> Iterable[int]:
    """The ids of the labels in a stored answer."""
    return KINDS[layer.kind].label_ids(packed_part(content))


def unpack_answer(content: bytes | memoryview, layer: Layer, work: AnnotationSet) -> None:
    """Put the stored answer into `work`."""
    kind = KINDS[layer.kind]
    packed, confidence, *rules = msgspec.msgpack.decode(content)
    kind.answers(work)[layer.name] = kind.unpack(packed, layer)
    if confidence is not None:
        work.confidence[layer.name] = confidence
    if rules:
        work.rules[layer.name] = rules[0]
