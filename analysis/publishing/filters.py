"""The part of a corpus that a report is about."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from annotator.corpus.document import TIEBREAK, Document
from annotator.corpus.metadata import ROUND, has_value, round_name
from annotator.formats.selection import NO_SPLIT


def has_tiebreak(document: Document) -> bool:
    return any(work.finished and work.counts([TIEBREAK]) for work in document.annotations)


@dataclass(frozen=True)
class Filters:
    """Where nothing is named, everything is chosen."""

    people: Collection[str] = ()
    without: Collection[str] = ()
    rounds: Collection[str] = ()
    splits: Collection[str] = ()
    # Fields and values. A document needs one of the values of each field.
    meta: Collection[tuple[str, str]] = ()
    # "yes" for the documents on which a tiebreaker has finished, and "no" for the others.
    tiebreak: Collection[str] = ()

    @cached_property
    def fields(self) -> dict[str, list[str]]:
        fields: dict[str, list[str]] = {}
        for field, value in self.meta:
            fields.setdefault(field, []).append(value)
        return fields

    @cached_property
    def narrows_people(self) -> bool:
        return bool(self.people or self.without)

    @cached_property
    def narrows_documents(self) -> bool:
        return bool(self.rounds or self.splits or self.meta or self.tiebreak)

    def takes_person(self, name: str) -> bool:
        return name not in self.without and (not self.people or name in self.people)

    def takes(self, document: Document) -> bool:
        if self.splits and (document.split or NO_SPLIT) not in self.splits:
            return False
        if self.rounds and round_name(document.meta.get(ROUND)) not in self.rounds:
            return False
        if self.tiebreak and ("yes" if has_tiebreak(document) else "no") not in self.tiebreak:
            return False
        return all(
            any(has_value(document.meta, field, value) for value in values)
            for field, values in self.fields.items()
        )
