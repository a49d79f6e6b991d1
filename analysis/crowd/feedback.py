"""What a worker is told after a practice item: where their work and gold differ, and why."""

from collections.abc import Sequence
from typing import TypedDict

from msgspec.structs import replace

from analysis.accuracy import trusted_gold
from analysis.adjudication.comparing.comparison import Comparison, compared_layers
from analysis.adjudication.comparing.versions import Difference, Node, Version
from analysis.crowd.models import Item
from annotator.corpus.authors import GOLD
from annotator.corpus.document import Comment, Relation, Span
from annotator.corpus.scheme import Layer
from annotator.documents.reading import gold_of, read_sets
from annotator.documents.rows import tokenized
from annotator.models import StoredDocument

# A comparison is between people whose work counts, so both sets pass for such.
_THEIRS, _RIGHT = "theirs", "right"


class Mistake(TypedDict):
    """`yours` and `gold` are in words, ready to show. The offsets are 0 for a document's labels."""

    layer: str
    start: int
    end: int
    quote: str
    yours: str
    gold: str
    comments: list[str]


class Feedback(TypedDict):
    """`comments` are those of gold's that belong to no one difference."""

    score: float | None
    differences: list[Mistake]
    comments: list[str]


def feedback(item: Item) -> Feedback:
    return feedback_on(item.set.document, [item])[0]


def feedback_on(row: StoredDocument, items: Sequence[Item]) -> list[Feedback]:
    """For several workers' items, all of which are this document."""
    project, document = row.project, tokenized(row)
    trusted = set(trusted_gold(project).filter(set__document=row).values_list("layer", flat=True))
    if not trusted:
        return [{"score": item.score, "differences": [], "comments": []} for item in items]
    names = {item.worker_id: str(item.worker_id) for item in items} | {gold_of(project).pk: GOLD}
    works = {work.author: work for work in read_sets(project, [row.pk], names)[row.pk]}
    right, layers = replace(works[GOLD], author=_RIGHT), compared_layers(project.scheme)
    # Flags and reasons for skipping are between curators.
    notes = [one for one in right.comments if one.kind == "comment"]
    found: list[Feedback] = []
    for item in items:
        work = works[names[item.worker_id]]
        theirs = replace(work.independent or work, author=_THEIRS, purpose="", excluded=False)
        comparison = Comparison(document, layers, [theirs, right])
        mistakes = [
            _mistake(comparison, place, notes)
            for place in comparison.disagreements
            if comparison.layers[place.layer].id in trusted
        ]
        shown = {text for one in mistakes for text in one["comments"]}
        others = [one.text for one in notes if one.text not in shown]
        found.append({"score": item.score, "differences": mistakes, "comments": others})
    return found


def _mistake(comparison: Comparison, place: Difference, notes: list[Comment]) -> Mistake:
    wording = _Wording(comparison, comparison.layers[place.layer], place)
    said = {version.people[0]: wording.version(version) for version in place.versions}
    start, end = place.start, place.end
    return {
        "layer": place.layer,
        "start": start,
        "end": end,
        "quote": comparison.document.text[start:end],
        "yours": said[_THEIRS],
        "gold": said[_RIGHT],
        "comments": [
            one.text for one in notes if (one.start or 0) < end and start < (one.end or 0)
        ],
    }


class _Wording:
    def __init__(self, comparison: Comparison, layer: Layer, place: Difference) -> None:
        self._document, self._sites = comparison.document, comparison.sites.get(layer.joins)
        self._place = place.place

    def version(self, version: Version) -> str:
        parts = [*version.labels]
        parts += [f"{_label(span)} {self._quoted(span.start, span.end)}" for span in version.spans]
        parts += [
            f"{self._node(link.source)} {_label(link)} {self._node(link.target)}"
            for link in version.relations
        ]
        if version.chain:
            leads = version.chain[0] in self._place
            parts.append("a chain of its own" if leads else f"with {self._node(version.chain[0])}")
        return ", ".join(parts) or "nothing"

    def _node(self, node: Node) -> str:
        if isinstance(node, int):
            return self._quoted(*self._document.tokenize()[0][node])
        assert self._sites
        span = self._sites.spans[node][0]
        return self._quoted(span.start, span.end)

    def _quoted(self, start: int, end: int) -> str:
        return f"“{self._document.text[start:end]}”"


def _label(mark: Span | Relation) -> str:
    values = ", ".join(f"{name}: {value}" for name, value in (mark.attributes or {}).items())
    return f"{mark.label} ({values})" if values else mark.label
