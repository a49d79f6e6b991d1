"""Counts for two authors at a time: what one answered against what the other did."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analysis.measures.counting import Cells, Ints, Numbers, gather, joined, sums, tally
from analysis.measures.table import MISSING, NOTHING, Block, Table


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


class Confusions(NamedTuple):
    """The number of items for each first and second answer, in a document or for a pair."""

    group: Ints
    first: Ints
    second: Ints
    items: Ints
    groups: int
    categories: int

    def margins(self, *, second_may_be_missing: bool = False) -> Margins:
        """The totals over the items that were answered."""
        kept = (self.first != MISSING) & (second_may_be_missing | (self.second != MISSING))
        group, first, second, items = (column[kept] for column in self[:4])
        cells, index = gather(
            joined([group, group]), joined([first, second]), self.groups, self.categories
        )
        of_first, of_second = np.split(index, 2)
        size = len(cells.group)
        return Margins(
            cells,
            sums(of_first, items, size),
            sums(of_second, items, size),
            sums(of_first, items * (first == second), size),
        )


def by_document(table: Table) -> Confusions:
    """The confusions in each document of a table with two authors."""
    return _confusions(table, lambda block, row: block.documents[None], table.documents)


class Pairing:
    """The pairs of authors who share a document, numbered in the order of their names.

    Each document's rows must be in the order of their authors' names.
    """

    def __init__(self, table: Table) -> None:
        names = table.authors
        self._people = len(names)
        meetings = joined(
            self._keys(block, row).ravel()
            for block in table.blocks
            for row in range(len(block.codes) - 1)
        )
        self._found, self.documents = tally(meetings, len(names) ** 2)
        self.names = [
            (names[key // len(names)], names[key % len(names)]) for key in self._found.tolist()
        ]

    def confusions(self, table: Table) -> Confusions:
        """Each pair's confusions in any table of the same annotation sets."""

        def numbers(block: Block, row: int) -> Ints:
            return np.searchsorted(self._found, self._keys(block, row))

        return _confusions(table, numbers, len(self.names))

    def _keys(self, block: Block, row: int) -> Ints:
        keys: Ints = block.authors[row] * self._people + block.authors[row + 1 :]
        return keys


def _confusions(table: Table, groups_of: Callable[[Block, int], Ints], groups: int) -> Confusions:
    """Compare each row with those below it. `groups_of` gives a group to each row and document."""
    size = len(table.categories)
    parts = []
    for block in table.blocks:
        for row in range(len(block.codes) - 1):
            # Numbering only the groups met here keeps the keys few enough to count directly.
            met, local = np.unique(groups_of(block, row), return_inverse=True)
            keys = np.repeat(local.reshape(-1, len(block.sizes)) * size**2, block.sizes, axis=1)
            keys += block.codes[row].astype(np.int64) * size
            keys += block.codes[row + 1 :]
            found, items = tally(keys, len(met) * size**2)
            group, first, second = np.unravel_index(found, (len(met), size, size))
            parts.append(np.array([met[group], first, second, items], np.int32))
    group, first, second, items = (joined(part[column] for part in parts) for column in range(4))
    return Confusions(group, first, second, items, groups, size)
