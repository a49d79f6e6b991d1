"""Counts for any number of people: how many chose each category for each item."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analysis.measures.counting import Cells, Ints, Numbers, gather, joined, sums, tally
from analysis.measures.table import Block, Table


class BlockVotes(NamedTuple):
    cells: Cells  # a group is an item
    votes: Ints
    # For each item, how many answered it (0 for fewer than two) and its document in the block.
    answers: Ints
    document: Ints
    documents: Ints


class Votes:
    """The votes on the items that two or more people answered with a code of `lowest` or above."""

    def __init__(self, table: Table, lowest: int) -> None:
        self.documents = table.documents
        self.categories = len(table.categories)
        self.blocks = [_count(block, self.categories, lowest) for block in table.blocks]
        self.items = self.per_document(lambda block: block.answers > 0)

    def per_document(self, of_items: Callable[[BlockVotes], Numbers]) -> Numbers:
        """Each document's sum of a number that its items have."""
        return joined(
            sums(block.document, of_items(block), len(block.documents)) for block in self.blocks
        )

    def per_category(self, of_cells: Callable[[BlockVotes], Numbers]) -> tuple[Cells, Numbers]:
        """Each document's sum, for each category, of a number that the items' cells have."""
        documents, categories, totals = [], [], []
        for block in self.blocks:
            cells, index = gather(
                block.document[block.cells.group],
                block.cells.category,
                len(block.documents),
                self.categories,
            )
            documents.append(block.documents[cells.group])
            categories.append(cells.category)
            totals.append(sums(index, of_cells(block), len(cells.group)))
        cells = Cells(joined(documents), joined(categories), self.documents, self.categories)
        return cells, joined(totals)


def _count(block: Block, categories: int, lowest: int) -> BlockVotes:
    items = block.codes.shape[1]
    answered = block.codes >= lowest
    answers = answered.sum(axis=0, dtype=np.int32)
    answers[answers < 2] = 0
    keys = (np.arange(items) * categories + block.codes)[answered & (answers > 0)]
    found, votes = tally(keys, items * categories)
    item, category = np.divmod(found, categories)
    return BlockVotes(
        Cells(item.astype(np.int32), category.astype(block.codes.dtype), items, categories),
        votes.astype(np.min_scalar_type(len(block.codes))),
        answers,
        np.repeat(np.arange(len(block.sizes), dtype=np.int32), block.sizes),
        block.documents,
    )
