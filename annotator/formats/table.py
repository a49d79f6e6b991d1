"""CSV and TSV: a long table of item, annotator and label, or a table of texts."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from annotator.corpus.authors import GOLD
from annotator.corpus.document import SPLITS, AnnotationSet, Document
from annotator.corpus.errors import InputError
from annotator.corpus.limits import MAX_UPLOAD_BYTES
from annotator.formats import conll
from annotator.formats.base import Format, Found, Notes, ReadContext
from annotator.formats.files import InputFile, Unreadable
from annotator.formats.foreign import CONVERT
from annotator.formats.losses import note

# The headings that each kind of column goes by, best first. "id" or "name" may follow any.
_HEADINGS = {
    "item": ("item", "document", "doc", "task", "unit", "instance", "name", "id"),
    "annotator": ("annotator", "worker", "coder", "rater", "judge", "participant"),
    "label": ("label", "rating", "answer", "response", "annotation", "category", "class"),
    "gold": ("gold", "goldlabel", "truth", "groundtruth"),
    "text": ("text", "sentence", "content", "body", "tweet", "review", "comment"),
}
_UNNAMED = "annotator"
_Quoting = Literal[0, 3]
_SEPARATORS = ("\t", ",", ";", "|")
# A spreadsheet may have a title and notes above its headings.
_MAX_TITLE_LINES = 10

# The default refuses a cell of 131,072 characters, which is well within a document's limit.
csv.field_size_limit(MAX_UPLOAD_BYTES)


@dataclass
class _Header:
    line: int
    separator: str
    names: list[str]
    # The position of each kind of column that the table has.
    roles: dict[str, int]


@dataclass
class _Row:
    line: int
    cells: dict[str, str]
    meta: dict[str, str]


def recognises(file: InputFile) -> bool:
    header = _find_header(file)
    if not (header or file.suffix in (".csv", ".tsv")):
        return False
    # Column files are often called .tsv, and "text" may be one of their first tokens.
    if (header is None or len(header.roles) < 2) and conll.FORMAT.recognises(file):
        return False
    if file.suffix in (".csv", ".tsv"):
        return True
    if header is None or len(header.names) < 2:
        return False
    # Prose may hold the word "text" between commas, but the next line will not be a row too.
    below = (line for line in file.head[header.line :] if line.strip())
    cells = next(csv.reader(below, delimiter=header.separator), [])
    return len(cells) == len(header.names) and all(len(one.split()) < 4 for one in header.names)


def _find_header(file: InputFile) -> _Header | None:
    filled = [(number, line) for number, line in enumerate(file.head, 1) if line.strip()]
    headers = []
    for number, line in filled[:_MAX_TITLE_LINES]:
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = [cell.strip() for cell in cells]
            roles = _roles(names)
            if "text" in roles or {"item", "label"} <= roles.keys():
                headers.append(_Header(number, separator, names, roles))
    return max(headers, key=lambda header: len(header.roles), default=None)


def _roles(names: list[str]) -> dict[str, int]:
    keys = [re.sub(r"[\W_]", "", name.lower()) for name in names]
    roles = {}
    for role, headings in _HEADINGS.items():
        endings = ("", "s") if role in ("text", "label") else ("", "id", "name")
        spellings = (heading + ending for heading in headings for ending in endings)
        if found := next((spelling for spelling in spellings if spelling in keys), None):
            roles[role] = keys.index(found)
    return roles


def read(file: InputFile, context: ReadContext) -> Found:
    header = _find_header(file)
    if header is None:
        advice = (
            "it needs a column headed text, or columns headed item, annotator and label "
            f"(it starts with {file.head[0][:80]!r})"
        )
        raise Unreadable("a table without known headings", advice, file.name)
    titles = sum(bool(line.strip(" \t,;")) for line in file.head[: header.line - 1])
    note(context.notes, "line above the headings skipped", titles)
    for column, name in enumerate(header.names):
        if name and column not in header.roles.values():
            context.notes[f"column {name[:40]!r} read as metadata"] += 1
    rows = _rows(file, header, context.notes)
    if {"annotator", "label"} <= header.roles.keys():
        context.names_annotators = True
        yield from _long_table(rows, file, context.notes)
    else:
        yield from _plain_table(rows, context.author_of(file))


def _plain_table(rows: Iterator[_Row], author: str) -> Found:
    for row in rows:
        labels = {author: row.cells.get("label", "")}
        if "gold" in row.cells:
            # Beside a gold column, the labels are someone else's.
            labels = {
                _UNNAMED if author == GOLD else author: labels[author],
                GOLD: row.cells["gold"],
            }
        yield row.line, _labelled(_new_document(row), labels)


def _rows(file: InputFile, header: _Header, notes: Notes) -> Iterator[_Row]:
    width = len(header.names)
    labels: set[str] = set()
    others = {n: name for n, name in enumerate(header.names) if n not in header.roles.values()}
    for line, cells in _records(file, header, _quoting(file, header)):
        stripped = [cell.strip() for cell in cells]
        if not any(stripped):
            continue
        if stripped == header.names:
            notes["repeated row of headings skipped"] += 1
            continue
        if any(stripped[width:]):
            raise InputError(
                f"there are {width} headings, and this row has {len(cells)} cells: "
                f"put quotes round any cell that holds {header.separator!r}",
                file.place(line),
            )
        stripped += [""] * (width - len(cells))
        values = {role: stripped[column] for role, column in header.roles.items()}
        if not any(values.get(role) for role in ("text", "label", "gold")):
            notes["row without a text or a label skipped"] += 1
            continue
        labels.update(values.get(role, "") for role in ("label", "gold"))
        if values.get("text"):
            values["text"] = cells[header.roles["text"]]
        if values.get("label", "").startswith(("[{", "[[")):
            raise InputError(f"spans in a table's cells are not read: {CONVERT}", file.place(line))
        meta = {name or f"column {n + 1}": stripped[n] for n, name in others.items() if stripped[n]}
        yield _Row(line, values, meta)
    alike = len(labels) - len({label.casefold().removesuffix(".0") for label in labels})
    note(notes, "label kept apart from one that differs only in case or a final .0", alike)


def _records(
    file: InputFile, header: _Header, quoting: _Quoting
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        islice(file.lines(newline=""), header.line, None),
        delimiter=header.separator,
        quoting=quoting,
        skipinitialspace=f"{header.separator} " in file.head[header.line - 1],
        strict=True,
    )
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"the quotes in this row do not pair up ({error})", file.place(line)
        ) from None


def _quoting(file: InputFile, header: _Header) -> _Quoting:
    """Spreadsheets quote cells in TSV, while scripts leave quotation marks as they are."""
    if header.separator == "\t":
        try:
            deque(_records(file, header, csv.QUOTE_MINIMAL), maxlen=0)
        except InputError:
            return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL


def _long_table(rows: Iterator[_Row], file: InputFile, notes: Notes) -> Found:
    """An item's rows may be anywhere in the table, so all are read first."""
    items: dict[str, tuple[int, Document, dict[str, str]]] = {}
    for row in rows:
        key = row.cells.get("item", row.cells.get("text"))
        if not key or (row.cells["label"] and not row.cells["annotator"]):
            raise InputError(
                f"this row has no {'annotator' if key else 'item'}", file.place(row.line)
            )
        if key not in items:
            items[key] = (row.line, _new_document(row), {})
        first, document, labels = items[key]
        text = row.cells.get("text", "")
        document.text = document.text or text
        if text and text != document.text:
            raise InputError(
                f"the item {key!r} has another text on line {first}", file.place(row.line)
            )
        for name, value in row.meta.items():
            if document.meta.setdefault(name, value) != value:
                notes[f"value of {name[:40]!r} left out, as the item's first row differs"] += 1
        if label := row.cells["label"]:
            repeat = row.cells["annotator"] in labels
            note(notes, "earlier label replaced by the same annotator's last", repeat)
            labels[row.cells["annotator"]] = label
        if gold := row.cells.get("gold"):
            note(notes, "earlier gold label replaced by the last", labels.get(GOLD, gold) != gold)
            labels[GOLD] = gold
    for line, document, labels in items.values():
        yield line, _labelled(document, labels)


def _new_document(row: _Row) -> Document:
    split = row.meta["split"] if row.meta.get("split") in SPLITS else ""
    name, text = row.cells.get("item", ""), row.cells.get("text", "")
    return Document(name=name, text=text, meta=dict(row.meta), split=split)


def _labelled(document: Document, labels: dict[str, str]) -> Document:
    document.annotations = [
        AnnotationSet(author, labels={"label": [label]})
        for author, label in labels.items()
        if label
    ]
    return document


FORMAT = Format(
    "csv",
    "CSV or TSV table",
    "Document labels in rows of item, annotator and label, or texts with their metadata.",
    ".csv",
    recognises,
    read,
)
