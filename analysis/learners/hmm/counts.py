"""What the HMM learns: counts of words with tags, and of three states in a row."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from analysis.learners.hmm.arrays import Ints
from analysis.learners.hmm.words import Sentences, case_of
from annotator.corpus.errors import InputError

MAX_STATES = 2_000
OWN_STATE_WORDS = 100
OWN_STATE_MIN_COUNT = 20

# The states around a sentence, and of a token without a tag. Each is also a tag of that number.
BOUNDARY, MISSING = 0, 1
RESERVED = 2

_STORED = np.dtype("<u4")


class Counts(Struct):
    """Each table is rows of little-endian 32-bit numbers, in sorted order."""

    # Numbered from RESERVED.
    tags: list[str]
    words: list[str]
    # A state is a tag within a group of words. There are `cases` groups that any word may be in,
    # and then one for each of the commonest words.
    cases: int
    common_words: list[str]
    # Group, tag. Numbered from RESERVED.
    states: bytes
    # Form, tag, count.
    emissions: bytes
    # State, state, state, count.
    trigrams: bytes

    def state_table(self) -> Ints:
        """Every state's group and tag, the reserved states included."""
        groups = self.cases + len(self.common_words)
        stored = _unpack(self.states, [(0, groups), self._tag_range()])
        return np.hstack([[[groups, groups], [BOUNDARY, MISSING]], stored])

    def emission_table(self) -> Ints:
        return _unpack(self.emissions, [(0, 2 * len(self.words)), self._tag_range(), (1, 2**32)])

    def trigram_table(self) -> Ints:
        state = (0, self.state_table().shape[1])
        return _unpack(self.trigrams, [state, state, state, (1, 2**32)])

    def _tag_range(self) -> tuple[int, int]:
        return RESERVED, RESERVED + len(self.tags)


def groups_of(words: Sequence[str], cases: int, common_words: list[str]) -> Ints:
    own = {word: group for group, word in enumerate(common_words, cases)}
    return np.array([own.get(word.lower()) or min(case_of(word), cases - 1) for word in words], int)


def padded(values: Ints, lengths: Ints, boundary: int) -> Ints:
    """The sentences in one stream, with two boundaries before, between and after them."""
    return np.insert(values, np.repeat(np.append(0, np.cumsum(lengths)), 2), boundary)


def count(sentences: Sentences, tags: Ints, names: list[str], cases: int) -> Counts:
    """The counts for `sentences`, whose tokens have `tags`: MISSING, or numbers for `names`."""
    if len(names) > MAX_STATES:
        raise InputError(
            f"the layer needs {len(names):,} tags and the HMM has room for {MAX_STATES:,} "
            "(a span label needs up to four)"
        )
    words, forms, lengths = sentences.arrays()
    tagged = tags != MISSING
    width = RESERVED + len(names)
    common = _commonest(words, forms[tagged] // 2)
    # With very many tags there is no room to split them, first by word and then by case.
    for cases, common_words in ((cases, common), (cases, []), (1, [])):  # noqa: B020
        groups = groups_of(words, cases, common_words)[forms // 2]
        exists = np.zeros((cases + len(common_words), width), bool)
        exists[:cases, RESERVED:] = True
        exists[groups[tagged], tags[tagged]] = True
        if exists.sum() <= MAX_STATES:
            break
    numbers = np.cumsum(exists).reshape(exists.shape) + RESERVED - 1
    stream = padded(np.where(tagged, numbers[groups, tags], MISSING), lengths, BOUNDARY)
    trigrams = np.stack([stream[:-2], stream[1:-1], stream[2:]])
    between = (trigrams[1] == BOUNDARY) & (trigrams[2] == BOUNDARY)
    return Counts(
        names,
        words,
        cases,
        common_words,
        _pack(np.nonzero(exists)),
        _tally(np.stack([forms, tags])[:, tagged]),
        _tally(trigrams[:, ~between & (trigrams[2] != MISSING)]),
    )


def _commonest(words: list[str], tokens: Ints) -> list[str]:
    counts: Counter[str] = Counter()
    for word, times in zip(words, np.bincount(tokens).tolist(), strict=False):
        counts[word.lower()] += times
    commonest = counts.most_common(OWN_STATE_WORDS)
    return [word for word, times in commonest if times >= OWN_STATE_MIN_COUNT]


def _tally(columns: Ints) -> bytes:
    shape = tuple(columns.max(axis=1) + 1)
    cells, counts = np.unique(np.ravel_multi_index(tuple(columns), shape), return_counts=True)
    return _pack([*np.unravel_index(cells, shape), counts])


def _pack(columns: Sequence[Ints]) -> bytes:
    return np.column_stack(columns).astype(_STORED).tobytes()


def _unpack(table: bytes, ranges: list[tuple[int, int]]) -> Ints:
    """The columns of a table, each of which must lie in its range."""
    check(bool(table) and len(table) % (len(ranges) * _STORED.itemsize) == 0)
    rows = np.frombuffer(table, _STORED).reshape(-1, len(ranges))
    low, high = np.array(ranges).T
    check(bool(((low <= rows) & (rows < high)).all()))
    return rows.T.astype(np.intp, order="C")


def check(sound: bool) -> None:
    if not sound:
        raise InputError("the model is damaged: its counts do not fit together")
