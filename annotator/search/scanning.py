"""Read through a project for what a query asks.

There is no index, which would slow every import. Instead a page ends when it is full or its time
is up, and says where to go on from.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from time import monotonic
from typing import NamedTuple

import msgspec

from annotator.corpus.document import Document
from annotator.corpus.metadata import has_value
from annotator.corpus.packing import packed_labels
from annotator.corpus.scheme import Layer
from annotator.corpus.tokenizer import Range
from annotator.documents.reading import read_sets
from annotator.documents.rows import from_columns
from annotator.models import Answer, Author, StoredDocument
from annotator.search.occurrences import OCCURRENCES, Occurrence, wording
from annotator.search.query import Cursor, Query
from annotator.search.seeing import could_be_copied, note_shown, note_summed

PAGE_SECONDS = 0.2
COUNT_SECONDS = 5
PATTERN_SECONDS = 2
# Few documents are read at first, as a common word fills the page from those.
FIRST_CHUNK, LARGEST_CHUNK = 25, 1600
CHARACTERS_PER_CHUNK = 3_000_000
_UNREAD = Document(text="")


class Hit(NamedTuple):
    """Words that match or, with an author, an annotation that does."""

    occurrence: Occurrence
    author: Author | None = None


class Found(NamedTuple):
    id: int
    document: Document
    hits: list[Hit]


@dataclass
class Page:
    found: list[Found]
    next: Cursor | None
    is_full: bool


@dataclass
class Total:
    hits: int = 0
    documents: int = 0
    is_whole: bool = True


def scan(query: Query, first: int = 0) -> Iterator[Found]:
    """The documents from `first` on that have hits and, with none, the last of each chunk read."""
    size = FIRST_CHUNK
    while read := _chunk(query, first, size):
        yield from _hits(query, [pk for pk, may_match in read.items() if may_match])
        yield Found(max(read), _UNREAD, [])
        first, size = max(read) + 1, min(2 * len(read), LARGEST_CHUNK)


def _chunk(query: Query, first: int, size: int) -> dict[int, bool]:
    """Whether each of the next documents may have hits. Long texts or a slow pattern end it."""
    meta, pattern = query.meta, query.pattern
    columns = ["meta"] * bool(meta) + ["text"] * bool(pattern)
    rows = query.documents.filter(pk__gte=first).values_list("pk", *columns)[:size]
    read, characters = {}, 0
    deadline = monotonic() + PATTERN_SECONDS / 2
    for row in rows.iterator(FIRST_CHUNK):
        read[row[0]] = not meta or has_value(row[1] and msgspec.json.decode(row[1]), *meta)
        if pattern:
            read[row[0]] = read[row[0]] and pattern.occurs(row[-1], PATTERN_SECONDS)
            characters += len(row[-1])
            if characters > CHARACTERS_PER_CHUNK or monotonic() > deadline:
                break
    return read


def page(query: Query, size: int) -> Page:
    """Up to `size` hits, or documents, from the query's cursor on."""
    result = _page(query, size)
    note_seen(query, result.found)
    return result


def note_seen(query: Query, shown: list[Found]) -> None:
    """Hits in gold or another person's work tell the member what that work says."""
    member = query.member
    seen = {one.id for one in shown for _, by in one.hits if could_be_copied(by, member)}
    if query.layer:
        note_shown(member, seen, query.layer)


def _page(query: Query, room: int) -> Page:
    cursor, by_document = query.cursor, query.by_document
    deadline = monotonic() + PAGE_SECONDS
    found: list[Found] = []
    for one in scan(query, cursor.document):
        shown = cursor.shown if one.id == cursor.document else 0
        if hits := one.hits[shown:]:
            taken = hits if by_document and room else hits[:room]
            found += [one._replace(hits=taken)] if taken else []
            if len(taken) < len(hits):
                return Page(found, Cursor(one.id, shown + len(taken)), is_full=True)
            room -= 1 if by_document else len(taken)
        # Hits will soon fill the page, unless each is slow to find.
        is_late = monotonic() > deadline + PATTERN_SECONDS * bool(hits)
        if is_late and query.documents.filter(pk__gt=one.id).exists():
            return Page(found, Cursor(one.id + 1), is_full=not room)
    return Page(found, None, is_full=not room)


def total(query: Query) -> Total:
    note_summed(query)
    deadline = monotonic() + COUNT_SECONDS
    counted = Total()
    for one in scan(query):
        if monotonic() > deadline:
            counted.is_whole = False
            break
        counted.hits += len(one.hits)
        counted.documents += bool(one.hits)
    return counted


def _hits(query: Query, ids: list[int]) -> Iterator[Found]:
    layer, project = query.layer, query.member.project
    nowhere = Occurrence(query.label, ((0, 0),))
    if not (layer or query.pattern):
        yield from (Found(pk, _UNREAD, [Hit(nowhere)]) for pk in ids)
        return
    if layer and query.label and not layer.free_text:
        users = _users_of_label(query, layer, ids)
        ids = sorted(users)
        if query.by_document:
            yield from (Found(pk, _UNREAD, [Hit(nowhere, one) for one in users[pk]]) for pk in ids)
            return
    columns = ("name", "text", *(("tokens", "forms") if layer and layer.on_tokens else ()))
    names = {pk: str(author) for pk, author in query.authors.items()}
    by_name = {str(author): author for author in query.authors.values()}
    # In small batches, as the page may be full after the first.
    for start in range(0, len(ids), 4 * FIRST_CHUNK):
        batch = ids[start : start + 4 * FIRST_CHUNK]
        sets = read_sets(project, batch, names, project.scheme.with_joined(layer)) if layer else {}
        rows = StoredDocument.with_staged.filter(pk__in=batch).order_by("pk")
        for row in list(rows.values("id", *columns)):
            pk = row.pop("id")
            document = from_columns(row)
            matches = sorted(query.pattern.find(document, PATTERN_SECONDS) if query.pattern else ())
            if not layer:
                yield Found(pk, document, [Hit(Occurrence("", (match,))) for match in matches])
                continue
            hits = [
                Hit(occurrence, by_name[work.author])
                for work in sets.get(pk, ())
                for occurrence in OCCURRENCES[layer.kind](layer, work, document)
                if query.label in ("", occurrence.label)
                and (not query.pattern or _touches(occurrence, matches))
                and (not query.wording or query.wording == wording(occurrence, layer, document))
            ]
            yield Found(pk, document, sorted(hits, key=lambda hit: hit.occurrence.pieces))


def _users_of_label(query: Query, layer: Layer, ids: list[int]) -> dict[int, list[Author]]:
    """By document, the chosen authors who used the label, found without unpacking their answers."""
    wanted = {stored for stored, name in layer.names.items() if name == query.label}
    answers = Answer.objects.filter(set__document__in=ids, layer=layer.id)
    users = defaultdict(list)
    for document, author, content in answers.values_list("set__document", "set__author", "content"):
        if author in query.authors and not wanted.isdisjoint(packed_labels(content, layer)):
            users[document].append(query.authors[author])
    return users


def _touches(occurrence: Occurrence, matches: list[Range]) -> bool:
    for start, end in occurrence.pieces:
        before = bisect_left(matches, (end,))
        if before and matches[before - 1][1] > start:
            return True
    return False
