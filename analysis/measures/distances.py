"""How far apart two categories are, and the sums of distances that the coefficients need."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from analysis.measures.answers import Category
from analysis.measures.counting import Cells, Ints, Numbers, sums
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
        left, right = cells.pairs()
        apart, size = self.between(cells.category[left], cells.category[right]), len(x)
        others = sums(left, x[right] * apart, size) + sums(right, x[left] * apart, size)
        total: Numbers = others + x * self.between(cells.category, cells.category)
        return total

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
    def between(self, a: Ints, b: Ints) -> Numbers:
        return np.square(super().between(a, b))


class Ratio(Interval):
    def between(self, a: Ints, b: Ints) -> Numbers:
        size = np.square(np.abs(self.values[a]) + np.abs(self.values[b]))
        return super().between(a, b) / np.where(size > 0, size, 1)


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
