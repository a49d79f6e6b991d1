"""Sparse counting: tables of which only the cells that occur are kept."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Numbers = NDArray[Any]

# Counting into an array of every possible key beats sorting, until that array is mostly empty.
_SLOTS_PER_KEY = 4


class Cells(NamedTuple):
    """Cells of a groups x categories table, sorted by group. Their values are kept beside them."""

    group: Ints
    category: Ints
    groups: int
    categories: int

    def by_group(self, values: Numbers) -> Numbers:
        return sums(self.group, values, self.groups)

    def by_category(self, values: Numbers) -> Numbers:
        return sums(self.category, values, self.categories)

    def pairs(self) -> tuple[Ints, Ints]:
        """Every two cells of one group, as the indexes of the earlier and of the later."""
        index = np.arange(len(self.group))
        later = np.cumsum(np.bincount(self.group))[self.group] - index - 1
        left = np.repeat(index, later)
        return left, np.arange(len(left)) + np.repeat(index + 1 + later - np.cumsum(later), later)


def sums(index: Ints, values: Numbers, size: int) -> Numbers:
    """The sum of the values at each index."""
    return np.bincount(index, values, size).astype(float, copy=False)


def tally(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """The distinct keys, which are all below `size`, and how often each occurs."""
    if size > _SLOTS_PER_KEY * keys.size:
        return np.unique(keys.astype(np.int32) if size < 2**31 else keys, return_counts=True)
    counts = np.bincount(keys.ravel())
    found = np.flatnonzero(counts)
    return found, counts[found]


def gather(group: Ints, category: Ints, groups: int, categories: int) -> tuple[Cells, Ints]:
    """The cells that some entries fall in, and the index of each entry's cell."""
    keys = group.astype(np.int64) * categories + category
    if groups * categories > _SLOTS_PER_KEY * len(keys):
        found, index = np.unique(keys, return_inverse=True)
    else:
        used = np.bincount(keys) > 0
        found, index = np.flatnonzero(used), (np.cumsum(used) - 1)[keys]
    return Cells(*np.divmod(found, categories), groups, categories), index


def joined(parts: Iterable[Numbers]) -> Numbers:
    """The parts end to end, even when there are none."""
    return np.concatenate([np.empty(0, np.int32), *parts])
