"""Choose the part of a corpus to write, and count the rest."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from annotator.corpus.authors import GOLD, author_name, parse_author
from annotator.corpus.document import SPLITS, AnnotationSet, Document
from annotator.corpus.errors import InputError, listing
from annotator.corpus.kinds import KINDS
from annotator.corpus.scheme import Scheme
from annotator.formats.base import Notes
from annotator.formats.losses import note

STATES = ("finished", "unfinished", "skipped")
NO_SPLIT = "none"
SPLIT_CHOICES = (*SPLITS, NO_SPLIT)
# These stand for every author of the kind. Someone who is called so is `person:person`.
AUTHOR_KINDS = (GOLD, "person", "model")
OTHER_AUTHOR = "annotation set left out, as its author was not chosen"


def choice_for(author: str) -> str:
    """What chooses this author and no other."""
    return f"person:{author}" if author in ("person", "model") else author


@dataclass(frozen=True)
class Selection:
    """Where nothing is named, everything is chosen."""

    authors: Collection[str] = ()
    layers: Collection[str] = ()
    states: Collection[str] = ()
    splits: Collection[str] = ()
    # Whether to leave out the documents that have none of the chosen work.
    only_worked: bool = False

    def check(self, scheme: Scheme, authors: Collection[str]) -> None:
        """Raise InputError if it names something that is not there."""
        known = set(map(parse_author, authors))
        for name in self.authors:
            if name not in AUTHOR_KINDS and parse_author(name) not in known:
                raise InputError(f"no work is by {name!r} (the authors: {listing(authors)})")
        for name in self.layers:
            scheme.layer(name)
        for what, given, choices in (
            ("state", self.states, STATES),
            ("split", self.splits, SPLIT_CHOICES),
        ):
            if unknown := set(given).difference(choices):
                raise InputError(f"{min(unknown)!r} is no {what} (there are: {listing(choices)})")

    def takes(self, author: str) -> bool:
        kind, name = parse_author(author)
        names = (kind, f"{kind}:{name}", choice_for(author_name(kind, name)))
        return not self.authors or any(one in self.authors for one in names)

    def apply(
        self, scheme: Scheme, documents: Iterable[Document], notes: Notes
    ) -> tuple[Scheme, Iterator[Document]]:
        """The chosen layers and documents. `notes` is complete once those have been read."""
        if self.layers:
            needed = {scheme.layer(name).joins for name in self.layers}.difference(self.layers)
            for name in sorted(needed.intersection(scheme.by_name)):
                notes[f"layer {name!r} put in, as a chosen layer joins its spans"] += 1
            layers = (one for one in scheme.layers if one.name in (*self.layers, *needed))
            scheme = replace(scheme, layers=tuple(layers))
        if self.authors or self.layers or self.states or self.splits or self.only_worked:
            documents = self._documents(scheme, documents, notes)
        return scheme, iter(documents)

    def _documents(
        self, scheme: Scheme, documents: Iterable[Document], notes: Notes
    ) -> Iterator[Document]:
        taken: dict[str, bool] = {}
        for document in documents:
            for work in document.annotations:
                if work.author not in taken:
                    taken[work.author] = self.takes(work.author)
            sets = [work for work in document.annotations if taken[work.author]]
            note(notes, OTHER_AUTHOR, len(document.annotations) - len(sets))
            if self.splits and (document.split or NO_SPLIT) not in self.splits:
                notes["document left out, as its split was not chosen"] += 1
                continue
            sets = [kept for work in sets if (kept := self._chosen(work, scheme, notes))]
            if self.only_worked and not any(one.layer_names() or one.comments for one in sets):
                notes["document left out, as it has none of the chosen work"] += 1
            else:
                yield replace(document, annotations=sets)

    def _chosen(self, work: AnnotationSet, scheme: Scheme, notes: Notes) -> AnnotationSet | None:
        state = state_of(work)
        if self.states and state not in self.states:
            notes[f"{state} annotation set left out, as that state was not chosen"] += 1
            return None
        drafts = work.drafts if self.states and "unfinished" not in self.states else []
        kept = []
        for name in work.layer_names():
            layer = scheme.by_name.get(name)
            if layer is None:
                notes[f"{name} answer left out, as that layer was not chosen"] += 1
            elif name in drafts or layer.joins in drafts:
                notes[f"unfinished {name} answer left out, as that state was not chosen"] += 1
            else:
                kept.append(name)
        if self.layers and not kept and state != "skipped":
            notes["annotation set left out, as it has none of the chosen layers"] += 1
            return None
        return _narrowed(work, kept) if self.layers or drafts else work


def state_of(work: AnnotationSet) -> str:
    if work.finished:
        return "finished"
    return "skipped" if any(one.kind == "skip" for one in work.comments) else "unfinished"


def _narrowed(work: AnnotationSet, layers: Collection[str]) -> AnnotationSet:
    narrowed = AnnotationSet(
        work.author,
        work.finished,
        confidence={name: one for name, one in work.confidence.items() if name in layers},
        rules={name: one for name, one in work.rules.items() if name in layers},
        drafts=[name for name in work.drafts if name in layers],
        decided_by={name: one for name, one in work.decided_by.items() if name in layers},
        independent=work.independent and _narrowed(work.independent, layers),
        comments=work.comments,
    )
    for kind in KINDS.values():
        answers = kind.answers(work)
        kind.answers(narrowed).update({name: answers[name] for name in answers if name in layers})
    return narrowed
