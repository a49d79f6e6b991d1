"""What aggregating any kind of layer gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from analysis.measures.answers import Answers
from analysis.measures.counting import Ints, Numbers
from annotator.corpus.document import AnnotationSet, Document

# Of confidences and probabilities, as they are written.
DIGITS = 4


class Option(Struct, omit_defaults=True, gc=False):
    """One answer to an item. Without a label, it is that nothing applies."""

    label: str | None
    votes: int
    probability: float
    # A token, a span, or a relation's source.
    start: int | None = None
    end: int | None = None
    text: str | None = None
    target_start: int | None = None
    target_end: int | None = None
    target_text: str | None = None


class Credit(NamedTuple):
    """For each author: how much of their work is right, out of how much, on how many items."""

    earned: Numbers
    possible: Numbers
    items: Numbers


class Consensus(ABC):
    """Documents go by their index in the answers."""

    answers: Answers

    @abstractmethod
    def decide(self, index: int, document: Document, work: AnnotationSet) -> float:
        """Put the layer's answer into `work`, and return the confidence of its least sure part."""

    @abstractmethod
    def items(self, index: int, document: Document) -> Iterator[list[Option]]:
        """Each item's options, likeliest first."""

    @abstractmethod
    def credit(self) -> Credit:
        """From the items that two or more people answered."""


def edges(group: Ints, groups: int) -> list[int]:
    """Where each group's run begins in a sorted array, and where the last one ends."""
    found: list[int] = np.searchsorted(group, np.arange(groups + 1)).tolist()
    return found
