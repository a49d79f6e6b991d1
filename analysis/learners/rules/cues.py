"""The clause or sentence that a discourse cue, such as "because", opens."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from itertools import pairwise

from analysis.learners.rules.rule import Match
from annotator.corpus.document import Document

# A cue before fewer words than this, as in "ever since then", opens no clause.
LEAST_WORDS = 2
# A comma between shorter stretches than this is taken to be in a list.
LEAST_WORDS_ROUND_COMMA = 4
_STOPS = frozenset([";", ":", "—", "–", "--", "-"])
# After a comma, these begin another clause however short it is.
_OPENERS = frozenset({"but", "so", "yet", "which", "i", "you", "he", "she", "it", "we", "they"})
_JOINERS = frozenset(["and", "but", "or"])


class Clauses:
    def __init__(self, document: Document) -> None:
        self._tokens = document.tokenize()[0]
        self._words = [word.casefold() for word in document.words()]
        self._sentences = document.sentence_slices()

    def sentence_opened_by(self, cue: Match) -> Match | None:
        """The whole sentence, if no word of it comes before the cue."""
        token, first, past = self._find(cue.start)
        if any(map(self._is_word, range(token - 1, first - 1, -1))):
            return None
        return Match(self._tokens[first][0], self._tokens[past - 1][1], cue.confidence)

    def clause_opened_by(self, cue: Match, cue_starts: Collection[int]) -> Match | None:
        """The words after the cue, as far as the next cue or the end of the clause."""
        past = self._find(cue.start)[2]
        first = bisect_left(self._tokens, (cue.end,))
        words = list(self._clause(first, past, cue_starts))
        while words and self._words[words[-1]] in _JOINERS:
            words.pop()
        if len(words) < LEAST_WORDS:
            return None
        first, last = self._with_brackets(words[0], words[-1])
        return Match(self._tokens[first][0], self._tokens[last][1], cue.confidence)

    def _clause(self, first: int, past: int, cue_starts: Collection[int]) -> Iterator[int]:
        """The tokens that are words."""
        words = depth = 0
        for token in range(first, past):
            depth += {"(": 1, ")": -1}.get(self._words[token], 0)
            if depth < 0 or (not depth and self._tokens[token][0] in cue_starts):
                return
            if words and not depth and self._ends_clause(token, past, words):
                return
            if self._is_word(token):
                words += 1
                yield token

    def _ends_clause(self, token: int, past: int, words_before: int) -> bool:
        word = self._words[token]
        if word in _STOPS:
            # A hyphen within a word, or a dash within a range, has no space after it.
            return word == "—" or not self._is_joined(token, min(token + 1, past - 1))
        if word != "," or token + 1 == past:
            return False
        ahead = self._words[token + 1 : min(past, token + 1 + LEAST_WORDS_ROUND_COMMA)]
        is_long = len(ahead) == LEAST_WORDS_ROUND_COMMA and all(map(_is_word, ahead))
        return ahead[0] in _OPENERS or (is_long and words_before >= LEAST_WORDS_ROUND_COMMA)

    def _with_brackets(self, first: int, last: int) -> tuple[int, int]:
        """Take in the quotes and brackets that open or close within the clause."""
        inside = self._words[first : last + 1]
        for opener, closer in ("()", "“”"):
            lacking = inside.count(opener) - inside.count(closer)
            last += lacking > 0 and self._words[last + 1 : last + 2] == [closer]
            first -= lacking < 0 and self._words[first - 1] == opener
        return first, last

    def _is_joined(self, *tokens: int) -> bool:
        return all(self._tokens[a][1] == self._tokens[b][0] for a, b in pairwise(tokens))

    def _is_word(self, token: int) -> bool:
        return _is_word(self._words[token])

    def _find(self, offset: int) -> tuple[int, int, int]:
        """The token that starts there, and the range of its sentence's tokens."""
        token = bisect_left(self._tokens, (offset,))
        return token, *self._sentences[bisect_right(self._sentences, token, key=min) - 1]


def _is_word(token: str) -> bool:
    return any(character.isalnum() or character in "%$£€" for character in token)
