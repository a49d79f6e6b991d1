"""Whole inputs in memory, as the file commands need them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from annotator.corpus.document import Document
from annotator.corpus.errors import InputError, listing, located
from annotator.corpus.scheme import Scheme
from annotator.formats.base import ReadOptions
from annotator.formats.merging import Collection, Entry, check_same_tokens
from annotator.formats.reading import Reading


@dataclass
class Corpus:
    scheme: Scheme
    documents: list[Document]
    notes: Counter[str]

    def authors(self, required: Iterable[str] = ()) -> list[str]:
        """Everyone with work here, by name. Raises InputError if one of `required` has none."""
        found = sorted({work.author for one in self.documents for work in one.annotations})
        if unknown := set(required).difference(found):
            raise InputError(f"no work is by {min(unknown)!r} (the authors: {listing(found)})")
        return found


def read_corpus(
    paths: Sequence[Path],
    options: ReadOptions = ReadOptions(),  # noqa: B008
    authors: Sequence[str] | None = None,
) -> Corpus:
    """The inputs merged in order. `authors` gives each one's author, where it names none.

    Only a file for each author gives reason to match unnamed documents by their text: a corpus's
    train and dev files may each hold "Thanks!", and those are two documents.
    """
    collection = Collection()
    scheme, notes = Scheme(), Counter[str]()
    for path, author in zip(paths, authors or [options.author] * len(paths), strict=True):
        corpus, entries = _read(path, replace(options, author=author))
        collection.merge(entries, by_text=authors is not None)
        with located(str(path)):
            scheme = _widened(scheme, corpus.scheme)
        notes += corpus.notes
    return Corpus(scheme, [entry.document for entry in collection.entries], notes)


def read_pairs(
    first: Path,
    second: Path,
    options: ReadOptions = ReadOptions(),  # noqa: B008
) -> tuple[Corpus, Corpus, list[tuple[Document, Document]]]:
    """Two inputs kept apart, and each document that is in both, in the order of the first."""
    (one, known), (other, entries) = _read(first, options), _read(second, options)
    collection = Collection()
    collection.merge(known)
    partners = dict(zip(collection.matches(entries), entries, strict=True))
    pairs = [(entry.document, partners[entry].document) for entry in known if entry in partners]
    with located(second.name):
        for pair in pairs:
            check_same_tokens(*pair)
    return one, other, pairs


def _read(path: Path, options: ReadOptions) -> tuple[Corpus, list[Entry]]:
    reading = Reading(path, options)
    entries = list(reading.entries())
    documents = [entry.document for entry in entries]
    return Corpus(reading.inventory.scheme(), documents, reading.notes), entries


def _widened(scheme: Scheme, other: Scheme) -> Scheme:
    """A scheme that allows what either one does."""
    several = {layer.name for layer in other.layers if layer.multiple}
    return Scheme(
        tuple(
            structs.replace(layer, multiple=True) if layer.name in several else layer
            for layer in scheme.extended(other.layers).layers
        )
    )
