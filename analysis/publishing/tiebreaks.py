"""The documents on which one more person was asked, because the first ones disagreed."""

from collections.abc import Iterable

from msgspec import Struct

from analysis.adjudication.comparing import Comparison, Difference
from analysis.adjudication.comparing.deciding import majority
from analysis.measures import Figure
from analysis.measures.collecting import finished_work
from analysis.publishing.filters import Filters
from analysis.publishing.gathering import Gathering
from annotator.corpus.document import FOR_GOLD, AnnotationSet, Document
from annotator.corpus.scheme import Layer, Scheme


class Tiebreaks(Struct):
    """The `documents` on which a tiebreaker has finished the layer. On those that `differed`, the
    first annotators disagreed on this layer. Of these, the `settled` now have a majority at every
    place. The headline on the `documents` is given `without` the tiebreaks and `including` them.
    Disagreement chose these documents, so neither figure says anything of the others."""

    documents: int
    differed: int
    settled: int
    measure: str
    without: Figure
    including: Figure


def tiebreaks(
    documents: Iterable[Document], scheme: Scheme, layer: Layer, filters: Filters, measure: str
) -> Tiebreaks | None:
    """`measure` is the headline. Alpha stands in for one that depends on the number of people."""
    layers = sorted(scheme.with_joined(layer), key=lambda one: bool(one.joins))
    without, including = Gathering(), Gathering()
    found = differed = settled = 0

    def differences(document: Document, works: list[AnnotationSet]) -> list[Difference]:
        everywhere = Comparison(document, layers, works).disagreements
        return [one for one in everywhere if one.layer == layer.name]

    for document in documents:
        works = finished_work(document, layer, independent=True, purposes=FOR_GOLD)
        works = [work for work in works if filters.takes_person(work.author)]
        first = [work for work in works if not work.purpose]
        if len(first) == len(works):
            continue
        without.add(layer, found, document, first)
        including.add(layer, found, document, works)
        found += 1
        if differences(document, first):
            differed += 1
            settled += all(map(majority, differences(document, works)))
    if not found:
        return None
    before, after = without.study(layer), including.study(layer)
    if measure not in before.names or measure not in after.names:
        measure = "krippendorff_alpha"
    return Tiebreaks(
        found, differed, settled, measure, before.figure(measure), after.figure(measure)
    )
