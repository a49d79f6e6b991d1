"""What an archive holds. This is a released format: see docs/exporting.md before changing it.

Everything is referred to by name, so nothing here depends on a table or an id.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.dispatch import Signal
from msgspec import Meta, Struct
from msgspec.structs import replace

from annotator.corpus.document import AnnotationSet, Comment, Document, Relation, Span
from annotator.corpus.edits import Key
from annotator.corpus.limits import MAX_GUIDELINES_LENGTH
from annotator.corpus.scheme import Layer

VERSION = 1
HEADER = "spanwise-archive.json"
LINES = "documents.jsonl"
# For one line, and for each file that is read whole.
MAX_PART_BYTES = 150 * 2**20

# Sent with `project` and its `authors`. A receiver returns more files, as (name, chunks).
files_wanted = Signal()
# Sent with `run`, the open `archive` and its stored `authors` by name, before the project is whole.
files_arrived = Signal()

Count = Annotated[int, Meta(ge=0, lt=2**31)]
Time = Annotated[datetime, Meta(tz=True)]


class Part(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A misspelt field is an error, and so loses nothing."""


class ArchivedAuthor(Part):
    name: str
    # How many annotation sets are theirs.
    sets: Count
    role: Literal["", "annotator", "curator", "manager"] = ""
    suggesting: bool = False


class ArchivedGuidelines(Part):
    text: Annotated[str, Meta(max_length=MAX_GUIDELINES_LENGTH)]
    at: Time


class Header(Part):
    spanwise_archive: int
    name: str
    description: str
    overlap: int
    created_at: Time
    documents: Count
    edits: Count
    layers: list[Layer]
    guidelines: list[ArchivedGuidelines]
    authors: list[ArchivedAuthor]
    learns: bool = False
    blind_percent: Annotated[int, Meta(ge=0, le=100)] = 0
    uncertain_first: bool = False


class _Span(Span, forbid_unknown_fields=True):
    pass


class _Relation(Relation, forbid_unknown_fields=True):
    pass


class _Comment(Comment, forbid_unknown_fields=True):
    pass


class Work(AnnotationSet, forbid_unknown_fields=True):
    """As in Spanwise JSONL, but `drafts` and `independent` are given in full.

    `drafts` has every unfinished answer, and `independent` every frozen copy, changed since or not.
    """

    spans: dict[str, list[_Span]] = {}  # type: ignore[assignment]
    relations: dict[str, list[_Relation]] = {}  # type: ignore[assignment]
    comments: list[_Comment] = []  # type: ignore[assignment]
    independent: "Work | None" = None


class BareDocument(Document, forbid_unknown_fields=True):
    annotations: Annotated[list[AnnotationSet], Meta(max_length=0)] = []


class ArchivedSighting(Part):
    author: str
    layer: str
    at: Time


class DocumentLine(Part, tag_field="line", tag="document"):
    document: BareDocument
    splices: list[tuple[Count, Count, Count]] = []
    sightings: list[ArchivedSighting] = []


class ArchivedSendBack(Part):
    sender: str
    comment: str
    sent_at: Time
    closed_at: Time | None = None
    skipped: bool = False


class SetLine(Part, tag_field="line", tag="set"):
    """An annotation set on the document before it."""

    work: Work
    # The layers that its author finished only after seeing other answers.
    dependent: list[str] = []
    skipped: bool = False
    revision: Count = 0
    shown: list[str] | None = None
    rejected: list[tuple[str, str]] = []
    # A layer, the second id of one of its annotations, and the first.
    aliases: list[tuple[str, str, str]] = []
    opened_at: Time | None = None
    edited_at: Time | None = None
    finished_at: Time | None = None
    sent_back: list[ArchivedSendBack] = []


class EditLine(Part, tag_field="line", tag="edit"):
    """An edit to the annotation set before it."""

    key: Key
    revision: Count
    at: Time
    # As the API takes an edit, without its key. None if its layer or label has been removed.
    edit: dict[str, Any] | None
    undo: list[dict[str, Any]] | None = None
    user: Annotated[str, Meta(max_length=150)] = ""
    tokens_version: Count = 0


Line = DocumentLine | SetLine | EditLine


def portable(layer: Layer) -> Layer:
    """The layer without ids, and with the names that its labels have had."""
    bare = layer.unnumbered()
    pairs = zip(bare.labels, layer.labels, strict=True)
    return replace(bare, labels=tuple(replace(new, former=old.former) for new, old in pairs))
