"""How far apart two categories are, and the sums of distances that the coefficients need."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from analysis.measures.answers import Category
from analysis.measures.counting import Cells, Ints, Numbers, joined, members, owners, starts, sums
from analysis.measures.figures import reduced

_DISTANCES_AT_ONCE = 1 << 16


class Distance(ABC):
    """A symmetric distance. Its sums pair each answer counted in `x` with each counted in `y`."""

    @abstractmethod
    def between(self, a: Ints, b: Ints) -> Numbers:
        """The distances between categories, given as arrays of codes that broadcast."""

    def to_all(self, totals: Numbers) -> Numbers:
        """Each category's summed distance to all the answers counted in `totals`."""
        used = np.flatnonzero(totals)
        distances = np.zeros(len(totals))
        step = math.ceil(_DISTANCES_AT_ONCE / len(totals))
        for start in range(0, len(totals), step):
            some = np.arange(start, min(start + step, len(totals)))
            distances[some] = self.between(some[:, None], used) @ totals[used]
        return distances

    def to_group(self, cells: Cells, x: Numbers) -> Numbers:
        """Each cell's summed distance to the answers in its group."""
        sizes = np.bincount(cells.group, minlength=cells.groups)
        first, met = starts(sizes)[cells.group], sizes[cells.group]
        cuts = np.flatnonzero(np.diff(starts(met) // _DISTANCES_AT_ONCE)) + 1
        totals = []
        for some in np.split(np.arange(len(met)), cuts):
            own, other = owners(met[some]), members(first[some], met[some])
            apart = self.between(cells.category[some][own], cells.category[other])
            totals.append(sums(own, x[other] * apart, len(some)))
        return joined(totals)

    def within(self, cells: Cells, x: Numbers, y: Numbers) -> Numbers:
        """The sum inside each group."""
        return cells.by_group(x * self.to_group(cells, y))

    def across(self, cells: Cells, x: Numbers, y: Numbers) -> Numbers:
        """The series of the sum over all documents together, where a group is a document."""
        all_x = cells.by_category(x)
        to_x = self.to_all(all_x)
        to_y = to_x if y is x else self.to_all(cells.by_category(y))
        involved = cells.by_group(x * to_y[cells.category] + y * to_x[cells.category])
        # Pairs with both answers in the document were counted from each side.
        return reduced(float(all_x @ to_y), involved - self.within(cells, x, y))


class Nominal(Distance):
    """Categories are the same or different, so the sums need no pass over pairs of them."""

    def between(self, a: Ints, b: Ints) -> Numbers:
        return np.not_equal(a, b)

    def to_all(self, totals: Numbers) -> Numbers:
        others: Numbers = totals.sum() - totals
        return others

    def to_group(self, cells: Cells, x: Numbers) -> Numbers:
        others: Numbers = cells.by_group(x)[cells.group] - x
        return others


class Linear(Distance):
    def __init__(self, values: Numbers) -> None:
        """`values` is each category's number."""
        self.values = values.astype(float)

    def between(self, a: Ints, b: Ints) -> Numbers:
        gaps: Numbers = np.abs(self.values[a] - self.values[b])
        return gaps


class Interval(Linear):
    """The square of the difference, whose sums follow from a group's first two moments."""

    def between(self, a: Ints, b: Ints) -> Numbers:
        return np.square(super().between(a, b))

    def to_all(self, totals: Numbers) -> Numbers:
        everything = Cells(np.zeros(len(totals), int), np.arange(len(totals)), 1, len(totals))
        return self.to_group(everything, totals)

    def to_group(self, cells: Cells, x: Numbers) -> Numbers:
        # Measuring from an answer of the group's own gives exactly 0 where all are the same.
        values, origins = self.values[cells.category], np.zeros(cells.groups)
        origins[cells.group[x > 0]] = values[x > 0]
        values = values - origins[cells.group]
        count, first, second = (cells.by_group(x * values**n)[cells.group] for n in range(3))
        squares: Numbers = count * values**2 - 2 * values * first + second
        return squares


class Ratio(Linear):
    def between(self, a: Ints, b: Ints) -> Numbers:
        size = np.abs(self.values[a]) + np.abs(self.values[b])
        return np.square(super().between(a, b) / np.where(size > 0, size, 1))


class Masi(Distance):
    """Passonneau's (2006) distance between sets: one minus Jaccard's overlap times monotonicity."""

    def __init__(self, categories: Sequence[Category]) -> None:
        sets = [(one,) if isinstance(one, str) else one or () for one in categories]
        bits = {label: bit for bit, label in enumerate({label for one in sets for label in one})}
        self._sizes = np.array([len(one) for one in sets], np.int32)
        self._words = np.zeros((len(bits) // 64 + 1, len(sets)), np.uint64)
        for code, labels in enumerate(sets):
            for label in labels:
                self._words[bits[label] // 64, code] |= 1 << bits[label] % 64

    def between(self, a: Ints, b: Ints) -> Numbers:
        shared = sum(np.bitwise_count(word[a] & word[b]).astype(np.int32) for word in self._words)
        size_a, size_b = self._sizes[a], self._sizes[b]
        # One third for sets that cross, two for a subset and three for equal sets.
        thirds = np.int32(1) + (shared == size_a) + (shared == size_b)
        likeness = shared * thirds / np.maximum(3 * (size_a + size_b - shared), 1)
        return np.where(a == b, 0, 1 - likeness)


NOMINAL = Nominal()
