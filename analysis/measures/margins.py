"""The margins of two authors' confusions, which are all that kappa, F1 and scores need."""

from typing import NamedTuple

import numpy as np

from analysis.measures.answers import NOTHING
from analysis.measures.confusions import Confusions
from analysis.measures.counting import Cells, Numbers, gather, sums
from analysis.measures.distances import NOMINAL, Distance

_ENTRIES_AT_ONCE = 1 << 18


class Margins(NamedTuple):
    """How often the first author, the second, and both at once used each category, by group."""

    cells: Cells
    first: Numbers
    second: Numbers
    both: Numbers
    # The summed distance to the second's answer, where the first used the category.
    apart: Numbers

    def labelled(self) -> tuple[Numbers, Numbers, Numbers]:
        """The three counts, with zero wherever the category is not a label."""
        label = self.cells.category > NOTHING
        return self.first * label, self.second * label, self.both * label


def margins(
    confusions: Confusions,
    lowest: tuple[int, int] = (NOTHING, NOTHING),
    distance: Distance = NOMINAL,
) -> Margins:
    """The totals over the items that each author answered with their `lowest` code or above."""
    # Columns of a group, a category and the four sums. The first array is what is summed so far.
    entries: list[Numbers] = [np.empty((6, 0))]
    unsummed = 0
    for part in confusions.parts:
        group, first, second, items = part[:, (part[1] >= lowest[0]) & (part[2] >= lowest[1])]
        none, apart = np.zeros_like(items), items * distance.between(first, second)
        entries.append(np.array([group, first, items, none, items * (first == second), apart]))
        entries.append(np.array([group, second, none, items, none, none]))
        unsummed += 2 * len(items)
        # Summing only when the entries have doubled bounds memory and keeps the time linear.
        if unsummed > _ENTRIES_AT_ONCE + entries[0].shape[1]:
            cells, *counts = _summed(entries, confusions)
            entries, unsummed = [np.array([cells.group, cells.category, *counts])], 0
    return _summed(entries, confusions)


def _summed(entries: list[Numbers], confusions: Confusions) -> Margins:
    group, category, *counts = np.concatenate(entries, axis=1)
    cells, index = gather(group, category.astype(int), confusions.groups, confusions.categories)
    return Margins(cells, *(sums(index, row, len(cells.group)) for row in counts))
