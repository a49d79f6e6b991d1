"""What becomes of imported work where its author already has some on the document.

A person's answer and gold's are never replaced, even empty ones: finding nothing is an answer.
Predictions can be, if nobody has been shown them, and so can gold that a method decided.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from annotator.corpus.authors import is_method
from annotator.corpus.document import AnnotationSet
from annotator.corpus.packing import pack_answer, unpack_answer
from annotator.corpus.scheme import Layer, Scheme
from annotator.documents.likeness import take_stored_ids
from annotator.documents.replacing import Replacement
from annotator.models import Answer, StoredSet

# The columns of an Answer that does not belong to a set yet.
NewAnswer = dict[str, Any]

_OTHER_WORK = "left out, as its author has other work on the document"
_SHOWN = "left out, as people have seen the model's older one: import it under a new name"
_PREDICTED = "put in place of the model's older one"
_AGGREGATED = "put in place of aggregated gold"


@dataclass
class Joining:
    """One stored set, with its answers by the id of their layer."""

    scheme: Scheme
    row: StoredSet
    stored: dict[int, Answer]
    is_model: bool
    # For a model: whether anyone has had these predictions as suggestions.
    was_shown: bool
    notes: Counter[str]

    def sort(self, answers: list[NewAnswer]) -> tuple[list[NewAnswer], Replacement]:
        """The answers that are new, and those that replace one. The notes count all but the new."""
        layers = [self.scheme.by_id[answer["layer"]] for answer in answers]
        if self._differing(layers, answers):
            self._take_stored_ids(layers, answers)
        differing = self._differing(layers, answers)
        replaced = {
            layer.name
            for layer, answer in zip(layers, answers, strict=True)
            if layer in differing and self._gives_way(layer, answer)
        }
        # Relations go with the spans that they join.
        blocked = {one.name for one in differing if not replaced & {one.name, one.joins}}
        revision = None if self.is_model else self.row.revision
        new = []
        replacement = Replacement(self.row.pk, self.row.document_id, self.row.author_id, revision)
        for layer, answer in zip(layers, answers, strict=True):
            # Relations cannot come in without the spans that they join.
            if layer.name in blocked or layer.joins in blocked:
                self._note(layer, _SHOWN if self.is_model else _OTHER_WORK)
            elif layer in differing or self._confirms(layer, answer):
                self._note(layer, _PREDICTED if self.is_model else _AGGREGATED)
                replacement.answers[self.stored[layer.id].pk] = answer
            elif layer.id in self.stored:
                self._note(layer, "that was already there")
            else:
                new.append(answer)
        for layer in self.scheme.layers if replaced else ():
            if layer.joins in replaced and layer.id in self.stored and layer not in layers:
                whose = "a model" if self.is_model else "an aggregation"
                self._note(layer, f"of {whose} removed with the older spans that it joined")
                replacement.dropped.append(self.stored[layer.id].pk)
        return new, replacement

    def _gives_way(self, layer: Layer, answer: NewAnswer) -> bool:
        if self.is_model:
            return not self.was_shown
        on_top = (self.stored.get(one.id) for one in self.scheme.joining(layer))
        return self._outranks(answer) and all(is_method(one.decided_by) for one in on_top if one)

    def _outranks(self, answer: NewAnswer) -> bool:
        """Whether the stored answer is a method's, and this one is at least as finished."""
        stored = self.stored[answer["layer"]]
        return is_method(stored.decided_by) and answer["finished"] >= stored.finished

    def _confirms(self, layer: Layer, answer: NewAnswer) -> bool:
        """Whether an answer that says what a method did must take its place all the same."""
        if (stored := self.stored.get(layer.id)) is None or not self._outranks(answer):
            return False
        return (answer["decided_by"], answer["finished"]) != (stored.decided_by, stored.finished)

    def _differing(self, layers: list[Layer], answers: list[NewAnswer]) -> list[Layer]:
        return [
            layer
            for layer, answer in zip(layers, answers, strict=True)
            if layer.id in self.stored and self.stored[layer.id].content != answer["content"]
        ]

    def _take_stored_ids(self, layers: list[Layer], answers: list[NewAnswer]) -> None:
        # An independent copy would go on pointing at the file's ids.
        if self.is_model or any(answer["independent"] for answer in answers):
            return
        work, stored = AnnotationSet(""), AnnotationSet("")
        for layer, answer in zip(layers, answers, strict=True):
            unpack_answer(answer["content"], layer, work)
            if layer.id in self.stored:
                unpack_answer(self.stored[layer.id].content, layer, stored)
        take_stored_ids(work, stored, {layer.name: layer.joins for layer in layers})
        for layer, answer in zip(layers, answers, strict=True):
            answer["content"] = pack_answer(work, layer)

    def _note(self, layer: Layer, what: str) -> None:
        self.notes[f"{layer.name} answer {what}"] += 1
