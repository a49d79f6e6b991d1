"""What spans and relations share: each has an id and a label, and is added, updated or deleted."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from operator import itemgetter
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from annotator.corpus.attributes import (
    attribute_objections,
    missing_attributes,
    rekeyed,
    typed_values,
)
from annotator.corpus.document import Document, Relation, Span
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError
from annotator.corpus.kinds.base import Draft, Kind, Unmet
from annotator.corpus.scheme import Layer

Mark = TypeVar("Mark", bound=Span | Relation)


class MarkDraft(Draft[Mark], ABC):
    """Indexed, so that a batch of edits takes time in proportion to its length."""

    # The fields that an "update" may change.
    editable: tuple[str, ...]

    def __init__(
        self, answer: list[Mark], layer: Layer, document: Document, spans: Mapping[str, Span]
    ) -> None:
        super().__init__(answer, layer, document, spans)
        self.marks = {mark.id: mark for mark in answer}
        self._by_identity = {self.identity(mark): mark.id for mark in answer}

    @abstractmethod
    def made(self, edit: Edit) -> Mark:
        """The mark that an "add" describes."""

    @abstractmethod
    def identity(self, mark: Mark) -> Hashable:
        """What makes two marks the same annotation."""

    @abstractmethod
    def check_place(self, mark: Mark) -> None:
        """Raise InputError unless the mark fits the document and the layer's other marks."""

    def answer(self) -> list[Mark]:
        return list(self.marks.values())

    def twin(self, edit: Edit) -> str | None:
        """The id of the mark that is already there, if an "add" describes one."""
        return self._by_identity.get(self.identity(self.made(edit)))

    def apply(self, edit: Edit) -> list[Edit]:
        if edit.op == "add":
            return self._add(self.made(edit))
        if edit.op == "delete":
            return self.delete(edit.needs(edit.id, "id"))
        if edit.op not in ("update", "attribute"):
            return super().apply(edit)
        if (old := self.marks.get(edit.needs(edit.id, "id"))) is None:
            raise InputError(f"there is no {self.layer.kind} {edit.id!r}")
        return self._update(old, edit) if edit.op == "update" else self._set_attribute(old, edit)

    def _add(self, mark: Mark) -> list[Edit]:
        self.layer.label(mark.label)
        if self.identity(mark) in self._by_identity:
            return []
        if mark.id in self.marks:
            raise InputError(f"two {self.layer.kind}s have the id {mark.id!r}")
        self.check_place(mark)
        self.put(mark)
        return [self.edit("delete", id=mark.id)]

    def delete(self, mark_id: str) -> list[Edit]:
        # Deleting what is already gone (from another tab, say) has the wanted result.
        if (old := self.marks.pop(mark_id, None)) is None:
            return []
        self.unindex(old)
        fields = {name: value for name, value in asdict(old).items() if value not in (None, ())}
        fields.pop("confidence", None)
        del fields["rule"]
        return [self.edit("add", **fields)]

    def _update(self, old: Mark, edit: Edit) -> list[Edit]:
        mark = self.updated(old, edit)
        self.layer.label(mark.label)
        self.unindex(old)
        if self.identity(mark) != self.identity(old) and self.identity(mark) in self._by_identity:
            raise InputError(f"the same {self.layer.kind} is already there")
        if self.identity(replace(mark, label=old.label)) != self.identity(old):
            self.check_place(mark)
        self.put(mark)
        before: dict[str, Any] = {
            field: {} if (was := getattr(old, field)) is None else was
            for field in self.editable
            if getattr(edit, field) is not None or getattr(old, field) != getattr(mark, field)
        }
        return [self.edit("update", id=old.id, origin=old.origin, **before)]

    def updated(self, mark: Mark, edit: Edit) -> Mark:
        changes: dict[str, Any] = {
            field: value for field in self.editable if (value := getattr(edit, field)) is not None
        }
        if mark.origin != "made":
            # An edit says "accepted" when it undoes a correction.
            changes["origin"] = "accepted" if edit.origin == "accepted" else "corrected"
        return replace(mark, **changes)

    def _set_attribute(self, mark: Mark, edit: Edit) -> list[Edit]:
        name = edit.needs(edit.name, "name")
        attributes = dict(mark.attributes or {})
        before = attributes.pop(name, None)
        if edit.value is not None:
            attributes[name] = edit.value
        self.marks[mark.id] = replace(mark, attributes=attributes or None)
        return [self.edit("attribute", id=mark.id, name=name, value=before)]

    def put(self, mark: Mark) -> None:
        self.marks[mark.id] = mark
        self._by_identity[self.identity(mark)] = mark.id

    def unindex(self, mark: Mark) -> None:
        if self._by_identity.get(identity := self.identity(mark)) == mark.id:
            del self._by_identity[identity]

    def objections(self, edit: Edit, undo: list[Edit]) -> Iterator[str]:
        mark = self.marks.get(edit.id or edit.key) if edit.layer == self.layer.name else None
        if mark and mark.attributes and undo:
            # Values that it already had may be older than the scheme, and are left alone.
            given = {edit.name or "": edit.value} if edit.op == "attribute" else edit.attributes
            new = {name for name, *_ in typed_values(given) - typed_values(undo[0].attributes)}
            yield from attribute_objections(mark, self.layer, new, relabelled=bool(edit.label))


class MarkKind(Kind[Mark]):
    def labels(self, answer: list[Mark]) -> Sequence[str]:
        return [mark.label for mark in answer]

    def relabelled(self, answer: list[Mark], names: Mapping[str, str]) -> list[Mark]:
        return [
            replace(mark, label=names[mark.label]) if mark.label in names else mark
            for mark in answer
        ]

    def ids(self, answer: list[Mark]) -> list[str]:
        """Each mark's id, with a new one where it has none, so that an edit can point at it."""
        taken = {mark.id for mark in answer}
        fresh = (new for n in count(1) if (new := f"{self.name[0]}{n}") not in taken)
        return [mark.id or next(fresh) for mark in answer]

    def details(self, mark: Mark, layer: Layer) -> dict[str, Any]:
        """The mark's optional fields. Most marks have none, so they are packed by name."""
        details: dict[str, Any] = {}
        if mark.attributes is not None:
            details["attributes"] = rekeyed(mark.attributes, layer.attribute_ids)
        if mark.confidence is not None:
            details["confidence"] = mark.confidence
        if mark.origin != "made":
            details["origin"] = mark.origin
        if mark.rule:
            details["rule"] = mark.rule
        return details

    def check_ids(self, answer: list[Mark]) -> None:
        seen = set()
        for mark in answer:
            if mark.id and mark.id in seen:
                raise InputError(f"two {self.name}s have the id {mark.id!r}")
            seen.add(mark.id)

    def label_ids(self, packed: Any) -> Iterable[int]:
        return map(itemgetter(2), packed)

    def named(self, marks: list[Mark], layer: Layer) -> list[Mark]:
        """Marks just unpacked, with each attribute under the name that it has now."""
        for mark in marks if layer.attribute_names else ():
            mark.attributes = mark.attributes and rekeyed(mark.attributes, layer.attribute_names)
        return marks

    def unanswered(self, mark: Mark, layer: Layer, start: int) -> Iterator[Unmet]:
        for name in missing_attributes(mark, layer):
            yield Unmet(f"a {mark.label} {layer.kind} needs its {name!r}", start)
