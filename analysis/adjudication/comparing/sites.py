"""Which of several people's spans stand for the same thing.

A *site* has at most one span of each person. Relations and chains are compared by the sites that
they join, so that a dispute about a span's ends or label is not counted again in each of them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from analysis.adjudication.comparing.versions import canonical, plain_values
from annotator.corpus.document import Span
from annotator.corpus.kinds.spans import span_identity


class _Marked(NamedTuple):
    """A stretch of text with a label, as most of those who marked it gave it."""

    span: Span
    people: set[str]
    is_agreed: bool


class Sites:
    def __init__(self, answers: Mapping[str, list[Span]]) -> None:
        """`answers` are each person's spans in one layer."""
        # The different spans of each site, commonest first.
        self.spans: dict[str, list[Span]] = {}
        # Where everyone has the very same span.
        self.agreed: set[str] = set()
        # The other sites, together where their spans overlap.
        self.clusters: list[list[str]] = []
        self._by_identity: dict[Any, str | None] = {}
        marked = _marked(answers)
        for one in marked:
            if one.is_agreed:
                self.agreed.add(self._add([one]))
        for cluster in _overlapping(one for one in marked if not one.is_agreed):
            self.clusters.append([self._add(site) for site in _matched(cluster)])

    def _add(self, site: list[_Marked]) -> str:
        name = f"{site[0].span.start}-{site[0].span.end}"
        while name in self.spans:
            name += "'"
        self.spans[name] = [replace(one.span, id=name) for one in site]
        self._by_identity.update({span_identity(one.span): name for one in site})
        return name

    def of(self, span: Span) -> str | None:
        """A span that nobody gave, such as a curator's own, has the site that it overlaps most."""
        if (identity := span_identity(span)) not in self._by_identity:
            given = (one for spans in self.spans.values() for one in spans)
            near = [one for one in given if one.start < span.end and span.start < one.end]
            best = max(near, key=lambda one: overlap(one, span), default=None)
            self._by_identity[identity] = best.id if best else None
        return self._by_identity[identity]

    def sited(self, span: Span) -> Span:
        """What the span says, with its site for an id."""
        values = plain_values(span.attributes)
        return Span(span.start, span.end, span.label, self.of(span) or "", span.fragments, values)


def overlap(one: Span, other: Span) -> float:
    """The share of their text that they have in common. It is not positive if they have none."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared / (max(one.end, other.end) - min(one.start, other.start))


def _marked(answers: Mapping[str, list[Span]]) -> list[_Marked]:
    """In reading order."""
    given: defaultdict[Any, dict[str, Span]] = defaultdict(dict)
    for person, spans in answers.items():
        for span in spans:
            given[span_identity(span)][person] = span
    marked = []
    for (start, end, label, fragments), spans_of in sorted(given.items()):
        values = [plain_values(span.attributes) for span in spans_of.values()]
        counts = Counter(map(canonical, values))
        commonest = min(values, key=lambda one: (-counts[key := canonical(one)], key))
        span = Span(start, end, label, "", fragments, commonest)
        is_agreed = len(spans_of) == len(answers) and len(counts) == 1
        marked.append(_Marked(span, set(spans_of), is_agreed))
    return marked


def _overlapping(marked: Iterable[_Marked]) -> Iterator[list[_Marked]]:
    cluster: list[_Marked] = []
    reach = 0
    for one in marked:
        if cluster and one.span.start >= reach:
            yield cluster
            cluster = []
        cluster.append(one)
        reach = max(reach, one.span.end)
    if cluster:
        yield cluster


def _matched(cluster: list[_Marked]) -> list[list[_Marked]]:
    """The commonest go first. Each joins the site that it overlaps most, if its people are new."""
    sites: list[list[_Marked]] = []
    for one in sorted(cluster, key=lambda one: -len(one.people)):
        best, most = None, 0.0
        for site in sites:
            share = overlap(site[0].span, one.span)
            if share > most and all(one.people.isdisjoint(other.people) for other in site):
                best, most = site, share
        if best:
            best.append(one)
        else:
            sites.append([one])
    return sorted(sites, key=lambda site: (site[0].span.start, site[0].span.end))
