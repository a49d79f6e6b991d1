"""Phrase lists, matched on whole tokens."""

from collections.abc import Iterator

import ahocorasick

from analysis.learners.text import straighten
from annotator.corpus.document import Document
from annotator.corpus.errors import InputError
from annotator.corpus.tokenizer import Range

MAX_PHRASE_LENGTH = 250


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
            pieces.append(gap + _plain(document.text[start:end], ignore_case))
            self.starts[length + len(gap)] = start
            length += len(pieces[-1])
            self.ends[length] = previous_end = end
        self.text = "".join(pieces)


class PhraseList:
    def __init__(self, lines: str, ignore_case: bool) -> None:
        self.ignore_case = ignore_case
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for number, line in enumerate(lines.splitlines(), 1):
            phrase = _plain(line, ignore_case)
            if len(phrase) > MAX_PHRASE_LENGTH:
                raise InputError(
                    f"line {number} is longer than {MAX_PHRASE_LENGTH} characters: "
                    "give one phrase a line"
                )
            self._automaton.add_word(phrase)
        if not len(self._automaton):
            raise InputError("the list has no phrases")
        self._automaton.make_automaton()

    def find(self, plain: PlainText) -> Iterator[Range]:
        """The matches, overlapping ones included."""
        for last, size in self._automaton.iter(plain.text):
            start, end = last + 1 - size, last + 1
            if start in plain.starts and end in plain.ends:
                yield plain.starts[start], plain.ends[end]


def _plain(text: str, ignore_case: bool) -> str:
    return " ".join(straighten(text.casefold() if ignore_case else text).split())
