"""Group everyone's annotations by place, and the identical ones into versions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import blake2s

from analysis.adjudication.comparing.sites import Sites
from analysis.adjudication.comparing.versions import (
    Content,
    Difference,
    Node,
    Place,
    Version,
    canonical,
    place_of,
    relation_between,
    version_of,
)
from annotator.corpus.authors import is_person
from annotator.corpus.document import AnnotationSet, Document, Span
from annotator.corpus.scheme import Layer, Scheme
from annotator.corpus.tokenizer import Range

_Works = Mapping[str, AnnotationSet]


def compared_layers(scheme: Scheme, layer: Layer | None = None) -> list[Layer]:
    """The layers in use, or one with the spans that it joins. Spans come before what joins them."""
    retired = {one.name for one in scheme.layers if one.retired}
    wanted = scheme.with_joined(layer) if layer else scheme.layers
    in_use = (one for one in wanted if retired.isdisjoint((one.name, one.joins)))
    return sorted(in_use, key=lambda one: (one.kind == "document", bool(one.joins)))


class Comparison:
    """The layers of a document that two or more people have finished."""

    def __init__(
        self, document: Document, layers: Sequence[Layer], works: Iterable[AnnotationSet]
    ) -> None:
        """`layers` come from `compared_layers`."""
        self.document = document
        self.layers: dict[str, Layer] = {}
        self.people: dict[str, list[str]] = {}
        self.sites: dict[str, Sites] = {}
        # For a chain layer, the mentions that everyone keeps together. The first in a chain leads.
        self.groups: dict[str, list[list[str]]] = {}
        # Every place where anyone has anything, in the order in which to take versions. Most tags
        # are agreed, so those are only listed in `tags`.
        self.places: list[Difference] = []
        self.tags: dict[str, dict[int, str | None]] = {}
        people = [one for one in works if is_person(one.author) and one.counts()]
        people.sort(key=lambda one: one.author)
        for layer in layers:
            needed = [one.name for one in layers if one.name in (layer.name, layer.joins)]
            finished = {one.author: one for one in people if all(map(one.has_finished, needed))}
            if len(finished) > 1:
                self.layers[layer.name] = layer
                self.people[layer.name] = list(finished)
                self.places += _COMPARERS[layer.kind](self, layer, finished)

    @property
    def disagreements(self) -> list[Difference]:
        return [one for one in self.places if len(one.versions) > 1]

    def is_disputed(self, layer: Layer, node: Node) -> bool:
        """Whether this end of a relation or chain is a span that people differ on."""
        return isinstance(node, str) and node not in self.sites[layer.joins].agreed

    def agreed_tag(self, layer: Layer, token: int) -> Difference:
        tag = self.tags[layer.name][token]
        return self._tag(layer, token, dict.fromkeys(self.people[layer.name], tag))

    def _tags(self, layer: Layer, works: _Works) -> Iterator[Difference]:
        agreed = self.tags[layer.name] = {}
        retired = {label.name for label in layer.labels if label.retired}
        columns = zip(*(work.tags[layer.name] for work in works.values()), strict=True)
        for token, tags in enumerate(columns):
            if tags.count(tags[0]) == len(tags) and tags[0] not in retired:
                agreed[token] = tags[0]
            else:
                yield self._tag(layer, token, dict(zip(works, tags, strict=True)))

    def _tag(self, layer: Layer, token: int, tags: Mapping[str, str | None]) -> Difference:
        distinct = {tag: Content(labels=[tag]) for tag in set(tags.values()) if tag}
        contents = {person: distinct[tag] for person, tag in tags.items() if tag}
        return self._difference(layer, (token,), self._extent(layer, token), contents)

    def _spans(self, layer: Layer, works: _Works) -> Iterator[Difference]:
        answers = {person: work.spans[layer.name] for person, work in works.items()}
        sites = self.sites[layer.name] = Sites(answers)
        for site in sorted(sites.agreed):
            [span] = sites.spans[site]
            contents = dict.fromkeys(works, Content(spans=[span]))
            yield self._difference(layer, (site,), (span.start, span.end), contents)
        at: defaultdict[str, dict[str, Span]] = defaultdict(dict)
        for person, spans in answers.items():
            for span in spans:
                if (site := sites.of(span) or "") not in sites.agreed:
                    at[site][person] = sites.sited(span)
        for cluster in sites.clusters:
            given: defaultdict[str, Content] = defaultdict(Content)
            for site in cluster:
                for person, span in at[site].items():
                    given[person].spans.append(span)
            spans = [span for site in cluster for span in sites.spans[site]]
            extent = min(span.start for span in spans), max(span.end for span in spans)
            yield self._difference(layer, tuple(cluster), extent, given)

    def _relations(self, layer: Layer, works: _Works) -> Iterator[Difference]:
        spans = {person: self._joined(layer, work) for person, work in works.items()}
        by_site = {who: {one.id: one for one in own.values()} for who, own in spans.items()}
        at = _relations_by_place(layer, works, spans)
        for place in sorted(at):
            extent = min(self._extent(layer, node) for node in place)
            difference = self._difference(layer, place, extent, at[place])
            for version in difference.versions:
                ends = {end for one in version.relations for end in (one.source, one.target)}
                version.ends = [
                    _commonest([by_site[person][end] for person in version.people])
                    for end in sorted(end for end in ends if isinstance(end, str))
                ]
            yield difference

    def _chains(self, layer: Layer, works: _Works) -> Iterator[Difference]:
        """The question for each group of mentions is which group leads its chain."""
        sites = self.sites[layer.joins]
        chain_of: dict[str, dict[str, int]] = {}
        for person, work in works.items():
            spans = self._joined(layer, work)
            chains = sorted(sorted(spans[one].id for one in ids) for ids in work.chains[layer.name])
            chain_of[person] = {site: n for n, chain in enumerate(chains) for site in chain}
        together: defaultdict[object, list[str]] = defaultdict(list)
        chained = Counter(site for own in chain_of.values() for site in own)
        for site in sorted(chained, key=lambda one: (self._extent(layer, one), one)):
            is_sure = site in sites.agreed and chained[site] == len(works)
            together[tuple(own[site] for own in chain_of.values()) if is_sure else site].append(
                site
            )
        groups = self.groups[layer.name] = sorted(
            together.values(),
            key=lambda group: (-len(group), -chained[group[0]], group[0] not in sites.agreed),
        )
        leaders: dict[tuple[str, int], list[str]] = {}
        for group in groups:
            contents = {
                person: Content(chain=leaders.setdefault((person, own[group[0]]), group))
                for person, own in chain_of.items()
                if group[0] in own
            }
            yield self._difference(layer, tuple(group), self._extent(layer, group[0]), contents)

    def _labels(self, layer: Layer, works: _Works) -> Iterator[Difference]:
        answers = {person: work.labels[layer.name] for person, work in works.items()}
        spelling = _spellings({label for labels in answers.values() for label in labels}, layer)
        at: defaultdict[Place, dict[str, Content]] = defaultdict(dict)
        for person, labels in answers.items():
            for label in map(spelling.__getitem__, labels):
                at[(label,) if layer.multiple else ()][person] = Content(labels=[label])
        for place in sorted(at) if layer.multiple else [()]:
            yield self._difference(layer, place, (0, 0), at[place])

    def _joined(self, layer: Layer, work: AnnotationSet) -> dict[str, Span]:
        spans = work.spans.get(layer.joins, ())
        return {span.id: self.sites[layer.joins].sited(span) for span in spans}

    def _extent(self, layer: Layer, node: Node) -> Range:
        if isinstance(node, int):
            return self.document.tokenize()[0][node]
        span = self.sites[layer.joins].spans[node][0]
        return span.start, span.end

    def _difference(
        self, layer: Layer, place: Place, extent: Range, contents: Mapping[str, Content]
    ) -> Difference:
        nothing = Content()
        # Many people may share one object, whose key is then worked out once.
        keys = {id(one): one for one in (nothing, *contents.values())}
        key_of = {address: one.key() for address, one in keys.items()}
        people: defaultdict[bytes, list[str]] = defaultdict(list)
        for person in self.people[layer.name]:
            people[key_of[id(contents.get(person, nothing))]].append(person)
        versions = {
            key: version_of(contents.get(who[0], nothing), who, layer)
            for key, who in people.items()
        }
        order = sorted(versions, key=lambda key: (*_rank(versions[key]), key))
        # Offsets outlast a change to the tokens elsewhere, which indexes do not.
        where = extent if layer.kind == "token" else place
        name = blake2s(b"\n".join([canonical([layer.id or layer.name, where]), *order]))
        return Difference(
            id=name.hexdigest()[:12],
            layer=layer.name,
            place=place,
            start=extent[0],
            end=extent[1],
            versions=[versions[key] for key in order],
        )


_COMPARERS = {
    "token": Comparison._tags,
    "span": Comparison._spans,
    "relation": Comparison._relations,
    "chain": Comparison._chains,
    "document": Comparison._labels,
}


def _relations_by_place(
    layer: Layer, works: _Works, spans: Mapping[str, Mapping[str, Span]]
) -> dict[Place, dict[str, Content]]:
    at: defaultdict[Place, dict[str, Content]] = defaultdict(dict)
    # Most people give the same relations, and each is worked out once.
    known: dict[object, tuple[dict[str, Content], Content]] = {}
    for person, work in works.items():
        sites: dict[Node, str] = {name: span.id for name, span in spans[person].items()}
        for link in work.relations[layer.name]:
            ends = sites.get(link.source, link.source), sites.get(link.target, link.target)
            key = ends, link.label, canonical(link.attributes) if link.attributes else None
            if key not in known:
                plain = relation_between(*ends, link, layer)
                known[key] = at[place_of(plain, layer)], Content(relations=[plain])
            contents, content = known[key]
            if (earlier := contents.setdefault(person, content)) is not content:
                both = {canonical(one): one for one in earlier.relations + content.relations}
                contents[person] = Content(relations=[both[one] for one in sorted(both)])
    return at


def _rank(version: Version) -> tuple[int, bool]:
    return -len(version.people), version.is_empty


def _commonest(spans: list[Span]) -> Span:
    keys = list(map(canonical, spans))
    return spans[keys.index(max(sorted(set(keys)), key=keys.count))]


def _spellings(labels: set[str], layer: Layer) -> dict[str, str]:
    """The number 2.5 is the same answer as 2.50."""
    spellings = {label: label for label in labels}
    shortest: dict[float, str] = {}
    for label in sorted(labels, key=lambda one: (len(one), one)) if layer.is_number else ():
        with suppress(ValueError):
            spellings[label] = shortest.setdefault(float(label), label)
    return spellings
