"""A word's *habit*: the one or two tags that it usually has, as one number.

Habits let the CRF learn how far to trust what it knows of any word, which a weight for each word
cannot. So in training a token gets the habit that its word has in other documents.
"""

import numpy as np

from analysis.measures.counting import Ints, distinct

FOLDS = 8
UNKNOWN = 1
# A second tag counts if the first is at most this many times as common.
_RIVALRY = 10
# Above any tag's number.
_BASE = 2**15


def top_two(groups: Ints, tags: Ints, size: int = 0) -> tuple[Ints, Ints]:
    """For each group, one more than its commonest tag, and than any close second. 0 is none."""
    rows, cells = distinct(groups, tags)
    groups, ranks = groups[rows], np.bincount(cells) * _BASE + tags[rows] + 1
    first, second = np.zeros((2, max(size, groups.max(initial=0) + 1)), np.int64)
    np.maximum.at(first, groups, ranks)
    np.maximum.at(second, groups, ranks * (ranks < first[groups]))
    return first % _BASE, second % _BASE * (second // _BASE * _RIVALRY >= first // _BASE)


def learn_habits(words: Ints, tags: Ints, ranks: Ints) -> tuple[Ints, Ints, Ints]:
    """The sorted words, the habit of each, and each token's habit outside its own fold."""
    keys, groups = np.unique(words, return_inverse=True)

    def habits(taught: Ints) -> Ints:
        first, second = top_two(groups[taught], tags[taught], len(keys))
        return UNKNOWN + first + second * _BASE

    folds = ranks % FOLDS
    outside = np.zeros(len(words), np.uint32)
    for fold in np.unique(folds):
        own = folds == fold
        outside[own] = habits(np.flatnonzero(~own & (tags >= 0)))[groups[own]]
    return keys, habits(np.flatnonzero(tags >= 0)), outside
