"""Write column files: the token, then a word class, chunks and spans where there are any."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from annotator.corpus.document import AnnotationSet, Document, Span
from annotator.corpus.scheme import Scheme
from annotator.formats.base import Notes, OutputFile
from annotator.formats.conll.columns import DOCSTART
from annotator.formats.layout import SENTENCE_GAP, without_spaces
from annotator.formats.losses import note, note_losses


@dataclass(slots=True)
class _Row:
    start: int
    end: int
    word: str
    # The token that this is, or is a part of.
    token: int


def write(scheme: Scheme, documents: Iterable[Document], notes: Notes) -> Iterator[OutputFile]:
    yield "corpus.conll", _chunks(scheme, documents, notes)


def _chunks(scheme: Scheme, documents: Iterable[Document], notes: Notes) -> Iterator[bytes]:
    used = {name for one in documents for work in one.annotations for name in work.layer_names()}
    layers = [layer for layer in scheme.layers if layer.name in used and not layer.free_text]
    tags = _first_of(["pos", "xpos", "upos"], [one.name for one in layers if one.kind == "token"])
    spans = [layer.name for layer in layers if layer.kind == "span"]
    chunks = [name for name in spans if name == "chunk"]
    spans = chunks + _first_of(["entity"], [name for name in spans if name != "chunk"])
    # Without markers, each sentence is read as a document.
    marked = any(len(document.sentence_slices()) > 1 for document in documents)
    marker = "\t".join([DOCSTART, *("-X-" for _ in tags), *("O" for _ in spans)]) + "\n\n"
    for number, document in enumerate(documents, 1):
        if not document.tokenize()[0]:
            notes["document without tokens left out"] += 1
            continue
        note_losses(document, notes, [*tags, *spans])
        note(notes, "document's name left out", not document.name.endswith(f"-{number}"))
        yield (marker * marked + _document(document, tags, spans, notes)).encode()


def _first_of(preferred: list[str], names: list[str]) -> list[str]:
    return [name for name in (*preferred, *names) if name in names][:1]


def _document(document: Document, tags: list[str], spans: list[str], notes: Notes) -> str:
    work = document.annotations[0] if document.annotations else AnnotationSet("")
    pieces = {name: _pieces(work.spans[name], notes) for name in spans if name in work.spans}
    edges = {edge for layer in pieces.values() for span in layer for edge in (span.start, span.end)}
    rows = _rows(document, sorted(edges), notes)
    blank = ["_"] * len(rows)
    columns = [[without_spaces(row.word, "token", notes) or "_" for row in rows]]
    for name in tags:
        given = [work.tags[name][row.token] for row in rows] if name in work.tags else blank
        columns.append([without_spaces(tag or "_", "label", notes) for tag in given])
    span_columns = [_iob2(pieces[name], rows, notes) if name in pieces else blank for name in spans]
    lines = ["\t".join(cells) + "\n" for cells in zip(*columns, *span_columns, strict=True)]

    firsts = [row.token for row in rows]
    starts = [bisect_left(firsts, first) for first, _ in document.sentence_slices()]
    # A span cannot cross a blank line, so the sentences that it joins are written as one.
    cuts = [n for n in starts if not any(column[n].startswith("I-") for column in span_columns)]
    note(notes, "sentence joined to the one before by a span", len(starts) - len(cuts))
    sentences = list(pairwise([*cuts, len(rows)]))
    text = SENTENCE_GAP.join(" ".join(columns[0][first:past]) for first, past in sentences)
    note(notes, "document's spacing left out", text != document.text)
    return "".join("".join(lines[first:past]) + "\n" for first, past in sentences)


def _pieces(spans: list[Span], notes: Notes) -> list[Span]:
    """Unbroken spans that do not overlap. Of two that do, the earlier or the longer is kept."""
    note(
        notes, "discontinuous span written as its pieces", sum(len(s.fragments) > 1 for s in spans)
    )
    pieces = [
        Span(start, end, span.label)
        for span in spans
        for start, end in span.fragments or [(span.start, span.end)]
        if start < end
    ]
    kept: list[Span] = []
    for piece in sorted(pieces, key=lambda span: (span.start, -span.end)):
        if not kept or kept[-1].end <= piece.start:
            kept.append(piece)
    note(notes, "span that overlaps another left out", len(pieces) - len(kept))
    return kept


def _rows(document: Document, edges: list[int], notes: Notes) -> list[_Row]:
    """The tokens, split wherever a span starts or ends inside one."""
    rows = []
    tokens = document.tokenize()[0]
    shared = {first for first, second in pairwise(tokens) if first == second}
    for index, ((start, end), word) in enumerate(zip(tokens, document.words(), strict=True)):
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        if inside and word == document.text[start:end] and (start, end) not in shared:
            notes["token split at the edge of a span"] += 1
            parts = pairwise([start, *inside, end])
            rows += [_Row(first, past, document.text[first:past], index) for first, past in parts]
        else:
            rows.append(_Row(start, end, word, index))
    return rows


def _iob2(spans: list[Span], rows: list[_Row], notes: Notes) -> list[str]:
    tags = ["O"] * len(rows)
    starts, ends = [row.start for row in rows], [row.end for row in rows]
    for span in spans:
        first, past = bisect_right(ends, span.start), bisect_left(starts, span.end)
        if first >= past or tags[first] != "O":
            notes["span without a token of its own left out"] += 1
            continue
        moved = (starts[first], ends[past - 1]) != (span.start, span.end)
        note(notes, "span moved to the edges of its tokens", moved)
        label = without_spaces(span.label, "label", notes)
        tags[first:past] = [f"B-{label}", *[f"I-{label}"] * (past - first - 1)]
    return tags
