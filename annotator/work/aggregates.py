"""Store an aggregation's results as gold, and take them back.

Only an answer that is absent, or that a method decided, is ever touched. That is settled while the
sets are held, so a curator's save comes wholly before or wholly after.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone
from msgspec.structs import replace

from annotator.corpus.authors import GOLD, METHOD, by_method, is_method
from annotator.corpus.document import AnnotationSet, Document, Span, text_hash
from annotator.corpus.editing import has_constraints, unmet
from annotator.corpus.errors import InputError
from annotator.corpus.packing import pack_answer, unpack_answer
from annotator.corpus.scheme import Layer, Scheme
from annotator.documents.inserting import insert_rows
from annotator.documents.reading import gold_of, id_chunks, project_documents
from annotator.documents.rows import TEXT_COLUMNS, from_columns
from annotator.models import Answer, Author, Job, LoggedEdit, Project, StoredSet
from annotator.transactions import hold_project
from annotator.work.gold import reinstate

# The first two were written. The others were left: a curator or an import has decided the answer
# or one that goes with it, a curator has skipped the document, an import is adding to its gold, or
# its tokens have changed since the answers were read.
Outcome = Literal["finished", "draft", "decided", "skipped", "importing", "retokenized"]


class _Stored(NamedTuple):
    finished: bool
    content: bytes
    decided_by: str


@dataclass
class _Gold:
    """Gold's set on one document. Its answers are by the id of their layer."""

    pk: int = 0
    finished: bool = False
    skipped: bool = False
    importing: bool = False
    answers: dict[int, _Stored] = field(default_factory=dict)
    answer_ids: dict[int, int] = field(default_factory=dict)

    def gives_way(self, layer: Layer, scheme: Scheme) -> bool:
        """Whether nobody but a method has decided the layer, or any that joins its spans."""
        answers = (self.answers.get(one.id) for one in (layer, *scheme.joining(layer)))
        return all(is_method(one.decided_by) for one in answers if one)

    def holds(self, layer: Layer, answer: _Stored) -> bool:
        """Whether it is there already and, if it is finished, counts."""
        is_there = layer.id in self.answer_ids and self.answers[layer.id] == answer
        return is_there and self.finished >= answer.finished

    def make_room(self, layer: Layer, content: bytes, scheme: Scheme) -> list[int]:
        """The answers to delete. Relations cannot outlast the spans that they join."""
        old = self.answers.get(layer.id)
        layers = [layer, *(scheme.joining(layer) if old and old.content != content else ())]
        return [self.answer_ids.pop(one.id) for one in layers if one.id in self.answer_ids]


def token_versions(project: Project) -> dict[int, int]:
    """For `store_aggregates`, and to be taken before the answers are read. Absent means 0."""
    rows = project_documents(project).filter(splices__isnull=False).values_list("pk", "splices")
    return {pk: len(splices or ()) for pk, splices in rows}


def store_aggregates(
    project: Project,
    layers: Sequence[Layer],
    method: str,
    works: Mapping[int, AnnotationSet],
    versions: Mapping[int, int],
) -> dict[int, dict[str, Outcome]]:
    """Make each of a few hundred `works` the gold of its document, in one transaction.

    `layers` is one layer, or a span layer and layers that join it. Returns what became of each
    answer, by the document's id and the layer's name.
    """
    scheme, decided_by = project.scheme, by_method(method)
    gold = gold_of(project)
    for layer in layers:
        if any(one not in layers for one in scheme.with_joined(layer)):
            raise InputError(f"{layer.name!r} can be stored only with the spans that it joins")
    layers = sorted(layers, key=lambda one: one.kind != "span")
    made = {pk: _Aggregate(work, layers) for pk, work in works.items()}
    documents = project_documents(project).filter(pk__in=made)
    if any(map(has_constraints, layers)):
        for row in documents.values("id", "splices", *TEXT_COLUMNS):
            pk, version = row.pop("id"), len(row.pop("splices") or ())
            if version == versions.get(pk, 0):
                made[pk].check(from_columns(row))
    outcomes: dict[int, dict[str, Outcome]] = {}
    dropped: list[int] = []
    added: list[tuple[int, dict[str, Any]]] = []
    with transaction.atomic():
        held = _hold(gold, project, made)
        for pk, splices in documents.values_list("pk", "splices"):
            now, aggregate = held.get(pk, _Gold()), made[pk]
            if why := _obstacle(now, len(splices or ()) != versions.get(pk, 0)):
                outcomes[pk] = {layer.name: why for layer in aggregate.layers}
                continue
            outcomes[pk] = {layer.name: "decided" for layer in aggregate.layers}
            for layer, finished, content in aggregate.fitted(now, scheme):
                outcomes[pk][layer.name] = "finished" if finished else "draft"
                answer = _Stored(finished, content, decided_by)
                if not now.holds(layer, answer):
                    dropped += now.make_room(layer, content, scheme)
                    added.append((pk, {"layer": layer.id, **answer._asdict()}))
        changed = {pk for pk, _ in added}
        new = sorted(changed - held.keys())
        insert_rows(StoredSet, [{"document_id": pk, "author_id": gold.pk} for pk in new])
        sets = StoredSet.with_staged.filter(author=gold, document__in=changed)
        ids = dict(sets.values_list("document", "pk"))
        Answer.with_staged.filter(pk__in=dropped).delete()
        insert_rows(Answer, [answer | {"set_id": ids[pk]} for pk, answer in added])
        _settle(sets, held, scheme)
    return outcomes


