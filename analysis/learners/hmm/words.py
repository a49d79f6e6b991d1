"""Tokens as the HMM sees them."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np

from analysis.learners.text import shape_of, straighten
from analysis.measures.counting import Ints, starts
from annotator.corpus.document import Document

# Longer sentences are cut, which bounds the memory that decoding one takes.
MAX_SENTENCE_LENGTH = 2_000
MAX_WORD_LENGTH = 40
LONGEST_SUFFIX = 4

_EMAIL = re.compile(r".@|@.*\.")
_URL = re.compile(r"://|^www\.|\w\.(?:com|org|net|edu|gov)\b|\.[a-z]{2,4}/", re.IGNORECASE)
_DIGIT = re.compile(r"\d")


def spelling(token: str) -> str:
    """The token with nothing left that tells one address or long number from another."""
    if len(token) > MAX_WORD_LENGTH:
        token = token[: MAX_WORD_LENGTH // 2] + token[-MAX_WORD_LENGTH // 2 :]
    if token.isalpha():
        return token
    if _EMAIL.search(token):
        return "<e-mail>"
    if _URL.search(token):
        return "<url>"
    masked, digits = _DIGIT.subn("0", token)
    return straighten(masked if digits > 2 else token)


def case_of(word: str, opens_sentence: bool) -> str:
    if not word[:1].isupper():
        return "lower"
    case = "upper" if len(word) > 1 and word.isupper() else "title"
    return f"opening {case}" if opens_sentence else case


def descriptions(words: list[str], cases: list[str], scant: bool) -> Iterator[list[str]]:
    """Ever closer descriptions of each word: its shape, then its shape with longer suffixes."""
    if scant:
        yield [
            f"{case} {any(map(str.isdigit, word))} {any(map(str.isalpha, word))}"
            for case, word in zip(cases, words, strict=True)
        ]
    shapes = [f"{case} {shape_of(word)} " for case, word in zip(cases, words, strict=True)]
    yield shapes
    for size in range(1, LONGEST_SUFFIX + 1):
        yield [shape + word[-size:].lower() for shape, word in zip(shapes, words, strict=True)]


class Sentences:
    """The tokens of many documents, as numbers."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._tokens = array("i")
        self._lengths: list[int] = []

    def add(self, document: Document) -> int:
        """Gives the number of sentences that this adds."""
        before = len(self._lengths)
        self._tokens.extend(map(self._numbers.__getitem__, document.words()))
        for first, past in document.sentence_slices():
            whole, rest = divmod(past - first - 1, MAX_SENTENCE_LENGTH)
            self._lengths += [MAX_SENTENCE_LENGTH] * whole + [rest + 1]
        return len(self._lengths) - before

    def arrays(self) -> tuple[list[str], Ints, Ints]:
        """The words in sorted order, each token's *form*, and each sentence's length.

        A form is twice the word's index, plus one for a capital that opens a sentence, which says
        less about a word than a capital elsewhere.
        """
        spellings = [spelling(token) for token in self._numbers]
        words = sorted(set(spellings))
        index = {word: number for number, word in enumerate(words)}
        tokens = np.array([index[word] for word in spellings], np.intp)[np.asarray(self._tokens)]
        lengths = np.array(self._lengths, np.intp)
        openers = starts(lengths)
        forms = 2 * tokens
        forms[openers] += np.array([word[:1].isupper() for word in words], bool)[tokens[openers]]
        return words, forms, lengths
