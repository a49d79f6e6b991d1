"""What the HMM learns: counts of words with tags, and of three states in a row."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from analysis.learners.hmm.arrays import Ints
from analysis.learners.hmm.words import MAX_WORD_LENGTH, Sentences
from annotator.corpus.errors import InputError

MAX_STATES = 2_000
MAX_ENTRIES = 2_000_000
OWN_STATE_WORDS = 300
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
    # A state is a tag within a group of words. Each of these words is a group, numbered from 1.
    # Group 0 holds all other words, and has a state for every tag.
    common_words: list[str]
    # Group, tag: the states of the common words, numbered after those of group 0.
    own_states: bytes
    # Form, tag, count.
    emissions: bytes
    # State, state, state, count.
    trigrams: bytes

    def check(self) -> None:
        """Raise InputError unless a model of bounded size can be built from these counts."""
        groups = self.state_table()[0]
        _require(len(groups) <= RESERVED + MAX_STATES)
        _require(len(set(groups.tolist())) == len(self.common_words) + 1)
        _require(max(map(len, self.words), default=0) <= MAX_WORD_LENGTH)
        _require(bool(self.emissions and self.trigrams))
        if self.emission_table().shape[1] > MAX_ENTRIES:
            raise InputError(
                f"the HMM holds at most {MAX_ENTRIES:,} different pairs of a word and a tag"
            )

    def state_table(self) -> Ints:
        """Every state's group and tag, the reserved states included."""
        tags = np.arange(RESERVED + len(self.tags))
        own = _unpack(self.own_states, [(1, len(self.common_words) + 1), self._tag_range()])
        return np.hstack([[np.zeros_like(tags), tags], own])

    def emission_table(self) -> Ints:
        return _unpack(self.emissions, [(0, 2 * len(self.words)), self._tag_range(), (1, 2**32)])

    def trigram_table(self) -> Ints:
        state = (0, self.state_table().shape[1])
        return _unpack(self.trigrams, [state, state, state, (1, 2**32)])

    def _tag_range(self) -> tuple[int, int]:
        return RESERVED, RESERVED + len(self.tags)


def groups_of(words: Sequence[str], common_words: list[str]) -> Ints:
    own = {word: group for group, word in enumerate(common_words, 1)}
    return np.array([own.get(word.lower(), 0) for word in words], np.intp)


def padded(values: Ints, lengths: Ints, boundary: int) -> Ints:
    """The sentences in one stream, with two boundaries before, between and after them."""
    return np.insert(values, np.repeat(np.append(0, np.cumsum(lengths)), 2), boundary)


def count_states(sentences: Sentences, tags: Ints, names: list[str]) -> Counts:
    """The counts for `sentences`, whose tokens have `tags`: MISSING, or numbers for `names`."""
    if len(names) > MAX_STATES:
        raise InputError(
            f"the layer needs {len(names):,} tags and the HMM has room for {MAX_STATES:,} "
            "(a span label needs up to four)"
        )
    words, forms, lengths = sentences.arrays()
    tagged = tags != MISSING
    common_words = _commonest(words, forms[tagged] // 2)
    groups = groups_of(words, common_words)[forms // 2]
    exists = np.zeros((len(common_words) + 1, RESERVED + len(names)), bool)
    exists[0] = True
    exists[groups[tagged], tags[tagged]] = True
    # With very many tags, only the commonest words have room for their own states.
    room = np.count_nonzero(np.cumsum(exists.sum(axis=1)) <= RESERVED + MAX_STATES)
    exists, groups = exists[:room], np.where(groups < room, groups, 0)
    numbers = np.cumsum(exists).reshape(exists.shape) - 1
    stream = padded(np.where(tagged, numbers[groups, tags], MISSING), lengths, BOUNDARY)
    trigrams = np.stack([stream[:-2], stream[1:-1], stream[2:]])
    between = (trigrams[1] == BOUNDARY) & (trigrams[2] == BOUNDARY)
    return Counts(
        names,
        words,
        common_words[: room - 1],
        _pack([column[exists.shape[1] :] for column in np.nonzero(exists)]),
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
    _require(len(table) % (len(ranges) * _STORED.itemsize) == 0)
    rows = np.frombuffer(table, _STORED).reshape(-1, len(ranges))
    low, high = np.array(ranges).T
    _require(bool(((low <= rows) & (rows < high)).all()))
    return rows.T.astype(np.intp, order="C")


def _require(sound: bool) -> None:
    if not sound:
        raise InputError("the model is damaged: its counts do not fit together")