def withdraw_aggregates(
    project: Project, layers: Sequence[Layer], only: Collection[int] | None = None
) -> Counter[str]:
    """Delete what methods decided in these layers, and in those that join their spans.

    Counts the answers "withdrawn", and those "kept" under a curator's or an import's work. `only`
    names a few documents to do it on.
    """
    scheme, gold = project.scheme, gold_of(project)
    group = {one.id: one for layer in layers for one in (layer, *scheme.joining(layer))}
    aggregated = Answer.objects.filter(
        set__author=gold, layer__in=group, decided_by__startswith=METHOD
    )
    documents = project_documents(project).filter(pk__in=aggregated.values("set__document"))
    documents = documents if only is None else documents.filter(pk__in=only)
    counts = Counter(withdrawn=0, kept=0)
    for chunk in id_chunks(documents, weighed=False):
        with transaction.atomic():
            held, dropped, changed = _hold(gold, project, chunk), [], set()
            for now in held.values():
                for pk in group.keys() & now.answers.keys():
                    if not now.importing and now.gives_way(group[pk], scheme):
                        dropped.append(now.answer_ids[pk])
                        changed.add(now.pk)
                    else:
                        counts["kept"] += is_method(now.answers[pk].decided_by)
            Answer.with_staged.filter(pk__in=dropped).delete()
            counts["withdrawn"] += len(dropped)
            sets = StoredSet.with_staged.filter(pk__in=changed)
            _settle(sets, held, scheme)
            answers = Answer.with_staged.filter(set=OuterRef("pk"))
            log = LoggedEdit.objects.filter(set=OuterRef("pk"))
            sets.filter(~Exists(answers), ~Exists(log), comments__isnull=True).delete()
    return counts


class _Aggregate:
    """One document's answers, packed before the transaction so that it stays short."""

    def __init__(self, work: AnnotationSet, layers: Sequence[Layer]) -> None:
        self.layers = [layer for layer in layers if layer.name in work.layer_names()]
        self._finished = {layer.name for layer in self.layers if work.has_finished(layer.name)}
        self._work = work = replace(
            work, spans=dict(work.spans), relations=dict(work.relations), chains=dict(work.chains)
        )
        ids: dict[str | int, str] = {}
        for layer in self.layers:
            if layer.kind == "span":
                spans = work.spans[layer.name]
                work.spans[layer.name] = [replace(one, id=_span_id(one, layer)) for one in spans]
                ids = {
                    old.id: new.id for old, new in zip(spans, work.spans[layer.name], strict=True)
                }
            elif layer.joins:
                _rejoin(work, work, layer, ids)
        self._contents = {layer.id: pack_answer(work, layer) for layer in self.layers}

    def check(self, document: Document) -> None:
        """Finished work always meets the constraints, so what does not is left to a curator."""
        self._finished -= {layer.name for layer, _ in unmet(self.layers, self._work, document)}

    def fitted(self, now: _Gold, scheme: Scheme) -> list[tuple[Layer, bool, bytes]]:
        """The answers that may be stored there, each with whether it is finished."""
        fitted = []
        for layer in self.layers:
            if not now.gives_way(layer, scheme):
                continue
            finished, content = layer.name in self._finished, self._contents[layer.id]
            joined = scheme.by_name.get(layer.joins)
            if joined and now.gives_way(joined, scheme):
                finished &= joined.name in self._finished
            elif joined:
                spans = now.answers.get(joined.id)
                if not (spans and (content := self._on_stored(spans.content, joined, layer))):
                    continue
                finished &= spans.finished
            fitted.append((layer, finished, content))
        return fitted

    def _on_stored(self, spans: bytes, joined: Layer, layer: Layer) -> bytes:
        """The answer, joining the stored spans. Empty unless those are the ones aggregated."""
        stored = AnnotationSet(GOLD)
        unpack_answer(spans, joined, stored)
        ids: dict[str | int, str] = {
            _span_id(one, joined): one.id for one in stored.spans[joined.name]
        }
        if ids.keys() != {one.id for one in self._work.spans[joined.name]}:
            return b""
        _rejoin(self._work, stored, layer, ids)
        return pack_answer(stored, layer)


