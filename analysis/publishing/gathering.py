"""One layer's answers, gathered from documents whose scheme may not be known yet."""

from collections.abc import Sequence

from analysis.measures import Study, study
from analysis.measures.collecting import Collector
from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.scheme import Layer


class Gathering:
    def __init__(self) -> None:
        self._collector: Collector | None = None
        self._waiting: list[tuple[int, Document, list[AnnotationSet], Sequence[str]]] = []

    def add(
        self,
        layer: Layer,
        number: int,
        document: Document,
        works: list[AnnotationSet],
        names: Sequence[str] = (),
    ) -> None:
        # In a file with no scheme, only the first link shows what its layer joins.
        if not self._collector and layer.kind in ("relation", "chain") and not layer.joins:
            self._waiting.append((number, document, works, names))
        else:
            self._collector_of(layer).add_document(number, document, works, names)

    def study(self, layer: Layer) -> Study:
        """`layer` is in full, as it may not have been at the start."""
        return study(self._collector_of(layer).build(layer))

    def _collector_of(self, layer: Layer) -> Collector:
        if not self._collector:
            self._collector = Collector(layer, tokens=True)
            for waiting in self._waiting:
                self._collector.add_document(*waiting)
            self._waiting.clear()
        return self._collector
