"""Sort a stream of documents by author, on disk, for formats that hold one author's work."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import merge
from typing import IO

import msgspec
from msgspec.structs import replace

from annotator.corpus.document import AnnotationSet, Document

_DECODER = msgspec.json.Decoder(Document)


@dataclass
class _Share:
    """Some of the stored documents, which can be gone through many times."""

    store: IO[bytes]
    offsets: "array[int]"

    def __iter__(self) -> Iterator[Document]:
        for offset in self.offsets:
            self.store.seek(offset)
            yield _DECODER.decode(self.store.readline())


class Spool:
    def __init__(self, documents: Iterable[Document], store: IO[bytes]) -> None:
        self._store = store
        # Documents that nobody has worked on are under "".
        self._offsets: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
        for document in documents:
            shares: dict[str, list[AnnotationSet]]
            shares = {work.author: [work] for work in document.annotations} or {"": []}
            for author, works in shares.items():
                self._offsets[author].append(store.tell())
                store.write(msgspec.json.encode(replace(document, annotations=works)) + b"\n")
        self.authors = [author for author in self._offsets if author]

    def everything(self) -> Iterable[Document]:
        return _Share(self._store, array("q", merge(*self._offsets.values())))

    def shares(self) -> Iterator[tuple[str, Iterable[Document]]]:
        for author, offsets in self._offsets.items():
            yield author, _Share(self._store, offsets)
