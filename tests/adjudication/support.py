"""People's work in a few words, and gold after the server's own checks of each edit."""

from analysis.adjudication.comparing import Comparison, Deciding, compared_layers, merged
from annotator.corpus.document import Document, Relation, Span
from annotator.corpus.editing import Editing
from annotator.corpus.kinds import KINDS
from annotator.corpus.past import Past
from annotator.corpus.scheme import parse_scheme

TEXT = "Ada joined Acme Labs. She met Bo there."


def span(words, label, text=TEXT, **fields):
    """The span of these words, whose id they also are."""
    start = text.index(words)
    return Span(start, start + len(words), label, words, **fields)


def link(source, label, target, **fields):
    return Relation(source, target, label, **fields)


class Case:
    def __init__(self, layers, *works, text=TEXT, gold=None):
        self.scheme = parse_scheme(layers).numbered()
        self.document = Document(text=text)
        self.comparison = Comparison(self.document, compared_layers(self.scheme), works)
        self.gold = gold or merged(self.comparison, self.scheme, self.comparison.layers)
        self.rejected = []

    @property
    def deciding(self):
        return Deciding(self.comparison, self.scheme, self.gold, self.rejected)

    @property
    def differences(self):
        return self.deciding.differences

    @property
    def undecided(self):
        deciding = self.deciding
        return [one for one in deciding.differences if not deciding.is_decided(one)]

    def save(self, edits):
        editing = Editing(self.scheme, self.gold, self.document, {}, Past(iter(())))
        for edit in edits:
            if edit.op == "reject":
                self.rejected.append(edit.id)
            else:
                editing.apply(edit)
        editing.write()

    def take(self, difference, person):
        deciding = self.deciding
        deciding.take(difference, next(v for v in difference.versions if person in v.people))
        self.save(deciding.edits)

    def take_rest(self, choose):
        deciding = self.deciding
        deciding.take_rest(choose)
        self.save(deciding.edits)

    def said(self, work=None):
        return said(work or self.gold, self.scheme, self.document)


def said(work, scheme, document):
    """What an annotation set says, by layer, without ids or order."""

    def values(mark):
        return tuple(sorted((mark.attributes or {}).items()))

    def of_span(one):
        words = "…".join(document.text[start:end] for start, end in one.pieces)
        return one.start, words, one.label, *values(one)

    found = {}
    for layer in scheme.layers:
        answer = KINDS[layer.kind].answers(work).get(layer.name, [])
        spans = {one.id: of_span(one) for one in work.spans.get(layer.joins, ())}
        if layer.kind == "span":
            answer = sorted(map(of_span, answer))
        elif layer.kind == "chain":
            answer = sorted(sorted(spans[one] for one in chain) for chain in answer)
        elif layer.kind == "relation":
            links = []
            for one in answer:
                ends = [spans.get(end, end) for end in (one.source, one.target)]
                source, target = sorted(ends) if layer.label(one.label).symmetric else ends
                links.append((source, one.label, target, *values(one)))
            answer = sorted(links)
        found[layer.name] = sorted(answer) if layer.kind == "document" else answer
    return found
