"""The margins of two authors' confusions, which are all that kappa, F1 and scores need."""

from typing import NamedTuple

import numpy as np

from analysis.measures.confusions import Confusions
from analysis.measures.counting import Cells, Ints, Numbers, gather, sums
from analysis.measures.table import MISSING, NOTHING

_ENTRIES_AT_ONCE = 1 << 18


class Margins(NamedTuple):
    """How often the first author, the second, and both at once used each category, by group."""

    cells: Cells
    first: Numbers
    second: Numbers
    both: Numbers

    def labelled(self) -> tuple[Numbers, Numbers, Numbers]:
        """The three counts, with zero wherever the category is not a label."""
        label = self.cells.category > NOTHING
        return self.first * label, self.second * label, self.both * label


def margins(confusions: Confusions, *, second_may_be_missing: bool = False) -> Margins:
    """The totals over the items that were answered."""
    # Columns of a group, a category and the three counts. The first array is what is summed so far.
    entries: list[Ints] = [np.empty((5, 0), np.int64)]
    unsummed = 0
    for part in confusions.parts:
        answered = (part[1] != MISSING) & (second_may_be_missing | (part[2] != MISSING))
        group, first, second, items = part[:, answered]
        none = np.zeros_like(items)
        entries.append(np.array([group, first, items, none, items * (first == second)]))
        entries.append(np.array([group, second, none, items, none]))
        unsummed += 2 * len(items)
        # Summing only when the entries have doubled bounds memory and keeps the time linear.
        if unsummed > _ENTRIES_AT_ONCE + entries[0].shape[1]:
            cells, *counts = _summed(entries, confusions)
            entries, unsummed = [np.array([cells.group, cells.category, *counts], np.int64)], 0
    return _summed(entries, confusions)


def _summed(entries: list[Ints], confusions: Confusions) -> Margins:
    group, category, *counts = np.concatenate(entries, axis=1)
    cells, index = gather(group, category, confusions.groups, confusions.categories)
    return Margins(cells, *(sums(index, row, len(cells.group)) for row in counts))
