"""Phrase lists, matched on whole tokens."""

from collections.abc import Iterator, Sequence

import ahocorasick

from analysis.learners.text import straighten
from annotator.corpus.document import Document
from annotator.corpus.errors import InputError
from annotator.corpus.tokenizer import Range

MAX_PHRASE_LENGTH = 250


class PhraseList:
    def __init__(self, lines: str, ignore_case: bool) -> None:
        self._ignore_case = ignore_case
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for number, line in enumerate(lines.splitlines(), 1):
            phrase = self._plain(line)
            if len(phrase) > MAX_PHRASE_LENGTH:
                raise InputError(
                    f"line {number} is longer than {MAX_PHRASE_LENGTH} characters: "
                    "give one phrase a line"
                )
            self._automaton.add_word(phrase)
        if not len(self._automaton):
            raise InputError("the list has no phrases")
        self._automaton.make_automaton()

    def find(self, documents: Sequence[Document]) -> Iterator[list[Range]]:
        """Each document's matches, overlapping ones included."""
        return map(self._matches, documents)

    def _plain(self, text: str) -> str:
        return " ".join(straighten(text.casefold() if self._ignore_case else text).split())

    def _matches(self, document: Document) -> list[Range]:
        # Folding case and spaces moves offsets, so note where each token's edges end up.
        text = document.text
        pieces = []
        starts, ends = {}, {}
        length = previous_end = 0
        for start, end in dict.fromkeys(document.tokenize()[0]):
            gap = ""
            if start > previous_end:
                # No phrase holds a line break, so none runs over text that the tokens leave out.
                gap = " " if text[previous_end:start].isspace() else "\n"
            pieces.append(gap + self._plain(text[start:end]))
            starts[length + len(gap)] = start
            length += len(pieces[-1])
            ends[length] = previous_end = end
        return [
            (starts[last + 1 - size], ends[last + 1])
            for last, size in self._automaton.iter("".join(pieces))
            if last + 1 in ends and last + 1 - size in starts
        ]