# An id comes from what the annotation says. So an edit from a page that still shows an earlier
# aggregate reaches the same annotation, or none.
def _span_id(span: Span, layer: Layer) -> str:
    gaps = f"-{text_hash(repr(span.fragments))[:8]}" if span.fragments else ""
    return f"{span.start}-{span.end}-{layer.ids[span.label]}{gaps}"


def _rejoin(
    work: AnnotationSet, into: AnnotationSet, layer: Layer, ids: Mapping[str | int, str]
) -> None:
    """Copy an answer, pointing at spans by their new `ids`. Tokens have none, and stay."""
    if layer.kind == "chain":
        into.chains[layer.name] = [[ids[one] for one in chain] for chain in work.chains[layer.name]]
        return
    joined = []
    for link in work.relations[layer.name]:
        source, target = (ids[end] if ids else end for end in (link.source, link.target))
        link_id = text_hash(f"{source} {target} {layer.ids[link.label]}")[:12]
        joined.append(replace(link, source=source, target=target, id=link_id))
    into.relations[layer.name] = joined


def _obstacle(now: _Gold, is_retokenized: bool) -> Outcome | None:
    if now.importing:
        return "importing"
    if now.skipped:
        return "skipped"
    return "retokenized" if is_retokenized else None


def _hold(gold: Author, project: Project, document_ids: Collection[int]) -> dict[int, _Gold]:
    """Keep other writers from gold on these documents, and read it."""
    hold_project(project.pk)
    sets = StoredSet.with_staged.filter(author=gold, document__in=document_ids)
    if not Project.objects.filter(pk=project.pk, scheme_version=project.scheme_version).exists():
        raise InputError("the scheme has changed in the meantime: try again")
    held, by_set = {}, {}
    columns = ("document", "pk", "finished", "skipped", "job__state")
    for document, pk, finished, skipped, job in sets.values_list(*columns):
        held[document] = by_set[pk] = _Gold(pk, finished, skipped, job in Job.UNPUBLISHED)
    answers = Answer.with_staged.filter(set__in=by_set)
    for pk, set_id, layer, job, *stored in answers.values_list(
        "pk", "set", "layer", "job__state", *_Stored._fields
    ):
        by_set[set_id].answer_ids[layer] = pk
        by_set[set_id].answers[layer] = _Stored(*stored)
        by_set[set_id].importing |= job in Job.UNPUBLISHED
    return held


def _settle(sets: QuerySet[StoredSet], before: dict[int, _Gold], scheme: Scheme) -> None:
    """Bring sets into line with their new answers. The revision tells an open editor to look."""
    reopened = [
        one.pk
        for one in before.values()
        if not one.finished and any(answer.finished for answer in one.answers.values())
    ]
    for stored in sets.filter(pk__in=reopened).select_related("document"):
        reinstate(stored.document, stored, scheme)
    finished = Exists(Answer.with_staged.filter(set=OuterRef("pk"), finished=True))
    sets.update(finished=finished, revision=F("revision") + 1, edited_at=timezone.now())
