"""Which states a word may take, and how well it fits each."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from analysis.learners.hmm.arrays import CountTable, Floats, Ints
from analysis.learners.hmm.counts import RESERVED, Counts, groups_of
from analysis.learners.hmm.viterbi import Candidates
from analysis.learners.hmm.words import case_of, shape_of

RARE = 10
SUFFIXES = 4
SUFFIX_CAUTION = 4.0
FOLD_CAUTION = 2.0
WORD_CAUTION = 0.5
MAX_CANDIDATES = 8
MIN_SHARE = 1e-3
CELLS_PER_BATCH = 200_000


def _clues(words: Sequence[str], opens: Ints) -> list[list[str]]:
    """Ever more specific descriptions of each word."""
    cases = [f"{case_of(w)}{o}" for w, o in zip(words, opens.tolist(), strict=True)]
    shapes = [case + shape_of(word) for case, word in zip(cases, words, strict=True)]
    [f"{s} {w.lower()}" for s, w in zip(shapes, words, strict=True)]
    return [cases, shapes] + [
        [s + " " + w[-n:].lower() for s, w in zip(shapes, words, strict=False)] for n in range(1, SUFFIXES + 1)
    ]


class _Clue:
    def __init__(self, keys: list[str], tags: Ints, counts: Ints) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        contexts = np.array([self._numbers[key] for key in keys], np.intp)
        self._table = CountTable(contexts, tags, counts, len(self._numbers))

    def refine(self, estimates: Floats, keys: Sequence[str], caution: float) -> Floats:
        contexts = np.array([self._numbers.get(key, -1) for key in keys], np.intp)
        return self._table.refine(estimates, contexts, caution)


class Emissions:
    def __init__(self, counts: Counts, prior: Floats) -> None:
        self._counts = counts
        self._prior = prior
        forms, tags, times = counts.emission_table()
        groups, state_tags = counts.state_table()
        width = RESERVED + len(counts.tags)
        self._states = np.zeros((groups[0], width), np.intp)
        self._states[groups[RESERVED:], state_tags[RESERVED:]] = np.arange(RESERVED, len(groups))
        words = [counts.words[w] for w in (forms // 2).tolist()]
        self._word = _Clue(words, tags, times)
        self._fold = _Clue([w.lower() for w in words], tags, times)
        rare = np.flatnonzero(np.bincount(forms // 2, times)[forms // 2] <= RARE)
        ones = np.ones_like(rare)
        self._clues = [
            _Clue(keys, tags[rare], ones)
            for keys in _clues([words[i] for i in rare], forms[rare] % 2)
        ]
        base = np.bincount(tags[rare], minlength=width) + 0.1
        self._base = (base / base.sum()).astype(np.float32)

    def candidates(self, words: list[str], forms: Ints) -> Candidates:
        step = CELLS_PER_BATCH // len(self._base)
        batches = [
            self._batch([words[w] for w in (part // 2).tolist()], part % 2)
            for part in np.split(forms, range(step, len(forms), step))
        ]
        return Candidates(*map(np.concatenate, zip(*batches, strict=True)))

    def _batch(self, words: list[str], opens: Ints) -> Candidates:
        chances = np.tile(self._base, (len(words), 1))
        for clue, keys in zip(self._clues, _clues(words, opens), strict=True):
            clue.refine(chances, keys, SUFFIX_CAUTION)
        self._fold.refine(chances, [w.lower() for w in words], FOLD_CAUTION)
        self._word.refine(chances, words, WORD_CAUTION)
        states = self._states[groups_of(words, self._counts.cases, self._counts.common_words)]
        chances = np.where(states > 0, np.maximum(chances, 1e-20), 0)
        top = np.argsort(-chances, axis=1, kind="stable")[:, :MAX_CANDIDATES]
        chances, states = np.take_along_axis(chances, top, 1), np.take_along_axis(states, top, 1)
        kept = chances >= MIN_SHARE * chances[:, :1]
        return Candidates(
            kept.sum(axis=1), states[kept], np.log(chances[kept] / self._prior[states[kept]])
        )
