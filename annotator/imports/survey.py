"""One reading of an upload, which checks all of it and stores nothing."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from annotator.corpus.authors import parse_author
from annotator.corpus.document import Document
from annotator.corpus.errors import InputError, listing
from annotator.corpus.limits import check_name
from annotator.corpus.scheme import Attribute, Scheme
from annotator.formats import FORMATS, Reading, ReadOptions
from annotator.formats.merging import Entry
from annotator.formats.names import named_split
from annotator.imports.mapping import Mapping, Wishes, mapped_scheme, propose
from annotator.imports.matching import Matching, match_people
from annotator.jobs.running import Run
from annotator.models import Project

# What each of a file's authors becomes. None leaves their work out.
Authors = dict[str, str | None]


class Choices(Struct):
    """What a user asks of an import. Whatever they leave unsaid is as proposed."""

    layers: Wishes = {}
    authors: Authors = {}
    # For documents that name none. None gives each the one that its file or folder is named for.
    split: str | None = None


class Plan(Struct):
    mapping: Mapping
    authors: Authors
    # The project's, with what the file adds.
    scheme: Scheme


class Survey(Struct):
    """What a file holds."""

    format: str
    encoding: str
    authors_from: str
    documents: int
    # How many of them the project has already.
    known: int
    scheme: Scheme
    labels: dict[str, dict[str, int]]
    attributes: dict[str, list[Attribute]]
    # How many documents each has worked on.
    authors: dict[str, int]
    names_annotators: bool
    notes: dict[str, int]
    named_splits: dict[str, int]
    # Only a preview has these.
    samples: list[Document] = []
    odd_spans: int = 0

    def mapping(self, scheme: Scheme, wishes: Wishes) -> Mapping:
        return propose(self.scheme, scheme, wishes, by_name_only=self.format == "jsonl")

    def targets(self, project: Project, wishes: Authors) -> Authors:
        if unknown := wishes.keys() - self.authors:
            raise InputError(
                f"the file has no author {min(unknown)!r} (it has: {listing(self.authors)})"
            )
        names = {author: wishes.get(author, author) for author in self.authors}
        wanted = {name for name in names.values() if name is not None}
        for name in wanted:
            check_name(parse_author(name)[1], "the author's name")
        people = match_people(project, wanted)
        return {author: name and people.get(name, name) for author, name in names.items()}

    def plan(self, project: Project, choices: Choices) -> Plan:
        """Raises InputError if the choices cannot work."""
        mapping = self.mapping(project.scheme, choices.layers)
        scheme = mapped_scheme(self.scheme, project.scheme, mapping, self.attributes)
        return Plan(mapping, self.targets(project, choices.authors), scheme)


def survey_upload(
    run: Run,
    name: str,
    options: ReadOptions,
    matching: Matching,
    take: Callable[[Document, str], object],
) -> Survey:
    """`take` is given each document, with the split that its file or folder is named for."""
    splits: Counter[str] = Counter()
    upload = run.resources.enter_context(run.job.file.storage.open(str(run.job.file)))
    with run.progress("Checking the file") as advance:
        reading = Reading(Path(str(upload.name)), options, name, advance)
        for entry in reading.entries():
            matching.add(entry, FORMATS[reading.format])
            if split := "" if entry.document.split else _named_split(entry):
                splits[split] += 1
            take(entry.document, split)
    matching.settle()
    found = reading.inventory
    return Survey(
        format=reading.format,
        encoding=reading.encoding,
        authors_from=reading.authors_from,
        documents=found.documents,
        known=matching.known,
        scheme=found.scheme(),
        labels={layer: dict(counts) for layer, counts in found.labels.items()},
        attributes=found.attributes(),
        authors=dict(found.authors),
        names_annotators=reading.names_annotators,
        notes=dict(reading.notes + matching.notes),
        named_splits=dict(splits),
    )


def _named_split(entry: Entry) -> str:
    # blood-test.txt is no test set.
    path = entry.place.rpartition("/")[0] if entry.whole_file else entry.place.rsplit(", ", 1)[0]
    return _innermost_split(path)


@lru_cache(maxsize=8)
def _innermost_split(path: str) -> str:
    return next(filter(None, map(named_split, reversed(path.split("/")))), "")
