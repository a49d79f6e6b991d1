"""Count the stored work that changes to a scheme touch. This only reads, and takes no lock."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.dispatch import Signal

from annotator.corpus import census
from annotator.corpus.census import ALL, Census
from annotator.corpus.changes import Change
from annotator.corpus.document import AnnotationSet, Document
from annotator.corpus.errors import InputError
from annotator.corpus.packing import unpack_answer
from annotator.corpus.scheme import Layer, Scheme
from annotator.documents.reading import DOCUMENTS_PER_QUERY
from annotator.documents.rows import from_columns
from annotator.models import Answer, Project, StoredDocument

# Sent with a `project`. Each receiver returns, for each of its rules, the layer id and label id of
# every label that the rule gives or reads.
rules_wanted = Signal()

_FIELD_OF_AUTHOR = {"person": "people", "gold": "gold", "model": "models"}


@dataclass
class Usage:
    documents: int = 0
    people: int = 0
    gold: int = 0
    models: int = 0
    # Those that are left only in the independent copies that agreement uses.
    independent: int = 0
    rules: int = 0

    @property
    def count(self) -> int:
        return self.people + self.gold + self.models + self.independent

    def __bool__(self) -> bool:
        return bool(self.count or self.rules)


class _Stored(NamedTuple):
    author_kind: str
    work: AnnotationSet
    # The independent copies that differ from the work.
    copy: AnnotationSet


def count_usage(
    project: Project, scheme: Scheme, changes: Sequence[Change], rows: QuerySet[StoredDocument]
) -> dict[Change, Usage]:
    """What each change touches in the documents `rows`, with their work read under `scheme`."""
    wanted: defaultdict[Census, defaultdict[str, Usage]] = defaultdict(lambda: defaultdict(Usage))
    usages = {one: wanted[one.census][one.key] for one in changes if one.census}
    if not wanted:
        return usages
    names = {one.layer.name for one in wanted}
    names |= {one.layer.joins for one in wanted if one.in_context}
    layers = {layer.id: layer for layer in scheme.layers if layer.name in names}
    try:
        for document, sets in _documents(rows, layers, any(one.in_context for one in wanted)):
            for one, by_key in wanted.items():
                _add(one, by_key, document, sets)
    except LookupError:
        raise InputError("the work changed while it was being counted: try again") from None
    _add_rules(project, wanted)
    return usages


def _add(one: Census, by_key: dict[str, Usage], document: Document, sets: list[_Stored]) -> None:
    layer = one.layer
    touched = set()
    for author_kind, work, copy in sets:
        if layer.name not in work.layer_names():
            continue
        counts = one.count(layer, work, document)
        found = {_FIELD_OF_AUTHOR[author_kind]: counts}
        if not one.in_context and layer.name in copy.layer_names():
            found["independent"] = one.count(layer, copy, document) - counts
        for field, counted in found.items():
            for key, number in counted.items():
                if number and key in by_key:
                    vars(by_key[key])[field] += number
                    touched.add(key)
    for key in touched:
        by_key[key].documents += 1


def _add_rules(project: Project, wanted: dict[Census, defaultdict[str, Usage]]) -> None:
    replies: list[tuple[Any, Any]] = rules_wanted.send(None, project=project)
    rules = [rule for _, given in replies for rule in given]
    for one, by_key in wanted.items():
        if one.count is census.annotations:
            layer = one.layer
            used = [
                {layer.names.get(label) for owner, label in rule if owner == layer.id}
                for rule in rules
            ]
            for key, usage in by_key.items():
                usage.rules = sum(bool(names) if key == ALL else key in names for names in used)


def _documents(
    rows: QuerySet[StoredDocument], layers: dict[int, Layer], with_text: bool
) -> Iterator[tuple[Document, list[_Stored]]]:
    """Each document that has an answer for one of the layers, with everyone's."""
    ids = list(rows.order_by("pk").values_list("pk", flat=True))
    columns = ("set__author__kind", "set__finished", "layer", "finished", "content", "independent")
    blank = Document(text="")
    for first in range(0, len(ids), DOCUMENTS_PER_QUERY):
        chunk = ids[first : first + DOCUMENTS_PER_QUERY]
        stored = Answer.objects.filter(set__document__in=chunk, layer__in=layers)
        answers = sorted(stored.values_list("set__document", "set", *columns), key=itemgetter(0, 1))
        texts = _texts({answer[0] for answer in answers}) if with_text else {}
        for document_id, own in groupby(answers, itemgetter(0)):
            sets = [_unpacked(list(one), layers) for _, one in groupby(own, itemgetter(1))]
            yield texts.get(document_id, blank), sets


def _texts(ids: Collection[int]) -> dict[int, Document]:
    rows = StoredDocument.with_staged.filter(pk__in=ids).values("id", "text", "tokens", "sentences")
    return {row["id"]: from_columns({k: v for k, v in row.items() if k != "id"}) for row in rows}


def _unpacked(answers: list[tuple[Any, ...]], layers: dict[int, Layer]) -> _Stored:
    author_kind, finished = answers[0][2:4]
    work, copy = AnnotationSet("", finished), AnnotationSet("")
    for *_, layer_id, is_finished, content, independent in answers:
        layer = layers[layer_id]
        unpack_answer(content, layer, work)
        if not is_finished:
            work.drafts.append(layer.name)
        if independent and independent != content:
            unpack_answer(independent, layer, copy)
    return _Stored(author_kind, work, copy)
