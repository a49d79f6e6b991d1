"""Between a corpus Document and its database row."""

from collections.abc import Iterable
from itertools import count
from typing import Any

import msgspec
from django.db.models import QuerySet

from annotator.corpus.document import Comment, Document, text_hash
from annotator.corpus.scheme import Layer
from annotator.corpus.tokenizer import Range
from annotator.models import Job, StoredDocument, StoredSet
from annotator.prepared import Prepared

# How each packed column is read. They hold JSON or MessagePack; null is the field's default.
_RANGES = msgspec.msgpack.Decoder(list[Range])
_DECODERS: dict[str, Any] = {
    "tokens": _RANGES,
    "sentences": _RANGES,
    "forms": msgspec.msgpack.Decoder(list[str]),
    "meta": msgspec.json.Decoder(),
    "extras": msgspec.json.Decoder(),
}

TEXT_COLUMNS = ("name", "split", "text", "tokens", "sentences", "forms")
ALL_COLUMNS = (*TEXT_COLUMNS, "meta", "extras")


@Prepared
def visible_document(document_id: int) -> QuerySet[StoredDocument]:
    return StoredDocument.objects.filter(pk=document_id).defer("extras")


@Prepared
def visible_set(document_id: int, author_id: int) -> QuerySet[StoredSet]:
    return StoredSet.objects.filter(document=document_id, author=author_id)


def token_columns(document: Document) -> dict[str, bytes | None]:
    columns = {"tokens": document.tokens, "sentences": document.sentences, "forms": document.forms}
    return {
        name: None if value is None else msgspec.msgpack.encode(value)
        for name, value in columns.items()
    }


def to_row(document: Document, **fields: Any) -> StoredDocument:
    return StoredDocument(
        name=document.name,
        split=document.split,
        purpose=document.purpose,
        text=document.text,
        text_hash=text_hash(document.text),
        meta=msgspec.json.encode(document.meta) if document.meta else None,
        extras=msgspec.json.encode(document.extras) if document.extras else None,
        **token_columns(document),
        **fields,
    )


def from_columns(columns: dict[str, Any]) -> Document:
    """A document, without annotations, from whichever of its columns were loaded."""
    fields: dict[str, Any] = {"text": ""}
    for name, value in columns.items():
        if value is not None:
            fields[name] = _DECODERS[name].decode(value) if name in _DECODERS else value
    return Document(**fields)


def comments_column(comments: list[Comment]) -> list[dict[str, Any]] | None:
    """Comments as an annotation set's row holds them, each with an id that an edit can name."""
    taken = {comment.id for comment in comments}
    fresh = (new for n in count(1) if (new := f"c{n}") not in taken)
    return [msgspec.to_builtins(one) | {"id": one.id or next(fresh)} for one in comments] or None


def comments_from(column: list[dict[str, Any]] | None) -> list[Comment]:
    return msgspec.convert(column, list[Comment]) if column else []


def keep_tokens(document_id: int, document: Document, job: Job | None = None) -> bool:
    """Store the document's tokens, unless others are stored already: those never change.

    Tokens that a `job` stores go with it if it fails, unless they are kept again before that.
    """
    columns = token_columns(document)
    row = StoredDocument.with_staged.filter(pk=document_id)
    return bool(
        row.filter(tokens=None).update(tokens_job=job, **columns)
        or row.filter(tokens=columns["tokens"]).update(tokens_job=None)
    )


def tokenized(row: StoredDocument) -> Document:
    """The row's document with its tokens, which are stored for good if this is their first use."""
    document = from_columns({name: getattr(row, name) for name in (*TEXT_COLUMNS, "meta")})
    document.tokenize()
    if (row.tokens is None or row.tokens_job_id) and not keep_tokens(row.pk, document):
        row.refresh_from_db(fields=["tokens", "sentences", "forms", "tokens_job", "splices"])
        return tokenized(row)
    return document


def document_for(row: StoredDocument, layers: Iterable[Layer]) -> Document:
    """As much of the document as checking these layers needs: its tokens only if they use them."""
    return tokenized(row) if any(layer.on_tokens for layer in layers) else Document(text=row.text)
