"""What is left to decide, and deciding it. static/editor/adjudication/deciding.js does the same."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from uuid import uuid4

from analysis.adjudication.comparing.comparison import Comparison
from analysis.adjudication.comparing.gold import Gold
from analysis.adjudication.comparing.taking import Taking
from analysis.adjudication.comparing.versions import Difference, Node, Version
from annotator.corpus.authors import GOLD
from annotator.corpus.document import AnnotationSet
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import Layer, Scheme


def merged(comparison: Comparison, scheme: Scheme, layers: Collection[str]) -> AnnotationSet:
    """What everyone agrees on in these layers, as far as the scheme allows it."""
    start = AnnotationSet(GOLD, finished=False)
    for name in comparison.tags.keys() & layers:
        agreed, tokens = comparison.tags[name], comparison.document.tokenize()[0]
        start.tags[name] = list(map(agreed.get, range(len(tokens))))
    gold = Gold(comparison, scheme, start)
    take_agreed(gold, layers)
    for layer in map(scheme.layer, layers):
        KINDS[layer.kind].answers(start)[layer.name] = gold.answer(layer)
    return start


def take_agreed(gold: Gold, layers: Collection[str]) -> None:
    """A relation or chain is taken only where gold has the spans that it joins."""
    taking = Taking(gold)
    for place in (one for one in gold.comparison.places if one.layer in layers):
        layer, [version, *others] = gold.scheme.layer(place.layer), place.versions
        if others and layer.kind == "chain" and len(place.place) > 1:
            # Wherever these mentions belong, they belong together.
            version, others = Version(chain=list(map(str, place.place)), people=[]), []
        if not (others or version.lacks) and _has_ends(gold, place, version):
            with suppress(InputError):
                taking.take(place, version)


def _ends(difference: Difference, version: Version) -> list[Node]:
    """The tokens or sites that a version of a relation or chain joins."""
    if version.chain:
        return [*difference.place, version.chain[0]]
    return [end for link in version.relations for end in (link.source, link.target)]


def _has_ends(gold: Gold, difference: Difference, version: Version) -> bool:
    layer = gold.scheme.layer(difference.layer)
    return all(gold.stand_in(layer, end) is not None for end in _ends(difference, version))


class Deciding:
    """A decision turns the other versions down, and is stored as suggestions that are rejected are.

    It names the version that gold had, so it lapses if gold loses that as a result of something
    else, and if anyone brings a new version.
    """

    def __init__(
        self,
        comparison: Comparison,
        scheme: Scheme,
        work: AnnotationSet,
        decisions: Iterable[str],
    ) -> None:
        self.gold = Gold(comparison, scheme, work)
        self._scheme = scheme
        self._taking = Taking(self.gold)
        self._decisions = set(decisions)
        self._made: list[Edit] = []
        self.finished = [name for name in comparison.layers if work.has_finished(name)]
        self.differences = [one for one in comparison.places if self._is_listed(one)]
        self.differences += self._stray_tags()
        self._of_site: dict[tuple[str, Node], Difference] = {}
        # What everyone agrees on, by the sites whose spans it waits for.
        self._waiting: defaultdict[tuple[str, Node], list[Difference]] = defaultdict(list)
        for one in self.differences:
            layer = scheme.layer(one.layer)
            if layer.kind == "span":
                self._of_site.update({(one.layer, site): one for site in one.place})
            elif len(one.versions) == 1:
                for end in _ends(one, one.versions[0]):
                    self._waiting[layer.joins, end].append(one)

    @property
    def edits(self) -> list[Edit]:
        return self.gold.edits + self._made

    def _is_listed(self, difference: Difference) -> bool:
        """Whether people differ on it or on a span that it joins, or gold differs from them all."""
        layer, [version, *others] = self._scheme.layer(difference.layer), difference.versions
        is_disputed = self.gold.comparison.is_disputed
        if others or any(is_disputed(layer, end) for end in _ends(difference, version)):
            return True
        content = self.gold.read(difference)
        # A curator's own span within an agreed one takes nothing from it.
        if content and version.spans and version.spans[0] in content.spans:
            return False
        return content is None or content.key() != version.key()

    def _stray_tags(self) -> Iterator[Difference]:
        comparison = self.gold.comparison
        for name, agreed in comparison.tags.items():
            layer = self._scheme.layer(name)
            tags = self.gold.answer(layer)
            strays = (token for token, tag in agreed.items() if tags[token] != tag)
            yield from (comparison.agreed_tag(layer, token) for token in strays)

    def is_decided(self, difference: Difference) -> bool:
        held = self.gold.held(difference)
        return (
            difference.layer in self.finished
            or _decision(difference, held) in self._decisions
            or (held is not None and self._is_settled(difference, difference.versions[held]))
        )

    def _is_settled(self, difference: Difference, held: Version) -> bool:
        """Whether there is no other version, or each needs a span that was decided against."""
        layer = self._scheme.layer(difference.layer)
        others = (one for one in difference.versions if one is not held)
        return all(
            any(self._is_refused(layer, end) for end in _ends(difference, one)) for one in others
        )

    def _is_refused(self, layer: Layer, end: Node) -> bool:
        spans = self._of_site.get((layer.joins, end))
        return bool(spans and self.gold.stand_in(layer, end) is None and self.is_decided(spans))

    def take(self, difference: Difference, version: Version) -> None:
        self._taking.take(difference, version)
        self.keep(difference)

    def keep(self, difference: Difference) -> None:
        """Decide for what gold has. What was agreed, and waited for these spans, comes too."""
        if (decision := _decision(difference, self.gold.held(difference))) not in self._decisions:
            self._decisions.add(decision)
            self._made.append(Edit(uuid4().hex, "reject", difference.layer, decision))
        for site in difference.place:
            for one in self._waiting.get((difference.layer, site), ()):
                [agreed] = one.versions
                is_ready = not agreed.lacks and _has_ends(self.gold, one, agreed)
                if is_ready and not self.is_decided(one):
                    with suppress(InputError):
                        self._taking.take(one, agreed)

    def take_rest(self, choose: Callable[[Difference], Version | None]) -> None:
        """Take a version wherever that is undecided, there is one, and the scheme allows it."""
        for difference in self.differences:
            if not self.is_decided(difference) and (version := choose(difference)):
                with suppress(InputError):
                    self.take(difference, version)


def _decision(difference: Difference, held: int | None) -> str:
    return f"decided:{difference.id}:{'own' if held is None else held}"


def given_by(person: str) -> Callable[[Difference], Version | None]:
    return lambda difference: next(
        (one for one in difference.versions if person in one.people), None
    )


def majority(difference: Difference) -> Version | None:
    first, *others = difference.versions
    return first if len(first.people) > sum(len(one.people) for one in others) else None
