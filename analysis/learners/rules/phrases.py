"""Phrase lists, matched on whole tokens."""

import re
from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

import ahocorasick

from analysis.learners.rules.clock import Clock
from analysis.learners.text import straighten
from annotator.corpus.document import Document
from annotator.corpus.errors import InputError

MAX_PHRASE_LENGTH = 250
_HITS_BETWEEN_CHECKS = 4096
_CONFIDENCE = re.compile(r" = ?([0-9]{1,3}(?:\.[0-9]{1,9})?) ?%$")

Value = TypeVar("Value")


class PlainText:
    """A document spelled as phrases are, and where its tokens' edges came from.

    Folding case and spaces moves offsets: "ß" becomes "ss".
    """

    def __init__(self, document: Document, ignore_case: bool) -> None:
        self.starts: dict[int, int] = {}
        self.ends: dict[int, int] = {}
        pieces = []
        length = previous_end = 0
        for start, end in dict.fromkeys(document.tokenize()[0]):
            gap = ""
            if start > previous_end:
                # No phrase holds a line break, so none runs over text that the tokens leave out.
                gap = " " if document.text[previous_end:start].isspace() else "\n"
            pieces.append(gap + plain(document.text[start:end], ignore_case))
            self.starts[length + len(gap)] = start
            length += len(pieces[-1])
            self.ends[length] = previous_end = end
        self.text = "".join(pieces)


class PhraseList(Generic[Value]):
    """Phrases, spelled as `plain` spells them, each with a value that its matches carry."""

    def __init__(self, phrases: Mapping[str, Value], ignore_case: bool) -> None:
        self.ignore_case = ignore_case
        self._automaton = ahocorasick.Automaton()
        for phrase, value in phrases.items():
            self._automaton.add_word(phrase, (len(phrase), value))
        self._automaton.make_automaton()

    def find(self, text: PlainText, clock: Clock) -> Iterator[tuple[int, int, Value]]:
        """The matches, overlapping ones included."""
        hits = self._automaton.iter(text.text) if len(self._automaton) else ()
        for number, (last, (size, value)) in enumerate(hits, 1):
            if not number % _HITS_BETWEEN_CHECKS:
                clock.check("look for phrases that lie within one another, as a, aa and aaa do")
            start, end = last + 1 - size, last + 1
            if start in text.starts and end in text.ends:
                yield text.starts[start], text.ends[end], value


def read_phrases(lines: str, ignore_case: bool) -> PhraseList[float | None]:
    """A list as people write it: a phrase a line, perhaps with a confidence, as in "Acme = 90%"."""
    phrases: dict[str, float | None] = {}
    for number, line in enumerate(lines.splitlines(), 1):
        phrase, confidence = plain(line, ignore_case), None
        if rated := _CONFIDENCE.search(phrase):
            phrase, confidence = phrase[: rated.start()], round(float(rated[1]) / 100, 3)
        if len(phrase) > MAX_PHRASE_LENGTH:
            raise InputError(
                f"line {number} is longer than {MAX_PHRASE_LENGTH} characters: "
                "give one phrase a line"
            )
        if confidence and confidence > 1:
            raise InputError(f"line {number} has a confidence of more than 100%")
        if phrase:
            phrases.setdefault(phrase, confidence)
    if not phrases:
        raise InputError("the list has no phrases")
    return PhraseList(phrases, ignore_case)


def phrase_line(phrase: str, confidence: float | None) -> str:
    return phrase if confidence is None else f"{phrase} = {confidence:.0%}"


def plain(text: str, ignore_case: bool = False) -> str:
    return " ".join(straighten(text.casefold() if ignore_case else text).split())
