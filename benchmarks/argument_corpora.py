"""The argument corpora as documents with gold in the layers `entity` and `relation`."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from msgspec.structs import replace

from annotator.corpus.document import AnnotationSet, Document, Relation, Span, text_hash
from annotator.corpus.scheme import Layer
from annotator.formats import read_corpus

COMPONENTS = Layer("entity", "span")
LINKS = Layer("relation", "relation", joins="entity")
TREE = replace(LINKS, tree="to_root")

Split = tuple[list[Document], list[Document]]


def read(path: Path) -> list[Document]:
    return read_corpus([path]).documents


def components(document: Document) -> list[Span]:
    return document.annotations[0].spans[COMPONENTS.name]


def merged(documents: list[Document]) -> list[Document]:
    """The documents with Claim for MajorClaim."""

    def one(document: Document) -> Document:
        spans = [replace(s, label=s.label.removeprefix("Major")) for s in components(document)]
        work = replace(document.annotations[0], spans={COMPONENTS.name: spans})
        return replace(document, annotations=[work])

    return list(map(one, documents))


def cases(sentences: list[Document]) -> list[Document]:
    """CasiMedicos marks no documents, but each exam question opens with the same words."""
    documents: list[Document] = []
    for sentence in sentences:
        if sentence.text.startswith("QUESTION TYPE") or not documents:
            work = AnnotationSet("gold", spans={COMPONENTS.name: []})
            documents.append(Document(text="", tokens=[], sentences=[], annotations=[work]))
        case = documents[-1]
        offset, (tokens, ranges) = len(case.text), case.tokenize()
        case.text += sentence.text + "\n"
        tokens += [(start + offset, end + offset) for start, end in sentence.tokenize()[0]]
        ranges.append((offset, offset + len(sentence.text)))
        components(case).extend(
            Span(span.start + offset, span.end + offset, span.label)
            for span in components(sentence)
        )
    return documents


def microtext(path: Path) -> Document:
    """The root is a Claim and the other units are Premises. Each link supports or attacks.

    An edge that points at an edge is taken to point at that edge's source.
    """
    graph = ElementTree.parse(path).getroot()
    edges = {edge.attrib["id"]: edge.attrib for edge in graph.iter("edge")}
    units = {edge["src"]: edge["trg"] for edge in edges.values() if edge["type"] == "seg"}
    links = [
        Relation(
            edge["src"],
            edges[edge["trg"]]["src"] if edge["trg"] in edges else edge["trg"],
            "attacks" if edge["type"] in ("reb", "und") else "supports",
        )
        for edge in edges.values()
        if edge["type"] != "seg"
    ]
    sources = {link.source for link in links}
    text, spans = "", []
    for part in graph.iter("edu"):
        unit, words = units[part.attrib["id"]], (part.text or "").strip()
        label = "Premise" if unit in sources else "Claim"
        spans.append(Span(len(text), len(text) + len(words), label, unit))
        text += words + " "
    work = AnnotationSet("gold", spans={COMPONENTS.name: spans}, relations={LINKS.name: links})
    return Document(name=path.stem, text=text.rstrip(), annotations=[work])


def microtexts(folder: Path) -> list[Document]:
    return [microtext(path) for path in sorted(folder.glob("*.xml"))]


def folds(documents: list[Document], count: int) -> Iterator[Split]:
    """Documents to train on and documents to score, for each fold."""
    mixed = sorted(documents, key=lambda document: text_hash(document.text))
    for fold in range(count):
        yield [one for n, one in enumerate(mixed) if n % count != fold], mixed[fold::count]
