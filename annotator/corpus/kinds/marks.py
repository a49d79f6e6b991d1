"""What spans and relations share: each has an id and a label, and is added, updated or deleted."""

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from itertools import count
from typing import Any, TypeVar

from msgspec.structs import replace

from annotator.corpus.document import AnnotationSet, Document, Relation, Span
from annotator.corpus.edits import Edit
from annotator.corpus.errors import InputError
from annotator.corpus.kinds.base import Kind
from annotator.corpus.scheme import Layer

Mark = TypeVar("Mark", bound=Span | Relation)


class MarkKind(Kind[Mark]):
    # The fields that an "update" may change.
    editable: tuple[str, ...]

    @abstractmethod
    def made(self, edit: Edit) -> Mark:
        """The mark that an "add" describes."""

    @abstractmethod
    def identity(self, mark: Mark, layer: Layer) -> Hashable:
        """What makes two marks the same annotation."""

    @abstractmethod
    def check_edited(
        self, mark: Mark, layer: Layer, work: AnnotationSet, document: Document
    ) -> None:
        """Raise InputError unless a person may make this mark."""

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

    def details(self, mark: Mark) -> dict[str, Any]:
        """The mark's optional fields. Most marks have none, so they are packed by name."""
        details: dict[str, Any] = {}
        if mark.attributes is not None:
            details["attributes"] = mark.attributes
        if mark.confidence is not None:
            details["confidence"] = mark.confidence
        if mark.origin != "made":
            details["origin"] = mark.origin
        return details

    def check_ids(self, answer: list[Mark]) -> None:
        seen = set()
        for mark in answer:
            if mark.id and mark.id in seen:
                raise InputError(f"two {self.name}s have the id {mark.id!r}")
            seen.add(mark.id)

    def apply(self, edit: Edit, layer: Layer, work: AnnotationSet, document: Document) -> None:
        answer = self.answers(work)[layer.name]
        if edit.op == "delete":
            # Deleting what is already gone (from another tab, say) has the wanted result.
            gone = edit.needs(edit.id, "id")
            answer[:] = [mark for mark in answer if mark.id != gone]
        elif edit.op == "add":
            mark = self.made(edit)
            self.check_edited(mark, layer, work, document)
            if self._twin(mark, layer, answer) is None:
                answer.append(mark)
                self.check_ids(answer)
        elif edit.op == "update":
            index = self._index(edit.needs(edit.id, "id"), answer)
            mark = self.updated(answer[index], edit)
            self.check_edited(mark, layer, work, document)
            if self._twin(mark, layer, answer) not in (None, index):
                raise InputError(f"the same {self.name} is already there")
            answer[index] = mark
        else:
            super().apply(edit, layer, work, document)

    def updated(self, mark: Mark, edit: Edit) -> Mark:
        changes: dict[str, Any] = {
            field: value for field in self.editable if (value := getattr(edit, field)) is not None
        }
        return replace(mark, **changes, origin="made" if mark.origin == "made" else "corrected")

    def _index(self, mark_id: str, answer: list[Mark]) -> int:
        for index, mark in enumerate(answer):
            if mark.id == mark_id:
                return index
        raise InputError(f"there is no {self.name} {mark_id!r}")

    def _twin(self, mark: Mark, layer: Layer, answer: list[Mark]) -> int | None:
        identity = self.identity(mark, layer)
        twins = (n for n, other in enumerate(answer) if self.identity(other, layer) == identity)
        return next(twins, None)
